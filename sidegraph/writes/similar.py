"""Records that nearly say the same."""

import re
from functools import lru_cache

from sidegraph.index.reader import Index
from sidegraph.index.words import terms
from sidegraph.model.records import Record
from sidegraph.model.terms import OPEN

_CANDIDATES = 8
_ENOUGH = 0.5


def near_duplicates(index: Index, record: Record) -> list[Record]:
    """Return the open records that share most of this one's words, likest first."""
    others = index.records.find(among=index.words.similar_titles(record["title"], _CANDIDATES))
    scored = [
        (likeness(claim(record), claim(other)), other)
        for other in others
        if other["status"] in OPEN and other["id"] not in (record["id"], *record["supersedes"])
    ]
    return [other for score, other in sorted(scored, key=lambda pair: -pair[0]) if score >= _ENOUGH]


def claim(record: Record) -> set[str]:
    return stems(f"{record['title']} {record.get('choice', '')[:1000]}")


def stems(words: str) -> set[str]:
    return set(map(_stem, terms(words)))


def likeness(one: set[str], other: set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0


@lru_cache(maxsize=10_000)
def _stem(term: str) -> str:
    return re.sub(r"(?<=\w{3})(ing|ies|ed|es|s|e|y)$", "", term.strip('"'))
