"""Split a shell line into simple commands. Nothing is run, and a line that a shell would refuse is read anyway."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?:[ \t\r]|\\\n)*+(?:
        \#[^\n]*
      | (?P<redirect>\d{0,2}(?:<<<|<<-?|>>|>\||[<>]&?)|&>>?)(?!\()
      | (?P<operator>&&|\|\||\|&?|[<>$]?\(|[;&\n)`]|\Z)
      | (?P<word>(?:[^ \t\r\n;&|()<>`'"\\$]++|\$(?!\()|\\.?|'[^']*+'?|"(?:[^"\\]++|\\.?)*+"?)++)
    )""",
    re.VERBOSE | re.DOTALL,
)


class Command:
    def __init__(self, *, piped: bool = False) -> None:
        self.words: list[str] = []
        self.globs: set[str] = set()
        """The words in which the shell would expand a wildcard."""
        self.redirects: list[tuple[str, str]] = []
        self.stdin = ""
        """A here-document."""
        self.piped = piped
        self.end = ""
        """The operator that follows."""


def split_commands(line: str) -> Iterator[Command]:
    ready: list[Command] = []
    awaited: list[tuple[Command, str]] = []
    command, redirect, at = Command(), "", 0
    while token := _TOKEN.match(line, at):
        at = token.end()
        if raw := token["word"]:
            word = _unquoted(raw)
            if redirect in ("<<", "<<-"):
                awaited.append((command, word))
            elif redirect:
                command.redirects.append((redirect, word))
            else:
                command.words.append(word)
            if _has_wildcard(raw):
                command.globs.add(word)
            redirect = ""
        elif token["redirect"]:
            redirect = token["redirect"].lstrip("0123456789")
        elif (operator := token["operator"]) is not None:
            if operator == "\n":
                for reader, delimiter in awaited:
                    reader.stdin, at = _here_document(line, at, delimiter)
                awaited.clear()
                if command.piped and not command.words:
                    continue
            command.end = operator
            ready.append(command)
            if not awaited or not operator:
                yield from ready
                ready.clear()
            if not operator:
                return
            command, redirect = Command(piped=operator in ("|", "|&")), ""


def _here_document(line: str, start: int, delimiter: str) -> tuple[str, int]:
    at = start
    while (end := line.find("\n", at)) >= 0 and line[at:end].strip("\t\r") != delimiter:
        at = end + 1
    return (line[start:], len(line)) if end < 0 else (line[start:at], end + 1)


def _unquoted(word: str) -> str:
    if not any(mark in word for mark in "'\"\\"):
        return word
    return re.sub(r"""'([^']*)'?|"((?:[^"\\]++|\\.?)*+)"?|\\\n|\\(.)""", _content, word, flags=re.DOTALL)


def _content(quoted: re.Match[str]) -> str:
    if quoted[2] and "\\" in quoted[2]:
        return re.sub(r'\\([$`"\\])|\\\n', r"\1", quoted[2])
    return quoted[1] or quoted[2] or quoted[3] or ""


def _has_wildcard(word: str) -> bool:
    bare = word.rpartition("'")[2].rpartition('"')[2]
    return "*" in bare or "?" in bare
