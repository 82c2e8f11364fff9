import click

from sidegraph.cli.common import json_option, report
from sidegraph.index.core import Index
from sidegraph.wiring.trailers import KEY, staged_records


@click.command("trailers")
@json_option
def command(as_json: bool) -> None:
    """Print a commit trailer for each record that the staged changes add or accept."""
    with Index() as index:
        ids = staged_records(index.root)
    report(as_json, {"ids": ids}, "\n".join(f"{KEY}: {record}" for record in ids))
