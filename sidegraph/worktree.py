"""The files of the work tree at one moment, as git sees them."""

import contextlib
import os
import stat
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.git import Git, ObjectReader, decode, encode

MAX_BYTES = 2 << 20  # A larger file can be anchored, but is never read.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\r": "\\r", "\n": "\\n"})  # As git unquotes a path.
CODE = ("--", ".", ":(exclude).sidegraph")


class Tree(NamedTuple):
    git: Git
    head: str
    files: Mapping[str, str]
    """Blob ids by path: tracked and untracked files, those outside a sparse checkout too, and not the store."""
    dirty: frozenset[str]
    """Paths that differ from HEAD: added, changed or deleted."""

    def read(self, path: str) -> bytes | None:
        """A file's content. None for a link, a submodule, a very large file or one that this clone lacks."""
        full = os.path.join(self.git.root, path)
        if os.path.lexists(full) or path not in self.files:
            return read_file(self.git.root, path)
        with contextlib.closing(ObjectReader(self.git)) as objects:
            stored = objects.read(self.files[path], MAX_BYTES + 1)
        return stored if stored is not None and len(stored) <= MAX_BYTES else None


def scan(git: Git) -> Tree:
    status = git.start(
        "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--untracked-files=all", "--no-renames",
        "--ignore-submodules=dirty", *CODE,
    )  # fmt: skip
    files = {}
    for entry in git.fields("ls-files", "--stage", "-z", *CODE):
        details, _, path = entry.partition("\t")
        files[path] = details[7:-2]
    head, dirty = _parse_status(decode(git.finish(status)))
    for path in dirty:
        if not (dirty[path] and os.path.isdir(os.path.join(git.root, path))):  # That is a submodule.
            files.pop(path, None)
    return Tree(git, head, files | blob_ids(git, filter(dirty.get, dirty)), frozenset(dirty))


def blob_ids(git: Git, paths: Iterable[str]) -> dict[str, str]:
    """The ids that git would give to these files. What is no regular file is left out."""
    small, large = [], {}
    for path in paths:
        if (found := _regular(git.root, path)) and found.st_size > MAX_BYTES:
            large[path] = f"large-{found.st_size}-{found.st_mtime_ns}"  # Hashing it on every call would be slow.
        elif found and os.access(os.path.join(git.root, path), os.R_OK):
            small.append(path)
    if not small:
        return large
    listing = encode("".join(f'"{path.translate(_ESCAPES)}"\n' for path in small))
    return large | dict(zip(small, decode(git.run("hash-object", "--stdin-paths", stdin=listing)).split(), strict=True))


def read_file(root: str, path: str) -> bytes | None:
    found = _regular(root, path)
    if not found or found.st_size > MAX_BYTES:
        return None
    try:
        with open(os.path.join(root, path), "rb") as file:
            return file.read()
    except OSError:
        return None


def is_blob(content: bytes, blob: str) -> bool:
    """Whether what was read from disk is surely this blob, up to its line ends."""
    import hashlib

    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return any(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(each), each), usedforsecurity=False).hexdigest() == blob
        for each in dict.fromkeys((content, content.replace(b"\r\n", b"\n")))
    )


def _regular(root: str, path: str) -> os.stat_result | None:
    try:
        found = os.lstat(os.path.join(root, path))
    except (OSError, ValueError):
        return None
    return found if stat.S_ISREG(found.st_mode) else None


def _parse_status(output: str) -> tuple[str, dict[str, bool]]:
    """HEAD, and whether each changed path is there. One that now lies behind a link is not."""
    fields_before_path = {"1": 8, "u": 10, "?": 1}
    head, dirty = "", {}
    for entry in output.split("\0"):
        if entry.startswith("# branch.oid "):
            head = entry.rpartition(" ")[2]
        elif entry[:1] in fields_before_path:
            dirty[entry.split(" ", fields_before_path[entry[0]])[-1]] = entry[0] != "1" or "D" not in entry[2:4]
    if head == "(initial)":
        raise SidegraphError("This repository has no commit yet, and anchors follow history. Make a first commit.")
    return head, dirty
