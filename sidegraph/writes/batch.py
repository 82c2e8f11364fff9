"""New records on their way into the stores. One that is there already is not written again."""

from collections import defaultdict

from sidegraph.errors import SidegraphError
from sidegraph.index.reader import Index
from sidegraph.model.anchor import Anchor, SlotId
from sidegraph.model.identity import exact_key, plain_key
from sidegraph.model.records import Actor, Record, title_of
from sidegraph.model.terms import ActorKind, Scope
from sidegraph.model.text import inline
from sidegraph.writes import anchoring, gate, verdicts
from sidegraph.writes.composing import Composed


class Batch:
    def __init__(self, index: Index, by: Actor) -> None:
        self._index, self._by = index, by
        self.ids: list[str] = []
        self.notes: list[str] = []
        self.slugs: set[str] = set()
        self.new: dict[Scope, dict[str, Composed]] = defaultdict(dict)
        self._id_by_key: dict[tuple[str, ...], str] = {}
        self._accepts: dict[tuple[Scope, ActorKind, str], list[str]] = defaultdict(list)
        self._successors: dict[str, str] = {}
        self._more_anchors: dict[str, list[Anchor]] = defaultdict(list)

    def refuse_rejected(self, new: Composed) -> None:
        """Refuse a claim that was rejected before, unless a person supersedes the rejected record on purpose."""
        overruled = () if self._by["kind"] == "agent" else new.record.body.get("supersedes", ())
        for record in self._alike(new):
            if record["status"] == "rejected" and record["id"] not in overruled:
                reason = f": {inline(record['reason'], 500)}" if record["reason"] else ", with no reason given."
                name = f"{inline(record['title'], 60)!r} was proposed before, as {record['id']}"
                raise SidegraphError(f"{name}, and rejected{reason}")

    def id_of(self, new: Composed) -> str:
        """Return the id that a record will go by, which is that of its twin in the store or the batch if it has one."""
        twin = self._stored_twin(new)
        return twin["id"] if twin else self._id_by_key.get(_key(new), new.record.id)

    def add(self, new: Composed, acceptor: Actor | None) -> None:
        body, twin = new.record.body, self._stored_twin(new)
        known = twin["id"] if twin else self._id_by_key.get(_key(new))
        record_id = known or new.record.id
        if not twin or (acceptor and twin["status"] == "proposed"):
            verdicts.check_successor(self._index, record_id, body, self._successors)
        if known:
            status = f", and is {twin['status']}" if twin and twin["status"] != "proposed" else ""
            self.notes.append(f"{inline(title_of(body), 60)!r} is already recorded as {known[:8]}{status}.")
            self._more_anchors[known] += body.get("anchors", ())
            if twin and twin["repo_wide"] and body.get("anchors") and self._by["kind"] != "agent":
                self.notes.append("It applied to the whole repository, and now applies only to that code.")
        else:
            self.new[new.scope][record_id] = new
        if acceptor and (not twin or (twin["status"] == "proposed" and acceptor["kind"] != "policy")):
            self._accepts[new.scope, acceptor["kind"], acceptor["name"]].append(record_id)
            self._successors |= dict.fromkeys(body.get("supersedes", ()), record_id)
        if "slug" in body:
            self.slugs.add(body["slug"])
        self._id_by_key[_key(new)] = record_id
        self.ids.append(record_id)

    def write(self) -> None:
        """Write the records, then the events about them, so that a crash at any point leaves a safe state."""
        index = self._index
        earlier = {scope: self._write_records(scope) for scope, records in self.new.items() if records}
        if any(self._more_anchors.values()):
            index.indexer.reload_stores()
        for record in index.records.get_many(self._more_anchors):
            if slots := anchoring.additions(record, self._more_anchors[record["id"]]):
                gate.emit(index, self._by, "reanchor", [record["id"]], anchors=slots)
        for (scope, kind, name), ids in self._accepts.items():
            acceptor = Actor(kind=kind, name=name)
            if new := [record_id for record_id in ids if record_id in self.new[scope]]:
                gate.write(index, scope, [gate.new_event(index, acceptor, "accept", new, earlier[scope], scope)])
            if old := [record_id for record_id in ids if record_id not in self.new[scope]]:
                gate.emit(index, acceptor, "accept", old)

    def _write_records(self, scope: Scope) -> list[str]:
        """Write a scope's records. Anchors that came from an agent follow in an agent's event, whose id is returned."""
        slots: dict[str, Anchor] = {}
        for record_id, new in self.new[scope].items():
            ordered = sorted(new.anchors, key=lambda each: not each.chosen)  # As the record numbers its own anchors.
            slots |= {str(SlotId(record_id, str(n))): each.by_agent for n, each in enumerate(ordered) if each.by_agent}
        owners, agent = [SlotId.parse(slot).owner for slot in slots], Actor(kind="agent", name="")
        events = [gate.new_event(self._index, agent, "reanchor", owners, (), scope, anchors=slots)] if slots else []
        gate.write(self._index, scope, [*(new.record for new in self.new[scope].values()), *events])
        return [event.id for event in events]

    def _stored_twin(self, new: Composed) -> Record | None:
        body = new.record.body
        for record in self._alike(new):
            earlier = sorted(old["id"] for old in self._index.records.get_many(record["supersedes"]))
            same_words = exact_key({**record, "session": body.get("session")}) == exact_key(_as_served(new))
            if same_words and earlier == body.get("supersedes", []):
                return record
        return None

    def _alike(self, new: Composed) -> list[Record]:
        return self._index.records.find(plain_key=plain_key(_as_served(new)), scopes=[new.scope], own=True)


def _key(new: Composed) -> tuple[str, ...]:
    return (new.scope, exact_key(new.record.body), *new.record.body.get("supersedes", ()))


def _as_served(new: Composed) -> dict[str, object]:
    """Return the record's fields as the index has them, where a fact's statement is its title too."""
    return {**new.record.body, "title": title_of(new.record.body)}
