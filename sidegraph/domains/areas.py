"""Areas of the code that could become domains: its larger folders, and import communities where folders say nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from posixpath import basename, dirname
from typing import NamedTuple

from sidegraph.errors import NotFound
from sidegraph.index.domains import domains
from sidegraph.index.product import links, product
from sidegraph.index.reader import Index
from sidegraph.model import globs, paths
from sidegraph.model.records import Draft
from sidegraph.model.text import count, inline

FEWEST, MOST = 5, 25

_SMALLEST, _LARGEST = 0.005, 0.2  # The size of an area, as a share of all lines.
_BULK = 0.6  # A folder with a greater share is no area itself: only its parts are.
_GENERIC = {"src", "lib", "source", "sources", "main", "pkg", "packages", "crates"}  # Such a name says nothing.
_GENERIC |= {"java", "kotlin", "scala", "com", "org"}
_ENTRY = {"__init__", "__main__", "index", "mod", "lib", "main"}


class Area(NamedTuple):
    folder: str
    members: tuple[str, ...]
    """Files and folders in `folder`, the most central first. None at all means the whole folder."""
    parent: str | None
    """The folder of the area around it."""


def suggest(index: Index, slugs: Collection[str] = ()) -> list[Draft]:
    """Return drafts for the areas, or for those of `slugs`, that are mostly outside every domain and not proposed."""
    named = domains(index)
    judged = index.records.find(statuses=["proposed", "rejected"], kinds=["domain"])
    taken = {*named, *(record["slug"] for record in judged)}
    inside = {path: any(each.covers(path) for each in named.values()) for path in product(index.current_graph())}
    kept = [draft for draft in survey(index) if draft["slug"] not in taken and not _is_mostly_named(draft, inside)]
    if unknown := sorted(set(slugs) - {draft["slug"] for draft in kept}):
        raise NotFound(f"No suggested area is named {inline(unknown[0], 80)}. `sidegraph domains suggest` lists them.")
    kept = [draft for draft in kept if not slugs or draft["slug"] in slugs]
    parents = {*named, *(draft["slug"] for draft in kept)}
    return [draft | {"parent": draft["parent"] if draft["parent"] in parents else None} for draft in kept]


def survey(index: Index) -> list[Draft]:
    """Return every area as a domain's draft, parents first. They depend only on the work tree."""
    graph = index.current_graph()
    files = product(graph)
    lines = {path: max(file.lines, 1) for path, file in files.items()}
    return _Folders(lines, sorted(links(graph, files))).drafts() if lines else []


class _Folders:
    def __init__(self, lines: dict[str, int], imports: list[tuple[str, str]]) -> None:
        self._links = imports
        self._lines: Counter[str] = Counter()
        self._files: Counter[str] = Counter()
        self._children: dict[str, dict[str, None]] = defaultdict(dict)
        for path, size in lines.items():
            for place in (path, *paths.ancestors(path)):
                self._children[dirname(place)][place] = None
            for place in (path, *paths.ancestors(path), ""):
                self._lines[place] += size
                self._files[place] += 1
        self._total = self._lines[""]

    def drafts(self) -> list[Draft]:
        smallest, largest = self._total * _SMALLEST, self._total * _LARGEST
        areas = list(self._split("", None, smallest, largest))
        while len(areas) < FEWEST and largest > 2 * smallest:
            largest /= 2
            areas = list(self._split("", None, smallest, largest))
        while len(areas) > MOST:
            smallest *= 1.15
            areas = list(self._split("", None, smallest, largest))
        names = _unique([self._names(area) for area in areas])
        slugs = _slugs(names)
        by_folder = {area.folder: slug for area, slug in zip(areas, slugs, strict=True) if not area.members}
        return [
            {
                "kind": "domain",
                "slug": slug,
                "title": name,
                "summary": self._summary(area),
                "parent": None if area.parent is None else by_folder[area.parent],
                "paths": self._patterns(area),
            }
            for area, name, slug in zip(areas, names, slugs, strict=True)
        ]

    def _split(self, folder: str, parent: str | None, smallest: float, largest: float) -> Iterator[Area]:
        inner = self._inside(folder)
        is_bulk = self._lines[folder] > self._total * _BULK or (basename(folder) in _GENERIC and not dirname(folder))
        bar = smallest if is_bulk else 1.5 * smallest
        large = [child for child in self._children[inner] if self._files[child] > 1 and self._lines[child] >= bar]
        large = sorted(sorted(large, key=lambda child: -self._lines[child])[: MOST - 1])
        rest = [child for child in self._children[inner] if child not in large]
        if not is_bulk:
            yield Area(folder, (), parent)
            if self._lines[folder] <= largest or len(large) < 2:
                return
            parent = folder
        for child in large:
            yield from self._split(child, parent, smallest, largest)
        if is_bulk:
            groups = self._communities(inner, rest, largest)
            yield from (Area(inner, group, parent) for group in groups if self._size(group) >= smallest)

    def _inside(self, folder: str) -> str:
        """Return the folder past those that hold nothing but one other, as in `src/main/java`."""
        while len(self._children[folder]) == 1 and (only := next(iter(self._children[folder]))) in self._children:
            folder = only
        return folder

    def _bulk(self, folder: str) -> str:
        """Return the folder past a `src` that has most of the code."""
        inner = self._inside(folder)
        generic = (child for child in self._children[inner] if basename(child) in _GENERIC and child in self._children)
        return next((self._bulk(child) for child in generic if 2 * self._lines[child] > self._lines[inner]), inner)

    def _communities(self, folder: str, members: list[str], largest: float) -> list[tuple[str, ...]]:
        """Group many members by the imports among them. A few stray ones stay together."""
        groups = [members]
        if self._size(members) > largest / 4 and len(members) > 1:
            groups = self._by_imports(folder, members)
        return sorted(tuple(sorted(group, key=lambda member: (-self._lines[member], member))) for group in groups)

    def _by_imports(self, folder: str, members: list[str]) -> list[list[str]]:
        import networkx

        depth = folder.count("/") + 2 if folder else 1
        number = {member: at for at, member in enumerate(members)}  # Sets of strings are ordered anew in each process.
        ends = ([number.get("/".join(path.split("/")[:depth])) for path in link] for link in self._links)
        ties = Counter((min(a, b), max(a, b)) for a, b in ends if a is not None and b is not None and a != b)
        degree = Counter(end for tie in ties for end in tie)
        graph: networkx.Graph[int] = networkx.Graph()
        graph.add_nodes_from(range(len(members)))
        # A module that everything imports says little about what belongs together.
        graph.add_weighted_edges_from((a, b, n**0.5 / (degree[a] * degree[b]) ** 0.5) for (a, b), n in ties.items())
        found = networkx.community.louvain_communities(graph, resolution=1.3, seed=0) if ties else []
        groups = [[members[at] for at in sorted(group)] for group in found if len(group) > 1]
        grouped = {member for group in groups for member in group}
        loose = [member for member in members if member not in grouped]
        alone = [[member] for member in loose if self._lines[member] > self._total * _LARGEST / 4]
        return [*groups, *alone, [member for member in loose if [member] not in alone]]

    def _size(self, members: Iterable[str]) -> int:
        return sum(self._lines[member] for member in members)

    def _names(self, area: Area) -> list[str]:
        """Return the names that an area could have, from the shortest to the most exact."""
        parts = [part for part in area.folder.split("/") if part and part.lower() not in _GENERIC]
        if not area.members:
            parts = parts or [basename(area.folder)]
            shortest = 1 if area.parent is None or parts[-1].startswith(parts[-2:][0]) else 2
            return ["/".join(parts[-size:]) for size in range(shortest, len(parts) + 1)] + [area.folder]
        words = self._telling_names(area.members)[:3]
        name = _listed([word for at, word in enumerate(words) if not at or len("".join(words[: at + 1])) <= 28])
        name = name or basename(area.folder) or "top level"
        return [name, f"{area.folder or 'top level'}: {name}"]

    def _summary(self, area: Area) -> str:
        members = area.members or (area.folder,)
        size = f"{count(sum(self._files[member] for member in members), 'file')}, {count(self._size(members), 'line')}"
        held = self._telling_names(area.members or self._children[self._bulk(area.folder)])[:6]
        return f"{size} in {area.folder or '.'}/" + (f", chiefly {_listed(held)}." if held[1:] else ".")

    def _telling_names(self, members: Iterable[str]) -> list[str]:
        ordered = sorted(members, key=lambda member: (-self._lines[member], member))
        stems = (basename(m) if m in self._children else basename(m).lstrip(".").partition(".")[0] for m in ordered)
        return list(dict.fromkeys(stem for stem in stems if stem not in _ENTRY and stem not in _GENERIC))

    def _patterns(self, area: Area) -> list[str]:
        return [f"{place}/**" if place in self._children else place for place in sorted(area.members or [area.folder])]


def _is_mostly_named(draft: Draft, inside: dict[str, bool]) -> bool:
    starts = tuple(f"{globs.stem(pattern)}/" for pattern in draft["paths"])
    votes = [held for path, held in inside.items() if f"{path}/".startswith(starts)]
    return 2 * sum(votes) >= len(votes)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _unique(choices: list[list[str]]) -> list[str]:
    taken = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if taken[name] == 1), names[-1]) for names in choices]


def _slugs(names: list[str]) -> list[str]:
    slugs: list[str] = []
    for name in names:
        base = "-".join(re.findall("[a-z0-9]+", name.lower().replace(" and ", " ")))[:60].strip("-") or "area"
        slugs.append(next(s for s in (base, *(f"{base}-{n}" for n in range(2, MOST + 2))) if s not in slugs))
    return slugs
