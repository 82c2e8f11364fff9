"""Taking the anchors of earlier records over into a new one."""

from collections.abc import Sequence
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.index import targets
from sidegraph.index.reader import Index
from sidegraph.model.anchor import LIVE, Anchor, ResolvedAnchor
from sidegraph.model.records import Record
from sidegraph.writes.anchoring import is_unsettled, recapture


class Carried(NamedTuple):
    """An anchor that a new record takes over from another one. An agent's anchor stays an agent's."""

    chosen: Anchor | None
    """What a person chose, if a person did."""
    by_agent: Anchor | None = None
    """What an agent added, or put in the place of that."""


def carry(index: Index, record: Record, shown: ResolvedAnchor, *, narrowed: bool = False) -> Carried:
    """Take over one anchor of a record: as its code is today, or as it was stored if that code was not found.

    A guess is also taken as it was stored, and so is split code, unless the new record is `narrowed` to a part.
    """
    is_settled = shown["state"] in LIVE and not shown.get("guessed") and (narrowed or not shown.get("split"))
    today = recapture(index, shown) if is_settled else index.anchors.stored(shown).anchors[0]
    if not shown["by_agent"]:
        return Carried(today)
    replaced = index.anchors.overridden(record["id"], shown)
    if replaced is None:
        return Carried(None, today)
    place, stored = replaced
    only_confirmed = not is_unsettled(place) and all(place[name] == shown[name] for name in ("path", "symbol", "line"))
    return Carried(today) if only_confirmed else Carried(stored.anchors[0], today)


def inherited(index: Index, earlier: Sequence[Record]) -> list[Carried]:
    """Return the anchors of a successor that names no code: it applies where its predecessors did."""
    found: dict[tuple[object, ...], Carried] = {}
    for record in earlier:
        for shown in record["anchors"]:
            key = (targets.anchor_label(shown), shown["line"])
            if key not in found or not found[key].chosen:
                found[key] = carry(index, record, shown)
    wide = [record for record in earlier if record["repo_wide"]]
    if wide and any(each.chosen for each in found.values()):
        raise SidegraphError(
            f"{wide[0]['id'][:8]} applies to the whole repository, and another predecessor only to some code. "
            "Give the successor's anchors, or `.` for the whole repository."
        )
    return list({str(anchor): anchor for anchor in found.values()}.values())
