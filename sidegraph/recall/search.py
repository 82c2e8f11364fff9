"""How well records match free text."""

from itertools import accumulate

from sidegraph.index import text
from sidegraph.index.core import Index

_WEIGHTS = "3, 1, 2"  # Title, body, and the names of tags and anchors.
_MOST_SCORED = 1500  # Matches of a task's words.


def relevance(index: Index, query: str, *, unfinished: bool = False) -> dict[str, float]:
    """By record id, from 1 for the best match down. With `unfinished`, the last word may be only the start of one."""
    terms = text.terms(query)
    if terms and unfinished:
        terms += [f"{term}*" for term in text.terms(query.split()[-1])[-1:]]
    return _scores(index, terms, text.pairs(query))


def task_relevance(index: Index, task: str) -> dict[str, float]:
    """The same at a bounded cost: in a large store, only the task's rarest words count, which tell the most."""
    terms = text.terms(task)
    sql = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    counts = {term: index.db.value(sql, term, 2 * _MOST_SCORED) for term in terms}
    rarest = sorted(filter(counts.get, terms), key=counts.__getitem__)
    totals = accumulate(counts[term] for term in rarest)
    kept = [term for term, total in zip(rarest, totals, strict=True) if total <= _MOST_SCORED] or rarest[:1]
    return _scores(index, kept, text.pairs(task) if sum(counts.values()) < _MOST_SCORED else [])


def _scores(index: Index, terms: list[str], pairs: list[str]) -> dict[str, float]:
    """BM25 stops counting a word's repeats early, so a weight alone cannot favour titles: they are asked for again."""
    if not terms:
        return {}
    found = index.db.rows(
        f"SELECT id, bm25(words, {_WEIGHTS}) FROM words JOIN records ON number = words.rowid "
        f"WHERE words MATCH ? AND {index.visible}",
        " OR ".join([*terms, *pairs, *(f"title: {term}" for term in terms)]),
    )
    best = min((score for _, score in found), default=0)
    return {record: score / best for record, score in found}
