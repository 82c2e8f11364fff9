"""`together`: a change to some code must come with a change to some other."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from sidegraph.errors import NotFound
from sidegraph.index import targets
from sidegraph.index.targets import Target
from sidegraph.model.anchor import LIVE
from sidegraph.model.rules import Rule
from sidegraph.rules.findings import CONTENT, Finding, Judgement, Key, weigh
from sidegraph.rules.rule_type import RuleType, Watched, ZoneList, name_now
from sidegraph.rules.zones import PACKAGE, included, listed

if TYPE_CHECKING:
    from sidegraph.index.reader import Index
    from sidegraph.rules.code import Codebase
    from sidegraph.triggers.kind import Edit

Versions = Callable[[str], tuple[bytes | None, bytes | None]]
"""Gives a changed file's content before and after."""


class Fields(Rule):
    changed: list[str]
    needs: list[str]


class Together(RuleType):
    rule: Fields
    example = '"changed": ["shop/models/**"], "needs": ["migrations/**"]'
    path_fields = ("changed", "needs")
    enforce = "advisory"
    reads_graph = False
    judges_changes = True

    def claim(self) -> str:
        return f"a change to {listed(self.rule['changed'])} needs a change to {listed(self.rule['needs'])}"

    def zone_lists(self) -> list[ZoneList]:
        """Return the zones of `changed`. Those of `needs` may be empty until the first change fills them."""
        zones = _zones(self.rule["changed"])
        return [ZoneList("changed", zones, governed=False)] if included(zones) else []

    def judge(self, code: Codebase, watched: Watched, tolerated: set[Key]) -> Judgement:
        def versions(path: str) -> tuple[bytes | None, bytes | None]:
            return code.index.workspace.git.blobs([name := f"{code.base}:{path}"]).get(name), tree.read(path)

        tree = code.index.tree
        changed, needed = (code.zone_of(_zones(names)) for names in (self.rule["changed"], self.rule["needs"]))
        restored = {path for path in code.changed if (changed(path) or needed(path)) and code.is_restored(path)}
        found = [
            each._replace(causes=frozenset({(each.path, CONTENT + tree.files.get(each.path, "")[-12:])}))
            for each in self._unmet(code, watched, code.changed - restored, versions)
        ]
        return weigh(found, tolerated, where=" in this change")

    def unmet(self, code: Codebase, watched: Watched, edits: Sequence[Edit]) -> list[Finding]:
        texts = {path: (old.encode(errors="replace"), new.encode(errors="replace")) for path, old, new in edits}
        return self._unmet(code, watched, texts, texts.__getitem__)

    def reads(self, watched: Watched, path: str) -> bool:
        names = _parts(self.rule["changed"] + self.rule["needs"])
        return path in (watched[name]["path"] if name in watched else targets.split(name).path for name in names)

    def malformed(self) -> Iterator[str]:
        for field, names in (("changed", self.rule["changed"]), ("needs", self.rule["needs"])):
            if not included(names):
                yield f"its `{field}` only excludes"
            if any(name.removeprefix("!").startswith(PACKAGE) for name in names):
                yield f"its `{field}` names a package, and only files and their parts change"
            if any(name.startswith("!") for name in _parts(names)):
                yield "`!` takes out files, and no part of one"

    def cannot_fail(self, code: Codebase) -> str:
        needed, changed = (code.zone_of(_zones(names)) for names in (self.rule["needs"], self.rule["changed"]))
        paths = [targets.split(name).path for name in _parts(self.rule["changed"])]
        paths += filter(changed, code.index.tree.files)
        return "all that is in `changed` is also in `needs`." if all(map(needed, paths)) else ""

    def pinned(self, index: Index, earlier: Sequence[str]) -> tuple[Rule, dict[str, Target]]:
        changed, needs = (
            [name_now(index, name, earlier) if _parts([name]) else name for name in names]
            for names in (self.rule["changed"], self.rule["needs"])
        )
        rule = self.rule | {"changed": changed, "needs": needs}
        return rule, {name: targets.exact(index, name)[0] for name in _parts(changed + needs)}

    def empty_zones(self, code: Codebase, watched: Watched) -> Iterator[str]:
        yield from super().empty_zones(code, watched)
        for name in _parts(self.rule["changed"]):
            if name in watched and watched[name]["state"] not in LIVE:
                yield f"{name} is no longer there"

    def _unmet(self, code: Codebase, watched: Watched, paths: Collection[str], versions: Versions) -> list[Finding]:
        def touched(names: list[str]) -> Iterator[Finding]:
            why = f"changed, with no change to {listed(self.rule['needs'])}"
            yield from (Finding(path, 1, why=why) for path in sorted(filter(code.zone_of(_zones(names)), paths)))
            for name in _parts(names):
                part = _located(code.index, watched, name)
                if part and part.path in paths and part.anchor_kind.is_edited(part, *versions(part.path)):
                    yield Finding(part.path, part.line or 1, why=f"{name} {why}")

        return [] if any(touched(self.rule["needs"])) else list(touched(self.rule["changed"]))


TYPE = Together


def _parts(names: list[str]) -> list[str]:
    """Return the targets that name a part of a file, such as a symbol."""
    return [name for name in names if targets.split(name).path != name]


def _zones(names: list[str]) -> list[str]:
    return [name for name in names if targets.split(name).path == name]


def _located(index: Index, watched: Watched, name: str) -> Target | None:
    if name in watched:
        return Target.of(watched[name])
    try:
        return targets.exact(index, name)[0]
    except NotFound:
        return None
