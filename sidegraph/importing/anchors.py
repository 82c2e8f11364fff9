"""Anchors for imported records: on the code that a document names, that cites it, or that a store wrote down."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache, partial
from urllib.parse import unquote

from sidegraph.errors import NotFound
from sidegraph.graph.facts import Symbol
from sidegraph.graph.repository import grouped
from sidegraph.importing.documents.adr import Adr
from sidegraph.importing.documents.collection import Documents, Names
from sidegraph.importing.documents.discovery import suffix_of
from sidegraph.importing.documents.references import CITATION, Reference
from sidegraph.index.graph import Definition
from sidegraph.index.kind_registry import kinds
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, innermost, split
from sidegraph.model.anchor import Anchor
from sidegraph.model.paths import ancestors
from sidegraph.writes.anchoring import anchor_at, anchors_for

Mention = tuple[str, str, str]
"""A code span, a link's target and a bare path, of which one is filled in."""

_MOST_NAMED = 12
_MOST_CITING = 40
_WIDEST_FOLDER = 100
_FENCED = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1", re.S | re.M)
_MENTION = re.compile(
    r"`([^`\n]{2,200})`|\]\(([^()\s]{2,200})\)|(?<![\w/:.-])([\w.-]+/[\w./-]+|\w[\w-]*\.[a-z]{1,5}\b)"
)
_MAY_MENTION = re.compile(r"[`/]|\.[a-z]")
_IDENTIFIER = re.compile(r"([^\W\d]\w*(?:(?:\.|::|#)[^\W\d]\w*)*)(\(.*\))?")
_TEST = re.compile(r"(?:^|[/_.])(?:tests?|spec|fixtures|mocks?)[/_.]")
_UNSAFE = re.compile(r"^/|^[A-Za-z]:|(^|[/\\])(\.\.|\.git)([/\\]|$)|[\x00-\x1f]", re.I)


class Paths:
    """The files and folders of one version of the repository."""

    def __init__(self, files: Collection[str]) -> None:
        self.sizes = Counter(folder for path in files for folder in ancestors(path))
        """How many files lie below each folder."""
        self._by_name = grouped((posixpath.basename(path), path) for path in dict.fromkeys([*files, *self.sizes]))

    def ending_with(self, tail: str) -> list[str]:
        return [path for path in self._by_name.get(posixpath.basename(tail), ()) if f"/{path}".endswith(f"/{tail}")]


class NamedCode:
    """Finds the files, folders and symbols that a text names. Only a unique match counts."""

    def __init__(self, index: Index) -> None:
        self._tree, self._graph, self._paths = index.tree, index.current_graph(), Paths(index.tree.files)

    def exists(self, path: str) -> bool:
        return path in self._tree.files or path in self._paths.sizes

    def targets(self, source: str, found: list[Mention]) -> list[Target]:
        """Return what the mentions in the document at `source` name."""
        paths = {mention: self._path(source, *mention) for mention in found}
        files = set(paths.values())
        targets = [Target("file", path) if path else self._symbol(mention[0], files) for mention, path in paths.items()]
        return list(dict.fromkeys(filter(None, targets)))

    def _path(self, source: str, code: str, link: str, bare: str) -> str:
        written = re.split(r"::|[:#]L?\d|/\*", unquote(link) or code or bare)[0].rstrip(".")
        if link:
            found = [posixpath.normpath(posixpath.join(posixpath.dirname(source), written)).lstrip("/")]
        elif "/" in (code or bare) or "." in written or written in self._tree.files:
            found = self.ending_with(written.removeprefix("./").strip("/"))
        else:
            return ""
        if len(found) != 1 or suffix_of(path := found[0]) or source.startswith(f"{path}/"):
            return ""
        size = self._paths.sizes[path]
        is_narrow = 0 < size <= _WIDEST_FOLDER and ("/" in path or size * 2 < len(self._tree.files))
        return path if is_narrow or path in self._tree.files else ""

    def ending_with(self, tail: str) -> list[str]:
        """Return the path itself if it exists, and else the longer ones that end with it."""
        return [tail] if self.exists(tail) else self._paths.ending_with(tail)

    def _symbol(self, code: str, files: set[str]) -> Target | None:
        """Return the one symbol of this name. A plain word counts only in a file that the document names too."""
        if not (written := _IDENTIFIER.fullmatch(code)):
            return None
        name = re.sub("::|#", ".", written[1])
        found = [target for target in self._definitions(name) if not _TEST.search(target.path)]
        near = [target for target in found if target.path in files]
        telling = written[2] or re.search(r"\w[_.]\w|[a-z][A-Z]", name)
        chosen = near or [target for target in found if telling or (name.istitle() and target.symbol.kind == "class")]
        return _target(*chosen[0]) if len(chosen) == 1 and (near or len(found) == 1) else None

    def _definitions(self, name: str) -> Iterator[Definition]:
        """Yield what `Cart.total` may mean, or `shop.cart.Cart`, whose first parts name its file or package."""
        *outer, own = name.split(".")
        for path, symbol in self._graph.named(own, 200):
            module, qualified = posixpath.splitext(path)[0], symbol.name.replace(".", "/")
            fully = (f"/{module}/{qualified}", f"/{posixpath.dirname(path)}/{qualified}")
            if symbol.kind != "heading" and any(each.endswith("/" + "/".join([*outer, own])) for each in fully):
                yield Definition(path, symbol)


class DocumentAnchors:
    """Finds the code that a document names, and the code whose comments cite it."""

    def __init__(self, index: Index, documents: Documents) -> None:
        self._tree, self._code = index.tree, NamedCode(index)
        self._graph, self._anchor_at = index.current_graph(), cache(partial(anchor_at, index))
        self._cited = self._citing(Names(adr for adr in documents.records.values() if not adr.plan))

    def of(self, adr: Adr) -> tuple[list[Anchor], int]:
        """Return a document's anchors, and how many places there was no room for."""
        named, citing = self._named_by(adr), self._cited.get(adr.key, [])
        kept = dict.fromkeys([*named[:_MOST_NAMED], *citing[:_MOST_CITING]])
        return list(map(self._anchor_at, kept)), len({*named, *citing}) - len(kept)

    def _named_by(self, adr: Adr) -> list[Target]:
        """Return the code that it names, the decision's first, without what only a rejected option names."""
        written = Counter(mentions(f"{adr.texts['choice']}\n{adr.document}"))
        rejected = Counter(mentions(adr.texts["rejected"]))
        found = [mention for mention, times in written.items() if times > rejected[mention]]
        return self._code.targets(adr.path, found)

    def _citing(self, names: Names) -> dict[str, list[Target]]:
        """Return the code whose comments cite a record, by the key of that record."""
        targets: dict[str, list[Target]] = defaultdict(list)
        for path, marker in self._graph.markers():
            for citation in CITATION.finditer(marker.text):
                if not suffix_of(path) and (cited := names.find(Reference("", citation[0]), path)):
                    targets[cited].append(_target(path, self._commented(path, marker.line)))
        return {
            cited: sorted(dict.fromkeys(found), key=lambda target: bool(_TEST.search(target.path)))
            for cited, found in targets.items()
        }

    def _commented(self, path: str, line: int) -> Symbol | None:
        """Return the symbol right under a comment, else the innermost one around it."""
        lines = (self._tree.read(path) or b"").split(b"\n")
        below = line
        while below <= len(lines) and re.match(rb"\s*(#|//|/?\*|--)", lines[below - 1]):
            below += 1
        symbols = self._graph.symbols(path)
        return next((symbol for symbol in symbols if symbol.line == below), innermost(symbols, line))


def mentions(text: str) -> list[Mention]:
    """Return each code span, link target and bare path."""
    lines = _FENCED.sub("", text).split("\n")
    return _MENTION.findall("\n".join(line for line in lines if _MAY_MENTION.search(line)))


def _target(path: str, symbol: Symbol | None) -> Target:
    return Target("symbol", path, symbol.name, symbol.line) if symbol else Target("file", path)


def anchors_on(index: Index, target: str, commit: str = "") -> list[Anchor]:
    """Return anchors on a path from the root. Code that is gone gets a bare one, which history may still place."""
    for each in kinds().values():
        if each.prefix and target.startswith(each.prefix):
            return [each.create(index, Target(each.name, target))]
    path, name, _ = split(target)
    if not path.strip("/") or _UNSAFE.search(path):
        return []
    try:
        return anchors_for(index, [os.path.join(index.workspace.root, target)])
    except NotFound:
        kind = "function" if name else "folder" if path.endswith("/") else "file"
        anchor = Anchor(kind=kind, path=path.rstrip("/"))
        if name:
            anchor["symbol"] = name
        if re.fullmatch("[0-9a-f]{40,64}", commit):
            anchor["commit"] = commit
        return [anchor]
