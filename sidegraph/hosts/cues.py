"""The texts that each trigger needs, in one small file. A call that has none of them opens no database for them."""

import contextlib
import json
import os
from typing import TYPE_CHECKING, NamedTuple, get_args

from sidegraph import __version__
from sidegraph.index import stamps
from sidegraph.model.triggers import Source
from sidegraph.workspace import Workspace

if TYPE_CHECKING:
    from sidegraph.index.reader import Index

_NAME = f"cues-{__version__}-3.json"


class Cues(NamedTuple):
    by_source: dict[Source, list[tuple[str, list[str]]]]
    """A record's id, and texts that are all there when one of its triggers fires."""
    at_stop: list[str]
    """The records that judge all that an agent has changed, once it is about to stop."""
    stamps: dict[str, str]
    session: str | None
    """The conversation whose notes are in it, or None if no conversation has any."""

    def met(self, source: Source, text: str) -> list[str]:
        """Return the records with a trigger that may fire on a text."""
        triggers = self.by_source.get(source, ()) if text else ()
        return list(dict.fromkeys(record for record, cues in triggers if all(map(text.__contains__, cues))))

    @property
    def follow_changes(self) -> bool:
        """Whether any record needs to know which files an agent has changed."""
        return bool(self.at_stop or self.by_source.get("edits"))


def saved(workspace: Workspace) -> Cues | None:
    """Return the cues as they were last gathered, unless a store may have changed since."""
    try:
        with open(os.path.join(workspace.local, _NAME), "rb") as file:
            cues = Cues(*json.load(file))
    except (OSError, ValueError, TypeError):
        return None
    return cues if cues.session in (None, workspace.session) and stamps.hold(cues.stamps) else None


def gathered(index: "Index") -> Cues:
    """Gather the cues of every open record, and save them."""
    from sidegraph.model.terms import OPEN

    workspace, store_stamps = index.workspace, index.store_stamps()
    has_notes = os.path.isdir(os.path.join(workspace.local, "session"))
    cues = Cues({source: [] for source in get_args(Source)}, [], store_stamps, workspace.session if has_notes else None)
    ids = [*index.records.ids(has_trigger=True, statuses=OPEN), *index.records.ids(has_rule=True, statuses=OPEN)]
    for record in index.records.get_many(ids):
        from sidegraph.rules import registry as rules
        from sidegraph.triggers.registry import load

        triggers = list(map(load, rules.triggers_of(record)))
        for trigger in triggers:
            cues.by_source[trigger.source] += [(record["id"], texts) for texts in trigger.cues()]
        rule = record.get("rule")
        if any(trigger.waits for trigger in triggers) or (rule and rules.load(rule).judges_changes):
            cues.at_stop.append(record["id"])
    path = os.path.join(workspace.local, _NAME)
    with contextlib.suppress(OSError), open(path, "w", encoding="ascii") as file:
        file.write(json.dumps(cues))  # Half a file is not JSON, so a reader takes it for none.
    return cues
