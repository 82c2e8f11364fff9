import click

from sidegraph.cli.common import Command, id_argument, report_write, requested
from sidegraph.service import writing


@click.command("freeze", cls=Command)
@id_argument("ids", nargs=-1)
@click.option("--shrink", is_flag=True, help="Only stop tolerating what was fixed; tolerate nothing new.")
def command(ids: tuple[str, ...], shrink: bool) -> None:
    """Tolerate a rule's present violations, so that only new ones fail."""
    with requested() as request:
        report_write(request, writing.freeze(request, ids, shrink=shrink))
