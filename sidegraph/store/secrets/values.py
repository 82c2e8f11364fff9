"""Read the value that follows a cue, and judge it by its looks alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]
Spans = Iterator[Span]

# A quoted value is only looked at, so that the search goes on inside it. A bare one ends before the next `&name=`.
VALUE = r"""(?:
    (?= [bru]? (?P<quote> \\?["'] | `{1,2}+ ) (?P<quoted> (?:(?!(?P=quote))\\?.){1,4096}+ ) (?P=quote) )
  | [“‘] (?P<curly> [^\s“‘”’]++ ) [”’]
  | (?P<bare> (?: [^\s"'`&;,] | [&;,](?![\w .-]{1,30}=|[\s"'`]|$) )++ )
)"""

# The word before `key` or `token` says what it is for.
HARMLESS_USE = r"""(?ix) (?: cache|primary|foreign|sort|partition|idempotency|public|pub|publishable|site|object|row
    |routing|lookup|dedupe?|hash|unique|composite|shard|index|message|s3|kms|gpg|pgp|host|page|next|continuation|cursor
    |sync|lock|fencing|redis|commit|translation|i18n|project|issue|cancell?ation|record|map|dict|query|meta|natural
    |surrogate|blob|fingerprint|resource|\d: ) [-_ ]? $"""
SECRET_USE = r"""(?ix) (?: api|access|secret|private|app|application|auth|account|client|consumer|master|signing
    |encryption|licen[sc]e|subscription|service|admin|shared|deploy|write|ingest|integration|hmac|aes|fernet|server
    |role|refresh|bot|jwt|session|webhook ) [-_ ]? $"""

_ENOUGH = 200  # Characters of a value that are judged.
_PLACEHOLDER = r"""(?x)
    \$[{(] | \$[A-Za-z_][A-Za-z_:]*\d?$ | \$\d$ | [\#%]?\{ | <[\w -]*>?$ | <% | %\w*%?$ | \[[\w -]*\]?$ | [\W_xX]*$
  | .*(?: %\( | \$\{ | \{\{ | \.\.\. | … | \*\*\* | EXAMPLE | (?i:redacted|your[-_ ]|placeholder|xxxx) )
"""
_REFERENCE = r"""(?x)
    [A-Z][A-Z0-9]*(?:_[A-Z]+\d?)+$ | ![A-Za-z]+$ | [a-z_]+=\w | (?:arn|vault|env|file): | ENC[\[(] | .*(?:\][({]|://)
  | (?:~|\.{1,2})?/[a-z.][a-z._-]*(?:/[\w.-]*)*$ | [A-Z]:\\ | [a-z][a-z.-]*:\d+(?:\.\d+)*$ | (?:[A-Z]{2,6}|gh)-\d{1,5}$
  | [\w/.-]+\.(?:pem|key|json|txt|ya?ml|toml|env|py|html|[jt]sx?|go|rs|rb|java|md|p12|crt)(?::[\w:.-]+)?$ | \#\d+$
  | &?[\w.]+\{$
"""
_TERM = r"""(?ix) (?:
    \W* (?: sha|md|aes|rsa|[hre]s|utf|base|argon|pbkdf|oauth|ed|rfc|iso|pkcs|fips|tls|http|ipv|ec|u?int|latin|fido|blake
          | [bs]crypt|rot|ntlmv|cve|pep|python|(?:scram|hmac|hkdf)-sha|[xvskil] )
    [-.\#]?\d+(?:id|[a-z])? (?:[-_/+.'][\w-]++)*
  | [~<>=]* \d{1,4}(?:(?:[.,:/–-]|e\+)\d+)* (?:[+%]|[a-z]{1,2}|-?(?:char|bit|byte|digit|day|hour|min|sec|word)[\w-]*)?
  | (?:[a-z_ .-]|\d_){0,30} (?:password|passwd|passphrase|token|(?<![nk])key) [a-z_ .:-]{0,30}\d?
  | (?-i: [A-Z][A-Za-z]{1,6}\d{1,5} (?=\w*(?:Password[A-Z]|Key|Token)) (?:[A-Z][a-z]++)++ (?:V\d)? )
  | (?=\D) (?: pbkdf2|with|hmac|sha|rsa|ecdsa|aes|gcm|cbc|chacha|poly|kyber|draft|x(?=25519)|\d++ ){2,8}+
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
_NAME = r"""(?x)
    [A-Z][A-Za-z]{0,30}\d{1,4}(?:[A-Z][a-z]{2,15}){1,4}$ | [A-Z]{2,6}v?\d$ | (?:[A-Za-z][a-z]{2,15}){1,5}V\d$
  | [a-z]{1,2}\d{1,2}[a-z]{1,3}\b | v\d | [a-z]{3,15}+(?:[A-Z][a-z]{2,15}+|\d{1,3}+(?=[A-Z])){2,6}$
  | @?[a-z][\w/-]{0,60}@[v^~]?\d+(?:\.|$) | (?i:python|windows|ubuntu|log4j|neo4j|[a-z]{2,12}v\d|win)[\d.]*$
"""
_ORNATE = r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?=.*[A-Za-z]{2})[A-Za-z0-9][^\W_]*+(?:[!@#$%^&*]++[^\W_]*+)++$"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_PRONOUNCEABLE = r"(?i)(?=...)(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|[aeiou]{4}|q[^ul]|[jvzx][^aeiouyptc]))"


class Value(NamedTuple):
    text: str
    span: Span
    quoted: bool


def literals(pattern: str, text: str) -> Iterator[tuple[re.Match[str], Value]]:
    """Yield the matches of a pattern that holds `VALUE`, where that value could be a secret itself."""
    for match in re.finditer(pattern, text):
        groups = match.groupdict()
        group = next(each for each in ("element", "quoted", "curly", "bare") if groups.get(each))
        value = match[group].rstrip(".,;:?)]}").removesuffix("**") if group == "bare" else match[group]
        if literal(value):
            yield match, Value(value, (match.start(group), match.start(group) + len(value)), group != "bare")


def literal(value: str) -> bool:
    """Tell whether it is no placeholder, no reference to where a secret is kept, and no word used about secrets."""
    value = value[:_ENOUGH]
    if re.match(_PLACEHOLDER, value) or re.match(_REFERENCE, value):
        return False
    return not re.match(_TERM, value) or (scrambled(value) and not value.isalnum())


def odd(value: str) -> bool:
    """Tell whether it is unlike a word or an expression, as passwords are."""
    value = value[:_ENOUGH]
    if re.match(_WELL_KNOWN, value) or re.match(_DICEWARE, value):
        return True
    if len(value) < 5 or " " in value or not value.isascii() or re.match(_EMAIL, value):
        return False
    code = re.match(_CODE, value) and (re.search(r"[.:(\[<>]", value) or (value.count("_") > 1 and value.islower()))
    if code and (wordiness(value) > 0.6 or not re.search(r"\d\w*[A-Za-z]", value)):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+=~]+\w|[@#$%^&]$", value)) or generated(value, 8)


def name(value: str) -> bool:
    """Tell whether it reads as the name of a class, a standard, a version or a resource, though it has a digit."""
    parts = re.split(r"[-_/.:]+", value[:_ENOUGH])
    plain = all(re.fullmatch(r"[A-Za-z]{0,20}|[A-Za-z]{0,12}\d{1,4}[a-z]{0,5}\d?|\d+", part) for part in parts)
    several = len(parts) > 2 or (len(parts) == 2 and bool(re.search(r"[/.]|[-_][vV]\d", value)))
    return bool((several and plain) or re.match(_NAME, value[:_ENOUGH])) and not scrambled(value)


def ornate(value: str) -> bool:
    """Tell whether it has both cases, a digit and a sign, as password rules demand and names do not."""
    reference = re.search(
        r"^(?i:issue|bug|pr|fix|pull|ticket)\w{0,2}#\d+$|^[A-Za-z]+#\d{5,6}$|@\d\d?$|%[0-9A-F]{2}", value[:_ENOUGH]
    )
    return 8 <= len(value) <= 64 and bool(re.match(_ORNATE, value)) and not reference


def scrambled(value: str) -> bool:
    """Tell whether a stretch of it is random, and not hexadecimal as ids and digests are."""
    runs = re.findall(r"[A-Za-z0-9]+", value[:_ENOUGH])
    length = sum(map(len, runs))  # Signs cut a Base64 string into runs that are too short to judge.
    if length >= 16 and case_changes(value) >= length / 4.5 and wordiness(value) < 0.62:
        return True
    return any(_scrambled_run(run) for run in runs if len(run) >= 8)


def _scrambled_run(run: str) -> bool:
    if re.fullmatch(r"[A-Za-z]?[0-9a-fA-F]+|[\dTZ]+|\w{1,20}(?:To|For|From)[A-Z]\d", run):
        return False
    pieces = len(re.findall(_PIECE, run))
    if run.islower() or run.isupper():
        return len(run) >= 16 and pieces >= 5 and wordiness(run) < (0.7 if pieces < 9 else 0.9)
    least = 6 if run.isalpha() else 5
    broken_up = pieces >= 9 or re.search(r"\d[a-z]+[A-Z]", run)
    return pieces >= max(least, len(run) / 3.5) and wordiness(run) < (0.75 if broken_up else 0.6)


def unmistakable(value: str) -> bool:
    """Tell whether it can be nothing but a secret, given that it stands in the place of one."""
    random = len(value) >= 10 and case_changes(value) > 2 and scrambled(value) and wordiness(value) < 0.5
    names_something = name(value) or re.search(r"[ (\[]|\w/\w+/|^[A-Za-z]+[#@!]\d+$|^[a-z]{2,8}_|#[a-z]{3}", value)
    return (random or ornate(value)) and not names_something


def generated(value: str, least: int = 12) -> bool:
    """Tell whether a program made it, and not of words."""
    value = value[:_ENOUGH]
    if len(value) < least or not re.search(r"[A-Za-z0-9]{8}", value):
        return False
    if re.search(_DIGITS_ALL_THROUGH, value):
        return True
    changes = case_changes(value)
    more_than_a_word = changes > 1 or re.search(r"\d|[A-Za-z]{24}", value)
    return bool(more_than_a_word) and wordiness(value) < (0.65 if changes >= 10 else 0.55)


def case_changes(value: str) -> int:
    return len(re.findall(r"[a-z][A-Z]|[A-Z][a-z]", value[:_ENOUGH]))


def wordiness(value: str) -> float:
    """Return the share of letters and digits that are pronounceable: high in a name, low in a token."""
    pieces = re.findall(_PIECE, value[:_ENOUGH])
    return sum(len(piece) for piece in pieces if re.match(_PRONOUNCEABLE, piece)) / max(1, sum(map(len, pieces)))
