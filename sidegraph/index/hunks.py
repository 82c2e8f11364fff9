"""What an edit did to a file, in forms that can be kept: digests and numbers of lines, and never their text."""

import re
from hashlib import blake2b
from typing import NamedTuple

from sidegraph.diffs import diff

_MOST_LINES = 2000
_MOST_BYTES = 1 << 20
_SPACING = b" \t\r\"'"
_NO_CODE = ("//", "/*", "* ", "*/", "# ", "import ", "from ", "use ", "using ", "#include")


class Line(NamedTuple):
    """A line without its spacing and quotes, to be compared and never shown."""

    digest: str
    length: int
    has_word: bool
    is_code: bool
    """Whether it is neither a comment nor an import."""

    @classmethod
    def of(cls, text: str) -> "Line":
        text = text.strip()[:300]
        bare = squeezed(text.encode(errors="replace"))
        has_word = bool(re.search(r"[^\W\d_]{2}", text))
        return cls(blake2b(bare, digest_size=8).hexdigest(), len(bare), has_word, not text.startswith(_NO_CODE))


class Hunk(NamedTuple):
    removed: list[Line]
    added: list[Line]
    around: list[Line]


class Replacement(NamedTuple):
    """Lines that took the place of others. They count from 0, and the ends are left out."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int
    is_formatting: bool


def squeezed(content: bytes) -> bytes:
    return content.translate(None, _SPACING)


def hunks(old: bytes, new: bytes) -> list[Hunk]:
    """Return the hunks of an edit, or none for a rewrite."""
    if max(len(old), len(new)) > _MOST_BYTES:
        return []
    patch = diff(old, new, context_lines=2)
    if sum(patch.line_stats[1:]) > _MOST_LINES:
        return []
    found = []
    for hunk in patch.hunks:
        lines = [(line.origin, line.raw_content.decode(errors="replace").strip()) for line in hunk.lines]
        found.append(Hunk._make([Line.of(text) for origin, text in lines if origin == side and text] for side in "-+ "))
    return found


def replacements(old: bytes, new: bytes) -> list[Replacement]:
    """Return where two versions differ in more than spacing and quotes."""
    old, new = squeezed(old) + b"\n", squeezed(new) + b"\n"
    old_lines, new_lines, found = old.split(b"\n"), new.split(b"\n"), []
    for hunk in diff(old, new).hunks:
        old_start, new_start = hunk.old_start - bool(hunk.old_lines), hunk.new_start - bool(hunk.new_lines)
        old_end, new_end = old_start + hunk.old_lines, new_start + hunk.new_lines
        wrapping = b",;" if hunk.old_lines == hunk.new_lines else b",;(){}\\"
        before, after = b"".join(old_lines[old_start:old_end]), b"".join(new_lines[new_start:new_end])
        is_formatting = before.translate(None, wrapping) == after.translate(None, wrapping)
        found.append(Replacement(old_start, old_end, new_start, new_end, is_formatting))
    return found
