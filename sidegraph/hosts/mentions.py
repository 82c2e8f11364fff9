"""The files and symbols that a prompt names. A wrong guess spends the agent's context, so plain words rarely count."""

import json
import os
import re
from collections import defaultdict

from sidegraph.hosts.spots import any_file_in, is_folder
from sidegraph.index import paths
from sidegraph.index.core import Index
from sidegraph.index.tables import AMONG
from sidegraph.index.targets import Spot

_MOST_CHARACTERS = 20_000
_MOST_SPOTS = 20
_MOST_NAMESAKES = 3
_SHORTEST_PLAIN_NAME = 5


def mentioned(index: Index, prompt: str, cwd: str) -> list[Spot]:
    words = [word.rstrip(".") for word in re.findall(r"[\w./\\-]+", prompt[:_MOST_CHARACTERS])]
    files = _files(index, [word for word in dict.fromkeys(words) if "/" in word or "." in word], cwd)[:_MOST_SPOTS]
    index.glance([spot.path for spot in files])
    symbols = _symbols(index, prompt[:_MOST_CHARACTERS], {spot.path for spot in files})[:_MOST_SPOTS]
    return symbols + [file for file in files if all(file.path != symbol.path for symbol in symbols)]


def _files(index: Index, words: list[str], cwd: str) -> list[Spot]:
    anchored = defaultdict(list)
    for path in index.glance().db.column("SELECT DISTINCT path FROM slots") if words else []:
        anchored[path.rpartition("/")[2]].append(path)
    spots = []
    for word in words:
        near = os.path.join(cwd, word)
        path = paths.relative(index, near if os.path.lexists(near) else word)
        if path and os.path.isfile(os.path.join(index.root, path)):
            spots.append(Spot("file", path))
        elif path and is_folder(index, path):
            spots.append(any_file_in(path))
        else:
            alike = [path for path in anchored[word.rpartition("/")[2]] if path.endswith(f"/{word}")]
            spots += [Spot("file", path) for path in alike if len(alike) <= _MOST_NAMESAKES]
    return spots


def _symbols(index: Index, prompt: str, files: set[str]) -> list[Spot]:
    marked: dict[str, bool] = defaultdict(bool)
    for before, name, after in re.findall(r"(`|::|(?<![\w/.]))(\w++(?:\.\w++)*+)(?!/)(\(?)", prompt):
        marked[name] |= bool(before or after or re.search(r"[_.]|[a-z][A-Z]", name))
    names = json.dumps([name.rpartition(".")[2] for name in marked])
    owner = "substr(symbol, 1, instr(symbol, '.') - 1)"
    anchored = defaultdict(list)
    for path, symbol, line, end_line in index.db.rows(
        "SELECT DISTINCT path, symbol, line, end_line FROM slots "
        f"WHERE kind != 'heading' AND (name {AMONG} OR {owner} {AMONG})",
        *(names, names),
    ):
        for part in {symbol.partition(".")[0], symbol.rpartition(".")[2]}:
            anchored[part].append(Spot("symbol", path, symbol, line, end_line))
    return [
        spot
        for name, as_code in marked.items()
        for spot in _meant(name, anchored[name.rpartition(".")[2]], files, as_code=as_code)
    ]


def _meant(name: str, namesakes: list[Spot], files: set[str], *, as_code: bool) -> list[Spot]:
    """A name counts in a file that is named too, or where few files have it. A plain word must be a top-level name."""
    name = name.removeprefix("self.")
    found = [spot for spot in namesakes if "." not in name or _dotted(spot).endswith(f".{name}")]
    if beside := [spot for spot in found if spot.path in files]:
        return beside
    if not as_code:
        telling = len(name) >= _SHORTEST_PLAIN_NAME or name[0].isupper()
        found = [spot for spot in found if telling and f"{spot.symbol}.".startswith(f"{name}.")]
    return found if len({spot.path for spot in found}) <= (_MOST_NAMESAKES if as_code else 1) else []


def _dotted(spot: Spot) -> str:
    return f".{os.path.splitext(spot.path)[0].replace('/', '.')}.{spot.symbol}"
