"""Versions of files, from the work tree or from git's objects, and the symbols in them."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from sidegraph.anchors import METHOD
from sidegraph.anchors.sketch import codes, digest, line_features, telling_features
from sidegraph.anchors.tokens import tokens
from sidegraph.cache import Cache
from sidegraph.git import ObjectReader, encode
from sidegraph.graph.extract import language_of, outline
from sidegraph.graph.facts import VERSION, Body, Outline
from sidegraph.graph.language import language_for
from sidegraph.worktree import MAX_BYTES, Tree, is_blob, read_file

T = TypeVar("T")

_REVISION = 1  # Raise it when the same history would be followed differently.
_VERSIONS_IN_MEMORY = 600


class Absent(Exception):
    """This clone lacks an object, as a partial clone does."""


class Spot(NamedTuple):
    """A file or a symbol in one version of that file."""

    path: str
    blob: str
    symbol: str | None = None
    params: str = ""
    line: int | None = None
    end_line: int | None = None
    hash: str | None = None


class Shape:
    """A symbol, ready to be compared."""

    def __init__(self, version: "Version", body: Body, parent: "Shape | None", indented: bool) -> None:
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
        return codes(telling_features(self.tokens) or [self.hash])

    @cached_property
    def words(self) -> frozenset[str]:
        """A rough likeness takes these, which cost far less than tokens."""
        return frozenset(re.findall(r"\w+", self.body.text))

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.body.text.split()))

    @cached_property
    def lines(self) -> frozenset[bytes]:
        return _lines(encode(self.body.text))

    @cached_property
    def surroundings(self) -> frozenset[int]:
        """Codes of its neighbours' names, and of a sample of the comments' words."""
        row = [each for each in self.version.shapes if each.parent is self.parent]
        at = row.index(self)
        before, after = ("".join(each.body.own_name for each in side) for side in (row[:at][-1:], row[at + 1 : at + 2]))
        comments = sorted(codes(self.body.comments.split("\n")) - codes([""]))[:3]
        return codes([f"<{before}", f">{after}"]) | frozenset(comments)

    @property
    def signature(self) -> str:
        return f"{self.name}({self.params})"

    @property
    def spot(self) -> Spot:
        symbol = self.body.symbol
        return Spot(
            self.version.path, self.version.blob, self.name, self.params, symbol.line, symbol.end_line, self.hash
        )

    def label(self, other_hash: str | None) -> str:
        """How an anchor with that hash knows it. If it takes over that anchor's body, it is no longer the same."""
        return f"{self.signature} {self.hash == other_hash}"

    @property
    def overloads(self) -> list["Shape"]:
        return [each for each in self.version.shapes if each.name == self.name and each.params != self.params]

    def peers(self, ratio: float) -> list["Shape"]:
        """The others in its file that are of about its size."""
        least, most = self.size / ratio, self.size * ratio
        return [each for each in self.version.shapes if each is not self and least < each.size < most]

    def is_at(self, spot: Spot) -> bool:
        own = (self.version.path, self.name, self.params, self.body.symbol.line)
        return own == (spot.path, spot.symbol, spot.params, spot.line)


class Version:
    def __init__(self, path: str, blob: str, source: bytes | None) -> None:
        self.path, self.blob, self.source = path, blob, (source or b"").replace(b"\r\n", b"\n")
        self.readable = source is not None
        self.language = language_of(path)

    @cached_property
    def shapes(self) -> list[Shape]:
        bodies, _, indented = self._outline
        shapes: list[Shape] = []
        for body in bodies:
            shapes.append(Shape(self, body, shapes[body.symbol.parent] if body.symbol.parent >= 0 else None, indented))
        return shapes

    @property
    def broken(self) -> bool:
        return self._outline.broken

    @cached_property
    def hash(self) -> str:
        """A very large file is known by its id, and has none while it differs from HEAD."""
        if self.blob.startswith("large-"):
            return ""
        return digest(self.source if self.readable else encode(self.blob))

    @cached_property
    def lines(self) -> frozenset[bytes]:
        return _lines(self.source)

    @cached_property
    def features(self) -> frozenset[int]:
        return line_features(self.lines)

    def excerpt(self, first: int | None, last: int | None) -> bytes:
        """These lines, or all."""
        return b"\n".join(self.source.split(b"\n")[first - 1 : last]) + b"\n" if first else self.source

    @cached_property
    def _outline(self) -> Outline:
        return outline(self.path, self.source)


class Versions:
    """Reads each version once, and keeps results that depend only on blob ids."""

    def __init__(self, tree: Tree, cache: Cache) -> None:
        self.tree = tree
        self.at = lru_cache(_VERSIONS_IN_MEMORY)(self._read)
        self._cache = cache
        self._objects = ObjectReader(tree.git)
        self._trusted = True

    def __enter__(self) -> "Versions":
        return self

    def __exit__(self, *_: object) -> None:
        self._objects.close()
        self._cache.save()

    def today(self, path: str) -> Version:
        return self.at(path, self.tree.files[path])

    def shape(self, spot: Spot) -> Shape:
        for shape in self.at(spot.path, spot.blob).shapes:
            if shape.is_at(spot):
                return shape
        raise Absent  # The file changed while it was being followed.

    def remember(self, path: str, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        """`compute` gives plain data and never None. `path` tells whose grammar it depends on."""
        name = "anchors " + digest(encode(repr((_reader_of(path), key))))
        value: T | None = self._cache.get(name)
        if value is None:
            value = compute()
            if self._trusted:
                self._cache.put(name, value)
        return value

    def spots(self, path: str, key: tuple[object, ...], compute: Callable[[], list[Spot]]) -> list[Spot]:
        return list(map(Spot._make, self.remember(path, key, lambda: list(map(tuple, compute())))))

    def _read(self, path: str, blob: str) -> Version:
        if not blob or blob.startswith("large-"):
            return Version(path, blob, None)
        on_disk = read_file(self.tree.git.root, path) if self.tree.files.get(path) == blob else None
        if on_disk is not None and is_blob(on_disk, blob):
            return _from_disk(path, blob, on_disk)
        stored = self._objects.read(blob, MAX_BYTES + 1)
        if stored is not None:
            return Version(path, blob, stored if len(stored) <= MAX_BYTES else None)
        if on_disk is None:
            raise Absent
        self._trusted = False  # It went through a filter of git's, or has changed since the scan.
        return Version(path, blob, on_disk)


@lru_cache(16)
def _from_disk(path: str, blob: str, source: bytes) -> Version:
    """Kept between calls, since many anchors may be captured in one file."""
    return Version(path, blob, source)


def _lines(text: bytes) -> frozenset[bytes]:
    return frozenset(map(bytes.strip, text.split(b"\n"))) - {b""}


@lru_cache(4096)
def _reader_of(path: str) -> str:
    language = language_for(path)
    return digest(
        encode(repr((METHOD, _REVISION, VERSION, language and (language.name, language.grammar, language.query))))
    )
