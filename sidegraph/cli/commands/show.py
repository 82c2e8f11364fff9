import click

from sidegraph.cli.common import Command, id_argument, opened, report_answer
from sidegraph.recall import history


@click.command("show", cls=Command)
@id_argument("ids", nargs=-1)
def command(ids: tuple[str, ...]) -> None:
    """Show a whole record, its events, and how its code has changed."""
    with opened() as index:
        report_answer(history.show(index, ids))
