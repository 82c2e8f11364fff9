"""Bringing the index up to date: files and the work tree flow into it, and nothing flows back."""

import os
import time
from collections.abc import Collection

from sidegraph.git import Git
from sidegraph.index import entries, places, stamps
from sidegraph.index import files as file_table
from sidegraph.index.core import Index

_HEAD_FILES = ("HEAD", "packed-refs", "reftable/tables.list", "shallow")


def everything(index: Index, asked: Collection[str] = ()) -> None:
    from sidegraph.worktree import scan

    since = time.time_ns()
    known = index.meta("git_stamps")
    git_stamps = known if stamps.hold(known) else stamps.take(_head_files(index.git))
    tree = scan(index.git)

    def work() -> None:
        history = [tree.head, git_stamps[next(path for path in git_stamps if path.endswith("shallow"))]]
        moved = history != index.meta("history")
        index.scanned = tree
        index.set_meta("git_stamps", git_stamps)
        index.set_meta("history", history)
        if git_stamps is not known:
            index.set_meta("git_folder", index.git.common_dir)
        places.forget(index, file_table.save(index, tree, asked, since), head_moved=moved)
        entries.update(index, every_file=True)
        places.follow_pending(index, tree)

    index.db.write(work)


def files(index: Index, changed: Collection[str]) -> None:
    """Some files that were asked about have changed."""
    everything(index, changed)


def stores(index: Index, *, every_file: bool) -> None:
    def work() -> bool:
        entries.update(index, every_file=every_file)
        return places.follow_pending(index, index.scanned)

    if not index.db.write(work):
        everything(index)


def _head_files(git: Git) -> list[str]:
    """The files of which one changes whenever HEAD does. Git names them, and we never parse them."""
    branch = git.text("symbolic-ref", "--quiet", "HEAD", check=False)
    options = [part for name in (*_HEAD_FILES, branch or "HEAD") for part in ("--git-path", name)]
    common, *paths = git.text("rev-parse", "--git-common-dir", *options).split("\n")
    git.common_dir = os.path.join(git.root, common)
    return [os.path.join(git.root, path) for path in (*paths, os.path.join(common, "reftable", "tables.list"))]
