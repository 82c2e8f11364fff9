import shutil

import click

from sidegraph.cli.common import Command, can_ask, opened, report, requested
from sidegraph.doctor import drift
from sidegraph.doctor.examine import examine
from sidegraph.doctor.finding import Finding
from sidegraph.doctor.repair import repair
from sidegraph.hosts import arrivals
from sidegraph.hosts.install import Wiring, path_advice, wirings
from sidegraph.recall import history

_LISTED = 10
_IN_A_TERMINAL = "In a terminal this asks what to do with each. Elsewhere use `confirm`, `edit`, `anchor` or `retire`."


@click.command("doctor", cls=Command)
@click.option("--fix", is_flag=True, help="File edited records properly, and restore lost ones from git.")
@click.option("--review", is_flag=True, help="Walk through the records whose code has changed, one key for each.")
def command(fix: bool, review: bool) -> None:
    """List everything that needs attention, each with its next step."""
    if review and fix:
        raise click.UsageError("Give --fix or --review, one at a time.")
    if review:
        _review()
        return
    with opened("diagnostic") as index:
        fixed = repair(index) if fix else []
        wired = wirings(index.workspace.root)
        heard = {each.host: arrivals.latest(index.workspace, each.host) for each in wired}
        findings = examine(index) + [_old_hooks(each) for each in wired if each.missing]
    findings += [_no_hook(host) for host, at in heard.items() if not at]
    if wired and not shutil.which("sidegraph-hook"):
        findings.append(Finding("not-on-path", *path_advice(), serious=False))
    problems = [finding.message for finding in findings if finding.serious]
    lines = fixed + ([finding.text() for finding in findings] or ["Nothing needs attention."])
    lines += [f"A hook last arrived from {host} on {at[:10]}." for host, at in heard.items() if at]
    data = {
        "fixed": fixed,
        "findings": [finding._asdict() for finding in findings],
        "problems": problems,
        "hosts": [{"host": host, "last_hook": at} for host, at in heard.items()],
    }
    report(data, "\n".join(lines), failed=bool(problems))


def _review() -> None:
    """Ask a person at a terminal. Anyone else gets the first records as that person would see them."""
    with requested() as request:
        if can_ask(request):
            from sidegraph.cli.drift_review import review_all

            review_all(request)
            return
        index = request.index
        waiting = drift.queue(index)
        records = history.show(index, [record["id"] for record in waiting[:_LISTED]]).records
        lines = [drift.text(index, record, "`show --json` has all of it.") for record in records]
    omitted = len(waiting) - len(records)
    if omitted:
        lines.append(f"({omitted:,} more left out.)")
    lines.append(_IN_A_TERMINAL if records else drift.NOTHING)
    report({"records": records, "omitted": omitted}, "\n".join(lines))


def _no_hook(host: str) -> Finding:
    step = "If it has run here, trust the folder, approve the hooks, and see that sidegraph-hook is on its PATH."
    return Finding("no-hook-yet", f"{host} is wired, but no hook has ever arrived from it here.", step, serious=False)


def _old_hooks(found: Wiring) -> Finding:
    message = f"The hooks in {found.file} lack {', '.join(found.missing)}, so some records will not reach the agent."
    return Finding("old-hooks", message, f"Run `sidegraph init --host {found.host}`.", serious=False)
