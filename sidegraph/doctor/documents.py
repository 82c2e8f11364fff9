"""Imported records whose document is no longer what it was."""

import contextlib
import os
import shlex
from collections.abc import Iterator

from sidegraph.doctor.finding import Finding, name_of
from sidegraph.errors import SidegraphError
from sidegraph.importing.apply import documents_of
from sidegraph.importing.documents.discovery import suffix_of
from sidegraph.importing.run import changed_contracts, changed_documents
from sidegraph.importing.sources import Sources
from sidegraph.index.reader import Index
from sidegraph.model.records import Origin, Record
from sidegraph.model.terms import OPEN
from sidegraph.model.text import inline


def outdated(index: Index) -> Iterator[Finding]:
    """Yield a finding for each imported document that has changed, is gone or cannot be read."""
    for record, origin in _with_origins(changed_documents(index)):
        path = inline(origin["path"])
        message = f"{path} has changed since it was imported as {inline(record['title'], 80)!r}."
        step = f"`sidegraph import {shlex.quote(path)}` supersedes the record."
        yield Finding("document", message, step, record["id"])
    for record in changed_contracts(index):
        message = f"{name_of(record)} no longer covers the same modules as its import-linter contract."
        yield Finding("document", message, "`sidegraph import` proposes a successor.", record["id"])
    gone = []
    for record, origin in _with_origins(documents_of(index.records.find(imported=True, statuses=OPEN))):
        path = origin["path"]
        if "id" in origin or path.startswith("../"):  # Other clones never had what lies outside.
            continue
        if os.path.lexists(os.path.join(index.workspace.root, path)):
            try:
                Sources(index.workspace.root).read(path)
            except SidegraphError as error:
                message = f"{inline(path)} can no longer be compared with its record: {inline(str(error))}."
                yield Finding("document", message, "Mend the document, and import it again.", record["id"])
        elif path not in index.tree.files:
            gone.append((record, origin))
    present = _digests(index, any("entry" in origin for _, origin in gone)) if gone else set()
    for record, origin in gone:
        if origin.get("digest") not in present:
            short, status = record["id"][:8], record["status"]
            message = f"{inline(origin['path'])} was deleted or moved, and its record {name_of(record)} is {status}."
            end = f"retire {short} --reason WHY" if status == "accepted" else f"ratify {short}"
            step = f"If it moved, import it from there. If the decision ended, `sidegraph {end}`."
            yield Finding("document-gone", message, step, record["id"], serious=False)


def _with_origins(records: list[Record]) -> list[tuple[Record, Origin]]:
    return [(record, record["origin"]) for record in records if record["origin"]]


def _digests(index: Index, with_entries: bool) -> set[str]:
    """Return the digest of every document in the work tree, by which one that only moved is known."""
    found, sources = set(), Sources(index.workspace.root)
    for path in filter(suffix_of, index.tree.files):
        with contextlib.suppress(SidegraphError):
            found.add(sources.digest(path))
            if with_entries:
                found.update(sources.entry_digests(path).values())
    return found
