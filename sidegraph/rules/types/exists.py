"""`exists`: a file, a folder or a symbol must be there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sidegraph.errors import NotFound
from sidegraph.index import targets
from sidegraph.model.anchor import LIVE
from sidegraph.model.rules import Rule
from sidegraph.model.text import inline
from sidegraph.rules.findings import Finding, Judgement, Key, Verdict
from sidegraph.rules.rule_type import Before, RuleType, Version, Watched, name_now

if TYPE_CHECKING:
    from sidegraph.index.reader import Index
    from sidegraph.rules.code import Codebase


class Fields(Rule):
    target: str


class Exists(RuleType):
    rule: Fields
    example = '"target": "shop/pay.py::refund"'
    path_fields = ("target",)
    broken = "missing"

    def claim(self) -> str:
        return f"{self.rule['target']} must exist"

    def judge(self, code: Codebase, watched: Watched, tolerated: set[Key]) -> Judgement:
        verdict, place = _locate(code, self.rule["target"], watched)
        lead = {"holds": "It is there", "missing": "It is required", "unprovable": "It cannot be told"}[verdict]
        return Judgement(verdict, f"{lead}, but {place.why}." if place.why else f"{lead}.", [place])

    def introduced(self, code: Codebase, watched: Watched, before: Before) -> Iterator[Finding]:
        target = self.rule["target"]
        homes = [targets.split(target)[:2]]
        if followed := watched.get(target):
            homes += [(each["path"], each["symbol"] or "") for each in (followed, *followed["trail"])]
        if any(_held(path, old, *home) for home in homes for path, old in before.items() if old):
            verdict, place = _locate(code, target, watched)
            if verdict == "missing":
                yield place

    def hints(self, code: Codebase, verdict: Verdict) -> Iterator[str]:
        if verdict == "missing":
            try:
                targets.exact(code.index, self.rule["target"])
            except NotFound as error:
                yield str(error)

    def pinned(self, index: Index, earlier: Sequence[str]) -> tuple[Fields, dict[str, targets.Target]]:
        name = name_now(index, self.rule["target"], earlier)
        try:
            target = targets.exact(index, name)[0]
        except NotFound:
            if not (coming := _to_come(index, name)):
                raise
            return self.rule | {"target": coming}, {}
        if not (target.anchor_kind.is_path and target.path) or (target.line and not target.symbol):
            raise NotFound(f"The rule's target must be a file, a folder or a symbol, and {inline(name, 80)} is none.")
        name = f"{target.path}::{target.symbol}" if target.symbol else str(target)
        return self.rule | {"target": name}, {name: target}


TYPE = Exists


def _locate(code: Codebase, target: str, watched: Watched) -> tuple[Verdict, Finding]:
    """Return the verdict, and where the target is or was."""
    path, name, _ = targets.split(target)
    path, followed = path.rstrip("/"), watched.get(target)
    if name:
        for symbol in code.index.graph.symbols(path):
            if symbol.name == name:
                return "holds", Finding(path, symbol.line, target)
    elif any(each == path or each.startswith(f"{path}/") for each in code.index.tree.files):
        return "holds", Finding(path, 1, target)
    file = code.files.get(followed["path"] if followed else path)
    if name and file and (file.broken or file.skipped):
        return "unprovable", Finding(file.path, 1, target, why="it could not be parsed")
    if followed and followed["state"] in LIVE and not followed.get("guessed"):
        now = targets.label(followed["path"], followed["symbol"], followed["kind"])
        return "holds", Finding(
            followed["path"], followed["line"] or 1, now, why=f"it is now {now}" if now != target else ""
        )
    if followed and followed["state"] != "lost":
        places = followed["candidates"] or [followed]
        options = " or ".join(targets.label(each["path"], each["symbol"]) for each in places)
        return "unprovable", Finding(path, 1, target, why=f"{target} may now be {options}")
    last = file.path if file else path
    return "missing", Finding(last, 1, target, why=f"{target} is not there")


def _held(path: str, version: Version, home: str, symbol: str | None) -> bool:
    """Tell whether this version of a file had the symbol, or was at or below `home`."""
    if symbol:
        return path == home and symbol in version.symbols
    return f"{path}/".startswith(f"{home.rstrip('/')}/")


def _to_come(index: Index, target: str) -> str:
    """Return the name of a target that is not there yet, if it at least says where it will be."""
    path, name, line = targets.split(target.strip())
    inside = target.isprintable() and index.workspace.relative(path)
    if not inside or line is not None or not set("./") & set(path) or set("*?:") & set(inside):
        return ""
    return f"{inside}::{name}" if name else inside
