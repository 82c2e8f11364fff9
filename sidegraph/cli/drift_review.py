"""Walking in a terminal through the records whose code has changed, with one key for each."""

from collections import Counter

import click

from sidegraph.cli.review import ask_text, menu, reworded
from sidegraph.cli.terminal import say
from sidegraph.doctor import drift
from sidegraph.errors import SidegraphError
from sidegraph.index.targets import anchor_label, candidate_label
from sidegraph.model.anchor import LIVE, ResolvedAnchor
from sidegraph.model.records import Record
from sidegraph.model.text import count, inline, listing
from sidegraph.recall import render
from sidegraph.service import review, writing
from sidegraph.service.request import Request

_DONE = {"confirm": "confirmed", "edit": "edited", "narrow": "narrowed", "untie": "untied", "retire": "retired"}


def review_all(request: Request) -> None:
    """Review each record, then say what was done and what is left."""
    waiting = drift.queue(request.index)
    done: Counter[str] = Counter()
    for number, record in enumerate(waiting, 1):
        say(f"\nRecord {number} of {len(waiting)}")
        if not _review_one(request, record["id"], done):
            break
    if done:
        summary = ", ".join(f"{number} {_DONE[action]}" for action, number in done.items())
        say(f"\nDone: {summary}. Run `git add .sidegraph`, and commit.")
    left = len(drift.queue(request.index))
    say(f"Still to review: {count(left, 'record')}." if left else drift.NOTHING)


def _review_one(request: Request, record_id: str, done: Counter[str]) -> bool:
    """Ask until the record is settled or skipped. Return False if the person quit."""
    while drift.needs_review(request.refreshed().index.records.get(record_id)):
        record, _, seal = review.sealed(request.index, record_id)
        say(drift.text(request.index, record, "The key d shows all."))
        while (action := _key(_actions(record))) == "diff":
            click.echo_via_pager("\n".join(listing(anchor["changes"], "") for anchor in record["anchors"]))
        if action in ("skip", "quit"):
            return action == "skip"
        try:
            record_id = _act(request, record, seal, action, done)
        except SidegraphError as error:
            say(f"Problem: {error}")
    return True


def _actions(record: Record) -> list[str]:
    states = {anchor["state"] for anchor in record["anchors"]}
    offered = {
        "confirm": "drifted" in states,
        "edit": True,
        "narrow": True,
        "untie what is lost": "lost" in states and len(states) > 1,
        "retire": True,
        "diff": any(anchor["changes"] for anchor in record["anchors"]),
        "skip": True,
        "quit": True,
    }
    return [action for action, is_offered in offered.items() if is_offered]


def _key(actions: list[str]) -> str:
    """Return the first word of the action whose initial the person presses."""
    click.echo(f"{menu(actions)}: ", nl=False)
    by_key = {action[0]: action.split()[0] for action in actions}
    while (key := click.getchar().strip().lower()) not in by_key:
        pass
    click.echo(by_key[key])
    return by_key[key]


def _act(request: Request, record: Record, seal: str, action: str, done: Counter[str]) -> str:
    """Carry out an action, and return the id under which the record goes on. A verdict needs the code as shown."""
    record_id, remove, replace, reason = record["id"], list[str](), dict[str, str](), ""
    if action == "edit":
        record_id = reworded(request, record, seal=seal).ids[0]
    elif action == "retire":
        if not (reason := ask_text("Why it no longer holds (Enter to go back)")):
            return record_id
    elif action == "untie":
        remove = [anchor_label(anchor) for anchor in record["anchors"] if anchor["state"] == "lost"]
    elif action == "narrow":
        remove, replace = _narrowing(record)
        if not (remove or replace):
            return record_id
    if action != "edit":
        with review.unchanged(request.refreshed().index, record_id, seal):
            if action == "confirm":
                writing.confirm(request, [record_id])
            elif action == "retire":
                writing.retire(request, [record_id], reason)
            else:
                say(writing.reanchor(request, record_id, (), remove, replace).text)
    done[action] += 1
    return record_id


def _narrowing(record: Record) -> tuple[list[str], dict[str, str]]:
    """Ask where each unsettled anchor belongs. Return the anchors to remove, and those to replace."""
    remove: list[str] = []
    replace: dict[str, str] = {}
    for heirs in drift.unsettled(record):
        names, options = list(map(anchor_label, heirs)), _options(heirs)
        if len(heirs) == 1:
            say(f"  At: {render.place(heirs[0])}")
        for number, option in options.items():
            say(f"  {number}. {inline(option, 200)}")
        choose = "The number to keep, or a" if options else "A"
        if not (typed := ask_text(f"{choose} new target such as path:12-18 (Enter to leave it)")):
            continue
        target = options.get(typed, typed)
        remove += [name for name in names if name != target] if target in names else names[1:]
        if target not in names or heirs[0]["state"] not in LIVE or len(heirs) == 1:
            replace[names[0]] = target
    return remove, replace


def _options(heirs: list[ResolvedAnchor]) -> dict[str, str]:
    """Return by number the heirs of split code, or the candidates of an ambiguous anchor."""
    candidates = list(map(candidate_label, heirs[0]["candidates"]))
    options = list(map(anchor_label, heirs)) if len(heirs) > 1 else candidates
    return {str(number): option for number, option in enumerate(options, 1)}
