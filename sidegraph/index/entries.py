"""Queries on the stored files themselves, sound or not."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.database import AMONG
from sidegraph.errors import NotFound
from sidegraph.index.records import id_range
from sidegraph.index.storage import Storage
from sidegraph.model.terms import Fault, Scope, Section
from sidegraph.model.text import inline

if TYPE_CHECKING:
    from sidegraph.model.events import Event
    from sidegraph.model.records import NestedSource, StoredRecord


class StoredFile(NamedTuple):
    path: str
    scope: Scope
    section: Section
    id: str
    fault: Fault
    detail: str
    body: str | None
    """Its content as JSON, or None if the file is skipped."""

    def record(self) -> "StoredRecord":
        found: StoredRecord = json.loads(self.body or "{}")
        return found

    def event(self) -> "Event":
        found: Event = json.loads(self.body or "{}") | {"id": self.id}
        return found


class Entries:
    def __init__(self, storage: Storage) -> None:
        self._db = storage.db

    def all(self) -> list[StoredFile]:
        return self._files("1 ORDER BY path")

    def ids(self) -> set[str]:
        return set(self._db.column("SELECT id FROM entries"))

    def ids_with_sources(self) -> set[str]:
        """Return all ids, with those that imported files had in the stores of subfolders."""
        return self.ids() | {source["id"] for source in self.from_nested_stores().values()}

    def included_ids(self) -> set[str]:
        return set(self._db.column("SELECT id FROM included_entries"))

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM entries"))

    def sound_project_paths(self) -> list[str]:
        return self._db.column("SELECT path FROM entries WHERE scope = 'project' AND fault = ''")

    def with_ids(self, ids: Collection[str]) -> list[StoredFile]:
        return self._files(f"id {AMONG}", json.dumps(list(ids)))

    def with_text(self, texts: Collection[str]) -> list[StoredFile]:
        """Return the files that hold one of these texts in a string."""
        spellings = json.dumps([json.dumps(text)[1:-1] for text in texts])
        return self._files("EXISTS (SELECT 1 FROM json_each(?) WHERE instr(body, value))", spellings)

    def only_about(self, ids: Collection[str]) -> list[StoredFile]:
        """Return the files of these records, and the events that name no other record."""
        naming = "SELECT path FROM links WHERE section = 'events' AND"
        where = f"id {AMONG} OR path IN ({naming} other {AMONG} EXCEPT {naming} NOT other {AMONG})"
        return self._files(where, *[json.dumps(list(ids))] * 3)

    def from_nested_stores(self) -> "dict[str, NestedSource]":
        """Return, by id, the source of every record and event that was imported from a store in a subfolder."""
        sql = "SELECT id, json_extract(body, '$.carried') FROM entries WHERE scope = 'project' AND fault = ''"
        return {entry_id: json.loads(source) for entry_id, source in self._db.rows(sql) if source}

    def faulty(self) -> list[StoredFile]:
        """Return the files that cannot be trusted."""
        return self._files("fault != '' ORDER BY +path")

    def faulty_included(self) -> list[StoredFile]:
        """Return the files of included stores that cannot be trusted."""
        return self._files("fault != '' ORDER BY +path", table="included_entries")

    def included_from(self, folder: str) -> list[StoredFile]:
        """Return the readable files of one included store."""
        return self._files("included = ? AND body NOTNULL", folder, table="included_entries")

    def stubs(self) -> list[StoredFile]:
        """Return the files that say that they were purged."""
        return self._files("instr(body, '\"purged\"') AND json_extract(body, '$.purged') ORDER BY path")

    def unpurged_stubs(self) -> list[StoredFile]:
        """Return the project's records that are blank although no purge names them."""
        return self._files(
            "id IN (SELECT id FROM records WHERE title = '(purged)' AND scope = 'project') "
            "AND json_extract(body, '$.purged') AND NOT EXISTS (SELECT 1 FROM links JOIN entries AS event USING (path) "
            "WHERE other = entries.id AND event.kind = 'purge')"
        )

    def created_at(self, time: str) -> list[StoredFile]:
        """Return the files of the records that were written at this time."""
        return self._files(
            "id IN (SELECT twins.id FROM records JOIN twins ON record = records.id AND created = ?)", time
        )

    def shaping_rules(self) -> list[StoredFile]:
        """Return the project's events, and its records that may carry, replace or shape a rule."""
        return self._files(
            "scope = 'project' AND body NOTNULL AND "
            "(section = 'events' OR kind IN ('constraint', 'domain') OR json_extract(body, '$.supersedes') NOTNULL)"
        )

    def events(self, *verbs: str) -> list[StoredFile]:
        """Return the readable events with these verbs, or all of them."""
        where = "section = 'events' AND body NOTNULL"
        return self._files(f"{where} AND kind {AMONG}", json.dumps(verbs)) if verbs else self._files(where)

    def events_naming(self, record: str) -> list[StoredFile]:
        """Return the events that name a record or one of its twins. The record itself need not be there."""
        named = "other = ?1 OR other IN (SELECT id FROM twins WHERE record = ?1)"
        return self._files(f"path IN (SELECT path FROM links WHERE section = 'events' AND ({named}))", record)

    def latest_events(self, limit: int) -> "tuple[list[Event], int]":
        """Return the newest events outside conversations, newest first, and how many older ones there are."""
        where = "section = 'events' AND body NOTNULL AND scope != 'session'"
        found = self._files(f"{where} ORDER BY json_extract(body, '$.at') DESC, id LIMIT ?", limit)
        older = self._db.value(f"SELECT count(*) FROM entries WHERE {where}") - len(found)
        return [file.event() for file in found], older

    def event(self, prefix: str) -> StoredFile:
        """Return the one event whose id starts so."""
        found = self._files("id >= ? AND id < ? AND section = 'events' AND body NOTNULL", *id_range(prefix))
        if len({(file.id, file.scope) for file in found}) != 1:
            cause = "More than one event starts with" if found else "No record or event has the id"
            raise NotFound(f"{cause} {inline(prefix, 40)!r}. `sidegraph log` shows the ids.")
        return found[0]

    def _files(self, where: str, *values: object, table: str = "entries") -> list[StoredFile]:
        sql = f"SELECT {', '.join(StoredFile._fields)} FROM {table} WHERE {where}"
        return list(map(StoredFile._make, self._db.rows(sql, *values)))
