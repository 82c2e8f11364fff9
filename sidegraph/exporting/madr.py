"""Decisions as MADR files, which `import` reads back."""

import json
import re
from collections.abc import Collection
from itertools import count
from pathlib import Path

from sidegraph.errors import SidegraphError
from sidegraph.exporting.common import Exported, destination, shared_records, targets_of, with_front_matter, write
from sidegraph.importing.documents import exported, markup
from sidegraph.importing.documents.references import number_of
from sidegraph.importing.documents.sections import read_page
from sidegraph.importing.sources import read_document
from sidegraph.index.masking import masked
from sidegraph.index.reader import Index
from sidegraph.model.fields import texts_of
from sidegraph.model.records import Record
from sidegraph.model.terms import DECISIONS
from sidegraph.model.text import inline, printable
from sidegraph.store.redact import screen

FOLDER = "docs/decisions"
_STATUS = {"retired": "deprecated", "contested": "proposed"}


def export_madr(index: Index, given: str | None = None) -> Exported:
    """Write each decision, to the file that it has if any. A file that is not ours, or was edited, is left alone."""
    folder = destination(index, given, FOLDER)
    known = _exported(sorted(folder.glob("*.md")))
    taken = [number_of(file.stem) or 0 for file in folder.glob("[!.]*")]
    numbers = count(max(taken, default=0) + 1)
    decisions = masked(shared_records(index, kinds=DECISIONS, own=True), _without_secrets)
    names, wanted = {}, []
    for record in decisions:
        source = Path(index.workspace.root, record["origin"]["path"] if record["origin"] else "")
        if not record["author"]:  # It was purged.
            if record["id"] in known:
                known[record["id"]][0].unlink()
        elif source.parent == folder and source.is_file():
            names[record["id"]] = source.name
        else:
            names[record["id"]] = known[record["id"]][0].name if record["id"] in known else _name(next(numbers), record)
            wanted.append(record)
    files, problems = [], []
    for record in wanted:
        file = folder / names[record["id"]]
        document = with_front_matter(_front(index, record, names), _body(record))
        if record["id"] in known and _words(known[record["id"]][1]) != _words(document):
            problems.append(
                f"{inline(file.name)} was edited, so it is left alone. `sidegraph import` takes the edit in."
            )
        else:
            write(file, document)
            files.append(str(file))
    return Exported(files, problems)


def holds_any(file: Path, ids: Collection[str]) -> bool:
    """Tell whether the file is the MADR export of one of these records."""
    return not _exported([file]).keys().isdisjoint(ids)


def _exported(files: list[Path]) -> dict[str, tuple[Path, str]]:
    """Return the files that `export adr` wrote, with their text, by their record's id."""
    found = {}
    for file in files:
        try:
            document = read_document(str(file.parent), file.name)
            ours = read_page(document, ".md").front.get(exported.MARK)
        except SidegraphError:
            continue
        if isinstance(ours, dict) and "status" not in ours:  # With one, it is a page from `export okf`.
            found[str(ours.get("id"))] = file, document
    return found


def _words(document: str) -> list[str]:
    """Return the words of a file's body, however they are escaped, wrapped or masked."""
    body = re.split(r"\n--- *\r?\n", document, maxsplit=1)[-1]
    return _without_secrets(markup.restored(body).replace("\\<", "<")).split()


def _without_secrets(text: str) -> str:
    """Return the text without what is surely a secret. A mere doubt stays, or `import` would take its mask in."""
    return screen(text).text


def _name(number: int, record: Record) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", record["title"].lower()))[:60].rstrip("-")
    return f"{number:04}-{slug or record['id']}.md"


def _body(record: Record) -> str:
    texts = {name: printable(text) for name, text in texts_of(record).items()}
    return exported.body_of(texts["title"], texts)


def _front(index: Index, record: Record, names: dict[str, str]) -> dict[str, object]:
    status = _STATUS.get(record["status"], record["status"])
    successors = [names[other] for other in record["superseded_by"] if other in names]
    ours = {
        "id": record["id"],
        "kind": record["kind"],
        "anchors": targets_of(record),
        "tags": record["tags"],
        "wide": record["repo_wide"],
        "rule": json.dumps(record["rule"]) if record["rule"] else None,
        "when": json.dumps(record["when"]) if record["when"] else None,
    }
    return {
        "status": f"superseded by {', '.join(successors)}" if successors and status == "superseded" else status,
        "date": record["date"],
        "supersedes": [names[old["id"]] for old in index.records.get_many(record["supersedes"]) if old["id"] in names],
        exported.MARK: {name: value for name, value in ours.items() if value},
    }
