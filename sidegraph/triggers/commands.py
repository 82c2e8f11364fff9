"""Telling whether a command is the one that a trigger names, behind whatever starts it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sidegraph.model.wildcards import fits, pieces

_MOST_WRAPPERS = 12
_MOST_WORDS = 2000
_PUNCTUATION = "();<>|&"
# What starts another command, with those of its own options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("!", "{", "if", "then", "elif", "else", "while", "until", "do"), ""),
    **dict.fromkeys(("builtin", "command", "exec", "nohup", "busybox", "setsid", "stdbuf", "corepack", "xvfb-run"), ""),
    **dict.fromkeys(("bundle exec", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run", "dotenv run"), ""),
    **dict.fromkeys(("bash", "sh", "zsh", "source", ".", "node", "ruby", "php", "cross-env", "coverage run"), ""),
    **dict.fromkeys(("sudo", "doas"), "-u -g -h -p -C -D -U --user --group"),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "bun x"), "-p -w --package --workspace"),
    **dict.fromkeys(("pnpm", "pnpm exec", "pnpm dlx", "yarn", "yarn exec", "yarn dlx"), "-C -F --dir --filter --cwd"),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n -p --name --prefix"),
    **dict.fromkeys(
        ("uv run", "uvx", "uv tool run", "pipx run", "poetry run"),
        "-p -w -C --python --with --with-editable --with-requirements --from --spec --group --only-group --no-group "
        "--extra --package --project --directory --env-file --index",
    ),
    **dict.fromkeys(("nice", "ionice", "watch"), "-n -c"),
    **dict.fromkeys(("rtk", "rtk proxy", "op run", "doppler run", "dotenv", "dotenvx run"), "-e -f -c -p --env-file"),
    "env": "-u -C --unset --chdir",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "python": "-W -X",
}
_PROGRAMS = {"docker-compose": ["docker", "compose"], "py.test": ["pytest"], "gradlew": ["gradle"], "mvnw": ["mvn"]}
# Other spellings of a word or an option, by the words that lead the command.
_SYNONYMS = {
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "git push": {"-f": "--force", "-d": "--delete", "-n": "--dry-run"},
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message", "-s": "--signoff", "-uno": "-u"},
    "git add": {"-A": "--all", "-f": "--force", "-n": "--dry-run"},
    "git clean": {"-f": "--force", "-n": "--dry-run"},
    "make": {"-n": "--dry-run"},
    "git checkout": {"-f": "--force"},
    "git rebase": {"-i": "--interactive"},
    "docker compose": {"-v": "--volumes"},
    "npm": {"i": "install", "add": "install", "t": "test", "-g": "--global", "-D": "--save-dev"},
    "pnpm": {"i": "install", "t": "test", "-g": "--global", "-D": "--save-dev"},
    "cargo": {"b": "build", "t": "test", "c": "check", "-p": "--package", "-r": "--release"},
}
_BEFORE_A_LIST = {"make", "gradle", "mvn", "rake", "rm", "install", "add"}  # Its items come in any order.
_ONE_DASH = {"go", "find", "terraform", "tofu", "java", "xcodebuild"}  # Their `-race` is one option, and not four.
_NPM_SCRIPTS = {"test", "start", "stop", "restart"}  # npm runs no other script without `run`.
_NO_SCRIPTS = {"*", "add", "audit", "ci", "deploy", "install", "pack", "publish", "remove", "update", "version"}


class _Operand(NamedTuple):
    text: str
    after: str = ""
    """The option that stands before it, whose value it may be."""


class _Call(NamedTuple):
    program: str
    operands: list[_Operand]
    options: set[str]
    values: set[tuple[str, str]]
    """Each option with what may be its value."""


def split(line: str) -> list[list[str]]:
    """Return the words of each command of a trigger's line. Raise `ValueError` at an open quote."""
    lexer = shlex.shlex(line.strip().replace("\n", ";"), posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace_split, lexer.commenters = True, ""
    commands: list[list[str]] = [[]]
    for word in lexer:
        if word and not word.strip(_PUNCTUATION):
            commands.append([])
        else:
            commands[-1].append(word)
    return commands


class CommandPattern:
    """A program, its leading words in order, and options in any order."""

    def __init__(self, line: str) -> None:
        try:
            self._commands = split(line)
        except ValueError:
            self._commands = []
        self.words = self._commands[0] if len(self._commands) == 1 else []
        self._settings = [word for at, word in enumerate(self.words) if all(map(_is_setting, self.words[: at + 1]))]
        rest = self.words[len(self._settings) :]
        self._call = _read(_without_run(_named(rest))) if rest else None

    def fault(self) -> str:
        """Return why it names no command, or every command."""
        if not self._commands:
            return "a quote is not closed"
        if len(self._commands) > 1:
            return f"it must be one command, with none of {_PUNCTUATION}. Write * for a part that varies"
        if not self._call or self._call.program.startswith("-"):
            return "it must start with a program"
        if not self._call.program.strip("*"):
            return "it would match every command, so start with a program's name"
        if any(word.startswith("$") or word in ("...", "…") for word in self.words):
            return "it has a placeholder. Write * for a part that varies, or leave the rest out"
        return ""

    def cues(self) -> list[str]:
        """Return texts that a line holds if it runs the command, however it is spelled."""
        if not self._call:
            return []
        respelled = {word for words in _SYNONYMS.values() for word in words.values()} | {"pytest"}
        words = [self._call.program, *(operand.text for operand in self._call.operands)]
        found = [piece for word in words if word not in respelled for piece in pieces(word) if " " not in piece]
        return [*found, "test"] if self._call.program == "pytest" else found

    def matches(self, words: Sequence[str]) -> bool:
        """Tell whether a simple command, with its wrappers, runs this."""
        wanted = self._call
        if not wanted or not all(any(fits(setting, word) for word in words) for setting in self._settings):
            return False
        started = (each for each in _started(list(words[:_MOST_WORDS])) if fits(wanted.program, each[0]))
        return any(_covers(wanted, _read(each)) for each in started)


def has_words(command: Sequence[str], phrase: str) -> bool:
    """Tell whether a command has a word, or some words in a row. An option counts with any value, or in a cluster."""
    wanted = phrase.split()
    spellings = [{word, word.partition("=")[0], word.rpartition("/")[2], *_cluster(word)} for word in command]
    return any(
        all(any(fits(word, each) for each in spellings[start + at]) for at, word in enumerate(wanted))
        for start in range(len(command) - len(wanted) + 1)
    )


def _is_setting(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def _named(words: list[str]) -> list[str]:
    """Return a command with its program's plain name: `python` for `.venv/bin/python3.12`."""
    name = re.sub(r"^(python|pip)[\d.]+$", r"\1", words[0].rpartition("/")[2].removesuffix(".exe"))
    name = name.partition("@")[0] or name
    if name in ("python", "bash", "sh") and words[1:] and words[1].endswith((".py", ".sh")):
        return _named(words[1:]) if "*" not in words[1] else [name, *words[1:]]
    return [*_PROGRAMS.get(name, [name]), *words[1:]]


def _started(words: list[str]) -> Iterator[list[str]]:
    """Yield the command, then the one that it starts, and so on."""
    for _ in range(_MOST_WRAPPERS):
        while words and _is_setting(words[0]):
            words = words[1:]
        if not words or words[:2] in (["command", "-v"], ["command", "-V"]):
            return
        yield (named := _named(words))
        if named[0] != (plain := _named(words[:1]))[0]:
            yield [*plain, *words[1:]]
        if (short := _without_run(named)) != named:
            yield short
        words = _wrapped(named)


def _without_run(words: list[str]) -> list[str]:
    """Return a package manager's command without its `run`, if it starts the same script that way."""
    if words[0] not in ("npm", "pnpm", "yarn") or "run" not in words:
        return words
    at = words.index("run")
    script = next((word for word in words[at + 1 :] if not word.startswith("-")), "*")
    is_same = script in _NPM_SCRIPTS if words[0] == "npm" else script not in _NO_SCRIPTS
    return words[:at] + words[at + 1 :] if is_same else words


def _wrapped(words: list[str]) -> list[str]:
    """Return the command that a wrapper starts, or nothing."""
    if words[0] == "uv" and words[1:2] in (["-q"], ["--quiet"], ["--offline"], ["--no-cache"]):
        words = [words[0], *words[2:]]
    size = next((size for size in (3, 2, 1) if " ".join(words[:size]) in _WRAPPERS), 0)
    if not size:
        return []
    valued, rest = _WRAPPERS[" ".join(words[:size])].split(), words[size:]
    stops = ("-c", "-n") if words[0] in ("bash", "sh", "zsh") else ("-c", "-e", "-n")
    while rest and rest[0].startswith("-"):
        if rest[0] in stops and rest[0] not in valued and words[0] not in ("sudo", "doas"):
            return []  # What follows is a script's text, or is only checked.
        rest = rest[2 if rest[0] in valued else 1 :]
    if words[0] in ("pnpm", "yarn") and rest[:1] in (["exec"], ["dlx"]):
        return rest[1:]
    return rest[1:] if words[0] == "timeout" else rest


def _cluster(word: str) -> list[str]:
    """Return the options in a word such as `-rf`."""
    return [f"-{letter}" for letter in word[1:]] if re.fullmatch("-[A-Za-z]{2,4}", word) else []


def _read(words: list[str]) -> _Call:
    program, *arguments = words
    synonyms = dict(_SYNONYMS.get(program, {}))
    call, last = _Call(program, [], set(), set()), ""
    for word in arguments:
        name, equals, value = word.partition("=")
        if program == "cargo" and word.startswith("+"):
            continue
        if not word.startswith("-") or " " in name or last in ("-m", "--message"):
            text = word.removeprefix("./").rstrip("/") or word[:1]
            if all(operand.after for operand in call.operands):
                text = synonyms.get(text, text)
                synonyms |= _SYNONYMS.get(f"{program} {text}", {})
            call.operands.append(_Operand(text, last))
            call.values.add((last, text))
            last = ""
            continue
        if number := re.fullmatch(r"(-[A-Za-z])(\d+)", word):
            name, equals, value = number[1], "=", number[2]
        cluster = [] if program in _ONE_DASH or name in synonyms else _cluster(name)
        names = [synonyms.get(each, each) for each in cluster or [name]]
        call.options.update(names)
        if equals:
            call.values.add((names[-1], value))
        last = "" if equals else names[-1]
    return call


def _covers(wanted: _Call, call: _Call) -> bool:
    def has_value(option: str, value: str) -> bool:
        return any(name == option and fits(value, given) for name, given in call.values)

    if _harmless_options(call) - wanted.options:
        return False
    if not all(any(fits(option, given) for given in call.options) for option in wanted.options):
        return False
    joined = wanted.values - {(operand.after, operand.text) for operand in wanted.operands}
    leading = [each.text for each in wanted.operands if not (each.after and has_value(each.after, each.text))]
    return all(has_value(*pair) for pair in joined) and _leads(leading, call)


def _harmless_options(call: _Call) -> set[str]:
    """Return the options that keep a call from doing its work. `--version 2` only chooses what to install."""
    idle = call.options & {"--help", "--version", "--dry-run"}
    return idle - {
        option
        for option, value in call.values
        if option == "--version" or (option == "--dry-run" and value in ("false", "none"))
    }


def _leads(words: list[str], call: _Call) -> bool:
    """Tell whether a call's operands start with the words, once what may be an option's value is passed over."""
    previous, rest = call.program, list(words)
    for operand in call.operands:
        if rest and fits(rest[0], operand.text):
            previous = rest.pop(0)
        elif previous not in _BEFORE_A_LIST and (not operand.after or operand.after.startswith("--no-")):
            break
    return not rest
