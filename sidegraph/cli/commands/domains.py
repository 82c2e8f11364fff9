import click

from sidegraph.cli.common import Group, can_ask, json_option, opened, report, report_answer, report_write, requested
from sidegraph.cli.review import review_all
from sidegraph.domains import areas, contents
from sidegraph.service import drafting, writing


@click.group("domains", cls=Group, invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context) -> None:
    """The named areas of the code, with their records and mistakes counted.

    To rename or re-scope one, use `sidegraph edit ID`.
    """
    if context.invoked_subcommand is None:
        with opened() as index:
            nodes, problems = contents.tree(index), index.problems()
            lines = [*(f"Problem: {problem}" for problem in problems), *contents.outline(index, nodes)]
        report({"domains": nodes, "problems": problems}, "\n".join(lines))


@command.command()
@click.argument("slug")
def show(slug: str) -> None:
    """One domain: what it holds, what it depends on, and its records."""
    with opened() as index:
        report_answer(contents.drill_down(index, slug))


@command.command()
@click.argument("slugs", metavar="[SLUG]…", nargs=-1)
@click.option("--propose", "write", is_flag=True, help="Write them as drafts, and in a terminal review each.")
def suggest(slugs: tuple[str, ...], write: bool) -> None:
    """Areas of the code that no domain holds yet. They are guessed from folders and imports."""
    with requested() as request:
        drafts = areas.suggest(request.index, slugs)
        if not (write and drafts):
            advice = "These are guesses. `sidegraph domains suggest --propose [SLUG]…` makes drafts of them."
            lines = map(contents.area_line, drafts)
            text = "\n".join([*lines, advice]) if drafts else "No area of the code lacks a domain."
            report({"domains": drafts}, text)
            return
        found = drafting.add(request, drafts, hold=True)
        if can_ask(request):
            review_all(request, found.records)
            found = writing.written(request, found.ids, found.refused, found.notes)
        report_write(request, found)
