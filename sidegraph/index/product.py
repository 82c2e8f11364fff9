"""Which files are the project's own product, as opposed to its tests, examples and other people's code."""

import re
from functools import lru_cache

from sidegraph.index.graph import INSIDE, File, Graph

_TEST_FOLDER = re.compile(
    r"(?i:tests?|test(?:ing|env|utils?|helpers?|kit)|acceptance|specs?|e2e|testdata|fixtures?|snapshots|mocks?"
    r"|fuzz\w*|bench|benches|benchmarks?|__\w+__|.*[-_.]tests?|tests?[-_.].*)|[a-z]\w*Tests?|[A-Z]\w*Tests"
)
_TEST_FILE = re.compile(
    r"^(?:tests?|conftest)[-_.]|[-_.](?:tests?|spec|test-d|stories|bench)\.|[a-z0-9](?:Tests?|Spec)\."
)
_FOREIGN = re.compile(
    r"(?i)_?vendor(?:ed|s)?|third[-_]?party|3rd[-_]?party|node_modules|bower_components|site-packages|dist|Pods|(?:.+-)?examples|\..+"
)
_FOREIGN_AT_ROOT = re.compile(
    r"(?i)t|deps|extern(?:als?)?|build|(?:.+-)?(?:docs?|examples?|samples?|demos?|playgrounds?)|website"
)


def product(graph: Graph, kept: tuple[str, ...] = ()) -> dict[str, File]:
    """Return the hand-written source files that make up the product, by path. Those in a `kept` folder always do."""
    files = (file for file in sorted(graph.files()) if file.language != "markdown" and not file.skipped)
    return {file.path: file for file in files if file.path.startswith(kept) or not is_aside(file.path)}


def links(graph: Graph, files: dict[str, File]) -> set[tuple[str, str]]:
    """Return each import among these files, as the importing and the imported path."""
    return {(edge.path, edge.to) for edge in graph.imports(kinds=INSIDE) if edge.path in files and edge.to in files}


def is_aside(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return _is_aside_folder(folder) or bool(_TEST_FILE.search(name))


@lru_cache(maxsize=8192)
def _is_aside_folder(folder: str) -> bool:
    parts = folder.split("/")
    return bool(_FOREIGN_AT_ROOT.fullmatch(parts[0])) or any(
        _TEST_FOLDER.fullmatch(part) or _FOREIGN.fullmatch(part) for part in parts
    )
