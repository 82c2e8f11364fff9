"""What a source file says. The answer depends only on its content and its language."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar
from zlib import crc32

from sidegraph.graph.facts import VERSION, Facts, Outline, from_plain, to_plain
from sidegraph.graph.language import Language, language_for

if TYPE_CHECKING:
    from sidegraph.cache import Cache
    from sidegraph.worktree import Tree

T = TypeVar("T")

_THREADS = 2
_WORTH_THREADS = 32
_MAX_BYTES = 1 << 20
_LONGEST_AVERAGE_LINE = 300
_GENERATED = (
    rb"(?im)^[ \t]*(?:#|//|/?\*|<!--)[ \t*/!]*"
    rb"(?:@generated\b|<auto-?generated|.{0,80}generated\b.{0,200}\bdo not (?:edit|modify)\b)"
)


def language_of(path: str) -> str | None:
    language = language_for(path)
    return language.name if language else None


def extract(path: str, source: bytes) -> Facts:
    language = language_for(path)
    if not language:
        return Facts()
    source = _normal(source)
    lines = source.count(b"\n") + (source[-1:] not in b"\n")
    if reason := _reason_to_skip(language, source):
        return Facts(lines=lines, skipped=reason)
    if language.read:
        bodies = language.read(source.decode(errors="replace")).bodies
        return Facts(symbols=tuple(body.symbol for body in bodies), lines=lines)
    from sidegraph.graph.syntax import parse
    from sidegraph.graph.uses import read_facts

    return read_facts(language, parse(language, source))._replace(lines=lines)


def outline(path: str, source: bytes) -> Outline:
    language, source = language_for(path), _normal(source)
    if not language or _reason_to_skip(language, source):
        return Outline()
    if language.read:
        return language.read(source.decode(errors="replace"))
    from sidegraph.graph.symbols import Symbols
    from sidegraph.graph.syntax import parse

    syntax = parse(language, source, outline_only=True)
    return Outline(Symbols(language, syntax).bodies(), syntax.broken, language.indented)


def facts_of(tree: "Tree", path: str, cache: "Cache") -> Facts:
    return dict(facts_of_many(tree, [path], cache))[path] if path in tree.files and language_for(path) else Facts()


def facts_of_many(tree: "Tree", paths: Iterable[str], cache: "Cache") -> Iterator[tuple[str, Facts]]:
    """For files of the tree in known languages, in any order."""
    missing = []
    for path in paths:
        if plain := cache.get(_cache_key(path, tree.files[path])):
            yield path, from_plain(plain)
        else:
            missing.append(path)
    for path, facts, keep in _in_threads(partial(_read_and_extract, tree), missing):
        if keep:
            cache.put(_cache_key(path, tree.files[path]), to_plain(facts))
        yield path, facts


def _in_threads(work: Callable[[str], T], paths: list[str]) -> Iterator[T]:
    """Parsing releases the interpreter's lock. Processes would run again a calling script that has no main guard."""
    if len(paths) < _WORTH_THREADS:
        yield from map(work, paths)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[T]] = deque()
        for path in paths:
            running.append(pool.submit(work, path))
            if len(running) > _WORTH_THREADS:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _read_and_extract(tree: "Tree", path: str) -> tuple[str, Facts, bool]:
    """With whether the facts are surely those of the file's blob: it may have changed since the scan."""
    source = tree.read(path)
    if source is None:
        full = os.path.join(tree.git.root, path)
        large = os.path.lexists(full) and os.lstat(full).st_size > _MAX_BYTES
        return path, Facts(skipped="large" if large else "unreadable"), False
    blob = tree.files[path]
    return path, extract(path, source), _is_blob(source, blob) or _is_blob(source.replace(b"\r\n", b"\n"), blob)


def _cache_key(path: str, blob: str) -> str:
    language = language_for(path)
    assert language
    return f"facts {VERSION} {language.name} {crc32((language.grammar + language.query).encode()):x} {blob}"


def _normal(source: bytes) -> bytes:
    return source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def _reason_to_skip(language: Language, source: bytes) -> str:
    if b"\0" in source[:8000]:  # As git decides it.
        return "binary"
    if len(source) > _MAX_BYTES:
        return "large"
    if language.read:
        return ""
    if re.search(_GENERATED, source[:1500]):
        return "generated"
    return "minified" if len(source) > _LONGEST_AVERAGE_LINE * (source.count(b"\n") + 10) else ""


def _is_blob(content: bytes, blob: str) -> bool:
    import hashlib

    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest() == blob
