"""Syntax colours, as ranges beside the text. The page cuts its own text by them, so a lexer cannot alter the code."""

import posixpath
import time
from functools import lru_cache
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

_SECONDS = 2
_LONGEST_LINE = 2000  # Longer ones are minified code or data, on which some lexers take minutes.
_STYLES = {
    Token.Comment.Preproc: "keyword",
    Token.Comment: "comment",
    Token.Keyword.Constant: "number",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.String: "string",
    Token.Number: "number",
    **dict.fromkeys((Token.Name.Function, Token.Name.Class, Token.Name.Decorator, Token.Name.Tag), "name"),
    **dict.fromkeys((Token.Generic.Heading, Token.Generic.Subheading), "name"),
}


class Colour(NamedTuple):
    start: int
    end: int
    """Both count code points within one line."""
    style: str


@lru_cache(32)
def colours(path: str, text: str) -> list[list[Colour]]:
    """Return the colours of each line, as far as they are found in time."""
    lines = [line if len(line) <= _LONGEST_LINE else "" for line in text.replace("\r\n", "\n").split("\n")]
    if not text or not (lexer := _lexer(posixpath.basename(path))):
        return []
    found: list[list[Colour]] = [[]]
    column, until = 0, time.monotonic() + _SECONDS
    for _, token, value in lexer.get_tokens_unprocessed("\n".join([*lines, ""])):
        style = next((_STYLES[each] for each in reversed(token.split()) if each in _STYLES), "")
        for number, part in enumerate(value.split("\n")):
            if number:
                found.append([])
                column = 0
            if style and part:
                found[-1].append(Colour(column, column + len(part), style))
            column += len(part)
        if time.monotonic() > until:
            break
    return found


def diff_colours(path: str, diff: str) -> list[list[Colour]]:
    """Return the colours of each line of a diff, counted from after its sign."""
    code = ("" if line.startswith(("@@", "--- ", "+++ ")) else line[1:] for line in diff.split("\n"))
    return colours(path, "\n".join(code))


@lru_cache(256)
def _lexer(name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(name, startinline=True)  # An excerpt of PHP has no opening tag.
    except ClassNotFound:
        return None
