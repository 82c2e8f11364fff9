"""Which records bear on some code, and how closely."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sidegraph.index.anchors import Placed
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model import paths
from sidegraph.model.anchor import ResolvedAnchor

_EFFORT = 20  # How many files or names the graph may open for one target.


class Match(NamedTuple):
    record: str
    closeness: str
    """A key of `rank.CLOSENESS`."""
    state: str = "current"
    by_agent: bool = False


def near(index: Index, target: Target) -> Iterator[Match]:
    """Yield the records with an anchor on the target, in it, or around it."""
    asked = target.anchor_kind
    for anchor in asked.on(index, target):
        yield match_of(anchor, kind_of(anchor.kind).nearness(Target.of(anchor), target))
    yield from matches_of(asked.inside(index, target), "file")
    if asked.is_path:
        yield from matches_of(index.anchors.with_candidate_in([target.path, *paths.ancestors(target.path)]), "file")
        for kind in index.anchors.kinds_in_use():
            yield from matches_of(kind.covering(index, [target.path]), kind.closeness)


def far(index: Index, targets: Sequence[Target]) -> Iterator[Match]:
    """Yield the records on the graph's neighbours, and those that apply to the whole repository."""
    for target in targets[:_EFFORT]:
        if target.anchor_kind.in_file:
            yield from _neighbours(index, target)
    yield from everywhere(index)


def everywhere(index: Index) -> list[Match]:
    return [Match(record, "repository") for record in index.records.ids(repo_wide=True)]


def match_of(anchor: Placed, closeness: str) -> Match:
    return Match(anchor.record, closeness, anchor.state, anchor.by_agent)


def nearest_first(anchors: list[ResolvedAnchor], targets: Sequence[Target]) -> list[ResolvedAnchor]:
    """Order a record's anchors so that a shortened answer names those that concern the targets."""

    def distance(anchor: ResolvedAnchor, target: Target) -> int:
        if anchor["path"] == target.path:
            return int(kind_of(anchor["kind"]).nearness(Target.of(anchor), target) == "sibling")
        is_nested = anchor["path"] in paths.ancestors(target.path) or target.path in paths.ancestors(anchor["path"])
        return 2 if is_nested else 3

    return sorted(anchors, key=lambda anchor: min((distance(anchor, target) for target in targets), default=0))


def _neighbours(index: Index, target: Target) -> Iterator[Match]:
    graph = index.graph
    called = {(edge.to, edge.callee.name) for edge in graph.callees(target.path, target.symbol or "", _EFFORT).edges}
    if target.symbol:
        called |= {(edge.path, edge.caller) for edge in graph.callers(target.path, target.symbol, _EFFORT).edges}
    imports = {*graph.imported(target.path), *graph.importers(target.path, _EFFORT)}
    for anchor in index.anchors.at(*imports, *(path for path, _ in called)):
        if (anchor.path, anchor.symbol) in called:
            yield match_of(anchor, "call")
        elif anchor.path in imports:
            yield match_of(anchor, "import")


def matches_of(anchors: Iterable[Placed], closeness: str) -> list[Match]:
    return [match_of(anchor, closeness) for anchor in anchors]
