"""The lowest store format that can express a file, so that a team which uses nothing new can mix versions."""

from typing import cast

from sidegraph.index.kind_registry import kind_of
from sidegraph.model import globs
from sidegraph.model.anchor import Anchor
from sidegraph.model.events import StoredEvent
from sidegraph.model.records import StoredRecord, is_instruction
from sidegraph.writes.doubts import Fields

# What a release that reads only format 1 understands. These lists never change.
_RULE_TYPES = ("forbid", "allow_only", "require", "layers", "acyclic", "exists")
_ANCHOR_KINDS = ("symbol", "heading", "file", "folder", "domain")
_WITHOUT_SYMBOLS = (".vue", ".svelte", ".astro")


def lowest_format(section: str, fields: Fields) -> int:
    """Return the format to write on a record or an event that is otherwise valid."""
    if section == "event":
        return _of_anchors(list(filter(None, cast(StoredEvent, fields).get("anchors", {}).values())))
    record = cast(StoredRecord, fields)
    if is_instruction(record) or "awaits_merge" in fields or "rewords_merged" in fields:
        return 2
    if "when" in fields or ((rule := record.get("rule")) and rule["type"] not in _RULE_TYPES):
        return 2
    if _has_braces([record.get("rule"), record.get("paths")]):
        return 2
    return _of_anchors([*record.get("anchors", ()), *record.get("watches", {}).values()])


def _has_braces(value: object) -> bool:
    """Tell whether a zone in a value has `{a,b}`, which format 1 takes for plain characters."""
    if isinstance(value, dict | list):
        return any(map(_has_braces, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and globs.has_braces(value)


def _of_anchors(anchors: list[Anchor]) -> int:
    if any(anchor.get("symbol") and anchor["path"].lower().endswith(_WITHOUT_SYMBOLS) for anchor in anchors):
        return 2
    return 1 if all(kind_of(anchor["kind"]).name in _ANCHOR_KINDS for anchor in anchors) else 2
