"""The writes to records that exist, and what is said after any write."""

from collections.abc import Mapping, Sequence

from sidegraph.index.targets import anchor_label, warnings
from sidegraph.model.terms import Policy
from sidegraph.model.text import count, inline
from sidegraph.recall import render
from sidegraph.recall.answer import Answer, answer
from sidegraph.recall.overview import uncommitted
from sidegraph.service.request import Request
from sidegraph.writes import anchoring, gate, verdicts

_MOST_COPIES = _MOST_WARNED = 20


def accept(request: Request, ids: Sequence[str], reason: str = "", *, freeze: bool = False) -> Answer:
    from sidegraph.writes.rule_drafts import previews

    done = verdicts.accept(request.index, request.by, ids, reason, freeze=freeze)
    return written(request, done, notes=[*previews(request.index, done), still_waiting(request)])


def drop(request: Request, ids: Sequence[str], reason: str) -> Answer:
    return written(request, verdicts.reject(request.index, request.by, ids, reason))


def retire(request: Request, ids: Sequence[str], reason: str) -> Answer:
    return written(request, verdicts.retire(request.index, request.by, ids, reason))


def lock(request: Request, ids: Sequence[str], reason: str, *, locking: bool = True) -> Answer:
    return written(request, verdicts.lock(request.index, request.by, ids, locking=locking, reason=reason))


def confirm(request: Request, ids: Sequence[str]) -> Answer:
    """Confirm records, and name every part on which split code now has one."""
    notes = [
        f"{record['id'][:8]} now holds on each part: {inline(', '.join(parts), 600)}."
        for record in map(request.index.records.get, ids)
        if (parts := [anchor_label(anchor) for anchor in record["anchors"] if anchor.get("split")])
    ]
    return written(request, anchoring.confirm(request.index, request.by, ids), notes=notes)


def reanchor(
    request: Request, record: str, add: Sequence[str], remove: Sequence[str], replace: Mapping[str, str]
) -> Answer:
    """Change a record's anchors, and say so if that changed its reach."""
    before = request.index.records.get(record)
    after = request.index.records.get(anchoring.change(request.index, request.by, record, add, remove, replace))
    reach = "to the whole repository" if after["repo_wide"] else "only to that code"
    notes = [f"It now applies {reach}."] if before["repo_wide"] != after["repo_wide"] else []
    return written(request, [after["id"]], notes=notes)


def freeze(request: Request, ids: Sequence[str], *, shrink: bool) -> Answer:
    from sidegraph.writes import freezing, rule_drafts

    done = freezing.freeze(request.index, request.by, ids, shrink=shrink)
    return written(request, done, notes=rule_drafts.previews(request.index, done))


def undo(request: Request, prefix: str) -> Answer:
    event = verdicts.undo(request.index, request.by, prefix)
    return written(request, event["records"], notes=[f"Undid the {event['verb']} {event['id'][:8]}."])


def purge(request: Request, prefix: str) -> tuple[list[str], list[str]]:
    """Blank a secret, also in exports. Return the files that were blanked, and notes on where the text may remain."""
    from sidegraph.exporting.renewing import renew_exports
    from sidegraph.writes.purge import WARNING, purge

    files, copies, problems = purge(request.index, request.by, prefix, renew_exports)
    notes = [*problems, *(f"Some of its text is also in {inline(path)}." for path in copies[:_MOST_COPIES])]
    if more := len(copies[_MOST_COPIES:]):
        notes.append(f"And in {count(more, 'more file')}.")
    return files, [*notes, WARNING]


def set_up(request: Request, policy: Policy | None) -> str:
    """Create the store or change its policy, and say how it stands."""
    gate.save_config(request.index, request.by, policy)
    return f"The store is .sidegraph/, with the ratify policy {request.index.config['ratify_policy']}."


def written(
    request: Request,
    ids: Sequence[str],
    problems: Sequence[str] = (),
    notes: Sequence[str] = (),
    budget: int | None = None,
) -> Answer:
    """Return the answer to a write: a line for each record, then the notes. Under a budget, the notes go first."""
    if budget is not None:
        return answer(request.index, ids, render.line, budget=budget, problems=problems, notes=notes)
    return answer(request.index, ids, render.line, problems=problems).adding(notes)


def with_next_steps(request: Request, found: Answer, ratify: str = "`sidegraph ratify`") -> Answer:
    """Add what is left to do after a write. `ratify` is the way to a review from the caller's door."""
    notes = [warning for record in found.records[:_MOST_WARNED] for warning in warnings(request.index, record)]
    if any(record["status"] == "proposed" for record in found.records):
        notes.append(f"A draft is not trusted until a person accepts it with {ratify}.")
    if found.records and (loose := uncommitted(request.index)):
        files = count(len(loose), "file")
        notes.append(f"{files} not committed yet: `git add .sidegraph`, since `commit -a` skips them.")
    return found.adding(notes)


def still_waiting(request: Request) -> str:
    left = len(verdicts.queue(request.index))
    return f"Still to review: {count(left, 'draft')}." if left else "No draft awaits review."
