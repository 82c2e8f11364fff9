"""Where anchors are now: a pure function of each anchor, HEAD's history and the work tree."""

from collections.abc import Callable, Sequence

from sidegraph.anchors import METHOD
from sidegraph.cache import Cache
from sidegraph.model.anchor import Anchor, Place
from sidegraph.worktree import Tree


def follow(
    tree: Tree, anchors: Sequence[Anchor], cache: Cache, progress: Callable[[int, int], None] | None = None
) -> list[Place]:
    places = {at: place for at, anchor in enumerate(anchors) if (place := _untouched(tree, anchor))}
    rest = sorted((at for at in range(len(anchors)) if at not in places), key=lambda at: anchors[at]["path"])
    if rest:
        from sidegraph.anchors.tracker import Tracker
        from sidegraph.anchors.versions import Versions

        with Versions(tree, cache) as versions:
            tracker = Tracker(versions, cache)
            for done, at in enumerate(rest, 1):
                places[at] = tracker.place(anchors[at])
                if progress:
                    progress(done, len(rest))
    return [places[at] for at in range(len(anchors))]


def _untouched(tree: Tree, anchor: Anchor) -> Place | None:
    """The answer, where it takes no parse and no call to git."""
    path, get = anchor["path"], anchor.get
    if anchor["kind"] == "domain":
        return Place("found", path)
    if anchor["kind"] == "folder":
        prefix = f"{path}/"
        present = path in ("", ".") or any(each.startswith(prefix) for each in tree.files)
        return Place("found", path) if present else None
    if path in tree.files and tree.files[path] == get("blob") and get("method") == METHOD:
        return Place("found", path, get("symbol"), get("line"), get("end_line"), get("hash"), basis="file")
    return None
