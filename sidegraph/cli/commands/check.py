import json

import click

from sidegraph.check.report import Report, check
from sidegraph.cli.common import Command, opened, wants_json
from sidegraph.cli.terminal import say
from sidegraph.index.reader import Index

_POSTED = ("github", "sarif", "markdown")


@click.command("check", cls=Command)
@click.option("--staged", is_flag=True, help="Check what is staged, not the work tree.")
@click.option("--base", metavar="REF", help="Take the change to start where HEAD left REF.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json", *_POSTED]), help="How to print it.  [default: text]"
)
def command(staged: bool, base: str | None, form: str | None) -> None:
    """Check the rules, and list the records that a change touches. Exit 1 if it is blocked."""
    if wants_json() and form not in (None, "json"):
        raise click.UsageError("Give either --json or --format.")
    with opened() as index:
        if form in _POSTED:
            index.make_public()
        found = check(index, base, staged=staged)
        if form in _POSTED:
            say(_posted(index, found, form, base))
        else:
            say(json.dumps(found.json()) if wants_json() or form == "json" else found.text())
    if found.verdict == "blocked":
        raise click.exceptions.Exit(1)


def _posted(index: Index, found: Report, form: str, base: str | None) -> str:
    from sidegraph.check import comment, formats, memory
    from sidegraph.check.links import Links

    if form == "github":
        return formats.github(found)
    if form == "sarif":
        return json.dumps(formats.sarif(found), indent=2)
    links = Links.of(index)
    added = memory.since(index, index.workspace.git.merge_base(base), links) if base else memory.Memory()
    return comment.markdown(found, added, links)
