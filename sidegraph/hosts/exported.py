"""The records that a host loads by itself from exported rule files, and that a hook must not repeat."""

import os
import re
from collections.abc import Sequence

from sidegraph.hosts.agent import Agent
from sidegraph.recall import render

_OWNER = "rule files"


def note_files(agent: Agent) -> None:
    """Keep the rule files as they are at the start. A host may never see what is exported later."""
    from sidegraph.exporting.rule_files import FORMATS

    root = agent.index.workspace.root
    is_home = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or agent.event.cwd) == root
    forms = [FORMATS[host] for host in agent.event.reads_rules_of if is_home]
    agent.keep_texts(_OWNER, {f"{form.folder}/{name}": text for form in forms for name, text in form.owned(root)})


def credit(agent: Agent, read: Sequence[str] = ()) -> set[str]:
    """Count as known what the host has loaded in full once it has read these files, and return those ids."""
    if not (texts := agent.kept_texts(_OWNER)):
        return set()
    from sidegraph.exporting.rule_files import is_loaded
    from sidegraph.recall import layout

    known: set[str] = set()
    for path, text in texts.items():
        if is_loaded(text, read) and os.path.exists(os.path.join(agent.index.workspace.root, path)):
            for prefix, block in layout.blocks(re.sub(r"\\(.)", r"\1", text)):
                records = agent.index.records.find(id_prefix=prefix)
                known.update(record["id"] for record in records if render.is_uncut(record, block))
    agent.learn(known)
    return known
