from typing import BinaryIO

import click

from sidegraph.cli.common import Group, json_option, opened, report
from sidegraph.findings import storage
from sidegraph.index.targets import Target
from sidegraph.model.text import count, inline
from sidegraph.recall.context import locate

_NONE_YET = "No findings yet. `sidegraph findings ingest FILE` reads SARIF."


@click.group("findings", cls=Group, invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context) -> None:
    """Analyzers' findings, kept locally and apart from records. With no command, the gravest ones."""
    if context.invoked_subcommand is None:
        context.invoke(list_, targets=(), limit=20)


@command.command("ingest")
@click.argument("file", type=click.File("rb"))
def ingest_(file: BinaryIO) -> None:
    """Read a SARIF file, or - for stdin. It replaces all that the same tool reported before."""
    from sidegraph.findings import ingest, sarif

    content = file.read(sarif.MAX_BYTES + 1)
    with opened() as index:
        done = ingest.ingest(index, content, inline(getattr(file, "name", "<stdin>").strip("<>"), 200))
    tools = inline(", ".join(done["tools"]), 200) or "no run"
    lines = [f"{count(done['findings'], 'finding')} from {tools}: {done['added']:,} new, {done['removed']:,} gone."]
    if done["skipped"]:
        examples = "".join(f", such as {inline(path, 200)}" for path in done["skipped_paths"][:1])
        lines.append(f"Skipped {count(done['skipped'], 'result')} on no file of this repository{examples}.")
    report(done, "\n".join(lines))


@command.command("list")
@click.argument("targets", metavar="[TARGET]…", nargs=-1, type=click.Path())
@click.option("--limit", type=click.IntRange(1), help="At most this many.")
def list_(targets: tuple[str, ...], limit: int | None) -> None:
    """The findings on some code, or all of them, the gravest first."""
    with opened() as index:
        located, notes, problems = locate(index, targets)
        found = storage.at(index, located if targets else [Target("folder", "")])
        nothing = "No findings." if storage.exist(index) else _NONE_YET
    text, shown = storage.section(found, limit or len(found), float("inf"))
    lines = [*(f"Problem: {each}" for each in problems), *notes, text or nothing]
    data = {"findings": found[:shown], "omitted": len(found) - shown, "problems": problems, "notes": notes}
    report(data, "\n".join(lines), failed=bool(problems))


@command.command()
def clear() -> None:
    """Forget all findings."""
    with opened() as index:
        storage.clear(index)
    report({"findings": 0}, "No findings are kept now.")
