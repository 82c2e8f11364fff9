"""Removing a leaked secret: the one time that a stored file is written again."""

import json
import os
import shutil
from pathlib import Path

from sidegraph.capture import trust, verdicts
from sidegraph.capture.writing import emit, event, locked
from sidegraph.errors import NotFound
from sidegraph.index import cards, records
from sidegraph.index.core import Index
from sidegraph.index.entries import store_for
from sidegraph.index.tables import AMONG
from sidegraph.model.records import Actor
from sidegraph.store.entry import named_id, serialise, stub

WARNING = (
    "Git history, other clones and other work trees still hold the text if it was ever committed. "
    "Treat the secret as leaked, and replace it."
)


def purge(index: Index, by: Actor, prefix: str) -> list[str]:
    """Blank a record with its twins, or an event's reason. Give the files that were rewritten."""
    trust.require_person(by, "purge")

    def work() -> list[str]:
        try:
            ids = [cards.record_id(index, prefix)]
        except NotFound:
            target = verdicts.stored_event(index, prefix)
            ids = [target["id"]]
            store_for(index, target["scope"]).add([event(by, "purge", (), ids, events=ids)])
        else:
            standing = records.standings(index, ids)[ids[0]]
            ids = list(standing.twins)
            if not standing.history.having("purge"):
                # A file that was edited by hand goes by its name again once it is a stub.
                names = index.db.column(f"SELECT path FROM entries WHERE id {AMONG}", json.dumps(ids))
                emit(
                    index,
                    by,
                    "purge",
                    ids,
                    events=sorted({named_id(os.path.basename(n)) for n in names} - {"", *ids}) or None,
                )
        rows = index.db.rows(f"SELECT path, scope, section, body FROM entries WHERE id {AMONG}", json.dumps(ids))
        for path, scope, section, body in rows:
            store_for(index, scope).replace(Path(path), serialise(stub(section, json.loads(body))))
        return [cards.shown_path(index, row[0]) for row in rows]

    rewritten = locked(index, work)
    index.close()
    for folder in Path(index.folder, "local").iterdir():
        if folder.name.isdigit():
            shutil.rmtree(folder, ignore_errors=True)
    return rewritten
