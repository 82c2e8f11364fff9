"""Secrets that a name gives away: `password`, `token`, `key` and their like, in an assignment or a sentence."""

import re

from sidegraph.store.secrets.values import (
    HARMLESS_USE,
    SECRET_USE,
    VALUE,
    Spans,
    Value,
    generated,
    literal,
    literals,
    name,
    odd,
)

_NAME = r"""
    (?P<name> (?P<password> pass(?:word|wd|phrase|code) | (?<![a-z])(?:pass|pwd|pw|psk) | (?-i:Pass|Pwd)
                    | requirepass | masterauth | sshpass )
      | secret(?:_key_base|_id)? | token | key(?:-data)? | credentials? | (?<![a-z])(?:salt|auth|pat|sig|signature)
      | (?<=[?&])code )
    (?: [-_](?:prod|production|staging|dev|test|live|old|new|value|\d) | \ \d(?=:) )?
"""
_ASSIGNMENT = rf"""(?ix) {_NAME}
    (?: \\?["'`]?\]?\*{{0,2}} (?::\ ?(?:str|string|&str))? [ \t]{{0,40}}+
        (?P<sign> := | => | =(?![=~]) | :(?!:) ) (?:\*\*(?=\s) | \ [|>][-+]?\r?\n)?
      | ["']?[\])]?\ ?(?P<fallback> \|\| | \?[?:] | \ or | [=!]==? | \{{ ) (?=\ ?["'])
      | ["'] (?: ,(?=\ ?["']) | ,\ ?default= | \ value= )
      | \( (?=["'])
      | > (?= (?P<element>[^\s<>]{{1,200}}+) </ ) )
    [ \t]{{0,40}}+ {VALUE}"""
# A name and its value in two fields, as Kubernetes, ECS and Terraform have them, or as a shell gives a default.
_FIELD_GAP = r"""["']? (?: [\s,]++ | \#[^\n]{0,200}+ ){1,8}+ ["']?"""
_VALUE_FIELD = r"""(?:value|default) ["']? \ {0,40}+[:=] \s{0,80}+ (?:[|>][-+]?\s{1,80}+ | !!str\ )?"""
_NAME_FIELD = r"""(?:name|key) ["']? \ {0,40}+[:=]\ {0,40}+ ["']? [\w.-]{0,60}?"""
_PAIRS = (
    rf"(?ix) {_NAME_FIELD} {_NAME} {_FIELD_GAP} (?:Parameter)? {_VALUE_FIELD} {VALUE}",
    rf"""(?ix) (?:-\ |\{{\s{{0,80}}+) ["']? {_VALUE_FIELD} (?=[^\n,]{{1,200}}+(?:\n|,["'\s]))
        (?={VALUE}) [^\n,]++ {_FIELD_GAP} {_NAME_FIELD} {_NAME} \b""",
    rf"""(?ix) {_NAME} "\ \{{ [^{{}}]{{0,300}}? {_VALUE_FIELD} {VALUE}""",
    rf"""(?ix) \$\{{ [\w.]{{0,60}}? {_NAME} :[-=]?+ (?!\?) (?=[^}}\n]{{1,200}}+\}}) {VALUE}""",
    rf"""(?ix) {_NAME} (?(password)|(?!)) \ ?[:=] [^\n;]{{1,80}}? (?:\ or|\|\||\?\?)\ (?=["']) {VALUE}""",
    rf"""(?imx) (?: ^ENV\ \w{{0,60}}? | \blogin\s\S{{1,80}}+\s{{1,20}}+(?=password\s\S{{1,80}}+\r?$)
        | ^\ {{0,8}}(?=requirepass|masterauth) ) {_NAME} \ {VALUE}""",
    rf"""(?ix) (?P<password> credentials | creds | login ) (?:\ (?:are|is))? :? \ [\w.@-]{{2,40}}+ (?: : | \ /\  )
        (?!//) {VALUE}""",
)
_SENTENCE = rf"""(?ix) (?: pass(?:wor[dt]|wd|phrase|code) | kennwort | contraseña | senha | \b(?:pwd?|(?-i:PIN)) )
    (?: (?P<link> (?:\ (?:for|of|on|in|at|we|that) (?:\ [\w@./'`()-]{{1,40}}+){{1,6}}?)?
          (?: : | (?:\ (?:is|was|to|now|still|just|always|simply|set|reset|changed|has|been|defaults|remains)
                   \b){{1,4}}+ :? ) )
      | (?=\ ["']) ) \ (?={VALUE})"""
# A wallet's recovery phrase, or an application password in four groups.
_PHRASE = r"""(?x) (?i:mnemonic|phrase|password) (?:\ is)? \W{1,4}
    ( (?:[a-z]{4}\ ){3}[a-z]{4}(?![\w\ ]) | (?:\ ?(?!(?:the|and|for|are|not)\b)[a-z]{3,8}+\b){12,24}+ )"""
_DESCRIPTION = r"""(?x) (?: [a-z-]{2,}(?:ed|ing|ble|ly|al|ive|ent|ant|ory|ary|ous|ful|less|ic|ure|[st]ion)
    | weak | strong | short | long | safe | correct | valid | right | good | fine | known | unknown | lost | stolen
    | sent | shown | kept | reset | gone | there | here | them | this | that | users? | disk | unique | private | random
    | simple | given | written | forgotten | enough | change | match ) $"""
_PLAIN_NAME = r"""(?ix) (?: passw(?:or)?d | passphrase
    | (?:api|access|secret|private|client|auth|refresh|bot|signing|master) [-_\ ]? (?:key|token|secret) ) \W*$"""
_HEADING = rf"(?ix) \W* (?:[a-z]{{1,15}}[ _-]){{0,2}} {_NAME} \W* $"


def assignments(text: str) -> Spans:
    return (value.span for match, value in literals(_ASSIGNMENT, text) if _assigned(match, value))


def plain_assignments(text: str) -> Spans:
    """Find the assignments whose name has one meaning only. A bare `token` or `key` has many."""
    for match, value in literals(_ASSIGNMENT, text):
        plain = re.search(_PLAIN_NAME, _before(match) + match["name"])
        if match["sign"] and plain and _assigned(match, value):
            yield value.span


def pairs(text: str) -> Spans:
    for pattern in _PAIRS:
        for match, value in literals(pattern, text):
            if match["password"] or not (name(value.text) or _harmless(match)):
                yield value.span


def columns(text: str) -> Spans:
    """Find the cells under a heading such as `Password`, in a Markdown table or in CSV."""
    at, separator = 0, ""
    headings: dict[int, re.Match[str]] = {}
    for line in text.splitlines(keepends=True):
        if not headings or separator not in line:
            separator = next((each for each in "|\t," if each in line), "\n")
            cells = line.split(separator) if separator != "\n" and ", " not in line else []
            found = {n: re.match(_HEADING, cell) for n, cell in enumerate(cells) if len(cell) < 60}
            headings = {n: heading for n, heading in found.items() if heading and len(cells) > 1 and cells[1].strip()}
        else:
            start = at
            for number, cell in enumerate(line.split(separator)):
                value, heading = cell.strip(" \r\n`\"'"), headings.get(number)
                single = heading and value and " " not in value and literal(value)
                if heading and single and (heading["password"] or (odd(value) and not name(value))):
                    yield start + cell.index(value), start + cell.index(value) + len(value)
                start += len(cell) + 1
        at += len(line)


def sentences(text: str) -> Spans:
    """Find `the password is pelican`, where the word is quoted or ends the clause, and describes nothing."""
    yield from (match.span(1) for match in re.finditer(_PHRASE, text))
    for match, value in literals(_SENTENCE, text):
        ends_clause = re.compile(r"(?! |'s |\n.)| and | but ").match(text, value.span[1])
        stated = ends_clause and re.search(r"\b(?:is|was|to)\b|^:", match["link"] or "")
        word = stated and re.fullmatch(r"[a-z]{4,}(?:-[a-z]+)*|\d{4,}|[A-Za-z]{20,}", value.text)
        quoted = value.quoted and not re.search(r"^[A-Z].* |[_.(]", value.text)
        unusual = odd(value.text) and (ends_clause or not re.match(r"[A-Z]", value.text) or not name(value.text))
        if quoted or unusual or (word and not re.match(_DESCRIPTION, value.text)):
            yield value.span


def _before(match: re.Match[str]) -> str:
    """Return the last few characters of the line, up to the name."""
    return match.string[max(0, match.start("name") - 16) : match.start("name")].rpartition("\n")[2]


def _harmless(match: re.Match[str]) -> bool:
    return match["name"].lower().startswith(("key", "token")) and bool(re.search(HARMLESS_USE, _before(match)))


def _assigned(match: re.Match[str], value: Value) -> bool:
    """Tell whether the value may be a secret. The more meanings its name has, the odder it has to look."""
    lead, cue, text = _before(match), match["name"], value.text
    if _harmless(match) or ("@" in text and re.search(r"://[\w-]*$", lead)):  # The second is the user name in a URL.
        return False
    if match["password"]:
        if odd(text):
            return bool(match["sign"] or value.quoted) or not name(text)
        is_verb = cue.lower() == "pass" and not lead.endswith(("_", "-", "."))
        return _constant(match, value) and (not is_verb or (value.quoted and " " not in text and cue != "PASS"))
    qualified = re.search(SECRET_USE, lead)
    variable = cue.startswith(("SECRET", "TOKEN")) or (qualified and cue.lower() != "token") or "secret=" in match[0]
    if variable and re.fullmatch(r"[a-z][a-z0-9_ -]{7,}|[A-Z2-7]{16,}", text) and _constant(match, value):
        return True
    if " " in text or (name(text) and not generated(text, 20)):
        return False
    if cue.lower().startswith(("sig", "code", "key")) and not qualified:
        return generated(text, 16)
    return generated(text) or (len(text) >= 6 and odd(text))


def _constant(match: re.Match[str], value: Value) -> bool:
    """Tell whether plain words are the value itself, and no variable, type, label or message."""
    lead, follows = _before(match), match.string[match.end() : match.end() + 1]
    if not match["sign"] and not match["element"]:
        setter = re.search(r"(?i)set_?$" if "(" in match[0] else r"\w\.$|(?:put|get|set)\w*\(.$", lead)
        return bool(match["fallback"] or match["name"].isupper() or setter) and "_" not in value.text
    if value.quoted:
        return not re.match(r"[A-Z][a-z]+ \S", value.text) and "`" not in (match["quote"] or "")
    if not re.fullmatch(r"[^\W_]+(?:-[^\W_]+)*|[^(\[]*\d[^(\[]*", value.text[:200]):
        return False
    if match["sign"] == "=" and " " not in match[0]:  # A shell's variable, a query or a connection string.
        return match["name"].isupper() or not ("(" in lead or match[0].endswith(")") or follows == ",")
    whole_line = re.fullmatch(r"[\s-]*[\w.-]*", lead) and follows in "\r\n" and match[0][-1].isalnum()
    return bool(whole_line) and match["sign"] == ":" and not re.fullmatch(r"(?:[A-Z][a-z]{2,15}){2,4}", value.text)
