import click

from sidegraph.cli.common import Command, id_argument, keep_option, report_write, requested
from sidegraph.service import writing


@click.command("unlock", cls=Command)
@id_argument("ids", nargs=-1)
@click.option("--reason", default="", help="Why.")
@keep_option
def command(ids: tuple[str, ...], reason: str) -> None:
    """Let a locked decision be replaced or retired again."""
    with requested() as request:
        report_write(request, writing.lock(request, ids, reason, locking=False))
