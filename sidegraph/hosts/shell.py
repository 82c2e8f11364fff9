"""Which files, and which of their lines, a shell line reads or edits."""

import os
import re
from itertools import islice, pairwise

from sidegraph.hosts.programs import STDIN, touches_of
from sidegraph.hosts.shell_syntax import Command, split_commands
from sidegraph.hosts.touch import Locate, Span, Touch, appending, everything, rewriting

_MOST_COMMANDS = 200
_MOST_MATCHES = 50
_MOST_NESTING = 3
_SHELLS = {"sh", "bash", "zsh", "dash"}
_PREFIXES = {
    *("!", "{", "if", "then", "elif", "else", "while", "until", "do"),
    *("builtin", "command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout"),
}


def read_shell(line: str, folder: str, nesting: int = 0) -> list[Touch]:
    touches: list[Touch] = []
    upstream: list[Touch] = []
    outer: list[str] = []
    variables: dict[str, list[str]] = {}
    for command in islice(split_commands(line), _MOST_COMMANDS):
        name, args = _program([value for word in command.words for value in _substituted(word, variables)])
        variables |= _assigned(command, name, args, folder)
        found = _touches(command, name, args, folder, nesting)
        if command.piped and len(found) == 1 and found[0].path == STDIN:
            upstream = [touch if touch.edits else _narrowed(touch, found[0].locate) for touch in upstream]
        else:
            touches += upstream
            upstream = [touch for touch in found if touch.path != STDIN]
        touches += _written(command, name, args, folder)
        if name == "pushd":
            outer.append(folder)
        if name in ("cd", "pushd"):
            folder = _path(folder, args[-1] if args else "~")
        if command.end.endswith("("):
            outer.append(folder)
        elif outer and (command.end == ")" or name == "popd"):
            folder = outer.pop()
    return touches + upstream


def _program(words: list[str]) -> tuple[str, list[str]]:
    for index, word in enumerate(words):
        if not (word in _PREFIXES or "=" in word or word[:1] == "-" or word[:1].isdigit()):
            return os.path.basename(word), words[index + 1 :]
    return "", []


def _assigned(command: Command, name: str, args: list[str], folder: str) -> dict[str, list[str]]:
    if name == "for" and args:
        return {args[0]: [path for word in args[2:] for path in _expanded(command, folder, word)][:_MOST_MATCHES]}
    pairs = (word.partition("=") for word in command.words if not name)
    return {variable: [value] for variable, _, value in pairs}


def _substituted(word: str, variables: dict[str, list[str]]) -> list[str]:
    """Only a variable that starts the word, and that was set earlier on the line."""
    found = re.match(r"\$\{?(\w+)\}?", word) if word[:1] == "$" else None
    return [value + word[found.end() :] for value in variables.get(found[1], [found[0]])] if found else [word]


def _touches(command: Command, name: str, args: list[str], folder: str, nesting: int) -> list[Touch]:
    if name in _SHELLS and nesting < _MOST_NESTING:
        scripts = (script for option, script in pairwise(args) if option[:1] == "-" and option.endswith("c"))
        return read_shell(next(scripts, command.stdin), folder, nesting + 1)
    if name == "apply_patch":
        from sidegraph.hosts.patch import read_patch

        return read_patch(command.stdin or "".join(args[:1]), folder)
    found = []
    for touch in touches_of(name, args):
        word = touch.path
        if word == STDIN:
            searched = "." if touch.pattern and not command.piped else STDIN
            word = next((target for operator, target in command.redirects if operator == "<"), searched)
        paths = [STDIN] if word == STDIN else _expanded(command, folder, word)
        found += [touch._replace(path=path) for path in paths]
    return found


def _written(command: Command, name: str, args: list[str], folder: str) -> list[Touch]:
    text = command.stdin if name == "cat" and not args else ""
    touches = []
    for operator, target in command.redirects:
        if operator.endswith(">>"):
            touches.append(Touch(_path(folder, target), True, appending(text)))
        elif operator in (">", ">|", "&>"):
            touches.append(Touch(_path(folder, target), True, rewriting(text) if text else everything))
    return [touch for touch in touches if touch.path != os.devnull]


def _expanded(command: Command, folder: str, word: str) -> list[str]:
    if word not in command.globs or "\0" in folder + word:
        return [_path(folder, word)]
    from glob import iglob

    return [_path(folder, match) for match in sorted(islice(iglob(word, root_dir=folder), _MOST_MATCHES))]


def _path(folder: str, word: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(word) if word[:2] in ("~", "~/") else word))


def _narrowed(touch: Touch, then: Locate) -> Touch:
    """What is left of a read after a filter further down the pipe."""

    def locate(lines: list[str]) -> list[Span]:
        numbers = _numbers(touch.locate(lines), len(lines))
        kept = _numbers(then([lines[number - 1] for number in numbers]), len(numbers))
        return [(numbers[index - 1], numbers[index - 1]) for index in kept]

    return touch if then is everything else touch._replace(locate=locate)


def _numbers(spans: list[Span], count: int) -> list[int]:
    return sorted({number for first, last in spans for number in range(max(first, 1), min(last, count) + 1)})
