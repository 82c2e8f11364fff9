"""Telling cheaply that a file has not changed."""

import os
import time
from collections.abc import Iterable, Mapping

MISSING = "-"
_SECOND = 10**9
_TICK = _SECOND // 50


def stamp(path: str, since: int | None = None) -> str:
    """To store a stamp, pass the time from before the file was read. A file that changed around or after that time
    could change again within the same clock tick, so it gets a stamp that never matches."""
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return MISSING
    changed = found.st_mtime_ns if os.name == "nt" else found.st_ctime_ns
    if since is not None and changed > since - (_TICK if changed % _SECOND else 2 * _SECOND):
        return ""
    return f"{found.st_mtime_ns}:{found.st_ctime_ns}:{found.st_size}:{found.st_ino}"


def take(paths: Iterable[str]) -> dict[str, str]:
    since = time.time_ns()
    return {path: stamp(path, since) for path in paths}


def hold(stamps: Mapping[str, str] | None) -> bool:
    return stamps is not None and all(stamp(path) == known for path, known in stamps.items())
