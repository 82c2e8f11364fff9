"""The index's database, and what one request has learned of the work tree. Nothing outside this package sees it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sidegraph import __version__
from sidegraph.database import MEMORY, Database
from sidegraph.index import tables
from sidegraph.model import clock
from sidegraph.workspace import Workspace

if TYPE_CHECKING:
    from sidegraph.cache import Cache
    from sidegraph.worktree import Tree


class Storage:
    def __init__(self, workspace: Workspace, refill: Callable[[], object], *, in_memory: bool) -> None:
        self.workspace = workspace
        self.public = False
        """Whether queries see no private note at all."""
        name = f"index-{__version__}-{tables.VERSION}.db"
        path = MEMORY if in_memory else os.path.join(workspace.local, name)
        self.db = Database(path, tables.SCHEMA, refill, {"is_visible": self._is_visible})
        self.scanned: Tree | None = None
        """The work tree, once all of it has been checked for this request."""
        self.seen: Tree | None = None
        """The work tree as the index last saw it."""

    def close(self) -> None:
        if "cache" in self.__dict__:
            self.cache.close()
        self.db.close()

    def meta(self, key: str) -> Any:
        return json.loads(self.db.value("SELECT value FROM meta WHERE key = ?", key) or "null")

    def set_meta(self, key: str, value: object) -> None:
        if value != self.meta(key):
            self.db.rows("REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    @cached_property
    def cache(self) -> Cache:
        from sidegraph.cache import Cache

        return Cache(self.meta("git_folder") or self.workspace.git.common_dir)

    @property
    def tree(self) -> Tree:
        """The work tree. Unless it was scanned, it is sure to be right only about the paths that were checked."""
        self.seen = self.scanned or self.seen or self.saved_tree()
        return self.seen

    def saved_tree(self) -> Tree:
        """Return the work tree as the database has it."""
        from sidegraph.worktree import Tree

        return Tree(self.workspace.git, self.meta("history")[0], self.saved_blobs(), frozenset(self.meta("dirty")))

    def saved_blobs(self) -> dict[str, str]:
        return dict(self.db.rows("SELECT path, blob FROM files WHERE blob NOTNULL"))

    def is_same_tree(self) -> bool:
        """Tell whether no other process has seen the work tree change since this one looked."""
        if not (held := self.scanned or self.seen):
            return True
        return held.head == self.meta("history")[0] and not self.changed_in(held)

    def changed_in(self, tree: Tree) -> set[str]:
        """Return the paths that another work tree has with other content, or that only one of the two has."""
        from sidegraph.worktree import differing

        if tree.digest == self.meta("digest"):
            return set()
        return differing(self.saved_blobs(), tree.files)

    def _is_visible(self, session: str | None, created: str | None) -> bool:
        """Tell whether the caller may see a private note. A session note is for one conversation and one day."""
        if self.public:
            return False
        return session is None or (session == self.workspace.session and (created or "") > clock.now(clock.DAY))
