"""The files behind the paths that an import is given."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from sidegraph.errors import NotFound, SidegraphError
from sidegraph.git import Git
from sidegraph.importing import contracts
from sidegraph.importing.documents.adr import digest, read_adrs
from sidegraph.importing.documents.discovery import suffix_of
from sidegraph.importing.documents.header import metadata_names, read_metadata
from sidegraph.importing.pypi_store import is_pypi_store
from sidegraph.model.paths import STORE, ancestors
from sidegraph.model.text import inline
from sidegraph.store.files import read_bounded
from sidegraph.store.outside_files import real_path

MAX_DOCUMENT_BYTES = 1_000_000
MAX_DOCUMENTS = 20_000
_NEVER_ENTERED = (".git", STORE, "node_modules", ".venv")


class Sources:
    """Paths here are from the root of the work tree, and open with `..` if they lie outside it."""

    def __init__(self, root: str, is_instructions: Callable[[str], bool] = lambda path: False) -> None:
        self._root, self._is_instructions = root, is_instructions
        self.instructions: list[str] = []
        self.texts: dict[str, str] = {}
        self.neighbours: dict[str, str] = {}
        """Documents beside a named file. They are not imported, but one of them may supersede it."""
        self.metadata: dict[str, dict[str, object]] = {}
        """What the files beside a document say of it, by the document's path."""
        self._listings: dict[Path, list[str]] = {}
        self.named: set[str] = set()
        self.stores: list[str] = []
        self.contracts: list[str] = []
        self.other_files: list[str] = []
        self.ignored: list[str] = []
        """The ignored documents that were not named. They stay out, since a record would publish their words."""
        self.unreadable: dict[str, str] = {}

    def add(self, given: str) -> None:
        """Take in the file, folder or store at this absolute path."""
        if os.path.isfile(given) and self._is_instructions(path := self._shown(Path(given))):
            self.instructions.append(path)
            return
        full = Path(real_path(self._root, given))
        if stores := [folder for folder in (full, full / STORE) if is_pypi_store(folder)]:
            self.stores.append(self._shown(stores[0]))
        if full.is_dir():
            if full not in stores:
                self._take_folder(full)
        elif full.name in contracts.NAMES and full.is_relative_to(self._root) and full.exists():
            self.contracts.append(self._shown(full))
        elif full.exists():
            self._take(full)
            self.named.add(self._shown(full))
            for path in (self._shown(file) for file in full.parent.iterdir() if suffix_of(file.name)):
                with contextlib.suppress(SidegraphError):
                    self.neighbours[path] = self.neighbours.get(path) or self.read(path)
        else:
            raise NotFound(f"{inline(given, 200)} does not exist.")

    def read(self, path: str) -> str:
        """Return a document's text, and note its metadata. Without that it could not be given the right status."""
        text, file = read_document(self._root, path), Path(self._root, path)
        if file.parent not in self._listings:
            self._listings[file.parent] = os.listdir(file.parent)
        for name in metadata_names(file.name, self._listings[file.parent]):
            try:
                found = read_metadata(read_document(self._root, self._shown(file.with_name(name))))
            except SidegraphError as error:
                raise SidegraphError(f"{name} beside it may hold its status, and {error}") from None
            self.metadata[path] = self.metadata.get(path, {}) | found
        return text

    def digest(self, path: str) -> str:
        """Return the digest of a whole document with its metadata."""
        return digest(self.read(path), self.metadata.get(path))

    def entry_digests(self, path: str) -> dict[str, str]:
        """Return the digest of each entry of a log by its name, and nothing for any other document."""
        try:
            return {adr.entry: adr.digest for adr in read_adrs(path, self.read(path), named=True) if adr.entry}
        except SidegraphError:
            return {}

    def _take_folder(self, top: Path) -> None:
        """Take in all below a folder. What git ignores counts only if it ignores that very folder."""
        git, start, ignored = Git(self._root), self._shown(top), set()
        if top.is_relative_to(self._root) and (start == "." or not git.ignored([start])):
            listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
            ignored = {path.rstrip("/") for path in git.fields(*listing, "--", f":(literal){start}")}
        for folder, folders, files in os.walk(top):
            folders[:] = sorted(name for name in folders if name not in _NEVER_ENTERED)
            for file in (Path(folder, name) for name in sorted(files)):
                path = self._shown(file)
                if ignored.isdisjoint([path, *ancestors(path)]):
                    self._take(file)
                elif suffix_of(path) or self._is_instructions(path):
                    self.ignored.append(path)

    def _take(self, file: Path) -> None:
        path = self._shown(file)
        if self._is_instructions(path):
            self.instructions.append(path)
            return
        if not suffix_of(path):
            self.other_files.append(path)
            return
        if len(self.texts) >= MAX_DOCUMENTS:
            raise SidegraphError(
                f"That is over the limit of {MAX_DOCUMENTS:,} documents. Name their folders one by one."
            )
        try:
            self.texts[path] = self.read(path)
        except SidegraphError as error:
            self.unreadable[path] = str(error)

    def _shown(self, path: Path) -> str:
        return os.path.relpath(path, self._root).replace(os.sep, "/")


def read_document(root: str, path: str) -> str:
    try:
        text = read_bounded(os.path.join(root, path), MAX_DOCUMENT_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SidegraphError(f"it is not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    except (OSError, ValueError) as error:
        raise SidegraphError(str(error)) from None
    if "\0" in text:
        raise SidegraphError("it is not UTF-8 text (it has zero bytes); save it as UTF-8")
    if "\n<<<<<<< " in f"\n{text}" and "\n>>>>>>> " in text and "```" not in text.partition("<<<<<<< ")[0][-200:]:
        raise SidegraphError("it holds merge conflict markers")
    return text
