"""The page's lists, a page of short rows at a time."""

import os
from collections import Counter
from collections.abc import Sequence

from sidegraph.capture import verdicts
from sidegraph.health.doctor import troubled
from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.insight.map import system_map
from sidegraph.insight.suggest import suggestions as mined
from sidegraph.model import globs
from sidegraph.model.records import OPEN, STATUSES, Json
from sidegraph.recall import history
from sidegraph.recall.context import locate, touching
from sidegraph.recall.overview import anchored, uncommitted
from sidegraph.recall.rank import rank_words
from sidegraph.recall.search import relevance
from sidegraph.rules import evaluate
from sidegraph.rules.result import Result, complaint
from sidegraph.rules.wording import describe

PAGE = 50
_MOST_FINDINGS = 50
_MOST_NEARBY = 8
_ROW = ("id", "kind", "title", "status", "scope", "date", "forked")


def summary(index: Index, thorough: bool = False) -> Json:
    """Only a `thorough` one sees edits to code that nobody has asked about."""
    if thorough:
        index.update()
    return {
        "name": os.path.basename(index.root),
        "records": len(cards.select(index)),
        "review": len(verdicts.queue(index)),
        "attention": len(troubled(index)),
        "uncommitted": len(uncommitted(index)),
        "problems": cards.problems(index),
    }


def queue(index: Index, offset: int = 0, limit: int = PAGE) -> Json:
    return _page([row(card) for card in verdicts.queue(index)], offset, limit)


def attention(index: Index, offset: int = 0, limit: int = PAGE) -> Json:
    return _page([row(card) for card in troubled(index.refresh())], offset, limit)


def suggestions(index: Index) -> Json:
    found = mined(index)
    return {"rows": [each.json() for each in found.items], "notes": found.notes}


def records(
    index: Index, query: str = "", kind: str = "", status: str = "", scope: str = "", offset: int = 0, limit: int = PAGE
) -> Json:
    """`status` is one status, `any`, or empty for the open ones."""
    statuses = STATUSES if status == "any" else [status] if status else OPEN
    ids = history.matching(index, statuses, [kind] if kind else (), scope)
    if words := query.strip():
        passing = set(ids)
        named = [record for record in ids if len(words) >= 6 and record.startswith(words.lower())]
        hits = rank_words(index, relevance(index, query, unfinished=not query[-1].isspace()), closed=True)
        ids = named or [hit.id for hit in hits if hit.id in passing]
    return {"rows": [row(card) for card in cards.cards(index, ids[offset : offset + limit])], "total": len(ids)}


def files(index: Index, query: str = "", offset: int = 0, limit: int = PAGE) -> Json:
    """Those with most records first. Files with none are listed only when a query asks for them."""
    known, words = index.tree.files, query.casefold().split()
    sizes = Counter({path: len(found) for path, found in anchored(index).items() if path in known})
    paths = [path for path in known if all(word in path.casefold() for word in words)] if words else sizes
    rows = [{"id": path, "records": sizes[path]} for path in sorted(paths, key=lambda path: (-sizes[path], path))]
    return _page(rows, offset, limit)


def rules(index: Index) -> Json:
    found = evaluate.results(index.refresh())
    return {"rules": [rule(each) for each in sorted(found, key=lambda each: each.verdict == "holds")]}


def areas(index: Index) -> Json:
    """The map, with the top records of each domain or suggested area."""
    found = system_map(index)
    for node in found["nodes"]:
        places = [f"domain:{node['slug']}"] if node["id"] else list(filter(None, map(globs.stem, node["paths"])))
        hits = touching(index, locate(index, places[:_MOST_NEARBY])[0])[:_MOST_NEARBY]
        node["nearby"] = [row(card) for card in cards.cards(index, [hit.id for hit in hits])]
    return {name: value for name, value in found.items() if name != "problems"}


def row(card: Json) -> Json:
    unsettled = [anchor for anchor in card["anchors"] if anchor["state"] != "current"]
    return {name: card[name] for name in _ROW} | {"anchor": next(iter(unsettled or card["anchors"]), None)}


def rule(result: Result) -> Json:
    findings = [] if result.verdict == "holds" else result.evidence
    return {
        "id": result.card["id"],
        "title": result.card["title"],
        "sentence": describe(result.card["rule"]),
        "verdict": result.verdict,
        "blocks": result.blocks,
        "reason": result.reason,
        "findings": [
            {"path": each.path, "line": each.line, "text": complaint(each)} for each in findings[:_MOST_FINDINGS]
        ],
        "more": len(findings[_MOST_FINDINGS:]),
        "upkeep": result.upkeep(),
    }


def _page(rows: Sequence[Json], offset: int, limit: int) -> Json:
    return {"rows": rows[offset : offset + limit], "total": len(rows)}
