"""The tree that each format is read into, and the helpers that the formats share."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from sidegraph.graph.language import Language, line
from sidegraph.graph.syntax import parse_tree

_WORD = r"""(?:"(?:\\.|[^"\\])*+"?|'[^']*+'?|\\\S|\S)++"""


class Entry(NamedTuple):
    name: str | None
    """None for an item of a list, whose order counts."""
    line: int
    end_line: int
    value: str = ""
    """What it holds besides its members, spelled in one way whatever the layout."""
    members: Sequence["Entry"] = ()
    is_implied: bool = False
    """Its line is not its own: it is inherited, or only a part of a longer name."""
    label: str = ""
    """What an item calls itself, where no member says so."""
    places: tuple[tuple[int, int], ...] = ()
    """The runs of lines in which it is written, if it is written more than once or is an alias."""

    @property
    def spans(self) -> tuple[tuple[int, int], ...]:
        return self.places or ((self.line, self.end_line),)


def at(node: Node, name: str | None, value: str = "", members: Sequence[Entry] = ()) -> Entry:
    """Return an entry on the lines of a node."""
    row, column = node.end_point
    return Entry(name, line(node), max(row + bool(column), line(node)), value, members)


def nested(names: Sequence[str], entry: Entry) -> Entry:
    """Return an entry under a name of several parts."""
    entry = entry._replace(name=names[-1])
    for name in reversed(names[:-1]):
        entry = Entry(name, entry.line, entry.end_line, members=[entry], is_implied=True, places=entry.places)
    return entry


def merged(entries: Iterable[Entry]) -> list[Entry]:
    """Join the entries of one name, as where a table is written in several places."""
    groups: dict[str | int, list[Entry]] = {}
    for position, entry in enumerate(entries):
        groups.setdefault(position if entry.name is None else entry.name, []).append(entry)
    return [
        Entry(
            group[0].name,
            min(each.line for each in group),
            max(each.end_line for each in group),
            "\n".join(each.value for each in group if each.value),
            merged(member for each in group for member in each.members),
            group[0].is_implied,
            places=tuple(span for each in group for span in each.spans),
        )
        if len(group) > 1
        else group[0]
        for group in groups.values()
    ]


def parsed(grammar: str, text: str) -> Node:
    """Return the root of a text's syntax tree, which must have no errors."""
    root = parse_tree(Language(grammar, (), f"tree_sitter_{grammar}.language"), text.encode()).root_node
    if root.has_error:
        raise ValueError("syntax error")
    return root


def parts(node: Node) -> list[Node]:
    """Return a node's named children, without comments."""
    return [child for child in node.named_children if child.type != "comment"]


def words(command: str) -> str:
    """Return a command on one line, with single spaces outside its quotes."""
    return " ".join(re.findall(_WORD, re.sub(r"\\[ \t]*\n", "", command)))
