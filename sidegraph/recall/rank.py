"""The one ranking: closeness × anchor state × kind, plus text relevance. An intent shifts the weights."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sidegraph.index.reader import Index
from sidegraph.model import clock
from sidegraph.model.order import parents_first
from sidegraph.recall.select import Match

CLOSENESS = {
    "violated": 3.0,  # The file breaks its rule. No other score reaches this.
    "exact": 1.0,  # The symbol, the lines or the folder that was asked about.
    "inside": 0.8,  # A member or a container of it.
    "file": 0.6,
    "sibling": 0.5,  # Another symbol of the file.
    "history": 0.4,  # It replaced a record that was here.
    "folder": 0.35,
    "domain": 0.3,
    "call": 0.2,
    "repository": 0.15,
    "import": 0.08,
    "words": 0.0,
}
FAR = ("call", "repository", "import")
_SAME_CODE = ("exact", "inside", "file", "sibling")
STATE = {"current": 1.0, "drifted": 0.9, "unchecked": 0.9, "ambiguous": 0.5, "lost": 0.4}
DRAFT_DAYS = 30
_TRUST = (1.0, 0.7, 0.7, 0.8, 0.6)  # In a search, by tier.
_DOCUMENT_TRUST = (1.0, 1.0, 1.0, 0.95, 0.9)


class Intent(NamedTuple):
    kinds: Mapping[str, float]
    rejected_options: float = 1.0
    closed: tuple[str, ...] = ()
    """The closed statuses that it shows as records of their own."""


def _kinds(*order: str) -> dict[str, float]:
    return dict(zip(order, (1.0, 0.95, 0.9, 0.75, 0.7), strict=True))


INTENTS = {
    "edit": Intent(_kinds("gotcha", "lesson", "constraint", "adr", "fact")),
    "orient": Intent(_kinds("adr", "constraint", "fact", "gotcha", "lesson")),
    "plan": Intent(_kinds("constraint", "adr", "lesson", "gotcha", "fact"), 1.3, ("rejected",)),
    "debug": Intent(_kinds("gotcha", "lesson", "fact", "constraint", "adr")),
    "explain": Intent(
        _kinds("adr", "lesson", "constraint", "fact", "gotcha"), 1.1, ("superseded", "retired", "rejected")
    ),
}


class Hit(NamedTuple):
    id: str
    kind: str
    status: str
    scope: str
    match: Match
    weight: float
    """What its kind counts for under the intent."""
    text: float
    """How well its words match."""
    created: str
    imported: bool
    beside_code: bool = False
    """Whether some code was asked about, so that a match of words alone comes after the records on that code."""

    @property
    def score(self) -> float:
        return _strength(self.match) * self.weight + self.text

    @property
    def tier(self) -> int:
        """Return what outranks any score: 0 to 4 for project records, private notes, far ones, drafts, closed ones."""
        if self.status != "accepted":
            return 3 if self.status in ("proposed", "contested") else 4
        is_far = self.match.closeness in (*FAR, "words") and (self.beside_code or not self.text)
        return 2 if is_far else int(self.scope != "project")

    @property
    def trust(self) -> float:
        """What its match of words counts for in a search."""
        return (_DOCUMENT_TRUST if self.imported else _TRUST)[self.tier]


def rank(
    index: Index, matches: Iterable[Match], text: Mapping[str, float], intent: str = "edit", *, beside_code: bool = True
) -> list[Hit]:
    """Return the records that bear on some code, best first. Leave out old drafts, domains and closed records."""
    rules, oldest = INTENTS[intent], clock.now(DRAFT_DAYS * clock.DAY)
    shown = ("accepted", "contested", *rules.closed)
    hits = [
        hit._replace(beside_code=beside_code)
        for hit in _hits(index, matches, text, rules)
        if hit.kind != "domain" and (hit.status in shown or (hit.status == "proposed" and hit.created > oldest))
    ]
    return sorted(hits, key=lambda hit: (hit.tier, -hit.score))


def rank_words(index: Index, text: Mapping[str, float], *, closed: bool = False) -> list[Hit]:
    """Rank for a search, where a far better match may outrank a more trusted one.

    An imported document is always found, in its latest version: a superseded one comes after its successors.
    """
    found = _hits(index, (), text, INTENTS["edit"])
    history = index.records.get_many([hit.id for hit in found if hit.imported and hit.status == "superseded"])
    successors = index.records.get_many({other for record in history for other in record["superseded_by"]})
    outdated = {old for record in successors if record["origin"] for old in record["origin"].get("replaces", ())}
    kept = [hit for hit in found if closed or hit.tier < 4 or (hit.imported and hit.id not in outdated)]
    return sorted(kept, key=lambda hit: (-hit.text * hit.trust, hit.status == "superseded"))


def _hits(index: Index, matches: Iterable[Match], text: Mapping[str, float], intent: Intent) -> list[Hit]:
    """Return the hits, newest first. Words that match a superseded record also find its successors.

    A successor's reach is its own. It is only mentioned, as history, on the very code of a record that it replaced.
    """
    best = {record: Match(record, "words") for record in text}
    relevance = dict(text)
    for match in matches:
        _keep_better(best, match)
    for record, ends in _chain_ends(index, index.records.ids(among=best, statuses=["superseded"])).items():
        old = best[record]
        is_history = old.closeness in _SAME_CODE and _was_replaced(index, record)
        for successor in ends:
            if is_history:
                _keep_better(best, Match(successor, "history", old.state, old.by_agent))
            if record in relevance:
                _keep_better(best, Match(successor, "words"))
                relevance[successor] = max(relevance.get(successor, 0), relevance[record])
    hits = []
    for record, kind, status, scope, has_rejected_options, created, imported in index.records.summaries(best):
        weight = intent.kinds.get(kind, 0) * (intent.rejected_options if has_rejected_options else 1)
        hits.append(Hit(record, kind, status, scope, best[record], weight, relevance.get(record, 0), created, imported))
    return hits


def _chain_ends(index: Index, records: list[str]) -> dict[str, list[str]]:
    """Return the last successors of each record. Every match is read once, however many of them share it."""
    later: dict[str, list[str]] = {}
    pending = set(records)
    while pending:
        found = {record["id"]: record["superseded_by"] for record in index.records.get_many(pending)}
        later |= found
        pending = {other for successors in found.values() for other in successors if other not in later}
    ends: dict[str, set[str]] = {}
    for record_id in parents_first(later):
        ends[record_id] = (
            {end for other in later[record_id] for end in ends.get(other, ())} if later[record_id] else {record_id}
        )
    return {record_id: sorted(ends[record_id] - {record_id}) for record_id in records}


def _was_replaced(index: Index, record: str) -> bool:
    """Tell whether another record took its place, and not just a new wording that may have dropped an anchor."""
    successors = index.records.get_many(index.records.get(record)["superseded_by"])
    return any(old["id"] == record for successor in successors for old in successor["replaces"])


def _keep_better(best: dict[str, Match], match: Match) -> None:
    known = best.setdefault(match.record, match)
    if (_strength(match), not match.by_agent) > (_strength(known), not known.by_agent):
        best[match.record] = match


def _strength(match: Match) -> float:
    return CLOSENESS[match.closeness] * STATE[match.state]
