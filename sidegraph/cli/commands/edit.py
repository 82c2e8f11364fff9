from typing import BinaryIO

import click

from sidegraph.cli.common import Command, id_argument, keep_option, report_write, requested
from sidegraph.cli.fields import field_options, given_fields, trigger_options
from sidegraph.cli.review import reworded
from sidegraph.model.fields import FIELDS
from sidegraph.model.terms import DECISIONS
from sidegraph.service import drafting


@click.command("edit", cls=Command)
@id_argument()
@click.option("--kind", type=click.Choice(DECISIONS), help="The new kind.")
@field_options([field for field in FIELDS if field.is_text])
@trigger_options
@click.option("--from", "file", type=click.File("rb"), help="The fields to change, as JSON or YAML; - for stdin.")
@click.option("--propose", "hold", is_flag=True, help="Leave the new wording as a draft for review.")
@keep_option
def command(record: str, file: BinaryIO | None, hold: bool, **fields: object) -> None:
    """Reword a record, in your editor or through options.

    The new wording is a successor. The old one stays in the store. Triggers that you give replace all its own.
    """
    changes = given_fields(fields)
    if file:
        given = drafting.read(file, "<stdin>")
        if len(given) != 1 or not isinstance(given[0], dict):
            raise click.UsageError("--from takes one object, with the fields to change.")
        changes = given[0] | changes
    with requested() as request:
        if changes:
            found = drafting.edit(request, record, changes, hold=hold)
        elif request.can_prompt:
            found = reworded(request, request.index.records.get(record), hold=hold)
        else:
            raise click.UsageError(
                "There is no terminal for an editor. Give the new words, such as --title or --choice."
            )
        report_write(request, found)
