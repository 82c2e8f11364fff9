"""Turning the decision records that documents hold into items to import."""

import contextlib
import json
import posixpath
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

_LONGEST_FIELD = 16_000  # Characters, so that any script fits in 64 KiB. The record's `document` keeps the rest.


def document_items(index: Index, documents: Documents, paths: Collection[str]) -> list[Item]:
    """Return an item for each record in these files."""
    wanted = [adr for adr in documents.records.values() if adr.path in paths]
    anchors = cache(partial(DocumentAnchors, index, documents))  # It reads all the code, so it waits until needed.
    added = _first_committed(index, [adr.path for adr in wanted if not adr.date])

    def anchors_of(adr: Adr) -> list[Anchor]:
        if adr.document:
            return anchors().of(adr)
        return [anchor for target in _strings(adr.exported.get("anchors")) for anchor in anchors_on(index, target)]

    items = []
    for adr in wanted:
        status = STATUS_OF.get(documents.status[adr.key], "proposed")
        own: Status = "proposed" if adr.stated.status == "none" and status == "accepted" else status
        origin: Origin = {"path": adr.path, "digest": adr.digest, "status": own, "stated": adr.stated.words}
        if adr.entry:
            origin["entry"] = adr.entry
        texts = {name: _clipped(text) if adr.document else text for name, text in adr.texts.items()}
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


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_FIELD else f"{text[:_LONGEST_FIELD]}…"


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
