"""Folding a record together with its family: its twins, its predecessors and its successors."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sidegraph.database import AMONG
from sidegraph.index import included
from sidegraph.index.storage import Storage
from sidegraph.model.events import Event
from sidegraph.model.merges import Arrival
from sidegraph.model.records import StoredRecord
from sidegraph.model.state import RecordState, fold
from sidegraph.model.terms import Scope

_HAS_COPY = "EXISTS (SELECT 1 FROM all_entries AS b WHERE b.id = all_entries.id AND b.path != all_entries.path)"
_IS_ACCEPTED = (
    "EXISTS (SELECT 1 FROM links CROSS JOIN all_entries AS event USING (path) WHERE other = all_entries.id "
    "AND event.kind = 'accept' AND (event.scope, event.included) = (all_entries.scope, all_entries.included))"
)


class Home(NamedTuple):
    """Which store a record belongs to."""

    scope: Scope
    included: str = ""


def family_of(storage: Storage, ids: Collection[str]) -> list[str]:
    found, new = set(ids), set(ids)
    sql = f"SELECT id, other FROM links WHERE section = 'records' AND (id {AMONG} OR other {AMONG})"
    while new:
        listed = json.dumps(list(new))
        new = {end for link in storage.db.rows(sql, listed, listed) for end in link} - found
        found |= new
    return sorted(found)


def arrivals_of(storage: Storage, source: str, ids: Collection[str]) -> dict[str, Arrival]:
    """Return how these records came into the trunk of their store, where that may have accepted them."""
    if source and (copied := storage.meta(f"copied {source}")):  # A subtree is a copy of its trunk, with no history.
        return dict.fromkeys(ids, Arrival(*copied))
    sql = f"SELECT id, arrival FROM merges WHERE included = ? AND id {AMONG}"
    return {name: Arrival(*json.loads(text)) for name, text in storage.db.rows(sql, source, json.dumps(list(ids)))}


def fold_family(storage: Storage, family: list[str], *, all_notes: bool) -> dict[Home, list[RecordState]]:
    """Fold each store alone, since nothing in one speaks for another, except the project on what it includes.

    Of several copies of a file, one that its store accepted wins, and then the project's. Without `all_notes`, a public
    answer sees no private note.
    """
    listed = json.dumps(family)
    records: dict[Home, dict[str, StoredRecord]] = defaultdict(dict)
    events: dict[Home, list[Event]] = defaultdict(list)
    seen = "1" if all_notes else "(scope = 'project' OR is_visible(NULL, NULL))"
    select = f"SELECT id, body, scope, included FROM all_entries WHERE {seen} AND"
    order = f"scope = 'project', CASE WHEN {_HAS_COPY} THEN {_IS_ACCEPTED} END, included DESC"
    sql = f"{select} id {AMONG} AND section = 'records' AND body NOTNULL ORDER BY {order}"
    copies = {record_id: (Home(*home), json.loads(body)) for record_id, body, *home in storage.db.rows(sql, listed)}
    for record_id, (home, record) in copies.items():
        records[home][record_id] = included.record_from(home.included, record) if home.included else record
    sql = f"{select} path IN (SELECT path FROM links WHERE other {AMONG} AND section = 'events')"
    for event_id, body, scope, source in storage.db.rows(sql, listed):
        event: Event = json.loads(body) | {"id": event_id}
        events[Home(scope, source)].append(included.event_from(source, event) if source else event)
    ours = [event for event in events[Home("project")] if event["verb"] in included.OWN_VERBS]
    folded = {}
    for home, found in records.items():
        arrivals = arrivals_of(storage, home.included, found) if home.scope == "project" else {}
        folded[home] = fold(found, [*events[home], *(ours if home.included else ())], arrivals)
    return folded
