"""Pair the symbols of some files before a change with those after it, one to one.

Sure pairs are made first. They are then evidence for the rest: where a container or its other members went, which
neighbours a symbol stands between, and which name its callers now use.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from sidegraph.anchors.likeness import Rarity, leaders, name_likeness, overlap, path_likeness, words
from sidegraph.anchors.versions import Shape, Spot, Version

_BARS = (1.3, 1.0, 0.8, 0.66)
_MARGIN = 0.04
_MOST_RIVALS = 12

Scope = Shape | str
"""What holds a symbol: another symbol, or the file with this path."""


class Matching:
    def __init__(self, before: list[Version], after: list[Version]) -> None:
        self._old = [shape for version in before for shape in version.shapes]
        self._new = [shape for version in after for shape in version.shapes]
        self._pairs: dict[Shape, Shape] = {}
        self._taken: set[Shape] = set()
        self._namesakes = _namesakes(self._old, self._new)
        for old, new in self._namesakes.items():
            if old.body.text == new.body.text or old.hash == new.hash:
                self._pair(old, new)
        self._members = _members(self._old), _members(self._new)
        self._features = {shape: _features(shape) for shape in (*self._old, *self._new) if self._is_open(shape)}
        self._rarity = Rarity(self._features.values())
        self._alike: dict[tuple[Shape, Shape], float] = {}
        self._keep_namesakes()
        self._options = {old: self._shortlist(old) for old in self._old if old not in self._pairs}
        self._scores: dict[Shape, dict[Shape, float]] = {}
        for bar in _BARS:
            while self._pair_sure_ones(bar):
                pass

    def successors(self, spot: Spot) -> list[Shape]:
        """None if it was removed, and several if it is too close to call."""
        old = next(shape for shape in self._old if shape.is_at(spot))
        if old in self._pairs:
            return [self._pairs[old]]
        scores = {new: score for new, score in self._scores[old].items() if score >= _BARS[-1]}
        if not scores and (namesake := self._namesakes.get(old)) and namesake not in self._taken:
            return [namesake]
        return leaders(scores, _MARGIN)

    def _is_open(self, shape: Shape) -> bool:
        return shape not in self._pairs and shape not in self._taken

    def _pair(self, old: Shape, new: Shape) -> None:
        self._pairs[old] = new
        self._taken.add(new)

    def _likeness(self, old: Shape, new: Shape) -> float:
        if (old, new) not in self._alike:
            self._alike[old, new] = self._rarity.likeness(self._features[old], self._features[new])
        return self._alike[old, new]

    def _keep_namesakes(self) -> None:
        """A symbol that kept its name is the same, unless its body plainly lives on elsewhere or another's took over."""
        edited = {old: new for old, new in self._namesakes.items() if old not in self._pairs}
        olds, news = (list(filter(self._is_open, shapes)) for shapes in (self._old, self._new))
        successor_of = {new: old for old, new in edited.items()}

        def displaces(old: Shape, new: Shape, kept: float) -> bool:
            if not _may_become(old, new) or overlap(self._features[old], self._features[new]) < 0.4:
                return False
            own = [
                self._likeness(*pair) for pair in ((old, edited.get(old)), (successor_of.get(new), new)) if all(pair)
            ]
            alike = self._likeness(old, new)
            same_name = old.body.own_name == new.body.own_name
            return (alike > max(own) + 0.25 and alike >= (0.5 if same_name else 0.7)) or alike == 1 > max(own)

        for old, new in edited.items():
            kept = self._likeness(old, new)
            left = any(displaces(old, each, kept) for each in news if each is not new)
            if not left and not any(displaces(each, new, kept) for each in olds if each is not old):
                self._pair(old, new)
        for old in edited.keys() - self._pairs.keys():
            self._alike[old, edited[old]] *= 0.5

    def _shortlist(self, old: Shape) -> list[Shape]:
        free = [new for new in self._new if new not in self._taken and _may_become(old, new)]
        free.sort(key=lambda new: -overlap(self._features[old], self._features[new]) - 0.3 * _place_likeness(old, new))
        return free[:_MOST_RIVALS]

    def _pair_sure_ones(self, bar: float) -> bool:
        """Pair those that clear the bar and are each other's clear best."""
        context = _Context(self._pairs, *self._members)
        self._scores = {
            old: {new: self._score(old, new, context) for new in options if new not in self._taken}
            for old, options in self._options.items()
            if old not in self._pairs
        }
        suitors: defaultdict[Shape, dict[Shape, float]] = defaultdict(dict)
        for old, scores in self._scores.items():
            for new, score in scores.items():
                suitors[new][old] = score
        before = len(self._pairs)
        for old, scores in self._scores.items():
            best = leaders(scores, _MARGIN)
            if len(best) == 1 and scores[best[0]] >= bar and leaders(suitors[best[0]], _MARGIN) == [old]:
                self._pair(old, best[0])
        return len(self._pairs) > before

    def _score(self, old: Shape, new: Shape, context: "_Context") -> float:
        body = max(self._likeness(old, new), 0.8 * context.shared_members(old, new))
        name = name_likeness(old.body.own_name, new.body.own_name)
        scope, callers = context.same_scope(old, new), context.renamed_in_callers(old, new)
        size = min(len(old.tokens), len(new.tokens))
        score = body * min(1.0, 0.6 + size / 75) + 0.35 * name + 0.2 * scope + 0.3 * callers
        score += 0.15 * context.same_position(old, new) + 0.05 * (old.params == new.params != "")
        score += 0.15 * overlap(words(old.body.comments), words(new.body.comments))
        return score + 0.06 * path_likeness(old.version.path, new.version.path)


class _Context:
    """What the pairs made so far say about the rest."""

    def __init__(self, pairs: dict[Shape, Shape], old: dict[Scope, list[Shape]], new: dict[Scope, list[Shape]]) -> None:
        self._pairs, self._old, self._new = pairs, old, new
        self._flows = Counter((_scope(one), _scope(other)) for one, other in pairs.items())
        self._old_gaps = _gaps(old.values(), pairs)
        self._new_gaps = _gaps(new.values(), {each: each for each in pairs.values()})
        self._replaced = [
            (set(one.tokens) - set(other.tokens), set(other.tokens) - set(one.tokens))
            for one, other in pairs.items()
            if one.body.text != other.body.text and one not in old
        ]

    def shared_members(self, old: Shape, new: Shape) -> float:
        shared = self._flows[old, new]
        return shared and shared / (len(self._old[old]) + len(self._new[new]) - shared + 0.5)

    def same_scope(self, old: Shape, new: Shape) -> float:
        one, other = _scope(old), _scope(new)
        if one == other or (isinstance(one, Shape) and self._pairs.get(one) is other):
            return 1.0
        return min(0.75, 0.35 * self._flows[one, other]) or 0.4 * (old.version.path == new.version.path)

    def same_position(self, old: Shape, new: Shape) -> float:
        (before, after, rank, count), (new_before, new_after, new_rank, new_count) = (
            self._old_gaps[old],
            self._new_gaps[new],
        )
        if self.same_scope(old, new) < 1 and not self._flows[_scope(old), _scope(new)]:
            return 0.0
        if (before, after) == (new_before, new_after):
            return 1.0 if (rank, count) == (new_rank, new_count) else 0.6
        return 0.3 * (before is new_before is not None or after is new_after is not None)

    def renamed_in_callers(self, old: Shape, new: Shape) -> bool:
        return any(old.body.own_name in gone and new.body.own_name in come for gone, come in self._replaced)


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


def _may_become(old: Shape, new: Shape) -> bool:
    return old.kind == new.kind or not {"class", "heading"} & {old.kind, new.kind}


def _place_likeness(old: Shape, new: Shape) -> float:
    return name_likeness(old.body.own_name, new.body.own_name) + path_likeness(old.version.path, new.version.path)


def _scope(shape: Shape) -> Scope:
    return shape.parent or shape.version.path


def _members(shapes: list[Shape]) -> dict[Scope, list[Shape]]:
    members: dict[Scope, list[Shape]] = {}
    for shape in shapes:
        members.setdefault(_scope(shape), []).append(shape)
    return members


def _gaps(
    rows: Iterable[list[Shape]], paired: dict[Shape, Shape]
) -> dict[Shape, tuple[Shape | None, Shape | None, int, int]]:
    """For each unpaired symbol: the paired ones on either side, its rank between them, and how many stand there."""
    gaps = {}
    for row in rows:
        before, run = None, []
        for shape in (*row, None):
            if shape and shape not in paired:
                run.append(shape)
                continue
            after = shape and paired[shape]
            gaps |= {each: (before, after, rank, len(run)) for rank, each in enumerate(run)}
            before, run = after, []
    return gaps
