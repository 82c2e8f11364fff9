"""The files that a shell line or a whole conversation has changed, with their text before and after."""

import os
from collections.abc import Iterable, Mapping

from sidegraph.git import Git
from sidegraph.hosts import journal
from sidegraph.hosts.agent import Agent
from sidegraph.hosts.foresight import plain
from sidegraph.triggers.kind import Edit
from sidegraph.workspace import Workspace
from sidegraph.worktree import CODE, read_file

_MOST_FILES = 2000
_MOST_BYTES = 16 << 20
_MADE_HERE = r"^(commit|cherry-pick|revert|am|rebase \(continue\))"
"""How the reflog names a commit that was made in this work tree, unlike one that a pull brought."""


def shell_paths(agent: Agent) -> list[str]:
    """Return the paths that a shell line edits. Only afterwards is it sure how."""
    touches = (touch for touch in agent.touches if touch.edits and agent.event.shell_line)
    return list(dict.fromkeys(touch.path for touch in touches))[:_MOST_FILES]


def behind(agent: Agent, kept: Mapping[str, str]) -> list[Edit]:
    """Return what a shell line has done to its files. `kept` has earlier texts."""
    workspace, paths = agent.index.workspace, {*shell_paths(agent), *kept}
    folders = [path for path in paths if os.path.isdir(os.path.join(workspace.root, path))]
    if folders:
        spans = journal.read(workspace).spans(agent.event.call)
        paths |= {path for path in _uncommitted(workspace.git) if was_written(workspace, path, spans)}
    return since(workspace, dict.fromkeys(sorted(paths - set(folders)), "HEAD"), kept)


def of_conversation(workspace: Workspace) -> dict[str, str]:
    """Return the files that a conversation has changed, committed or not, each with the commit that it began at."""
    calls = journal.read(workspace)
    if not calls.entries:
        return {}
    first, spans, named = calls.entries[0], calls.spans(), calls.paths
    committed = workspace.git.fields(
        *("log", "--walk-reflogs", "--extended-regexp", f"--grep-reflog={_MADE_HERE}", "--no-merges", "--no-renames"),
        *("--format=", "--name-only", "-z", f"--since=@{int(first.at)} +0000", "HEAD", *CODE),
        check=False,
    )
    bases = dict.fromkeys(_uncommitted(workspace.git), "HEAD") | dict.fromkeys(committed, first.head)
    return {path: base for path, base in bases.items() if path in named or was_written(workspace, path, spans)}


def since(workspace: Workspace, bases: Mapping[str, str], kept: Mapping[str, str]) -> list[Edit]:
    """Return how files differ from their `kept` text, or else from their version in a commit."""
    names = {path: f"{base}:{path}" for path, base in list(bases.items())[:_MOST_FILES] if path not in kept}
    blobs = workspace.git.blobs(names.values()) if names else {}
    before = {path: _decoded(blobs.get(name, b"")) for path, name in names.items()} | dict(kept)
    found = [Edit(path, text, text_of(workspace, path)) for path, text in before.items()]
    created = {path for path, name in names.items() if name not in blobs and os.path.isfile(f"{workspace.root}/{path}")}
    return [edit for edit in found if edit.before != edit.after or edit.path in created]


def text_of(workspace: Workspace, path: str) -> str:
    """Return a file's text, which is empty for one that is missing or huge."""
    return _decoded(read_file(workspace.root, path, _MOST_BYTES) or b"")


def _decoded(content: bytes) -> str:
    return plain(content.decode(errors="replace"))


def _uncommitted(git: Git) -> list[str]:
    listing = git.fields("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", *CODE, check=False)
    return [entry[3:] for entry in listing]


def was_written(workspace: Workspace, path: str, spans: Iterable[tuple[float, float]]) -> bool:
    """Tell whether a file was last written within one of the spans. For one that is gone, its folder tells."""
    full = os.path.join(workspace.root, path)
    while not os.path.lexists(full):
        full = os.path.dirname(full)
    written = os.lstat(full).st_mtime
    return any(start <= written <= end for start, end in spans)
