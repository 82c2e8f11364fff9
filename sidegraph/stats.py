"""Whether the memory is used and reviewed. Deliveries are local counts; the rest comes from the stores."""

import contextlib
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import TypedDict

from sidegraph.index import usage
from sidegraph.index.reader import Index
from sidegraph.model import clock
from sidegraph.model.events import Verb
from sidegraph.model.records import Json, title_of
from sidegraph.model.state import RecordState


class Review(TypedDict):
    accepted: int
    dropped: int
    median_seconds: int | None
    longest_seconds: int | None
    waiting: int
    oldest_waiting_seconds: int | None


class Warnings(TypedDict):
    """What became of the denials that one record's triggers made."""

    id: str
    title: str
    heeded: int
    overridden: int


def measure(index: Index) -> Json:
    ids = index.records.ids(scopes=["project", "personal", "global"])
    states = index.records.states(ids)
    known = [states[record_id] for record_id in ids if not states[record_id].purged]
    ways, times = usage.counts(index)
    shown = Counter({each.id: sum(times.get(twin, 0) for twin in each.twins) for each in known})
    in_force = [each.id for each in known if each.status == "accepted" and each.record["kind"] != "domain"]
    titles = {each.id: title_of(each.record) for each in known}
    by_way = [{"via": via, "answers": answers, "characters": size} for via, answers, size, _ in ways]
    first = min((first for *_, first in ways), default=None)
    return {
        "counting": usage.enabled(),
        "since": first and time.strftime("%Y-%m-%d", time.gmtime(first)),
        "answers": sum(way["answers"] for way in by_way),
        "characters": sum(way["characters"] for way in by_way),
        "by_way": by_way,
        "guarded_edits": sum(way["answers"] for way in by_way if way["via"] == "guard"),
        "in_force": len(in_force),
        "shown": [{"id": record, "title": titles[record], "times": n} for record, n in (+shown).most_common()],
        "never_shown": [{"id": record, "title": titles[record]} for record in in_force[::-1] if not shown[record]],
        "warnings": warnings(index, known),
        "review": _review(known),
        "replaced": _replaced(known),
        "problems": index.problems(),
    }


def warnings(index: Index, known: list[RecordState]) -> list[Warnings]:
    """Return each record that has denied a call, the most overridden first."""
    outcomes, found = usage.outcomes(index), []
    for each in known:
        if own := [outcomes[twin] for twin in each.twins if twin in outcomes]:
            heeded, overridden = map(sum, zip(*own, strict=True))
            found.append(Warnings(id=each.id, title=title_of(each.record), heeded=heeded, overridden=overridden))
    return sorted(found, key=lambda each: (-each["overridden"], -each["heeded"]))


def _review(known: list[RecordState]) -> Review:
    """Measure the review of agents' drafts. What a person writes is accepted at once, so it does not count."""
    drafts = [each for each in known if each.record["author"]["kind"] == "agent"]
    accepts = [wait for each in drafts for wait in _waited(each, _ruled_at(each, "accept"))]
    rejects = [wait for each in drafts for wait in _waited(each, _ruled_at(each, "reject"))]
    ages = [age for each in known if each.status == "proposed" for age in _waited(each, clock.now())]
    every = accepts + rejects
    return {
        "accepted": len(accepts),
        "dropped": len(rejects),
        "median_seconds": round(statistics.median(every)) if every else None,
        "longest_seconds": round(max(every)) if every else None,
        "waiting": sum(each.status == "proposed" for each in known),
        "oldest_waiting_seconds": round(max(ages)) if ages else None,
    }


def _ruled_at(state: RecordState, verb: Verb) -> str:
    """Return when a person first gave this verdict, or nothing."""
    return min((event["at"] for event in state.log.having(verb) if event["by"]["kind"] != "policy"), default="")


def _waited(state: RecordState, until: str) -> Iterator[float]:
    """Yield the seconds from its writing, if both times can be read. Clocks may disagree, so it is at least 0."""
    with contextlib.suppress(ValueError, TypeError):
        waited = datetime.fromisoformat(until) - datetime.fromisoformat(state.record.get("created", ""))
        yield max(waited.total_seconds(), 0)


def _replaced(known: list[RecordState]) -> dict[str, dict[str, int]]:
    """Count the accepted records and those later replaced, without imported ones, whose history is elsewhere."""
    found = {group: {"accepted": 0, "replaced": 0} for group in ("policy", "reviewed", "direct")}
    for each in known:
        if (accepts := each.log.having("accept")) and not each.record.get("origin"):
            group = "reviewed" if each.record["author"]["kind"] == "agent" else "direct"
            tally = found["policy" if all(event["by"]["kind"] == "policy" for event in accepts) else group]
            tally["accepted"] += 1
            tally["replaced"] += each.status in ("superseded", "retired")
    return found
