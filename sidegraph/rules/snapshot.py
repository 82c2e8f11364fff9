"""Other versions of the code than the work tree: what is staged, and what was there before an edit."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing

from sidegraph.errors import SidegraphError
from sidegraph.git import Git, ObjectReader
from sidegraph.index.reader import Index
from sidegraph.worktree import CODE, MAX_BYTES, Tree, is_blob, read_file


class Snapshot(Tree):
    """A tree whose content is that of its blob ids, whatever lies on disk."""

    def read_all(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        with closing(ObjectReader(self.git)) as objects:
            for path in filter(self.files.get, paths):
                blob, content = self.files[path], read_file(self.git.root, path)
                if content is None or not is_blob(content, blob):
                    stored = objects.read(blob, MAX_BYTES + 1)
                    content = content if stored is None else stored
                if content is not None and len(content) <= MAX_BYTES:
                    yield path, content


def staged(index: Index) -> Tree:
    """Return what a commit would hold."""
    git = Git(index.workspace.root, staged=True)
    files = {}
    for entry in git.fields("ls-files", "--stage", "-z", *CODE):
        details, _, path = entry.partition("\t")
        if not details.endswith(" 0"):
            raise SidegraphError("A merge conflict is still open, so nothing can be committed. Resolve it first.")
        files[path] = details[7:-2]
    head = index.tree.head
    changed = git.fields("diff-index", "--cached", "--name-only", "-z", "--ita-invisible-in-index", head, *CODE)
    promised = set(git.fields("diff-files", "--name-only", "-z", "--diff-filter=A", "--ita-invisible-in-index", *CODE))
    return Snapshot(git, head, {path: blob for path, blob in files.items() if path not in promised}, frozenset(changed))


def before(index: Index, paths: Collection[str]) -> Tree:
    """Return the work tree, with these files as HEAD has them."""
    tree = index.tree
    files = {path: blob for path, blob in tree.files.items() if path not in paths}
    return Snapshot(tree.git, tree.head, files | committed(tree.git, tree.head, paths), tree.dirty - set(paths))


def committed(git: Git, commit: str, paths: Iterable[str] = ()) -> dict[str, str]:
    """Return the blob ids that a commit has for some paths, or else for all."""
    entries = git.fields("ls-tree", "-r", "-z", commit, "--", *(f":(literal){path}" for path in paths))
    return {path: details.rpartition(" ")[2] for details, _, path in (entry.partition("\t") for entry in entries)}
