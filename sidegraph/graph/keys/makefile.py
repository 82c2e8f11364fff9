"""A Makefile's targets and variables. It is read by lines, as make reads it, and nothing is expanded."""

import re
from collections.abc import Iterator, Sequence

from sidegraph.graph.keys._entries import Entry, words

_LINE = r"(?m)^(?:[ ]*(?:(?:export|override)\s+)*define\s(?s:.*?)(?:\n[ \t]*endef\b.*|\Z)|(?:\\\n|.)+)"
_NAME = r"(?:\$[({](?:[^(){}]|[({][^(){}]*[)}])*[)}]|[^\s:=#+?!]|[+?!](?!=))++"
_VARIABLE = rf"(?s)(?:(?:export|override|private) )*(?:define ({_NAME})|({_NAME}) ?(?=(?::{{1,3}}|[+?!])?=))(.*)"
_RULE = rf"((?:{_NAME} ?)++)::?(.*)"
_CONDITIONAL = r"(?:ifn?eq|ifn?def|else|endif)\b"


def read(text: str) -> Sequence[Entry]:
    """Return each name once, with all that is said of it, on the lines of its longest definition."""
    groups: dict[str | None, list[Entry]] = {}
    for entry in _definitions(text):
        groups.setdefault(entry.name, []).append(entry)
    return [
        max(group, key=lambda each: each.end_line - each.line)._replace(
            value="\n".join(each.value for each in group), places=tuple(span for each in group for span in each.spans)
        )
        for group in groups.values()
    ]


def _definitions(text: str) -> list[Entry]:
    found: list[Entry] = []
    targets: list[int] = []  # The positions of those whose recipe is being read.
    conditions: list[str] = []  # They belong to a recipe only if it goes on after them.
    for line in _lines(text):
        code = words(re.sub(r"(?<!\\)#.*", "", line.value))
        if not code:
            continue
        if line.value.startswith("\t") and targets:
            for at in targets:
                value = "\n".join([found[at].value, *conditions, words(line.value)])
                found[at] = found[at]._replace(end_line=line.end_line, value=value)
            conditions = []
        elif re.match(_CONDITIONAL, code):
            conditions.append(code)
        else:
            targets, conditions = [], []
            if variable := re.fullmatch(_VARIABLE, code):
                value = re.sub(r"^ ?(\W*?=) ?", r"\1 ", variable[3])
                found.append(line._replace(name=variable[1] or variable[2], value=value))
            elif rule := re.fullmatch(_RULE, code):
                for name in re.findall(_NAME, rule[1]):
                    targets.append(len(found))
                    found.append(line._replace(name=name, value=f": {rule[2].strip()}"))
    return found


def _lines(text: str) -> Iterator[Entry]:
    """Yield each line with those that continue it, and each `define` whole."""
    position, row = 0, 1
    for found in re.finditer(_LINE, text):
        row, position = row + text.count("\n", position, found.start()), found.start()
        yield Entry(None, row, row + found[0].count("\n"), found[0])
