"""The tokens of some lines, whose hash says whether they have drifted."""

import contextlib
import re
from functools import lru_cache
from itertools import product

from sidegraph.anchors.passages import WORD, Passage, Span, words_of
from sidegraph.anchors.sketch import digest
from sidegraph.anchors.symbols import FileVersion
from sidegraph.anchors.tokens import text_tokens
from sidegraph.git import encode
from sidegraph.graph.extract import as_parsed
from sidegraph.graph.language import blanked, language_for

_PLAIN_COMMENT = re.compile(rb"""(?m)^[ \t]*(?:#|//|--)(?: .*)?$|[ \t]# [^"'\n]*$""")
_NEAR = (0, 1, -1, 2, -2, 3, -3)
_MOST_MARKS = 5


def hash_of(version: FileVersion, span: Span) -> str:
    """Return the hash of the code on some lines or, if they hold only comments, of those."""
    code = b"\n".join(_code_lines(version.path, version.source)[span[0] - 1 : span[1]])
    if "\ufffd".encode() in code:  # The parser's copy has lost the bytes that are not UTF-8.
        code += b" " + bytes(byte for byte in version.excerpt(*span) if byte > 127).hex().encode()
    if code.strip():
        return _hash(version.path, code)
    return _hash("", b" ".join(WORD.findall(b"\n".join(words_of(version.source).lines[span[0] - 1 : span[1]]))))


def span_with_hash(version: FileVersion, span: Span, wanted: str) -> Span | None:
    """Return the nearest lines that have this hash, since a bracket or a comment may have moved an edge."""
    count = len(words_of(version.source).lines)
    for up, down in sorted(product(_NEAR, _NEAR), key=lambda moves: sum(map(abs, moves))):
        first, last = span[0] - up, span[1] + down
        if 0 < first <= last <= count and hash_of(version, (first, last)) == wanted:
            return first, last
    return None


def is_rewrapped(version: FileVersion, span: Span, recorded: Passage, wanted: str) -> bool:
    """Tell whether lines hold the recorded tokens, and besides only what has joined them from the lines around."""
    words = words_of(version.source)
    start, end = words.start_of(span[0]), words.start_of(span[1] + 1)
    text = b"\n".join(words.lines[span[0] - 1 : span[1]])
    code = b"\n".join(_code_lines(version.path, version.source)[span[0] - 1 : span[1]])
    found = list(WORD.finditer(text))
    ahead = words.text.find(recorded.own[:8], start, end) - start
    behind = len(found) - ahead - recorded.size
    if ahead < 0 or behind < 0 or not (ahead or behind) or not recorded.own:
        return False
    joined_above = not ahead or words.text.endswith(recorded.before[-ahead:], 0, start + ahead)
    joined_below = not behind or words.text.startswith(recorded.after[:behind], end - behind)
    firsts = range(found[ahead].start(), found[ahead - 1].end() - 1, -1)[:_MOST_MARKS] if ahead else [0]
    lasts = range(found[-behind - 1].end(), found[-behind].start() + 1)[:_MOST_MARKS] if behind else [len(code)]
    for first, last in product(firsts, lasts):
        own = code[first:last]
        unclosed = sum(map(own.count, b"([")) - sum(map(own.count, b")]"))  # It was cut in the middle of a list.
        if (joined_above or unclosed < 0) and (joined_below or unclosed > 0) and _hash(version.path, own) == wanted:
            return True
    return False


def _hash(path: str, code: bytes) -> str:
    return digest(encode("\0".join(text_tokens(path, code.decode(errors="replace")))))


@lru_cache(8)
def _code_lines(path: str, source: bytes) -> list[bytes]:
    """Return the lines of a file, with spaces in the place of its comments."""
    language, source = language_for(path), as_parsed(source)
    comments: list[tuple[int, int]] = []
    if language and language.grammar:
        from sidegraph.graph.syntax import Tangled, parse

        with contextlib.suppress(Tangled, RecursionError):
            comments = [node.byte_range for node in parse(language, source, outline_only=True).nodes("comment", "doc")]
    elif not path.endswith((".md", ".mdx", ".markdown", ".rst")):
        comments = [match.span() for match in _PLAIN_COMMENT.finditer(source)]
    return blanked(source, comments).split(b"\n")
