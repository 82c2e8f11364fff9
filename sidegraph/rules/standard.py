"""What comes with a language. `allow_only` needs no list of it."""

import re
import sys

from sidegraph.rules.code import COMPONENTS, PACKAGE

_NODE = (
    "assert|async_hooks|buffer|child_process|cluster|console|crypto|dgram|diagnostics_channel|dns|events|fs|http|http2"
    "|https|inspector|module|net|os|path|perf_hooks|process|querystring|readline|repl|stream|string_decoder|test|timers"
    "|tls|tty|url|util|v8|vm|worker_threads|zlib"
)
_BY_FAMILY = {
    "javascript": rf"({_NODE})(/.*)?",
    "go": r"[^./]+(/.*)?",
    "jvm": r"(java|javax|kotlin|scala)(\..*)?",
    "rust": r"(std|core|alloc|proc_macro)\b.*",
    "csharp": r"System(\..*)?",
    "swift": r"Swift|Foundation",
    "c": r"\w+|(std\w+|assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|signal|string|time|wchar)\.h",
}


def is_standard(importer: str, node: str) -> bool:
    if not node.startswith(PACKAGE):
        return False
    name, family = node.removeprefix(PACKAGE), family_of(importer)
    if family == "python":
        return name.partition(".")[0] in sys.stdlib_module_names
    return family in _BY_FAMILY and bool(re.fullmatch(_BY_FAMILY[family], name))


def family_of(path: str) -> str:
    """Files import only within their family of languages."""
    from sidegraph.graph.language import language_for

    language = language_for(path)
    if language:
        return language.family
    return "javascript" if path.endswith(COMPONENTS) else ""
