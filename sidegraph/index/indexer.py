"""Deciding what must be read again. Noticing that nothing has changed takes a few `stat` calls and loads nothing."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from sidegraph.database import AMONG
from sidegraph.index import stamps
from sidegraph.index.files import Files
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.storage import Storage
from sidegraph.workspace import Workspace

if TYPE_CHECKING:
    from sidegraph.index.graph import Graph
    from sidegraph.store.files import Store
    from sidegraph.worktree import Tree

T = TypeVar("T")

_SPARE_SECONDS = 1
"""How long after its start a hurried request still follows anchors that it does not need."""
_MOST_SECONDS = 10
"""How long it follows those that it needs. Hosts end a hook after 30 seconds."""


class Indexer:
    """It alone changes the index. Stored files and the work tree flow into it, and nothing flows back."""

    def __init__(self, workspace: Workspace, *, in_memory: bool = False, hurried: bool = False) -> None:
        """Open the index. If `hurried`, follow the anchors that concern the request, and leave others for later."""
        self.storage = Storage(workspace, self.refresh_all, in_memory=in_memory)
        self.has_looked = False
        """Whether anything has been checked yet for this request."""
        self._db, self._files = self.storage.db, Files(self.storage)
        self._progress = partial(workspace.progress, "Reading code")
        self._graphed: Tree | None = None
        self._hurried, self._started = hurried, time.monotonic()
        self._is_first = False
        self._attended: set[str] = set()

    def close(self) -> None:
        if "graph" in self.__dict__:
            self.graph.close()
        self.storage.close()

    @cached_property
    def graph(self) -> Graph:
        from sidegraph.index.graph import Graph

        return Graph(self.storage.workspace.local)

    def refresh_all(self, paths: Collection[str] = ()) -> None:
        """Check every file. The stamps of `paths` are kept even if git ignores them."""
        from sidegraph.index.updating import passes

        self.has_looked = True
        passes.everything(self.storage, paths)
        self._catch_up(paths)

    def refresh_paths(self, paths: Collection[str] = ()) -> None:
        """Check HEAD, the stores' folders and `paths`, at a cost that does not grow with the repository."""
        if self.storage.scanned:
            self._catch_up(paths)
            return
        self.has_looked = True
        if not stamps.hold(known := self.storage.meta("git_stamps")):
            self._is_first = known is None
            self.refresh_all(paths)
        elif changed := self._files.changed(paths):
            from sidegraph.index.updating import passes

            passes.some_files(self.storage, changed)
        if not self.storage.scanned and not stamps.hold(self.storage.meta("store_stamps")):
            self.reload_stores(paths)
        else:
            self._catch_up(paths)

    def refresh_if_stale(self, ids: Collection[str]) -> bool:
        """Check the files and anchors of records that are about to be served, and tell whether any had changed."""
        changed = self._refresh_records(ids)
        return self._catch_up(records=ids) or changed

    def _refresh_records(self, ids: Collection[str]) -> bool:
        if self.storage.scanned or not ids:
            return False
        listed = json.dumps(list(ids))
        twins = json.dumps(self._db.column(f"SELECT id FROM twins WHERE record {AMONG}", listed))
        linked = f"SELECT path FROM links WHERE id {AMONG} OR other {AMONG}"
        stored = dict(self._db.rows(f"SELECT path, stamp FROM all_entries WHERE path IN ({linked})", twins, twins))
        anchors = self._db.rows(f"SELECT kind, path FROM all_anchors WHERE record {AMONG}", listed)
        if self._files.changed(code := [path for kind, path in anchors if kind_of(kind).in_file]):
            self.refresh_paths(code)
        elif not stamps.hold(stored):
            self.reload_stores(every_file=True)
        else:
            return False
        return True

    def refresh_graph(self) -> None:
        """Make the graph that of the whole work tree."""
        if not self.storage.scanned:
            self.refresh_all()
        if self._graphed is not self.storage.scanned:
            self.graph.update(self.storage.tree, self.storage.cache, self._progress)
            self._graphed = self.storage.scanned

    def refresh_graph_quickly(self) -> None:
        """Make the graph that of the work tree as the index has seen it, without a scan.

        The files that the graph will read are checked first, or it would keep their text under an earlier blob id.
        """
        self.refresh_paths(self.graph.outdated(self.storage.tree))
        self.graph.update(self.storage.tree, self.storage.cache)

    def reload_stores(self, paths: Collection[str] = (), *, every_file: bool = False) -> None:
        """Bring the records up to date, as after a write. In a hurry, the anchors of `paths` are followed first."""
        from sidegraph.index.updating import passes

        passes.stores(self.storage, every_file=every_file)
        self._catch_up(paths)

    def backlog(self) -> int:
        """Count the anchors that are still to be followed."""
        return int(self._db.value("SELECT count(*) FROM all_anchors WHERE valid_until IS NULL"))

    def _catch_up(self, paths: Collection[str] = (), records: Collection[str] = ()) -> bool:
        """Work off the backlog, and tell whether there was one. In a hurry, that of `paths` and `records` is enough."""
        if not self.backlog():
            return False
        from sidegraph.index.updating import backlog

        if not self._hurried:
            backlog.finish(self.storage)
            return True
        if not self._is_first:  # The first request has no time to spare, since it had to read every record.
            backlog.finish(self.storage, self._end_of_spare_time)
        if ((unattended := set(paths) - self._attended) or records) and self.backlog():
            self._attended |= unattended
            backlog.follow_needed(self.storage, unattended, records, self._started + _MOST_SECONDS)
        return True

    @cached_property
    def _end_of_spare_time(self) -> float:
        """Return when to stop following anchors. A late request still gets some time, so that a backlog ends."""
        return max(self._started + _SPARE_SECONDS, time.monotonic() + _SPARE_SECONDS / 2)

    def load_foreign(self, store: Store, tree: Tree) -> None:
        """Fill an index in memory with another repository's store. Its anchors point elsewhere and are left out."""
        from sidegraph.index.updating import stored_files

        self.storage.scanned, self.has_looked = tree, True
        stored_files.load_alone(self.storage, store)

    def rebuild(self, *, graph: bool) -> None:
        """Build the index, and perhaps the graph, again from nothing, without reading the old ones."""
        with self._db.exclusive():
            self._db.rebuild()
        if graph:
            self.graph.rebuild(self.storage.tree, self.storage.cache, self._progress)

    def owns(self, path: str) -> bool:
        """Tell whether a file is the database that is open, or its journal."""
        return path.startswith(self._db.path)

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """Keep other writers out, and have the very latest records both inside and afterwards."""
        with self._db.exclusive():
            self.reload_stores()
            yield
            self.reload_stores()

    def as_if(self, tree: Tree, ask: Callable[[], T]) -> T:
        """Return what `ask` learns while the graph and the anchors are those of another tree. Nothing is kept."""
        from sidegraph.index.updating import following
        from sidegraph.worktree import differing

        storage = self.storage
        changed = differing(storage.tree.files, tree.files)
        if not changed:
            self.graph.update(tree, storage.cache)
            return ask()

        def trial() -> T:
            self._db.rows("SAVEPOINT trial")
            following.forget(storage, changed, head_moved=False)
            following.follow(storage, tree, following.pending(storage))
            answer = self.graph.as_if(tree, storage.cache, ask)
            self._db.rows("ROLLBACK TO trial")
            return answer

        real, storage.scanned = storage.scanned, tree
        try:
            return self._db.write(trial)
        finally:
            storage.scanned = real
