"""The code as rules see it: files, the imports between them, and zones. Each part is read when it is first needed."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from sidegraph.index.core import Index
from sidegraph.index.graph import File
from sidegraph.model import globs
from sidegraph.model.records import Json

PACKAGE = "package:"
DOMAIN = "domain:"
COMPONENTS = (".vue", ".svelte", ".astro")


class Hop(NamedTuple):
    """One import."""

    path: str
    line: int
    to: str
    """A file, `package:name`, or empty if it is not known."""
    type_only: bool = False
    kind: str = "resolved"
    """Or `guessed`, `unresolved` or `dynamic`. An import of an outside package is `resolved`."""


class Code:
    def __init__(
        self, index: Index, beside: Iterable[Json] = (), rewired: Mapping[str, list[Hop]] | None = None
    ) -> None:
        """`beside` are records whose domains count as if accepted. `rewired` replaces some files' imports."""
        self.index = index
        self.beside = list(beside)
        self._imports = dict(rewired or {})
        self._split: dict[str, tuple[list[Hop], list[Hop]]] = {}
        self._members: dict[tuple[str, ...], list[str]] = {}
        self._zones: dict[tuple[str, ...], Callable[[str], str]] = {}

    @cached_property
    def files(self) -> dict[str, File]:
        """Those that can import."""
        return {file.path: file for file in self.index.graph.files() if file.language != "markdown"}

    @cached_property
    def components(self) -> list[str]:
        """Files that import as JavaScript does, and that the graph does not read."""
        return [path for path in self.index.tree.files if path.endswith(COMPONENTS) and path not in self.files]

    def imports(self, path: str) -> list[Hop]:
        if path not in self._imports:
            self.load([path])
        return self._imports[path]

    def load(self, paths: Iterable[str]) -> None:
        """Read the imports of many files in one query."""
        new: dict[str, list[Hop]] = {path: [] for path in paths if path not in self._imports}
        for path, to, line, type_only, kind, module in self.index.graph.imports_of(list(new)) if new else ():
            if kind == "package":
                to, kind = PACKAGE + (module if module != to and _continues(module, to) else to), "resolved"
            new[path].append(Hop(path, line, to, bool(type_only), kind))
        self._imports |= new

    def by_certainty(self, path: str, *, packages: bool) -> tuple[list[Hop], list[Hop]]:
        """Its resolved imports, with or without those of packages, and the rest."""
        if packages or path not in self._split:
            hops = [] if path.startswith(PACKAGE) else self.imports(path)
            sure = [hop for hop in hops if hop.kind == "resolved"]
            unsure = [hop for hop in hops if hop.kind != "resolved"] if len(sure) < len(hops) else []
            if packages:
                return sure, unsure
            self._split[path] = [hop for hop in sure if not hop.to.startswith(PACKAGE)], unsure
        return self._split[path]

    def zone_of(self, zones: Sequence[str]) -> Callable[[str], str]:
        """It gives the narrowest of the zones that holds a file or a package, or nothing."""
        key = tuple(zones)
        if key not in self._zones:
            self._zones[key] = cache(self._matcher(zones))
        return self._zones[key]

    def members(self, zones: Sequence[str]) -> list[str]:
        key = tuple(zones)
        if key not in self._members:
            starts = _outermost([globs.stem(pattern) for zone in included(zones) for pattern in self._patterns(zone)])
            inside = self.zone_of(zones)
            self._members[key] = [path for start in starts for path in filter(inside, self._starting(start))]
        return self._members[key]

    def _matcher(self, zones: Sequence[str]) -> Callable[[str], str]:
        patterns = [
            (zone.startswith("!"), globs.stem(pattern), pattern, zone)
            for zone in zones
            for pattern in self._patterns(zone.removeprefix("!"))
        ]
        patterns.sort(key=lambda each: (not each[0], -len(each[1])))

        def match(node: str) -> str:
            for excluded, start, pattern, zone in patterns:
                if node.startswith(start) and _matches(pattern, node):
                    return "" if excluded else zone
            return ""

        return match

    def _patterns(self, zone: str) -> Sequence[str]:
        return self._domains.get(zone.removeprefix(DOMAIN), ()) if zone.startswith(DOMAIN) else [zone]

    def _starting(self, start: str) -> list[str]:
        return self._paths[bisect_left(self._paths, start) : bisect_left(self._paths, start + "\U0010ffff")]

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def _domains(self) -> dict[str, Sequence[str]]:
        from sidegraph.index.domains import domains

        coming = {
            record["slug"]: [*record.get("paths", ()), *(anchor["path"] for anchor in record.get("anchors", ()))]
            for record in self.beside
            if record["kind"] == "domain"
        }
        return coming | {slug: domain.patterns for slug, domain in domains(self.index, agents=False).items()}


def included(zones: Iterable[str]) -> list[str]:
    return [zone for zone in zones if not zone.startswith("!")]


def alone(zone: str, zones: Iterable[str]) -> list[str]:
    """One zone of a list, with that list's exclusions."""
    return [zone, *(other for other in zones if other.startswith("!"))]


def part_of(zone: str, path: str) -> str:
    """A zone that ends in `/*` stands for each file and folder that it matches. Any other is one part."""
    if not has_parts(zone):
        return zone
    pieces = path.split("/")
    starts = ("/".join(pieces[:end]) for end in range(globs.stem(zone).count("/") + 1, len(pieces) + 1))
    return next((start for start in starts if start != globs.stem(zone) and globs.matches(zone, start)), path)


def has_parts(zone: str) -> bool:
    return f"/{zone}".removesuffix("/**").rstrip("/").endswith("/*")


def _matches(pattern: str, node: str) -> bool:
    if pattern.startswith(PACKAGE):
        return _continues(node, pattern)
    return not node.startswith(PACKAGE) and globs.matches(pattern, node)


def _continues(name: str, start: str) -> bool:
    return name.startswith(start) and name[len(start) : len(start) + 1] in ("", ".", "/", "\\")


def _outermost(starts: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for start in sorted(starts):
        if not kept or not start.startswith(kept[-1]):
            kept.append(start)
    return kept
