"""Whole records by any mix of filters."""

from collections.abc import Sequence

from sidegraph.index.reader import Index
from sidegraph.model.terms import OPEN, STATUSES, Kind, Status
from sidegraph.recall import render, select
from sidegraph.recall.answer import Answer, answer, checked
from sidegraph.recall.context import locate, matching
from sidegraph.recall.overview import overview
from sidegraph.recall.rank import rank


def retrieve(
    index: Index,
    query: str,
    targets: Sequence[str],
    ids: Sequence[str],
    kind: Kind | None,
    status: Status | None,
    closed: bool,
    limit: int,
    budget: int,
) -> Answer:
    """Return the records that pass every filter. One asked for by id is given whatever its status."""
    if not (query or targets or ids or kind or status or closed):
        return overview(index, budget)
    located, notes, problems = locate(index, targets)

    def make() -> Answer:
        statuses = [status] if status else STATUSES if closed or ids else OPEN
        filters = [[index.records.full_id(prefix) for prefix in ids]] if ids else []
        remarks = list(notes)
        if query:
            matched = matching(index, query)
            filters.append(matched.ids)
            remarks += matched.problems
        if targets:
            matches = [match for target in located for match in select.near(index, target)]
            filters.append([*(hit.id for hit in rank(index, matches, {})), *(match.record for match in matches)])
        filters.append(index.records.ids(statuses=statuses, kinds=[kind] if kind else ()))
        passing = set(filters[0]).intersection(*filters[1:])
        found = [record for record in dict.fromkeys(filters[0]) if record in passing]
        empty = [] if found else ["No record passes all of those filters. Try fewer, or include_superseded."]
        most = max(limit, len(ids))
        return answer(index, found, render.whole, limit=most, budget=budget, notes=remarks + empty, problems=problems)

    return checked(index, make)
