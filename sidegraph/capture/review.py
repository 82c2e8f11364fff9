"""What a person is shown before a verdict: in the terminal, the browser and an agent host alike."""

from typing import NamedTuple

from sidegraph.capture.similar import near_duplicates
from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.records import Json
from sidegraph.model.text import quoted
from sidegraph.recall import render
from sidegraph.recall.history import excerpt


class Dossier(NamedTuple):
    card: Json
    code: list[str]
    """For each anchor."""
    replaces: list[Json]
    alike: list[Json]

    def text(self) -> str:
        parts = [render.whole(self.card)]
        for anchor, code in zip(self.card["anchors"][:3], self.code, strict=False):
            parts += [f"The code at {render.place(anchor)}:", quoted(code)] if code else []
        parts += [f"It would replace:\n{render.summary(old)}" for old in self.replaces]
        parts += [f"It is much like:\n{render.line(other)}" for other in self.alike]
        return "\n".join(parts)


def dossier(index: Index, card: Json) -> Dossier:
    code = [excerpt(index, anchor, 15) for anchor in card["anchors"]]
    earlier = [old for old in cards.cards(index, card["supersedes"]) if card["id"] not in old["superseded_by"]]
    return Dossier(card, code, earlier, near_duplicates(index, card))
