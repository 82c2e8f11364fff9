"""Showing a record to a person and taking their verdict, which covers only what they were shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.index.reader import Index
from sidegraph.model.identity import digest
from sidegraph.model.records import Record, is_instruction
from sidegraph.model.terms import WAITING
from sidegraph.recall import branch, history
from sidegraph.recall.answer import checked
from sidegraph.rules import vetting
from sidegraph.rules.result import Result
from sidegraph.service.request import Request
from sidegraph.writes import trust, verdicts
from sidegraph.writes.gate import write_lock
from sidegraph.writes.review import dossier as dossier
from sidegraph.writes.rewording import as_draft as as_draft

Verdict = Literal["accept", "drop"]


class Changed(SidegraphError):
    """The record is no longer as the person saw it."""


class Sealed(NamedTuple):
    record: Record
    """With its events."""
    rule: Result | None
    """What its rule says about today's code."""
    seal: str
    """It changes with anything that a verdict rests on."""


def queue(index: Index, prefixes: Sequence[str] = (), base: str | None = None) -> list[Record]:
    """Return the records that were named, or else those that await review, oldest first.

    With `base`, they are only the drafts that were added since HEAD left it.
    """
    if prefixes:
        return index.records.get_each(prefixes)
    return verdicts.queue(index, _added_drafts(index, base))


def acceptable(index: Index, base: str | None) -> list[str]:
    """Return the ids of the drafts that need no closer look: all of them, or those added since HEAD left `base`."""
    return verdicts.acceptable(index, _added_drafts(index, base))


def _added_drafts(index: Index, base: str | None) -> list[str] | None:
    if base is None:
        return None
    return [record["id"] for record in branch.since(index, index.workspace.git.merge_base(base)).drafts]


def is_plain_instruction(record: Record) -> bool:
    """Tell whether a section shows all that a verdict on the record rests on."""
    extras = record.get("rule") or record.get("rejected") or record.get("consequences") or record["evidence"]
    return is_instruction(record) and record["status"] == "proposed" and not extras


def sections(waiting: Sequence[Record]) -> list[list[Record]]:
    """Return the plain instructions by file and heading. Sections with a trigger, which can stop a mistake, lead."""
    found: dict[tuple[str, str], list[Record]] = {}
    placed = [(record["origin"], record) for record in waiting if record["origin"] and is_plain_instruction(record)]
    for origin, record in sorted(placed, key=lambda each: (each[0]["path"], each[0]["line"])):
        found.setdefault((origin["path"], origin.get("heading", "")), []).append(record)
    return sorted(found.values(), key=lambda section: not any(record.get("when") for record in section))


def as_person(request: Request) -> Request:
    """Return the request of the person who answered a host's form, though an agent made the call."""
    return Request(request.index, trust.person(request.index))


def decide(request: Request, shown: Record, verdict: Verdict, reason: str = "", *, freeze: bool = False) -> list[str]:
    """Give the verdict to a draft and to the pending facts that it listed when it was shown, and return their ids."""
    ids = verdicts.with_facts(shown)
    if verdict == "accept":
        return verdicts.accept(request.index, request.by, ids, freeze=freeze)
    return verdicts.reject(request.index, request.by, ids, reason)


def sealed(index: Index, prefix: str) -> Sealed:
    return all_sealed(index, [prefix])[0]


def all_sealed(index: Index, prefixes: Sequence[str]) -> list[Sealed]:
    """Return several records as `sealed` does. A verdict that they share is read only once."""
    return [_seal(index, record) for record in checked(index, lambda: history.show(index, prefixes)).records]


def _seal(index: Index, record: Record) -> Sealed:
    rule = vetting.today(index, record) if record.get("rule") and record["status"] in ("accepted", *WAITING) else None
    grounds = [
        record["status"],
        record["forked"],
        [event["id"] for event in record["events"]],
        [(fact["id"], fact["status"]) for fact in record["evidence"]],
        [(anchor["state"], anchor["changes"], anchor["candidates"]) for anchor in record["anchors"]],
        sorted(key for finding in rule.judgement.evidence for key in finding.keys) if rule else [],
    ]
    return Sealed(record, rule, digest(grounds))


@contextmanager
def unchanged(index: Index, prefix: str, seal: str) -> Iterator[Record]:
    """Yield a record under the write lock, if its seal is still the one that was shown."""
    with write_lock(index):
        now = sealed(index, prefix)
        if now.seal != seal:
            raise Changed("This record changed after it was shown, so nothing was written. Look at it again.")
        yield now.record
