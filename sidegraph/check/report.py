"""`check`: what the rules say about the code, and which records a change touches."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sidegraph.check import rule_changes
from sidegraph.check.rule_changes import Change
from sidegraph.check.touched import touched
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model.records import Record
from sidegraph.model.text import count, inline
from sidegraph.recall import render
from sidegraph.recall.context import locate
from sidegraph.rules import snapshot
from sidegraph.rules.code import Codebase
from sidegraph.rules.evaluate import judge_all, prepare
from sidegraph.rules.result import Result

_MOST_RECORDS = 20  # In text. JSON has them all.


class Report(NamedTuple):
    rules: list[Result]
    """The worst first."""
    records: list[Record]
    changes: list[Change]
    problems: list[str]
    damaged: bool
    """A stored file cannot be trusted, and it may have held a rule."""

    @property
    def verdict(self) -> str:
        if self.damaged or any(each.blocks for each in self.rules) or any(each.blocks for each in self.changes):
            return "blocked"
        return "clear" if all(result.verdict == "holds" for result in self.rules) else "caution"

    def json(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "rules": [result.json() for result in self.rules],
            "records": self.records,
            "rule_changes": [change._asdict() for change in self.changes],
            "omitted": 0,
            "problems": self.problems,
        }

    def headline(self) -> str:
        verdicts = [result.verdict for result in self.rules]
        tally = [f"{verdicts.count(each):,} {each}" for each in dict.fromkeys(verdicts) if each != "holds"]
        if held := verdicts.count("holds"):
            tally.append(f"{held:,} {'holds' if held == 1 else 'hold'}")
        parts = [f"Of {count(len(verdicts), 'rule')}: {', '.join(tally)}." if verdicts else "No rule is in force."]
        if frozen := sum(len(result.judgement.frozen) for result in self.rules):
            parts.append(f"Tolerated: {count(frozen, 'frozen violation')}.")
        if self.damaged:
            parts.append("A stored file cannot be trusted, and it may have held a rule.")
        if any(change.blocks for change in self.changes):
            parts.append("A mandatory rule vanished with no verdict.")
        return f"{self.verdict.capitalize()}. {' '.join(parts)}"

    def noteworthy(self) -> list[Result]:
        return [each for each in self.rules if each.verdict != "holds" or each.upkeep()]

    def text(self) -> str:
        lines = [self.headline(), *(f"Problem: {problem}" for problem in self.problems)]
        lines += [result.text() for result in self.noteworthy()]
        lines += [change.text() for change in self.changes]
        if self.records:
            lines.append(f"The change touches {count(len(self.records), 'record')}:")
            lines += [render.short(record) for record in self.records[:_MOST_RECORDS]]
        if len(self.records) > _MOST_RECORDS:
            lines.append(f"({count(len(self.records) - _MOST_RECORDS, 'more record')} left out.)")
        return "\n".join(lines)


def check(index: Index, base: str | None = None, files: Sequence[str] = (), *, staged: bool = False) -> Report:
    """Judge all of the code, and list the records on a change, which starts at the merge base with `base` or at HEAD.

    `files` narrows the change, and puts their violations first.
    """
    start = index.tree.head if base is None else index.workspace.git.merge_base(base)
    tree = snapshot.staged(index) if staged else index.tree
    targets, _, problems = locate(index, files)
    rules = index.records.rules_in_force(contested=True) + index.records.rules_maybe_merged()
    prepare(index, rules)

    def look() -> tuple[list[Result], list[Record]]:
        code = Codebase(index, base=start)
        changed = _within(index, targets, code.changed) if files else code.changed
        return [_changed_first(result, changed) for result in judge_all(code, rules)], touched(index, start, changed)

    results, records = index.indexer.as_if(tree, look) if staged else look()
    results.sort(key=lambda result: (not result.blocks, result.verdict == "holds", result.verdict == "unprovable"))
    blanked = [
        f"{inline(index.workspace.shown_path(file.path))} is a stub, but no purge names it."
        for file in index.entries.unpurged_stubs()
    ]
    damaged = blanked or index.include_problems() or any(file.scope == "project" for file in index.entries.faulty())
    changes = rule_changes.since(index, start, only_losses=base is None)
    return Report(results, records, changes, [*map(inline, problems), *blanked, *index.problems()], bool(damaged))


def _within(index: Index, targets: Sequence[Target], paths: Collection[str]) -> frozenset[str]:
    """Return the paths that are in these files and folders, or that these globs and domains cover."""
    starts = tuple(f"{target.path}/".lstrip("/") for target in targets if target.anchor_kind.is_path)
    found = {path for path in paths if f"{path}/".startswith(starts)}
    for target in targets:
        if not target.anchor_kind.is_path:
            covers = target.anchor_kind.coverage(index)
            found.update(path for path in paths if covers(target.path, path))
    return frozenset(found)


def _changed_first(result: Result, changed: Collection[str]) -> Result:
    evidence = sorted(result.judgement.evidence, key=lambda finding: finding.path not in changed)
    return Result(result.record, result.judgement._replace(evidence=evidence))
