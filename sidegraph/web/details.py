"""One record, one file or some code, with all that the page shows of it."""

import re
from difflib import SequenceMatcher

from sidegraph.errors import NotFound
from sidegraph.index import targets
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.model.anchor import Candidate
from sidegraph.model.fields import TEXT_FIELDS, texts_of
from sidegraph.model.records import Record
from sidegraph.model.terms import WAITING
from sidegraph.recall import commits, excerpts, history
from sidegraph.recall.context import locate
from sidegraph.rules.registry import describe
from sidegraph.service import review
from sidegraph.triggers.registry import load
from sidegraph.web import lists
from sidegraph.web.colouring import colours, diff_colours
from sidegraph.web.lists import Shown

_LINES = 25
_CANDIDATE_LINES = 12
_MOST_EXCERPTS = 8


def record(index: Index, id: str) -> Shown:
    return whole(index, review.sealed(index, id))


def whole(index: Index, sealed: review.Sealed, *, with_code: bool = True) -> Shown:
    """Return a record with its anchors, its chain and its rivals, and what a verdict on it would have to weigh."""
    record = sealed.record
    chain = history.log(index, record["id"]).records if record["supersedes"] or record["superseded_by"] else []
    rivals = [other["id"] for other in chain if record["forked"] and other["forked"] and other["id"] != record["id"]]
    anchors = [{**anchor, "in_file": kind_of(anchor["kind"]).in_file} for anchor in record["anchors"]]
    for number, (shown, anchor) in enumerate(zip(anchors, record["anchors"], strict=True)):
        if not with_code:
            shown["changes"] = ""
            continue
        shown["candidates"] = [_candidate(index, each, anchor["candidates"]) for each in anchor["candidates"]]
        if number < _MOST_EXCERPTS or anchor.get("split"):
            shown |= _coloured(anchor["path"], excerpts.excerpt(index, anchor, _LINES))
        if anchor["changes"]:
            shown["diff_colours"] = diff_colours(anchor["path"], anchor["changes"])
    return _with_seal(sealed) | {
        "anchors": anchors,
        "chain": [lists.row(other) for other in chain],
        "rivals": [_with_seal(review.sealed(index, other)) | {"anchors": []} for other in rivals],
        "supports": [lists.row(other) for other in index.records.get_many(record.get("supports", ()))],
        "draft": review.as_draft(record),
        **(_for_review(index, record) if record["status"] in WAITING else {}),
    }


def section(index: Index, id: str, base: str = "") -> Shown:
    """Return the drafts that were imported from under one heading."""
    for drafts in review.sections(review.queue(index, base=base or None)):
        if (row := lists.section_row(drafts))["id"] == id:
            sealed = review.all_sealed(index, [draft["id"] for draft in drafts])
            return row | {"records": [_instruction(index, each) for each in sealed]}
    raise NotFound("No draft of that section awaits review any more.")


def text_of(index: Index, path: str) -> str | None:
    """Return the text of a file that git sees, or None if it is binary, very large or a link."""
    index.look_at([path])
    if path not in index.tree.files:
        raise NotFound(f"Git sees no file {path} in this work tree.")
    content = index.tree.read(path)
    return None if content is None or b"\0" in content else content.decode(errors="replace")


def file(index: Index, path: str) -> Shown:
    text = text_of(index, path)
    found, stretches = history.blame(index, path)
    return {
        "path": path,
        "text": text or "",
        "note": "This file is binary, very large or a link, so its text is not shown." if text is None else "",
        "stretches": stretches,
        "records": {
            record["id"]: lists.row(record) | {"gist": record.get("choice", "")[:300]} for record in found.records
        },
    }


def code(index: Index, places: list[str]) -> Shown:
    """Return the code that a suggestion would be anchored to."""
    anchors = [
        {**target._asdict(), "state": "current", "candidates": [], "in_file": target.anchor_kind.in_file}
        | _coloured(target.path, excerpts.code_at(index, target, _LINES) if number < _MOST_EXCERPTS else "")
        for number, target in enumerate(locate(index, places)[0])
    ]
    return {"anchors": anchors}


def history_of(index: Index, places: list[str]) -> Shown:
    """Return the commits that best explain some code, and notes on what history lacks."""
    index.look_at([targets.split(place).path for place in places])
    cited = commits.explaining(index, locate(index, places)[0])
    return {"history": cited.commits, "notes": cited.notes}


def _coloured(path: str, code: str) -> Shown:
    return {"code": code, "colours": colours(path, code)}


def _instruction(index: Index, sealed: review.Sealed) -> Shown:
    replaced = index.records.find(among=sealed.record["supersedes"], statuses=["accepted"])
    return _with_seal(sealed) | {"replacing": _replacing(sealed.record, replaced)}


def _replacing(draft: Record, replaced: list[Record]) -> list[Shown]:
    return [lists.row(old) | {"changes": _differences(old, draft)} for old in replaced]


def _with_seal(sealed: review.Sealed) -> Shown:
    record, result, seal = sealed
    # One verdict may name thousands of records, and an export would repeat them for each.
    events = [{name: value for name, value in event.items() if name != "records"} for event in record["events"]]
    today = lists.rule(result) if result else None
    words = {"sentence": _sentence(record), "moments": _moments(record)}
    return {**record, **words, "events": events, "seal": seal, "today": today}


def _moments(record: Record) -> list[str]:
    return [f"An agent {load(trigger).claim()}." for trigger in record.get("when", ())]


def _sentence(record: Record) -> str:
    return describe(rule) if (rule := record.get("rule")) else ""


def _for_review(index: Index, record: Record) -> Shown:
    shown = review.dossier(index, record, with_proof=False)
    return {
        "replacing": _replacing(record, shown.replaces),
        "alike": [{**texts_of(other), **lists.row(other), "sentence": _sentence(other)} for other in shown.alike],
        "refusal": shown.refusal,
    }


def _candidate(index: Index, candidate: Candidate, rivals: list[Candidate]) -> Shown:
    """Add its code, and a `target` that names it alone. Overloads share a name, so they go by their line."""
    path, symbol = candidate["path"], candidate["symbol"]
    overloaded = sum((other["path"], other["symbol"]) == (path, symbol) for other in rivals) > 1
    target = (
        f"{path}:{candidate['line']}" if overloaded and "lines" not in candidate else targets.candidate_label(candidate)
    )
    found = locate(index, [target])[0]
    code = excerpts.code_at(index, found[0], _CANDIDATE_LINES) if found else ""
    return {**candidate, "target": target, **_coloured(path, code)}


def _differences(old: Record, new: Record) -> Shown:
    """Return the words of each field of `old` that differs, in runs: kept (` `), removed (`-`) and added (`+`)."""
    before, after = _wording(old), _wording(new)
    return {name: _runs(before[name], after[name]) for name in before if before[name] not in ("", after[name])}


def _wording(record: Record) -> dict[str, str]:
    return {
        "kind": record["kind"],
        **{name: texts_of(record).get(name, "") for name in TEXT_FIELDS if name != "statement"},
        "rule": _sentence(record),
        "when": " ".join(_moments(record)),
        "paths": " ".join(record.get("paths", ())),
        "anchors": " ".join(map(targets.anchor_label, record["anchors"])),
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
