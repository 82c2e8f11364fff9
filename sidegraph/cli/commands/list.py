import click

from sidegraph.cli.common import Command, opened, report_answer
from sidegraph.model.terms import KINDS, OPEN, SCOPES, STATUSES, Kind, Scope, Status
from sidegraph.recall import render
from sidegraph.recall.answer import answer

_EMPTY = "No record is open. `sidegraph add` writes one, and `sidegraph import` reads your ADRs."


@click.command("list", cls=Command)
@click.option("--all", "closed", is_flag=True, help="Also rejected, retired and superseded records.")
@click.option("--status", multiple=True, type=click.Choice(STATUSES), help="Only these.")
@click.option("--kind", multiple=True, type=click.Choice(KINDS), help="Only these.")
@click.option("--scope", type=click.Choice(SCOPES), help="Only this one.")
def command(closed: bool, status: tuple[Status, ...], kind: tuple[Kind, ...], scope: Scope | None) -> None:
    """List records, newest first."""
    with opened() as index:
        statuses = status or (STATUSES if closed else OPEN)
        ids = index.records.ids(statuses=statuses, kinds=kind, scopes=[scope] if scope else ())
        nothing = "No such records." if status or kind or scope else _EMPTY
        report_answer(answer(index, ids, render.line, notes=[] if ids else [nothing]))
