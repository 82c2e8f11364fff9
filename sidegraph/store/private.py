"""The stores in the user's data folder: each repository's personal notes, and one global."""

import contextlib
import json
import os
import posixpath
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TypedDict

import platformdirs

from sidegraph.git import Git, encode
from sidegraph.model.identity import digest
from sidegraph.store.files import Store

_CLAIMS = "sidegraph-notes"  # In git's folder, which outlasts a rewrite, a move and `git clean`.
_SCHEME_AND_USER = re.compile(r"^(\w+://)?([^/]*@)?")
_SAMPLE = 32
_BOILERPLATE = (".", "license", "licence", "copying", "code_of_conduct")
_SHORTEST_SAMPLED = 16  # Bytes. Unrelated repositories have tiny files in common.


class About(TypedDict):
    name: str
    addresses: list[str]
    """Digests of the origins and folders of the clones that wrote to it."""
    blobs: list[str]
    """A sample of the repository's files."""


def data_folder() -> str:
    return os.environ.get("SIDEGRAPH_HOME") or platformdirs.user_data_dir("sidegraph", appauthor=False)


def global_store() -> Store:
    return Store(os.path.join(data_folder(), "global"), "global")


def personal_folder() -> str:
    return os.path.join(data_folder(), "personal")


def personal_stores() -> dict[Store, About]:
    """Return every repository's personal stores."""
    found = sorted(Path(personal_folder()).glob("*.json"))
    return {_named(path.stem): _about(path) for path in found}


def stores_of(git: Git) -> list[Store]:
    """Return this repository's personal stores: the one of HEAD's first commit, and those of the clone."""
    known = personal_stores()
    if not known:
        return []
    found = {_store_at(git, "HEAD"), *_of_clone(git, known)}
    return [store for store in known if store in found]


def store_to_write(git: Git) -> Store:
    """Return the store that is named after HEAD's first commit, which every full clone of this history finds."""
    known = personal_stores()
    own, store = _of_clone(git, known), _store_at(git, "HEAD")
    if git.shallow and own:  # Its first commit is only where the history was cut off.
        store = own[0]
    if store in known and store not in own:  # Another repository's branch may be checked out here.
        _describe(store, known[store])
    else:
        adopt(git, {*own, store})
    return store


def adopt(git: Git, stores: Collection[Store]) -> None:
    """Make these stores this clone's own, and tell each how to recognise later clones."""
    known, sample = personal_stores(), _sample(git)
    _claim(git, stores)
    for store in stores:
        about = known.get(store) or About(name=os.path.basename(git.root), addresses=[], blobs=[])
        addresses = sorted({*about["addresses"], *_addresses(_origin(git), git.root)})
        _describe(store, About(name=about["name"], addresses=addresses, blobs=sample or about["blobs"]))


def strays(git: Git) -> list[Store]:
    """Return the stores that are not shown here, though their address or their anchors suggest this repository."""
    shown, here = stores_of(git), _addresses(_origin(git), git.root)
    return [
        store
        for store, about in personal_stores().items()
        if store not in shown and (here & {*about["addresses"]} or _has_any(git, _anchored_objects(store)))
    ]


def _of_clone(git: Git, known: dict[Store, About]) -> list[Store]:
    """Return the stores that belong to this clone whatever is checked out, and remember them in git's folder."""
    reflog = git.text("log", "--walk-reflogs", "--format=%H %gs", "main-worktree/HEAD", "--", check=False)
    oldest = reflog.rpartition("\n")[2]
    # Where the clone began. Once that entry has expired, a checkout may lead to another repository's branch.
    born_at = [] if " checkout: " in oldest else oldest.split()[:1]
    rewritten = _words(Path(git.common_dir, "filter-repo", "commit-map"))
    names = {*_words(Path(git.common_dir, _CLAIMS)), *(commit[:16] for commit in rewritten)}
    first, origin = [_store_at(git, commit) for commit in born_at], _origin(git)
    own = [
        store
        for store, about in known.items()
        if _name(store) in names or store in first or _is_at_address(git, origin, store, about)
    ]
    _claim(git, own)
    return own


def _is_at_address(git: Git, origin: str, store: Store, about: About) -> bool:
    """Tell whether the address fits and the content agrees, since an unrelated repository can reuse an address."""
    if _addresses(origin) & {*about["addresses"]}:
        evidence = [*about["blobs"], *_anchored_objects(store)]
        return git.shallow or not evidence or _has_any(git, [_name(store), *evidence])
    if not _addresses(git.root) & {*about["addresses"]}:
        return False
    return _has_any(git, [_name(store), *(_anchored_objects(store) if _is_older(git, store) else ())])


def _is_older(git: Git, store: Store) -> bool:
    """Tell whether the clone was made before the store was last described, by a file that only `git init` writes."""
    try:
        return Path(git.common_dir, "description").stat().st_mtime < os.stat(f"{store.folder}.json").st_mtime
    except OSError:
        return False


def _anchored_objects(store: Store) -> list[str]:
    bodies = (store.read("records", str(path)).body or {} for path in Path(store.folder).glob("records/*/*.json"))
    anchors = [anchor for body in bodies for anchor in body.get("anchors", ())]
    return [str(name) for anchor in anchors for name in (anchor.get("blob"), anchor.get("commit")) if name]


def _has_any(git: Git, objects: Iterable[str]) -> bool:
    listing = encode("".join(f"{name}\n" for name in objects))
    sizes = git.run("cat-file", "--batch-check=%(objectsize)", stdin=listing, check=False).splitlines()
    return any(size.isdigit() and int(size) >= _SHORTEST_SAMPLED for size in sizes)


def _sample(git: Git) -> list[str]:
    """Return some of HEAD's files, without those that projects copy from each other, such as a licence."""
    entries = (entry.split(None, 3) for entry in git.fields("ls-tree", "-r", "-z", "HEAD", check=False))
    return sorted({entry[2] for entry in entries if not entry[-1].lower().startswith(_BOILERPLATE)})[:_SAMPLE]


def _claim(git: Git, stores: Collection[Store]) -> None:
    path = Path(git.common_dir, _CLAIMS)
    if new := sorted({*map(_name, stores)} - {*_words(path)}):
        with contextlib.suppress(OSError), path.open("a", encoding="utf-8") as file:  # A checkout may be read-only.
            file.write("".join(f"{name}\n" for name in new))


def _describe(store: Store, about: About) -> None:
    """Write the file beside a store, which also makes every index look for its stores again."""
    os.makedirs(data_folder(), mode=0o700, exist_ok=True)
    Store(personal_folder()).replace(Path(f"{store.folder}.json"), json.dumps(about).encode())


def _store_at(git: Git, commit: str) -> Store:
    return _named(git.text("rev-list", "--first-parent", "--max-parents=0", commit, check=commit == "HEAD")[:16])


def _named(name: str) -> Store:
    return Store(os.path.join(personal_folder(), name), "personal")


def _name(store: Store) -> str:
    return os.path.basename(store.folder)


def _words(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8", errors="replace").split()
    except OSError:
        return []


def _about(path: Path) -> About:
    try:
        about = json.loads(path.read_bytes())
        return About(name=str(about["name"]), addresses=list(about["addresses"]), blobs=list(about.get("blobs", ())))
    except (ValueError, KeyError, TypeError):  # The next note writes it again.
        return About(name=path.stem, addresses=[], blobs=[])


def _origin(git: Git) -> str:
    return git.text("config", "remote.origin.url", check=False)


def _as_folder(url: str) -> str:
    """Return the folder that a `file:` URL names, and any other address as it is."""
    if not url.startswith("file://"):
        return url
    from urllib.parse import unquote

    return re.sub(r"^file://(?:/(?=\w:))?", "", unquote(url))


def _addresses(*urls: str) -> set[str]:
    """Return digests, since a URL can hold a password: of each as it is spelled, and without its scheme and user."""
    spelled = [_as_folder(url).rstrip("/").removesuffix(".git") for url in urls if url]
    plain = [posixpath.normpath(re.sub(r"[:\\]", "/", _SCHEME_AND_USER.sub("", url))) for url in spelled]
    return set(map(digest, (*spelled, *plain)))
