"""`writes`: a change adds code that matches a pattern."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sidegraph.patterns import changes
from sidegraph.patterns.pattern import Fields, Pattern, described, moved
from sidegraph.triggers.kind import Action, Doubt, Firing, TriggerKind

if TYPE_CHECKING:
    from sidegraph.index.reader import Index

_SECONDS_IN_A_HOOK = 1
_SECONDS_IN_A_REPLAY = 5
_UNSEARCHED = "unknown, as the file is too large or too slow to search. Check your change"


class Writes(TriggerKind):
    trigger: Fields
    example = '{"writes": "datetime.utcnow()", "language": "python", "in": ["shop/**"]}'
    path_fields = ("in",)
    denies = True

    def claim(self) -> str:
        return f"writes {described(self.trigger)}"

    def completed(self, index: Index, paths: Sequence[str]) -> Fields:
        from sidegraph.patterns.proof import with_language

        return with_language(self.trigger, paths, index.tree.files)

    def faults(self, index: Index) -> Iterator[str]:
        from sidegraph.patterns.proof import flaw

        if cause := flaw(self.trigger):
            yield cause

    def cues(self) -> list[list[str]]:
        return [self._pattern.cues] if self._pattern else []

    def fires(self, action: Action) -> list[Firing]:
        return self._added([action], _SECONDS_IN_A_HOOK)[0]

    def reads(self, path: str) -> bool:
        return bool(self._pattern and self._pattern.covers(path))

    def replays_all(self, index: Index, commits: Sequence[Action]) -> list[list[Firing]]:
        found = self._added(commits, _SECONDS_IN_A_REPLAY)
        return [[each for each in firings if not isinstance(each, Doubt)] for firings in found]

    def today(self, index: Index) -> list[Firing]:
        from sidegraph.patterns.scanner import Scanner

        files = Scanner(index.tree, index.cache).found(self._pattern) if self._pattern else {}
        return [Firing(each.text, path, each.line) for path, found in files.items() for each in found.matches]

    def moved(self, move: Callable[[object], object]) -> dict[str, object]:
        return moved(self.trigger, move)

    def _added(self, actions: Sequence[Action], seconds: float) -> list[list[Firing]]:
        if not self._pattern:
            return [[] for _ in actions]
        rewrites = [[changes.Rewrite(*edit) for edit in action.edits] for action in actions]
        found = changes.added_by_each(self._pattern, rewrites, seconds)
        return [
            [Firing(match.text, path, match.line) if match else Doubt(_UNSEARCHED, path) for path, match in each]
            for each in found
        ]

    @cached_property
    def _pattern(self) -> Pattern | None:
        return Pattern.stored(self.trigger)


KIND = Writes
