"""A check as Markdown for a pull request, as GitHub annotations, and as SARIF. Others read these, so
they hold no private note."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sidegraph import __version__
from sidegraph.health.check import MOST_RECORDS, Report
from sidegraph.index.core import STORE
from sidegraph.model.records import Json
from sidegraph.model.text import count, inline, printable
from sidegraph.recall import render
from sidegraph.rules.result import Result, complaint
from sidegraph.rules.sight import Finding
from sidegraph.rules.wording import describe

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_IN_MESSAGES, _IN_PROPERTIES = "%\r\n", "%\r\n:,"
_STORE = ("sidegraph-store", "Sidegraph's store", STORE, 1)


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


def markdown(report: Report) -> str:
    lines = [f"### Sidegraph: {report.verdict}", "", _plain(report.headline())]
    lines += [f"\n> **Problem:** {_plain(problem)}" for problem in report.problems]
    lines += [f"\n> **Rules:** {_plain(change.text())}" for change in report.changes]
    for result in report.noteworthy():
        card, state = result.card, result.verdict.capitalize() + ", blocking" * result.blocks
        lines += ["", f"#### {state}: {_plain(inline(card['title'], 160))} (`{card['id'][:8]}`)", ""]
        lines += [f"- **Rule:** {_plain(inline(describe(card['rule']), 400))}", f"- **Why:** {_plain(result.why)}"]
        lines += [f"- {_plain(line)}" for line in result.details()]
    return "\n".join([*lines, *_listed(_shared(report))])


def github(report: Report) -> str:
    """Workflow commands. GitHub shows only ten of each level."""
    lines = [report.headline()]
    for remark in (*_remarks(report, every=False), *_touches(report)):
        place = {"file": printable(remark.path), "line": str(remark.line), "title": remark.title}
        properties = ",".join(f"{name}={_escaped(value, _IN_PROPERTIES)}" for name, value in place.items())
        level = "notice" if remark.level == "note" else remark.level
        lines.append(f"::{level} {properties}::{_escaped(remark.message, _IN_MESSAGES)}")
    return "\n".join(lines)


def sarif(report: Report) -> Json:
    remarks = [*_remarks(report, every=True), *_touches(report)]
    rules = {each.record: {"id": each.record, "shortDescription": {"text": each.title}} for each in remarks}
    for result in report.rules:
        rules[result.card["id"]] = {
            "id": result.card["id"],
            "shortDescription": {"text": inline(result.card["title"], 160)},
            "fullDescription": {"text": describe(result.card["rule"])},
            "help": {"text": result.why},
        }
    driver = {"name": "Sidegraph", "version": __version__, "rules": list(rules.values())}
    run = {
        "tool": {"driver": driver},
        "results": list(map(_result, remarks)),
        "properties": {"verdict": report.verdict},
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _shared(report: Report) -> list[Json]:
    return [card for card in report.records if card["scope"] == "project"]


def _listed(records: list[Json]) -> Iterator[str]:
    if records:
        yield f"\n#### The change touches {count(len(records), 'record')}\n"
    for card in records[:MOST_RECORDS]:
        state = "" if card["status"] == "accepted" else f", {card['status']}"
        places = "; ".join(map(render.place, card["anchors"][:3]))
        yield f"- **{_plain(inline(card['title'], 160))}** ({card['kind']} `{card['id'][:8]}`{state})"
        yield from (f"  - {_plain(text)}" for text in (inline(card.get("choice", ""), 400), places) if text)
    if len(records) > MOST_RECORDS:
        yield f"- And {len(records) - MOST_RECORDS:,} more."


def _remarks(report: Report, *, every: bool) -> Iterator[Remark]:
    yield from (Remark("error" if report.damaged else "warning", *_STORE, problem) for problem in report.problems)
    for change in report.changes:
        level = "error" if change.blocks else "note" if change.change == "added" else "warning"
        yield Remark(level, change.id, inline(change.title, 160), _stored(change.id, change.created), 1, change.text())
    for result in report.rules:
        yield from _of_rule(result, result.evidence if every else result.telling())


def _of_rule(result: Result, evidence: Sequence[Finding]) -> Iterator[Remark]:
    level, subject = "error" if result.blocks else "warning", (result.card["id"], inline(result.card["title"], 160))
    stored = _stored(result.card["id"], result.card["created"])
    if result.disabled:
        yield Remark(level, *subject, stored, 1, f"{subject[1]}: {inline(result.reason, 600)}")
    for finding in evidence if result.verdict != "holds" else ():
        message = f"{subject[1]} is {result.verdict}: {complaint(finding)}. Why: {result.why}"
        yield Remark(level, *subject, finding.path, finding.line, message, finding)
    yield from (Remark("note", *subject, stored, 1, line) for line in result.upkeep())


def _touches(report: Report) -> Iterator[Remark]:
    for card in _shared(report):
        in_files = [anchor for anchor in card["anchors"] if anchor["kind"] not in ("folder", "domain")]
        for anchor in sorted(in_files, key=lambda anchor: anchor["state"] == "current")[:1]:
            message = f"{render.headline(card).removeprefix('- ')}. {inline(card.get('choice', ''), 400)}".strip()
            yield Remark("note", card["id"], inline(card["title"], 160), anchor["path"], anchor["line"] or 1, message)


def _stored(record: str, created: str) -> str:
    return f"{STORE}/records/{created[:7]}/constraint-{record}.json"


def _result(remark: Remark) -> Json:
    # In SARIF a bracket may open a link, and a brace a placeholder.
    text = re.sub(r"[\[\]\\]", r"\\\g<0>", remark.message).replace("{", "{{").replace("}", "}}")
    result = {"ruleId": remark.record, "level": remark.level, "message": {"text": text}}
    steps = [{"location": _location(hop.path, hop.line)} for hop in (remark.finding.chain if remark.finding else ())]
    flows = {"codeFlows": [{"threadFlows": [{"locations": steps}]}]} if len(steps) > 1 else {}
    return result | {"locations": [_location(remark.path, remark.line)]} | flows


def _location(path: str, line: int) -> Json:
    from urllib.parse import quote

    artifact = {"uri": quote(path or ".", errors="replace"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}


def _plain(text: str) -> str:
    """It cannot format, link or mention anyone."""
    return re.sub(r"[\\`*_\[\]<>#|~&!$]|(?<=:)/|(?<=www)\.", r"\\\g<0>", text).replace("@", "@&#8203;")


def _escaped(text: str, characters: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in characters})
