"""The lines of a file or symbol at a baseline, against those of today, and the commits in between."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sidegraph.anchors.history import CommitHistory
from sidegraph.anchors.line_search import recognised
from sidegraph.anchors.symbols import FileVersion
from sidegraph.anchors.versions import Absent, Versions
from sidegraph.cache import Cache
from sidegraph.diffs import diff
from sidegraph.graph.facts import Body
from sidegraph.model.anchor import Anchor, Resolution, ResolvedAnchor
from sidegraph.worktree import Tree

_MOST_SEARCHED = 50

LinesIn = Callable[[FileVersion, Anchor], tuple[int | None, int | None] | None]


class Commit(NamedTuple):
    id: str
    date: str
    author: str
    subject: str


class Authorship(NamedTuple):
    commits: list[Commit]
    """The newest first."""
    is_uncommitted: bool
    """The work tree changes the code further."""


def difference(
    tree: Tree,
    baseline: Anchor,
    place: Resolution,
    cache: Cache,
    mask: Callable[[bytes], bytes],
    lines_in: LinesIn,
) -> str:
    with Versions(tree, cache) as versions, contextlib.suppress(Absent):
        for version in _earlier_versions(versions, baseline, cache):
            if (span := lines_in(version, baseline)) and version.readable and versions.today(place.path).readable:
                then, now = (
                    FileVersion(each.path, each.blob, mask(each.source))
                    for each in (version, versions.today(place.path))
                )
                if baseline["kind"] == "key":
                    was, today = _body(version, baseline.get("symbol")), _body(versions.today(place.path), place.symbol)
                    if was and today and (was.places or today.places):
                        return _of_scattered_key(then, now, was, today)
                old, new = then.excerpt(*span), now.excerpt(place.line, place.end_line)
                return _unified(old, new, baseline["path"], place.path, span[0] or 1, place.line or 1)
    return ""


def authorship(
    tree: Tree, baseline: Anchor, place: ResolvedAnchor, cache: Cache, lines_in: LinesIn, most: int
) -> Authorship:
    """Return the latest commits that changed a place's lines, back to one that has the code as it was recorded."""
    git, path = tree.git, place["path"]
    scope, is_uncommitted = ["--follow", "--", f":(literal){path}"], path in tree.dirty
    if place["line"] and place["end_line"]:
        committed = git.blobs([f"{tree.head}:{path}"]).get(f"{tree.head}:{path}", b"")
        first, last = place["line"], place["end_line"]
        if is_uncommitted:
            first, last, is_uncommitted = _as_committed(committed, tree.read(path) or b"", first, last)
        if first > last or not committed:
            return Authorship([], is_uncommitted)
        scope = [f"-L{first},{last}:{path}"]
    commits = []
    with Versions(tree, cache) as versions, contextlib.suppress(Absent):
        for commit in _log(tree, baseline, scope, most):
            blob = _object_at(tree, commit.id, baseline["path"])
            is_same_file = path == baseline["path"] and "hash" in baseline
            if is_same_file and blob and lines_in(versions.at(path, blob), baseline):
                break  # The record was written before its code was committed, or its commit was squashed away.
            commits.append(commit)
    return Authorship(commits, is_uncommitted)


def removal(tree: Tree, baseline: Anchor, place: ResolvedAnchor, cache: Cache) -> Authorship:
    """Return the commit that took lost code from the last place that it was known at, if it is among the latest."""
    last = place["trail"][-1] if place["trail"] else place["recorded"]
    path = last["path"]
    with Versions(tree, cache) as versions, contextlib.suppress(Absent):

        def holds(revision: str) -> bool:
            if not (blob := _object_at(tree, revision, path)):
                return False
            if baseline["kind"] == "lines":
                return bool(recognised(baseline, versions.at(path, blob)))
            return not last["symbol"] or bool(_body(versions.at(path, blob), last["symbol"]))

        if holds(tree.head):
            return Authorship([], is_uncommitted=path in tree.dirty or path not in tree.files)
        for commit in _log(tree, baseline, ["--", f":(literal){path}"], _MOST_SEARCHED):
            if holds(f"{commit.id}^"):
                return Authorship([commit], is_uncommitted=False)
    return Authorship([], is_uncommitted=False)


def _log(tree: Tree, baseline: Anchor, scope: list[str], most: int) -> list[Commit]:
    floor = [f"^{baseline['commit']}"] if "commit" in baseline else []
    options = ("--ignore-missing", "--no-patch", "--no-show-signature", f"-{most}", "--format=%H%x00%as%x00%aN%x00%s")
    log = tree.git.text("log", *options, tree.head, *floor, *scope, check=False)
    return [Commit(*line.split("\0", 3)) for line in log.split("\n") if line.count("\0") >= 3]


def _object_at(tree: Tree, revision: str, path: str) -> str:
    return tree.git.text("rev-parse", "--quiet", "--verify", f"{revision}:{path}", check=False)


def _as_committed(committed: bytes, today: bytes, first: int, last: int) -> tuple[int, int, bool]:
    """Return where some lines of today are in the committed file, and whether they differ from it."""
    start, end, differs = first, last, False
    for hunk in diff(committed, today, "IGNORE_WHITESPACE_EOL").hunks:
        new, old = hunk.new_start + (not hunk.new_lines), hunk.old_start + (not hunk.old_lines)
        shift = old + hunk.old_lines - new - hunk.new_lines
        differs |= new <= last and first < new + hunk.new_lines
        if new <= first:
            start = first + shift if new + hunk.new_lines <= first else old
        if new <= last:
            end = last + shift if new + hunk.new_lines <= last else old + hunk.old_lines - 1
    return start, end, differs


def _body(version: FileVersion, name: str | None) -> Body | None:
    return next((shape.body for shape in version.shapes if shape.name == name), None)


def _of_scattered_key(then: FileVersion, now: FileVersion, was: Body, today: Body) -> str:
    """Return a diff of the parts of a value that is written in several places, each against its counterpart."""
    if len(was.extents) == len(today.extents):
        pairs = [([old], [new]) for old, new in zip(was.extents, today.extents, strict=True)]
    else:
        pairs = [(list(was.extents), list(today.extents))]
    diffs = []
    for olds, news in pairs:
        old, new = b"".join(then.excerpt(*each) for each in olds), b"".join(now.excerpt(*each) for each in news)
        diffs.append(_unified(old, new, then.path, now.path, olds[0][0], news[0][0]))
    return "".join(diffs)


def _earlier_versions(versions: Versions, baseline: Anchor, cache: Cache) -> Iterator[FileVersion]:
    path, blob = baseline["path"], baseline.get("blob", "")
    if re.fullmatch("[0-9a-f]{40,64}", blob):
        with contextlib.suppress(Absent):
            yield versions.at(path, blob)
    history = CommitHistory(versions.tree, cache)
    for position in history.mainline.back(path, baseline.get("commit", "")):
        yield versions.at(path, history.changes(history.mainline.steps[position])[path][0])


def _unified(old: bytes, new: bytes, old_path: str, new_path: str, old_line: int, new_line: int) -> str:
    text = ""
    for hunk in diff(old, new, context_lines=3).hunks:
        old_start, new_start = hunk.old_start + old_line - 1, hunk.new_start + new_line - 1
        text += f"@@ -{old_start},{hunk.old_lines} +{new_start},{hunk.new_lines} @@\n"
        for line in hunk.lines:
            if line.origin in " +-":
                text += line.origin + line.raw_content.decode(errors="replace").removesuffix("\n") + "\n"
    return f"--- a/{old_path}\n+++ b/{new_path}\n{text}" if text else ""
