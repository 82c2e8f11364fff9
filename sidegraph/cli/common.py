"""What commands share: opening the index, showing progress, and printing."""

import contextlib
import json
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import click

from sidegraph.capture import trust
from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.records import Json
from sidegraph.model.text import count
from sidegraph.recall import render
from sidegraph.recall.answer import Answer, answer

F = TypeVar("F", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")

_COLOURS = {
    "gotcha": "red",
    "lesson": "yellow",
    "constraint": "magenta",
    "adr": "blue",
    "fact": "cyan",
    "domain": "green",
}


@contextlib.contextmanager
def opened(*, rebuild: bool = False) -> Iterator[Index]:
    """The index of the current repository, with everything checked."""
    bar = _Bar()
    try:
        with Index(".", trust.session(), bar.update) as index:
            if rebuild:
                index.rebuild()
            yield index.refresh()
    finally:
        bar.clear()


def report(as_json: bool, data: Json, text: str, *, failed: bool = False) -> None:
    """Print `data` or `text`, and with `failed` exit 1. Users' words in `text` must have gone through `model.text`."""
    if as_json:
        click.echo(json.dumps(data))
    elif text:
        say(text)
    if failed:
        raise click.exceptions.Exit(1)


def say(text: str, *, err: bool = False) -> None:
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", nl=False, err=True)
    click.echo(_coloured(text) if sys.stdout.isatty() else text, err=err)


def report_answer(as_json: bool, found: Answer, *, failed: bool = False) -> None:
    report(as_json, found.json(), found.text, failed=failed)


def report_write(
    as_json: bool, index: Index, ids: Sequence[str], problems: Sequence[str] = (), notes: Sequence[str] = ()
) -> None:
    """The records as they stand after a write, and what is left to do. Exit 1 if part of it was refused."""
    from sidegraph.recall.overview import uncommitted

    found = answer(index, ids, render.line, problems=problems)
    notes = list(notes)
    if any(card["status"] == "proposed" for card in found.records):
        notes.append("A draft is not trusted until a person accepts it with `sidegraph ratify`.")
    if found.records and (loose := uncommitted(index)):
        notes.append(
            f"{count(len(loose), 'file')} not committed yet: `git add .sidegraph`, since `commit -a` skips them."
        )
    text = "\n".join(filter(None, [found.text, *notes]))
    report(as_json, found.json() | {"notes": notes}, text, failed=bool(problems))


def complete_id(ctx: click.Context, parameter: click.Parameter, start: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    from sidegraph.errors import SidegraphError
    from sidegraph.model.text import inline

    with contextlib.suppress(SidegraphError), Index() as index:
        found = cards.cards(index.glance(), cards.select(index, "substr(id, 1, ?) = ?", len(start), start)[:50])
        return [CompletionItem(card["id"], help=inline(card["title"], 60)) for card in found]
    return []


def id_argument(name: str = "record", **options: Any) -> Callable[[F], F]:
    return click.argument(name, metavar="ID…" if options.get("nargs") else "ID", shell_complete=complete_id, **options)


def _coloured(text: str) -> str:
    def headline(match: re.Match[str]) -> str:
        kind, record, tags, title = match.groups()
        trusted = tags.startswith("[accepted") and "fork" not in tags
        parts = [click.style(kind, fg=_COLOURS[kind]), click.style(record, dim=True)]
        parts.append(click.style(tags, fg="green" if trusted else "yellow"))
        return f"- {' '.join(parts)}: {click.style(title, bold=True)}"

    text = re.sub(rf"(?m)^- ({'|'.join(_COLOURS)}) ([0-9a-f]{{8}}) (\[.*?\]): (.*)", headline, text)
    return re.sub(r"(?m)^Problem:", click.style("Problem:", fg="red", bold=True), text)


class _Bar:
    """On stderr, in a terminal, and only once the work has taken half a second."""

    def __init__(self) -> None:
        self._next = time.monotonic() + 0.5 if sys.stderr.isatty() else float("inf")
        self._drawn = False

    def update(self, label: str, done: int, total: int) -> None:
        if total > 1 and time.monotonic() >= self._next:
            self._next, self._drawn = time.monotonic() + 0.1, True
            filled = 30 * done // total
            click.echo(f"\r\x1b[K{label} {'━' * filled}{'╌' * (30 - filled)} {done:,}/{total:,}", nl=False, err=True)

    def clear(self) -> None:
        if self._drawn:
            click.echo("\r\x1b[K", nl=False, err=True)
