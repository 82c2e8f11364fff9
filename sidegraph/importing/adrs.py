"""Turning the decision records that documents hold into items to import."""

import contextlib
import json
import posixpath
import string
from collections.abc import Collection
from functools import cache, partial
from typing import Any

from sidegraph.importing.anchors import DocumentAnchors, anchors_on
from sidegraph.importing.apply import STATUS_OF, Item
from sidegraph.importing.documents.adr import Adr
from sidegraph.importing.documents.collection import Documents
from sidegraph.importing.documents.vocabulary import CLOSED
from sidegraph.index.reader import Index
from sidegraph.model.anchor import Anchor
from sidegraph.model.records import Origin, StoredRecord
from sidegraph.model.terms import DECISIONS, Status
from sidegraph.model.text import count, inline

_FIELD_BYTES = 60_000  # A field holds 64 KiB, and masking a secret may lengthen it.
_WORD_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


def document_items(index: Index, documents: Documents, paths: Collection[str], notes: list[str]) -> list[Item]:
    """Return an item for each record in these files. What a new record has no room for is added to `notes`."""
    wanted = [adr for adr in documents.records.values() if adr.path in paths]
    anchors = cache(partial(DocumentAnchors, index, documents))  # It reads all the code, so it waits until needed.
    added = _first_committed(index, [adr.path for adr in wanted if not adr.date])

    def anchors_of(adr: Adr) -> list[Anchor]:
        if adr.document:
            found, left_out = anchors().of(adr)
            if left_out:
                notes.append(
                    f"{inline(adr.key, 200)} concerns {count(left_out, 'more place')} than its record is anchored to. "
                    "`sidegraph anchor` can add a folder or a glob."
                )
            return found
        return [anchor for target in _strings(adr.exported.get("anchors")) for anchor in anchors_on(index, target)]

    items = []
    for adr in wanted:
        status = STATUS_OF.get(documents.status[adr.key], "proposed")
        own: Status = "proposed" if adr.stated.status == "none" and status == "accepted" else status
        origin: Origin = {"path": adr.path, "digest": adr.digest, "status": own, "stated": adr.stated.words}
        if adr.entry:
            origin["entry"] = adr.entry
        texts = {name: _clipped(text, adr.path) if adr.document else text for name, text in adr.texts.items()}
        if cut := [name for name in texts if texts[name] != adr.texts[name]]:
            notes.append(f"In {inline(adr.key, 200)}, the record has room only for the start of: {', '.join(cut)}.")
        fields: StoredRecord = {
            "kind": "adr",
            "title": adr.title[:500],
            "date": adr.date or added.get(adr.path, ""),
            "origin": origin,
            "context": texts["context"],
            "choice": texts["choice"],
            "rejected": texts["rejected"],
            "consequences": texts["consequences"],
        }
        if adr.document:
            fields["document"] = adr.document
        else:
            fields.update(_exported_fields(adr, origin))
        reason = f"Its document says: {adr.stated.words}" if adr.stated.words and adr.stated.status in CLOSED else ""
        wanted_status: Status = "proposed" if adr.plan else status
        items.append(
            Item(fields, wanted_status, partial(anchors_of, adr), documents.predecessors[adr.key], reason=reason)
        )
    return items


def _exported_fields(adr: Adr, origin: Origin) -> StoredRecord:
    ours = adr.exported
    return {
        "rule": _from_json(ours.get("rule")),
        "when": _from_json(ours.get("when")),
        "kind": next((kind for kind in DECISIONS if kind == ours.get("kind")), "adr"),
        "tags": _strings(ours.get("tags")),
        "origin": origin | {"exported": str(ours.get("id")), "wide": ours.get("wide") == "true"},
    }


def _from_json(given: Any) -> Any:
    """Return a rule or triggers. They are checked before they are stored, and what is neither is refused then."""
    with contextlib.suppress(TypeError, ValueError, RecursionError):
        return json.loads(given)
    return given


def _first_committed(index: Index, paths: Collection[str]) -> dict[str, str]:
    """Return the day on which each of these files was added, for those that git has."""
    folders = {posixpath.dirname(path) or path for path in paths if path in index.tree.files}
    if not folders:
        return {}
    log = ("log", "--no-renames", "--diff-filter=A", "--name-only", "-z", "--format=/%as", "--no-show-signature")
    days, day = {}, ""
    places = (f":(literal){folder}" for folder in sorted(folders))
    for field in index.workspace.git.fields(*log, "--", *places, check=False):  # A partial clone may lack old trees.
        if field.startswith("/"):
            day = field[1:]
        else:
            days[field.removeprefix("\n")] = day
    return days


def _clipped(text: str, path: str) -> str:
    """Return what fits a field, with a pointer to the rest. Half a word may be half a secret, which no scan knows."""
    if len(text.encode()) <= _FIELD_BYTES:
        return text
    start = text.encode()[:_FIELD_BYTES].decode(errors="ignore").rstrip(_WORD_CHARACTERS)
    return f"{start}… (This is only the start. The rest is in {path}.)"


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
