"""Turning drafts into records. A person's are accepted at once; an agent's wait, unless the policy takes them."""

from collections.abc import Sequence
from typing import NamedTuple

from sidegraph.errors import Doubtful, SidegraphError
from sidegraph.index.reader import Index
from sidegraph.model.choices import require_among
from sidegraph.model.records import Actor, Draft, NewRecord, Record, StoredRecord
from sidegraph.model.terms import SCOPES, Scope
from sidegraph.model.text import inline
from sidegraph.store.redact import MARK, redact
from sidegraph.writes import drafts
from sidegraph.writes.batch import Batch
from sidegraph.writes.composing import Composed, Composer
from sidegraph.writes.gate import write_lock

_LOW_RISK = ("lesson", "gotcha", "fact")


class Outcome(NamedTuple):
    ids: list[str]
    """The records that were written, or found to be there already."""
    problems: list[str]
    """One for each draft that was refused."""
    notes: list[str]


def propose(
    index: Index,
    by: Actor,
    given: Sequence[object],
    *,
    hold: bool = False,
    scope: Scope = "project",
    rewords: str = "",
    copies: Sequence[Record] = (),
    raising: bool = False,
) -> Outcome:
    """Write the good drafts and report the bad ones. With `hold`, nothing is accepted.

    `copies` are the records that the drafts were made from. A target that names one of their anchors takes it over.
    `raising` is for a single draft, whose refusal is then raised.
    """
    require_among("scope", [scope], SCOPES)
    with write_lock(index):
        composer = Composer(index, by, copies, (target for raw in given for target in targets_of(raw)))
        batch, problems = Batch(index, by), []
        for number, raw in enumerate(given, 1):
            try:
                _add_draft(index, None if hold else by, composer, batch, drafts.checked(raw), scope, rewords)
            except SidegraphError as error:
                if raising:
                    raise
                title = str(raw.get("title") or "")[: drafts.MAX_FIELD_BYTES] if isinstance(raw, dict) else ""
                name = f" ({inline(redact(title), 60)})" if title and not isinstance(error, Doubtful) else ""
                problems.append(f"Draft {number}{name}: {error}" if len(given) > 1 else str(error))
        batch.write()
    outcome = Outcome(list(dict.fromkeys(batch.ids)), problems, batch.notes)
    if any(isinstance(raw, dict) and ("rule" in raw or "when" in raw) for raw in given):
        from sidegraph.writes import rule_drafts

        outcome.notes.extend(rule_drafts.previews(index, outcome.ids))
    return outcome


def targets_of(raw: object) -> list[str]:
    """Return the anchors of a draft that has not been checked yet."""
    given = raw.get("anchors") if isinstance(raw, dict) else None
    targets = given if isinstance(given, list) else [given]
    return [target for target in targets if isinstance(target, str)][: drafts.MAX_ITEMS]


def _add_draft(
    index: Index, accepting: Actor | None, composer: Composer, batch: Batch, draft: Draft, scope: Scope, rewords: str
) -> None:
    """Add a draft and its facts to the batch, or none of them."""
    earlier = index.records.get_each(draft.get("supersedes", ()))
    scope = draft.pop("scope", earlier[0]["scope"] if earlier and scope == "project" else scope)
    facts = draft.pop("facts", [])
    for fact in facts:
        if (own := fact.pop("scope", scope)) != scope:
            raise SidegraphError(f"A fact inside a {scope} draft cannot be {own}. Add it apart, with `supports`.")
        if "supersedes" in fact:
            raise SidegraphError("A fact inside a draft cannot supersede a record. Add it apart, with `supports`.")
    new = composer.compose(draft, scope, earlier, StoredRecord(kind=draft["kind"], rewords=rewords), batch.slugs)
    record_id = batch.id_of(new)
    part = StoredRecord(kind="fact", supports=[record_id], created=new.record.body["created"])
    together = [new, *(composer.compose(fact, scope, [], part) for fact in facts)]
    for each in together:
        batch.refuse_rejected(each)
    acceptor = accepting and _acceptor(index, accepting, new.record.body, scope, earlier)
    if "rule" in new.record.body:
        _vet(index, batch, new, accepted=bool(acceptor))
    for each in together:
        batch.add(each, acceptor)
    if MARK in str([each.record for each in together]) and MARK not in str([draft, facts]):
        batch.notes.append(f"What looked like a secret in {record_id[:8]} was replaced with {MARK}.")


def _vet(index: Index, batch: Batch, new: Composed, *, accepted: bool) -> None:
    """Refuse a rule that does not get along with the batch. A draft may name domains that are drafts too."""
    from sidegraph.rules.vetting import vet

    beside: list[Record | NewRecord] = [each.with_id() for each in batch.new["project"].values()]
    if not accepted:
        domains = [record for record in beside if record["kind"] == "domain"]
        beside = [*index.records.find(statuses=["proposed"], kinds=["domain"]), *domains]
    vet(index, new.with_id(), beside)


def _acceptor(index: Index, by: Actor, body: StoredRecord, scope: Scope, earlier: list[Record]) -> Actor | None:
    """Return who accepts a new record at once, or None if it waits for review."""
    if by["kind"] != "agent":
        return by
    if scope == "session":
        return Actor(kind="policy", name="session")
    policy = index.config["ratify_policy"]
    # One repository's policy does not speak for every repository.
    if policy in ("manual", "merged") or scope == "global" or body.get("rule") or body.get("when"):
        return None
    for old in earlier:
        if old["status"] != "accepted" or not old["accepted_by"] or old["accepted_by"]["kind"] != "policy":
            return None
    if body["kind"] == "domain" and (earlier or body.get("parent")) and _rules_name_domains(index):
        return None
    low_risk = body["kind"] in _LOW_RISK and bool(body.get("anchors"))
    return Actor(kind="policy", name=policy) if low_risk or policy == "auto-all" else None


def _rules_name_domains(index: Index) -> bool:
    """Tell whether a change of domains may change what a rule covers."""
    ruled = index.records.rules_in_force(contested=True)
    return any("domain:" in str(record["rule"]) for record in ruled)
