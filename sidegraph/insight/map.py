"""The system's map, and one decision's chain, as plain data."""

from collections import Counter

from sidegraph.index import cards, records
from sidegraph.index.core import Index
from sidegraph.index.domains import domains
from sidegraph.insight import areas, lenses
from sidegraph.insight.commits import Log
from sidegraph.insight.layout import Layout
from sidegraph.model.records import Json
from sidegraph.model.text import count
from sidegraph.rules.evaluate import violations


def system_map(index: Index) -> Json:
    """With no domain yet, the suggested areas stand in. Users' text in it is raw."""
    index.fresh_graph()
    named = domains(index)
    layout = Layout(index, named or areas.as_domains(areas.survey(index)))
    with Log(index) as log:
        figures, notes = lenses.measure(layout, log.commits), log.notes()
    broken = [
        {"rule": each.record, "title": each.title, "path": each.path, "line": each.line, "to": each.to}
        | {"frozen": each.frozen, "from_node": layout.owner(each.path), "to_node": layout.owner(each.to)}
        for each in violations(index, [file.path for file in layout.graph.files()])
    ]
    crossing = Counter((each["from_node"], each["to_node"]) for each in broken)
    edges = [
        {"from": start, "to": end, "imports": number, "violations": crossing[start, end]}
        for (start, end), number in layout.dependencies().most_common()
    ]
    return {
        "suggested": not named,
        "nodes": [node | {"lenses": figures[node["slug"]]} for node in layout.nodes()],
        "edges": edges,
        "violations": broken,
        "lenses": lenses.COUNTS,
        "notes": [*_notes(layout, suggested=not named), *notes],
        "problems": cards.problems(index),
    }


def chain(index: Index, prefix: str) -> Json:
    """A record's predecessors and successors, oldest first, each with its evidence and anchors."""
    record = cards.record_id(index, prefix)
    supported = [card["id"] for card in cards.cards(index, cards.card(index, record).get("supports", ()))]
    standings = records.standings(index, [record, *supported])
    family = {standing.id for standing in standings.values()} - {record for _ in supported}
    found = cards.cards(index, [each for each in cards.select(index)[::-1] if each in family])
    shown = {card["id"] for card in found}
    edges = {
        (standings[old].id, card["id"]): None
        for card in found
        for old in card["supersedes"]
        if old in standings and standings[old].id in shown
    }
    listed = [{"from": old, "to": new} for old, new in edges]
    return {"id": record, "records": found, "edges": listed, "omitted": 0, "problems": cards.problems(index)}


def _notes(layout: Layout, *, suggested: bool) -> list[str]:
    if not layout.product:
        return ["There is no source code here in a language that Sidegraph reads."]
    notes = [
        "No domain is named yet, so these are suggested areas. `sidegraph domains suggest` reviews them."
    ] * suggested
    outside = len(layout.product) - len(layout.owners)
    return notes + [f"Outside all of them: {count(outside, 'source file')}."] * bool(outside)
