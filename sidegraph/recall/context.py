"""What to know before touching some code: `why`, `search`, and the same for the MCP server."""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from sidegraph.errors import NotFound, SidegraphError
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, guess, split
from sidegraph.model import paths
from sidegraph.model.choices import require_among
from sidegraph.model.records import Ranking, Record
from sidegraph.model.text import inline
from sidegraph.recall import render, select
from sidegraph.recall.answer import Answer, answer, checked
from sidegraph.recall.nearby import as_found
from sidegraph.recall.rank import CLOSENESS, FAR, INTENTS, STATE, Hit, rank, rank_words
from sidegraph.recall.relevance import Relevance, with_meaning
from sidegraph.recall.violations import Violations

BUDGET = 6000
MAX_TARGETS = 1000
_MOST_FAR = 5  # Of each sort of record that is not anchored on what was asked.
_MOST_MATCHES = 50
_WEAKEST_MATCH = 0.3
_TEXT_WEIGHT = 0.4  # Beside targets, the words of the task count for less than the code.


class Matching(NamedTuple):
    ids: list[str]
    """Best first."""
    problems: list[str]
    """Why the search by meaning was partial, or left out."""


def why(
    index: Index,
    asked: Sequence[str] = (),
    task: str = "",
    intent: str = "edit",
    budget: int = BUDGET,
    *,
    explain: bool = False,
) -> Answer:
    """Return the records that bear on some code and on a task, best first."""
    require_among("intent", [intent], list(INTENTS))
    targets, notes, problems = locate(index, asked)
    if any(target.anchor_kind.in_file for target in targets):
        notes += _ready_graph(index)

    def make() -> Answer:
        broken = Violations(index, targets)
        relevant = with_meaning(index, task, index.words.task_relevance(task))
        matches = chain(
            *(select.near(index, target) for target in targets), select.far(index, targets), broken.matches()
        )
        words = _best_matches(relevant, _TEXT_WEIGHT if targets else 1)
        hits = rank(index, matches, words, intent, beside_code=bool(targets))
        kept = _without_flood(hits)
        anchored = any(hit.match.closeness not in (*FAR, "words") for hit in kept.values())
        worded = any(hit.text for hit in kept.values())
        absent = [] if anchored or (worded and not targets) else _nothing(index, targets, "" if worded else task)

        def annotate(record: Record) -> Record:
            hit = kept[record["id"]]
            found = as_found(broken.added_to(record), hit, targets)
            return found | {"ranking": _terms(hit)} if explain else found

        return answer(
            index,
            list(kept),
            _explained if explain else render.summary,
            budget=budget,
            omitted=len(hits) - len(kept),
            notes=notes + relevant.problems + absent,
            problems=problems,
            annotate=annotate,
        )

    return checked(index, make)


def matching(index: Index, query: str, *, closed: bool = True, unfinished: bool = False) -> Matching:
    """Return the records that have some words, or their meaning. The last word may be `unfinished`."""
    relevant = with_meaning(index, query, index.words.relevance(query, unfinished=unfinished))
    return Matching([hit.id for hit in rank_words(index, relevant.scores, closed=closed)], relevant.problems)


def search(index: Index, query: str, limit: int | None = 10, *, closed: bool = False) -> Answer:
    def make() -> Answer:
        ids, problems = matching(index, query, closed=closed)
        notes = [] if ids else _nothing(index, [], query)
        return answer(index, ids, limit=limit, notes=problems + notes)

    return checked(index, make)


def locate(index: Index, asked: Sequence[str]) -> tuple[list[Target], list[str], list[str]]:
    """Return the targets that were found, a note on each guess, and a problem for each that names nothing."""
    if len(asked) > MAX_TARGETS:
        raise SidegraphError(f"That is over the limit of {MAX_TARGETS:,} targets. Ask about their folders.")
    targets, notes, problems = [], [], []
    for name in dict.fromkeys(asked):
        try:
            found, note = guess(index, name)
        except NotFound as error:
            problems.append(str(error))
            found, note = _about_to_exist(index, name), ""
        targets += found
        notes += [note] if note else []
    return targets, notes, problems


def _about_to_exist(index: Index, target: str) -> list[Target]:
    """Return the file of a target that does not exist yet, since its file's and folders' records govern it."""
    path = target.isprintable() and index.workspace.relative(split(target[:4096]).path)
    is_file = path and ("/" in path or index.files.kind_of(path) or kind_of("glob").covering(index, [path]))
    return [Target("file", path)] if path and is_file else []


def _ready_graph(index: Index) -> list[str]:
    """Build the graph, or return a note: one file's records never wait for a large repository's first graph."""
    if index.graph_would_be_slow:
        return ["Records on neighbouring code are left out until `sidegraph sync` has read the code."]
    if index.is_complete or not index.graph.built:
        index.current_graph()
    return []


def _best_matches(relevant: Relevance, weight: float) -> dict[str, float]:
    best = heapq.nlargest(_MOST_MATCHES, relevant.scores.items(), key=lambda match: (match[1], match[0]))
    return {record: score * weight for record, score in best if score >= _WEAKEST_MATCH}


def _without_flood(hits: list[Hit]) -> dict[str, Hit]:
    """Return the hits by id, with only the best few of each sort that is far from the code."""
    taken: Counter[str] = Counter()
    kept = {}
    for hit in hits:
        sort = "words" if hit.text and hit.match.closeness in FAR else hit.match.closeness
        taken[sort] += 1
        if sort not in FAR or taken[sort] <= _MOST_FAR:
            kept[hit.id] = hit
    return kept


def _nothing(index: Index, targets: Sequence[Target], words: str) -> list[str]:
    """Say why an answer is empty, and where records are."""
    if not index.records.count_by_status():
        return ["This repository has no records yet. `sidegraph add` or propose_decisions writes the first."]
    notes = [f"No record in force is anchored to {inline(', '.join(map(str, targets)), 200)}."] if targets else []
    notes += [f"No record in force has the words {inline(words, 80)!r}."] if words else []
    for folder in [*paths.ancestors(f"{targets[0].path}/" if targets else ""), ""]:
        if nearest := index.anchors.first_accepted_below(folder, 3):
            titles = {record["id"]: record["title"] for record in index.records.get_many(at.record for at in nearest)}
            places = (f"{inline(str(Target.of(at)), 100)} ({inline(titles[at.record], 60)})" for at in nearest)
            return [*notes, f"The nearest anchored records: {'; '.join(places)}."]
    return notes


def _terms(hit: Hit) -> Ranking:
    return Ranking(
        tier=hit.tier,
        through=hit.match.closeness,
        closeness=round(CLOSENESS[hit.match.closeness], 3),
        state=round(STATE[hit.match.state], 3),
        kind=round(hit.weight, 3),
        text=round(hit.text, 3),
        score=round(hit.score, 3),
    )


def _explained(record: Record) -> str:
    formula = (
        "tier {tier}, score {score} = closeness {closeness} ({through}) × state {state} × kind {kind} + text {text}"
    )
    return f"{render.summary(record)}\n  Ranking: {formula.format(**record['ranking'])}"
