"""The `ratify` tool. The verdict comes from a form that the host shows to the person, never from the caller."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from mcp.server.mcpserver import AcceptedElicitation, Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field, create_model

from sidegraph.errors import SidegraphError
from sidegraph.mcp.request import Call, requested
from sidegraph.model.records import Json, Record
from sidegraph.model.terms import WAITING
from sidegraph.model.text import count, inline
from sidegraph.recall import render
from sidegraph.recall.answer import answer
from sidegraph.service import review

_AT_ONCE = 5
_ELSEWHERE = "A person can review drafts with `sidegraph ratify` in their own terminal, or in `sidegraph ui`."


class _Shown(NamedTuple):
    record: Record
    text: str


def _drafts(call: Call, ids: Sequence[str]) -> list[_Shown]:
    with requested(call, freshness="full") as request:
        waiting = [record for record in review.queue(request.index, ids) if record["status"] in WAITING]
        return [_Shown(record, review.dossier(request.index, record).text()) for record in waiting[:_AT_ONCE]]


def _form(call: Call, shown: Annotated[list[_Shown], Resolve(_drafts)]) -> Elicit[BaseModel] | None:
    offered = call.client_capabilities and call.client_capabilities.elicitation
    if not shown or not offered or (offered.url is not None and offered.form is None):
        return None
    fields: Json = {
        f"verdict_{record['id']}": (Literal["skip", "accept", "drop"], Field("skip", title=inline(record["title"], 80)))
        for record, _ in shown
    }
    fields["reason"] = (str, Field("", title="If you drop one, why?"))
    message = "\n\n".join(["Should Sidegraph keep these as the team's memory?", *(draft.text for draft in shown)])
    return Elicit(message, create_model("Verdicts", **fields))


def ratify(
    call: Call,
    shown: Annotated[list[_Shown], Resolve(_drafts)],
    reply: Annotated[ElicitationResult[BaseModel], Resolve(_form)],
    ids: Annotated[Sequence[str], Field(description="Default: the oldest drafts")] = (),
) -> str:
    """Show drafts to the person, and record their answer. You cannot give a verdict."""
    if not shown:
        return "None of those awaits review." if ids else "No draft awaits review."
    if not isinstance(reply, AcceptedElicitation) or reply.data is None:
        return f"Nobody answered, so nothing changed. {_ELSEWHERE}"
    answers, problems = reply.data.model_dump(), []
    with requested(call) as request:
        for record, _ in shown:
            try:
                if (verdict := answers[f"verdict_{record['id']}"]) != "skip":
                    review.decide(review.as_person(request), record, verdict, answers["reason"])
            except SidegraphError as error:
                problems.append(str(error))
        notes = [f"The person answered. Still to review: {count(len(review.queue(request.index)), 'draft')}."]
        left = [record["id"] for record in request.index.records.get_many(draft.record["id"] for draft in shown)]
        return answer(request.index, left, render.line, notes=notes, problems=problems).text
