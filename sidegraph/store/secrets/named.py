"""Secrets that a name gives away: `password`, `token`, `key` and their like, in an assignment or a sentence."""

import re

from sidegraph.store.secrets.values import (
    VALUE,
    Spans,
    Value,
    after,
    before,
    case_changes,
    code,
    generated,
    literal,
    literals,
    odd,
    wordiness,
)

_NAME = r"""
    (?: (?P<password> pass(?:word|wd|phrase|code) | (?<![a-z])(?:pass|pwd|pw|psk) | (?-i:Pass|Pwd)
                    | requirepass | masterauth | sshpass )
      | secret(?:_key_base)? | token | key(?:-data)? | credentials? | (?<![a-z])(?:auth|pat|sig|signature)
      | (?<=[?&])code )
    (?: [-_](?:prod|production|staging|dev|test|live|old|new|value|\d) | \ \d(?=:) )?
"""
_ASSIGNMENT = rf"""(?ix) {_NAME}
    (?: \\?["'`]?\]?\*{{0,2}} (?::\ ?(?:str|string|&str))? [ \t]{{0,40}}+
        (?P<sign> := | => | =(?![=~]) | :(?!:) ) (?:\*\*(?=\s))?
      | ["'] (?: ,(?=\ ?["']) | \ value= )
      | \( (?=["'])
      | > (?= (?P<element>[^\s<>]{{1,200}}+) </ ) )
    [ \t]{{0,40}}+ {VALUE}"""
_WHOSE = r"""\ \(?(?:for|of|on|in|to|at|from|that|which|we|i|you|they|used|here|there)
    (?:\ [\w@./'`()-]{1,40}+){0,7}? (?=:|\ (?:is|was|to)\s)"""
_LINKS = r"""is|was|to|be|being|been|has|now|still|just|currently|always|simply|literally|actually|set|changed|reset
    |rotated|hard-?coded|defaults|remains|becomes|became|equals|will|should|turned|out|as|of|[-–—→]|->"""
_SENTENCE = rf"""(?ix) (?: {_NAME} | (?P<sql> identified\ (?:with\ \w{{1,30}}\ )?by ) ) ["'`]?
    (?P<link> (?:{_WHOSE})? (?: ['’]s | \ (?:{_LINKS})(?![^\s:]) ){{0,4}}+
              (?: : | ,(?=\ [^\s,]{{1,200}}+,\ [a-z]++[ .]) )? )
    [ \t]{{1,40}}+ (?= \(?(?:\*\*)? {VALUE} )"""
_NAMED_AFTER = rf"""(?ix) (?<![^\s(])
    (?= \S{{5,100}}+ \ (?:as|is|was|for)\ (?:the|its|your|my|our|their|a)\ (?:\w{{1,15}}\ ){{0,2}}
        pass(?:word|phrase) (?! \w | \ (?!(?:for|on|of|and|when|in|to)\b) ) )
    {VALUE}"""
_USER_AND_PASSWORD = rf"""(?ix)
    \b (?: credentials | creds | login | (?:log|sign)(?:ged|ed)?\ in | user(?:name)?\ ?[/:]\ ?pass(?:word)? )
    (?:\ [a-z]{{1,15}}+){{0,5}}? :? \ [`"']?[\w.@-]{{2,40}}+[`"']? (?: \ /\ | [/:] ) {VALUE}"""
_NEARBY = r"""(?ix) (?: secret | token | (?<![a-z])key | credential ) s? \b
    (?P<gap> (?: [\s:(,"'`]{1,4}+ [a-z'-]{1,15}+ (?![\w+/=]) ){0,6}+ ) [\s:(,"'`]{1,6}+
    (?P<value> [\w+/-]{20,}+ (?:\.[\w+/-]{6,}+)*+ =*+ )"""

# The word before `key` or `token` says what it is for.
_HARMLESS_USE = r"""(?ix) (?: cache|primary|foreign|sort|partition|idempotency|public|pub|publishable|site|object|row
    |routing|lookup|dedupe?|hash|unique|composite|shard|index|message|s3|kms|gpg|pgp|host|page|next|continuation|cursor
    |sync|lock|fencing|redis|commit|translation|i18n|project|issue|cancell?ation|record|map|dict|query|meta|natural
    |surrogate|blob|fingerprint|resource|\d: ) [-_ ]? $"""
_SECRET_USE = r"""(?ix) (?: api|access|secret|private|app|application|auth|account|client|consumer|master|signing
    |encryption|licen[sc]e|subscription|service|admin|shared|deploy|write|ingest|integration|hmac|aes|fernet|server
    |role ) [-_ ]? $"""
_LONGEST_WORD = 20
_DEFAULT_PASSWORDS = ("admin", "root", "toor", "guest", "postgres", "test")


def assignments(text: str) -> Spans:
    for match, value in literals(_ASSIGNMENT, text):
        if "@" in value.text and re.search(r"://[\w-]*$", before(match)):  # The user name in a URL.
            continue
        if match["password"]:
            secret = _assigned_password(match, value)
        else:
            secret = _credential(match, value.text, constant=bool(match["sign"]) and (value.quoted or _setting(match)))
        if secret:
            yield value.span


def sentences(text: str) -> Spans:
    for match, value in literals(_SENTENCE, text):
        if match["sql"]:
            secret = value.quoted and (match[0].isupper() or odd(value.text))
        elif match["password"]:
            secret = _stated_password(match, value)
        else:
            secret = bool(match["link"] or generated(value.text)) and _credential(match, value.text)
        if secret:
            yield value.span


def mentions(text: str) -> Spans:
    """`use X as the password`, and `log in as admin / X`."""
    for _, value in (*literals(_NAMED_AFTER, text), *literals(_USER_AND_PASSWORD, text)):
        if _odd_in_prose(value.text) and "/" not in value.text and not value.text.isdigit():
            yield value.span


def nearby(text: str) -> Spans:
    """A random string a few words after its name. Hexadecimal is too likely a commit there."""
    for match in re.finditer(_NEARBY, text):
        value = match["value"]
        if re.search(r"(?i)\b(?:id|hash|digest|fingerprint|checksum|commit|public|sha)\b", match["gap"]):
            continue
        if case_changes(value) > 2 and generated(value) and literal(value) and _credential(match, value):
            yield match.span("value")


def _assigned_password(match: re.Match[str], value: Value) -> bool:
    if odd(value.text):
        return True
    if not match["sign"] and not match["element"]:
        return False
    if match["password"].lower() in ("pass", "pw") and not before(match).endswith(("_", "-", ".")):
        return value.quoted and " " not in value.text and match["password"] != "PASS"
    if value.quoted:
        message = re.match(r"[A-Z][a-z]+ \S", value.text)
        return not message and "`" not in (match["quote"] or "")
    type_name = match["sign"] == ":" and re.fullmatch(r"(?:[A-Z][a-z]{2,15}){2,4}", value.text)
    return value.text.replace("-", "").isalnum() and not type_name and _setting(match)


def _stated_password(match: re.Match[str], value: Value) -> bool:
    if match["password"].lower() == "pass":
        noun = match["link"] == " is" or (not match["link"] and re.search(r"user \S+ $", before(match)))
        return bool(noun) and odd(value.text) and "(" not in value.text
    ends_clause = not match.string.startswith((" ", "'s "), value.span[1])
    stated = bool(re.search(r"(?:\b(?:is|was|to)|:)$", match["link"]))
    if _odd_in_prose(value.text) or (stated and ends_clause and odd(value.text)):
        return ends_clause or not value.text.isdigit()
    if value.quoted and (stated or match["password"].isupper()):
        name = "`" in (match["quote"] or "") and not value.text.isalpha()
        return not name and not re.search(r"(?:ed|ing|ble)$|^[a-z]+ [a-z]+$|^[A-Z].* ", value.text)
    run_together = value.text.isascii() and value.text.isalpha() and len(value.text) > _LONGEST_WORD
    return stated and ends_clause and (run_together or value.text in _DEFAULT_PASSWORDS)


def _odd_in_prose(value: str) -> bool:
    class_or_standard = re.fullmatch(r"[A-Z][A-Za-z]{0,30}\d{1,3}(?:[A-Z][a-z]{3,15}){1,4}|[A-Z]{2,6}v?\d", value)
    return odd(value) and not class_or_standard


def _credential(match: re.Match[str], value: str, *, constant: bool = False) -> bool:
    """Whether `value` is secret, given the `key`, `token` or `secret` that `match` starts with."""
    lead, name = before(match), match[0].lower()
    if " " in value or re.search(_HARMLESS_USE, lead):
        return False
    if name.startswith(("sig", "code")):
        return lead.endswith(("&", "?", "-")) and generated(value, 24)
    if name.startswith("key") and not re.search(_SECRET_USE, lead):
        return generated(value) and (case_changes(value) > 2 or bool(re.search(r"[A-Z]_$", lead)))
    if generated(value):
        return True
    label = value.count("-") > 1 and wordiness(value) > 0.5
    return len(value) >= 8 and odd(value) and not label and (constant or not (code(value) or value[0].isdigit()))


def _setting(match: re.Match[str]) -> bool:
    """`DB_PASSWORD=word`, a query, a connection string or a line of YAML, where a bare word is no variable."""
    name, lead = match[0][:2], before(match)
    if match["sign"] == "=" and " " not in match[0]:
        argument = "(" in lead or match[0].endswith(")") or after(match).startswith(",")
        return name.isupper() or not argument
    whole_line = re.fullmatch(r"[\s-]*[\w.-]*", lead) and after(match)[:1] in ("", "\n", "\r")
    return bool(whole_line) and match["sign"] == ":" and match[0][-1].isalnum() and not name.istitle()
