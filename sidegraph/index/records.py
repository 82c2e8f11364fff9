"""Queries on records. Each sees only those that the caller may see."""

import json
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack, cast

from sidegraph.database import AMONG
from sidegraph.errors import NotFound, SidegraphError
from sidegraph.index.storage import Storage
from sidegraph.model.terms import WAITING, Kind, Scope, Status
from sidegraph.model.text import inline

if TYPE_CHECKING:
    from sidegraph.model.anchor import ResolvedAnchor
    from sidegraph.model.merges import Arrival
    from sidegraph.model.records import Evidence, Record
    from sidegraph.model.state import RecordState


class Filter(TypedDict, total=False):
    """What a record must be to be selected. An empty collection of statuses, kinds or scopes takes all."""

    among: Collection[str]
    plain_key: str
    has_rule: bool
    has_trigger: bool
    repo_wide: bool
    imported: bool
    is_successor: bool
    own: bool
    """It comes from no included store."""
    unsettled: bool
    """It is contested, or it is open and is forked or has an anchor that is not current."""
    id_prefix: str
    tag_prefix: str
    statuses: Collection[Status]
    kinds: Collection[Kind]
    scopes: Collection[Scope]


# The narrowest come first. SQLite has no statistics here, so a `+` keeps it from the index on status after one of them.
_CONDITIONS = {
    "among": f"id {AMONG}",
    "plain_key": "plain_key = ?",
    "has_rule": "has_rule",
    "has_trigger": "has_trigger",
    "repo_wide": "repo_wide",
    "imported": "imported",
    "is_successor": "id IN (SELECT served.id FROM served WHERE NOT instr(json, '\"supersedes\": []'))",
    "unsettled": "status = 'contested' OR status IN ('accepted', 'proposed') "
    "AND (forked OR id IN (SELECT record FROM anchors WHERE role = 'code' AND state != 'current'))",
    "own": "included = ''",
    "id_prefix": "instr(id, ?) = 1",
    "tag_prefix": "id IN (SELECT served.id FROM served, json_each(served.json, '$.tags') WHERE instr(value, ?) = 1)",
    "statuses": f"{{plus}}status {AMONG}",
    "kinds": f"kind {AMONG}",
    "scopes": f"scope {AMONG}",
}
_EVIDENCE = ("id", "statement", "source", "status", "scope")
_NEWEST_FIRST = "ORDER BY date DESC, created DESC, id"


class Summary(NamedTuple):
    """What the ranking needs to know of a record."""

    id: str
    kind: Kind
    status: Status
    scope: Scope
    has_rejected_options: bool
    created: str
    imported: bool


class Records:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._db = storage, storage.db

    def get(self, prefix: str) -> "Record":
        """Return the record whose id starts so, or raise an error if that is not exactly one."""
        return self.get_many([self.full_id(prefix)])[0]

    def get_each(self, prefixes: Iterable[str]) -> "list[Record]":
        """Return the records whose ids start so, each once, or raise an error as `get` does."""
        return self.get_many(map(self.full_id, prefixes))

    def get_many(self, ids: Iterable[str]) -> "list[Record]":
        """Return records in the order of `ids`, each with its anchors and evidence. Twins are given once."""
        wanted = list(ids)
        if not wanted:
            return []
        rows = self._db.rows(
            "SELECT twins.id, records.id, json, wordings FROM twins CROSS JOIN records ON records.id = record "
            f"CROSS JOIN served ON served.id = record WHERE twins.id {AMONG}",
            json.dumps(wanted),
        )
        by_twin = {twin: row for twin, *row in rows}
        found: dict[str, Record] = {}
        by_wording: dict[str, list[Record]] = {}
        for record_id, text, wordings in filter(None, map(by_twin.get, wanted)):
            record = found.setdefault(record_id, json.loads(text))
            for wording in json.loads(wordings):
                by_wording.setdefault(wording, []).append(record)
        self._add_anchors(found)
        self._add_evidence(by_wording)
        for record in found.values():
            if record.get("when"):
                from sidegraph.index.trigger_places import follow

                follow(self._db, record["id"], record["when"])
        if self._storage.public:
            from sidegraph.index.masking import masked

            return list(map(masked, found.values()))
        return list(found.values())

    def full_id(self, prefix: str) -> str:
        """Return the id of the one record whose id, or whose twin's, starts so."""
        start, end = id_range(prefix)
        found = self._db.rows(
            "SELECT DISTINCT record, title FROM twins CROSS JOIN records ON records.id = record "
            "WHERE twins.id >= ? AND twins.id < ? LIMIT 6",
            *(start, end),
        )
        if not found:
            raise NotFound(f"No record has the id {inline(prefix, 40)!r}. `sidegraph list --all` shows the ids.")
        if len(found) > 1:
            choices = "; ".join(f"{other} ({inline(title, 40)})" for other, title in found)
            raise SidegraphError(f"More than one id starts with {start}. Give more of it: {choices}.")
        return str(found[0][0])

    def ids(self, **wanted: "Unpack[Filter]") -> list[str]:
        """Return the ids of the records that pass every filter, newest first."""
        given = {name: value for name, value in wanted.items() if value or name == "among"}
        conditions, values = ["1"], []
        for name, condition in _CONDITIONS.items():
            if name in given:
                conditions.append(f"({condition.format(plus='+' if len(conditions) > 1 else '')})")
                if isinstance(value := given[name], Collection):
                    values.append(value if isinstance(value, str) else json.dumps(list(value)))
        return self._db.column(f"SELECT id FROM records WHERE {' AND '.join(conditions)} {_NEWEST_FIRST}", *values)

    def find(self, **wanted: "Unpack[Filter]") -> "list[Record]":
        """Return the records that pass every filter, newest first."""
        return self.get_many(self.ids(**wanted))

    def rules_in_force(self, *, contested: bool = False) -> "list[Record]":
        """Return the team's records that carry a rule in force, oldest first. A check must see the contested too."""
        statuses: list[Status] = ["accepted", "contested"] if contested else ["accepted"]
        return self.find(has_rule=True, statuses=statuses, scopes=["project"])[::-1]

    def rules_maybe_merged(self) -> "list[Record]":
        """Return the drafts with a rule that a merge may have accepted where this clone cannot see it."""
        return self.find(among=self._storage.meta("maybe_merged") or (), has_rule=True)[::-1]

    def arrivals(self, ids: Collection[str], included: str = "") -> "dict[str, Arrival]":
        """Return how these records came into the trunk, for a fold of one's own."""
        from sidegraph.index import families

        return families.arrivals_of(self._storage, included, ids)

    def named_domains(self) -> "list[Record]":
        """Return the domains whose slug is taken: those in force, and those that await review."""
        return self.find(statuses=["accepted", "proposed"], kinds=["domain"])

    def summaries(self, ids: Collection[str]) -> list[Summary]:
        """Return these records in short, newest first. A private note that the project has accepted is left out."""
        rows = self._db.rows(
            f"SELECT id, kind, status, scope, has_rejected, created, imported FROM records WHERE id {AMONG} "
            "AND (scope = 'project' OR NOT EXISTS (SELECT 1 FROM records AS copy WHERE "
            "copy.plain_key = records.plain_key AND +copy.scope = 'project' AND +copy.status = 'accepted')) "
            + _NEWEST_FIRST,
            json.dumps(list(ids)),
        )
        return list(map(Summary._make, rows))

    def count_by_status(self) -> dict[Status, int]:
        """Count the records, without the drafts of included stores, which nobody here can review."""
        sql = f"SELECT status, count(*) FROM records WHERE included = '' OR status NOT IN {WAITING} GROUP BY status"
        return dict(self._db.rows(sql))

    def gaps(self) -> dict[str, str]:
        """Return the missing id for each accepted record whose chain breaks off while an older one is in force."""
        older = "SELECT 1 FROM records WHERE status = 'accepted' AND scope = new.scope AND created < new.created"
        sql = "SELECT id, missing FROM gaps CROSS JOIN records AS new ON id = record WHERE scope != 'session'"
        return dict(self._db.rows(f"{sql} AND EXISTS ({older}) ORDER BY id"))

    def states(self, ids: Collection[str]) -> "dict[str, RecordState]":
        """Fold these records and their whole families from the stored files, and return them by each twin's id."""
        from sidegraph.index import families

        by_scope = families.fold_family(self._storage, families.family_of(self._storage, ids), all_notes=False)
        return {twin: state for states in by_scope.values() for state in states for twin in state.twins}

    def _add_anchors(self, records: "dict[str, Record]") -> None:
        order = "ORDER BY coalesce(heir_of, position), position"
        sql = f"SELECT record, resolved FROM anchors WHERE record {AMONG} AND role = 'code' {order}"
        for record_id, resolved in self._db.rows(sql, json.dumps(list(records))):
            _merge_anchor(records[record_id]["anchors"], json.loads(resolved))

    def _add_evidence(self, by_wording: "dict[str, list[Record]]") -> None:
        """List under each record the facts that support it, or one of its earlier wordings."""
        sql = (
            "SELECT decision, json FROM supports CROSS JOIN records ON records.id = fact "
            "CROSS JOIN served ON served.id = fact "
            f"WHERE decision {AMONG} AND status IN ('accepted', 'proposed') ORDER BY status, created"
        )
        for decision, text in self._db.rows(sql, json.dumps(list(by_wording))):
            fact = json.loads(text)
            for record in by_wording[decision]:
                if all(fact["statement"] != other["statement"] for other in record["evidence"]):
                    record["evidence"].append(cast("Evidence", {name: fact[name] for name in _EVIDENCE}))


def id_range(prefix: str) -> tuple[str, str]:
    """Return the bounds of the ids that start so. An empty prefix names none."""
    start = prefix.strip().lower()
    return start, start + "g" if start else ""


def _merge_anchor(anchors: "list[ResolvedAnchor]", new: "ResolvedAnchor") -> None:
    """Add an anchor to a list, unless a twin has already brought one on the same place."""
    compared = ["path", "symbol", "line", "end_line", "state", "split", "guessed"]
    if new.get("split") or new.get("guessed"):
        compared.append("recorded")
    for known in anchors:
        if all(known.get(field) == new.get(field) for field in compared):
            known["slots"] += new["slots"]
            known["by_agent"] &= new["by_agent"]
            return
    anchors.append(new)
