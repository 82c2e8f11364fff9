import click

from sidegraph.cli.common import (
    Command,
    can_ask,
    complete_id,
    id_argument,
    keep_option,
    report_answer,
    report_write,
    requested,
)
from sidegraph.recall.answer import answer
from sidegraph.service import review, writing

Ids = tuple[str, ...]


@click.command("ratify", cls=Command)
@id_argument("more", nargs=-1, required=False)
@click.option("--accept", multiple=True, metavar="ID…", shell_complete=complete_id, help="Accept these drafts.")
@click.option("--drop", multiple=True, metavar="ID…", shell_complete=complete_id, help="Reject these drafts.")
@click.option("--reason", default="", help="Why. Whoever proposes a dropped draft again is told this.")
@click.option("--all", "everything", is_flag=True, help="Accept every draft.")
@click.option("--base", metavar="REF", help="Take only the drafts that were added since HEAD left REF.")
@click.option("--freeze", is_flag=True, help="Tolerate the present violations of the rules that are accepted.")
@keep_option
def command(more: Ids, accept: Ids, drop: Ids, reason: str, everything: bool, base: str | None, freeze: bool) -> None:
    """Review drafts in turn, or accept or drop some by id."""
    if sum(map(bool, (accept, drop, everything))) > 1 or (everything and more):
        raise click.UsageError("Give one of --accept, --drop and --all.")
    if base is not None and (accept or drop or more):
        raise click.UsageError("Give either --base or ids.")
    if freeze and not (accept or everything):
        raise click.UsageError("Give --freeze with --accept or --all.")
    with requested() as request:
        if drop:
            report_write(request, writing.drop(request, drop + more, reason))
        elif accept or everything:
            chosen = review.acceptable(request.index, base) if everything else accept + more
            report_write(request, writing.accept(request, chosen, reason, freeze=freeze))
        elif (waiting := review.queue(request.index, more, base)) and can_ask(request):
            from sidegraph.cli.review import review_all
            from sidegraph.cli.section_review import review_by_section

            decided = review_all(request, waiting) if more else review_by_section(request, waiting)
            report_write(request, writing.written(request, decided, notes=[writing.still_waiting(request)]))
        else:
            advice = "A person reviews these with `sidegraph ratify` in a terminal, or in `sidegraph ui`."
            notes = [advice if waiting else f"No draft{' of this branch' if base else ''} awaits review."]
            report_answer(answer(request.index, [record["id"] for record in waiting], notes=notes))
