from collections import Counter
from collections.abc import Mapping, Sequence

import click

from sidegraph.cli.common import Group, opened, report
from sidegraph.errors import NotFound
from sidegraph.graph.cached import facts_of
from sidegraph.graph.extract import language_of, outline
from sidegraph.graph.facts import Facts, Symbol
from sidegraph.graph.keys import format_of
from sidegraph.index import targets
from sidegraph.index.graph import INSIDE, Edge, File
from sidegraph.index.graph_calls import CallEdge
from sidegraph.index.reader import Index
from sidegraph.model.text import count, inline


@click.group("graph", cls=Group)
def command() -> None:
    """Look at the code graph: imports, symbols and callers."""


@command.command()
@click.argument("path", required=False, type=click.Path())
@click.option("--all", "everything", is_flag=True, help="Add outside packages and imports that lead nowhere.")
def imports(path: str | None, everything: bool) -> None:
    """The imports between files, all or under one PATH."""
    with opened() as index:
        located, notes = _located(index, path) if path else ([], [])
        graph, paths = index.current_graph(), [each.path for each in located] or [""]
        edges = [edge for edge in graph.imports(kinds=() if everything else INSIDE) if _under(edge.path, paths)]
        notes += _gaps([file for file in graph.files() if _under(file.path, paths)])
    data = {"imports": [_edge_json(edge) for edge in edges if edge.kind in INSIDE]}
    if everything:
        data["others"] = [_edge_json(edge) for edge in edges if edge.kind not in INSIDE]
    _print(data, list(map(_edge_line, edges)) or ["No imports."], notes)


@command.command()
@click.argument("path", type=click.Path())
def symbols(path: str) -> None:
    """The symbols of a file, which records can be anchored to."""
    with opened() as index:
        located, notes = _located(index, path)
        files, found = _outlines(index, located)
    fields = ("name", "kind", "line", "end_line", "params")
    listed = [{"path": path} | {field: getattr(symbol, field) for field in fields} for path, symbol in found]
    lines = [
        f"{symbol.line:>5}-{symbol.end_line:<5} {symbol.kind:<8} "
        + inline(targets.label(path, symbol.name, symbol.kind))
        + (f"({inline(symbol.params)})" if symbol.kind in ("function", "method") else "")
        for path, symbol in found
    ]
    nothing = "No symbols." if files else "No symbols: Sidegraph does not parse this kind of file."
    _print({"symbols": listed}, lines or [nothing], notes + _gaps(files))


@command.command()
@click.argument("target")
def callers(target: str) -> None:
    """The calls to a symbol, or the imports of a file or folder."""
    with opened() as index:
        located, notes = _located(index, target)
        graph = index.current_graph()
        named = dict.fromkeys((each.path, each.symbol) for each in located if each.symbol)
        found = [graph.callers(path, name) for path, name in named]
        calls = [edge for each in found for edge in each.edges]
        notes += [caveat for each in found for caveat in each.caveats()]
        paths = [each.path for each in located if not each.symbol]
        edges = graph.imports(kinds=INSIDE) if paths else []
    edges = [edge for edge in edges if _under(edge.to, paths) and not _under(edge.path, paths)]
    data = {"callers": list(map(_call_json, calls)), "imports": list(map(_edge_json, edges))}
    _print(data, [*map(_call_line, calls), *map(_edge_line, edges)] or ["No callers were found."], notes)


def _located(index: Index, target: str) -> tuple[list[targets.Target], list[str]]:
    located, note = targets.guess(index, target)
    if not located[0].anchor_kind.is_path:
        raise NotFound("The graph takes a file, a folder or a symbol. `sidegraph domains` shows a domain's paths.")
    return located, [note] if note else []


def _outlines(index: Index, located: list[targets.Target]) -> tuple[Sequence[File | Facts], list[tuple[str, Symbol]]]:
    """Return the files and their symbols. Only a folder is worth building the whole graph for."""
    paths = [each.path for each in located]
    if not all(each.anchor_kind.in_file for each in located):
        graph = index.current_graph()
        files = [file for file in graph.files() if _under(file.path, paths)]
        return files, [(file.path, symbol) for file in files for symbol in graph.symbols(file.path)]
    facts = {path: facts_of(index.tree, path, index.cache) for path in sorted(set(paths)) if language_of(path)}
    for path in filter(format_of, paths):
        keys = outline(path, index.tree.read(path) or b"")
        facts[path] = Facts(tuple(body.symbol for body in keys.bodies), broken=keys.broken)
    return list(facts.values()), [(path, symbol) for path in facts for symbol in facts[path].symbols]


def _under(path: str, paths: list[str]) -> bool:
    return any(not above or f"{path}/".startswith(f"{above}/") for above in paths)


def _gaps(files: Sequence[File | Facts]) -> list[str]:
    skipped = Counter(file.skipped for file in files if file.skipped)
    gaps = [f"Skipped {count(number, f'{reason} file')}." for reason, number in sorted(skipped.items())]
    if broken := sum(file.broken for file in files):
        gaps.append(f"Syntax errors may hide part of {count(broken, 'file')}.")
    return gaps


def _print(data: Mapping[str, object], lines: list[str], notes: list[str]) -> None:
    """Print each line once: a statement that names several items is several edges, which read the same."""
    report({**data, "notes": notes}, "\n".join([*dict.fromkeys(lines), *notes]))


def _edge_json(edge: Edge) -> dict[str, object]:
    details = {"kind": edge.kind, "type_only": edge.type_only, "module": edge.module}
    return {"from": edge.path, "to": edge.to or None, "line": edge.line} | details


def _edge_line(edge: Edge) -> str:
    tags = [] if edge.kind == "resolved" else [edge.kind]
    if edge.type_only:
        tags.append("type-only")
    tail = f" [{', '.join(tags)}]" if tags else ""
    return f"{inline(edge.path)}:{edge.line} -> {inline(edge.to or edge.module or '?')}{tail}"


def _call_json(edge: CallEdge) -> dict[str, object]:
    callee = {"path": edge.to, "symbol": edge.callee.name}
    return {"path": edge.path, "symbol": edge.caller or None, "line": edge.line, "kind": edge.kind, "callee": callee}


def _call_line(edge: CallEdge) -> str:
    caller, callee = inline(edge.caller or "(top level)"), inline(targets.label(edge.to, edge.callee.name))
    return f"{inline(edge.path)}:{edge.line} {caller} -> {callee}{' [guessed]' if edge.kind == 'guessed' else ''}"
