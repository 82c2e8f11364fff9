"""Results that depend only on git objects, shared by all work trees of a repository."""

import contextlib
import marshal
import os
from typing import Any

from sidegraph import __version__
from sidegraph.database import Database

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)"
_BATCH = 500


class Cache:
    """Values are plain data: what `marshal` takes. It lies in git's own folder, which no clone can fill."""

    def __init__(self, common_dir: str) -> None:
        folder = os.path.join(common_dir, "sidegraph")
        with contextlib.suppress(OSError):  # Read-only, as in Codex's sandbox.
            os.makedirs(folder, exist_ok=True)
        self._db = Database(os.path.join(folder, f"cache-{__version__}-{marshal.version}.db"), _SCHEMA)
        self._unsaved: dict[str, bytes] = {}

    def get(self, key: str) -> Any:
        """The value, or None."""
        packed = self._unsaved.get(key) or self._db.value("SELECT value FROM entries WHERE key = ?", key)
        return None if packed is None else marshal.loads(packed)

    def put(self, key: str, value: Any) -> None:
        self._unsaved[key] = marshal.dumps(value)
        if len(self._unsaved) >= _BATCH:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            self._db.write(lambda: self._db.many("REPLACE INTO entries VALUES (?, ?)", self._unsaved.items()))
            self._unsaved.clear()

    def close(self) -> None:
        self.save()
        self._db.close()
