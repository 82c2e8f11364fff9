"""The tools that write what an agent may: drafts and anchors."""

from collections.abc import Sequence
from typing import Annotated, Any

import pydantic
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import WithJsonSchema

from sidegraph.errors import SidegraphError
from sidegraph.mcp.request import Call, requested, worktree_note
from sidegraph.model.fields import FIELDS, Field, fields_of
from sidegraph.model.records import Json
from sidegraph.model.terms import DECISIONS, SCOPES
from sidegraph.recall import render
from sidegraph.recall.answer import answer
from sidegraph.service import drafting, writing

_BUDGET = 12_000
_TEXT = {"type": "string"}
_SHAPES: dict[str, Json] = {"rule": {"type": "object"}, "triggers": {"type": "array", "items": {"type": "object"}}}
# Every agent's context holds these words, so a field that its name explains has none.
_HINTS = {
    "title": "The claim in one line. Required, but for a fact",
    "choice": "What to do. Required, but for a fact",
    "context": "Why",
    "rejected": "What was tried, and how it failed",
    "anchors": "The narrowest code it explains: path:12-18, path::Class.method, ci.yml::a.key, path, folder/, glob, "
    "!exception or package:name. No anchor or when: everywhere",
    "supersedes": "Ids of records it replaces",
    "statement": "A fact's text",
    "source": "How a fact is known",
    "supports": "Ids of the decisions a fact supports",
    "when": 'Triggers that deliver it at the mistake, in any file: {"writes":"$X.utcnow()","language":"python",'
    '"in":["shop/**"]} (ast-grep), {"runs":"cargo update","unless":["--precise"]}, {"sees":"error text, * is any"}, '
    '{"changes":["**/*.proto"],"then":"make generate"} (at stop, or "before":"git push")',
    "rule": 'For a constraint, such as {"type":"forbid","from":["a/**"],"to":["b/**"]}',
}


def _drafts(required: list[str], fields: list[Field], hints: dict[str, str], **more: object) -> WithJsonSchema:
    """Return a schema that is only advertised: each draft is checked apart, so that a bad one stops no other."""
    properties = dict(more)
    for field in fields:
        shape = {"type": "array", "items": _TEXT} if field.is_list else _SHAPES.get(field.shape, _TEXT)
        properties[field.name] = {**shape, "description": hints[field.name]} if field.name in hints else shape
    return WithJsonSchema(
        {"type": "array", "items": {"type": "object", "required": required, "properties": properties}}
    )


_DECISIONS = _drafts(
    ["kind"],
    [field for field in FIELDS if field.kinds != ("domain",)],
    _HINTS,
    kind=_TEXT | {"enum": [*DECISIONS, "fact"]},
    facts={"type": "array", "items": {"type": "object", "properties": {"statement": _TEXT, "source": _TEXT}}},
    scope=_TEXT | {"enum": list(SCOPES), "description": "session: a scratch note for this conversation"},
)
_DOMAINS = _drafts(
    [field.name for field in fields_of("domain") if field.required],
    [field for field in fields_of("domain") if field.name != "tags"],
    {"parent": "A slug", "paths": "Globs"},
)


def propose_decisions(call: Call, drafts: Annotated[list[Any], _DECISIONS]) -> str:
    """Record what the code cannot tell: a trap, failed attempt, constraint, choice or fact. A person reviews it."""
    return _propose(call, drafts)


def propose_domains(call: Call, drafts: Annotated[list[Any], _DOMAINS]) -> str:
    """Name areas of the code base. A person reviews them."""
    return _propose(call, [{"kind": "domain"} | draft if isinstance(draft, dict) else draft for draft in drafts])


def update_anchors(
    call: Call,
    id: str,
    add: Sequence[str] = (),
    replace: Annotated[
        dict[str, str] | None, pydantic.Field(description="Lost or ambiguous anchor to its new target")
    ] = None,
    confirm: Annotated[bool, pydantic.Field(description="The record is still true of its changed code")] = False,
) -> str:
    """Tie a record to more code, repair its lost or ambiguous anchors, or confirm it after drift."""
    with requested(call, [*add, *(replace or {}).values()], "full") as request:
        if not (add or replace or confirm):
            raise SidegraphError("Give add, replace or confirm.")
        ids = writing.reanchor(request, id, add, (), replace or {}).ids
        if confirm:
            writing.confirm(request, ids)
        return answer(request.index, ids, render.short, notes=worktree_note(request)).text


def _propose(call: Call, drafts: list[Any]) -> str:
    with requested(call, [target for draft in drafts for target in drafting.targets_of(draft)]) as request:
        found = drafting.add(request, drafts, budget=_BUDGET)
        if not (found.records or found.omitted):
            raise ToolError("\n".join(found.refused)[:_BUDGET] or "Give at least one draft.")
        found = drafting.with_near_duplicates(request, found.adding(worktree_note(request)))
        return writing.with_next_steps(request, found, "`sidegraph ratify`, or when the ratify tool asks them").text


TOOLS = (propose_decisions, propose_domains, update_anchors)
