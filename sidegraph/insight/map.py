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
from sidegraph.rules.breaches import Violation, violations


def system_map(index: Index, *, with_lenses: bool = True) -> Json:
    """With no domain yet, the suggested areas stand in. Only the lenses read history. Users' text in it is raw."""
    index.fresh_graph()
    named = domains(index)
    layout = Layout(index, named or areas.as_domains(areas.survey(index)))
    nodes, notes = layout.nodes(), _notes(layout, suggested=not named)
    if with_lenses:
        with Log(index) as log:
            figures = lenses.measure(layout, log.commits)
            notes += log.notes()
        nodes = [node | {"lenses": figures[node["slug"]]} for node in nodes]
    broken = [_violation(layout, each) for each in violations(index, [file.path for file in layout.graph.files()])]
    crossing = Counter((each["from_node"], each["to_node"]) for each in broken)
    edges = [
        {"from": start, "to": end, "imports": number, "violations": crossing[start, end]}
        for (start, end), number in layout.dependencies().most_common()
    ]
    return {
        "suggested": not named,
        "nodes": nodes,
        "edges": edges,
        "violations": broken,
        "lenses": lenses.COUNTS,
        "notes": notes,
        "problems": cards.problems(index),
    }


def chain(index: Index, prefix: str) -> Json:
    """A record's predecessors and successors, oldest first, each with its evidence and anchors."""
    record = cards.record_id(index, prefix)
    supported = [card["id"] for card in cards.cards(index, cards.card(index, record).get("supports", ()))]
    standings = records.standings(index, [record, *supported])
    family = {standing.id for standing in standings.values()}
    if supported:  # A fact is drawn as evidence of its decisions.
        family.discard(record)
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
    notes = []
    if suggested:
        notes.append("No domain is named yet, so these areas are guesses. `sidegraph domains suggest` describes them.")
    if outside := len(layout.product) - len(layout.owners):
        notes.append(f"In no {'area' if suggested else 'domain'}: {count(outside, 'source file')}.")
    return notes


def _violation(layout: Layout, violation: Violation) -> Json:
    return {
        "rule": violation.record,
        "title": violation.title,
        "path": violation.path,
        "line": violation.line,
        "to": violation.to,
        "frozen": violation.frozen,
        "from_node": layout.owner(violation.path),
        "to_node": layout.owner(violation.to),
    }
