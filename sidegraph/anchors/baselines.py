"""Comparing today's code with the version that an anchor recorded, where the stored hashes do not settle it."""

import contextlib
import os
import re
from collections.abc import Iterator

from sidegraph.anchors.history import CommitHistory
from sidegraph.anchors.line_steps import span_of
from sidegraph.anchors.line_tokens import is_rewrapped
from sidegraph.anchors.passages import LinesPrint
from sidegraph.anchors.recognise import Wanted, namesakes
from sidegraph.anchors.sketch import digest
from sidegraph.anchors.symbols import Occurrence
from sidegraph.anchors.versions import Absent, Versions
from sidegraph.cache import Cache
from sidegraph.model.anchor import Anchor, Resolution, Structure
from sidegraph.worktree import LARGE, blob_ids


class Baselines:
    def __init__(self, versions: Versions, cache: Cache) -> None:
        self._versions, self._tree = versions, versions.tree
        self._history = CommitHistory(versions.tree, cache)

    def same_structure(self, place: Resolution, baseline: Anchor) -> bool:
        """Return whether the structure is as recorded. An anchor that has none by today's method gets it from the
        version that it recorded. If that is nowhere to be had, its tokens are all that there is to compare."""
        if place.hash != baseline["hash"] and not self._has_same_letters(place, baseline):
            return False
        wanted = Wanted(place.symbol or "", None, place.line or 0, place.hash, "")
        today = self._structure_in(wanted, place.path, self._tree.files[place.path])
        recorded = baseline.get("structure")
        if today and not (recorded and recorded["method"] == today["method"]):
            found = (self._structure_in(Wanted.of(baseline), baseline["path"], blob) for blob in self._blobs(baseline))
            recorded = next(filter(None, found), today if place.hash == baseline["hash"] else None)
        return today == recorded

    def _has_same_letters(self, place: Resolution, baseline: Anchor) -> bool:
        """Return whether a formatter could have made today's lines of the recorded ones. It takes no parse."""

        def letters(path: str, blob: str, first: int | None, last: int | None) -> str:
            def read() -> str:
                return digest(re.sub(rb"[^A-Za-z]+", b"", self._versions.at(path, blob).excerpt(first, last)))

            return self._versions.remember("", ("letters", blob, first, last), read)

        with contextlib.suppress(Absent):
            recorded = letters(
                baseline["path"], baseline.get("blob", ""), baseline.get("line"), baseline.get("end_line")
            )
            return recorded == letters(place.path, self._tree.files[place.path], *span_of(place))
        return False

    def _structure_in(self, wanted: Wanted, path: str, blob: str) -> Structure | None:
        def look() -> list[Occurrence]:
            return [each.spot for each in namesakes(wanted, self._versions.at(path, blob)) if each.hash == wanted.hash]

        with contextlib.suppress(Absent):
            for spot in self._versions.spots(path, ("same tokens", path, wanted, blob), look):
                return self._versions.structure(spot)
        return None

    def same_lines(self, place: Resolution, baseline: Anchor) -> bool:
        """Tell whether lines whose hash has changed were only wrapped anew, together with their neighbours."""
        span, fingerprint = span_of(place), baseline.get("fingerprint", "")

        def compare() -> bool:
            passage = LinesPrint.parse(fingerprint).passage
            return is_rewrapped(self._versions.today(place.path), span, passage, baseline["hash"])

        key = ("rewrapped", self._tree.files[place.path], span, fingerprint, baseline["hash"])
        return self._versions.remember(place.path, key, compare)

    def same_file(self, place: Resolution, baseline: Anchor) -> bool:
        """Tell whether a file whose blob id has changed is still as recorded."""
        if os.path.isdir(full := os.path.join(self._tree.git.root, place.path)) and not os.path.islink(full):
            return True  # A submodule never drifts.
        today, recorded = self._versions.blob_id(place.path, self._tree.files[place.path]), baseline.get("blob", "")
        if recorded.startswith(LARGE):
            return self._same_large_file(place.path, today, baseline)
        if today == recorded or not place.hash or "hash" not in baseline:
            return today == recorded
        # The hash ignores the style of line ends, which a binary file does not have.
        return place.hash == baseline["hash"] and not self._versions.today(place.path).is_binary

    def _same_large_file(self, path: str, today: str, baseline: Anchor) -> bool:
        """Return whether a file is the same as an uncommitted one of which only the size and time were recorded."""
        git, size = self._tree.git, baseline["blob"].removeprefix(LARGE).partition("-")[0]
        on_disk = blob_ids(git, [path]).get(path, "")
        if on_disk == baseline["blob"]:
            return True
        if on_disk and not on_disk.startswith(f"{LARGE}{size}-"):
            return False
        if any(blob != today for blob in self._first_committed(baseline)):
            return False
        raise Absent  # It may have changed before it was committed.

    def _blobs(self, baseline: Anchor) -> Iterator[str]:
        yield baseline.get("blob", "")
        yield from self._first_committed(baseline)

    def _first_committed(self, baseline: Anchor) -> list[str]:
        """Return the blob id under which the anchor's file was next committed, if history tells."""
        history, path, commit = self._history, baseline["path"], baseline.get("commit", "")
        with contextlib.suppress(Absent):
            if commit in history.on_mainline:
                steps = [history.mainline.steps[position] for position in history.mainline.back(path, commit)]
                return [history.changes(step)[path][1] for step in steps[-1:] if step.commit]
        return []
