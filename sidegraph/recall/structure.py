"""The shape of some code, in a few lines: what it holds, what it uses and what uses it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from sidegraph.errors import SidegraphError
from sidegraph.index.domains import domains
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model.text import inline, some_of
from sidegraph.recall.context import locate
from sidegraph.rules.breaches import violations

_TARGETS = 12
_ITEMS = 25


def structure(index: Index, asked: Sequence[str]) -> str:
    if not asked:
        raise SidegraphError("Name some files or entities.")
    index.current_graph()
    targets, notes, problems = locate(index, asked)
    lines = [*(f"Problem: {problem}" for problem in problems), *notes]
    areas = domains(index)
    for target in targets[:_TARGETS]:
        lines.append(f"- {inline(str(target))}" + (f" (lines {target.line}-{target.end_line})" if target.line else ""))
        if target.anchor_kind.is_path:
            lines += _listed("Domains", (slug for slug, domain in areas.items() if domain.covers(target.path)))
        lines += _broken_rules(index, target)
        for title, items in target.anchor_kind.describe(index, target).items():
            lines += _listed(title, items)
    if len(targets) > _TARGETS:
        lines.append(f"({len(targets) - _TARGETS} more places left out.)")
    return "\n".join(lines)


def _broken_rules(index: Index, target: Target) -> Iterator[str]:
    found = violations(index, [target.path]) if target.anchor_kind.in_file else []
    for (record, title), edges in groupby(sorted(found), lambda each: (each.record, each.title)):
        name = f"Do not copy these imports, which break {record[:8]} ({inline(title, 80)})"
        yield from _listed(name, (f"{each.to} (line {each.line}{', frozen' if each.frozen else ''})" for each in edges))


def _listed(name: str, items: Iterable[str]) -> Iterator[str]:
    if text := some_of(items, _ITEMS, 160):
        yield f"  {name}: {text}"
