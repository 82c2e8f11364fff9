import click

from sidegraph.cli.common import Command, opened, report
from sidegraph.model.text import inline
from sidegraph.recall import history, render


@click.command("blame", cls=Command)
@click.argument("file", type=click.Path())
def command(file: str) -> None:
    """Which records govern which lines of a file."""
    with opened() as index:
        found, spans = history.blame(index, file)
    by_id = {record["id"]: record for record in found.records}
    lines = [*(f"Problem: {problem}" for problem in found.problems), *found.notes]
    for span in spans:
        where = f"Lines {span['line']}-{span['end_line']}" if span["line"] else "Whole file"
        lines.append(f"{where}, {inline(span['symbol'])}" if span["symbol"] else where)
        lines += [render.headline(by_id[record_id]) for record_id in span["records"]]
    if not spans:
        lines.append("No record governs this file.")
    report(found.json() | {"spans": spans}, "\n".join(lines))
