"""The domains in force, with their members where they are now."""

from typing import NamedTuple

from sidegraph.index.reader import Index
from sidegraph.model import globs
from sidegraph.model.anchor import LIVE
from sidegraph.model.records import Record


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
        """Tell whether a record anchored at this path belongs to it."""
        return place in self.labels if place.startswith(globs.DOMAIN) else self.covers(place)


def domains(index: Index, *, agents: bool = True) -> dict[str, Domain]:
    """Return the domains by slug. Without `agents`, the anchors that an agent placed are no members."""
    live = index.records.find(statuses=["accepted"], kinds=["domain"])
    renamed = {old: record["slug"] for record in live for old in _earlier_slugs(index, record)}
    renamed |= {record["slug"]: record["slug"] for record in live}
    own: dict[str, Domain] = {}
    for record in live:
        patterns = _patterns(index, record, agents)
        labels = tuple(globs.DOMAIN + old for old, slug in renamed.items() if slug == record["slug"])
        parent = renamed.get(record["parent"] or "", record["parent"])
        fields = (record[name] for name in ("id", "slug", "title", "summary"))
        own.setdefault(record["slug"], Domain._make([*fields, parent, patterns, patterns, labels]))
    found = dict(sorted(own.items()))
    for domain in own.values():
        above, seen = domain.parent, {domain.slug}
        while above in found and above not in seen:
            seen.add(above)
            found[above] = found[above]._replace(patterns=found[above].patterns + domain.patterns)
            above = found[above].parent
    return found


def by_label(index: Index) -> dict[str, Domain]:
    """Return the domains by each path that an anchor on them can have."""
    return {label: domain for domain in domains(index).values() for label in domain.labels}


def moves(index: Index, record: Record) -> dict[str, str]:
    """Return what each of a domain's recorded paths has become, where it could be followed."""
    places = index.anchors.watched(record["id"])
    return {pattern: globs.moved(pattern, at["path"]) for pattern, at in places.items() if at["state"] in LIVE}


def _patterns(index: Index, record: Record, agents: bool) -> tuple[str, ...]:
    today = moves(index, record)
    anchored = [
        each["path"] for each in record["anchors"] if each["state"] in LIVE and (agents or not each["by_agent"])
    ]
    return (*anchored, *(today.get(pattern, pattern) for pattern in record["paths"]))


def _earlier_slugs(index: Index, record: Record) -> list[str]:
    earlier: dict[str, Record] = {}
    pending = record["supersedes"]
    while pending:
        found = {old["id"]: old for old in index.records.get_many(pending) if old["id"] not in earlier}
        earlier |= found
        pending = [record_id for old in found.values() for record_id in old["supersedes"]]
    return [old["slug"] for old in earlier.values() if old.get("slug")]
