"""Take secrets out of text before it is written. A false alarm loses words for good, so doubt leaves text alone."""

from collections.abc import Iterator

from sidegraph.store.secrets import logins, named, tokens

MARK = "[REDACTED]"

_NAMES = ("pass", "pw", "psk", "secret", "token", "key", "credential", "auth", "_pat", "sig=", "signature=", "code=")
# A finder runs only on the passages that hold one of its cues.
_FINDERS = (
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
    lowered = text.encode("ascii", "replace").lower().decode()  # Unlike `text.lower()`, it keeps every position.
    found = list(tokens.tokens(text))
    if "private key" in lowered or "private-lines" in lowered:
        found += tokens.private_keys(text)
    for find, cues in _FINDERS:
        for start, end in _passages(lowered, cues):
            found += [(start + first, start + last) for first, last in find(text[start:end])]
    return sorted(span for span in found if not _overlaps_mark(text, *span))


def _passages(text: str, cues: tuple[str, ...]) -> list[tuple[int, int]]:
    """Each line that holds a cue, with the two after it."""
    passages: list[tuple[int, int]] = []
    for start, end in sorted(line for cue in cues if cue in text for line in _lines(text, cue)):
        for _ in range(2):
            end = text.find("\n", end) + 1 or len(text)
        if passages and start <= passages[-1][1]:
            start = passages.pop()[0]
        passages.append((start, end))
    return passages


def _lines(text: str, cue: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (at := text.find(cue, end)) >= 0:
        end = text.find("\n", at) + 1 or len(text)
        yield text.rfind("\n", 0, at) + 1, end


def _overlaps_mark(text: str, start: int, end: int) -> bool:
    return MARK in text[max(0, start - len(MARK) + 1) : end + len(MARK) - 1]
