"""Turning instructions into drafts: one for each that is new, and a successor for each that was edited."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, partial

from sidegraph.errors import SidegraphError
from sidegraph.importing.apply import fold_planned, latest_versions, origin_of
from sidegraph.importing.instructions import wording
from sidegraph.importing.instructions.places import Places
from sidegraph.importing.instructions.reading import Instruction, Reading
from sidegraph.importing.instructions.triggers import derived
from sidegraph.index.reader import Index
from sidegraph.model.records import Actor, Origin, Record, StoredRecord, is_instruction
from sidegraph.model.state import RecordState
from sidegraph.model.terms import OPEN
from sidegraph.model.text import count, inline
from sidegraph.writes import gate
from sidegraph.writes.anchoring import with_trigger_watches
from sidegraph.writes.composing import with_ancestors

_LONGEST_TITLE = 140
_ALIKE = 0.5  # The share of words that an edit keeps.
_LEFT_OUT = {
    "map": "map of the repository",
    "commands": "command lists",
    "code": "code blocks",
    "table": "tables",
    "description": "descriptions",
}


class InstructionPlan:
    """Works the drafts out in memory, so that a dry run and a real one cannot differ. It never gives a verdict."""

    def __init__(self, index: Index, by: Actor, reading: Reading) -> None:
        self._index, self._by, self._reading = index, by, reading
        self._records: list[gate.Admitted[StoredRecord]] = []
        self.problems: list[str] = []
        self.unchanged = 0

    def add(self) -> dict[str, RecordState]:
        """Plan the drafts, and return them by id."""
        stored = standing(self._index)
        new = unknown(self._reading.instructions, stored)
        self.unchanged = len({each.digest for each in self._reading.instructions}) - len(new)
        earlier = predecessors(new, departed(self._reading, stored))
        for done, instruction in enumerate(new):
            self._index.workspace.progress("Importing", done, len(new))
            try:
                fields = with_trigger_watches(self._index, self._fields(instruction, earlier.get(instruction.digest)))
                self._records.append(gate.new_record(self._index, self._by | {"kind": "import"}, fields))
            except SidegraphError as error:
                self.problems.append(f"Skipped {inline(instruction.path, 200)}:{instruction.passage.line}: {error}")
        states = fold_planned({}, dict(self._records), {})
        return {record_id: states[record_id] for record_id, _ in self._records}

    def write(self) -> None:
        gate.write(self._index, "project", self._records)

    def notes(self) -> Iterator[str]:
        """Yield what was left out of each file, and what to do next."""
        for path in self._reading.paths:
            lines: dict[str, list[tuple[int, int]]] = {}
            for _, _, passage in (each for each in self._reading.left_out if each.path == path):
                lines.setdefault(passage.left_out, []).append((passage.line, passage.end_line))
            if parts := [f"{name} at {_ranges(lines[kind])}" for kind, name in _LEFT_OUT.items() if kind in lines]:
                yield f"Left out of {inline(path, 200)}, by line: {'; '.join(parts)}."
        if self._records:
            triggered = sum(bool(body.get("when")) for _, body in self._records)
            yield (
                f"Of {count(len(self._records), 'instruction')}, {triggered or 'none'} got a trigger, which stops an "
                "agent once you accept it. `sidegraph ratify` reviews them by section, and the skill "
                "import-instructions has your agent draft more triggers."
            )

    @cached_property
    def _places(self) -> Places:
        return Places(self._index)

    def _fields(self, instruction: Instruction, earlier: Record | None) -> StoredRecord:
        path, _, passage = instruction
        heading = " > ".join(passage.headings)
        origin = Origin(path=path, line=passage.line, heading=heading, digest=instruction.digest)
        if protected := self._places.protected(instruction):
            origin["protects"] = protected
        when = earlier.get("when", []) if earlier and not origin_of(earlier).get("derived") else []
        named = partial(self._places.named, instruction)
        if not when and (when := derived(self._index, self._reading, instruction, named)):
            origin["derived"] = True
        fields: StoredRecord = {
            "kind": "constraint",
            "title": _title(instruction),
            "choice": passage.words,
            "context": f"From {path}, under {heading}." if heading else f"From {path}.",
            "anchors": self._places.anchors(instruction),
            "when": when,
            "origin": origin,
        }
        if earlier:
            others = self._index.records.find(among=earlier["supersedes"], statuses=OPEN)
            origin["replaces"] = fields["supersedes"] = sorted(record["id"] for record in [earlier, *others])
            fields["lineage"] = with_ancestors(self._index, set(fields["supersedes"]))
            fields["rewords"] = earlier["id"]
        return fields


def standing(index: Index) -> list[Record]:
    """Return the imported instructions that are in force, or that no later version has replaced."""
    imported = list(filter(is_instruction, index.records.find(imported=True, scopes=["project"])))
    latest = {record["id"] for record in latest_versions(imported)}
    return [record for record in imported if record["id"] in latest or record["status"] == "accepted"]


def unknown(instructions: Sequence[Instruction], stored: Sequence[Record]) -> list[Instruction]:
    """Return the instructions that have no record. One that stands in several files is taken from the first."""
    found: dict[str, Instruction] = {}
    for instruction in instructions:
        found.setdefault(instruction.digest, instruction)
    known = {origin_of(record)["digest"] for record in stored}
    return [instruction for digest, instruction in found.items() if digest not in known]


def departed(reading: Reading, stored: list[Record]) -> list[Record]:
    """Return the latest records of the files that were read whose words are no longer there."""
    present = {instruction.digest for instruction in reading.instructions}
    origins = [(record, origin_of(record)) for record in latest_versions(stored)]
    return [record for record, origin in origins if origin["path"] in reading.paths and origin["digest"] not in present]


def predecessors(new: Sequence[Instruction], gone: Sequence[Record]) -> dict[str, Record]:
    """Return the record that each instruction is an edit of, by its digest. The closest pairs go first."""
    pairs = [
        (_likeness(instruction, record), instruction.digest, record)
        for instruction in new
        for record in gone
        if origin_of(record)["path"] == instruction.path
    ]
    found: dict[str, Record] = {}
    for likeness, digest, record in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _ALIKE and digest not in found and all(record is not taken for taken in found.values()):
            found[digest] = record
    return found


def _likeness(instruction: Instruction, record: Record) -> float:
    old, new = (re.findall(r"\w+", text.lower()) for text in (record.get("choice", ""), instruction.passage.words))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if shorter := min(len(old), len(new)):
        kept = sum(block.size for block in matcher.get_matching_blocks()) / shorter
        return max(matcher.ratio(), _ALIKE if kept == 1 else 0)  # A long reason may be added to a short instruction.
    return 0


def _title(instruction: Instruction) -> str:
    """Return the first sentence, or the second if only that one has a word such as "never"."""
    passage = instruction.passage
    found = wording.sentences(wording.plain(passage.text))
    sentence = next(filter(wording.binds, found[:2]), found[0])
    return inline(f"{passage.lead} {sentence}".strip().rstrip(".:"), _LONGEST_TITLE)


def _ranges(spans: list[tuple[int, int]]) -> str:
    joined: list[tuple[int, int]] = []
    for first, last in spans:
        start = joined.pop()[0] if joined and first <= joined[-1][1] + 2 else first
        joined.append((start, last))
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in joined)
