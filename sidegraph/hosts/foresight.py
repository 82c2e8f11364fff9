"""The files as a call would leave them, and the records that this may set off. Every edit loads this module."""

import os
from collections.abc import Sequence

from sidegraph.hosts.agent import Agent
from sidegraph.hosts.touch import read_text
from sidegraph.triggers.kind import Edit


def ahead(agent: Agent) -> list[Edit]:
    """Return a call's edits, as far as it spells them out."""
    found: dict[str, Edit] = {}
    unknown: set[str] = set()
    for touch in (touch for touch in agent.touches if touch.edits and touch.path not in unknown):
        if touch.rewrite and touch.path not in found:
            text = plain(read_text(os.path.join(agent.index.workspace.root, touch.path)))
            found[touch.path] = Edit(touch.path, text, text)
        if touch.rewrite and (after := touch.rewrite(found[touch.path].after)) is not None:
            found[touch.path] = found[touch.path]._replace(after=plain(after))
        else:
            unknown.add(touch.path)
    return [edit for edit in found.values() if edit.before != edit.after]


def cued(agent: Agent, edits: Sequence[Edit]) -> list[str]:
    """Return the records with a trigger that may fire on these edits."""
    return [record for edit in edits for record in agent.cues.met("edits", edit.after)]


def plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
