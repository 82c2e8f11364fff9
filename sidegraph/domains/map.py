"""The system's map, and one decision's chain, as plain data."""

from collections import Counter
from typing import TypedDict

from sidegraph.domains import areas, lenses
from sidegraph.domains.membership import Membership, Node
from sidegraph.index import product
from sidegraph.index.commits import Log
from sidegraph.index.domains import Domain, domains
from sidegraph.index.reader import Index
from sidegraph.model import rules
from sidegraph.model.records import Record
from sidegraph.model.text import count
from sidegraph.rules.breaches import Violation, violations

Edge = TypedDict("Edge", {"from": str, "to": str, "imports": int, "violations": int})
Succession = TypedDict("Succession", {"from": str, "to": str})


class MappedViolation(rules.Violation):
    rule: str
    title: str
    from_node: str | None
    to_node: str | None


class SystemMap(TypedDict):
    suggested: bool
    nodes: list[Node]
    edges: list[Edge]
    violations: list[MappedViolation]
    lenses: dict[str, str]
    notes: list[str]
    problems: list[str]


class Chain(TypedDict):
    id: str
    records: list[Record]
    edges: list[Succession]
    omitted: int
    problems: list[str]


def system_map(index: Index, *, with_lenses: bool = True) -> SystemMap:
    """Return the map of the domains, or of the suggested areas if there is none. Only the lenses read history."""
    index.current_graph()
    named = domains(index)
    membership = Membership(index, named or _suggested(index))
    nodes, notes = membership.nodes(), _notes(membership, suggested=not named)
    if with_lenses:
        with Log(index) as log:
            figures = lenses.measure(membership, log.commits)
            notes += log.notes()
        for node in nodes:
            node["lenses"] = figures[node["slug"]]
    broken = [
        _violation(membership, each) for each in violations(index, [file.path for file in membership.graph.files()])
    ]
    crossing = Counter((each["from_node"], each["to_node"]) for each in broken)
    edges: list[Edge] = [
        {"from": start, "to": end, "imports": number, "violations": crossing[start, end]}
        for (start, end), number in membership.dependencies().most_common()
    ]
    return {
        "suggested": not named,
        "nodes": nodes,
        "edges": edges,
        "violations": broken,
        "lenses": lenses.COUNTS,
        "notes": notes,
        "problems": index.problems(),
    }


def chain(index: Index, prefix: str) -> Chain:
    """Return a record's predecessors and successors, oldest first, each with its evidence and anchors."""
    record_id = index.records.full_id(prefix)
    supported = [record["id"] for record in index.records.get_many(index.records.get(record_id).get("supports", ()))]
    states = index.records.states([record_id, *supported])
    family = {state.id for state in states.values()}
    if supported:  # A fact is drawn as evidence of its decisions.
        family.discard(record_id)
    found = index.records.find(among=family)[::-1]
    shown = {record["id"] for record in found}
    edges = {
        (states[old].id, record["id"]): None
        for record in found
        for old in record["supersedes"]
        if old in states and states[old].id in shown
    }
    listed: list[Succession] = [{"from": old, "to": new} for old, new in edges]
    return {"id": record_id, "records": found, "edges": listed, "omitted": 0, "problems": index.problems()}


def _suggested(index: Index) -> dict[str, Domain]:
    found = {}
    for draft in areas.survey(index):
        own = tuple(draft["paths"])
        found[draft["slug"]] = Domain("", draft["slug"], draft["title"], draft["summary"], draft["parent"], own, own)
    return found


def _notes(membership: Membership, *, suggested: bool) -> list[str]:
    if not membership.product:
        return ["There is no source code here in a language that Sidegraph reads."]
    notes = []
    if suggested:
        notes.append("No domain is named yet, so these areas are guesses. `sidegraph domains suggest` describes them.")
    if outside := len(membership.product) - len(membership.owners):
        notes.append(f"In no {'area' if suggested else 'domain'}: {count(outside, 'source file')}.")
    if aside := len(product.product(membership.graph, ("",))) - len(membership.product):
        notes.append(f"Left out as tests, examples, docs or vendored code: {count(aside, 'source file')}.")
    return notes


def _violation(membership: Membership, violation: Violation) -> MappedViolation:
    return {
        "rule": violation.record,
        "title": violation.title,
        "path": violation.path,
        "line": violation.line,
        "to": violation.to,
        "frozen": violation.frozen,
        "from_node": membership.owner(violation.path),
        "to_node": membership.owner(violation.to),
    }
