"""Everything that needs a person's attention."""

from collections.abc import Iterator
from pathlib import Path

from sidegraph.capture import verdicts
from sidegraph.exchange.importing import changed_documents
from sidegraph.health import past
from sidegraph.health.finding import Finding
from sidegraph.health.verify import verify
from sidegraph.index import cards
from sidegraph.index.core import ERROR_LOG, Index
from sidegraph.index.targets import label
from sidegraph.model.records import Json, title_of
from sidegraph.model.text import count, inline
from sidegraph.recall import render
from sidegraph.recall.overview import uncommitted


def examine(index: Index) -> list[Finding]:
    findings = [*verify(index), *_lost_by_git(index), *_setup(index)]
    for card in troubled(index):
        findings += _of_record(card)
    for card in changed_documents(index):
        path = inline(card["origin"]["path"])
        message = f"{path} has changed since it was imported as {inline(card['title'], 80)!r}."
        findings.append(Finding("document", message, f"`sidegraph import {path}` supersedes the record.", card["id"]))
    return sorted(findings, key=lambda finding: not finding.serious)


def troubled(index: Index) -> list[Json]:
    """Open records that are forked or contested, or have an anchor that is not current."""
    unsettled = "id IN (SELECT record FROM slots WHERE role = 'code' AND state != 'current')"
    where = f"status = 'contested' OR status IN ('accepted', 'proposed') AND (forked OR {unsettled})"
    return cards.cards(index, cards.select(index, where))


def _of_record(card: Json) -> Iterator[Finding]:
    short = card["id"][:8]
    name = f"{inline(card['title'], 80)!r} ({short})"
    if card["status"] == "contested":
        step = f"Rule again: `sidegraph ratify {short}`."
        yield Finding("contested", f"{name} has verdicts that disagree, or one that cannot be read.", step, card["id"])
    if card["forked"]:
        step = f"`sidegraph log {short}` shows both. Retire one, or add a record that supersedes both."
        yield Finding("fork", f"{name} is in a fork: two branches replaced the same record.", step, card["id"])
    for anchor in card["anchors"]:
        old = inline(label(anchor["recorded"]["path"], anchor["recorded"]["symbol"]))
        steps = {
            "drifted": f"`sidegraph show {short}` prints the change. If the record holds, `sidegraph confirm {short}`.",
            "ambiguous": f"Pick one: `sidegraph anchor {short} --replace {old} TARGET`.",
            "lost": f"If the code lives on, `sidegraph anchor {short} --replace {old} TARGET`. If not, retire it.",
        }
        if anchor["state"] in steps:
            yield Finding(anchor["state"], f"{name} is on {render.place(anchor)}.", steps[anchor["state"]], card["id"])


def _lost_by_git(index: Index) -> Iterator[Finding]:
    for path, _, entry, _ in past.removed(index):
        title = f" ({inline(title_of(entry.body), 80)})" if entry.body and "kind" in entry.body else ""
        message = f"{inline(path)}{title} was removed, perhaps by a revert."
        yield Finding("removed", message, "`sidegraph doctor --fix` restores it.", entry.id)
    if loose := uncommitted(index):
        message = f"{count(len(loose), 'stored file')} not committed yet; `git commit -a` leaves new files out."
        yield Finding("uncommitted", message, "Run `git add .sidegraph`, and commit.", serious=False)


def _setup(index: Index) -> Iterator[Finding]:
    if problem := index.meta("config_problem"):
        yield Finding("config", problem, "Correct that line. Until then, hooks use the default settings.")
    if problem := index.meta("sparse_problem"):
        yield Finding("sparse", problem, "Until then, commands refuse, and hooks and MCP tools warn.")
    if waiting := verdicts.queue(index):
        titles = inline("; ".join(card["title"] for card in waiting[:3]), 200)
        message = f"Awaiting review: {count(len(waiting), 'draft')} ({titles})."
        yield Finding("drafts", message, "Run `sidegraph ratify`, or `sidegraph ui`.", serious=False)
    log = Path(index.local, ERROR_LOG)
    if log.is_file() and (errors := log.read_text(encoding="utf-8", errors="replace").splitlines()):
        step = f"The agent's work went on. The details are in {inline(cards.shown_path(index, str(log)))}."
        yield Finding("hook-error", f"A host hook failed: {inline(errors[-1], 300)}", step, serious=False)
