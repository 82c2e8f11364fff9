"""What became of a symbol in one step of history."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from sidegraph.anchors import weights
from sidegraph.anchors.edits import Edits
from sidegraph.anchors.history import CommitHistory, Step
from sidegraph.anchors.likeness import leaders, overlap, shared_folders, stem
from sidegraph.anchors.match import Matching
from sidegraph.anchors.recognise import Wanted, namesakes, recognise
from sidegraph.anchors.symbols import TELLING_TOKENS, FileVersion, Occurrence, Shape, Successors
from sidegraph.anchors.versions import Versions
from sidegraph.git import encode
from sidegraph.graph.extract import language_of
from sidegraph.graph.language import language_for

_RENAMED_LINES = 0.7


class SymbolSteps:
    def __init__(self, versions: Versions, history: CommitHistory) -> None:
        self._versions, self._history = versions, history
        self._matching = lru_cache(1)(Matching)
        self._edits = lru_cache(4)(self._read_edits)
        self._added = lru_cache(4)(self._group_added)
        self._added_lines = lru_cache(2)(self._read_added_lines)

    def stays(self, spot: Occurrence, blob: str) -> list[Occurrence]:
        """Return the symbol in another version of its file, if it is plainly there."""
        return self._versions.spots(spot.path, ("stays", spot, blob), lambda: self._plainly_in(spot, spot.path, blob))

    def successors(self, step: Step, spot: Occurrence) -> Successors:
        def find() -> tuple[list[tuple[Any, ...]], bool, bool]:
            spots, sure, guessed = self._successors(step, spot)
            return list(map(tuple, spots)), sure, guessed

        rows, sure, guessed = self._versions.remember(spot.path, ("heirs", spot, self._history.name(step)), find)
        return Successors(list(map(Occurrence._make, rows)), sure, guessed)

    def arrivals(self, step: Step, spot: Occurrence, anywhere: bool) -> list[Occurrence]:
        """Return what the step added that is the symbol all but unchanged: in its own file, or in any."""
        key = ("arrived", spot, anywhere, self._history.name(step))
        return self._versions.spots(spot.path, key, lambda: self._arrivals(step, spot, anywhere))

    def _plainly_in(self, spot: Occurrence, path: str, blob: str) -> list[Occurrence]:
        def describe() -> tuple[Any, ...]:
            return tuple(Wanted.like(self._versions.shape(spot)))

        wanted = self._versions.remember(spot.path, ("wanted", spot), describe)
        found = recognise(Wanted._make(wanted), self._versions.at(path, blob))
        return [found.spot] if found else []

    def _successors(self, step: Step, spot: Occurrence) -> Successors:
        changes = self._history.changes(step)
        if not changes[spot.path][1] and (found := self._moved_with_its_file(step, spot)):
            return Successors(found)
        paths = tuple(path for path in changes if may_move(spot.path, path))
        old, edits = self._versions.shape(spot), self._edits(step, paths)
        if rewritten := _rewritten_in_place(old, edits):
            return Successors([rewritten.spot])
        related = tuple(
            path
            for path in edits.related(old)
            if path == spot.path or old.version.is_machine_made or not edits.versions[path][1].is_machine_made
        )
        return self._matching(edits, related).successors(spot)

    def _moved_with_its_file(self, step: Step, spot: Occurrence) -> list[Occurrence]:
        """Return the symbol in a moved file, without weighing each `models.py` of a package against the others."""
        added = self._added(step).get(stem(spot.path), {})
        if (path := likeliest_file(spot.path, spot.blob, added)) and (
            found := self._plainly_in(spot, path, added[path])
        ):
            return found
        path = self._renamed(step, spot.path)
        return self._plainly_in(spot, path, self._history.changes(step)[path][1]) if path else []

    def _renamed(self, step: Step, path: str) -> str:
        """Return the one added file that has most of the lines of a removed one, or else an empty path."""

        def find() -> str:
            lines = self._versions.at(path, self._history.changes(step)[path][0]).features
            added = self._added_lines(step, language_of(path))
            alike = [other for other in added if overlap(lines, added[other]) > _RENAMED_LINES]
            return alike[0] if len(alike) == 1 else ""

        return self._versions.remember(path, ("renamed", path, self._history.name(step)), find)

    def _read_added_lines(self, step: Step, language: str | None) -> dict[str, frozenset[int]]:
        added = ((path, new) for path, (old, new) in self._history.changes(step).items() if not old)
        versions = (self._versions.at(path, blob) for path, blob in added if language_of(path) == language)
        return {version.path: version.features for version in versions if not version.is_machine_made}

    def _group_added(self, step: Step) -> dict[str, dict[str, str]]:
        """Return the blob id of each file that the step added, by stem and path."""
        added: dict[str, dict[str, str]] = {}
        for path, (old, new) in self._history.changes(step).items():
            if not old:
                added.setdefault(stem(path), {})[path] = new
        return added

    def _read_edits(self, step: Step, paths: tuple[str, ...]) -> Edits:
        changes = self._history.changes(step)
        return Edits(self._versions, {path: changes[path] for path in paths})

    def _arrivals(self, step: Step, spot: Occurrence, anywhere: bool) -> list[Occurrence]:
        changes = self._history.changes(step)
        if spot.path in changes and (restored := self._plainly_in(spot, spot.path, changes[spot.path][1])):
            return restored
        old, at = self._versions.shape(spot), self._versions.at
        if not anywhere or len(old.tokens) < TELLING_TOKENS:
            return []
        name, differences = encode(old.body.own_name), self._versions.line_changes
        paths = [
            path
            for path in changes
            if may_move(spot.path, path) and name in differences(path, *changes[path]).recounted
        ]
        return [new.spot for path in paths for new in _new_copies(old, *(at(path, blob) for blob in changes[path]))]


def may_move(path: str, other: str) -> bool:
    """Return whether code can move between two files: within a family of languages, or by translation."""
    one, another = language_for(path), language_for(other)
    return bool(one and another and (one.family == another.family or stem(path) == stem(other)))


def likeliest_file(own: str, blob: str | None, files: Mapping[str, str]) -> str:
    """Return the file with its content, or else with most of its folders. A tie gives an empty path."""
    paths = [path for path in files if may_move(own, path)]
    copies = [path for path in paths if files[path] == blob]
    best = leaders({path: shared_folders(own, path) for path in copies or paths}, 1)
    return best[0] if len(best) == 1 else ""


def _rewritten_in_place(old: Shape, edits: Edits) -> Shape | None:
    """Return its namesake, if nothing hints that a body moved. That saves parsing the rest of the change."""
    found = namesakes(Wanted.like(old), edits.versions[old.version.path][1])
    if (
        len(found) != 1
        or found[0].params != old.params
        or len(found[0].tokens) < weights.IN_PLACE_LENGTH * len(old.tokens)
    ):
        return None
    new = found[0]
    bar = max(overlap(old.words, new.words) - weights.IN_PLACE_MARGIN, weights.IN_PLACE_RIVAL)
    rivalled = any(overlap(old.words, each.words) > bar for each in new.version.shapes if each is not new)
    return None if rivalled or edits.moved_any(old, new) else new


def _new_copies(old: Shape, before: FileVersion, after: FileVersion) -> list[Shape]:
    name = encode(old.body.own_name)
    if after.source.count(name) <= before.source.count(name) or after.is_machine_made:
        return []
    return [
        new
        for new in after.shapes
        if new.body.own_name == old.body.own_name
        and overlap(old.features, new.features) >= weights.SAME_AGAIN
        and all(each.signature != new.signature for each in before.shapes)
    ]
