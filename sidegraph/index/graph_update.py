"""Bring the graph's tables up to date, with work in proportion to what changed."""

import marshal
import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from sidegraph.cache import Cache
from sidegraph.database import Database, Row
from sidegraph.graph.cached import plain_facts
from sidegraph.graph.extract import script_facts
from sidegraph.graph.facts import Facts, Plain, from_plain, to_plain
from sidegraph.graph.language import Language, language_for, may_be_script
from sidegraph.graph.repository import Declaration, Repository, changed_answers, pack
from sidegraph.worktree import Tree, differing

_SPILL_PAGES = 50_000  # SQLite locks readers out from the moment that a transaction spills to the file.
_FEW_ANSWERS = 8
_FACTS_KEPT = 256


def update(db: Database, tree: Tree, cache: Cache, progress: Callable[[int, int], None] | None) -> int:
    if db.value("SELECT digest FROM built") == tree.digest and not _readable_now(db, tree):
        return 0
    return db.write(lambda: _Update(db, tree).run(cache, progress))


def _readable_now(db: Database, tree: Tree) -> list[str]:
    """Return the files that a partial clone lacked, and that have been checked out since. They count as changed."""
    lacked = db.column("SELECT path FROM files WHERE skipped = 'unreadable'")
    return [
        path
        for path in lacked
        if os.path.isfile(full := os.path.join(tree.git.root, path))
        and not os.path.islink(full)
        and os.access(full, os.R_OK)
    ]


class _Update:
    def __init__(self, db: Database, tree: Tree) -> None:
        self._db = db
        self._tree = tree
        self._came_or_went: set[Declaration] = set()
        self._repositories: dict[str, Repository] = {}
        self.facts = lru_cache(_FACTS_KEPT)(self._stored_facts)

    def run(self, cache: Cache, progress: Callable[[int, int], None] | None) -> int:
        self._db.rows(f"PRAGMA cache_spill = {_SPILL_PAGES}")
        before, after = dict(self._db.rows("SELECT path, blob FROM files")), self._tree.files
        before |= dict.fromkeys(_readable_now(self._db, self._tree), "")
        changed = sorted(differing(before, after))
        sources = [path for path in changed if path in after and language_for(path)]
        linked = {path: self._to_resolve(path, self._stored_facts(path)) for path in sources if before.get(path)}
        for path in changed:
            if path in before:
                self._remove(path, keep_links=path in linked)
        others = [path for path in changed if path in after and not language_for(path)]
        self._db.many("INSERT INTO files VALUES (?, ?, '', 0, '', 0, '', 0)", [(path, after[path]) for path in others])
        scripts = self._add_scripts(others)
        for done, (path, plain) in enumerate(plain_facts(self._tree, sources, cache), 1):
            self._add(path, self._language(path), plain)
            if progress:
                progress(done, len(sources))
        cache.save()
        kept = {path for path, old in linked.items() if old == self._to_resolve(path, self.facts(path))}
        for path in sorted((set(sources) - kept).union(scripts, self._dependents(before, changed))):
            self._resolve(path)
        for repository in self._repositories.values():
            self._db.many("REPLACE INTO groups VALUES (?, ?)", repository.groups)
        self._db.rows("REPLACE INTO built VALUES (1, ?)", self._tree.digest)
        return len(changed)

    def read(self, path: str) -> bytes | None:
        return self._tree.read(path)

    def _stored_facts(self, path: str) -> Facts:
        packed = self._db.value("SELECT facts FROM facts WHERE path = ?", path)
        return from_plain(marshal.loads(packed)) if packed else Facts()

    def declarations(self, family: str, column: str, value: str) -> list[Declaration]:
        sql = f"SELECT path, package, name FROM declarations WHERE {column} = ? AND family = ? ORDER BY 1, 2, 3"
        return list(map(Declaration._make, self._db.rows(sql, value, family)))

    def _to_resolve(self, path: str, facts: Facts) -> Facts:
        return self._language(path).to_resolve(facts)

    def _remove(self, path: str, *, keep_links: bool) -> None:
        if language := language_for(path):
            facts = self._stored_facts(path)
            keys = [row[:3] for row in _symbol_rows(path, language, facts)]
            self._db.many("DELETE FROM symbols WHERE own_name = ? AND path = ? AND position = ?", keys)
            called = _called(path, language, facts)
            self._db.many("DELETE FROM called WHERE name = ? AND family = ? AND path = ?", called)
            self._came_or_went ^= _declared(path, language, facts)
        for table in ("files", "facts", "declarations", "markers", *(() if keep_links else ("questions", "links"))):
            self._db.rows(f"DELETE FROM {table} WHERE path = ?", path)

    def _add_scripts(self, paths: list[str]) -> list[str]:
        """Add those of these files that a shebang shows to be source, and return them."""
        scripts = []
        for path, source in self._tree.read_all(filter(may_be_script, paths)):
            if found := script_facts(source):
                self._db.rows("DELETE FROM files WHERE path = ?", path)
                self._add(path, found[0], to_plain(found[1]))
                scripts.append(path)
        return scripts

    def _language(self, path: str) -> Language:
        """Return the language of a source file. A script's is the family that was noted when it was added."""
        sql = "SELECT family FROM facts WHERE path = ?"
        language = language_for(path) or language_for(".py" if self._db.value(sql, path) == "python" else ".js")
        assert language
        return language

    def _add(self, path: str, language: Language, plain: Plain) -> None:
        facts = from_plain(plain)
        declared = _declared(path, language, facts)
        self._came_or_went ^= declared
        summary = (language.name, facts.lines, facts.skipped, facts.broken, language.partial, facts.legible)
        self._insert("files", [(path, self._tree.files[path], *summary)])
        self._insert("facts", [(path, language.family, language.implicit_self, language.lexical, marshal.dumps(plain))])
        self._insert("symbols", _symbol_rows(path, language, facts))
        self._insert("called", _called(path, language, facts))
        self._insert("declarations", [(*declaration, language.family) for declaration in declared])
        self._insert("markers", [(path, marker.line, marker.text) for marker in set(facts.markers)])

    def _insert(self, table: str, rows: list[Row]) -> None:
        if rows:
            self._db.many(f"INSERT INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)

    def _dependents(self, before: Mapping[str, str], changed: list[str]) -> list[str]:
        """Return the files whose links rest on an answer of the repository that has changed."""
        if not before:
            return []
        answers = changed_answers(before, self._tree.files, changed, self._came_or_went)
        while groups := self._asking("number", "groups", answers):
            answers.update(groups)
            self._db.many("DELETE FROM groups WHERE number = ?", [(number,) for number in groups])
        return self._asking("path", "questions", answers)

    def _asking(self, column: str, table: str, answers: set[int]) -> list[Any]:
        """Return the keys of the rows that asked for one of these answers. SQLite searches for a few itself."""
        needles = [pack([answer]) for answer in answers] if len(answers) <= _FEW_ANSWERS else []
        condition = " OR ".join(["instr(asked, ?)"] * len(needles)) or "1"
        rows = self._db.rows(f"SELECT {column}, asked FROM {table} WHERE {condition}", *needles)
        return [key for key, asked in rows if not answers.isdisjoint(memoryview(asked).cast("I"))]

    def _resolve(self, path: str) -> None:
        language = self._language(path)
        if language.family not in self._repositories:
            self._repositories[language.family] = Repository(self._tree.files, self, language.family)
        repository = self._repositories[language.family]
        repository.asked = set()
        names: dict[Row, tuple[tuple[str, str], ...]] = {}
        for item, kind, to in language.resolve(repository, path, language.to_resolve(self.facts(path))):
            if to != path or kind == "package":
                edge = (to, item.line, item.type_only, kind, item.module)
                names[edge] = names.get(edge, ()) + item.names
        edges = sorted(names, key=lambda edge: (edge[1], edge))
        self._db.rows("DELETE FROM links WHERE path = ?", path)
        self._insert("links", [(path, at, *edge, marshal.dumps(names[edge])) for at, edge in enumerate(edges)])
        self._db.rows("REPLACE INTO questions VALUES (?, ?)", path, pack(repository.asked))


def _symbol_rows(path: str, language: Language, facts: Facts) -> list[Row]:
    return [
        (symbol.name.rpartition(".")[2], path, position, language.family, *symbol)
        for position, symbol in enumerate(facts.symbols)
    ]


def _called(path: str, language: Language, facts: Facts) -> list[Row]:
    """Return the names that a file calls, and the original ones of those that it imports under another."""
    names = {call.name for call in facts.calls}
    names |= {name or "default" for item in facts.imports for name, alias in item.names if alias in names}
    return [(name, language.family, path) for name in names]


def _declared(path: str, language: Language, facts: Facts) -> set[Declaration]:
    declares = {(facts.package, ""), *facts.declares, *((package, "") for package, _ in facts.declares)}
    return {Declaration(path, package, name) for package, name in declares if not language.read}
