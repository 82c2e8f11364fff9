"""The code graph of one work tree. Asking it loads no parser and starts no process."""

import contextlib
import json
import marshal
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from sidegraph import __version__
from sidegraph.database import AMONG, Database
from sidegraph.graph.facts import VERSION, Facts, Import, Marker, Symbol

if TYPE_CHECKING:
    from sidegraph.cache import Cache
    from sidegraph.index.graph_calls import Calls
    from sidegraph.worktree import Tree

T = TypeVar("T")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS built (once PRIMARY KEY, digest);
CREATE TABLE IF NOT EXISTS files (
    path PRIMARY KEY, blob, language, lines, skipped, broken, partial, legible) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS unreadable_files ON files (path) WHERE skipped = 'unreadable';
CREATE TABLE IF NOT EXISTS facts (path PRIMARY KEY, family, implicit_self, lexical, facts);
CREATE TABLE IF NOT EXISTS questions (path PRIMARY KEY, asked);
CREATE TABLE IF NOT EXISTS groups (number, asked, PRIMARY KEY (number, asked)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS links (
    path, position, target, line, type_only, kind, module, names, PRIMARY KEY (path, position)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_target ON links (target, path, kind);
CREATE TABLE IF NOT EXISTS symbols (
    own_name, path, position, family, name, kind, line, end_line, params, parent,
    PRIMARY KEY (own_name, path, position)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS called (name, family, path, PRIMARY KEY (name, family, path)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS declarations (path, package, name, family, PRIMARY KEY (path, package, name)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS declarations_by_name ON declarations (name);
CREATE INDEX IF NOT EXISTS declarations_by_package ON declarations (package);
CREATE TABLE IF NOT EXISTS markers (path, line, text, PRIMARY KEY (path, line, text)) WITHOUT ROWID
"""
INSIDE = ("resolved", "guessed")
_EDGES = "SELECT path, target, line, type_only, kind, module FROM links"


class Edge(NamedTuple):
    path: str
    to: str
    """A file or an outside package. Empty if it is unresolved, and mostly if it is dynamic."""
    line: int
    type_only: bool
    kind: str
    """`resolved`, `guessed`, `package`, `undeclared`, `implied`, `unresolved` or `dynamic`."""
    module: str
    """As the source spells it."""


class File(NamedTuple):
    path: str
    language: str
    lines: int
    skipped: str
    broken: bool
    partial: str
    """What the resolver of its language cannot see."""
    legible: bool = False
    """Though it is broken, all of its imports were read."""


class Definition(NamedTuple):
    path: str
    symbol: Symbol


class Graph:
    """It has a database of its own, so that serving records never waits for it."""

    def __init__(self, folder: str) -> None:
        with contextlib.suppress(OSError):  # Read-only: the database then lives in memory.
            os.makedirs(folder, exist_ok=True)
        self._refill: Callable[[], object] = lambda: None
        self._path = os.path.join(folder, f"graph-{__version__}-{VERSION}-{marshal.version}.db")
        self._db = Database(self._path, _SCHEMA, lambda: self._refill())

    @property
    def built(self) -> bool:
        return bool(self._db.value("SELECT once FROM built"))

    def update(self, tree: "Tree", cache: "Cache", progress: Callable[[int, int], None] | None = None) -> int:
        """Make it the graph of `tree`, and say how many files that touched. Readers see the old graph meanwhile."""
        self._refill = lambda: self._update(tree, cache, progress)
        return self._update(tree, cache, progress)

    def rebuild(self, tree: "Tree", cache: "Cache", progress: Callable[[int, int], None]) -> None:
        self._refill = lambda: self._update(tree, cache, progress)
        self._db.rebuild()

    def as_if(self, tree: "Tree", cache: "Cache", ask: Callable[[], T]) -> T:
        """Return what `ask` learns from the graph of other files, such as the staged ones, and roll it back."""

        def trial() -> T:
            self._db.rows("SAVEPOINT trial")
            self._update(tree, cache, None)
            answer = ask()
            self._db.rows("ROLLBACK TO trial")
            return answer

        return self._db.write(trial)

    def close(self) -> None:
        self._db.close()

    def files(self) -> list[File]:
        """Return the files in a known language."""
        sql = "SELECT path, language, lines, skipped, broken, partial, legible FROM files WHERE language != ''"
        return [
            File(path, name, lines, why, bool(broken), partial, bool(legible))
            for path, name, lines, why, broken, partial, legible in self._db.rows(sql)
        ]

    def blob(self, path: str) -> str | None:
        """Return the version of a file that it was built from."""
        found: str | None = self._db.value("SELECT blob FROM files WHERE path = ?", path)
        return found

    def outdated(self, tree: "Tree") -> set[str]:
        """Return the paths that an update to `tree` would read or remove."""
        from sidegraph.worktree import differing

        if self._db.value("SELECT digest FROM built") == tree.digest:
            return set()
        return differing(dict(self._db.rows("SELECT path, blob FROM files")), tree.files)

    def imports(self, path: str | None = None, kinds: tuple[str, ...] = ()) -> list[Edge]:
        """Return the imports of one file or of all, by path and line. `kinds=INSIDE` keeps the edges between files."""
        conditions, values = ["1"], list(kinds)
        if kinds:
            conditions.append(f"kind IN ({', '.join('?' * len(kinds))})")
        if path is not None:
            conditions.append("path = ?")
            values.append(path)
        rows = self._db.rows(f"{_EDGES} WHERE {' AND '.join(conditions)} ORDER BY path, position", *values)
        return [Edge(source, to, line, bool(types), kind, module) for source, to, line, types, kind, module in rows]

    def imports_of(self, paths: list[str]) -> list[tuple[str, str, int, int, str, str]]:
        """Return the imports of many files, as plain rows, since a rule may need tens of thousands."""
        return self._db.rows(f"{_EDGES} WHERE path {AMONG} ORDER BY path, position", json.dumps(paths))

    def taken_from_packages(self, path: str) -> list[tuple[int, str, list[str]]]:
        """Return the line, the module and the names taken of each import of an outside package in a file."""
        sql = "SELECT line, module, names FROM links WHERE path = ? AND kind IN ('package', 'undeclared')"
        rows = self._db.rows(sql, path)
        return [(line, module, [name for name, _ in marshal.loads(names)]) for line, module, names in rows]

    def imported(self, path: str) -> list[str]:
        """Return the files that this one imports."""
        return sorted({edge.to for edge in self.imports(path, INSIDE)})

    def importers(self, path: str, limit: int = -1) -> list[str]:
        sql = f"SELECT DISTINCT path FROM links WHERE target = ? AND kind IN {INSIDE} ORDER BY path LIMIT ?"
        return self._db.column(sql, path, limit)

    def symbols(self, path: str) -> list[Symbol]:
        return list(map(Symbol._make, self._facts(path).symbols))

    def imports_as_written(self, path: str) -> list[Import]:
        return list(map(Import._make, self._facts(path).imports))

    def references(self, path: str) -> list[str]:
        """Return the dotted names that a file uses and may not define."""
        return [name for name, _ in self._facts(path).references]

    def named(self, name: str, limit: int = -1) -> list[Definition]:
        """Return symbols whose qualified name is or ends with this one: `take`, `Till.take`."""
        rows = self._db.rows(
            "SELECT path, name, kind, line, end_line, params, parent FROM symbols"
            " WHERE own_name = ?1 AND substr('.' || name, -length(?2)) = ?2 ORDER BY path, position LIMIT ?3",
            name.rpartition(".")[2],
            f".{name}",
            limit,
        )
        return [Definition(row[0], Symbol._make(row[1:])) for row in rows]

    def names(self) -> list[str]:
        """Return every unqualified name, to suggest the nearest."""
        return self._db.column("SELECT DISTINCT own_name FROM symbols")

    def markers(self) -> list[tuple[str, Marker]]:
        rows = self._db.rows("SELECT path, text, line FROM markers ORDER BY path, line")
        return [(path, Marker(text, line)) for path, text, line in rows]

    def callers(self, path: str, name: str, effort: int = -1) -> "Calls":
        """Return the calls to a qualified name. It opens at most `effort` files, the likeliest first."""
        from sidegraph.index.graph_calls import callers

        return callers(self._db, path, name, effort)

    def callees(self, path: str, name: str = "", effort: int = -1) -> "Calls":
        """Return the calls from a symbol and its members, or from a file. At most `effort` names are bound."""
        from sidegraph.index.graph_calls import callees

        return callees(self._db, path, name, effort)

    def _facts(self, path: str) -> Facts:
        """Return a file's facts, with plain tuples as their items."""
        packed = self._db.value("SELECT facts FROM facts WHERE path = ?", path)
        return Facts(*marshal.loads(packed)) if packed else Facts()

    def _update(self, tree: "Tree", cache: "Cache", progress: Callable[[int, int], None] | None) -> int:
        from sidegraph.cache import remove_other_versions
        from sidegraph.index.graph_update import update

        remove_other_versions(self._path)
        return update(self._db, tree, cache, progress)
