"""Parse a file and run its language's query."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from sidegraph.graph.language import Language

Captures = dict[str, list[Node]]

DEFINITIONS = ("class", "function", "method", "constant", "namespace", "scope")
_ROLES = (
    "module", "import", "dynamic", "types", "package", "call", "variable", "base", "reference", "shadow", "private",
    "export", "comment", "doc",
)  # fmt: skip
_OUTLINE = ("definition", "comment", "doc")
_DEEPEST = 200
_MOST_DEFINITIONS = 20_000
_CPU_SECONDS = 4
_UNWATCHED_BYTES = 1 << 16  # A parse that can be stopped holds the interpreter's lock.
_WORTH_A_QUERY = 200_000
"""Compiling a query takes up to 70 ms, so outlines share the graph's until they have had this many bytes."""
_outlined: Counter[str] = Counter()


class Tangled(Exception):
    """Reading the file would take too long. Some grammars need quadratic time on odd input."""


class Syntax(NamedTuple):
    source: bytes
    matches: dict[str, list[tuple[int, Captures]]]
    """By role, each with the position of its pattern."""
    query: tree_sitter.Query
    broken: bool
    root: Node

    def nodes(self, *roles: str) -> list[Node]:
        """Return the nodes in source order, each once."""
        found = {node.start_byte: node for role in roles for _, match in self.matches[role] for node in match[role]}
        return [found[start] for start in sorted(found)]

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def name(self, nodes: list[Node]) -> str:
        if len(nodes) > 1:
            return dotted(".".join(map(self.text, nodes)))
        name = self.source[nodes[0].start_byte : nodes[0].end_byte].decode("utf-8", "replace")
        return name if name.isidentifier() else dotted(name)


def parse(language: Language, source: bytes, *, outline_only: bool = False) -> Syntax:
    language = language.of(source)
    if outline_only:
        _outlined[language.grammar] += len(source)
    is_worth_a_query = outline_only and _outlined[language.grammar] > _WORTH_A_QUERY
    query, roles = _compile(language.grammar, language.query, is_worth_a_query)
    if outline_only:
        roles = [found if _is_outline(found) else [] for found in roles]
    late = _deadline()
    root = parse_tree(language, source).root_node
    cursor = tree_sitter.QueryCursor(query)
    cursor.set_max_start_depth(_DEEPEST)
    matches = defaultdict(list)
    for match in cursor.matches(root, progress_callback=late):
        for role in roles[match[0]]:
            if role == "definition" or role in match[1]:
                matches[role].append(match)
    if late() or len(matches["definition"]) > _MOST_DEFINITIONS:
        raise Tangled
    return Syntax(source, matches, query, root.has_error, root)


def parse_tree(language: Language, source: bytes) -> tree_sitter.Tree:
    parser, code = tree_sitter.Parser(load_grammar(language.of(source).grammar)), language.prepare(source)
    if len(code) < _UNWATCHED_BYTES:
        return parser.parse(code)
    try:
        return parser.parse(lambda at, _: code[at : at + 2048], progress_callback=_deadline())
    except ValueError:
        raise Tangled from None


@cache
def load_grammar(name: str) -> tree_sitter.Language:
    module, _, function = name.rpartition(".")
    return tree_sitter.Language(getattr(import_module(module), function)())


@lru_cache(4096)
def dotted(name: str) -> str:
    name = " ".join(name.split()).strip("\"'`")
    if "operator" not in name:
        name = name.replace("?.", ".").replace("->", ".")
    return name.replace("::", ".").replace("\\", ".").replace(" .", ".").strip(".") or name


def _deadline() -> Callable[..., bool]:
    """Return a function that tells whether the time for one file is up."""
    end, earliest = time.thread_time() + _CPU_SECONDS, time.monotonic() + _CPU_SECONDS
    return lambda *_: time.monotonic() > earliest and time.thread_time() > end  # Only the second is a system call.


@cache
def _compile(grammar: str, source: str, outline_only: bool) -> tuple[tree_sitter.Query, list[list[str]]]:
    query = tree_sitter.Query(load_grammar(grammar), source)
    spans = [(query.start_byte_for_pattern(at), query.end_byte_for_pattern(at)) for at in range(query.pattern_count)]
    roles = [_roles(source.encode()[start:end]) for start, end in spans]
    for pattern, found in enumerate(roles):
        if outline_only and not _is_outline(found):
            query.disable_pattern(pattern)
    return query, roles


def _is_outline(roles: list[str]) -> bool:
    return any(role in _OUTLINE for role in roles)


def _roles(pattern: bytes) -> list[str]:
    names = set(re.findall(r"@([\w.]+)", pattern.decode()))
    roles = [role for role in _ROLES if role in names]
    return roles if names.isdisjoint(DEFINITIONS) else [*roles, "definition"]
