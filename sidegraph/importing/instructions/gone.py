"""The paths and symbols that instruction files mention, that were there when the line was written, and are gone."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sidegraph.graph.extract import extract, language_of
from sidegraph.importing.anchors import Paths, mentions
from sidegraph.importing.instructions.reading import Reading
from sidegraph.index.graph import Graph
from sidegraph.index.reader import Index
from sidegraph.model.anchor import Anchor

_PATH = re.compile(r"(?:\./)?([\w.@-]*\w[/.][\w./@\[\]-]*)(?:::.*|[:#]L?\d.*|(?<=/)\*.*)?")
_SYMBOL = re.compile(r"(?:\S+::)?((?:\w+\.)*\w*(?:[a-z]_|[a-z][A-Z]|\.|\w(?=\w*\())\w*)(?:\(.*\))?")
_MOST_FILES = 20


class Mention(NamedTuple):
    path: str
    line: int
    text: str


class Gone(NamedTuple):
    mention: Mention
    anchor: Anchor
    """What it named when its line was written."""


def gone(index: Index, reading: Reading) -> Iterator[Gone]:
    """Yield each such mention. Maps and command lists count too, since they mislead an agent just as much."""
    written: dict[str, list[Mention]] = defaultdict(list)
    commits = {path: _commits_by_line(index, path) for path in reading.paths if not path.startswith("../")}
    today, graph = Paths(index.tree.files), index.current_graph()
    for mention in _mentions(reading):
        if _is_missing(mention, today, graph):
            written[commits.get(mention.path, {}).get(mention.line, index.tree.head)].append(mention)
    for commit, found in written.items():
        yield from _at_commit(index, commit, found, today)


def _meant(mention: Mention, paths: Paths) -> list[str]:
    """Return the paths that a mention may mean. One from its own folder, or from the root, goes first."""
    if not (written := _PATH.fullmatch(mention.text)):
        return []
    tail = written[1].rstrip("/.")
    found, near = paths.ending_with(tail), (tail, posixpath.join(posixpath.dirname(mention.path), tail))
    return [path for path in found if path in near] or found


def _mentions(reading: Reading) -> Iterator[Mention]:
    for path, _, passage in (*reading.instructions, *reading.left_out):
        lines = passage.text.split("\n")
        for code, link, bare in dict.fromkeys(mentions(passage.text)):
            line = next(number for number, text in enumerate(lines, passage.line) if (code or link or bare) in text)
            linked = posixpath.normpath(posixpath.join(posixpath.dirname(path), link)).lstrip("/") if link else ""
            yield Mention(path, line, code or bare or linked)


def _commits_by_line(index: Index, path: str) -> dict[int, str]:
    """Return the commit that wrote each line, and nothing for a line that is not committed."""
    blame = index.workspace.git.text("blame", "--porcelain", "-w", "--", path, check=False)
    found = re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ (\d+)", blame)
    return {int(line): commit for commit, line in found if commit.strip("0")}


def _at_commit(index: Index, commit: str, found: list[Mention], today: Paths) -> Iterator[Gone]:
    entries = (entry.split(maxsplit=3) for entry in index.workspace.git.fields("ls-tree", "-r", "-z", commit))
    files = {path: blob for _, kind, blob, path in entries if kind == "blob"}
    then, symbols = Paths(files), {}
    for mention in found:
        if len(paths := _meant(mention, then)) == 1 and not _meant(mention, today):
            anchor = Anchor(kind="file" if paths[0] in files else "folder", path=paths[0], commit=commit)
            yield Gone(mention, anchor | {"blob": files[paths[0]]} if paths[0] in files else anchor)
        elif symbol := _SYMBOL.fullmatch(mention.text):
            symbols[mention] = symbol[1]
    changed = {path: blob for path, blob in files.items() if language_of(path) and index.tree.files.get(path) != blob}
    holders = _holders(index, commit, {name.rpartition(".")[2] for name in symbols.values()}) if changed else {}
    for mention, name in symbols.items():
        paths = [path for path in holders.get(name.rpartition(".")[2], ()) if path in changed][:_MOST_FILES]
        blobs = index.workspace.git.blobs(changed[path] for path in paths) if paths else {}
        defined = [
            Anchor(kind=each.kind, path=path, symbol=each.name, commit=commit, blob=changed[path])
            for path in paths
            for each in extract(path, blobs.get(changed[path], b"")).symbols
            if each.kind != "heading" and _is_named(path, each.name, name)
        ]
        if len(defined) == 1:
            yield Gone(mention, defined[0])


def _is_missing(mention: Mention, today: Paths, graph: Graph) -> bool:
    """Tell whether a mention looks like a path or a symbol, and names none of today."""
    if not (written := _SYMBOL.fullmatch(mention.text)):
        return bool(_PATH.fullmatch(mention.text)) and not _meant(mention, today)
    namesakes = graph.named(written[1].rpartition(".")[2])
    is_defined = any(_is_named(path, symbol.name, written[1]) for path, symbol in namesakes)
    return not is_defined and ("::" in mention.text or not _meant(mention, today))


def _is_named(path: str, symbol: str, name: str) -> bool:
    """Tell whether a name such as `Cart.total` or `shop.cart.Cart` means a symbol."""
    return f".{posixpath.splitext(path)[0].replace('/', '.')}.{symbol}".endswith(f".{name}")


def _holders(index: Index, commit: str, words: set[str]) -> dict[str, list[str]]:
    """Return the files that had each word in a commit."""
    key = f"holders {commit} {' '.join(sorted(words))}"
    holders: dict[str, list[str]] | None = index.cache.get(key) if words else {}
    if holders is None:
        patterns = [part for word in sorted(words) for part in ("-e", word)]
        grep = ("grep", "-z", "-o", "-w", "-I", "-F", "--no-line-number", "--no-column", "--no-color")
        found = index.workspace.git.text(*grep, *patterns, commit, check=False)
        holders = {}
        for path, word in dict.fromkeys(re.findall(r"(?m)^\w+:(.*)\0(.*)", found)):
            holders.setdefault(word, []).append(path)
        index.cache.put(key, holders)
    return holders
