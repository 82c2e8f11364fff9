"""GitHub Copilot. Its command line and its cloud agent have one set of tools, and VS Code another."""

import os

from sidegraph.hosts.adapters import _claude_style, _tools
from sidegraph.hosts.host import Event, HookProtocol, Host, Payload, Reply, SettingsFile, text_field
from sidegraph.hosts.touch import Touch

_SHELLS = ("Bash", "run_in_terminal")
_MCP_PREFIXES = ("sidegraph-", "mcp_sidegraph_")


def _parse(payload: Payload) -> Event:
    event = _claude_style.parse(_named(payload))._replace(call=_tools.call_id(payload))
    if not _is_from_vscode(payload):
        event = event._replace(reads_rules_of=("copilot", "claude-code"))
    if parent := text_field(payload, "parent_agent_id"):
        event = event._replace(session=parent)
    if event.name == "PreCompact":
        return event._replace(kind="new_context")
    if (event.kind == "stop" and event.subagent) or (event.kind == "prompt" and _is_from_vscode(payload)):
        return event._replace(kind="other")  # VS Code takes no context on a prompt.
    tool = text_field(payload, "tool_name")
    if tool in _SHELLS:
        return _tools.running(event, _tools.arguments(payload), _result(payload))
    if event.name == "PostToolUse" and tool.startswith(_MCP_PREFIXES):
        name = tool.removeprefix(_MCP_PREFIXES[0]).removeprefix(_MCP_PREFIXES[1])
        return event._replace(kind="after_mcp", text=_result(payload), mcp_tool=name)
    return event


def _named(payload: Payload) -> Payload:
    """Return the payload with its event's name, which the start of a subagent comes without."""
    return {"hook_event_name": "SubagentStart"} | payload if "agentName" in payload else payload


def _is_from_vscode(payload: Payload) -> bool:
    return "transcript_path" in payload or "tool_use_id" in payload


def _result(payload: Payload) -> str:
    result = payload.get("tool_result")
    if isinstance(result, dict):
        return text_field(result, "text_result_for_llm")
    return text_field(payload, "tool_response") or text_field(payload, "error")


def _touches(payload: Payload, cwd: str) -> list[Touch]:
    tool, given = text_field(payload, "tool_name"), _tools.arguments(payload)
    if tool == "Grep":
        paths = given.get("paths") or given.get("path") or ""
        paths = paths if isinstance(paths, list) else [paths]
        return [_tools.search(os.path.join(cwd, str(path)), text_field(given, "pattern")) for path in paths]
    if tool in ("Edit", "apply_patch") and "path" not in given:
        return _tools.patch(text_field(given, "input") if given else text_field(payload, "tool_input"), cwd)
    if tool not in ("Read", "Edit", "Write"):
        return _vscode_touches(tool, given, cwd)
    path = _tools.path_in(given, "path", cwd)
    if tool == "Read" or given.get("command") == "view":
        lines = given.get("view_range")
        return [_tools.read_range(path, *lines) if isinstance(lines, list) and len(lines) == 2 else Touch(path)]
    if "file_text" in given:
        return [_tools.write(path, text_field(given, "file_text"))]
    if "old_str" in given:
        return [_tools.replace_loosely(path, text_field(given, "old_str"), text_field(given, "new_str"))]
    return [Touch(path, True)]


def _vscode_touches(tool: str, given: Payload, cwd: str) -> list[Touch]:
    path = _tools.path_in(given, "filePath", cwd)
    match tool:
        case "read_file":
            return [_tools.read_range(path, given.get("startLine"), given.get("endLine"))]
        case "grep_search":
            return [_tools.search(cwd, text_field(given, "query"))]
        case "create_file":
            return [_tools.write(path, text_field(given, "content"))]
        case "replace_string_in_file":
            return [_tools.replace_loosely(path, text_field(given, "oldString"), text_field(given, "newString"))]
        case "multi_replace_string_in_file" if isinstance(edits := given.get("replacements"), list):
            return [touch for edit in edits for touch in _vscode_touches("replace_string_in_file", edit, cwd)]
        case "insert_edit_into_file" | "edit_notebook_file":
            return [Touch(path, True)]
        case "editFiles" if isinstance(files := given.get("files"), list):
            return [Touch(os.path.join(cwd, str(file)), True) for file in files]
    return []


def _encode(payload: Payload, reply: Reply) -> Payload:
    """Return the answer both at the top, where the command line reads it, and nested, where VS Code does."""
    name = _named(payload)["hook_event_name"]
    fields: Payload = {"additionalContext": reply.text}
    if reply.kind == "continue":
        fields = {"decision": "block", "reason": reply.text}
    elif reply.kind == "deny":  # VS Code documents the reason as being for the person.
        denial: Payload = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
        fields = denial | fields if _is_from_vscode(payload) else denial
    nested: Payload = {"hookSpecificOutput": {"hookEventName": name, **fields}}
    return nested if name == "PreToolUse" else fields | nested


HOST = Host(
    programs=("copilot",),
    signs=(".github/copilot-instructions.md", ".github/instructions", ".github/copilot"),
    settings=(
        SettingsFile(".github/hooks/sidegraph.json", hooks="copilot.json"),
        SettingsFile(".mcp.json", "mcpServers"),
    ),
    protocol=HookProtocol(_parse, _touches, _encode),
    next_step="Copilot runs the hooks once you trust the folder. Its cloud agent needs Sidegraph installed as well.",
)
