"""What git remembers of the store."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sidegraph.git import Git, ObjectReader
from sidegraph.index.reader import Index
from sidegraph.model.paths import STORE
from sidegraph.store.entry import MAX_BYTES, Entry, named_id, parse
from sidegraph.store.files import SECTIONS

FOLDERS = ("--", *(f"{STORE}/{section}" for section in SECTIONS))
_STORED = re.compile(rf"{re.escape(STORE)}/({'|'.join(SECTIONS)})/([\w-]+/){{0,4}}[\w-]+\.json")


class Version(NamedTuple):
    path: str
    content: bytes
    entry: Entry
    commit: str


def changed(index: Index, base: str, kinds: str) -> list[str]:
    """Return the stored files that differ from the commit `base` in one of git's `--diff-filter` kinds."""
    # Given the store's folders, git takes quadratic time, so it is asked about every file.
    paths = index.workspace.git.fields(
        "diff", "--name-only", "-z", "--no-renames", f"--diff-filter={kinds}", base, "--"
    )
    folders = tuple(f"{STORE}/{section}/" for section in SECTIONS)
    return [path for path in paths if path.startswith(folders)]


def versions(index: Index, places: Iterable[tuple[str, str]], git: Git | None = None) -> list[Version]:
    """Return the sound ones among stored files at some commits, each given as commit and path."""
    found = []
    with contextlib.closing(ObjectReader(git or index.workspace.git)) as objects:
        for commit, path in places:
            if _STORED.fullmatch(path) and (content := objects.read(f"{commit}:{path}", MAX_BYTES)):
                entry = parse(path.split("/")[1], os.path.basename(path), content)
                found += [] if entry.fault else [Version(path, content, entry, commit)]
    return found


def original(index: Index, path: str) -> Version | None:
    """Return the latest committed version of a file that matches its name."""
    commits = index.workspace.git.text("rev-list", "HEAD", "--", f":(literal){path}", check=False).split()
    return next(iter(versions(index, [(commit, path) for commit in commits])), None)


def logged(index: Index, kinds: str, *revisions: str) -> Iterator[tuple[str, str]]:
    """Yield the commit and the path of each change to a stored file, of one of git's `--diff-filter` kinds."""
    options = ("--format=%H", "--name-only", "--no-renames", "--root", f"--diff-filter={kinds}")
    # A partial clone may lack old trees.
    log = index.workspace.git.text("log", *options, *revisions, *FOLDERS, check=False)
    commit = ""
    for line in filter(None, log.split("\n")):
        if line.startswith(STORE):
            yield commit, line
        else:
            commit = line


def removed(index: Index) -> list[Version]:
    """Return the stored files that HEAD's history has and the work tree lacks, as after a revert."""
    places = [("HEAD", path) for path in changed(index, "HEAD", "D")]
    places += [(f"{commit}^", path) for commit, path in logged(index, "D", "HEAD")]
    present = index.entries.ids_with_sources()
    gone = [(at, path) for at, path in places if named_id(os.path.basename(path)) not in present]
    latest = {version.path: version for version in reversed(versions(index, gone))}
    return [
        version
        for path, version in sorted(latest.items())
        if not os.path.lexists(os.path.join(index.workspace.root, path)) and not refiled(index, version)
    ]


def refiled(index: Index, version: Version) -> bool:
    """Tell whether it was a draft that someone edited by hand, and is now filed under its new hash."""
    created = (version.entry.body or {}).get("created")
    if not created or index.entries.events_naming(version.entry.id):
        return False
    paths = [file.path for file in index.entries.created_at(created)]
    # A record that was there beside it only shares its millisecond.
    then = [f"{version.commit}:{index.workspace.shown_path(path)}" for path in paths]
    return len(index.workspace.git.blobs(then)) < len(then)
