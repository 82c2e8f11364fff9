"""OpenCode. It runs no commands as hooks, so the plugin `plugin/hooks/opencode.js` passes its events on."""

from sidegraph.hosts.adapters import _claude_style, _tools
from sidegraph.hosts.host import Event, EventKind, HookProtocol, Host, Payload, Reply, SettingsFile, text_field
from sidegraph.hosts.touch import Touch

_KINDS: dict[str, EventKind] = {
    "session.created": "start",
    "session.compacted": "start",
    "session.resumed": "resume",
    "chat.message": "prompt",
    "tool.execute.before": "before_tool",
    "tool.execute.after": "after_tool",
    "session.idle": "stop",
}
_MCP_PREFIX = "sidegraph_"


def _parse(payload: Payload) -> Event:
    event, tool = _claude_style.basic_event(payload, _KINDS), text_field(payload, "tool_name")
    given, result = _tools.arguments(payload), _tools.result_text(payload.get("tool_response"))
    if event.name == "session.created" and event.subagent:
        return event._replace(kind="subagent_start")
    if event.kind == "after_tool" and tool.startswith(_MCP_PREFIX):
        return event._replace(kind="after_mcp", text=result, mcp_tool=tool.removeprefix(_MCP_PREFIX))
    if tool == "bash":
        event = _tools.running(event, given, result, "workdir")
    return _tools.heard_afterwards(event, only_reads=tool in ("read", "grep"))


def _touches(payload: Payload, cwd: str) -> list[Touch]:
    given = _tools.arguments(payload)
    path = _tools.path_in(given, "filePath", cwd)
    match payload.get("tool_name"):
        case "read":
            return [_tools.read_from(path, given)]
        case "grep":
            return [_tools.search(_tools.path_in(given, "path", cwd), text_field(given, "pattern"))]
        case "write":
            return [_tools.write(path, text_field(given, "content"))]
        case "edit":
            old, new = text_field(given, "oldString"), text_field(given, "newString")
            return [_tools.replace_loosely(path, old, new, every=bool(given.get("replaceAll")))]
        case "apply_patch":
            return _tools.patch(text_field(given, "patchText"), cwd)
    return []


def _encode(payload: Payload, reply: Reply) -> Payload:
    return {"kind": reply.kind, "text": reply.text}


_SERVER = {"type": "local", "command": ["sidegraph", "mcp"]}
HOST = Host(
    programs=("opencode",),
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    settings=(
        SettingsFile(".opencode/plugins/sidegraph.js", hooks="opencode.js"),
        # OpenCode 2 keeps servers in `mcp.servers`, and still reads those that OpenCode 1 keeps in `mcp`.
        SettingsFile("opencode.json", "mcp", _SERVER, preferred_name="opencode.jsonc", preferred_servers="servers"),
    ),
    protocol=HookProtocol(_parse, _touches, _encode),
)
