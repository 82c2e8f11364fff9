"""The one evaluator. A rule is in force exactly while its decision is."""

from collections.abc import Iterable, Sequence

from sidegraph.index.reader import Index
from sidegraph.model.records import Content, Record
from sidegraph.rules.code import Codebase
from sidegraph.rules.findings import Judgement, uncheckable
from sidegraph.rules.frozen import tolerated
from sidegraph.rules.registry import Unknown, load, rule_of
from sidegraph.rules.result import Result


def results(index: Index) -> list[Result]:
    """Judge every rule in force, on the work tree."""
    found = index.records.rules_in_force(contested=True)
    prepare(index, found)
    return judge_all(Codebase(index), found)


def prepare(index: Index, records: Iterable[Content]) -> None:
    """Bring the graph up to date, if one of these records' rules reads it."""
    if any(load(rule_of(record)).reads_graph for record in records):
        index.current_graph()
    elif not index.is_complete:
        index.indexer.refresh_all()


def judge_all(code: Codebase, records: Sequence[Record]) -> list[Result]:
    if patterns := [pattern for record in records for pattern in load(rule_of(record)).patterns()]:
        code.scanner.scan(patterns)
    return [judge(code, record) for record in records]


def judge(code: Codebase, record: Record) -> Result:
    """Return the verdict of a record's rule. The record may be a draft."""
    return Result(record, _judgement(code, record))


def _judgement(code: Codebase, record: Record) -> Judgement:
    rule = load(rule_of(record))
    if record.get("status") == "contested":
        reason = "Its verdicts conflict, so it is untrusted until a person rules again with `sidegraph ratify`."
        return Judgement("unprovable", reason, disabled=True)
    if isinstance(rule, Unknown):
        return Judgement("unprovable", rule.reason(), disabled=True)
    watched = code.index.anchors.watched(record["id"])
    judgement = rule.judge(code, watched, tolerated(code.index, record))
    if not (empty := "; ".join(rule.empty_zones(code, watched))):
        return judgement
    if judgement.verdict == "violated":
        return judgement._replace(reason=f"{judgement.reason} {uncheckable(empty)}", disabled=True)
    return Judgement("unprovable", uncheckable(empty), frozen=judgement.frozen, disabled=True)
