"""The three passes that update the index: over everything, over some files, and over the stores alone."""

import contextlib
import os
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.git import Git
from sidegraph.index import included, stamps
from sidegraph.index.files import Files
from sidegraph.index.stamps import CheckoutWatch
from sidegraph.index.storage import Storage
from sidegraph.index.updating import following
from sidegraph.model.paths import STORE, below
from sidegraph.worktree import Tree, blob_ids, scan

_HEAD_FILES = ("shallow", "info/sparse-checkout", "HEAD", "packed-refs", "reftable/tables.list")
"""The stamps of these files are kept in this order, since git decides their paths."""
_MOST_SECONDS_FOR_GIT = 10


class _Look(NamedTuple):
    """One scan of the work tree."""

    since: int
    git_stamps: dict[str, str]
    watch: CheckoutWatch
    tree: Tree
    sparse_problem: str
    unchanged_paths: set[str]
    """The files and folders of the stores that are as the index has them."""


def everything(storage: Storage, asked: Collection[str] = (), former: following.States | None = None) -> None:
    """Check every file. If an anchor got worse while git was rewriting the work tree, check again.
    `former` has the states from before a quicker look in the same transaction."""
    known = storage.meta("git_stamps")
    first = _look(storage, known)

    def work() -> None:
        look, deadline = first, time.monotonic() + _MOST_SECONDS_FOR_GIT
        before = _take_in(storage, look, asked) | (former or {})
        while look.watch.saw_git() and following.any_worse(storage, before) and time.monotonic() < deadline:
            finished = look.watch.wait()
            earlier, look = look, _look(storage, look.git_stamps)
            before = _take_in(storage, look, asked) | before
            if not finished and look.tree == earlier.tree:  # The lock is held for something else, or is stale.
                break

    storage.db.write(work)
    if known is None:
        from sidegraph.cache import remove_other_versions

        remove_other_versions(storage.db.path)


def _look(storage: Storage, known: dict[str, str] | None) -> _Look:
    since = time.time_ns()
    git_stamps = known if known and stamps.hold(known) else stamps.take(_head_files(storage.workspace.git))
    watch = _watch(git_stamps)
    unchanged: set[str] = set()
    tree = scan(storage.workspace.git, meanwhile=lambda: unchanged.update(_unchanged_paths(storage)))
    _, sparse, *_ = git_stamps.values()
    sparse_problem = "" if sparse == stamps.MISSING else _left_out(storage.workspace.git)
    return _Look(since, git_stamps, watch, tree, sparse_problem, unchanged)


def _unchanged_paths(storage: Storage) -> set[str]:
    """Check the stored files. The module that does it is loaded here, while git is at work."""
    from sidegraph.index.updating import stored_files

    return stored_files.unchanged_paths(storage)


def _take_in(storage: Storage, look: _Look, asked: Collection[str]) -> following.States:
    """Put a scan into the index, and return the former state of each anchor that was followed anew."""
    from sidegraph.index.updating import stored_files

    scanned, submodules = look, _anchored_submodules(storage)
    look = look._replace(tree=_with_submodules(look.tree, submodules))
    shallow, *_ = look.git_stamps.values()
    history = [look.tree.head, shallow]  # Deepening a shallow clone changes history too.
    moved = history != storage.meta("history")
    storage.scanned = look.tree
    if look.git_stamps != storage.meta("git_stamps"):
        storage.set_meta("git_folder", storage.workspace.git.common_dir)
    storage.set_meta("git_stamps", look.git_stamps)
    storage.set_meta("history", history)
    storage.set_meta("sparse_problem", look.sparse_problem)
    following.forget(storage, _save_files(storage, look.tree, asked, look.since), head_moved=moved)
    stored_files.update(storage, look.unchanged_paths)
    if _anchored_submodules(storage) != submodules:
        return _take_in(storage, scanned, asked)
    before = following.last_states(storage)
    following.follow_few(storage, look.tree)
    return before


def _anchored_submodules(storage: Storage) -> list[str]:
    """Return the included folders that are submodules, and in which some record has its code."""
    root, settings = storage.workspace.root, storage.meta("config")
    sql = "SELECT 1 FROM all_anchors WHERE recorded_path = ? OR recorded_path > ? AND recorded_path < ?"
    folders = [
        folder for folder in (settings["include"] if settings else ()) if storage.db.value(sql, folder, *below(folder))
    ]
    return [store.included for store in included.stores(root, folders) if included.is_submodule(root, store.included)]


def _with_submodules(tree: Tree, folders: list[str]) -> Tree:
    """Add the files of these submodules, which git leaves out of the work tree's."""
    for folder in folders:
        with contextlib.suppress(SidegraphError):  # Its anchors are then lost, and say so.
            inner = scan(Git(os.path.join(tree.git.root, folder))).files
            tree = tree._replace(
                files={**tree.files, **{f"{folder}/{path}": inner[path] for path in inner}}, links=None
            )
    return tree


def _watch(git_stamps: dict[str, str]) -> CheckoutWatch:
    return CheckoutWatch(os.path.dirname(list(git_stamps)[_HEAD_FILES.index("HEAD")]))


def some_files(storage: Storage, asked: Collection[str]) -> None:
    """Look only at some edited files and at anchored ones, whose code may have moved into them.
    If a file came or went, or an anchor's code is no longer where it was, look everywhere."""
    since = time.time_ns()
    changed = set(asked)
    former: following.States = {}

    def work() -> bool:
        before, watch = storage.saved_tree(), _watch(storage.meta("git_stamps"))
        anchored = [path for path in storage.db.column("SELECT DISTINCT path FROM all_anchors") if path in before.files]
        changed.update(Files(storage).changed(anchored))
        known = [path for path in changed if path in before.files]
        blobs = blob_ids(storage.workspace.git, known)
        edited = {path for path in known if blobs.get(path) != before.files[path]}
        unknown = {path for path in changed if path not in before.files}
        if len(blobs) < len(known) or storage.workspace.git.ignored(unknown) != unknown:
            return False
        storage.seen = before._replace(files={**before.files, **blobs}, dirty=before.dirty | edited)
        found = following.found_in(storage, edited)
        _restamp(storage, storage.seen, changed, since)
        following.forget(storage, edited, head_moved=False)
        former.update(following.last_states(storage))
        following.follow_few(storage, storage.seen, urgent=edited)
        return found <= following.found_in(storage, edited) and not (
            watch.saw_git() and following.any_worse(storage, former)
        )

    _or_everything(storage, work, changed, former)


def stores(storage: Storage, *, every_file: bool) -> None:
    from sidegraph.index.updating import stored_files

    def work() -> bool:
        stored_files.update(storage, stored_files.unchanged_paths(storage) if every_file else None)
        return not following.pending(storage) or (
            storage.is_same_tree() and following.follow_few(storage, storage.scanned)
        )

    _or_everything(storage, work)


def _or_everything(
    storage: Storage, work: Callable[[], bool], asked: Collection[str] = (), former: following.States | None = None
) -> None:
    """Check everything if `work` gives up. One transaction holds both, so nobody meets an anchor with no place."""

    def both() -> None:
        if not work():
            everything(storage, asked, former)

    storage.db.write(both)


def _save_files(storage: Storage, tree: Tree, asked: Collection[str], since: int) -> set[str]:
    """Save the listing of the work tree, and return the paths whose content changed, appeared or vanished."""
    changed = storage.changed_in(tree)
    _restamp(storage, tree, {*changed, *asked, *storage.db.column("SELECT path FROM files WHERE stamp = ''")}, since)
    return changed


def _restamp(storage: Storage, tree: Tree, paths: Collection[str], since: int) -> None:
    root = storage.workspace.root
    rows = [(path, tree.files.get(path), stamps.stamp(os.path.join(root, path), since)) for path in sorted(paths)]
    storage.db.many("REPLACE INTO files VALUES (?, ?, ?)", rows)
    storage.set_meta("dirty", sorted(tree.dirty))
    storage.set_meta("digest", tree.digest)


def _left_out(git: Git) -> str:
    if any(entry.startswith("S") for entry in git.fields("ls-files", "-t", "-z", "--", STORE)):
        return f"This sparse checkout leaves out the records in {STORE}/. Run `git sparse-checkout add {STORE}`."
    return ""


def _head_files(git: Git) -> list[str]:
    """Return the files of which one changes whenever HEAD does. Git names them, and we never parse them."""
    branch = git.text("symbolic-ref", "--quiet", "HEAD", check=False)
    options = [part for name in (*_HEAD_FILES, branch or "HEAD") for part in ("--git-path", name)]
    common, *paths = git.text("rev-parse", "--git-common-dir", *options).split("\n")
    git.common_dir = os.path.join(git.root, common)
    return [os.path.join(git.root, path) for path in (*paths, os.path.join(common, "reftable", "tables.list"))]
