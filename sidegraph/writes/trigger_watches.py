"""Watches on the places that a record's triggers name, so that those follow a move."""

import contextlib
from collections.abc import Mapping
from typing import Any

from sidegraph.errors import NotFound
from sidegraph.index import targets
from sidegraph.index.reader import Index
from sidegraph.model.triggers import places_of
from sidegraph.writes.anchoring import anchor_at, watches_for


def with_trigger_watches(index: Index, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return a new record's fields with those watches added."""
    names = [name.removeprefix("!") for trigger in fields.get("when") or () for name in places_of(trigger)]
    parts = [name for name in names if targets.split(name).path != name]
    watches = watches_for(index, (name for name in names if name not in parts))
    for name in parts:
        with contextlib.suppress(NotFound):  # A trigger that is taken over from another record may have lost its code.
            watches[name] = anchor_at(index, targets.exact(index, name)[0])
    return {**fields, "watches": watches | fields.get("watches", {})}
