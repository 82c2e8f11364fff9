"""What an edit has just broken, for the hook that follows it."""

import os
from collections.abc import Collection
from contextlib import closing

from sidegraph.database import Database
from sidegraph.index.reader import Index
from sidegraph.model.text import count
from sidegraph.rules import snapshot
from sidegraph.rules.code import Codebase
from sidegraph.rules.findings import Judgement
from sidegraph.rules.frozen import tolerated
from sidegraph.rules.registry import load, rule_of
from sidegraph.rules.result import Result
from sidegraph.rules.rule_type import Before, Version

_MOST_RULES = 3
_MOST_REMEMBERED = 200
_EXAMINED = "CREATE TABLE IF NOT EXISTS examined (session, path, blob, UNIQUE (session, path))"


def introduced(index: Index, paths: Collection[str]) -> str:
    """Describe what these files broke since this conversation's last edit of them, or else since HEAD."""
    index.look_at(paths)
    rules = [record for record in index.records.rules_in_force() if load(rule_of(record)).reads_graph]
    if not rules or not paths:
        return ""
    if index.graph_would_be_slow:
        return "This repository's rules were not checked, since its code has not been read yet. Run `sidegraph check`."
    before = _before(index, paths)
    index.indexer.refresh_graph_quickly()
    code, results = Codebase(index), []
    for record in rules:
        rule = load(rule_of(record))
        found = list(rule.introduced(code, index.anchors.watched(record["id"]), before))
        frozen = tolerated(index, record) if found else set()
        if new := [each for each in found if not each.keys <= frozen]:
            results.append(Result(record, Judgement(rule.broken, f"{count(len(new), 'new violation')}.", new)))
    return _text(sorted(results, key=lambda result: (not result.blocks, len(result.judgement.evidence[0].chain))))


def _before(index: Index, paths: Collection[str]) -> Before:
    """Return the files as they were, which the graph usually still has, and note their present versions."""
    graph, committed = index.graph, snapshot.before(index, paths)
    last = _swap_examined(index, paths)

    def read() -> Before:
        code = Codebase(index)
        found = {path: Version(code.imports(path), {each.name for each in graph.symbols(path)}) for path in paths}
        return {path: version if graph.blob(path) else None for path, version in found.items()}

    if graph.built and all(graph.blob(path) in (last[path], committed.files.get(path)) for path in paths):
        return read()
    return graph.as_if(committed, index.cache, read)


def _swap_examined(index: Index, paths: Collection[str]) -> dict[str, str]:
    """Note the present versions of these files, and return those that this conversation's last edit left."""
    session = index.workspace.session

    def work() -> dict[str, str]:
        known = dict(db.rows("SELECT path, blob FROM examined WHERE session = ?", session))
        db.many(
            "REPLACE INTO examined VALUES (?, ?, ?)",
            [(session, path, index.tree.files.get(path, "")) for path in paths],
        )
        db.rows("DELETE FROM examined WHERE rowid <= (SELECT max(rowid) FROM examined) - ?", _MOST_REMEMBERED)
        return {path: known.get(path, "") for path in paths}

    with closing(Database(os.path.join(index.workspace.local, "examined-1.db"), _EXAMINED)) as db:
        return db.write(work)


def _text(results: list[Result]) -> str:
    if not results:
        return ""
    lines = [f"This edit breaks {count(len(results), 'rule')} of this repository. Change the code, or ask a person."]
    lines += [result.text() for result in results[:_MOST_RULES]]
    if len(results) > _MOST_RULES:
        lines.append("`sidegraph check` lists the rest.")
    return "\n".join(lines)
