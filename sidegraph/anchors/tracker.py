"""Follow one anchor whose file changed, by the strongest evidence that there is."""

import contextlib
from collections.abc import Iterable

from sidegraph.anchors import weights
from sidegraph.anchors.files import FileSteps
from sidegraph.anchors.folders import folder_successors, is_merged
from sidegraph.anchors.history import CommitHistory
from sidegraph.anchors.keys import KeySteps, search_key
from sidegraph.anchors.likeness import last_part
from sidegraph.anchors.line_search import LineSearch
from sidegraph.anchors.line_steps import LineSteps, span_of
from sidegraph.anchors.recognise import Wanted, recognise
from sidegraph.anchors.search import Search
from sidegraph.anchors.sketch import Sketch
from sidegraph.anchors.steps import SymbolSteps
from sidegraph.anchors.symbols import Occurrence
from sidegraph.anchors.unparsed import line_of_text
from sidegraph.anchors.versions import Absent, Versions
from sidegraph.anchors.walk import MOST_CANDIDATES, WalkEnd, Walker
from sidegraph.cache import Cache
from sidegraph.git import encode
from sidegraph.graph.extract import language_of
from sidegraph.model.anchor import Anchor, Candidate, Resolution
from sidegraph.worktree import read_file

_MOST_BYTES_SEARCHED = 64 << 20


class Tracker:
    def __init__(self, versions: Versions, cache: Cache) -> None:
        self._versions, self._tree = versions, versions.tree
        self._history = CommitHistory(versions.tree, cache)
        self._symbols, self._files = SymbolSteps(versions, self._history), FileSteps(versions, self._history)
        self._keys, self._search = KeySteps(versions, self._history), Search(versions)
        self._lines, self._line_search = LineSteps(versions, self._history), LineSearch(versions)

    def code(self, anchor: Anchor) -> Resolution:
        """Return the place of a file or of a symbol."""
        try:
            for spot in self._recognise(anchor, self._tree.files.get(anchor["path"], "")):
                if spot.symbol or self._is_same_file(anchor, spot):
                    return self._found(spot)._replace(valid_until="file")
            outcome = None
            with contextlib.suppress(Absent):
                outcome = self._by_history(anchor)
            return self._describe(anchor, outcome or self._by_fingerprint(anchor))
        except Absent:  # Its file is outside a sparse checkout of a partial clone, or is a submodule.
            return _unchecked(_recorded(anchor))

    def lines(self, anchor: Anchor) -> Resolution:
        """Return the place of some lines."""
        try:
            for spot in self._recognise(anchor, self._tree.files.get(anchor["path"], "")):
                place = self._line_search.place(anchor, spot)
                if place.symbol == anchor.get("symbol"):  # In another symbol, it may be a copy.
                    return place._replace(valid_until="file")
            outcome = None
            with contextlib.suppress(Absent):
                outcome = self._by_history(anchor)
            if outcome and not outcome.spots:
                back = self._line_search.restored(anchor, outcome.trail[-1].path)
                outcome = WalkEnd(back, outcome.trail, len(back) == 1, local=False)
            outcome = outcome or self._by_fingerprint(anchor)
            if outcome.sure:
                place = self._line_search.place(anchor, outcome.spots[0])
                place = place._replace(trail=_trail(outcome), guessed=self._line_search.is_guess(anchor, place))
                return place._replace(valid_until="history" if outcome.local else "tree")
            places = (self._line_search.place(anchor, spot) for spot in outcome.spots)
            candidates = tuple(
                Candidate(path=each.path, symbol=each.symbol, line=each.line, lines=list(span_of(each)))
                for each in places
            )
            home = self._last_home(outcome.trail[-1])
            return Resolution("ambiguous" if candidates else "lost", home, candidates=candidates, trail=_trail(outcome))
        except Absent:
            return _unchecked(_recorded(anchor))

    def _is_same_file(self, anchor: Anchor, spot: Occurrence) -> bool:
        """Return whether the file at its path is like the recorded one. If not, that may have moved away."""
        fingerprint = Wanted.of(anchor).fingerprint

        def compare() -> bool:
            features = self._versions.at(spot.path, spot.blob).features
            return Sketch.parse(fingerprint).likeness(features) > weights.FILE_AS_RECORDED

        return not fingerprint or self._versions.remember("", ("same file", fingerprint, spot.blob), compare)

    def _recognise(self, anchor: Anchor, blob: str) -> list[Occurrence]:
        path = anchor["path"]
        if anchor["kind"] == "lines":
            return self._line_search.recognise(anchor, blob)
        if not blob or not anchor.get("symbol"):
            return [Occurrence(path, blob)] if blob else []
        wanted = Wanted.of(anchor)

        def look() -> list[Occurrence]:
            found = recognise(wanted, self._versions.at(path, blob))
            return [found.spot] if found else []

        return self._versions.spots(path, ("recognised", path, wanted, blob), look)

    def _by_history(self, anchor: Anchor) -> WalkEnd | None:
        """Follow an anchor from a version in which it is plainly there, if history has one."""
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

    def _by_fingerprint(self, anchor: Anchor) -> WalkEnd:
        paths = list(self._tree.files)
        with contextlib.suppress(Absent):
            if (changed := self._history.changed_since(anchor.get("commit", ""))) is not None:
                paths = [path for path in paths if path in changed or path == anchor["path"]]
        if anchor["kind"] == "lines":
            found = self._line_search.anywhere(anchor, paths)
            trail = [] if [spot.path for spot in found] == [anchor["path"]] else [_recorded(anchor)]
            return WalkEnd(found[:MOST_CANDIDATES], trail, len(found) == 1, local=False)
        if anchor["kind"] == "key":
            found, divides, guessed = search_key(self._versions, anchor, paths)
        elif anchor.get("symbol"):
            found, divides, guessed = self._search.symbol(anchor, paths)
        else:
            found, divides, guessed = self._search.file(anchor, paths), False, False
        sure = len(found) == 1 or (divides and bool(found))
        moved = [(spot.path, spot.symbol) for spot in found] != [(anchor["path"], anchor.get("symbol"))]
        return WalkEnd(
            found[:MOST_CANDIDATES], [_recorded(anchor)] if moved else [], sure, local=False, guessed=guessed
        )

    def _describe(self, anchor: Anchor, outcome: WalkEnd) -> Resolution:
        trail = _trail(outcome)
        if outcome.sure:
            first, *others = (self._found(spot)._replace(trail=trail) for spot in outcome.spots)
            guessed = outcome.guessed and not others and self._is_guess(Wanted.of(anchor), outcome.spots[0])
            return first._replace(
                other_heirs=tuple(others),
                guessed=guessed,
                valid_until="history" if outcome.local and not others else "tree",
            )
        last = outcome.trail[-1]
        if not outcome.spots and self._is_hidden(last):
            return self._by_text(anchor, last)._replace(trail=trail[:-1])
        candidates = tuple(Candidate(path=spot.path, symbol=spot.symbol, line=spot.line) for spot in outcome.spots)
        home = self._last_home(last)
        return Resolution("ambiguous" if candidates else "lost", home, last.symbol, candidates=candidates, trail=trail)

    def _is_guess(self, wanted: Wanted, spot: Occurrence) -> bool:
        """Return whether a guess is still one where it ends, since the recorded name or code may have come back."""

        def compare() -> bool:
            return self._versions.shape(spot).is_guess_for(wanted.name, wanted.hash)

        return spot.symbol != wanted.name and self._versions.remember(spot.path, ("guess", wanted, spot), compare)

    def _found(self, spot: Occurrence) -> Resolution:
        if spot.symbol:
            structure = self._versions.structure(spot)
            return Resolution("found", spot.path, spot.symbol, spot.line, spot.end_line, spot.hash, structure=structure)
        try:
            return Resolution("found", spot.path, hash=self._versions.file_hash(spot.path, spot.blob))
        except Absent:
            return Resolution("found", spot.path)

    def _by_text(self, anchor: Anchor, last: Occurrence) -> Resolution:
        """Return the place of a symbol whose file cannot be parsed, by comparing its text as it was last seen."""
        with contextlib.suppress(Absent):
            source = read_file(self._tree.git.root, last.path, _MOST_BYTES_SEARCHED)
            for spot in [last] if last.blob else self._recognise(anchor, anchor.get("blob", "")):
                if source is None:
                    break
                symbol = (shape := self._versions.shape(spot)).body.symbol
                if line := line_of_text(shape, source.replace(b"\r\n", b"\n")):
                    return self._found(spot)._replace(line=line, end_line=line + symbol.end_line - symbol.line)
                return _unchecked(last)._replace(hash=self._tree.files[last.path])  # No baseline has this hash.
        return _unchecked(last)

    def _is_hidden(self, last: Occurrence) -> bool:
        """Return whether it may only seem gone, since its file cannot be parsed. Some files never parse wholly, so a
        syntax error alone is too little."""
        if not last.symbol or last.path not in self._tree.files:
            return False
        if not language_of(last.path):
            today = self._versions.today(last.path)
            return today.broken or not today.readable
        name, uncommitted = encode(last_part(last.symbol)), last.path in self._tree.dirty

        def is_hidden() -> bool:
            today = self._versions.today(last.path)
            named = name in today.source
            if not today.readable or today.is_binary or (named and not today.shapes):
                return True
            before = self._versions.at(last.path, last.blob)  # It is empty where there is no history.
            if named and today.source.count(name) >= before.source.count(name):
                return today.broken
            return today.broken and sum((uncommitted, named, before.readable and not before.broken)) >= 2

        key = ("hidden", last, self._tree.files[last.path], uncommitted)
        try:
            return self._versions.remember(last.path, key, is_hidden)
        except Absent:
            return False

    def _last_home(self, last: Occurrence) -> str:
        """Return its file, wherever that went, or else the nearest folder that is left."""
        if (last.symbol or last.line) and last.path not in self._tree.files:
            with contextlib.suppress(Absent):
                outcome = self._by_history(Anchor(kind="file", path=last.path)) if last.blob else None
                if outcome and outcome.sure:
                    return outcome.spots[0].path
        path = last.path
        while path and not (path == last.path and path in self._tree.files) and not self._tree.under(path):
            path = path.rpartition("/")[0]
        return path

    def folder(self, anchor: Anchor) -> Resolution:
        homes = folder_successors(anchor, self._walker(anchor), self._search)
        trail = (Candidate(path=anchor["path"], symbol=None, line=None),)
        if len(homes) == 1:
            guessed = is_merged(anchor["path"], self._tree.under(homes[0]), self._walker(anchor))
            return Resolution("found", homes[0], trail=trail, guessed=guessed)
        candidates = tuple(Candidate(path=home, symbol=None, line=None) for home in homes)
        last_home = self._last_home(Occurrence(anchor["path"], ""))
        return Resolution("ambiguous" if homes else "lost", last_home, candidates=candidates, trail=trail)

    def _walker(self, anchor: Anchor) -> Walker:
        if anchor["kind"] == "lines":
            return Walker(self._history, self._lines, anchor.get("commit", ""))
        parts = self._keys if anchor["kind"] == "key" else self._symbols
        return Walker(self._history, parts if anchor.get("symbol") else self._files, anchor.get("commit", ""))


def _trail(outcome: WalkEnd) -> tuple[Candidate, ...]:
    names = dict.fromkeys((spot.path, spot.symbol) for spot in outcome.trail)
    return tuple(Candidate(path=path, symbol=symbol, line=None) for path, symbol in names)


def _recorded(anchor: Anchor) -> Occurrence:
    return Occurrence(
        anchor["path"], "", anchor.get("symbol"), line=anchor.get("line"), end_line=anchor.get("end_line")
    )


def _unchecked(spot: Occurrence) -> Resolution:
    return Resolution("found", spot.path, spot.symbol, spot.line, spot.end_line)
