"""One work tree as one request sees it: its root, its git, its stores, and the caller's folder and conversation."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from sidegraph.errors import SidegraphError
from sidegraph.model.paths import STORE
from sidegraph.store.local import local_folder

if TYPE_CHECKING:
    from sidegraph.git import Git
    from sidegraph.model.terms import Scope
    from sidegraph.store.files import Store

Progress = Callable[[str, int, int], None]
"""Takes what is being done, how much is done, and the total."""

ERROR_LOG = "errors.log"


def find_root(start: str) -> str | None:
    """Return the work tree that holds `start`. It does without git, which a hook has no time to run."""
    folder = os.path.realpath(start)
    while not os.path.lexists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder


def store_root(path: str) -> str | None:
    """Return the work tree that holds a path, if it has a store. Any other is left as it is."""
    root = find_root(path)
    return root if root and os.path.isdir(os.path.join(root, STORE)) else None


class Workspace:
    def __init__(self, start: str = ".", session: str = "", progress: Progress | None = None) -> None:
        """Find the work tree around `start`. `session` names the agent's conversation, if the caller is in one."""
        root = find_root(start)
        if root is None:
            raise SidegraphError(f"{os.path.abspath(start)} is not in a git work tree. Go to one, or run `git init`.")
        if root.encode(errors="replace").decode() != root:
            raise SidegraphError(f"The path {root!r} is not UTF-8, so it cannot be indexed. Rename that folder.")
        self.root = root
        self.cwd = os.path.realpath(start)
        self.folder = os.path.join(root, STORE)
        self.had_store = os.path.lexists(self.folder)
        self.session = "".join(letter for letter in session if letter.isalnum())[:100]
        self.progress: Progress = progress or (lambda *_: None)

    @cached_property
    def local(self) -> str:
        """The folder for this work tree's disposable files."""
        return local_folder(self.folder)

    @cached_property
    def git(self) -> Git:
        from sidegraph.git import Git

        return Git(self.root)

    def store(self, scope: Scope) -> Store:
        """Return the store that a scope's records are written to."""
        from sidegraph.store import private
        from sidegraph.store.files import Store

        if scope == "personal":
            return private.store_to_write(self.git)
        if scope == "global":
            return private.global_store()
        return Store({"project": self.folder, "session": os.path.join(self.local, "session")}[scope], scope)

    def relative(self, typed: str) -> str | None:
        """Return a path as a person typed it from the root, or None if it lies outside.

        A relative path counts from the current folder if it exists there, and else from the root.
        """
        path = typed.replace("\\", "/")
        full = os.path.join(self.cwd, path)
        if not os.path.lexists(full) and not path.startswith("../"):
            full = os.path.join(self.root, path)
        full = os.path.realpath(full)
        if full == self.root:
            return ""
        inside = full.startswith(os.path.join(self.root, ""))
        return full[len(self.root) :].replace(os.sep, "/").lstrip("/") if inside else None

    def shown_path(self, absolute: str) -> str:
        """Return a path for a message: from the root if it lies inside, and with forward slashes."""
        return absolute.removeprefix(self.root + os.sep).replace(os.sep, "/")
