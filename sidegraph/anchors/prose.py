"""What a section of Markdown says, apart from how a formatter would spell it."""

import re

from sidegraph.anchors.tokens import text_tokens
from sidegraph.graph.languages.markdown import block_parser

# Formatters rewrite the code in blocks of these languages, which are given here by a file's extension.
_FORMATTED = {"javascript": "js", "typescript": "ts", "python": "py"} | {
    name: name
    for name in ("js", "jsx", "ts", "tsx", "py", "json", "jsonc", "json5", "yaml", "yml", "css", "scss", "html", "vue")
}
_INLINE = r"(?s)(?P<code>(?P<ticks>`++).+?(?P=ticks))|\\(?P<escaped>[*_#<>\[\]|+.-])|(?P<emphasis>(?<!\w)_++|_++(?!\w))"
_ITEM_NUMBER = r"(?m)^[ \t>]*\d+[.)] "


def prose_blocks(section: str) -> list[object]:
    """Return the blocks under a heading, its links' definitions, and all its words, since the parser drops some."""
    found: dict[str, dict[str, dict[str, str]]] = {"references": {}}
    heading, _, _, *rest = block_parser().parse(section, found)
    blocks: list[object] = []
    for token in rest:
        if token.type in ("fence", "code_block"):
            content = _code(token.content, token.info.lower())
        else:  # Two spaces keep a line break.
            content = [re.sub(_INLINE, _unstyled, line).split() for line in token.content.split("  \n")]
        blocks.append((token.type, token.tag, token.attrs, content))
    links = [(name, link["href"], link["title"]) for name, link in found["references"].items()]
    below = f"{section}\n".split("\n", heading.map[1] if heading.map else 1)[-1]
    return [blocks, links, re.findall(r"[^\W_]+", re.sub(_ITEM_NUMBER, "", below))]


def _code(text: str, info: str) -> list[list[str]]:
    if extension := _FORMATTED.get(re.split(r"\W", info.strip())[0]):
        return [info.split(), text_tokens(f"block.{extension}", text)]
    return [info.split(), re.findall(r"(?m)^[ \t]*(?=\S)|\S+", text)]


def _unstyled(found: re.Match[str]) -> str:
    return found["code"] or found["escaped"] or "*" * len(found["emphasis"])
