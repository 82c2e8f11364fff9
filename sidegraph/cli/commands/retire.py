import click

from sidegraph.cli.common import Command, id_argument, keep_option, report_write, requested
from sidegraph.service import writing


@click.command("retire", cls=Command)
@id_argument("ids", nargs=-1)
@click.option("--reason", required=True, help="Why it no longer holds.")
@keep_option
def command(ids: tuple[str, ...], reason: str) -> None:
    """End a record that nothing replaces."""
    with requested() as request:
        report_write(request, writing.retire(request, ids, reason))
