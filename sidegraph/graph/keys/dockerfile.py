"""A Dockerfile. A stage is named by its `AS`, or else by its number, as in `COPY --from=0`."""

import re
from collections.abc import Iterator, Sequence

from sidegraph.graph.keys._entries import Entry, merged, words

_INSTRUCTION = r"(?m)^[ \t]*(?P<verb>\w+)(?P<rest>(?:\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*|.)*)"
_HEREDOC = r"""(?<!<)<<-?["']?([A-Za-z_]\w*)"""


def read(text: str) -> Sequence[Entry]:
    """Return the stages, and the arguments before the first."""
    if re.match(r"(?i)(?:#.*\n)*#\s*escape\s*=\s*`", text):
        text = re.sub(r"(?m)`[ \t]*$", r"\\", text)
    arguments: list[Entry] = []
    stages: list[Entry] = []
    for each in _instructions(text):
        if each.name == "FROM":
            image, *alias = re.split(r"(?i) as ", each.value)
            stages.append(each._replace(name=alias[0] if alias else str(len(stages)), value=f"FROM {image}"))
        elif stages:
            stages[-1] = stages[-1]._replace(
                end_line=each.end_line, value=f"{stages[-1].value}\n{each.name} {each.value}"
            )
        elif each.name == "ARG":
            name, _, value = each.value.partition("=")
            arguments.append(each._replace(name=name, value=value))
    return merged([*arguments, *stages])


def _instructions(text: str) -> Iterator[Entry]:
    position, row = 0, 1
    last_word_lines = {line[1]: line.start() for line in re.finditer(r"(?m)^\t*(\w+)$", text)}
    while found := re.compile(_INSTRUCTION).search(text, position):
        first, end = row + text.count("\n", position, found.start()), found.end()
        verb, rest = found["verb"].upper(), re.sub(r"(?m)\n[ \t]*#.*", "", found["rest"])
        for marker in re.findall(_HEREDOC, rest) if verb in ("RUN", "COPY", "ADD") else ():
            is_closed = last_word_lines.get(marker, -1) >= end  # A search in vain would read the rest of the file.
            if is_closed and (closing := re.compile(rf"(?m)^\t*{marker}$").search(text, end)):
                end = closing.end()
        position, row = end, first + text.count("\n", found.start(), end)
        yield Entry(verb, first, row, words(rest) + text[found.end() : end])
