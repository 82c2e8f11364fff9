"""What a person is shown before a verdict: in the terminal, the browser and an agent host alike."""

from collections.abc import Sequence
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.index.reader import Index
from sidegraph.model.records import Record
from sidegraph.model.text import inline, listing
from sidegraph.recall import render
from sidegraph.recall.excerpts import excerpt
from sidegraph.rules import proof, vetting
from sidegraph.rules.result import Result
from sidegraph.writes.similar import near_duplicates
from sidegraph.writes.verdicts import admit


class Dossier(NamedTuple):
    record: Record
    code: list[str]
    """An excerpt for each anchor."""
    replaces: list[Record]
    alike: list[Record]
    rule: Result | None = None
    """What its rule says about today's code."""
    refusal: str = ""
    """Why it cannot be accepted."""
    proof: Sequence[str] = ()
    """What its triggers match today, and where it would have spoken."""

    def text(self) -> str:
        parts = [render.whole(self.record)]
        for anchor, code in zip(self.record["anchors"][:3], self.code, strict=False):
            parts += [f"The code at {render.place(anchor)}:", listing(code)] if code else []
        parts += [self.rule.preview()] if self.rule else []
        parts += self.proof
        if self.refusal:
            parts.append(f"It cannot be accepted: {inline(self.refusal)}")
        if ended := [old["id"][:8] for old in self.replaces if old.get("rule") and not self.record.get("rule")]:
            parts.append(f"It carries no rule, so accepting it ends the rule of {', '.join(ended)}.")
        if ended := [old["id"][:8] for old in self.replaces if old.get("when") and not self.record.get("when")]:
            parts.append(f"It has no trigger, so accepting it ends the triggers of {', '.join(ended)}.")
        parts += [f"It would replace:\n{render.summary(old)}" for old in self.replaces]
        parts += [f"It is much like:\n{render.line(other)}" for other in self.alike]
        return "\n".join(parts)


def dossier(index: Index, record: Record, *, with_proof: bool = True) -> Dossier:
    code = [excerpt(index, anchor, 15) for anchor in record["anchors"]]
    earlier = [old for old in index.records.get_many(record["supersedes"]) if record["id"] not in old["superseded_by"]]
    rule = vetting.today(index, record) if record.get("rule") else None
    cause = refusal(index, record)
    shown = proof.proof(index, record, proof.deadline()) if with_proof and not cause else []
    return Dossier(record, code, earlier, near_duplicates(index, record), rule, cause, shown)


def refusal(index: Index, record: Record) -> str:
    """Return why a draft cannot be accepted, or nothing."""
    try:
        admit(index, record, {}, [])
    except SidegraphError as error:
        return str(error)
    return ""
