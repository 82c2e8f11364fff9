"""What a change does to the rules themselves, which a reviewer must not miss."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.index import cards
from sidegraph.index.core import STORE, Index
from sidegraph.model.records import Json, title_of
from sidegraph.model.text import inline
from sidegraph.rules import zones
from sidegraph.rules.wording import describe, is_mandatory

if TYPE_CHECKING:
    from sidegraph.model.standing import Standing

_IN_FORCE = ("accepted", "contested")
_DEEDS = {
    "added": "adds the rule",
    "retired": "retires the rule",
    "superseded": "replaces the rule",
    "withdrawn": "takes back the acceptance of the rule",
    "removed": "deletes a stored file, and with it the rule",
    "frozen": "changes the frozen violations of the rule",
    "rezoned": "changes a domain in the rule",
}
_REPAIR = " `sidegraph doctor --fix` restores the file; a person ends a rule with `sidegraph retire`."


class Change(NamedTuple):
    id: str
    title: str
    change: str
    """A key of `_DEEDS`."""
    rule: Json
    created: str
    blocks: bool

    def text(self) -> str:
        what = f"{self.id[:8]} {inline(self.title, 160)!r}: {inline(describe(self.rule), 300)}"
        return f"This change {_DEEDS[self.change]} {what}.{_REPAIR * (self.change == 'removed')}"


def since(index: Index, start: str, *, only_losses: bool) -> list[Change]:
    """Between the commit `start` and the work tree's store. With `only_losses`, only rules whose files vanished."""
    folders = (f"{STORE}/records", f"{STORE}/events")
    then = set(index.git.fields("ls-tree", "-r", "-z", "--name-only", start, "--", *folders))
    sql = "SELECT path FROM entries WHERE scope = 'project' AND fault = ''"
    now = {cards.shown_path(index, path) for path in index.db.column(sql)}
    gone = {path for path in then - now if path.endswith(".json")}
    if not gone and (only_losses or then >= now):
        return []
    stored = _about_rules(index)
    earlier = {path: body for path, body in stored.items() if path in then} | _vanished(index, start, gone)
    changes = _compare(_fold(earlier), _fold(stored))
    return [change for change in changes if change.change == "removed" or not only_losses]


def _about_rules(index: Index) -> dict[str, Json]:
    """By path: the records that may carry, replace or shape a rule, and all events."""
    rows = index.db.rows(
        "SELECT path, id, body FROM entries WHERE scope = 'project' AND body NOTNULL AND "
        "(section = 'events' OR kind IN ('constraint', 'domain') OR json_extract(body, '$.supersedes') NOTNULL)"
    )
    return {cards.shown_path(index, path): json.loads(body) | {"id": entry_id} for path, entry_id, body in rows}


def _vanished(index: Index, start: str, gone: set[str]) -> dict[str, Json]:
    """As they were. A purged record has lost its rule, so it is read from git too."""
    from sidegraph.health import past

    sql = "SELECT path FROM entries WHERE kind = 'constraint' AND json_extract(body, '$.purged')"
    stubs = [cards.shown_path(index, path) for path in index.db.column(sql)]
    found = past.versions(index, [(start, path) for path in sorted({*gone, *stubs})])
    return {each.path: (each.entry.body or {}) | {"id": each.entry.id} for each in found}


def _fold(stored: dict[str, Json]) -> "dict[str, Standing]":
    from sidegraph.model.standing import fold

    records = {body["id"]: body for path, body in stored.items() if path.startswith(f"{STORE}/records/")}
    events = [body for path, body in stored.items() if path.startswith(f"{STORE}/events/")]
    return {twin: standing for standing in fold(records, events) for twin in standing.twins}


def _compare(then: "dict[str, Standing]", now: "dict[str, Standing]") -> Iterator[Change]:
    rezoned = _domains(then) != _domains(now)
    seen: set[str] = set()
    for record_id, either in sorted((now | then).items()):
        old, new = (_among(side, either) for side in (then, now))
        old = old or _among(then, new or either)
        if (rule := either.record.get("rule")) and record_id not in seen:
            seen.update(*(each.twins for each in (old, new) if each))
            uses_domains = any(zone.startswith("domain:") for zone in zones.named(rule))
            if deed := _deed(old, new, rezoned and uses_domains):
                blocks = deed == "removed" and is_mandatory(rule)
                yield Change((new or either).id, title_of(either.record), deed, rule, either.record["created"], blocks)


def _among(side: "dict[str, Standing]", standing: "Standing") -> "Standing | None":
    return next(filter(None, map(side.get, standing.twins)), None)


def _deed(old: "Standing | None", new: "Standing | None", rezoned: bool) -> str:
    if not old or old.status not in _IN_FORCE:
        return "added" if new and new.status in _IN_FORCE else ""
    if not new:
        return "removed"
    if new.status in _IN_FORCE:
        refrozen = old.history.heads("freeze") != new.history.heads("freeze")
        return "frozen" if refrozen else "rezoned" if rezoned else ""
    if new.status in ("retired", "superseded"):
        return new.status
    accepts = {event["id"] for event in old.history.having("accept")}
    return "withdrawn" if accepts <= {event["id"] for event in new.history.ordered()} else "removed"


def _domains(side: "dict[str, Standing]") -> set[tuple[str, ...]]:
    found = (each for each in side.values() if each.record["kind"] == "domain" and each.status == "accepted")
    return {(each.id, *sorted(event["id"] for event in each.history.having("reanchor"))) for each in found}
