"""A store's folder. A write is whole and on disk before it returns, and no link is ever followed."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.model.records import Json
from sidegraph.store.entry import MAX_BYTES, Entry, content_id, parse, serialise

SECTIONS = ("records", "events")


class Store(NamedTuple):
    folder: str
    scope: str = "project"

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        """The subfolders of a section or a month, and all else in it that claims to be part of the store."""
        if os.path.islink(folder):
            return [], [folder]
        try:
            with os.scandir(folder) as found:
                entries = [entry for entry in found if not entry.name.startswith(".")]
        except (FileNotFoundError, NotADirectoryError):
            return [], []
        folders = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
        return folders, [entry.path for entry in entries if entry.name.endswith(".json") or entry.is_symlink()]

    def read(self, section: str, path: str) -> Entry:
        try:
            return parse(section, os.path.basename(path), read_bounded(path, MAX_BYTES))
        except (OSError, ValueError) as error:
            return Entry(fault="damaged", detail=str(error))

    def add(self, bodies: Iterable[Json]) -> list[str]:
        """Write records and events in order, and give their ids."""
        ids, folders = [], {}
        for body in bodies:
            ids.append(content_id(body))
            section, word, time = ("events", "verb", "at") if "verb" in body else ("records", "kind", "created")
            path = Path(self.folder, section, body[time][:7], f"{body[word]}-{ids[-1]}.json")
            self._put(path, serialise(body))
            folders[path.parent] = path
        for path in folders.values():
            self._flush(path)
        return ids

    def replace(self, path: Path, content: bytes) -> None:
        """For the config, a purge and a repair: nothing else may write over a file."""
        self._put(path, content)
        self._flush(path)

    def _put(self, path: Path, content: bytes) -> None:
        if len(content) > MAX_BYTES:
            raise SidegraphError(f"{path.name} would be over {MAX_BYTES >> 20} MiB. Split it into smaller parts.")
        # The half-written file lies where git ignores it, so a crash leaves nothing to commit.
        temporary = Path(self.folder, "local", f"{os.urandom(8).hex()}.tmp")
        for folder in (temporary.parent, *self._parents(path)):
            if folder.is_symlink():
                raise SidegraphError(
                    f"{folder} is a link, and Sidegraph writes only inside the store. Make it a folder."
                )
        try:
            temporary.parent.mkdir(parents=True, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, path)
        except OSError as error:
            with contextlib.suppress(OSError):
                temporary.unlink()
            raise SidegraphError(f"Cannot write to {path.parent}: {error.strerror}. Fix that and try again.") from None

    def _flush(self, path: Path) -> None:
        if os.name == "nt":  # Windows cannot open a folder, and journals a rename by itself.
            return
        for folder in (*self._parents(path), Path(self.folder).parent):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _parents(self, path: Path) -> list[Path]:
        return list(path.parents[: len(path.parts) - len(Path(self.folder).parts)])


def read_bounded(path: str | Path, limit: int) -> bytes:
    found = os.lstat(path)
    if not stat.S_ISREG(found.st_mode):
        raise ValueError("it is a link or a special file")
    if found.st_size > limit:
        raise ValueError(f"it is over the limit of {limit >> 10:,} KiB")
    with open(path, "rb") as file:
        return file.read()
