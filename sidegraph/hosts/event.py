"""One event from a host, and the answers that both hosts accept. Codex voids an answer that has any other key."""

import json
import os
import zlib
from typing import Any, NamedTuple

Answer = dict[str, Any]


class Event(NamedTuple):
    fields: dict[str, Any]
    source: str
    """The hook's arguments. They tell the plugin's registration from the project's."""
    checksum: int
    """Equal for every registration that is handed the same event."""

    @classmethod
    def parse(cls, payload: bytes, source: str) -> "Event":
        fields = json.loads(payload)
        if not isinstance(fields, dict) or not isinstance(fields.get("hook_event_name"), str):
            raise ValueError("The host's event is not a JSON object with a hook_event_name.")
        return cls(fields, source, zlib.crc32(payload))

    def text(self, name: str) -> str:
        return storable(str(self.fields.get(name) or ""))

    @property
    def name(self) -> str:
        return self.text("hook_event_name")

    @property
    def cwd(self) -> str:
        return os.path.abspath(self.text("cwd"))

    @property
    def session(self) -> str:
        return self.text("session_id")

    @property
    def tool(self) -> str:
        return self.text("tool_name")

    @property
    def spawns(self) -> bool:
        return self.name == "PreToolUse" and self.tool == "Agent"

    @property
    def asked_sidegraph(self) -> bool:
        return self.name == "PostToolUse" and "sidegraph__" in self.tool

    @property
    def arguments(self) -> dict[str, Any]:
        found = self.fields.get("tool_input")
        return found if isinstance(found, dict) else {}

    @property
    def result(self) -> str:
        """The text that an MCP tool gave. Codex wraps the blocks in an object, and Claude Code does not."""
        found = self.fields.get("tool_response")
        blocks = found.get("content") if isinstance(found, dict) else found
        return "\n".join(block.get("text", "") for block in blocks) if isinstance(blocks, list) else str(blocks)

    def context(self, text: str) -> Answer:
        return self._specific(additionalContext=text) if text else {}

    def denial(self, reason: str) -> Answer:
        return self._specific(permissionDecision="deny", permissionDecisionReason=reason)

    def rewritten(self, **arguments: str) -> Answer:
        return self._specific(updatedInput=self.arguments | arguments)

    def _specific(self, **fields: object) -> Answer:
        return {"hookSpecificOutput": {"hookEventName": self.name, **fields}}


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, which SQLite refuses."""
    return text.encode(errors="replace").decode()
