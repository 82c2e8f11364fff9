import click

from sidegraph.cli.common import Command, report
from sidegraph.wiring.trailers import KEY, staged_records
from sidegraph.workspace import Workspace


@click.command("trailers", cls=Command)
def command() -> None:
    """Print a commit trailer for each record that the staged changes add or accept."""
    ids = staged_records(Workspace().root)
    report({"ids": ids}, "\n".join(f"{KEY}: {record}" for record in ids))
