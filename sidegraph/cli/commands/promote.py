import click

from sidegraph.cli.common import Command, id_argument, report_write, requested
from sidegraph.service import drafting


@click.command("promote", cls=Command)
@id_argument()
def command(record: str) -> None:
    """Turn a private note into a draft for the project."""
    with requested() as request:
        report_write(request, drafting.promote(request, record))
