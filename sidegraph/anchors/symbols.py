"""One version of a file and the symbols in it, in the forms in which they are compared."""

import re
from functools import cached_property
from typing import NamedTuple

from sidegraph.anchors.likeness import last_part, stem
from sidegraph.anchors.sections import outline_by_sections
from sidegraph.anchors.sketch import codes, digest, line_features, telling_features
from sidegraph.anchors.tokens import tokens
from sidegraph.git import encode
from sidegraph.graph.extract import is_binary, is_skipped, language_of
from sidegraph.graph.facts import Body, Outline

TELLING_TOKENS = 20
"""Two symbols with fewer tokens than this may be equal by chance, as two constants or two getters can."""
_TELLING_WORDS = 4
"""The same for the value of a key and the text of a section."""


class Occurrence(NamedTuple):
    """A file or a symbol in one version of that file."""

    path: str
    blob: str
    symbol: str | None = None
    params: str = ""
    line: int | None = None
    end_line: int | None = None
    hash: str | None = None


class Successors(NamedTuple):
    """What some code may have become."""

    spots: list[Occurrence]
    sure: bool = True
    """Each is an heir by itself, so that several are a split. Otherwise they are too close to call."""
    guessed: bool = False
    """It may as well have been removed, and something like it added."""


def closest_namesakes(spots: list[Occurrence], path: str, params: str | None) -> list[Occurrence]:
    """Return some successors, keeping of those with one name and file name only the closest to the old symbol.

    That is the overload with its parameters, and among parallel modules the one that shares the most folders with it.
    """

    def name(spot: Occurrence) -> tuple[str, str | None]:
        return stem(spot.path), spot.symbol

    def closeness(spot: Occurrence) -> tuple[bool, int]:
        return spot.params == params, len(set(spot.path.split("/")) & set(path.split("/")))

    best = {name(spot): closeness(spot) for spot in sorted(spots, key=closeness)}
    return [spot for spot in spots if closeness(spot) == best[name(spot)]]


class Shape:
    """A symbol, ready to be compared."""

    def __init__(self, version: "FileVersion", body: Body, parent: "Shape | None", indented: bool) -> None:
        self.version, self.body, self.parent = version, body, parent
        self.name, self.kind, self.params = body.symbol.name, body.symbol.kind, body.symbol.params
        self._indented = indented

    @cached_property
    def tokens(self) -> list[str]:
        return tokens(self.body, self.version.language or "", self._indented)

    @cached_property
    def hash(self) -> str:
        return digest(encode("\0".join(self.tokens)))

    @cached_property
    def features(self) -> frozenset[int]:
        if self.kind == "key":
            return codes([*self.tokens, *self.words])
        return codes(telling_features(self.tokens) or [self.hash])

    @cached_property
    def words(self) -> frozenset[str]:
        """Return its words, which give a rough likeness and cost far less than tokens."""
        return frozenset(re.findall(r"\w+", self.body.text))

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.body.text.split()))

    @cached_property
    def lines(self) -> frozenset[bytes]:
        symbol = self.body.symbol
        return _lines(
            self.version.excerpt(symbol.line, symbol.end_line) if self.kind == "key" else encode(self.body.text)
        )

    @cached_property
    def surroundings(self) -> frozenset[int]:
        """Return codes of its neighbours' names, and of a sample of the comments' words."""
        row = [each for each in self.version.shapes if each.parent is self.parent]
        at = row.index(self)
        before = row[at - 1].body.own_name if at else ""
        after = row[at + 1].body.own_name if at + 1 < len(row) else ""
        comments = sorted(codes(self.body.comments.split("\n")) - codes([""]))[:3]
        return codes([f"<{before}", f">{after}"]) | frozenset(comments)

    @property
    def signature(self) -> str:
        return f"{self.name}({self.params})"

    @property
    def spot(self) -> Occurrence:
        symbol = self.body.symbol
        return Occurrence(
            self.version.path, self.version.blob, self.name, self.params, symbol.line, symbol.end_line, self.hash
        )

    def label(self, other_hash: str | None) -> str:
        """Return its label for an anchor with that hash. The label changes if it takes over that anchor's body."""
        return f"{self.signature} {self.hash == other_hash}"

    @property
    def members(self) -> list["Shape"]:
        return [each for each in self.version.shapes if each.parent is self]

    @property
    def overloads(self) -> list["Shape"]:
        return [each for each in self.version.shapes if each.name == self.name and each.params != self.params]

    def peers(self, ratio: float) -> list["Shape"]:
        """Return the other symbols in its file that are of about its size."""
        least, most = self.size / ratio, self.size * ratio
        return [each for each in self.version.shapes if each is not self and least < each.size < most]

    @property
    def is_telling(self) -> bool:
        """Return whether it is so long that no other symbol is likely to equal it by chance."""
        if self.kind not in ("key", "heading"):
            return len(self.tokens) >= TELLING_TOKENS
        return sum(not word.isdigit() for word in (self.words if self.kind == "key" else self.tokens)) >= _TELLING_WORDS

    def is_guess_for(self, name: str, old_hash: str | None) -> bool:
        """Return whether neither its name nor its code shows that it is the symbol which had these."""
        is_named = last_part(self.name) == last_part(name)
        return self.name != name and not (self.hash == old_hash and (is_named or self.is_telling))

    def is_at(self, spot: Occurrence) -> bool:
        own = (self.version.path, self.name, self.params, self.body.symbol.line)
        return own == (spot.path, spot.symbol, spot.params, spot.line)


class FileVersion:
    def __init__(self, path: str, blob: str, source: bytes | None) -> None:
        self.path, self.blob, self.source = path, blob, (source or b"").replace(b"\r\n", b"\n")
        self.readable = source is not None
        self.language = language_of(path)

    @cached_property
    def shapes(self) -> list[Shape]:
        bodies, _, indented = self._outline
        shapes: list[Shape] = []
        for body in bodies:
            parent = shapes[body.symbol.parent] if body.symbol.parent >= 0 else None
            shapes.append(Shape(self, body, parent, indented))
        return shapes

    @property
    def is_binary(self) -> bool:
        return is_binary(self.source)

    @cached_property
    def is_machine_made(self) -> bool:
        """Return whether it is generated, minified or large. Such a file holds copies of code, and no successors."""
        return is_skipped(self.path, self.source)

    @property
    def broken(self) -> bool:
        return self._outline.broken

    @cached_property
    def hash(self) -> str:
        """Return the hash of its content, or of its id if it is too large to read."""
        return digest(self.source if self.readable else encode(self.blob))

    @cached_property
    def lines(self) -> frozenset[bytes]:
        return _lines(self.source)

    @cached_property
    def features(self) -> frozenset[int]:
        return line_features(self.lines)

    def shrink(self) -> None:
        """Forget what is large and can be worked out again. Its symbols refer back to it, so it is freed late."""
        for each in (self, *vars(self).get("shapes", ())):
            for name in ("tokens", "features", "words", "lines"):
                vars(each).pop(name, None)

    def excerpt(self, first: int | None, last: int | None) -> bytes:
        """Return the lines from `first` to `last`, or all if there is no `first`."""
        return b"\n".join(self.source.split(b"\n")[first - 1 : last]) + b"\n" if first else self.source

    @cached_property
    def _outline(self) -> Outline:
        return outline_by_sections(self.path, self.source)


def _lines(text: bytes) -> frozenset[bytes]:
    return frozenset(map(bytes.strip, text.split(b"\n"))) - {b""}
