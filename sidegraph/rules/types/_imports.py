"""What the rules about imports share. The code that reads imports is loaded late, for the tool hook's sake."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from sidegraph.model.rules import ImportOptions, Route
from sidegraph.model.text import count, inline
from sidegraph.rules.findings import Finding, ImportEdge, Judgement, Key, Verdict, uncheckable, weigh
from sidegraph.rules.rule_type import Before, RuleType, Watched, ZoneList
from sidegraph.rules.zones import PACKAGE, listed, names_files

if TYPE_CHECKING:
    from sidegraph.rules.code import Codebase
    from sidegraph.rules.rule_imports import RuleImports

_MOST_TRIALS = 50


class ImportRule(RuleType):
    rule: ImportOptions
    path_fields: tuple[str, ...] = ("from", "to", "ignore")

    @property
    def indirect(self) -> bool:
        return self.rule.get("indirect", False)

    def examine(self, code: Codebase, tolerated: set[Key]) -> Judgement:
        """Return the verdict on the imports alone."""
        raise NotImplementedError

    def can_fail(self, code: Codebase) -> bool:
        """Tell whether the real evaluator finds fault with a copy of the graph that was made to break the rule."""
        raise NotImplementedError

    def wanted(self, code: Codebase, ban: ImportRule) -> Iterable[tuple[list[str], list[str]]]:
        """Return the importers and targets that `ban` would contradict this rule by keeping wholly apart."""
        return ()

    def own_options(self) -> Iterable[str]:
        return ()

    def options(self) -> Iterator[str]:
        if self.indirect:
            yield "through other files too"
        yield from self.own_options()
        if "extensions" in self.rule:
            yield f"only {', '.join(self.rule['extensions'])} files"
        if self.rule.get("ignore_type_only"):
            yield "type-only imports aside"
        if self.rule.get("ignore_dynamic"):
            yield "dynamic imports aside"
        yield from (f"ignoring {_arrow(each)}" for each in self.rule.get("ignore", ()))

    def judge(self, code: Codebase, watched: Watched, tolerated: set[Key]) -> Judgement:
        from sidegraph.rules.packages import never_imported

        if (judgement := self.examine(code, tolerated)).disabled:
            return judgement
        judgement = judgement._replace(notes=list(self._idle_exemptions(code)))
        if judgement.verdict == "holds" and (flaws := list(never_imported(code, self.packages(), self.sources(code)))):
            return judgement._replace(verdict="unprovable", reason=uncheckable("; ".join(flaws)))
        return judgement

    def malformed(self) -> Iterator[str]:
        for zone in self.packages():
            if zone == PACKAGE or set("*? ") & set(zone):
                yield f"{inline(zone, 80)!r} is no package name. A name covers all below it, and takes no wildcard"
        for each in self.zone_lists():
            for zone in each.zones:
                if each.governed and not each.packages and zone.startswith(PACKAGE):
                    yield f"{each.field}: the imports of {inline(zone, 80)} are not known, since it is outside"

    def cannot_fail(self, code: Codebase) -> str:
        from sidegraph.rules.packages import mistaken

        if (mistake := mistaken(code, self.packages(), self.sources(code))) or self.can_fail(code):
            return mistake
        return (
            "no import between today's files would break it. Check that its zones differ, "
            "are in one language and are not ignored."
        )

    def hints(self, code: Codebase, verdict: Verdict) -> Iterator[str]:
        from sidegraph.rules.packages import unseen

        if unused := unseen(code, self.packages()):
            yield f"Nothing imports {inline(', '.join(unused), 200)}. Spell a package as an import does."

    def governs(self, code: Codebase, path: str) -> bool:
        return self._checks(path) and super().governs(code, path)

    def is_empty(self, code: Codebase, zone: ZoneList, watched: Watched) -> bool:
        """Tell whether a zone holds no code. A README that a move left behind is not enough."""
        if zone.zones[0].startswith(PACKAGE):
            return not zone.packages
        by_name = zone.field == "to" and names_files(zone.zones[0])
        return not self.files(code, zone.zones) and (not by_name or super().is_empty(code, zone, watched))

    def imports(self, code: Codebase, *, guessing: bool = False) -> RuleImports:
        from sidegraph.rules.rule_imports import RuleImports

        zones = [zone for each in self.zone_lists() for zone in each.zones]
        return RuleImports(code, self.rule, zones, guessing=guessing)

    def packages(self) -> list[str]:
        return [zone for zone in self.named() if zone.startswith(PACKAGE)]

    def files(self, code: Codebase, zones: list[str]) -> list[str]:
        """Return the files of some zones whose imports the rule checks."""
        return list(filter(self._checks, code.members(zones)))

    def sources(self, code: Codebase) -> Iterator[str]:
        return (path for zones in self.governed() for path in self.files(code, zones))

    def _checks(self, path: str) -> bool:
        return "extensions" not in self.rule or path.endswith(tuple(self.rule["extensions"]))

    def _idle_exemptions(self, code: Codebase) -> Iterator[str]:
        for entry in self.rule.get("ignore", ()):
            target = code.zone_of(entry["to"])
            edges = [edge for path in code.members(entry["from"]) for edge in code.imports(path)]
            in_full = (each for edge in edges if edge.to.startswith(PACKAGE) for each in code.narrowed(edge))
            if not any(target(edge.to) for edge in chain(edges, in_full)):
                yield f"No import matches the exemption {_arrow(entry)}."


class Restriction(ImportRule):
    """A rule that an added import can break."""

    def search(self, imports: RuleImports, sources: Collection[str], *, quick: bool) -> Iterable[Finding]:
        """Return the violations that start in `sources`."""
        raise NotImplementedError

    def counterexamples(self, code: Codebase) -> Iterator[list[ImportEdge]]:
        """Yield groups of imports that would break the rule, were someone to write them."""
        raise NotImplementedError

    def violations(self, code: Codebase, only: Collection[str] | None = None, *, quick: bool = False) -> list[Finding]:
        return self.found(self.imports(code), only, quick=quick)

    def found(self, imports: RuleImports, only: Collection[str] | None = None, *, quick: bool = False) -> list[Finding]:
        """Return the violations among these imports, shortest first."""
        code = imports.code
        groups = (code.members(each) if only is None else filter(code.zone_of(each), only) for each in self.governed())
        sources = dict.fromkeys(path for group in groups for path in group)
        found = self.search(imports, sources, quick=quick) if sources else ()
        return sorted(found, key=lambda each: (len(each.chain), each.path, each.line, each.to))

    def examine(self, code: Codebase, tolerated: set[Key]) -> Judgement:
        imports = self.imports(code)
        found = self.found(imports)
        doubts = self._doubts(imports, found) if all(each.keys <= tolerated for each in found) else []
        return weigh(found, tolerated, doubts, f" in {count(len(imports.seen.keys() & code.files.keys()), 'file')}")

    def introduced(self, code: Codebase, watched: Watched, before: Before) -> list[Finding]:
        added = {edge._replace(line=0) for path in before for edge in code.imports(path)}
        added -= {edge._replace(line=0) for old in before.values() if old for edge in old.imports}
        found = self.violations(code, None if self.indirect else before.keys()) if added else []
        return [each for each in found if _passes(each, added)]

    def can_fail(self, code: Codebase) -> bool:
        trials = ({edge.path: [edge] for edge in each} for each in islice(self.counterexamples(code), _MOST_TRIALS))
        return any(self.violations(code.rewired(imports), imports) for imports in trials)

    def hidden(self, imports: RuleImports) -> Iterable[Finding]:
        """Return the places where a package of the rule may be used without an import that names it."""
        from sidegraph.rules.packages import reached_otherwise

        return reached_otherwise(imports)

    def harmless_families(self, code: Codebase) -> set[str]:
        """Return the families of languages that could not break the rule, such as shell in a Python package."""
        return set()

    def _doubts(self, imports: RuleImports, found: list[Finding]) -> list[Finding]:
        """Return the places that may hide a violation: what was not read, and what only a guessed import breaks."""
        from sidegraph.rules.assets import ASSETS
        from sidegraph.rules.unread import unread

        code = imports.code
        doubts = [*imports.blind_spots(), *unread(imports, self.governed()), *self.hidden(imports)]
        if doubts and len({file.language for file in map(code.files.get, imports.seen) if file}) > 1:
            harmless = self.harmless_families(code)
            doubts = [doubt for doubt in doubts if code.family(doubt.path) not in harmless]
        near = code.others_near(self.governed())
        assets = [path for path in near if path.endswith(ASSETS) and self.governs(code, path)]
        if assets or imports.has_guesses():
            known, why = {key for each in found for key in each.keys}, "this rests on a guessed or dynamic import"
            guesses = self.found(self.imports(code, guessing=True), [*self.sources(code), *assets])
            doubts += [each._replace(why=why) for each in guesses if not each.keys <= known]
        return sorted(doubts, key=lambda doubt: (not doubt.chain, doubt.path, doubt.line))


def ends_of(route: Route) -> list[ZoneList]:
    return [ZoneList("from", route["from"]), ZoneList("to", route["to"], governed=False, packages=True)]


def _arrow(route: Route) -> str:
    return f"{listed(route['from'])} → {listed(route['to'])}"


def _passes(finding: Finding, added: set[ImportEdge]) -> bool:
    """Tell whether its chain has one of these imports. A rule may spell a package more finely than they do."""
    return any(
        (edge.path, edge.type_only) == (other.path, other.type_only)
        and (
            edge.to == other.to
            or (edge.to.startswith(PACKAGE) and edge.to.startswith((f"{other.to}.", f"{other.to}/")))
        )
        for other in added
        for edge in finding.chain
    )
