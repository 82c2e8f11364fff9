import click

from sidegraph.cli.common import Command, id_argument, report_write, requested
from sidegraph.service import writing


@click.command("anchor", cls=Command)
@id_argument()
@click.option("--add", multiple=True, metavar="TARGET", type=click.Path(), help="Tie it to this code too.")
@click.option("--remove", multiple=True, metavar="TARGET", help="Untie it from this code.")
@click.option("--replace", multiple=True, nargs=2, metavar="OLD NEW", help="Repair a lost or ambiguous anchor.")
def command(record: str, add: tuple[str, ...], remove: tuple[str, ...], replace: tuple[tuple[str, str], ...]) -> None:
    """Change which code a record is tied to."""
    if not (add or remove or replace):
        raise click.UsageError("Give --add, --remove or --replace.")
    swaps = dict(replace)
    if len(add) == len(remove) == 1:  # One for one is a replacement, so that two branches' choices can be compared.
        swaps, add, remove = swaps | {remove[0]: add[0]}, (), ()
    with requested() as request:
        report_write(request, writing.reanchor(request, record, add, remove, swaps))
