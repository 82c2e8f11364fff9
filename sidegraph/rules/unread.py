"""Source that a rule would have to see, and that the graph does not read."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from sidegraph.graph.language import may_be_script
from sidegraph.rules.assets import ASSETS
from sidegraph.rules.code import Codebase
from sidegraph.rules.findings import Finding
from sidegraph.rules.rule_imports import RuleImports

_SOURCE = {
    f".{extension}"
    for extension in re.findall(
        r"\w+",
        """pyx pxd pxi ipynb pyc pyz py3 wsgi tac rpy mojo hy coco sage
        coffee litcoffee cjsx civet es6 jsm mdx marko riot gjs gts imba res re elm purs cljs
        groovy gvy clj cljc aj jsp fs fsx vb razor cshtml aspx m mm cu cuh pas asm
        erb rake haml slim phtml cgi pl pm lua luau tcl r jl dart ex exs erl hrl gleam hs lhs ml mli
        nim zig cr odin hx sol ps1 psm1 f90 f95 cob adb lisp scm rkt gd""",
    )
}
_SHELL = rb"#![^\n]*\b(?:ba|da|k|z|fi)?sh\b"
_PAGE_SCRIPT = rb"""(?i)<script\b[^>]*\b(?:type=["']?module|src=["']?\.)"""
_DATA = (
    r"\.(?:md|markdown|rst|txt|adoc|org|tex|json[5lc]?|ya?ml|toml|xml|svg|csv|tsv|sql|lock|map|log|pot?|mo|patch|diff|snap"
    r"|golden|out|stderr|tmpl|tpl|template|j2|jinja2?|hbs|ejs|mustache|example|png|jpe?g|gif|ico|webp|woff2?|ttf|pdf)"
)
_IMPORT = (
    rb"""(?m)<\?php|^[ \t]*(?:#[ \t]*include\b|(?:import|using|use)[ \t]+[\w.:/*]+[ \t\r]*(?:;|$)|from [\w.]+ import"""
    rb"""|(?:import|export)\b.*\bfrom[ \t]*["']|(?:import|require|include|load)[ \t(]+["'])"""
)
_PACKAGED = ("python", "go", "jvm", "csharp", "php")
_ANY_SOURCE = ("", "/_.py", "/_.js", "/_.ts", "/_.tsx", "/_.go", "/_.rs", "/_.java", "/_.c")


def unread(imports: RuleImports, sources: Sequence[list[str]]) -> Iterator[Finding]:
    """Yield what lies in these lists of zones, or on a chain that the rule followed, and was not read."""
    code, endings = imports.code, imports.extensions
    insides = [code.zone_of(zones) for zones in sources]
    reached = (path for path in imports.seen if path not in code.files and path in code.index.tree.files)
    for path in sorted({*code.others_near(sources), *reached}):
        checked = path in imports.seen or (path.endswith(endings) and any(inside(path) for inside in insides))
        if checked and _is_source(code, path):
            yield Finding(path, 1, why="the imports of such a file are not read")
    excluded = code.zone_of([zone[1:] for zones in sources for zone in zones if zone.startswith("!")])
    ignored = (path for path in _ignored(imports) if not excluded(path))
    yield from (Finding(path, 1, why="git ignores it, so its imports are not read") for path in ignored)
    for path in code.closed_folders(sources):
        if any(inside(path + file) for inside in insides for file in _ANY_SOURCE):
            yield Finding(path, 1, why="it is another repository or a link to a folder, whose files are not read")


def _is_source(code: Codebase, path: str) -> bool:
    """Tell source from data. A shell script cannot import, so it is left out."""
    if "__pycache__/" in path:  # Python loads these only in place of their source.
        return False
    extension = os.path.splitext(path)[1].lower()
    if extension in _SOURCE or code.family(path) not in ("", "markdown"):
        return True
    if may_be_script(path) and code.real_path(path) != path:
        return code.real_path(path) in code.files
    if extension in (".html", ".htm"):
        return bool(re.search(_PAGE_SCRIPT, code.index.tree.read(path) or b""))
    if extension in ASSETS or re.fullmatch(_DATA, extension):
        return False
    content = (code.index.tree.read(path) or b"").removeprefix(BOM_UTF8)
    if content.startswith(b"#!"):
        return not re.match(_SHELL, content)
    return bool(extension and re.search(_IMPORT, content))


def _ignored(imports: RuleImports) -> list[str]:
    """Return the source that git ignores and that a checked file may use. An import of it alone would be unresolved,
    but a name in the same or an imported package is not."""
    code, tree, used = imports.code, imports.code.index.tree, []
    imported = {edge.to for edges in imports.seen.values() for edge in edges}
    for folder in _folders(imports.seen, imported):
        for name, file in code.unlisted(folder):
            if (family := code.family(file)) not in _PACKAGED:
                continue
            word = rb"\b%b\b" % re.escape(os.fsencode(name))
            users = (
                path
                for path, edges in imports.seen.items()
                if code.family(path) == family and folder in _folders([path], (edge.to for edge in edges))
            )
            if any(file.endswith(".go") or re.search(word, tree.read(path) or b"") for path in users):
                used.append(file)
    return sorted(tree.git.ignored(used))


def _folders(importers: Iterable[str], imported: Iterable[str]) -> set[str]:
    """Return the folders of some files, and those of the packages that they import."""
    packages = (path for path in imported if path.endswith(("__init__.py", ".go")))
    return {path.rpartition("/")[0] for path in chain(importers, packages)}
