"""Cursor, from its documents. It takes context only at the start and after a tool."""

import contextlib
import json
import os

from sidegraph.hosts.adapters import _tools
from sidegraph.hosts.host import Event, EventKind, HookProtocol, Host, Payload, Reply, SettingsFile, text_field
from sidegraph.hosts.spelling import native
from sidegraph.hosts.touch import Touch

_KINDS: dict[str, EventKind] = {
    "sessionStart": "start",
    "preCompact": "new_context",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "stop": "stop",
}
_MCP_PREFIX = "MCP:"


def _parse(payload: Payload) -> Event:
    name, session, tool = (text_field(payload, field) for field in ("hook_event_name", "conversation_id", "tool_name"))
    given, roots = _tools.arguments(payload), payload.get("workspace_roots")
    cwd = _tools.path_in(payload, "cwd", native(str(roots[0])) if isinstance(roots, list) and roots else "")
    cwd = _tools.path_in(given, "cwd", cwd)
    event = Event(_KINDS.get(name, "other"), name, os.path.abspath(cwd), session, call=_tools.call_id(payload))
    if event.kind == "stop" and (payload.get("loop_count") or payload.get("status", "completed") != "completed"):
        return event._replace(kind="other")
    if name == "postToolUse" and tool.startswith(_MCP_PREFIX):  # The name does not tell whose tool it is.
        return event._replace(kind="after_mcp", text=_result(payload), mcp_tool=tool.removeprefix(_MCP_PREFIX))
    if tool == "Shell":
        event = _tools.running(event, given, _result(payload), "working_directory")
    return _tools.heard_afterwards(event, only_reads=tool in ("Read", "Grep"))


def _result(payload: Payload) -> str:
    """Return what a tool gave, which comes as JSON inside a string."""
    text = text_field(payload, "tool_output") or text_field(payload, "error_message")
    with contextlib.suppress(ValueError):
        if isinstance(result := json.loads(text), dict):
            streams = (text_field(result, name) for name in ("output", "stdout", "stderr"))
            return "\n".join(filter(None, (*streams, _tools.result_text(result))))
    return text


def _touches(payload: Payload, cwd: str) -> list[Touch]:
    given = _tools.arguments(payload)
    path = _tools.path_in(given, "file_path" if "file_path" in given else "path", cwd)
    match payload.get("tool_name"):
        case "Read":
            return [_tools.read_from(path, given)]
        case "Grep":
            return [_tools.search(path, text_field(given, "pattern"))]
        case "Write" if "content" in given:
            return [_tools.write(path, text_field(given, "content"))]
        case "Write" | "StrReplace" if "old_string" in given:
            old, new = text_field(given, "old_string"), text_field(given, "new_string")
            return [_tools.replace_loosely(path, old, new, every=bool(given.get("replace_all")))]
        case "Write" | "Delete":
            return [Touch(path, True)]
    return []


def _encode(payload: Payload, reply: Reply) -> Payload:
    if reply.kind == "deny":
        return {"permission": "deny", "agent_message": reply.text, "user_message": reply.text}
    return {"followup_message" if reply.kind == "continue" else "additional_context": reply.text}


HOST = Host(
    programs=("cursor", "cursor-agent"),
    signs=(".cursor", ".cursorrules"),
    settings=(SettingsFile(".cursor/hooks.json", hooks="cursor.json"), SettingsFile(".cursor/mcp.json", "mcpServers")),
    protocol=HookProtocol(_parse, _touches, _encode),
)
