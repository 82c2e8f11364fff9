"""The hook protocol that began with Claude Code. Codex voids an answer that has any other key than these."""

import os
from collections.abc import Mapping

from sidegraph.hosts.adapters._tools import arguments, patch, result_text, shell_line, with_longer_task
from sidegraph.hosts.host import Event, EventKind, Payload, Reply, readable_output, text_field
from sidegraph.hosts.touch import Touch

_KINDS: dict[str, EventKind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "SubagentStart": "subagent_start",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "Stop": "stop",
}
_SHELLS = ("Bash", "PowerShell")


def basic_event(payload: Payload, kinds: Mapping[str, EventKind]) -> Event:
    """Return the event that the common fields give. `kinds` has the kind for each of the host's names."""
    if not isinstance(name := payload.get("hook_event_name"), str):
        raise ValueError("The host's event has no hook_event_name.")
    fields = ("cwd", "session_id", "agent_id", "tool_use_id", "prompt")
    cwd, session, subagent, call, prompt = (text_field(payload, field) for field in fields)
    event = Event(kinds.get(name, "other"), name, os.path.abspath(cwd), session, subagent, call, prompt)
    if event.kind == "start" and payload.get("source") == "resume":
        return event._replace(kind="resume")
    if event.kind == "stop" and payload.get("stop_hook_active"):
        return event._replace(kind="other")
    return event


def parse(payload: Payload) -> Event:
    event, tool = basic_event(payload, _KINDS), text_field(payload, "tool_name")
    if tool in _SHELLS:
        return event._replace(shell_line=_line(payload), output=_output(payload))
    if event.kind == "after_tool" and "sidegraph__" in tool:
        return event._replace(
            kind="after_mcp", text=result_text(payload.get("tool_response")), mcp_tool=tool.rpartition("__")[2]
        )
    return event


def touches(payload: Payload, cwd: str) -> list[Touch]:
    is_patch = payload.get("tool_name") == "apply_patch"
    return patch(text_field(arguments(payload), "command"), cwd) if is_patch else []


def encode(payload: Payload, reply: Reply) -> Payload:
    if reply.kind == "continue":
        return {"decision": "block", "reason": reply.text}
    fields: Payload = {"additionalContext": reply.text}
    if reply.kind == "deny":
        fields = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    elif reply.kind == "extend_task":
        fields = {"updatedInput": with_longer_task(payload, reply.text)}
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **fields}}


def _line(payload: Payload) -> str:
    """Return a shell tool's line. Codex, whose calls have a `turn_id`, gives every shell the name Bash."""
    if "turn_id" in payload:
        return shell_line(arguments(payload))
    return shell_line(arguments(payload), is_powershell=payload["tool_name"] == "PowerShell")


def _output(payload: Payload) -> str:
    """Return what a command printed. Codex gives one text, and Claude Code two streams or, on a failure, an error."""
    found = payload.get("tool_response")
    texts = [text_field(payload, "error")]
    if isinstance(found, dict):
        texts += [text_field(found, "stdout"), text_field(found, "stderr")]
    else:
        texts.append(text_field(payload, "tool_response"))
    return readable_output("\n".join(filter(None, texts)))
