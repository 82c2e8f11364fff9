"""Compare the graph's import edges with those of a language's own tool.

    python benchmarks/imports.py grimp REPOSITORY PYTHON PACKAGE
    python benchmarks/imports.py depcruise REPOSITORY DEPCRUISE FOLDER...
    python benchmarks/imports.py go REPOSITORY GO

PYTHON has grimp installed. An edge is a pair of files, or for Go a pair of folders, inside the repository.
"""

import json
import os
import posixpath
import subprocess
import sys
import tempfile

from sidegraph.cache import Cache
from sidegraph.git import Git
from sidegraph.index.graph import INSIDE, Graph
from sidegraph.worktree import scan

Edges = set[tuple[str, str]]

_GRIMP = """
import grimp, json, sys
graph = grimp.build_graph(sys.argv[1], cache_dir=None)
print(json.dumps({module: sorted(graph.find_modules_directly_imported_by(module)) for module in graph.modules}))
"""
_SHOWN = 15


def grimp(root: str, ours: Edges, python: str, package: str) -> tuple[Edges, Edges]:
    def path(module: str) -> str:
        stem = module.replace(".", "/")
        return f"{stem}/__init__.py" if os.path.isfile(f"{root}/{stem}/__init__.py") else f"{stem}.py"

    modules = json.loads(_output(root, python, "-B", "-c", _GRIMP, package))
    theirs = {(path(module), path(to)) for module, imported in modules.items() for to in imported if to != module}
    return {edge for edge in ours if all(path.startswith(f"{package}/") for path in edge)}, theirs


def depcruise(root: str, ours: Edges, program: str, *folders: str) -> tuple[Edges, Edges]:
    options = ["--no-config", "--ts-config", "tsconfig.json", "--ts-pre-compilation-deps", "--output-type", "json"]
    modules = json.loads(_output(root, program, *options, *folders))["modules"]
    theirs = {
        (module["source"], found["resolved"])
        for module in modules
        for found in module["dependencies"]
        if not found["couldNotResolve"] and not found["coreModule"] and found["resolved"] != module["source"]
    }
    inside = tuple(f"{folder}/" for folder in folders)
    return {edge for edge in ours if edge[0].startswith(inside)}, {e for e in theirs if e[0].startswith(inside)}


def go(root: str, ours: Edges, program: str) -> tuple[Edges, Edges]:
    listing = '{{.ImportPath}} {{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}'
    module = _output(root, program, "list", "-m").strip()
    rows = [row.split() for row in _output(root, program, "list", "-e", "-f", listing, "./...").splitlines()]
    folders = {row[0]: row[0].removeprefix(module).strip("/") for row in rows}
    theirs = {(folders[row[0]], folders[to]) for row in rows for to in row[1:] if to in folders and to != row[0]}
    pairs = {(posixpath.dirname(path), posixpath.dirname(to)) for path, to in ours if path.endswith(".go")}
    return {(folder, to) for folder, to in pairs if folder != to and folder in folders.values()}, theirs


def main(tool: str, root: str, *arguments: str) -> None:
    compare = {"grimp": grimp, "depcruise": depcruise, "go": go}[tool]
    ours, theirs = compare(root, _edges(root), *arguments)
    both = len(ours & theirs)
    print(f"ours {len(ours)}, theirs {len(theirs)}, both {both}")
    print(f"precision {both / len(ours):.2%}, recall {both / len(theirs):.2%}")
    for label, edges in (("only ours", ours - theirs), ("only theirs", theirs - ours)):
        for path, to in sorted(edges)[:_SHOWN]:
            print(f"{label}: {path} -> {to}")


def _edges(root: str) -> Edges:
    with tempfile.TemporaryDirectory() as folder:
        graph, cache = Graph(folder), Cache(folder)
        graph.update(scan(Git(root)), cache)
        edges = {(edge.path, edge.to) for edge in graph.imports(kinds=INSIDE)}
        graph.close()
        cache.close()
    return edges


def _output(root: str, *command: str) -> str:
    return subprocess.run(command, cwd=root, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
