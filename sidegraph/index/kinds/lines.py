"""An anchor on some lines of any text file: `path:12-18`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sidegraph.anchors import METHOD
from sidegraph.diffs import diff
from sidegraph.errors import NotFound
from sidegraph.index.kinds._base import Coverage, Lines
from sidegraph.index.kinds.file import FileKind
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, seen_at, symbols
from sidegraph.model.anchor import Anchor, Drift, Resolution
from sidegraph.model.text import inline

if TYPE_CHECKING:
    from sidegraph.anchors.baselines import Baselines
    from sidegraph.anchors.symbols import FileVersion
    from sidegraph.anchors.tracker import Tracker
    from sidegraph.worktree import Tree


class LinesKind(FileKind):
    name = "lines"
    order = 2
    closeness = "exact"

    def parse(self, index: Index, text: str, *, writing: bool) -> list[Target]:
        if not (found := re.fullmatch(r"(.+?)(?::|#L)([0-9]{1,9})-L?([0-9]{1,9}):?", text)):
            return []
        path, seen = seen_at(index, found[1])
        if seen != "file":
            return []
        first, last, count = int(found[2]), int(found[3]), len((index.tree.read(path) or b"").splitlines())
        if first > last:
            raise NotFound(f"{inline(text, 200)} ends before it starts. Give the first line, then the last.")
        if count and (not 0 < first <= count or (writing and last > count)):
            raise NotFound(f"{inline(path)} has no line {last if 0 < first <= count else first}: it has {count}.")
        around = [each.name for each in symbols(index, path) if each.line <= first and last <= each.end_line]
        return [Target(self.name, path, around[-1] if around else None, first, min(last, count or last))]

    def label(self, target: Target) -> str:
        return f"{target.path}:{target.line}-{target.end_line}" if target.line else target.path

    def describe(self, index: Index, target: Target) -> dict[str, Iterable[str]]:
        return {"In": [target.symbol] if target.symbol else []}

    def create(self, index: Index, target: Target) -> Anchor:
        from sidegraph.anchors.create import create_lines_anchor

        return create_lines_anchor(index.tree, target.path, (target.line or 1, target.end_line or 1), index.cache)

    def follow(self, tracker: Tracker, anchor: Anchor) -> Resolution:
        return tracker.lines(anchor)

    def drift(self, tree: Tree, place: Resolution, baseline: Anchor) -> Drift | None:
        if baseline.get("method") != METHOD or not place.hash or "hash" not in baseline:
            return super().drift(tree, place, baseline) or "unchecked"
        return "current" if place.hash == baseline["hash"] else None

    def is_same(self, baselines: Baselines, place: Resolution, baseline: Anchor) -> bool:
        return baselines.same_lines(place, baseline)

    def lines_in(self, version: FileVersion, baseline: Anchor) -> Lines | None:
        from sidegraph.anchors.line_search import recognised
        from sidegraph.anchors.line_tokens import span_with_hash

        span = recognised(baseline, version)
        return span and span_with_hash(version, span, baseline["hash"])

    def coverage(self, index: Index) -> Coverage:
        return lambda place, path: False

    def nearness(self, anchor: Target, asked: Target) -> str:
        if asked.line is None or anchor.line is None or anchor.end_line is None:
            return "inside" if asked.symbol in (None, anchor.symbol) else "sibling"
        is_apart = anchor.line > (asked.end_line or asked.line) or anchor.end_line < asked.line
        return "sibling" if is_apart else "exact"

    def is_edited(self, anchor: Target, old: bytes | None, new: bytes | None, *, is_current: bool = False) -> bool:
        """Tell whether a change wrote one of the lines, or removed lines among them.

        Lines that went from next to them may have been their own, unless they are still as recorded.
        """
        if anchor.line is None or anchor.end_line is None or old is None or new is None:
            return True
        for hunk in diff(old, new, "IGNORE_WHITESPACE_EOL").hunks:
            first, last = hunk.new_start, hunk.new_start + hunk.new_lines - 1
            if not hunk.new_lines:
                first, last = (first + 1, first) if is_current else (first, first + 1)
            if first <= anchor.end_line and anchor.line <= last:
                return True
        return False


KIND = LinesKind()
