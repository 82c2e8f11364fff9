"""What a change does to the rules themselves, which a reviewer must not miss."""

import json
import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.git import Git
from sidegraph.index import included
from sidegraph.index.entries import StoredFile
from sidegraph.index.reader import Index
from sidegraph.model.paths import STORE
from sidegraph.model.records import title_of
from sidegraph.model.rules import Rule
from sidegraph.model.terms import Section
from sidegraph.model.text import inline
from sidegraph.rules.registry import describe, is_mandatory, load
from sidegraph.rules.zones import DOMAIN

if TYPE_CHECKING:
    from sidegraph.model.state import RecordState

States = dict[str, "RecordState"]
"""By the id of each twin."""

_IN_FORCE = ("accepted", "contested")
_DEEDS = {
    "added": "adds the rule",
    "retired": "retires the rule",
    "superseded": "replaces the rule",
    "withdrawn": "takes back the acceptance of the rule",
    "removed": "deletes a stored file, and with it the rule",
    "lost": "takes a file out of an included store, and with it the rule",
    "excluded": "stops including the store that has the rule",
    "frozen": "changes the frozen violations of the rule",
    "rezoned": "changes a domain in the rule",
}
_REPAIRS = {
    "removed": " `sidegraph doctor --fix` restores the file; a person ends a rule with `sidegraph retire`.",
    "lost": " Bring that folder up to date, as `git submodule update` does; a person opts out with `sidegraph retire`.",
}


class Change(NamedTuple):
    id: str
    title: str
    change: str
    """A key of `_DEEDS`."""
    rule: Rule
    created: str
    blocks: bool

    def text(self) -> str:
        what = f"{self.id[:8]} {inline(self.title, 160)!r}: {inline(describe(self.rule), 300)}"
        return f"This change {_DEEDS[self.change]} {what}.{_REPAIRS.get(self.change, '')}"


def since(index: Index, start: str, *, only_losses: bool) -> list[Change]:
    """Return the changes since the commit `start`. With `only_losses`, keep the rules whose files vanished."""
    then = _listed(index.workspace.git, start)
    now = set(map(index.workspace.shown_path, index.entries.sound_project_paths()))
    folders = index.config["include"] if only_losses else sorted({*index.config["include"], *_included(index, start)})
    gone = then - now
    is_changed = bool(gone) or (not only_losses and then != now)
    if not is_changed and not folders:
        return []
    stored = {index.workspace.shown_path(file.path): file for file in index.entries.shaping_rules()}
    earlier = {path: file for path, file in stored.items() if path in then}
    changes: list[Change] = []
    if is_changed:
        earlier |= _vanished(index, start, gone)
        changes += _compare(_fold(index, earlier.values()), _fold(index, stored.values()))
    for folder in folders:
        changes += _of_included(index, start, folder, _on_included(earlier.values()), _on_included(stored.values()))
    if index.is_public:  # A title may come from git, and so be one that the index has not masked.
        from sidegraph.store.redact import redact

        changes = [change._replace(title=redact(change.title)) for change in changes]
    return [change for change in changes if change.change in _REPAIRS or not only_losses]


def _listed(git: Git, tree: str, *, check: bool = True) -> set[str]:
    """Return the stored files in a commit or a tree."""
    folders = (f"{STORE}/records", f"{STORE}/events")
    paths = git.fields("ls-tree", "-r", "-z", "--name-only", tree, "--", *folders, check=check)
    return {path for path in paths if path.endswith(".json")}


def _included(index: Index, commit: str) -> list[str]:
    """Return the folders that `include` named in a commit."""
    from sidegraph.store import config

    try:
        return list(config.parse(index.workspace.git.run("show", f"{commit}:{STORE}/{config.NAME}"))["include"])
    except SidegraphError:
        return []


def _on_included(files: Collection[StoredFile]) -> list[StoredFile]:
    """Return the project's events that also count for the records of an included store."""
    return [file for file in files if file.section == "events" and file.event()["verb"] in included.OWN_VERBS]


def _of_included(
    index: Index, start: str, folder: str, ours_then: list[StoredFile], ours_now: list[StoredFile]
) -> Iterator[Change]:
    """Yield the changes to the rules of an included store, which may be a submodule and may have left `include`."""
    root, git = os.path.join(index.workspace.root, folder), index.workspace.git
    tree = git.text("rev-parse", "--quiet", "--verify", f"{start}:{folder}", check=False)
    git = Git(root) if included.is_submodule(index.workspace.root, folder) else git
    then = _listed(git, tree, check=False) if tree else set()
    files = index.entries.included_from(folder)
    stored = {os.path.relpath(file.path, root).replace(os.sep, "/"): file for file in files}
    if then == stored.keys() and ours_then == ours_now:
        return
    earlier = {path: stored[path] for path in then & stored.keys()} | _read(index, git, tree, then - stored.keys())
    before = _fold(index, [*earlier.values(), *ours_then], folder)
    for change in _compare(before, _fold(index, [*stored.values(), *ours_now], folder)):
        if change.change != "removed":
            yield change
        elif folder in index.config["include"]:
            yield change._replace(change="lost")
        else:
            yield change._replace(change="excluded", blocks=False)


def _vanished(index: Index, start: str, gone: set[str]) -> dict[str, StoredFile]:
    """Return the files that are gone, as they were. A purged record has lost its rule, so it is read from git too."""
    stubs = (file.path for file in index.entries.stubs() if file.record().get("kind") == "constraint")
    return _read(index, index.workspace.git, start, gone.union(map(index.workspace.shown_path, stubs)))


def _read(index: Index, git: Git, tree: str, paths: set[str]) -> dict[str, StoredFile]:
    from sidegraph.index import store_history

    found = {}
    for each in store_history.versions(index, [(tree, path) for path in sorted(paths)], git):
        section: Section = "records" if each.path.startswith(f"{STORE}/records/") else "events"
        found[each.path] = StoredFile(each.path, "project", section, each.entry.id, "", "", json.dumps(each.entry.body))
    return found


def _fold(index: Index, files: Collection[StoredFile], folder: str = "") -> States:
    from sidegraph.model.state import fold

    records = {file.id: file.record() for file in files if file.section == "records"}
    events = [file.event() for file in files if file.section == "events"]
    states = fold(records, events, index.records.arrivals(records, folder))
    return {twin: state for state in states for twin in state.twins}


def _compare(then: States, now: States) -> Iterator[Change]:
    """Yield what happened to each rule between two states of a store. Twins count as one rule."""
    rezoned = _domains(then) != _domains(now)
    seen: set[str] = set()
    for record_id, either in sorted((now | then).items()):
        old, new = (_among(side, either) for side in (then, now))
        old = old or _among(then, new or either)
        if (rule := either.record.get("rule")) and record_id not in seen:
            seen.update(*(each.twins for each in (old, new) if each))
            uses_domains = any(zone.startswith(DOMAIN) for zone in load(rule).named())
            if deed := _deed(old, new, rezoned and uses_domains):
                blocks = deed == "removed" and is_mandatory(rule)
                yield Change((new or either).id, title_of(either.record), deed, rule, either.record["created"], blocks)


def _among(side: States, state: "RecordState") -> "RecordState | None":
    return next(filter(None, map(side.get, state.twins)), None)


def _deed(old: "RecordState | None", new: "RecordState | None", rezoned: bool) -> str:
    """Return the key of `_DEEDS` that leads from one state of a rule to the other, or nothing."""
    if not old or old.status not in _IN_FORCE:
        return "added" if new and new.status in _IN_FORCE else ""
    if not new:
        return "removed"
    if new.status in _IN_FORCE:
        refrozen = old.log.heads("freeze") != new.log.heads("freeze")
        return "frozen" if refrozen else "rezoned" if rezoned else ""
    if new.status in ("retired", "superseded"):
        return new.status
    accepts = {event["id"] for event in old.log.having("accept")}
    return "withdrawn" if accepts <= {event["id"] for event in new.log.ordered()} else "removed"


def _domains(side: States) -> set[tuple[str, ...]]:
    found = (each for each in side.values() if each.record["kind"] == "domain" and each.status == "accepted")
    return {(each.id, *sorted(event["id"] for event in each.log.having("reanchor"))) for each in found}
