"""The code that answers quote: an anchor's first lines, and its diff. In a public answer, secrets are masked."""

from collections.abc import Callable

from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model.anchor import LIVE, Resolution, ResolvedAnchor


def changes(index: Index, anchor: ResolvedAnchor) -> str:
    """Return the diff of a drifted anchor."""
    from sidegraph.index import resolving

    if anchor["state"] != "drifted":
        return ""
    baselines = index.anchors.stored(anchor).baselines
    resolution = Resolution("found", anchor["path"], anchor["symbol"], anchor["line"], anchor["end_line"])
    return resolving.changes(index.tree, baselines[0], resolution, index.cache, mask(index))


def excerpt(index: Index, anchor: ResolvedAnchor, most: int = 30) -> str:
    """Return the first lines of the code that an anchor is on."""
    return code_at(index, Target.of(anchor), most) if anchor["state"] in LIVE else ""


def code_at(index: Index, target: Target, most: int) -> str:
    """Return the first lines of a target, or nothing if it does not lie in one file."""
    if not target.anchor_kind.in_file:
        return ""
    lines = mask(index)(index.tree.read(target.path) or b"").decode(errors="replace").split("\n")
    span = lines[(target.line or 1) - 1 : target.end_line]
    return "\n".join([line[:300].rstrip() for line in span[:most]] + (["…"] if len(span) > most else []))


def mask(index: Index) -> Callable[[bytes], bytes]:
    """Return what a whole file passes through before any of it is shown."""
    if not index.is_public:
        return bytes
    from sidegraph.index.masking import masked_file

    return masked_file
