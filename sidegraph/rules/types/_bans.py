"""What `forbid`, `allow_only` and `layers` share: each labels files, and bans imports between some labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.rules.findings import Finding, ImportEdge, Judgement, Key, uncheckable
from sidegraph.rules.rule_type import RuleType
from sidegraph.rules.types._imports import ImportRule, Restriction
from sidegraph.rules.zones import PACKAGE

if TYPE_CHECKING:
    from sidegraph.rules.code import Codebase
    from sidegraph.rules.rule_imports import RuleImports


class Label(NamedTuple):
    rank: int
    """Its meaning is the type's own."""
    part: str = ""


Labels = Callable[[str], Label | None]
"""Gives None for a file or a package that the rule says nothing about. Only such files carry a chain."""


class Ban(Restriction):
    def labels(self, code: Codebase) -> Labels:
        raise NotImplementedError

    def bans(self, importer: Label, imported: Label) -> bool:
        raise NotImplementedError

    def targets(self, code: Codebase) -> list[str]:
        """Return the files and packages whose import might be banned."""
        raise NotImplementedError

    def search(self, imports: RuleImports, sources: Collection[str], *, quick: bool) -> Iterator[Finding]:
        label_of, groups = self.labels(imports.code), defaultdict(list)
        for path in sources:
            if label := label_of(path):
                groups[label].append(path)
        for label, paths in groups.items():
            for chain in _chains(*self._reach(imports, label_of, label, paths, self.indirect and not quick)):
                first, last = chain[0], chain[-1]
                ends = frozenset({(first.path, first.to), (last.path, last.to)})
                yield Finding(first.path, first.line, last.to, chain, ends)

    def examine(self, code: Codebase, tolerated: set[Key]) -> Judgement:
        judgement = super().examine(code, tolerated)
        if judgement.verdict != "violated" and self.shares_no_language(code):
            reason = uncheckable("its zones no longer share a language")
            return Judgement("unprovable", reason, frozen=judgement.frozen, disabled=True)
        return judgement

    def shares_no_language(self, code: Codebase) -> bool:
        """Tell whether no zone can import another, as when a package moved and left its static files behind."""
        sides = [each.zones for each in self.zone_lists() if each.governed or each.packages]
        languages = [{code.files[path].language for path in code.members(side)} for side in sides]
        return not set.intersection(*languages) and not any(self.counterexamples(code))

    def counterexamples(self, code: Codebase) -> Iterator[list[ImportEdge]]:
        label_of = self.labels(code)
        ends = [code.zone_of(zones) for each in self.rule.get("ignore", ()) for zones in (each["from"], each["to"])]

        def one_of_each(nodes: Iterable[str]) -> list[tuple[str, Label]]:
            """Let one file stand for all those that the rule treats alike."""
            sorts = {
                (label, code.family(node), *(bool(inside(node)) for inside in ends)): (node, label)
                for node in nodes
                if (label := label_of(node))
            }
            return list(sorts.values())

        targets = one_of_each(self.targets(code))
        for source, importer in one_of_each(self.sources(code)):
            for target, imported in targets:
                if _can_import(code, source, target) and self.bans(importer, imported):
                    yield [ImportEdge(source, 0, target)]  # On no real line, whose names would narrow a package.

    def harmless_families(self, code: Codebase) -> set[str]:
        families = {code.family(path) for zones in self.governed() for path in code.members(zones)}
        return families - {code.family(each[0].path) for each in self.counterexamples(code)}

    def contradicts(self, code: Codebase, other: RuleType) -> bool:
        return isinstance(other, ImportRule) and any(self.bans_all(code, *pair) for pair in other.wanted(code, self))

    def bans_all(self, code: Codebase, sources: list[str], targets: list[str]) -> bool:
        for entry in self.rule.get("ignore", ()):
            if any(map(code.zone_of(entry["from"]), sources)) and any(map(code.zone_of(entry["to"]), targets)):
                return False
        label_of = self.labels(code)
        ones, others = set(map(label_of, sources)), set(map(label_of, targets))
        return bool(ones and others) and all(a and b and self.bans(a, b) for a in ones for b in others)

    def _reach(
        self, imports: RuleImports, label_of: Labels, label: Label, level: list[str], indirect: bool
    ) -> tuple[dict[str, list[ImportEdge]], list[ImportEdge]]:
        """Return the imports that lead to each unlabelled file in reach, nearest first, and the banned imports."""
        arrivals: dict[str, list[ImportEdge]] = {}
        last_edges = []
        while level:
            imports.code.load(level)
            edges, level = [edge for path in level for edge in imports.of(path)], []
            for edge in edges:
                if edge.to in arrivals:
                    arrivals[edge.to].append(edge)
                elif (other := label_of(edge.to)) is not None:
                    if self.bans(label, other):
                        last_edges.append(edge)
                elif indirect:
                    arrivals[edge.to] = [edge]
                    level.append(edge.to)
        return arrivals, last_edges


def _can_import(code: Codebase, source: str, target: str) -> bool:
    """Tell whether the languages allow it. A package is in any language, and only JavaScript imports assets."""
    return target.startswith(PACKAGE) or code.family(source) == (code.family(target) or "javascript")


def _chains(arrivals: dict[str, list[ImportEdge]], last_edges: list[ImportEdge]) -> Iterator[tuple[ImportEdge, ...]]:
    """Yield a shortest chain for each first import and for each last one, as there can be exponentially many."""
    yield from ((edge,) for edge in last_edges if edge.path not in arrivals)
    onward: dict[str, tuple[ImportEdge, ...]] = {}
    for edge in last_edges:
        if edge.path in arrivals:
            onward.setdefault(edge.path, (edge,))
    shown = set()
    pending = list(onward)
    for path in pending:
        for edge in arrivals[path]:
            if edge.path not in arrivals:
                shown.add((onward[path][-1].path, onward[path][-1].to))
                yield (edge, *onward[path])
            elif edge.path not in onward:
                onward[edge.path] = (edge, *onward[path])
                pending.append(edge.path)
    for edge in last_edges:
        if edge.path in arrivals and (edge.path, edge.to) not in shown:
            shown.add((edge.path, edge.to))
            chain = [edge]
            while chain[-1].path in arrivals:
                chain.append(arrivals[chain[-1].path][0])
            yield tuple(reversed(chain))
