"""The imports that one rule sees, and what keeps it from seeing them all."""

from collections.abc import Iterator
from typing import NamedTuple

from sidegraph.model.records import Json
from sidegraph.rules import zones
from sidegraph.rules.code import PACKAGE, Code, Hop
from sidegraph.rules.wording import extensions

Key = tuple[str, str]
"""An import without its line: from a file, to a file or a package."""

_UNSURE = {"dynamic": "an import is made at run time", "unresolved": "an import leads to no file"}


class Finding(NamedTuple):
    path: str
    line: int
    to: str
    chain: tuple[Hop, ...] = ()
    keys: frozenset[Key] = frozenset()
    """The imports that make it a violation. It is frozen if all of them are."""
    why: str = ""
    """Set unless the chain says it all."""

    def json(self) -> Json:
        chain = [{"path": hop.path, "line": hop.line, "to": hop.to} for hop in self.chain]
        return {"path": self.path, "line": self.line, "to": self.to, "chain": chain, "why": self.why}


class Sight:
    def __init__(self, code: Code, rule: Json, *, guessing: bool = False) -> None:
        """With `guessing`, an import counts even if its target is only likely."""
        self.code = code
        self.rule = rule
        self.unsure: list[Hop] = []
        self.seen: dict[str, list[Hop]] = {}
        self._guessing = guessing
        self._extensions = extensions(rule)
        self._ignored = [(code.zone_of(each["from"]), code.zone_of(each["to"])) for each in rule.get("ignore", ())]
        self._ignores = bool(self._ignored or rule.get("ignore_type_only"))
        self._packages = any(zone.startswith(PACKAGE) for zone in zones.named(rule))

    def imports(self, path: str) -> list[Hop]:
        if path not in self.seen:
            if not path.endswith(self._extensions):
                return []
            hops, unsure = self.code.by_certainty(path, packages=self._packages)
            if unsure:
                unsure = self._heeded(path, unsure)
                unsure = [hop for hop in unsure if hop.kind != "dynamic" or not self.rule.get("ignore_dynamic")]
                self.unsure += unsure
            if self._ignores:
                hops = self._heeded(path, hops)
            self.seen[path] = hops + [hop for hop in unsure if hop.to] if self._guessing else hops
        return self.seen[path]

    def blind_spots(self) -> Iterator[Finding]:
        """In the files that were looked at."""
        for file in filter(None, map(self.code.files.get, self.seen)):
            if file.skipped:
                yield Finding(file.path, 1, "", why=f"it was not parsed, being {file.skipped}")
            elif file.broken and file.language not in ("c", "cpp"):  # Macros confuse the parser, but hide no include.
                yield Finding(file.path, 1, "", why="it has syntax errors")
            elif file.partial:
                yield Finding(file.path, 1, "", why=file.partial)
        yield from (Finding(hop.path, hop.line, "", why=_UNSURE[hop.kind]) for hop in self.unsure if not hop.to)

    def _heeded(self, path: str, hops: list[Hop]) -> list[Hop]:
        for source, target in self._ignored:
            if source(path):
                hops = [hop for hop in hops if not target(hop.to)]
        return [hop for hop in hops if not hop.type_only] if self.rule.get("ignore_type_only") else hops
