"""What became of a key that lost its name. Values are short and often equal, so a value alone proves little."""

import re
from functools import cache, cached_property
from posixpath import dirname

from sidegraph.anchors import weights
from sidegraph.anchors.history import Step
from sidegraph.anchors.likeness import last_part, leaders, name_likeness, nearest_first, overlap, path_likeness, stem
from sidegraph.anchors.recognise import Wanted, recognise, unnumbered_key
from sidegraph.anchors.sketch import Sketch
from sidegraph.anchors.steps import SymbolSteps
from sidegraph.anchors.symbols import FileVersion, Occurrence, Shape, Successors
from sidegraph.anchors.versions import Versions
from sidegraph.graph.keys import format_of
from sidegraph.model.anchor import Anchor

_ALIKE, _ALIKE_IF_NAMED, _MARGIN = 0.5, 0.3, 0.05
_NAME, _PLACE = 0.3, 0.1  # What these add to the likeness of two values.
_MOST_FILES = 40
_COMMONPLACE = r"""(?i)="(?:true|false|null|0|1|\{\}|\[\]|\\"(?:yes|no|on|off|\*|[~^>=v]*\d+\.[\d.x]+|)\\")"|"""


class KeySteps(SymbolSteps):
    def _successors(self, step: Step, spot: Occurrence) -> Successors:
        changes, at = self._history.changes(step), self._versions.at
        paths = nearest_first(spot.path, (path for path in changes if format_of(path) and changes[path][1]))
        old = self._versions.shape(spot)
        others = [(at(path, changes[path][0]), at(path, changes[path][1])) for path in paths[:_MOST_FILES]]
        return _judged(_Change(old.version, others).successors(old), Wanted.like(old))


def _judged(found: list[Shape], old: Wanted) -> Successors:
    """Return keys as successors. One that keeps its own name is no guess, whatever became of its containers."""
    renamed = (new for new in found if last_part(unnumbered_key(new.name)) != last_part(unnumbered_key(old.name)))
    guessed = any(new.is_guess_for(old.name, old.hash) for new in renamed)
    return Successors([new.spot for new in found], sure=False, guessed=guessed)


class _Change:
    """One file before a change, and the files that the change left, each with its earlier version."""

    def __init__(self, before: FileVersion, files: list[tuple[FileVersion, FileVersion]]) -> None:
        self._before, self._files = before, files
        self.successors = cache(self._successors)

    def _successors(self, old: Shape) -> list[Shape]:
        if old.parent:
            parents = self.successors(old.parent)
            members = _members(parents[0].version, parents[0]) if len(parents) == 1 else []
        else:
            members = _members(self._after, None) if self._after else []
        return _among_members(old, members) or self._elsewhere(old)

    @cached_property
    def _after(self) -> FileVersion | None:
        """Return the file's next version, under a new path if it has none at its own."""
        for _, new in self._files:
            if new.path == self._before.path:
                return new
        added = {new: overlap(_values(self._before), _values(new)) for old, new in self._files if not old.blob}
        scores = {
            new: alike + _NAME * path_likeness(self._before.path, new.path)
            for new, alike in added.items()
            if alike >= _ALIKE
        }
        best = leaders(scores, _MARGIN)
        return best[0] if len(best) == 1 else None

    @cached_property
    def _arrivals(self) -> list[Shape]:
        """Return the keys with a name that their file did not have."""
        found = []
        for old, new in self._files:
            names = {shape.name for shape in old.shapes}
            found += [shape for shape in new.shapes if shape.name not in names]
        return found

    def _elsewhere(self, old: Shape) -> list[Shape]:
        scores = {}
        is_repeated = len(old.tokens) == 1 and sum(each.body.text == old.body.text for each in old.version.shapes) > 1
        is_telling = old.is_telling and not is_repeated
        for new in self._arrivals:
            is_named = new.body.own_name == old.body.own_name and not _is_numbered(old)
            if not is_telling:
                fits = is_named and new.hash == old.hash and self._has_company(old, new)
            else:
                fits = new.hash == old.hash or (is_named and len(old.tokens) > 1 and _likeness(old, new) >= _ALIKE)
            if fits and not self._is_taken(old, new):
                scores[new] = _likeness(old, new) + _NAME * name_likeness(old.name, new.name)
        return leaders(scores, _MARGIN)

    def _has_company(self, old: Shape, new: Shape) -> bool:
        """Tell whether more than its name and a short value speak for a key's move."""
        is_in_an_item = old.parent and _is_item(old.parent)  # Items of all lists have the same few keys.
        if self._after and (old.name == new.name or not (_is_commonplace(old) or is_in_an_item)):
            return True
        beside = [{(each.body.own_name, each.hash) for each in _members(key.version, key.parent)} for key in (old, new)]
        is_top = not old.parent or not new.parent
        return overlap(*beside) >= _ALIKE and (is_top or len(beside[0]) > 1)

    def _is_taken(self, old: Shape, new: Shape) -> bool:
        """Tell whether a key came along with a container that another one became, as when that was renamed."""
        if not new.parent:
            return False
        twins = (each for each in self._before.shapes if each.body.own_name == new.body.own_name and each is not old)
        theirs = (each.parent for each in twins if each.hash == new.hash and each.parent)
        return any(parent.hash == new.parent.hash and parent is not old.parent for parent in theirs)


def _among_members(old: Shape, members: list[Shape]) -> list[Shape]:
    """Return what a key became among the members of what its container became."""
    olds = _members(old.version, old.parent)
    kept = {each.body.own_name for each in olds if not _is_numbered(each)} & {each.body.own_name for each in members}
    if old.body.own_name in kept:
        return [each for each in members if each.body.own_name == old.body.own_name]
    rivals = [each for each in olds if each.body.own_name not in kept]
    news = [each for each in members if each.body.own_name not in kept]
    places = {each: at for row in (olds, members) for at, each in enumerate(row)}

    def score(one: Shape, new: Shape) -> float:
        alike, named = _likeness(one, new), name_likeness(_name(one), _name(new))
        in_place = places[one] == places[new]
        if _is_item(one) and _is_item(new):
            fits = alike >= _ALIKE_IF_NAMED or (in_place and len(olds) == len(members) and _same_keys(one, new))
        elif one.is_telling:
            fits = alike >= (_ALIKE_IF_NAMED if named else _ALIKE) and (alike == 1 or len(one.tokens) > 1)
        else:
            fits = alike == 1 and (named >= _ALIKE_IF_NAMED if _is_commonplace(one) else bool(named) or in_place)
        return alike + _NAME * named + _PLACE * in_place if fits else 0

    scores = {new: mine for new in news if (mine := score(old, new))}
    return [new for new in leaders(scores, _MARGIN) if all(score(rival, new) <= scores[new] for rival in rivals)]


def search_key(versions: Versions, anchor: Anchor, paths: list[str]) -> Successors:
    """Return where a key is today by its anchor alone. In another file it must be unchanged, and have no copy."""
    wanted, own, files = Wanted.of(anchor), anchor["path"], versions.tree.files
    sketch = Sketch.parse(wanted.fingerprint)
    if own in files and (found := _search_file(wanted, sketch, versions.today(own))):
        return _judged(found, wanted)
    others = nearest_first(own, (path for path in paths if format_of(path) and path != own))[:_MOST_FILES]
    copies = []
    for version in versions.of_today(path for path in others if not sketch.rules_out(path)):
        if own not in files and version.blob == anchor.get("blob") and (same := recognise(wanted, version)):
            return _judged([same], wanted)
        if dirname(version.path) != dirname(own):  # An anchor knows of edited copies only in its own folder.
            continue
        for shape in (each for each in version.shapes if each.hash == wanted.hash):
            is_named = shape.name == wanted.name
            if len(shape.tokens) > 1 and shape.is_telling:
                fits = is_named or own not in files or wanted.name.endswith(f".{shape.body.own_name}")
            else:
                has_moved = own not in files and stem(own) == stem(version.path)
                fits = is_named and has_moved and shape.surroundings == sketch.surroundings
            if fits:
                copies.append(shape)
    return _judged(copies if len(copies) == 1 else [], wanted)


def _search_file(wanted: Wanted, sketch: Sketch, version: FileVersion) -> list[Shape]:
    """Return the keys of its own file that are most like an anchor, and that were not there when it was made."""
    likeness = {each: 1.0 if each.hash == wanted.hash else sketch.likeness(each.features) for each in version.shapes}
    similar = {shape: alike for shape, alike in likeness.items() if alike >= _ALIKE}
    # An anchor remembers only a few lookalikes, so among more of them any may be an old one.
    crowd = max(sorted(similar.values())[: -weights.LOOKALIKES], default=0)
    scores = {}
    for shape, alike in similar.items():
        is_named = unnumbered_key(shape.name) == unnumbered_key(wanted.name)
        if not is_named and (alike <= crowd or sketch.rules_out(shape.label(wanted.hash))):
            continue
        beside = overlap(sketch.surroundings, shape.surroundings)
        if len(shape.tokens) > 1 or shape.is_telling:
            fits = is_named or alike == 1 or bool(beside)
        else:
            fits = alike == 1 and beside == 1 and (is_named or not _is_commonplace(shape))
        if fits:
            scores[shape] = alike + _NAME * name_likeness(wanted.name, shape.name) + _PLACE * beside
    return leaders(scores, _MARGIN)


def _members(version: FileVersion, parent: Shape | None) -> list[Shape]:
    return [shape for shape in version.shapes if shape.parent is parent]


def _values(version: FileVersion) -> set[tuple[str, str]]:
    return {(shape.body.own_name, line) for shape in _members(version, None) for line in shape.tokens}


def _likeness(old: Shape, new: Shape) -> float:
    return 1.0 if old.hash == new.hash else min(overlap(old.features, new.features), 1 - 2 * _MARGIN)


def _same_keys(old: Shape, new: Shape) -> bool:
    return {line.partition("=")[0] for line in old.tokens} == {line.partition("=")[0] for line in new.tokens}


def _name(shape: Shape) -> str:
    """Return the words by which a key is known. A number in a list says nothing."""
    return shape.body.own_name.partition("=")[2] if _is_item(shape) else shape.body.own_name


def _is_item(shape: Shape) -> bool:
    return shape.body.own_name.startswith("[")


def _is_numbered(shape: Shape) -> bool:
    return unnumbered_key(shape.body.own_name) != shape.body.own_name


def _is_commonplace(shape: Shape) -> bool:
    return bool(re.fullmatch(_COMMONPLACE, shape.body.text))
