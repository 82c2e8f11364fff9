"""The tools that every host has under names of its own: how their calls are read, and what they do to files."""

import os
import re
import sys
import zlib
from functools import partial

from sidegraph.hosts.host import Event, Payload, readable_output, text_field
from sidegraph.hosts.spelling import native
from sidegraph.hosts.touch import Span, Touch, between, everything, matching, replaced, replacing, rewriting

RUNS_POWERSHELL = sys.platform == "win32"
"""Whether a host's shell tool is PowerShell. Claude Code alone says which shell it means."""
_READ_LINES = 2000  # What hosts read when they are given no limit.


def arguments(payload: Payload) -> Payload:
    found = payload.get("tool_input")
    return found if isinstance(found, dict) else {}


def with_longer_task(payload: Payload, text: str) -> Payload:
    """Return all the arguments of a call that starts a subagent, with text added to its prompt."""
    return arguments(payload) | {"prompt": f"{arguments(payload)['prompt']}\n\n{text}"}


def number(given: object) -> int:
    return int(text) if (text := str(given)).isdecimal() else 0


def call_id(payload: Payload) -> str:
    """Return the id of a tool call. Where the host gives none, its arguments tie its end to its start."""
    return text_field(payload, "tool_use_id") or str(zlib.crc32(ascii(payload.get("tool_input")).encode()))


def heard_afterwards(event: Event, *, only_reads: bool) -> Event:
    """Return the event of a host that takes no context before a tool. A read is then answered once, at its end."""
    if only_reads:
        return event._replace(kind="before_tool" if event.kind == "after_tool" else "other")
    return event._replace(postpones=event.kind in ("before_tool", "after_tool"))


def running(event: Event, given: Payload, output: str, folder_argument: str = "") -> Event:
    """Return the event of a shell tool, in the folder that its call names."""
    cwd = os.path.abspath(path_in(given, folder_argument, event.cwd))
    return event._replace(cwd=cwd, shell_line=shell_line(given), output=readable_output(output))


def result_text(result: object) -> str:
    """Return the text that a tool gave, as one string or in blocks, whether or not an object wraps them."""
    blocks = result.get("content") if isinstance(result, dict) else result
    if not isinstance(blocks, list):
        return str(blocks or "")
    return "\n".join(text_field(block, "text") if isinstance(block, dict) else str(block) for block in blocks)


def read_range(path: str, first: object, last: object) -> Touch:
    start = max(number(first), 1)
    return Touch(path, False, between(start, number(last) or start + _READ_LINES - 1))


def read_from(path: str, given: Payload) -> Touch:
    """Return the read of `limit` lines from `offset`."""
    first, limit = max(number(given.get("offset")), 1), number(given.get("limit"))
    return read_range(path, first, limit and first + limit - 1)


def search(path: str, pattern: str) -> Touch:
    return Touch(path, False, matching([pattern]), pattern)


def write(path: str, content: str) -> Touch:
    return Touch(path, True, rewriting(content), rewrite=lambda text: content)


def replace(path: str, old: str, new: str, *, every: bool = False) -> Touch:
    return Touch(path, True, replacing(old, new, every=every), rewrite=partial(replaced, old=old, new=new, every=every))


def replace_loosely(path: str, old: str, new: str, *, every: bool = False) -> Touch:
    """Return the edit of a host that mends an `old` which does not fit. If it cannot be found, any line counts."""
    if not old:
        return write(path, new)

    def as_in(text: str) -> str:
        found = old not in text and re.search(r"\s+".join(map(re.escape, old.split())), text)
        return found[0] if found else old

    def locate(lines: list[str]) -> list[Span]:
        text = "\n".join(lines) + "\n"
        meant = as_in(text)
        return (replacing(meant, new, every=every) if meant in text else everything)(lines)

    return Touch(path, True, locate, rewrite=lambda text: replaced(text, as_in(text), new, every=every))


def shell_line(given: Payload, *, is_powershell: bool | None = None) -> str:
    """Return the line of a shell tool's call, in POSIX words."""
    if RUNS_POWERSHELL if is_powershell is None else is_powershell:
        from sidegraph.hosts.shell.powershell import as_posix

        return as_posix(text_field(given, "command"))
    return text_field(given, "command")


def patch(text: str, cwd: str) -> list[Touch]:
    from sidegraph.hosts.patch import read_patch

    return read_patch(text, cwd)


def path_in(given: Payload, name: str, cwd: str) -> str:
    """Return the full path that an argument names, or `cwd` if there is no such argument."""
    return os.path.join(cwd, native(text_field(given, name)))
