"""Removing a leaked secret: the one time that a stored file is written again."""

import contextlib
import json
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from sidegraph.database import LOCK, erase
from sidegraph.errors import GitError, NotFound, SidegraphError
from sidegraph.git import decode, encode
from sidegraph.index.reader import Index
from sidegraph.model.events import UNKNOWN, EventFields
from sidegraph.model.fields import texts_of
from sidegraph.model.paths import STORE
from sidegraph.model.records import Actor
from sidegraph.model.terms import Scope
from sidegraph.store.entry import named_id, serialise, stub
from sidegraph.store.local import IGNORE
from sidegraph.writes import gate, trust, withdrawing
from sidegraph.writes.doubts import Fields

WARNING = (
    "Git's history and objects, other branches and other clones may still hold the text. "
    "Treat the secret as leaked, and replace it."
)
_TELLING_LENGTH = 12  # A shorter line could be anywhere.


Renew = Callable[[Index, Collection[str]], tuple[list[str], list[str]]]
"""Rewrites the exports that hold these ids, and returns the files concerned and its problems."""


class Purged(NamedTuple):
    files: list[str]
    """The stored files that were blanked."""
    copies: list[str]
    """Other files that still hold some of the text."""
    problems: list[str]


def purge(index: Index, by: Actor, prefix: str, renew: Renew) -> Purged:
    """Blank a record with its twins, or an event's reason, also in exports, what is staged and every cache."""
    trust.require_person(by, "purge")
    with gate.write_lock(index):
        try:
            ids = _emit_for_record(index, by, index.records.full_id(prefix))
        except NotFound:
            ids = _emit_for_event(index, by, prefix)
        files = index.entries.with_ids(ids)
        for file in files:
            gate.overwrite(index, file.scope, Path(file.path), serialise(stub(file.section, file.record())))
        index.indexer.reload_stores(every_file=True)
        scopes, blanked = {file.scope for file in files}, [index.workspace.shown_path(file.path) for file in files]
        exports, problems = renew(index, ids) if "project" in scopes else ([], [])
        problems += _restage(index, {*blanked, *map(index.workspace.shown_path, exports)})
        _wipe(index, scopes)
        return Purged(blanked, _copies(index, [file.record() for file in files]), problems)


def _restage(index: Index, files: set[str]) -> list[str]:
    """Stage these files anew where an earlier version waits for the next commit. Return git's refusal, if any."""
    staged = index.workspace.git.fields("diff", "--cached", "--name-only", "-z", "--no-renames")
    try:
        if stale := [file for file in staged if file in files]:
            index.workspace.git.run("update-index", "--remove", "-z", "--stdin", stdin=encode("\0".join(stale)))
    except GitError as error:
        return [f"The text is still staged, so run `git add` again before you commit: {error}"]
    return []


def _copies(index: Index, bodies: list[Fields]) -> list[str]:
    """Return the files of the work tree, and the private notes, that hold a line of these records or events."""
    texts = (text for body in bodies for text in (*texts_of(body).values(), str(body.get("reason", ""))))
    lines = {line.strip() for text in texts for line in text.splitlines() if len(line.strip()) >= _TELLING_LENGTH}
    spellings = lines | {json.dumps(line, ensure_ascii=narrow)[1:-1] for line in lines for narrow in (False, True)}
    if not spellings:
        return []
    patterns = encode("\n".join(spellings))
    listed = index.workspace.git.run("grep", "-l", "-z", "-F", "--untracked", "-f", "-", stdin=patterns, check=False)
    private = [file.path for file in index.entries.with_text(lines) if file.scope != "project"]
    return [*filter(None, decode(listed).split("\0")), *private]


def _emit_for_record(index: Index, by: Actor, record: str) -> list[str]:
    """Write the event first, so that `verify` tells of a purge that was cut short. Return the ids to blank."""
    state = index.records.states([record])[record]
    ids = list(state.twins)
    # A file that was edited by hand goes by its name again once it is a stub.
    names = {named_id(os.path.basename(file.path)) for file in index.entries.with_ids(ids)} - {"", *ids}
    if {*ids} - {named for each in state.log.having("purge") for named in each["records"]}:
        fields: EventFields = {"events": sorted(names)} if names else {}
        gate.emit(index, by, "purge", ids, **fields)
    return ids


def _emit_for_event(index: Index, by: Actor, prefix: str) -> list[str]:
    file = index.entries.event(prefix)
    target = file.event()
    if target["verb"] == UNKNOWN:
        raise SidegraphError(f"The event {target['id']} cannot be read. `sidegraph doctor` says how to restore it.")
    gate.write(index, file.scope, [gate.new_event(index, by, "purge", after=[target["id"]], events=[target["id"]])])
    return [target["id"]]


def _wipe(index: Index, scopes: set[Scope]) -> None:
    """Delete the copies in the index's free pages, in other databases and work trees, and in what a crash left."""
    own = Path(index.workspace.local)
    stores = {index.workspace.store(scope).folder for scope in scopes} | {index.workspace.folder}
    for path in [*own.glob("*"), *(path for store in stores for path in Path(store).glob("local/*"))]:
        if path.name in (IGNORE, LOCK, withdrawing.FOLDER) or path == own or index.indexer.owns(str(path)):
            continue
        _erase_all(path)
    for tree in map(Path, index.workspace.git.other_work_trees()):
        for database in tree.glob(f"{STORE}/local/*/*.db*"):
            if database.resolve() == database:  # A link could lead anywhere.
                erase(str(database))
    index.cache.clear()
    index.indexer.rebuild(graph=False)


def _erase_all(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        erase(str(path))
        return
    for each in list(path.iterdir()):
        _erase_all(each)
    with contextlib.suppress(OSError):  # It still holds the files that could only be emptied.
        path.rmdir()
