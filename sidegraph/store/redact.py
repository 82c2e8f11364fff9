"""Take secrets out of text before it is written. A false alarm loses words for good, so doubt leaves text alone."""

from sidegraph.store.secrets import logins, named, tokens

MARK = "[REDACTED]"

_NAMES = ("pass", "pw", "psk", "secret", "token", "key", "credential", "auth", "_pat", "sig=", "signature=", "code=")
# A finder runs only on text that holds one of its cues.
_FINDERS = (
    (tokens.private_keys, ("private key", "private-lines")),
    (tokens.aws_secrets, ("akia", "asia")),
    (tokens.webhooks, ("hooks", "/bot")),
    (logins.addresses, ("@", " -u", " -a", "-user", "auth", "credential")),
    (logins.headers, ("bearer ", "basic ", "ssws ", "authorization")),
    (logins.commands, (" -p", " -a ", " -w ", " pass:", "htpasswd", "rabbitmqctl")),
    (logins.flags, ("pass", "pwd")),
    (named.assignments, _NAMES),
    (named.sentences, (*_NAMES, "identified ")),
    (named.mentions, ("pass", "cred", "login", "log in", "logged in", "sign in", "signed in")),
    (named.nearby, ("secret", "token", "key", "credential")),
)


def redact(text: str) -> str:
    """`text` with each secret replaced whole by `[REDACTED]`. Redacting the result changes nothing."""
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
    found = [span for find, cues in _FINDERS if any(cue in lowered for cue in cues) for span in find(text)]
    return sorted(span for span in (*found, *tokens.tokens(text)) if not _overlaps_mark(text, *span))


def _overlaps_mark(text: str, start: int, end: int) -> bool:
    return MARK in text[max(0, start - len(MARK) + 1) : end + len(MARK) - 1]
