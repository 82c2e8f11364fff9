"""A check as GitHub annotations and as SARIF. Others read these, so the report must come from a public index."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sidegraph import __version__
from sidegraph.check.report import Report
from sidegraph.index.kind_registry import kind_of
from sidegraph.model.paths import STORE
from sidegraph.model.text import count, inline, printable
from sidegraph.recall import render
from sidegraph.rules.findings import Finding
from sidegraph.rules.registry import describe, rule_of
from sidegraph.rules.result import Result, describe_finding

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_IN_MESSAGES, _IN_PROPERTIES = "%\r\n", "%\r\n:,"
_STORE = ("sidegraph-store", "Sidegraph's store", STORE, 1)
_LEVELS = ("error", "warning", "note")

# GitHub refuses a whole upload that is past one of its limits.
_MOST_RESULTS = 25_000  # And as many rules.
_MOST_STEPS = 1000  # It takes 10,000 for a result, and shows this many.
_LONGEST_DESCRIPTION = 1024
_MOST_PACKED_BYTES = 6_000_000  # It takes 10 MB after gzip, and indentation and Base64 add to this.


class Remark(NamedTuple):
    """One line of code, and what there is to say about it."""

    level: str
    """`error`, `warning` or `note`."""
    record: str
    title: str
    path: str
    line: int
    message: str
    finding: Finding | None = None


def github(report: Report) -> str:
    """Return the report as workflow commands. GitHub shows only ten of each level."""
    lines = [report.headline()]
    for remark in (*_remarks(report, every=False), *_touches(report)):
        place = {"file": printable(remark.path), "line": str(remark.line), "title": remark.title}
        properties = ",".join(f"{name}={_escaped(value, _IN_PROPERTIES)}" for name, value in place.items())
        level = "notice" if remark.level == "note" else remark.level
        lines.append(f"::{level} {properties}::{_escaped(remark.message, _IN_MESSAGES)}")
    return "\n".join(lines)


def sarif(report: Report) -> dict[str, object]:
    """Return the report as a log that GitHub takes. If results must be left out, the first one says how many."""
    remarks = [*_remarks(report, every=True), *_touches(report)]
    room = _MOST_RESULTS
    while True:
        log = _log(report, _fitted(remarks, room), room)
        content = json.dumps(log).encode()
        if len(content) <= _MOST_PACKED_BYTES or len(zlib.compress(content, 1)) <= _MOST_PACKED_BYTES:
            return log
        room = min(room, max(len(remarks), len(report.rules))) // 2


def _fitted(remarks: list[Remark], room: int) -> list[Remark]:
    """Return the gravest that fit. The rules take turns, so that one with many results hides no other."""
    if len(remarks) <= room:
        return remarks
    turns: Counter[str] = Counter()
    ranks = []
    for at, remark in enumerate(remarks):
        ranks.append((turns[remark.record] > 0, _LEVELS.index(remark.level), turns[remark.record], at))
        turns[remark.record] += 1
    kept = [remarks[rank[-1]] for rank in sorted(ranks)[: room - 1]]
    left = f"{count(len(remarks) - len(kept), 'more result')} did not fit. `sidegraph check --json` has them all."
    return [Remark(kept[0].level, *_STORE, left), *kept]


def _log(report: Report, remarks: list[Remark], most_rules: int) -> dict[str, object]:
    rules = {each.record: {"id": each.record, "shortDescription": {"text": each.title}} for each in remarks}
    for result in report.rules:
        rules[result.record["id"]] = {
            "id": result.record["id"],
            "shortDescription": {"text": inline(result.record["title"], 160)},
            "fullDescription": {"text": inline(describe(rule_of(result.record)), _LONGEST_DESCRIPTION)},
            "help": {"text": result.why},
        }
    driver = {"name": "Sidegraph", "version": __version__, "rules": list(rules.values())[:most_rules]}
    run = {
        "tool": {"driver": driver},
        "results": list(map(_result, remarks)),
        "properties": {"verdict": report.verdict},
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _remarks(report: Report, *, every: bool) -> Iterator[Remark]:
    yield from (Remark("error" if report.damaged else "warning", *_STORE, problem) for problem in report.problems)
    for change in report.changes:
        level = "error" if change.blocks else "note" if change.change == "added" else "warning"
        yield Remark(level, change.id, inline(change.title, 160), _stored(change.id, change.created), 1, change.text())
    for result in report.rules:
        yield from _of_rule(result, result.judgement.evidence if every else result.shown_evidence())


def _of_rule(result: Result, evidence: Sequence[Finding]) -> Iterator[Remark]:
    record_id, title = result.record["id"], inline(result.record["title"], 160)
    level, stored = "error" if result.blocks else "warning", _stored(record_id, result.record["created"])
    if result.judgement.disabled:
        yield Remark(level, record_id, title, stored, 1, f"{title}: {inline(result.judgement.reason, 600)}")
    for finding in evidence if result.verdict != "holds" else ():
        message = f"{title} is {result.verdict}: {describe_finding(finding)}. Why: {result.why}"
        yield Remark(level, record_id, title, finding.path, finding.line, message, finding)
    yield from (Remark("note", record_id, title, stored, 1, line) for line in result.upkeep())


def _touches(report: Report) -> Iterator[Remark]:
    for record in report.records:
        in_files = [anchor for anchor in record["anchors"] if kind_of(anchor["kind"]).in_file]
        for anchor in sorted(in_files, key=lambda anchor: anchor["state"] == "current")[:1]:
            title = inline(record["title"], 160)
            message = f"{render.headline(record).removeprefix('- ')}. {inline(record.get('choice', ''), 400)}".strip()
            yield Remark("note", record["id"], title, anchor["path"], anchor["line"] or 1, message)


def _stored(record: str, created: str) -> str:
    return f"{STORE}/records/{created[:7]}/constraint-{record}.json"


def _result(remark: Remark) -> dict[str, object]:
    # In SARIF a bracket may open a link, and a brace a placeholder.
    text = re.sub(r"[\[\]\\]", r"\\\g<0>", remark.message).replace("{", "{{").replace("}", "}}")
    result: dict[str, object] = {"ruleId": remark.record, "level": remark.level, "message": {"text": text}}
    chain = remark.finding.chain if remark.finding else ()
    steps = [{"location": _location(edge.path, edge.line)} for edge in (*chain[:-1][: _MOST_STEPS - 1], *chain[-1:])]
    flows = {"codeFlows": [{"threadFlows": [{"locations": steps}]}]} if len(steps) > 1 else {}
    return result | {"locations": [_location(remark.path, remark.line)]} | flows


def _location(path: str, line: int) -> dict[str, object]:
    from urllib.parse import quote

    artifact = {"uri": quote(path or ".", errors="replace"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}


def _escaped(text: str, characters: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in characters})
