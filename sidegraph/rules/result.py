"""What one rule says about the code, as data and as text."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from sidegraph.model.records import Record
from sidegraph.model.text import count, inline
from sidegraph.rules.findings import CONTENT, Finding, Judgement, Key, Verdict
from sidegraph.rules.registry import describe, is_mandatory, rule_of

_MOST_SHOWN = 10
_LONGEST_CHAIN = 6


class Result(NamedTuple):
    """A record, and the judgement on its rule."""

    record: Record
    judgement: Judgement

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def blocks(self) -> bool:
        fails = self.judgement.disabled or self.verdict in ("violated", "missing")
        return fails and is_mandatory(rule_of(self.record))

    @property
    def why(self) -> str:
        """Return the reason behind the decision."""
        return inline(" ".join(filter(None, (self.record.get("choice"), self.record.get("context")))), 500)

    @property
    def state(self) -> str:
        return f"{self.verdict}, blocking" if self.blocks else self.verdict

    def json(self) -> dict[str, object]:
        return {name: self.record.get(name) for name in ("id", "title", "choice", "context", "rule")} | {
            "verdict": self.verdict,
            "reason": self.judgement.reason,
            "blocks": self.blocks,
            "evidence": list(map(_printed, self.judgement.evidence)),
            "frozen": list(map(_printed, self.judgement.frozen)),
            "fixed": [{"path": path, "to": to} for path, to in self.judgement.fixed],
            "notes": list(self.judgement.notes),
        }

    def text(self) -> str:
        record = self.record
        lines = [f"- constraint {record['id'][:8]} [{self.state}]: {inline(record['title'], 160)}"]
        if self.verdict != "holds":
            lines += [f"  Rule: {inline(describe(rule_of(record)), 400)}", f"  Why: {self.why}"]
        return "\n".join(lines + [f"  {line}" for line in self.details()])

    def preview(self) -> str:
        """Return the verdict in words for whoever writes or accepts the rule."""
        state = self.verdict if self.verdict == "holds" else f"is {self.verdict}"
        return f"Today the rule of {self.record['id'][:8]} {state}. " + "\n  ".join(self.details())

    def details(self) -> list[str]:
        lines = [inline(self.judgement.reason, 600)]
        if self.verdict != "holds":
            shown = self.shown_evidence()
            lines += [f"At {inline(each.path, 200)}:{each.line}: {describe_finding(each)}" for each in shown]
            if left := len(self.judgement.evidence) - len(shown):
                lines.append(f"And {left:,} more.")
        return lines + self.upkeep()

    def shown_evidence(self) -> list[Finding]:
        """Return the evidence to show. One import can end hundreds of chains, and two of them say enough."""
        ends: Counter[object] = Counter()
        shown = []
        for finding in self.judgement.evidence:
            end = finding.chain[-1] if len(finding.keys) > 1 else finding
            ends[end] += 1
            if ends[end] <= 2:
                shown.append(finding)
        return shown[:_MOST_SHOWN]

    def upkeep(self) -> list[str]:
        """Describe the exemptions that are no longer needed."""
        lines = [inline(note, 300) for note in self.judgement.notes]
        if fixed := self.judgement.fixed:
            some = inline("; ".join(map(_named, fixed[:_MOST_SHOWN])), 600)
            lines.append(
                f"Fixed: {count(len(fixed), 'frozen violation')} ({some}). "
                f"`sidegraph freeze --shrink {self.record['id'][:8]}` stops tolerating what is fixed."
            )
        return lines


def _named(key: Key) -> str:
    path, to = key
    return f"{path} → {to}" if to and not to.startswith(CONTENT) else path


def _printed(finding: Finding) -> dict[str, object]:
    chain = [{"path": edge.path, "line": edge.line, "to": edge.to} for edge in finding.chain]
    return {"path": finding.path, "line": finding.line, "to": finding.to, "chain": chain, "why": finding.why}


def describe_finding(finding: Finding) -> str:
    """Return a finding in words. Of a long chain, only the first two imports and the last ones are given."""
    steps = [f"imports {edge.to}" for edge in finding.chain[:1]]
    for last, edge in pairwise(finding.chain):
        importer = f"which (line {edge.line})" if edge.path == last.to else f"and {edge.path}:{edge.line}"
        steps.append(f"{importer} imports {edge.to}")
    if (skipped := len(steps) - _LONGEST_CHAIN) > 0:
        edge = finding.chain[2 + skipped]
        steps[2 : 3 + skipped] = [
            f"then {count(skipped, 'more import')}",
            f"and {edge.path}:{edge.line} imports {edge.to}",
        ]
    return inline("; ".join(filter(None, (", ".join(steps), finding.why))), 1000)
