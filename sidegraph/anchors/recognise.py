"""Whether a symbol plainly still stands in a file under the same name. Anything less plain is left to history."""

from typing import NamedTuple

from sidegraph.anchors import METHOD
from sidegraph.anchors.sketch import Sketch
from sidegraph.anchors.versions import Shape, Version
from sidegraph.model.anchor import Anchor

_PLAINLY_ALIKE = 0.55


class Wanted(NamedTuple):
    name: str
    params: str | None
    line: int
    hash: str | None
    fingerprint: str

    @classmethod
    def of(cls, anchor: Anchor) -> "Wanted":
        known = anchor.get("method") == METHOD
        return cls(
            anchor.get("symbol") or "",
            anchor.get("params", "" if known else None),
            anchor.get("line") or 0,
            anchor.get("hash") if known else None,
            anchor.get("fingerprint", "") if known else "",
        )

    @classmethod
    def like(cls, shape: Shape) -> "Wanted":
        return cls(shape.name, shape.params, shape.body.symbol.line, shape.hash, Sketch.of(shape.features).format())


def recognise(wanted: Wanted, version: Version) -> Shape | None:
    if wanted.name.rpartition(".")[2].isidentifier() and not _may_hold(wanted, version):
        return None
    found = namesakes(wanted, version)
    if not wanted.hash:
        return found[0] if found else None
    if same := [shape for shape in found if shape.hash == wanted.hash]:
        return same[0]
    if not found or found[0].params != wanted.params:
        return None
    shape, sketch = found[0], Sketch.parse(wanted.fingerprint)
    likeness, size = sketch.likeness(shape.features), len(shape.body.text)
    rivals = (each for each in version.shapes if each is not shape and size / 2 < len(each.body.text) < size * 2)
    if likeness < _PLAINLY_ALIKE or any(sketch.likeness(rival.features) > likeness for rival in rivals):
        return None
    return shape


def namesakes(wanted: Wanted, version: Version) -> list[Shape]:
    """Those with the same parameters first, then the nearest."""
    found = [shape for shape in version.shapes if shape.name == wanted.name]
    if not found and wanted.params is None:  # An import may give `take` for `Till.take`.
        found = [shape for shape in version.shapes if shape.name.endswith("." + wanted.name)]
        if len({shape.name for shape in found}) > 1:
            return []
    return sorted(found, key=lambda shape: (shape.params != wanted.params, abs(shape.body.symbol.line - wanted.line)))


def _may_hold(wanted: Wanted, version: Version) -> bool:
    """Far cheaper than a parse."""
    return version.language == "markdown" or wanted.name.rpartition(".")[2].encode() in version.source
