"""What became of some lines in one step of history."""

from functools import lru_cache

from sidegraph.anchors.files import FileSteps
from sidegraph.anchors.history import CommitHistory, Step
from sidegraph.anchors.likeness import leaders, nearest_first
from sidegraph.anchors.passages import WORD, Fit, Passage, Span, overlaps, words_of
from sidegraph.anchors.steps import may_move
from sidegraph.anchors.symbols import FileVersion, Occurrence, Successors
from sidegraph.anchors.versions import Absent, Versions
from sidegraph.diffs import diff
from sidegraph.model.anchor import Resolution

TELLING_WORDS = 8
"""Fewer words than this could stand anywhere, so they are known only with their context."""
MARGIN = 0.03

_CONTEXT_LINES = (2, 6, 20)
_IN_PLACE = 0.2  # What the place that a diff points to has over any other.
_INTACT = 0.25  # What a place with all the words has over one with most of them.
_MOVED_BAR = 0.6
_MOST_FILES_READ = 300
_MOST_FILES_COMPARED = 6
_MOST_FILES_NEARBY = 30


class LineSteps:
    def __init__(self, versions: Versions, history: CommitHistory) -> None:
        self._versions, self._history = versions, history
        self._files = FileSteps(versions, history)

    def stays(self, spot: Occurrence, blob: str) -> list[Occurrence]:
        """Return the lines in another version of their file, if they and their neighbours stand once in both."""

        def look() -> list[Occurrence]:
            old, new = self._versions.at(spot.path, spot.blob).source, self._versions.at(spot.path, blob).source
            (first, last), lines = span_of(spot), _lines(old)
            for context in _CONTEXT_LINES:
                start = max(0, first - 1 - context)
                text = b"".join(lines[start : last + context])
                if text not in new:
                    break
                if old.count(text) == 1 == new.count(text) and len(WORD.findall(text)) >= TELLING_WORDS:
                    shift = new.count(b"\n", 0, new.index(text)) - start
                    return [at_lines(spot.path, blob, (first + shift, last + shift))]
            return []

        return self._versions.spots("", ("lines stay", spot, blob), look) if blob else []

    def successors(self, step: Step, spot: Occurrence) -> Successors:
        """Return what the lines became. Equal copies of them are only candidates."""
        key = ("lines", spot, self._history.name(step))
        return Successors(self._versions.spots("", key, lambda: self._after(step, spot)), sure=False)

    def arrivals(self, step: Step, spot: Occurrence, anywhere: bool) -> list[Occurrence]:
        """Return the copies of the lines that a step wrote, in their own file or `anywhere`."""

        def look() -> list[Occurrence]:
            changes, was = self._history.changes(step), self._versions.at(spot.path, spot.blob)
            passage = words_of(was.source).passage(*span_of(spot))
            longest = max(map(bytes.strip, was.excerpt(*span_of(spot)).split(b"\n")), key=len)
            found = []
            for path in self._changed_like(step, spot)[: _MOST_FILES_NEARBY if anywhere else 1]:
                old, new = (self._versions.at(path, blob) for blob in changes[path])
                if (anywhere or path == spot.path) and new.source.count(longest) > old.source.count(longest):
                    fits = [fit for fit in self._written(passage, old, new) if fit.own == 1]
                    found += [at_lines(path, new.blob, fit.span) for fit in fits if fit.context > 0.5 or anywhere]
            return found

        return self._versions.spots("", ("lines arrive", spot, self._history.name(step), anywhere), look)

    def _after(self, step: Step, spot: Occurrence) -> list[Occurrence]:
        old = self._versions.at(spot.path, spot.blob)
        passage = words_of(old.source).passage(*span_of(spot))
        if not passage.own:
            return []
        scores: dict[Occurrence, float] = {}
        best = 0.0
        for home in self._homes(step, spot):
            if not home.readable or home.is_binary:
                raise Absent
            in_place = _in_place(passage, span_of(spot), old, home)
            if in_place:
                scores[at_lines(home.path, home.blob, in_place.span)] = _merit(in_place) + _IN_PLACE
                best = max(best, in_place.own)
            for fit in self._written(passage, old, home):
                lead = _IN_PLACE if in_place and overlaps(fit.span, in_place.span) else 0
                scores.setdefault(at_lines(home.path, home.blob, fit.span), _merit(fit) + lead)
        if best < 1:
            for before, after in self._gainers(step, spot):
                for fit in self._written(passage, before, after):
                    scores.setdefault(at_lines(after.path, after.blob, fit.span), _merit(fit))
        found: list[Occurrence] = []
        for each in leaders(scores, MARGIN):
            if not any(each.path == other.path and overlaps(span_of(each), span_of(other)) for other in found):
                found.append(each)
        return found

    def _homes(self, step: Step, spot: Occurrence) -> list[FileVersion]:
        """Return the next version of their file, under whatever name it has."""
        if blob := self._history.changes(step)[spot.path][1]:
            return [self._versions.at(spot.path, blob)]
        files = self._files.successors(step, Occurrence(spot.path, spot.blob)).spots
        return [self._versions.at(each.path, each.blob) for each in files]

    def _gainers(self, step: Step, spot: Occurrence) -> list[tuple[FileVersion, FileVersion]]:
        """Return both versions of the other files whose new lines have most of these lines' words."""
        changes = self._history.changes(step)
        wanted = set(WORD.findall(self._versions.at(spot.path, spot.blob).excerpt(*span_of(spot))))
        shares = {}
        for path in self._changed_like(step, spot)[:_MOST_FILES_READ]:
            if path != spot.path:
                old, new = (self._versions.at(path, blob) for blob in changes[path])
                if 2 * (share := len(wanted & _words_gained(old, new))) >= len(wanted) and not new.is_machine_made:
                    shares[old, new] = share
        return sorted(shares, key=lambda pair: -shares[pair])[:_MOST_FILES_COMPARED]

    def _changed_like(self, step: Step, spot: Occurrence) -> list[str]:
        """Return the files of a step that the lines could move to, nearest first."""
        changes = self._history.changes(step)
        return nearest_first(spot.path, (path for path in changes if changes[path][1] and may_hold(spot.path, path)))

    def _written(self, passage: Passage, old: FileVersion, new: FileVersion) -> list[Fit]:
        """Return the places like a passage among the lines that a change wrote. What was there is no successor."""
        words = words_of(new.source)

        def is_new(span: Span) -> bool:
            kept = _kept_lines(old.source, new.source).values()
            counts = {line: words.counts.get(line, 0) for line in range(span[0], span[1] + 1)}
            return 2 * sum(counts[line] for line in counts.keys() & kept) <= sum(counts.values())

        return [fit for fit in words.fits(passage) if is_telling(passage, fit, _MOVED_BAR) and is_new(fit.span)]


def at_lines(path: str, blob: str, span: Span) -> Occurrence:
    return Occurrence(path, blob, line=span[0], end_line=span[1])


def span_of(spot: Occurrence | Resolution) -> Span:
    return spot.line or 1, spot.end_line or 1


def may_hold(own: str, path: str) -> bool:
    """Tell whether lines could move from one file to another: they are of one family of languages, or of one type."""
    return may_move(own, path) or own.rpartition(".")[2] == path.rpartition(".")[2] or "." not in own + path


def is_telling(passage: Passage, fit: Fit, bar: float) -> bool:
    """Tell whether enough of a passage is there that chance does not explain it."""
    if fit.own == 1 and len(passage.own) >= TELLING_WORDS // 2:
        return True
    return fit.own >= bar and (fit.own * len(passage.own) >= TELLING_WORDS or fit.context >= 0.5)


def _merit(fit: Fit) -> float:
    return fit.score + (_INTACT if fit.own == 1 else 0)


def _in_place(passage: Passage, span: Span, old: FileVersion, new: FileVersion) -> Fit | None:
    """Return what stands where a diff puts the lines, unless that has nothing to do with them."""
    before, after, kept = words_of(old.source), words_of(new.source), _kept_lines(old.source, new.source)
    above = max((line for line in kept if line < span[0]), default=0)
    below = min((line for line in kept if line > span[1]), default=len(before.lines) + 1)
    kept = {0: 0, len(before.lines) + 1: len(after.lines) + 1} | kept
    own = [line for line in range(span[0], span[1] + 1) if line in kept]
    guides = [own[0], own[-1]] if own else [above, below]
    start = before.start_of(span[0])
    origins = dict.fromkeys(after.start_of(kept[line]) + start - before.start_of(line) for line in guides)
    fits = [fit for origin in origins if (fit := after.fit(passage, origin))]
    between = [fit for fit in fits if overlaps(fit.span, (kept[above] + 1, kept[below] - 1))]
    plausible = [fit for fit in between if fit.own >= 0.4 or fit.own + fit.context >= 0.7]
    return max(plausible, key=lambda fit: fit.score, default=None)


@lru_cache(16)
def _kept_lines(old: bytes, new: bytes) -> dict[int, int]:
    """Return the new number of each line with a word that a diff keeps, whatever its indentation."""
    before, after = words_of(old), words_of(new)
    texts = [b"".join(words.lines[line - 1].strip() + b"\n" for line in words.counts) for words in (before, after)]
    patch = diff(texts[0], texts[1], "PATIENCE", "FORCE_TEXT")
    removed = {at for hunk in patch.hunks for at in range(hunk.old_start, hunk.old_start + hunk.old_lines)}
    added = {at for hunk in patch.hunks for at in range(hunk.new_start, hunk.new_start + hunk.new_lines)}
    olds = (line for at, line in enumerate(before.counts, 1) if at not in removed)
    news = (line for at, line in enumerate(after.counts, 1) if at not in added)
    return dict(zip(olds, news, strict=True))


@lru_cache(_MOST_FILES_READ)
def _words_gained(old: FileVersion, new: FileVersion) -> frozenset[bytes]:
    return frozenset(WORD.findall(b" ".join(new.lines - old.lines)))


@lru_cache(16)
def _lines(source: bytes) -> list[bytes]:
    return [line + b"\n" for line in source.removesuffix(b"\n").split(b"\n")]
