"""The log of hook failures that `doctor` shows: one line each, the latest last."""

import contextlib
import traceback
from pathlib import Path

from sidegraph.errors import SidegraphError
from sidegraph.hosts.roots import store_root
from sidegraph.index.core import ERROR_LOG, Index
from sidegraph.model import clock
from sidegraph.model.text import inline

_KEPT = 20


def log(folder: str, hook: str, error: Exception) -> None:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = inline(f"{type(error).__name__}: {error}", 400)
    line = f"{clock.now()} sidegraph-hook {inline(hook, 80)}: {cause} ({Path(frame.filename).name}:{frame.lineno})"
    with contextlib.suppress(OSError, ValueError, SidegraphError):
        if root := store_root(folder):
            path = Path(Index(root).local, ERROR_LOG)
            earlier = path.read_bytes().splitlines(keepends=True) if path.exists() else []
            path.write_bytes(b"".join([*earlier, f"{line}\n".encode(errors="replace")][-_KEPT:]))
