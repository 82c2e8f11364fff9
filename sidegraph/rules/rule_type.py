"""What a type of rule provides. The tool hook loads the type of each rule in force, so types import little."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.index.targets import anchor_label
from sidegraph.model import globs
from sidegraph.model.anchor import LIVE, ResolvedAnchor
from sidegraph.model.rules import Enforcement, Rule
from sidegraph.model.triggers import Trigger
from sidegraph.rules.findings import Finding, ImportEdge, Judgement, Key, Verdict, weigh
from sidegraph.rules.zones import DOMAIN, alone, included

if TYPE_CHECKING:
    from sidegraph.index.reader import Index
    from sidegraph.index.targets import Target
    from sidegraph.patterns.pattern import Pattern
    from sidegraph.rules.code import Codebase
    from sidegraph.triggers.kind import Edit


class ZoneList(NamedTuple):
    field: str
    zones: list[str]
    governed: bool = True
    """The rule checks these files, so it is delivered with them."""
    packages: bool = False
    """It may name outside packages."""


class Version(NamedTuple):
    imports: list[ImportEdge]
    symbols: set[str]


Before = Mapping[str, Version | None]
"""The edited files as they were. None stands for a new one."""
Watched = Mapping[str, ResolvedAnchor]
"""Where the rule's zones and targets are now, by their names in the rule."""


class RuleType:
    """One rule, with the behaviour of its type. A type needs `example`, `claim`, and `violations` or `judge`."""

    example = ""
    """The fields of a valid rule, for error messages."""
    path_fields: tuple[str, ...] = ()
    """The fields that hold paths or zones, at any depth."""
    enforce: Enforcement = "mandatory"
    broken: Verdict = "violated"
    reads_graph = True
    judges_changes = False
    """It is about a change and not about the code as it is, so it has `unmet` and can be replayed."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.enforce = rule.get("enforce", self.enforce)

    def claim(self) -> str:
        """Return what the rule demands, in words."""
        raise NotImplementedError

    def options(self) -> Iterable[str]:
        """Return the rule's options, in words."""
        return ()

    def zone_lists(self) -> list[ZoneList]:
        """Return the rule's zones. Each is followed through moves, and must hold something."""
        return []

    def violations(self, code: Codebase, only: Collection[str] | None = None, *, quick: bool = False) -> list[Finding]:
        """Return the violations that start anywhere, or in some files. With `quick`, read no other file."""
        return []

    def judge(self, code: Codebase, watched: Watched, tolerated: set[Key]) -> Judgement:
        """Return the verdict on the code. `code.base` and `code.changed` give the change under check."""
        return weigh(self.violations(code), tolerated)

    def introduced(self, code: Codebase, watched: Watched, before: Before) -> Iterable[Finding]:
        """Return what an edit has broken, frozen or not. By default that is each violation in the edited files."""
        return self.violations(code, before.keys())

    def triggers(self) -> list[Trigger]:
        """Return the triggers that the rule is by itself. They fire as if its record had them in `when`."""
        return []

    def unmet(self, code: Codebase, watched: Watched, edits: Sequence[Edit]) -> Iterable[Finding]:
        """Return what an agent that is about to stop has left undone, given all that it has changed."""
        return ()

    def reads(self, watched: Watched, path: str) -> bool:
        """Tell whether `unmet` needs the text of a file, and not just its path."""
        return False

    def patterns(self) -> list[Pattern]:
        """Return what `judge` will look for, so that one pass over the files serves all rules."""
        return []

    def malformed(self) -> Iterable[str]:
        """Return the faults of form that the schema cannot find."""
        return ()

    def cannot_fail(self, code: Codebase) -> str:
        """Return a sentence on why nothing could break the rule, if that is so."""
        return ""

    def contradicts(self, code: Codebase, other: RuleType) -> bool:
        return False

    def hints(self, code: Codebase, verdict: Verdict) -> Iterable[str]:
        """Return advice for whoever writes or accepts the rule."""
        return ()

    def pinned(self, index: Index, earlier: Sequence[str]) -> tuple[Rule, dict[str, Target]]:
        """Return the rule as it is to be stored, and the targets to follow. It replaces the records `earlier`."""
        return self.rule, {}

    def moved(self, move: Callable[[object], object]) -> dict[str, object]:
        """Return the rule with `move` applied to each of its `path_fields`."""
        return {name: move(value) if name in self.path_fields else value for name, value in self.rule.items()}

    def named(self) -> list[str]:
        return [zone for each in self.zone_lists() for zone in included(each.zones)]

    def governed(self) -> list[list[str]]:
        return [each.zones for each in self.zone_lists() if each.governed]

    def may_govern(self, path: str) -> bool:
        """Tell from the zones' text alone whether `governs` is worth asking."""
        zones = (zone for each in self.governed() for zone in included(each))
        return any(zone.startswith(DOMAIN) or path.startswith(globs.stem(zone)) for zone in zones)

    def governs(self, code: Codebase, path: str) -> bool:
        return any(code.zone_of(zones)(path) for zones in self.governed())

    def empty_zones(self, code: Codebase, watched: Watched) -> Iterator[str]:
        """Yield what to say of each zone that holds nothing."""
        for each in self.zone_lists():
            if not included(each.zones):
                yield f"its `{each.field}` only excludes"
            for zone in included(each.zones):
                if self.is_empty(code, each._replace(zones=alone(zone, each.zones)), watched):
                    yield f"the zone {zone} matches no source file{_hint(zone, watched.get(zone))}"

    def is_empty(self, code: Codebase, zone: ZoneList, watched: Watched) -> bool:
        """Tell whether one zone, less its list's exclusions, holds nothing."""
        return not any(map(code.zone_of(zone.zones), code.index.tree.files))


def _hint(zone: str, anchor: ResolvedAnchor | None) -> str:
    if zone.startswith(DOMAIN):
        return " (no such domain is in force, or it is empty)"
    if not anchor:
        return ""
    homes = [anchor] if anchor["state"] in LIVE else anchor["candidates"]
    moves = [globs.moved(zone, home["path"]) for home in homes if home["path"] != globs.stem(zone)]
    return f" (it seems to have moved to {' or '.join(moves)})" if moves else ""


def name_now(index: Index, target: str, earlier: Sequence[str]) -> str:
    """Return the name that a target of these records' rules has now, so that a reworded rule keeps it."""
    for old in earlier:
        place = index.anchors.watched(old).get(target)
        if place and place["state"] in LIVE and not place.get("guessed"):
            return anchor_label(place)
    return target
