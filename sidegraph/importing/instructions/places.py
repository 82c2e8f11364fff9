"""The code that an instruction is about: its file's scope, and the paths and symbols that it names."""

import posixpath
import re
from functools import cache, partial

from sidegraph.importing.anchors import NamedCode, mentions
from sidegraph.importing.instructions.bans import untouchable
from sidegraph.importing.instructions.files import folder_of
from sidegraph.importing.instructions.reading import Instruction
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model import globs
from sidegraph.model.anchor import Anchor
from sidegraph.writes.anchoring import anchor_at

_POINTER = re.compile(r"(?i)\b(?:see|e\.g\.,?|for example,?|such as)(?: \w+){0,3} (?:`[^`]+`|\[[^\]]*\]\([^)]*\))")
_PLAIN_CALL = re.compile(r"`([a-z]+)\([^`]*\)`")  # Such as `open()`, which is seldom the repository's own.


class Places:
    def __init__(self, index: Index) -> None:
        self._files, self._code = index.tree.files, NamedCode(index)
        self._anchor_at = cache(partial(anchor_at, index))

    def anchors(self, instruction: Instruction) -> list[Anchor]:
        """Return its anchors. Code that it points to as an example is not what it is about."""
        text = _POINTER.sub("", instruction.passage.words.replace("](mdc:", "](/"))
        text = _PLAIN_CALL.sub(r"`\1`", text)
        found = [(self._near(instruction, code), link, bare) for code, link, bare in mentions(text)]
        named = self._code.targets(instruction.path, found)
        zones = [*instruction.scope, *self.protected(instruction)]
        return list(map(self._anchor_at, dict.fromkeys([*named, *map(self._target, zones)])))

    def protected(self, instruction: Instruction) -> list[str]:
        """Return the files, folders and globs that it says not to edit."""
        return [place for span in untouchable(instruction.passage) for place in self.named(instruction, span)]

    def named(self, instruction: Instruction, span: str) -> list[str]:
        """Return the one path or glob that a code span names, from the root, or nothing."""
        written = self._near(instruction, span).removeprefix("./").strip("/")
        if not globs.is_pattern(written):
            found = self._code.ending_with(written) if re.search(r"[/.]", span) else []
            return found if len(found) == 1 else []
        pattern = written if "/" in written else f"{folder_of(instruction.path)}**/{written}"
        return [pattern] if any(globs.matches(pattern, path) for path in self._files) else []

    def _near(self, instruction: Instruction, span: str) -> str:
        """Return a span as a path from the root if it names one in the file's own folder, and else as it is."""
        path = posixpath.normpath(folder_of(instruction.path) + span)
        return path if folder_of(instruction.path) and re.search(r"[/.]", span) and self._code.exists(path) else span

    def _target(self, zone: str) -> Target:
        if zone.startswith(globs.NOT):
            return Target("exclusion", zone)
        if self._code.exists(zone):
            return Target("file", zone)
        return Target("glob", zone if globs.is_pattern(zone) else f"{zone}/**")
