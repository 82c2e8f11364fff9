"""Follow one anchor whose file changed, by the strongest evidence that there is."""

import contextlib
from collections.abc import Iterable

from sidegraph.anchors.files import FileSteps
from sidegraph.anchors.folders import folder_successors
from sidegraph.anchors.history import History
from sidegraph.anchors.likeness import last_part
from sidegraph.anchors.recognise import Wanted, recognise
from sidegraph.anchors.search import Search
from sidegraph.anchors.shapes import Spot
from sidegraph.anchors.sketch import Sketch
from sidegraph.anchors.steps import SymbolSteps
from sidegraph.anchors.versions import Absent, Versions
from sidegraph.anchors.walk import MOST_CANDIDATES, Outcome, Walker
from sidegraph.cache import Cache
from sidegraph.git import encode
from sidegraph.graph.extract import language_of
from sidegraph.model.anchor import Anchor, Candidate, Place


class Tracker:
    def __init__(self, versions: Versions, cache: Cache) -> None:
        self._versions, self._tree = versions, versions.tree
        self._history = History(versions.tree, cache)
        self._symbols, self._files = SymbolSteps(versions, self._history), FileSteps(versions, self._history)
        self._search = Search(versions)

    def place(self, anchor: Anchor) -> Place:
        if anchor["kind"] == "folder":
            return self._folder(anchor)
        try:
            for spot in self._recognise(anchor, self._tree.files.get(anchor["path"], "")):
                if spot.symbol or self._is_same_file(anchor, spot):
                    return self._found(spot)._replace(basis="file")
            outcome = None
            with contextlib.suppress(Absent):
                outcome = self._by_history(anchor)
            return self._describe(anchor, outcome or self._by_fingerprint(anchor))
        except Absent:  # Its file is outside a sparse checkout of a partial clone, or is a submodule.
            return _unchecked(_recorded(anchor))

    def _is_same_file(self, anchor: Anchor, spot: Spot) -> bool:
        """If not, history tells whether it was rewritten, or moved and left its path to another."""
        fingerprint = Wanted.of(anchor).fingerprint

        def compare() -> bool:
            return Sketch.parse(fingerprint).likeness(self._versions.at(spot.path, spot.blob).features) > 0.3

        return not fingerprint or self._versions.remember("", ("same file", fingerprint, spot.blob), compare)

    def _recognise(self, anchor: Anchor, blob: str) -> list[Spot]:
        path = anchor["path"]
        if not blob or not anchor.get("symbol"):
            return [Spot(path, blob)] if blob else []
        wanted = Wanted.of(anchor)

        def look() -> list[Spot]:
            found = recognise(wanted, self._versions.at(path, blob))
            return [found.spot] if found else []

        return self._versions.spots(path, ("recognised", path, wanted, blob), look)

    def _by_history(self, anchor: Anchor) -> Outcome | None:
        """From a version in which it is plainly there."""
        history, path, floor = self._history, anchor["path"], anchor.get("commit", "")
        walker = self._walker(anchor)
        positions: Iterable[int] = history.mainline.back(path, floor)
        if floor in history.on_mainline:  # The version that was anchored is the likeliest.
            positions = reversed(list(positions))
        for position in positions:
            for spot in self._recognise(anchor, history.changes(history.mainline.steps[position])[path][0]):
                return walker.walk(history.mainline, position + 1, spot)
        branches = history.branches_since(floor)
        for position in branches.back(path):
            step = branches.steps[position]
            for spot in self._recognise(anchor, history.changes(step)[path][1]):
                route = history.onwards(step.commit)
                return walker.walk(route, len(route.steps), spot)
        return None

    def _by_fingerprint(self, anchor: Anchor) -> Outcome:
        paths = list(self._tree.files)
        with contextlib.suppress(Absent):
            if (changed := self._history.changed_since(anchor.get("commit", ""))) is not None:
                paths = [path for path in paths if path in changed or path == anchor["path"]]
        found = (self._search.symbol if anchor.get("symbol") else self._search.file)(anchor, paths)
        moved = [(spot.path, spot.symbol) for spot in found] != [(anchor["path"], anchor.get("symbol"))]
        return Outcome(found[:MOST_CANDIDATES], [_recorded(anchor)] if moved else [], len(found) == 1, local=False)

    def _describe(self, anchor: Anchor, outcome: Outcome) -> Place:
        names = dict.fromkeys((spot.path, spot.symbol) for spot in outcome.trail)
        trail = tuple(Candidate(path=path, symbol=symbol, line=None) for path, symbol in names)
        if outcome.sure:
            return self._found(outcome.spots[0])._replace(trail=trail, basis="history" if outcome.local else "tree")
        last = outcome.trail[-1]
        if not outcome.spots and self._is_being_typed(last):
            return _unchecked(last)._replace(trail=trail[:-1])
        candidates = tuple(Candidate(path=spot.path, symbol=spot.symbol, line=spot.line) for spot in outcome.spots)
        home = self._last_home(last)
        return Place("ambiguous" if candidates else "lost", home, last.symbol, candidates=candidates, trail=trail)

    def _found(self, spot: Spot) -> Place:
        if spot.symbol:
            return Place("found", spot.path, spot.symbol, spot.line, spot.end_line, spot.hash)
        versions = self._versions
        try:
            found = versions.remember("", ("hash", spot.blob), lambda: versions.at(spot.path, spot.blob).hash)
        except Absent:
            return Place("found", spot.path)
        return Place("found", spot.path, hash=found or None)

    def _is_being_typed(self, last: Spot) -> bool:
        """Whether a syntax error may be all that hides it. Some files never parse, so that alone is too little."""
        if not last.symbol or last.path not in self._tree.files or not language_of(last.path):
            return False
        name, uncommitted = encode(last_part(last.symbol)), last.path in self._tree.dirty

        def is_hidden() -> bool:
            today = self._versions.today(last.path)
            named = name in today.source
            if not today.readable or (named and not today.shapes):
                return True
            was_whole = bool(last.blob) and not self._versions.at(last.path, last.blob).broken
            return today.broken and sum((uncommitted, named, was_whole)) >= 2

        key = ("hidden", last, self._tree.files[last.path], uncommitted)
        try:
            return self._versions.remember(last.path, key, is_hidden)
        except Absent:
            return False

    def _last_home(self, last: Spot) -> str:
        """Its file, wherever that went, or else the nearest folder that is left."""
        if last.symbol and last.path not in self._tree.files:
            with contextlib.suppress(Absent):
                outcome = self._by_history(Anchor(kind="file", path=last.path)) if last.blob else None
                if outcome and outcome.sure:
                    return outcome.spots[0].path
        path = last.path
        while path and path not in self._tree.files and not self._tree.under(path):
            path = path.rpartition("/")[0]
        return path

    def _folder(self, anchor: Anchor) -> Place:
        homes = folder_successors(anchor, self._walker(anchor), self._search)
        trail = (Candidate(path=anchor["path"], symbol=None, line=None),)
        if len(homes) == 1:
            return Place("found", homes[0], trail=trail)
        candidates = tuple(Candidate(path=home, symbol=None, line=None) for home in homes)
        last_home = self._last_home(Spot(anchor["path"], ""))
        return Place("ambiguous" if homes else "lost", last_home, candidates=candidates, trail=trail)

    def _walker(self, anchor: Anchor) -> Walker:
        return Walker(self._history, self._symbols if anchor.get("symbol") else self._files, anchor.get("commit", ""))


def _recorded(anchor: Anchor) -> Spot:
    return Spot(anchor["path"], "", anchor.get("symbol"), line=anchor.get("line"), end_line=anchor.get("end_line"))


def _unchecked(spot: Spot) -> Place:
    return Place("found", spot.path, spot.symbol, spot.line, spot.end_line)
