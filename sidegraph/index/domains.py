"""The domains in force, with their members where they are now."""

from typing import NamedTuple

from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model import globs
from sidegraph.model.anchor import LIVE
from sidegraph.model.records import Json


class Domain(NamedTuple):
    id: str
    slug: str
    title: str
    summary: str
    parent: str | None
    own: tuple[str, ...]
    """Its own paths and anchored files."""
    patterns: tuple[str, ...]
    """Those, then the ones of the domains below it."""
    labels: tuple[str, ...] = ()
    """The paths that an anchor on it can have: `domain:slug`, under its present and its earlier slugs."""

    def covers(self, path: str) -> bool:
        return any(globs.matches(pattern, path) for pattern in self.patterns)

    def holds(self, place: str) -> bool:
        """Whether a record anchored at this path belongs to it."""
        return place in self.labels if place.startswith("domain:") else self.covers(place)


def domains(index: Index, *, agents: bool = True) -> dict[str, Domain]:
    """By slug. Without `agents`, the anchors that an agent placed are no members."""
    live = cards.cards(index, cards.select(index, "status = 'accepted' AND kind = 'domain'"))
    renamed = {old: card["slug"] for card in live for old in _earlier_slugs(index, card)}
    renamed |= {card["slug"]: card["slug"] for card in live}
    own: dict[str, Domain] = {}
    for card in live:
        patterns = _patterns(index, card, agents)
        labels = tuple(f"domain:{old}" for old, slug in renamed.items() if slug == card["slug"])
        parent = renamed.get(card["parent"], card["parent"])
        fields = (card[name] for name in ("id", "slug", "title", "summary"))
        own.setdefault(card["slug"], Domain._make([*fields, parent, patterns, patterns, labels]))
    found = dict(sorted(own.items()))
    for domain in own.values():
        above, seen = domain.parent, {domain.slug}
        while above in found and above not in seen:
            seen.add(above)
            found[above] = found[above]._replace(patterns=found[above].patterns + domain.patterns)
            above = found[above].parent
    return found


def moves(index: Index, card: Json) -> dict[str, str]:
    """What each of a domain's recorded paths has become, where it could be followed."""
    places = cards.watched(index, card["id"])
    return {pattern: globs.moved(pattern, at["path"]) for pattern, at in places.items() if at["state"] in LIVE}


def _patterns(index: Index, card: Json, agents: bool) -> tuple[str, ...]:
    today = moves(index, card)
    anchored = [each["path"] for each in card["anchors"] if each["state"] in LIVE and (agents or not each["by_agent"])]
    return (*anchored, *(today.get(pattern, pattern) for pattern in card["paths"]))


def _earlier_slugs(index: Index, card: Json) -> list[str]:
    earlier: dict[str, Json] = {}
    pending = card["supersedes"]
    while pending:
        found = {old["id"]: old for old in cards.cards(index, pending) if old["id"] not in earlier}
        earlier |= found
        pending = [record for old in found.values() for record in old["supersedes"]]
    return [old["slug"] for old in earlier.values() if old.get("slug")]
