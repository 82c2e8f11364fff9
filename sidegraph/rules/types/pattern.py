"""`pattern`: no code may match a pattern."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

from sidegraph.model.rules import Rule
from sidegraph.model.text import count
from sidegraph.model.triggers import Trigger
from sidegraph.patterns import pattern
from sidegraph.patterns.pattern import Pattern
from sidegraph.patterns.sites import Placed, Site, inherited
from sidegraph.patterns.source import Found, decoded
from sidegraph.rules.findings import CONTENT, Finding, Judgement, Key, uncheckable, weigh
from sidegraph.rules.rule_type import RuleType, Watched, ZoneList

if TYPE_CHECKING:
    from sidegraph.index.reader import Index
    from sidegraph.index.targets import Target
    from sidegraph.rules.code import Codebase


_MATCHES = "matches the pattern"  # Reports get posted, so they do not quote the match: it may be a secret.


class Fields(Rule, pattern.Fields):
    pass


class PatternRule(RuleType):
    rule: Fields
    example = '"writes": "datetime.utcnow()", "language": "python", "in": ["shop/**"]'
    path_fields = ("in",)
    reads_graph = False

    def claim(self) -> str:
        return f"no code may match {pattern.described(self.rule)}"

    def zone_lists(self) -> list[ZoneList]:
        """Return its zones, which it does not govern: it speaks when a match is written, and at no other time."""
        return [ZoneList("in", self._pattern.zones, governed=False)] if self._pattern else []

    def patterns(self) -> list[Pattern]:
        return [self._pattern] if self._pattern else []

    def triggers(self) -> list[Trigger]:
        return [cast(Trigger, {name: value for name, value in self.rule.items() if name not in ("type", "enforce")})]

    def judge(self, code: Codebase, watched: Watched, tolerated: set[Key]) -> Judgement:
        if (cause := self._flaw(code)) or not self._pattern:
            return Judgement("unprovable", uncheckable(cause), disabled=True)
        files = code.scanner.found(self._pattern)
        doubts = [Finding(path, found.doubt_line, why=found.doubt) for path, found in files.items() if found.doubt]
        doubts += [Finding(path, 1, why=why) for path, why in _unlisted(code, self._pattern)]
        where = f" in {count(len(code.scanner.paths(self._pattern)), 'file')}"
        return weigh(_findings(files, tolerated), tolerated, doubts, where)

    def cannot_fail(self, code: Codebase) -> str:
        return f"{cause}." if (cause := self._flaw(code)) else ""

    def pinned(self, index: Index, earlier: Sequence[str]) -> tuple[Rule, dict[str, Target]]:
        from sidegraph.patterns.proof import with_language

        return cast(Rule, with_language(self.rule, (), index.tree.files)), {}

    def moved(self, move: Callable[[object], object]) -> dict[str, object]:
        return pattern.moved(self.rule, move)

    def is_empty(self, code: Codebase, zone: ZoneList, watched: Watched) -> bool:
        if not self._pattern or self._flaw(code):
            return False
        return not any(map(code.zone_of(zone.zones), code.scanner.paths(self._pattern)))

    @cached_property
    def _pattern(self) -> Pattern | None:
        return Pattern.stored(self.rule)

    def _flaw(self, code: Codebase) -> str:
        """Return why the pattern cannot fire. A stored rule is proven again, since anyone can commit one."""
        key = f"proven {self._pattern and self._pattern.key} {self.rule.get('example')!r}"
        if code.index.cache.get(key):
            return ""
        from sidegraph.patterns.proof import flaw

        if not (cause := flaw(self.rule)):
            code.index.cache.put(key, True)
        return cause


TYPE = PatternRule


def _findings(files: dict[str, Found], tolerated: set[Key]) -> list[Finding]:
    """Return the matches. One that was edited or moved has the key under which it was frozen."""
    lines = {(path, CONTENT + match.identity): match.line for path, found in files.items() for match in found.matches}
    unread = {path for path, found in files.items() if found.doubt}
    gone = _placed(key for key in tolerated - lines.keys() if key[0] not in unread)
    present = _placed(key for key in lines if key not in tolerated) if gone else {}
    frozen_as = {present[new]: gone[old] for new, old in inherited(list(present), gone).items()}
    return [
        Finding(key[0], line, causes=frozenset({frozen_as.get(key, key)}), why=_MATCHES) for key, line in lines.items()
    ]


def _placed(keys: Iterable[Key]) -> dict[Placed, Key]:
    return {(path, site): (path, to) for path, to in keys if (site := Site.parse(to.removeprefix(CONTENT)))}


def _unlisted(code: Codebase, searched: Pattern) -> Iterator[tuple[str, str]]:
    """Yield the code that the tree does not list: other repositories, and changed files that cannot be opened."""
    tree = code.index.tree
    modules = decoded(tree.read(".gitmodules") or b"")
    folders = [path.rstrip("/") for path in tree.dirty if path.endswith("/")]
    if modules:
        folders += [path for path in tree.files if path in modules and os.path.isdir(os.path.join(tree.git.root, path))]
    for path in sorted(filter(searched.may_reach, folders)):
        yield path, "lies another repository, which is not searched"
    for path in filter(searched.covers, code.unopened()):
        yield path, "the file could not be read"
