"""Where anchors are now, and whether their code changed: a pure function of history and the work tree."""

import contextlib
import functools
import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from sidegraph.anchors import METHOD
from sidegraph.cache import Cache
from sidegraph.index.kind_registry import kind_of
from sidegraph.model.anchor import Anchor, AnchorState, Drift, Resolution
from sidegraph.worktree import Tree

if TYPE_CHECKING:
    from sidegraph.anchors.baselines import Baselines
    from sidegraph.anchors.tracker import Tracker

_BEST_FIRST: tuple[Drift, ...] = ("current", "unchecked", "drifted")


def follow(tree: Tree, anchors: Sequence[Anchor], cache: Cache) -> list[Resolution]:
    with follower(tree, cache) as place_of:
        places = {at: place_of(anchors[at]) for at in sorted(range(len(anchors)), key=lambda at: anchors[at]["path"])}
    return [places[at] for at in range(len(anchors))]


@contextlib.contextmanager
def follower(tree: Tree, cache: Cache) -> Iterator[Callable[[Anchor], Resolution]]:
    """Give a function that follows one anchor. Its calls share what they read, above all for anchors of one file."""
    with contextlib.ExitStack() as held:

        @functools.cache
        def tracker() -> "Tracker":
            from sidegraph.anchors.tracker import Tracker
            from sidegraph.anchors.versions import Versions

            held.enter_context(_rare_collections())
            return Tracker(held.enter_context(Versions(tree, cache)), cache)

        def place_of(anchor: Anchor) -> Resolution:
            kind = kind_of(anchor["kind"])
            return kind.unmoved(tree, anchor) or kind.follow(tracker(), anchor)

        yield place_of


def states(tree: Tree, places: Iterable[tuple[Resolution, Sequence[Anchor]]], cache: Cache) -> list[AnchorState]:
    """Return the state of each place, given its baselines. It is `current` if any one of them matches."""
    found: list[AnchorState] = []
    unsure: list[tuple[int, Resolution, Sequence[Anchor]]] = []
    for at, (place, baselines) in enumerate(places):
        plain = [kind_of(each["kind"]).drift(tree, place, each) for each in baselines]
        if place.state != "found":
            found.append(place.state)
        elif place.other_heirs or place.guessed:  # Only a person can say which code the record is about.
            found.append("drifted")
        elif not plain or "current" in plain:
            found.append("current")
        else:
            found.append("drifted")
            if set(plain) != {"drifted"}:
                unsure.append((at, place, baselines))
    if unsure:
        from sidegraph.anchors.baselines import Baselines
        from sidegraph.anchors.versions import Versions

        with Versions(tree, cache) as versions:
            recorded = Baselines(versions, cache)
            for at, place, baselines in unsure:
                verdicts = (_compared(tree, recorded, place, each) for each in baselines)
                found[at] = min(verdicts, key=_BEST_FIRST.index)
    return found


def changes(
    tree: Tree, baseline: Anchor, place: Resolution, cache: Cache, mask: Callable[[bytes], bytes] = bytes
) -> str:
    """Return a unified diff of the code since the baseline, or nothing if that version is nowhere to be had.

    Both versions of the whole file pass through `mask` before they are cut and compared.
    """
    from sidegraph.anchors.difference import difference

    if baseline.get("method") != METHOD or "hash" not in baseline:
        return ""
    return difference(tree, baseline, place, cache, mask, kind_of(baseline["kind"]).lines_in)


def _compared(tree: Tree, recorded: "Baselines", place: Resolution, baseline: Anchor) -> Drift:
    from sidegraph.anchors.versions import Absent

    kind = kind_of(baseline["kind"])
    try:
        return kind.drift(tree, place, baseline) or (
            "current" if kind.is_same(recorded, place, baseline) else "drifted"
        )
    except Absent:
        return "unchecked"


@contextlib.contextmanager
def _rare_collections() -> Iterator[None]:
    """Slow Python's collector, which would spend a third of the time on looking through parsed versions."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000, 2, 2)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
