"""Follow one anchor whose file changed, by the strongest evidence that there is."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from sidegraph.anchors.files import FileSteps
from sidegraph.anchors.history import History
from sidegraph.anchors.recognise import Wanted, recognise
from sidegraph.anchors.search import Search
from sidegraph.anchors.sketch import Sketch
from sidegraph.anchors.steps import SymbolSteps
from sidegraph.anchors.versions import Absent, Spot, Versions
from sidegraph.anchors.walk import MOST_CANDIDATES, Outcome, Walker
from sidegraph.cache import Cache
from sidegraph.git import encode
from sidegraph.graph.extract import language_of
from sidegraph.model.anchor import Anchor, Candidate, Place

_FOLDER_WITNESSES = 24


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
        walker = Walker(history, self._symbols if anchor.get("symbol") else self._files, floor)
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
        try:
            at = self._versions.at
            found = self._versions.remember("", ("hash", spot.blob), lambda: at(spot.path, spot.blob).hash)
        except Absent:
            found = ""
        return Place("found", spot.path, hash=found or None)

    def _is_being_typed(self, last: Spot) -> bool:
        """Whether a syntax error may be all that hides it. Some files never parse, so that alone is too little."""
        if not last.symbol or last.path not in self._tree.files or not language_of(last.path):
            return False

        def is_hidden() -> bool:
            today = self._versions.today(last.path)
            named = encode((last.symbol or "").rpartition(".")[2]) in today.source
            if not today.readable or (named and not today.shapes):
                return True
            was_whole = bool(last.blob) and not self._versions.at(last.path, last.blob).broken
            return today.broken and (last.path in self._tree.dirty) + named + was_whole >= 2

        key = ("hidden", last, self._tree.files[last.path], last.path in self._tree.dirty)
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
        """A folder is where most of its files went."""
        folder = anchor["path"]
        try:
            witnesses = list(islice(self._departures(anchor), _FOLDER_WITNESSES))
        except Absent:
            witnesses = []
        votes = Counter(home for home in witnesses if home).most_common(MOST_CANDIDATES)
        if votes and votes[0][1] * 3 >= len(witnesses):
            homes = [home for home, count in votes if count * 2 > votes[0][1]]
        else:
            homes = [] if witnesses else self._search.folder(anchor)[:MOST_CANDIDATES]
        trail = (Candidate(path=folder, symbol=None, line=None),)
        if len(homes) == 1:
            return Place("found", homes[0], trail=trail)
        candidates = tuple(Candidate(path=home, symbol=None, line=None) for home in homes)
        return Place(
            "ambiguous" if homes else "lost", self._last_home(Spot(folder, "")), candidates=candidates, trail=trail
        )

    def _departures(self, anchor: Anchor) -> Iterator[str]:
        """For each file that left a folder, last first: the folder that now stands in its stead, or nothing."""
        prefix, route, floor = anchor["path"] + "/", self._history.mainline, anchor.get("commit", "")
        walker = Walker(self._history, self._files, floor)
        for position in islice(route.back(prefix, floor), _FOLDER_WITNESSES):
            changes = self._history.changes(route.steps[position])
            gone = [Spot(path, old) for path, (old, new) in changes.items() if not new and path.startswith(prefix)]
            for spot in gone[:: len(gone) // _FOLDER_WITNESSES + 1]:
                outcome = walker.walk(route, position + 1, spot)
                depth = spot.path.count("/") - prefix.count("/") + 1
                yield "/".join(outcome.spots[0].path.split("/")[:-depth]) if outcome.sure else ""


def _recorded(anchor: Anchor) -> Spot:
    return Spot(anchor["path"], "", anchor.get("symbol"), line=anchor.get("line"), end_line=anchor.get("end_line"))


def _unchecked(spot: Spot) -> Place:
    return Place("found", spot.path, spot.symbol, spot.line, spot.end_line)
