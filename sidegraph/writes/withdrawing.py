"""Taking back a promoted note. Until its draft is committed, its words are still private, and so can be removed."""

from collections.abc import Collection
from pathlib import Path

from sidegraph.index.reader import Index
from sidegraph.model.records import Record

FOLDER = "promoted"


def remember(index: Index, note: str, drafts: Collection[str]) -> None:
    """Keep, where git does not look, that these drafts copy a private note."""
    folder = Path(index.workspace.local, FOLDER)
    folder.mkdir(exist_ok=True)
    for draft in drafts:
        (folder / draft).write_text(note, encoding="utf-8")


def private_source(index: Index, record: Record) -> str:
    """Return the note that a draft copies, or nothing if it copies none or the team may have seen it."""
    mark = Path(index.workspace.local, FOLDER, record["id"])
    if record["status"] != "proposed" or not mark.exists():
        return ""
    committed = index.workspace.git.text("log", "--all", "-1", "--format=%H", "--", *_files(index, [record["id"]]))
    return "" if committed else mark.read_text(encoding="utf-8")


def own_facts(index: Index, record: Record) -> list[Record]:
    """Return the facts that were promoted with a draft, and are as private as it is."""
    facts = index.records.get_many([fact["id"] for fact in record["evidence"]])
    return [fact for fact in facts if private_source(index, fact)]


def withdraw(index: Index, ids: Collection[str]) -> None:
    """Delete these drafts with their earlier wordings, facts and events, from the work tree and git's index."""
    promoted = {mark.name for mark in Path(index.workspace.local, FOLDER).iterdir()}
    ids = set(ids)
    while more := (_parts(index, ids) & promoted) - ids:
        ids |= more
    files = _files(index, ids)
    if files and (staged := index.workspace.git.fields("ls-files", "-z", "--", *files)):
        index.workspace.git.run("update-index", "--force-remove", "--", *staged)
    for file in files:
        Path(index.workspace.root, file).unlink(missing_ok=True)
    for draft in ids:
        Path(index.workspace.local, FOLDER, draft).unlink(missing_ok=True)


def _parts(index: Index, ids: Collection[str]) -> set[str]:
    found = index.records.get_many(ids)
    return {part for record in found for part in (*record["supersedes"], *(fact["id"] for fact in record["evidence"]))}


def _files(index: Index, ids: Collection[str]) -> list[str]:
    return [index.workspace.shown_path(file.path) for file in index.entries.only_about(ids) if file.scope == "project"]
