"""Carry a file, a symbol or some lines forward through the steps of history."""

from typing import NamedTuple

from sidegraph.anchors.files import FileSteps
from sidegraph.anchors.history import CommitHistory, Route, Step
from sidegraph.anchors.line_steps import LineSteps
from sidegraph.anchors.steps import SymbolSteps
from sidegraph.anchors.symbols import Occurrence, Successors

MOST_CANDIDATES = 5
_NEARBY_STEPS = 5
_FIRST_STRIDE = 16


class WalkEnd(NamedTuple):
    spots: list[Occurrence]
    """Where it is now: nowhere, in one place, or in several."""
    trail: list[Occurrence]
    """Where it stood before each change of name or path, and where it was last seen."""
    sure: bool = True
    """It is in all of these places, and not just in one of them."""
    local: bool = True
    """No uncommitted change outside its own file had a say."""
    guessed: bool = False
    """One step on the way was a guess."""


class Walker(NamedTuple):
    history: CommitHistory
    steps: SymbolSteps | FileSteps | LineSteps
    floor: str
    """The commit on which the anchor was made, if that is known."""

    def walk(self, route: Route, position: int, spot: Occurrence) -> WalkEnd:
        """Carry code to the end of a route. `spot` is where it stood after the step at `position`."""
        trail: list[Occurrence] = []
        local, guessed = True, False
        while later := route.after(position, spot.path):
            kept, spot = self._skip_unchanged(
                spot, [self.history.changes(route.steps[each])[spot.path][1] for each in later]
            )
            if kept == len(later):
                break
            position, step = later[kept], route.steps[later[kept]]
            found = self.steps.stays(spot, self.history.changes(step)[spot.path][1])
            if not found:
                found, divides, is_guess = self._successors(step, spot)
                guessed = guessed or is_guess
                local = local and position > 0 and bool(found)
            if not found:
                position, found = self._find_in_nearby_commits(route, position, spot, trail)
                divides = False
            if [(each.path, each.symbol) for each in found] != [(spot.path, spot.symbol)]:
                trail.append(spot)
            if len(found) != 1:
                onward = self._replace(floor="")  # A candidate that went back to an earlier copy could go in circles.
                ends = [onward.walk(route, position, each) for each in found[:MOST_CANDIDATES]]
                return _joined(ends, trail, divides)._replace(guessed=guessed or any(end.guessed for end in ends))
            spot = found[0]
        return WalkEnd([spot], trail, local=local, guessed=guessed)

    def _skip_unchanged(self, spot: Occurrence, blobs: list[str]) -> tuple[int, Occurrence]:
        """Count the versions of its file through which it plainly stays, and give its place in the last of them.

        Few are parsed. New commits do not change which, so that the cache keeps its worth.
        """
        end = blobs.index("") if "" in blobs else len(blobs)
        kept, last, stride = 0, spot, _FIRST_STRIDE
        while stride and kept < end:
            reach = min(kept + stride, end)
            if found := self.steps.stays(spot, blobs[reach - 1]):
                kept, last = reach, found[0]
            else:
                end, stride = reach - 1, stride // 2
        return kept, last

    def _successors(self, step: Step, spot: Occurrence) -> Successors:
        """Return what a step made of some code. A merge that is too much change is followed commit by commit."""
        found = self.steps.successors(step, spot)
        for branch in self.history.branches(step) if len(found.spots) != 1 else ():
            for first in list(branch.back(spot.path))[-1:]:
                for start in self.steps.stays(spot, self.history.changes(branch.steps[first])[spot.path][0]):
                    if (outcome := self.walk(branch, first + 1, start)).sure:
                        return Successors(outcome.spots, guessed=outcome.guessed)
        return found

    def _find_in_nearby_commits(
        self, route: Route, position: int, spot: Occurrence, trail: list[Occurrence]
    ) -> tuple[int, list[Occurrence]]:
        """Find code that was restored later, or moved in two commits: copied, then removed, or the other way round."""
        nearby = range(max(0, position - _NEARBY_STEPS), position)
        for later in sorted({*nearby, *route.after(position, spot.path)}, reverse=True):
            if found := self.steps.arrivals(route.steps[later], spot, anywhere=later in nearby):
                return later, found
        been = {each.path for each in (*trail, spot)}
        for earlier, step in enumerate(route.steps[position + 1 : position + 1 + _NEARBY_STEPS], position + 1):
            if self.floor not in self.history.parents or step.commit in self.history.ancestors(self.floor):
                break
            found = [each for each in self.steps.arrivals(step, spot, anywhere=True) if each.path not in been]
            if len(found) == 1:
                return earlier, found
        return position, []


def _joined(ends: list[WalkEnd], trail: list[Occurrence], divides: bool) -> WalkEnd:
    """Join the walks of several successors. The heirs of a split stay sure, though some may have been removed since."""
    heirs = list(dict.fromkeys(spot for end in ends if end.sure for spot in end.spots))
    if divides and 0 < len(heirs) <= MOST_CANDIDATES:
        return WalkEnd(heirs, trail, local=False)
    candidates = list(dict.fromkeys(spot for end in ends for spot in end.spots))
    return WalkEnd(candidates[:MOST_CANDIDATES], trail, sure=False, local=False)
