import click

from sidegraph.cli.common import Command, report, requested
from sidegraph.sync import sync


@click.command("sync", cls=Command)
@click.option("--pin", is_flag=True, help="Write followed moves down, for shallow clones.")
@click.option("--rebuild", is_flag=True, help="Build the index and the graph again from nothing.")
@click.option("--quiet", is_flag=True, help="Print nothing.")
def command(pin: bool, rebuild: bool, quiet: bool) -> None:
    """Bring the graph and the index up to date, and report what moved."""
    with requested("rebuilt" if rebuild else "full") as request:
        summary = sync(request.index, pin_by=request.by if pin else None)
    report(summary._asdict(), "" if quiet else summary.text())
