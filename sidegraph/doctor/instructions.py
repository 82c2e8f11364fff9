"""Instruction files that mention code which is gone, or that no longer say what was imported from them."""

import shlex
from collections import Counter
from collections.abc import Iterator

from sidegraph.doctor.finding import Finding, name_of
from sidegraph.importing.apply import latest_versions, origin_of
from sidegraph.importing.instructions.drafts import predecessors, standing, unknown
from sidegraph.importing.instructions.gone import gone
from sidegraph.importing.instructions.reading import Reading, read_files
from sidegraph.index import resolving
from sidegraph.index.reader import Index
from sidegraph.index.targets import label
from sidegraph.model.anchor import Resolution
from sidegraph.model.records import Record
from sidegraph.model.terms import OPEN
from sidegraph.model.text import count, inline


def stale(index: Index, paths: list[str]) -> Iterator[Finding]:
    """Yield reminders for these instruction files, and for those that records were imported from."""
    stored = [record for record in standing(index) if not origin_of(record)["path"].startswith("../")]
    imported = {origin_of(record)["path"] for record in stored}
    reading = read_files(index, [*paths, *sorted(imported.intersection(index.tree.files))])
    yield from _gone(index, reading)
    yield from _changed(reading, stored, imported)


def _gone(index: Index, reading: Reading) -> Iterator[Finding]:
    found = sorted(gone(index, reading), key=lambda each: each.mention)
    places = resolving.follow(index.tree, [each.anchor for each in found], index.cache)
    for ((path, line, text), _), place in zip(found, places, strict=True):
        message = f"{inline(path, 200)}:{line} mentions {inline(text, 200)}, {_fate(place)}."
        yield Finding("instruction-stale", message, "Correct that line, since agents are told it.", serious=False)


def _fate(place: Resolution) -> str:
    if place.state == "found":
        return f"which is now {inline(label(place.path, place.symbol), 200)}"
    maybe = " or ".join(label(each["path"], each["symbol"]) for each in place.candidates[:3])
    return f"which is gone, and may now be {inline(maybe, 400)}" if maybe else "which is gone"


def _changed(reading: Reading, stored: list[Record], imported: set[str]) -> Iterator[Finding]:
    new = [each for each in unknown(reading.instructions, stored) if each.path in imported]
    for path, number in Counter(each.path for each in new).items():
        message = f"{inline(path, 200)} has {count(number, 'instruction')} that changed or came since its import."
        step = f"`sidegraph import {shlex.quote(inline(path))}` drafts them."
        yield Finding("instruction-changed", message, step, serious=False)
    present = {each.digest for each in reading.instructions}
    absent = [record for record in latest_versions(stored) if origin_of(record)["digest"] not in present]
    edited = predecessors(new, absent).values()
    for record in absent:
        path, short = origin_of(record)["path"], record["id"][:8]
        if record["status"] in OPEN and record not in edited and path not in reading.unreadable:
            end = f"retire {short} --reason WHY" if record["status"] == "accepted" else f"ratify --drop {short}"
            message = f"{inline(path, 200)} no longer says {name_of(record)}."
            yield Finding("instruction-gone", message, f"If it ended, `sidegraph {end}`.", record["id"], serious=False)
