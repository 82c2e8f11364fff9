import click

from sidegraph.cli.common import Command, id_argument, report_write, requested
from sidegraph.service import writing


@click.command("undo", cls=Command)
@id_argument()
def command(record: str) -> None:
    """Cancel an event, or a record's latest event."""
    with requested() as request:
        report_write(request, writing.undo(request, record))
