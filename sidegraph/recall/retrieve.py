"""Whole records by any mix of filters."""

from collections.abc import Sequence

from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.records import OPEN, STATUSES
from sidegraph.recall import history, render, select
from sidegraph.recall.answer import Answer, answer, checked
from sidegraph.recall.context import locate
from sidegraph.recall.overview import overview
from sidegraph.recall.rank import rank, rank_words
from sidegraph.recall.search import relevance


def retrieve(
    index: Index,
    query: str,
    targets: Sequence[str],
    ids: Sequence[str],
    kind: str | None,
    status: str | None,
    closed: bool,
    limit: int,
    budget: int,
) -> Answer:
    """A record must pass every filter. One asked for by id is given whatever its status."""
    if not (query or targets or ids or kind or status or closed):
        return overview(index, budget)
    spots, notes, problems = locate(index, targets)

    def make() -> Answer:
        statuses = [status] if status else STATUSES if closed or ids else OPEN
        filters = [[cards.record_id(index, prefix) for prefix in ids]] if ids else []
        if query:
            filters.append([hit.id for hit in rank_words(index, relevance(index, query), closed=True)])
        if targets:
            links = [link for spot in spots for link in select.near(index, spot)]
            filters.append([*(hit.id for hit in rank(index, links, {})), *(link.record for link in links)])
        filters.append(history.matching(index, statuses, [kind] if kind else ()))
        passing = set(filters[0]).intersection(*filters[1:])
        found = [record for record in dict.fromkeys(filters[0]) if record in passing]
        empty = [] if found else ["No record passes all of those filters. Try fewer, or include_superseded."]
        most = max(limit, len(ids))
        return answer(index, found, render.whole, limit=most, budget=budget, notes=notes + empty, problems=problems)

    return checked(index, make)
