"""Keeping each anchor's present place in the index. A place is forgotten as soon as what it rests on changes."""

import json
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.database import AMONG
from sidegraph.index.anchors import Stored
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.storage import Storage
from sidegraph.model import paths
from sidegraph.model.anchor import LIVE, Anchor, AnchorState, Candidate, Name, Resolution, ResolvedAnchor

if TYPE_CHECKING:
    from sidegraph.worktree import Tree

States = dict[int, str | None]
"""The state of each of some anchors by its row, or None if it has not been followed yet."""

_FEW = 30
"""How many anchors are followed while the database is locked. More become the backlog."""


class Pending(NamedTuple):
    """An anchor that is still to be followed."""

    position: int
    record: str
    slot: str
    by_agent: bool
    path: str | None
    """Where the index has it meanwhile. It is None for one that has just been read."""
    text: str
    """What is stored for it, as JSON."""
    stored: Stored
    included: str
    """The folder of the included store that its record comes from, or nothing."""

    @property
    def anchor(self) -> Anchor:
        return self.stored.anchors[0]


def forget(storage: Storage, changed: Collection[str], *, head_moved: bool) -> None:
    """Mark the anchors whose place rests on these files, or on HEAD, as still to be followed."""
    sql = "UPDATE all_anchors SET valid_until = NULL WHERE heir_of IS NULL AND "
    if changed:
        listed = json.dumps(list(changed))
        folders = json.dumps(list({folder for path in changed for folder in paths.ancestors(path)}))
        storage.db.rows(sql + f"(valid_until = 'tree' OR valid_until = 'folder' AND path {AMONG})", folders)
        storage.db.rows(sql + f"(path {AMONG} OR recorded_path {AMONG})", listed, listed)
        if any(path not in storage.tree.files for path in changed):
            storage.db.rows(sql + "valid_until = 'removal'")
    if head_moved:
        storage.db.rows(sql + "valid_until IN ('tree', 'folder', 'history')")


def found_in(storage: Storage, files: Collection[str]) -> set[tuple[int, str, str | None]]:
    """Return each anchor whose code is in one of these files, with its place."""
    sql = f"SELECT coalesce(heir_of, rowid), path, symbol FROM all_anchors WHERE path {AMONG} AND state IN {LIVE}"
    return set(storage.db.rows(sql, json.dumps(list(files))))


def last_states(storage: Storage) -> States:
    """Return the state that each anchor had before it was forgotten."""
    return dict(storage.db.rows("SELECT rowid, state FROM all_anchors WHERE valid_until IS NULL"))


def any_worse(storage: Storage, before: States) -> bool:
    """Return whether one of these anchors is in the backlog, or in another state than it was and not `current`."""
    sql = f"SELECT rowid, state, valid_until FROM all_anchors WHERE rowid {AMONG}"
    now = storage.db.rows(sql, json.dumps(list(before)))
    return any(not followed or state not in ("current", before[rowid]) for rowid, state, followed in now)


def pending(storage: Storage) -> list[Pending]:
    """Return the anchors that are still to be followed, with those of one file together."""
    columns = "position, record, slot, by_agent, path, stored, (SELECT included FROM all_records WHERE id = record)"
    rows = storage.db.rows(f"SELECT {columns} FROM all_anchors WHERE valid_until IS NULL ORDER BY +recorded_path")
    return [
        Pending(position, record, slot, bool(agent), path, text, Stored(*json.loads(text)), included)
        for position, record, slot, agent, path, text, included in rows
    ]


def follow_few(storage: Storage, tree: "Tree | None", urgent: Collection[str] = ()) -> bool:
    """Follow the pending anchors if they are few. Of many, follow those in `urgent` files and leave the rest as the
    backlog. With no scan of the work tree at hand, return False if one is needed."""
    waiting, known = pending(storage), tree or storage.tree
    moved = {
        each.position: each
        for each in waiting
        if not all(kind_of(anchor["kind"]).unmoved(known, anchor) for anchor in each.stored.anchors)
    }
    if tree is None and moved:
        return False
    later = {at: each for at, each in moved.items() if each.path not in urgent} if len(moved) > _FEW else {}
    follow(storage, known, [each for each in waiting if each.position not in later])
    for each in later.values():
        if each.path is None:
            _put_at_recorded_place(storage, each)
    return True


def _put_at_recorded_place(storage: Storage, waiting: Pending) -> None:
    """Give an anchor a place to be found at until it is followed."""
    anchor = waiting.anchor
    recorded = Resolution("found", kind_of(anchor["kind"]).prefix + anchor["path"], anchor.get("symbol"))
    save(storage, waiting, recorded, "unchecked")
    storage.db.rows("UPDATE all_anchors SET valid_until = NULL WHERE position = ?", waiting.position)


def follow(storage: Storage, tree: "Tree", waiting: Sequence[Pending]) -> None:
    """Follow these anchors and save their places, inside a transaction."""
    if waiting:
        from sidegraph.index.resolving import follower

        with follower(tree, storage.cache) as place_of:
            places = [place(each, place_of) for each in waiting]
        for each, found, state in zip(waiting, places, states(storage, tree, waiting, places), strict=True):
            save(storage, each, found, state)


def place(waiting: Pending, place_of: Callable[[Anchor], Resolution]) -> Resolution:
    """Return where an anchor's code is. That of an included record is never outside its folder."""
    found = _agreed(list(map(place_of, waiting.stored.anchors)))
    inside = f"{waiting.included}/"
    if waiting.included and waiting.anchor["path"].startswith(inside) and not f"{found.path}/".startswith(inside):
        return Resolution("lost", waiting.anchor["path"])
    return found


def states(storage: Storage, tree: "Tree", waiting: Sequence[Pending], places: list[Resolution]) -> list[AnchorState]:
    from sidegraph.index import resolving

    return resolving.states(tree, zip(places, (each.stored.baselines for each in waiting), strict=True), storage.cache)


def _agreed(places: list[Resolution]) -> Resolution:
    """Join the places of concurrent replacements of one anchor. They are ambiguous unless they are the same."""
    if len(places) == 1:
        return places[0]
    found = {(place.path, place.symbol, place.line): place for place in places if place.state == "found"}
    if len(found) < 2:
        return next(iter(found.values()), places[0])._replace(valid_until="tree")
    candidates = tuple(Candidate(path=path, symbol=symbol, line=line) for path, symbol, line in found)
    return Resolution("ambiguous", candidates[0]["path"], candidates=candidates)


def save(storage: Storage, waiting: Pending, place: Resolution, state: AnchorState) -> None:
    """Write down an anchor's place. Each further heir of split code gets a row that points to the anchor's own."""
    same = (
        "SELECT 1 FROM all_anchors WHERE position = ? AND slot = ? AND by_agent = ? AND stored = ? AND heir_of ISNULL"
    )
    if not storage.db.value(same, waiting.position, waiting.slot, waiting.by_agent, waiting.text):
        return  # Another process has folded its record again.
    storage.db.rows("DELETE FROM all_anchors WHERE heir_of = ?", waiting.position)
    _save_row(storage, waiting, place, state, split=bool(place.other_heirs))
    shared = "record, slot, role, by_agent, kind, recorded_path, stored"
    copy = f"INSERT INTO all_anchors (heir_of, {shared}) SELECT position, {shared} FROM all_anchors WHERE position = ?"
    for heir in place.other_heirs:
        storage.db.rows(copy, waiting.position)
        row = waiting._replace(position=storage.db.value("SELECT last_insert_rowid()"))
        _save_row(storage, row, heir, state, split=True)


def _save_row(storage: Storage, waiting: Pending, place: Resolution, state: AnchorState, *, split: bool) -> None:
    anchor = waiting.stored.anchors[0]
    path, symbol = place.path, place.symbol
    if place.state != "found":
        symbol = symbol or anchor.get("symbol")
        path = path or (place.trail[-1] if place.trail else anchor)["path"]  # The root is no place.
    resolved = ResolvedAnchor(
        state=state,
        kind=anchor["kind"],
        path=path,
        symbol=symbol,
        line=place.line,
        end_line=place.end_line,
        candidates=list(place.candidates),
        recorded=Name(path=kind_of(anchor["kind"]).prefix + anchor["path"], symbol=anchor.get("symbol")),
        trail=list(place.trail),
        slots=[waiting.slot],
        by_agent=waiting.by_agent,
    )
    if anchor["kind"] == "lines" and "line" in anchor:
        resolved["recorded_lines"] = [anchor["line"], anchor["end_line"]]
    if split:
        resolved["split"] = True
    if place.guessed:
        resolved["guessed"] = True
    earlier: list[Anchor | Candidate] = [anchor, *waiting.stored.baselines, *place.trail]
    former = [Name(path=old["path"], symbol=old.get("symbol")) for old in earlier]
    storage.db.rows(
        "UPDATE all_anchors SET state = ?, path = ?, symbol = ?, name = ?, line = ?, end_line = ?, valid_until = ?, "
        "former = ?, resolved = ? WHERE position = ?",
        *(state, path, symbol, symbol and symbol.rpartition(".")[2], place.line, place.end_line, place.valid_until),
        *(json.dumps(former), json.dumps(resolved), waiting.position),
    )
