"""New drafts made from existing records: an edit, and a private note's promotion."""

from sidegraph.capture import drafts
from sidegraph.capture.propose import Outcome, propose
from sidegraph.errors import SidegraphError
from sidegraph.index import cards, targets
from sidegraph.index.core import Index
from sidegraph.model.anchor import LIVE
from sidegraph.model.records import Actor, Json


def as_draft(card: Json) -> Json:
    """The part of a record that can be edited."""
    draft = {name: card[name] or "" for name in drafts.fields(card["kind"]) if name != "supersedes"}
    live = (anchor for anchor in card["anchors"] if anchor["state"] in LIVE)
    draft["anchors"] = list(dict.fromkeys(targets.label(a["path"], a["symbol"], a["kind"]) for a in live))
    return draft | {"tags": card["tags"]} | ({"rule": card["rule"]} if card.get("rule") else {})


def edit(index: Index, by: Actor, prefix: str, changes: Json, *, hold: bool = False) -> Outcome:
    """Write a reworded successor. An edited draft leaves the queue at once, and its successor stays a draft."""
    card = cards.card(index, prefix)
    before = drafts.checked(as_draft(card)) if card["author"] else {}
    after = drafts.checked(before | changes)
    if after == before:
        raise SidegraphError("Nothing was changed, so nothing was written.")
    if after.get("anchors") == before.get("anchors"):
        after.pop("anchors", None)
    elif "anchors" not in after:
        after["anchors"] = ["."]
    waiting = card["status"] == "proposed"
    after["supersedes"] = [
        card["id"],
        *(
            old["id"]
            for old in cards.cards(index, card["supersedes"] if waiting else ())
            if card["id"] not in old["superseded_by"]
        ),
    ]
    return propose(index, by, [after], hold=hold or waiting, scope=card["scope"], rewords=card["id"]).or_raise()


def promote(index: Index, by: Actor, prefix: str) -> Outcome:
    """Copy a private note into the project, as a draft."""
    card = cards.card(index, prefix)
    if card["scope"] == "project":
        raise SidegraphError(f"{card['id']} is already in the project.")
    if by["kind"] == "agent" and card["scope"] != "session":
        raise SidegraphError("Only a person can put a personal or global note into the project's files.")
    draft = as_draft(card)
    supported = cards.cards(index, draft.get("supports") or ())
    draft["supports"] = [other["id"] for other in supported if other["scope"] == "project"]
    return propose(index, by, [draft], hold=True).or_raise()
