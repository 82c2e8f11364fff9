"""The page as one file that needs no server: the same scripts, and every answer that they could ask for."""

import sys

from sidegraph.errors import SidegraphError
from sidegraph.exporting.common import destination
from sidegraph.index.masking import masked
from sidegraph.index.reader import Index
from sidegraph.model import clock
from sidegraph.model.records import Json
from sidegraph.model.text import inline
from sidegraph.service import review
from sidegraph.store.outside_files import write_whole
from sidegraph.web import assets, details, lists, margins

_NO_TEXT = "An exported page holds no whole files."
_MARKS = (" · Sidegraph</title>", '<script type="application/json" id="given">')


def export_page(index: Index, given: str, *, with_code: bool) -> int:
    """Write the page, over no other file than an earlier one, and return how many records it holds."""
    file = destination(index, given, "")
    if file.exists() and (old := file.read_bytes()) and not all(mark.encode() in old for mark in _MARKS):
        raise SidegraphError(f"{inline(str(file))} exists, and is no page that Sidegraph exported. Name another file.")
    index.make_public()
    answers = _answers(index, with_code)
    page = assets.page(index.workspace.root, writable=False, exported=clock.now()[:10], answers=answers)
    write_whole(file, page.encode(errors="replace"))
    return len(answers["record"])


def _answers(index: Index, with_code: bool) -> Json:
    """Return every answer that the page can ask for, without what concerns only this work tree."""
    files: Json = lists.files(index, limit=sys.maxsize)
    records, everything = {}, review.all_sealed(index, index.records.ids())
    everything.sort(key=lambda each: [anchor["path"] for anchor in each.record["anchors"]])  # Each file is masked once.
    for done, sealed in enumerate(everything):
        index.workspace.progress("Exporting records", done, len(everything))
        shown = details.whole(index, sealed, with_code=with_code)
        records[sealed.record["id"]] = shown | {"draft": None, "events": masked(shown["events"])}
    return {
        "summary": lists.summary(index) | {"problems": []},
        "queue": lists.queue(index, limit=sys.maxsize, by_section=False) | {"uncommitted": False},
        "attention": lists.attention(index, limit=sys.maxsize),
        "records": lists.records(index, status="any", limit=sys.maxsize),
        "files": files,
        "rules": lists.rules(index),
        "areas": lists.areas(index, limit=sys.maxsize),
        "record": records,
        "findings": {each: lists.findings(index, each) for each, shown in records.items() if shown["today"]},
        "file_rules": {row["id"]: margins.file_rules(index, row["id"]) for row in files["rows"]},
        "file": {row["id"]: details.file(index, row["id"]) | {"text": "", "note": _NO_TEXT} for row in files["rows"]},
    }
