from pathlib import Path

import click

from sidegraph.cli.common import Command, keep_option, report, requested
from sidegraph.importing.run import import_paths
from sidegraph.store import private


@click.command("import", cls=Command)
@click.argument("paths", metavar="[PATH]…", nargs=-1, type=click.Path())
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@click.option("--propose", "hold", is_flag=True, help="Leave every record as a draft for review.")
@click.option("--accept-unstated", is_flag=True, help="Accept the records that state no status.")
@keep_option
def command(paths: tuple[str, ...], dry_run: bool, hold: bool, accept_unstated: bool) -> None:
    """Import decision records, instruction files such as AGENTS.md, or another store.

    With no PATH it finds the usual ones. Sources are never changed, and a second run adds only what changed.
    """
    with requested() as request:
        index, by = request.index, request.by
        given = {Path(path).resolve() for path in paths}
        notes = [store for store in private.personal_stores() if Path(store.folder).resolve() in given]
        if notes:
            request.require_person("bring personal notes into a repository")
            if len(notes) < len(given):
                raise click.UsageError("Import personal notes apart from other paths.")
            if not dry_run:
                private.adopt(index.workspace.git, notes)
            text = f"These personal notes {'would show' if dry_run else 'now show'} in this repository, still private."
            report({"records": [], "omitted": 0, "problems": [], "notes": [text]}, text)
            return
        done = import_paths(index, by, paths, hold=hold, accept_unstated=accept_unstated, dry_run=dry_run)
        data = {"records": done.records, "omitted": 0, "problems": done.problems, "notes": done.notes}
        report(data, done.text, failed=done.failed)
