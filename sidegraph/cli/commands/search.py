import click

from sidegraph.cli.common import Command, report_answer, requested
from sidegraph.service import reading


@click.command(
    "search", cls=Command, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("words", metavar="WORDS…", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="Records, and commits, at most.")
@click.option("--all", "closed", is_flag=True, help="Also rejected, retired and superseded records.")
@click.option("--all-projects", is_flag=True, help="Also your personal notes on other repositories.")
def command(words: tuple[str, ...], limit: int, closed: bool, all_projects: bool) -> None:
    """Find records and commits by their words."""
    query = " ".join(words)
    with requested() as request:
        report_answer(reading.search(request, query, limit, closed=closed, everywhere=all_projects))
