"""The records on the code that a change edits, moves or deletes."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from sidegraph.index import cards, paths
from sidegraph.index.core import Index
from sidegraph.index.tables import AMONG
from sidegraph.model.records import Json
from sidegraph.recall.rank import rank
from sidegraph.recall.select import Link
from sidegraph.worktree import CODE, Tree

_SLOTS = "SELECT record, by_agent, state, kind, path, symbol, former FROM slots WHERE role != 'watch' AND "


def changed_files(tree: Tree, start: str) -> list[str]:
    """Those that may differ from the commit `start`."""
    options = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", start, tree.head, *CODE)
    return sorted(tree.dirty.union(tree.git.fields(*options) if start != tree.head else ()))


def touched(index: Index, start: str, changed: Collection[str]) -> list[Json]:
    """Best first: those on an edited symbol, then those on its file, its folders and its domains."""
    links = list(_links(index, start, set(changed))) if changed else []
    return cards.cards(index, [hit.id for hit in rank(index, links, {})])


def _links(index: Index, start: str, changed: set[str]) -> Iterator[Link]:
    around = {folder for path in changed for folder in paths.ancestors(path)}.union(_domains(index, changed))
    listed = json.dumps([*changed, *around])
    rows = index.db.rows(_SLOTS + f"(path {AMONG} OR home {AMONG})", listed, listed)
    places = [
        [(path, symbol or "")] if state != "lost" else [old.partition("::")[::2] for old in former.splitlines()]
        for _, _, state, _, path, symbol, former in rows
    ]
    files = {path for each in places for path, _ in each if path in changed}
    earlier = index.git.blobs(f"{start}:{path}" for path in sorted(files))

    @cache
    def edited(path: str, *, symbols: bool) -> set[str]:
        """The file itself goes by the empty name."""
        old, new = earlier.get(f"{start}:{path}"), index.tree.read(path)
        if old == new:
            return set()
        return _edited_names(path, old, new) if symbols else {""}

    for (record, by_agent, state, kind, path, symbol, _), names in zip(rows, places, strict=True):
        if kind in ("folder", "domain"):
            if path in around:
                yield Link(record, kind, state, by_agent)
        elif any(file in files and name in edited(file, symbols=bool(name)) for file, name in names):
            yield Link(record, "exact" if symbol else "file", state, by_agent)


def _edited_names(path: str, *versions: bytes | None) -> set[str]:
    from sidegraph.graph.extract import outline

    sides = []
    for source in versions:
        texts = defaultdict(list)
        for body in outline(path, source or b"").bodies:
            texts[body.symbol.name].append((body.text, body.comments))
        sides.append(texts)
    old, new = sides
    return {name for name in {*old, *new} if old[name] != new[name]}


def _domains(index: Index, changed: set[str]) -> list[str]:
    if not index.db.value(_SLOTS + "path > 'domain:' AND path < 'domain;' LIMIT 1"):
        return []
    from sidegraph.index.domains import domains

    return [f"domain:{slug}" for slug, domain in domains(index).items() if any(map(domain.covers, changed))]
