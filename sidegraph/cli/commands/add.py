from typing import BinaryIO

import click

from sidegraph.cli.common import Command, keep_option, report_write, requested
from sidegraph.cli.fields import field_options, given_fields, trigger_options
from sidegraph.model.fields import FIELDS
from sidegraph.model.terms import DECISIONS, SCOPES, Scope
from sidegraph.service import drafting


@click.command("add", cls=Command)
@click.option("--kind", type=click.Choice([*DECISIONS, "fact"], case_sensitive=False), help="What sort of record.")
@field_options([field for field in FIELDS if field.kinds != ("domain",) and (field.is_text or field.is_list)])
@trigger_options
@click.option("--from", "file", type=click.File("rb"), help="Drafts as JSON Lines or YAML; - for stdin.")
@click.option("--propose", "hold", is_flag=True, help="Leave it as a draft for review.")
@click.option("--scope", type=click.Choice(SCOPES), default="project", show_default=True, help="Who sees it.")
@keep_option
def command(file: BinaryIO | None, hold: bool, scope: Scope, **fields: object) -> None:
    """Record a decision or a fact.

    It is accepted when a person runs this, and a draft when an agent does. With no anchor it applies where the
    records that it supersedes did, or else, unless it has a trigger, to the whole repository.
    """
    draft = given_fields(fields)
    if bool(file) == bool(draft):
        raise click.UsageError("Give either --kind, --title and --choice, or --from FILE.")
    given = drafting.read(file, "<stdin>") if file else [drafting.checked(draft)]
    with requested() as request:
        report_write(request, drafting.add(request, given, hold=hold, scope=scope))
