"""`acyclic`: no cycle of imports between parts of the code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import TYPE_CHECKING, NotRequired

from sidegraph.model.rules import ImportOptions
from sidegraph.rules.findings import Finding, ImportEdge
from sidegraph.rules.rule_type import ZoneList
from sidegraph.rules.types._imports import Restriction
from sidegraph.rules.zones import has_parts, included, listed, part_of

if TYPE_CHECKING:
    from sidegraph.rules.code import Codebase
    from sidegraph.rules.rule_imports import RuleImports

Links = dict[str, dict[str, list[ImportEdge]]]

_MOST_CHAINS = 200  # Each takes a search of its own.
_MOST_PARTS = 40  # Of each family of languages. Every pair of them may be tried.


class Fields(ImportOptions):
    zones: list[str]
    depth: NotRequired[int]


class Acyclic(Restriction):
    rule: Fields
    example = '"zones": ["shop/*"]'
    path_fields = ("zones", "ignore")

    def claim(self) -> str:
        return f"no cycle of imports in {listed(self.rule['zones'])}"

    def own_options(self) -> Iterator[str]:
        if depth := self.rule.get("depth"):
            yield f"also {depth} levels further down"

    def zone_lists(self) -> list[ZoneList]:
        return [ZoneList("zones", self.rule["zones"])]

    def search(self, imports: RuleImports, sources: Collection[str], *, quick: bool) -> Iterator[Finding]:
        if quick:
            return
        between = _parts_between(imports.code, self.rule)
        links: Links = defaultdict(lambda: defaultdict(list))
        imports.code.load(members := dict.fromkeys([*imports.code.members(self.rule["zones"]), *sources]))
        for path in members:
            for edge in imports.of(path):
                if parts := between(path, edge.to):
                    links[parts[0]][parts[1]].append(edge)
        component, wanted, chains = _components(links), set(sources), 0
        for part, targets in list(links.items()):
            for other, edges in targets.items():
                if component[part] == component[other] and (own := [edge for edge in edges if edge.path in wanted]):
                    chains += 1
                    back = _shortest_chain(links, other, part) if chains <= _MOST_CHAINS else ()
                    for edge in own:
                        yield Finding(edge.path, edge.line, edge.to, (edge, *back))

    def counterexamples(self, code: Codebase) -> Iterator[list[ImportEdge]]:
        between, sources = _parts_between(code, self.rule), list(self.sources(code))
        for family in dict.fromkeys(map(code.family, sources)):
            own = [path for path in sources if code.family(path) == family]
            for one in own[:_MOST_PARTS]:
                yield from (
                    [ImportEdge(one, 1, other), ImportEdge(other, 1, one)] for other in own if between(one, other)
                )


TYPE = Acyclic


def _parts_between(code: Codebase, rule: Fields) -> Callable[[str, str], tuple[str, str] | None]:
    """Return a function that gives the two parts that an import joins, if the rule cares."""
    zone_of, depth = code.zone_of(rule["zones"]), rule.get("depth", 0)
    first, *others = included(rule["zones"]) or [""]
    by_file = not others and not has_parts(first)

    @cache
    def parts(path: str) -> list[str]:
        """Return the part that holds a file, then those inside that one."""
        if not (zone := zone_of(path)):
            return []
        if by_file or not has_parts(zone):
            return [path if by_file else zone]
        pieces, outer = path.split("/"), part_of(zone, path).count("/") + 1
        found = ["/".join(pieces[:end]) for end in range(outer, min(outer + depth, len(pieces)) + 1)]
        return [part for part in found if not part.endswith("/__init__.py")]  # It is its folder, not a part of it.

    def between(path: str, to: str) -> tuple[str, str] | None:
        for pair in zip(parts(path), parts(to), strict=False):
            if pair[0] != pair[1]:
                return pair
        return None

    return between


def _components(links: Links) -> dict[str, str]:
    """Return a name for each part's strongly connected component, by Kosaraju's method. networkx loads too slowly."""
    order, seen = [], set()
    importers = defaultdict(list)
    for root in links:
        stack = [] if root in seen else [(root, iter(links[root]))]
        seen.add(root)
        while stack:
            part, targets = stack[-1]
            for other in targets:
                importers[other].append(part)
                if other not in seen:
                    seen.add(other)
                    stack.append((other, iter(links.get(other, ()))))
                    break
            else:
                order.append(stack.pop()[0])
    component: dict[str, str] = {}
    for root in reversed(order):
        pending = [root]
        for part in pending:
            if part not in component:
                component[part] = root
                pending += importers[part]
    return component


def _shortest_chain(links: Links, start: str, end: str) -> tuple[ImportEdge, ...]:
    """Return the fewest imports that lead from one part to another."""
    chains_to: dict[str, tuple[ImportEdge, ...]] = {start: ()}
    pending = [start]
    for part in pending:
        targets = links.get(part, {})
        if end in targets:
            return (*chains_to[part], targets[end][0])
        for other, edges in targets.items():
            if other not in chains_to:
                chains_to[other] = (*chains_to[part], edges[0])
                pending.append(other)
    return ()
