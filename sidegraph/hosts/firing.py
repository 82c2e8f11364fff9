"""Which records an action sets off, and the text that gives them with their matches."""

import os
import time
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sidegraph.hosts.agent import KNOWN, SHOWN, Agent
from sidegraph.index import usage
from sidegraph.model.anchor import LIVE, ResolvedAnchor
from sidegraph.model.records import Record
from sidegraph.model.terms import MISTAKES, OPEN
from sidegraph.model.text import inline
from sidegraph.recall import render
from sidegraph.recall.answer import answer
from sidegraph.rules.registry import triggers_of
from sidegraph.triggers.kind import Action, Doubt, Firing, TriggerKind
from sidegraph.triggers.registry import load

_BUDGET_BYTES = 4500  # With a heading and a push, it fits the 10,000 bytes that hosts pass whole.
_MATCHES_SHOWN = 3
_MOST_SECONDS = 5
_LATE = Doubt("unknown, as there was no time to search. Check your change")


class Fired(NamedTuple):
    record: Record
    trigger: TriggerKind | None
    """A rule that waits for the agent to stop needs none."""
    firing: Firing

    @property
    def occasion(self) -> str:
        """What an agent hears of once: a record in one file, on one command, or on any output."""
        is_command = self.trigger and self.trigger.source == "commands" and not self.firing.path
        place = zlib.crc32(self.firing.text.encode(errors="replace")) if is_command else self.firing.path
        return f"{self.record['id']} {place}"

    @property
    def mark(self) -> str:
        """The occasion as it is remembered. A draft that is accepted meanwhile speaks again."""
        return f"{self.occasion} {self.record['status']} {type(self.firing).__name__}"

    @property
    def binds(self) -> bool:
        """Whether it may hold an action back."""
        record = self.record
        is_accepted = record["status"] == "accepted" and record["scope"] != "session"
        denies = bool(self.trigger and self.trigger.denies) and not isinstance(self.firing, Doubt)
        return is_accepted and record["kind"] in MISTAKES and denies


def set_off(agent: Agent, action: Action, ids: Sequence[str]) -> list[Fired]:
    """Return the matches of these records' triggers, but for those in files that git ignores.

    Each search is bounded, but there may be many, so those that would keep the agent waiting are only named.
    """
    deadline = time.monotonic() + _MOST_SECONDS
    found = [
        Fired(record, trigger, firing)
        for record in open_records(agent, ids)
        for trigger in map(load, triggers_of(record))
        if not trigger.waits
        for firing in (trigger.fires(action) if trigger.source != "edits" or time.monotonic() < deadline else [_LATE])
    ]
    paths = {each.firing.path for each in found} - {""}
    skipped = agent.index.workspace.git.ignored(paths)
    return [each for each in found if each.firing.path not in skipped]


def open_records(agent: Agent, ids: Sequence[str]) -> list[Record]:
    """Return the open ones among some records, with today's paths in their triggers."""

    def has_left(place: ResolvedAnchor) -> bool:
        return place["state"] in LIVE and not os.path.lexists(os.path.join(agent.index.workspace.root, place["path"]))

    def select() -> list[Record]:
        if any(has_left(place) for record in ids for place in agent.index.anchors.watched(record).values()):
            agent.index.indexer.refresh_all()  # A quick look goes by files, and misses a folder that has moved.
        return agent.index.records.find(among=ids, statuses=OPEN)

    return agent.index.verified(select, lambda found: [record["id"] for record in found]) if ids else []


def tell(agent: Agent, via: str, fired: Sequence[Fired]) -> str:
    """Return the records with their matches, those that bind first, and note that the agent has them."""
    matches: dict[str, list[str]] = {}
    for each in sorted(fired, key=lambda each: (not each.binds, each.record["status"] != "accepted")):
        matches.setdefault(each.record["id"], []).append(_match(each.firing))
    for budget in (_BUDGET_BYTES, _BUDGET_BYTES // 4):
        found = answer(agent.index, list(matches), _with_matches(matches, budget), budget=budget)
        if len(found.text.encode()) <= _BUDGET_BYTES:
            break
    agent.mark(SHOWN, found.ids)
    agent.mark(KNOWN, found.in_full)
    usage.delivered(agent.index, via, found.ids, len(found.text))
    return found.text


def _with_matches(matches: dict[str, list[str]], budget: int) -> Callable[[Record], str]:
    def style(record: Record) -> str:
        own = list(dict.fromkeys(matches[record["id"]]))
        lines = [f"  Match: {match}" for match in own[:_MATCHES_SHOWN]]
        if len(own) > _MATCHES_SHOWN:
            lines[-1] += f" and {len(own) - _MATCHES_SHOWN} more"
        summary = render.summary(record)
        return "\n".join([summary if len(summary) * len(matches) < budget * 0.7 else render.short(record), *lines])

    return style


def _match(firing: Firing) -> str:
    place = f"{firing.path}:{firing.line}" if firing.line else firing.path
    return inline(": ".join(filter(None, (place, firing.text[:2000]))), 240)
