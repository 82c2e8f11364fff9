"""Pair the symbols of some files before a change with those after it, one to one.

Sure pairs are made first. They are then evidence for the rest: where a container or its other members went, which
neighbours a symbol stands between, and which name its callers now use.
"""

from collections import defaultdict
from functools import cache
from itertools import pairwise

from sidegraph.anchors.context import Context
from sidegraph.anchors.edits import Edits
from sidegraph.anchors.likeness import Rarity, leaders, name_likeness, overlap, path_likeness, words
from sidegraph.anchors.versions import Shape, Spot, Version

_BARS = (1.3, 1.0, 0.8, 0.66)
_MARGIN = 0.03
_MOST_RIVALS = 12
_LEAST_LIKENESS = 0.15


class Matching:
    def __init__(self, edits: Edits, paths: tuple[str, ...]) -> None:
        self._edits = edits
        self._old, self._new = (
            [shape for path in paths for shape in edits.versions[path][side].shapes] for side in (0, 1)
        )
        self._pairs: dict[Shape, Shape] = {}
        self._taken: set[Shape] = set()
        self._namesakes = _namesakes(self._old, self._new)
        for old, new in self._namesakes.items():
            if old.body.text == new.body.text or old.hash == new.hash:
                self._pair(old, new)
        self._features = {shape: _features(shape) for shape in (*self._old, *self._new) if self._is_open(shape)}
        self._rarity = Rarity(self._features.values())
        self._comments = Rarity(words(shape.body.comments) for shape in self._features)
        self._lines = Rarity(version.lines for path in paths for version in edits.versions[path])
        self._likeness, self._own_score = cache(self._likeness_of), cache(self._own_score_of)
        self._file_likeness = cache(self._file_likeness_of)
        self._keep_namesakes()
        self._options = {old: self._shortlist(old) for old in self._old if old not in self._pairs}
        self._scores: dict[Shape, dict[Shape, float]] = {}
        self._rescore()
        for bar in _BARS:
            while self._pair_sure_ones(bar):
                self._rescore()

    def successors(self, spot: Spot) -> list[Shape]:
        """None if it was removed, and several if it is too close to call."""
        old = next(shape for shape in self._old if shape.is_at(spot))
        if old in self._pairs:
            return [self._pairs[old]]
        scores = {new: score for new, score in self._scores[old].items() if score >= _BARS[-1]}
        if not scores and (namesake := self._namesakes.get(old)) and namesake not in self._taken:
            return [namesake]
        return leaders(scores, self._margin(old, scores))

    def _is_open(self, shape: Shape) -> bool:
        return shape not in self._pairs and shape not in self._taken

    def _pair(self, old: Shape, new: Shape) -> None:
        self._pairs[old] = new
        self._taken.add(new)

    def _likeness_of(self, old: Shape, new: Shape) -> float:
        return self._rarity.likeness(self._features[old], self._features[new])

    def _file_likeness_of(self, old: Version, new: Version) -> float:
        return 1.0 if old.path == new.path else self._lines.likeness(old.lines, new.lines)

    def _keep_namesakes(self) -> None:
        """A symbol that kept its name is the same, unless its body plainly lives on elsewhere or another's took over."""
        edited = {old: new for old, new in self._namesakes.items() if old not in self._pairs}
        olds, news = (list(filter(self._is_open, shapes)) for shapes in (self._old, self._new))
        kept = {shape: self._likeness(*pair) for pair in edited.items() for shape in pair}

        def displaces(old: Shape, new: Shape) -> bool:
            if not may_become(old.kind, new.kind) or overlap(self._features[old], self._features[new]) < 0.4:
                return False
            alike, own = self._likeness(old, new), max(kept.get(old, 0), kept.get(new, 0))
            bar = 0.5 if old.body.own_name == new.body.own_name else 0.7
            return alike > max(own + 0.25, bar) or (old.hash == new.hash and own < 1)

        for old, new in edited.items():
            if not any(displaces(old, each) for each in news) and not any(displaces(each, new) for each in olds):
                self._pair(old, new)

    def _shortlist(self, old: Shape) -> list[Shape]:
        def promise(new: Shape) -> float:
            names = name_likeness(old.body.own_name, new.body.own_name)
            paths = path_likeness(old.version.path, new.version.path)
            return overlap(self._features[old], self._features[new]) + 0.3 * (names + paths)

        free = [new for new in self._new if new not in self._taken and may_become(old.kind, new.kind)]
        return sorted(free, key=promise, reverse=True)[:_MOST_RIVALS]

    def _rescore(self) -> None:
        context = Context(self._pairs, self._old, self._new)
        self._scores = {
            old: {new: self._score(old, new, context) for new in options if new not in self._taken}
            for old, options in self._options.items()
            if old not in self._pairs
        }

    def _pair_sure_ones(self, bar: float) -> bool:
        """Pair those that clear the bar and are each other's clear best."""
        suitors: defaultdict[Shape, dict[Shape, float]] = defaultdict(dict)
        for old, scores in self._scores.items():
            for new, score in scores.items():
                suitors[new][old] = score
        before = len(self._pairs)
        for old, scores in self._scores.items():
            margin = self._margin(old, scores)
            best = leaders(scores, margin)
            if len(best) == 1 and scores[best[0]] >= bar and leaders(suitors[best[0]], margin) == [old]:
                self._pair(old, best[0])
        return len(self._pairs) > before

    def _margin(self, old: Shape, scores: dict[Shape, float]) -> float:
        """The more a symbol changed, the less a small lead says."""
        return _MARGIN + 0.12 * (1 - max((self._likeness(old, new) for new in scores), default=1))

    def _score(self, old: Shape, new: Shape, context: Context) -> float:
        body = max(self._likeness(old, new), 0.8 * context.shared_members(old, new))
        if self._namesakes.get(old) is new:  # It was displaced, so its name and place say nothing.
            return body
        scope = context.same_scope(old, new)
        if body < _LEAST_LIKENESS and not (scope == 1 and old.body.own_name == new.body.own_name):
            return 0.0
        trust = min(1.0, 0.6 + min(len(old.tokens), len(new.tokens)) / 75)
        return trust * body + self._own_score(old, new) + 0.2 * scope + 0.15 * context.same_position(old, new)

    def _own_score_of(self, old: Shape, new: Shape) -> float:
        """What does not depend on other pairs."""
        score = 0.35 * name_likeness(old.body.own_name, new.body.own_name) + 0.05 * (old.params == new.params != "")
        score += 0.2 * self._comments.likeness(words(old.body.comments), words(new.body.comments))
        score += 0.04 * path_likeness(old.version.path, new.version.path)
        if old.version.path != new.version.path and not self._edits.versions[old.version.path][1].blob:
            score += 0.3 * self._file_likeness(old.version, new.version)
        return score + 0.3 * self._edits.renamed(old, new) + 0.15 * (old.hash == new.hash and len(old.tokens) > 20)


def may_become(kind: str, other: str) -> bool:
    return kind == other or not {"class", "heading"} & {kind, other}


def _namesakes(olds: list[Shape], news: list[Shape]) -> dict[Shape, Shape]:
    """The same path, name and parameters. Repeated definitions go by their order."""
    waiting = defaultdict(list)
    for new in news:
        waiting[new.version.path, new.signature].append(new)
    return {old: same.pop(0) for old in olds if (same := waiting[old.version.path, old.signature])}


def _features(shape: Shape) -> frozenset[str]:
    tokens = shape.tokens
    parts = (word for token in set(tokens) for word in words(token))
    return frozenset((*tokens, *map(" ".join, pairwise(tokens)), *parts))
