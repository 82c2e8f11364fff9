"""Write down what is needed to find a folder, a file or a symbol again."""

from sidegraph.anchors import METHOD
from sidegraph.anchors.files import folder_features
from sidegraph.anchors.sketch import Sketch
from sidegraph.anchors.versions import Absent, Shape, Spot, Versions
from sidegraph.cache import Cache
from sidegraph.errors import NotFound
from sidegraph.graph.facts import Symbol
from sidegraph.model.anchor import Anchor
from sidegraph.worktree import Tree


def capture(tree: Tree, path: str, symbol: Symbol | None, cache: Cache) -> Anchor:
    if path not in tree.files:
        fingerprint = Sketch.of(folder_features(tree, path)).format()
        return Anchor(kind="folder", path=path, commit=tree.head, fingerprint=fingerprint, method=METHOD)
    anchor = Anchor(kind="file", path=path, blob=tree.files[path], commit=tree.head, method=METHOD)
    with Versions(tree, cache) as versions:
        try:
            version = versions.today(path)
            if symbol:
                spot = Spot(path, version.blob, symbol.name, symbol.params, symbol.line)
                anchor |= _of_symbol(versions.shape(spot))
        except Absent:
            if symbol:
                raise NotFound(f"{path} no longer holds {symbol.name}, or cannot be read. Try again.") from None
            return anchor
        if not symbol and version.readable:
            anchor["hash"], anchor["fingerprint"] = version.hash, Sketch.of(version.features).format()
        if path in tree.dirty:  # Git may never get this version, and `changes` needs it.
            cache.put(f"source {version.blob}", version.source)
    return anchor


def _of_symbol(shape: Shape) -> Anchor:
    sketch, symbol = Sketch.of(shape.features), shape.body.symbol
    others = [each for each in shape.version.shapes if each.signature != shape.signature]
    others.sort(key=lambda each: -sketch.likeness(each.features))
    return Anchor(
        kind=shape.kind,
        path=shape.version.path,
        symbol=shape.name,
        params=shape.params,
        line=symbol.line,
        end_line=symbol.end_line,
        hash=shape.hash,
        fingerprint=Sketch.of(shape.features, (each.signature for each in others)).format(),
    )
