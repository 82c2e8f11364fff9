"""The matches in a whole tree. Each file is parsed once for all patterns, and what it holds is cached by its blob."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from sidegraph.cache import Cache
from sidegraph.patterns import searching
from sidegraph.patterns.languages import TEXT, extension
from sidegraph.patterns.pattern import Pattern, Search
from sidegraph.patterns.sites import sites
from sidegraph.patterns.source import Found, Match, decoded
from sidegraph.worktree import LARGE, MAX_BYTES, Tree, is_blob, read_file

_Known = dict[str, tuple[list[tuple[int, str, str]], str, int] | None]
"""What a pattern finds, by the version of a file. It is None for nothing."""

_LARGEST_SKIMMED = 64 << 20
_FILES_AT_ONCE = 2000
_NOTHING = Found([])


class Scanner:
    def __init__(self, tree: Tree, cache: Cache) -> None:
        self._tree, self._cache = tree, cache
        self._paths: dict[tuple[str, ...], list[str]] = {}
        self._found: dict[str, dict[str, Found]] = {}

    def paths(self, pattern: Pattern) -> list[str]:
        """Return the files that a pattern is about."""
        key = (pattern.language.name, *pattern.zones)
        if key not in self._paths:
            endings = self._by_extension if pattern.language.name == TEXT else pattern.language.grammars
            in_language = (path for ending in endings for path in self._by_extension.get(ending, ()))
            self._paths[key] = sorted(filter(pattern.in_zones, in_language))
        return self._paths[key]

    def found(self, pattern: Pattern) -> dict[str, Found]:
        """Return the files in which a pattern has a match or a doubt. Each match's identity spells its `Site`."""
        self.scan([pattern])
        return self._found[pattern.key]

    def scan(self, patterns: Sequence[Pattern]) -> None:
        """Look for several patterns in one pass."""
        new = {pattern.key: pattern for pattern in patterns if pattern.key not in self._found}
        known: dict[str, _Known] = {key: self._cache.get(key) or {} for key in new}
        wanted, versions = defaultdict(list), self._versions if new else {}
        for key, pattern in new.items():
            for path in [path for path in self.paths(pattern) if versions[path] not in known[key]]:
                wanted[path].append(pattern)
        unsettled: dict[str, dict[str, Found]] = defaultdict(dict)
        for path, pattern, found in self._search(wanted):
            if found is _NOTHING:
                known[pattern.key][versions[path]] = None
            elif found.settled:
                matches = [(each.line, each.text, each.identity) for each in found.matches]
                known[pattern.key][versions[path]] = (matches, found.doubt, found.doubt_line)
            else:
                unsettled[pattern.key][path] = found
        for key, pattern in new.items():
            entries = known[key]
            self._found[key] = unsettled[key] | {
                path: Found(list(map(Match._make, entry[0])), entry[1], entry[2])
                for path in self.paths(pattern)
                if (entry := entries.get(versions[path]))
            }
        for key in {pattern.key for each in wanted.values() for pattern in each}:
            self._save(new[key], known[key])

    def _search(self, wanted: dict[str, list[Pattern]]) -> Iterator[tuple[str, Pattern, Found]]:
        unread, contents = dict(wanted), self._tree.read_all(wanted)
        while batch := list(islice(contents, _FILES_AT_ONCE)):
            searches = []
            for path, content in batch:
                if content.startswith((b"\xff\xfe", b"\xfe\xff")):
                    continue
                text, likely = decoded(content), []
                for pattern in unread.pop(path):
                    if pattern.may_match(text):
                        likely.append(pattern)
                    else:
                        yield path, pattern, _NOTHING
                if likely:
                    searches.append(Search(path, text, likely))
            for search, results in zip(searches, searching.run(searches), strict=True):
                for pattern, found in zip(search.patterns, results, strict=True):
                    yield search.path, pattern, _NOTHING if found == _NOTHING else _with_sites(found, search.text)
        for path, patterns in unread.items():
            yield from ((path, pattern, self._unread(path, pattern)) for pattern in patterns)

    def _unread(self, path: str, pattern: Pattern) -> Found:
        """Return what can be said of a file that was not parsed. A link's target is searched where it lies."""
        full, blob = os.path.join(self._tree.git.root, path), self._tree.files[path]
        if os.path.islink(full) or os.path.isdir(full):
            return _NOTHING
        content = read_file(self._tree.git.root, path, _LARGEST_SKIMMED)
        if content is None or not (blob.startswith(LARGE) or is_blob(content, blob)):
            return Found([], "the file could not be read", settled=False)
        if len(content) <= MAX_BYTES:
            return Found([], "the file is not in UTF-8")
        return Found([], "the file is too large to search") if pattern.may_match(decoded(content)) else _NOTHING

    def _save(self, pattern: Pattern, known: _Known) -> None:
        """Cache a pattern's results. Those of other branches stay, until they outnumber the present ones."""
        if len(known) > 2 * len(self.paths(pattern)) + 100:
            present = {self._versions[path] for path in self.paths(pattern)}
            known = {version: entry for version, entry in known.items() if version in present}
        self._cache.put(pattern.key, known)

    @cached_property
    def _versions(self) -> dict[str, str]:
        """Each file's blob, in short, with the ending that picks its grammar."""
        files = self._tree.files
        return {path: files[path][-16:] + ending for ending, paths in self._by_extension.items() for path in paths}

    @cached_property
    def _by_extension(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._tree.files:
            found[extension(path)].append(path)
        return found


def _with_sites(found: Found, text: str) -> Found:
    """Return a file's matches, each with its site as its identity."""
    pairs = zip(found.matches, sites(text, found.matches), strict=True)
    return found._replace(matches=[match._replace(identity=str(site)) for match, site in pairs])
