"""Tolerating a rule's present violations, so that an old code base can adopt it."""

from collections.abc import Sequence

from sidegraph.capture import anchoring, trust
from sidegraph.capture.writing import emit, locked
from sidegraph.errors import SidegraphError
from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.index.targets import Spot
from sidegraph.model.anchor import Anchor
from sidegraph.model.records import Actor, Json
from sidegraph.model.text import inline
from sidegraph.rules import frozen, vetting
from sidegraph.rules.sight import Key


def freeze(index: Index, by: Actor, prefixes: Sequence[str], *, shrink: bool = False) -> list[str]:
    """With `shrink`, only let go of what was fixed, and tolerate nothing new."""
    trust.require_person(by, "freeze violations")

    def work() -> list[str]:
        found = [cards.card(index, prefix) for prefix in prefixes]
        for card in found:
            if not card.get("rule"):
                raise SidegraphError(f"{_name(card)} carries no rule, so it has no violations to freeze.")
            if card["status"] != "accepted":
                advice = " `sidegraph ratify --freeze --accept ID` does both." * (card["status"] == "proposed")
                raise SidegraphError(f"{_name(card)} is {card['status']}, so its rule is not in force.{advice}")
        write(index, by, found, shrink=shrink)
        return [card["id"] for card in found]

    return locked(index, work)


def write(index: Index, by: Actor, found: Sequence[Json], *, shrink: bool = False) -> None:
    """Under the lock. If one rule cannot be frozen, none is."""
    plans = [(card, _wanted(index, card, found, shrink)) for card in found if card.get("rule")]
    for card, keys in plans:
        if keys != frozen.tolerated(index, card):
            violations = [{"path": path, "to": to} for path, to in sorted(keys)]
            emit(index, by, "freeze", [card["id"]], violations=violations, anchors=_watches(index, card, keys))


def _wanted(index: Index, card: Json, beside: Sequence[Json], shrink: bool) -> set[Key]:
    result = vetting.today(index, card, beside)
    if result.verdict == "missing":
        raise SidegraphError(
            f"{_name(card)} requires what is missing, and that cannot be frozen. Write the code first."
        )
    if result.disabled:
        raise SidegraphError(f"{_name(card)} cannot be frozen. {inline(result.reason, 600)}")
    new = result.evidence if result.verdict == "violated" and not shrink else ()
    return frozen.tolerated(index, card) - set(result.fixed) | {key for finding in new for key in finding.keys}


def _watches(index: Index, card: Json, keys: set[Key]) -> dict[str, Anchor | None]:
    """An anchor on each file, so that a violation stays frozen when its files move."""
    earlier = (name for name in cards.watched(index, card["id"]) if name.startswith(frozen.WATCH))
    files = sorted({end for key in keys for end in key} & index.tree.files.keys())
    watches = dict.fromkeys(earlier) | {
        frozen.WATCH + path: anchoring.anchor_at(index, Spot("file", path)) for path in files
    }
    return {f"{card['id']}:{name}": anchor for name, anchor in watches.items()}


def _name(card: Json) -> str:
    return f"{card['id']} ({inline(card['title'], 80)})"
