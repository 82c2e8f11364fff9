"""Removing a leaked secret: the one time that a stored file is written again."""

import json
import os
import shutil
from pathlib import Path

from sidegraph.capture import trust, verdicts
from sidegraph.capture.writing import emit, event, locked
from sidegraph.database import LOCK
from sidegraph.errors import NotFound, SidegraphError
from sidegraph.index import cards, records
from sidegraph.index.core import Index
from sidegraph.index.entries import store_for
from sidegraph.index.tables import AMONG
from sidegraph.model.events import UNKNOWN
from sidegraph.model.records import Actor
from sidegraph.store.entry import named_id, serialise, stub
from sidegraph.store.local import IGNORE

WARNING = (
    "Git history, other clones and other work trees still hold the text if it was ever committed. "
    "Treat the secret as leaked, and replace it."
)


def purge(index: Index, by: Actor, prefix: str) -> list[str]:
    """Blank a record with its twins, or an event's reason. Give the files that were rewritten."""
    trust.require_person(by, "purge")

    def work() -> list[str]:
        try:
            ids = _order_record(index, by, cards.record_id(index, prefix))
        except NotFound:
            ids = _order_event(index, by, prefix)
        rows = index.db.rows(f"SELECT path, scope, section, body FROM entries WHERE id {AMONG}", json.dumps(ids))
        for path, scope, section, body in rows:
            store_for(index, scope).replace(Path(path), serialise(stub(section, json.loads(body))))
        _wipe(index, {row[1] for row in rows})
        return [cards.shown_path(index, row[0]) for row in rows]

    return locked(index, work)


def _order_record(index: Index, by: Actor, record: str) -> list[str]:
    """Write the event first, so that `verify` tells of a purge that was cut short. Give the ids to blank."""
    standing = records.standings(index, [record])[record]
    ids = list(standing.twins)
    # A file that was edited by hand goes by its name again once it is a stub.
    paths = index.db.column(f"SELECT path FROM entries WHERE id {AMONG}", json.dumps(ids))
    names = {named_id(os.path.basename(path)) for path in paths} - {"", *ids}
    if {*ids} - {named for each in standing.history.having("purge") for named in each["records"]}:
        emit(index, by, "purge", ids, events=sorted(names) or None)
    return ids


def _order_event(index: Index, by: Actor, prefix: str) -> list[str]:
    target = verdicts.stored_event(index, prefix)
    if target["verb"] == UNKNOWN:
        raise SidegraphError(f"The event {target['id']} cannot be read. `sidegraph doctor` says how to restore it.")
    store_for(index, target["scope"]).add([event(by, "purge", (), [target["id"]], events=[target["id"]])])
    return [target["id"]]


def _wipe(index: Index, scopes: set[str]) -> None:
    """Copies of the text: in the index's free pages, in other databases, and in what a crash or a repair left."""
    own = Path(index.local)
    folders = {own, Path(index.folder, "local"), *(Path(store_for(index, scope).folder, "local") for scope in scopes)}
    for path in [path for folder in folders for path in folder.glob("*")]:
        if path.name in (IGNORE, LOCK) or path == own or str(path).startswith(index.db.path):
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    index.db.rebuild()
