"""Read the value that follows a cue, and judge it by its looks alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Spans = Iterator[tuple[int, int]]

# A quoted value is only looked at, so that the search goes on inside it. A bare one ends before the next `&name=`.
VALUE = r"""(?:
    (?= [bru]? (?P<quote> \\?["'] | `{1,2}+ ) (?P<quoted> (?:(?!(?P=quote))\\?.){1,4096}+ ) (?P=quote) )
  | [“‘] (?P<curly> [^\s“‘”’]++ ) [”’]
  | (?P<bare> (?: [^\s"'`&;,] | [&;,](?![\w .-]{1,30}=|[\s"'`]|$) )++ )
)"""

_ENOUGH = 200  # Characters of a value that are judged.
_PLACEHOLDER = r"""(?x)
    \$[{(] | \$[A-Za-z_][A-Za-z_:]*\d?$ | \$\d$ | [\#%]?\{ | <[\w -]*>?$ | <% | %\w*%?$ | \[[\w -]*\]?$ | [\W_xX]*$
  | .*(?: %\( | \$\{ | \{\{ | \.\.\. | … | \*\*\* | (?i:redacted|your[-_ ]|placeholder|xxxx) )
"""
_REFERENCE = r"""(?x)
    [A-Z][A-Z0-9]*(?:_[A-Z]+\d?)+$ | ![A-Za-z]+$ | [a-z_]+=\w | (?:arn|vault|env|file): | ENC[\[(] | .*(?:\][({]|://)
  | (?:~|\.{1,2})?/[a-z.][a-z._-]*(?:/[\w.-]*)*$ | [A-Z]:\\ | [a-z][a-z.-]*:\d+(?:\.\d+)*$ | [A-Z]{2,6}-\d{1,5}$
  | [\w/.-]+\.(?:pem|key|json|txt|ya?ml|toml|env|py|html|[jt]sx?|go|rs|rb|java|md|p12|crt)(?::[\w:.-]+)?$ | \#\d+$
"""
_TERM = r"""(?ix) (?:
    \W* (?: sha|md|aes|rsa|[hre]s|utf|base|argon|pbkdf|oauth|ed|rfc|iso|pkcs|fips|tls|http|ipv|ec|u?int|latin|fido|blake
          | rot|ntlmv|cve|pep|python|scram-sha|hmac-sha|[xvskil] ) [-.\#]?\d+(?:id|[a-z])? (?:[-_/+.'][\w-]++)*
  | [~<>=]* \d{1,4}(?:[.,:/–-]\d+)* (?: [+%] | [a-z]{1,2} | -?(?:char|bit|byte|digit|day|hour|min|sec|word)[\w-]* )?
  | (?:[a-z_ .-]|\d_){0,30} (?:password|passwd|passphrase|token|(?<![nk])key) [a-z_ .:-]{0,30}\d?
  | 1password|auth0|secret|none|null|nil|true|false|yes|no|on|off|str|string|text|bytes|bool|boolean|int|any|undefined
  | required|optional|empty|blank|hidden|masked|unset|value|default|pass|pwd|pw|auto|prompt|ask|stdin|env|varchar|char
  | hash|hashed|[bs]crypt|plain|plaintext|invalid|incorrect|wrong|missing|expired|same|unchanged|todo|tbd|n/a
  | the|an?|and|or|is|to|in|for|if|was|with|not|flag|option|argument
) $"""
_CODE = r"[&*@:]?[A-Za-z_]\w*+(?:(?:\.|::|->|\?\.)\w++)*+(?:[(\[<][\w.,=\[\]()<>]*|(?<=[a-z_])[!?])?$"
_EMAIL = r"[a-z][a-z.+-]+@[a-z.-]+\.[a-z]+$"
_WELL_KNOWN = r"(?i)(?:changeme|changeit|letmein|swordfish|qwerty\w*|iloveyou|(?:open)?sesame|monkey|dragon|sunshine)$"
_DICEWARE = r"[a-z]{3,12}(?:-[a-z]{3,12}){3,}$"
_DIGITS_ALL_THROUGH = r"\d(?:(?:[A-Za-z]{1,5}+\d++){3}|(?:[a-z]++\d++){2}|(?:[A-Z]++\d++){2})"
_PRONOUNCEABLE = r"(?i)(?=...)(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|[aeiou]{4}|q[^ul]|[jvzx][^aeiouyptc]))"


class Value(NamedTuple):
    text: str
    span: tuple[int, int]
    quoted: bool


def literals(pattern: str, text: str) -> Iterator[tuple[re.Match[str], Value]]:
    """The matches of a pattern that holds `VALUE`, where that value could be a secret itself."""
    for match in re.finditer(pattern, text):
        groups = match.groupdict()
        group = next(name for name in ("element", "quoted", "curly", "bare") if groups.get(name))
        value = match[group].rstrip(".,;:?)]}").removesuffix("**") if group == "bare" else match[group]
        if literal(value):
            yield match, Value(value, (match.start(group), match.start(group) + len(value)), group != "bare")


def before(match: re.Match[str]) -> str:
    """The last few characters of the line, up to the match."""
    return match.string[max(0, match.start() - 16) : match.start()].rpartition("\n")[2]


def after(match: re.Match[str]) -> str:
    return match.string[match.end() : match.end() + 2]


def literal(value: str) -> bool:
    """Not a placeholder, a reference to where the secret is kept, or a word that is used about secrets."""
    return not any(re.match(pattern, value[:_ENOUGH]) for pattern in (_PLACEHOLDER, _REFERENCE, _TERM))


def code(value: str) -> bool:
    value = value[:_ENOUGH]
    return bool(re.match(_CODE, value)) and (wordiness(value) > 0.6 or not re.search(r"\d\w*[A-Za-z]", value))


def odd(value: str) -> bool:
    """Unlike a word or an expression, as passwords are."""
    value = value[:_ENOUGH]
    if re.match(_WELL_KNOWN, value) or re.match(_DICEWARE, value):
        return True
    if len(value) < 5 or " " in value or not value.isascii() or re.match(_EMAIL, value):
        return False
    expression = code(value) and re.search(r"[.:(\[<>]", value)
    if expression or (value.count("_") > 1 and value.islower() and wordiness(value) > 0.6):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+=~]+\w|[@#$%^&]$", value)) or generated(value, 8)


def generated(value: str, least: int = 12) -> bool:
    """Made by a program, and not of words."""
    value = value[:_ENOUGH]
    if len(value) < least or not unbroken(value, 8):
        return False
    if re.search(_DIGITS_ALL_THROUGH, value):
        return True
    changes = case_changes(value)
    more_than_a_word = changes > 1 or re.search(r"\d|[A-Za-z]{24}", value)
    return bool(more_than_a_word) and wordiness(value) < (0.65 if changes >= 10 else 0.55)


def unbroken(value: str, length: int) -> bool:
    return any(len(run) >= length for run in re.findall(r"[A-Za-z0-9]+", value[:_ENOUGH]))


def case_changes(value: str) -> int:
    return len(re.findall(r"[a-z][A-Z]|[A-Z][a-z]", value[:_ENOUGH]))


def wordiness(value: str) -> float:
    """The share of letters and digits that lie in something pronounceable: high in a name, low in a token."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value[:_ENOUGH])
    return sum(len(piece) for piece in pieces if re.match(_PRONOUNCEABLE, piece)) / max(1, sum(map(len, pieces)))
