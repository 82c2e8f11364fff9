"""What speaks for one symbol having become another, whatever became of the rest."""

from collections import Counter, defaultdict
from functools import cache
from itertools import chain

from sidegraph.anchors import weights
from sidegraph.anchors.body_words import translated_words, unrelated
from sidegraph.anchors.edits import Edits
from sidegraph.anchors.likeness import Rarity, name_likeness, overlap, path_likeness, stem, words
from sidegraph.anchors.memo import memo
from sidegraph.anchors.symbols import TELLING_TOKENS, FileVersion, Shape

_MOST_RIVALS = 12
_FEW = 30


class Evidence:
    def __init__(self, edits: Edits, olds: list[Shape], news: list[Shape]) -> None:
        """Take the old and the new symbols that a change did not leave as they were."""
        self._edits, self._news = edits, news
        self._features = {shape: edits.features(shape) for shape in olds + news}
        self._bodies = Rarity(self._features.values())
        self._comments = Rarity(words(shape.body.comments) for shape in self._features)
        self._lines = Rarity(version.lines for version in {shape.version for shape in self._features})
        self._holders = defaultdict(list)
        for new in news if len(news) > _FEW else ():
            for clue in self._clues(new):
                self._holders[clue].append(new)
        self.likeness, self.support = memo(self._likeness), memo(self._support)
        self.renamed, self.unrelated = cache(edits.renamed), cache(unrelated)
        self.changes_subject = cache(edits.changes_subject)
        self._file_likeness = memo(self._compare_files)

    def shortlist(self, old: Shape) -> list[Shape]:
        """Return the few symbols that it may have become. Among many, only those that share rare features count."""
        news = self._news
        if len(news) > _FEW:
            holders = (self._holders.get(clue, ()) for clue in self._clues(old))
            shared = Counter(chain.from_iterable(each for each in holders if len(each) <= _FEW))
            news = sorted(shared, key=lambda new: (-shared[new], new.version.path, new.body.symbol.line, new.name))
            news = news[:_FEW] + [new for new in news[_FEW:] if new.body.own_name == old.body.own_name]

        def promise(new: Shape) -> float:
            name = name_likeness(old.body.own_name, new.body.own_name)
            path = path_likeness(old.version.path, new.version.path)
            return overlap(self._features[old], self._features[new]) + weights.SHORTLIST_NAME_AND_PATH * (name + path)

        return sorted((new for new in news if may_become(old.kind, new.kind)), key=promise, reverse=True)[:_MOST_RIVALS]

    def _likeness(self, old: Shape, new: Shape) -> float:
        likeness = self._bodies.likeness(self._features[old], self._features[new])
        if old.version.language == new.version.language:
            return likeness
        return max(likeness, weights.TRANSLATED * overlap(translated_words(old), translated_words(new)))

    def _support(self, old: Shape, new: Shape) -> float:
        """Score all but the body: names, comments, callers, and the rest of a file that was removed."""
        score = weights.NAME * name_likeness(old.body.own_name, new.body.own_name)
        if old.params and old.params == new.params:
            score += weights.PARAMETERS
        score += weights.COMMENTS * self._comments.likeness(words(old.body.comments), words(new.body.comments))
        score += weights.CALLERS * self.renamed(old, new) + weights.PATH * path_likeness(
            old.version.path, new.version.path
        )
        if not self._edits.versions[old.version.path][1].blob:
            score += weights.REST_OF_FILE * self._file_likeness(old.version, new.version)
        return score + weights.SAME_TOKENS if old.hash == new.hash and len(old.tokens) > TELLING_TOKENS else score

    def _compare_files(self, old: FileVersion, new: FileVersion) -> float:
        return self._lines.likeness(old.lines, new.lines)

    def _clues(self, shape: Shape) -> set[object]:
        name, file = shape.body.own_name, stem(shape.version.path)
        return {*self._features[shape], *((word,) for word in words(name)), (name,), (name, file), (file, shape.hash)}


def may_become(kind: str, other: str) -> bool:
    return kind == other or not {"class", "heading"} & {kind, other}
