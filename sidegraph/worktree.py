"""The files of the work tree at one moment, as git sees them."""

import contextlib
import hashlib
import os
import stat
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from sidegraph.errors import GitError, SidegraphError
from sidegraph.git import Git, ObjectReader, decode, encode
from sidegraph.model.paths import below

MAX_BYTES = 2 << 20  # A larger file can be anchored, but is never parsed.
LARGE = "large-"  # Starts what stands for the blob id of a larger file that differs from HEAD.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\r": "\\r", "\n": "\\n"})  # As git unquotes a path.
CODE = ("--", ".", ":(exclude).sidegraph")


class _Listing(NamedTuple):
    git: Git
    head: str
    files: Mapping[str, str]
    """Blob ids by path: tracked and untracked files, those outside a sparse checkout too, and not the store."""
    dirty: frozenset[str]
    """Paths that differ from HEAD: added, changed or deleted."""
    links: frozenset[str] | None = None
    """The symbolic links and the submodules that git tracks, if that is known."""


class Tree(_Listing):
    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None for a link, a submodule, a very large file or one that this clone lacks."""
        return dict(self.read_all([path])).get(path)

    def read_all(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each readable path with its content. One git process serves all outside a sparse checkout."""
        with contextlib.closing(ObjectReader(self.git)) as objects:
            for path in paths:
                if path not in self.files or os.path.lexists(os.path.join(self.git.root, path)):
                    content = read_file(self.git.root, path)
                else:
                    content = objects.read(self.files[path], MAX_BYTES + 1)
                if content is not None and len(content) <= MAX_BYTES:
                    yield path, content

    def under(self, folder: str) -> list[str]:
        """Return the paths in a folder and in those below it, sorted. The root is ""."""
        if not folder:
            return self._sorted
        start, end = below(folder)
        return self._sorted[bisect_left(self._sorted, start) : bisect_left(self._sorted, end)]

    def beside(self, path: str) -> list[str]:
        """Return the other files of its folder."""
        return [each for each in self._by_folder.get(path.rpartition("/")[0], ()) if each != path]

    @cached_property
    def digest(self) -> str:
        """A hash of the listing. Comparing it spares reading a saved listing, which is mostly the same."""
        paths, blobs = "\0".join(self._sorted), "".join(map(self.files.__getitem__, self._sorted))
        return hashlib.sha256(encode(paths + blobs)).hexdigest()

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in self.files:
            folders.setdefault(path.rpartition("/")[0], []).append(path)
        return folders


def scan(git: Git, meanwhile: Callable[[], object] = lambda: None) -> Tree:
    """Return the work tree as it is now. `meanwhile` runs while git looks at every file."""
    status = git.start(
        "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--untracked-files=all", "--no-renames",
        "--ignore-submodules=dirty", *CODE,
    )  # fmt: skip
    files, unwatched, links = {}, {}, set()
    for entry in git.fields("ls-files", "--stage", "-v", "-z", *CODE):
        details, _, path = entry.partition("\t")  # The details are `TAG MODE BLOB STAGE`.
        files[path] = details[9:-2]
        if details[0] in "hsS":  # `h` is assume-unchanged, `S` is skip-worktree, and `s` is both.
            unwatched[path] = details[0] != "h"
        if details[3] != "0":  # A regular file has the mode 100644 or 100755.
            links.add(path)
    meanwhile()
    head, dirty = _parse_status(decode(git.finish(status)))
    dirty |= _hidden_changes(git, files, unwatched)
    for path, present in dirty.items():
        is_submodule = present and os.path.isdir(os.path.join(git.root, path))
        if not is_submodule:
            files.pop(path, None)
    files |= blob_ids(git, (path for path, present in dirty.items() if present))
    for path, present in dirty.items():
        if present and (link := read_link(git.root, path)):
            files[path] = _blob_id(link, like=head)
    return Tree(git, head, files, frozenset(dirty), frozenset(links))


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    """Return the paths that two listings have with other content, or that only one of them has."""
    return {path for path, blob in other.items() if one.get(path) != blob} | (one.keys() - other.keys())


def blob_ids(git: Git, paths: Iterable[str]) -> dict[str, str]:
    """Return the ids that git would give to these files. What is no regular file is left out."""
    small, large = [], {}
    for path in paths:
        if (found := _regular(git.root, path)) and found.st_size > MAX_BYTES:
            large[path] = f"{LARGE}{found.st_size}-{found.st_mtime_ns}"  # Hashing it on every call would be slow.
        elif found and os.access(os.path.join(git.root, path), os.R_OK):
            small.append(path)
    return large | hash_files(git, small)


def hash_files(git: Git, paths: list[str], retries: int = 3) -> dict[str, str]:
    """Return the blob ids of files of any size. One that vanishes meanwhile, as in a checkout, is left out."""
    if not paths:
        return {}
    listing = encode("".join(f'"{path.translate(_ESCAPES)}"\n' for path in paths))
    try:
        return dict(zip(paths, decode(git.run("hash-object", "--stdin-paths", stdin=listing)).split(), strict=True))
    except GitError:
        if not retries:
            raise
        return hash_files(git, [path for path in paths if _regular(git.root, path)], retries - 1)


def read_link(root: str, path: str) -> bytes | None:
    """Return what git stores for a symbolic link: the path that it points to."""
    try:
        return os.fsencode(os.readlink(os.path.join(root, path)))
    except (OSError, ValueError):
        return None


def read_file(root: str, path: str, most: int = MAX_BYTES) -> bytes | None:
    found = _regular(root, path)
    if not found or found.st_size > most:
        return None
    try:
        with open(os.path.join(root, path), "rb") as file:
            return file.read()
    except OSError:
        return None


def is_blob(content: bytes, blob: str) -> bool:
    """Tell whether what was read from disk is surely this blob, up to its line ends."""
    return any(_blob_id(each, like=blob) == blob for each in dict.fromkeys((content, content.replace(b"\r\n", b"\n"))))


def _blob_id(content: bytes, like: str) -> str:
    """Hash `content` as git does, with the algorithm that gave the id `like`."""
    algorithm = "sha1" if len(like) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _hidden_changes(git: Git, files: Mapping[str, str], unwatched: Mapping[str, bool]) -> dict[str, bool]:
    """Find the changes that `assume-unchanged` and `skip-worktree` keep from `git status`, and say of each whether
    the file is there. `unwatched` says of each such path whether it may be absent, as in a sparse checkout."""
    present = {path for path in unwatched if os.path.lexists(os.path.join(git.root, path))}
    deleted = {path: False for path, sparse in unwatched.items() if not sparse and path not in present}
    return deleted | {path: True for path, blob in blob_ids(git, present).items() if blob != files[path]}


def _regular(root: str, path: str) -> os.stat_result | None:
    try:
        found = os.lstat(os.path.join(root, path))
    except (OSError, ValueError):
        return None
    return found if stat.S_ISREG(found.st_mode) else None


def _parse_status(output: str) -> tuple[str, dict[str, bool]]:
    """Return HEAD, and whether each changed path is there. One that now lies behind a link is not."""
    fields_before_path = {"1": 8, "u": 10, "?": 1}
    head, dirty = "", {}
    for entry in output.split("\0"):
        if entry.startswith("# branch.oid "):
            head = entry.rpartition(" ")[2]
        elif entry[:1] in fields_before_path:
            path = entry.split(" ", fields_before_path[entry[0]])[-1]
            deleted = entry[0] == "1" and "D" in entry[2:4]
            dirty[path] = not deleted
    if head == "(initial)":
        raise SidegraphError("This repository has no commit yet, and anchors follow history. Make a first commit.")
    return head, dirty
