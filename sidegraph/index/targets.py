"""What a target names. Each kind of anchor parses its own. A read may guess, and says so. A write never does."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.errors import NotFound
from sidegraph.index.anchors import Placed
from sidegraph.index.kind_registry import kind_of, kinds
from sidegraph.index.reader import Index
from sidegraph.model.anchor import LIVE, Candidate, Name, ResolvedAnchor
from sidegraph.model.terms import OPEN
from sidegraph.model.text import inline, some_of

if TYPE_CHECKING:
    from sidegraph.graph.facts import Symbol
    from sidegraph.index.kind_registry import AnchorKind
    from sidegraph.model.records import Record

MAX_GUESSES = 20
_MAX_LENGTH = 4096


class Target(NamedTuple):
    kind: str
    path: str
    symbol: str | None = None
    line: int | None = None
    end_line: int | None = None
    """On a file, the lines are the part that is being read or edited."""

    @classmethod
    def of(cls, anchor: Placed | ResolvedAnchor) -> "Target":
        """Return the code that an anchor is on."""
        fields = anchor._asdict() if isinstance(anchor, Placed) else anchor
        return cls(kind_of(fields["kind"]).name, fields["path"], fields["symbol"], fields["line"], fields["end_line"])

    @property
    def anchor_kind(self) -> "AnchorKind":
        return kind_of(self.kind)

    @property
    def stored_path(self) -> str:
        """The path without its kind's prefix, such as a domain's slug."""
        return self.path.removeprefix(self.anchor_kind.prefix)

    def __str__(self) -> str:
        return self.anchor_kind.label(self)


class Parts(NamedTuple):
    path: str
    name: str = ""
    line: int | None = None


def label(path: str, symbol: str | None, kind: str = "") -> str:
    """Spell a place as a target."""
    return str(Target(kind, path, symbol))


def recorded_label(anchor: ResolvedAnchor) -> str:
    """Spell the place that was last written down for an anchor as a target."""
    recorded = anchor["recorded"]
    return str(Target(anchor["kind"], recorded["path"], recorded["symbol"], *anchor.get("recorded_lines", ())))


def candidate_label(candidate: Candidate) -> str:
    """Spell one of the places that an ambiguous anchor may be on as a target."""
    if lines := candidate.get("lines"):
        return str(Target("lines", candidate["path"], None, *lines))
    return label(candidate["path"], candidate["symbol"])


def anchor_label(anchor: ResolvedAnchor) -> str:
    """Name an anchor of an answer as a target. One that was not found goes by the last name that its code had."""
    if anchor["state"] not in LIVE and "recorded_lines" in anchor:
        return recorded_label(anchor)
    named: Name = anchor
    if anchor["state"] not in LIVE and anchor["trail"]:
        last = anchor["trail"][-1]
        is_in_a_file = anchor["symbol"] and not last["path"].startswith(anchor["path"] + "/")
        named = anchor if is_in_a_file else last
    return str(Target.of(anchor)._replace(path=named["path"]))


def warnings(index: Index, record: "Record") -> list[str]:
    """Return a sentence on each anchor of a record in force, or of a draft, that covers nothing today."""
    found = map(Target.of, record["anchors"] if record["status"] in OPEN else ())
    return [warning for target in found if (warning := target.anchor_kind.warning(index, target))]


def exact(index: Index, target: str) -> list[Target]:
    """Return what a write names. That is more than one target only for the overloads of one name."""
    found = _resolve(index, _clean(target), writing=True)
    if len({(each.path, each.symbol) for each in found}) > 1:
        raise NotFound(f"{inline(target, 100)} could be {_listed(map(str, found))}. Name one of them.")
    return found


def guess(index: Index, target: str) -> tuple[list[Target], str]:
    """Return what a read names, and a note if that is a guess."""
    text = _clean(target)
    try:
        found = _resolve(index, text, writing=False)
    except NotFound:
        found = _formerly(index, split(text)) or [each for kind in kinds().values() for each in kind.guess(index, text)]
        if not found:
            raise
    else:
        if len({(each.path, each.symbol) for each in found}) == 1:
            return found, ""
    return found[:MAX_GUESSES], f"Guessed that {inline(text, 100)} means {_listed(map(str, found))}."


def split(text: str) -> Parts:
    path, mark, name = text.partition("::")
    if mark:
        return Parts(path, name.replace("::", "."))
    if found := re.fullmatch(r"(.+?)(?::|#L)([0-9]{1,9})(?:[-:]L?[0-9]+)?:?", text):
        return Parts(found[1], line=int(found[2]))
    if found := re.fullmatch(r"(.+?\.\w+)#(.+)", text):
        return Parts(found[1], found[2])
    return Parts(text)


def symbols(index: Index, path: str) -> "tuple[Symbol, ...]":
    index.look_at([path])
    if index.graph.blob(path) == index.files.blob(path):
        return tuple(index.graph.symbols(path))
    from sidegraph.graph.cached import facts_of

    return facts_of(index.tree, path, index.cache).symbols


def innermost(found: "Iterable[Symbol]", line: int) -> "Symbol | None":
    around = [symbol for symbol in found if symbol.line <= line <= symbol.end_line]
    return max(around, key=lambda symbol: (symbol.line, symbol.end_line - symbol.line), default=None)


def _clean(target: str) -> str:
    text = target.strip().strip("`'\"")
    if not text or len(text) > _MAX_LENGTH or re.search("[\0-\x1f\ud800-\udfff]", text):
        raise NotFound(f"{inline(ascii(target), 80)} is no target. Give a path, path:LINE, path::symbol or a name.")
    return text


def _resolve(index: Index, text: str, *, writing: bool) -> list[Target]:
    return next(filter(None, (kind.parse(index, text, writing=writing) for kind in kinds().values())))


def seen_at(index: Index, typed: str) -> tuple[str, str | None]:
    """Return a path from the root, and whether git sees a `file` or a `folder` there."""
    path = index.workspace.relative(typed)
    if path is None:
        raise NotFound(f"{inline(typed, 200)} is outside this work tree, {inline(index.workspace.root)}.")
    index.look_at([path])
    return path, index.files.kind_of(path)


def _formerly(index: Index, parts: Parts) -> list[Target]:
    """Return the anchored code that once had this name, or that had it when it was lost."""
    path = index.workspace.relative(parts.path)
    found = []
    for now, former in index.anchors.formerly(parts.name or parts.path.strip("/")):
        for old in former:
            old_name = old["symbol"] or ""
            in_file = f"/{old['path']}".endswith(f"/{path}") and f".{old_name}".endswith(f".{parts.name or old_name}")
            if in_file or (not parts.name and f".{old_name}".endswith(f".{parts.path}")):
                found.append(Target.of(now))
    return list(dict.fromkeys(found))


def close_matches(text: str, choices: list[str], cutoff: float = 0.6) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(text, set(choices), cutoff=cutoff)


def hint(names: Iterable[str]) -> str:
    return f" Nearest: {listed}." if (listed := _listed(names)) else ""


def _listed(names: Iterable[str]) -> str:
    return some_of(names, 5, 120)
