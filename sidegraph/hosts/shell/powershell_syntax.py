"""Split a PowerShell line into words, operators and brackets. A line that PowerShell would refuse is read anyway."""

import re
from typing import Literal, NamedTuple

_MOST_NESTING = 20
_STRING = r"""'(?:[^']|'')*+'?|"(?:[^"`]|`.|"")*+"?"""
_TOKEN = rf"""(?xs)(?:[^\S\n]|`\r?\n|<\#.*?(?:\#>|\Z)|\#[^\n]*)*+(?:
      (?P<redirect>[\d*]?>(?:>|&\d)?)
    | (?P<end>&&|\|\||[;\n])
    | (?P<sign>\|\s*|,\s*|&|[-+]?=)
    | (?P<bracket>[$@]?\(|@?\{{)
    | (?P<close>[)}}]|\Z)
    | (?P<word>@'\r?\n.*?(?:\n'@|\Z)|@"\r?\n.*?(?:\n"@|\Z)|\$[\w:.]++(?:\[[\w'"]++\])?(?=\+?=)|(?:{_STRING})(?=\.\w+\()
        |(?:{_STRING}|\$\{{[^{{}}]*+\}}|`.?|[^\s;|&,(){{}}>'"`])++)
)"""
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class Token(NamedTuple):
    kind: Literal["redirect", "end", "sign", "bracket", "word"]
    text: str
    inside: tuple["Token", ...] = ()


class Piece(NamedTuple):
    text: str
    is_variable: bool = False


def split_tokens(line: str) -> list[Token]:
    levels: list[list[Token]] = [[]]

    def close() -> None:
        inside = levels.pop()
        levels[-1][-1] = levels[-1][-1]._replace(inside=tuple(inside))

    for found in re.finditer(_TOKEN, line):
        kind = found.lastgroup
        if kind == "close" and len(levels) > 1:
            close()
        elif kind in ("redirect", "end", "sign", "bracket", "word"):
            levels[-1].append(Token(kind, found[kind].strip()))  # type: ignore[arg-type]
            if kind == "bracket" and len(levels) <= _MOST_NESTING:
                levels.append([])
    while len(levels) > 1:
        close()
    return levels[0]


def split_at(tokens: list[Token], separator: str) -> list[list[Token]]:
    """Return the runs of tokens between the ends of statements, or between signs such as `|`."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if separator == (token.text if token.kind == "sign" else token.kind):
            runs.append([])
        else:
            runs[-1].append(token)
    return [run for run in runs if run]


def pieces(word: str) -> list[Piece]:
    """Return a word's texts, without quotes and escapes, and its variables."""
    if here := re.fullmatch(r"""(?s)@(['"])\r?\n(.*?)(?:\r?\n\1@)?""", word):
        return [Piece(here[2])] if here[1] == "'" else _expanded(here[2])
    if re.fullmatch(r"@\w+", word):
        return [Piece(word[1:], is_variable=True)]
    found = []
    for part in re.findall(rf"""(?s){_STRING}|(?:`.?|[^'"`])++""", word):
        if part[0] == "'":
            found.append(Piece(part[1:].removesuffix("'").replace("''", "'")))
        else:
            found += _expanded(part[1:].removesuffix('"').replace('""', '"') if part[0] == '"' else part)
    return found


def _expanded(text: str) -> list[Piece]:
    found = []
    pattern = (
        r"(?si)`(.)|\$\(\$(\w+)(?:\.(?:FullName|Path))?\)|\$\{?((?:env:)?\w+)\}?(?:\.(?:FullName|Path)$)?|([^`$]+|.)"
    )
    for escaped, inner, name, plain in re.findall(pattern, text):
        is_variable = bool(inner or name)
        found.append(Piece(inner or name or plain or _ESCAPES.get(escaped, escaped), is_variable))
    return found
