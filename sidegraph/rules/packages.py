"""Outside packages: those that come with a language, and where a `package:` zone says more than imports can show."""

import re
import sys
from collections.abc import Iterable, Iterator

from sidegraph.graph.node_modules import BUILT_IN
from sidegraph.model.text import inline
from sidegraph.rules.code import Codebase
from sidegraph.rules.findings import Finding
from sidegraph.rules.rule_imports import RuleImports
from sidegraph.rules.zones import PACKAGE

_NAMES = {
    "python": r"\w+(\.\w+)*",
    "javascript": r"@[\w.-]+|(@[\w.-]+/)?\w[\w.:-]*(/[^/]+)*",
    "rust": r"[\w-]+(::\w+)*",
    "jvm": r"[\w$]+(\.[\w$]+)*",
    "csharp": r"\w+(\.\w+)*",
    "php": r"\w+(\\\w+)*",
}
_MODULES_WITHOUT_A_FILE = ("os.path", "collections.abc")
_STANDARD = {
    "javascript": rf"({BUILT_IN}|sea|sqlite|test)(/.*)?",
    "go": r"[^./]+(/.*)?",
    "jvm": r"(java|javax|kotlin|scala)(\..*)?",
    "rust": r"(std|core|alloc|proc_macro)\b.*",
    "csharp": r"System(\..*)?",
    "swift": r"Swift|Foundation",
    "c": r"\w+|(std\w+|assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|signal|string|time|wchar)\.h",
}


def is_standard(family: str, node: str) -> bool:
    """Tell whether an imported package comes with the languages of a family."""
    if not node.startswith(PACKAGE):
        return False
    name = node.removeprefix(PACKAGE)
    if family == "python":
        return name.partition(".")[0] in sys.stdlib_module_names
    return family in _STANDARD and bool(re.fullmatch(_STANDARD[family], name))


def unseen(code: Codebase, named: list[str]) -> list[str]:
    """Return the package zones that are imported nowhere, and so perhaps misspelt."""
    imported = _imported(code) if named else set()
    parents = {zone for zone in named if zone.rpartition(".")[0] in imported}  # As in `from google import cloud`.
    return [zone for zone in named if zone not in parents and not any(map(code.zone_of([zone]), imported))]


def mistaken(code: Codebase, named: list[str], sources: Iterable[str]) -> str:
    """Return a sentence on why some of these package zones cannot be what their writer meant, or nothing."""
    flaws = list(never_imported(code, named, sources))
    if unused := unseen(code, named):
        spellings = {name.lower(): name for name in _imported(code)}
        flaws += [f"imports spell {zone} as {spellings[zone.lower()]}" for zone in unused if zone.lower() in spellings]
    if flaws:
        return f"{inline('; '.join(flaws), 400)}."
    modules = {edge.module for edge in code.index.graph.imports(kinds=("resolved",))} if unused else ()
    for module in sorted(modules):
        if inside := code.zone_of(unused)(PACKAGE + module):
            return f"{inline(inside)} is in this repository. Name its folder instead."
    return ""


def never_imported(code: Codebase, named: list[str], sources: Iterable[str]) -> Iterator[str]:
    """Say of each package zone that no import in these files' languages could spell why that is so."""
    families = set(map(code.family, sources)) - {"bash"} if named else set()
    for zone in named:
        reasons = [_flaw(zone.removeprefix(PACKAGE), family) for family in sorted(families)]
        if reasons and all(reasons):
            yield f"no import can name {zone}, since {reasons[-1]}"


def reached_otherwise(imports: RuleImports) -> Iterator[Finding]:
    """Yield the imports through which a file may reach a package zone without naming it, and those that name it but
    lead into this repository."""
    code, named = imports.code, imports.packages
    if not named:
        return
    inside = code.zone_of(named)
    families = {path: code.family(path) for path in imports.seen}
    by_name = [path for path, family in families.items() if family in ("python", "javascript")]
    for path, to, line, _, kind, module in code.index.graph.imports_of(by_name):
        zone = kind == "resolved" and inside(PACKAGE + module)
        if zone and any((edge.line, edge.to) == (line, to) for edge in imports.seen[path]):
            yield Finding(path, line, why=f"{zone} is {to}, in this repository")
    for path, edges in imports.seen.items():
        if families[path] not in (*_NAMES, "go"):
            continue
        for edge in edges + [each for each in code.imports(path) if each.kind == "implied"]:
            for zone in named if edge.to.startswith(PACKAGE) else ():
                if not code.zone_of([zone])(edge.to) and _may_use(code, path, edge.to, zone):
                    yield Finding(path, edge.line, why=f"{zone} may be used through {edge.to}")


def _imported(code: Codebase) -> set[str]:
    """Return every file and package that is imported."""
    code.load(code.files)
    return {edge.to for path in code.files for edge in code.imports(path)}


def _may_use(code: Codebase, path: str, imported: str, zone: str) -> bool:
    """Tell whether a file that imports from the same package has the zone's last name where it could mean the zone."""
    family = code.family(path)
    if family == "rust" and imported != zone and code.zone_of([zone.replace("-", "_")])(imported.replace("-", "_")):
        return True  # The rule spells the crate as code does, and not as its manifest does.
    if family in ("jvm", "csharp", "go"):
        if not code.zone_of([imported])(zone):
            return False
        member = zone.removeprefix(imported)
        names = (f".{name}." for name in code.index.graph.references(path))
        if family == "go":
            return any(f"{member}." in name for name in names)
        return any(name.startswith(f"{member}.") for name in names)
    if family == "python":
        related, before = imported.partition(".")[0] == zone.partition(".")[0], r"(?:\.\s*|[\"']|import \*(?s:.*)\b)"
    else:
        related, before = bool(code.zone_of([imported])(zone)), r"\b"
    last = re.escape(re.split(r"[./:\\]", zone)[-1])
    return related and bool(re.search(rf"{before}{last}\b".encode(), code.index.tree.read(path) or b""))


def _flaw(name: str, family: str) -> str:
    """Return why no import in this family of languages can name a package, or nothing."""
    if family in _NAMES and (not re.fullmatch(_NAMES[family], name) or name.endswith(".")):
        return "imports do not spell a package so"
    top, *below = name.removeprefix("node:").split(".")
    if family == "python" and top in sys.stdlib_module_names and not _is_module([top, *below[:-1]]):
        return f"{name.rpartition('.')[0]} is no module. Rules see imports, not calls"
    if family == "javascript" and below and re.fullmatch(BUILT_IN, top) and not name.islower():
        return "it is a member of a module. Rules see imports, not calls"
    return ""


def _is_module(parts: list[str]) -> bool:
    """Look a name up in the standard library, without importing it."""
    from importlib.machinery import PathFinder
    from importlib.util import find_spec

    if len(parts) == 1 or ".".join(parts) in _MODULES_WITHOUT_A_FILE or not (spec := find_spec(parts[0])):
        return True
    for part in parts[1:]:
        spec = PathFinder.find_spec(part, list(spec.submodule_search_locations or ())) if spec else None
    return spec is not None
