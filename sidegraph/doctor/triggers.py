"""Triggers that no longer do their work: those that agents override, and those that cannot fire."""

from collections.abc import Iterator

from sidegraph.doctor.finding import Finding, name_of
from sidegraph.errors import SidegraphError
from sidegraph.index import usage
from sidegraph.index.reader import Index
from sidegraph.model import globs
from sidegraph.model.text import inline
from sidegraph.model.triggers import Trigger
from sidegraph.triggers.registry import load
from sidegraph.triggers.vetting import vet

_FEWEST_OVERRIDES = 3


def mostly_overridden(index: Index) -> Iterator[Finding]:
    outcomes = usage.outcomes(index)
    for record in index.records.find(among=outcomes, statuses=["accepted"]):
        heeded, overridden = outcomes[record["id"]]
        if overridden >= _FEWEST_OVERRIDES and overridden > heeded:
            message = f"Agents overrode {overridden} of the {heeded + overridden} denials of {name_of(record)}."
            step = f"Narrow its trigger or say what to do instead, with `sidegraph edit {record['id'][:8]}`."
            yield Finding("overridden", message, step, record["id"], serious=False)


def unable_to_fire(index: Index) -> Iterator[Finding]:
    for record in index.records.find(has_trigger=True, statuses=["accepted"]):
        try:
            for trigger in record.get("when", ()):
                vet(index, trigger)
                _require_paths(index, trigger)
        except SidegraphError as error:
            step = f"Correct it with `sidegraph edit {record['id'][:8]}`."
            yield Finding("trigger", f"{name_of(record)} cannot fire as it should. {error}", step, record["id"])


def _require_paths(index: Index, trigger: Trigger) -> None:
    """Raise an error if one of a trigger's globs starts in a folder that history had, and that is gone."""
    for field in load(trigger).path_fields:
        zones = trigger.get(field)
        for zone in zones if isinstance(zones, list) else ():
            start = globs.stem(zone.removeprefix("!").partition("::")[0])
            if _is_gone(index, start):
                cause = f"{inline(start, 120)} has moved or is gone"
                raise SidegraphError(f"Its trigger names {inline(zone, 120)}, and {cause}.")


def _is_gone(index: Index, path: str) -> bool:
    if not path or index.files.kind_of(path):
        return False
    return bool(index.workspace.git.text("rev-list", "-1", "HEAD", "--", f":(literal){path}", check=False))
