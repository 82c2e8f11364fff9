"""Gemini CLI. It takes context only after a tool, and its subagents' calls look like their parent's."""

import os
import re

from sidegraph.hosts.adapters import _claude_style, _tools
from sidegraph.hosts.host import Event, EventKind, HookProtocol, Host, Payload, Reply, SettingsFile, text_field
from sidegraph.hosts.touch import Touch

_KINDS: dict[str, EventKind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
}
_MCP_PREFIX = "mcp_sidegraph_"
_KEPT_BYTES = 200_000  # About the latest 50,000 tokens, which Gemini CLI neither masks nor summarises.


def _parse(payload: Payload) -> Event:
    event = _claude_style.basic_event(payload, _KINDS)._replace(call=_tools.call_id(payload))
    if os.path.isfile(transcript := text_field(payload, "transcript_path")):
        event = event._replace(stretch=os.path.getsize(transcript) // _KEPT_BYTES)
    tool, given, response = text_field(payload, "tool_name"), _tools.arguments(payload), payload.get("tool_response")
    if event.kind == "prompt":  # It may hold the start hook's text, or be the stop hook's.
        prompt = re.sub(r"<hook_context>[^<]*</hook_context>", "", event.text)
        return event._replace(text="" if prompt.startswith("Sidegraph: before you stop") else prompt)
    if event.name == "PreCompress" and payload.get("trigger") == "manual":  # The automatic one comes on every turn.
        return event._replace(kind="new_context")
    if tool == "invoke_agent":
        return event._replace(kind="new_context", text="" if response else text_field(given, "prompt"))
    result = _tools.result_text(response.get("llmContent")) if isinstance(response, dict) else ""
    if event.kind == "after_tool" and tool.startswith(_MCP_PREFIX):
        return event._replace(kind="after_mcp", text=result, mcp_tool=tool.removeprefix(_MCP_PREFIX))
    if tool == "run_shell_command":
        event = _tools.running(event, given, result, "dir_path")
    return _tools.heard_afterwards(event, only_reads=tool in ("read_file", "grep_search"))


def _touches(payload: Payload, cwd: str) -> list[Touch]:
    given = _tools.arguments(payload)
    path = _tools.path_in(given, "file_path", cwd)
    match payload.get("tool_name"):
        case "read_file":
            return [_tools.read_range(path, given.get("start_line"), given.get("end_line"))]
        case "grep_search":
            return [_tools.search(_tools.path_in(given, "dir_path", cwd), text_field(given, "pattern"))]
        case "write_file":
            return [_tools.write(path, text_field(given, "content"))]
        case "replace":
            old, new = text_field(given, "old_string"), text_field(given, "new_string")
            return [_tools.replace_loosely(path, old, new, every=bool(given.get("allow_multiple")))]
    return []


def _encode(payload: Payload, reply: Reply) -> Payload:
    if reply.kind in ("deny", "continue"):
        return {"decision": "deny", "reason": reply.text}
    fields: Payload = {"additionalContext": reply.text}
    if reply.kind == "extend_task":
        fields = {"tool_input": _tools.with_longer_task(payload, reply.text)}
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **fields}}


HOST = Host(
    programs=("gemini",),
    signs=(".gemini", "GEMINI.md"),
    settings=(SettingsFile(".gemini/settings.json", "mcpServers", hooks="gemini.json"),),
    protocol=HookProtocol(_parse, _touches, _encode),
    next_step="Gemini CLI runs the hooks once you trust the folder.",
)
