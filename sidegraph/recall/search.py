"""How well records match free text."""

from sidegraph.index import text
from sidegraph.index.core import Index

_WEIGHTS = "3, 1, 2"  # Title, body, and the names of tags and anchors.


def relevance(index: Index, query: str, *, unfinished: bool = False) -> dict[str, float]:
    """By record id, from 1 for the best match down. With `unfinished`, the last word may be only the start of one.

    BM25 stops counting a word's repeats early, so a weight alone cannot favour titles: they are asked for again.
    """
    terms = text.terms(query)
    if not terms:
        return {}
    terms += [f"{term}*" for term in text.terms(query.split()[-1])[-1:] if unfinished]
    found = index.db.rows(
        f"SELECT id, bm25(words, {_WEIGHTS}) FROM words JOIN records ON number = words.rowid "
        f"WHERE words MATCH ? AND {index.visible}",
        " OR ".join([*terms, *text.pairs(query), *(f"title: {term}" for term in terms)]),
    )
    best = min((score for _, score in found), default=0)
    return {record: score / best for record, score in found}
