"""Imports and references in the languages whose files declare a package or a namespace.

A dotted name leads to the file that declares its top-level part. Importing a whole package links to nothing by itself:
only the names that the file uses from it do.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from sidegraph.graph.facts import Facts, Import
from sidegraph.graph.languages._choice import choose
from sidegraph.graph.repository import Link, Repository, folder_of


class Found(NamedTuple):
    paths: list[str]
    name: str
    """As those files qualify it: `Map.Entry`."""


class Scope(NamedTuple):
    """Where a file's names are looked for."""

    levels: Sequence[Sequence[str]]
    """Packages whose names need no import. The first level that has a name hides the others."""
    roots: Sequence[str] = ("",)
    """Packages that a qualified name may be relative to."""


def find(repository: Repository, roots: Sequence[str], name: str) -> Found | None:
    parts = name.split(".")
    for root in roots:
        for at in reversed(range(0 if root or len(parts) == 1 else 1, len(parts))):
            if paths := repository.memo(members, qualify(root, *parts[:at])).get(parts[at]):
                return Found(paths, ".".join(parts[at:]))
    return None


def members(repository: Repository, package: str) -> dict[str, list[str]]:
    """The files that declare each of a package's names. Empty if the package is not in the repository."""
    found: dict[str, list[str]] = {}
    for declaration in repository.in_package(package):
        found.setdefault(declaration.name, []).append(declaration.path)
    return found


def qualify(*parts: str) -> str:
    return ".".join(filter(None, parts))


def package_named(repository: Repository, roots: Sequence[str], name: str) -> str:
    """The full name of a package of the repository, or ""."""
    return next((qualify(root, name) for root in roots if repository.memo(members, qualify(root, name))), "")


def import_links(repository: Repository, path: str, item: Import, roots: Sequence[str]) -> Iterator[Link]:
    """For an import whose `module` is the full name and whose one pair of `names` is ("", alias) or ("*", "*")."""
    alias = item.names[0][1]
    if found := find(repository, roots, item.module):
        name = f"{found.name}.*" if alias == "*" else found.name
        if path not in found.paths:
            yield from choose(path, item._replace(names=((name, alias),)), found.paths, sure=True)
    elif not package_named(repository, roots, item.module):
        package = _package_part(item.module, whole=alias == "*")
        yield Link(item, "unresolved") if package_named(repository, roots, package) else Link(item, "package", package)


def reference_links(repository: Repository, path: str, facts: Facts, scope: Scope) -> Iterator[Link]:
    """One link for each name that the file uses from another with no import of that name."""
    taken = {symbol.name.rpartition(".")[2] for symbol in facts.symbols if _hides(symbol.kind, symbol.name)}
    taken.update(alias for item in facts.imports for _, alias in item.names)
    seen = {item.module for item in facts.imports if item.names}
    one_package = len({package for package, _ in facts.declares}) < 2
    for name, line in facts.references:
        first = name.partition(".")[0]
        if first in taken or name in seen:
            continue
        found = _visible(repository, scope, first) or (find(repository, scope.roots, name) if first != name else None)
        if not found and (package := _outside_package(repository, scope, name)) and package not in seen:
            seen.add(package)
            yield Link(Import(name, (), line, False, "reference"), "package", package)
        if not found or path in found.paths:
            continue
        top = found.name.partition(".")[0]
        spelled = name[: name.index(top) + len(top)]
        if spelled not in seen:
            seen.add(spelled)
            # A name in lower case may as well be an inherited member, and the default package is shared by accident.
            beside = facts.package or folder_of(found.paths[0]) == folder_of(path)
            item = Import(spelled, ((top, spelled),), line, False, "reference")
            yield from choose(path, item, found.paths, sure=bool(top[:1].isupper() and beside and one_package))


def _hides(kind: str, name: str) -> bool:
    return kind == "class" or "." not in name


def _visible(repository: Repository, scope: Scope, name: str) -> Found | None:
    for level in scope.levels:
        if paths := [path for package in level for path in repository.memo(members, package).get(name, ())]:
            return Found(paths, name)
    return None


def _outside_package(repository: Repository, scope: Scope, name: str) -> str:
    """Of a name that is plainly written in full: `java.sql.Date`, `System.IO.File`."""
    found = re.match(r"[a-z]\w*(?:\.[a-z]\w*)+(?=\.[A-Z][A-Z]?[a-z])|(?:System|Microsoft)(?:\.[A-Z]\w*)+(?=\.)", name)
    return found[0] if found and not package_named(repository, scope.roots, found[0]) else ""


def _package_part(name: str, *, whole: bool) -> str:
    """By convention, the parts in lower case before a type's name, or else all but a member's name."""
    parts = name.split(".")
    lower = list(takewhile(lambda part: not part[:1].isupper(), parts))
    if 0 < len(lower) < len(parts):
        return ".".join(lower)
    return name if whole else name.rpartition(".")[0] or name
