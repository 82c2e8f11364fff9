import click

from sidegraph.cli.common import Command, report, requested
from sidegraph.recall import context
from sidegraph.recall.rank import INTENTS
from sidegraph.service import reading


@click.command("why", cls=Command)
@click.argument("targets", metavar="TARGET…", nargs=-1, required=True, type=click.Path())
@click.option(
    "--intent", type=click.Choice(list(INTENTS)), default="edit", show_default=True, help="What you are doing."
)
@click.option("--task", default="", help="The task in words, to find records that mention it too.")
@click.option("--budget", type=click.IntRange(1), default=context.BUDGET, show_default=True, help="Characters at most.")
@click.option("--explain", is_flag=True, help="Print each term of the ranking.")
def command(targets: tuple[str, ...], intent: str, task: str, budget: int, explain: bool) -> None:
    """What to know before touching this code.

    A TARGET is a path, a folder/, path:LINE, path:12-18, path::Class.method, doc.md#heading, a glob, package:name,
    domain:slug or a symbol's name.
    """
    with requested() as request:
        found, data = reading.why(request, targets, task, intent, budget, explain=explain)
        report(data, found.text, failed=bool(found.refused))
