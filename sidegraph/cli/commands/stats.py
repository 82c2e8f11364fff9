import click

from sidegraph import stats
from sidegraph.cli.common import Command, opened, report


@click.command("stats", cls=Command)
def command() -> None:
    """Show whether the memory is being used, and how review is going."""
    with opened() as index:
        figures = stats.measure(index)
    report(figures, stats.text(figures))
