"""Where records stand among each other: twins, supersession and forks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sidegraph.errors import SidegraphError
from sidegraph.model.anchor import Anchor, SlotId
from sidegraph.model.events import Event, EventLog, Slot
from sidegraph.model.identity import digest, exact_key
from sidegraph.model.merges import Arrival
from sidegraph.model.order import parents_first
from sidegraph.model.records import Record, StoredRecord, is_instruction
from sidegraph.model.terms import Status

MAX_EVENTS = 10_000
MAX_LINEAGE = 1000


class RecordState:
    """One record, or a set of twins, which goes by its lowest id."""

    def __init__(self, twins: dict[str, StoredRecord], log: EventLog) -> None:
        self.twins = twins
        self.id = min(twins)
        self.purged = bool(log.having("purge")) or any(record.get("purged") for record in twins.values())
        self.record = twins[self.id]
        self.judge(log)
        self.supersedes: list[str] = list(self.record.get("supersedes", ()))
        """Its predecessors, and the earlier versions that it stands in for where those between are missing."""
        self.lineage = [old for record in twins.values() for old in record.get("lineage", ())]
        self.missing: list[str] = []
        """Absent earlier versions, behind which there may be more that nothing here names."""
        self.superseded_by: list[str] = []
        self.forked = False

    def judge(self, log: EventLog) -> None:
        """Take the status from a log."""
        self.log = log
        self.status: Status = "retired" if self.purged else log.status()
        self.closes = self.status in ("accepted", "retired") and bool(log.having("accept"))
        if self.status == "retired" and any(event.get("as") == "superseded" for event in log.verdicts()):
            self.status = "superseded"

    def slots(self, *, agents: bool = True) -> dict[str, Slot]:
        """Return the anchors and the watches in force, by slot id."""
        if self.purged:
            return {}
        first: dict[str, Anchor] = {}
        for owner, record in sorted(self.twins.items()):
            first |= {str(SlotId(owner, str(n))): anchor for n, anchor in enumerate(record.get("anchors", ()))}
            first |= {str(SlotId(owner, name, is_watch=True)): each for name, each in record.get("watches", {}).items()}
        return self.log.slots(first, self.twins, agents=agents)


def fold(
    records: Mapping[str, StoredRecord], events: Iterable[Event], arrivals: Mapping[str, Arrival] | None = None
) -> list[RecordState]:
    """Return where each record stands. `records` must hold, with each, its twins, predecessors and successors."""
    merged = {name: each for name, each in (arrivals or {}).items() if name in records and each.accepts(records[name])}
    reworded = {records[name].get("rewords") for name in merged if not records[name].get("rewords_merged")}
    named: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        for record_id in event["records"]:
            named[record_id].append(event)
            if len(named[record_id]) > MAX_EVENTS:
                raise SidegraphError(f"The record {record_id} is over the limit of {MAX_EVENTS:,} events.")
    states = [
        RecordState(twins, EventLog(event for twin in twins for event in named[twin])) for twins in _twins(records)
    ]
    by_id = {twin: state for state in states for twin in state.twins}
    for record_id in parents_first({name: state.supersedes for name, state in by_id.items()}):
        _bridge_gaps(state := by_id[record_id], by_id)
        # The reviewer approved a draft's last wording, and not those before it.
        if record_id in merged and (reworded.isdisjoint(state.twins) or state.log.having("lock", "retire")):
            _accept_by_merge(state, merged, by_id)
    for state in states:
        _close_predecessors(state, by_id)
    in_force: dict[str, set[str]] = {}  # Among each record and all its successors.
    for record_id in parents_first({state.id: state.superseded_by for state in states}):
        state = by_id[record_id]
        later = {other for successor in state.superseded_by for other in in_force.get(successor, ())}
        in_force[record_id] = later | {record_id} if state.status == "accepted" else later
        if len(state.superseded_by) > 1:
            _mark_fork([by_id[other] for other in later])
    return states


def is_closed_document(record: StoredRecord | Record) -> bool:
    """Tell whether a record came from a document which says that it is not in force."""
    origin = record.get("origin")
    return bool(origin and origin.get("status", "accepted") != "accepted" and not is_instruction(record))


def _accept_by_merge(state: RecordState, merged: Mapping[str, Arrival], by_id: Mapping[str, RecordState]) -> None:
    """Accept a draft that was merged, unless it replaces a locked decision or its document says it is not in force."""
    if is_closed_document(state.record):
        return
    if any(by_id[old].log.locked() for old in state.supersedes if old in by_id):
        return
    if not state.log.merge and state.log.leaves_it_to_a_merge():
        first = min((twin for twin in state.twins if twin in merged), key=lambda twin: merged[twin].at)
        undone = next((twin for twin in state.twins if twin in state.log.cancelled), first)
        state.judge(EventLog([*state.log.ordered(), merged[first].event(undone, state.record)]))


def _twins(records: Mapping[str, StoredRecord]) -> list[dict[str, StoredRecord]]:
    """Group the twins. Successors of twins are twins too, so keys are made from the oldest record on."""
    keys: dict[str, str] = {}
    earlier = {record_id: record.get("supersedes", ()) for record_id, record in records.items()}
    for record_id in parents_first(earlier):
        words = record_id if records[record_id].get("purged") else exact_key(records[record_id])
        keys[record_id] = digest([words, sorted({keys.get(other, other) for other in earlier[record_id]})])
    groups: dict[str, dict[str, StoredRecord]] = defaultdict(dict)
    for record_id in sorted(records):
        groups[keys[record_id]][record_id] = records[record_id]
    return list(groups.values())


def _bridge_gaps(state: RecordState, by_id: Mapping[str, RecordState]) -> None:
    """Link a record to its earlier versions where one between is absent or came without its verdict."""
    direct = [by_id[old] for old in state.supersedes if old in by_id]
    absent = [old for old in state.supersedes if old not in by_id]
    if not state.lineage:
        state.missing = sorted({*absent, *(old for earlier in direct for old in earlier.missing)})[:MAX_LINEAGE]
    elif absent or not all(earlier.log.tips() or earlier.log.merge for earlier in direct):
        closed = {
            old for name in state.lineage if name in by_id and by_id[name].closes for old in by_id[name].supersedes
        }
        state.supersedes += sorted({old for old in state.lineage if old in by_id} - closed - {*state.supersedes})


def _close_predecessors(successor: RecordState, by_id: Mapping[str, RecordState]) -> None:
    for earlier_id in successor.supersedes:
        earlier = by_id.get(earlier_id)
        if not earlier or successor.id in earlier.superseded_by:
            continue
        reworded = earlier_id == successor.record.get("rewords") and earlier.log.status() == "proposed"
        if successor.record.get("rewords_merged") and not earlier.log.merge:
            reworded = False  # It only looks like a draft, since this clone does not see its merge.
        if successor.closes or reworded:
            earlier.superseded_by = sorted([*earlier.superseded_by, successor.id])
            if earlier.status not in ("rejected", "retired"):
                earlier.status = "superseded"


def source_of(record: StoredRecord | Record) -> tuple[str, str] | None:
    """Return the path that a record was imported from, with its entry if that file is a log."""
    origin = record.get("origin")
    return (origin["path"], str(origin.get("entry", ""))) if origin else None


def _mark_fork(successors: list[RecordState]) -> None:
    rivals: dict[tuple[str, str] | None, list[RecordState]] = defaultdict(list)
    for state in successors:
        rivals[source_of(state.record)].append(state)
    # Several documents may split an old decision between them on purpose, and that is no fork.
    groups = [successors] if None in rivals else rivals.values()
    for group in groups:
        for state in group:
            state.forked |= len(group) > 1
