"""A disposable SQLite file that heals itself: damaged, it starts again; unwritable, it lives in memory."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from sidegraph.errors import SidegraphError

T = TypeVar("T")
Row = tuple[Any, ...]

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_WAIT_SECONDS = 120


class Database:
    """It uses the rollback journal, since WAL fails on WSL and network mounts. The schema's version is in `path`."""

    def __init__(self, path: str, schema: str, refill: Callable[[], object] = lambda: None) -> None:
        """`refill` puts the content back after the database had to start again."""
        self.path = path
        self._schema = schema
        self._refill = refill
        self._connection: sqlite3.Connection | None = None
        self._writing = False

    def rows(self, sql: str, *args: object) -> list[Any]:
        try:
            return self._open().execute(sql, args).fetchall()
        except sqlite3.DatabaseError as error:
            if self._writing:
                raise
            self._recover(error)
            return self._open().execute(sql, args).fetchall()

    def value(self, sql: str, *args: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *args)
        return rows[0][0] if rows else None

    def column(self, sql: str, *args: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *args)]

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """For use inside `write`."""
        self._open().executemany(sql, rows)

    def write(self, work: Callable[[], T]) -> T:
        """Run `work` in one transaction, which is also a lock against other processes. Calls may nest."""
        if self._writing:
            return work()
        try:
            result = self._transact(work)
        except sqlite3.DatabaseError as error:
            self._recover(error)
            result = self._transact(work)
        try:
            self._open().commit()
        except sqlite3.DatabaseError as error:  # `work` may have written files, so it must not run again.
            self._recover(error)
        return result

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def discard(self) -> None:
        self.close()
        for path in (self.path + "-journal", self.path):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)

    def _transact(self, work: Callable[[], T]) -> T:
        connection = self._open()
        connection.execute("BEGIN IMMEDIATE")
        self._writing = True
        try:
            return work()
        except BaseException:
            self.close()
            raise
        finally:
            self._writing = False

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            self._connection.execute("PRAGMA synchronous = OFF")
            if not self._connection.execute("PRAGMA user_version").fetchone()[0]:
                # Every statement of a schema says IF NOT EXISTS, since two processes may get here together.
                self._connection.executescript(f"BEGIN IMMEDIATE; {self._schema}; PRAGMA user_version = 1; COMMIT")
        return self._connection

    def _recover(self, error: sqlite3.DatabaseError) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise SidegraphError(f"Another process has kept {self.path} locked for minutes. Try again.") from None
        if "no such module: fts5" in str(error):
            raise SidegraphError("This Python's SQLite lacks FTS5. Use another build of Python.") from None
        self.close()
        if code in _DAMAGED or "no such" in str(error):
            try:
                self.discard()
            except OSError:
                self.path = ":memory:"
        elif code in _UNWRITABLE:
            self.path = ":memory:"
        else:
            raise error
        self._refill()
