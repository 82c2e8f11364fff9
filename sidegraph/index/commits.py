"""HEAD's recent commits, and what they did to each file. The tool hook loads this module for every edit."""

import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from sidegraph.database import AMONG
from sidegraph.index.commit_tables import MOST, Change, CommitTables
from sidegraph.index.reader import Index
from sidegraph.index.words import terms

if TYPE_CHECKING:
    from sidegraph.git import ObjectReader
    from sidegraph.index.hunks import Hunk, Replacement

T = TypeVar("T")

BULK = 20  # A commit of more files is a sweep, and says nothing about any one of them.

_COLUMNS = "id, seconds, subject, body, size, claim, position"
_COMMITS = "commits JOIN reachable USING (number)"


class Commit(NamedTuple):
    id: str
    seconds: int
    subject: str
    body: str
    size: int
    """How many files it changed."""
    claim: int
    """How plainly it says that it is a revert, as a `messages.Claim`."""
    position: int
    """Higher for later commits."""
    edits: dict[str, str]
    """The old and the new blob id of each file that it edited and that is still there, by today's path.
    Only `Log.commits` fills it in."""

    @property
    def date(self) -> str:
        return time.strftime("%Y-%m-%d", time.gmtime(self.seconds))

    def cited(self) -> str:
        return f"{self.id[:8]} ({self.date}): {self.subject}"


class Revision(NamedTuple):
    """What one commit did to one file."""

    commit: Commit
    change: Change

    @property
    def blobs(self) -> str:
        return f"{self.change.old} {self.change.new}"


class Log:
    def __init__(self, index: Index, *, wait: bool = True) -> None:
        """Open the history. Without `wait`, it may be empty or lag while a background process reads it."""
        self._index = index
        self._tables = CommitTables(index.workspace, *index.files.head(), wait=wait)
        self._db = self._tables.db
        self._unsaved: dict[str, str] = {}
        self._lacking = False

    def __enter__(self) -> "Log":
        self.is_read = self._tables.catch_up()
        return self

    def __exit__(self, *_: object) -> None:
        if "_reader" in self.__dict__:
            self._reader.close()
        if self._unsaved:
            self._db.write(lambda: self._db.many("REPLACE INTO answers VALUES (?, ?)", self._unsaved.items()))
        self._db.close()

    @cached_property
    def commits(self) -> list[Commit]:
        """Return the commits, newest first, without merges or a first commit."""
        changes = defaultdict(list)
        for number, *change in self._db.rows("SELECT * FROM changes"):
            changes[number].append(change)
        today, found = {path: path for path in self._index.tree.files}, []
        sql = f"SELECT number, {_COLUMNS} FROM {_COMMITS} WHERE NOT is_first ORDER BY position DESC LIMIT {MOST}"
        for number, *columns in self._db.rows(sql):
            found.append(commit := Commit._make([*columns, {}]))
            for old_path, path, old, new in changes[number]:
                if path in today:
                    today[old_path] = today[path]  # A later file of that name has no claim to the earlier commits.
                    if old and new and old != new:
                        commit.edits[today[path]] = f"{old} {new}"
        return found

    def revisions(self, path: str, before: int = sys.maxsize) -> list[Revision]:
        """Return what the commits below a position did to a file, newest first, also under its earlier names."""
        sql = (
            f"SELECT {_COLUMNS}, old_path, path, old, new FROM changes JOIN commits USING (number) "
            "JOIN reachable USING (number) WHERE path = ? AND position < ? ORDER BY position DESC"
        )
        found: list[Revision] = []
        while True:
            for row in self._db.rows(sql, path, before):
                found.append(Revision(Commit._make([*row[:-4], {}]), Change._make(row[-4:])))
                if found[-1].change.old_path != path:
                    path, before = found[-1].change.old_path, found[-1].commit.position
                    break
            else:
                return found

    def may_have_reverts(self, path: str) -> bool:
        """Tell whether a revert changed this file, or may have under an earlier name."""
        sql = "SELECT 1 FROM changes JOIN commits USING (number) WHERE path = ? AND (claim OR old_path != path) LIMIT 1"
        return bool(self._db.value(sql, path)) and any(each.commit.claim for each in self.revisions(path))

    def changes(self, commit: Commit) -> list[Change]:
        sql = "SELECT old_path, path, old, new FROM changes JOIN commits USING (number) WHERE id = ?"
        return list(map(Change._make, self._db.rows(sql, commit.id)))

    def matching(self, query: str, limit: int) -> list[Commit]:
        """Return the commits whose messages have at least two thirds of the words, those with the most first."""
        if not (wanted := terms(query)):
            return []
        sql = "SELECT number FROM words CROSS JOIN reachable ON number = words.rowid WHERE words MATCH ?"
        held = Counter(number for term in wanted for number in self._db.column(sql, term))
        enough = json.dumps([number for number, found in held.items() if 3 * found >= 2 * len(wanted)])
        sql = f"SELECT rowid FROM words WHERE words MATCH ? AND +rowid {AMONG} ORDER BY bm25(words, 3, 1)"
        best = sorted(self._db.column(sql, " OR ".join(wanted), enough), key=lambda number: -held[number])
        sql = f"SELECT {_COLUMNS} FROM {_COMMITS} WHERE number = ?"
        return [Commit._make([*row, {}]) for number in best[:limit] for row in self._db.rows(sql, number)]

    def gaps(self) -> list[str]:
        """Say what history could not be read."""
        if not self.is_read:
            return ["The repository's history is still being read, so commits may be missing."]
        if self._index.files.head()[1]:
            return ["This clone is shallow, so older history is missing. `git fetch --unshallow` brings it."]
        if self._lacking or self._tables.get("lacking"):
            return ["This clone lacks some old versions of files, so part of its history could not be read."]
        return []

    def limit_notes(self) -> list[str]:
        """Say so if the oldest commits were left out."""
        is_cut = self._db.value("SELECT count(*) FROM reachable") >= MOST
        return [f"Only the latest {MOST:,} commits were read."] if is_cut else []

    def notes(self) -> list[str]:
        """Say what limits the history that was read."""
        if not (self.gaps() or self.commits):
            return ["This repository has only one commit, so there is no history to learn from yet."]
        return self.gaps() or self.limit_notes()

    def hunks(self, blobs: str) -> "list[Hunk]":
        """Return the hunks of an edit. There are none for a rewrite, or where this clone lacks a version."""
        from sidegraph.index.hunks import Hunk, Line, hunks

        found = self.remembered(blobs, lambda: hunks(*map(self.blob, blobs.split(" "))))
        return [Hunk._make(list(map(Line._make, side)) for side in hunk) for hunk in found or ()]

    def replacements(
        self, old: str, new: str, read: Callable[[str], bytes] | None = None
    ) -> "list[Replacement] | None":
        """Return where two blobs differ, or None where this clone lacks one. `read` takes the place of `blob`."""
        from sidegraph.index.hunks import Replacement, replacements

        found = self.remembered(f"lines {old} {new}", lambda: replacements(*map(read or self.blob, (old, new))))
        return None if found is None else list(map(Replacement._make, found))

    def first_with(self, line: str, edits: list[str]) -> int | None:
        """Return which of a file's edits, newest first, wrote the line. It bisects, where `git blame` reads all."""
        from bisect import bisect_left

        from sidegraph.model.identity import digest

        def search() -> int | None:
            wanted = line.encode(errors="replace")
            at = bisect_left(edits, True, key=lambda blobs: wanted not in self.blob(blobs.split()[0]))
            return at if at < len(edits) and wanted in self.blob(edits[at].split()[1]) else None

        return self.remembered(digest([line, edits]), search)

    def remembered(self, question: str, work: Callable[[], T]) -> T | None:
        """Return the cached result of `work`, as JSON gives it back, or None where this clone lacks what it reads."""
        packed = self._unsaved.get(question) or self._db.value(
            "SELECT answer FROM answers WHERE question = ?", question
        )
        if packed is None:
            try:
                packed = json.dumps(work())
            except _Missing:
                self._lacking = True
                return None
            if not self._lacking:  # Else it may rest on an inner result that is missing.
                self._unsaved[question] = packed
        answer: T = json.loads(packed)
        return answer

    def blob(self, blob: str) -> bytes:
        """Return a version of a file, to work that runs inside `remembered`. No id stands for an empty file."""
        content = self._reader.read(blob) if blob else b""
        if content is None:
            raise _Missing
        return content

    @cached_property
    def _reader(self) -> "ObjectReader":
        from sidegraph.git import ObjectReader

        return ObjectReader(self._index.workspace.git)


def start_reading(index: Index) -> None:
    """Read a short history now, or have a long one read in the background, so that it is there when it is needed."""
    with Log(index, wait=False):
        pass


class _Missing(Exception):
    """This clone lacks a version of a file."""
