"""A trigger as it is stored. `schemas/trigger.schema.json` explains each field."""

from collections.abc import Mapping
from typing import Literal, TypedDict

Source = Literal["edits", "commands", "output"]
"""The part of an action that a trigger looks at."""
PLACE_FIELDS = ("in", "changes")
"""The fields whose globs and targets follow a move."""


class Trigger(TypedDict):
    """One item of a record's `when`. Each kind declares its own fields, in `triggers/kinds/`."""


def has_trigger(record: Mapping[str, object]) -> bool:
    """Tell whether a record waits for a moment: it has `when`, or a rule about what is written."""
    rule = record.get("rule")
    return bool(record.get("when")) or (isinstance(rule, dict) and "writes" in rule)


def places_of(trigger: Mapping[str, object]) -> list[str]:
    """Return the globs and targets that a trigger names."""
    return [name for field in PLACE_FIELDS if isinstance(names := trigger.get(field), list) for name in names]
