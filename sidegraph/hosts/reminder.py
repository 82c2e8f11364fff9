"""When an agent that is about to stop should be asked what it learned."""

import time

from sidegraph.hosts.agent import Agent

_FILES = 3
_EDITS = 5
_AGAIN_SECONDS = 30 * 60
_AGAIN_COMMITS = 10


def take_reminder(agent: Agent) -> bool:
    """True at most once for a stretch of work: the reminder is written down before it is given."""
    session = agent.event.session
    [(files, edits)] = agent.db.rows("SELECT count(DISTINCT path), count(*) FROM edits WHERE session = ?", session)
    if agent.event.fields.get("stop_hook_active") or (files < _FILES and edits < _EDITS):
        return False
    git = agent.index.git
    for head, at in agent.db.rows("SELECT head, at FROM reminders WHERE session = ?", session):
        if time.time() - at < _AGAIN_SECONDS:
            return False
        if int(git.text("rev-list", "--count", f"{head}..HEAD", "--", check=False) or 0) < _AGAIN_COMMITS:
            return False
    agent.db.rows("REPLACE INTO reminders VALUES (?, ?, ?)", session, git.commit("HEAD"), time.time())
    agent.clear_edits()
    return True
