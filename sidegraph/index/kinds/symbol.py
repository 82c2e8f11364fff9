"""An anchor on a symbol: `path::Class.method`, `path:LINE` or a bare name."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from sidegraph.anchors import METHOD
from sidegraph.errors import NotFound, SidegraphError
from sidegraph.index.kinds._base import Coverage, Lines
from sidegraph.index.kinds.file import FileKind, doubt
from sidegraph.index.reader import Index
from sidegraph.index.targets import (
    MAX_GUESSES,
    Parts,
    Target,
    close_matches,
    hint,
    innermost,
    label,
    seen_at,
    split,
    symbols,
)
from sidegraph.model.anchor import Anchor, Drift, Resolution
from sidegraph.model.text import inline

if TYPE_CHECKING:
    from sidegraph.anchors.baselines import Baselines
    from sidegraph.anchors.symbols import FileVersion
    from sidegraph.graph.facts import Symbol
    from sidegraph.worktree import Tree

_EFFORT = 100  # How many files or names the graph may open for one symbol's calls.


class SymbolKind(FileKind):
    name = "symbol"
    order = 3
    is_parsed = named_in_prompts = True
    closeness = "exact"
    separator = "::"

    def parse(self, index: Index, text: str, *, writing: bool) -> list[Target]:
        parts = split(text)
        path, seen = seen_at(index, parts.path)
        if seen == "file":
            return _in_file(index, path, parts)
        if path and os.path.lexists(os.path.join(index.workspace.root, path)) and not seen:
            raise NotFound(f"Git does not see {inline(path, 200)}: it is ignored, empty, the store or in a submodule.")
        bare = not re.search(r"[/\\]|\.\w+::", text) and parts.line is None
        if bare and (targets := _named(index, text.replace("::", "."), writing=writing)):
            return targets
        raise NotFound(f"Nothing is named {inline(text, 200)}.{hint(_nearest(index, parts.path, bare=bare))}")

    def guess(self, index: Index, text: str) -> list[Target]:
        return _loosely(index, split(text))

    def label(self, target: Target) -> str:
        return f"{target.path}{self.separator}{target.symbol}" if target.symbol else target.path

    def describe(self, index: Index, target: Target) -> dict[str, Iterable[str]]:
        graph, path, name = index.graph, target.path, target.symbol or ""
        callers, callees = graph.callers(path, name, _EFFORT), graph.callees(path, name, _EFFORT)
        is_whole = callers.complete and callees.complete
        return {
            "Members": (each.name for each in graph.symbols(path) if each.name.startswith(f"{name}.")),
            "Callers": (label(edge.path, edge.caller) + doubt(edge.kind) for edge in callers.edges),
            "Callees": (label(edge.to, edge.callee.name) + doubt(edge.kind) for edge in callees.edges),
            "There may be more calls": callers.caveats() if is_whole else ["`sidegraph graph callers` looks further."],
        }

    def create(self, index: Index, target: Target) -> Anchor:
        from sidegraph.anchors.create import create_anchor

        for symbol in _named_in(index, target.path):
            if (symbol.name, symbol.line) == (target.symbol, target.line):
                return create_anchor(index.tree, target.path, symbol, index.cache)
        raise SidegraphError(
            f"{inline(target.symbol or '')} cannot be read in {inline(target.path)}, which has just changed, has a "
            "syntax error or is too large. Try again, or anchor the file instead."
        )

    def drift(self, tree: Tree, place: Resolution, baseline: Anchor) -> Drift | None:
        by_file = super().drift(tree, place, baseline)
        if baseline.get("method") != METHOD or not place.hash or "hash" not in baseline:
            return by_file or "unchecked"
        today, recorded = place.structure, baseline.get("structure")
        if today and recorded and today["method"] == recorded["method"]:
            return "current" if today == recorded else "drifted"
        if place.hash != baseline["hash"] and not today:
            return "drifted"
        return by_file if place.line == baseline.get("line") else None

    def is_same(self, baselines: Baselines, place: Resolution, baseline: Anchor) -> bool:
        return baselines.same_structure(place, baseline)

    def lines_in(self, version: FileVersion, baseline: Anchor) -> Lines | None:
        from sidegraph.anchors.recognise import Wanted, namesakes

        same = (each.body.symbol for each in namesakes(Wanted.of(baseline), version) if each.hash == baseline["hash"])
        return next(((symbol.line, symbol.end_line) for symbol in same), None)

    def coverage(self, index: Index) -> Coverage:
        return lambda place, path: False

    def nearness(self, anchor: Target, asked: Target) -> str:
        if asked.line is None and not asked.symbol:
            return "inside"
        if asked.line is None or anchor.line is None or anchor.end_line is None:
            return "exact" if anchor.symbol == asked.symbol else "sibling"
        if anchor.line > (asked.end_line or asked.line) or anchor.end_line < asked.line:
            return "sibling"
        return "exact" if asked.symbol in (None, anchor.symbol) else "inside"

    def is_edited(self, anchor: Target, old: bytes | None, new: bytes | None, *, is_current: bool = False) -> bool:
        return _texts(anchor.path, old).get(anchor.symbol) != _texts(anchor.path, new).get(anchor.symbol)


@lru_cache(2)
def _texts(path: str, source: bytes | None) -> dict[str | None, list[object]]:
    """Return the code and the comments of a file's symbols, by name."""
    from sidegraph.graph.extract import outline

    texts: dict[str | None, list[object]] = defaultdict(list)
    for body in outline(path, source or b"").bodies:
        texts[body.symbol.name].append((body.text, body.comments))
    return texts


def _named_in(index: Index, path: str) -> tuple[Symbol, ...]:
    """Return the symbols of a file that someone names, even one that the graph skips as generated."""
    if found := symbols(index, path):
        return found
    from sidegraph.graph.extract import outline

    return tuple(body.symbol for body in outline(path, index.tree.read(path) or b"").bodies)


def _in_file(index: Index, path: str, parts: Parts) -> list[Target]:
    if parts.line is not None:
        if symbol := innermost((each for each in _named_in(index, path) if each.kind != "key"), parts.line):
            return [_target(path, symbol)]
        lines = len((index.tree.read(path) or b"").splitlines())
        if not 0 < parts.line <= lines:
            raise NotFound(f"{inline(path)} has no line {parts.line}: it has {lines}.")
        return [Target("lines", path, None, parts.line, parts.line)]
    if not parts.name:
        return [Target("file", path)]
    if found := _matching(_named_in(index, path), parts.name):
        return [_target(path, symbol) for symbol in found]
    close = close_matches(parts.name, [symbol.name for symbol in _named_in(index, path)], cutoff=0)
    nearest = hint(label(path, name) for name in close) or " No symbol was found in it: anchor the file."
    raise NotFound(f"{inline(path)} has no symbol {inline(parts.name, 100)}.{nearest}")


def _matching(found: tuple[Symbol, ...], wanted: str) -> list[Symbol]:
    name, _, params = wanted.partition("(")
    slug = re.sub(r"[^\w\- ]", "", wanted.lower()).strip().replace(" ", "-")
    named = (
        [symbol for symbol in found if symbol.name == name]
        or [symbol for symbol in found if symbol.name.endswith(f".{name}")]
        or [symbol for symbol in found if symbol.kind == "heading" and symbol.name == slug]
    )
    params = "".join(params.removesuffix(")").split())
    return [symbol for symbol in named if params and "".join(symbol.params.split()) == params] or named


def _named(index: Index, name: str, *, writing: bool) -> list[Target]:
    """Return the symbols of a name. A read first tries the graph as it stands, so that it need not check every file."""
    name = name.removesuffix("()")
    if not writing and not index.is_complete:
        files = [anchor.path for anchor in index.anchors.named([name.rpartition(".")[2]])]
        files = list(dict.fromkeys([*files, *(path for path, _ in index.graph.named(name, MAX_GUESSES))]))[:MAX_GUESSES]
        index.look_at(files)
        if targets := [_target(path, symbol) for path in files for symbol in _matching(symbols(index, path), name)]:
            return targets
    found = index.current_graph().named(name)
    code = [(path, symbol) for path, symbol in found if symbol.kind != "heading"] or found
    anchored = {anchor.path for anchor in index.anchors.named([name.rpartition(".")[2]])}
    return sorted((_target(path, symbol) for path, symbol in code), key=lambda target: target.path not in anchored)


def _loosely(index: Index, parts: Parts) -> list[Target]:
    found = []
    for path in index.files.ending_in(parts.path)[:MAX_GUESSES]:
        if index.files.kind_of(path) == "folder":
            found += [] if parts.name else [Target("folder", path)]
        elif parts.name:
            wanted = f".{parts.name.casefold()}"
            found += [
                _target(path, each) for each in symbols(index, path) if f".{each.name.casefold()}".endswith(wanted)
            ]
        else:
            symbol = innermost(symbols(index, path), parts.line) if parts.line else None
            found.append(_target(path, symbol) if symbol else Target("file", path))
    if not found and parts == Parts(parts.path) and "/" not in parts.path:
        names = [name for name in index.current_graph().names() if name.casefold() == parts.path.casefold()]
        found = [spot for name in names for spot in _named(index, name, writing=True)]
    return found


def _nearest(index: Index, text: str, *, bare: bool) -> list[str]:
    found = index.files.nearest(text)
    if bare:
        names = close_matches(text.rpartition(".")[2], index.graph.names())
        found += [label(path, symbol.name) for name in names for path, symbol in index.graph.named(name, 1)]
    return found


def _target(path: str, symbol: Symbol) -> Target:
    return Target("symbol", path, symbol.name, symbol.line, symbol.end_line)


KIND = SymbolKind()
