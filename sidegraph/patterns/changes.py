"""The matches that a change adds. One that was there before, in any file of the change, has only moved."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sidegraph.patterns import searching
from sidegraph.patterns.pattern import Pattern, Search
from sidegraph.patterns.source import Found, Match
from sidegraph.worktree import MAX_BYTES


class Rewrite(NamedTuple):
    path: str
    before: str
    after: str


class Added(NamedTuple):
    path: str
    match: Match | None
    """It is None for a file that has the pattern's words, and is too large or too slow to search."""


def added_by_each(pattern: Pattern, changes: Sequence[Sequence[Rewrite]], seconds: float) -> list[list[Added]]:
    """Return the matches that each change adds."""

    def search(versions: Iterable[tuple[str, str]]) -> None:
        new = [each for each in dict.fromkeys(versions) if each not in found and pattern.may_match(each[1])]
        found.update((each, Found([], settled=False)) for each in new if len(each[1]) > MAX_BYTES)
        new = [each for each in new if each not in found]
        results = searching.run([Search(path, text, [pattern]) for path, text in new], seconds)
        found.update(zip(new, (result[0] for result in results), strict=True))

    def matches(path: str, text: str) -> list[Match]:
        return found[path, text].matches if (path, text) in found else []

    def may_have(file: Rewrite) -> bool:
        result = found.get((file.path, file.after), Found([]))
        return bool(result.matches) or not result.settled

    def added(change: Sequence[Rewrite]) -> list[Added]:
        unread = {each.path for each in change if {(each.path, each.before), (each.path, each.after)} & unknown}
        known = [file for file in change if file.path not in unread]
        new = _new([(file, matches(file.path, file.before), matches(file.path, file.after)) for file in known])
        return new + [Added(file.path, None) for file in change if file.path in unread and may_have(file)]

    found: dict[tuple[str, str], Found] = {}
    changes = [[file for file in change if pattern.covers(file.path)] for change in changes]
    search((file.path, file.after) for change in changes for file in change)
    changes = [change if any(map(may_have, change)) else [] for change in changes]
    search((file.path, file.before) for change in changes for file in change)
    unknown = {version for version, result in found.items() if not result.settled}
    return list(map(added, changes))


def _new(files: list[tuple[Rewrite, list[Match], list[Match]]]) -> list[Added]:
    """Pair each match with an old one like it, first those whose line is as it was, and return the rest."""
    spare = Counter(match.identity for _, old, _ in files for match in old)
    ranked = []
    for file, old, new in files:
        before, after = _lines(file.before), _lines(file.after)
        surroundings = {_around(before, match) for match in old}
        lines = {before[match.line] for match in old}
        for match in new:
            rank = (_around(after, match) not in surroundings, after[match.line] not in lines)
            ranked.append((rank, file.path, match))
    found = []
    for _, path, match in sorted(ranked):
        spare[match.identity] -= 1
        if spare[match.identity] < 0:
            found.append(Added(path, match))
    return sorted(found)


def _lines(text: str) -> list[str]:
    """Return the stripped lines, each at its own number."""
    return ["", *map(str.strip, text.split("\n"))]


def _around(lines: list[str], match: Match) -> tuple[str, ...]:
    return tuple(lines[match.line - 1 : match.line + 1])
