"""What is added to a file once its text is on show."""

from sidegraph.index import targets
from sidegraph.index.reader import Index
from sidegraph.model.records import Record
from sidegraph.rules import evaluate
from sidegraph.rules.breaches import of_rule
from sidegraph.rules.code import Codebase
from sidegraph.rules.frozen import tolerated
from sidegraph.rules.registry import describe, load, rule_of
from sidegraph.web import colouring, details, lists
from sidegraph.web.lists import Shown


def file_syntax(index: Index, path: str) -> Shown:
    """Return a file's colours, and the symbols that a record can be written on."""
    text = details.text_of(index, path) or ""
    symbols = [
        {
            "name": each.name,
            "line": each.line,
            "end_line": each.end_line,
            "target": targets.label(path, each.name, each.kind),
        }
        for each in targets.symbols(index, path)
    ]
    return {"colours": colouring.colours(path, text), "symbols": symbols}


def file_rules(index: Index, path: str) -> list[Shown]:
    """Return the rules in force that check a file, each with the lines that break it."""
    code = Codebase(index)
    checking = [record for record in index.records.rules_in_force() if _checks(code, record, path)]
    evaluate.prepare(index, checking)
    code = Codebase(index)
    return [
        lists.row(record) | {"sentence": describe(rule_of(record)), "breaches": _breaches(code, record, path)}
        for record in checking
    ]


def _checks(code: Codebase, record: Record, path: str) -> bool:
    rule = load(rule_of(record))
    return rule.governs(code, path) or any(pattern.covers(path) for pattern in rule.patterns())


def _breaches(code: Codebase, record: Record, path: str) -> list[Shown]:
    if not (rule := load(rule_of(record))).patterns():
        found = of_rule(code, record, [path])
        return [{"line": each.line, "text": each.why or f"imports {each.to}", "frozen": each.frozen} for each in found]
    judged = rule.judge(code, {}, tolerated(code.index, record))
    return [
        {"line": each.line, "text": each.why, "frozen": frozen}
        for frozen, findings in ((False, judged.evidence), (True, judged.frozen))
        for each in findings
        if each.path == path
    ]
