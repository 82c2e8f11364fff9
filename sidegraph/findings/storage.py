"""Analyzers' findings: a local layer of its own, apart from the records and the graph."""

import contextlib
import json
import os
from collections.abc import Callable, Sequence
from typing import TypedDict

from sidegraph.database import AMONG, Database
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, label
from sidegraph.model.text import count, fitting, inline
from sidegraph.recall.answer import Answer
from sidegraph.recall.context import locate

_SCHEMA = """
CREATE TABLE IF NOT EXISTS findings (tool, category, path, symbol, rule, level, message, line, blob);
CREATE INDEX IF NOT EXISTS findings_path ON findings (path)
"""
_COLUMNS = "tool, path, symbol, rule, level, message, line, blob"
_ORDER = "ORDER BY level != 'error', level != 'warning', path, line, tool, rule, message"
_MOST_BESIDE = 10
_HEADING = "Analyzer findings (unreviewed, and not records):"


class Finding(TypedDict):
    tool: str
    path: str
    symbol: str | None
    rule: str
    level: str
    message: str
    line: int | None
    stale: bool
    """Whether the file has changed since the ingest."""


def database(index: Index) -> Database:
    return Database(_path(index), _SCHEMA)


def exist(index: Index) -> bool:
    return os.path.exists(_path(index))


def at(index: Index, targets: Sequence[Target]) -> list[Finding]:
    """Return the findings on these targets, the gravest first. Those of a file that is gone are left out."""
    if not exist(index):
        return []
    files, covers = index.tree.files, {name: kind_of(name).coverage(index) for name in {each.kind for each in targets}}
    with contextlib.closing(database(index)) as db:
        held = [path for path in db.column("SELECT DISTINCT path FROM findings") if path in files]
        whole = {path for path in held if any(covers[each.kind](each.path, path) for each in targets)}
        asked = json.dumps([*whole, *(target.path for target in targets if target.path in files)])
        rows = db.rows(f"SELECT {_COLUMNS} FROM findings WHERE path {AMONG} {_ORDER}", asked)
    found = (
        Finding(
            tool=tool,
            path=path,
            symbol=symbol,
            rule=rule,
            level=level,
            message=text,
            line=line,
            stale=files[path] != blob,
        )
        for tool, path, symbol, rule, level, text, line, blob in rows
    )
    return [each for each in found if each["path"] in whole or any(_is_in(each, target) for target in targets)]


def beside(
    index: Index, asked: Sequence[str], recall: Callable[[int], Answer], budget: int
) -> tuple[Answer, dict[str, object]]:
    """Return the answer of `recall` with the findings below it, which get what the records leave of the budget."""
    found = at(index, locate(index, asked)[0]) if exist(index) else []
    reserved = len(section(found, 0, budget)[0]) if found else 0
    records = recall(budget - reserved - 1 if 0 < 4 * reserved <= budget else budget)
    text, shown = section(found, _MOST_BESIDE, budget - len(records.text) - 1)
    extra: dict[str, object] = {"findings": found[:shown], "findings_omitted": len(found) - shown} if found else {}
    return records._replace(text="\n".join(filter(None, [records.text, text]))), extra


def clear(index: Index) -> None:
    database(index).discard()


def section(found: list[Finding], most: int, room: float) -> tuple[str, int]:
    """Return the text of the findings that fit in `room` characters, with a count of the rest, and their number."""
    lines = [_HEADING, *fitting(map(_line, found[:most]), room - len(_HEADING) - len(_footer(len(found))) - 1)]
    shown = len(lines) - 1
    if shown < len(found):
        lines.append(_footer(len(found) - shown))
    text = "\n".join(lines)
    return (text if found and len(text) <= room else ""), shown


def _is_in(finding: Finding, target: Target) -> bool:
    """Tell whether a finding lies in a target's symbol or in one of its members, or else on the target's lines."""
    if finding["path"] != target.path:
        return False
    if target.symbol:
        return f"{finding['symbol'] or ''}.".startswith(f"{target.symbol}.")
    return (target.line or 1) <= (finding["line"] or 0) <= (target.end_line or 0)


def _line(finding: Finding) -> str:
    place = inline(label(finding["path"], finding["symbol"]), 200)
    notes = [f"line {finding['line']}"] if finding["line"] else []
    if finding["stale"]:
        notes.append("the file has changed since")
    source = inline(f"{finding['tool']} {finding['rule']}", 80)
    where = f"{place} ({'; '.join(notes)})" if notes else place
    return f"- {finding['level']} from {source}: {inline(finding['message'], 200)} @ {where}"


def _footer(number: int) -> str:
    return f"({count(number, 'more finding')} left out: see `sidegraph findings list`.)"


def _path(index: Index) -> str:
    return os.path.join(index.workspace.local, "findings-1.db")
