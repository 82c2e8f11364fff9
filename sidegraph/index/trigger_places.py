"""The places that a record's triggers name, as they are today."""

import json
from collections import defaultdict
from typing import Any

from sidegraph.database import Database
from sidegraph.model import globs
from sidegraph.model.anchor import LIVE, ResolvedAnchor, SlotId, has_moved
from sidegraph.model.triggers import PLACE_FIELDS


def follow(db: Database, record: str, triggers: list[Any]) -> None:
    """Put today's names in the place of those whose code has moved. Split code gives a name for each part."""
    today = defaultdict(list)
    sql = (
        f"SELECT slot, resolved FROM anchors WHERE record = ? AND role = 'watch' AND state IN {LIVE} ORDER BY position"
    )
    for slot, resolved in db.rows(sql, record):
        name = SlotId.parse(slot).name
        today[name].append(_renamed(name, json.loads(resolved)))
    today |= {f"!{name}": [f"!{each}" for each in names] for name, names in today.items()}
    for trigger in triggers:
        for field in trigger.keys() & PLACE_FIELDS:
            trigger[field] = list(dict.fromkeys(new for name in trigger[field] for new in today.get(name, [name])))


def _renamed(name: str, place: ResolvedAnchor) -> str:
    if not has_moved(place):
        return name
    if place["symbol"]:
        return f"{place['path']}{'#' if place['kind'] == 'heading' else '::'}{place['symbol']}"
    return globs.moved(name, place["path"])
