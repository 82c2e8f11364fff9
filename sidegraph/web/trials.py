"""What triggers, rules and wide anchors match. That can take seconds, so the page asks once it has shown the words."""

from typing import cast

from sidegraph import stats
from sidegraph.errors import SidegraphError
from sidegraph.index import targets
from sidegraph.index.reader import Index
from sidegraph.model.records import Json, Record
from sidegraph.recall.context import locate
from sidegraph.rules import registry, vetting
from sidegraph.rules.proof import deadline
from sidegraph.rules.registry import describe
from sidegraph.rules.replay import Replayer
from sidegraph.triggers.kind import TriggerKind
from sidegraph.triggers.registry import load
from sidegraph.triggers.vetting import proven
from sidegraph.web import lists
from sidegraph.web.lists import Shown

_UNSTORED = "0" * 16


def proof(index: Index, id: str, limit: int = lists.PLACES) -> Shown:
    """Return a record's matches and replay, and what became of the calls that it held back."""
    record = index.records.get(id)
    counted = stats.warnings(index, list(index.records.states([record["id"]]).values()))
    return _proof(index, record, limit) | {"denials": next(iter(counted), None)}


def trial(index: Index, draft: Json, limit: int = lists.PLACES) -> Shown:
    """Return what the triggers and the rule of an unwritten draft would match. Raise what would refuse them."""
    when, anchors = draft.get("when") or [], draft.get("anchors") or []
    if not isinstance(when, list) or not isinstance(anchors, list):
        raise SidegraphError("A draft's `when` and `anchors` are lists.")
    paths = [target.path for target in locate(index, list(map(str, anchors)))[0]]
    triggers = [proven(index, trigger, paths) for trigger in when]
    record = cast(Record, {"id": _UNSTORED, "kind": "constraint", "title": "this draft", "when": triggers})
    if not draft.get("rule"):
        return _proof(index, record, limit)
    replaced = index.records.get_many(map(str, draft.get("supersedes") or ()))
    record["supersedes"] = [old["id"] for old in replaced]
    rule, followed = registry.load(vetting.checked(draft["rule"])).pinned(index, record["supersedes"])
    record["rule"] = rule
    if followed:  # They were found, but are followed only once the rule is stored.
        return _proof(index, record | {"rule": None}, limit) | {"sentence": describe(rule)}
    vetting.vet(index, record)
    today = lists.rule(vetting.today(index, record), limit)
    return _proof(index, record, limit) | {"sentence": describe(rule), "today": today}


def coverage(index: Index, target: str, limit: int = lists.PLACES) -> Shown:
    """Return the files that a glob or a package covers today."""
    found = targets.exact(index, target)[0]
    paths = [path for listed in found.anchor_kind.describe(index, found).values() for path in listed]
    return lists.first([{"path": path} for path in paths], limit)


def _proof(index: Index, record: Record, limit: int) -> Shown:
    triggers = [_matches(index, load(trigger), limit) for trigger in record.get("when", ())]
    if not (replayer := Replayer(index, record)).is_possible:
        return {"triggers": triggers, "replay": None}
    replay = replayer.run(deadline=deadline())
    sums = {"commits": replay.commits, "spoken": len({each.commit for each in replay.fired})}
    fired = lists.first([each._asdict() for each in replay.fired], limit)
    return {"triggers": triggers, "replay": sums | fired | {"cut_short": replay.cut_short}}


def _matches(index: Index, trigger: TriggerKind, limit: int) -> Shown:
    found = trigger.today(index)
    rows = [each._replace(text=each.text[:160])._asdict() for each in found or ()]
    return {"claim": trigger.claim(), "today": None if found is None else lists.first(rows, limit)}
