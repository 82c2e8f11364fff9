"""A store's folder. A write is whole and on disk before it returns, and no link is ever followed."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.model.terms import Scope
from sidegraph.store.entry import MAX_BYTES, Entry, content_id, parse, serialise

SECTIONS = ("records", "events")
MAX_FILES = 100_000
MAX_TOTAL_BYTES = 128 << 20
FEW = 8  # So many files are read or written without measuring the whole store.


class Store(NamedTuple):
    folder: str
    scope: Scope = "project"
    included: str = ""
    """The folder that `include` names, if this is the store in it."""

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        """Return the subfolders of a section or a month, and all else in it that claims to be part of the store."""
        if os.path.islink(folder):
            return [], [folder]
        try:
            with os.scandir(folder) as found:
                entries = [entry for entry in found if not entry.name.startswith(".")]
        except (FileNotFoundError, NotADirectoryError):
            return [], []
        folders = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
        files = [entry.path for entry in entries if entry.name.endswith(".json") or entry.is_symlink()]
        return [path for path in folders if _spelled(path) == path], list(map(_spelled, files))

    def check_size(self, files: int = 0, size: int = 0) -> None:
        """Refuse a store that, with so many more files and bytes, would take too long or too much memory to read."""
        pending = [os.path.join(self.folder, section) for section in SECTIONS]
        while pending:
            folders, paths = self.listing(pending.pop())
            pending += folders
            files += len(folders) + len(paths)
            for path in paths if files <= MAX_FILES else ():
                with contextlib.suppress(FileNotFoundError):
                    size += found if (found := os.lstat(path).st_size) <= MAX_BYTES else 0
            if files > MAX_FILES or size > MAX_TOTAL_BYTES:
                limit = f"{MAX_FILES:,} files or {MAX_TOTAL_BYTES >> 20} MiB"
                raise SidegraphError(f"{self.folder} may hold at most {limit}, and this is over that limit.")

    def read(self, section: str, path: str) -> Entry:
        try:
            return parse(section, os.path.basename(path), read_bounded(path, MAX_BYTES))
        except (FileNotFoundError, PermissionError, ValueError) as error:  # Others pass, so they are not remembered.
            return Entry(fault="damaged", detail=str(error))

    def add(self, bodies: Iterable[Mapping[str, object]]) -> list[str]:
        """Write records and events in order, and return their ids."""
        ids, contents = [], {}
        for body in bodies:
            ids.append(content_id(body))
            section, word, time = ("records", "kind", "created") if "kind" in body else ("events", "verb", "at")
            contents[Path(self.folder, section, str(body[time])[:7], f"{body[word]}-{ids[-1]}.json")] = serialise(body)
        if len(contents) > FEW:
            self.check_size(len(contents), sum(map(len, contents.values())))
        for path, content in contents.items():
            self._put(path, content)
        for path in {path.parent: path for path in contents}.values():
            self._flush(path)
        return ids

    def replace(self, path: Path, content: bytes) -> None:
        """Write over a file, as only the config, a purge and a repair may."""
        self._put(path, content)
        self._flush(path)

    def _put(self, path: Path, content: bytes) -> None:
        if len(content) > MAX_BYTES:
            raise SidegraphError(f"{path.name} would be over {MAX_BYTES >> 20} MiB. Split it into smaller parts.")
        # The half-written file lies where git ignores it, so a crash leaves nothing to commit.
        temporary = Path(self.folder, "local", f"{os.urandom(8).hex()}.tmp")
        for link in filter(Path.is_symlink, (temporary.parent, *self._parents(path))):
            raise SidegraphError(f"{link} is a link, and Sidegraph writes only inside the store. Make it a folder.")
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
            folder = Path(error.filename2 or error.filename or path).parent
            raise SidegraphError(f"Cannot write to {folder}: {error.strerror}. Fix that and try again.") from None

    def _flush(self, path: Path) -> None:
        if os.name == "nt":  # Windows cannot open a folder, and journals a rename by itself.
            return
        for folder in (*self._parents(path), Path(self.folder).parent):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            except OSError as error:
                if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network mounts cannot flush a folder.
                    raise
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


def _spelled(path: str) -> str:
    """Return a path that can be indexed. One that was not UTF-8 is then not found, and so it is reported."""
    return path.encode(errors="replace").decode()
