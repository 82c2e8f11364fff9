"""The lines that one step removed and added, across files. They say much about a change without a parse."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from sidegraph.anchors import weights
from sidegraph.anchors.history import Changes
from sidegraph.anchors.likeness import Rarity, leaders, path_likeness, stem, words
from sidegraph.anchors.memo import memo
from sidegraph.anchors.sketch import Sketch
from sidegraph.anchors.subjects import SubjectChange
from sidegraph.anchors.supertypes import supertypes
from sidegraph.anchors.symbols import FileVersion, Shape
from sidegraph.anchors.versions import Versions
from sidegraph.diffs import diff
from sidegraph.git import decode, encode

_FILES_EACH_WAY = 6
_SMALL_HUNK = 8
_MOST_FILES_USING = 20


class _Hunk(NamedTuple):
    path: str
    line: int
    removed: list[str]
    added: list[str]


class _ChangedFiles(Mapping[str, tuple[FileVersion, FileVersion]]):
    """The old and the new version of each changed file, read when they are first asked for."""

    def __init__(self, versions: Versions, changes: Changes) -> None:
        self._versions, self._changes = versions, changes
        self._read: dict[str, tuple[FileVersion, FileVersion]] = {}

    def __getitem__(self, path: str) -> tuple[FileVersion, FileVersion]:
        if path not in self._read:
            old, new = self._changes[path]
            self._read[path] = self._versions.at(path, old), self._versions.at(path, new)
        return self._read[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._changes)

    def __len__(self) -> int:
        return len(self._changes)


class Edits:
    def __init__(self, versions: Versions, changes: Changes) -> None:
        self.versions, self._changes = _ChangedFiles(versions, changes), changes
        differences = {path: versions.line_changes(path, *blobs) for path, blobs in changes.items()}
        self._lost = {path: _split(each.lost) for path, each in differences.items()}
        self._gained = {path: _split(each.gained) for path, each in differences.items()}
        self.features = cache(_features)
        """A symbol's tokens, their pairs and their words. All matchings of this step share them."""
        self._hunks, self._former_uses = memo(self._diff), memo(self._hunks_using)

    def related(self, shape: Shape) -> tuple[str, ...]:
        """Return its file, its supertypes' and those that gained or lost most of its words, so that few are parsed."""
        if len(self.versions) <= 2 * _FILES_EACH_WAY:
            return tuple(self.versions)
        own, wanted = shape.version.path, _words(shape.lines | {encode(shape.body.comments)})
        classes = (each for version in self.versions[own] for each in version.shapes if each.kind == "class")
        parents = {name for each in classes if shape.name.startswith(f"{each.name}.") for name in supertypes(each)}
        chosen = {own, *[path for path in self.versions if stem(path) in parents][:_FILES_EACH_WAY]}
        for moved, rarity in self._words_moved:
            whole = rarity.weight(word for word in wanted if word in rarity) or 1
            shares = {path: rarity.weight(wanted & moved[path]) / whole for path in moved if path != own}
            scores = {path: share + weights.RELATED_PATH * path_likeness(own, path) for path, share in shares.items()}
            chosen.update(leaders(scores, weights.RELATED_MARGIN)[:_FILES_EACH_WAY])
            # Among many near copies, a few chosen by chance would make a tie look like a clear lead.
            close = leaders(scores, weights.NEAR_COPY_MARGIN)[: 3 * _FILES_EACH_WAY]
            chosen.update(path for path in close if shares[path] > weights.NEAR_COPY_WORDS)
        return tuple(sorted(chosen))

    def moved_any(self, old: Shape, new: Shape) -> bool:
        """Return whether another file gained a good part of the old symbol's lines, or lost one of the new symbol's."""
        sides = ((old, old.lines - new.lines, self._gained), (new, new.lines - old.lines, self._lost))
        for shape, differing, moved in sides:
            elsewhere = (differing & lines for path, lines in moved.items() if path != old.version.path)
            if 3 * max(map(_size, elsewhere), default=0) > _size(shape.lines):
                return True
        return False

    def renamed(self, old: Shape, new: Shape) -> float:
        """Return 1 if a line that used the old name is the same but for the new one, and less if it changed further."""
        name, new_name, own = old.body.own_name, new.body.own_name, old.body.symbol
        best = 0.0
        for hunk in self._former_uses(name) if name != new_name else ():
            if hunk.path == old.version.path and own.line - len(hunk.removed) < hunk.line <= own.end_line:
                continue
            added = "".join(hunk.added)
            if not _uses(new_name, added):
                continue
            if any(new_name.join(_around(name, line)) in hunk.added for line in hunk.removed if name in line):
                return 1.0
            if len(hunk.removed + hunk.added) <= _SMALL_HUNK and not _uses(new_name, "".join(hunk.removed)):
                best = weights.EDITED_CALLER
        return best

    def changes_subject(self, old: Shape, new: Shape) -> bool:
        """Return whether a function is about another thing than the old one, and no other line says it was renamed."""
        name = old.body.own_name
        if not (change := SubjectChange.between(name, Sketch.of(old.features), new)):
            return False
        # A longer name that holds the old one, as a test's does, would be replaced along with the function.
        lost = (line for lines in self._lost.values() for line in lines - old.lines)
        others = [line for line in lost if encode(name) not in line or _uses(name, decode(line))]
        return not change.is_made_in(others, chain.from_iterable(self._gained.values()))

    def _hunks_using(self, name: str) -> list[_Hunk]:
        lost, word = self._words_moved[0][0], encode(name)
        paths = [path for path in lost if word in lost[path] and self._changes[path][1]]
        hunks = (hunk for path in paths[:_MOST_FILES_USING] for hunk in self._hunks(path))
        return [hunk for hunk in hunks if _uses(name, "".join(hunk.removed))]

    def _diff(self, path: str) -> list[_Hunk]:
        old, new = self.versions[path]
        hunks = []
        for hunk in diff(old.source, new.source).hunks:
            lines = [(line.origin, decode(line.raw_content).lstrip()) for line in hunk.lines]
            removed, added = ([text for origin, text in lines if origin == side] for side in "-+")
            hunks.append(_Hunk(path, hunk.old_start, removed, added))
        return hunks

    @cached_property
    def _words_moved(self) -> list[tuple[dict[str, frozenset[bytes]], Rarity]]:
        """Return the words that each file lost, then those that each gained."""
        sides = [{path: _words(side[path]) for path in side if side[path]} for side in (self._lost, self._gained)]
        return [(side, Rarity(side.values())) for side in sides]


def _features(shape: Shape) -> frozenset[str]:
    tokens = shape.tokens
    features = chain(tokens, map(" ".join, pairwise(tokens)), *map(words, set(tokens)))
    return frozenset(map(sys.intern, set(features)))  # Equal strings are then one object, and need no comparing.


def _split(lines: bytes) -> frozenset[bytes]:
    return frozenset(lines.split(b"\n")) - {b""}


def _words(lines: frozenset[bytes]) -> frozenset[bytes]:
    return frozenset(re.findall(rb"[\w$\x80-\xff]+", b" ".join(lines)))


def _size(lines: frozenset[bytes]) -> int:
    return sum(map(len, lines))


def _uses(name: str, text: str) -> bool:
    return len(_around(name, text)) > 1


def _around(name: str, text: str) -> list[str]:
    """Return the text, split wherever the name stands as a whole word."""
    return re.split(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text) if name in text else [text]
