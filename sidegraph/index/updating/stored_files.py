"""Noticing which stored files changed, and reading those."""

import contextlib
import json
import os
import time
from collections import Counter
from collections.abc import Collection
from os.path import basename

from sidegraph.database import AMONG
from sidegraph.errors import SidegraphError
from sidegraph.index import included, stamps
from sidegraph.index.entries import Entries
from sidegraph.index.files import Files
from sidegraph.index.storage import Storage
from sidegraph.index.updating import folding, merges
from sidegraph.model import clock
from sidegraph.model.identity import exact_key
from sidegraph.model.paths import STORE
from sidegraph.store import config, private
from sidegraph.store.entry import named_id
from sidegraph.store.files import FEW, SECTIONS, Store

MAX_FOLDERS = 1000
MAX_VALUES = 5_000_000  # Parsed, a small value takes twenty times its size in memory.
_MAX_DEPTH = 4


def unchanged_paths(storage: Storage) -> set[str]:
    """Return the stored files that are as the index has them, and the folders that hold no other file.

    It takes no lock, so it can run while git looks at the work tree.
    """
    rows = storage.db.rows("SELECT folder, path, stamp FROM all_entries WHERE scope != 'session'")
    unchanged = {path: folder for folder, path, stamp in rows if stamps.stamp(path) == stamp}
    known, held = Counter(folder for folder, _, _ in rows), Counter(unchanged.values())
    return {*unchanged, *(folder for folder in held if known[folder] == held[folder] == _count(folder))}


def _count(folder: str) -> int:
    try:
        return sum(not name.startswith(".") for name in os.listdir(folder))
    except OSError:
        return 0


def update(storage: Storage, unchanged: Collection[str] | None = None) -> None:
    """Read what changed in every store. A folder's stamp does not show an edit of a file in it, so where such edits
    must be found, pass the `unchanged_paths`: all other files are then checked."""
    known = storage.meta("store_stamps") or {}
    trusted = known if unchanged is None else {folder: known[folder] for folder in known if folder in unchanged}
    seen = _settings(storage, known)
    stores = [storage.workspace.store(scope) for scope in ("project", "global", "session")]
    stores += [Store(folder, "personal") for folder in storage.meta("personal")]
    shared = [stores[0], *_included(storage, seen)]
    touched: set[str] = set()
    for store in shared:
        touched |= merges.update(storage, store, known, seen)
    for store in (*stores, *shared[1:]):
        touched |= _read_store(storage, store, trusted, seen, unchanged or ())
    for folder in known.keys() - seen.keys():
        touched |= _remove(storage, storage.db.column("SELECT path FROM all_entries WHERE folder = ?", folder))
    storage.set_meta("store_stamps", seen)
    if touched:
        folding.refold(storage, touched)
    merges.note_doubts(storage, shared)
    storage.set_meta("unimported", _never_imported(storage))


def load_alone(storage: Storage, store: Store) -> None:
    """Read one store into an empty index, without its anchors."""

    def work() -> None:
        folding.refold(storage, _read_store(storage, store, {}, {}))
        storage.db.rows("DELETE FROM all_anchors")

    storage.db.write(work)


def _included(storage: Storage, seen: dict[str, str]) -> list[Store]:
    """Return the included stores that are there, note those that are not, and add the stamps of all to `seen`."""
    root, folders = storage.workspace.root, storage.meta("config")["include"]
    seen |= stamps.take(os.path.join(root, folder, STORE) for folder in folders)
    found = included.stores(root, folders)
    storage.set_meta("missing_includes", sorted(set(folders) - {store.included for store in found}))
    return found


def _never_imported(storage: Storage) -> list[str]:
    """Return the folders that have a store of their own, none of whose records is in the project's store."""
    if not (nested := Files(storage).nested_records()):
        return []
    here = Entries(storage).ids_with_sources()
    return [folder for folder, paths in nested.items() if here.isdisjoint(named_id(basename(path)) for path in paths)]


def _settings(storage: Storage, known: dict[str, str]) -> dict[str, str]:
    """Read the config and find the personal store, if either may have changed, and return their stamps."""
    git_folder = storage.meta("git_folder") or storage.workspace.git.common_dir
    clone = [os.path.join(git_folder, name) for name in ("config", "shallow")]  # Its origin, and how far back it goes.
    seen = stamps.take([private.personal_folder(), *clone])
    if any(not stamp or known.get(path) != stamp for path, stamp in seen.items()):
        storage.set_meta("personal", [store.folder for store in private.stores_of(storage.workspace.git)])
    return seen | _read_config(storage, known)


def _read_config(storage: Storage, known: dict[str, str]) -> dict[str, str]:
    """Read the config if it may have changed, and return its stamp."""
    seen = stamps.take([path := os.path.join(storage.workspace.folder, config.NAME)])
    if not seen[path] or known.get(path) != seen[path]:
        try:
            settings, problem = config.load(Store(storage.workspace.folder)), ""
        except SidegraphError as error:
            settings, problem = config.defaults(), str(error)
        storage.set_meta("config", settings)
        storage.set_meta("config_problem", problem)
    return seen


def _read_store(
    storage: Storage, store: Store, known: dict[str, str], seen: dict[str, str], unchanged: Collection[str] = ()
) -> set[str]:
    """Read a store's changed files, and return their records' ids. Add its folders' stamps to `seen`."""
    touched: set[str] = set()
    changed: list[tuple[str, str, str, str]] = []
    pending = [(section, os.path.join(store.folder, section), 0) for section in SECTIONS]
    while pending:
        section, folder, depth = pending.pop()
        seen |= stamps.take([folder])
        if seen[folder] and known.get(folder) == seen[folder]:
            below = [other for other in known if os.path.dirname(other) == folder]
        else:
            below, paths = store.listing(folder)
            paths = _unexpired(paths) if store.scope == "session" else paths
            stale, fresh = _compare(storage, folder, paths, unchanged)
            touched |= _remove(storage, stale)
            changed += [(section, folder, path, stamp) for path, stamp in fresh.items()]
        pending += [(section, other, depth + 1) for other in below if depth < _MAX_DEPTH]
        if len(seen) + len(pending) > MAX_FOLDERS:
            raise SidegraphError(f"{store.folder} is over the limit of {MAX_FOLDERS:,} folders. It needs two a month.")
    if len(changed) > FEW:
        store.check_size()
    return touched | _read(storage, store, changed)


def _compare(
    storage: Storage, folder: str, paths: list[str], unchanged: Collection[str]
) -> tuple[list[str], dict[str, str]]:
    """Return the files to forget, and the stamps of those to read."""
    known = dict(storage.db.rows("SELECT path, stamp FROM all_entries WHERE folder = ?", folder))
    found = {path: known[path] for path in paths if path in unchanged and path in known}
    found |= stamps.take(path for path in paths if path not in found)
    fresh = {path: stamp for path, stamp in found.items() if not stamp or known.get(path) != stamp}
    return [*(known.keys() - found.keys()), *(known.keys() & fresh)], fresh


def _read(storage: Storage, store: Store, changed: list[tuple[str, str, str, str]]) -> set[str]:
    """Read files into the index, and return the ids of the records concerned."""
    touched: set[str] = set()
    values = 0
    for done, (section, folder, path, stamp) in enumerate(changed):
        storage.workspace.progress("Reading records", done, len(changed))
        entry_id, body, fault, detail = store.read(section, path)
        kind = body and body["kind" if section == "records" else "verb"]
        text = json.dumps(body) if body else None
        if (values := values + sum(map((text or "").count, ",[{"))) > MAX_VALUES:  # One of these precedes a value.
            raise SidegraphError(f"{store.folder} is over the limit of {MAX_VALUES:,} JSON values.")
        row = (path, folder, stamp, store.scope, section, entry_id, kind, fault, detail, text, store.included)
        storage.db.many("REPLACE INTO all_entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [row])
        if body and section == "records":
            others = [f"{store.scope}:{exact_key(body)}", *body.get("supersedes", ()), *body.get("lineage", ())]
            touched.add(entry_id)
        else:
            others = body["records"] if body else []
        touched.update(others)
        storage.db.many("INSERT INTO links VALUES (?, ?, ?, ?)", [(path, section, entry_id, other) for other in others])
    return touched


def _remove(storage: Storage, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    listed = json.dumps(paths)
    touched = {
        end for link in storage.db.rows(f"SELECT id, other FROM links WHERE path {AMONG}", listed) for end in link
    }
    for table in ("all_entries", "links"):
        storage.db.rows(f"DELETE FROM {table} WHERE path {AMONG}", listed)
    return touched


def _unexpired(paths: list[str]) -> list[str]:
    for path in paths:
        with contextlib.suppress(OSError):
            if os.lstat(path).st_mtime < time.time() - clock.DAY:
                os.unlink(path)
    return [path for path in paths if os.path.lexists(path)]
