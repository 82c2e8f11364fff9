"""The database of HEAD's recent commits, and filling it. Git is asked about each commit only once.

A message is scanned for secrets whole, before it is cut or kept. Run as a program, this reads in the background.
"""

import contextlib
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from sidegraph import __version__
from sidegraph.database import AMONG, MEMORY, Database
from sidegraph.errors import GitError
from sidegraph.index.messages import revert_claim
from sidegraph.model.paths import STORE
from sidegraph.workspace import Workspace

MOST = 10_000

_NAME = f"history-{__version__}-4.db"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS commits (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, seconds, size, claim, is_first, subject, body);
CREATE TABLE IF NOT EXISTS changes (number INTEGER, old_path, path, old, new, PRIMARY KEY (number, path)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS changes_path ON changes (path);
CREATE TABLE IF NOT EXISTS reachable (number INTEGER PRIMARY KEY, position INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (subject, body, content = '', tokenize = 'porter unicode61');
CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, answer) WITHOUT ROWID
"""
_BATCH = 500
_QUICK = 100  # So many commits are read in about the time that a hook takes to start.
_RETRY_SECONDS = 300
_LAST_SECOND = 2**33
_LONGEST_BODY = 4000
_DESCRIBE = (
    *("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--no-abbrev", "--encoding=UTF-8"),
    "--format=%H%x00%P%x00%at%x00%s%x00%b",
)


class Change(NamedTuple):
    """One file of a commit. A file that came or went has no blob id on one side."""

    old_path: str
    path: str
    old: str
    new: str


class _Described(NamedTuple):
    id: str
    seconds: int
    is_first: bool
    subject: str
    body: str
    changes: list[Change]


class CommitTables:
    def __init__(self, workspace: Workspace, head: str, shallow: str, *, wait: bool) -> None:
        """Open the tables. `shallow` is empty in a whole clone, and changes when a shallow one is deepened."""
        self._workspace, self._head, self._shallow, self._wait = workspace, head, shallow, wait
        self.db = Database(os.path.join(workspace.local, _NAME), _SCHEMA, self.catch_up)

    def get(self, question: str) -> Any:
        return json.loads(self.db.value("SELECT answer FROM answers WHERE question = ?", question) or "null")

    def put(self, question: str, answer: object) -> None:
        self.db.rows("REPLACE INTO answers VALUES (?, ?)", question, json.dumps(answer))

    def catch_up(self) -> bool:
        """Make the tables those of HEAD, and tell whether they are. Unless it may wait, long work is left running."""
        known, wait = self.get("head"), self._wait
        if wait and self.get("lacking"):
            known = None
        if known == [self._head, self._shallow]:
            return True
        if not wait and time.time() - (self.get("started") or 0) < _RETRY_SECONDS:
            return False
        if known and known[1] == self._shallow and self._step_from(known[0]):
            return True
        ids = self._list(MOST if wait else _QUICK + 1, self._head)
        if not wait and len(ids) > _QUICK:
            self._start_background()
            return False
        self._remove_unscanned()
        self.put("lacking", False)
        self._read(ids)
        self.db.write(partial(self._reach, ids, None))
        return True

    def _step_from(self, earlier: str) -> bool:
        """Follow a short move of HEAD, and tell whether it was one."""
        try:
            moved = self._list(_QUICK + 1, "--left-right", f"{earlier}...{self._head}")
        except GitError:  # The earlier commit was pruned.
            return False
        if len(moved) > _QUICK:
            return False
        came, went = ([each[1:] for each in moved if each[0] == side] for side in "><")
        self._read(came)

        def step() -> None:
            if self.get("head") == [earlier, self._shallow]:
                self._reach(came, went)

        self.db.write(step)
        return True

    def _list(self, most: int, *revisions: str) -> list[str]:
        """Return commits, newest first, without merges. The oldest of a shallow clone only seem to add every file."""
        options = ("--no-merges", f"--min-parents={int(bool(self._shallow))}", f"--max-count={most}")
        listing = partial(self._workspace.git.text, "rev-list", *options)
        ids = listing(*revisions, "--").split() if most < MOST else []
        return ids if len(ids) == most else listing("--date-order", *revisions, "--").split()  # Sorting walks them all.

    def _reach(self, came: list[str], went: list[str] | None) -> None:
        """Put the commits that came above the others, and take out those that went, or else all others."""
        if went is None:
            self.db.rows("DELETE FROM reachable")
        else:
            sql = f"DELETE FROM reachable WHERE number IN (SELECT number FROM commits WHERE id {AMONG})"
            self.db.rows(sql, json.dumps(went))
        top = self.db.value("SELECT max(position) FROM reachable") or 0
        self.db.many(
            "REPLACE INTO reachable SELECT number, ? FROM commits WHERE id = ?", enumerate(came[::-1], top + 1)
        )
        self.put("head", [self._head, self._shallow])
        self.put("started", 0)

    def _read(self, ids: list[str]) -> None:
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            known = set(self.db.column(f"SELECT id FROM commits WHERE id {AMONG}", json.dumps(batch)))
            if missing := [commit for commit in batch if commit not in known]:
                self._workspace.progress("Reading history", start, len(ids))
                self.db.write(partial(self._save, self._describe(missing)))

    def _describe(self, ids: list[str]) -> list[_Described]:
        run = partial(self._workspace.git.run, *_DESCRIBE, stdin="".join(f"{commit}\n" for commit in ids).encode())
        try:
            return list(_parse(run("-M", "-l200")))
        except GitError:  # A partial clone can find only exact renames, and git stops at a tree that it lacks.
            found = list(_parse(run("-M100%", check=False)))
        if len(found) == len(ids):
            return found
        self.put("lacking", True)
        return found[:-1]

    def _save(self, commits: list[_Described]) -> None:
        for id, seconds, is_first, subject, body, changes in commits:
            if not self.db.value("SELECT 1 FROM commits WHERE id = ?", id):  # Another process may have come first.
                facts = {"seconds": seconds, "size": len(changes), "claim": revert_claim(subject, body)}
                number = self.db.insert("commits", id=id, is_first=is_first, subject=subject, body=body, **facts)
                self.db.many("REPLACE INTO changes VALUES (?, ?, ?, ?, ?)", [(number, *each) for each in changes])
                self.db.insert("words", rowid=number, subject=subject, body=body)

    def _start_background(self) -> None:
        import subprocess

        self.put("started", time.time())
        if self.db.path != MEMORY:
            command = [sys.executable, "-P", "-m", __name__, self._workspace.root, self._head, self._shallow]
            none = subprocess.DEVNULL
            with contextlib.suppress(OSError):
                subprocess.Popen(command, stdin=none, stdout=none, stderr=none, start_new_session=True)

    def _remove_unscanned(self) -> None:
        """Delete the databases of earlier versions, which may hold secrets from old commits."""
        from pathlib import Path

        for earlier in Path(self._workspace.local).glob("history-*-[123].db*"):
            earlier.unlink(missing_ok=True)


def _parse(output: bytes) -> Iterator[_Described]:
    from sidegraph.store.redact import redact

    header = re.compile(r"\n*:\d+ \d+ (?:0+|(\w+)) (?:0+|(\w+)) ([A-Z])\d*")
    fields, at = output.decode(errors="replace").split("\0"), 0
    while at + 5 <= len(fields):
        commit, parents, seconds, subject, body = fields[at : at + 5]
        changes, at = [], at + 5
        while at + 2 < len(fields) and (change := header.fullmatch(fields[at])):
            old, new, status = change.groups("")
            old_path, at = fields[at + 1], at + 2 + (status == "R")
            if not old_path.startswith(f"{STORE}/"):
                changes.append(Change(old_path, fields[at - 1], old, new))
        moment = min(max(int(seconds or 0), 0), _LAST_SECOND)
        subject, _, body = redact(f"{subject}\n{body}").partition("\n")
        yield _Described(commit.strip(), moment, not parents, subject[:300], body[:_LONGEST_BODY], changes)


if __name__ == "__main__":
    CommitTables(Workspace(sys.argv[1]), sys.argv[2], sys.argv[3], wait=True).catch_up()
