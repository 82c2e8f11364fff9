"""The files of the page."""

import html
from importlib.resources import files
from string import Template

_STATIC = files("sidegraph.web") / "static"

POLICY = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
"""To this each form of the page adds the sources of its scripts. Trusted types forbid `innerHTML` and its kin."""


def own(suffix: str) -> dict[str, str]:
    found = sorted(_STATIC.iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text(encoding="utf-8") for file in found if file.name.endswith(suffix)}


def style() -> str:
    return "\n".join(own(".css").values())


def graph_library() -> str:
    return (files("xstatic") / "pkg" / "d3" / "data" / "d3.js").read_text(encoding="utf-8")


def page(name: str, head: str) -> str:
    """`head` is the markup that brings in the style, the scripts and the settings."""
    return Template(own(".html")["index.html"]).substitute(name=html.escape(name), head=head)


def data_block(encoded: str) -> str:
    """JSON with no `<` in it, since that could end the element."""
    return '<script type="application/json" id="given">' + encoded.replace("<", "\\u003c") + "</script>"
