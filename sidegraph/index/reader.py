"""The index as its readers see it. A caller opens one for each request, and says then how fresh it must be."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeVar

from sidegraph.errors import SidegraphError
from sidegraph.index.anchors import Anchors
from sidegraph.index.entries import Entries
from sidegraph.index.files import Files
from sidegraph.index.indexer import Indexer
from sidegraph.index.records import Records
from sidegraph.index.storage import Storage
from sidegraph.model.anchor import LIVE, ResolvedAnchor, has_moved
from sidegraph.model.paths import STORE
from sidegraph.model.text import count, inline
from sidegraph.store.local import remove_unused
from sidegraph.workspace import Workspace

if TYPE_CHECKING:
    from sidegraph.cache import Cache
    from sidegraph.index.graph import Graph
    from sidegraph.index.words import Words
    from sidegraph.model.records import Record, Settings
    from sidegraph.store.files import Store
    from sidegraph.worktree import Tree

T = TypeVar("T")

Freshness = Literal["hurried", "quick", "full", "diagnostic", "rebuilt"]
"""`quick` checks HEAD, the stores' folders and the files that come up, so it takes as long in any repository. `hurried`
is `quick`, but where many anchors are still to be followed, it waits only for those that come up. `full` checks every
file, and refuses a broken set-up. `diagnostic` checks as much and refuses nothing. `rebuilt` is `full` from nothing."""

_QUICK_GRAPH_FILES = 500
_LISTED_FAULTS = 5


@contextmanager
def open_index(workspace: Workspace, freshness: Freshness) -> Iterator[Index]:
    """Open a work tree's index for one request."""
    indexer = Indexer(workspace, hurried=freshness == "hurried")
    try:
        with closing(indexer):
            index = Index(indexer)
            if freshness == "rebuilt":
                indexer.rebuild(graph=True)
            if freshness not in ("hurried", "quick"):
                indexer.refresh_all()
            if freshness in ("full", "rebuilt") and (problems := index.setup_problems()):
                raise SidegraphError(" ".join(problems.values()))
            yield index
    except BaseException:
        if not workspace.had_store and not indexer.storage.scanned:  # As in a repository with no commit.
            remove_unused(workspace.folder)
        raise


class Index:
    """It answers named queries, and changes nothing itself."""

    def __init__(self, indexer: Indexer) -> None:
        self.indexer = indexer
        """For the few callers that write, or that look at another version of the code."""
        self.workspace = indexer.storage.workspace

    @cached_property
    def records(self) -> Records:
        return Records(self._storage)

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self._storage)

    @cached_property
    def entries(self) -> Entries:
        return Entries(self._storage)

    @cached_property
    def files(self) -> Files:
        return Files(self._storage)

    @cached_property
    def words(self) -> Words:
        from sidegraph.index.words import Words

        return Words(self._storage)

    @property
    def config(self) -> Settings:
        settings: Settings = self._storage.meta("config")
        return settings

    @property
    def merging_accepts(self) -> bool:
        """Whether the trunk has the policy `merged`. Where it cannot be seen, the work tree's settings answer."""
        return bool(self._storage.meta("merging_accepts"))

    @property
    def tree(self) -> Tree:
        """The work tree. A quick index is sure to be right only about the paths that it has looked at."""
        return self._storage.tree

    @property
    def cache(self) -> Cache:
        return self._storage.cache

    @property
    def graph(self) -> Graph:
        """The code graph as it was last built. It may lag, or be empty."""
        return self.indexer.graph

    @property
    def is_complete(self) -> bool:
        """Whether every file has been checked for this request."""
        return self.indexer.storage.scanned is not None

    @property
    def graph_would_be_slow(self) -> bool:
        """Whether the first graph is still to be built, of too many files for a hook or an agent to wait."""
        return not self.graph.built and len(self.tree.files) > _QUICK_GRAPH_FILES

    def current_graph(self) -> Graph:
        """Return the graph of the whole work tree as it is now."""
        self.indexer.refresh_graph()
        return self.graph

    @property
    def is_public(self) -> bool:
        return self.indexer.storage.public

    def make_public(self, is_public: bool = True) -> None:
        """Make every later answer fit for others to read: with no private note, and with secrets masked."""
        self.indexer.storage.public = is_public

    def look_at(self, paths: Collection[str]) -> None:
        """Make a quick index right about these paths."""
        self.indexer.refresh_paths(paths)

    def verified(self, select: Callable[[], T], ids_of: Callable[[T], Collection[str]]) -> T:
        """Return what `select` gives. It runs again if a file behind one of the records that it chose had changed."""
        chosen = select()
        return select() if self.indexer.refresh_if_stale(ids_of(chosen)) else chosen

    def moved_anchors(self) -> list[tuple[Record, ResolvedAnchor]]:
        """Return each open record with each anchor that was followed to another place than the one written down."""
        return [
            (record, anchor)
            for record in self.records.find(among=self.anchors.records_that_moved(), own=True)
            for anchor in record["anchors"]
            if anchor["state"] in LIVE and has_moved(anchor)
        ]

    def store_stamps(self) -> dict[str, str]:
        """Return the stamps of the stores' folders. While they hold, no record has come, gone or changed status."""
        return dict(self._storage.meta("store_stamps"))

    def personal_folders(self) -> list[str]:
        """Return the folders of the personal notes that belong to this repository."""
        return list(self._storage.meta("personal"))

    @contextmanager
    def foreign(self, store: Store) -> Iterator[Index]:
        """Open an index, in memory, of another repository's personal notes."""
        with closing(Indexer(self.workspace, in_memory=True)) as indexer:
            indexer.load_foreign(store, self.tree)
            yield Index(indexer)

    def setup_problems(self) -> dict[str, str]:
        """Return what is wrong with the `config` or the `sparse` checkout, by that name."""
        return {name: problem for name in ("config", "sparse") if (problem := self._storage.meta(f"{name}_problem"))}

    def backlog_problem(self) -> str:
        """Return a sentence on the anchors that are still to be followed, or nothing if there are none."""
        if not (waiting := self.indexer.backlog()):
            return ""
        return (
            f"This answer is partial: with {count(waiting, 'anchor')} still to be followed through history, records on "
            "code that moved may be missing. `sidegraph sync` finishes that."
        )

    def trunk_problems(self) -> list[str]:
        """Return what keeps this clone from knowing which drafts a merge has accepted."""
        return list(self._storage.meta("trunk_problems") or ())

    def include_problems(self) -> list[str]:
        """Return a sentence on each included store that is missing, and on the files of others that are faulty."""
        found = [
            f"The included folder {inline(folder, 200)}/ has no {STORE}/, or is a link, so its records and rules are "
            "missing. For a submodule, run `git submodule update --init`."
            for folder in self._storage.meta("missing_includes") or ()
        ]
        for file in self.entries.faulty_included()[:_LISTED_FAULTS]:
            path = inline(self.workspace.shown_path(file.path), 200)
            found.append(f"The included {path} cannot be trusted: {inline(file.detail, 160)}.")
        return found

    def problems(self) -> list[str]:
        """Return what every answer must admit."""
        found, faulty = list(self.setup_problems().values()), self.entries.faulty()
        if partial := self.backlog_problem():
            found.append(partial)
        found += [*self.trunk_problems(), *self.include_problems()]
        for file in faulty[:_LISTED_FAULTS]:
            effect = "is only a draft" if file.section == "records" else "makes its records untrusted"
            path = inline(self.workspace.shown_path(file.path), 120)
            found.append(f"{path} {effect if file.body else 'is skipped'}: {inline(file.detail, 160)}.")
        if rest := len(faulty[_LISTED_FAULTS:]):
            found.append(f"{count(rest, 'more stored file')} cannot be trusted. `sidegraph verify` lists them.")
        if gaps := inline(", ".join(record[:8] for record in self.records.gaps()), 80):
            found.append(
                f"A version before {gaps} is missing, so one that it replaced may be in force too. "
                "Run `sidegraph doctor`."
            )
        if stores := inline(", ".join(f"{folder}/{STORE}" for folder in self._storage.meta("unimported") or ()), 200):
            found.append(f"The records in {stores} are not served until a person runs `sidegraph import`.")
        return found

    @property
    def _storage(self) -> Storage:
        """The tables, after at least a quick check. It waits for the first query, since some hooks make none."""
        if not self.indexer.has_looked:
            self.indexer.refresh_paths()
        return self.indexer.storage
