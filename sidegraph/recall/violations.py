"""The rules that govern the code in question, and those that it breaks. A file under no rule costs one query."""

import json
from collections import defaultdict
from collections.abc import Sequence

from sidegraph.index.core import Index
from sidegraph.index.tables import AMONG
from sidegraph.index.targets import Spot
from sidegraph.model.records import Json
from sidegraph.recall.select import Link

_ZONES = (
    "SELECT DISTINCT zone.atom FROM records CROSS JOIN cards USING (id), json_tree(card, '$.rule') AS zone "
    "WHERE has_rule AND +status = 'accepted' AND zone.type = 'text' "
    "AND (zone.path IN ('$.rule.from', '$.rule.zones') OR zone.path LIKE '$.rule.layers%')"
)


class Violations:
    def __init__(self, index: Index, spots: Sequence[Spot], *, quick: bool = False) -> None:
        """With `quick`, look only at each file's own imports, and only if the graph already has that version of it."""
        self._found: dict[str, list[Json]] = defaultdict(list)
        self._governing: list[str] = []
        starts = tuple(map(_start, index.db.column(_ZONES)))
        if paths := [spot.path for spot in spots if spot.kind in ("file", "symbol") and spot.path.startswith(starts)]:
            from sidegraph.rules.breaches import governing, violations

            self._governing = governing(index, paths)
            for each in violations(index, _in_graph(index, paths, quick), direct=quick):
                self._found[each.record].append(dict(zip(each._fields[2:], each[2:], strict=True)))

    def links(self) -> list[Link]:
        return [*(Link(each, "domain") for each in self._governing), *(Link(each, "violated") for each in self._found)]

    def of(self, card: Json) -> Json:
        """The fields to add to a record of an answer."""
        found = self._found.get(card["id"])
        return {"violations": sorted(found, key=lambda each: each["frozen"])} if found else {}


def _start(zone: str) -> str:
    """Every path in the zone starts so."""
    first = zone.partition("*")[0].partition("?")[0].rstrip("/")
    return "" if zone.startswith(("domain:", "/")) or "./" in zone or "//" in zone or zone == "." else first


def _in_graph(index: Index, paths: list[str], quick: bool) -> list[str]:
    blobs = index.db.rows(f"SELECT path, blob FROM files WHERE path {AMONG} AND blob NOTNULL", json.dumps(paths))
    current = [path for path, blob in blobs if index.graph.blob(path) == blob]
    if quick or len(current) == len(blobs) or not index.graph.built:
        return current
    index.graph.update(index.tree, index.cache)
    return [path for path, _ in blobs]
