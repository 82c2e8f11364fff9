"""Split a shell line into simple commands. Nothing is run, and a line that a shell would refuse is read anyway."""

import re
from typing import NamedTuple

_MOST_NESTING = 20
# Each pattern is compiled when a line first needs it, as the hook starts on every tool call.
# Arithmetic in double brackets is passed over, since its `>` and `<<` redirect nothing.
_TOKEN = r"""(?x)(?:[ \t\r]|\\\n|\#[^\n]*|\(\([^()]*+\)\))*+(?:
        (?P<redirect>\d{0,2}(?:<<<|<<-?|>>|>\||[<>]&?)|&>>?)(?!\()
      | (?P<operator>&&|\|\||\|&?|[;&\n()]|\Z)
    )?"""
_EXPANSION = (
    r"""(?P<arithmetic>\$\(\([^()]*+\)\))|(?P<opens>\$\()"""
    r"""|`(?P<script>[^`]*+)`?|\$(?P<name>\w+|[@*])|\$\{(?P<braced>[^{}]*+)\}|(?P<quote>")"""
)
_BARE = (
    _EXPANSION + r"""|(?P<pipe>[<>]\()|\\\n|\\(?P<escaped>.?)|\$?'(?P<literal>[^']*+)'?"""
    r"""|(?P<text>[^ \t\r\n;&|()<>`'"\\$]++|\$)"""
)
_QUOTED = _EXPANSION + r"""|\\\n|\\(?P<escaped>[$`"\\])|(?P<literal>[^"\\$`]++|[\\$])"""


class Command:
    def __init__(self, *, piped: bool = False) -> None:
        self.words: list[Word] = []
        self.redirects: list[tuple[str, Word]] = []
        self.here_document = ""
        self.piped = piped
        self.end = ""
        """The operator that follows the command."""


class Part(NamedTuple):
    """A piece of a word: text, a variable, or commands that stand for their output."""

    text: str
    quoted: bool = False
    variable: str = ""
    commands: list[Command] | None = None


Word = list[Part]


def split_commands(line: str) -> list[Command]:
    if re.fullmatch(r"[\w ./=-]*", line):  # Plain words, as most lines are.
        command = Command()
        command.words = [[Part(word)] for word in line.split()]
        return [command]
    return _commands(line, 0, 0)[0]


def _commands(line: str, at: int, nesting: int) -> tuple[list[Command], int]:
    """Return the commands up to the end of the line or of the substitution, and the position after them."""
    commands = [Command()]
    awaited: list[tuple[Command, str]] = []
    redirect, subshells, is_test = "", 0, False
    while token := re.compile(_TOKEN).match(line, at):
        command, operator, at = commands[-1], token["operator"], token.end()
        if token["redirect"]:
            redirect = "" if is_test else token["redirect"].lstrip("0123456789")
            continue
        if operator is None:
            word, at = _word(line, at, nesting)
            if redirect in ("<<", "<<-"):
                awaited.append((command, "".join(part.text for part in word)))
            elif redirect:
                command.redirects.append((redirect, word))
            else:
                command.words.append(word)
                is_test = word == [Part("[[")] or (is_test and word != [Part("]]")])  # In there, `>` compares.
            redirect = ""
            continue
        if operator == "\n":
            for reader, delimiter in awaited:
                reader.here_document, at = _here_document(line, at, delimiter)
            awaited.clear()
            if command.piped and not command.words:
                continue
        if not operator or (operator == ")" and nesting and not subshells):
            break
        if (
            operator == ")" and not subshells and len(command.words) == 1
        ):  # It ends a label of `case`, which is no command.
            command.words, operator = [], ";"
        subshells = max(subshells + {"(": 1, ")": -1}.get(operator, 0), 0)
        is_test = is_test and operator != ";"
        command.end, redirect = operator, ""
        commands.append(Command(piped=operator in ("|", "|&")))
    return commands, at


def _word(line: str, at: int, nesting: int) -> tuple[Word, int]:
    word: Word = []
    quoted = False
    while piece := re.compile(_QUOTED if quoted else _BARE).match(line, at):
        at, kind = piece.end(), piece.lastgroup
        if kind == "quote":
            quoted = not quoted
        elif kind in ("opens", "pipe") and nesting < _MOST_NESTING:
            commands, at = _commands(line, at, nesting + 1)
            word.append(Part("$()", quoted, commands=commands))
        elif kind == "script":
            word.append(Part("$()", quoted, commands=split_commands(piece[kind])))
        elif kind in ("name", "braced"):
            word.append(Part(piece[0], quoted, variable=piece[kind].removesuffix("[@]")))
        elif kind:
            word.append(Part(piece[kind], kind != "text"))
    return word, at


def _here_document(line: str, start: int, delimiter: str) -> tuple[str, int]:
    at = start
    while (end := line.find("\n", at)) >= 0 and line[at:end].strip("\t\r") != delimiter:
        at = end + 1
    if end >= 0:
        return line[start:at], end + 1
    return line[start : at if line[at:].strip("\t\r") == delimiter else None], len(line)
