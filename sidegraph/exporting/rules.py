"""Accepted records as a host's own path-scoped rule files, for agents that have no Sidegraph."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.exporting import common
from sidegraph.exporting.reach import EVERYWHERE, Reach
from sidegraph.exporting.rule_files import FORMATS, MARK, RuleFormat
from sidegraph.index.reader import Index
from sidegraph.model.identity import digest
from sidegraph.model.markdown import for_agents
from sidegraph.model.records import Record, is_instruction
from sidegraph.model.terms import DECISIONS
from sidegraph.model.text import inline
from sidegraph.recall import prose

# Copilot's code review reads 4,000 characters of a file. That is also within the lines that the other hosts advise.
_FILE_CHARACTERS = 4000
_FILES_A_SCOPE = 3
_LEAST_ROOM = 2800  # For the longest entry.
_HEAD = f"{MARK}\nRecorded reasons behind this code, accepted by its team:\n"


class LeftOut(NamedTuple):
    id: str
    title: str
    why: str


class Outcome(NamedTuple):
    files: list[str]
    stale: list[str]
    """The files that were missing, out of date or no longer wanted."""
    left_out: list[LeftOut]


def export_rules(index: Index, host: str, *, check: bool = False) -> Outcome:
    """Bring the host's files up to date, unless this is a `check`. A file without our mark is never touched."""
    index.make_public()
    form = FORMATS[host]
    folder = common.destination(index, None, form.folder)
    wanted, left_out = _pages(index, form)
    owned = dict(form.owned(index.workspace.root))
    for file in (folder / name for name in wanted if name not in owned):
        if file.exists() or file.is_symlink():
            raise SidegraphError(f"{inline(str(file))} lacks the mark of an export, so nothing was written. Move it.")
    stale = sorted(name for name in {*wanted, *owned} if wanted.get(name) != owned.get(name))
    if not check:
        for name in stale:
            if name in wanted:
                common.write(folder / name, wanted[name])
            else:
                (folder / name).unlink()
    return Outcome([str(folder / name) for name in wanted], [str(folder / name) for name in stale], left_out)


def _pages(index: Index, form: RuleFormat) -> tuple[dict[str, str], list[LeftOut]]:
    """Return the text of each file by name, and the records that none holds."""
    reach, left_out = Reach(index), []
    scopes: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in sorted(common.shared_records(index, ["accepted"], [*DECISIONS, "fact"]), key=common.mistakes_first):
        if is_instruction(record):
            left_out.append(_left_out(record, "it came from a file of instructions"))
        elif scope := reach.of(record):
            fits = len(form.front_matter(scope) + _HEAD) + _LEAST_ROOM <= _FILE_CHARACTERS
            for each in [scope] if fits else [(pattern,) for pattern in scope]:
                scopes[each].append(record)
        elif not record.get("supports"):  # Evidence is given under its decision.
            left_out.append(_left_out(record, "it is on no file of today"))
    pages: dict[str, str] = {}
    for scope, records in sorted(scopes.items()):
        head = form.front_matter(() if scope == EVERYWHERE else scope) + _HEAD
        parts = [head] * _FILES_A_SCOPE
        for record in records:
            entry = "\n" + "\n".join(_entry(record)) + "\n"
            at = next((at for at, part in enumerate(parts) if len(part + entry) <= _FILE_CHARACTERS), None)
            if at is None:
                left_out.append(_left_out(record, f"the files for {inline(', '.join(scope), 80)} are full"))
            else:
                parts[at] += entry
        pages |= {_name(scope, at) + form.suffix: part for at, part in enumerate(parts) if part != head}
    return pages, left_out


def _left_out(record: Record, why: str) -> LeftOut:
    return LeftOut(record["id"], inline(record["title"], 100), why)


def _name(scope: tuple[str, ...], part: int) -> str:
    """Return a name that stays while the globs do, so that two branches seldom write the same file."""
    words = "-".join(re.findall(r"[a-z0-9]+", scope[0].lower()))[-48:].lstrip("-") or "files"
    name = "everywhere" if scope == EVERYWHERE else f"{words}-{digest(scope)[:8]}"
    return f"{name}-{part + 1}" if part else name


def _entry(record: Record) -> Iterator[str]:
    yield f"- {record['kind']} {record['id'][:8]} [accepted]: {for_agents(record['title'], 300)}"
    anchors = [] if record["repo_wide"] else record["anchors"]  # An agent's anchor does not narrow it.
    details = [
        ("Choice", record.get("choice", ""), 900),
        ("Context", record.get("context", ""), 250),
        ("Rejected", record.get("rejected", ""), 300),
        ("Rule", prose.rule(record), 200),
        ("When an agent", ", or ".join(prose.moments(record)), 200),
        ("On", "; ".join(prose.place(anchor) + prose.caveat(anchor) for anchor in anchors), 300),
        ("Evidence", " ".join(fact["statement"] for fact in record["evidence"] if fact["status"] == "accepted"), 200),
    ]
    yield from (f"  {label}: {for_agents(text, limit)}" for label, text, limit in details if text)
