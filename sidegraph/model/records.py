"""The shapes that a record takes: a draft as it is written, the stored file, and the record that is served."""

from collections.abc import Mapping
from typing import Any, NotRequired, Required, TypedDict

from sidegraph.model.anchor import Anchor, ResolvedAnchor
from sidegraph.model.rules import Rule, Violation
from sidegraph.model.terms import ActorKind, Kind, Policy, Scope, Status
from sidegraph.model.triggers import Trigger

Json = dict[str, Any]
"""An object from outside that has not been checked yet, or one that is about to be printed."""

FORMAT = 2  # The highest that this release reads.


class Actor(TypedDict):
    """Whoever wrote a record or an event."""

    kind: ActorKind
    name: str
    keeps_doubtful: NotRequired[bool]
    """A person's word that what may be a secret is harmless. It is never stored."""


class Settings(TypedDict):
    """The team's settings, from `.sidegraph/config.yaml`."""

    ratify_policy: Policy
    edit_guard: bool
    trunk: str
    include: list[str]


class Origin(TypedDict, total=False):
    """Where an import found a record. `schemas/record.schema.json` explains each field."""

    path: Required[str]
    id: str
    digest: str
    status: Status
    replaces: list[str]
    exported: str
    wide: bool
    entry: str
    stated: str
    line: int
    heading: str
    protects: list[str]
    derived: bool


NestedSource = TypedDict("NestedSource", {"from": str, "id": str})
"""The subfolder whose store a file was imported from, and its id there."""


class Content(TypedDict, total=False):
    """What a record says besides its title. Its kind decides which of these it has."""

    kind: Required[Kind]
    context: str
    choice: str
    rejected: str
    consequences: str
    rule: Rule | None
    when: list[Trigger]
    statement: str
    source: str
    supports: list[str]
    slug: str
    summary: str
    parent: str | None
    paths: list[str]


class Draft(Content, total=False):
    """A record as a person or an agent writes it, with targets for anchors and prefixes for ids."""

    title: str
    anchors: list[str]
    supersedes: list[str]
    tags: list[str]
    scope: Scope
    facts: list["Draft"]


class StoredRecord(Content, total=False):
    """The content of a record's file. Empty fields are left out, and a purged one has next to none."""

    format: int
    title: str
    anchors: list[Anchor]
    watches: dict[str, Anchor]
    supersedes: list[str]
    rewords: str
    awaits_merge: bool
    rewords_merged: bool
    lineage: list[str]
    tags: list[str]
    author: Actor
    date: str
    created: str
    origin: Origin
    document: str
    session: str
    purged: bool
    carried: NestedSource


class NewRecord(StoredRecord):
    """A record that is about to be written."""

    id: str


class Evidence(TypedDict):
    """A fact, as it is listed under the decision that it supports."""

    id: str
    statement: str
    source: str
    status: Status
    scope: Scope


class Predecessor(TypedDict):
    id: str
    title: str


class EventSummary(TypedDict):
    """An event, as answers show it."""

    id: str
    verb: str
    by: Actor
    at: str
    reason: str
    records: list[str]
    undone: NotRequired[bool]
    titles: NotRequired[list[str]]


class Ranking(TypedDict):
    """The terms of a record's place in an answer."""

    tier: int
    through: str
    closeness: float
    state: float
    kind: float
    text: float
    score: float


class Record(Content):
    """A record as it is served: with its status, its evidence, and its anchors where they are now."""

    id: str
    title: str
    scope: Scope
    status: Status
    date: str
    created: str
    author: Actor | None
    """A purged record has none."""
    accepted_by: Actor | None
    reason: str
    supersedes: list[str]
    superseded_by: list[str]
    replaces: list[Predecessor]
    """Those of `supersedes` that were once in force, and that it does not merely reword."""
    forked: bool
    locked: bool
    repo_wide: bool
    origin: Origin | None
    tags: list[str]
    anchors: list[ResolvedAnchor]
    evidence: list[Evidence]
    included_from: NotRequired[str]
    """The folder whose store it comes from, if that is not the project's own."""
    # Some answers add these.
    through: NotRequired[str]
    violations: NotRequired[list[Violation]]
    ranking: NotRequired[Ranking]
    events: NotRequired[list[EventSummary]]
    project: NotRequired[str]


def is_instruction(record: StoredRecord | Record) -> bool:
    """Tell whether a record came from a file of instructions, which an agent's host loads by itself."""
    return "line" in (record.get("origin") or ())


def title_of(record: Mapping[str, object]) -> str:
    """Return the line that a record goes by, which for a fact is its statement."""
    return str(record.get("title") or record.get("statement") or "(purged)")
