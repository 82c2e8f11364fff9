"""What the exports share."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.exchange.sources import real_path
from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.index.targets import label
from sidegraph.model.records import Json
from sidegraph.model.text import inline
from sidegraph.store.whole import write_whole
from sidegraph.store.yamltext import dump


class Exported(NamedTuple):
    files: list[str]
    problems: list[str]


def shared_records(index: Index, where: str = "1") -> list[Json]:
    """The project's records, oldest first. Private notes never leave."""
    return cards.cards(index, cards.select(index, f"scope = 'project' AND ({where})")[::-1])


def destination(index: Index, given: str | None, default: str) -> Path:
    return Path(real_path(index.root, os.path.join(index.cwd, given) if given else os.path.join(index.root, default)))


def targets_of(card: Json) -> list[str]:
    """Where its code is today, or where it was if it is lost."""
    places = [
        (anchor["recorded"] if anchor["state"] in ("lost", "ambiguous") else anchor, anchor["kind"])
        for anchor in card["anchors"]
    ]
    return list(dict.fromkeys(label(place["path"], place["symbol"], kind) for place, kind in places))


def link_text(text: str) -> str:
    return re.sub(r"[\\\[\]]", r"\\\g<0>", inline(text, 200))


def with_front_matter(front: Json, body: str) -> str:
    return f"---\n{dump({name: value for name, value in front.items() if value})}---\n\n{body}"


def write(file: Path, text: str) -> None:
    if file.is_symlink() or file.parent.is_symlink():
        raise SidegraphError(f"{inline(str(file))} is behind a link, and an export writes only plain files.")
    content = text.encode()
    if not file.is_file() or file.read_bytes() != content:
        write_whole(file, content)
