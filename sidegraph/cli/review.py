"""Reviewing drafts one by one in a terminal."""

from collections.abc import Callable, Iterable, Mapping
from io import BytesIO

import click

from sidegraph.cli.terminal import say
from sidegraph.errors import Doubtful, SidegraphError
from sidegraph.model.records import Record
from sidegraph.model.terms import WAITING
from sidegraph.model.text import printable
from sidegraph.recall import render
from sidegraph.recall.answer import Answer
from sidegraph.service import drafting, review
from sidegraph.service.request import Request

_SCREEN = 20
"""After more lines than this, a draft's title may have scrolled away."""
Write = Callable[[Request, Mapping[str, object]], Answer]


def review_all(request: Request, waiting: list[Record]) -> list[str]:
    """Return the ids that got a verdict."""
    decided = []
    for number, record in enumerate(waiting, 1):
        say(f"\nDraft {number} of {len(waiting)}")
        if (ids := review_one(request, record["id"])) is None:
            break
        decided += ids
    return decided


def review_one(request: Request, record_id: str) -> list[str] | None:
    """Return the ids that got a verdict, or None if the person quit."""
    while (record := request.refreshed().index.records.get(record_id))["status"] in WAITING:
        shown = review.dossier(request.index, record)
        text = shown.text()
        say(text)
        if text.count("\n") > _SCREEN:
            say(render.headline(record))
        freezing = ["freeze these and accept"] if shown.rule and shown.rule.verdict == "violated" else []
        choice = ask("accept", *freezing, "drop", "edit", "skip", "quit")
        try:
            if choice.endswith("accept"):
                return review.decide(request, record, "accept", freeze=choice != "accept")
            if choice == "drop":
                reason = ask_text("Reason, for whoever proposes it again")
                return review.decide(request, record, "drop", reason)
            if choice != "edit":
                return [] if choice == "skip" else None
            record_id = reworded(request, record).ids[0]
        except SidegraphError as error:
            say(f"Problem: {error}")
    return []


def ask(*choices: str) -> str:
    """Return the choice that the person types the start of, or `skip` if they type nothing."""
    while True:
        typed = ask_text(menu(choices)).lower() or "skip"
        if picked := [choice for choice in choices if choice.startswith(typed)]:
            return picked[0]


def ask_text(question: str) -> str:
    return str(click.prompt(question, default="", show_default=False)).strip()


def menu(choices: Iterable[str]) -> str:
    return ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)


def reworded(request: Request, record: Record, *, hold: bool = False, seal: str = "") -> Answer:
    """Reword a record in the editor. If its code has changed since the `seal`, ask before that counts as current."""

    def write(again: Request, changes: Mapping[str, object]) -> Answer:
        has_changed = seal and review.sealed(again.refreshed().index, record["id"]).seal != seal
        if has_changed and not click.confirm("It or its code changed after it was shown. Store your wording on it?"):
            raise SidegraphError("Nothing was written.")
        return drafting.edit(again.refreshed(), record["id"], changes, hold=hold)

    return edited(request, review.as_draft(record), write)


def edited(request: Request, draft: Mapping[str, object], write: Write) -> Answer:
    """Write the draft as the person's editor leaves it. A refusal goes back to the editor, so no typing is lost."""
    from sidegraph.store.yamltext import dump

    text = dump({name: draft[name] for name in ("kind", "title", "choice") if name in draft} | dict(draft))
    while True:
        text = click.edit(text, extension=".yaml", require_save=False) or ""
        try:
            changed = drafting.checked(drafting.read(BytesIO(text.encode()), "The draft")[0])
            return _write_or_keep(request, {**dict.fromkeys(draft), **changed}, write)
        except SidegraphError as error:
            if not click.confirm(printable(f"{error} Edit again?"), default=True):
                raise


def _write_or_keep(request: Request, changes: Mapping[str, object], write: Write) -> Answer:
    try:
        return write(request, changes)
    except Doubtful as error:
        if not click.confirm(printable(f"{error} Keep it as written?")):
            raise SidegraphError("Nothing was written.") from None
    return write(Request(request.index, request.by, keep_doubtful=True), changes)
