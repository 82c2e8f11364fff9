"""HEAD's recent commits, with their files under today's names. Git is asked about each commit only once."""

import json
import os
import re
import time
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sidegraph import __version__
from sidegraph.database import Database
from sidegraph.errors import GitError
from sidegraph.git import ObjectReader, decode, encode
from sidegraph.index.core import STORE, Index
from sidegraph.index.tables import AMONG

MOST = 10_000
BULK = 20  # A commit of more files is a sweep, and says nothing about any one of them.

_SCHEMA = """
CREATE TABLE IF NOT EXISTS commits (id TEXT PRIMARY KEY, seconds, author, subject, body, changes);
CREATE TABLE IF NOT EXISTS hunks (blobs TEXT PRIMARY KEY, hunks)
"""
_BATCH = 1000
_LAST_SECOND = 2**33
_LONGEST_BODY = 4000
_MOST_LINES = 400
_MOST_BYTES = 1 << 20
_DESCRIBE = (
    *("diff-tree", "--stdin", "--always", "-r", "-z", "--no-abbrev", "--encoding=UTF-8"),
    "--format=%H%x00%at%x00%ae%x00%s%x00%b",
)
_CHANGE = re.compile(r"\n*:\d+ \d+ (\w+) (\w+) ([A-Z])\d*")


class Commit(NamedTuple):
    id: str
    seconds: int
    author: str
    subject: str
    body: str
    size: int
    """How many files it changed."""
    edits: dict[str, str]
    """The old and the new blob id of each file that it edited and that is still there, by today's path."""

    def cited(self) -> str:
        return f"{self.id[:8]} ({time.strftime('%Y-%m-%d', time.gmtime(self.seconds))}): {self.subject}"


class Hunk(NamedTuple):
    """Lines without their indentation."""

    removed: list[str]
    added: list[str]
    around: list[str]


class Log:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._db = Database(os.path.join(index.local, f"history-{__version__}.db"), _SCHEMA)
        self._reader = ObjectReader(index.git)
        self._unsaved: dict[str, str] = {}
        self._lacking = False

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()
        self._save("REPLACE INTO hunks VALUES (?, ?)", list(self._unsaved.items()))
        self._db.close()

    @cached_property
    def commits(self) -> list[Commit]:
        """Newest first, without merges, and without a first commit, which in a shallow clone is not really one."""
        tree = self._index.tree
        options = ("--no-merges", "--min-parents=1", "--date-order", f"--max-count={MOST}")
        ids = tree.git.text("rev-list", *options, tree.head, "--").split()
        rows = {row[0]: row for row in self._db.rows(f"SELECT * FROM commits WHERE id {AMONG}", json.dumps(ids))}
        missing = [commit for commit in ids if commit not in rows]
        for start in range(0, len(missing), _BATCH):
            self._index.progress("Reading history", start, len(missing))
            read = list(self._read(missing[start : start + _BATCH]))
            self._save("REPLACE INTO commits VALUES (?, ?, ?, ?, ?, ?)", read)
            rows |= {row[0]: row for row in read}
        today = {path: path for path in tree.files}
        found = []
        for *fields, packed in (rows[commit] for commit in ids if commit in rows):
            changes, edits = json.loads(packed), {}
            for old_path, path, blobs in changes:
                if path in today and old_path != path:
                    today.setdefault(old_path, today[path])
                if path in today and blobs:
                    edits[today[path]] = blobs
            found.append(Commit._make([*fields, len(changes), edits]))
        return found

    def notes(self) -> list[str]:
        """What limits the history that was read."""
        if self._index.git.shallow:
            return ["This clone is shallow, so older history is missing. `git fetch --unshallow` brings it."]
        if not self.commits:
            return ["This repository has only one commit, so there is no history to learn from yet."]
        if self._lacking:
            return ["This clone lacks some old versions of files, so reverts and repeated fixes may be missed."]
        return [f"Only the latest {MOST:,} commits were read."] * (len(self.commits) == MOST)

    def hunks(self, blobs: str) -> list[Hunk]:
        """Of one of a commit's edits. None for a rewrite, or where this clone lacks a version."""
        packed = self._unsaved.get(blobs) or self._db.value("SELECT hunks FROM hunks WHERE blobs = ?", blobs)
        if packed is None:
            old, new = map(self._reader.read, blobs.split())
            if old is None or new is None:
                self._lacking = True
                return []
            packed = self._unsaved[blobs] = json.dumps(_diff(old, new))
        return list(map(Hunk._make, json.loads(packed)))

    def _read(self, ids: list[str]) -> Iterator[tuple[object, ...]]:
        listing = encode("".join(f"{commit}\n" for commit in ids))
        try:
            output = self._index.git.run(*_DESCRIBE, "-M", "-l200", stdin=listing)
        except GitError:  # In a partial clone, only an exact rename can be found.
            output = self._index.git.run(*_DESCRIBE, "-M100%", stdin=listing)
        fields, at = decode(output).split("\0"), 0
        while at + 5 <= len(fields):
            commit, seconds, author, subject, body = fields[at : at + 5]
            changes, at = [], at + 5
            while at < len(fields) and (change := _CHANGE.fullmatch(fields[at])):
                old, new, status = change.groups()
                old_path, at = fields[at + 1], at + 2 + (status == "R")
                if not old_path.startswith(f"{STORE}/"):
                    changes.append((old_path, fields[at - 1], f"{old} {new}" if status in "MR" and old != new else ""))
            moment = min(max(int(seconds or 0), 0), _LAST_SECOND)
            yield commit.strip(), moment, author, subject[:300], body[:_LONGEST_BODY], json.dumps(changes)

    def _save(self, sql: str, rows: list[tuple[object, ...]]) -> None:
        if rows:
            self._db.write(lambda: self._db.many(sql, rows))


def _diff(old: bytes, new: bytes) -> list[Hunk]:
    import pygit2

    if max(len(old), len(new)) > _MOST_BYTES:
        return []
    patch = pygit2.Patch.create_from(old, new, context_lines=2)
    if sum(patch.line_stats[1:]) > _MOST_LINES:
        return []
    hunks = []
    for hunk in patch.hunks:
        lines = [(line.origin, decode(line.raw_content).strip()[:300]) for line in hunk.lines]
        hunks.append(Hunk._make([text for origin, text in lines if origin == side and text] for side in "-+ "))
    return hunks
