import click

from sidegraph.cli.common import Command, opened, report
from sidegraph.model.text import count
from sidegraph.recall import history


@click.command("log", cls=Command)
@click.argument("subject", metavar="[ID or TARGET]", required=False, type=click.Path())
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="Events at most, with no subject.")
def command(subject: str | None, limit: int) -> None:
    """A record's chain, all that some code ever had, or the latest events."""
    with opened() as index:
        if subject:
            found = history.log(index, subject)
            events = {event["id"]: event for record in found.records for event in record["events"]}
            report(found.json() | {"events": list(events.values())}, found.text)
            return
        latest, omitted = history.recent(index, limit)
        problems = index.problems()
        lines = [f"Problem: {problem}" for problem in problems] + [history.event_line(event) for event in latest]
        if omitted:
            lines.append(f"({count(omitted, 'older event')} left out.)")
        data = {"events": latest, "omitted": omitted, "problems": problems}
        report(data, "\n".join(lines) or "Nothing has happened yet.")
