"""The code as rules see it: files, the imports between them, and zones. Each part is read when it is first needed."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING

from sidegraph.index.graph import File
from sidegraph.index.reader import Index
from sidegraph.model import globs
from sidegraph.model.globs import Zone
from sidegraph.model.paths import ancestors
from sidegraph.model.records import NewRecord, Record
from sidegraph.rules.findings import ImportEdge
from sidegraph.rules.zones import PACKAGE, included

if TYPE_CHECKING:
    from sidegraph.patterns.scanner import Scanner


class Codebase:
    def __init__(self, index: Index, beside: Sequence[Record | NewRecord] = (), base: str | None = None) -> None:
        """Count the domains among `beside` as accepted. The change under check starts at `base`, or else at HEAD."""
        self.index = index
        self.beside = beside
        self._base = base
        self._imports: dict[str, list[ImportEdge]] = {}
        self._split: dict[str, tuple[list[ImportEdge], list[ImportEdge]]] = {}
        self._members: dict[tuple[str, ...], list[str]] = {}
        self._zones: dict[tuple[str, ...], Callable[[str], str]] = {}
        self._unlisted: dict[str, list[tuple[str, str]]] = {}
        self._is_folder = cache(lambda path: os.path.isdir(self._full(path)))

    def rewired(self, imports: Mapping[str, list[ImportEdge]]) -> "Codebase":
        """Return a copy in which these files have other imports."""
        copy = Codebase(self.index, self.beside, self._base)
        copy._imports.update(imports)
        return copy

    @property
    def base(self) -> str:
        return self._base or self.index.tree.head

    @cached_property
    def changed(self) -> frozenset[str]:
        """Return the files that may differ from the commit `base`."""
        from sidegraph.worktree import CODE

        tree = self.index.tree
        options = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", self.base, tree.head, *CODE)
        return tree.dirty.union(tree.git.fields(*options) if self.base != tree.head else ())

    def is_restored(self, path: str) -> bool:
        """Tell whether one of `changed` was changed back, so that it is as `base` has it."""
        tree = self.index.tree
        if path not in tree.dirty or self._is_folder(path):  # The listing does not follow a submodule's own HEAD.
            return False
        return tree.files.get(path) == self._base_blobs.get(path)

    @cached_property
    def scanner(self) -> "Scanner":
        from sidegraph.patterns.scanner import Scanner

        return Scanner(self.index.tree, self.index.cache)

    @cached_property
    def files(self) -> dict[str, File]:
        """Return the files that can import."""
        return {file.path: file for file in self.index.graph.files() if file.language != "markdown"}

    @cached_property
    def others(self) -> list[str]:
        """Return the rest of the work tree, with the new or changed files that could not be opened."""
        return sorted(path for path in (*self.index.tree.files, *self.unopened()) if path not in self.files)

    def unopened(self) -> list[str]:
        """Return the new or changed files that the tree does not list, since they could not be opened."""
        tree = self.index.tree
        unlisted = sorted(path for path in tree.dirty if path not in tree.files and os.path.lexists(self._full(path)))
        return [path for path in unlisted if not os.access(self._full(path), os.R_OK)]

    def others_near(self, lists: Sequence[Sequence[str]]) -> list[str]:
        """Return those of `others` that may lie in these lists of zones, or that a zone may lie below."""
        stems = [stem for zones in lists for stem in self._stems(zones)]
        above = {folder for stem in stems for folder in ancestors(stem) if folder in self.index.tree.files}
        return list(dict.fromkeys(chain(above, *(_starting_with(self.others, start) for start in _outermost(stems)))))

    def closed_folders(self, lists: Sequence[Sequence[str]]) -> list[str]:
        """Return nested repositories, and the submodules and links to folders near these zones that may hold source."""
        tree, near = self.index.tree, self.others_near(lists)
        nested = sorted(path.rstrip("/") for path in tree.dirty if path.endswith("/"))
        if tree.links is not None:
            near = sorted((tree.links | tree.dirty).intersection(near))
        folders = {path: self.real_path(path) for path in near if self._is_folder(path)}
        return nested + [
            path for path, real in folders.items() if not tree.under(real) or self._starting(f"{real}/".lstrip("/"))
        ]

    def unlisted(self, folder: str) -> list[tuple[str, str]]:
        """Return the name and the file of each module or package in a folder that git does not list."""
        if folder not in self._unlisted:
            full, listed = self._full(folder), self.index.tree.files
            self._unlisted[folder] = found = []
            for name in os.listdir(full) if os.path.isdir(full) and os.access(full, os.R_OK) else ():
                path = f"{folder}/{name}".lstrip("/")
                file = path if "." in name else f"{path}/__init__.py"
                if path in listed or file in listed or name == "__pycache__":
                    continue
                if os.path.isfile(self._full(file)):
                    found.append((name.partition(".")[0], file))
        return self._unlisted[folder]

    @cached_property
    def doubles(self) -> dict[str, str]:
        """Return what an import of a file loads in its place: a link's target, or what a `.d.ts` declares."""
        found = {}
        for path, file in self.files.items():
            if file.skipped == "unreadable":
                found[path] = self.real_path(path)
            elif path.endswith((".d.ts", ".d.mts", ".d.cts")):
                stem, _, extension = path.rpartition(".d.")
                found[path] = f"{stem}.{extension.replace('t', 'j')}"
        return {path: other for path, other in found.items() if other != path and other in self.files}

    def real_path(self, path: str) -> str:
        """Follow the links in a path."""
        real, root = os.path.realpath(self._full(path)), os.path.realpath(self.index.workspace.root)
        return "" if real == root else real.removeprefix(root + os.sep).replace(os.sep, "/")

    def family(self, path: str) -> str:
        """Return the family of languages within which a file imports, or nothing."""
        from sidegraph.graph.language import language_for, may_be_script

        if language := language_for(path):
            return language.family
        if may_be_script(path) and path in self.files:
            return "python" if self.files[path].language == "python" else "javascript"
        return ""

    def imports(self, path: str) -> list[ImportEdge]:
        if path not in self._imports:
            self.load([path])
        return self._imports[path]

    def load(self, paths: Iterable[str]) -> None:
        """Read the imports of many files in one query."""
        new: dict[str, list[ImportEdge]] = {path: [] for path in paths if path not in self._imports}
        for path, to, line, type_only, kind, module in self.index.graph.imports_of(list(new)) if new else ():
            if kind in ("package", "undeclared", "implied"):
                to = PACKAGE + (module if module != to and globs.continues(module, to) else to)
                kind = "resolved" if kind == "package" else kind
            new[path].append(ImportEdge(path, line, to, bool(type_only), kind))
        self._imports |= new

    def narrowed(self, edge: ImportEdge) -> list[ImportEdge]:
        """Spell an import of a package in full: `from google import cloud` as `google.cloud`."""
        found = []
        for line, module, names in self.index.graph.taken_from_packages(edge.path):
            whole = PACKAGE + module.removeprefix("node:")
            if line == edge.line and globs.continues(whole, edge.to):
                members = names if self.family(edge.path) == "python" else []
                found += [f"{whole}.{name}" if name.isidentifier() else whole for name in members or [""]]
        return [edge._replace(to=to) for to in dict.fromkeys(found)] or [edge]

    def by_certainty(self, path: str, *, packages: bool) -> tuple[list[ImportEdge], list[ImportEdge]]:
        """Return a file's resolved imports, with or without those of packages, and the rest."""
        if packages or path not in self._split:
            edges = [] if path.startswith(PACKAGE) else self.imports(path)
            sure = [edge for edge in edges if edge.kind == "resolved"]
            unsure = [edge for edge in edges if edge.kind != "resolved"] if len(sure) < len(edges) else []
            if packages:
                return sure, unsure
            self._split[path] = [edge for edge in sure if not edge.to.startswith(PACKAGE)], unsure
        return self._split[path]

    def zone_of(self, zones: Sequence[str]) -> Callable[[str], str]:
        """Return a function that gives the narrowest of the zones that holds a file or a package, or nothing."""
        key = tuple(zones)
        if key not in self._zones:
            self._zones[key] = cache(self._matcher(zones))
        return self._zones[key]

    def members(self, zones: Sequence[str]) -> list[str]:
        """Return the source files in some zones."""
        key = tuple(zones)
        if key not in self._members:
            starts = _outermost(self._stems(zones))
            inside = self.zone_of(zones)
            self._members[key] = [path for start in starts for path in filter(inside, self._starting(start))]
        return self._members[key]

    def _matcher(self, zones: Sequence[str]) -> Callable[[str], str]:
        patterns = [
            (Zone.parse(zone).is_excluded, globs.stem(pattern), pattern, zone)
            for zone in zones
            for pattern in self._patterns(zone)
        ]
        patterns.sort(key=lambda each: (not each[0], -len(each[1])))

        def match(node: str) -> str:
            for excluded, start, pattern, zone in patterns:
                if node.startswith(start) and _matches(pattern, node):
                    return "" if excluded else zone
            return ""

        return match

    def _stems(self, zones: Sequence[str]) -> list[str]:
        return [globs.stem(pattern) for zone in included(zones) for pattern in self._patterns(zone)]

    def _patterns(self, text: str) -> Sequence[str]:
        zone = Zone.parse(text)
        return self.domains.get(zone.name, ()) if zone.kind == "domain" else [zone.text]

    def _full(self, path: str) -> str:
        return os.path.join(self.index.workspace.root, path)

    def _starting(self, start: str) -> list[str]:
        return _starting_with(self._paths, start)

    @cached_property
    def _base_blobs(self) -> dict[str, str]:
        from sidegraph.rules.snapshot import committed

        return committed(self.index.tree.git, self.base)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def domains(self) -> dict[str, Sequence[str]]:
        """The globs of each domain, by its slug."""
        from sidegraph.index.domains import domains

        coming = {
            record["slug"]: [*record.get("paths", ()), *(anchor["path"] for anchor in record.get("anchors", ()))]
            for record in self.beside
            if record["kind"] == "domain"
        }
        return coming | {slug: domain.patterns for slug, domain in domains(self.index, agents=False).items()}


def _starting_with(paths: list[str], start: str) -> list[str]:
    return paths[bisect_left(paths, start) : bisect_left(paths, start + "\U0010ffff")]


def _matches(pattern: str, node: str) -> bool:
    if pattern.startswith(PACKAGE):
        return globs.continues(node, pattern)
    return not node.startswith(PACKAGE) and globs.matches(pattern, node)


def _outermost(starts: Sequence[str]) -> list[str]:
    """Return the starts of paths that no other one is a start of."""
    kept: list[str] = []
    for start in sorted(starts):
        if not kept or not start.startswith(kept[-1]):
            kept.append(start)
    return kept
