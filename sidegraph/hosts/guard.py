"""The edit guard: which records stand on the code that an edit would change, and the denial that gives them."""

import os
from collections.abc import Iterator
from functools import cache

from sidegraph.hosts.agent import KNOWN, Agent
from sidegraph.hosts.targets import entered, file_lines, is_folder, overlap
from sidegraph.hosts.touch import Locate, Rewrite, Touch
from sidegraph.index import usage
from sidegraph.index.anchors import Placed
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model.anchor import LIVE
from sidegraph.model.records import Record, is_instruction
from sidegraph.recall import render
from sidegraph.recall.nearby import as_found, touching
from sidegraph.recall.select import match_of

_DENIAL_BYTES = 9000  # With its heading, a denial fits the 10,000 bytes that hosts pass whole.
_HEADING = "Sidegraph held this edit back: it changes code with records that you have not seen in full. Read them. "
_LAST = (
    "If the edit respects them, make the same call again and it will pass. "
    "Calls that you sent together with this one may have run, so check those too."
)
_MORE = "They do not all fit here, so the rest is left out. Make the same call again to get it."


def denial(agent: Agent, taken: int = 0) -> str:
    """Return the reason to hold edits back, or nothing. The answer has `taken` bytes of other text already.

    A record counts as seen only once its last part is given.
    """
    index = agent.index
    edits = [touch for touch in agent.touches if touch.edits]
    index.look_at([touch.path for touch in edits if not is_folder(index, touch.path)])
    if not (index.config["edit_guard"] and agent.remembers):
        return ""
    known = agent.marked(KNOWN)

    def find() -> list[Placed]:
        new = [anchor for anchor in entered(agent) if _is_guard(anchor) and anchor.record not in known]
        return _in_the_way(index, edits, known) + new

    guards = index.verified(find, lambda found: {each.record for each in found})
    targets = list(dict.fromkeys(map(Target.of, guards)))
    hits = touching(index, [], [match_of(guard, kind_of(guard.kind).closeness) for guard in guards])
    given: list[str] = []
    finished: list[str] = []
    room = _DENIAL_BYTES - taken
    for hit in hits:
        record = index.records.get(hit.id)
        parts = _parts(as_found(record, hit, targets))
        unread = parts[agent.parts_given(hit.id) :]
        if unread and len(unread[0].encode()) > room:
            break
        given += unread[:1]
        room -= sum(len(part.encode()) + 1 for part in unread[:1])
        if len(unread) > 1:
            agent.count_part(hit.id)
            break
        finished.append(hit.id)
    if not given and len(finished) == len(hits):
        return ""
    agent.learn(finished)
    text = "\n".join(given)
    usage.delivered(index, "guard", finished, len(text))
    return f"{_HEADING}{_LAST if len(finished) == len(hits) else _MORE}\n{text}"


def _parts(record: Record) -> list[str]:
    """Return a record's text, uncut, in parts that each fit one denial."""
    summary = render.summary(record)
    text = render.whole(record) if "…" in summary else summary
    parts: list[str] = []
    while text:
        opening = f"- {record['kind']} {record['id'][:8]}, continued:\n  │ " if parts else ""
        part = text.encode()[: _DENIAL_BYTES - len(opening.encode())].decode(errors="ignore")
        if part != text and " " in part[-100:]:
            part = part[: part.rindex(" ") + 1]
        parts.append(opening + part)
        text = text[len(part) :]
    return parts


def _in_the_way(index: Index, edits: list[Touch], known: set[str]) -> list[Placed]:
    """Return the guards that are not `known` and whose code the edits would change."""
    found: dict[Placed, None] = {}
    for touch in edits:
        files = _guards_by_file(index, touch, known)
        if touch.reach and index.files.changed(files):
            index.look_at(files)
            files = _guards_by_file(index, touch, known)
        for path, guards in files.items():
            if os.path.isfile(os.path.join(index.workspace.root, path)) and (locate := _locator(touch, path)):
                found |= dict.fromkeys(_changed(index, path, guards, locate, touch.rewrite))
        found |= dict.fromkeys(_around(index, touch, known))
    return list(found)


def _guards_by_file(index: Index, touch: Touch, known: set[str]) -> dict[str, list[Placed]]:
    files: dict[str, list[Placed]] = {}
    for anchor in [*index.anchors.at(touch.path), *(index.anchors.below(touch.path) if touch.reach else ())]:
        if kind_of(anchor.kind).in_file and _is_guard(anchor) and anchor.record not in known:
            files.setdefault(anchor.path, []).append(anchor)
    return files


def _around(index: Index, touch: Touch, known: set[str]) -> Iterator[Placed]:
    """Yield the guards, such as folders and globs, that cover a file which the edit would change or create."""

    @cache
    def is_changed(path: str) -> bool:
        full, locate = os.path.join(index.workspace.root, path), _locator(touch, path)
        if not os.path.lexists(full):
            return not touch.reach
        return os.path.isfile(full) and locate is not None and bool(locate(file_lines(index, path)))

    paths = [touch.path, *(index.files.under(touch.path) if touch.reach else ())]
    for kind in index.anchors.kinds_in_use():
        for anchor, files in kind.covered(index, paths) if kind.guards else ():
            is_unseen_guard = anchor.state in LIVE and anchor.record not in known and _is_guard(anchor)
            if is_unseen_guard and not _is_only_scope(index, anchor) and any(map(is_changed, files)):
                yield anchor


def _is_only_scope(index: Index, anchor: Placed) -> bool:
    """Tell whether a folder or a glob only says where an instruction applies. The host has loaded that already."""
    record = index.records.get(anchor.record)
    origin = record["origin"] if is_instruction(record) else None
    recorded = {each["recorded"]["path"] for each in record["anchors"] if each["path"] == anchor.path}
    return origin is not None and recorded.isdisjoint(origin.get("protects", ()))


def _locator(touch: Touch, path: str) -> Locate | None:
    return touch.reach(path) if touch.reach else touch.locate


def _is_guard(anchor: Placed) -> bool:
    binds = anchor.record_kind in ("constraint", "gotcha") and anchor.status == "accepted" and anchor.scope != "session"
    return binds and not anchor.by_agent and kind_of(anchor.kind).guards


def _changed(index: Index, path: str, guards: list[Placed], locate: Locate, rewrite: Rewrite | None) -> list[Placed]:
    """Return the guards of one file whose lines change. A parser's lines are sure only in the anchored version."""
    lines = file_lines(index, path)
    if not (spans := locate(lines)):
        return []
    blob = index.files.blob(path)
    found, present = [], None
    for guard in guards:
        indexed = [(guard.line, guard.end_line)] if guard.line and guard.end_line else []
        is_parsed = kind_of(guard.kind).is_parsed
        extents = indexed
        others = [anchored for anchored in index.anchors.blobs(guard) if anchored != blob] if is_parsed else []
        if others or guard.kind == "key":  # A key's value may be written in several places.
            from sidegraph.hosts.extents import FileInProgress

            present = present or FileInProgress(index.workspace.git, path, lines)
            if guard.kind == "key" and rewrite and present.keeps(guard.symbol or "", rewrite):
                continue  # It may share its line with the key that is edited.
            earlier = others[0] if others else blob or ""
            extents = present.extents(guard.symbol or "", indexed, earlier, is_ambiguous=guard.state == "ambiguous")
        if guard.kind == "file" or any(overlap(spans, *extent) for extent in extents):
            found.append(guard)
    return found
