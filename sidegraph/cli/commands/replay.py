import click

from sidegraph.cli.common import Command, id_argument, opened, report
from sidegraph.rules.proof import described
from sidegraph.rules.replay import COMMITS, Replayer

_NOTHING_TO_REPLAY = "Only `writes` and `changes` triggers and `pattern` and `together` rules leave a trace in history."


@click.command("replay", cls=Command)
@id_argument()
@click.option("--commits", type=click.IntRange(1, 10**9), default=COMMITS, help=f"How many.  [default: {COMMITS}]")
def command(record: str, commits: int) -> None:
    """Show where a record's triggers and rule would have spoken in the last commits."""
    with opened() as index:
        found = index.records.get(record)
        replayer = Replayer(index, found)
        replay = replayer.run(commits)
        notes = [] if replayer.is_possible else [_NOTHING_TO_REPLAY]
        data = {"commits": replay.commits, "fired": [each._asdict() for each in replay.fired], "notes": notes}
        report(data, "\n  ".join(notes or described(found["id"][:8], replay)))
