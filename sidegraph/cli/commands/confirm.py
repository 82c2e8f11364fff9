import click

from sidegraph.cli.common import Command, id_argument, report_write, requested
from sidegraph.service import writing


@click.command("confirm", cls=Command)
@id_argument("ids", nargs=-1)
def command(ids: tuple[str, ...]) -> None:
    """Say that a record is still true of its changed code."""
    with requested() as request:
        report_write(request, writing.confirm(request, ids))
