"""What a rule must pass when it is proposed, and again when it is accepted."""

from collections.abc import Sequence
from typing import cast

from sidegraph.errors import SidegraphError
from sidegraph.index.reader import Index
from sidegraph.model import globs
from sidegraph.model.records import NewRecord, Record
from sidegraph.model.rules import Rule
from sidegraph.model.text import inline
from sidegraph.rules.code import Codebase
from sidegraph.rules.evaluate import judge, prepare
from sidegraph.rules.registry import Unknown, describe, load, rule_of
from sidegraph.rules.result import Result
from sidegraph.store.schema import schema, validation_error
from sidegraph.triggers.vetting import refuse_secrets


def checked(given: object) -> Rule:
    """Return a rule as someone wrote it, or refuse it with its fault and an example."""
    cases = schema("rule")["allOf"]
    known = {case["if"]["properties"]["type"]["const"]: case["then"]["propertyNames"]["enum"] for case in cases}
    fields = given if isinstance(given, dict) else {}
    name, problem = fields.get("type"), validation_error("rule", given)
    if not isinstance(name, str) or name not in known:
        if name is not None:
            problem = f"type: {inline(repr(name), 60)} is not one of {', '.join(known)}"
        name = "forbid"
    elif stray := [str(field) for field in fields if field not in known[name]]:
        problem = f"{name} has no field {inline(stray[0], 40)!r}. Its fields are {', '.join(known[name])}"
    rule = cast(Rule, given)
    if problem := problem or next(iter(load(rule).malformed()), ""):
        example = load({"type": name}).example
        raise SidegraphError(f'The rule is malformed: {problem}. For example: {{"type": "{name}", {example}}}')
    refuse_secrets(load(rule).triggers())
    return rule


def today(index: Index, record: Record, beside: Sequence[Record] = ()) -> Result:
    """Judge a record's rule as if it were accepted, together with the records `beside`."""
    prepare(index, [record])
    return judge(Codebase(index, beside), record | {"status": "proposed"})


def vet(index: Index, record: Record | NewRecord, beside: Sequence[Record | NewRecord] = ()) -> None:
    """Refuse a rule that cannot fail, or that contradicts one in force or beside it."""
    prepare(index, [record])
    code, rule = Codebase(index, beside), load(rule_of(record))
    name = f"The rule of {inline(record['title'], 80)!r}"
    if isinstance(rule, Unknown):
        raise SidegraphError(f"{name} cannot be checked. {rule.reason()}")
    if empty := "; ".join(rule.empty_zones(code, index.anchors.watched(record["id"]))):
        raise SidegraphError(f"{name} could not fail: {inline(empty, 400)}.{_nearest(code, rule.named())}")
    if cause := rule.cannot_fail(code):
        raise SidegraphError(f"{name} could not fail: {cause}")
    closing = [earlier for each in (record, *beside) for earlier in each.get("supersedes", ())]
    leaving = {record["id"], *(old["id"] for old in index.records.get_many(closing))}
    for other in (*index.records.rules_in_force(contested=True), *beside):
        theirs = load(rule_of(other)) if other.get("rule") and other["id"] not in leaving else None
        if theirs and (rule.contradicts(code, theirs) or theirs.contradicts(code, rule)):
            raise SidegraphError(
                f"{name} ({inline(describe(rule.rule), 200)}) contradicts {other['id']}, "
                f"{inline(other['title'], 80)!r} ({inline(describe(theirs.rule), 200)}). "
                "Supersede that one, or change this one."
            )


def _nearest(code: Codebase, zones: list[str]) -> str:
    stems = [globs.stem(zone) for zone in zones if ":" not in zone and not code.members([zone])]
    names = [name for stem in stems[:3] if stem for name in code.index.files.ending_in(stem.replace(".", "/"))[:2]]
    hint = f" Nearest: {inline(', '.join(names), 300)}." if names else ""
    return f" A zone is a glob from the repository's root, domain:slug or package:name.{hint}"
