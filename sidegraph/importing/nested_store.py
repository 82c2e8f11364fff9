"""Importing the store of a repository that was merged into a subfolder.

Each file is translated alone and without a clock, so two branches that import one store write the same files.
"""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple, cast

from sidegraph.errors import SidegraphError
from sidegraph.importing.apply import fold_planned
from sidegraph.index.reader import Index
from sidegraph.model.anchor import Anchor, SlotId
from sidegraph.model.events import FrozenImport, StoredEvent
from sidegraph.model.identity import digest
from sidegraph.model.order import parents_first
from sidegraph.model.paths import STORE
from sidegraph.model.records import Actor, Record, StoredRecord
from sidegraph.model.state import RecordState
from sidegraph.model.terms import DECISIONS, OPEN
from sidegraph.model.text import inline
from sidegraph.model.triggers import has_trigger
from sidegraph.rules.findings import CONTENT
from sidegraph.rules.frozen import WATCH
from sidegraph.rules.registry import load
from sidegraph.rules.zones import DOMAIN, PACKAGE
from sidegraph.store.entry import content_id, serialise, stub
from sidegraph.store.files import Store
from sidegraph.triggers import registry as triggers
from sidegraph.workspace import find_root
from sidegraph.writes import gate


class _NestedStore(NamedTuple):
    records: dict[str, StoredRecord]
    events: dict[str, StoredEvent]
    served: dict[str, Record]
    """The records as they are served there, by the id of each twin."""
    problems: list[str]


class Merged(NamedTuple):
    changed: dict[str, RecordState]
    unchanged: int
    problems: list[str]


def merge(index: Index, folders: Iterable[str], *, trusted: bool, dry_run: bool) -> Merged:
    """Import the stores of these subfolders, each whole or not at all."""
    total = Merged({}, 0, [])
    for folder in folders:
        with nullcontext() if dry_run else gate.write_lock(index):
            nested = NestedImport(index, folder, trusted=trusted)
            changed = nested.changed()
            if not dry_run:
                nested.write()
        unchanged = max(0, nested.seen - len(changed))
        total = Merged(total.changed | changed, total.unchanged + unchanged, total.problems + nested.problems)
    return total


def folder_of(root: str, path: str) -> str | None:
    """Return the subfolder whose store `path` names, as that folder or as its `.sidegraph`."""
    folder = Path(os.path.realpath(path))
    folder = folder.parent if folder.name == STORE else folder
    if folder == Path(root) or not (folder / STORE / "records").is_dir() or (folder / STORE).is_symlink():
        return None
    if find_root(str(folder)) == root:
        return folder.relative_to(root).as_posix()
    if Path(path).name == STORE:
        raise SidegraphError(
            f"{inline(path, 200)} is the store of a submodule or another repository. Run sidegraph there to read it."
        )
    return None


class NestedImport:
    """Works out what a nested store adds to the project's. Unless it is `trusted`, that is open records as drafts."""

    def __init__(self, index: Index, folder: str, *, trusted: bool = True, source: _NestedStore | None = None) -> None:
        self._index, self._folder = index, folder
        self._whole_folder = Anchor(kind="folder", path=folder)
        self._source = source or _read(index, folder)
        self._here = {file.id for file in index.entries.all() if file.scope == "project"}
        earlier = {  # The folder may have moved since.
            new_id: origin
            for new_id, origin in index.entries.from_nested_stores().items()
            if origin["from"] == folder or not index.tree.under(f"{origin['from']}/{STORE}")
        }
        self._ids = {origin["id"]: new_id for new_id, origin in earlier.items()}
        for former in () if source else sorted({origin["from"] for origin in earlier.values()} - {folder}):
            # A record that was purged here no longer says where it came from, but its id can be worked out again.
            then = NestedImport(index, former, source=self._source)._ids
            self._ids = {old: new for old, new in then.items() if new in self._here} | self._ids
        self._slugs = self._free_slugs()
        self._stubs: dict[str, StoredRecord] = {}
        self.problems = self._source.problems
        self.records: dict[str, StoredRecord] = {}
        self.events: dict[str, StoredEvent] = {}
        """Both hold what is new, by its id here."""
        if not self.problems:
            self._plan_records(trusted)
            self._plan_events(trusted)

    @property
    def seen(self) -> int:
        return 0 if self.problems else len({record["id"] for record in self._source.served.values()})

    def changed(self) -> dict[str, RecordState]:
        """Return where each record will stand that is new or has new events."""
        touched = {*self.records, *(record for event in self.events.values() for record in event["records"])}
        before = self._index.records.states([*self._ids.values()])
        after = fold_planned(before, self.records, self.events)
        return {state.id: state for twin, state in after.items() if twin in touched}

    def write(self) -> None:
        """Write the accepts last and from the latest back, so that a crash leaves no closed record in force."""
        purged = Path(self._index.workspace.folder, "records", "purged")
        for record_id, body in self._stubs.items():
            gate.overwrite(self._index, "project", purged / f"{body['kind']}-{record_id}.json", serialise(body))
        whole = [body for record_id, body in self.records.items() if record_id not in self._stubs]
        events = sorted(self.events.values(), key=lambda event: (event["verb"] != "accept", event["at"]), reverse=True)
        gate.refile(self._index, "project", [*whole, *events])

    def _plan_records(self, trusted: bool) -> None:
        for old in self._in_order({old: _linked(body) for old, body in self._source.records.items()}):
            body, record = self._source.records[old], self._source.served[old]
            wanted = trusted or record["status"] in OPEN
            if body.get("purged"):
                new, record_id = cast(StoredRecord, stub("records", self._relinked(body))), self._id(old)
                if wanted and record_id not in self._here:
                    self._stubs[record_id] = self.records[record_id] = new
                self._ids[old] = record_id
            elif old not in self._ids:
                new = cast(StoredRecord, self._validated("record", old, self._record(body)))
                self._ids[old] = content_id(new)
                if wanted and self._ids[old] not in self._here:
                    self.records[self._ids[old]] = new
            if wanted and not body.get("purged"):
                self._keep_reach(self._ids[old], body, record)

    def _plan_events(self, trusted: bool) -> None:
        for old in self._in_order({old: _preceding(body) for old, body in self._source.events.items()}):
            body = self._source.events[old]
            event = body.copy()
            for name in ("records", "after", "events"):
                if name in body:
                    event[name] = self._links(body[name])
            if "undoes" in body:
                event["undoes"] = self._id(body["undoes"])
            if old in self._ids or not (event["records"] or event.get("events")):
                continue
            if "anchors" in body:
                slots = (item for item in body["anchors"].items() if SlotId.parse(item[0]).owner in self._ids)
                event["anchors"] = {self._slot(slot): anchor and self._anchor(anchor) for slot, anchor in slots}
            if "violations" in body:
                event["violations"] = [self._violation(each) for each in body["violations"]]
            event = cast(StoredEvent, self._validated("event", old, event))
            self._ids[old] = content_id(event)
            if trusted and self._ids[old] not in self._here:
                self.events[self._ids[old]] = event

    def _in_order(self, links: dict[str, list[str]]) -> list[str]:
        """Return the ids after those that they name, leaving out the very files that the project has too."""
        return parents_first({old: named for old, named in links.items() if old not in self._here})

    def _validated(self, section: str, old: str, body: Mapping[str, object]) -> dict[str, object]:
        try:
            return gate.redact_and_validate(section, {**body, "carried": {"from": self._folder, "id": old}})
        except SidegraphError as error:
            raise SidegraphError(f"The {section} {old} in {inline(self._folder, 200)}/{STORE}: {error}") from None

    def _record(self, body: StoredRecord) -> dict[str, object]:
        new = self._relinked(body)
        # With `paths` it is no twin of a record of the project, whose status and reach it would change.
        new["paths"] = [self._folder]
        new["anchors"] = [self._anchor(anchor) for anchor in body.get("anchors", ())]
        if _starts_wide(body):
            new["anchors"] = [self._whole_folder]
        watches = body.get("watches", {}).items()
        new["watches"] = {self._zone(name): self._anchor(anchor) for name, anchor in watches}
        if body["kind"] == "domain":
            new["paths"] = [self._zone(pattern) for pattern in body.get("paths", ())]
            new["slug"] = self._slug(body["slug"])
            if parent := body.get("parent"):
                new["parent"] = self._slug(parent)
        if origin := body.get("origin"):
            new["origin"] = origin | {"path": self._path(origin["path"])}
            if "protects" in origin:
                new["origin"]["protects"] = list(map(self._path, origin["protects"]))
            if "replaces" in origin:
                new["origin"]["replaces"] = self._links(origin["replaces"])
        rule = load(given).moved(self._zones) if (given := body.get("rule")) else None
        when = [triggers.load(trigger).moved(self._zones) for trigger in body.get("when", ())]
        return {name: value for name, value in {**new, "rule": rule, "when": when}.items() if value}

    def _keep_reach(self, record_id: str, body: StoredRecord, record: Record) -> None:
        """Add or take away the anchor on the whole folder where later events changed the record's reach."""
        if record["repo_wide"] != _starts_wide(body):
            slot = str(SlotId(record_id, str(len(body.get("anchors", ())))))
            event: StoredEvent = {
                "format": 1,
                "verb": "reanchor",
                "records": [record_id],
                "after": [],
                "at": body["created"],
                "by": Actor(kind="import", name=""),
                "anchors": {slot: self._whole_folder if record["repo_wide"] else None},
            }
            has_slot = self._index.anchors.has_slot(slot)
            if content_id(event) not in self._here and (record_id in self.records or has_slot != record["repo_wide"]):
                self.events[content_id(event)] = event

    def _relinked(self, body: StoredRecord) -> StoredRecord:
        new = body.copy()
        for name in ("supersedes", "supports", "lineage"):
            if name in body:
                new[name] = self._links(body[name])
        if "rewords" in body:
            new["rewords"] = self._id(body["rewords"])
        return new

    def _links(self, ids: Iterable[str]) -> list[str]:
        """Return their ids here. A nested store never speaks for one of the project's own records."""
        return sorted({self._id(old) for old in ids if old not in self._here})

    def _id(self, old: str) -> str:
        return self._ids.get(old) or digest([self._folder, old])

    def _slot(self, text: str) -> str:
        owner, name, is_watch = SlotId.parse(text)
        if is_watch:
            name = WATCH + self._path(name.removeprefix(WATCH)) if name.startswith(WATCH) else self._zone(name)
        return str(SlotId(self._ids[owner], name, is_watch))

    def _slug(self, slug: str) -> str:
        return self._slugs.get(slug, slug)

    def _anchor(self, anchor: Anchor) -> Anchor:
        path = anchor["path"]
        if anchor["kind"] == "package":
            return anchor
        if anchor["kind"] == "exclusion":
            return anchor | {"path": self._zone(path)}
        return anchor | {"path": self._slug(path) if anchor["kind"] == "domain" else self._path(path)}

    def _violation(self, frozen: FrozenImport) -> FrozenImport:
        return frozen | {
            "path": frozen["path"] and self._zone(frozen["path"]),
            "to": frozen["to"] and self._zone(frozen["to"]),
        }

    def _zones(self, value: object) -> object:
        if isinstance(value, dict):
            return {name: self._zones(each) for name, each in value.items()}
        return [self._zones(each) for each in value] if isinstance(value, list) else self._zone(str(value))

    def _zone(self, zone: str) -> str:
        if zone.startswith("!"):
            return "!" + self._zone(zone[1:])
        if zone.startswith(DOMAIN):
            return DOMAIN + self._slug(zone.removeprefix(DOMAIN))
        return zone if zone.startswith((PACKAGE, CONTENT)) else f"{self._folder}/{zone.removeprefix('./').lstrip('/')}"

    def _path(self, path: str) -> str:
        return posixpath.normpath(f"{self._folder}/{path}")

    def _free_slugs(self) -> dict[str, str]:
        """Return each domain's slug here: the one it was given before, or one that starts with the folder if taken."""
        ours = self._index.records.find(kinds=["domain"])
        theirs = {old: body["slug"] for old, body in self._source.records.items() if "slug" in body}
        taken = {record["slug"] for record in ours if record["id"] not in theirs}
        start = re.sub(r"[^a-z0-9]+", "-", self._folder.lower())[-24:].strip("-") or "nested"
        slugs = {slug: f"{start}-{slug}"[:64] for slug in theirs.values() if slug in taken}
        for old, slug in theirs.items():
            for record in self._index.records.get_many([self._id(old)]):
                slugs[slug] = record["slug"] or slugs.get(slug, slug)
        return slugs


def _starts_wide(body: StoredRecord) -> bool:
    origin = body.get("origin")
    is_narrowed = body.get("anchors") or has_trigger(body)
    return body["kind"] in DECISIONS and not is_narrowed and (not origin or origin.get("wide") is True)


def _linked(record: StoredRecord) -> list[str]:
    named = [*record.get("supersedes", ()), *record.get("supports", ()), *record.get("lineage", ())]
    replaces = record["origin"].get("replaces", ()) if "origin" in record else ()
    return [*named, record.get("rewords", ""), *replaces]


def _preceding(event: StoredEvent) -> list[str]:
    return [*event["after"], *event.get("events", ()), event.get("undoes", "")]


def _read(index: Index, folder: str) -> _NestedStore:
    """Read a nested store. One file that cannot be trusted stops it all, since it may be what closes a record."""
    source = _NestedStore({}, {}, {}, [])
    with index.foreign(Store(os.path.join(index.workspace.root, folder, STORE))) as other:
        for path, _, section, entry_id, fault, detail, body in other.entries.all():
            if fault:
                shown = inline(index.workspace.shown_path(path), 200)
                source.problems.append(f"Skipped the store in {inline(folder, 200)}/ for {shown}: {inline(detail)}.")
            else:
                (source.records if section == "records" else source.events)[entry_id] = json.loads(body or "{}")
        source.served.update((twin, other.records.get(twin)) for twin in source.records)
    return source
