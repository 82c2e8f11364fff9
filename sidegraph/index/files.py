"""The index's copy of the work tree's listing, which tells what changed since the last request."""

import os
from collections.abc import Collection

from sidegraph.index.core import Index
from sidegraph.index.stamps import stamp
from sidegraph.worktree import Tree


def save(index: Index, tree: Tree, asked: Collection[str], since: int) -> set[str]:
    """Give the paths whose content changed, appeared or vanished."""
    before = _blobs(index)
    changed = set() if before == tree.files else {path for path, _ in before.items() ^ tree.files.items()}
    restamp(index, tree, {*changed, *asked, *index.db.column("SELECT path FROM files WHERE stamp = ''")}, since)
    return changed


def restamp(index: Index, tree: Tree, paths: Collection[str], since: int) -> None:
    rows = [(path, tree.files.get(path), stamp(os.path.join(index.root, path), since)) for path in sorted(paths)]
    index.db.many("REPLACE INTO files VALUES (?, ?, ?)", rows)
    index.set_meta("dirty", sorted(tree.dirty))


def last_seen(index: Index) -> Tree:
    return Tree(index.git, index.meta("history")[0], _blobs(index), frozenset(index.meta("dirty")))


def _blobs(index: Index) -> dict[str, str]:
    return dict(index.db.rows("SELECT path, blob FROM files WHERE blob IS NOT NULL"))
