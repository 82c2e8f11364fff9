"""The one reader of the lines that `render` writes, for text that comes back without the records behind it.

A host may have cut a tool's result, so only that text tells its hook what the agent got. A terminal is also handed
reports that quote records among other lines.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from sidegraph.model.terms import KINDS


class Headline(NamedTuple):
    kind: str
    id_prefix: str
    tags: str
    rest: str


def headline(line: str) -> Headline | None:
    found = re.match(rf"(?s)- ({'|'.join(KINDS)}|suggestion) ([0-9a-f]{{8}}) (\[.*?\]): (.*)", line)
    return Headline(*found.groups()) if found else None


def label(line: str) -> str:
    """Return the label or the margin that a line under a headline starts with, or nothing."""
    return found[0] if (found := re.match(r"  [A-Z][\w' ,]{1,40}:(?= |$)|  │", line)) else ""


def blocks(text: str) -> Iterator[tuple[str, str]]:
    """Yield the start of the id and the lines of each record that has more than a headline."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if (head := headline(line)) and (body := list(takewhile(lambda each: each.startswith("  "), lines[number:]))):
            yield head.id_prefix, "\n".join([line, *body])
