"""Queries on where anchors are now. Each sees only the anchors of records that the caller may see."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.database import AMONG
from sidegraph.index.kind_registry import kind_names, kind_of
from sidegraph.index.storage import Storage
from sidegraph.model import paths
from sidegraph.model.anchor import LIVE, Anchor, AnchorState, Name, ResolvedAnchor, SlotId
from sidegraph.model.terms import OPEN, Kind, Scope, Status

if TYPE_CHECKING:
    from sidegraph.index.kind_registry import AnchorKind


class Placed(NamedTuple):
    """One anchor that serves its record, where it is now."""

    record: str
    by_agent: bool
    state: AnchorState
    kind: str
    path: str
    symbol: str | None
    line: int | None
    end_line: int | None
    record_kind: Kind
    status: Status
    scope: Scope


class Stored(NamedTuple):
    """What the store holds for one anchor."""

    anchors: list[Anchor]
    """What is followed. There are several when branches replaced it concurrently."""
    baselines: list[Anchor]
    """The versions of the code that drift is measured from."""


_COLUMNS = ", ".join(Placed._fields)
_SERVING = "FROM anchors WHERE role != 'watch'"
_OWNER = "substr(symbol, 1, instr(symbol, '.') - 1)"


class Anchors:
    def __init__(self, storage: Storage) -> None:
        self._db = storage.db

    def at(self, *places: str) -> list[Placed]:
        """Return the anchors that are now in these files, or on these folders or domains."""
        return self._placed(f"path {AMONG}", json.dumps(places))

    def below(self, folder: str) -> list[Placed]:
        """Return the anchors on all that a folder holds."""
        return self._placed("path > ? AND path < ?", *paths.below(folder))

    def kinds_in_use(self) -> "list[AnchorKind]":
        """Return the kinds that some anchor is stored under, so that a hook need not load the others."""
        sql = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM anchors WHERE kind = value)"
        return list(map(kind_of, self._db.column(sql, json.dumps(kind_names()))))

    def of_kind(self, kind: str) -> list[Placed]:
        return self._placed("kind = ?", kind)

    def accepted(self) -> list[Placed]:
        """Return the anchors of all accepted records."""
        return self._placed("+status = 'accepted'")

    def accepted_paths(self) -> list[tuple[str, str, Kind]]:
        """Return the path, the record and its kind for each anchor of an accepted decision or fact, but no `!` one."""
        where = "+status = 'accepted' AND record_kind != 'domain' AND kind != 'exclusion'"
        return self._db.rows(f"SELECT path, record, record_kind {_SERVING} AND {where}")

    def of_records(self, ids: Collection[str]) -> list[Placed]:
        return self._placed(f"record {AMONG}", json.dumps(list(ids)))

    def blobs(self, anchor: Placed) -> list[str]:
        """Return the versions of its file in which a person anchored some code. Twins may each have their own."""
        blob = "coalesce(json_extract(stored, '$[0][0].blob'), '')"
        where = "record = ? AND +path = ? AND symbol IS ? AND line IS ? AND NOT by_agent"
        sql = f"SELECT DISTINCT {blob} {_SERVING} AND {where}"
        return self._db.column(sql, anchor.record, anchor.path, anchor.symbol, anchor.line)

    def has_slot(self, slot: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM anchors WHERE slot = ?", slot))

    def first_accepted_below(self, folder: str, limit: int) -> list[Placed]:
        """Return a few of the anchors that accepted records show in a folder."""
        where = "path > ? AND path < ? AND role = 'code' AND +status = 'accepted' ORDER BY path, line, record LIMIT ?"
        return self._placed(where, *paths.below(folder), limit)

    def with_candidate_in(self, places: Collection[str]) -> list[Placed]:
        """Return the ambiguous anchors whose code may now be in one of these files or folders."""
        candidates = f"SELECT 1 FROM json_each(resolved, '$.candidates') WHERE json_extract(value, '$.path') {AMONG}"
        return self._placed(f"state = 'ambiguous' AND EXISTS ({candidates})", json.dumps(list(places)))

    def named(self, names: Collection[str], *, members: bool = False) -> list[Placed]:
        """Return the anchors on symbols of these unqualified names and, with `members`, on all that they hold."""
        where = f"(name {AMONG} OR {_OWNER} {AMONG})" if members else f"name {AMONG}"
        return self._placed(where, *[json.dumps(list(names))] * where.count("?"))

    def paths_below(self, folder: str, limit: int = -1) -> list[str]:
        """Return the places in a folder that have an anchor."""
        sql = f"SELECT DISTINCT path {_SERVING} AND path > ? AND path < ? LIMIT ?"
        return self._db.column(sql, *paths.below(folder), limit)

    def ever_at(self, places: Collection[str]) -> list[tuple[Placed, list[Name]]]:
        """Return the anchors that are at these paths or were recorded there, each with its earlier names."""
        return self._with_former(f"(path {AMONG} OR recorded_path {AMONG})", *[json.dumps(list(places))] * 2)

    def formerly(self, text: str) -> list[tuple[Placed, list[Name]]]:
        """Return the anchors with this text in an earlier path or symbol, each with its earlier names."""
        return self._with_former("instr(former, ?)", json.dumps(text)[1:-1])

    def watched(self, record: str) -> dict[str, ResolvedAnchor]:
        """Return where each place that a record only watches is now, by the name that it was given."""
        sql = "SELECT slot, resolved FROM anchors WHERE record = ? AND role = 'watch' ORDER BY position"
        return {SlotId.parse(slot).name: json.loads(resolved) for slot, resolved in self._db.rows(sql, record)}

    def stored(self, anchor: ResolvedAnchor) -> Stored:
        """Return what the store holds for an anchor of a served record."""
        sql = f"SELECT stored FROM anchors WHERE path = ? AND slot {AMONG} AND role = 'code'"
        return Stored(*json.loads(self._db.value(sql, anchor["path"], json.dumps(anchor["slots"]))))

    def overridden(self, record: str, anchor: ResolvedAnchor) -> tuple[ResolvedAnchor, Stored] | None:
        """Return where a person had put an anchor that an agent then changed, and what is stored for that."""
        sql = f"SELECT resolved, stored FROM anchors WHERE record = ? AND slot {AMONG} AND role = 'overridden'"
        for resolved, stored in self._db.rows(sql, record, json.dumps(anchor["slots"])):
            return json.loads(resolved), Stored(*json.loads(stored))
        return None

    def records_that_moved(self) -> list[str]:
        """Return the open records with an anchor that was followed to another place than the one written down."""
        return self._db.column(
            f"SELECT DISTINCT record FROM anchors WHERE +status IN {OPEN} AND state IN {LIVE} AND "
            "(path IS NOT json_extract(resolved, '$.recorded.path') "
            "OR symbol IS NOT json_extract(resolved, '$.recorded.symbol'))"
        )

    def count_by_state(self) -> dict[AnchorState, int]:
        """Count the anchors that open records show."""
        sql = f"SELECT state, count(*) FROM anchors WHERE role = 'code' AND +status IN {OPEN} GROUP BY state"
        return dict(self._db.rows(sql))

    def _placed(self, where: str, *values: object) -> list[Placed]:
        return list(map(Placed._make, self._db.rows(f"SELECT {_COLUMNS} {_SERVING} AND {where}", *values)))

    def _with_former(self, where: str, *values: object) -> list[tuple[Placed, list[Name]]]:
        rows = self._db.rows(f"SELECT {_COLUMNS}, former {_SERVING} AND {where}", *values)
        return [(Placed._make(row[:-1]), json.loads(row[-1])) for row in rows]
