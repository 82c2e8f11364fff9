"""Pair the symbols of some files before a change with those after it.

Sure pairs are made first. They are then evidence for the rest: where a container or its other members went, and which
neighbours a symbol stands between. Last, a symbol with no pair may share another's successor, as in a pull-up, and a
new symbol with no pair may be a further heir, as in a split.
"""

from collections import defaultdict
from itertools import product

from sidegraph.anchors import weights
from sidegraph.anchors.body_words import has_body
from sidegraph.anchors.context import Context
from sidegraph.anchors.edits import Edits
from sidegraph.anchors.evidence import Evidence, may_become
from sidegraph.anchors.likeness import leaders, overlap, stem, words
from sidegraph.anchors.supertypes import Hierarchy
from sidegraph.anchors.symbols import TELLING_TOKENS, Occurrence, Shape, Successors, closest_namesakes

_MOST_ROUNDS = 8

Scores = dict[Shape, float]


class Matching:
    def __init__(self, edits: Edits, paths: tuple[str, ...]) -> None:
        self._old = [shape for path in paths for shape in edits.versions[path][0].shapes]
        self._new = [shape for path in paths for shape in edits.versions[path][1].shapes]
        self._namesakes = _namesakes(self._old, self._new)
        self._pairs = {
            old: new for old, new in self._namesakes.items() if old.body.text == new.body.text or old.hash == new.hash
        }
        taken = set(self._pairs.values())
        self._edits, self._arrivals = edits, [new for new in self._new if new not in taken]
        self._options: dict[Shape, list[Shape]] = {}

    def _pair_changed(self) -> None:
        """Pair the symbols that the change did not leave as they were. That is most of the work of following."""
        olds = [old for old in self._old if old not in self._pairs]
        self._evidence = Evidence(self._edits, olds, self._arrivals)
        self._options = {old: self._evidence.shortlist(old) for old in olds}
        self._hierarchy = Hierarchy(self._old + self._new)
        self._contests: dict[Shape, Scores] = {}  # For each symbol that was paired by its score, all its scores then.
        self._keep_namesakes()
        self._scores = self._score_all()
        for bar in weights.PAIR_BARS:
            for _ in range(_MOST_ROUNDS):
                if not (sure := self._sure_pairs(bar)):
                    break
                self._pairs |= sure
                self._contests |= {old: self._scores[old] for old in sure}
                self._scores = self._score_all()

    def successors(self, spot: Occurrence) -> Successors:
        """Return what a symbol became: nothing if it was removed, and several if it was split."""
        old = next(shape for shape in self._old if shape.is_at(spot))
        if old not in self._namesakes and not self._may_live_on(old):
            return Successors([])
        if not self._options:
            self._pair_changed()
        if old in self._pairs and old not in self._contests:  # It stayed, so any copy of it is only a copy.
            return Successors([self._pairs[old].spot])
        found = [self._pairs[old]] if old in self._pairs else self._likeliest(old)
        if len(found) > weights.MOST_HEIRS:
            return Successors([new.spot for new in found], sure=False)
        heirs = dict.fromkeys(self._name_keeper(old, found) + found + (self._variants(old, found[0]) if found else []))
        guessed = any(self._is_guess(old, new) for new in heirs)
        return Successors([new.spot for new in heirs][: weights.MOST_HEIRS], guessed=guessed)

    def _may_live_on(self, old: Shape) -> bool:
        """Return False if `_score` is 0 for each new symbol, however the others are paired. It costs far less."""

        def may_score(old: Shape, new: Shape) -> bool:
            name, other = old.body.own_name, new.body.own_name
            alike = overlap(old.features, new.features)
            if name == other or alike >= weights.LEAST_FEATURES or old.version.language != new.version.language:
                return True
            if alike >= weights.LEAST_FEATURES_IF_VOUCHED and (
                _only_gains_words(name, other) or any(may_score(*pair) for pair in product(old.members, new.members))
            ):
                return True
            return self._edits.renamed(old, new) > 0

        return any(may_score(old, new) for new in self._arrivals if may_become(old.kind, new.kind))

    def _is_guess(self, old: Shape, new: Shape) -> bool:
        """Return whether only likeness ties two symbols. A container that was renamed or a caller says more."""
        if old.body.own_name == new.body.own_name and self._context.same_scope(old, new) == 1:
            return False
        return new.is_guess_for(old.name, old.hash) and self._evidence.renamed(old, new) < 1

    def _likeliest(self, old: Shape) -> list[Shape]:
        """Return the best successors of a symbol that has no pair. Another may have been merged into the same one."""
        merged = [new for new in self._options[old] if new in self._taken and self._may_merge(old, new)]
        if max(self._scores[old].values(), default=0) >= weights.PAIR_BARS[-1]:  # Only a pull-up beats its own options.
            merged = [new for new in merged if self._hierarchy.extends(old, new)]
        scores = self._scores[old] | {new: self._score(old, new, self._context) for new in merged}
        scores = {new: score for new, score in scores.items() if score >= weights.PAIR_BARS[-1]}
        best = {new.spot: new for new in leaders(scores, self._margin(old, scores))}
        return [best[spot] for spot in closest_namesakes(list(best), old.version.path, old.params)]

    def _may_merge(self, old: Shape, new: Shape) -> bool:
        """Return whether more than its shape says that a symbol went into one that another symbol became too."""
        likeness, named = self._evidence.likeness(old, new), old.body.own_name == new.body.own_name
        pulled_up = self._hierarchy.extends(old, new)
        if new in self._namesakes.values():
            return pulled_up and likeness >= weights.MERGED_BODY_IF_RENAMED
        if pulled_up:
            return named or likeness >= weights.MERGED_BODY_IF_RENAMED
        return likeness >= weights.MERGED_BODY and (named or self._evidence.renamed(old, new) > 0)

    def _name_keeper(self, old: Shape, found: list[Shape]) -> list[Shape]:
        """Return what kept a symbol's name and place, while its body vanished or went to the symbols in `found`."""
        namesake = self._namesakes.get(old)
        if not found:
            return [namesake] if namesake else []
        if namesake in self._taken and any(new in self._namesakes.values() for new in found):  # Names were swapped.
            return []
        if not namesake and all(new.name != old.name for new in found):  # Its parameters or its folder changed too.
            same = (new for new in self._new if new.name == old.name and new not in self._taken)
            namesake = next((new for new in same if stem(new.version.path) == stem(old.version.path)), None)
        return [namesake] if namesake and has_body(namesake) else []

    def _variants(self, old: Shape, best: Shape) -> list[Shape]:
        """Return the new symbols that no other symbol explains, and that are heirs beside the best successor."""
        scores = self._contests.get(old) or self._scores[old]
        least = max(scores.get(best, 0) - weights.VARIANT_MARGIN, weights.PAIR_BARS[-1])

        def inherits(new: Shape) -> bool:
            alike = self._evidence.likeness(old, new) >= weights.VARIANT_BODY
            if new.name == best.name and new.parent is best.parent:  # An overload that kept the parameters.
                return best.params != old.params and (new.params == old.params or (alike and scores[new] >= least))
            if new is best.parent:  # A function that was wrapped around it.
                return alike and new.kind != "class"
            if best.body.own_name in new.words and scores[new] and self._evidence.renamed(old, new) == 1:
                return True  # The old callers now reach the body through it.
            if new.spot not in closest_namesakes([new.spot, best.spot], old.version.path, old.params):
                return False
            if best.hash == old.hash != new.hash:  # It lives on whole, beside something that is merely like it.
                return False
            if any(others.get(new, 0) > scores[new] for other, others in self._scores.items() if other is not old):
                return False
            return scores[new] >= least and (alike or old.body.own_name == new.body.own_name)

        return [new for new in sorted(scores, key=lambda new: -scores[new]) if new not in self._taken and inherits(new)]

    def _keep_namesakes(self) -> None:
        """Pair each symbol with its namesake, unless its body plainly lives on elsewhere or another's took over."""
        edited = {old: new for old, new in self._namesakes.items() if old not in self._pairs}
        kept = {shape: self._evidence.likeness(*pair) for pair in edited.items() for shape in pair}
        displaced = set()
        for old, options in self._options.items():
            for new in options:
                nested_in_namesake = old in edited and new.parent is edited[old]
                if (old in kept or new in kept) and not nested_in_namesake and self._displaces(old, new, kept):
                    displaced |= {old, new}
        self._pairs |= {old: new for old, new in edited.items() if displaced.isdisjoint((old, new))}

    def _displaces(self, old: Shape, new: Shape, kept: Scores) -> bool:
        """Return whether the two are far more alike than either is to its namesake, which is what `kept` holds."""
        swapped = old in kept and new in kept and old.body.symbol.line == new.body.symbol.line
        if _is_slight(old) and (not swapped or old.kind == "constant"):
            return False
        own = max(kept.get(old, 0), kept.get(new, 0))
        bar = weights.DISPLACING_BODY_IF_NAMED if old.body.own_name == new.body.own_name else weights.DISPLACING_BODY
        return self._evidence.likeness(old, new) > max(own + weights.DISPLACING_LEAD, bar) or (
            old.hash == new.hash and own < 1
        )

    def _score_all(self) -> dict[Shape, Scores]:
        self._context, self._taken = Context(self._pairs, self._old, self._new), set(self._pairs.values())
        return {
            old: {new: self._score(old, new, self._context) for new in options if new not in self._taken}
            for old, options in self._options.items()
            if old not in self._pairs
        }

    def _score(self, old: Shape, new: Shape, context: Context) -> float:
        body = max(self._evidence.likeness(old, new), weights.MEMBERS * context.shared_members(old, new))
        if self._namesakes.get(old) is new:  # It was displaced, so its name and place say nothing.
            return body
        named, scope = old.body.own_name == new.body.own_name, context.same_scope(old, new)
        trust = min(1.0, weights.SHORT_BODY_TRUST + min(len(old.tokens), len(new.tokens)) / weights.TOKENS_PER_TRUST)
        kin = self._hierarchy.extends(old, new) or self._hierarchy.extends(new, old)
        scope = max(scope, weights.SCOPE_IF_KIN) if kin else scope
        called = self._evidence.renamed(old, new)
        if not ((named and (scope == 1 or kin)) or (called == 1 and scope >= weights.SCOPE_IF_CALLED)):
            vouched = called or context.shared_members(old, new)
            in_place = scope == 1 and _only_gains_words(old.body.own_name, new.body.own_name)
            telling = overlap(old.features, new.features) * trust**2  # Without the syntax that all definitions share.
            if old.version.language != new.version.language:
                telling = body * trust**2
            least = weights.LEAST_FEATURES_IF_VOUCHED if named or vouched or in_place else weights.LEAST_FEATURES
            if body < weights.LEAST_BODY or telling < least:
                return 0.0
            if not vouched and self._evidence.unrelated(old, new):
                return 0.0
        score = trust * body + self._evidence.support(old, new)
        if named and kin:
            score += weights.KIN
        score += weights.SCOPE * scope + weights.POSITION * context.same_position(old, new)
        return 0.0 if score >= weights.PAIR_BARS[-1] and self._evidence.changes_subject(old, new) else score

    def _sure_pairs(self, bar: float) -> dict[Shape, Shape]:
        """Return the pairs that clear the bar and are each other's clear best."""
        suitors: defaultdict[Shape, Scores] = defaultdict(dict)
        for old, scores in self._scores.items():
            for new, score in scores.items():
                suitors[new][old] = score
        sure = {}
        for old, scores in self._scores.items():
            if max(scores.values(), default=0) >= bar:
                margin = self._margin(old, scores)
                best, *close = leaders(scores, margin)
                if not close and leaders(suitors[best], margin) == [old]:
                    sure[old] = best
        return sure

    def _margin(self, old: Shape, scores: Scores) -> float:
        """Return the lead that a winner needs. The more a symbol changed, the less a small lead says."""
        changed = 1 - max((self._evidence.likeness(old, new) for new in scores), default=1)
        return weights.PAIR_MARGIN + weights.PAIR_MARGIN_IF_CHANGED * changed


def _only_gains_words(name: str, other: str) -> bool:
    """Return whether one of two names is the other with more words."""
    return words(name) < words(other) or words(other) < words(name)


def _is_slight(shape: Shape) -> bool:
    """Return whether a symbol is so short that another may equal it by chance, as two constants can."""
    return len(shape.tokens) < (TELLING_TOKENS if shape.kind == "constant" else 8)


def _namesakes(olds: list[Shape], news: list[Shape]) -> dict[Shape, Shape]:
    """Pair the symbols that have the same path, name and parameters. Repeated definitions go by their order."""
    waiting = defaultdict(list)
    for new in news:
        waiting[new.version.path, new.signature].append(new)
    return {old: same.pop(0) for old in olds if (same := waiting[old.version.path, old.signature])}
