"""The tools that only read. Their docstrings and schemas go into every agent's context, so they are short."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from sidegraph.check.report import check
from sidegraph.domains import contents
from sidegraph.history.citations import FEW
from sidegraph.mcp.request import Call, requested, worktree_note
from sidegraph.model.terms import Kind, Status
from sidegraph.recall import commits, context, history
from sidegraph.recall.answer import Answer, checked
from sidegraph.recall.overview import overview
from sidegraph.recall.retrieve import retrieve
from sidegraph.recall.structure import structure
from sidegraph.service.reading import counted
from sidegraph.service.request import Request

Files = Annotated[Sequence[str], Field(description="path, folder/, glob, path:12-18 or path::name")]
Entities = Annotated[Sequence[str], Field(description="Symbol names")]
Budget = Annotated[int, Field(ge=1, le=40_000)]  # Hosts cut a longer result.
Intent = Literal["edit", "orient", "plan", "debug", "explain"]


def get_task_context(
    call: Call,
    files: Files = (),
    entities: Entities = (),
    task: Annotated[str, Field(description="The task, in words")] = "",
    intent: Intent = "edit",
    budget_chars: Budget = context.BUDGET,
) -> str:
    """Call before changing code: the traps, constraints and decisions recorded for it, mistakes first."""
    with requested(call, [*files, *entities], "hurried") as request:
        if not (files or entities or task.strip()):
            return _delivered(request, "get_task_context", overview(request.index, budget_chars))
        found = context.why(request.index, [*files, *entities], task, intent, budget_chars)
        found = commits.on_code(request.index, found, [*files, *entities], budget_chars, wait=False)
        return _delivered(request, "get_task_context", found)[:budget_chars]


def retrieve_decisions(
    call: Call,
    query: str = "",
    files: Files = (),
    ids: Sequence[str] = (),
    kind: Kind | None = None,
    status: Status | None = None,
    include_superseded: bool = False,
    limit: Annotated[int, Field(ge=1)] = 10,
    budget_chars: Budget = 12_000,
) -> str:
    """Whole records by words, code, id, kind or status (proposed: the review queue). No filter: an overview."""
    with requested(call, files, "hurried") as request:
        found = retrieve(request.index, query, files, ids, kind, status, include_superseded, limit, budget_chars)
        if query and not (files or ids or kind or status):
            found = commits.with_words(request.index, found, query, min(limit, FEW), budget_chars, wait=False)
        return _delivered(request, "retrieve_decisions", found)[:budget_chars]


def get_entity_history(
    call: Call, entity: Annotated[str, Field(description="A symbol, a path or a record's id")]
) -> str:
    """Every record that this code ever had, under any earlier name, oldest first. Then its telling commits."""
    with requested(call, [entity], "hurried") as request:
        found = checked(request.index, lambda: history.log(request.index, entity, 12_000))
        found = commits.on_code(request.index, found, [entity], 12_000, wait=False)
        return _delivered(request, "get_entity_history", found)


def query_structure(call: Call, files: Files = (), entities: Entities = ()) -> str:
    """Symbols, callers, callees, imports and domain of some code. Imports that break a rule are marked."""
    with requested(call, [*files, *entities], "hurried") as request:
        return "\n".join([structure(request.index, [*files, *entities]), *worktree_note(request)])


def drill_down(call: Call, domain: Annotated[str, Field(description="Its slug")] = "") -> str:
    """One area of the code base with its records. With none: the table of contents, and areas that have no name."""
    with requested(call, freshness="hurried") as request:
        return _delivered(request, "drill_down", contents.drill_down(request.index, domain))


def check_changes(
    call: Call, base: Annotated[str, Field(description="A git ref. Default: HEAD")] = "", files: Files = ()
) -> str:
    """Call after editing: the verdict of the rules in force, and the records whose code the change touches."""
    with requested(call, files, "full") as request:
        return "\n".join([check(request.index, base or None, files).text(), *worktree_note(request)])


def _delivered(request: Request, via: str, found: Answer) -> str:
    return counted(request, via, found).adding(worktree_note(request)).text


TOOLS = (get_task_context, retrieve_decisions, get_entity_history, query_structure, drill_down, check_changes)
