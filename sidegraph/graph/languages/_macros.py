"""Hide from the C and C++ grammars what only the preprocessor can read. Every byte and line keeps its place."""

import re
from collections.abc import Iterator

_CONDITIONAL = rb"(?m)^[ \t]*#[ \t]*(if|el|endif)\w*((?:.*\\\n)*+.*)"
_PROSE = rb"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|\"(?:\\.|[^\"\\\n])*+\"|'(?:\\.|[^'\\\n]){1,4}'"
_PARTS = {
    b"MACRO": rb"\b_{0,2}[A-Z][A-Z0-9_]{2,}+\b",
    b"ARGUMENTS": rb"\((?:[^();{]|\([^();{]*+\))*+\)",
    b"START": rb"(?m)^[ \t]*+(?:(?:static|extern|inline|virtual|mutable|const|struct|enum|\"C\") +)*+",
    b"TYPE": rb"(?!return\b|else\b)[A-Za-z_][\w:]*+(?:<[^;(){}\n]*>)?[ \t*&]++(?:const\b[ *&]*+)?+",
    b"SPECIFIER": rb"(?:static|inline|extern|unsigned|virtual|explicit|constexpr|const|struct|enum)\b",
}
# What the first group of each matches is blanked.
_DECORATIONS = (
    # class EXPORT Till {
    rb"\b(?:class|struct|union) +(MACRO(?:ARGUMENTS)?) +(?!final\b)\w++\s*+(?:final\s*)?(?:\{|:[^:])",
    # EXPORT int take(void);
    rb"START((?:MACRO[ \t]+){1,3})(?=TYPE[\w:~]++\s*[(;=\[]|SPECIFIER)",
    # int WINAPI take(void);
    rb"STARTTYPE(?<!operator )(MACRO) +\w+\(",
    # typedef int (WINAPI *taker)(void);
    rb"\((MACRO) *\* *\w+\)\s*\(",
    # void take() LOCKS_EXCLUDED(mutex);
    rb"\((?<=\w\()(?<!\bif\()(?:[^();{]|ARGUMENTS)*+\)(?: const)?(?: override)?\s+(MACRO(?:ARGUMENTS)?)\s*(?:[;{]|: |= )",
    # int cash GUARDED_BY(mutex);
    rb"STARTTYPE(?!int\b|long\b|char\b)\w++(?:\[[^\]\n]*\])?\s+(MACROARGUMENTS)\s*[;=]",
    # Q_OBJECT, or DECLARE(x) with no semicolon
    rb"(?:[;{}:/\"]|\.h>|\A)[ \t]*+\n\s*+((?:(?=\w*_)MACRO *(?:ARGUMENTS)?[ \t]*\n\s*+)++)(?=[\w#/}]|\Z)",
    # list_for_each(item, list) {
    rb"(?m)^[ \t]++((?i:(?=\w*for_?each))\w++ ?ARGUMENTS)\s*\{",
    # container_of(p, struct till, member)
    rb"[(,]\s*+(struct|union) +\w+\s*[,)]",
)


def prepare(source: bytes) -> bytes:
    # The grammars end a definition of several lines at its first comment.
    source = re.sub(
        rb"/[*/].*\\\n", lambda found: found[0].replace(b"/*", b"  ") if b"*/" in found[0] else found[0], source
    )
    code = bytearray(first_branches(source))
    for pattern in _DECORATIONS:
        for name, part in _PARTS.items():
            pattern = pattern.replace(name, part)
        for found in re.finditer(pattern, bytes(code)):
            code[found.start(1) : found.end(1)] = _blank(found[1])
    return bytes(code)


def first_branches(source: bytes) -> bytes:
    code = bytearray(source)
    for start, end in _unreadable(re.sub(_PROSE, lambda found: _blank(found[0]), source)):
        code[start:end] = _blank(source[start:end])
    return bytes(code)


def _unreadable(code: bytes) -> Iterator[tuple[int, int]]:
    """The branches of a conditional are read as if they followed each other. But `#if 0` is not code, and where a
    branch leaves a bracket open, the later ones would open it again."""
    blocks: list[tuple[int, bool, bool]] = []
    for found in re.finditer(_CONDITIONAL, code):
        yield found.start(), found.start(2) + len(found[2].rstrip())
        enough = False
        if found[1] != b"if" and blocks:
            start, dead, enough = blocks.pop()
            if dead or enough:
                yield start, found.start()
            else:
                enough = _is_open(code[start : found.start()])
        if found[1] != b"endif":
            blocks.append((found.end(), found[2].strip() == b"0", enough))


def _is_open(branch: bytes) -> bool:
    return branch.count(b"{") != branch.count(b"}") or branch.count(b"(") != branch.count(b")")


def _blank(code: bytes) -> bytes:
    return b"\n".join(b" " * len(line) for line in code.split(b"\n"))
