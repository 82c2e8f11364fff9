"""The writes that make new records."""

from collections.abc import Mapping, Sequence
from typing import BinaryIO

from sidegraph.model.terms import Scope
from sidegraph.recall import render
from sidegraph.recall.answer import Answer
from sidegraph.service.request import Request
from sidegraph.service.writing import written
from sidegraph.writes import drafts, rewording
from sidegraph.writes.drafts import checked as checked
from sidegraph.writes.propose import propose
from sidegraph.writes.propose import targets_of as targets_of
from sidegraph.writes.similar import near_duplicates

_COMPARED = 20  # Drafts of one call that are checked for near-duplicates.


def read(file: BinaryIO, name: str) -> list[object]:
    """Return the drafts in a file, which a door does before it opens a work tree."""
    return drafts.read(file.read(drafts.MAX_FILE_BYTES + 1), getattr(file, "name", name))


def add(
    request: Request, given: Sequence[object], hold: bool = False, scope: Scope = "project", budget: int | None = None
) -> Answer:
    """Write the good drafts, and name the bad ones in `problems`. With `hold`, they await review."""
    return written(request, *propose(request.index, request.by, given, hold=hold, scope=scope), budget=budget)


def edit(request: Request, record: str, changes: Mapping[str, object], *, hold: bool = False) -> Answer:
    return written(request, *rewording.edit(request.index, request.by, record, changes, hold=hold))


def promote(request: Request, record: str) -> Answer:
    return written(request, *rewording.promote(request.index, request.by, record))


def with_near_duplicates(request: Request, found: Answer) -> Answer:
    for record in found.records[:_COMPARED]:
        if alike := near_duplicates(request.index, record):
            found = found.adding([f"{record['id'][:8]} is a near-duplicate of:", *map(render.line, alike[:3])])
    return found
