"""One record, one file or some code, with all that the page shows of it."""

import re
from difflib import SequenceMatcher

from sidegraph.capture import rewording, verdicts
from sidegraph.capture.review import dossier
from sidegraph.errors import NotFound
from sidegraph.index import cards, targets
from sidegraph.index.core import Index
from sidegraph.model.records import TEXT_FIELDS, Json
from sidegraph.model.words import digest
from sidegraph.recall import history
from sidegraph.recall.answer import checked
from sidegraph.recall.context import locate
from sidegraph.rules import vetting
from sidegraph.rules.wording import describe
from sidegraph.web import lists

_LINES = 25
_CANDIDATE_LINES = 12
_MOST_EXCERPTS = 8


def record(index: Index, id: str) -> Json:
    card = sealed(index, id)
    chain = history.log(index, card["id"]).records if card["supersedes"] or card["superseded_by"] else []
    rivals = [other for other in chain if card["forked"] and other["forked"] and other["id"] != card["id"]]
    return card | {
        "anchors": [_with_code(index, anchor) for anchor in card["anchors"][:_MOST_EXCERPTS]]
        + card["anchors"][_MOST_EXCERPTS:],
        "chain": [lists.row(other) for other in chain],
        "rivals": [sealed(index, other["id"]) for other in rivals],
        "supports": [lists.row(other) for other in cards.cards(index, card.get("supports", ()))],
        "draft": rewording.as_draft(card),
        **(_for_review(index, card) if card["status"] in verdicts.WAITING else {}),
    }


def sealed(index: Index, id: str) -> Json:
    """A record with its events and its rule's verdict. Its `seal` changes with anything that a verdict rests on."""
    card = checked(index, lambda: history.show(index, [id])).records[0]
    rule = card.get("rule") and card["status"] in ("accepted", *verdicts.WAITING) and vetting.today(index, card)
    grounds = [
        card["status"],
        card["forked"],
        [event["id"] for event in card["events"]],
        [(fact["id"], fact["status"]) for fact in card["evidence"]],
        [(anchor["state"], anchor["changes"], anchor["candidates"]) for anchor in card["anchors"]],
        sorted(key for finding in rule.evidence for key in finding.keys) if rule else [],
    ]
    for event in card["events"]:
        del event["records"]  # One verdict may name thousands, and an export would repeat them for each.
    return card | {
        "seal": digest(grounds),
        "sentence": describe(card["rule"]) if card.get("rule") else "",
        "today": lists.rule(rule) if rule else None,
    }


def file(index: Index, path: str) -> Json:
    if path not in index.glance([path]).tree.files:
        raise NotFound(f"Git sees no file {path} in this work tree.")
    found, stretches = history.blame(index, path)
    content = index.tree.read(path)
    readable = content is not None and b"\0" not in content
    return {
        "path": path,
        "text": content.decode(errors="replace") if content and readable else "",
        "note": "" if readable else "This file is binary, very large or a link, so its text is not shown.",
        "stretches": stretches,
        "records": {card["id"]: lists.row(card) | {"gist": card.get("choice", "")[:300]} for card in found.records},
    }


def code(index: Index, places: list[str]) -> Json:
    """What a suggestion would be anchored to."""
    spots = locate(index, places[:_MOST_EXCERPTS])[0]
    anchors = [spot._asdict() | {"state": "current", "candidates": []} for spot in spots]
    return {"anchors": [_with_code(index, anchor) for anchor in anchors]}


def _for_review(index: Index, card: Json) -> Json:
    shown = dossier(index, card)
    return {
        "replacing": [lists.row(old) | {"changes": _differences(old, card)} for old in shown.replaces],
        "alike": [lists.row(other) for other in shown.alike],
        "refusal": shown.refusal,
    }


def _with_code(index: Index, anchor: Json) -> Json:
    candidates = [_candidate(index, each, anchor["candidates"]) for each in anchor["candidates"]]
    return anchor | {"code": history.excerpt(index, anchor, _LINES), "candidates": candidates}


def _candidate(index: Index, candidate: Json, rivals: list[Json]) -> Json:
    """Its `target` names it alone: overloads share a name, so they go by their line."""
    path, symbol = candidate["path"], candidate["symbol"]
    overloaded = sum((other["path"], other["symbol"]) == (path, symbol) for other in rivals) > 1
    target = f"{path}:{candidate['line']}" if overloaded else targets.label(path, symbol)
    spots = [spot._asdict() | {"state": "current"} for spot in locate(index, [target])[0][:1]]
    return candidate | {"target": target, "code": "".join(history.excerpt(index, s, _CANDIDATE_LINES) for s in spots)}


def _differences(old: Json, new: Json) -> Json:
    """For each field of `old` that differs, its words in runs: kept (` `), removed (`-`) and added (`+`)."""
    before, after = _wording(old), _wording(new)
    return {name: _runs(before[name], after[name]) for name in before if before[name] not in ("", after[name])}


def _wording(card: Json) -> dict[str, str]:
    return {name: card.get(name, "") for name in ("kind", *TEXT_FIELDS) if name != "statement"} | {
        "rule": describe(card["rule"]) if card.get("rule") else "",
        "paths": " ".join(card.get("paths", ())),
        "anchors": " ".join(targets.label(anchor["path"], anchor["symbol"]) for anchor in card["anchors"]),
    }


def _runs(before: str, after: str) -> list[tuple[str, str]]:
    old, new = (re.findall(r"\S+\s*", text + " ") for text in (before, after))
    matcher = SequenceMatcher(None, old, new)
    whole = [("replace", 0, len(old), 0, len(new))]  # A few shared words would only chop up a rewrite.
    runs = []
    for tag, start, end, new_start, new_end in matcher.get_opcodes() if matcher.ratio() > 0.5 else whole:
        removed, added = "".join(old[start:end]), "".join(new[new_start:new_end])
        runs += [(" ", added)] if tag == "equal" else [("-", removed), ("+", added)]
    return [run for run in runs if run[1]]
