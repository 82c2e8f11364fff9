"""What git remembers of the store."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from sidegraph.index.core import STORE, Index
from sidegraph.store.entry import MAX_BYTES, Entry, named_id, parse
from sidegraph.store.files import SECTIONS

FOLDERS = ("--", *(f"{STORE}/{section}" for section in SECTIONS))


class Version(NamedTuple):
    path: str
    content: bytes
    entry: Entry


def changed(index: Index, base: str, kinds: str) -> list[str]:
    """The stored files that differ from the commit `base` in one of git's `--diff-filter` kinds."""
    return index.git.fields("diff", "--name-only", "-z", "--no-renames", f"--diff-filter={kinds}", base, *FOLDERS)


def versions(index: Index, places: Iterable[tuple[str, str]]) -> list[Version]:
    """The sound ones among stored files at some commits, each given as commit and path."""
    found = []
    for name, content in index.git.blobs(f"{commit}:{path}" for commit, path in places if _is_stored(path)).items():
        path = name.partition(":")[2]
        entry = parse(path.split("/")[1], os.path.basename(path), content[:MAX_BYTES])
        found += [] if entry.fault else [Version(path, content, entry)]
    return found


def original(index: Index, path: str) -> Version | None:
    """The latest committed version of a file that matches its name."""
    commits = index.git.text("rev-list", "HEAD", "--", f":(literal){path}").split()
    return next(iter(versions(index, [(commit, path) for commit in commits])), None)


def removed(index: Index) -> list[Version]:
    """Stored files that HEAD's history has and the work tree lacks, as after a revert."""
    places, commit = [("HEAD", path) for path in changed(index, "HEAD", "D")], ""
    log = index.git.text("log", "--format=%H", "--name-only", "--no-renames", "--diff-filter=D", "HEAD", *FOLDERS)
    for line in filter(None, log.split("\n")):
        if line.startswith(STORE):
            places.append((f"{commit}^", line))
        else:
            commit = line
    present = set(index.db.column("SELECT id FROM entries"))
    gone = [(at, path) for at, path in places if named_id(os.path.basename(path)) not in present]
    latest = {version.path: version for version in reversed(versions(index, gone))}
    return [
        version
        for path, version in sorted(latest.items())
        if not os.path.lexists(os.path.join(index.root, path)) and not refiled(index, version)
    ]


def refiled(index: Index, version: Version) -> bool:
    """It was a draft that someone edited by hand, and it is now filed under its new hash."""
    created = (version.entry.body or {}).get("created")
    if not created or index.db.value("SELECT 1 FROM links WHERE other = ? AND section = 'events'", version.entry.id):
        return False
    return bool(index.db.value("SELECT 1 FROM records WHERE created = ?", created))


def _is_stored(path: str) -> bool:
    return path.isprintable() and ".." not in path.split("/") and bool(named_id(os.path.basename(path)))
