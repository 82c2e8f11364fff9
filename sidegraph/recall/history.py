"""Records one by one and over time: `show`, `log` and `blame`."""

import contextlib
import re
from collections.abc import Sequence
from typing import TypedDict

from sidegraph.errors import NotFound
from sidegraph.index import targets
from sidegraph.index.reader import Index
from sidegraph.model.events import Event, EventLog
from sidegraph.model.records import EventSummary, Record
from sidegraph.model.text import count, inline
from sidegraph.recall import drift, excerpts, render, select
from sidegraph.recall.answer import Answer, answer
from sidegraph.recall.nearby import touching


class Span(TypedDict):
    """A stretch of a file with the ids of its records. With no lines, it is the whole file."""

    line: int | None
    end_line: int | None
    symbol: str | None
    records: list[str]


def show(index: Index, prefixes: Sequence[str]) -> Answer:
    """Return whole records with their events, and what changed in each drifted anchor since it was confirmed."""
    ids = list(dict.fromkeys(map(index.records.full_id, prefixes)))
    states = index.records.states(ids)

    def details(record: Record) -> Record:
        anchors = [anchor | {"changes": excerpts.changes(index, anchor)} for anchor in record["anchors"]]
        return record | {"events": _timeline(states[record["id"]].log), "anchors": anchors}

    def style(record: Record) -> str:
        diffs = drift.describe(index, record, "`show --json` has all of it.")
        return "\n".join([render.whole(record), *diffs, *(f"  {event_line(event)}" for event in record["events"])])

    return answer(index, ids, style, annotate=details)


def log(index: Index, subject: str, budget: int | None = None) -> Answer:
    """Return, oldest first, a record's whole chain or every record that some code ever had under any name."""
    ids, notes = _of_id(index, subject) or _of_target(index, subject)
    states = index.records.states(ids)
    ordered = index.records.ids(among={each.id for each in states.values()})[::-1]

    def style(record: Record) -> str:
        names = (targets.label(old["path"], old["symbol"]) for anchor in record["anchors"] for old in anchor["trail"])
        trail = [f"  Earlier names: {inline(listed, 400)}"] if (listed := ", ".join(names)) else []
        return "\n".join([render.short(record), *trail, *(f"  {event_line(event)}" for event in record["events"])])

    def details(record: Record) -> Record:
        return record | {"events": _timeline(states[record["id"]].log)}

    notes += [] if ordered else [f"No record was ever anchored to {inline(subject, 200)}."]
    return answer(index, ordered, style, budget=budget, notes=notes, annotate=details)


def recent(index: Index, limit: int) -> tuple[list[EventSummary], int]:
    """Return the latest events of all stores, newest first, and how many more there are."""
    latest, older = index.entries.latest_events(limit)
    events = list(map(_event, latest))
    for event in events:
        event["titles"] = [record["title"] for record in index.records.get_many(event["records"][:3])]
    return events, older


def event_line(event: EventSummary) -> str:
    text = f"{event['at'][:16].replace('T', ' ')}  {event['id'][:8]}  {event['verb']} by {render.actor(event['by'])}"
    if titles := event.get("titles"):
        many = f"{count(len(event['records']), 'record')}: " if len(event["records"]) > 1 else ""
        text += f"  {many}{inline('; '.join(titles), 100)}"
    if event.get("undone"):
        text += " (undone)"
    return f"{text} ({inline(event['reason'], 300)})" if event["reason"] else text


def blame(index: Index, name: str) -> tuple[Answer, list[Span]]:
    """Return the records that govern a file, and which of them lie on each stretch of its lines."""
    (file, *others), note = targets.guess(index, name)
    if not file.anchor_kind.in_file or any(other.path != file.path for other in others):
        raise NotFound(f"{inline(name, 200)} is not one file. {note}".strip())
    hits = touching(index, [targets.Target("file", file.path)])
    found = answer(index, [hit.id for hit in hits], notes=[note] if note else [])
    spans: dict[tuple[int, int, str], list[str]] = {}
    for record in found.records:
        here = [
            (anchor["line"], anchor["end_line"] or 0, anchor["symbol"] or "")
            for anchor in record["anchors"]
            if anchor["path"] == file.path and anchor["line"]
        ]
        for span in here or [(0, 0, "")]:
            spans.setdefault(span, []).append(record["id"])
    return found, [
        Span(line=line or None, end_line=end_line or None, symbol=symbol or None, records=ids)
        for (line, end_line, symbol), ids in sorted(spans.items())
    ]


def _of_id(index: Index, subject: str) -> tuple[list[str], list[str]] | None:
    """Return the record whose id starts so, unless that is the name of some code, as `db` and `add` may be."""
    is_hex = re.fullmatch(r"[0-9a-fA-F]{1,16}", subject)
    if is_hex and not (targets.seen_at(index, subject)[1] or index.anchors.named([subject])):
        with contextlib.suppress(NotFound):
            return [index.records.full_id(subject)], []
    return None


def _of_target(index: Index, target: str) -> tuple[list[str], list[str]]:
    found, note = targets.guess(index, target)
    wanted = {"exact", "inside"} | (set() if found[0].anchor_kind.in_file else {"file"})
    ids = [match.record for each in found for match in select.near(index, each) if match.closeness in wanted]
    return ids, [note] if note else []


def _timeline(events: EventLog) -> list[EventSummary]:
    return [_event(event) | {"undone": event["id"] in events.cancelled} for event in events.ordered()]


def _event(event: Event) -> EventSummary:
    return EventSummary(
        id=event["id"],
        verb=event["verb"],
        by=event["by"],
        at=event.get("at", ""),  # An event that is not understood has no time.
        reason=event.get("reason", ""),
        records=event["records"],
    )
