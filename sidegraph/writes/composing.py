"""Making a record of a checked draft: targets become anchors, and prefixes become whole ids."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.index.domains import moves
from sidegraph.index.reader import Index
from sidegraph.index.targets import anchor_label
from sidegraph.model.identity import digest, exact_key
from sidegraph.model.records import Actor, Draft, NewRecord, Record, StoredRecord
from sidegraph.model.state import MAX_LINEAGE
from sidegraph.model.terms import Scope
from sidegraph.model.text import inline
from sidegraph.model.triggers import Trigger
from sidegraph.writes import anchoring, gate
from sidegraph.writes.carrying import Carried, carry, inherited


class Composed(NamedTuple):
    record: gate.Admitted[StoredRecord]
    scope: Scope
    anchors: list[Carried]

    def with_id(self) -> NewRecord:
        return {**self.record.body, "id": self.record.id}


class Composer:
    def __init__(self, index: Index, by: Actor, copies: Sequence[Record], targets: Iterable[str]) -> None:
        """Find all `targets` ahead of the drafts and in order of path, so that each file is parsed once.

        A target that names an anchor of one of the `copies` stands for that very anchor, even if its code is gone.
        """
        self._index, self._by, self._copies = index, by, copies
        self._located: dict[str, list[Carried]] = {}
        targets = set(targets)
        for record in copies:
            own = defaultdict(list)
            for anchor in record["anchors"]:
                narrowed = not targets.issuperset(map(anchor_label, anchoring.heirs(record, anchor)))
                own[anchor_label(anchor)].append(carry(index, record, anchor, narrowed=narrowed))
            self._located = {**own, **self._located}
        for done, target in enumerate(ordered := sorted(targets - self._located.keys())):
            index.workspace.progress("Anchoring", done, len(ordered))
            with contextlib.suppress(SidegraphError):  # The draft that names it is refused later.
                self._located[target] = self._anchors_for([target])

    def compose(
        self, draft: Draft, scope: Scope, earlier: list[Record], given: StoredRecord, new_slugs: Collection[str] = ()
    ) -> Composed:
        """Return the record for a draft that supersedes `earlier`. It gets the fields and the `supports` of `given`."""
        index = self._index
        supported = index.records.get_each(draft.get("supports", ()))
        _check_scope(index, draft, scope, earlier, supported)
        anchors = self._anchors_for(draft.get("anchors", ()))
        reworded = [old for old in earlier if old["id"] == given.get("rewords")]
        if "anchors" not in draft and (reworded or draft["kind"] != "domain"):
            anchors = inherited(index, reworded or earlier)
        anchoring.check_exceptions(draft["kind"], [each.chosen["kind"] for each in anchors if each.chosen])
        predecessors = {record["id"] for record in earlier}
        fields = {
            **draft,
            **given,
            "anchors": [each.chosen for each in anchors if each.chosen],
            "supersedes": sorted(predecessors),
            "lineage": with_ancestors(index, predecessors),
            "supports": sorted({*(record["id"] for record in supported), *given.get("supports", ())}),
            "session": index.workspace.session if scope == "session" else None,
        }
        acceptors = (old["accepted_by"] for old in reworded)
        fields["rewords_merged"] = any(by and by["kind"] == "merge" for by in acceptors)
        if draft["kind"] == "domain":
            paths = _domain_paths(index, draft, earlier, new_slugs)
            fields |= {"paths": paths, "watches": anchoring.watches_for(index, paths)}
        if rule := draft.get("rule"):
            from sidegraph.writes import rule_drafts

            fields |= rule_drafts.fields(index, rule, earlier)
        if when := draft.get("when") or (not given.get("rewords") and _inherited_triggers(draft, earlier)):
            from sidegraph.triggers.vetting import proven

            paths = [each.chosen["path"] for each in anchors if each.chosen]
            fields["when"] = [proven(index, trigger, paths) for trigger in when]
            fields = fields if scope == "global" else anchoring.with_trigger_watches(index, fields)
        return Composed(gate.new_record(index, self._by, fields, scope, self._copies), scope, anchors)

    def _anchors_for(self, targets: Sequence[str]) -> list[Carried]:
        found: list[Carried] = []
        for target in targets:
            found += self._located.get(target) or map(Carried, anchoring.anchors_for(self._index, [target]))
        return list({str(anchor): anchor for anchor in found}.values())


def with_ancestors(index: Index, predecessors: Collection[str]) -> list[str]:
    """Return the predecessors of a new record, then the earlier versions that are superseded now, nearest first."""
    family = index.records.states(predecessors) if predecessors else {}
    found, seen = sorted(predecessors), set(predecessors)
    for record_id in found:
        if state := family.get(record_id):
            for old in (*state.supersedes, *state.lineage, *state.twins):
                if old not in seen and (old not in family or family[old].superseded_by):
                    seen.add(old)
                    found.append(old)
    return found[:MAX_LINEAGE]


def _inherited_triggers(draft: Draft, earlier: list[Record]) -> list[Trigger]:
    """Return the triggers of a successor that says neither where nor when: it speaks as its predecessors did."""
    if not earlier or "anchors" in draft or "rule" in draft or any(old["repo_wide"] for old in earlier):
        return []
    from sidegraph.rules.registry import triggers_of

    return list({digest(trigger): trigger for old in earlier for trigger in triggers_of(old)}.values())


def _check_scope(index: Index, draft: Draft, scope: Scope, earlier: list[Record], supported: list[Record]) -> None:
    for old in earlier:
        gate.require_own(old)
        if old["scope"] != scope:
            raise SidegraphError(f"{old['id']} is in the {old['scope']} scope, so a {scope} record cannot replace it.")
        if (old["kind"] == "domain") != (draft["kind"] == "domain"):
            raise SidegraphError(f"A {draft['kind']} cannot replace the {old['kind']} {old['id']}.")
    if scope == "project" and any(record["scope"] != scope for record in supported):
        raise SidegraphError("A project's fact cannot support a private note. Promote the note first.")
    if scope == "session" and not index.workspace.session:
        raise SidegraphError("A session note belongs to an agent's conversation, and this caller is in none.")
    if scope == "global" and draft.get("anchors"):
        raise SidegraphError("A global note applies in every repository, so it takes no anchor.")
    if scope != "project" and (draft.get("rule") or draft["kind"] == "domain"):
        raise SidegraphError("Rules and domains hold for the whole team, so they need the project scope.")


def _domain_paths(index: Index, draft: Draft, earlier: list[Record], new_slugs: Collection[str]) -> list[str]:
    """Return a domain's globs as the code lies today. Refuse a slug that is taken, or a parent that is unknown."""
    slug, known = draft["slug"], index.records.named_domains()
    patterns = [pattern.replace("\\", "/").removeprefix("./") for pattern in draft.get("paths", ())]
    today = {old: new for record in earlier for old, new in moves(index, record).items()}
    patterns = [today.get(pattern, pattern) for pattern in patterns]
    for other in known:
        same = exact_key(other) == exact_key(draft | {"paths": patterns})
        if other["slug"] == slug and not same and other["id"] not in [old["id"] for old in earlier]:
            raise SidegraphError(f"The domain {slug} exists, as {other['id']}. To change it, supersede that one.")
    parent = draft.get("parent")
    slugs = {*(other["slug"] for other in known), *new_slugs, *(old["parent"] for old in earlier)}
    if parent and parent not in slugs - {slug}:  # The parent that it had may have been renamed since.
        raise SidegraphError(f"The parent {inline(parent, 64)!r} is no other domain. Add the parent first.")
    return patterns
