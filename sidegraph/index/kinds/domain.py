"""An anchor on a domain, `domain:slug`. It covers the domain's files, and outlives a change of slug."""

from collections.abc import Iterable

from sidegraph.errors import NotFound
from sidegraph.index.anchors import Placed
from sidegraph.index.domains import by_label
from sidegraph.index.kinds._base import AnchorKind, Coverage
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, close_matches, hint
from sidegraph.model.globs import DOMAIN
from sidegraph.model.text import inline


class DomainKind(AnchorKind):
    name = closeness = "domain"
    prefix = DOMAIN
    order = 0

    def parse(self, index: Index, text: str, *, writing: bool) -> list[Target]:
        if not super().parse(index, text, writing=writing):
            return []
        slug = text.removeprefix(DOMAIN).strip().lower()
        known = [record["slug"] for record in index.records.named_domains()]
        if slug not in known:
            nearest = hint(close_matches(slug, known))
            raise NotFound(f"No domain is named {inline(slug, 80)}.{nearest} `sidegraph domains` lists them.")
        return [Target(self.name, DOMAIN + slug)]

    def describe(self, index: Index, target: Target) -> dict[str, Iterable[str]]:
        domain = by_label(index).get(target.path)
        return {"Paths": domain.patterns if domain else ()}

    def coverage(self, index: Index) -> Coverage:
        known = by_label(index)
        return lambda place, path: place in known and known[place].covers(path)

    def on(self, index: Index, target: Target) -> list[Placed]:
        domain = by_label(index).get(target.path)
        return index.anchors.at(*(domain.labels if domain else [target.path]))


KIND = DomainKind()
