import os

import click

from sidegraph.cli.common import Group, opened, report
from sidegraph.exporting import agents_md, rule_files
from sidegraph.exporting.common import Exported
from sidegraph.model.text import count, inline

_MOST_LISTED = 20
_folder = click.argument("folder", required=False, type=click.Path(file_okay=False))


@click.group("export", cls=Group)
def command() -> None:
    """Write the project's records in other formats."""


@command.command("adr")
@_folder
def adr(folder: str | None) -> None:
    """Decisions as MADR files, in FOLDER or docs/decisions."""
    from sidegraph.exporting import madr

    with opened() as index:
        _report(madr.export_madr(index, folder))


@command.command("okf")
@_folder
def bundle(folder: str | None) -> None:
    """An Open Knowledge Format bundle. It has all records and their history, in FOLDER or okf."""
    from sidegraph.exporting import okf

    with opened() as index:
        _report(okf.export_okf(index, folder))


@command.command("agents-md")
@click.argument("file", required=False, type=click.Path(dir_okay=False))
@click.option("--check", is_flag=True, help="Write nothing, and fail if the block is out of date.")
def block(file: str | None, check: bool) -> None:
    """Known mistakes and constraints. They go into a marked block of FILE or AGENTS.md."""
    with opened() as index:
        path, current = agents_md.update_agents_md(index, file, check=check)
    state = "is up to date"
    if not current:
        state = "is out of date: run `sidegraph export agents-md`" if check else "was updated"
    data = {"files": [str(path)], "up_to_date": current or not check, "problems": []}
    report(data, f"{inline(path.name)} {state}.", failed=check and not current)


@command.command("rules")
@click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice(list(rule_files.FORMATS)),
    help="Whose files to write. The default is each host that has some already.",
)
@click.option("--check", is_flag=True, help="Write nothing, and fail if the files are out of date.")
def rules(hosts: tuple[str, ...], check: bool) -> None:
    """Path-scoped rule files for an agent host. It loads them with nothing installed."""
    from sidegraph.exporting.rules import export_rules

    with opened() as index:
        chosen = hosts or [host for host, form in rule_files.FORMATS.items() if any(form.owned(index.workspace.root))]
        if not chosen:
            raise click.UsageError(f"Give --host, as one of {', '.join(rule_files.FORMATS)}.")
        outcomes = {host: export_rules(index, host, check=check) for host in chosen}
        problems = index.problems()
    left_out = list(dict.fromkeys(record for done in outcomes.values() for record in done.left_out))
    lines = [f"Problem: {problem}" for problem in problems]
    lines += [f"Left out {each.id[:8]}, since {each.why}: {each.title}" for each in left_out[:_MOST_LISTED]]
    if rest := len(left_out[_MOST_LISTED:]):
        lines.append(f"Left out {rest:,} more, which --json lists.")
    for host, done in outcomes.items():
        state = f"is up to date, with {count(len(done.files), 'file')}"
        if done.stale and check:
            state = f"is out of date in {count(len(done.stale), 'file')}: run `sidegraph export rules --host {host}`"
        elif done.stale:
            state = f"was updated, and has {count(len(done.files), 'file')}"
        lines.append(f"{rule_files.FORMATS[host].folder} {state}.")
    stale = [file for done in outcomes.values() for file in done.stale if check]
    data = {
        "files": [file for done in outcomes.values() for file in done.files],
        "up_to_date": not stale,
        "stale": stale,
        "left_out": [record._asdict() for record in left_out],
        "problems": problems,
    }
    report(data, "\n".join(lines), failed=bool(stale))


def _report(done: Exported) -> None:
    where = f" to {inline(os.path.dirname(done.files[0]))}" if done.files else ""
    lines = [*(f"Problem: {each}" for each in done.problems), f"Exported {count(len(done.files), 'file')}{where}."]
    report(done._asdict(), "\n".join(lines), failed=bool(done.problems))
