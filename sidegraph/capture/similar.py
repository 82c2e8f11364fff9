"""Records that nearly say the same."""

import json
import re
from functools import lru_cache

from sidegraph.index import cards, text
from sidegraph.index.core import Index
from sidegraph.index.tables import AMONG
from sidegraph.model.records import OPEN, Json

_CANDIDATES = 8
_ENOUGH = 0.5


def near_duplicates(index: Index, card: Json) -> list[Json]:
    """Open records that share most of this one's words, likest first."""
    terms = text.terms(card["title"])
    sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words) LIMIT ?"
    numbers = index.db.column(sql, f"title: ({' OR '.join(terms)})", _CANDIDATES) if terms else []
    others = cards.cards(index, cards.select(index, f"number {AMONG}", json.dumps(numbers)))
    scored = [
        (likeness(claim(card), claim(other)), other)
        for other in others
        if other["status"] in OPEN and other["id"] not in (card["id"], *card["supersedes"])
    ]
    return [other for score, other in sorted(scored, key=lambda pair: -pair[0]) if score >= _ENOUGH]


def claim(card: Json) -> set[str]:
    return stems(f"{card['title']} {card.get('choice', '')[:1000]}")


def stems(words: str) -> set[str]:
    return set(map(_stem, text.terms(words)))


def likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 0


@lru_cache(maxsize=10_000)
def _stem(term: str) -> str:
    return re.sub(r"(?<=\w{3})(ing|ies|ed|es|s|e|y)$", "", term.strip('"'))
