"""An anchor on every file that matches a pattern, now or later. It moves with its fixed start, and never drifts."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from sidegraph.errors import NotFound
from sidegraph.index.anchors import Placed
from sidegraph.index.kind_registry import kind_of, kinds
from sidegraph.index.kinds._base import AnchorKind, Coverage
from sidegraph.index.reader import Index
from sidegraph.index.targets import Parts, Target, seen_at, split
from sidegraph.model import globs
from sidegraph.model.anchor import Anchor, Candidate, Resolution
from sidegraph.model.text import inline

if TYPE_CHECKING:
    from sidegraph.anchors.tracker import Tracker
    from sidegraph.worktree import Tree

_SYMBOL = r"[\w.#]+\?|.*\boperator ?\W+"  # Ruby's `empty?` and C++'s `operator*`.

_MANY_FILES = 10


class GlobKind(AnchorKind):
    name = "glob"
    guards = True

    def parse(self, index: Index, text: str, *, writing: bool) -> list[Target]:
        if not globs.is_pattern(text) or split(text) != Parts(text) or re.fullmatch(_SYMBOL, text):
            return []
        if os.path.lexists(os.path.join(index.workspace.root, text)):  # Git ignores it, but it is still no glob.
            return []
        return [Target(self.name, from_root(index, text))]

    def describe(self, index: Index, target: Target) -> dict[str, Iterable[str]]:
        return {"Matches": _matching(index, target.path)}

    def create(self, index: Index, target: Target) -> Anchor:
        """Return the pattern, with what it takes to follow the file or folder that it starts with, if that exists."""
        own, stem = super().create(index, target), globs.stem(target.stored_path)
        kind = index.files.kind_of(stem) if stem else None
        return kind_of(kind).create(index, Target(kind, stem)) | own if kind else own

    def unmoved(self, tree: Tree, anchor: Anchor) -> Resolution | None:
        path, stem = self.prefix + anchor["path"], globs.stem(anchor["path"])
        if "method" not in anchor:
            return Resolution("found", path, valid_until="file")
        return Resolution("found", path, valid_until="removal") if stem in tree.files or tree.under(stem) else None

    def follow(self, tracker: Tracker, anchor: Anchor) -> Resolution:
        """Return the pattern at the new place of its start. If that is gone, it stays, for files that may yet come."""
        pattern, kind = anchor["path"], "file" if "blob" in anchor else "folder"
        start = kind_of(kind).follow(tracker, anchor | {"kind": kind, "path": globs.stem(pattern)})
        if start.state != "found":
            return Resolution("found", self.prefix + pattern)
        trail = (Candidate(path=self.prefix + pattern, symbol=None, line=None),)
        return Resolution("found", self.prefix + globs.moved(pattern, start.path), trail=trail, guessed=start.guessed)

    def coverage(self, index: Index) -> Coverage:
        return globs.matches

    def near_files(self, index: Index, paths: Collection[str]) -> list[Placed]:
        """Return the globs. For many files, return only those whose plain parts are all among their paths."""
        anchors = super().near_files(index, paths)
        if len(paths) < _MANY_FILES:
            return anchors
        listing = "\0".join(paths)
        return [anchor for anchor in anchors if globs.may_match(anchor.path, listing)]

    def inside(self, index: Index, target: Target) -> list[Placed]:
        """Return the anchors in the files that match, and the folders, globs and so on that cover one of them."""
        files = list(_matching(index, target.path))
        return super().inside(index, target) + [at for kind in kinds().values() for at in kind.covering(index, files)]

    def warning(self, index: Index, target: Target) -> str:
        if any(_matching(index, target.stored_path)):
            return ""
        deeper = f"**/{target.stored_path}"
        hint = f" {inline(self.prefix + deeper, 200)} would, in any folder." if any(_matching(index, deeper)) else ""
        return f"{inline(target.path, 200)} matches no file today.{hint}"


def from_root(index: Index, typed: str) -> str:
    """Return a pattern as it is stored. Its fixed start is read as any typed path is."""
    pieces = [piece for piece in typed.replace("\\", "/").split("/") if piece not in ("", ".")]
    stem = globs.stem("/".join(pieces))
    wild = pieces[len(stem.split("/")) if stem else 0 :]
    if {"..", ".git"}.intersection(wild):
        raise NotFound(f"{inline(typed, 200)} cannot match: no file's path has `..` or `.git` in it.")
    if len(globs.alternatives(typed)) > globs.MAX_ALTERNATIVES:
        raise NotFound(f"The braces of {inline(typed, 200)} give over {globs.MAX_ALTERNATIVES} patterns. Use fewer.")
    start = seen_at(index, f"/{stem}" if typed.startswith("/") else stem)[0] if stem else ""
    return "/".join(filter(None, [start, *wild]))


def _matching(index: Index, pattern: str) -> Iterable[str]:
    stem = globs.stem(pattern)
    files = [stem] if index.files.blob(stem) else index.files.under(stem)
    return (path for path in files if globs.matches(pattern, path))


KIND = GlobKind()
