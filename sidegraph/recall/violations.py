"""The rules that the code in question breaks. With no rule in force, this costs one query."""

import json
from collections import defaultdict
from collections.abc import Sequence

from sidegraph.index.core import Index
from sidegraph.index.tables import AMONG
from sidegraph.index.targets import Spot
from sidegraph.model.records import Json
from sidegraph.recall.select import Link


class Violations:
    def __init__(self, index: Index, spots: Sequence[Spot], *, quick: bool = False) -> None:
        """With `quick`, look only at each file's own imports, and only if the graph already has that version of it."""
        self._found: dict[str, list[Json]] = defaultdict(list)
        paths = json.dumps([spot.path for spot in spots if spot.kind in ("file", "symbol")])
        if not index.db.value("SELECT 1 FROM records WHERE has_rule AND +status = 'accepted'"):
            return
        blobs = index.db.rows(f"SELECT path, blob FROM files WHERE path {AMONG} AND blob NOTNULL", paths)
        current = [path for path, blob in blobs if index.graph.blob(path) == blob]
        if not quick and len(current) < len(blobs) and index.graph.built:
            index.graph.update(index.tree, index.cache)
            current = [path for path, _ in blobs]
        if current:
            from sidegraph.rules.evaluate import violations

            for each in violations(index, current, direct=quick):
                self._found[each.record].append(dict(zip(each._fields[2:], each[2:], strict=True)))

    def links(self) -> list[Link]:
        return [Link(record, "violated") for record in self._found]

    def of(self, card: Json) -> Json:
        """The fields to add to a record of an answer."""
        found = self._found.get(card["id"])
        return {"violations": sorted(found, key=lambda each: each["frozen"])} if found else {}
