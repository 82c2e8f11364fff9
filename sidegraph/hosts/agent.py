"""What each agent has been told and has done. Every hook call is a new process, so it is kept in SQLite."""

import json
import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from sidegraph.database import Database
from sidegraph.hosts.host import Event, Reply
from sidegraph.hosts.touch import Touch
from sidegraph.index.reader import Index
from sidegraph.model.clock import DAY

if TYPE_CHECKING:
    from sidegraph.hosts.cues import Cues

SHOWN = "shown"
"""The agent got at least the record's title, so it is not pushed again."""
KNOWN = "known"
"""The agent got the record's text uncut, so it guards no edit."""
PARTIAL = "partial"
"""The agent was told that a silence may hide records, as anchors are still to be followed. It marks no record."""
FIRED = "fired"
"""A trigger has spoken on this occasion, such as a match in one file."""
OVERRIDDEN = "overridden"
"""The agent ran a command in spite of the record."""
OWED = "owed"
"""The agent was told, as it was about to stop, that the record asks for more."""
UNBRIEFED = "unbriefed"
"""The agent may have lost the start text, and its host sends no new start. It marks no record."""
_STRETCH = "stretch"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (
    agent TEXT, mark TEXT, record TEXT, at REAL, PRIMARY KEY (agent, mark, record)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS parts (agent TEXT, record TEXT, at REAL);
CREATE TABLE IF NOT EXISTS answered (event INTEGER PRIMARY KEY, source TEXT, at REAL);
CREATE TABLE IF NOT EXISTS briefs (session TEXT, call TEXT, records TEXT, at REAL, UNIQUE (session, call));
CREATE TABLE IF NOT EXISTS edits (
    session TEXT, call TEXT, path TEXT, at REAL, PRIMARY KEY (session, call, path)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS texts (session TEXT, owner TEXT, path TEXT, text TEXT, until REAL);
CREATE INDEX IF NOT EXISTS texts_owner ON texts (owner);
CREATE INDEX IF NOT EXISTS texts_until ON texts (until);
CREATE TABLE IF NOT EXISTS reminders (session TEXT PRIMARY KEY, head TEXT, at REAL) WITHOUT ROWID
"""
_TABLES = ("marks", "parts", "answered", "briefs", "edits", "reminders")
_KEPT_SECONDS = 14 * DAY
_SAME_EVENT_SECONDS = 120
_REMINDER_FILES = 3
_REMINDER_EDITS = 5
_AGAIN_SECONDS = 30 * 60
_AGAIN_COMMITS = 10


class Agent:
    """The main agent of a conversation, or one of its subagents, at one event in one work tree."""

    def __init__(self, index: Index, event: Event, touches: list[Touch]) -> None:
        self.index, self.event, self.touches = index, event, touches
        self.db = Database(os.path.join(index.workspace.local, "agents-3.db"), _SCHEMA)
        self.name = f"{event.session}/{event.subagent}"

    def close(self) -> None:
        self.db.close()

    @property
    def remembers(self) -> bool:
        """Tell whether marks last. In a read-only checkout they do not, so a denial would be repeated for ever."""
        return self.db.path != ":memory:"

    @cached_property
    def cues(self) -> "Cues":
        from sidegraph.hosts import cues

        return cues.saved(self.index.workspace) or cues.gathered(self.index)

    def once(self, hook: Callable[["Agent"], Reply], registration: str, checksum: int) -> Reply | None:
        """Run a hook under a lock, as hosts call in parallel. Return None if another registration has answered."""

        def work() -> Reply | None:
            now = time.time()
            sql = "SELECT 1 FROM answered WHERE event = ? AND source != ? AND at > ?"
            if self.db.value(sql, checksum, registration, now - _SAME_EVENT_SECONDS):
                return None
            if (reply := hook(self)).text:
                self.db.rows("REPLACE INTO answered VALUES (?, ?, ?)", checksum, registration, now)
            return reply

        return self.db.write(work)

    def marked(self, mark: str) -> set[str]:
        return set(self.db.column("SELECT record FROM marks WHERE agent = ? AND mark = ?", self.name, mark))

    def mark(self, mark: str, records: Iterable[str]) -> None:
        self.db.many("REPLACE INTO marks VALUES (?, ?, ?, ?)", [(self.name, mark, r, time.time()) for r in records])

    def marked_at(self, mark: str) -> float | None:
        """Return when a mark was last set."""
        return self.db.value("SELECT max(at) FROM marks WHERE agent = ? AND mark = ?", self.name, mark) or None

    def unmark(self, mark: str, records: Iterable[str]) -> None:
        sql = "DELETE FROM marks WHERE agent = ? AND mark = ? AND record = ?"
        self.db.many(sql, [(self.name, mark, record) for record in records])

    def keep_texts(self, owner: str, texts: Mapping[str, str], seconds: float = _KEPT_SECONDS) -> None:
        """Keep files' texts by path, in the place of those that this conversation had kept for `owner`."""
        session, now = self.event.session, time.time()
        self.db.rows("DELETE FROM texts WHERE (owner = ? AND session = ?) OR until < ?", owner, session, now)
        rows = [(session, owner, path, text, now + seconds) for path, text in texts.items()]
        self.db.many("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", rows)

    def kept_texts(self, owner: str) -> dict[str, str]:
        sql = "SELECT path, text FROM texts WHERE owner = ? AND session = ?"
        return dict(self.db.rows(sql, owner, self.event.session))

    def forget(self) -> None:
        """Forget what the agent was given, as its context was emptied, and sweep out old conversations."""
        self.db.rows("DELETE FROM marks WHERE agent = ?", self.name)
        self.db.rows("DELETE FROM parts WHERE agent = ?", self.name)
        self.mark(_STRETCH, [str(self.event.stretch)])
        for table in _TABLES:
            self.db.rows(f"DELETE FROM {table} WHERE at < ?", time.time() - _KEPT_SECONDS)

    def lose_context(self) -> None:
        """Forget what the agent was given, and note that it is owed the start text."""
        self.forget()
        self.mark(UNBRIEFED, [""])

    def expire(self) -> None:
        """Forget what the agent was given in an earlier stretch of its conversation."""
        if self.event.stretch and str(self.event.stretch) not in self.marked(_STRETCH):
            self.lose_context()

    def learn(self, records: Collection[str]) -> None:
        self.mark(SHOWN, records)
        self.mark(KNOWN, records)

    def parts_given(self, record: str) -> int:
        """Return how many denials have each given a part of a record that is too long for one."""
        return int(self.db.value("SELECT count(*) FROM parts WHERE agent = ? AND record = ?", self.name, record))

    def count_part(self, record: str) -> None:
        self.db.rows("INSERT INTO parts VALUES (?, ?, ?)", self.name, record, time.time())

    def send_task(self, records: list[str]) -> None:
        row = (self.event.session, self.event.call, json.dumps(records), time.time())
        self.db.rows("REPLACE INTO briefs VALUES (?, ?, ?, ?)", *row)

    def receive_task(self) -> None:
        """Credit a new subagent with what is in every task under way, since no event ties it to its own."""
        sql = "SELECT rowid, records FROM briefs WHERE session = ? AND at > ?"
        if pending := self.db.rows(sql, self.event.session, time.time() - _SAME_EVENT_SECONDS):
            shared = sorted(set.intersection(*(set(json.loads(records)) for _, records in pending)))
            self.learn(shared)
            self.db.rows("DELETE FROM briefs WHERE rowid = ?", pending[0][0])
            self.db.rows("UPDATE briefs SET records = ? WHERE session = ?", json.dumps(shared), self.event.session)

    def count_edits(self, paths: Iterable[str]) -> None:
        rows = [(self.event.session, self.event.call, path, time.time()) for path in paths]
        self.db.many("REPLACE INTO edits VALUES (?, ?, ?, ?)", rows)

    def clear_edits(self) -> None:
        self.db.rows("DELETE FROM edits WHERE session = ?", self.event.session)

    def take_reminder(self) -> bool:
        """Tell whether to ask what was learned. That is written down first, so a stretch of work is asked once."""
        session = self.event.session
        [(files, edits)] = self.db.rows("SELECT count(DISTINCT path), count(*) FROM edits WHERE session = ?", session)
        if files < _REMINDER_FILES and edits < _REMINDER_EDITS:
            return False
        git = self.index.workspace.git
        for head, at in self.db.rows("SELECT head, at FROM reminders WHERE session = ?", session):
            if time.time() - at < _AGAIN_SECONDS:
                return False
            if int(git.text("rev-list", "--count", f"{head}..HEAD", "--", check=False) or 0) < _AGAIN_COMMITS:
                return False
        self.db.rows("REPLACE INTO reminders VALUES (?, ?, ?)", session, git.commit("HEAD"), time.time())
        self.clear_edits()
        return True
