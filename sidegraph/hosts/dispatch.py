"""Hand an event to its hook, in the right work tree, and once however many times the hook is registered."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial

from sidegraph.hosts import hooks, store_guard
from sidegraph.hosts.agent import Agent
from sidegraph.hosts.host import Event, Reply
from sidegraph.hosts.roots import home_root
from sidegraph.hosts.spelling import as_in_git, real_path
from sidegraph.hosts.touch import Locate, Touch
from sidegraph.index.reader import open_index
from sidegraph.model.text import inline
from sidegraph.workspace import Workspace, store_root

_ROOM_BYTES = 6000  # With one more work tree's records, this fits the 10,000 bytes that hosts pass whole.


def dispatch(event: Event, touches: list[Touch], registration: str, checksum: int) -> Reply:
    """Return the reply to an event. Its `checksum` is equal for every registration that is handed the same event."""

    def run(hook: Callable[[Agent], Reply], root: str) -> Reply | None:
        with (
            open_index(Workspace(root, event.session), "hurried") as index,
            closing(Agent(index, event, roots[root])) as agent,
        ):
            return agent.once(partial(_answer, hook), registration, checksum)

    roots = _by_root(touches, event.cwd)
    if (event.shell_line or not touches) and (home := home_root(event)):
        roots.setdefault(home, [])
    turns = [(hooks.HOOKS[event.kind], root) for root in roots]
    if event.kind == "before_tool":
        if any(store_guard.names_store(tree, touch) for tree, found in roots.items() for touch in found):
            return Reply("deny", store_guard.DENIAL)
        turns[:0] = [(hooks.guard, root) for root in list(roots)[1:]]  # Nothing is pushed with a call that is denied.
    said = Reply()
    for hook, root in turns:
        if hook is hooks.HOOKS[event.kind] and root != next(iter(roots)) and len(said.text.encode()) > _ROOM_BYTES:
            break  # What does not fit is not marked as seen, so the next call brings it.
        if (reply := run(hook, root)) is None:
            break
        if reply.text:
            heading = f"In {inline(root, 300)}:\n" if len(roots) > 1 else ""
            said = Reply(reply.kind, f"{said.text}\n{heading}{reply.text}".lstrip("\n"))
        if reply.kind == "deny":
            break
    return said


def _answer(hook: Callable[[Agent], Reply], agent: Agent) -> Reply:
    agent.expire()
    if agent.event.kind == "before_tool" and (warning := store_guard.warning(agent)):
        return Reply("deny", warning + hooks.guard(agent).text)
    return hook(agent)


def _by_root(touches: list[Touch], cwd: str) -> dict[str, list[Touch]]:
    """Group touches by work tree, with edits first and with paths from the root.

    An agent may work in another work tree than the one that it started in, or on a folder above its own.
    """
    found: dict[str, list[Touch]] = {}
    for touch in sorted(touches, key=lambda touch: not touch.edits):
        if not touch.path.isprintable():
            continue
        full = real_path(touch.path)
        root = store_root(full) or (touch.reach and store_root(real_path(cwd)))
        if root and (_is_within(full, root) or _is_within(root, full)):
            found.setdefault(root, []).append(_from_root(touch, root, full))
    return found


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _from_root(touch: Touch, root: str, full: str) -> Touch:
    def reach(file: str) -> Locate | None:
        as_written = os.path.join(touch.path, os.path.relpath(os.path.join(root, file), full))
        return touch.reach(os.path.normpath(as_written)) if touch.reach else None

    path = as_in_git(root, full[len(root) :].replace(os.sep, "/").lstrip("/"))
    return touch._replace(path=path, reach=reach if touch.reach else None)
