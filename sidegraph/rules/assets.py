"""Stylesheets and schemas. They are not in the graph, but they import each other by path."""

import posixpath
import re
from functools import lru_cache

from sidegraph.graph.components import EXTENSIONS as COMPONENTS
from sidegraph.rules.code import Codebase
from sidegraph.rules.findings import ImportEdge

ASSETS = (".css", ".scss", ".sass", ".less", ".styl", ".pcss", ".proto", ".graphql", ".gql", ".thrift")
IMPORTING_ASSETS = ASSETS + COMPONENTS
_STYLE = r"(?s)<style\b([^<>]*)>((?<=/>)|.*?(?=</style|\Z))"
_STATEMENT = (
    r"(?m)/\*(?s:.*?)\*/|^[ \t]*//.*"
    r"|(?:@(?:import|use|forward|require|reference)|^[ \t]*#?(?:import|include)|(?:composes|@value)\b.*?\bfrom"
    r"|load-css)\b((?:.*,[ \t\r]*\n)*[^;\n]*)"
)


def asset_imports(code: Codebase, path: str) -> list[ImportEdge]:
    """Guess the files that an asset imports: those at its relative path, or else any whose path ends so."""
    source = (code.index.tree.read(path) or b"").decode("utf-8-sig", errors="replace")
    if path.endswith(COMPONENTS):
        source = _styles(source)
    edges = []
    for found in re.finditer(_STATEMENT, source):
        line, rest = source.count("\n", 0, found.start()) + 1, found[1] or ""
        for name in re.findall(r"""["']([^"']+)["']""", rest) or re.findall(r"[\w@~./:-]+", rest):
            if ":" not in name:  # With a colon it is a URL, or a module of Sass.
                edges += [ImportEdge(path, line, to, kind="guessed") for to in _targets(code, path, name)]
    return edges


def _styles(component: str) -> str:
    """Return a component's styles on their own lines, with the `src` of each as an import."""
    styles, end = [], 0
    for found in re.finditer(_STYLE, component):
        loads = "".join(f"@import {src};" for src in re.findall(r"""\bsrc\s*=\s*(["'][^"'\n]+["'])""", found[1]))
        styles += ["\n" * component.count("\n", end, found.start(2)), loads, found[2]]
        end = found.end()
    return "".join(styles)


def _targets(code: Codebase, path: str, name: str) -> list[str]:
    beside = _stem(posixpath.normpath(posixpath.join(posixpath.dirname(path), name)))
    ending = _stem(re.sub(r"^(?:[@~$#][^/]*/|~|[./]+)", "", name))  # Less an alias, whose folder is not known.
    stems = _by_name(code).get(ending.rpartition("/")[2], {})
    near = [other for other, stem in stems.items() if stem == beside]
    return near or [other for other, stem in stems.items() if stem.endswith(ending)]


@lru_cache(1)
def _by_name(code: Codebase) -> dict[str, dict[str, str]]:
    """Return each asset's stem by its path, under the stem's last part."""
    found: dict[str, dict[str, str]] = {}
    for path in code.others:
        if path.endswith(ASSETS):
            found.setdefault(_stem(path).rpartition("/")[2], {})[path] = _stem(path)
    return found


def _stem(path: str) -> str:
    """Spell a path as Sass imports it: with no extension, no partial's underscore and no `index`."""
    bare = posixpath.splitext(path)[0] if path.endswith(ASSETS) else path
    return f"/{bare}".replace("/_", "/").removesuffix("/index")
