"""The page's lists, as short rows from the top down to a limit."""

import sys
from collections import Counter
from collections.abc import Sequence

from sidegraph.doctor.examine import troubled
from sidegraph.domains.map import system_map
from sidegraph.errors import NotFound
from sidegraph.index.reader import Index
from sidegraph.model import globs
from sidegraph.model.identity import digest
from sidegraph.model.records import Record
from sidegraph.model.terms import KINDS, OPEN, SCOPES, STATUSES
from sidegraph.recall.context import MAX_TARGETS, locate, matching
from sidegraph.recall.nearby import touching
from sidegraph.recall.overview import anchored, uncommitted
from sidegraph.rules import evaluate, vetting
from sidegraph.rules.findings import Finding
from sidegraph.rules.registry import describe, rule_of
from sidegraph.rules.result import Result, describe_finding
from sidegraph.service import review
from sidegraph.suggestions.suggest import suggestions as mined

PAGE = 50
PLACES = 100
"""How many findings or matches are sent until the page asks for all."""
_BESIDE_THE_MAP = 20
_ROW = ("id", "kind", "title", "status", "scope", "date", "forked", "included_from")

Shown = dict[str, object]
"""An object on its way to the page. Python reads nothing back from it."""


def summary(index: Index, thorough: bool = False) -> Shown:
    """Return the counts. Only `thorough` ones see edits to code that nobody has asked about."""
    if thorough:
        index.indexer.refresh_all()
    return {
        "records": len(index.records.ids()),
        "review": len(review.queue(index)),
        "attention": len(troubled(index)),
        "problems": index.problems(),
    }


def queue(index: Index, limit: int = PAGE, through: str = "", base: str = "", by_section: bool = True) -> Shown:
    """Return the drafts, oldest first, then the sections. A reworded draft keeps the place of its first wording."""
    ages = {record_id: age for age, record_id in enumerate(index.records.ids())}
    drafts = sorted(review.queue(index, base=base or None), key=lambda draft: -ages[_first_wording(index, draft)])
    sections = review.sections(drafts) if by_section else []
    grouped = {record["id"] for section in sections for record in section}
    rows = [row(record) for record in drafts if record["id"] not in grouped]
    for section in sections:  # An instruction that was opened alone has a row too, or an edit would lose the place.
        rows += [*(row(record) for record in section if record["id"] == through), section_row(section)]
    return _page(rows, limit, through) | {
        "counted": len(drafts),
        "uncommitted": not drafts and bool(uncommitted(index)),
    }


def section_row(section: Sequence[Record]) -> Shown:
    """Return the row of the instructions under one heading. Its id is no record's, and outlasts their verdicts."""
    origin = section[0]["origin"] or {"path": ""}
    path, heading = origin["path"], origin.get("heading", "")
    return {"id": f"section-{digest([path, heading])}", "path": path, "title": heading or path, "drafts": len(section)}


def attention(index: Index, limit: int = PAGE, through: str = "") -> Shown:
    return _page([row(record) for record in troubled(index)], limit, through)


def suggestions(index: Index) -> Shown:
    found = mined(index)
    return {"rows": [each.json() for each in found.items], "notes": found.notes}


def records(
    index: Index,
    query: str = "",
    kind: str = "",
    status: str = "",
    scope: str = "",
    limit: int = PAGE,
    through: str = "",
) -> Shown:
    """Return the records that pass the filters. `status` is one status, `any`, or empty for the open ones."""
    statuses = [each for each in STATUSES if status in ("any", each)] if status else OPEN
    kinds, scopes = [each for each in KINDS if kind in ("", each)], [each for each in SCOPES if scope in ("", each)]
    ids = index.records.ids(statuses=statuses, kinds=kinds, scopes=scopes) if statuses and kinds and scopes else []
    notes: list[str] = []
    if words := query.strip():
        passing = set(ids)
        named = [record_id for record_id in ids if len(words) >= 6 and record_id.startswith(words.lower())]
        matched, notes = matching(index, query, unfinished=not query[-1].isspace())
        ids = named or [each for each in matched if each in passing]
    listed = index.records.get_many(ids[: _reach(ids, limit, through)])
    return {"rows": [row(record) for record in listed], "total": len(ids), "notes": notes}


def files(index: Index, query: str = "", limit: int = PAGE, through: str = "") -> Shown:
    """Return the files of that very name, then those with most records. Those with none need a query."""
    known, words = index.tree.files, query.casefold().split()
    sizes = Counter({path: len(found) for path, found in anchored(index).items() if path in known})
    paths = [path for path in known if all(word in path.casefold() for word in words)] if words else sizes
    ordered = sorted(paths, key=lambda path: (path.rpartition("/")[2] != query, -sizes[path], path))
    return _page([{"id": path, "records": sizes[path]} for path in ordered], limit, through)


def rules(index: Index) -> Shown:
    found = evaluate.results(index)
    return {"rules": [rule(each) for each in sorted(found, key=lambda each: each.verdict == "holds")]}


def findings(index: Index, id: str) -> Shown:
    """Return the verdict of a record's rule with every finding."""
    if not (record := index.records.get(id)).get("rule"):
        raise NotFound("That record has no rule.")
    return rule(vetting.today(index, record), sys.maxsize)


def areas(index: Index, limit: int = _BESIDE_THE_MAP) -> Shown:
    """Return the map, with the first records and violations of each domain or suggested area."""
    found = system_map(index)
    nodes = []
    for node in found["nodes"]:
        names = [f"domain:{node['slug']}"] if node["id"] else list(filter(None, map(globs.stem, node["paths"])))
        hits = touching(index, locate(index, names[:MAX_TARGETS])[0])
        nearby = [row(record) for record in index.records.get_many(hit.id for hit in hits[:limit])]
        broken = [each for each in found["violations"] if node["slug"] in (each["from_node"], each["to_node"])]
        nodes.append({**node, "nearby": {"rows": nearby, "total": len(hits)}, "violations": first(broken, limit)})
    shown = {name: value for name, value in found.items() if name != "problems"}
    return shown | {"nodes": nodes, "violations": first(found["violations"], limit)}


def first(rows: Sequence[object], limit: int) -> Shown:
    return {"rows": rows[:limit], "total": len(rows)}


def row(record: Record) -> Shown:
    unsettled = [anchor for anchor in record["anchors"] if anchor["state"] != "current"]
    return {name: record.get(name) for name in _ROW} | {"anchor": next(iter(unsettled or record["anchors"]), None)}


def rule(result: Result, limit: int = PLACES) -> Shown:
    return {
        "id": result.record["id"],
        "title": result.record["title"],
        "sentence": describe(rule_of(result.record)),
        "verdict": result.verdict,
        "blocks": result.blocks,
        "reason": result.judgement.reason,
        "findings": _findings(() if result.verdict == "holds" else result.judgement.evidence, limit),
        "frozen": _findings(result.judgement.frozen, limit),
        "upkeep": result.upkeep(),
    }


def _findings(found: Sequence[Finding], limit: int) -> Shown:
    rows = [{"path": each.path, "line": each.line, "text": describe_finding(each)} for each in found[:limit]]
    return {"rows": rows, "total": len(found)}


def _first_wording(index: Index, draft: Record) -> str:
    """Return the id of the draft that edits have turned into this one, or its own."""
    earlier = index.records.get_many(draft["supersedes"])
    reworded = [old for old in earlier if draft["id"] in old["superseded_by"] and not old["accepted_by"]]
    return _first_wording(index, reworded[0]) if reworded else draft["id"]


def _page(rows: Sequence[Shown], limit: int, through: str) -> Shown:
    return first(rows, _reach([each["id"] for each in rows], limit, through))


def _reach(ids: Sequence[object], limit: int, through: str) -> int:
    """Return how many rows to send: `limit`, or as many as it takes to include the id `through`."""
    return max(limit, ids.index(through) + 1) if through in ids else limit
