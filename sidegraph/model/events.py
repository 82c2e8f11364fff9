"""The fold over one record's events. It reads `after` and never a clock, so the order of files does not matter."""

from collections.abc import Collection, Iterable, Mapping
from itertools import takewhile
from typing import Literal, NamedTuple, NotRequired, TypedDict

from sidegraph.model.anchor import Anchor, SlotId
from sidegraph.model.order import parents_first
from sidegraph.model.records import Actor, NestedSource
from sidegraph.model.terms import Status

Verb = Literal[
    "accept",
    "reject",
    "retire",
    "confirm",
    "reanchor",
    "freeze",
    "lock",
    "unlock",
    "dismiss",
    "undo",
    "purge",
    "unknown",
]
UNKNOWN: Verb = "unknown"  # The verb given to an event that is readable but not understood.
_STATUS: dict[Verb, Status] = {"accept": "accepted", "reject": "rejected", "retire": "retired", UNKNOWN: "contested"}


class FrozenImport(TypedDict):
    path: str
    to: str


EventFields = TypedDict(
    "EventFields",
    {
        "reason": str,
        "as": Literal["superseded"],
        "anchors": Mapping[str, Anchor | None],
        "pin": bool,
        "violations": list[FrozenImport],
        "keys": list[str],
        "undoes": str,
        "events": list[str],
    },
    total=False,
)
"""The fields that only some verbs have. `schemas/event.schema.json` explains each."""


class StoredEvent(EventFields):
    """The content of an event's file."""

    format: int
    verb: Verb
    records: list[str]
    by: Actor
    after: list[str]
    at: str
    purged: NotRequired[bool]
    carried: NotRequired[NestedSource]


class Event(StoredEvent):
    id: str


class Slot(NamedTuple):
    """One anchor of a record, through all its replacements."""

    anchors: tuple[Anchor, ...]
    """More than one when branches replaced it concurrently."""
    baselines: tuple[Anchor, ...]
    """The versions of the code that the record is known to be true of."""
    by_agent: bool


class EventLog:
    """The events that name one record or its twins. Each is its stored JSON with its `id` added.

    A merge's acceptance is not stored. No event names it in `after`, and every stored verdict outranks it.
    """

    def __init__(self, events: Iterable[Event]) -> None:
        self._events = {event["id"]: event for event in sorted(events, key=lambda event: event["id"])}
        self.merge = next((event for event in self._events.values() if event["by"]["kind"] == "merge"), None)
        self.cancelled = self._cancelled()
        self.live = [event for event in self._events.values() if event["id"] not in self.cancelled]

    def leaves_it_to_a_merge(self) -> bool:
        """Tell whether nobody has rejected the draft or accepted it, even if that acceptance was undone since."""
        retirements = {name for name, event in self._events.items() if event["verb"] == "retire"}
        accepts = (event for event in self._events.values() if event["verb"] == "accept")
        is_open = self.status() not in ("rejected", "contested")
        return is_open and all(retirements and retirements & self._ancestors([event]) for event in accepts)

    def tips(self) -> list[str]:
        """Return the ids that a new event comes `after`."""
        return [event["id"] for event in self.latest(self._events.values()) if event is not self.merge]

    def latest(self, events: Collection[Event]) -> list[Event]:
        """Return those of `events` that none of the others follows."""
        if len(events) < 2:
            return list(events)
        earlier = self._ancestors(events)
        return [event for event in events if event["id"] not in earlier]

    def ordered(self) -> list[Event]:
        """Return all events, oldest first, for display."""
        depth: dict[str, int] = {}
        for name in parents_first({name: event["after"] for name, event in self._events.items()}):
            depth[name] = 1 + max((depth.get(parent, 0) for parent in self._events[name]["after"]), default=0)
        found = sorted(self._events.values(), key=lambda event: (depth[event["id"]], str(event.get("at"))))
        if merge := self.merge:  # It comes after what agents did before it, and before all else.
            found.remove(merge)
            reviewed = takewhile(
                lambda event: event["by"]["kind"] == "agent" and event.get("at", "") < merge["at"], found
            )
            found.insert(len(list(reviewed)), merge)
        return found

    def having(self, *verbs: Verb) -> list[Event]:
        return [event for event in self.live if event["verb"] in verbs]

    def heads(self, *verbs: Verb) -> list[Event]:
        found = self.having(*verbs)
        return self.latest([event for event in found if event is not self.merge] or found)

    def verdicts(self) -> list[Event]:
        return self.heads(*_STATUS)

    def status(self) -> Status:
        found = {_STATUS[event["verb"]] for event in self.verdicts()}
        if "contested" in found or {"accepted", "rejected"} <= found:
            return "contested"
        return next((status for status in ("rejected", "retired", "accepted") if status in found), "proposed")

    def locked(self) -> bool:
        return any(event["verb"] == "lock" for event in self.heads("lock", "unlock"))

    def slots(self, first: dict[str, Anchor], owners: Collection[str], *, agents: bool = True) -> dict[str, Slot]:
        """Return the anchors in force by slot id, which starts with the id of the record that owns it."""
        changes: dict[str, list[Event]] = {slot: [] for slot in first}
        for event in self.having("reanchor", "confirm", "freeze"):
            if agents or event["by"]["kind"] != "agent":
                for slot in event.get("anchors", ()):
                    if SlotId.parse(slot).owner in owners:
                        changes.setdefault(slot, []).append(event)
        folded = {slot: self._slot(slot, first.get(slot), events) for slot, events in changes.items()}
        return {slot: found for slot, found in folded.items() if found.anchors}

    def _slot(self, slot: str, first: Anchor | None, events: list[Event]) -> Slot:
        def values(chosen: list[Event]) -> tuple[Anchor, ...]:
            given = [event["anchors"][slot] for event in chosen] if chosen else [first]
            return tuple(anchor for anchor in given if anchor)

        heads = self.latest(events)
        # A pin or a confirmation only writes down where the code went, so a concurrent choice of place beats it.
        heads = [event for event in heads if event["verb"] == "reanchor" and not event.get("pin")] or heads
        vouched = self.latest([event for event in events if not event.get("pin")])
        return Slot(values(heads), values(vouched), any(event["by"]["kind"] == "agent" for event in heads))

    def _ancestors(self, events: Iterable[Event]) -> set[str]:
        found: set[str] = set()
        pending = [parent for event in events for parent in event["after"]]
        while pending:
            if (parent := pending.pop()) not in found and parent in self._events:
                found.add(parent)
                pending += self._events[parent]["after"]
        return found

    def _cancelled(self) -> set[str]:
        undos: dict[str, list[str]] = {}
        for event in self._events.values():
            if event["verb"] == "undo":
                undos.setdefault(event["undoes"], []).append(event["id"])
        cancelled: set[str] = set()
        for target in parents_first(undos):
            if not cancelled.issuperset(undos[target]):
                cancelled.add(target)
        return cancelled
