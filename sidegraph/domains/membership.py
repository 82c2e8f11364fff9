"""Which code and which records each domain holds."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NotRequired, TypedDict

from sidegraph.index import product
from sidegraph.index.domains import Domain
from sidegraph.index.reader import Index
from sidegraph.model import globs
from sidegraph.model.terms import MISTAKES
from sidegraph.recall.overview import members


class Node(TypedDict):
    """A domain, or with no id a suggested area, and how much it holds."""

    slug: str
    id: str | None
    title: str
    summary: str
    parent: str | None
    depth: int
    paths: list[str]
    files: int
    lines: int
    records: int
    mistakes: int
    lenses: NotRequired[dict[str, object]]


class Membership:
    def __init__(self, index: Index, known: dict[str, Domain]) -> None:
        self.index = index
        self.domains = known
        self.graph = index.current_graph()
        stems = (globs.stem(pattern) for domain in known.values() for pattern in domain.own)
        named = tuple(f"{stem}/" for stem in stems if stem and product.is_aside(f"{stem}/"))
        self.product = product.product(self.graph, named)
        self.depth = dict(self._in_tree_order())
        """How deep each domain lies, by slug, each before those below it."""
        self.files = {slug: set(filter(known[slug].covers, self.product)) for slug in self.depth}
        """Each domain's files, with those of the domains below."""

    def nodes(self) -> list[Node]:
        records = members(self.index, self.domains)
        return [self._node(slug, records[slug]) for slug in self.depth]

    def lines(self, slug: str) -> int:
        return sum(self.product[path].lines for path in self.files[slug])

    def owner(self, path: str) -> str | None:
        """Return the domain that names the file most exactly."""
        claims = (
            (len(globs.stem(pattern)), depth, slug)
            for slug, depth in self.depth.items()
            for pattern in self.domains[slug].own
            if globs.matches(pattern, path)
        )
        return max(claims, default=(0, 0, None))[2]

    @cached_property
    def links(self) -> set[tuple[str, str]]:
        return product.links(self.graph, self.product)

    @cached_property
    def owners(self) -> dict[str, str]:
        return {path: slug for path in self.product if (slug := self.owner(path))}

    def dependencies(self) -> Counter[tuple[str, str]]:
        ends = ((self.owners.get(path), self.owners.get(to)) for path, to in sorted(self.links))
        return Counter((start, end) for start, end in ends if start and end and start != end)

    def _node(self, slug: str, kinds: dict[str, str]) -> Node:
        domain, depth = self.domains[slug], self.depth[slug]
        return {
            "slug": slug,
            "id": domain.id or None,
            "title": domain.title,
            "summary": domain.summary,
            "parent": domain.parent if depth else None,
            "depth": depth,
            "paths": list(domain.own),
            "files": len(self.files[slug]),
            "lines": self.lines(slug),
            "records": len(kinds),
            "mistakes": sum(kind in MISTAKES for kind in kinds.values()),
        }

    def _in_tree_order(self) -> Iterator[tuple[str, int]]:
        """Yield each slug with its depth. A ring of parents, which a merge can leave, is cut at its first slug."""
        seen: set[str] = set()
        roots_first = sorted(self.domains, key=lambda slug: (self.domains[slug].parent in self.domains, slug))
        pending = [(slug, 0) for slug in reversed(roots_first)]
        while pending:
            slug, depth = pending.pop()
            if slug not in seen:
                seen.add(slug)
                yield slug, depth
                below = sorted((other for other, each in self.domains.items() if each.parent == slug), reverse=True)
                pending += [(other, depth + 1) for other in below]
