"""Where a record's triggers and rule would have spoken, had each past commit been an agent's change."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from sidegraph.git import ObjectReader, decode
from sidegraph.index.reader import Index
from sidegraph.model.identity import digest
from sidegraph.model.records import Record
from sidegraph.patterns.pattern import REVISION
from sidegraph.patterns.source import decoded
from sidegraph.rules import registry
from sidegraph.rules.code import Codebase
from sidegraph.triggers.kind import Action, Edit
from sidegraph.triggers.registry import load
from sidegraph.worktree import CODE, MAX_BYTES

COMMITS = 500
_AT_ONCE = 50
_VAST = 1000  # Files to read in one commit.
_FILE_MODES = ("100644", "100755")


class Fired(NamedTuple):
    commit: str
    path: str
    line: int


class Replay(NamedTuple):
    commits: int
    """How many were replayed."""
    fired: list[Fired]
    """The newest first."""
    cut_short: bool = False


class _File(NamedTuple):
    path: str
    before: str
    after: str
    """A blob id, which is empty where there is no such file."""


_Changes = dict[str, list[_File]]


class Replayer:
    def __init__(self, index: Index, record: Record) -> None:
        self._index, self._code = index, Codebase(index)
        self._triggers = [each for each in map(load, registry.triggers_of(record)) if each.path_fields]
        rule = registry.load(registry.rule_of(record)) if record.get("rule") else None
        self._rule = rule if rule and rule.judges_changes else None
        self._watched = index.anchors.watched(record["id"])

    @property
    def is_possible(self) -> bool:
        """Whether the record waits for a change of files. History has no commands, and no output."""
        return bool(self._triggers or self._rule)

    def run(self, commits: int = COMMITS, deadline: float = math.inf) -> Replay:
        """Replay the last commits that are no merges.

        With a deadline in `time.monotonic`, stop once it has passed, and pass over commits that would overrun it.
        """
        git, cache = self._index.workspace.git, self._index.cache
        ids = git.text("rev-list", "--no-merges", f"--min-parents={int(git.shallow)}", f"-{commits}", "HEAD").split()
        known: dict[str, list[tuple[str, int]]] = cache.get(self._key) or {}
        waiting = [commit for commit in ids if commit not in known] if self.is_possible else []
        cut_short = False
        for start in range(0, len(waiting), _AT_ONCE):
            if time.monotonic() >= deadline:
                cut_short = True
                break
            changes = self._changes(waiting[start : start + _AT_ONCE])
            if deadline < math.inf and any(map(self._is_vast, changes.values())):
                changes = {commit: files for commit, files in changes.items() if not self._is_vast(files)}
                cut_short = True
            known.update(self._replay(changes))
            cache.put(self._key, known)
        done = [commit for commit in ids if commit in known or not self.is_possible]
        fired = [Fired(commit, *place) for commit in done for place in known.get(commit, ())]
        return Replay(len(done), fired, cut_short)

    def _replay(self, changes: _Changes) -> Iterator[tuple[str, list[tuple[str, int]]]]:
        actions = dict(self._actions(changes))
        spoken = [trigger.replays_all(self._index, list(actions.values())) for trigger in self._triggers]
        for at, (commit, action) in enumerate(actions.items()):
            places = [(firing.path, firing.line) for each in spoken for firing in each[at]]
            if self._rule:
                places += [(each.path, each.line) for each in self._rule.unmet(self._code, self._watched, action.edits)]
            yield commit, list(dict.fromkeys(places))

    def _actions(self, changes: _Changes) -> Iterator[tuple[str, Action]]:
        """Yield what each commit did, unless this clone lacks its files. A text that nothing reads is left empty."""
        with closing(ObjectReader(self._index.workspace.git)) as objects:
            for commit, files in changes.items():
                edits = []
                for path, *blobs in files:
                    old, new = (
                        objects.read(blob, MAX_BYTES + 1) if blob and self._reads(path) else b"" for blob in blobs
                    )
                    if old is None or new is None:
                        break
                    edits.append(Edit(path, decoded(old), decoded(new)))
                else:
                    yield commit, Action(edits)

    def _changes(self, ids: Sequence[str]) -> _Changes:
        options = ("diff-tree", "--stdin", "--root", "--always", "-r", "-z", "--no-renames", *CODE)
        fields = iter(decode(self._index.workspace.git.run(*options, stdin="\n".join([*ids, ""]).encode())).split("\0"))
        found: _Changes = {commit: [] for commit in ids}
        commit = ""
        for field in fields:
            if field.startswith(":"):
                old_mode, new_mode, old, new, _ = field[1:].split()
                blobs = (old if old_mode in _FILE_MODES else "", new if new_mode in _FILE_MODES else "")
                found[commit].append(_File(next(fields), *blobs))
            else:
                commit = field
        return found

    def _is_vast(self, files: list[_File]) -> bool:
        return sum(self._reads(file.path) for file in files) > _VAST

    def _reads(self, path: str) -> bool:
        by_rule = bool(self._rule and self._rule.reads(self._watched, path))
        return by_rule or any(trigger.reads(path) for trigger in self._triggers)

    @cached_property
    def _key(self) -> str:
        places = {name: [place["path"], place["symbol"]] for name, place in self._watched.items()}
        watching = [
            [each.trigger for each in self._triggers],
            self._rule and [self._rule.rule, places, self._code.domains],
        ]
        return f"replay {REVISION} {digest(json.dumps(watching))}"
