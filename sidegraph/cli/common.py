"""What commands share: opening the index, and printing an answer."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

import click

from sidegraph.cli.terminal import Progress, clear_progress, say
from sidegraph.errors import SidegraphError
from sidegraph.index.reader import Freshness, Index, open_index
from sidegraph.model.text import inline
from sidegraph.recall.answer import Answer
from sidegraph.service.request import Request, open_request
from sidegraph.workspace import Workspace

F = TypeVar("F", bound=Callable[..., object])


def _note(ctx: click.Context, flag: click.Parameter, is_given: bool) -> None:
    """Keep a flag where this module finds it, so that no command has to pass it along."""
    if is_given:
        ctx.meta[f"sidegraph.{flag.name}"] = True


_flag = partial(click.option, is_flag=True, expose_value=False, callback=_note)
json_option = _flag("--json", help="Print one JSON object and nothing else.")
keep_option = _flag("--keep-doubtful", help="Store text that only looks like a secret. For people only.")


class Command(click.Command):
    """A command that takes `--json`, which `report` acts on."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        json_option(self)


class Group(click.Group):
    command_class = Command


def wants_json() -> bool:
    return "sidegraph.json" in click.get_current_context().meta


def can_ask(request: Request) -> bool:
    """Tell whether a person is at the terminal, and has not asked for JSON alone."""
    return request.can_prompt and not wants_json()


@contextlib.contextmanager
def requested(freshness: Freshness = "full") -> Iterator[Request]:
    """Open the current repository for this command."""
    keep = "sidegraph.keep_doubtful" in click.get_current_context().meta
    try:
        with open_request(".", freshness, progress=Progress(), keep_doubtful=keep) as request:
            yield request
    finally:
        clear_progress()


@contextlib.contextmanager
def opened(freshness: Freshness = "full") -> Iterator[Index]:
    """Open the index for a command to which it does not matter who calls."""
    with requested(freshness) as request:
        yield request.index


def report(data: Mapping[str, object], text: str, *, failed: bool = False) -> None:
    """Print `data` or `text`, and with `failed` exit 1. Users' words in `text` must have gone through `model.text`."""
    if wants_json():
        clear_progress()
        click.echo(json.dumps(data))
    elif text:
        say(text)
    if failed:
        raise click.exceptions.Exit(1)


def report_answer(found: Answer, *, failed: bool = False) -> None:
    report(found.json(), found.text, failed=failed)


def report_write(request: Request, found: Answer) -> None:
    """Print the records as they stand after a write, and what is left to do. Exit 1 if part of it was refused."""
    from sidegraph.service.writing import with_next_steps

    report_answer(with_next_steps(request, found), failed=bool(found.refused))


def complete_id(ctx: click.Context, parameter: click.Parameter, start: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    with contextlib.suppress(SidegraphError), open_index(Workspace(), "quick") as index:
        found = index.records.get_many(index.records.ids(id_prefix=start)[:50])
        return [CompletionItem(record["id"], help=inline(record["title"], 60)) for record in found]
    return []


def id_argument(name: str = "record", *, nargs: int = 1, required: bool = True) -> Callable[[F], F]:
    metavar = "ID" if nargs == 1 else "ID…" if required else "[ID]…"
    return click.argument(name, metavar=metavar, nargs=nargs, required=required, shell_complete=complete_id)
