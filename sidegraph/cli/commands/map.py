from collections.abc import Mapping

import click

from sidegraph.cli.common import Command, complete_id, opened, report, wants_json
from sidegraph.domains import drawing
from sidegraph.domains.lenses import COUNTS
from sidegraph.domains.map import chain, system_map


@click.command("map", cls=Command)
@click.argument("record", metavar="[ID]", required=False, shell_complete=complete_id)
@click.option("--format", "form", type=click.Choice(["text", "mermaid"]), default="text", help="Text by default.")
@click.option("--lens", "lenses", type=click.Choice(list(COUNTS)), multiple=True, help="Figures to add. Repeatable.")
def command(record: str | None, form: str, lenses: tuple[str, ...]) -> None:
    """Draw the domains and their dependencies, or one decision's chain and evidence."""
    if record is not None and lenses:
        raise click.UsageError("A lens lies over the domains. Give --lens or an ID, not both.")
    with opened() as index:
        # A picture is made to be pasted. Only the one of a private note itself shows private notes.
        if form == "mermaid" and (record is None or index.records.get(record)["scope"] == "project"):
            index.make_public()
        data: Mapping[str, object]
        if record is None:
            data = areas = system_map(index, with_lenses=bool(lenses) or wants_json())
            text = (drawing.map_mermaid if form == "mermaid" else drawing.map_text)(areas, lenses)
        else:
            data = links = chain(index, record)
            text = (drawing.chain_mermaid if form == "mermaid" else drawing.chain_text)(links)
    report({**data, "mermaid": text} if form == "mermaid" else data, text)
