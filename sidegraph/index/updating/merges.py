"""Keeping up with the trunk. It is followed under any policy, since what a merge once accepted stays accepted."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from sidegraph.database import AMONG
from sidegraph.errors import GitError
from sidegraph.git import Git
from sidegraph.index import included, stamps
from sidegraph.index.families import arrivals_of
from sidegraph.index.storage import Storage
from sidegraph.model.merges import REMOTES, UPSTREAM, Arrival, Trunk
from sidegraph.model.records import Settings, StoredRecord
from sidegraph.model.text import count, inline
from sidegraph.store import config
from sidegraph.store.files import Store


class _Known(NamedTuple):
    """What the index has learned of one store's trunk."""

    wanted: str = ""
    has_policy: bool = False
    """These two are the settings in the work tree."""
    git_folder: str = ""
    """It is empty for an included store that is no submodule, and so has no trunk."""
    trunk: Trunk = Trunk(["origin/HEAD"])
    read_to: str = ""
    depth: str = ""
    """The stamp of git's list of shallow commits, when the history was read."""


def update(storage: Storage, store: Store, known: Mapping[str, str], seen: dict[str, str]) -> set[str]:
    """Return the ids of the records whose arrival changed. Add to `seen` the stamps by which a fetch is noticed."""
    last, source = _known(storage, store.included), store.included
    watched = stamps.take(_watched(store, last))
    if all(stamp and known.get(path) == stamp for path, stamp in watched.items()):
        now, touched = last, set[str]()
    elif source and not included.is_submodule(storage.workspace.root, source):
        now, touched = _Known(*config.merging_in(store)), _save(storage, source, {}, is_whole=True)
        touched.update(storage.db.column("SELECT id FROM all_entries WHERE included = ?", source))
    else:
        from sidegraph.store import trunk

        git = Git(os.path.dirname(store.folder)) if source else storage.workspace.git
        folder = git.common_dir if source else storage.meta("git_folder") or git.common_dir
        now = _Known(*config.merging_in(store), folder)
        watched = stamps.take(_watched(store, now)) | watched
        now = now._replace(trunk=trunk.locate(git, now.wanted), depth=watched[os.path.join(folder, "shallow")])
        now, touched = _read_history(storage, source, git, last, now)
    # A file that was not stamped before git read it gets a stamp that never matches.
    seen |= {path: watched.get(path, "") for path in _watched(store, now) if path not in seen}
    storage.set_meta(f"trunk {source}", json.loads(json.dumps(now)))
    if source:
        copy = None if now.git_folder else list(Arrival(f"in {source}", "", False, now.has_policy, True))
        storage.set_meta(f"copied {source}", copy)
    else:
        storage.set_meta("merging_accepts", now.trunk.has_policy if now.trunk.commit else now.has_policy)
    return touched


def note_doubts(storage: Storage, stores: list[Store]) -> None:
    """Write down which drafts a merge may have accepted out of this clone's sight, and what answers must say."""
    doubtful, problems = [], []
    for source in (store.included for store in stores):
        known = _known(storage, source)
        rows = storage.db.rows(
            "SELECT id, body FROM all_records AS draft CROSS JOIN all_entries AS file USING (id, scope) "
            "WHERE status = 'proposed' AND scope = 'project' AND draft.included = ? AND body NOTNULL",
            source,
        )
        drafts: dict[str, StoredRecord] = {record_id: json.loads(body) for record_id, body in rows}
        if known.git_folder and not known.trunk.commit:
            found = [name for name, draft in drafts.items() if known.has_policy or draft.get("awaits_merge")]
        else:
            arrivals = arrivals_of(storage, source, drafts)
            found = [name for name, arrival in arrivals.items() if arrival.may_accept(drafts[name])]
            if known.trunk.has_policy and (odd := [name for name in arrivals if arrivals[name].misleads(drafts[name])]):
                problems.append(
                    f"The draft {min(odd)[:8]} was merged while the policy `merged` was off, which a shallow clone "
                    "cannot see and takes for an acceptance. Settle it with `sidegraph ratify`."
                )
        doubtful += found
        if source and found:
            step = "Fetch its whole history" if known.git_folder else "A person can settle that there with `ratify`"
            problems.append(f"In {inline(source, 200)}/, {_effect(len(found))} that cannot be seen here. {step}.")
        elif not source and (problem := _problem(known.trunk, storage.meta("config"), len(found))):
            problems.append(problem)
    storage.set_meta("maybe_merged", sorted(doubtful))
    storage.set_meta("trunk_problems", problems)


def _known(storage: Storage, source: str) -> _Known:
    known = _Known(*storage.meta(f"trunk {source}") or ())
    return known._replace(trunk=Trunk(*known.trunk))


def _read_history(storage: Storage, source: str, git: Git, last: _Known, now: _Known) -> tuple[_Known, set[str]]:
    """Save the arrivals since the last look, and return how far that went and the ids of the records concerned."""
    from sidegraph.store import trunk

    tip = now.trunk.commit
    start = last.read_to if now.depth and now.depth == last.depth else ""
    if not tip:
        return now, _save(storage, source, {}, is_whole=True)
    if start == tip:
        return now._replace(read_to=tip), set()
    try:
        news = trunk.history(git, tip, start, presumed=now.has_policy)
    except GitError:
        return now._replace(trunk=Trunk(now.trunk.refs)), _save(storage, source, {}, is_whole=True)
    touched = _save(storage, source, news.arrivals, is_whole=news.is_whole)
    return now._replace(read_to=tip if news.is_final else ""), touched


def _save(storage: Storage, source: str, arrivals: Mapping[str, Arrival | None], *, is_whole: bool) -> set[str]:
    """Save arrivals, in the place of all others if they are the whole, and return the ids of those that changed."""
    before = dict(storage.db.rows("SELECT id, arrival FROM merges WHERE included = ?", source))
    after = {name: arrival and json.dumps(arrival) for name, arrival in arrivals.items()}
    changed = {name for name in after.keys() | (before if is_whole else ()) if before.get(name) != after.get(name)}
    storage.db.rows(f"DELETE FROM merges WHERE included = ? AND id {AMONG}", source, json.dumps(list(changed)))
    rows = [(source, name, after[name]) for name in changed if after.get(name)]
    storage.db.many("INSERT INTO merges VALUES (?, ?, ?)", rows)
    return changed


def _effect(doubtful: int) -> str:
    return f"{count(doubtful, 'draft')} may have been accepted by a merge" if doubtful else "no merge can be seen"


def _problem(found: Trunk, settings: Settings, doubtful: int) -> str:
    name, wanted = inline(found.refs[-1], 100), inline(settings["trunk"], 100)
    has_policy = settings["ratify_policy"] == "merged"
    if not found.commit and (has_policy or doubtful):
        step = "Fetch it whole (in CI, `fetch-depth: 0`)"
        if name.endswith("/HEAD"):
            step += ", and have git note it with `git remote set-head`"
        return f"The trunk, {name}, cannot be seen in this clone, so {_effect(doubtful)}. {step}."
    if doubtful:
        step = "Run `git fetch --unshallow` (in CI, `fetch-depth: 0`), or clone it with no filter"
        return f"This clone lacks some history of the trunk, {name}, so {_effect(doubtful)}. {step}."
    if has_policy and {settings["trunk"], settings["trunk"].replace("origin", UPSTREAM, 1)}.isdisjoint(
        ["", *found.refs]
    ):
        return f"The trunk is {name} until the setting `trunk: {wanted}` has been merged into {inline(found.refs[1])}."
    return ""


def _watched(store: Store, known: _Known) -> list[str]:
    """Return the files of which one changes when the trunk does. Git renames a ref into its folder to write it."""
    folders = [f"{REMOTES}{name}".rpartition("/")[0] for name in known.trunk.refs]
    names = [
        "shallow",
        "packed-refs",
        "reftable/tables.list",
        *folders,
        REMOTES + UPSTREAM,
        *([] if known.trunk.commit else [REMOTES]),
    ]
    in_git = [os.path.join(known.git_folder, name) for name in dict.fromkeys(names)] if known.git_folder else []
    return [os.path.join(store.folder, config.NAME), *in_git]
