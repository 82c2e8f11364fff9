"""`require`: each zone of `from`, or each of its files, must import `to`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NotRequired

from sidegraph.model import globs
from sidegraph.model.rules import ImportOptions, Route
from sidegraph.model.text import count
from sidegraph.rules.findings import Finding, Judgement, Key, doubted
from sidegraph.rules.rule_type import Before, Watched, ZoneList
from sidegraph.rules.types._imports import ImportRule, ends_of
from sidegraph.rules.zones import alone, has_parts, included, listed, part_of

if TYPE_CHECKING:
    from sidegraph.rules.code import Codebase
    from sidegraph.rules.rule_imports import RuleImports


class Fields(ImportOptions, Route):
    each: NotRequired[bool]


class Require(ImportRule):
    rule: Fields
    example = '"from": ["shop/web/**"], "to": ["shop/auth.py"]'
    broken = "missing"

    def claim(self) -> str:
        each = "each file of " if self.rule.get("each") else ""
        return f"{each}{listed(self.rule['from'])} must import {listed(self.rule['to'])}"

    def zone_lists(self) -> list[ZoneList]:
        return ends_of(self.rule)

    def is_empty(self, code: Codebase, zone: ZoneList, watched: Watched) -> bool:
        """Tell whether a zone holds no code. The target may be still to come, unless it was once there."""
        return (zone.field != "to" or zone.zones[0] in watched) and super().is_empty(code, zone, watched)

    def examine(self, code: Codebase, tolerated: set[Key]) -> Judgement:
        unmet = dict(self._unmet(code))
        if missing := [finding for finding, doubts in unmet.items() if not doubts]:
            return Judgement("missing", f"The required import is missing in {count(len(missing), 'place')}.", missing)
        if doubts := list(dict.fromkeys(doubt for doubts in unmet.values() for doubt in doubts)):
            return doubted("The required import was not found", doubts)
        return Judgement("holds", "The required import is there.")

    def introduced(self, code: Codebase, watched: Watched, before: Before) -> list[Finding]:
        if not self.indirect and not any(map(code.zone_of(self.rule["from"]), before)):
            return []
        unmet = [finding for finding, doubts in self._unmet(code) if not doubts]
        earlier = code.rewired({path: old.imports if old else [] for path, old in before.items()})
        known = dict(self._unmet(earlier)) if unmet else {}
        return [each for each in unmet if each not in known or (each.path in before and not before[each.path])]

    def can_fail(self, code: Codebase) -> bool:
        return any(self._unmet(code.rewired({path: [] for path in code.members(self.rule["from"])})))

    def wanted(self, code: Codebase, ban: ImportRule) -> Iterator[tuple[list[str], list[str]]]:
        may_be_type_only = ban.rule.get("ignore_type_only") and not self.rule.get("ignore_type_only")
        if not may_be_type_only and (ban.indirect or not self.indirect):
            targets = [*code.members(self.rule["to"]), *self.packages()]
            yield from ((group, targets) for group in self._importers(code).values())

    def _importers(self, code: Codebase) -> dict[str, list[str]]:
        """Return, by a name for each, the groups of files of which one must make the import."""
        zones = self.rule["from"]
        if self.rule.get("each"):
            return {path: [path] for path in self.files(code, zones) if code.files[path].lines}
        parts: dict[str, list[str]] = {}
        for zone in included(zones):
            for path in self.files(code, alone(zone, zones)):
                part = part_of(zone, path)
                is_mere_folder = has_parts(zone) and path == part and path.rpartition("/")[2] == "__init__.py"
                if not is_mere_folder:
                    parts.setdefault(part, []).append(path)
        return parts

    def _unmet(self, code: Codebase) -> Iterator[tuple[Finding, list[Finding]]]:
        """Yield each group that lacks the import, with what might hide it."""
        from sidegraph.rules.unread import unread

        for name, paths in self._importers(code).items():
            if not self._reaches(imports := self.imports(code), paths):
                doubts = list(imports.blind_spots())
                doubts += unread(imports, [] if self.rule.get("each") else [alone(name, self.rule["from"])])
                if self._reaches(self.imports(code, guessing=True), paths):
                    doubts.append(Finding(paths[0], 1, why="the import is only a guess"))
                place = name if name in code.files else globs.stem(name)
                place = place if paths[0].startswith(place) and place else paths[0]
                why = f"{'it' if place == name else name} does not import {listed(self.rule['to'])}"
                yield Finding(place, 1, self.rule["to"][0], why=why), doubts

    def _reaches(self, imports: RuleImports, sources: list[str]) -> bool:
        wanted = imports.code.zone_of(self.rule["to"])
        pending, seen = list(sources), set(sources)
        for path in pending:
            for edge in imports.of(path):
                if wanted(edge.to):
                    return True
                if self.indirect and edge.to not in seen:
                    seen.add(edge.to)
                    pending.append(edge.to)
        return False


TYPE = Require
