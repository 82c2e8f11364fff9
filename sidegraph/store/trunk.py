"""The trunk as git's objects show it. The settings that count are those on the remote, never those of a branch."""

import contextlib
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from sidegraph.git import Git, ObjectReader
from sidegraph.model.merges import REMOTES, UPSTREAM, Arrival, Trunk
from sidegraph.model.paths import STORE
from sidegraph.store import config
from sidegraph.store.entry import MAX_BYTES, named_id, parse

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_CONFIG = f"{STORE}/{config.NAME}"
_PULL_REQUEST = re.compile(r"(?<=\()#\d{1,9}(?=\)$)|(?<=^Merge pull request )#\d{1,9}")


class History(NamedTuple):
    """What a stretch of the trunk did to the records."""

    arrivals: dict[str, Arrival | None]
    """By record id. It is None for a file that left, or that came before there was any policy to accept it."""
    is_whole: bool
    """Whether the stretch starts at the beginning, and so replaces all that was known."""
    is_final: bool
    """It is false if a partial clone lacked some version of the settings."""


class _Commit(NamedTuple):
    id: str
    parent: str
    seconds: int
    subject: str
    added: dict[str, tuple[str, str]]
    """The name and the blob of each new record's file, by the record's id."""
    deleted: set[str]
    settings: list[str]
    """The new blob of the settings, if they changed."""


def locate(git: Git, wanted: str) -> Trunk:
    """Return the trunk of `origin`, or of `upstream` if that has the policy, since `origin` is then a fork of it.

    `wanted` is the work tree's `trunk`.
    """
    commits, heads = {}, {}
    for line in git.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)", REMOTES).split("\n"):
        if line:
            name, commit, target = (field.removeprefix(REMOTES) for field in line.split(" "))
            commits[name], heads[name] = commit, target or name
    remotes = {name.partition("/")[0] for name in commits}
    remote = "origin" if "origin" in remotes or not remotes else wanted.partition("/")[0] or min(remotes)
    if remote == "origin" and UPSTREAM in remotes and (found := _of(git, UPSTREAM, wanted, commits, heads)).has_policy:
        return found
    return _of(git, remote, wanted, commits, heads)


def _of(git: Git, remote: str, wanted: str, commits: dict[str, str], heads: dict[str, str]) -> Trunk:
    """Return a remote's default branch, or the one that its settings name."""

    def as_here(name: str) -> str:
        return re.sub("^origin/", f"{UPSTREAM}/", name) if remote == UPSTREAM else name

    head, wanted = f"{remote}/HEAD", as_here(wanted)
    usual = [name for name in (f"{remote}/{branch}" for branch in _USUAL_NAMES) if name in commits]
    default = heads.get(head) or (wanted if wanted in usual else usual[0] if len(usual) == 1 else "")
    if not default:
        return Trunk([head])
    with contextlib.closing(ObjectReader(git)) as objects:
        name, has_policy = config.merging(objects.read(f"{commits[default]}:{_CONFIG}") or b"")
        if (name := as_here(name)) in ("", default):
            return Trunk([head, default], commits[default], has_policy)
        if name not in commits:
            return Trunk([head, default, name])
        _, has_policy = config.merging(objects.read(f"{commits[name]}:{_CONFIG}") or b"")
        return Trunk([head, default, heads[name]], commits[name], has_policy)


def history(git: Git, tip: str, known: str, *, presumed: bool) -> History:
    """Return what happened up to `tip` since the commit `known`, or since the start if that is not on its line.

    Settings that a partial clone left out are taken to have the policy if it is `presumed`. If it left out
    trees, raise `GitError`.
    """
    since = git.text("rev-list", "--first-parent", "--parents", tip, f"^{known}", check=False) if known else ""
    start = known if since.rpartition("\n")[2].split()[1:2] == [known] else ""
    arrivals: dict[str, Arrival | None] = {}
    with contextlib.closing(ObjectReader(git)) as objects:

        @cache
        def has_policy(blob: str) -> bool | None:
            content = objects.read(blob) if blob.strip("0") else b""
            return None if content is None else config.merging(content)[1]

        blob = git.text("rev-parse", "--quiet", "--verify", f"{start}:{_CONFIG}", check=False) if start else ""
        policy = has_policy(blob)
        is_final, was_on = policy is not None, False
        for commit in _commits(git, tip, start):
            before = policy
            policy = has_policy(commit.settings[0]) if commit.settings else policy
            if start and policy and before is False:  # What came while the policy was off matters again.
                return history(git, tip, "", presumed=presumed)
            is_final, was_on = is_final and policy is not None, was_on or bool(policy)
            is_cut = not commit.parent and b"\nparent " in (objects.read(commit.id) or b"").partition(b"\n\n")[0]
            at = datetime.fromtimestamp(commit.seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
            after, uncertain = presumed if policy is None else policy, is_cut or None in (before, policy)
            arrival = Arrival(_name(commit, is_cut), at, bool(before and policy), after, uncertain)
            arrivals |= dict.fromkeys(commit.deleted - commit.added.keys())
            for record_id in commit.added.keys() - commit.deleted if after or uncertain or was_on else ():
                name, blob = commit.added[record_id]
                content = objects.read(blob, MAX_BYTES) if after else None
                # A reviewer who saw other words under this name has not approved the record.
                if content is None or not parse("records", name, content).fault:
                    arrivals[record_id] = arrival
    return History(arrivals, not start, is_final)


def _commits(git: Git, tip: str, start: str) -> Iterator[_Commit]:
    """Yield the commits of the first-parent line that changed the records or the settings, oldest first."""
    if not start and not git.text("ls-tree", tip, STORE):
        return
    line = git.run("rev-list", "--first-parent", "--reverse", *([f"^{start}"] if start else ["--remove-empty"]), tip,
                   "--", STORE)  # fmt: skip
    changes = git.run(
        "diff-tree", "--stdin", "-r", "--root", "--diff-merges=first-parent", "--no-renames", "--no-abbrev",
        "--format=%x00%H%x00%P%x00%ct%x00%s%x00", "--", f"{STORE}/records", _CONFIG, stdin=line,
    )  # fmt: skip
    fields = iter(changes.decode(errors="replace").split("\0")[1:])
    for commit_id, parents, seconds, subject, files in zip(*[fields] * 5, strict=True):
        commit = _Commit(commit_id, parents.partition(" ")[0], int(seconds or 0), subject, {}, set(), [])
        for blob, change, path in re.findall(r"(?m)^:\d+ \d+ \w+ (\w+) (\w)\t(.*)", files):
            record_id = named_id(name := path.rpartition("/")[2])
            if path == _CONFIG:
                commit.settings.append(blob)
            elif record_id and change == "A":
                commit.added[record_id] = (name, blob)
            elif record_id and change == "D":
                commit.deleted.add(record_id)
        yield commit


def _name(commit: _Commit, is_cut: bool) -> str:
    if is_cut:
        return f"in or before {commit.id[:8]}"
    number = _PULL_REQUEST.search(commit.subject)
    return f"{commit.id[:8]}, {number[0]}" if number else commit.id[:8]
