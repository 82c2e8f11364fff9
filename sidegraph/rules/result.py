"""What one rule says about the code, as data and as text."""

from collections.abc import Sequence
from typing import NamedTuple

from sidegraph.model.records import Json
from sidegraph.model.text import count, inline
from sidegraph.rules.sight import Finding, Key
from sidegraph.rules.wording import describe, is_mandatory

MOST_SHOWN = 10
_LONGEST_CHAIN = 8


class Result(NamedTuple):
    card: Json
    verdict: str
    """`holds`, `violated`, `missing` or `unprovable`."""
    reason: str
    evidence: Sequence[Finding] = ()
    frozen: Sequence[Finding] = ()
    """The violations that are tolerated."""
    fixed: Sequence[Key] = ()
    """Those that are tolerated but gone."""
    notes: Sequence[str] = ()
    disabled: bool = False
    """It is contested or has an empty zone, so it guards less than it was meant to."""

    @property
    def blocks(self) -> bool:
        return is_mandatory(self.card["rule"]) and (self.disabled or self.verdict in ("violated", "missing"))

    @property
    def why(self) -> str:
        """The reason behind the decision."""
        return inline(" ".join(filter(None, (self.card.get("choice"), self.card.get("context")))), 500)

    def json(self) -> Json:
        return {name: self.card.get(name) for name in ("id", "title", "choice", "context", "rule")} | {
            "verdict": self.verdict,
            "reason": self.reason,
            "blocks": self.blocks,
            "evidence": [finding.json() for finding in self.evidence],
            "frozen": [finding.json() for finding in self.frozen],
            "fixed": [{"path": path, "to": to} for path, to in self.fixed],
            "notes": list(self.notes),
        }

    def text(self) -> str:
        card, state = self.card, self.verdict + ", blocking" * self.blocks
        lines = [f"- constraint {card['id'][:8]} [{state}]: {inline(card['title'], 160)}"]
        if self.verdict != "holds":
            lines += [f"  Rule: {inline(describe(card['rule']), 400)}", f"  Why: {self.why}"]
        return "\n".join(lines + [f"  {line}" for line in self.details()])

    def preview(self) -> str:
        """For whoever writes or accepts the rule."""
        state = self.verdict if self.verdict == "holds" else f"is {self.verdict}"
        return f"Today the rule of {self.card['id'][:8]} {state}. " + "\n  ".join(self.details())

    def details(self) -> list[str]:
        lines = [inline(self.reason, 600)]
        if self.verdict != "holds":
            lines += [f"At {spell(finding)}" for finding in self.evidence[:MOST_SHOWN]]
            lines += [f"And {len(self.evidence) - MOST_SHOWN:,} more."] * (len(self.evidence) > MOST_SHOWN)
        return lines + self.upkeep()

    def upkeep(self) -> list[str]:
        """Exemptions that are no longer needed."""
        lines = [inline(note, 300) for note in self.notes]
        if self.fixed:
            some = inline("; ".join(f"{path} → {to}" if to else path for path, to in self.fixed[:MOST_SHOWN]), 600)
            lines.append(
                f"Fixed: {count(len(self.fixed), 'frozen violation')} ({some}). "
                f"`sidegraph freeze --shrink {self.card['id'][:8]}` stops tolerating what is fixed."
            )
        return lines


def spell(finding: Finding) -> str:
    """Its file and line, then what is wrong there."""
    return f"{inline(finding.path, 200)}:{finding.line}: {complaint(finding)}"


def complaint(finding: Finding) -> str:
    text, at = "", finding.path
    for hop in finding.chain[:_LONGEST_CHAIN]:
        if not text:
            text = f"imports {hop.to}"
        elif hop.path == at:
            text += f", which (line {hop.line}) imports {hop.to}"
        else:
            text += f", and {hop.path}:{hop.line} imports {hop.to}"
        at = hop.to
    if len(finding.chain) > _LONGEST_CHAIN:
        text += f", and so on to {finding.chain[-1].to}"
    return inline("; ".join(filter(None, (text, finding.why))), 1000)
