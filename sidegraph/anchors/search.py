"""Find a symbol, a file or a folder in today's tree from its anchor alone, where history cannot tell."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from sidegraph.anchors.likeness import leaders, name_likeness, path_likeness
from sidegraph.anchors.recognise import Wanted, namesakes
from sidegraph.anchors.sketch import Sketch, codes
from sidegraph.anchors.steps import may_move
from sidegraph.anchors.versions import Absent, Shape, Spot, Version, Versions
from sidegraph.git import encode
from sidegraph.model.anchor import Anchor

_NEAREST_FILES = 60
_BAR = 0.75
_MARGIN = 0.06


class Search:
    def __init__(self, versions: Versions) -> None:
        self._versions, self._files = versions, versions.tree.files

    def symbol(self, anchor: Anchor, paths: list[str]) -> list[Spot]:
        wanted, own = Wanted.of(anchor), anchor["path"]
        paths = sorted(
            (path for path in paths if may_move(own, path)), key=lambda path: (-path_likeness(own, path), path)
        )
        mentioning = [path for path in paths[_NEAREST_FILES:] if self._mentions(path, wanted.name)]
        scores: dict[Spot, float] = {}
        for path in paths[:_NEAREST_FILES] + mentioning[:_NEAREST_FILES]:
            with contextlib.suppress(Absent):
                key = ("resembles", own, wanted, anchor["kind"], own in self._files, path, self._files[path])
                rows = self._versions.remember(path, key, lambda: self._scores(anchor, path))  # noqa: B023
                scores |= {Spot._make(spot): score for spot, score in rows}
        return leaders(scores, _MARGIN)

    def file(self, anchor: Anchor, paths: list[str]) -> list[Spot]:
        own, sketch = anchor["path"], Sketch.parse(Wanted.of(anchor).fingerprint)
        paths = sorted(paths, key=lambda path: (-path_likeness(own, path), path))
        likeness = {path: 1.0 for path in paths if self._files[path] == anchor.get("blob")}
        if sketch.samples and not likeness:
            likeness = {
                version.path: sketch.likeness(version.features) for version in self._read(paths[:_NEAREST_FILES])
            }
        trust = min(1.0, len(sketch.samples) / 4) if "hash" in anchor else 1.0
        scores = {path: trust * alike + 0.4 * path_likeness(own, path) for path, alike in likeness.items()}
        return [Spot(path, self._files[path]) for path in leaders(scores, _MARGIN) if scores[path] >= 0.85]

    def folder(self, anchor: Anchor) -> list[str]:
        own, sketch = anchor["path"], Sketch.parse(Wanted.of(anchor).fingerprint)
        trust = min(1.0, 0.4 + len(sketch.samples) / 6)
        scores = {
            folder: trust * sketch.likeness(features) + 0.35 * path_likeness(own, folder)
            for folder, features in self._folders.items()
        }
        return [folder for folder in leaders(scores, _MARGIN) if scores[folder] >= 0.8]

    @cached_property
    def _folders(self) -> dict[str, frozenset[int]]:
        inside = defaultdict(list)
        for path in sorted(self._files):
            folder = path
            while folder := folder.rpartition("/")[0]:
                inside[folder].append(path[len(folder) + 1 :])
        return {folder: codes(names) for folder, names in inside.items()}

    def _read(self, paths: list[str]) -> Iterator[Version]:
        for path in paths:
            with contextlib.suppress(Absent):
                yield self._versions.today(path)

    def _mentions(self, path: str, name: str) -> bool:
        own_name = encode(name.rpartition(".")[2])
        return any(own_name in version.source for version in self._read([path]))

    def _scores(self, anchor: Anchor, path: str) -> list[tuple[tuple[object, ...], float]]:
        wanted, version = Wanted.of(anchor), self._versions.today(path)
        sketch = Sketch.parse(wanted.fingerprint)
        namesake = next(iter(namesakes(wanted, version)), None) if path == anchor["path"] else None
        scores = {}
        for shape in version.shapes:
            if shape.kind == anchor["kind"] or not {"class", "heading"} & {shape.kind, anchor["kind"]}:
                if not codes([shape.signature]) & sketch.lookalikes or (shape.hash == wanted.hash and False):
                    scores[shape] = self._score(anchor, wanted, sketch, shape)
        if namesake and namesake.params == wanted.params:
            scores[namesake] = max(scores.get(namesake, 0), 1.0)
        return [(tuple(shape.spot), score) for shape, score in scores.items() if score >= _BAR]

    def _score(self, anchor: Anchor, wanted: Wanted, sketch: Sketch, shape: Shape) -> float:
        own, path = anchor["path"], shape.version.path
        (container, _, name), (new_container, _, new_name) = wanted.name.rpartition("."), shape.name.rpartition(".")
        body = 1.0 if shape.hash == wanted.hash else 0.95 * sketch.likeness(shape.features)
        place = 1.0 if path == own else path_likeness(own, path) * (0.3 if own in self._files else 0.8)
        score = body * min(1.0, 0.5 + len(sketch.samples) / 60) + 0.35 * name_likeness(name, new_name)
        score += place * (0.15 + 0.15 * name_likeness(container, new_container))
        return score + 0.05 * (shape.params == wanted.params != "")
