"""Records as a bundle in the Open Knowledge Format, version 0.2."""

import json
import re
from collections import defaultdict
from pathlib import Path

from sidegraph.errors import SidegraphError
from sidegraph.exporting import common
from sidegraph.exporting.common import Exported, with_front_matter
from sidegraph.importing.documents.markup import inert
from sidegraph.index.masking import masked
from sidegraph.index.reader import Index
from sidegraph.model.fields import texts_of
from sidegraph.model.records import Actor, Record
from sidegraph.model.state import RecordState
from sidegraph.model.text import inline, quoted

FOLDER = "okf"
MARK = "<!-- Written by `sidegraph export okf`. -->"
_TYPES = {
    "adr": "Decision",
    "lesson": "Lesson",
    "constraint": "Constraint",
    "gotcha": "Gotcha",
    "fact": "Fact",
    "domain": "Domain",
}
_LIFECYCLE = {"accepted": "stable", "proposed": "draft", "contested": "draft"}
_SECTIONS = ("statement", "summary", "context", "choice", "rejected", "consequences", "source")
_ENTRIES = {"accept": "Acceptance", "reject": "Rejection", "retire": "Deprecation", "undo": "Undo"}


def export_okf(index: Index, given: str | None = None) -> Exported:
    folder = common.destination(index, given, FOLDER)
    if any(folder.glob("[!.]*")) and not is_bundle(folder):
        raise SidegraphError(f"{inline(str(folder))} holds other files. Name an empty or a new folder.")
    found = masked(common.shared_records(index, own=True))
    states = index.records.states([record["id"] for record in found])
    pages = {"index.md": _index(found), "log.md": _log(found, states)}
    pages |= {_path(record): _concept(index, record, states[record["id"]]) for record in found}
    for path, text in pages.items():
        common.write(folder / path, text)
    for file in (file for name in _TYPES.values() for file in folder.glob(f"{name.lower()}s/{'[0-9a-f]' * 16}.md")):
        if file.relative_to(folder).as_posix() not in pages and not file.parent.is_symlink():  # Its record is gone.
            file.unlink()
    return Exported([str(folder / path) for path in pages], [])


def is_bundle(folder: Path) -> bool:
    listing = folder / "index.md"
    return listing.is_file() and MARK.encode() in listing.read_bytes().splitlines()


def _concept(index: Index, record: Record, state: RecordState) -> str:
    accepts = state.log.heads("accept") if record["status"] == "accepted" else []
    front = {
        "type": _TYPES[record["kind"]],
        "title": inline(record["title"]),
        "description": _description(record),
        "tags": record["tags"],
        "status": _LIFECYCLE.get(record["status"], "deprecated"),
        "generated": record["author"] and {"by": _actor(record["author"]), "at": record["created"]},
        "verified": [{"by": _actor(each["by"]), "at": each["at"]} for each in accepts],
        "sources": record["origin"] and [{"resource": f"the repository's file {record['origin']['path']}"}],
        "sidegraph": {"id": record["id"], "status": record["status"], "date": record["date"]},
    }
    texts = texts_of(record)
    parts = [f"# {name.title()}\n\n{quoted(texts[name], '> ')}" for name in _SECTIONS if texts.get(name)]
    lists = {
        "Rule": [inline(json.dumps(record["rule"]))] if record.get("rule") else [],
        "When": [inline(json.dumps(trigger)) for trigger in record.get("when", ())],
        "Code": [inline(target) for target in [*common.targets_of(record), *record.get("paths", ())]],
        "Supersedes": _links(index, record["supersedes"]),
        "Superseded by": _links(index, record["superseded_by"]),
        "Supports": _links(index, record.get("supports", [])),
        "Evidence": _links(index, [fact["id"] for fact in record["evidence"]]),
    }
    parts += [f"# {name}\n\n" + "\n".join(f"* {item}" for item in items) for name, items in lists.items() if items]
    return with_front_matter(front, inert("\n\n".join(parts)) + "\n")


def _index(found: list[Record]) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for record in found:
        heading = f"{_TYPES[record['kind']]}s" if record["status"] == "accepted" else "Not in force"
        groups[heading].append(f"* {_link(record, root='')} - {_description(record)}")
    sections = [f"# {heading}\n\n" + "\n".join(groups[heading]) for heading in sorted(groups)]
    return with_front_matter({"okf_version": "0.2"}, "\n\n".join([*map(inert, sections), MARK]) + "\n")


def _log(found: list[Record], states: dict[str, RecordState]) -> str:
    days: dict[str, list[str]] = defaultdict(list)
    for record in (record for record in found if record["date"]):
        days[record["date"]].append(f"* **Creation**: {_link(record)}")
        for each in states[record["id"]].log.ordered():
            reason = f": {inline(masked(each['reason'], field='reason'), 300)}" if each.get("reason") else ""
            if "at" in each:
                entry = f"**{_ENTRIES.get(each['verb'], 'Update')}**: {_link(record)}, by {_actor(each['by'])}{reason}"
                days[each["at"][:10]].append(f"* {entry}")
    sections = [f"## {day}\n" + "\n".join(reversed(days[day])) for day in sorted(days, reverse=True)]
    return inert("\n\n".join(["# Update Log", *sections])) + "\n"


def _links(index: Index, ids: list[str]) -> list[str]:
    own = (record for record in index.records.get_many(ids) if "included_from" not in record)
    return [_link(masked(record)) for record in own if record["scope"] == "project"]


def _link(record: Record, root: str = "/") -> str:
    title = re.sub(r"[\\\[\]]", r"\\\g<0>", inline(record["title"], 200))
    return f"[{title}]({root}{_path(record)})"


def _path(record: Record) -> str:
    return f"{_TYPES[record['kind']].lower()}s/{record['id']}.md"


def _description(record: Record) -> str:
    text = record.get("choice") or record.get("summary") or record["title"]
    return inline(re.split(r"(?<=\.)\s", text)[0], 200)


def _actor(who: Actor) -> str:
    name = inline(who["name"]) or "unknown"
    return {"person": f"human:{name}", "agent": f"{name}/unknown"}.get(who["kind"], f"process:{who['kind']}")
