"""What a person is shown before a verdict: in the terminal, the browser and an agent host alike."""

from typing import NamedTuple

from sidegraph.capture.similar import near_duplicates
from sidegraph.errors import SidegraphError
from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.records import Json
from sidegraph.model.text import inline, listing
from sidegraph.recall import render
from sidegraph.recall.history import excerpt
from sidegraph.rules import vetting
from sidegraph.rules.result import Result


class Dossier(NamedTuple):
    card: Json
    code: list[str]
    """For each anchor."""
    replaces: list[Json]
    alike: list[Json]
    rule: Result | None = None
    """What its rule says about today's code."""
    refusal: str = ""
    """Why its rule cannot be accepted."""

    def text(self) -> str:
        parts = [render.whole(self.card)]
        for anchor, code in zip(self.card["anchors"][:3], self.code, strict=False):
            parts += [f"The code at {render.place(anchor)}:", listing(code)] if code else []
        parts += [self.rule.preview()] if self.rule else []
        parts += [f"It cannot be accepted: {inline(self.refusal)}"] * bool(self.refusal)
        ended = [old["id"][:8] for old in self.replaces if old.get("rule") and not self.card.get("rule")]
        parts += [f"It carries no rule, so accepting it ends the rule of {', '.join(ended)}."] * bool(ended)
        parts += [f"It would replace:\n{render.summary(old)}" for old in self.replaces]
        parts += [f"It is much like:\n{render.line(other)}" for other in self.alike]
        return "\n".join(parts)


def dossier(index: Index, card: Json) -> Dossier:
    code = [excerpt(index, anchor, 15) for anchor in card["anchors"]]
    earlier = [old for old in cards.cards(index, card["supersedes"]) if card["id"] not in old["superseded_by"]]
    found = Dossier(card, code, earlier, near_duplicates(index, card))
    return found._replace(rule=vetting.today(index, card), refusal=_refusal(index, card)) if card.get("rule") else found


def _refusal(index: Index, card: Json) -> str:
    try:
        vetting.vet(index, card)
    except SidegraphError as error:
        return str(error)
    return ""
