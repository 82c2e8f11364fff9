"""Which repository a path belongs to. A repository with no store is left as it is."""

import os

from sidegraph.hosts.touch import Touch
from sidegraph.index.core import STORE, find_root


def store_root(path: str) -> str | None:
    root = find_root(path)
    return root if root and os.path.isdir(os.path.join(root, STORE)) else None


def by_root(touches: list[Touch]) -> dict[str, list[Touch]]:
    """With paths from the root, and edits first. An agent may work in another work tree than the one it started in."""
    found: dict[str, list[Touch]] = {}
    for touch in sorted(touches, key=lambda touch: not touch.edits):
        if touch.path.isprintable() and (root := store_root(full := os.path.realpath(touch.path))):
            path = full[len(root) :].replace(os.sep, "/").lstrip("/")
            found.setdefault(root, []).append(touch._replace(path=path))
    return found


def edits_store(touch: Touch) -> bool:
    return touch.edits and touch.path.partition("/")[0].lower() == STORE
