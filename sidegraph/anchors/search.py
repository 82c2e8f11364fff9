"""Find a symbol, a file or a folder in today's tree from its anchor alone, where history cannot tell."""

import contextlib
from collections import defaultdict
from functools import cache, cached_property, partial

from sidegraph.anchors import weights
from sidegraph.anchors.body_words import has_body, unrelated_to_sketch
from sidegraph.anchors.evidence import may_become
from sidegraph.anchors.likeness import (
    last_part,
    leaders,
    name_likeness,
    nearest_first,
    overlap,
    path_likeness,
    shared_folders,
)
from sidegraph.anchors.recognise import Wanted, namesakes, recognise
from sidegraph.anchors.sketch import Sketch, codes, digest
from sidegraph.anchors.steps import likeliest_file, may_move
from sidegraph.anchors.subjects import SubjectChange
from sidegraph.anchors.supertypes import supertypes
from sidegraph.anchors.symbols import Occurrence, Shape, Successors, closest_namesakes
from sidegraph.anchors.versions import Absent, Versions
from sidegraph.git import encode
from sidegraph.model.anchor import Anchor
from sidegraph.worktree import read_file

_NEAREST_FILES = 60
_MOST_FILES = 5000


class Search:
    def __init__(self, versions: Versions) -> None:
        self._versions, self._files = versions, versions.tree.files
        self._source = cache(self._read_source)

    def symbol(self, anchor: Anchor, paths: list[str]) -> Successors:
        wanted, own = Wanted.of(anchor), anchor["path"]
        scores: dict[Occurrence, float] = {}
        definers, parents = 0, self._supertypes(anchor)
        for path in self._worth_parsing(anchor, paths):
            with contextlib.suppress(Absent):
                key = ("resembles", own, wanted, anchor["kind"], own in self._files, parents, path, self._files[path])
                defines, rows = self._versions.remember(path, key, partial(self._scores, anchor, parents, path))
                scores |= {Occurrence._make(spot): score for spot, score in rows}
                definers += defines
        for spot in scores:
            named = last_part(spot.symbol or "") == wanted.own_name
            if definers > 1 and named and spot.symbol != wanted.name and spot.path != own:
                scores[spot] -= weights.COMMON_NAME_PENALTY
            elif definers == 1 and named:
                scores[spot] += weights.SEARCH_RARE_NAME
        keepers = [spot for spot in scores if (spot.path, spot.symbol) == (own, wanted.name)]
        scores = {spot: score for spot, score in scores.items() if score >= weights.SEARCH_SYMBOL_BAR}
        found = closest_namesakes(leaders(scores, weights.SEARCH_MARGIN), own, wanted.params)
        if len(found) > weights.MOST_HEIRS:
            return Successors(found, sure=False)
        if not any(spot.hash == wanted.hash for spot in found):
            wider = closest_namesakes(leaders(scores, weights.SEARCH_VARIANT_MARGIN), own, wanted.params)
            found = list(dict.fromkeys(found + wider))
        if found and set(keepers).isdisjoint(found):  # Its body went elsewhere, and something else may have its name.
            found = keepers[:1] + found
        return Successors(sorted(found, key=lambda spot: spot not in keepers)[: weights.MOST_HEIRS], guessed=True)

    def file(self, anchor: Anchor, paths: list[str]) -> list[Occurrence]:
        own, sketch = anchor["path"], Sketch.parse(Wanted.of(anchor).fingerprint)
        if own in self._files:
            return [Occurrence(own, self._files[own])]
        paths = nearest_first(own, paths)
        known_by_id_alone = not sketch.samples and anchor.get("hash") != digest(b"")
        blobs = {path: self._files[path] for path in paths}
        if (
            known_by_id_alone and "hash" in anchor
        ):  # It may be a large file, whose id the tree lacks until it is committed.
            blobs = {path: self._versions.blob_id(path, blob) for path, blob in blobs.items()}
        likeness = {path: 1.0 for path, blob in blobs.items() if blob == anchor.get("blob")}
        if sketch.samples and not likeness:
            nearest = self._versions.of_today(paths[:_NEAREST_FILES])
            likeness = {each.path: sketch.likeness(each.features) for each in nearest}
        trust = 1.0 if known_by_id_alone else min(1.0, len(sketch.samples) / 3)
        scores = {
            path: trust * alike + weights.SEARCH_FILE_PATH * path_likeness(own, path)
            for path, alike in likeness.items()
        }
        best = leaders(
            {path: score for path, score in scores.items() if not sketch.rules_out(path)}, weights.SEARCH_MARGIN
        )
        return [Occurrence(path, self._files[path]) for path in best if scores[path] >= weights.SEARCH_BAR]

    def folder(self, anchor: Anchor) -> list[str]:
        own, sketch = anchor["path"], Sketch.parse(Wanted.of(anchor).fingerprint)
        trust = min(1.0, weights.SMALL_FOLDER_TRUST + len(sketch.samples) / 6)
        scores = {
            folder: trust * sketch.likeness(features) + weights.SEARCH_FOLDER_PATH * path_likeness(own, folder)
            for folder, features in self._folders.items()
        }
        return [folder for folder in leaders(scores, weights.SEARCH_MARGIN) if scores[folder] >= weights.SEARCH_BAR]

    @cached_property
    def _folders(self) -> dict[str, frozenset[int]]:
        inside = defaultdict(list)
        for path in sorted(self._files):
            folder = path
            while folder := folder.rpartition("/")[0]:
                inside[folder].append(path[len(folder) + 1 :])
        return {folder: codes(names) for folder, names in inside.items()}

    def _worth_parsing(self, anchor: Anchor, paths: list[str]) -> list[str]:
        """Return the files with the most similar paths, and the nearest others that mention the symbol's name."""
        own, name = anchor["path"], encode(Wanted.of(anchor).own_name)
        if own in self._files and self._has_stayed(anchor):
            return [own]
        if own not in self._files and (moved := self._moved_file(anchor, paths)):
            return [moved]
        paths = nearest_first(own, [path for path in paths if may_move(own, path)])
        mentioning = [path for path in paths[_NEAREST_FILES:_MOST_FILES] if name in self._source(path)]
        return paths[:_NEAREST_FILES] + mentioning[:_NEAREST_FILES]

    def _moved_file(self, anchor: Anchor, paths: list[str]) -> str:
        """Return a file of the same name that plainly holds the symbol, if it has the same content or folder."""
        own, blob, wanted = anchor["path"], anchor.get("blob"), Wanted.of(anchor)
        ending = "/" + own.rpartition("/")[2]
        path = likeliest_file(own, blob, {path: self._files[path] for path in paths if path.endswith(ending)})
        if not path or not wanted.hash or not (self._files[path] == blob or shared_folders(own, path)):
            return ""

        def holds() -> bool:
            return recognise(wanted, self._versions.today(path)) is not None

        try:
            return path if self._versions.remember(path, ("holds", wanted, self._files[path]), holds) else ""
        except Absent:
            return ""

    def _read_source(self, path: str) -> bytes:
        on_disk = read_file(self._versions.tree.git.root, path)
        return on_disk or b"".join(each.source for each in self._versions.of_today([path]))

    def _supertypes(self, anchor: Anchor) -> tuple[str, ...]:
        """Return what the class that held the symbol extends today, if that class is still in its file."""
        path, container = anchor["path"], Wanted.of(anchor).name.rpartition(".")[0]

        def look() -> tuple[str, ...]:
            classes = (each for each in self._versions.today(path).shapes if each.name == container)
            return tuple(sorted({name for each in classes for name in supertypes(each)}))

        if not container or path not in self._files:
            return ()
        return self._versions.remember(path, ("supertypes", container, self._files[path]), look)

    def _has_stayed(self, anchor: Anchor) -> bool:
        """Return whether its file has a namesake that is more than a stub. A copy elsewhere may be an old one."""
        wanted, path = Wanted.of(anchor), anchor["path"]
        lines = anchor.get("end_line", 0) - wanted.line + 1

        def look() -> bool:
            sketch = Sketch.parse(wanted.fingerprint)
            return any(
                2 * len(shape.lines) > lines or sketch.likeness(shape.features) > weights.STAYED_BODY
                for shape in namesakes(wanted, self._versions.today(path))
                if has_body(shape) and not sketch.rules_out(shape.label(wanted.hash))
            )

        return self._versions.remember(path, ("stayed", wanted, lines, self._files[path]), look)

    def _scores(
        self, anchor: Anchor, parents: tuple[str, ...], path: str
    ) -> tuple[bool, list[tuple[tuple[object, ...], float]]]:
        """Return whether the file defines the name, and the symbols in it that are worth a thought."""
        wanted, version = Wanted.of(anchor), self._versions.today(path)
        sketch, own = Sketch.parse(wanted.fingerprint), anchor["path"]
        if sketch.rules_out(path) or (path != own and version.is_machine_made):
            return False, []
        may_be_own_file = path == own or own not in self._files
        scores = {
            shape: self._score(anchor, wanted, sketch, shape, parents)
            for shape in version.shapes
            if may_become(anchor["kind"], shape.kind)
            and not (may_be_own_file and sketch.rules_out(shape.label(wanted.hash)))
        }
        namesake = next(iter(namesakes(wanted, version)), None) if path == own else None
        holders = (each for each in scores if each.hash == wanted.hash and each.name != wanted.name)
        if namesake in scores and any(_name_was_in_use(sketch, each) for each in holders):  # Names were swapped.
            del scores[namesake]
        if namesake in scores and (
            namesake.params == wanted.params or sketch.likeness(namesake.features) > weights.NAMESAKE_LEAST_BODY
        ):
            scores[namesake] = max(scores[namesake], weights.NAMESAKE_SCORE)
        defines = any(last_part(shape.name) == wanted.own_name for shape in version.shapes)
        least = weights.SEARCH_SYMBOL_BAR - weights.SEARCH_RARE_NAME
        return defines, [
            (tuple(each.spot), score) for each, score in scores.items() if score >= least or each is namesake
        ]

    def _score(self, anchor: Anchor, wanted: Wanted, sketch: Sketch, shape: Shape, parents: tuple[str, ...]) -> float:
        own, path = anchor["path"], shape.version.path
        body = 1.0 if shape.hash == wanted.hash else weights.SEARCH_EDITED_BODY * sketch.likeness(shape.features)
        (container, _, name), (new_container, _, new_name) = wanted.name.rpartition("."), shape.name.rpartition(".")
        may_be_renamed = own not in self._files and not sketch.rules_out(f"{path} named")
        elsewhere = weights.PLACE_IF_FILE_RENAMED if may_be_renamed else weights.PLACE_IN_OTHER_FILE
        place = 1.0 if path == own else path_likeness(own, path) * elsewhere
        least = weights.SEARCH_LEAST_BODY - weights.PLACE_ALLOWANCE * place
        kin = (
            name == new_name
            and shape.parent
            and has_body(shape)
            and (last_part(new_container) in parents or last_part(container) in supertypes(shape.parent))
        )
        if body < (least - weights.NAME_ALLOWANCE if name == new_name else least):
            return 0.0
        if shape.name != wanted.name and not kin and unrelated_to_sketch(sketch, shape):
            return 0.0
        if (change := SubjectChange.between(name, sketch, shape)) and not change.prevails_around(shape):
            return 0.0
        trust = min(1.0, weights.SEARCH_SHORT_TRUST + len(sketch.samples) / weights.SAMPLES_PER_TRUST)
        score = body * trust + weights.SEARCH_NAME * name_likeness(name, new_name)
        score += place * (weights.SEARCH_PLACE + weights.SEARCH_CONTAINER * name_likeness(container, new_container))
        score += weights.SEARCH_SURROUNDINGS * overlap(sketch.surroundings, shape.surroundings)
        if kin and body >= weights.MERGED_BODY:
            score += weights.SEARCH_KIN
        if shape.params and shape.params == wanted.params:
            score += weights.SEARCH_PARAMETERS
        return score + weights.SEARCH_SAME_TOKENS if body == 1 and sketch.is_sample else score


def _name_was_in_use(sketch: Sketch, shape: Shape) -> bool:
    """Return whether a look-alike or a neighbour had this symbol's name when the fingerprint was taken."""
    as_neighbour = codes(f"{side}{shape.body.own_name}" for side in "<>")
    return sketch.rules_out(shape.label(None)) or not sketch.surroundings.isdisjoint(as_neighbour)
