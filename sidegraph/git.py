"""The only place that runs git. No call fetches, prompts or writes to the repository."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Collection, Iterable
from functools import cached_property

from sidegraph.errors import GitError

# Git sets these for its hooks. Inherited, they would aim our calls at another repository or index.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_NAMESPACE")
_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # Git before 2.39.4 does not know GIT_NO_LAZY_FETCH.
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_OPTIONS = ("-c", "core.quotePath=false", "-c", "log.showSignature=false", "-c", "color.ui=false")

if os.name == "nt":  # Windows would otherwise run a `git.exe` that the repository holds.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


class Git:
    """One work tree. Paths are relative to `root`, with forward slashes. Make a new one to see a new HEAD."""

    def __init__(self, root: str, *, staged: bool = False) -> None:
        """Open a work tree. With `staged`, see the index that git gives a pre-commit hook under `commit -a`."""
        self.root = root
        self._env = {name: value for name, value in os.environ.items() if name not in _INHERITED} | _SETTINGS
        if staged and "GIT_INDEX_FILE" in os.environ:
            self._env["GIT_INDEX_FILE"] = os.path.join(root, os.environ["GIT_INDEX_FILE"])

    def start(self, *args: str, complaints: bool = True) -> "subprocess.Popen[bytes]":
        """Start git with its streams piped, to work beside it or to stream its output."""
        pipe = subprocess.PIPE
        errors = pipe if complaints else subprocess.DEVNULL
        try:
            return subprocess.Popen(
                ["git", "-C", self.root, *_OPTIONS, *args], stdin=pipe, stdout=pipe, stderr=errors, env=self._env
            )
        except FileNotFoundError:
            raise GitError("git is not on PATH. Install git, then try again.") from None

    @staticmethod
    def finish(process: "subprocess.Popen[bytes]", stdin: bytes = b"", *, check: bool = True) -> bytes:
        output, complaint = process.communicate(stdin)
        if check and process.returncode:
            raise GitError(f"git failed: {complaint.decode(errors='replace').strip()}")
        return output

    def run(self, *args: str, stdin: bytes = b"", check: bool = True) -> bytes:
        return self.finish(self.start(*args), stdin, check=check)

    def text(self, *args: str, check: bool = True) -> str:
        return decode(self.run(*args, check=check)).rstrip("\n")

    def fields(self, *args: str, check: bool = True) -> list[str]:
        """Return the output of a command that was given `-z`."""
        return decode(self.run(*args, check=check)).split("\0")[:-1]

    def commit(self, ref: str) -> str:
        """Return the commit that a user's ref names."""
        found = self.text("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}", check=False)
        if not found:
            raise GitError(f"{ref!r} names no commit here. Check its spelling, or fetch it first.")
        return found

    def merge_base(self, ref: str) -> str:
        found = self.text("merge-base", self.commit(ref), "HEAD", check=False)
        if not found:
            raise GitError(f"{ref!r} shares no history with HEAD. In a shallow clone, fetch more history first.")
        return found

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return contents by blob id or `commit:path`. What this clone lacks is left out."""
        with contextlib.closing(ObjectReader(self)) as reader:
            return {name: content for name in dict.fromkeys(names) if (content := reader.read(name)) is not None}

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Return those of these paths that git ignores. It ignores none that it tracks."""
        listing = encode("".join(f"{path}\0" for path in paths))
        found = self.run("check-ignore", "-z", "--stdin", stdin=listing, check=False) if paths else b""
        return set(decode(found).split("\0")[:-1])

    def other_work_trees(self) -> set[str]:
        """Return the real paths of the repository's other work trees."""
        listing = self.fields("worktree", "list", "--porcelain", "-z")
        found = (line.removeprefix("worktree ") for line in listing if line.startswith("worktree "))
        return set(map(os.path.realpath, found)) - {self.root}

    def path(self, name: str) -> str:
        """Return where git keeps `name`, such as `hooks` or `HEAD`, for this work tree."""
        return os.path.join(self.root, self.text("rev-parse", "--git-path", name))

    @cached_property
    def common_dir(self) -> str:
        return os.path.join(self.root, self.text("rev-parse", "--git-common-dir"))

    @cached_property
    def shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def user(self) -> str:
        return self.text("config", "user.name", check=False)


class ObjectReader:
    """Reads objects one by one through a single process, which starts when it is first needed."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str, limit: int = sys.maxsize) -> bytes | None:
        """Return the content for a blob id or `commit:path`, cut at `limit` bytes, or None if this clone lacks it."""
        if "\n" in name:
            return None
        process = self._process = self._process or self._git.start("cat-file", "--batch", complaints=False)
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError):
            process.stdin.write(encode(name + "\n"))
            process.stdin.flush()
        header = process.stdout.readline()
        if not header:  # Some versions of git stop at an object that a partial clone left out.
            self.close()
        size = header.rpartition(b" ")[2].strip()
        if not size.isdigit():
            return None
        if int(size) <= limit:
            return process.stdout.read(int(size) + 1)[:-1]
        start = process.stdout.read(limit)
        process.kill()
        self.close()
        return start

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None


def decode(output: bytes) -> str:
    return output.decode(errors="replace")


def encode(text: str) -> bytes:
    return text.encode(errors="replace")
