"""The index's copy of the work tree's listing, which tells what changed since the last request."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from sidegraph.index.core import Index
from sidegraph.index.stamps import stamp

if TYPE_CHECKING:
    from sidegraph.worktree import Tree


def save(index: Index, tree: "Tree", asked: Collection[str], since: int) -> set[str]:
    """Give the paths whose content changed, appeared or vanished."""
    changed = {path for path, _ in _blobs(index).items() ^ tree.files.items()}
    unsure = index.db.column("SELECT path FROM files WHERE stamp = ''")
    rows = [
        (path, tree.files.get(path), stamp(os.path.join(index.root, path), since))
        for path in sorted({*changed, *asked, *unsure})
    ]
    index.db.many("REPLACE INTO files VALUES (?, ?, ?)", rows)
    index.set_meta("dirty", sorted(tree.dirty))
    return changed


def last_seen(index: Index) -> "Tree":
    from sidegraph.worktree import Tree

    return Tree(index.git, index.meta("history")[0], _blobs(index), frozenset(index.meta("dirty")))


def _blobs(index: Index) -> dict[str, str]:
    return dict(index.db.rows("SELECT path, blob FROM files WHERE blob IS NOT NULL"))
