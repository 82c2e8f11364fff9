"""Decisions as MADR files, which `import` reads back."""

import json
import re
from itertools import count
from pathlib import Path

from sidegraph.errors import SidegraphError
from sidegraph.exchange.documents import exported
from sidegraph.exchange.documents.references import number_of
from sidegraph.exchange.documents.sections import Page, read_page
from sidegraph.exchange.exporting import Exported, destination, shared_records, targets_of, with_front_matter, write
from sidegraph.exchange.sources import read_document
from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.records import Json
from sidegraph.model.text import inline, printable

FOLDER = "docs/decisions"
_STATUS = {"retired": "deprecated", "contested": "proposed"}


def export_madr(index: Index, given: str | None = None) -> Exported:
    """A record keeps the file that it has in the folder. No other file there is changed, nor one that was edited."""
    folder = destination(index, given, FOLDER)
    known = _exported_before(folder)
    taken = [number_of(file.stem) or 0 for file in folder.glob("[!.]*")]
    numbers = count(max(taken, default=0) + 1)
    decisions = shared_records(index, "kind NOT IN ('fact', 'domain')")
    names, wanted = {}, []
    for card in decisions:
        source = Path(index.root, (card["origin"] or {}).get("path", ""))
        if not card["author"]:  # It was purged.
            if card["id"] in known:
                known[card["id"]][0].unlink()
        elif source.parent == folder and source.is_file():
            names[card["id"]] = source.name
        else:
            names[card["id"]] = known[card["id"]][0].name if card["id"] in known else _name(next(numbers), card)
            wanted.append(card)
    wide = set(cards.select(index, "wide"))
    files, problems = [], []
    for card in wanted:
        file, body = folder / names[card["id"]], _body(card)
        if card["id"] in known and known[card["id"]][1].body.split() != body.split():
            problems.append(
                f"{inline(file.name)} was edited, so it is left alone. `sidegraph import` takes the edit in."
            )
        else:
            write(file, with_front_matter(_front(index, card, names, card["id"] in wide), body))
            files.append(str(file))
    return Exported(files, problems)


def _exported_before(folder: Path) -> dict[str, tuple[Path, Page]]:
    found = {}
    for file in sorted(folder.glob("*.md")):
        try:
            page = read_page(read_document(str(folder), file.name), ".md")
        except SidegraphError:
            continue
        if isinstance(ours := page.front.get(exported.MARK), dict):
            found[str(ours.get("id"))] = file, page
    return found


def _name(number: int, card: Json) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", card["title"].lower()))[:60].rstrip("-")
    return f"{number:04}-{slug or card['id']}.md"


def _body(card: Json) -> str:
    return printable(exported.body_of(card["title"], card))


def _front(index: Index, card: Json, names: dict[str, str], wide: bool) -> Json:
    status = _STATUS.get(card["status"], card["status"])
    successors = [names[other] for other in card["superseded_by"] if other in names]
    ours = {"id": card["id"], "kind": card["kind"], "anchors": targets_of(card), "tags": card["tags"], "wide": wide}
    ours["rule"] = json.dumps(card["rule"]) if card["rule"] else None
    return {
        "status": f"superseded by {', '.join(successors)}" if successors and status == "superseded" else status,
        "date": card["date"],
        "supersedes": [names[old["id"]] for old in cards.cards(index, card["supersedes"]) if old["id"] in names],
        exported.MARK: {name: value for name, value in ours.items() if value},
    }
