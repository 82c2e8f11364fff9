"""What Java, Kotlin and Scala share: they use each other's packages as their own."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sidegraph.graph.facts import Facts, Import
from sidegraph.graph.language import line, text
from sidegraph.graph.languages._choice import choose, ending_in
from sidegraph.graph.languages._packages import Scope, import_links, package_named, reference_links
from sidegraph.graph.repository import Link, Repository

if TYPE_CHECKING:
    from tree_sitter import Node


def imports(node: "Node") -> Iterator[Import]:
    """Java's and Kotlin's, which name one thing each."""
    path, *alias = (text(child) for child in node.named_children if child.type.endswith("identifier"))
    starred = any(child.type in ("*", "asterisk") for child in node.children)
    yield import_of(path, "*" if starred else "".join(alias), node)


def import_of(path: str, alias: str, node: "Node") -> Import:
    module = re.sub(r"[\s`]", "", path)
    pair = ("*", "*") if alias == "*" else ("", alias or module.rpartition(".")[2])
    return Import(module, (pair,), line(node), False)


def resolve(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    for item in facts.imports:
        yield from imported(repository, path, item, ("",))
    yield from reference_links(repository, path, facts, Scope([[facts.package], wildcards(repository, facts, ("",))]))


def imported(repository: Repository, path: str, item: Import, roots: tuple[str, ...]) -> Iterator[Link]:
    """A generated file is not parsed, so it declares nothing. But Java's paths follow its packages."""
    for link in import_links(repository, path, item, roots):
        top = None if link.kind in ("resolved", "guessed") else re.match(r"(?:[a-z]\w*\.)+[A-Z]\w*", item.module)
        files = ending_in(repository, top[0].replace(".", "/") + ".java") if top else []
        unread = [file for file in files if repository.facts(file).skipped]
        yield from choose(path, item, unread, sure=True) if unread else [link]


def wildcards(repository: Repository, facts: Facts, roots: tuple[str, ...]) -> list[str]:
    """The repository's packages that the file imports whole."""
    starred = (item.module for item in facts.imports if ("*", "*") in item.names)
    return [package for module in starred if (package := package_named(repository, roots, module))]
