"""The door for Python programs. It calls the same functions as the command line, behind the same gate."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sidegraph.capture import anchoring, trust, verdicts
from sidegraph.capture.propose import propose
from sidegraph.health.finding import Finding
from sidegraph.health.sync import Summary, sync
from sidegraph.health.verify import verify
from sidegraph.index.core import Index
from sidegraph.model.records import OPEN, Json
from sidegraph.recall import context, history, render
from sidegraph.recall.answer import Answer, answer


class Project:
    """A git work tree. Every call sees it as it is at that moment, and a refusal raises `SidegraphError`."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        with Index(os.fspath(path)) as index:
            self.root = index.root

    def why(self, *targets: str, task: str = "", intent: str = "edit", budget: int = context.BUDGET) -> Answer:
        with self._opened() as index:
            return context.why(index, targets, task, intent, budget)

    def search(self, words: str, limit: int = 10) -> Answer:
        with self._opened() as index:
            return context.search(index, words, limit)

    def records(self, statuses: Sequence[str] = OPEN, kinds: Sequence[str] = ()) -> Answer:
        with self._opened() as index:
            return answer(index, history.matching(index, statuses, kinds), render.line)

    def show(self, record: str) -> Json:
        with self._opened() as index:
            return history.show(index, [record]).records[0]

    def add(self, *drafts: Json, hold: bool = False, scope: str = "project") -> Answer:
        """Good drafts are written, and bad ones named in `problems`. With `hold`, they await review."""
        with self._opened() as index:
            ids, problems, notes = propose(index, trust.caller(index), drafts, hold=hold, scope=scope)
            return answer(index, ids, render.line, problems=problems, notes=notes)

    def accept(self, *ids: str) -> None:
        with self._opened() as index:
            verdicts.accept(index, trust.caller(index), ids)

    def drop(self, *ids: str, reason: str = "") -> None:
        with self._opened() as index:
            verdicts.reject(index, trust.caller(index), ids, reason)

    def retire(self, *ids: str, reason: str) -> None:
        with self._opened() as index:
            verdicts.retire(index, trust.caller(index), ids, reason)

    def confirm(self, *ids: str) -> None:
        with self._opened() as index:
            anchoring.confirm(index, trust.caller(index), ids)

    def sync(self) -> Summary:
        with self._opened() as index:
            return sync(index)

    def verify(self) -> list[Finding]:
        with self._opened() as index:
            return verify(index)

    @contextmanager
    def _opened(self) -> Iterator[Index]:
        with Index(self.root, trust.session()) as index:
            yield index.refresh()
