"""Zones as rules write them: globs, `domain:slug` and `package:name`, with `!` before an exclusion."""

from collections.abc import Iterable, Sequence

from sidegraph.model import globs
from sidegraph.model.globs import DOMAIN as DOMAIN
from sidegraph.model.globs import PACKAGE as PACKAGE


def included(zones: Iterable[str]) -> list[str]:
    return [zone for zone in zones if not zone.startswith("!")]


def alone(zone: str, zones: Iterable[str]) -> list[str]:
    """Return one zone of a list, with that list's exclusions."""
    return [zone, *(other for other in zones if other.startswith("!"))]


def part_of(zone: str, path: str) -> str:
    """Return the part that holds a path. A zone that ends in `/*` has one for each match, and any other is one."""
    if not has_parts(zone):
        return zone
    pieces = path.split("/")
    starts = ("/".join(pieces[:end]) for end in range(globs.stem(zone).count("/") + 1, len(pieces) + 1))
    return next((start for start in starts if start != globs.stem(zone) and globs.matches(zone, start)), path)


def has_parts(zone: str) -> bool:
    return f"/{zone}".removesuffix("/**").rstrip("/").endswith("/*")


def names_files(zone: str) -> bool:
    """Tell whether a zone is like `*.css`, and so also means files that are not code."""
    return "." in zone.rpartition("/")[2]


def listed(zones: Sequence[str]) -> str:
    excluded = ", ".join(zone[1:] for zone in zones if zone.startswith("!"))
    return ", ".join(included(zones)) + (f" but not {excluded}" if excluded else "")
