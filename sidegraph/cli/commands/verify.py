import click

from sidegraph.cli.common import Command, opened, report
from sidegraph.doctor.verify import added_since, verify
from sidegraph.model.text import count


@click.command("verify", cls=Command)
@click.option("--against", metavar="REF", help="Also fail on a stored file changed or removed since the merge base.")
def command(against: str | None) -> None:
    """Check that every stored file is what its name says."""
    with opened() as index:
        base = index.workspace.git.merge_base(against) if against is not None else None
        findings = verify(index, base)
        checked = index.entries.count()
        index.make_public()
        added = added_since(index, base) if base else []
    faults = [finding.message for finding in findings if finding.serious]
    lines = [finding.text() for finding in findings]
    if added:
        lines += ["For the reviewer, this change adds:", *(f"  {line}" for line in added)]
    lines.append(f"{count(checked, 'stored file')} checked: {count(len(faults), 'fault') if faults else 'all sound'}.")
    data = {"ok": not faults, "problems": faults, "findings": [each._asdict() for each in findings], "added": added}
    report(data, "\n".join(lines), failed=bool(faults))
