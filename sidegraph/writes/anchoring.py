"""Tying records to code, and changing those ties."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sidegraph.errors import NotFound, SidegraphError
from sidegraph.index import targets
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model import globs
from sidegraph.model.anchor import LIVE, Anchor, Name, ResolvedAnchor, SlotId
from sidegraph.model.records import Actor, Record
from sidegraph.model.text import inline
from sidegraph.model.triggers import places_of
from sidegraph.writes import trust
from sidegraph.writes.gate import emit, write_lock

_PINS_AN_EVENT = 2000


def anchors_for(index: Index, given: Iterable[str]) -> list[Anchor]:
    found = dict.fromkeys(target for text in given for target in targets.exact(index, text))
    return [anchor_at(index, target) for target in found if target.path]


def check_exceptions(record_kind: str, anchor_kinds: Sequence[str]) -> None:
    """Refuse a record whose anchors of these kinds would not mean what they say."""
    if record_kind == "domain" and {"exclusion", "package"}.intersection(anchor_kinds):
        raise SidegraphError("A domain is made of paths and globs. It takes no `!` exception and no package.")
    if "exclusion" in anchor_kinds and all(kind == "exclusion" or kind_of(kind).in_file for kind in anchor_kinds):
        raise SidegraphError("A `!` exception needs a glob or a folder to take files out of. `**` is every file.")


def anchor_at(index: Index, target: Target) -> Anchor:
    return target.anchor_kind.create(index, target)


def recapture(index: Index, shown: ResolvedAnchor) -> Anchor:
    """Return a live anchor of an answer, as its code is today."""
    return anchor_at(index, Target.of(shown))


def heirs(record: Record, shown: ResolvedAnchor) -> list[ResolvedAnchor]:
    """Return all the successors of the code that an anchor was recorded on. There is one, unless that was split."""
    return [anchor for anchor in record["anchors"] if not set(anchor["slots"]).isdisjoint(shown["slots"])]


def watches_for(index: Index, patterns: Iterable[str]) -> dict[str, Anchor]:
    """Return anchors on the fixed start of each glob that has one, so that the glob can follow a move."""
    return {
        pattern: anchor_at(index, Target(kind, stem))
        for pattern in patterns
        if (stem := globs.stem(pattern)) and (kind := index.files.kind_of(stem))
    }


def with_trigger_watches(index: Index, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return a new record's fields with a watch on each place that its triggers name, so that it follows a move."""
    names = [name.removeprefix("!") for trigger in fields.get("when") or () for name in places_of(trigger)]
    parts = [name for name in names if targets.split(name).path != name]
    watches = watches_for(index, (name for name in names if name not in parts))
    for name in parts:
        with contextlib.suppress(NotFound):  # A trigger that is taken over from another record may have lost its code.
            watches[name] = anchor_at(index, targets.exact(index, name)[0])
    return {**fields, "watches": watches | fields.get("watches", {})}


def change(
    index: Index,
    by: Actor,
    prefix: str,
    add: Sequence[str] = (),
    remove: Sequence[str] = (),
    replace: Mapping[str, str] | None = None,
) -> str:
    """Change a record's anchors. `replace` maps a present or recorded place to its new target."""
    with write_lock(index):
        record = index.records.get(prefix)
        slots: dict[str, Anchor | None] = {}
        dropped: list[ResolvedAnchor] = []
        for old, new in [*((old, None) for old in remove), *(replace or {}).items()]:
            found = _anchors_named(index, record, old)
            if new is None:  # One heir of a split may still have the name that all were recorded under.
                found = [anchor for anchor in found if _is_at(anchor, old)] or found
            dropped += found
            if new is None or any(anchor["state"] in LIVE for anchor in found):
                trust.require_person(by, "remove an anchor, or replace one that still holds")
            freed = [slot for anchor in found for slot in anchor["slots"]]
            slots = dict.fromkeys(freed) | slots
            if new is not None:
                for number, anchor in enumerate(anchors_for(index, [new])):
                    slots[_new_slot(record) if number or slots[freed[0]] else freed[0]] = anchor
        kept = [anchor for anchor in record["anchors"] if anchor["state"] in LIVE and anchor not in dropped]
        for shown in kept:  # The other heirs of a split, which would go with the slot that they shared.
            if not slots.keys().isdisjoint(shown["slots"]) and (heir := recapture(index, shown)) not in slots.values():
                slots[_new_slot(record)] = heir
        slots |= additions(record | {"anchors": kept}, anchors_for(index, add))
        if record["scope"] == "global" and any(slots.values()):
            raise SidegraphError("A global note applies in every repository, so it takes no anchor.")
        added = [anchor["kind"] for anchor in slots.values() if anchor]
        if "exclusion" in added:
            trust.require_person(by, "add an exception")
        check_exceptions(
            record["kind"], added + [at["kind"] for at in record["anchors"] if at["slots"][0] not in slots]
        )
        if slots:
            emit(index, by, "reanchor", [record["id"]], anchors=slots)
        return record["id"]


def additions(record: Record, anchors: Iterable[Anchor]) -> dict[str, Anchor | None]:
    """Return new slots for those of `anchors` that the record does not have yet."""
    known = {(shown["path"], shown["symbol"], shown["line"], shown["end_line"]) for shown in record["anchors"]}
    return {
        _new_slot(record): anchor
        for anchor in anchors
        if (kind_of(anchor["kind"]).prefix + anchor["path"], *map(anchor.get, ("symbol", "line", "end_line")))
        not in known
    }


def confirm(index: Index, by: Actor, prefixes: Sequence[str]) -> list[str]:
    """Say that records are still true of their code as it is now. A person's word also adopts an agent's anchors."""
    with write_lock(index):
        found = index.records.get_each(prefixes)
        slots: dict[str, Anchor] = {}
        for record in found:
            live = [anchor for anchor in record["anchors"] if anchor["state"] in LIVE]
            if not live:
                raise SidegraphError(
                    f"{record['id'][:8]} has no anchor on today's code to confirm. `sidegraph anchor` can give it one."
                )
            for anchor in live:
                stale = anchor["state"] == "drifted" or (
                    anchor["state"] == "unchecked" and not kind_of(anchor["kind"]).is_parsed
                )
                if stale or (anchor["by_agent"] and by["kind"] != "agent"):
                    is_further_heir = heirs(record, anchor)[0] is not anchor
                    names = [_new_slot(record)] if is_further_heir else anchor["slots"]
                    slots |= dict.fromkeys(names, recapture(index, anchor))
        if slots:
            emit(index, by, "confirm", [SlotId.parse(slot).owner for slot in slots], anchors=slots)
        return [record["id"] for record in found]


def pin(index: Index, by: Actor) -> None:
    """Write followed moves down, for clones that lack the history. Drift, splits and guesses stay as they are."""
    trust.require_person(by, "pin anchors")
    with write_lock(index):
        moved = [anchor for _, anchor in index.moved_anchors() if not (anchor["by_agent"] or is_unsettled(anchor))]
        slots = [(slot, recapture(index, anchor)) for anchor in moved for slot in anchor["slots"]]
        for start in range(0, len(slots), _PINS_AN_EVENT):
            batch = dict(slots[start : start + _PINS_AN_EVENT])
            emit(index, by, "reanchor", [SlotId.parse(slot).owner for slot in batch], anchors=batch, pin=True)


def is_unsettled(anchor: ResolvedAnchor) -> bool:
    """Return whether it is still to be settled that the record is about this code."""
    return anchor.get("split", False) or anchor.get("guessed", False)


def _anchors_named(index: Index, record: Record, target: str) -> list[ResolvedAnchor]:
    found = [anchor for anchor in record["anchors"] if target.strip().rstrip("/") in _names(anchor)]
    if not found:
        try:
            named = set(targets.exact(index, target))
        except NotFound:
            named = set()
        found = [anchor for anchor in record["anchors"] if Target.of(anchor)[1:] in {each[1:] for each in named}]
    if not found:
        listed = inline(", ".join(map(targets.anchor_label, record["anchors"])), 400) or "none"
        raise NotFound(f"{record['id'][:8]} has no anchor on {inline(target, 200)}. Its anchors: {listed}.")
    return found


def _is_at(anchor: ResolvedAnchor, target: str) -> bool:
    """Return whether a target spells an anchor's present place."""
    if "recorded_lines" in anchor:
        return anchor["state"] in LIVE and target.strip() == targets.anchor_label(anchor)
    now = Name(path=anchor["path"], symbol=anchor["symbol"])
    return anchor["state"] in LIVE and target.strip() in _names(anchor | {"recorded": now})


def _names(anchor: ResolvedAnchor) -> set[str]:
    """Return every way to spell an anchor's present, last and recorded place."""
    if "recorded_lines" in anchor:  # Its symbol and its file may have anchors of their own.
        return {targets.anchor_label(anchor), targets.recorded_label(anchor)}
    fell_back = anchor["state"] == "lost" and not anchor["symbol"]  # Its path is then only a folder around it.
    places = [anchor["recorded"]] if fell_back else [anchor, anchor["recorded"]]
    labels = {targets.label(at["path"], at["symbol"], kind) for at in places for kind in ("", anchor["kind"])}
    names = {*labels, targets.anchor_label(anchor), *(at["symbol"] for at in places if at["symbol"])}
    return {name.rstrip("/") for name in names}


def _new_slot(record: Record) -> str:
    return str(SlotId(record["id"], os.urandom(4).hex()))
