"""Folding stored files into rows: status, words and anchors. Only the families that changed are folded again."""

import json
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple, cast

from sidegraph.database import AMONG, Database
from sidegraph.index import families
from sidegraph.index.storage import Storage
from sidegraph.index.words import searchable
from sidegraph.model.anchor import SlotId
from sidegraph.model.events import Slot
from sidegraph.model.fields import fields_of, texts_of
from sidegraph.model.identity import plain_key
from sidegraph.model.records import Content, Origin, Predecessor, Record, StoredRecord, is_instruction, title_of
from sidegraph.model.state import RecordState
from sidegraph.model.terms import DECISIONS, Scope
from sidegraph.model.triggers import has_trigger

_MAX_WORDINGS = 100  # The facts under earlier wordings than these are no longer listed.
_FOLLOWED = ("state", "path", "symbol", "name", "line", "end_line", "valid_until", "former", "resolved")
_OWNER_COLUMNS = {
    "all_records": "id",
    "served": "id",
    "twins": "id",
    "supports": "fact",
    "all_anchors": "record",
    "gaps": "record",
}


class _AnchorRow(NamedTuple):
    slot: str
    role: Literal["code", "overridden", "watch"]
    value: Slot


def refold(storage: Storage, ids: Collection[str]) -> None:
    """Replace the rows of these records and their families. An anchor that is unchanged need not be followed again."""
    db, family = storage.db, families.family_of(storage, ids)
    listed = json.dumps(family)
    sql = f"SELECT slot, role, by_agent, stored, {', '.join(_FOLLOWED)} FROM all_anchors WHERE record {AMONG}"
    sql += " AND json_extract(resolved, '$.split') IS NULL"  # A split is followed again, which restores all its rows.
    followed = {row[:4]: dict(zip(_FOLLOWED, row[4:], strict=True)) for row in db.rows(sql, listed)}
    db.rows(f"DELETE FROM words WHERE rowid IN (SELECT number FROM all_records WHERE id {AMONG})", listed)
    for table, column in _OWNER_COLUMNS.items():
        db.rows(f"DELETE FROM {table} WHERE {column} {AMONG}", listed)
    for home, states in families.fold_family(storage, family, all_notes=True).items():
        by_id = {twin: state for state in states for twin in state.twins}
        for state in states:
            anchors, wordings = list(_anchor_rows(state)), _wordings(state, by_id)
            record = _served(state, home.scope, by_id, wordings, anchors)
            if home.included:  # The document that it came from is none of this project's.
                record |= {"included_from": home.included, "origin": None}
            _insert_record(db, state, record, wordings, anchors)
            for slot, role, value in anchors:
                first, stored = value.anchors[0], json.dumps([value.anchors, value.baselines])
                own = {"record": state.id, "slot": slot, "role": role, "by_agent": value.by_agent, "stored": stored}
                known = followed.get((slot, role, value.by_agent, stored), {})
                db.insert("all_anchors", kind=first["kind"], recorded_path=first["path"], **own, **known)


def _anchor_rows(state: RecordState) -> Iterator[_AnchorRow]:
    slots = state.slots()
    for slot, value in slots.items():
        yield _AnchorRow(slot, "watch" if SlotId.parse(slot).is_watch else "code", value)
    if any(event["by"]["kind"] == "agent" for event in state.log.live):
        for slot, value in state.slots(agents=False).items():
            if slots.get(slot) != value:
                yield _AnchorRow(slot, "overridden", value)


def _wordings(state: RecordState, by_id: dict[str, RecordState]) -> list[str]:
    """Return the ids of a record and of its earlier wordings, newest first."""
    wordings, reworded = list(state.twins), by_id.get(state.record.get("rewords", ""))
    while reworded and reworded.id not in wordings and len(wordings) < _MAX_WORDINGS:
        wordings += reworded.twins
        reworded = by_id.get(reworded.record.get("rewords", ""))
    return wordings


def _served(
    state: RecordState, scope: Scope, by_id: dict[str, RecordState], wordings: list[str], anchors: list[_AnchorRow]
) -> Record:
    """Return a record as it is served, with every field of its kind. Anchors and evidence are added on reading."""
    stored = state.record
    if state.purged:
        stored = StoredRecord(kind=stored["kind"])
    accepts = state.log.heads("accept") if state.status in ("accepted", "superseded", "retired") else []
    earlier = {by_id[other].id: by_id[other] for other in state.supersedes if other in by_id}
    record: Record = {
        "id": state.id,
        "title": title_of(stored),
        "scope": scope,
        "status": state.status,
        "kind": stored["kind"],
        "date": stored.get("date", ""),
        "created": stored.get("created", ""),
        "author": stored.get("author"),
        "supersedes": state.supersedes,
        "origin": stored.get("origin") or _inherited_origin(state, by_id, wordings),
        "tags": stored.get("tags", []),
        "accepted_by": min((event["by"] for event in accepts), key=lambda by: by["kind"] == "policy", default=None),
        "reason": " ".join(filter(None, (event.get("reason") for event in state.log.verdicts()))),
        "superseded_by": state.superseded_by,
        "forked": state.forked,
        "locked": state.log.locked(),
        "replaces": [
            Predecessor(id=other.id, title="(purged)" if other.purged else title_of(other.record))
            for other in earlier.values()
            if other.id not in wordings and other.status != "proposed"
        ],
        "repo_wide": _is_repo_wide(stored, anchors, by_id[wordings[-1]].record),
        "anchors": [],
        "evidence": [],
    }
    own = (field for field in fields_of(stored["kind"]) if field.name in Content.__annotations__)
    return cast(Record, {**record, **{field.name: stored.get(field.name, field.empty()) for field in own}})


def _inherited_origin(state: RecordState, by_id: dict[str, RecordState], wordings: list[str]) -> Origin | None:
    """Return the origin of the instruction that a record is an edit of, so that it stays that instruction."""
    earlier = [other for other in wordings if other not in state.twins]
    for record in filter(is_instruction, (by_id[other].record for other in earlier)):
        return None if state.purged else record["origin"] | {"replaces": earlier, "derived": False}
    return None


def _is_repo_wide(stored: StoredRecord, anchors: list[_AnchorRow], first_wording: StoredRecord) -> bool:
    """Tell whether a record applies everywhere.

    A trigger narrows a record, and an agent's anchor never does. A document that names no code applies nowhere.
    """
    narrowed = has_trigger(stored) or any(anchor.role != "watch" and not anchor.value.by_agent for anchor in anchors)
    origin = stored.get("origin") or first_wording.get("origin")
    return stored["kind"] in DECISIONS and not narrowed and (not origin or origin.get("wide") is True)


def _insert_record(
    db: Database, state: RecordState, record: Record, wordings: list[str], anchors: list[_AnchorRow]
) -> None:
    number = db.insert(
        "all_records",
        **{name: record.get(name) for name in ("id", "scope", "kind", "status", "title", "date", "created")},
        session=state.record.get("session", "-") if record["scope"] == "session" else None,
        repo_wide=record["repo_wide"],
        imported=bool(record["origin"]),
        has_rule=bool(record.get("rule")),
        has_trigger=has_trigger(record),
        has_rejected=bool(record.get("rejected")),
        forked=record["forked"],
        plain_key=plain_key(record),
        included=record.get("included_from", ""),
    )
    if not state.purged:
        prose = (text for name, text in texts_of(record).items() if name not in ("title", "statement"))
        body = state.record.get("document") or "\n".join(prose)
        places = (f"{each['path']} {each.get('symbol', '')}" for anchor in anchors for each in anchor.value.anchors)
        names = " ".join([*record["tags"], *places])
        db.insert(
            "words", rowid=number, title=searchable(record["title"]), body=searchable(body), names=searchable(names)
        )
    db.insert("served", id=state.id, json=json.dumps(record), wordings=json.dumps(wordings))
    if state.missing and state.status == "accepted":
        db.insert("gaps", record=state.id, missing=state.missing[0])
    db.many("REPLACE INTO twins VALUES (?, ?)", [(twin, state.id) for twin in state.twins])
    db.many("REPLACE INTO supports VALUES (?, ?)", [(state.id, other) for other in record.get("supports", ())])
