"""Users' text on its way out. It is data: it cannot steer a terminal, or open a heading, a list item or a tag."""

import re
from collections.abc import Iterable

_UNSAFE = [*range(9), 11, 12, *range(13, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_INVISIBLE = [0x200B, 0xFEFF, *range(0xE0000, 0xE0080)]  # Tag characters spell text that only a model sees.
_DROP = dict.fromkeys(_UNSAFE + _INVISIBLE)


def printable(text: str) -> str:
    """Return the text without control characters, line feeds and tabs aside."""
    return text.translate(_DROP)


def inline(text: str, limit: int | None = None) -> str:
    """Return one line of at most `limit` characters, to put after words of our own."""
    line = _untagged(" ".join(printable(text).split()))
    return line if limit is None or len(line) <= limit else line[: max(limit - 1, 0)].rstrip() + "…"


def quoted(text: str, margin: str = "  │ ") -> str:
    """Return every line, each behind a margin."""
    return listing(_untagged(printable(text)), margin)


def listing(code: str, margin: str = "  │ ") -> str:
    """Return the repository's own code behind a margin. Its `List<String>` must read as it is."""
    return "\n".join(margin + line for line in printable(code).splitlines())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Iterable[str], most: int, limit: int | None = None) -> str:
    """Return the first `most` distinct names, each in at most `limit` characters, and a count of the rest."""
    unique = list(dict.fromkeys(names))
    shown = ", ".join(inline(name, limit) for name in unique[:most])
    return f"{shown} and {len(unique) - most} more" if len(unique) > most else shown


def fitting(lines: Iterable[str], room: float) -> list[str]:
    """Return as many of the first lines as fit in `room` characters, each with its line feed."""
    kept = []
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            break
        kept.append(line)
    return kept


def _untagged(text: str) -> str:
    if "<" not in text:
        return text
    return re.sub(r"<([A-Za-z/!?][^<>]*)(>?)", lambda tag: f"‹{tag[1]}{'›' if tag[2] else ''}", text)
