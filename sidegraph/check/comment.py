"""A check as Markdown that fits a comment on a pull request. The report must come from a public index."""

from collections.abc import Sequence
from typing import NamedTuple

from sidegraph.check.links import Links
from sidegraph.check.memory import Entry, Memory, named, places
from sidegraph.check.report import Report
from sidegraph.model.markdown import plain
from sidegraph.model.records import Record
from sidegraph.model.text import count
from sidegraph.recall import prose
from sidegraph.rules.result import Result

_MOST_BYTES = 62_000  # GitHub takes 65,536 characters. The rest is for the headings and what the action adds.


class _Section(NamedTuple):
    heading: str
    entries: Sequence[Entry]
    command: str
    """It prints what was left out."""

    @property
    def size(self) -> int:
        return sum(_size(entry.full) for entry in self.entries)


def markdown(report: Report, memory: Memory, links: Links) -> str:
    """Return what the change does to the memory, then the rules, then the records on the code that it changes."""
    rules = [Entry(f"- {plain(change.text())}") for change in report.changes if change.id not in memory.ids]
    rules += [_result(result) for result in report.noteworthy()]
    touched = [
        _touched(record, links, is_replaced=record["id"] in memory.replaced)
        for record in report.records
        if record["id"] not in memory.ids
    ]
    sections = [
        _Section("Problems", [Entry(f"- {plain(problem)}") for problem in report.problems], "check"),
        _Section("What it adds to the memory", memory.records, "verify --against REF"),
        _Section("Settings and existing records", memory.others, "verify --against REF"),
        _Section("Rules", rules, "check"),
        _Section(f"It changes the code of {count(len(touched), 'record')}", touched, "check --json"),
    ]
    opening = [f"### Sidegraph: {report.verdict}", memory.summary, plain(report.headline())]
    return "\n\n".join(filter(None, [*opening, *_fitted([section for section in sections if section.entries])]))


def _result(result: Result) -> Entry:
    record, state = result.record, result.state.capitalize()
    heading = f"{state}: {plain(record['title'], 160)} (`{record['id'][:8]}`)"
    lines = [f"\n##### {heading}\n"]
    lines += [f"- **Rule:** {plain(prose.rule(record), 400)}", f"- **Why:** {plain(result.why)}"]
    lines += [f"- {plain(line)}" for line in result.details()]
    return Entry("\n".join(lines), f"- {heading}")


def _touched(record: Record, links: Links, *, is_replaced: bool) -> Entry:
    brief = f"- {named(record)}" + ("" if record["status"] == "accepted" else f", {record['status']}")
    if is_replaced:
        return Entry(f"{brief}, which this branch replaces")
    details = (plain(record.get("choice", ""), 400), places(record, links, 3))
    return Entry("\n".join([brief, *(f"  - {text}" for text in details if text)]), brief)


def _fitted(sections: list[_Section]) -> list[str]:
    """Return each section's text. The long ones share the room that the short ones leave, so none hides another."""
    room, texts = _MOST_BYTES, {}
    for at, section in enumerate(sorted(sections, key=lambda section: section.size)):
        texts[section.heading] = _within(section, room // (len(sections) - at))
        room -= _size(texts[section.heading])
    return [f"#### {section.heading}\n\n{texts[section.heading]}" for section in sections]


def _within(section: _Section, room: int) -> str:
    """Return the entries in full while the others still fit in brief, and say what was shortened or left out."""
    briefs = [entry.brief or entry.full for entry in section.entries]
    spare = max(room - sum(map(_size, briefs)), 0) or room // 2
    full: list[str] = []
    short: list[str] = []
    for entry, brief in zip(section.entries, briefs, strict=True):
        if entry.full != brief and (extra := _size(entry.full) - _size(brief)) <= spare and _size(entry.full) <= room:
            full.append(entry.full)
            spare, room = spare - extra, room - _size(entry.full)
        elif _size(brief) <= room:
            (short if entry.brief else full).append(brief)
            room -= _size(brief)
    left = len(briefs) - len(full) - len(short)
    if short:
        full += ["\n**By title only, for lack of room.** `sidegraph show ID` prints one in full.\n", *short]
    if left:
        full.append(f"\n**Left out: {left:,} more.** `sidegraph {section.command}` lists them.")
    return "\n".join(full).lstrip()


def _size(text: str) -> int:
    return len(text.encode(errors="replace")) + 1
