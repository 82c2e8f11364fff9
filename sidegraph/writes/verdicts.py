"""What only a person may say of a record: accept, reject, retire, lock and undo."""

from collections.abc import Collection, Sequence

from sidegraph.errors import NotFound, SidegraphError
from sidegraph.index.reader import Index
from sidegraph.model.events import Event, EventLog, Verb
from sidegraph.model.records import Actor, Record, StoredRecord
from sidegraph.model.state import source_of
from sidegraph.model.terms import WAITING, Status
from sidegraph.model.text import inline
from sidegraph.writes import gate, trust, withdrawing
from sidegraph.writes.doubts import refuse_doubtful
from sidegraph.writes.gate import emit, named, write_lock


def queue(index: Index, among: Collection[str] | None = None) -> list[Record]:
    """Return what awaits review, oldest first. A pending fact is listed under its pending decision, not apart."""
    waiting = _oldest_first(index, WAITING, among)
    listed = {fact["id"] for record in waiting for fact in record["evidence"]}
    return [record for record in waiting if record["id"] not in listed]


def acceptable(index: Index, among: Collection[str] | None = None) -> list[str]:
    """Return what `ratify --all` takes: no draft of a closed document, none that would be refused, nor their facts."""
    waiting = _oldest_first(index, ["proposed"], among)
    taken: list[Record] = []
    closing: dict[str, str] = {}
    left: set[str] = set()
    for record in waiting:
        if record["origin"] and record["origin"].get("status") in ("rejected", "superseded", "retired"):
            left.update(with_facts(record))
            continue
        try:
            admit(index, record, closing, taken)
            taken.append(record)
        except SidegraphError:
            left.update(with_facts(record))
    return [record["id"] for record in taken if record["id"] not in left]


def with_facts(record: Record) -> list[str]:
    """Return the ids that a verdict names when a person was shown this record with its evidence."""
    return [record["id"], *(fact["id"] for fact in record["evidence"] if fact["status"] == "proposed")]


def accept(index: Index, by: Actor, prefixes: Sequence[str], reason: str = "", *, freeze: bool = False) -> list[str]:
    """Accept drafts. With `freeze`, the present violations of their rules are tolerated."""
    trust.require_person(by, "accept a draft")

    with write_lock(index):
        found = _with_own_facts(index, index.records.get_each(prefixes))
        new = [record for record in found if record["status"] != "accepted"]
        closing: dict[str, str] = {}
        for record in new:
            _require(record, "accepted", "retired", "rejected", *WAITING)
            admit(index, record, closing, new)
        if freeze:  # It is written first, so that a crash never leaves a rule in force without it.
            from sidegraph.writes import freezing

            refuse_doubtful(index, by, {"reason": reason}, "project")
            freezing.write(index, by, found)
        emit(index, by, "accept", _ids(new), reason=reason)
    return _ids(found)


def reject(index: Index, by: Actor, prefixes: Sequence[str], reason: str = "") -> list[str]:
    """Drop drafts. A promoted note that was never committed leaves the project's files, and its own id is returned."""
    trust.require_person(by, "drop a draft")
    with write_lock(index):
        found = _with_own_facts(index, index.records.get_each(prefixes))
        notes = {record["id"]: note for record in found if (note := withdrawing.private_source(index, record))}
        others = [record for record in found if record["id"] not in notes]
        new = [record for record in others if _require(record, "dropped", "rejected", *WAITING) != "rejected"]
        emit(index, by, "reject", _ids(new), reason=reason)
        if notes:
            withdrawing.withdraw(index, notes)
    return [*dict.fromkeys(notes.values()), *_ids(others)]


def retire(index: Index, by: Actor, prefixes: Sequence[str], reason: str) -> list[str]:
    trust.require_person(by, "retire a record")
    if not reason.strip():
        raise SidegraphError("The reason is empty. Say why this no longer holds.")
    with write_lock(index):
        found = index.records.get_each(prefixes)
        for record in found:
            if "included_from" in record:  # This project opts out, whatever locks or reviews its source has.
                _require(record, "retired", "retired", "accepted", *WAITING)
                continue
            _require_unlocked(record)
            _require(record, "retired", "retired", "accepted", "contested")
        emit(index, by, "retire", [record["id"] for record in found if record["status"] != "retired"], reason=reason)
    return _ids(found)


def lock(index: Index, by: Actor, prefixes: Sequence[str], *, locking: bool = True, reason: str = "") -> list[str]:
    verb: Verb = "lock" if locking else "unlock"
    trust.require_person(by, f"{verb} a decision")
    with write_lock(index):
        found = index.records.get_each(prefixes)
        changing = [record for record in found if record["locked"] != locking]
        if locking:
            for record in changing:
                _require(record, "locked", "accepted")
        emit(index, by, verb, _ids(changing), reason=reason)
    return _ids(found)


def undo(index: Index, by: Actor, prefix: str) -> Event:
    """Cancel the event `prefix`, or the latest event of the record `prefix` for that record alone. Return it."""
    trust.require_person(by, "undo")
    with write_lock(index):
        try:
            ids = [index.records.full_id(prefix)]
        except NotFound:
            target = index.entries.event(prefix).event()
            ids = _ids(index.records.get_many(target["records"]))
        else:
            target = _latest(index.records.states(ids)[ids[0]].log, ids[0])
        found = index.records.get_many(ids)
        if not index.entries.with_ids([target["id"]]):  # The event is a merge's, or that of an included store.
            for record in found:
                gate.require_own(record)
        if target["verb"] == "purge":
            raise SidegraphError("A purge cannot be undone: the text is gone from the store.")
        if target["verb"] == "accept":
            for record in found:
                _require_unlocked(record)
        if ids:
            emit(index, by, "undo", ids, undoes=target["id"])
        else:
            event = gate.new_event(index, by, "undo", after=[target["id"]], undoes=target["id"])
            gate.write(index, index.entries.event(prefix).scope, [event])
        return target | {"records": ids}


def check_successor(index: Index, successor_id: str, successor: StoredRecord | Record, closing: dict[str, str]) -> None:
    """Refuse a successor to a locked record, or to one that another record has replaced or is about to."""
    for old in index.records.get_many(successor.get("supersedes", ())):
        gate.require_own(old)
        _require_unlocked(old)
        rivals = [*old["superseded_by"], *([closing[old["id"]]] if old["id"] in closing else [])]
        rivals = [rival for rival in rivals if not _share_it(successor, index.records.get_many([rival]))]
        if rivals and not {successor_id, *successor["supersedes"]} & set(rivals):
            rival = "".join(f" ({inline(record['title'], 80)})" for record in index.records.get_many(rivals[:1]))
            name = named(old)
            if old["superseded_by"]:
                raise SidegraphError(f"{name} is already superseded by {rivals[0]}{rival}. Supersede that one instead.")
            raise SidegraphError(f"{name} can have one successor, and {rivals[0]}{rival} claims it too. Choose one.")


def admit(index: Index, record: Record, closing: dict[str, str], beside: list[Record]) -> None:
    """Refuse a draft that cannot be accepted together with others, or add what it supersedes to `closing`."""
    check_successor(index, record["id"], record, closing)
    if record.get("rule"):
        from sidegraph.rules.vetting import vet

        vet(index, record, beside)
    for trigger in record.get("when", ()):
        from sidegraph.triggers import vetting

        vetting.vet(index, trigger)
    closing |= dict.fromkeys(_ids(index.records.get_many(record["supersedes"])), record["id"])


def _oldest_first(index: Index, statuses: Collection[Status], among: Collection[str] | None) -> list[Record]:
    ids = index.records.ids(statuses=statuses, own=True)[::-1]
    return index.records.get_many(ids if among is None else filter(set(among).__contains__, ids))


def _ids(records: list[Record]) -> list[str]:
    return [record["id"] for record in records]


def _with_own_facts(index: Index, found: list[Record]) -> list[Record]:
    """Return the drafts with the facts that came inside them. One that was added later needs to be named."""
    known = {record["id"]: record for record in found}
    for record in found:
        facts = index.records.get_many(with_facts(record)[1:]) if record["status"] in WAITING else []
        known |= {fact["id"]: fact for fact in facts if fact["created"] == record["created"]}
    return list(known.values())


def _share_it(successor: StoredRecord | Record, rivals: list[Record]) -> bool:
    """Tell whether several documents split an old decision between them, which they may do on purpose."""
    sources = set(map(source_of, (successor, *rivals)))
    return None not in sources and len(sources) > 1


def _require(record: Record, outcome: str, *statuses: Status) -> Status:
    status = record["status"]
    if status not in statuses or not record["author"]:  # A purged record has no author.
        advice = {
            "accepted": " `sidegraph retire` ends a record that is in force.",
            "proposed": " `sidegraph ratify` accepts or drops a draft.",
            "superseded": "".join(f" Its successor is {successor}." for successor in record["superseded_by"][:1]),
        }
        raise SidegraphError(f"{named(record)} is {status}, so it cannot be {outcome}.{advice.get(status, '')}")
    return status


def _require_unlocked(record: Record) -> None:
    if record["locked"]:
        raise SidegraphError(f"{named(record)} is locked. A person must unlock it first.")


def _latest(log: EventLog, record_id: str) -> Event:
    if not log.live:
        raise SidegraphError(
            f"Nothing has happened to {record_id} that could be undone. `sidegraph ratify` can drop it."
        )
    return next(each for each in reversed(log.ordered()) if each in log.live)
