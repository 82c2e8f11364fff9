"""The store's integrity: by itself, and against an earlier commit."""

import os
from collections.abc import Iterator

from sidegraph.doctor.finding import Finding, file_name
from sidegraph.index import store_history
from sidegraph.index.reader import Index
from sidegraph.model.text import count, inline
from sidegraph.recall import branch, render
from sidegraph.store.entry import stub

_STEPS = {
    "damaged": "`sidegraph doctor --fix` restores it if git has a sound copy.",
    "edited": "`sidegraph doctor --fix` files the new words as a draft and restores the original. Reword with `edit`.",
    "newer": "Upgrade Sidegraph.",
}


def verify(index: Index, base: str | None = None) -> list[Finding]:
    return [*_faults(index), *_purges(index), *(_rewritten(index, base) if base else ()), *_orphans(index)]


def added_since(index: Index, base: str) -> list[str]:
    """Return the drafts, verdicts and changes of settings that a reviewer should see."""
    added = branch.since(index, base)
    lines = [f"draft {each['kind']}: {each['id']} {inline(each['title'], 100)}" for each in added.drafts]
    for event in added.events:
        records = index.records.get_many(event["records"])
        subjects = [f"{record['id']} {inline(record['title'], 100)}" for record in records]
        lines += [f"{event['verb']} by {render.actor(event['by'])}: {subject}" for subject in subjects or ["no record"]]
    return lines + [inline(f"{name} changed from {old} to {new}") for name, old, new in added.settings]


def _faults(index: Index) -> Iterator[Finding]:
    for file in index.entries.faulty():
        record = file.id if file.body and file.section == "records" else None
        message = f"{file_name(index.workspace.shown_path(file.path), file.record())}: {inline(file.detail)}."
        yield Finding(file.fault, message, _STEPS[file.fault], record)


def _purges(index: Index) -> Iterator[Finding]:
    """Yield each stub without its purge event, and the reverse. A stub is the one file that cannot vouch for itself."""
    events = (file.event() for file in index.entries.events("purge"))
    ordered = {target for event in events for target in (*event["records"], *event.get("events", ()))}
    for file in sorted({*index.entries.stubs(), *index.entries.with_ids(ordered)}):
        shown = inline(index.workspace.shown_path(file.path))
        if not file.fault and file.id not in ordered:
            yield Finding("blanked", f"{shown} is a stub, but no purge event names it.", _STEPS["damaged"], file.id)
        elif not file.fault and not file.record().get("purged"):
            step = "The purge was cut short, or a merge brought the text back: a person must repeat it."
            yield Finding("unpurged", f"{shown} was purged, but still holds its text.", step, file.id)


def _rewritten(index: Index, base: str) -> Iterator[Finding]:
    for version in store_history.versions(index, [(base, path) for path in store_history.changed(index, base, "DMT")]):
        old = version.entry.body or {}
        sound = (file for file in index.entries.with_ids([version.entry.id]) if not file.fault)
        if any(file.record() in (old, stub(file.section, old)) for file in sound):
            continue
        exists = os.path.lexists(os.path.join(index.workspace.root, version.path))
        if exists or not store_history.refiled(index, version):
            code = "changed" if exists else "removed"
            step = "A stored file is written once: `sidegraph doctor --fix` restores it."
            yield Finding(code, f"{file_name(version.path, old)} was {code} since {base[:10]}.", step, version.entry.id)


def _orphans(index: Index) -> Iterator[Finding]:
    present = index.entries.ids() | index.entries.included_ids()
    for file in sorted(index.entries.events()):
        event, path = file.event(), index.workspace.shown_path(file.path)
        if file.scope == "project" and (absent := sorted({*event["records"], *event["after"]} - present)):
            message = f"{inline(path)} names {count(len(absent), 'file')} that the store lacks"
            step = "A commit or a cherry-pick left it out. `sidegraph doctor --fix` restores an earlier event from git."
            yield Finding("orphan", f"{message} ({', '.join(absent[:3])}).", step, serious=False)
