"""A record's places, rule and triggers in words, for readers who do not know how targets are spelled."""

from sidegraph.index.kind_registry import kind_of
from sidegraph.index.targets import anchor_label, recorded_label
from sidegraph.model.anchor import LIVE, ResolvedAnchor
from sidegraph.model.globs import Zone
from sidegraph.model.markdown import code
from sidegraph.model.records import Record
from sidegraph.rules.registry import describe
from sidegraph.store.redact import redact
from sidegraph.triggers.registry import load

_ZONES = {"glob": "every file that matches", "package": "every file that imports", "domain": "the domain"}
_STATES = {"drifted": "changed since this was written", "ambiguous": "several places match", "lost": "it is gone"}


def place(anchor: ResolvedAnchor) -> str:
    """Return the code that an anchor is on today, with names as code spans."""
    kind, path, symbol = anchor["kind"], anchor["path"], anchor["symbol"]
    zone = Zone.parse(path)
    if anchor["state"] not in LIVE:
        return code(anchor_label(anchor))
    if kind == "exclusion":
        return f"except {code(zone.name)}" if zone.kind == "glob" else f"except {_ZONES[zone.kind]} {code(zone.name)}"
    if kind in _ZONES:
        return f"{_ZONES[kind]} {code(zone.name)}"
    if kind == "folder":
        return f"everything in {code(f'{path}/')}" if path else "the whole repository"
    if kind == "lines":
        first, last = anchor["line"], anchor["end_line"]
        lines = f"line {first}" if first == last else f"lines {first} to {last}"
        return f"{lines} of {code(path)}" + (f", in {code(symbol)}" if symbol else "")
    noun = {"key": "the key ", "heading": "the section "}.get(kind_of(kind).name, "")
    return f"{noun}{code(symbol)} in {code(path)}" if symbol else code(path)


def caveat(anchor: ResolvedAnchor) -> str:
    """Return what has happened to an anchor's code, in brackets after a space, or nothing."""
    if anchor.get("guessed"):
        return f" (only a guess, since {code(recorded_label(anchor))} is gone and this is like it)"
    state = "one part of code that was split" if anchor.get("split") else _STATES.get(anchor["state"])
    return f" ({state})" if state else ""


def moments(record: Record) -> list[str]:
    """Return a clause for each trigger, which follows "when an agent"."""
    return [redact(load(trigger).claim()) for trigger in record.get("when", ())]


def rule(record: Record) -> str:
    """Return what a record's rule asks for, or nothing if it has none."""
    return redact(describe(found)) if (found := record.get("rule")) else ""
