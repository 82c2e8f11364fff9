"""Reading instruction files, and those that they include."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.importing.documents.adr import digest
from sidegraph.importing.instructions import files
from sidegraph.importing.instructions.passages import Page, Passage
from sidegraph.importing.sources import read_document
from sidegraph.index.reader import Index
from sidegraph.store.outside_files import real_path

MAX_PASSAGES = 2000
_LONGEST_FILE = 200_000


class Instruction(NamedTuple):
    path: str
    scope: list[str]
    """The folder or the globs that its file is for. It is empty for the whole repository."""
    passage: Passage

    @property
    def digest(self) -> str:
        """It stays the same when the instruction is wrapped anew, or moves to another place with the same scope."""
        return digest(" ".join([self.passage.words, *self.scope]))


class Reading(NamedTuple):
    paths: list[str]
    """The files that were read."""
    instructions: list[Instruction]
    left_out: list[Instruction]
    unreadable: dict[str, str]
    """The cause, by path."""


def read_files(index: Index, paths: Sequence[str]) -> Reading:
    """Read each file once, however many links and includes lead to it. An included file has its includer's scope."""
    root, reading = index.workspace.root, Reading([], [], [], {})
    waiting: list[tuple[str, list[str]]] = [(path, []) for path in paths]
    for named, inherited in waiting:
        try:
            path = os.path.relpath(real_path(root, os.path.join(root, named)), root).replace(os.sep, "/")
            if path in reading.paths:
                continue
            if path != named and index.workspace.git.ignored([path]):
                raise SidegraphError("it links to a file that git ignores, whose words a record would publish")
            text = re.sub(r"\r\n?", "\n", read_document(root, path))
            passages, includes = _parsed(text)
        except SidegraphError as error:
            reading.unreadable[named] = str(error)
            continue
        reading.paths.append(path)
        known_as = path if files.is_instruction_file(path) else named
        scope = files.scope_of(known_as, text) or ([] if files.is_instruction_file(known_as) else inherited)
        for passage in passages:
            (reading.left_out if passage.left_out else reading.instructions).append(Instruction(path, scope, passage))
        waiting += [(other, scope) for other in files.included(path, includes, index.tree.files)]
    return reading


def _parsed(text: str) -> tuple[list[Passage], list[str]]:
    if len(text) > _LONGEST_FILE:
        raise SidegraphError(f"it is over the limit of {_LONGEST_FILE:,} characters for instructions")
    page = Page(files.body_of(text))
    passages = list(page.passages())
    if len(passages) > MAX_PASSAGES:
        raise SidegraphError(f"it has over {MAX_PASSAGES:,} paragraphs and list items")
    return passages, page.includes()
