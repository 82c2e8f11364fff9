"""The records on, in and around some code, which is all that a hook pushes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from sidegraph.index.anchors import Placed
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.recall import render, select
from sidegraph.recall.answer import Answer, answer, checked
from sidegraph.recall.rank import Hit, rank
from sidegraph.recall.violations import Violations

if TYPE_CHECKING:
    from sidegraph.model.records import Record


def touching(index: Index, targets: Sequence[Target], more: Sequence[select.Match] = ()) -> list[Hit]:
    """Return the records on, in or around the targets, ranked as in `why`. A quick index must have seen the paths."""
    return rank(index, chain(*(select.near(index, target) for target in targets), more), {})


def push(
    index: Index, targets: Sequence[Target], seen: Collection[str], budget: int, limit: int, more: Sequence[Placed] = ()
) -> Answer:
    """Return for a hook the top records that the agent has not seen, in short. Those of `more` anchors count too."""

    def make() -> Answer:
        broken = Violations(index, targets, quick=True)
        matches = [*broken.matches(), *select.matches_of(more, "exact")]
        hits = {hit.id: hit for hit in touching(index, targets, matches) if hit.id not in seen}

        def annotate(record: Record) -> Record:
            return as_found(broken.added_to(record), hits[record["id"]], targets)

        return answer(index, list(hits), render.short, budget=budget, limit=limit, annotate=annotate)

    index.look_at([target.path for target in targets])
    return checked(index, make)


def as_found(record: Record, hit: Hit, targets: Sequence[Target]) -> Record:
    """Return a record with the fields that say how it bears on the targets."""
    if not targets:
        return record
    return record | {"through": hit.match.closeness, "anchors": select.nearest_first(record["anchors"], targets)}
