"""The files of the page."""

import html
import json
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

POLICY = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
"""To this each form of the page adds the sources of its scripts. Trusted types forbid `innerHTML` and its kin."""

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


def _rule_examples() -> dict[str, str]:
    """Return a rule of each type, in JSON, for the form to start from."""
    names = [case["if"]["properties"]["type"]["const"] for case in schema("rule")["allOf"]]
    return {name: f'{{"type": "{name}", {load({"type": name}).example}}}' for name in names}


def own(suffix: str) -> dict[str, str]:
    found = sorted(_STATIC.iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text(encoding="utf-8") for file in found if file.name.endswith(suffix)}


def style() -> str:
    return "\n".join(own(".css").values())


def page(name: str, head: str) -> str:
    """Return the page. `head` is the markup that brings in the style, the scripts and the settings."""
    return Template(own(".html")["index.html"]).substitute(name=html.escape(name), head=head)


def settings_block(**settings: object) -> str:
    """Return the element that holds the page's settings and vocabulary. A `<` in them could end it, so is escaped."""
    text = encoded(settings | {"vocabulary": _VOCABULARY | {"rules": _rule_examples()}}).replace("<", "\\u003c")
    return f'<script type="application/json" id="given">{text}</script>'


def encoded(data: object) -> str:
    """Return JSON without the characters that would hide or reorder what a reviewer reads."""
    return printable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
