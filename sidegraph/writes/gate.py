"""The one way into a store: under the work tree's lock, with no secret or possible secret, and valid."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar, Unpack, cast

from sidegraph.errors import SidegraphError
from sidegraph.index.included import OWN_VERBS
from sidegraph.index.reader import Index
from sidegraph.model import clock
from sidegraph.model.anchor import SlotId
from sidegraph.model.events import EventFields, StoredEvent, Verb
from sidegraph.model.records import FORMAT, Actor, Record, StoredRecord
from sidegraph.model.terms import Policy, Scope
from sidegraph.model.text import inline
from sidegraph.store import config
from sidegraph.store.entry import content_id
from sidegraph.store.redact import screen
from sidegraph.store.schema import validation_error
from sidegraph.writes import trust
from sidegraph.writes.doubts import Fields, refuse_doubtful
from sidegraph.writes.formats import lowest_format

Body = TypeVar("Body", bound=Fields, covariant=True)

# These name code, files or other records, and would name nothing once altered.
_EXACT = (
    *("anchors", "watches", "paths", "rule", "when", "violations"),
    *("path", "id", "digest", "slug", "parent", "session"),
)


class Admitted(NamedTuple, Generic[Body]):
    """A record or an event that has passed the gate's checks. Only this module makes one."""

    id: str
    body: Body


@contextmanager
def write_lock(index: Index) -> Iterator[None]:
    """Let the code inside check and then write, against the very latest records and with no other writer."""
    with index.indexer.write_lock():
        for file in index.entries.faulty():
            if file.fault == "newer":
                name = inline(index.workspace.shown_path(file.path))
                raise SidegraphError(
                    f"{name} was written by a newer Sidegraph. Upgrade before you write to this store."
                )
        yield


def new_record(
    index: Index, by: Actor, fields: Fields, scope: Scope = "project", copied: Sequence[Fields] = ()
) -> Admitted[StoredRecord]:
    """Return a record as it will be stored. `fields` has real anchors and whole ids, and may give a date and author."""
    refuse_doubtful(index, by, fields, scope, copied)
    now = clock.now()
    filled = {name: value for name, value in fields.items() if value}
    if scope == "project" and index.merging_accepts:
        filled["awaits_merge"] = True
    for name, value in {"author": _signature(by), "date": now[:10], "created": now}.items():
        filled.setdefault(name, value)
    body = redact_and_validate("record", filled)
    return Admitted(content_id(body), cast(StoredRecord, body))


def new_event(
    index: Index,
    by: Actor,
    verb: Verb,
    ids: Iterable[str] = (),
    after: Iterable[str] = (),
    scope: Scope = "project",
    copied: Sequence[Fields] = (),
    **fields: Unpack[EventFields],
) -> Admitted[StoredEvent]:
    """Return an event as it will be stored."""
    refuse_doubtful(index, by, fields, scope, copied)
    envelope = {"verb": verb, "records": sorted(set(ids)), "by": _signature(by), "after": sorted(set(after))}
    filled = {name: value for name, value in fields.items() if value not in ("", None)}
    body = redact_and_validate("event", {**envelope, "at": clock.now(), **filled})
    return Admitted(content_id(body), cast(StoredEvent, body))


def write(index: Index, scope: Scope, files: Iterable[Admitted[Fields]]) -> None:
    """Write records and events in order. The caller holds the write lock."""
    index.workspace.store(scope).add(file.body for file in files)


def emit(index: Index, by: Actor, verb: Verb, ids: Sequence[str], **fields: Unpack[EventFields]) -> None:
    """Write one event for the records `ids` and their twins, or one in each scope if they span several."""
    states, records = index.records.states(ids), index.records.get_many(ids)
    if verb not in OWN_VERBS:
        for record in records:
            require_own(record)
    events = {}
    for scope in sorted({record["scope"] for record in records}):
        named = [states[record["id"]] for record in records if record["scope"] == scope]
        twins = {twin for state in named for twin in state.twins}
        tips = [tip for state in named for tip in state.log.tips()]
        own = fields.copy()
        if "anchors" in fields:  # A private note's places stay in its own store.
            own["anchors"] = {slot: new for slot, new in fields["anchors"].items() if SlotId.parse(slot).owner in twins}
        events[scope] = new_event(index, by, verb, twins, tips, scope, **own)
    for scope, event in events.items():
        write(index, scope, [event])


def require_own(record: Record) -> None:
    """Refuse to change a record of an included store."""
    if folder := record.get("included_from"):
        raise SidegraphError(
            f"{record['id']} is included from {inline(folder, 200)}/, and is read-only here. Change it in its own "
            f"repository, or have a person opt out with `sidegraph retire {record['id'][:8]} --reason WHY`."
        )


def refile(index: Index, scope: Scope, bodies: Iterable[Fields]) -> None:
    """Write records and events whose words a store in this work tree holds already, so that nothing is doubted."""
    index.workspace.store(scope).add(bodies)


def overwrite(index: Index, scope: Scope, path: Path, content: bytes) -> None:
    """Put a purge's stub, or the version that git holds, in the place of a stored file."""
    index.workspace.store(scope).replace(path, content)


def save_config(index: Index, by: Actor, policy: Policy | None) -> None:
    """Create the team's settings if they are missing, and set the ratify policy if one is given."""
    if policy not in (None, index.config["ratify_policy"]):
        trust.require_person(by, "change the ratify policy")
    with index.indexer.write_lock():
        config.save(index.workspace.store("project"), policy)


def redact_and_validate(section: str, fields: Fields) -> dict[str, object]:
    """Return a record or an event with its format and without sure secrets, or raise if it is not valid."""
    body = {"format": FORMAT, **_redacted_fields(fields)}
    if problem := validation_error(section, body):
        raise SidegraphError(f"That would not be a valid {section}: {problem}.")
    return body | {"format": lowest_format(section, body)}


def _signature(by: Actor) -> Actor:
    return Actor(kind=by["kind"], name=by["name"])


def _redacted_fields(fields: Fields) -> dict[str, object]:
    return {name: value if name in _EXACT else _redacted(value) for name, value in fields.items()}


def _redacted(value: object) -> object:
    if isinstance(value, str):
        return screen(value.encode(errors="replace").decode()).text
    if isinstance(value, Mapping):
        return _redacted_fields(value)
    return [_redacted(item) for item in value] if isinstance(value, list | tuple) else value


def named(record: Record) -> str:
    """Return a record's id and title, as a refusal gives them."""
    return f"{record['id']} ({inline(record['title'], 80)})"
