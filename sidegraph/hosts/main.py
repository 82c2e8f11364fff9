"""`sidegraph-hook HOST`: one event on standard input, at most one answer on standard output, and always exit 0."""

import contextlib
import gc
import json
import os
import sys

_USAGE = "usage: sidegraph-hook HOST < event.json\nAgent hosts run this program; `sidegraph init` wires it."


def main() -> None:
    gc.set_threshold(100_000)  # Collecting while modules load finds nothing, on every tool call.
    with contextlib.suppress(BaseException):
        if sys.stdin.isatty() or "--help" in sys.argv:
            print(_USAGE, flush=True)
        elif answer := respond(sys.stdin.buffer.read(), " ".join(sys.argv[1:])):
            print(answer, flush=True)
    os._exit(0)  # Every database is closed, and the interpreter's own shutdown takes milliseconds.


def respond(payload: bytes, source: str) -> str:
    """`source` is the hook's arguments. A failure is logged for `doctor`, and the agent's work goes on."""
    folder, name = ".", "event"
    try:
        from sidegraph.hosts.calls import touches
        from sidegraph.hosts.event import Event

        event = Event.parse(payload, source)
        folder, name = event.cwd, event.name
        touched = [touch for touch in touches(event) if touch.edits or name == "PreToolUse"]
        if event.tool and not (touched or event.spawns or event.asked_sidegraph):
            return ""
        from sidegraph.hosts.dispatch import dispatch

        answer = dispatch(event, touched)
        return json.dumps(answer) if answer else ""
    except Exception as error:  # noqa: BLE001
        from sidegraph.hosts.failures import log

        log(folder, f"{source} {name}", error)
        return ""
