"""What became of a file in one step of history, and what a folder is known by."""

import contextlib
from collections import defaultdict
from functools import lru_cache
from posixpath import basename, dirname

from sidegraph.anchors import weights
from sidegraph.anchors.history import CommitHistory, Step
from sidegraph.anchors.likeness import Rarity, leaders, path_likeness, stem
from sidegraph.anchors.symbols import Occurrence, Successors
from sidegraph.anchors.versions import Absent, Versions

_MOST_RIVALS = 40


class FileSteps:
    def __init__(self, versions: Versions, history: CommitHistory) -> None:
        self._versions, self._history = versions, history
        self._words = lru_cache(2 * _MOST_RIVALS + 1)(self._read_words)

    def stays(self, spot: Occurrence, blob: str) -> list[Occurrence]:
        """Return the file's next version, unless it is gone or has shrunk to what may be a stub."""

        def is_stub() -> bool:
            return 3 * len(self._words(Occurrence(spot.path, blob))) < len(self._words(spot))

        plain = blob and not self._versions.remember("", ("stub", spot, blob), is_stub)
        return [Occurrence(spot.path, blob)] if plain else []

    def successors(self, step: Step, spot: Occurrence) -> Successors:
        """Return what the file became. Several are only candidates."""
        key = ("file", spot, self._history.name(step))
        return Successors(self._versions.spots("", key, lambda: self._after(step, spot)), sure=False)

    def arrivals(self, step: Step, spot: Occurrence, anywhere: bool) -> list[Occurrence]:
        """Return the files that the step added at its path, or with its name and content."""
        added = (Occurrence(path, new) for path, (old, new) in self._history.changes(step).items() if not old)
        copy = (stem(spot.path), spot.blob) if anywhere else None
        return [
            each
            for each in added
            if each.path == spot.path or ((stem(each.path), each.blob) == copy and self._words(spot))
        ]

    def _after(self, step: Step, spot: Occurrence) -> list[Occurrence]:
        """Return the likeliest of the added files, without those that another removed one explains better."""
        changes = self._history.changes(step)
        added = [Occurrence(path, new) for path, (old, new) in changes.items() if not old]
        removed = [Occurrence(path, old) for path, (old, new) in changes.items() if not new or path == spot.path]
        if spot.blob in self._words(spot):  # Only for a large file is it worth hashing those that are not committed.
            added = [each._replace(blob=self._versions.blob_id(each.path, each.blob)) for each in added]
        left, came = _names_by_folder(removed), _names_by_folder(added)
        if self._words(spot) and (same := [each for each in added if each.blob == spot.blob]):
            added, removed = same, [each for each in removed if each.blob == spot.blob]
        added, removed = _nearest(spot, added), _nearest(spot, removed)
        words = {each: self._words(each) for each in (spot, *added, *removed)}
        rarity = Rarity(words.values())

        def likeness(old: Occurrence, new: Occurrence) -> float:
            return 1.0 if words[old] and old.blob == new.blob else rarity.likeness(words[old], words[new])

        def score(old: Occurrence, new: Occurrence) -> float:
            one, other = left[dirname(old.path)], came[dirname(new.path)]
            company = len((one & other) - {basename(old.path)}) / len(one)
            content = likeness(old, new)
            same_content = 1.0 if old.blob == new.blob else content
            return (
                content
                + weights.FILE_PATH * path_likeness(old.path, new.path)
                + weights.FILE_COMPANY * company * same_content
            )

        scores = {new: mine for new in added if (mine := score(spot, new)) >= weights.FILE_BAR}
        free = {
            new: mine
            for new, mine in scores.items()
            if all(score(old, new) <= mine + weights.FILE_MARGIN for old in removed)
        }
        best = leaders(free, weights.FILE_MARGIN)
        if stub := changes[spot.path][1]:
            whole = [new for new in best if likeness(spot, new) > weights.FILE_BEHIND_STUB]
            best = whole or [Occurrence(spot.path, stub)]
        return [new._replace(blob=changes[new.path][1]) for new in best]

    def _read_words(self, spot: Occurrence) -> frozenset[object]:
        """Return the words of a file, or only its id and its name if it cannot be read."""
        with contextlib.suppress(Absent):
            if (version := self._versions.at(spot.path, spot.blob)).readable:
                return frozenset(version.source.split())
        return frozenset({spot.blob, basename(spot.path)})


def _names_by_folder(spots: list[Occurrence]) -> dict[str, set[str]]:
    names = defaultdict(set)
    for spot in spots:
        names[dirname(spot.path)].add(basename(spot.path))
    return names


def _nearest(spot: Occurrence, others: list[Occurrence]) -> list[Occurrence]:
    return sorted(others, key=lambda each: -path_likeness(spot.path, each.path))[:_MOST_RIVALS]
