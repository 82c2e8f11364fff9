"""What became of a symbol in one step of history."""

from functools import lru_cache

from sidegraph.anchors.edits import Edits
from sidegraph.anchors.history import History, Step
from sidegraph.anchors.likeness import overlap, stem
from sidegraph.anchors.match import Matching
from sidegraph.anchors.recognise import Wanted, namesakes, recognise
from sidegraph.anchors.versions import Spot, Versions
from sidegraph.git import encode
from sidegraph.graph.extract import language_of
from sidegraph.graph.language import language_for

_SAME_AGAIN = 0.8
_TOO_SHORT_TO_TELL = 20


class SymbolSteps:
    def __init__(self, versions: Versions, history: History) -> None:
        self._versions, self._history = versions, history
        self._matching = lru_cache(16)(Matching)
        self._edits = lru_cache(4)(self._read_edits)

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
        edits = self._edits(step, tuple(path for path in changes if may_move(spot.path, path)))
        return [new.spot for new in self._matching(edits, edits.related(self._versions.shape(spot))).successors(spot)]

    def _read_edits(self, step: Step, paths: tuple[str, ...]) -> Edits:
        changes, at = self._history.changes(step), self._versions.at
        return Edits({path: (at(path, changes[path][0]), at(path, changes[path][1])) for path in paths})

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
