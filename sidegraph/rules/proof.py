"""How often a trigger would speak, for whoever proposes or accepts it: today's matches, and its replay."""

import time

from sidegraph.index.reader import Index
from sidegraph.model.records import Record
from sidegraph.model.text import count, inline
from sidegraph.rules.replay import Replay, Replayer
from sidegraph.store.redact import redact
from sidegraph.triggers.registry import load

_SECONDS = 3
_MOST_SHOWN = 3
_COMMON = 100


def deadline() -> float:
    """Return when the replays of one request must end. A later one goes on from where they stopped."""
    return time.monotonic() + _SECONDS


def proof(index: Index, record: Record, until: float) -> list[str]:
    """Return lines on what a record's triggers match today, and on where they and its rule would have spoken."""
    lines, short = [], record["id"][:8]
    for trigger in map(load, record.get("when", ())):
        if (found := trigger.today(index)) is not None:
            places = count(len(found), "place") if found else "nothing"
            lines.append(f"Today the trigger of {short} ({inline(trigger.claim(), 200)}) matches {places}.")
            if len(found) > _COMMON:
                lines.append(
                    "Such code is common here, so it would often stop an agent. Narrow it with `in`, or drop it."
                )
            if not found and not any(map(trigger.reads, index.tree.files)):
                lines.append("No file is in its language and globs yet. Globs start at the root, as `**/*.py` does.")
            for text, path, line in found[:_MOST_SHOWN]:
                place = f"{path}:{line}" if index.is_public else f"{path}:{line}: {text}"  # No code is published.
                lines.append(f"At {inline(redact(place), 300)}")
    if (replayer := Replayer(index, record)).is_possible:
        replay = replayer.run(deadline=until)
        if replay.commits or not replay.cut_short:
            lines += described(short, replay, _MOST_SHOWN)
        if replay.cut_short:
            lines.append(f"To save time, not every commit was replayed. `sidegraph replay {short}` does them all.")
        elif len(replay.fired) > _MOST_SHOWN:
            lines.append(f"`sidegraph replay {short}` lists the rest.")
    return lines


def described(name: str, replay: Replay, most: int | None = None) -> list[str]:
    """Return a sentence on how often a record would have spoken, and then a line for each place."""
    spoken = len({each.commit for each in replay.fired})
    lines = [f"In the last {count(replay.commits, 'commit')}, {name} would have spoken on {spoken or 'none'}."]
    return lines + [f"In {commit[:8]} at {inline(path, 200)}:{line}" for commit, path, line in replay.fired[:most]]
