import click

from sidegraph.cli.common import Command, id_argument, report, requested
from sidegraph.model.text import inline
from sidegraph.service import writing


@click.command("purge", cls=Command)
@id_argument()
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(record: str, yes: bool) -> None:
    """Blank a record, or an event's reason, that holds a secret."""
    with requested() as request:
        if request.by["kind"] == "person" and request.can_prompt and not yes:
            click.confirm(f"Remove the text of {inline(record)} for good? `retire` keeps it.", abort=True, err=True)
        files, notes = writing.purge(request, record)
    lines = [*(f"Blanked {inline(path)}." for path in files), *notes]
    report({"files": files, "notes": notes}, "\n".join(lines))
