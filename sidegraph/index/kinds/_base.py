"""What a kind of anchor can say about itself. The defaults suit one that covers whole files by a pattern."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.index.anchors import Placed
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model.anchor import Anchor, Drift, Resolution

if TYPE_CHECKING:
    from sidegraph.anchors.baselines import Baselines
    from sidegraph.anchors.symbols import FileVersion
    from sidegraph.anchors.tracker import Tracker
    from sidegraph.worktree import Tree

Coverage = Callable[[str, str], bool]
Lines = tuple[int | None, int | None]


class Covered(NamedTuple):
    anchor: Placed
    files: Iterator[str]
    """They are found as they are asked for, since the first one often settles it."""


def exceptions(index: Index) -> Callable[[Placed, str], bool]:
    """Return a test of whether a `!` anchor of an anchor's record takes a file out. An agent's never does."""
    from sidegraph.model.globs import Zone

    zones: dict[str, list[str]] = {}
    for anchor in index.anchors.of_kind("exclusion"):
        if not anchor.by_agent:
            zones.setdefault(anchor.record, []).append(anchor.path)
    coverage = cache(lambda kind: kind_of(kind).coverage(index))
    return lambda anchor, path: any(
        coverage(zone.kind)(zone.text, path) for zone in map(Zone.parse, zones.get(anchor.record, ()))
    )


class AnchorKind:
    name: str
    prefix = ""
    """It starts the `path` of a target and of a resolved anchor, and is not stored."""
    order = 2
    """When it may claim a target: 0 by a prefix, 1 as a path that exists, 2 by other syntax, 3 as the last resort."""
    is_path = False
    """Whether its path is one in the work tree, so that the records on what covers that path apply too."""
    in_file = False
    """Whether that path is a file's. It is then found by a lookup of the file, and has an excerpt."""
    is_parsed = False
    """Whether its lines come from a parser, which may fail on a broken file."""
    named_in_prompts = False
    guards = False
    """Whether a constraint or a gotcha on it holds an edit back."""
    closeness = "folder"
    """How close its records are to a file that it covers, or to a change that touches it: a key of `CLOSENESS`."""

    def parse(self, index: Index, text: str, *, writing: bool) -> list[Target]:
        """Return what a target names, or nothing if it is not of this kind. Raise NotFound if it is, but is wrong."""
        is_mine = self.prefix and text.startswith(self.prefix) and not text.startswith(f"{self.prefix}:")
        return [Target(self.name, text)] if is_mine else []

    def guess(self, index: Index, text: str) -> list[Target]:
        """Return what a read may have meant by a target that names nothing."""
        return []

    def label(self, target: Target) -> str:
        return target.path

    def describe(self, index: Index, target: Target) -> dict[str, Iterable[str]]:
        """Return lists, by their titles, of what the code holds, uses and is used by."""
        return {}

    def create(self, index: Index, target: Target) -> Anchor:
        return Anchor(kind=self.name, path=target.stored_path)

    def unmoved(self, tree: "Tree", anchor: Anchor) -> Resolution | None:
        """Return the anchor's place, if that takes no parse and no call to git."""
        return Resolution("found", self.prefix + anchor["path"], valid_until="file")

    def follow(self, tracker: "Tracker", anchor: Anchor) -> Resolution:
        """Return the place of an anchor that may have moved."""
        return Resolution("lost", self.prefix + anchor["path"])

    def drift(self, tree: "Tree", place: Resolution, baseline: Anchor) -> Drift | None:
        """Return the state where the stored hashes settle it, so that no version has to be read."""
        return "current"

    def is_same(self, baselines: "Baselines", place: Resolution, baseline: Anchor) -> bool:
        """Tell whether the code is as recorded, where `drift` could not."""
        return True

    def lines_in(self, version: "FileVersion", baseline: Anchor) -> Lines | None:
        """Return where a version of its file has the recorded code, if it does. A diff starts from there."""
        return None

    def coverage(self, index: Index) -> Coverage:
        """Return a test of whether an anchor with the first path covers the whole file at the second."""
        return lambda place, path: False

    def near_files(self, index: Index, paths: Collection[str]) -> list[Placed]:
        """Return the anchors that are worth testing against these files. By default that is all of this kind."""
        return [] if self.in_file else index.anchors.of_kind(self.name)

    def covered(self, index: Index, paths: Collection[str]) -> list[Covered]:
        """Return anchors with those of these files that each covers from outside, less its record's exceptions."""
        if not (anchors := self.near_files(index, paths)):
            return []
        covers, is_excepted = self.coverage(index), exceptions(index)

        def files(anchor: Placed) -> Iterator[str]:
            return (path for path in paths if covers(anchor.path, path) and not is_excepted(anchor, path))

        return [Covered(anchor, files(anchor)) for anchor in anchors]

    def covering(self, index: Index, paths: Collection[str]) -> list[Placed]:
        """Return the anchors of this kind that cover one of these files from outside it."""
        return [anchor for anchor, files in self.covered(index, paths) if any(files)]

    def entered(self, index: Index, path: str, text: str) -> list[Placed]:
        """Return the anchors that do not cover a file yet, and will once an edit has left this text in it."""
        return []

    def warning(self, index: Index, target: Target) -> str:
        """Return a sentence for its writer and for `doctor` if an anchor covers nothing, and so may be misspelt."""
        return ""

    def on(self, index: Index, target: Target) -> list[Placed]:
        """Return the anchors that share a target's path."""
        return index.anchors.at(target.path)

    def inside(self, index: Index, target: Target) -> list[Placed]:
        """Return the anchors in the files that a target covers."""
        if self.in_file:
            return []
        covers = self.coverage(index)
        return index.anchors.at(*(path for path in index.anchors.paths_below("") if covers(target.path, path)))

    def nearness(self, anchor: Target, asked: Target) -> str:
        """Return how close an anchor of this kind is to a target with the same path: a key of `CLOSENESS`."""
        if not asked.anchor_kind.in_file:
            return "exact"
        return "file" if asked.symbol or asked.line is not None else "inside"

    def touched(self, index: Index, changed: Collection[str]) -> list[Placed]:
        """Return the anchors of this kind, other than those in a file, that a change to these files touches."""
        return self.covering(index, changed)

    def is_edited(self, anchor: Target, old: bytes | None, new: bytes | None, *, is_current: bool = False) -> bool:
        """Tell whether an anchor's code differs between two versions of its file. The new may be known as current."""
        return True
