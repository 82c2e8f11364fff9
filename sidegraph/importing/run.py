"""Import decision records, instructions and stores, and say what there is to import."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from sidegraph.errors import NotFound, SidegraphError
from sidegraph.importing import contracts, nested_store
from sidegraph.importing.adrs import document_items
from sidegraph.importing.apply import ImportPlan, documents_of, key_of, latest_versions, origin_of
from sidegraph.importing.documents.collection import Documents, read_documents
from sidegraph.importing.documents.discovery import usual_folders
from sidegraph.importing.instructions.drafts import InstructionPlan
from sidegraph.importing.instructions.files import is_instruction_file, usual_files
from sidegraph.importing.instructions.reading import read_files
from sidegraph.importing.pypi_store import is_pypi_store, pypi_items
from sidegraph.importing.sources import Sources
from sidegraph.index.reader import Index
from sidegraph.model.paths import STORE
from sidegraph.model.records import Actor, Draft, Json, Record, title_of
from sidegraph.model.state import RecordState
from sidegraph.model.terms import OPEN
from sidegraph.model.text import count, inline, some_of
from sidegraph.recall.render import source
from sidegraph.writes.gate import write_lock
from sidegraph.writes.propose import propose


class Imported(NamedTuple):
    records: list[Json]
    """Those that were added or got a new status, to be printed. After a dry run they have no id and fewer fields."""
    problems: list[str]
    notes: list[str]
    text: str
    failed: bool
    """Something that should have been imported could not be read."""


def importable(index: Index) -> list[str]:
    """Return the usual folders of records and plans, other stores and import contracts, as paths from the root."""
    linted = [name for name in contracts.NAMES if b"importlinter" in (index.tree.read(name) or b"")]
    stores = [f"{folder}/{STORE}" for folder in index.files.nested_records()]
    own = [STORE] if is_pypi_store(Path(index.workspace.folder)) else []
    return stores + usual_folders(index.tree.files) + own + linted


def import_paths(
    index: Index,
    by: Actor,
    paths: Sequence[str] = (),
    *,
    hold: bool = False,
    accept_unstated: bool = False,
    dry_run: bool = False,
) -> Imported:
    """Import these paths, or all that is usual. With `hold`, or for an agent, every record is a draft."""
    given = _given(index, paths)
    trusted = by["kind"] != "agent" and not hold
    folders = {path: folder for path in given if (folder := nested_store.folder_of(index.workspace.root, path))}
    sources = Sources(index.workspace.root, is_instruction_file)
    for path in given:
        if path not in folders or Path(path).name != STORE:
            sources.add(path)
    code = tuple(f"{folder}/" for folder in folders.values())  # Nobody expects a merged repository's code imported.
    sources.other_files = [path for path in sources.other_files if not path.startswith(code)]
    merged = nested_store.merge(index, sorted({*folders.values()}), trusted=trusted, dry_run=dry_run)
    documents = read_documents(sources.neighbours | sources.texts, sources.named, accept_unstated, sources.metadata)
    cuts: list[str] = []
    items = document_items(index, documents, sources.texts, cuts)
    reading = read_files(index, sources.instructions)
    faults = _skips(sources.unreadable | reading.unreadable)
    for store in dict.fromkeys(sources.stores):
        found, problems = pypi_items(index, Path(index.workspace.root, store), store)
        items, faults = items + found, faults + problems

    with nullcontext() if dry_run else write_lock(index):
        plan = ImportPlan(index, by, trusted)
        changed = plan.add(items)
        instructions = InstructionPlan(index, by, reading)
        drafts = instructions.add()
        if not dry_run:
            plan.write()
            instructions.write()
    unchanged = len(plan.items) - len(changed) + merged.unchanged + instructions.unchanged
    advice = [*_advice((merged.changed | changed).values(), documents, trusted), *instructions.notes()]
    changed = merged.changed | changed | drafts
    records = list(map(_preview, changed.values()) if dry_run else map(dict, index.records.get_many(changed)))
    rules, known, refused = _import_contracts(index, by, sources.contracts, dry_run)
    notes = _summary(Counter(record["status"] for record in records + rules), unchanged + known, dry_run)
    notes += advice
    faults += merged.problems + plan.problems + instructions.problems + refused
    problems = [*faults, *_remarks(sources, documents), *cuts, *index.problems()]
    lines = [_line(record, "no document") for record in records] + [_line(rule, "import contract") for rule in rules]
    text = "\n".join([*lines, *problems, *notes])
    is_empty = not (items or rules or known or folders or reading.instructions)
    return Imported(records + rules, problems, notes, text, bool(faults) or is_empty)


def changed_documents(index: Index) -> list[Record]:
    """Return the records whose document in this work tree no longer says what it did when it was imported."""
    imported = documents_of(index.records.find(imported=True))
    latest = [(record, origin_of(record)) for record in latest_versions(imported)]
    found = [(record, origin) for record, origin in latest if "id" not in origin and origin["path"] in index.tree.files]
    sources = Sources(index.workspace.root)
    logs = {origin["path"] for _, origin in found if "entry" in origin}
    entries = {path: sources.entry_digests(path) for path in logs}
    return [record for record, origin in found if _has_changed(record, sources, entries.get(origin["path"]))]


def changed_contracts(index: Index) -> list[Record]:
    """Return the imported rules whose contract gives another one today, as when a wildcard matches a new module."""
    drafts = [draft for name in contracts.NAMES for draft in contracts.read(index, name)[0]]
    return index.records.get_many(old for draft in _unknown(index, drafts) for old in draft["supersedes"])


def _unknown(index: Index, drafts: list[Draft]) -> list[Draft]:
    stored = [record for record in index.records.find(has_rule=True) if record["status"] != "superseded"]
    return [draft for draft in drafts if all(record["rule"] != draft["rule"] for record in stored)]


def _given(index: Index, paths: Sequence[str]) -> list[str]:
    given = [os.path.join(index.workspace.cwd, path) for path in paths]
    if not given:
        usual = importable(index) + usual_files(index.tree.files)
        given = [os.path.join(index.workspace.root, path) for path in usual]
    if not given:
        raise NotFound("No folder here looks like one of decision records. Name it: `sidegraph import PATH`.")
    return given


def _import_contracts(index: Index, by: Actor, paths: list[str], dry_run: bool) -> tuple[list[Json], int, list[str]]:
    """Return the new records, which are always drafts; how many were here already; and the problems."""
    read = [contracts.read(index, path) for path in paths]
    drafts = [draft for found, _ in read for draft in found]
    problems = [problem for _, found in read for problem in found]
    new = _unknown(index, drafts)
    if dry_run or not new:
        shown: dict[str, object] = {"id": None, "status": "proposed", "origin": None, "anchors": []}
        return [{**draft, **shown} for draft in new], len(drafts) - len(new), problems
    written = propose(index, by, new, hold=True)
    return list(map(dict, index.records.get_many(written.ids))), len(drafts) - len(new), problems + written.problems


def _has_changed(record: Record, sources: Sources, entries: dict[str, str] | None) -> bool:
    """Tell whether its source differs. `entries` are the digests of its file's entries, if that was ever a log."""
    origin = origin_of(record)
    if entries is not None and (entries or "entry" in origin):
        now = entries.get(origin.get("entry", ""))
        return now != origin["digest"] if now else record["status"] in OPEN
    try:
        return origin.get("digest") not in (None, sources.digest(origin["path"]))
    except SidegraphError:
        return False


def _preview(state: RecordState) -> Json:
    """Return a record as it would be. It has no id yet, since an id covers the time of writing."""
    record = state.record
    places = [{"path": anchor["path"], "symbol": anchor.get("symbol")} for anchor in record.get("anchors", ())]
    accepts = state.log.heads("accept")
    return {name: value for name, value in record.items() if name not in ("document", "watches", "format")} | {
        "id": None,
        "title": title_of(record),
        "scope": "project",
        "status": state.status,
        "accepted_by": accepts[0]["by"] if accepts else None,
        "supersedes": record.get("supersedes", []),
        "superseded_by": state.superseded_by,
        "forked": state.forked,
        "origin": record.get("origin"),
        "anchors": places,
    }


def _line(record: Json, otherwise: str) -> str:
    where = inline(source(record["origin"]) if record["origin"] else otherwise, 120)
    triggers = f", {count(len(record['when']), 'trigger')}" if record.get("when") else ""
    anchors = f", {count(len(record['anchors']), 'anchor')}" if record["anchors"] else ""
    short = f" {record['id'][:8]}" if record["id"] else ""
    return (
        f"- {record['kind']}{short} [{record['status']}]: {inline(record['title'], 100)} ({where}{anchors}{triggers})"
    )


def _remarks(sources: Sources, documents: Documents) -> list[str]:
    skipped = {path: reason for path, reason in documents.skipped.items() if path in sources.texts}
    remarks = _skips(skipped)
    if ignored := [path for path in sources.ignored if path not in sources.texts and path not in sources.instructions]:
        remarks.append(f"Skipped, as ignored by git: {some_of(ignored, 20, 200)}. Name a file to import it anyway.")
    for folder, files in groupby(sources.other_files, posixpath.dirname):
        names = inline(", ".join(map(posixpath.basename, files)))
        remarks.append(
            f"Skipped in {inline(folder or '.', 200)}/, as not Markdown, reStructuredText or AsciiDoc: {names}."
        )
    for key, adr in documents.records.items():
        if adr.path in sources.texts and adr.warning:
            remarks.append(f"In {inline(key, 200)}, {inline(adr.warning)}.")
        if adr.path in sources.texts and documents.status[key] == "unknown" and not adr.plan:
            remarks.append(
                f"In {inline(key, 200)}, the status {inline(adr.stated.words, 60)!r} is not known, so it is proposed."
            )
    return remarks


def _skips(reasons: dict[str, str]) -> list[str]:
    return [f"Skipped {inline(path, 200)}: {inline(reason)}." for path, reason in sorted(reasons.items())]


def _summary(statuses: Counter[str], unchanged: int, dry_run: bool) -> list[str]:
    summary = f"{'Would import' if dry_run else 'Imported'} {count(statuses.total(), 'record')}"
    if statuses:
        summary += f" ({', '.join(f'{number:,} {status}' for status, number in statuses.most_common())})"
    summary += f"; {unchanged:,} already here." if unchanged else "."
    commit = "Commit them with `git add .sidegraph`, since `commit -a` skips new files."
    return [summary, commit] if statuses and not dry_run else [summary]


def _advice(changed: Iterable[RecordState], documents: Documents, trusted: bool) -> list[str]:
    drafts = [key_of(state.record.get("origin") or {"path": ""}) for state in changed if state.status == "proposed"]
    if drafts and not trusted:
        return ["These are drafts. They get their own statuses when a person runs `sidegraph import`."]
    unstated = [path for path in drafts if documents.status.get(path) == "none" and not documents.records[path].plan]
    advice = f"No status is stated in {count(len(unstated), 'document')}; `--accept-unstated` accepts those."
    return [advice] if unstated else []
