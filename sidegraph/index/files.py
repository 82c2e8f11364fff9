"""Queries on the files of the work tree, as the index last saw them."""

import json
import os
from collections import defaultdict
from collections.abc import Collection
from typing import Literal

from sidegraph.database import AMONG
from sidegraph.index import stamps
from sidegraph.index.storage import Storage
from sidegraph.model import paths

_TEST_DATA = {"test", "tests", "testdata", "fixtures", "__fixtures__", "node_modules"}


class Files:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._db, self._root = storage.db, storage.workspace.root

    def head(self) -> tuple[str, str]:
        """Return HEAD's commit, and a stamp that is empty in a whole clone and changes as a shallow one deepens."""
        commit, shallow = self._storage.meta("history")
        return commit, "" if shallow == stamps.MISSING else shallow or "too new to stamp"

    def blob(self, path: str) -> str | None:
        """Return the id of a file's content, or None if git does not see such a file."""
        found: str | None = self._db.value("SELECT blob FROM files WHERE path = ?", path)
        return found

    def kind_of(self, path: str) -> Literal["file", "folder"] | None:
        """Tell what git sees at a path."""
        return "file" if self.blob(path) else "folder" if self.under(path, 1) else None

    def under(self, folder: str, limit: int = -1) -> list[str]:
        """Return the files in a folder and in those below it, sorted."""
        sql = "SELECT path FROM files WHERE path > ? AND path < ? AND blob NOTNULL ORDER BY path LIMIT ?"
        return self._db.column(sql, *paths.below(folder), limit)

    def nested_records(self) -> dict[str, list[str]]:
        """Return the record files of each folder that has a store of its own, unless it is included."""
        found = defaultdict(list)
        included = tuple(f"{folder}/" for folder in self._storage.meta("config")["include"])
        marker = f"/{paths.STORE}/records/"
        sql = f"SELECT path FROM files WHERE instr(path, '/{paths.STORE}/') AND path GLOB ? AND blob NOTNULL"
        for path in self._db.column(sql, f"*{marker}*.json"):
            folder = path.partition(marker)[0]
            if _TEST_DATA.isdisjoint(folder.split("/")) and not path.startswith(included):
                found[folder].append(path)
        return dict(sorted(found.items()))

    def changed(self, asked: Collection[str]) -> list[str]:
        """Return those of these paths that may differ on disk from what the index last saw."""
        known = dict(self._db.rows(f"SELECT path, stamp FROM files WHERE path {AMONG}", json.dumps(list(asked))))
        now = {path: stamps.stamp(os.path.join(self._root, path)) for path in asked if path}
        return [path for path, stamp in now.items() if stamp != known.get(path, stamps.MISSING)]

    def ending_in(self, typed: str) -> list[str]:
        """Return the files and folders that end in this text, whatever the letter case or the Unicode form."""
        from unicodedata import normalize

        wanted = "/" + normalize("NFC", typed.replace("\\", "/").removeprefix("./").strip("/")).casefold() + "/"
        found = set()
        for path in self.under(""):
            if path.isascii() and wanted[1:-1] not in path.lower():
                continue
            folded = f"/{normalize('NFC', path).casefold()}/"
            if (at := folded.find(wanted)) >= 0:
                found.add("/".join(path.split("/")[: folded.count("/", 0, at) + wanted.count("/") - 1]))
        return sorted(found, key=lambda path: (path.count("/"), path))

    def nearest(self, typed: str) -> list[str]:
        """Return the paths that a mistyped one may have meant."""
        from difflib import get_close_matches

        known = self.under("")
        names = get_close_matches(typed.rstrip("/").rpartition("/")[2], {path.rpartition("/")[2] for path in known})
        namesakes = [path for path in known if path.rpartition("/")[2] in names]
        return self.ending_in(typed)[:3] or get_close_matches(typed, namesakes, cutoff=0)
