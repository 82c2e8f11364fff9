"""Take secrets out of text before it is written. A false alarm loses words for good, so doubt leaves text alone.

Patterns stay strings until a cue in the text calls for them: compiling them all costs more than a write.
Every repeat is bounded, or possessive and entered once a run, which keeps the work linear.
"""

import re
from collections.abc import Callable, Iterator

MARK = "[REDACTED]"

_Spans = Iterator[tuple[int, int]]

_PRIVATE_KEY = r"""(?x)
    -{4,5}\ ?BEGIN\ [A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?\ ?-{4,5}
    (?: (?:\s|\\[rn])++ (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+ )*+
    (?: (?: (?:[\s>"']|\\[rn]|\.\.\.)*+ [A-Za-z0-9+/=]++ ){1,400}+ (?:[\s>"']|\\[rn]|\.\.\.)*+
        -{4,5}\ ?END\ [A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?\ ?-{4,5}
      | (?: (?:\s|\\[rn])*+ [A-Za-z0-9+/=]{20,}+ )++ )
  | Private-Lines:\ \d++ (?: \s++ [A-Za-z0-9+/=]{20,}+ )++
"""

_PREFIXES = r"""
    gh[pousr]_ | github_pat_ | gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)- | GR1348941 | gl(?:c|sa)_
  | [sr]k[-_] | whsec_ | xox[a-z][-.] | xapp- | xwfp- | AIza | ya29\. | GOCSPX- | 1//0 | AQ\.Ab | ABSK | bedrock-api-key-
  | npm_ | pypi- | rubygems_ | oy2 | CLOJARS_ | dckr_(?:pat|oat)_ | AKCp | cmVmdGtu | hf_ | api_org_ | r8_ | gsk_ | xai-
  | pplx- | nvapi- | tvly- | lsv2_ | pcsk_ | fc- | do[opr]_v1_ | dapi | dose | hv[sbr]\. | shp(?:at|ca|pa|ss)_ | sq0(?:atp|csp)-
  | EAA[A-Z] | SG\. | key- | xkeysib- | xsmtpsib- | re_(?=\w{8}_) | lin_(?:api|oauth)_ | ntn_ | secret_ | AT(?:ATT|CTT|BB) | PMAK-
  | NR(?:AK|II|AA|IQ)- | sntry[su]_ | dp\.(?:pt|st|ct|sa|scim|audit)\. | pul- | pscale_ | sbp_ | sb_secret_ | nf[pcoub]_
  | tskey- | AGE-SECRET-KEY-1 | ops_ | fig[dur]_ | sl\.(?=[\w.-]{100}) | CCIPAT_ | bk[a-z]{1,3}_ | sq[uap]_ | dt0[cs]\d\d\. | HRKU-
  | f[om][12][_] | rnd_ | ph[xs]_ | pat-(?:na|eu)\d- | CFPAT- | sgp_ | LTAI | AKID | access_token\$[a-z]{7,10}\$ | Atz[ar]\|
  | shippo_ | duffel_ | EZ[AT]K | FLWSECK | pnu_ | tfp_ | waka_ | sha256~ | amzn\.mws\. | eyJrIjoi | sk\.eyJ | v[24]\.local\.
"""
_SHAPES = r"""
    (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?!\w) | SK[0-9a-f]{32}(?!\w) | [0-9a-f]{32}-us\d\d?(?!\w)
  | eyJ[\w-]{8,}+(?:\.[\w-]*+){1,3}\.[\w-]++ | \d{8,10}:AA[\w-]{30,}+ | [MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}+
  | \w{14}\.atlasv1\.[\w=-]{40,}+ | pat[A-Za-z0-9]{14}\.[0-9a-f]{64} | [\w~.-]{3}\dQ~[\w~.-]{30,34}
  | [A-Za-z0-9]{52}JQQJ9[9DH][A-Za-z0-9]{22,}+ | A{18,22}[A-Za-z0-9%]{60,}+ | 00D\w{12,15}![\w.]{60,}+
  | [A-Za-z0-9+/]{33,76}(?:\+ASt|ACDb|\+ASb|\+AEh|\+ACR|AzCa|AzSe|AzFu)[A-Za-z0-9+/]{5,6}=*+
  | A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5} | django-insecure-[^\s"'`]{30,}+
"""
# The id of an object, or a digest, in the form that a token of an unknown vendor would have.
_NOT_TOKENS = r"(?:sha\d*|md5|blake\w*|hash|id|msg|req|resp|call|toolu|chatcmpl|run|file|cs|pk|pub|public|price|user|org)[-_]"
_TOKEN = rf"""(?ax) (?<![\w-]) (?:
    (?P<shape> {_SHAPES} )
  | (?: {_PREFIXES} ) (?P<known> (?=[\w.+/=-]{{16}}) [\w-]++ (?: [.+/]{{1,3}} [\w-]{{2,}}+ )*+ =*+ )
  | (?<![/.]) (?!{_NOT_TOKENS}) (?:[a-z][a-z0-9]{{1,11}}[-_]){{1,3}} (?P<unknown> [A-Za-z0-9]{{30}}[\w-]*+ ) (?![./]\w)
)"""
_WEBHOOK = r"""(?x)
    (?: hooks\.slack\.com/(?:services|workflows|triggers) | discord(?:app)?\.com/api/webhooks | hooks\.zapier\.com/hooks/catch
      | webhook\.office\.com/webhookb2 ) / (?P<secret> [\w/@-]{12,}+ )
  | /bot (?P<bot> \d{8,10}:[\w-]{30,}+ )
"""

_BARE = r"""(?:[^\s"'`&;,]|[&;,](?![\w ]{1,30}=|[\s"'`]|$))++"""
_VALUE = rf"""(?: (?=[bru]?(?P<quote>\\?["']|`{{1,2}}+)(?P<quoted>(?:(?!(?P=quote))\\?.){{1,4096}}+)(?P=quote))
              | [“‘](?P<curly>[^\s“‘”’]++)[”’] | (?P<bare>{_BARE}) )"""
_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd|pw|psk)|(?-i:Pass|Pwd)|requirepass|masterauth|sshpass"
_CREDENTIAL = r"secret(?:_key_base)?|token|key(?:-data)?|credentials?|(?<![a-z])(?:auth|pat|sig|signature)"
_NAME = rf"(?:(?P<password>{_PASSWORD})|{_CREDENTIAL})(?:[-_](?:prod|production|staging|dev|test|live|old|new|value|\d))?"
_ASSIGNMENT = rf"""(?ix) {_NAME}
    (?: \\?["'`]?\]?\*{{0,2}} (?::\ ?(?:str|string|&str))? [ \t]{{0,40}}+ (?P<sign> :=|=>|=(?![=~])|:(?!:) ) (?:\*\*(?=\ ))?
      | ["'] (?: , | \ value= ) | \( (?=["']) | > (?=(?P<element>[^\s<>]{{1,200}}+)</) )
    [ \t]{{0,40}}+ {_VALUE}"""
_PROSE = rf"""(?ix) (?: {_NAME} | identified\ (?:with\ \w{{1,30}}\ )?by (?P<sql>) ) ["'`]?
    (?P<link> (?: \ (?:for|of|on|in|to|at|from) (?:\ [\w@./'`-]{{1,40}}+){{1,5}}? (?=:|\ (?:is|was|to)\ ) )?
              (?: \ (?:is|was|to|be|being|been|has|now|still|just|currently|always|set|changed|reset|remains|as|of|[-–—]) ){{0,4}}+ :? )
    [ \t]{{1,40}}+ (?= \(?(?:\*\*)? {_VALUE} )"""
_FLAG = rf"""(?ix) (?<![\w-]) --?[\w-]{{0,30}}? (?: (?P<password>pass(?:word|wd|phrase)?|pwd) | secret|token|key|auth )
    [ =] (?!-) {_VALUE}"""
_COMMAND = rf"""(?x) \b (?:
    (?:mysql\w{{0,6}}|mariadb(?:-dump)?|7za?) \b [^\n|;]{{0,200}}? \ -p
  | (?:sshpass|(?:docker|podman|az|oc|cf|registry)\ login|mongo(?:sh|dump|restore|export|import)?) (?=\ ) [^\n|;]{{0,200}}? \ -p\ ?
  | (?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool) (?=\ -|\ \S{{1,80}}\ ) [^\n|;]{{0,200}}? \ -P\ ?
  | redis-cli \b [^\n|;]{{0,200}}? \ -a\ | ldap[a-z]{{3,6}} \b [^\n|;]{{0,200}}? \ -w\ | pass(?:in|out)?\ pass:
  ) (?!-) {_VALUE}"""
_LOGIN = r"""(?x)
    :// [^\s:/?\#"'`]{0,100}+ : (?!\d{1,5}[/?]) (?P<url> (?:(?!://)[^\s"'`]){1,200}? ) @ (?=[\w.\[\]:%${}<>,-]++(?![@\w]))
  | (?<![\w/:-]) [\w.-]{1,40}+ : (?P<dsn> [^\s"'`]{1,100}? ) @(?:tcp|unix)\(
  | \b(?:curl|http|https|wget|smbclient)\ [^\n|;]{0,200}? (?<=\ )(?:-[uUa]\ ?|--(?:proxy-)?user[ =]|--auth[ =])
    ["']?[\w.@\\-]{1,80}+[:%] (?P<user> [^\s"'`]++ )
"""
_BEARER = r"""(?x) \b (?: [Bb]earer | Basic | (?i:authorization)["']?:\ ?["']?[\w-]{3,12} ) \ (?P<value> [\w.~+/|:-]{8,}+=*+ )"""
_NEAR = r"""(?ix) (?: secret|token|(?<![a-z])key|credential ) s? \b (?P<gap> (?:[\s:(,"'`]{1,4}+[a-z'-]{1,15}+(?![\w+/=])){0,6}+ )
    [\s:(,"'`]{1,6}+ (?P<value> [\w+/-]{20,}+ (?:\.[\w+/-]{6,}+)*+ =*+ )"""

_STAND_IN = r"""(?x)
    \$[{(] | \$[A-Za-z_][A-Za-z_:]*\d?$ | \$\d$ | [\#%]?\{.*[}\w]$ | \{ | <[\w -]*>?$ | <% | %\(?\w*[)%]?s?$ | \[[\w -]*\]?$ | ![A-Za-z]+$
  | [\W_xX]*$ | .*(?:\.\.\.|…|\*\*\*|(?i:redacted|your[-_ ]|placeholder|xxxx))
  | [A-Z][A-Z0-9]*(?:_[A-Z]+\d?)+$ | (?:~|\.{1,2})?/[a-z.][a-z._-]*(?:/[\w.-]*)*$ | [A-Z]:\\ | [a-z]{2,12}:// | (?:arn|vault|env|file):
  | ENC[\[(] | [\w/.-]+\.(?:pem|key|json|txt|ya?ml|env|py|html|js|ts|md|p12|crt)$
"""
_CODE = r"""(?x) [&*@:]?[A-Za-z_][A-Za-z_]*\d{0,3} (?: (?:\.|::|->|\?\.)[A-Za-z_]+\d{0,3} )* (?: [(\[<] (?:[\w.,=\[\]()<>]*) | (?<=[a-z_])[!?] )? $"""
_TERM = r"""(?ix) (?: \W*(?:sha|md|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|x|ed|rfc|iso|pkcs|fips|v|tls|http|ipv|s|ec|k|i|l|u?int|latin
    |fido|blake|rot|ntlmv|utf8mb|cve|pep|python|django|scram-sha|hmac-sha|aes-gcm)[-.\#]?\d+(?:id|[a-z])?(?:[-_/+.'][\w-]+)*
    | [~<>=\#]*\d{1,4}(?:[.,:/–-]\d+)*(?:[+%]|[a-z]{1,2}|-?(?:char|bit|byte|digit|day|hour|min|sec|word)[\w-]*)? | 1password | auth0 ) $"""
_ORDINARY = """none null nil true false yes no on off str string text bytes bool boolean int any undefined required optional empty
    blank hidden masked unset value default pass pwd pw auto prompt ask stdin env varchar char hash hashed bcrypt scrypt plain
    plaintext md5 invalid incorrect wrong missing expired same unchanged todo tbd n/a the a an and or is to in for if on
    flag option argument was with not""".split()  # noqa: SIM905
_COMMON = "changeme changeit letmein swordfish qwerty qwertyuiop iloveyou opensesame sesame monkey dragon sunshine".split()  # noqa: SIM905
# What a `key` or a `token` is for, when it is no secret.
_HARMLESS = r"""(?ix) .* (?: cache|primary|foreign|sort|partition|idempotency|public|pub|publishable|site|object|row|routing|lookup|dedupe?
    |hash|unique|composite|shard|index|message|storage|s3|kms|gpg|pgp|host|page|next|continuation|cursor|sync|lock|fencing|redis|commit
    |translation|i18n|project|issue|cancell?ation|record|map|dict|query|meta|natural|surrogate|blob|fingerprint ) [-_ ]? $"""
_SECRET_KEY = r"""(?ix) .* (?: api|access|secret|private|app|application|auth|account|client|consumer|master|signing|encryption
    |license|licence|subscription|service|admin|shared|deploy|write|ingest|integration|hmac|aes|fernet|server|role|preshared ) [-_ ]? $"""


def redact(text: str) -> str:
    """`text` with each secret replaced whole by `[REDACTED]`."""
    while spans := _secrets(text):
        kept, at = [], 0
        for start, end in spans:
            if start >= at:
                kept += [text[at:start], MARK]
            at = max(at, end)
        text = "".join(kept) + text[at:]
    return text


def _secrets(text: str) -> list[tuple[int, int]]:
    lowered = text.lower()
    found = [span for cues, find in _FINDERS if any(cue in lowered for cue in cues) for span in find(text)]
    if any(len(word) >= 20 and _has_generated_run(word) for word in text.split()):
        found += _tokens(text)
    return sorted((start, end) for start, end in found if start < end and not _overlaps_mark(text, start, end))


def _overlaps_mark(text: str, start: int, end: int) -> bool:
    return MARK in text[max(0, start - len(MARK) + 1) : end + len(MARK) - 1]


def _has_generated_run(word: str) -> bool:
    return re.search(r"[A-Za-z0-9]{12}|[A-Z0-9]{5}-|\dQ~|insecure-", word) is not None


def _private_keys(text: str) -> _Spans:
    return (match.span() for match in re.finditer(_PRIVATE_KEY, text))


def _tokens(text: str) -> _Spans:
    for match in re.finditer(_TOKEN, text):
        known, unknown = match["known"], match["unknown"]
        if known:
            secret = len(known) >= 16 and _wordiness(known) < 0.7 and _has_generated_run(known)
        else:
            secret = not unknown or (_mixed_case(unknown) and _generated(unknown))
        if secret:
            yield match.span()


def _webhooks(text: str) -> _Spans:
    return (match.span(match.lastindex or 0) for match in re.finditer(_WEBHOOK, text) if _generated(match[match.lastindex or 0]))


def _logins(text: str) -> _Spans:
    for match in re.finditer(_LOGIN, text):
        if _literal(match[match.lastindex or 0]):
            yield match.span(match.lastindex or 0)


def _bearers(text: str) -> _Spans:
    for match in re.finditer(_BEARER, text):
        value = match["value"].rstrip(".:")
        if _literal(value) and (_generated(value) or (match[0].startswith("Auth") and _odd(value))):
            yield match.start("value"), match.start("value") + len(value)


def _commands(text: str) -> _Spans:
    for match in re.finditer(_COMMAND, text):
        value, span, _ = _value(match)
        if _literal(value):
            yield span


def _flags(text: str) -> _Spans:
    for match in re.finditer(_FLAG, text):
        value, span, quoted = _value(match)
        if match["password"] and _literal(value) and (quoted or _odd(value) or _in_command(match)):
            yield span


def _assignments(text: str) -> _Spans:
    for match in re.finditer(_ASSIGNMENT, text):
        value, span, quoted = (match["element"], match.span("element"), True) if match["element"] else _value(match)
        if not _literal(value):
            continue
        if match["password"]:
            secret = _assigned_password(match, value, quoted)
        else:
            secret = _credential(match, value, certain=quoted or _setting(match))
        if secret:
            yield span


def _prose(text: str) -> _Spans:
    for match in re.finditer(_PROSE, text):
        value, span, quoted = _value(match)
        if not _literal(value):
            continue
        if match["sql"] is not None:
            secret = quoted and "IDENTIFIED" in match[0].upper() and (match[0].isupper() or _odd(value))
        elif match["password"]:
            secret = _spoken_password(match, value, quoted)
        else:
            secret = _credential(match, value, certain=False)
        if secret:
            yield span


def _nearby(text: str) -> _Spans:
    for match in re.finditer(_NEAR, text):
        value = match["value"]
        named = re.search(r"(?i)\b(?:id|hash|digest|fingerprint|checksum|commit|public|sha)\b", match["gap"])
        if not named and _mixed_case(value) and _literal(value) and _credential(match, value, certain=False):
            yield match.span("value")


def _assigned_password(match: re.Match[str], value: str, quoted: bool) -> bool:
    if not match["sign"] and not match["element"]:
        return _odd(value)
    if match["password"].lower() in ("pass", "pw") and not _before(match).endswith(("_", "-", ".")):
        return _odd(value) or (quoted and " " not in value and not match[0].startswith("PASS"))
    if quoted:
        return not re.match(r"[A-Z][a-z]+(?: \S+)+$", value) and (match["quote"] or "")[:1] != "`" or _odd(value)
    return _odd(value) or (value.isalnum() and _setting(match))


def _spoken_password(match: re.Match[str], value: str, quoted: bool) -> bool:
    if match["password"].lower() == "pass" and match["link"].strip() != "is":
        return False
    if quoted and match["quote"] in ("'", '"') and (match["password"].isupper() or re.search(r"\b(?:is|was|to)$", match["link"])):
        return not re.search(r"(?:ed|ing|ble)$|^[a-z]+ [a-z]+$", value)
    return _odd(value)


def _credential(match: re.Match[str], value: str, *, certain: bool) -> bool:
    """Whether `value` is secret, given the `key`, `token` or `secret` that `match` starts with."""
    before, name = _before(match), match[0].lower()
    if " " in value or re.match(_HARMLESS, before):
        return False
    if name.startswith("sig"):
        return before.endswith(("&", "?", "-")) and _generated(value)
    if name.startswith("key") and not re.match(_SECRET_KEY, before):
        return _generated(value) and (_mixed_case(value) or (before[-2:].isupper() and before.endswith("_")))
    return _generated(value) or (len(value) >= 8 and _odd(value) and (certain or not _code(value)) and not value.isdigit())


def _value(match: re.Match[str]) -> tuple[str, tuple[int, int], bool]:
    """The text that `_VALUE` matched without the sentence's punctuation, where it is, and whether it was quoted."""
    group = next(name for name in ("quoted", "curly", "bare") if match[name])
    value = match[group].rstrip(".,;:?)]}*") if group == "bare" else match[group]
    return value, (match.start(group), match.start(group) + len(value)), group != "bare"


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 16) : match.start()].rpartition("\n")[2]


def _after(match: re.Match[str]) -> str:
    return match.string[match.end() : match.end() + 3]


def _setting(match: re.Match[str]) -> bool:
    """`DB_PASSWORD=word`, a URL's query, a connection string or a line of YAML: the word is no variable."""
    name, before = match[0][:2], _before(match)
    if match["sign"] == "=" and " " not in match[0]:
        return name.isupper() or before.endswith(("?", "&", ";")) or _after(match).startswith((";", "&"))
    alone = re.fullmatch(r"[\s-]*[\w.-]*", before) and _after(match)[:1] in ("", "\n", "\r")
    return bool(alone) and match["sign"] == ":" and match[0][-1].isalnum() and not name.istitle()


def _in_command(match: re.Match[str]) -> bool:
    return "=" in match[0] or _after(match).startswith((" -", "`")) or bool(re.search(r"(?:^| )-\S+ \S+ $", _before(match)))


def _literal(value: str) -> bool:
    """Not a placeholder, a reference to where the secret is kept, or a word about passwords."""
    about = re.fullmatch(r"(?i)[a-z_ .-]{0,30}(?:password|passwd|passphrase|token|key)[a-z_ .-]{0,30}\d?|secret", value)
    return not (about or value.lower() in _ORDINARY or re.match(_STAND_IN, value[:200]) or re.match(_TERM, value[:200]))


def _code(value: str) -> bool:
    return re.match(_CODE, value[:200]) is not None


def _odd(value: str) -> bool:
    """Unlike a word or an expression, as passwords are."""
    if value.lower() in _COMMON or re.fullmatch(r"[a-z]{3,12}(?:-[a-z]{3,12}){3,}", value):
        return True
    if len(value) < 5 or " " in value or not value.isascii() or (_code(value) and re.search(r"[.:(\[<>]", value)):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+=~]+\w|[@#$%^&]$", value)) or (value.isalpha() and _generated(value))


def _generated(value: str) -> bool:
    return len(value) >= 12 and _wordiness(value) < 0.55 and re.search(r"[A-Za-z0-9]{8}", value) is not None


def _mixed_case(value: str) -> bool:
    return min(sum(map(str.islower, value[:200])), sum(map(str.isupper, value[:200]))) >= 3


def _wordiness(value: str) -> float:
    """The share of letters and digits that lie in something pronounceable: about 0.9 in a name, 0.2 in a token."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value[:200])
    spoken = r"(?i)(?=...)(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|[aeiou]{4}|q[^ul]|[jvzx][^aeiouyptc]))"
    return sum(len(piece) for piece in pieces if re.match(spoken, piece)) / max(1, sum(map(len, pieces)))


_NAMES = ("pass", "pw", "psk", "secret", "token", "key", "credential", "auth", "_pat", "sig=", "signature=")
_FINDERS: tuple[tuple[tuple[str, ...], Callable[[str], _Spans]], ...] = (
    (("private key", "private-lines"), _private_keys),
    (("hooks", "/bot"), _webhooks),
    (("@", " -u", " -a", "-user", "--auth"), _logins),
    (("bearer ", "basic ", "authorization"), _bearers),
    ((" -p", " -a ", " -w ", " pass:"), _commands),
    (("pass", "pwd"), _flags),
    (_NAMES, _assignments),
    ((*_NAMES, "identified "), _prose),
    (("secret", "token", "key", "credential"), _nearby),
)
