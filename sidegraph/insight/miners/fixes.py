"""Symbols that are fixed again and again."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sidegraph.capture.similar import stems
from sidegraph.index.targets import Spot
from sidegraph.insight.commits import Commit, Hunk
from sidegraph.insight.miners.ground import LONG_LINE, Ground
from sidegraph.insight.suggestion import Suggestion
from sidegraph.model.clock import DAY

_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|regression|crash|deadlock|leak|segfault|panic|race)\b")
_NO_FIX = re.compile(
    r"(?i)\b(?:typos?|spelling|docs?|docstrings?|documentation|comments?|lint\w*|clippy|mypy|flake8|ruff|format(?:ting)?"
    r"|style|whitespace|indent\w*|warnings?|tests?|ci|build|compil\w+ error|typing|types|annotations?|chore|refactor"
    r"|review|merge|rebase|conflicts?|feat|added|revert\w*|re-?(?:apply|land)|add back|unused"
    r"|storybook|padding|margins?|spacing|colou?rs?|z-index)\b"
)
_RELAPSE = re.compile(r"(?i)\b(?:regress\w+|introduced (?:in|by)|broke|broken (?:in|by|since)|follow[- ]?up)\b")
_PREFIX = re.compile(r"^[\w\-/,.()! ]{1,40}: |\(?#\d+\)?")
_WORD = re.compile(r"[^\W\d_]{3,}")
_DULL = """fix bug issue error not don handle use support case correct correctly properly ensure avoid allow prevent
potential possible make set add remove check regression only after before"""
_FEWEST = 3
_WIDEST = 3  # Product files in a commit.
_FILES = 50
_PER_FILE = 30


class Fix(NamedTuple):
    commit: Commit
    hunks: list[Hunk]
    """Those in one symbol."""


def mine(ground: Ground) -> Iterator[Suggestion]:
    by_file: dict[str, dict[str, Commit]] = defaultdict(dict)
    for commit in ground.focused:
        files = [path for path in commit.edits if path in ground.product]
        for path in files if len(files) <= _WIDEST and _is_fix(commit.subject) else ():
            by_file[path].setdefault(commit.subject, commit)  # A cherry-pick is the same fix.
    busy = [path for path, fixes in by_file.items() if len(fixes) >= _FEWEST]
    busy.sort(key=lambda path: (-sum(map(ground.freshness, by_file[path].values())), path))
    for done, path in enumerate(busy[:_FILES]):
        ground.index.progress("Reading fixes", done, len(busy[:_FILES]))
        for spot, fixes in _by_symbol(ground, path, list(by_file[path].values())[:_PER_FILE]).items():
            if len(fixes) >= _FEWEST and (found := _suggestion(ground, spot, fixes)):
                yield found


def _is_fix(subject: str) -> bool:
    return bool(_FIX.search(subject)) and not _NO_FIX.search(subject)


def _by_symbol(ground: Ground, path: str, commits: list[Commit]) -> dict[Spot, list[Fix]]:
    """A fix of which no line is left lies where the later fix that replaced it does."""
    found = defaultdict(list)
    replaced: dict[str, Spot | None] = {}
    for commit in commits:
        hunks = defaultdict(list)
        for hunk in ground.log.hunks(commit.edits[path]):
            spot = ground.spot_of(path, hunk) or next(filter(None, map(replaced.get, hunk.added)), None)
            replaced |= dict.fromkeys((line for line in hunk.removed if len(line) > LONG_LINE), spot)
            hunks[spot].append(hunk)
        for spot in hunks if len(hunks) <= _WIDEST else ():
            if spot and _is_function(ground, spot):
                found[spot].append(Fix(commit, hunks[spot]))
    return found


def _is_function(ground: Ground, spot: Spot) -> bool:
    symbol = ground.symbol_at(spot.path, spot.line or 0)
    return symbol is not None and symbol.kind != "class"


def _suggestion(ground: Ground, spot: Spot, fixes: list[Fix]) -> Suggestion | None:
    """The count is one kind of evidence. The second is that a fix did not hold, or that one subject recurs."""
    commits, relapses = [fix.commit for fix in fixes], _relapses(fixes)
    theme, alike = _theme(spot, commits)
    if len(relapses) < 2 and not alike:
        return None
    evidence = [f"{len(fixes)} commits fixed it."]
    evidence += [f"{len(alike)} of them mention {theme!r}."] * bool(alike)
    evidence += [f"{len(relapses)} of them rewrote an earlier fix or repaired a regression."] * bool(relapses)
    evidence += [commit.cited() for commit in {each.id: each for each in (*alike, *relapses, *commits)}.values()][:5]
    length = (spot.end_line or 0) - (spot.line or 0) + 1
    months = {commit.seconds // (30 * DAY): ground.freshness(commit) for commit in commits}  # A burst counts less.
    weight = (sum(months.values()) + sum(map(ground.freshness, commits))) / 2 * min(1, 60 / length) ** 0.5
    score = 0.25 + 0.4 * min(weight / 5, 1) + 0.2 * len(alike) / len(fixes) + 0.15 * min(len(relapses) / 4, 1)
    cases = "\n".join(f"- {commit.subject}" for commit in commits[:10])
    fields = {"kind": "gotcha", "choice": f"It breaks easily. After a change, check these cases again:\n{cases}"}
    return Suggestion("fixes", score, f"{spot.symbol} has been fixed {len(fixes)} times", evidence, fields, (spot,))


def _relapses(fixes: list[Fix]) -> list[Commit]:
    written: set[str] = set()
    found = []
    for commit, hunks in reversed(fixes):
        added = {line for hunk in hunks for line in hunk.added if _WORD.search(line)}
        removed = {line for hunk in hunks for line in hunk.removed} - added
        if written & removed or _RELAPSE.search(f"{commit.subject} {commit.body}"):
            found.append(commit)
        written |= added
    return found[::-1]


def _theme(spot: Spot, commits: list[Commit]) -> tuple[str, list[Commit]]:
    """The word that most subjects share, unless it only names the code."""
    dull = stems(_DULL) | stems(str(spot))
    users: dict[str, dict[str, Commit]] = defaultdict(dict)
    spelling: dict[str, str] = {}
    for commit in commits:
        for word in _WORD.findall(_PREFIX.sub("", commit.subject).lower()):
            for stem in stems(f"fix {word}") - dull:
                users[stem][commit.id], spelling[stem] = commit, word
    best = max(users, key=lambda stem: len(users[stem]), default="")
    return (spelling[best], list(users[best].values())) if len(users[best]) >= _FEWEST else ("", [])
