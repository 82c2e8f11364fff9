"""The files that a record bears on today, as globs that every host reads alike."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import cast

from sidegraph.index.domains import by_label
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, split
from sidegraph.model import globs
from sidegraph.model.anchor import LIVE
from sidegraph.model.records import Record
from sidegraph.model.triggers import Trigger
from sidegraph.rules import registry
from sidegraph.triggers.registry import load

EVERYWHERE = ("**",)
_MOST_GLOBS = 20
_UNPORTABLE = re.compile(r"[^\w./*?@+=-]")  # A comma parts a list, and brackets and braces are syntax to some hosts.


class Reach:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._domains = by_label(index)
        self._importers = cache(self._find_importers)

    def of(self, record: Record) -> tuple[str, ...]:
        """Return a record's globs, which are none if its code is gone. They may cover more than it does, never less."""
        placed = self._index.anchors.of_records([record["id"]])
        is_narrowed = any(not anchor.by_agent and anchor.kind != "exclusion" for anchor in placed)
        found = self._globs(_named_zones(record, is_narrowed))
        if not (found or is_narrowed) and (record["repo_wide"] or record.get("rule") or record.get("when")):
            return EVERYWHERE
        found |= self._globs(_anchored_zones(record))
        if "**" in found:
            return EVERYWHERE
        while len(found) > _MOST_GLOBS:
            found = _widened(found)
        return tuple(sorted({_UNPORTABLE.sub("?", pattern) for pattern in found}))

    def _globs(self, zones: Iterator[str]) -> set[str]:
        return {pattern for zone in zones for pattern in self._patterns(globs.Zone.parse(zone))}

    def _patterns(self, zone: globs.Zone) -> Iterator[str]:
        if zone.is_excluded:
            return
        if zone.kind == "package":
            yield from self._importers(zone.text)
        elif zone.kind == "domain":
            members = self._domains[zone.text].patterns if zone.text in self._domains else ()
            yield from (pattern for member in members for pattern in self._spelled_out(member))
        else:
            yield from self._spelled_out(zone.name)

    def _spelled_out(self, pattern: str) -> Iterator[str]:
        """Yield a glob without braces. Ours covers all of a folder that it matches, which a host's must say."""
        for each in globs.alternatives(pattern.strip("/")):
            kind = self._index.files.kind_of(each)
            if kind == "folder" or not each:
                yield posixpath.join(each, "**")
            elif kind or not globs.has_braces(each):
                yield each
                if not kind and "." not in posixpath.basename(each) and not each.endswith("**"):
                    yield f"{each}/**"

    def _find_importers(self, package: str) -> list[str]:
        return list(kind_of("package").describe(self._index, Target("package", package))["Imported by"])


def _anchored_zones(record: Record) -> Iterator[str]:
    for anchor in record["anchors"]:
        if anchor["state"] in LIVE:
            yield anchor["path"]
        elif anchor["state"] == "ambiguous":
            yield from (each["path"] for each in anchor["candidates"])


def _named_zones(record: Record, is_narrowed: bool) -> Iterator[str]:
    """Yield the zones of a record's rule and triggers. A trigger with none is everywhere, unless it `is_narrowed`."""
    if rule := record.get("rule"):
        loaded = registry.load(rule)
        yield from [zone for zones in loaded.governed() for zone in zones] or loaded.named()
    for trigger in record.get("when", ()):
        if zones := _zones_of(trigger):
            yield from (split(zone).path for zone in zones)
        elif not is_narrowed:
            yield "**"


def _zones_of(trigger: Trigger) -> list[str]:
    fields = cast(Mapping[str, list[str]], trigger)
    return [zone for name in load(trigger).path_fields for zone in fields.get(name, ()) if zone[0] != globs.NOT]


def _widened(patterns: set[str]) -> set[str]:
    """Return the globs with the deepest of them each replaced by one on its folder."""

    def folders(pattern: str) -> list[str]:
        return [part for part in pattern.split("/")[:-1] if part != "**"]

    deepest, found = max(len(folders(pattern)) for pattern in patterns), set()
    for pattern in patterns:
        wider = "/".join([*folders(pattern), "**", "*" + posixpath.splitext(pattern)[1]])
        if wider == pattern:
            wider = "/".join([*folders(pattern)[:-1], "**", posixpath.basename(pattern)])
        found.add(wider if len(folders(pattern)) == deepest else pattern)
    return found if found != patterns else {"**"}
