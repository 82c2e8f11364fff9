"""The door for Python programs. It calls the same functions as the command line, behind the same gate."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from pydantic import PositiveInt, SkipValidation, ValidationError, validate_call

from sidegraph.doctor.finding import Finding
from sidegraph.doctor.verify import verify
from sidegraph.errors import SidegraphError
from sidegraph.model.choices import require_among
from sidegraph.model.records import Json, Record
from sidegraph.model.terms import KINDS, OPEN, SCOPES, STATUSES
from sidegraph.recall import commits, context, history, render
from sidegraph.recall.answer import Answer, answer
from sidegraph.rules.replay import COMMITS, Replay, Replayer
from sidegraph.service import drafting, writing
from sidegraph.service.request import open_request
from sidegraph.sync import Summary, sync
from sidegraph.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")
Words = tuple[str, ...] | list[str] | set[str]


def _checked(method: Callable[P, T]) -> Callable[P, T]:
    """Make a method refuse, by its name or place, an argument that does not fit its annotation."""
    validated = validate_call(method)

    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return validated(*args, **kwargs)
        except ValidationError as error:
            first = error.errors()[0]
            raise SidegraphError(f"{error.title}, argument {first['loc'][0]}: {first['msg']}.") from None

    return call


class Project:
    """A git work tree. Every call sees it as it is at that moment, and a refusal raises `SidegraphError`."""

    @_checked
    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        if not os.path.exists(path):
            raise SidegraphError(f"There is no such folder as {os.fspath(path)!r}.")
        self.root = Workspace(os.fspath(path)).root

    @_checked
    def why(
        self, *targets: str | Path, task: str = "", intent: str = "edit", budget: PositiveInt = context.BUDGET
    ) -> Answer:
        with open_request(self.root) as request:
            asked = list(map(str, targets))
            found = context.why(request.index, asked, task, intent, budget)
            return commits.on_code(request.index, found, asked, budget)

    @_checked
    def search(self, words: str, limit: PositiveInt = 10) -> Answer:
        with open_request(self.root) as request:
            return commits.with_words(request.index, context.search(request.index, words, limit), words, limit)

    @_checked
    def records(self, statuses: Words = OPEN, kinds: Words = ()) -> Answer:
        with_status, of_kind = require_among("status", statuses, STATUSES), require_among("kind", kinds, KINDS)
        with open_request(self.root) as request:
            return answer(request.index, request.index.records.ids(statuses=with_status, kinds=of_kind), render.line)

    @_checked
    def show(self, record: str) -> Record:
        with open_request(self.root) as request:
            return history.show(request.index, [record]).records[0]

    @_checked
    def add(
        self,
        *drafts: SkipValidation[Json],
        hold: bool = False,
        scope: str = "project",
        keep_doubtful: bool = False,
    ) -> Answer:
        """Write the good drafts, and name the bad ones in `problems`. With `hold`, they await review."""
        with open_request(self.root, keep_doubtful=keep_doubtful) as request:
            return drafting.add(request, drafts, hold, require_among("scope", [scope], SCOPES)[0])

    @_checked
    def accept(self, *ids: str) -> None:
        with open_request(self.root) as request:
            writing.accept(request, ids)

    @_checked
    def drop(self, *ids: str, reason: str = "", keep_doubtful: bool = False) -> None:
        with open_request(self.root, keep_doubtful=keep_doubtful) as request:
            writing.drop(request, ids, reason)

    @_checked
    def retire(self, *ids: str, reason: str, keep_doubtful: bool = False) -> None:
        with open_request(self.root, keep_doubtful=keep_doubtful) as request:
            writing.retire(request, ids, reason)

    @_checked
    def confirm(self, *ids: str) -> None:
        with open_request(self.root) as request:
            writing.confirm(request, ids)

    @_checked
    def replay(self, record: str, commits: PositiveInt = COMMITS) -> Replay:
        with open_request(self.root) as request:
            return Replayer(request.index, request.index.records.get(record)).run(commits)

    def sync(self) -> Summary:
        with open_request(self.root) as request:
            return sync(request.index)

    def verify(self) -> list[Finding]:
        with open_request(self.root) as request:
            return verify(request.index)
