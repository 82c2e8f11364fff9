"""Tolerating a rule's present violations, so that an old code base can adopt it."""

from collections.abc import Sequence

from sidegraph.errors import SidegraphError
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model.anchor import Anchor
from sidegraph.model.events import FrozenImport
from sidegraph.model.records import Actor, Record
from sidegraph.model.text import inline
from sidegraph.rules import frozen, vetting
from sidegraph.rules.findings import Key
from sidegraph.writes import anchoring, trust
from sidegraph.writes.gate import emit, named, write_lock


def freeze(index: Index, by: Actor, prefixes: Sequence[str], *, shrink: bool = False) -> list[str]:
    """Tolerate the rules' present violations. With `shrink`, only let go of what was fixed."""
    trust.require_person(by, "freeze violations")
    with write_lock(index):
        found = index.records.get_each(prefixes)
        for record in found:
            if not record.get("rule"):
                raise SidegraphError(f"{named(record)} carries no rule, so it has no violations to freeze.")
            if record["status"] != "accepted":
                advice = " `sidegraph ratify --freeze --accept ID` does both." if record["status"] == "proposed" else ""
                raise SidegraphError(f"{named(record)} is {record['status']}, so its rule is not in force.{advice}")
        write(index, by, found, shrink=shrink)
        return [record["id"] for record in found]


def write(index: Index, by: Actor, found: Sequence[Record], *, shrink: bool = False) -> None:
    """Write the freezes, under the caller's lock. If one rule cannot be frozen, none is."""
    plans = [(record, _wanted(index, record, found, shrink)) for record in found if record.get("rule")]
    for record, keys in plans:
        if keys != frozen.tolerated(index, record):
            violations = [FrozenImport(path=path, to=to) for path, to in sorted(keys)]
            emit(index, by, "freeze", [record["id"]], violations=violations, anchors=_watches(index, record, keys))


def _wanted(index: Index, record: Record, beside: Sequence[Record], shrink: bool) -> set[Key]:
    result = vetting.today(index, record, beside)
    if result.verdict == "missing":
        raise SidegraphError(
            f"{named(record)} requires what is missing, and that cannot be frozen. Write the code first."
        )
    if result.judgement.disabled:
        raise SidegraphError(f"{named(record)} cannot be frozen. {inline(result.judgement.reason, 600)}")
    new = result.judgement.evidence if result.verdict == "violated" and not shrink else ()
    return frozen.tolerated(index, record) - set(result.judgement.fixed) | {
        key for finding in new for key in finding.keys
    }


def _watches(index: Index, record: Record, keys: set[Key]) -> dict[str, Anchor | None]:
    """Return an anchor on each file, so that a violation stays frozen when its files move."""
    earlier = (name for name in index.anchors.watched(record["id"]) if name.startswith(frozen.WATCH))
    files = sorted({end for key in keys for end in key} & index.tree.files.keys())
    watches = dict.fromkeys(earlier) | {
        frozen.WATCH + path: anchoring.anchor_at(index, Target("file", path)) for path in files
    }
    return {f"{record['id']}:{name}": anchor for name, anchor in watches.items()}
