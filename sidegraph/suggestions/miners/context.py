"""What the miners read: history, today's code, and where an old edit lies in today's code."""

import re
from collections import Counter, defaultdict
from functools import cache, cached_property

from sidegraph.graph.extract import as_parsed
from sidegraph.graph.facts import Symbol
from sidegraph.index.commits import BULK, Commit, Log
from sidegraph.index.hunks import Hunk, Line
from sidegraph.index.product import product
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target, innermost
from sidegraph.model.clock import DAY

LONG_LINE = 15  # A shorter one could be anywhere.

_RECENT = 20
_YOUNG = 200
_HALF_LIFE = 4 * 365 * DAY
_TELLING = re.compile(r"\w\w.*\S|\S.*\w\w")


class Repository:
    def __init__(self, index: Index, log: Log) -> None:
        self.index, self.log = index, log
        self.graph = index.current_graph()
        self.product = product(self.graph)
        self.lines = cache(lambda path: [line.strip() for line in self.indented_lines(path)])
        self._unique = cache(self._find_unique)
        self._symbols = cache(self.graph.symbols)

    @cached_property
    def focused(self) -> list[Commit]:
        return [commit for commit in self.log.commits if commit.size <= BULK]

    @cached_property
    def by_file(self) -> dict[str, list[Commit]]:
        """Return the commits that edited each file, newest first."""
        found = defaultdict(list)
        for commit in self.log.commits:
            for path in commit.edits:
                found[path].append(commit)
        return dict(found)

    def origin(self, path: str, line: str) -> Commit | None:
        """Return the commit that wrote a line into a file that was already there."""
        commits = self.by_file.get(path, [])
        at = self.log.first_with(line, [commit.edits[path] for commit in commits])
        return None if at is None else commits[at]

    def freshness(self, commit: Commit) -> float:
        """Return 1 for the newest commit, and less for older ones. The clock is not read."""
        return float(0.5 ** (max(self.log.commits[0].seconds - commit.seconds, 0) / _HALF_LIFE))

    def is_recent(self, commit: Commit) -> bool:
        """Tell whether people still remember it, so that weaker evidence is worth showing."""
        commits = self.log.commits
        return len(commits) <= _YOUNG or commit in commits[:_RECENT]

    def surviving(self, path: str, lines: list[Line]) -> list[int]:
        """Return the numbers of those lines that stand exactly once in today's file."""
        unique = self._unique(path)
        return [unique[line] for line in lines if line in unique]

    def target_of(self, path: str, hunk: Hunk) -> Target | None:
        """Return where the lines that a hunk wrote are today, or else the lines around it."""
        numbers = self.surviving(path, hunk.added) or self.surviving(path, hunk.around)
        votes = Counter(self.target_at(path, number) for number in numbers)
        return max(votes, key=lambda target: (bool(target.symbol), votes[target]), default=None)

    def target_at(self, path: str, line: int) -> Target:
        symbol = self.symbol_at(path, line)
        return Target("symbol", path, symbol.name, symbol.line, symbol.end_line) if symbol else Target("file", path)

    def symbol_at(self, path: str, line: int) -> Symbol | None:
        return innermost(self._symbols(path), line)

    def indented_lines(self, path: str) -> list[str]:
        """Return a file's lines as the graph counts them. `lines` has the same without their margins."""
        return as_parsed(self.index.tree.read(path) or b"").decode().split("\n")

    def _find_unique(self, path: str) -> dict[Line, int]:
        seen = Counter(self.lines(path))
        return {
            Line.of(line): at for at, line in enumerate(self.lines(path), 1) if seen[line] == 1 and _TELLING.match(line)
        }
