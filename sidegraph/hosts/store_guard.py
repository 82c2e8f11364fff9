"""Keep agents' edits out of `.sidegraph/`, whose files only Sidegraph and people write."""

import os
import time

from sidegraph.errors import SidegraphError
from sidegraph.hosts.agent import Agent
from sidegraph.hosts.spelling import real_path
from sidegraph.hosts.touch import Touch, read_text, split_lines
from sidegraph.model.paths import STORE
from sidegraph.model.text import inline

DENIAL = (
    "Files under .sidegraph/ are written once, by Sidegraph, and its settings are for a person to change. To add or "
    "correct a record, call propose_decisions (`supersedes` replaces one) or run `sidegraph add`. To repair an anchor, "
    "call update_anchors. For anything else, ask the user."
)
_WARNING = (
    "Sidegraph held this command back: it may also change or delete files under .sidegraph/, which are written once. "
    "Leave that folder out. If it is out of reach already, or the user asked for this, make the same call again.\n"
)
_HARM = (
    "Sidegraph: before you stop, note that these files differ from HEAD and changed during your turn: {}. "
    "Only Sidegraph and people write them. If a script or a tool that you ran did this, tell the user. "
    "`sidegraph doctor --fix` restores stored files from git. This is said once."
)
_WARNED = "warned"
_TURN = "turn"
_DIFFERING = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--", STORE)
_FILES_TRIED = 200  # The newest, since those are the ones that git may not have yet.


def names_store(root: str, touch: Touch) -> bool:
    """Tell whether a touch edits the store of this work tree, or one that it includes."""
    folder, found, _ = f"/{touch.path}/".partition(f"/{STORE}/")
    if not (touch.edits and found):
        return False
    return not folder or real_path(root + folder) in (real_path(os.path.join(root, each)) for each in _included(root))


def _included(root: str) -> list[str]:
    from sidegraph.store import config
    from sidegraph.store.files import Store

    try:
        return list(config.load(Store(os.path.join(root, STORE)))["include"])
    except SidegraphError:
        return []


def warning(agent: Agent) -> str:
    """Return the reason to hold back an edit of the whole work tree. Its reach is a guess, so a retry passes."""
    reaches = [touch.reach for touch in agent.touches if touch.reach and not touch.path]
    if not (reaches and agent.remembers) or agent.event.shell_line in agent.marked(_WARNED):
        return ""
    root = agent.index.workspace.root
    files = [os.path.join(root, STORE, "config.yaml")]
    for section in ("records", "events"):
        for folder, _, names in os.walk(os.path.join(root, STORE, section)):
            files += [os.path.join(folder, name) for name in names]
    for file in sorted(filter(os.path.isfile, files), key=os.path.getmtime)[-_FILES_TRIED:]:
        locators = filter(None, (reach(os.path.relpath(file, root)) for reach in reaches))
        if any(locate(split_lines(read_text(file))) for locate in locators):
            agent.mark(_WARNED, [agent.event.shell_line])
            return _WARNING
    return ""


def start_turn(agent: Agent) -> None:
    agent.mark(_TURN, [""])


def harm(agent: Agent) -> str:
    """Return what to say of committed files of the store that were changed or deleted unseen, as by a script."""
    if not (began := agent.marked_at(_TURN)):
        return ""
    start_turn(agent)
    workspace = agent.index.workspace
    differing = [entry[3:] for entry in workspace.git.fields(*_DIFFERING, check=False) if "A" not in entry[:2]]
    if not differing:
        return ""
    from sidegraph.hosts.edits import was_written

    purged = {workspace.shown_path(file.path) for file in agent.index.entries.stubs()}
    harmed = [path for path in differing if path not in purged and was_written(workspace, path, [(began, time.time())])]
    return _HARM.format(inline(", ".join(harmed), 600)) if harmed else ""
