"""The rules that govern the code in question, and those that it breaks. A file under no rule loads no graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.recall.select import Match

if TYPE_CHECKING:
    from sidegraph.model.records import Record
    from sidegraph.model.rules import Violation


class Violations:
    def __init__(self, index: Index, targets: Sequence[Target], *, quick: bool = False) -> None:
        """Look for them. With `quick`, read each file alone, and only if the graph already has that version of it."""
        self._found: dict[str, list[Violation]] = {}
        self._governing: list[str] = []
        paths = [target.path for target in targets if target.anchor_kind.in_file]
        if not paths or not (records := index.records.rules_in_force()):
            return
        from sidegraph.rules.registry import load, rule_of

        rules = [(record, load(rule_of(record))) for record in records]
        if paths := [path for path in paths if any(rule.may_govern(path) for _, rule in rules)]:
            from sidegraph.rules.breaches import of_rule
            from sidegraph.rules.code import Codebase

            current, code = _in_graph(index, paths, quick), Codebase(index)
            for record, rule in rules:
                if any(rule.governs(code, path) for path in paths):
                    self._governing.append(record["id"])
                for each in of_rule(code, record, current, quick=quick):
                    shown: Violation = {"path": each.path, "line": each.line, "to": each.to, "frozen": each.frozen}
                    self._found.setdefault(record["id"], []).append(shown | {"why": each.why} if each.why else shown)

    def matches(self) -> list[Match]:
        return [
            *(Match(each, "domain") for each in self._governing),
            *(Match(each, "violated") for each in self._found),
        ]

    def added_to(self, record: Record) -> Record:
        """Return a record with its violations, if it has any."""
        found = self._found.get(record["id"])
        return record | {"violations": sorted(found, key=lambda each: each["frozen"])} if found else record


def _in_graph(index: Index, paths: list[str], quick: bool) -> list[str]:
    blobs = [(path, blob) for path in paths if (blob := index.files.blob(path))]
    current = [path for path, blob in blobs if index.graph.blob(path) == blob]
    if quick or len(current) == len(blobs) or not index.graph.built:
        return current
    index.indexer.refresh_graph_quickly()
    return [path for path, _ in blobs]
