"""`layers`: no layer imports one above it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING, NotRequired

from sidegraph.model import globs
from sidegraph.model.rules import ImportOptions
from sidegraph.rules.findings import Finding
from sidegraph.rules.rule_type import Before, RuleType, Watched, ZoneList
from sidegraph.rules.types._bans import Ban, Label, Labels
from sidegraph.rules.zones import listed, part_of

if TYPE_CHECKING:
    from sidegraph.rules.code import Codebase
    from sidegraph.rules.rule_imports import RuleImports


class Fields(ImportOptions):
    layers: list[list[str]]
    independent: NotRequired[bool]
    exhaustive: NotRequired[list[str]]


class Layers(Ban):
    rule: Fields
    example = '"layers": [["shop/web/**"], ["shop/core/**"], ["shop/model/**"]]'
    path_fields = ("layers", "exhaustive", "ignore")

    @property
    def indirect(self) -> bool:
        return self.rule.get("indirect", True)

    def claim(self) -> str:
        if len(layers := self.rule["layers"]) == 1:
            return f"no import between {listed(layers[0])}"
        return f"no layer imports one above it: {' over '.join(map(listed, layers))}"

    def own_options(self) -> Iterator[str]:
        if self.rule.get("independent"):
            yield "zones of one layer may not import each other"
        if "exhaustive" in self.rule:
            yield f"each file of {listed(self.rule['exhaustive'])} lies in a layer"

    def zone_lists(self) -> list[ZoneList]:
        whole = [ZoneList("exhaustive", self.rule["exhaustive"], governed=False)] if "exhaustive" in self.rule else []
        return whole + [ZoneList("layers", layer, packages=True) for layer in self.rule["layers"]]

    def labels(self, code: Codebase) -> Labels:
        layers = list(map(code.zone_of, self.rule["layers"]))

        @cache
        def label(node: str) -> Label | None:
            places = [(level, zone) for level, layer in enumerate(layers) if (zone := layer(node))]
            if not places:
                return None
            level, zone = max(places, key=lambda place: len(globs.stem(place[1])))
            return Label(level, part_of(zone, node) if self.rule.get("independent") else "")

        return label

    def bans(self, importer: Label, imported: Label) -> bool:
        return imported.rank <= importer.rank and importer != imported

    def targets(self, code: Codebase) -> list[str]:
        return [*(path for layer in self.rule["layers"] for path in code.members(layer)), *self.packages()]

    def found(self, imports: RuleImports, only: Collection[str] | None = None, *, quick: bool = False) -> list[Finding]:
        unplaced = self._unplaced(imports.code) if only is None else []
        return unplaced + super().found(imports, only, quick=quick)

    def introduced(self, code: Codebase, watched: Watched, before: Before) -> list[Finding]:
        new_files = {path for path, old in before.items() if not old}
        unplaced = [each for each in self._unplaced(code) if each.path in new_files] if new_files else []
        return unplaced + super().introduced(code, watched, before)

    def contradicts(self, code: Codebase, other: RuleType) -> bool:
        if not isinstance(other, Layers):
            return super().contradicts(code, other)
        plain = Layers(self.rule | {"independent": False})
        return any(plain.bans_all(code, *pair) for pair in combinations(map(code.members, other.rule["layers"]), 2))

    def _unplaced(self, code: Codebase) -> list[Finding]:
        label_of, paths = self.labels(code), self.files(code, self.rule.get("exhaustive", []))
        return [Finding(path, 1, why="it lies in no layer") for path in sorted(paths) if not label_of(path)]


TYPE = Layers
