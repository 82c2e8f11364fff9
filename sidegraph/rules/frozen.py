"""The violations that a person chose to tolerate, with their files where they are now."""

from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.anchor import LIVE
from sidegraph.model.records import Json
from sidegraph.rules.sight import Key

WATCH = "frozen "
"""With a path after it, the name under which a frozen file is followed."""

_ANY_FREEZE = (
    "SELECT 1 FROM links JOIN entries USING (path) "
    "WHERE other IN (SELECT id FROM twins WHERE record = ?) AND kind = 'freeze'"
)


def tolerated(index: Index, card: Json) -> set[Key]:
    """A successor with the same rule keeps them. Concurrent freezes add up, since a person stands behind each."""
    if index.db.value(_ANY_FREEZE, card["id"]):
        from sidegraph.index.records import standings

        if events := standings(index, [card["id"]])[card["id"]].history.heads("freeze"):
            places = cards.watched(index, card["id"])
            now = {name.removeprefix(WATCH): at["path"] for name, at in places.items() if _is_followed(name, at)}
            entries = ((entry["path"], entry["to"]) for event in events for entry in event["violations"])
            return {(now.get(path, path), now.get(to, to)) for path, to in entries}
    earlier = cards.cards(index, card["supersedes"]) if card.get("supersedes") else []
    return {key for old in earlier if old.get("rule") == card["rule"] for key in tolerated(index, old)}


def _is_followed(name: str, place: Json) -> bool:
    return name.startswith(WATCH) and place["state"] in LIVE
