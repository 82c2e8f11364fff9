"""Reading versions of files, from the work tree or from git's objects, and keeping what was learned from them."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from sidegraph.anchors import METHOD
from sidegraph.anchors.shapes import Shape, Spot, Version
from sidegraph.anchors.sketch import digest
from sidegraph.cache import Cache
from sidegraph.git import ObjectReader, encode
from sidegraph.graph.facts import VERSION
from sidegraph.graph.language import language_for
from sidegraph.worktree import MAX_BYTES, Tree, is_blob, read_file

T = TypeVar("T")

_REVISION = 3  # Raise it when the same history would be followed differently.
_VERSIONS_IN_MEMORY = 600


class Absent(Exception):
    """This clone lacks an object, as a partial clone does."""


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


@lru_cache(4096)
def _reader_of(path: str) -> str:
    language = language_for(path)
    parser = language and (language.name, language.grammar, language.query)
    return digest(encode(repr((METHOD, _REVISION, VERSION, parser))))
