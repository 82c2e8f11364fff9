"""Chains of records and events that arrived in part, as after a cherry-pick."""

import json
import os
from collections.abc import Iterator

from sidegraph.doctor.finding import Finding, name_of
from sidegraph.index import store_history
from sidegraph.index.reader import Index
from sidegraph.index.store_history import Version
from sidegraph.model.paths import STORE
from sidegraph.model.records import Json
from sidegraph.store.entry import named_id


def broken_chains(index: Index) -> Iterator[Finding]:
    """Yield a finding for each record in force that may stand beside an earlier version of itself."""
    for record_id, missing in index.records.gaps().items():
        name = name_of(index.records.get(record_id))
        message = f"{name} follows {missing}, which this branch lacks, so an earlier version may be in force too."
        step = "`sidegraph doctor --fix` restores it if any branch has it. Else supersede this and the earlier version."
        yield Finding("gap", message, step, record_id)
    for record in index.records.find(is_successor=True, statuses=["accepted"]):
        between = [old for old in index.records.get_many(record["supersedes"]) if not old["accepted_by"]]
        for old in index.records.get_many([other for each in between for other in each["supersedes"]]):
            if old["status"] == "accepted":
                message = f"{name_of(record)} is in force beside its earlier version {name_of(old)}."
                step = "The version between them was never accepted here. Retire one, or supersede both."
                yield Finding("gap", message, step, record["id"])


def missing_links(index: Index) -> list[Version]:
    """Return from any commit the predecessors and earlier events that stored files name and the store lacks."""
    present = index.entries.ids()
    found: dict[str, Version] = {}
    for file in index.entries.all():
        is_sound = file.scope == "project" and not file.fault
        if is_sound and (wanted := _needs(json.loads(file.body or "{}"), present) - present - found.keys()):
            found |= _with_all_they_need(_beside(index, file.id, wanted, present), wanted, present)
    return list(found.values())


def _needs(body: Json, present: set[str]) -> set[str]:
    """Return a record's predecessors, or the events before an event whose records are all present."""
    if "kind" in body:
        return set(body.get("supersedes", ()))
    return set(body["after"]) if present.issuperset(body["records"]) else set()


def _beside(index: Index, entry_id: str, wanted: set[str], present: set[str]) -> list[Version]:
    """Return the files that the store lacks, from the latest commit that added one of these and has a wanted one."""
    git, patterns = index.workspace.git, [f"{STORE}/*-{name}.json" for name in (entry_id, *wanted)]
    for commit in git.text("rev-list", "--all", "--reflog", "--topo-order", "--", *patterns, check=False).split():
        paths = git.fields("ls-tree", "-r", "-z", "--name-only", commit, *store_history.FOLDERS, check=False)
        absent = {name: path for path in paths if (name := named_id(os.path.basename(path))) not in present}
        if wanted & absent.keys():
            return store_history.versions(index, [(commit, path) for path in absent.values()])
    return []


def _with_all_they_need(versions: list[Version], wanted: set[str], present: set[str]) -> dict[str, Version]:
    """Return by id the wanted files, the events that name them, and all that those need in turn."""
    found: dict[str, Version] = {}
    while new := [each for each in versions if each.entry.id not in found and wanted & _subjects(each)]:
        found |= {version.entry.id: version for version in new}
        for version in new:
            wanted = wanted | (_needs(version.entry.body or {}, present | found.keys()) - present)
    return found


def _subjects(version: Version) -> set[str]:
    return {version.entry.id, *(version.entry.body or {}).get("records", ())}
