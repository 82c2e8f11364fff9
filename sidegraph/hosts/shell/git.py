"""What git's commands do to the files of a work tree. Git is asked for old versions only of files that are guarded."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

from sidegraph.hosts.shell.invocation import STDIN, Invocation, Listing, Options
from sidegraph.hosts.shell.programs import touches_of
from sidegraph.hosts.spelling import as_in_git, real_path
from sidegraph.hosts.touch import Locate, Reach, Touch, everything, rewriting, split_lines

if TYPE_CHECKING:
    from sidegraph.git import Git

_INDEX = ""
"""The revision under which git names a staged file."""
_TOP = ":/"


def touched_by_git(whole: Invocation) -> list[Touch]:
    call = _subcommand(whole)
    if call.program == "grep":
        found = [touch._replace(path=".") if touch.path == STDIN else touch for touch in touches_of(call)]
    elif call.program in ("mv", "apply", "am"):
        found = touches_of(call._replace(program="mv" if call.program == "mv" else "git apply"))
    elif call.program in _EDITORS:
        found = _EDITORS[call.program](call)
    else:
        return []
    return [touch if isinstance(touch.path, Listing) else touch._replace(path=call.path(touch.path)) for touch in found]


def printed_by_git(whole: Invocation) -> list[str] | None:
    call = _subcommand(whole)
    options, operands = call.parse()
    if call.program == "rev-parse" and options.values("show-toplevel"):
        return [_top(call)]
    if call.program == "grep":
        from sidegraph.hosts.shell.listings import found_by_search

        at = call.args.index("--") + 1 if "--" in call.args else len(call.args)
        return found_by_search(call._replace(args=[*call.args[:at], *_named(call, call.args[at:])]), None)
    if call.program == "ls-files":
        listings = _named(call, operands or ["."])
        if options.values("o", "others") and not options.values("c", "cached"):
            untracked = _among(call, "ls-files", "-z", "--others")
            return [listing.where(untracked) for listing in listings]
        return list(listings)
    if call.program == "diff":
        revisions, paths = _revisions_and_paths(call, operands)
        differs = _differing(call, revisions, staged=bool(options.values("cached", "staged")))
        return [listing.where(differs) for listing in _named(call, paths or [_TOP])]
    if call.program == "status" or options.values("name-only", "name-status"):
        return [Listing(_top(call))]
    return None


def _subcommand(call: Invocation) -> Invocation:
    rest = iter(call.args)
    for arg in rest:
        if arg == "-C":
            call = call._replace(folder=call.path(next(rest, "")))
        elif arg == "-c":
            next(rest, "")
        elif not arg.startswith("-"):
            return call._replace(program=arg, args=list(rest))
    return call._replace(program="", args=[])


def _remove(call: Invocation) -> list[Touch]:
    options, paths = call.parse()
    return [] if options.values("cached", "n", "dry-run") else _edits(call, paths, lambda path: everything)


def _clean(call: Invocation) -> list[Touch]:
    options, paths = call.parse("e exclude")
    if options.values("n", "dry-run", "X"):
        return []
    is_untracked = _among(call, "ls-files", "-z", "--others")
    return _edits(call, paths or ["."], lambda path: everything if is_untracked(path) else None)


def _checkout(call: Invocation) -> list[Touch]:
    options, operands = call.parse("b B orphan")
    revisions, paths = _revisions_and_paths(call, operands)
    if not paths or call.program == "switch":
        return _restored(call, [_TOP], "HEAD") if options.values("f", "force", "discard-changes") else []
    return _restored(call, paths, revisions[0] if revisions else _side(options, _INDEX))


def _restore(call: Invocation) -> list[Touch]:
    options, paths = call.parse("s source")
    staged = options.values("S", "staged")
    if staged and not options.values("W", "worktree"):
        return []
    return _restored(call, paths, [*options.values("s", "source"), _side(options, "HEAD" if staged else _INDEX)][0])


def _side(options: Options, default: str) -> str:
    """Return the revision of the side of a conflict that the options choose."""
    return ":2" if options.values("ours") else ":3" if options.values("theirs") else default


def _reset(call: Invocation) -> list[Touch]:
    options, revisions = call.parse()
    return _restored(call, [_TOP], [*revisions, "HEAD"][0]) if options.values("hard", "merge", "keep") else []


def _stash(call: Invocation) -> list[Touch]:
    operands = call.parse("m message")[1]
    verb, *rest = operands if operands and call.args[0] != "--" else ["push", *operands]
    if verb in ("pop", "apply"):
        stash = [*rest, "0"][0]
        return _replay(call._replace(args=[f"stash@{{{stash}}}" if stash.isdecimal() else stash]))
    if verb == "save":
        return _restored(call, [_TOP], "HEAD")
    return _restored(call, rest or [_TOP], "HEAD") if verb == "push" else []


def _restored(call: Invocation, paths: list[str], revision: str) -> list[Touch]:
    differs = _differing(call, [] if revision[:1] in (_INDEX, ":") else [revision])

    def reach(path: str) -> Locate | None:
        return rewriting(_content(call, revision, path)) if differs(path) else None

    return _edits(call, paths, reach)


def _replay(call: Invocation) -> list[Touch]:
    from sidegraph.hosts.patch import replaying

    def touches(commit: str) -> list[Touch]:
        first, is_range, last = commit.partition("..")
        ends = [first or "HEAD", last or "HEAD"] if is_range else [f"{commit}^", commit]
        differs = _differing(call, ends)

        def reach(path: str) -> Locate | None:
            if not differs(path):
                return None
            old, new = (split_lines(_content(call, end, path)) for end in ends)
            return replaying(new, old) if call.program == "revert" else replaying(old, new)

        return _edits(call, [_TOP], reach)

    return [touch for commit in call.parse("m mainline X strategy strategy-option")[1] for touch in touches(commit)]


def _edits(call: Invocation, pathspecs: list[str], reach: Reach) -> list[Touch]:
    return [Touch(listing, True, reach=reach) for listing in _named(call, pathspecs)]


def _named(call: Invocation, pathspecs: list[str]) -> list[Listing]:
    """Return what pathspecs name. Git expands wildcards itself, and its `*` also matches a slash."""

    def listing(pathspec: str) -> Listing:
        if isinstance(pathspec, Listing):
            return pathspec
        full = os.path.normpath(os.path.join(_top(call), pathspec[2:])) if pathspec[:2] == _TOP else call.path(pathspec)
        if os.path.lexists(full) or not any(mark in pathspec for mark in "*?["):
            return Listing(full)
        return Listing(_top(call), lambda path: fnmatchcase(path, full))

    return [listing(pathspec) for pathspec in pathspecs if not pathspec.startswith((":!", ":^", ":(exclude"))]


def _revisions_and_paths(call: Invocation, operands: list[str]) -> tuple[list[str], list[str]]:
    if "--" in call.args:
        count = len(operands) - len(call.args[call.args.index("--") + 1 :])
    elif operands and not (isinstance(operands[0], Listing) or "*" in operands[0]):
        count = 0 if os.path.lexists(call.path(operands[0])) else 1
    else:
        count = 0
    return operands[:count], operands[count:]


def _top(call: Invocation) -> str:
    from sidegraph.workspace import find_root

    return (call.folder.isprintable() and find_root(real_path(call.folder))) or call.folder


def _content(call: Invocation, revision: str, path: str) -> str:
    """Return a file's text in a revision, which is empty where the revision lacks the file."""
    name = f"{revision}:{_from_top(call, path)}"
    return _git(call).blobs([name]).get(name, b"").decode("utf-8-sig", "replace")


def _differing(call: Invocation, revisions: list[str], *, staged: bool = False) -> Callable[[str], bool]:
    options = ["-z", "--name-only", "--no-renames", *(["--cached"] if staged else [])]
    # Git would otherwise lock its index to refresh it, just as the agent's own command needs it.
    return _among(call, "-c", "diff.autoRefreshIndex=false", "diff", *options, "--end-of-options", *revisions, "--")


def _among(call: Invocation, *args: str) -> Callable[[str], bool]:
    """Return a test of whether a git command that only reads lists a path. The command runs at the first test."""
    listed = cache(lambda: set(_git(call).fields(*args, check=False)))
    return lambda path: all(map(str.isprintable, args)) and _from_top(call, path) in listed()


def _from_top(call: Invocation, path: str) -> str:
    return as_in_git(_top(call), os.path.relpath(real_path(path), _top(call)).replace(os.sep, "/"))


def _git(call: Invocation) -> "Git":
    from sidegraph.git import Git

    return Git(_top(call))


_EDITORS: dict[str, Callable[[Invocation], list[Touch]]] = {
    "rm": _remove,
    "clean": _clean,
    "checkout": _checkout,
    "switch": _checkout,
    "restore": _restore,
    "reset": _reset,
    "stash": _stash,
    "revert": _replay,
    "cherry-pick": _replay,
}
