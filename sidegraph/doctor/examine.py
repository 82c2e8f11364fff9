"""Everything that needs a person's attention."""

import shlex
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sidegraph.doctor import gaps, stray_records, triggers
from sidegraph.doctor.finding import Finding, file_name, name_of
from sidegraph.doctor.verify import verify
from sidegraph.importing.instructions.files import usual_files
from sidegraph.index import store_history
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, recorded_label
from sidegraph.model.anchor import ResolvedAnchor
from sidegraph.model.records import Record
from sidegraph.model.text import count, inline
from sidegraph.recall import render
from sidegraph.recall.overview import uncommitted
from sidegraph.rules.evaluate import results
from sidegraph.workspace import ERROR_LOG
from sidegraph.writes import verdicts


def examine(index: Index) -> list[Finding]:
    findings = [*verify(index), *_lost_by_git(index), *_setup(index), *_blocking_rules(index)]
    for record in troubled(index):
        findings += _of_record(record)
    findings += _covering_nothing(index)
    if index.records.ids(imported=True) or index.records.ids(has_rule=True):
        from sidegraph.doctor import documents

        findings += documents.outdated(index)
    if (paths := usual_files(index.tree.files)) or index.records.ids(imported=True):
        from sidegraph.doctor import instructions

        findings += instructions.stale(index, paths)
    findings += [*gaps.broken_chains(index), *stray_records.unserved(index)]
    findings += [*triggers.mostly_overridden(index), *triggers.unable_to_fire(index)]
    return sorted(findings, key=lambda finding: not finding.serious)


def troubled(index: Index) -> list[Record]:
    """Return the open records that are forked or contested, or have an anchor that is not current."""
    return index.records.find(unsettled=True, own=True)


def _of_record(record: Record) -> Iterator[Finding]:
    short, name = record["id"][:8], name_of(record)
    if record["status"] == "contested":
        message = f"{name} has verdicts that disagree, or one that cannot be read."
        yield Finding("contested", message, f"Rule again: `sidegraph ratify {short}`.", record["id"])
    if record["forked"]:
        step = f"`sidegraph log {short}` shows both. Retire one, or add a record that supersedes both."
        yield Finding("fork", f"{name} is in a fork: two branches replaced the same record.", step, record["id"])
    if drifted := [anchor for anchor in record["anchors"] if anchor["state"] == "drifted"]:
        more = f", and on {count(len(drifted) - 1, 'other drifted place')}" if len(drifted) > 1 else ""
        step = f"`sidegraph show {short}` prints the change. If the record holds, `sidegraph confirm {short}`."
        if any(anchor.get("split") for anchor in drifted):
            remove = f"`sidegraph anchor {short} --remove TARGET`"
            step += f" Its code was split: {remove} drops a part that it is not about."
        if guess := next((anchor for anchor in drifted if anchor.get("guessed")), None):
            step += f" A wrong guess is mended like a lost anchor. {_repair(record, guess)}"
        yield Finding("drifted", f"{name} is on {render.place(drifted[0])}{more}.", step, record["id"])
    for anchor in record["anchors"]:
        if anchor["state"] not in ("current", "drifted"):
            step = _repair(record, anchor)
            yield Finding(anchor["state"], f"{name} is on {render.place(anchor)}.", step, record["id"])


def _covering_nothing(index: Index) -> Iterator[Finding]:
    warning = cache(lambda target: target.anchor_kind.warning(index, target))
    for anchor in index.anchors.accepted():
        if text := warning(Target.of(anchor)):
            step = f"If it is misspelt or its files moved, `sidegraph anchor {anchor.record[:8]} --replace OLD NEW`."
            message = f"{name_of(index.records.get(anchor.record))}: {text}"
            yield Finding("empty", message, step, anchor.record, serious=False)


def _repair(record: Record, anchor: ResolvedAnchor) -> str:
    short = record["id"][:8]
    old = shlex.quote(inline(recorded_label(anchor)))  # Someone will paste it.
    replace = f"`sidegraph anchor {short} --replace {old} TARGET`"
    if anchor["state"] == "unchecked":
        whole_file = f"If the record holds, `sidegraph confirm {short}`."
        return "Check the file out, or mend its syntax." if kind_of(anchor["kind"]).is_parsed else whole_file
    if anchor["state"] == "ambiguous":
        return f"Pick one: {replace}."
    end = f"anchor {short} --remove {old}" if len(record["anchors"]) > 1 else f"retire {short} --reason WHY"
    return f"If the code lives on, {replace}. If not, `sidegraph {end}`."


def _blocking_rules(index: Index) -> Iterator[Finding]:
    for result in results(index):
        if result.blocks and result.record["status"] != "contested":
            message = (
                f"The rule of {name_of(result.record)} is {result.verdict}. {inline(result.judgement.reason, 300)}"
            )
            yield Finding("rule", message, "`sidegraph check` gives the evidence.", result.record["id"])


def _lost_by_git(index: Index) -> Iterator[Finding]:
    for path, _, entry, _ in store_history.removed(index):
        message = f"{file_name(path, entry.body)} was removed, perhaps by a revert."
        yield Finding("removed", message, "`sidegraph doctor --fix` restores it.", entry.id)
    if loose := uncommitted(index):
        message = f"{count(len(loose), 'stored file')} not committed yet; `git commit -a` leaves new files out."
        yield Finding("uncommitted", message, "Run `git add .sidegraph`, and commit.", serious=False)


def _setup(index: Index) -> Iterator[Finding]:
    if problem := index.setup_problems().get("config"):
        yield Finding("config", problem, "Correct that line. Until then, hooks use the default settings.")
    if problem := index.setup_problems().get("sparse"):
        yield Finding("sparse", problem, "Until then, commands refuse, and hooks and MCP tools warn.")
    for problem in index.include_problems():
        yield Finding("include", problem, "Until that is mended, `sidegraph check` fails.")
    for problem in index.trunk_problems():
        yield Finding("trunk", problem, "Until then, `sidegraph check` enforces the rules in doubt.", serious=False)
    if waiting := verdicts.queue(index):
        titles = inline("; ".join(record["title"] for record in waiting[:3]), 200)
        message = f"Awaiting review: {count(len(waiting), 'draft')} ({titles})."
        yield Finding("drafts", message, "Run `sidegraph ratify`, or `sidegraph ui`.", serious=False)
    log = Path(index.workspace.local, ERROR_LOG)
    if log.is_file() and (errors := log.read_text(encoding="utf-8", errors="replace").splitlines()):
        step = f"The agent's work went on. The details are in {inline(index.workspace.shown_path(str(log)))}."
        yield Finding("hook-error", f"A host hook failed: {inline(errors[-1], 300)}", step, serious=False)
