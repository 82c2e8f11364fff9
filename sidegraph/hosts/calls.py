"""What a host's tool call touches."""

import os
from typing import Any

from sidegraph.hosts.event import Event
from sidegraph.hosts.touch import Touch, between, everything, matching, replacing, rewriting

_READ_LINES = 2000  # What Claude Code reads when it is given no limit.


def touches(event: Event) -> list[Touch]:
    """With absolute paths."""
    arguments = event.arguments
    if event.tool == "Bash":
        from sidegraph.hosts.shell import read_shell

        return read_shell(_text(arguments, "command"), event.cwd)
    if event.tool == "apply_patch":
        from sidegraph.hosts.patch import read_patch

        return read_patch(_text(arguments, "command"), event.cwd)
    if event.tool == "Grep":
        pattern = _text(arguments, "pattern")
        return [Touch(os.path.join(event.cwd, _text(arguments, "path")), False, matching([pattern]), pattern)]
    named = _text(arguments, "file_path") or _text(arguments, "notebook_path")
    return _file_touches(event.tool, os.path.join(event.cwd, named), arguments) if named else []


def _file_touches(tool: str, path: str, arguments: dict[str, Any]) -> list[Touch]:
    if tool == "Read":
        first = max(_number(arguments, "offset"), 1)
        return [Touch(path, False, between(first, first + (_number(arguments, "limit") or _READ_LINES) - 1))]
    if tool == "Write":
        return [Touch(path, True, rewriting(_text(arguments, "content")))]
    if tool == "NotebookEdit":
        return [Touch(path, True, everything)]
    edits = {"Edit": [arguments], "MultiEdit": arguments.get("edits", [])}.get(tool, [])
    return [
        Touch(path, True, replacing(_text(e, "old_string"), _text(e, "new_string"), every=bool(e.get("replace_all"))))
        for e in edits
    ]


def _text(arguments: dict[str, Any], name: str) -> str:
    return str(arguments.get(name) or "")


def _number(arguments: dict[str, Any], name: str) -> int:
    text = _text(arguments, name)
    return int(text) if text.isdecimal() else 0
