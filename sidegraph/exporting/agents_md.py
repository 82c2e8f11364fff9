"""A short block of known mistakes and constraints, kept in AGENTS.md for agents that have no other way to them."""

import re
from itertools import zip_longest
from pathlib import Path

from sidegraph.errors import SidegraphError
from sidegraph.exporting import common
from sidegraph.importing.instructions.files import EXPORT_BEGIN, EXPORT_END
from sidegraph.index.reader import Index
from sidegraph.model.markdown import for_agents
from sidegraph.model.records import Record, is_instruction
from sidegraph.model.terms import MISTAKES
from sidegraph.model.text import count, inline
from sidegraph.recall import prose

FILE = "AGENTS.md"
BUDGET = 6000
_TITLE, _CHOICE, _SCOPE = 120, 200, 160
_FOR_PROSE = re.compile(r"(?i).*\.(?:md|mdc|mdx|markdown|txt)|\.\w*(?:rules|hints)")
_HEAD = (
    "## Known mistakes and constraints\n\n"
    "From `sidegraph export agents-md`. Run `sidegraph why PATH` before you change code.\n"
)


def update_agents_md(index: Index, given: str | None = None, *, check: bool = False) -> tuple[Path, bool]:
    """Write the block, unless this is a `check`. Return the file, and whether it was up to date."""
    file = common.destination(index, given, FILE)
    try:
        old = file.read_bytes().decode() if file.exists() else ""
    except UnicodeDecodeError:
        raise SidegraphError(f"{inline(str(file))} is not UTF-8 text. Save it as UTF-8.") from None
    if old.strip() and not (_FOR_PROSE.fullmatch(file.name) or has_block(file)):
        raise SidegraphError(f"{inline(str(file))} is not named as Markdown or as an agent's rules. Name another file.")
    records = [record for record in common.shared_records(index, ["accepted"], MISTAKES) if not is_instruction(record)]
    index.make_public()
    new = _with_block(old, _block(index, records), file)
    if new != old and not check:
        common.write(file, new)
    return file, new == old


def has_block(file: Path) -> bool:
    return bool(_marks(file.read_text(encoding="utf-8", errors="replace")))


def _marks(text: str) -> list[re.Match[str]]:
    return list(re.finditer(f"(?m)(?:^|(?<=\ufeff))(?:{EXPORT_BEGIN}|{EXPORT_END})(?=[ \t\r]*$)", text))


def _block(index: Index, records: list[Record]) -> str:
    """Return the block. The kinds take turns at the room, so that many of one do not push out the others.

    Masking takes time, so only a record that may still fit is read again from the public index.
    """
    ordered = sorted(records, key=common.mistakes_first)
    by_kind = [[record for record in ordered if record["kind"] == kind] for kind in MISTAKES]
    kept, room = {}, BUDGET
    for record in (record for turn in zip_longest(*by_kind) for record in turn if record):
        paths = "".join(anchor["path"] for anchor in record["anchors"])
        may_fit = len(record["title"][:_TITLE] + record["choice"][:_CHOICE] + paths[:_SCOPE]) < room
        if may_fit and len(line := _line(index.records.get(record["id"]))) < room:
            kept[record["id"]] = line
            room -= len(line) + 1
    lines = [kept[record["id"]] for record in ordered if record["id"] in kept]
    for kind, found in zip(MISTAKES, by_kind, strict=True):
        if left := sum(record["id"] not in kept for record in found):
            lines.append(f"- And {count(left, f'more {kind}')}: `sidegraph list --kind {kind}`.")
    return "\n".join([EXPORT_BEGIN, _HEAD, *(lines or ["None is recorded yet."]), EXPORT_END])


def _line(record: Record) -> str:
    scope = [] if record["repo_wide"] else [prose.place(anchor) for anchor in record["anchors"]]
    scope += [f"when an agent {moment}" for moment in prose.moments(record)]
    where = f" ({for_agents('; '.join(scope), _SCOPE)})" if scope else ""
    return f"- {for_agents(record['title'], _TITLE)}: {for_agents(record['choice'], _CHOICE)}{where}"


def _with_block(text: str, block: str, file: Path) -> str:
    line_end = "\r\n" if "\r\n" in text else "\n"
    block = block.replace("\n", line_end)
    marks = _marks(text)
    if not marks:
        gap = "" if not text else line_end if text.endswith("\n") else line_end * 2
        return text + gap + block + line_end
    if [mark[0] for mark in marks] != [EXPORT_BEGIN, EXPORT_END]:
        raise SidegraphError(
            f"{inline(str(file))} must hold {EXPORT_BEGIN} and then {EXPORT_END}, once each. Correct those lines."
        )
    return text[: marks[0].start()] + block + text[marks[1].end() :]
