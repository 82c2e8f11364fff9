"""The page as one document, with its style and its scripts inside."""

import base64
import hashlib
import html
import json
import os
from importlib.resources import files
from string import Template
from typing import get_args

from sidegraph.model.anchor import AnchorState
from sidegraph.model.fields import FIELDS
from sidegraph.model.terms import DECISIONS, KINDS, OPEN, SCOPES, STATUSES, WAITING
from sidegraph.model.text import printable
from sidegraph.rules.registry import load
from sidegraph.store.schema import schema

_STATIC = files("sidegraph.web") / "static"

_POLICY = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
"""Trusted types forbid `innerHTML` and its kin."""

_VOCABULARY = {
    "fields": [field._asdict() for field in FIELDS],
    "kinds": KINDS,
    "decisions": DECISIONS,
    "statuses": STATUSES,
    "open": OPEN,
    "waiting": WAITING,
    "scopes": SCOPES,
    "states": get_args(AnchorState),
}


def page(root: str, salt: str = "", **settings: object) -> str:
    """Return the page of a work tree. With `salt`, the nonce of its scripts cannot be guessed.

    A request for each module would take longer than all else, so they are data URLs that meet through an import map.
    """
    given = encoded(settings | {"vocabulary": _VOCABULARY | {"rules": _rule_examples()}})
    nonce = hashlib.sha256(f"{salt}{given}".encode(errors="replace")).hexdigest()  # No text can hold its own digest.
    server = "'none'" if settings.get("exported") else "'self'"
    return Template(_own(".html")["index.html"]).substitute(
        name=html.escape(os.path.basename(root)),
        policy=f"{_POLICY}; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src {server}",
        nonce=nonce,
        style="\n".join(_own(".css").values()),
        given=given.replace("<", "\\u003c"),  # It could end the element.
        imports=json.dumps(
            {"imports": {f"sidegraph/{name}": _data_url(name, code) for name, code in _own(".js").items()}}
        ),
    )


def encoded(data: object) -> str:
    """Return JSON without the characters that would hide or reorder what a reviewer reads."""
    return printable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def _rule_examples() -> dict[str, str]:
    """Return a rule of each type, in JSON, for the form to start from."""
    names = [case["if"]["properties"]["type"]["const"] for case in schema("rule")["allOf"]]
    return {name: f'{{"type": "{name}", {load({"type": name}).example}}}' for name in names}


def _own(suffix: str) -> dict[str, str]:
    found = sorted(_STATIC.iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text(encoding="utf-8") for file in found if file.name.endswith(suffix)}


def _data_url(name: str, code: str) -> str:
    """Return a module as a URL, under its own name in the browser's debugger."""
    module = code.replace('from "./', 'from "sidegraph/') + f"//# sourceURL={name}"
    return f"data:text/javascript;base64,{base64.b64encode(module.encode()).decode()}"
