"""Putting an analyzer's results on the files and symbols of this work tree."""

import contextlib
import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cache

from sidegraph.database import MEMORY
from sidegraph.errors import SidegraphError
from sidegraph.findings import sarif, storage
from sidegraph.graph.cached import facts_of
from sidegraph.index import targets
from sidegraph.index.reader import Index
from sidegraph.model.records import Json


def ingest(index: Index, content: bytes, name: str) -> Json:
    """Store a log's results, and return a summary. Each run replaces all that its tool reported before."""
    runs = sarif.read(content, name)
    local: dict[str, str] = {}
    for run in runs:
        local |= _local_paths(index, {result.path for result in run.results})
    rows = list(_rows(index, runs, local))
    with contextlib.closing(storage.database(index)) as db:

        def work() -> list[tuple[object, ...]]:
            sources, theirs = {run[:2] for run in runs}, "FROM findings WHERE tool = ? AND category = ?"
            before = [row for source in sources for row in db.rows(f"SELECT * {theirs}", *source)]
            db.many(f"DELETE {theirs}", sources)
            db.many("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            return before

        earlier = db.write(work)
        if db.path == MEMORY:
            raise SidegraphError(f"The findings could not be kept: {index.workspace.local} is full or read-only.")
    old, new = (Counter(row[:7] for row in side) for side in (earlier, rows))  # Without the line and the blob.
    outside = [result.path for run in runs for result in run.results if result.path not in local]
    return {
        "tools": sorted({run.tool for run in runs}),
        "findings": len(rows),
        "added": (new - old).total(),
        "removed": (old - new).total(),
        "skipped": len(outside),
        "skipped_paths": sorted(set(outside) - {""})[:5],
    }


def _rows(index: Index, runs: list[sarif.Run], local: dict[str, str]) -> Iterator[tuple[object, ...]]:
    symbols = cache(lambda path: facts_of(index.tree, path, index.cache).symbols)
    for run in runs:
        for done, result in enumerate(run.results):
            index.workspace.progress("Placing findings", done, len(run.results))
            if path := local.get(result.path):
                symbol = targets.innermost(symbols(path), result.line) if result.line else None
                what = (result.rule, result.level, result.message)
                where = (result.line, index.tree.files[path])
                yield run.tool, run.category, path, symbol and symbol.name, *what, *where


def _local_paths(index: Index, places: set[str]) -> dict[str, str]:
    """Return each path from the root. If none lies here, the analyzer ran elsewhere: the likeliest prefix is cut."""
    files = index.tree.files
    here = {place: index.workspace.relative(place) for place in places if "\0" not in place}
    found = {place: path for place, path in here.items() if path and path in files}
    if found:
        return found
    absolute = [posixpath.normpath(place) for place in places if place[:1] == "/" or place[1:2] == ":"]
    cuts = ((place[: at + 1], place[at + 1 :]) for place in absolute for at, sign in enumerate(place) if sign == "/")
    roots = Counter(root for root, rest in cuts if rest in files)
    root = min(roots, key=lambda root: (-roots[root], len(root), root), default="")
    rests = {place: posixpath.normpath(place).removeprefix(root) for place in places if root and place.startswith(root)}
    return {place: rest for place, rest in rests.items() if rest in files}
