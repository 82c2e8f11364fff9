"""Paths as people and agents type them, against the files of the work tree."""

import os

from sidegraph.index.core import Index


def relative(index: Index, text: str) -> str | None:
    """From the root, with forward slashes; empty for the root and None for what lies outside. A relative path counts
    from the current folder if it exists there, and else from the root."""
    path = text.replace("\\", "/")
    full = os.path.join(index.cwd, path)
    if not os.path.lexists(full) and not path.startswith("../"):
        full = os.path.join(index.root, path)
    full = os.path.realpath(full)
    if full == index.root:
        return ""
    inside = full.startswith(os.path.join(index.root, ""))
    return full[len(index.root) :].replace(os.sep, "/").lstrip("/") if inside else None


def kind_of(index: Index, path: str) -> str | None:
    """`file`, `folder`, or None if git does not see it."""
    if index.db.value("SELECT blob FROM files WHERE path = ?", path):
        return "file"
    sql = "SELECT 1 FROM files WHERE path > ? AND path < ? AND blob NOTNULL LIMIT 1"
    return "folder" if index.db.value(sql, *below(path)) else None


def below(folder: str) -> tuple[str, str]:
    """The bounds between which all paths in a folder sort."""
    return (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")


def ancestors(path: str) -> list[str]:
    """Its folders, nearest first, without the root."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)]


def alike(index: Index, text: str) -> list[str]:
    """Files and folders that end in `text`, whatever the letter case or the Unicode form."""
    from unicodedata import normalize

    wanted = "/" + normalize("NFC", text.replace("\\", "/").removeprefix("./").strip("/")).casefold() + "/"
    found = set()
    for path in _all(index):
        folded = f"/{normalize('NFC', path).casefold()}/"
        if (at := folded.find(wanted)) >= 0:
            found.add("/".join(path.split("/")[: folded.count("/", 0, at) + wanted.count("/") - 1]))
    return sorted(found, key=lambda path: (path.count("/"), path))


def nearest(index: Index, text: str) -> list[str]:
    from difflib import get_close_matches

    paths = _all(index)
    names = get_close_matches(text.rstrip("/").rpartition("/")[2], {path.rpartition("/")[2] for path in paths})
    namesakes = [path for path in paths if path.rpartition("/")[2] in names]
    return alike(index, text)[:3] or get_close_matches(text, namesakes, cutoff=0)


def _all(index: Index) -> list[str]:
    return index.db.column("SELECT path FROM files WHERE blob NOTNULL")
