"""The domains in force, with their members where they are now."""

from typing import NamedTuple

from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model import globs
from sidegraph.model.anchor import LIVE


class Domain(NamedTuple):
    id: str
    slug: str
    title: str
    summary: str
    parent: str | None
    patterns: tuple[str, ...]
    """Its own paths and anchored files, then those of the domains below it."""

    def covers(self, path: str) -> bool:
        return any(globs.matches(pattern, path) for pattern in self.patterns)


def domains(index: Index) -> dict[str, Domain]:
    """By slug."""
    own: dict[str, Domain] = {}
    for card in cards.cards(index, cards.select(index, "status = 'accepted' AND kind = 'domain'")):
        places = cards.watched(index, card["id"])
        patterns = [anchor["path"] for anchor in card["anchors"] if anchor["state"] in LIVE]
        for pattern in card["paths"]:
            place = places.get(pattern)
            followed = place and place["state"] in LIVE
            patterns.append(globs.moved(pattern, place["path"]) if place and followed else pattern)
        fields = (card[name] for name in ("id", "slug", "title", "summary", "parent"))
        own.setdefault(card["slug"], Domain._make([*fields, tuple(patterns)]))
    found = dict(sorted(own.items()))
    for domain in own.values():
        above, seen = domain.parent, {domain.slug}
        while above in found and above not in seen:
            seen.add(above)
            found[above] = found[above]._replace(patterns=found[above].patterns + domain.patterns)
            above = found[above].parent
    return found
