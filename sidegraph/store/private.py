"""The stores in the user's data folder: one for each repository's personal notes, and one global."""

import json
import os
from pathlib import Path

import platformdirs

from sidegraph.git import Git
from sidegraph.model.records import Json
from sidegraph.model.words import digest
from sidegraph.store.files import Store


def data_folder() -> str:
    return os.environ.get("SIDEGRAPH_HOME") or platformdirs.user_data_dir("sidegraph", appauthor=False)


def global_store() -> Store:
    return Store(os.path.join(data_folder(), "global"), "global")


def personal_folder() -> str:
    return os.path.join(data_folder(), "personal")


def personal_stores() -> dict[Store, Json]:
    """Every repository's, with its `name` and the digests of its `addresses`."""
    found = sorted(Path(personal_folder()).glob("*.json"))
    return {Store(str(path.with_suffix("")), "personal"): _about(path) for path in found}


def personal_store(git: Git, *, create: bool = False) -> Store | None:
    """Clones share a root commit, which names the folder. A shallow clone lacks it, and goes by its origin."""
    known = personal_stores()
    if not known and not create:
        return None
    root_commit = git.text("rev-list", "--first-parent", "--max-parents=0", "HEAD")
    store = Store(os.path.join(personal_folder(), root_commit[:16]), "personal")
    origin = git.text("config", "remote.origin.url", check=False)
    if store not in known and origin:
        store = next((other for other, about in known.items() if _address(origin) in about["addresses"]), store)
    if create:
        about = known.get(store, {"name": os.path.basename(git.root), "addresses": []})
        addresses = sorted({*about["addresses"], _address(origin or git.root)})
        if addresses != about["addresses"]:
            os.makedirs(data_folder(), mode=0o700, exist_ok=True)
            # It lies beside the store, so that every index sees the folder change.
            content = json.dumps(about | {"addresses": addresses}).encode()
            Store(personal_folder()).replace(Path(f"{store.folder}.json"), content)
    return store if create or store in known else None


def _about(path: Path) -> Json:
    try:
        about = json.loads(path.read_bytes())
        return {"name": str(about["name"]), "addresses": list(about["addresses"])}
    except (ValueError, KeyError, TypeError):  # The next note writes it again.
        return {"name": path.stem, "addresses": []}


def _address(url: str) -> str:
    """A digest, since a remote's URL can hold a password."""
    return digest(url.removeprefix("file://").rstrip("/").removesuffix(".git"))
