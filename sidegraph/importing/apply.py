"""Bringing imported items into the store: what is new, what changed, and which verdicts each one needs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, Unpack

from sidegraph.errors import SidegraphError
from sidegraph.importing.documents.adr import key_for
from sidegraph.index.reader import Index
from sidegraph.model.anchor import Anchor
from sidegraph.model.events import EventFields, StoredEvent, Verb
from sidegraph.model.fields import texts_of
from sidegraph.model.records import Actor, Origin, Record, StoredRecord, is_instruction
from sidegraph.model.state import RecordState, fold
from sidegraph.model.terms import DECISIONS, OPEN, Status
from sidegraph.model.text import inline, printable
from sidegraph.rules.vetting import vet
from sidegraph.triggers.vetting import proven
from sidegraph.writes import gate, rule_drafts
from sidegraph.writes.anchoring import with_trigger_watches
from sidegraph.writes.composing import with_ancestors
from sidegraph.writes.doubts import refuse_doubtful

STATUS_OF: dict[str, Status] = {
    "accepted": "accepted",
    "rejected": "rejected",
    "dropped": "rejected",
    "superseded": "superseded",
    "deprecated": "retired",
}
"""Our status for each word of a source. Any other word makes a draft."""


class Item(NamedTuple):
    fields: StoredRecord
    """Its `origin` has `path`, `digest` and the source's `status`, and may have an `id`."""
    status: Status
    """What it becomes when a person imports it."""
    anchors: Callable[[], list[Anchor]]
    """Called only for a new record, since it may have to read all the code."""
    supersedes: Sequence[str] = ()
    supports: Sequence[str] = ()
    """Both hold the keys of other items, or of earlier imports."""
    accepted_by: str = ""
    reason: str = ""


def key_of(origin: Origin) -> str:
    """Return what names a source from one import to the next."""
    return origin.get("id") or key_for(origin["path"], origin.get("entry", ""))


def origin_of(record: Record) -> Origin:
    """Return where a record was imported from. One that was written here has an empty path."""
    return record["origin"] or {"path": ""}


class ImportPlan:
    """Works everything out in memory, so that a dry run and a real one cannot differ."""

    def __init__(self, index: Index, by: Actor, trusted: bool) -> None:
        self.index, self._by, self._trusted = index, by, trusted
        self.bodies: dict[str, StoredRecord] = {}
        """The new records, by id."""
        self.problems: list[str] = []
        self._records: list[gate.Admitted[StoredRecord]] = []
        self._events: list[gate.Admitted[StoredEvent]] = []
        self.items: dict[str, Item] = {}
        """Those that could be placed, by their record's id."""
        self._ids: dict[str, str] = {}
        self._outdated: dict[str, str] = {}
        self._unaccepted: set[str] = set()
        """The records that an import accepted, and whose documents do not."""
        imported = documents_of(index.records.find(imported=True, scopes=["project"]))
        self._versions: dict[str, list[Record]] = defaultdict(list)
        self._moved: dict[str, list[Record]] = defaultdict(list)
        for record in latest_versions(imported):
            origin = origin_of(record)
            self._versions[key_of(origin)].append(record)
            self._moved[str(origin.get("digest"))].append(record)
            if "id" not in origin and origin["path"] not in index.tree.files:
                self._moved[record["title"]].append(record)
        self._keys = {record["id"]: key_of(origin_of(record)) for record in imported}

    def add(self, items: Sequence[Item]) -> dict[str, RecordState]:
        """Plan the import of these items, and return where each record that it adds or changes will stand, by id."""
        for item in items:
            reason = f"{item.fields['origin']['path']} does not say that it is accepted."
            self._outdated |= {record["id"]: reason for record in self._lineage(item) if _is_overstated(record, item)}
        self._unaccepted = set(self._outdated)  # They are closed even if their new version cannot be stored.
        for done, item in enumerate(_in_order(items)):
            self.index.workspace.progress("Importing", done, len(items))
            try:
                self._place(item)
            except SidegraphError as error:
                self.problems.append(f"Skipped {inline(item.fields['origin']['path'], 200)}: {error}")
        self._outdate_lost_entries(items)
        linked = [old for body in self.bodies.values() for old in body.get("supersedes", ())]
        before = self.index.records.states([*self.items, *self._outdated, *linked])
        if self._trusted:
            self._plan_verdicts(before)
            self._close_the_rest(fold_planned(before, self.bodies, dict(self._events)))
        after = fold_planned(before, self.bodies, dict(self._events))
        changed = [id_ for id_ in self.items if id_ not in before or before[id_].status != after[id_].status]
        return {record_id: after[record_id] for record_id in changed}

    def write(self) -> None:
        """Store the plan. Closing verdicts go before their accept, so a crash leaves no closed record in force."""
        gate.write(self.index, "project", [*self._records, *reversed(self._events)])

    def _place(self, item: Item) -> None:
        origin = item.fields["origin"]
        key = key_of(origin)
        versions = self._earlier_versions(item)
        earlier = {other: found for other in item.supersedes if (found := self._record_of(other))}
        same = next((record for record in versions if self._is_current(record, item, earlier)), None)
        refuse_doubtful(self.index, self._by, {"reason": item.reason}, "project")  # Now, so that only this item fails.
        record_id = same["id"] if same else self._add(item, versions, earlier)
        if not same or same["status"] == "proposed":
            item = self._held(item, same or self.bodies[record_id])
        self._ids[key], self.items[record_id] = record_id, item
        for record in versions:
            stated = origin_of(record).get("status")
            if record is not same and (item.status != "proposed" or stated != origin["status"]):
                self._outdated[record["id"]] = f"{origin['path']} has changed since."

    def _lineage(self, item: Item) -> list[Record]:
        """Return the item's latest versions, and those that they would replace if they were not drafts."""
        versions = self._earlier_versions(item)
        return versions + self.index.records.get_many(_left_open(versions))

    def _outdate_lost_entries(self, items: Sequence[Item]) -> None:
        """Mark the records of a file that no longer holds them, such as the one record that a log was taken for."""
        origins = [item.fields["origin"] for item in items if "id" not in item.fields["origin"]]
        paths, keys = {origin["path"] for origin in origins}, set(map(key_of, origins))
        for key, versions in self._versions.items():
            for record in versions:
                if key not in keys and "id" not in origin_of(record) and (path := origin_of(record)["path"]) in paths:
                    self._outdated[record["id"]] = f"{path} no longer holds it as one record."

    def _add(self, item: Item, versions: list[Record], earlier: dict[str, str]) -> str:
        replaced = [record["id"] for record in versions]
        lineage = replaced + _left_open(versions)
        fields: dict[str, object] = {
            **item.fields,
            "supersedes": sorted({*earlier.values(), *lineage}),
            "lineage": with_ancestors(self.index, {*earlier.values(), *lineage}),
            "rewords": min(replaced, default=None),
            "supports": sorted({found for other in item.supports if (found := self._record_of(other))}),
            "origin": {**item.fields["origin"], "replaces": lineage} if lineage else item.fields["origin"],
            "anchors": item.anchors(),
        }
        rule = item.fields.get("rule") if item.status in OPEN else None
        if rule:
            fields |= rule_drafts.fields(self.index, rule, [])
        if (when := item.fields.get("when")) and item.status in OPEN:
            fields["when"] = [proven(self.index, trigger) for trigger in (when if isinstance(when, list) else [when])]
            fields = with_trigger_watches(self.index, fields)
        record_id, body = new = gate.new_record(self.index, self._by | {"kind": "import"}, fields)
        if rule:
            vet(self.index, {**body, "id": record_id})
        self.bodies[record_id] = body
        self._records.append(new)
        return record_id

    def _earlier_versions(self, item: Item) -> list[Record]:
        """Return the versions under its key, else the record it was exported from, else what a move left."""
        origin = item.fields["origin"]
        if found := self._versions.get(key_of(origin)):
            return found
        if "exported" in origin and (found := self.index.records.get_many([origin["exported"]])):
            return [record for record in found if record["scope"] == "project" and record["kind"] in DECISIONS]
        found = [] if "id" in origin else self._moved.get(origin["digest"]) or self._moved.get(item.fields["title"], [])
        return found if len(found) == 1 else []

    def _is_current(self, record: Record, item: Item, earlier: dict[str, str]) -> bool:
        origin = item.fields["origin"]
        if record["id"] == origin.get("exported"):
            return _words(record) == _words(item.fields)
        if origin_of(record).get("digest") != origin["digest"] or self._was_misread(record, item):
            return False
        linked = self.index.records.get_many(record["supersedes"]) if earlier else []
        known = {self._keys.get(old["id"]) for old in linked}
        return all(
            key in known or self._keys.get(record_id, key) in known or record_id in record["supersedes"]
            for key, record_id in earlier.items()
        )

    def _was_misread(self, record: Record, item: Item) -> bool:
        """Tell whether an unchanged document needs a new record. One that a person has ruled on stays."""
        if record["id"] in self._unaccepted:
            return True
        if record["status"] == "superseded" and item.status == "accepted" and record["superseded_by"]:
            return self._unaccepted.issuperset(record["superseded_by"])
        untouched = record["status"] == "proposed" or _is_accepted_by_import(record)
        same_file = origin_of(record)["path"] == item.fields["origin"]["path"]
        return untouched and same_file and record["title"].endswith(f" {item.fields['title']}")

    def _record_of(self, key: str) -> str | None:
        return self._ids.get(key) or next((record["id"] for record in self._versions.get(key, ())), None)

    def _held(self, item: Item, successor: Record | StoredRecord) -> Item:
        """Return the item, as a draft if it would override a lock or a verdict that was given here."""
        replaced = self.index.records.get_many(successor.get("supersedes", ()))
        origin = successor["origin"]
        versions = self.index.records.get_many(origin.get("replaces", ()) if origin else ())
        overruled = [record for record in versions if _closed_here(record)]
        blocking = [record for record in replaced if record["locked"]] or (overruled if item.status in OPEN else [])
        if not blocking or item.status == "proposed":
            return item
        cause = f"{blocking[0]['id'][:8]} is {'locked' if blocking[0]['locked'] else blocking[0]['status']}"
        self.problems.append(f"{inline(item.fields['origin']['path'], 200)} is only a draft, because {cause}.")
        return item._replace(status="proposed")

    def _plan_verdicts(self, before: dict[str, RecordState]) -> None:
        """Plan the verdicts. A closed record is accepted first, so that it closes its own predecessors."""
        verdicts: dict[tuple[Verb, str, str], list[str]] = defaultdict(list)
        for record_id, item in self.items.items():
            if item.status != "proposed" and _is_undecided(before.get(record_id)):
                verb: Verb = "reject" if item.status == "rejected" else "accept"
                verdicts[verb, item.accepted_by, item.reason if verb == "reject" else ""].append(record_id)
        for (verb, name, reason), ids in verdicts.items():
            self._emit(verb, ids, before, name, reason=reason)

    def _close_the_rest(self, states: dict[str, RecordState]) -> None:
        """Close what its source calls closed, and no successor closes here."""
        closing = {id_: ("superseded", reason) for id_, reason in self._outdated.items() if id_ not in self.items}
        closing |= {id_: (item.status, item.reason) for id_, item in self.items.items() if item.status not in OPEN}
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for record_id, (status, reason) in closing.items():
            state = states[record_id]
            still_open = state.status in OPEN or (status == "retired" and record_id in self.bodies)
            if still_open and not state.log.locked() and not _reopened(state):
                groups[status, reason].append(record_id)
        for (status, reason), ids in groups.items():
            closed_as: EventFields = {"as": "superseded"} if status == "superseded" else {}
            self._emit("retire", ids, states, "", **closed_as | {"reason": reason})

    def _emit(
        self, verb: Verb, ids: list[str], states: dict[str, RecordState], name: str, **fields: Unpack[EventFields]
    ) -> None:
        known = [states[record_id] for record_id in ids if record_id in states]
        named = [*ids, *(twin for state in known for twin in state.twins)]
        tips = [tip for state in known for tip in state.log.tips()]
        by = Actor(kind="import", name=name or self._by["name"])
        # A reason is an item's, which has passed already, or our own words about a path.
        self._events.append(gate.new_event(self.index, by, verb, named, tips, "project", [fields], **fields))


def fold_planned(
    before: Mapping[str, RecordState], records: Mapping[str, StoredRecord], events: Mapping[str, StoredEvent]
) -> dict[str, RecordState]:
    """Return where each record will stand, by each twin's id, once these records and events are added."""
    stored = {twin: state.twins[twin] for twin, state in before.items()}
    log = {each["id"]: each for state in before.values() for each in state.log.ordered()}
    log |= {event_id: {**body, "id": event_id} for event_id, body in events.items()}
    return {twin: state for state in fold({**stored, **records}, log.values()) for twin in state.twins}


def documents_of(imported: list[Record]) -> list[Record]:
    """Return the records of documents and stores. Those of instructions are planned and examined apart."""
    return [record for record in imported if not is_instruction(record)]


def latest_versions(imported: list[Record]) -> list[Record]:
    """Return the records that no later import of the same source replaced."""
    replaced = {
        old for record in imported for old in record["supersedes"] if old in origin_of(record).get("replaces", ())
    }
    return [record for record in imported if record["id"] not in replaced]


def _left_open(versions: list[Record]) -> list[str]:
    """Return what the drafts among these versions would have replaced. A draft closes nothing."""
    return [
        old for record in versions if record["status"] == "proposed" for old in origin_of(record).get("replaces", ())
    ]


def _words(record: Record | StoredRecord) -> dict[str, list[str]]:
    """Return the words of each filled field, as an export writes them."""
    return {name: words for name, text in texts_of(record).items() if (words := printable(text).split())}


def _is_accepted_by_import(record: Record) -> bool:
    by = record["accepted_by"]
    return record["status"] == "accepted" and by is not None and by["kind"] == "import" and not record["locked"]


def _is_overstated(record: Record, item: Item) -> bool:
    """Tell whether only an import accepted the record, while its document states that it is pending or rejected."""
    origin = item.fields["origin"]
    return (
        bool(origin.get("stated")) and origin["status"] in ("proposed", "rejected") and _is_accepted_by_import(record)
    )


def _closed_here(record: Record) -> bool:
    """Tell whether a verdict or a successor closed it while its source still had it open."""
    ruled = record["status"] in ("rejected", "retired") or (record["superseded_by"] and record["accepted_by"])
    return bool(ruled) and origin_of(record).get("status", "accepted") in OPEN


def _reopened(state: RecordState) -> bool:
    """Tell whether a person put it in force, knowing that its source was closed."""
    ruled = any(each["by"]["kind"] != "import" for each in state.log.having("undo", "accept"))
    return ruled and "origin" in state.record and state.record["origin"].get("status", "accepted") not in OPEN


def _is_undecided(state: RecordState | None) -> bool:
    return not state or not (state.log.verdicts() or state.log.having("undo"))


def _in_order(items: Sequence[Item]) -> Iterator[Item]:
    by_key = {key_of(item.fields["origin"]): item for item in items}
    needs = {key: [*item.supersedes, *item.supports] for key, item in by_key.items()}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = inline(", ".join(error.args[1]), 300)
        raise SidegraphError(f"These records supersede each other in a circle: {circle}.") from None
    return (by_key[key] for key in order if key in by_key)
