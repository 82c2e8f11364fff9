"""Find lines from their anchor alone: in one version of their file, or anywhere in today's tree."""

import contextlib
from collections import defaultdict
from functools import cache, cached_property, partial
from posixpath import basename

from sidegraph.anchors.likeness import leaders, nearest_first
from sidegraph.anchors.line_steps import MARGIN, TELLING_WORDS, at_lines, is_telling, may_hold, span_of
from sidegraph.anchors.line_tokens import hash_of, span_with_hash
from sidegraph.anchors.passages import CONTEXT_WEIGHT, Fit, LinesPrint, Span, code_of, overlaps, words_of
from sidegraph.anchors.symbols import FileVersion, Occurrence
from sidegraph.anchors.versions import Absent, Versions
from sidegraph.git import encode
from sidegraph.model.anchor import Anchor, Resolution

_TELLING_LINES = 6
_SAME_SYMBOL = 0.2
_OWN_FILE = 0.1
_BAR = 0.7
_RESTORED_CONTEXT = 0.6
_CHANCE_CONTEXT = 0.25  # Any other place may have this much of the context.
_NEAREST_FILES = 8
_MOST_FILES = 5000


def fingerprint_of(version: FileVersion, span: Span, lookalike_files: list[str]) -> str:
    words = words_of(version.source)
    passage = words.passage(*span)
    rival = max((fit.score for fit in words.fits(passage) if not overlaps(fit.span, span)), default=0.0)
    around = max(0, _TELLING_LINES - (span[1] - span[0])) // 2
    lines = words.lines[max(0, span[0] - 1 - around) : span[1] + around]
    longest = sorted(dict.fromkeys(map(bytes.strip, lines)), key=len, reverse=True)
    telling = "".join(code_of(line) for line in longest[:_TELLING_LINES] if len(line) > TELLING_WORDS)
    return LinesPrint(passage, rival, telling, "".join(code_of(encode(path)) for path in lookalike_files)).format()


def enclosing(version: FileVersion, span: Span) -> str | None:
    """Return the innermost symbol that holds all the words of some lines."""
    words = words_of(version.source)
    first, last = words.line_of(words.start_of(span[0])), words.line_of(words.start_of(span[1] + 1) - 1)
    symbols = (shape.body.symbol for shape in reversed(version.shapes))
    return next((symbol.name for symbol in symbols if symbol.line <= first and last <= symbol.end_line), None)


def recognised(anchor: Anchor, version: FileVersion) -> Span | None:
    """Return where a version plainly has the lines: all their words, and a context that no older copy had."""
    if version.blob == anchor.get("blob") and "line" in anchor:
        return anchor["line"], anchor["end_line"]
    passage, rival, *_ = LinesPrint.parse(anchor.get("fingerprint", ""))
    words = words_of(version.source)
    if not passage.own or passage.own[:TELLING_WORDS] not in words.text:
        return None
    whole = passage.before + passage.own + passage.after
    exact = words.fit(passage, words.text.index(whole) + len(passage.before)) if words.text.count(whole) == 1 else None
    best, *others = ([exact] if exact else words.fits(passage)) or [Fit((0, 0), 0, 0)]
    least = max(1 + CONTEXT_WEIGHT / 2, rival + 2 * MARGIN, *(other.score + 2 * MARGIN for other in others))
    return best.span if best.own == 1 and best.score > least else None


def _as_recorded(anchor: Anchor, version: FileVersion, span: Span) -> Span | None:
    """Return the lines that have the recorded tokens: at a span or, where a change was undone, in the same symbol."""
    wanted = anchor.get("hash", "")
    if found := span_with_hash(version, span, wanted):
        return found
    passage, rival, *_ = LinesPrint.parse(anchor.get("fingerprint", ""))
    for fit in words_of(version.source).fits(passage) if passage.own else ():
        if fit.own == 1 and fit.span != span:
            is_back = fit.score > rival + MARGIN and fit.context >= _RESTORED_CONTEXT
            if overlaps(fit.span, span) or (is_back and enclosing(version, fit.span) == anchor.get("symbol")):
                return span_with_hash(version, fit.span, wanted)
    return None


class LineSearch:
    def __init__(self, versions: Versions) -> None:
        self._versions, self._files = versions, versions.tree.files
        self._line_codes = cache(self._read_line_codes)

    def recognise(self, anchor: Anchor, blob: str) -> list[Occurrence]:
        path = anchor["path"]

        def look() -> list[Occurrence]:
            span = recognised(anchor, self._versions.at(path, blob))
            return [at_lines(path, blob, span)] if span else []

        return self._versions.spots("", ("lines recognised", anchor, blob), look) if blob else []

    def place(self, anchor: Anchor, spot: Occurrence) -> Resolution:
        """Return the lines with their hash and their symbol. Their edges move if that gives the recorded tokens."""

        def describe() -> list[Occurrence]:
            version = self._versions.at(spot.path, spot.blob)
            span = _as_recorded(anchor, version, span_of(spot)) or span_of(spot)
            found = at_lines(spot.path, spot.blob, span)
            return [found._replace(symbol=enclosing(version, span), hash=hash_of(version, span))]

        (found,) = self._versions.spots(spot.path, ("lines described", spot, anchor), describe)
        return Resolution("found", found.path, found.symbol, found.line, found.end_line, found.hash)

    def is_guess(self, anchor: Anchor, place: Resolution) -> bool:
        """Return whether lines that are short enough to stand anywhere are in another place, with other neighbours."""
        passage = LinesPrint.parse(anchor.get("fingerprint", "")).passage

        def lacks_context() -> bool:
            words = words_of(self._versions.today(place.path).source)
            fit = words.fit(passage, words.start_of(span_of(place)[0]))
            return not fit or fit.context < _CHANCE_CONTEXT

        if not 0 < passage.size < TELLING_WORDS or (place.path, place.symbol) == (anchor["path"], anchor.get("symbol")):
            return False
        return self._versions.remember(
            "", ("lines guessed", anchor, self._files[place.path], place.line), lacks_context
        )

    def anywhere(self, anchor: Anchor, paths: list[str]) -> list[Occurrence]:
        """Return the likeliest places in these files of today."""
        own, wanted = anchor["path"], LinesPrint.parse(anchor.get("fingerprint", ""))
        scores: dict[Occurrence, float] = {}
        if own in self._files:
            if not self._versions.today(own).readable or not wanted.passage.own:
                raise Absent
            scores = self._scores(anchor, own)
        if wanted.passage.own and max(scores.values(), default=0) < 1 + _OWN_FILE:
            for path in self._worth_reading(own, wanted, paths):
                with contextlib.suppress(Absent):
                    scores |= self._scores(anchor, path)
        return leaders(scores, MARGIN)

    def restored(self, anchor: Anchor, last: str) -> list[Occurrence]:
        """Return lines that history lost track of, if a file of the same name has them back among their neighbours."""
        lookalikes = LinesPrint.parse(anchor.get("fingerprint", "")).lookalikes
        scores: dict[Occurrence, float] = {}
        for name in dict.fromkeys((basename(anchor["path"]), basename(last))):
            for path in nearest_first(last, self._by_name.get(name, ()))[:_NEAREST_FILES]:
                if code_of(encode(path)) not in lookalikes:
                    with contextlib.suppress(Absent):
                        scores |= self._scores(anchor, path, _RESTORED_CONTEXT)
        return leaders(scores, MARGIN)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._files:
            paths[basename(path)].append(path)
        return paths

    def _worth_reading(self, own: str, wanted: LinesPrint, paths: list[str]) -> list[str]:
        """Return the nearest other files, and those that have most of its longest lines."""
        others = (path for path in paths if path != own and may_hold(own, path))
        near = [path for path in nearest_first(own, others) if code_of(encode(path)) not in wanted.lookalikes]
        held = {path: sum(map(self._line_codes(path).__contains__, wanted.telling)) for path in near[:_MOST_FILES]}
        holders = sorted((path for path in held if held[path]), key=lambda path: -held[path])
        return list(dict.fromkeys(near[:_NEAREST_FILES] + holders[:_NEAREST_FILES]))

    def _read_line_codes(self, path: str) -> str:
        def read() -> str:
            return "".join(map(code_of, self._versions.today(path).lines))

        try:
            return self._versions.remember("", ("line codes", self._files[path]), read)
        except Absent:
            return ""

    def _scores(self, anchor: Anchor, path: str, least_context: float = 0) -> dict[Occurrence, float]:
        key = ("lines resemble", anchor, path, self._files[path])
        rows = self._versions.remember(path, key, partial(self._score_places, anchor, path))
        return {
            at_lines(path, self._files[path], span): score for span, score, context in rows if context >= least_context
        }

    def _score_places(self, anchor: Anchor, path: str) -> list[tuple[Span, float, float]]:
        """Return the places in a file that are worth a thought, each with its score and its share of the context."""
        passage, rival, *_ = LinesPrint.parse(anchor.get("fingerprint", ""))
        version, is_own = self._versions.today(path), path == anchor["path"]
        if version.is_binary or (not is_own and version.is_machine_made):
            return []
        scores = []
        for fit in words_of(version.source).fits(passage):
            if fit.score < CONTEXT_WEIGHT * _BAR:
                break
            in_symbol = "symbol" in anchor and enclosing(version, fit.span) == anchor["symbol"]
            score = fit.score + (_SAME_SYMBOL if in_symbol else 0)
            beats_copies = score > rival + MARGIN or fit.own == fit.context == 1
            is_in_place = is_own and (score >= _BAR + _SAME_SYMBOL or fit.context >= _BAR)
            is_moved = is_telling(passage, fit, _BAR) and (
                is_own or fit.context >= _BAR or fit.own * len(passage.own) >= TELLING_WORDS
            )
            if beats_copies and (is_in_place or is_moved):
                scores.append((fit.span, score + (_OWN_FILE if is_own else 0), fit.context))
        return scores
