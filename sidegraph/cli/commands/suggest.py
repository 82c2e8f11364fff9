from collections.abc import Mapping
from functools import partial

import click

from sidegraph.cli.common import Command, can_ask, keep_option, report, report_write, requested
from sidegraph.cli.review import ask, ask_text, edited, review_one
from sidegraph.cli.terminal import say
from sidegraph.errors import SidegraphError
from sidegraph.model.text import count
from sidegraph.recall.answer import Answer
from sidegraph.service import writing
from sidegraph.service.request import Request
from sidegraph.suggestions import suggest
from sidegraph.suggestions.suggestion import KINDS, Suggestion

Ids = tuple[str, ...]


@click.command("suggest", cls=Command)
@click.argument("more", metavar="[ID]…", nargs=-1)
@click.option("--kind", "kinds", type=click.Choice(KINDS), multiple=True, help="Only these. Repeatable.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="At most this many.")
@click.option("--review", "reviewing", is_flag=True, help="Go through them one by one, in a terminal.")
@click.option("--accept", multiple=True, metavar="ID…", help="Make records of these. An agent's stay drafts.")
@click.option("--dismiss", multiple=True, metavar="ID…", help="Never show these again, to anyone on the team.")
@click.option("--reason", default="", help="Why they are dismissed.")
@keep_option
def command(more: Ids, kinds: Ids, limit: int, reviewing: bool, accept: Ids, dismiss: Ids, reason: str) -> None:
    """What history and comments hint is worth recording. These are guesses, and are never served as memory."""
    if sum(map(bool, (accept, dismiss, reviewing))) > 1:
        raise click.UsageError("Give one of --accept, --dismiss and --review.")
    if reason and not dismiss:
        raise click.UsageError("--reason goes with --dismiss.")
    with requested() as request:
        index, by = request.index, request.by
        if dismiss:
            event = suggest.dismiss(index, by, dismiss + more, reason)
            advice = f"Dismissed. Commit .sidegraph/ to tell the team; `sidegraph undo {event[:8]}` takes it back."
            report({"event": event}, advice)
        elif accept:
            items = suggest.find(index, accept + more)
            if can_ask(request):
                ids = _review(request, items)
            else:
                ids = [new for each in items for new in suggest.adopt(index, by, each, {}, hold=False).ids]
            report_write(request, writing.written(request, ids))
        else:
            items, notes = (suggest.find(index, more), []) if more else suggest.suggestions(index, kinds)
            if reviewing and can_ask(request) and items:
                report_write(request, writing.written(request, _review(request, items[:limit]), notes=notes))
            else:
                _list(items, limit, notes, index.problems())


def _list(items: list[Suggestion], limit: int, notes: list[str], problems: list[str]) -> None:
    shown, omitted = items[:limit], len(items[limit:])
    lines = [*(f"Problem: {problem}" for problem in problems), *notes, *(f"{each.text()}\n" for each in shown)]
    if omitted:
        lines.append(f"({count(omitted, 'more suggestion')} left out. --limit shows more.)")
    advice = "These are guesses, not records. Use --accept ID or --dismiss ID, or --review in a terminal."
    data = {"suggestions": [each.json() for each in shown], "omitted": omitted, "notes": notes, "problems": problems}
    report(data, "\n".join([*lines, advice if shown else "Nothing to suggest."]))


def _review(request: Request, items: list[Suggestion]) -> list[str]:
    """Return the ids written. A suggestion that is taken becomes a draft, and gets the review that any draft gets."""
    written = []
    for number, each in enumerate(items, 1):
        say(f"\nSuggestion {number} of {len(items)}\n{each.text()}")
        choice = ask("accept", "edit", "dismiss", "skip", "quit")
        try:
            if choice == "dismiss":
                reason = ask_text("Reason")
                suggest.discard(request.refreshed().index, request.by, [each], reason)
            elif choice in ("accept", "edit"):
                adopt = partial(_adopt, each)
                record = (edited(request, each.draft, adopt) if choice == "edit" else adopt(request, {})).ids[0]
                decided = review_one(request, record)
                written += decided or [record]
                choice = "quit" if decided is None else choice
        except SidegraphError as error:
            say(f"Problem: {error}")
        if choice == "quit":
            break
    return written


def _adopt(suggestion: Suggestion, request: Request, changes: Mapping[str, object]) -> Answer:
    outcome = suggest.adopt(request.refreshed().index, request.by, suggestion, changes, hold=True)
    return writing.written(request, *outcome)
