"""Finding a rule's type: the `TYPE` of the module in `types/` that has its name."""

from collections.abc import Callable
from importlib import import_module

from sidegraph.errors import SidegraphError
from sidegraph.model.records import Content
from sidegraph.model.rules import Rule
from sidegraph.model.text import inline
from sidegraph.model.triggers import Trigger
from sidegraph.rules.rule_type import RuleType


class Unknown(RuleType):
    """A rule that a later version wrote."""

    def claim(self) -> str:
        return f"a rule of the type {inline(self.rule['type'], 60)!r}, which this version of Sidegraph does not know"

    def reason(self) -> str:
        return f"It is {self.claim()}. Upgrade Sidegraph."

    def moved(self, move: Callable[[object], object]) -> dict[str, object]:
        raise SidegraphError(self.reason())


def load(rule: Rule) -> RuleType:
    """Return the behaviour of a rule that the schema has passed."""
    module = f"sidegraph.rules.types.{rule['type']}"
    try:
        found: type[RuleType] = import_module(module).TYPE
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        found = Unknown
    return found(rule)


def rule_of(record: Content) -> Rule:
    """Return the rule of a record that is known to carry one."""
    rule = record["rule"]
    assert rule
    return rule


def describe(rule: Rule) -> str:
    """Return a rule and its options in words."""
    loaded = load(rule)
    return inline(f"{loaded.claim()} ({'; '.join((loaded.enforce, *loaded.options()))})")


def is_mandatory(rule: Rule) -> bool:
    return load(rule).enforce == "mandatory"


def triggers_of(record: Content) -> list[Trigger]:
    """Return all that sets a record off: its `when`, and its rule if that is its own trigger."""
    rule = record.get("rule")
    return [*record.get("when", ()), *(load(rule).triggers() if rule else ())]
