"""The page as one file that needs no server: the same scripts, and every answer that they could ask for."""

import base64
import hashlib
import json
import sys

from sidegraph.index import cards
from sidegraph.index.core import Index, Progress
from sidegraph.model import clock
from sidegraph.model.records import Json
from sidegraph.store.redact import redact
from sidegraph.web import assets, calls, details, lists

_NO_TEXT = "An exported page holds no whole files. Each record shows the code that it is anchored to."


class _Published(Index):
    """Every answer selects its records through `visible`, so none of them can hold a private note."""

    @property
    def visible(self) -> str:
        return "(scope = 'project')"


def exported(root: str, progress: Progress) -> tuple[str, int]:
    """The page, and how many records it holds."""
    with _Published(root, progress=progress) as index:
        answers = _answers(index.refresh())
    name = answers["summary"]["name"]
    given = {"name": name, "writable": False, "exported": clock.now()[:10], "answers": answers}
    return assets.page(name, _head(calls.encoded(given))), len(answers["record"])


def _answers(index: Index) -> Json:
    """Problems are left out, since they can name private files."""
    files = lists.files(index, limit=sys.maxsize)
    ids, records = cards.select(index), {}
    for done, record in enumerate(ids):
        index.progress("Exporting records", done, len(ids))
        records[record] = _without_secrets(details.record(index, record)) | {"draft": None}
    return {
        "summary": lists.summary(index) | {"problems": [], "uncommitted": 0},
        "queue": lists.queue(index, limit=sys.maxsize),
        "attention": lists.attention(index, limit=sys.maxsize),
        "records": lists.records(index, status="any", limit=sys.maxsize),
        "files": files,
        "rules": lists.rules(index),
        "areas": lists.areas(index),
        "record": records,
        "file": {row["id"]: details.file(index, row["id"]) | {"text": "", "note": _NO_TEXT} for row in files["rows"]},
    }


def _without_secrets(card: Json) -> Json:
    """Records were scanned when they were written, but their code was not."""

    def scanned(place: Json) -> Json:
        return {name: redact(value) if name in ("code", "changes") else value for name, value in place.items()}

    anchors = [scanned(each) | {"candidates": list(map(scanned, each["candidates"]))} for each in card["anchors"]]
    return card | {"anchors": anchors, "rivals": list(map(_without_secrets, card.get("rivals", ())))}


def _head(given: str) -> str:
    """A module in a data URL has no folder, so the modules find each other through an import map."""
    modules = {
        f"sidegraph/{name}": text.replace('from "./', 'from "sidegraph/') for name, text in assets.own(".js").items()
    }
    imports = json.dumps({"imports": {name: _data_url(text) for name, text in modules.items()}})
    style, library, start = assets.style(), assets.graph_library(), 'import "sidegraph/app.js";'
    scripts = " ".join(map(_hash, (imports, library, start)))
    policy = f"{assets.POLICY}; script-src data: {scripts}; style-src {_hash(style)}"
    return "\n".join(
        [
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            f"<style>{style}</style>",
            assets.data_block(given),
            f'<script type="importmap">{imports}</script>',
            f"<script>{library}</script>",
            f'<script type="module">{start}</script>',
        ]
    )


def _data_url(script: str) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(script.encode()).decode()}"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
