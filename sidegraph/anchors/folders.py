"""A folder is where most of its files went."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sidegraph.anchors.search import Search
from sidegraph.anchors.symbols import Occurrence
from sidegraph.anchors.versions import Absent
from sidegraph.anchors.walk import MOST_CANDIDATES, Walker
from sidegraph.model.anchor import Anchor

_WITNESSES = 24


def folder_successors(anchor: Anchor, walker: Walker, search: Search) -> list[str]:
    """Return where a folder went: by history, or by its files' names where history does not show them leaving."""
    try:
        witnesses = list(islice(_departures(anchor["path"], walker), _WITNESSES))
    except Absent:
        witnesses = []
    if not witnesses:
        return search.folder(anchor)[:MOST_CANDIDATES]
    votes = Counter(home for home in witnesses if home)
    most = max(votes.values(), default=0)
    if 3 * most < len(witnesses):
        return []
    return [home for home, count in votes.most_common(MOST_CANDIDATES) if 2 * count > most]


def is_merged(folder: str, home: list[str], walker: Walker) -> bool:
    """Return whether one of the files in a folder's new home was there before, so that it is more than a new name."""
    with contextlib.suppress(Absent):
        for position in _steps_in(folder, walker)[-1:]:
            return any(not walker.history.mainline.after(position + 1, path) for path in home)
    return False


def _steps_in(folder: str, walker: Walker) -> list[int]:
    """Return the positions of the last steps that changed a folder, last first."""
    return list(islice(walker.history.mainline.back(f"{folder}/", walker.floor), _WITNESSES))


def _departures(folder: str, walker: Walker) -> Iterator[str]:
    """Yield, for each file that left a folder, last first, the folder that now stands in its stead, or nothing."""
    prefix, route = f"{folder}/", walker.history.mainline
    for position in _steps_in(folder, walker):
        changes = walker.history.changes(route.steps[position])
        gone = [Occurrence(path, old) for path, (old, new) in changes.items() if not new and path.startswith(prefix)]
        for spot in gone[:: len(gone) // _WITNESSES + 1]:
            outcome = walker.walk(route, position + 1, spot)
            depth = spot.path.count("/") - folder.count("/")
            yield "/".join(outcome.spots[0].path.split("/")[:-depth]) if outcome.sure else ""
