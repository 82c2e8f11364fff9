"""What the exports share."""

import json
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.importing.documents import markup
from sidegraph.index.reader import Index
from sidegraph.index.targets import anchor_label, recorded_label
from sidegraph.model.anchor import LIVE
from sidegraph.model.paths import STORE
from sidegraph.model.records import Record
from sidegraph.model.terms import MISTAKES, Kind, Status
from sidegraph.model.text import inline
from sidegraph.store.outside_files import real_path, write_whole
from sidegraph.store.yamltext import dump

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_ESCAPES = {code: f"\\u{code:04x}" for code in (*b"<[]", *range(127, 160), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)}


class Exported(NamedTuple):
    files: list[str]
    problems: list[str]


def shared_records(
    index: Index, statuses: Collection[Status] = (), kinds: Collection[Kind] = (), *, own: bool = False
) -> list[Record]:
    """Return the project's records, oldest first. Private notes never leave, and with `own` no included record."""
    if not own and (problems := index.include_problems()):  # The export would drop the records of that folder.
        raise SidegraphError(" ".join(problems))
    return index.records.find(statuses=statuses, kinds=kinds, scopes=["project"], own=own)[::-1]


def mistakes_first(record: Record) -> tuple[int, bool, str, str, str]:
    """Return a key that sorts gotchas first, then lessons and constraints. Among each, those on all code lead."""
    rank = MISTAKES.index(record["kind"]) if record["kind"] in MISTAKES else len(MISTAKES)
    return rank, bool(record["anchors"]), record["date"], record["title"], record["id"]


def destination(index: Index, given: str | None, default: str) -> Path:
    """Return the real path to write to. It is neither a device nor a part of the store or of git's folder."""
    root = index.workspace.root
    path = Path(real_path(root, os.path.join(index.workspace.cwd, given) if given else os.path.join(root, default)))
    inside = path.relative_to(root) if path.is_relative_to(root) else path
    if {STORE, ".git"} & set(inside.parts):
        raise SidegraphError(f"{inline(str(path))} lies among Sidegraph's or git's own files. Name another place.")
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise SidegraphError(f"{inline(str(path))} is a device or a pipe, and an export writes only plain files.")
    return path


def targets_of(record: Record) -> list[str]:
    """Return where a record's code is today, or where it was if it is lost."""
    labels = (anchor_label(each) if each["state"] in LIVE else recorded_label(each) for each in record["anchors"])
    return list(dict.fromkeys(labels))


def with_front_matter(front: Mapping[str, object], body: str) -> str:
    filled = {name: value for name, value in front.items() if value}
    if markup.escaped(fields := dump(filled)) != fields:
        fields = "".join(_front_field(name, value) for name, value in filled.items())
    return f"---\n{fields}---\n\n{body}"


def _front_field(name: str, value: object) -> str:
    """Return a field as YAML. Some renderers take it for Markdown, so one with markup is JSON with escapes."""
    text = dump({name: value})
    if markup.escaped(text) == text:
        return text
    plain = json.dumps(value, ensure_ascii=False)
    return f"{name}: {_JSON_STRING.sub(lambda string: string[0].translate(_ESCAPES), plain)}\n"


def write(file: Path, text: str) -> None:
    if file.is_symlink() or file.parent.is_symlink():
        raise SidegraphError(f"{inline(str(file))} is behind a link, and an export writes only plain files.")
    content = text.encode()
    if not file.is_file() or file.read_bytes() != content:
        write_whole(file, content)
