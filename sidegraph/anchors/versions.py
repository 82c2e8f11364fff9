"""Reading versions of files, from the work tree or from git's objects, and keeping what was learned from them."""

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar

from sidegraph.anchors import METHOD
from sidegraph.anchors.sketch import digest
from sidegraph.anchors.structure import structure, structure_method
from sidegraph.anchors.symbols import FileVersion, Occurrence, Shape
from sidegraph.cache import SOURCE, Cache
from sidegraph.git import ObjectReader, encode
from sidegraph.graph.facts import VERSION
from sidegraph.graph.language import language_for
from sidegraph.model.anchor import Structure
from sidegraph.worktree import LARGE, MAX_BYTES, Tree, hash_files, is_blob, read_file, read_link

T = TypeVar("T")

_REVISION = 8  # Raise it when the same history would be followed differently.
_CHANGES_IN_MEMORY = 2500
_BYTES_IN_MEMORY = 5 << 20
"""How much source is kept. With all that is worked out from it, it takes about ten times as much."""


class Absent(Exception):
    """This clone lacks an object, as a partial clone does."""


class LineChanges(NamedTuple):
    """How two versions of a file differ. Each field holds stripped lines in any order, joined to save memory."""

    lost: bytes
    gained: bytes
    recounted: bytes
    """The lines that the new version has more or less often than the old one. They include the gained."""


class Versions:
    """Reads each version once, and keeps results that depend only on blob ids."""

    def __init__(self, tree: Tree, cache: Cache) -> None:
        self.tree = tree
        self._kept: dict[tuple[str, str], FileVersion] = {}
        self._bytes = 0
        self.line_changes = lru_cache(_CHANGES_IN_MEMORY)(self._compare_lines)
        self._cache = cache
        self._objects = ObjectReader(tree.git)
        self._trusted = True

    def __enter__(self) -> "Versions":
        return self

    def __exit__(self, *_: object) -> None:
        self._objects.close()
        self._cache.save()

    def at(self, path: str, blob: str) -> FileVersion:
        """Return a version of a file. The most recently used stay in memory."""
        if not (version := self._kept.pop((path, blob), None)):
            self._make_room()
            version = self._read(path, blob)
            self._bytes += len(version.source)
        self._kept[path, blob] = version
        return version

    def _make_room(self) -> None:
        while self._bytes > _BYTES_IN_MEMORY:
            oldest = self._kept.pop(next(iter(self._kept)))
            self._bytes -= len(oldest.source)
            oldest.shrink()

    def _compare_lines(self, path: str, old: str, new: str) -> LineChanges:
        before, after = (Counter(map(bytes.strip, self.at(path, blob).source.split(b"\n"))) for blob in (old, new))
        del before[b""], after[b""]
        recounted = (line for line, _ in after.items() - before.items())
        return LineChanges(*map(b"\n".join, (before.keys() - after.keys(), after.keys() - before.keys(), recounted)))

    def today(self, path: str) -> FileVersion:
        return self.at(path, self.tree.files[path])

    def of_today(self, paths: Iterable[str]) -> Iterator[FileVersion]:
        """Yield those of these files that this clone has."""
        for path in paths:
            with contextlib.suppress(Absent):
                yield self.today(path)

    def file_hash(self, path: str, blob: str) -> str:
        """Return the hash of a file of today. One that is too large to read is known by its blob id."""
        if blob.startswith(LARGE):
            return FileVersion(path, self.blob_id(path, blob), None).hash
        return self.remember("", ("hash", blob), lambda: self.at(path, blob).hash)

    def shape(self, spot: Occurrence) -> Shape:
        for shape in self.at(spot.path, spot.blob).shapes:
            if shape.is_at(spot):
                return shape
        raise Absent  # The file changed while it was being followed.

    def structure(self, spot: Occurrence) -> Structure | None:
        """Return the hash of a symbol's structure, or None if its file cannot be parsed in time."""
        from sidegraph.graph.syntax import Tangled

        if not (language := language_for(spot.path)):
            return None

        def compute() -> Structure:
            shape = self.shape(spot)
            return structure(language, shape.version.source, shape.body)

        try:
            return self.remember(spot.path, (structure_method(language), spot), compute)
        except (Absent, Tangled):
            return None

    def blob_id(self, path: str, blob: str) -> str:
        """Return the id that git would give to a file of today. For a large one, the tree has only a stand-in."""
        if not blob.startswith(LARGE):
            return blob
        try:
            changed = os.lstat(os.path.join(self.tree.git.root, path)).st_ctime_ns
            return self.remember("", ("blob id", path, blob, changed), lambda: hash_files(self.tree.git, [path])[path])
        except (OSError, KeyError):  # It has vanished since the scan.
            raise Absent from None

    def remember(self, path: str, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        """Return a cached result, which is plain data and never None. `path` tells whose grammar it depends on."""
        name = "anchors " + digest(encode(repr((_reader_of(path), key))))
        value: T | None = self._cache.get(name)
        if value is None:
            value = compute()
            if self._trusted:
                self._cache.put(name, value)
        return value

    def spots(self, path: str, key: tuple[object, ...], compute: Callable[[], list[Occurrence]]) -> list[Occurrence]:
        return list(map(Occurrence._make, self.remember(path, key, lambda: list(map(tuple, compute())))))

    def _read(self, path: str, blob: str) -> FileVersion:
        if not blob or blob.startswith(LARGE):
            return FileVersion(path, blob, None)
        root, is_todays = self.tree.git.root, self.tree.files.get(path) == blob
        on_disk = (read_link(root, path) or read_file(root, path)) if is_todays else None
        if on_disk is not None and is_blob(on_disk, blob):
            return _from_disk(path, blob, on_disk)
        stored = self._objects.read(blob, MAX_BYTES + 1)
        if stored is not None:
            return FileVersion(path, blob, stored if len(stored) <= MAX_BYTES else None)
        if (kept := self._cache.get(SOURCE + blob)) is not None:  # It was anchored, and never committed.
            return FileVersion(path, blob, kept)
        if on_disk is None:
            raise Absent
        self._trusted = False  # It went through a filter of git's, or has changed since the scan.
        return FileVersion(path, blob, on_disk)


@lru_cache(16)
def _from_disk(path: str, blob: str, source: bytes) -> FileVersion:
    """Return a version that is kept between calls, since many anchors may be captured in one file."""
    return FileVersion(path, blob, source)


@lru_cache(4096)
def _reader_of(path: str) -> str:
    language = language_for(path)
    parser = language and (language.name, language.grammar, language.query)
    return digest(encode(repr((METHOD, _REVISION, VERSION, parser))))
