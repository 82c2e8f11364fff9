"""What a host's module declares, and the neutral events and replies through which it speaks to the hooks."""

import os
import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Literal, NamedTuple

from sidegraph.hosts.touch import Touch

Payload = dict[str, object]
"""A JSON object in a host's own form. Only that host's module looks inside."""
EventKind = Literal[
    "start",
    "resume",
    "new_context",
    "prompt",
    "delegate",
    "subagent_start",
    "before_tool",
    "after_tool",
    "after_mcp",
    "stop",
    "other",
]
"""After `new_context`, calls come from a model that may not have what the agent was told, and no start says so."""
SERVER = {"command": "sidegraph", "args": ["mcp"]}


class Event(NamedTuple):
    kind: EventKind
    name: str
    """The host's own name for the event, which the log of failures shows."""
    cwd: str
    session: str
    subagent: str = ""
    call: str = ""
    text: str = ""
    """The user's prompt, a subagent's task, or the result of one of Sidegraph's MCP tools."""
    mcp_tool: str = ""
    shell_line: str = ""
    output: str = ""
    """What the shell line printed, whether or not it failed."""
    postpones: bool = False
    """Whether the host takes context on this call only once the tool has run."""
    stretch: int = 0
    """Where a host drops old context unannounced, a number that changes before it may have done so."""
    reads_rules_of: tuple[str, ...] = ()
    """The hosts whose exported rule files it is known to load, at the start and when its own tool reads a file."""


class Reply(NamedTuple):
    """What a hook says: context, a denial, an addition to a subagent's task, or a reason not to stop yet."""

    kind: Literal["context", "deny", "extend_task", "continue"] = "context"
    text: str = ""


class HookProtocol(NamedTuple):
    parse: Callable[[Payload], Event]
    touches: Callable[[Payload, str], list[Touch]]
    """It takes a call of any tool but the shell, and its folder, and returns what that touches, with full paths."""
    encode: Callable[[Payload, Reply], Payload]
    guest: Callable[[Payload], str] = lambda payload: ""
    """It names the host that sent a payload, if that is another one which loads this host's settings."""


class SettingsFile(NamedTuple):
    name: str
    servers: str = ""
    """The key under which the file lists MCP servers, if Sidegraph's goes there."""
    server: Mapping[str, object] = SERVER
    hooks: str = ""
    """The file in `plugin/hooks/` whose hooks go there, if any do."""
    preferred_name: str = ""
    """A file that the host reads instead, if it exists."""
    preferred_servers: str = ""
    """A key inside `servers` that holds them instead, if it exists."""
    is_local: bool = False
    """Whether it is for this machine alone. It is then written only if the hook is not on PATH, with its full path."""


class Host(NamedTuple):
    programs: tuple[str, ...]
    signs: tuple[str, ...]
    """Files and folders that show that a repository uses the host."""
    settings: tuple[SettingsFile, ...]
    protocol: HookProtocol | None = None
    next_step: str = ""


def host_names() -> list[str]:
    entries = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "adapters")))
    return [entry[:-3].replace("_", "-") for entry in entries if entry.endswith(".py") and entry[0].isalpha()]


def load_host(name: str) -> Host:
    """Return one of `host_names`, without importing any other."""
    host: Host = import_module(f"sidegraph.hosts.adapters.{name.replace('-', '_')}").HOST
    return host


def sender(wired_for: str, payload: Payload) -> tuple[str, HookProtocol]:
    """Return the host that sent a payload, and its protocol. One that has none is answered as Claude Code is."""
    protocol = load_host(wired_for).protocol if wired_for in host_names() else None
    if protocol is None:
        return sender("claude-code", payload)
    guest = protocol.guest(payload)
    return sender(guest, payload) if guest else (wired_for, protocol)


def readable_output(output: str) -> str:
    """Return a command's output without colours."""
    return re.sub(r"\x1b\[[0-9;]{0,40}[mK]", "", output) if "\x1b" in output else output


def text_field(payload: Payload, name: str) -> str:
    """Return a field as text that can be stored. JSON can carry half a surrogate pair, which SQLite refuses."""
    return str(payload.get(name) or "").encode(errors="replace").decode()
