"""`sidegraph-hook HOST`: one event on standard input, at most one answer on standard output, and always exit 0."""

import contextlib
import gc
import json
import os
import sys
import zlib

from sidegraph.hosts.host import Event, Reply, sender
from sidegraph.hosts.touch import Touch

_FAILURES_KEPT = 20
_USAGE = "usage: sidegraph-hook HOST < event.json\nAgent hosts run this program; `sidegraph init` wires it."


def main() -> None:
    gc.set_threshold(100_000)  # Collecting while modules load finds nothing, on every tool call.
    with contextlib.suppress(BaseException):
        if sys.stdin.isatty() or "--help" in sys.argv:
            print(_USAGE, flush=True)
        # `cmd` does not end a command at `;`, so it hands on the wiring's `; exit 0`.
        elif answer := respond(sys.stdin.buffer.read(), " ".join(sys.argv[1:]).partition(";")[0]):
            print(answer, flush=True)
    os._exit(0)  # Every database is closed, and the interpreter's own shutdown takes milliseconds.


def respond(raw: bytes, registration: str) -> str:
    """Return the answer to an event. `registration` is the hook's arguments. A failure is only logged, for `doctor`."""
    from sidegraph.hosts import arrivals

    folder, name = ".", "event"
    try:
        payload = json.loads(raw)
        if not isinstance(payload, dict):
            raise ValueError("The host's event is not a JSON object.")
        host, protocol = sender(registration.partition(" ")[0], payload)
        event = protocol.parse(payload)
        folder, name = event.cwd, event.name
        arrivals.note(host, folder)
        if event.shell_line:
            from sidegraph.hosts.shell.reader import read_shell

            touches = read_shell(event.shell_line, folder)
        else:
            touches = protocol.touches(payload, folder)
        reply = _reply(event, touches, registration, zlib.crc32(raw))
        if event.postpones:
            from sidegraph.hosts.postponed import in_time

            reply = in_time(event, touches, reply)
        return json.dumps(protocol.encode(payload, reply)) if reply.text else ""
    except Exception as error:  # noqa: BLE001
        _log(folder, f"{registration} {name}", error)
        return ""


def _reply(event: Event, touches: list[Touch], registration: str, checksum: int) -> Reply:
    touches = [touch for touch in touches if touch.edits or event.kind == "before_tool"]
    is_idle = event.kind in ("before_tool", "after_tool") and not touches
    if event.kind == "other" or (is_idle and not event.shell_line):
        return Reply()
    if is_idle:
        from sidegraph.hosts.quiet import let_through

        if let_through(event):
            return Reply()
    from sidegraph.hosts.dispatch import dispatch

    return dispatch(event, touches, registration, checksum)


def _log(folder: str, hook: str, error: Exception) -> None:
    """Add a line to the log of failures that `doctor` shows."""
    import traceback
    from pathlib import Path

    from sidegraph.model import clock
    from sidegraph.model.text import inline
    from sidegraph.workspace import ERROR_LOG, Workspace, store_root

    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = inline(f"{type(error).__name__}: {error}", 400)
    line = f"{clock.now()} sidegraph-hook {inline(hook, 80)}: {cause} ({Path(frame.filename).name}:{frame.lineno})"
    with contextlib.suppress(Exception):
        if root := store_root(folder):
            path = Path(Workspace(root).local, ERROR_LOG)
            earlier = path.read_bytes().splitlines(keepends=True) if path.exists() else []
            path.write_bytes(b"".join([*earlier, f"{line}\n".encode(errors="replace")][-_FAILURES_KEPT:]))
