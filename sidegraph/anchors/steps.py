"""What became of a symbol in one step of history."""

import re
from functools import lru_cache

from sidegraph.anchors.history import History, Step
from sidegraph.anchors.likeness import Rarity, overlap, path_likeness, stem
from sidegraph.anchors.match import Matching
from sidegraph.anchors.recognise import Wanted, namesakes, recognise
from sidegraph.anchors.versions import Shape, Spot, Versions
from sidegraph.git import encode
from sidegraph.graph.extract import language_of
from sidegraph.graph.language import language_for

_FILES_MATCHED_WHOLE = 10
_FILES_EACH_WAY = 5
_SAME_AGAIN = 0.8
_TOO_SHORT_TO_TELL = 20


class SymbolSteps:
    def __init__(self, versions: Versions, history: History) -> None:
        self._versions, self._history = versions, history
        self._matching = lru_cache(16)(self._match)
        self._traffic = lru_cache(4)(self._words_moved)

    def stays(self, spot: Spot, blob: str) -> list[Spot]:
        """The symbol in another version of its file, if it is plainly there."""
        return self._versions.spots(spot.path, ("stays", spot, blob), lambda: self._in(spot, spot.path, blob))

    def successors(self, step: Step, spot: Spot) -> list[Spot]:
        return self._versions.spots(
            spot.path, ("became", spot, self._history.name(step)), lambda: self._after(step, spot)
        )

    def arrivals(self, step: Step, spot: Spot, anywhere: bool) -> list[Spot]:
        """What the step added that is the symbol all but unchanged: in its own file, or in any."""
        key = ("arrived", spot, anywhere, self._history.name(step))
        return self._versions.spots(spot.path, key, lambda: self._arrivals(step, spot, anywhere))

    def _in(self, spot: Spot, path: str, blob: str) -> list[Spot]:
        old, version = self._versions.shape(spot), self._versions.at(path, blob)
        wanted = Wanted.like(old)
        for new in namesakes(wanted, version)[:1]:
            if new.body.text == old.body.text:
                return [new.spot]
        found = recognise(wanted, version)
        return [found.spot] if found else []

    def _after(self, step: Step, spot: Spot) -> list[Spot]:
        changes = self._history.changes(step)
        if not changes[spot.path][1]:
            added = [path for path, (old, _) in changes.items() if not old and stem(path) == stem(spot.path)]
            if len(added) == 1 and language_of(added[0]) and (found := self._in(spot, added[0], changes[added[0]][1])):
                return found
        paths = self._related(step, self._versions.shape(spot))
        return [new.spot for new in self._matching(step, paths).successors(spot)]

    def _match(self, step: Step, paths: tuple[str, ...]) -> Matching:
        changes = self._history.changes(step)
        before, after = ([self._versions.at(path, changes[path][side]) for path in paths] for side in (0, 1))
        return Matching(before, after)

    def _related(self, step: Step, shape: Shape) -> tuple[str, ...]:
        """Its file, and the changed files that gained or lost most of its words. Parsing all would be too slow."""
        own = shape.version.path
        paths = tuple(path for path in self._history.changes(step) if may_move(own, path))
        if len(paths) <= _FILES_MATCHED_WHOLE:
            return paths
        wanted, chosen = _words(encode(shape.body.text)), {own}
        for moved, rarity in self._traffic(step, paths):
            whole = rarity.weight(word for word in wanted if word in rarity) or 1
            scores = {
                path: rarity.weight(wanted & moved[path]) / whole + 0.3 * path_likeness(own, path) for path in moved
            }
            chosen.update(sorted(scores, key=lambda path: -scores[path])[:_FILES_EACH_WAY])
        return tuple(sorted(chosen))

    def _words_moved(self, step: Step, paths: tuple[str, ...]) -> list[tuple[dict[str, frozenset[bytes]], Rarity]]:
        """The words of the lines that each file lost, and of those that it gained."""
        lost, gained = {}, {}
        for path in paths:
            old, new = (
                set(self._versions.at(path, blob).source.split(b"\n")) for blob in self._history.changes(step)[path]
            )
            lost[path], gained[path] = _words(b" ".join(old - new)), _words(b" ".join(new - old))
        sides = ({path: found for path, found in side.items() if found} for side in (lost, gained))
        return [(side, Rarity(side.values())) for side in sides]

    def _arrivals(self, step: Step, spot: Spot, anywhere: bool) -> list[Spot]:
        old, changes = self._versions.shape(spot), self._history.changes(step)
        distinct = len(old.tokens) >= _TOO_SHORT_TO_TELL
        found = []
        for path in changes if anywhere and distinct else changes.keys() & {spot.path}:
            if not may_move(spot.path, path):
                continue
            before, after = (self._versions.at(path, blob) for blob in changes[path])
            if encode(old.body.own_name) in after.source:
                for new in after.shapes:
                    same_name = new.body.own_name == old.body.own_name if distinct else new.name == old.name
                    if same_name and overlap(old.features, new.features) >= _SAME_AGAIN:
                        if all(each.signature != new.signature for each in before.shapes):
                            found.append(new.spot)
        return found


def may_move(path: str, other: str) -> bool:
    """Code stays in its family of languages, unless its file is translated."""
    language, other_language = language_for(path), language_for(other)
    if not language or not other_language:
        return False
    return (language.family or language.name) == (other_language.family or other_language.name) or stem(path) == stem(
        other
    )


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(re.findall(rb"\w{3,}", text))
