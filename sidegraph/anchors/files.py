"""What became of a file in one step of history, and what a folder is known by."""

from sidegraph.anchors.history import History, Step
from sidegraph.anchors.likeness import Rarity, leaders, path_likeness, stem
from sidegraph.anchors.sketch import codes
from sidegraph.anchors.versions import Absent, Spot, Versions
from sidegraph.worktree import Tree

_MOST_RIVALS = 40
_BAR = 0.6
_MARGIN = 0.03


class FileSteps:
    def __init__(self, versions: Versions, history: History) -> None:
        self._versions, self._history = versions, history

    def stays(self, spot: Spot, blob: str) -> list[Spot]:
        return [Spot(spot.path, blob)] if blob else []

    def successors(self, step: Step, spot: Spot) -> list[Spot]:
        return self._versions.spots("", ("file", spot, self._history.name(step)), lambda: self._after(step, spot))

    def arrivals(self, step: Step, spot: Spot, anywhere: bool) -> list[Spot]:
        """The files that the step added at its path, or with its name and content."""
        added = (Spot(path, new) for path, (old, new) in self._history.changes(step).items() if not old)
        copy = (stem(spot.path), spot.blob) if anywhere and self._lines(spot) else None
        return [each for each in added if each.path == spot.path or (stem(each.path), each.blob) == copy]

    def _after(self, step: Step, spot: Spot) -> list[Spot]:
        changes = self._history.changes(step)
        added = [Spot(path, new) for path, (old, new) in changes.items() if not old]
        removed = [Spot(path, old) for path, (old, new) in changes.items() if not new]
        same = [each for each in added if each.blob == spot.blob]
        if same and self._lines(spot):
            return self._best(spot, same, [each for each in removed if each.blob == spot.blob])
        return self._best(spot, list(dict.fromkeys(_nearest(spot, added) + _nearest(spot, same))), removed)

    def _best(self, spot: Spot, added: list[Spot], removed: list[Spot]) -> list[Spot]:
        """The likeliest of the added files, without those that a removed one explains better."""
        added, removed = _nearest(spot, added), list(dict.fromkeys([spot, *_nearest(spot, removed)]))
        lines = {each: self._lines(each) for each in added + removed}
        rarity = Rarity(lines.values())

        def score(old: Spot, new: Spot) -> float:
            content = rarity.likeness(lines[old], lines[new]) if lines[old] else 0.3 * (old.blob == new.blob)
            return content + 0.45 * path_likeness(old.path, new.path)

        scores = {new: score(spot, new) for new in added if score(spot, new) >= _BAR}
        free = {new: mine for new, mine in scores.items() if all(score(old, new) <= mine + _MARGIN for old in removed)}
        return leaders(free, _MARGIN)

    def _lines(self, spot: Spot) -> frozenset[object]:
        """What cannot be read is known by its id alone."""
        try:
            version = self._versions.at(spot.path, spot.blob)
        except Absent:
            return frozenset({spot.blob})
        return frozenset(version.source.split()) if version.readable else frozenset({spot.blob})


def folder_features(tree: Tree, folder: str) -> frozenset[int]:
    prefix = f"{folder}/"
    return codes(path.removeprefix(prefix) for path in tree.files if path.startswith(prefix))


def _nearest(spot: Spot, others: list[Spot]) -> list[Spot]:
    return sorted(others, key=lambda each: -path_likeness(spot.path, each.path))[:_MOST_RIVALS]
