"""Whether anchored code changed since it was recorded or confirmed, and how."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sidegraph.anchors import METHOD
from sidegraph.model.anchor import Anchor, Place

if TYPE_CHECKING:
    from sidegraph.cache import Cache
    from sidegraph.worktree import Tree


def drifted(place: Place, baselines: Sequence[Anchor]) -> bool:
    """False if any baseline matches, or cannot be compared."""
    if place.state != "found" or not place.hash or not baselines:
        return False
    return all(each.get("method") == METHOD and each.get("hash") not in (None, place.hash) for each in baselines)


def changes(tree: "Tree", baseline: Anchor, place: Place, cache: "Cache") -> str:
    """A unified diff of the file or symbol since the baseline. Empty if that version is nowhere to be had."""
    from sidegraph.anchors.difference import difference

    return difference(tree, baseline, place, cache) if drifted(place, [baseline]) else ""
