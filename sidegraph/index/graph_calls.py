"""Callers and callees. Calls are bound when they are asked for, so no edit can leave a stale one behind."""

from typing import NamedTuple

from sidegraph.database import Database
from sidegraph.graph.facts import Call, Symbol
from sidegraph.index.graph_binding import Binder, SourceFile
from sidegraph.model.text import count

_CONSTRUCTORS = ("__init__", "constructor", "__construct", "initialize", "init")


class CallEdge(NamedTuple):
    path: str
    caller: str
    """A qualified name, or "" at the top level of the file."""
    line: int
    to: str
    callee: Symbol
    kind: str
    """`resolved` or `guessed`."""


class Calls(NamedTuple):
    edges: list[CallEdge]
    """The resolved ones first."""
    complete: bool
    """False if the effort ran out."""
    unbound: int = 0
    """How many calls of the same name lead to no symbol that is known, and so may be further callers."""

    def caveats(self) -> list[str]:
        """Return why there may be more callers."""
        unknown = f"{count(self.unbound, 'more call')} of this name could not be traced, and may lead here."
        return [unknown] if self.unbound else []


def callers(db: Database, path: str, name: str, effort: int) -> Calls:
    binder = Binder(db)
    target, (owner, _, own_name) = binder.source(path), name.rpartition(".")
    meant = [name, owner] if owner and own_name in (*_CONSTRUCTORS, owner.rpartition(".")[2]) else [name]
    known_as = [one.rpartition(".")[2] for one in reversed(meant)]
    known_as += [exported for exported, local in target.exports if local in meant]
    paths = list(dict.fromkeys(found for known in known_as for found in _calling(db, target, known, effort)))
    edges, unbound = [], 0
    for source in map(binder.source, paths if effort < 0 else paths[:effort]):
        aliases = {alias for alias, taken in source.imported.items() if any(to.name in (*known_as, "") for to in taken)}
        for call in source.calls({*known_as, *aliases}):
            bound = _edges(binder, source, call)
            edges += [edge for edge in bound if edge.to == path and edge.callee.name in meant]
            unbound += not bound and call.name in known_as
    return Calls(_ordered(edges), effort < 0 or len(paths) <= effort, unbound)


def callees(db: Database, path: str, name: str, effort: int) -> Calls:
    binder = Binder(db)
    source = binder.source(path)
    calls = [call for call in source.calls() if not name or f"{source.holder(call)}.".startswith(f"{name}.")]
    names = list(dict.fromkeys(call.name for call in calls))
    chosen = set(names if effort < 0 else names[:effort])
    edges = [edge for call in calls if call.name in chosen for edge in _edges(binder, source, call)]
    return Calls(_ordered(edges), len(chosen) == len(names))


def _calling(db: Database, target: SourceFile, name: str, effort: int) -> list[str]:
    """Return files that call something by this name: the target's own, then those that import it, then the rest."""
    calling = "SELECT path FROM called WHERE name = ?1 AND family = ?2"
    importing = "EXISTS (SELECT 1 FROM links WHERE target = ?3 AND links.path = called.path)"
    key, limit = (name, target.family, target.path), effort + 1 if effort >= 0 else -1
    own = db.column(f"{calling} AND path = ?3", *key)
    near = db.column(f"{calling} AND {importing} ORDER BY path LIMIT ?4", *key, limit)
    rest = db.column(f"{calling} AND path != ?3 ORDER BY path LIMIT ?4", *key, limit) if name != "default" else []
    return own + near + rest


def _edges(binder: Binder, source: SourceFile, call: Call) -> list[CallEdge]:
    return [
        CallEdge(source.path, source.holder(call), call.line, path, symbol, "resolved" if sure else "guessed")
        for path, symbol, sure in binder.bind(source, call)
    ]


def _ordered(edges: list[CallEdge]) -> list[CallEdge]:
    return sorted(set(edges), key=lambda edge: (edge.kind != "resolved", edge.path, edge.line, edge))
