"""The imports that one rule sees, and what keeps it from seeing them all."""

from collections.abc import Iterator, Sequence

from sidegraph.model.rules import ImportOptions
from sidegraph.rules.assets import IMPORTING_ASSETS, asset_imports
from sidegraph.rules.code import Codebase
from sidegraph.rules.findings import Finding, ImportEdge
from sidegraph.rules.zones import PACKAGE

_UNSURE = {
    "dynamic": "an import is made at run time",
    "implied": "an import of a module opens packages that it does not name",
    "unresolved": "an import leads to no file",
    "undeclared": "an import names no file and no dependency of a manifest, so it may be a bundler's alias",
}


class RuleImports:
    def __init__(self, code: Codebase, rule: ImportOptions, zones: Sequence[str], *, guessing: bool = False) -> None:
        """Take all of the rule's zones. With `guessing`, an import counts even if its target is only likely."""
        self.code = code
        self.rule = rule
        self.unsure: list[ImportEdge] = []
        self.seen: dict[str, list[ImportEdge]] = {}
        self._guessing = guessing
        self.extensions = tuple(rule.get("extensions", [""]))
        self._ignored = [(code.zone_of(each["from"]), code.zone_of(each["to"])) for each in rule.get("ignore", ())]
        self._ignores = bool(self._ignored or rule.get("ignore_type_only"))
        self.packages = [zone for zone in zones if zone.startswith(PACKAGE)]
        spelled = [*zones, *(to for each in rule.get("ignore", ()) for to in each["to"])]
        self._parts = {zone.removeprefix("!").replace(":node:", ":") for zone in spelled if PACKAGE in zone}

    def of(self, path: str) -> list[ImportEdge]:
        """Return the imports of a file that count for the rule, and note those that may hide more."""
        if path not in self.seen:
            if not path.endswith(self.extensions):
                return []
            edges, unsure = self.code.by_certainty(path, packages=bool(self.packages))
            if self.packages:
                edges, unsure = self._with_packages(edges, unsure)
            else:
                unsure = [edge for edge in unsure if edge.kind != "implied"]
            if unsure:
                unsure = [
                    edge._replace(to="") if edge.kind == "undeclared" or edge.to == PACKAGE else edge
                    for edge in self._not_ignored(path, unsure)
                ]
                unsure = [edge for edge in unsure if edge.kind != "dynamic" or not self.rule.get("ignore_dynamic")]
                self.unsure += unsure
            if self._ignores:
                edges = self._not_ignored(path, edges)
            if self._guessing:
                edges = edges + [edge for edge in unsure if edge.to]
                if path.endswith(IMPORTING_ASSETS):
                    edges += self._not_ignored(path, asset_imports(self.code, path))
                doubles = self.code.doubles
                edges += self._not_ignored(
                    path, [edge._replace(to=doubles[edge.to]) for edge in edges if edge.to in doubles]
                )
            self.seen[path] = edges
        return self.seen[path]

    def blind_spots(self) -> Iterator[Finding]:
        """Yield the places, in the files that were looked at, whose imports are not known."""
        for file in filter(None, map(self.code.files.get, self.seen)):
            if file.skipped:
                yield Finding(file.path, 1, why=f"it was not parsed, being {file.skipped}")
            elif file.broken and not file.legible and file.language not in ("c", "cpp"):  # Macros hide no include.
                yield Finding(file.path, 1, why="it has syntax errors")
            elif file.partial:
                yield Finding(file.path, 1, why=file.partial)
        yield from (Finding(edge.path, edge.line, why=_UNSURE[edge.kind]) for edge in self.unsure if not edge.to)

    def has_guesses(self) -> bool:
        """Tell whether guessing would show more."""
        doubles = self.code.doubles
        doubled = doubles and any(edge.to in doubles for edges in self.seen.values() for edge in edges)
        has_assets = any(path.endswith(IMPORTING_ASSETS) for path in self.seen)
        return bool(doubled) or has_assets or any(edge.to for edge in self.unsure)

    def _with_packages(
        self, sure: list[ImportEdge], unsure: list[ImportEdge]
    ) -> tuple[list[ImportEdge], list[ImportEdge]]:
        """Spell imports of packages as finely as the rule does. A name that the rule calls a package is one."""
        named = self.code.zone_of(self.packages)
        vouched = [edge for edge in unsure if edge.kind == "undeclared" and named(edge.to)]
        edges = []
        for edge in sure + [edge._replace(kind="resolved") for edge in vouched]:
            finer = any(part.startswith((f"{edge.to}.", f"{edge.to}/")) for part in self._parts)
            edges += self.code.narrowed(edge) if finer else [edge]
        return edges, [edge for edge in unsure if edge not in vouched]

    def _not_ignored(self, path: str, edges: list[ImportEdge]) -> list[ImportEdge]:
        for source, target in self._ignored:
            if source(path):
                edges = [edge for edge in edges if not target(edge.to)]
        return [edge for edge in edges if not edge.type_only] if self.rule.get("ignore_type_only") else edges
