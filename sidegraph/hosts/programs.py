"""What the usual file programs do with their arguments. Paths come back as they were written."""

import os
import re
from collections.abc import Callable

from sidegraph.hosts.touch import MOST_PATTERNS, Locate, Touch, appending, between, everything, matching

STDIN = "-"

Options = list[tuple[str, str]]

_LAST_LINE = 1 << 30
_SEARCH_VALUES = "e f m A B C regexp file max-count context after-context before-context"


def touches_of(program: str, args: list[str]) -> list[Touch]:
    reader = _READERS.get(program)
    return reader(args) if reader else []


def _parse(args: list[str], valued: str = "") -> tuple[Options, list[str]]:
    """Options and operands, as GNU programs read them. `valued` names the options that take a value."""
    names, options, operands, rest = valued.split(), [], [], iter(args)
    for arg in rest:
        if arg == "--":
            operands += list(rest)
        elif arg.startswith("--"):
            name, equals, value = arg[2:].partition("=")
            options.append((name, next(rest, "") if name in names and not equals else value))
        elif arg.startswith("-") and arg != STDIN:
            for at, letter in enumerate(arg[1:], 2):
                options.append((letter, arg[at:] or next(rest, "") if letter in names else ""))
                if letter in names:
                    break
        else:
            operands.append(arg)
    return options, operands


def _values(options: Options, *names: str) -> list[str]:
    return [value for name, value in options if name in names]


def _reads(paths: list[str], locate: Locate = everything, pattern: str = "") -> list[Touch]:
    return [Touch(path, False, locate, pattern) for path in paths or [STDIN]]


def _edits(paths: list[str], locate: Locate = everything) -> list[Touch]:
    return [Touch(path, True, locate) for path in paths if path]


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default


def _cat(args: list[str]) -> list[Touch]:
    return _reads(_parse(args)[1])


def _count(args: list[str]) -> tuple[str, list[str]]:
    spelled = [f"-n{arg[1:]}" if index == 0 and arg[1:].isdecimal() else arg for index, arg in enumerate(args)]
    options, paths = _parse(spelled, "n c lines bytes")
    return ["10", *_values(options, "n", "lines")][-1], paths


def _head(args: list[str]) -> list[Touch]:
    count, paths = _count(args)
    return _reads(paths, between(1, _number(count, _LAST_LINE)))


def _tail(args: list[str]) -> list[Touch]:
    count, paths = _count(args)
    if count.startswith("+"):
        return _reads(paths, between(_number(count[1:], 1), _LAST_LINE))
    return _reads(paths, lambda lines: [(max(len(lines) - _number(count.lstrip("-"), 10) + 1, 1), len(lines))])


def _search(args: list[str], valued: str) -> list[Touch]:
    options, paths = _parse(args, f"{_SEARCH_VALUES} {valued}")
    if _values(options, "files", "version", "help"):
        return []
    patterns = _values(options, "e", "regexp")
    if not patterns and not _values(options, "f", "file"):
        patterns, paths = paths[:1], paths[1:]
    locate = everything if _values(options, "v", "invert-match") else matching(patterns)
    return _reads(paths, locate, "|".join(patterns))


def _grep(args: list[str]) -> list[Touch]:
    return _search(args, "d D include exclude exclude-dir")


def _ripgrep(args: list[str]) -> list[Touch]:
    return _search(args, "g t T r j M d E glob iglob type type-not replace max-depth max-columns sort color threads")


def _awk(args: list[str]) -> list[Touch]:
    operands = _parse(args, "F v")[1]
    found = re.search(r"NR *[>=]=? *(\d{1,9}) *(?:&&|,) *NR *[<=]=? *(\d{1,9})", "".join(operands[:1]))
    return _reads(operands[1:], between(int(found[1]), int(found[2])) if found else everything)


def _sed(args: list[str]) -> list[Touch]:
    # A backup suffix is joined to -i with GNU sed, and an empty one follows it with BSD sed.
    options, paths = _parse([arg[:2] if arg.startswith("-i") else arg for arg in args if arg], "e f expression file")
    scripts = _values(options, "e", "expression")
    if not scripts and not _values(options, "f", "file"):
        scripts, paths = paths[:1], paths[1:]
    quiet = _values(options, "n", "quiet", "silent")
    if _values(options, "i", "in-place"):
        return _edits(paths, everything if quiet else _addressed(scripts))
    return _reads(paths, _addressed(scripts) if quiet else everything)


def _perl(args: list[str]) -> list[Touch]:
    options, paths = _parse([arg.partition(".")[0] if arg[:1] == "-" else arg for arg in args], "e E")
    return _edits(paths, _addressed(_values(options, "e", "E"))) if _values(options, "i") else []


def _addressed(scripts: list[str]) -> Locate:
    """The lines that sed commands work on, or all of them where that is not plain."""
    parts = [_address(part.strip()) for script in scripts for part in re.split(r"[;\n]", script) if part.strip()]
    if not 0 < len(parts) <= MOST_PATTERNS or everything in parts:
        return everything
    return lambda lines: [span for part in parts for span in part(lines)]


def _address(command: str) -> Locate:
    if found := re.match(r"(\d{1,9})(?:,(\+?)(\d{1,9}|\$))? *[a-z{]", command):
        first = int(found[1])
        return between(first, _number(found[3] or found[1], _LAST_LINE) + first * bool(found[2]))
    if found := re.match(r"/((?:[^/\\]|\\.)*)/ *[dpsaic]", command):
        return matching([found[1]])
    if found := re.match(r"s([^\w\\ ])((?:(?!\1)[^\\]|\\.)*)\1", command):
        return matching([found[2]])
    return everything


def _tee(args: list[str]) -> list[Touch]:
    options, paths = _parse(args)
    return _edits(paths, appending("") if _values(options, "a", "append") else everything)


def _overwrite(args: list[str]) -> list[Touch]:
    options, paths = _parse(args, "s size")
    return [] if _values(options, "cached", "n", "dry-run") else _edits(paths)


def _copy(args: list[str]) -> list[Touch]:
    sources, target = _transfer(args)
    return _edits([target, *(os.path.join(target, os.path.basename(source)) for source in sources)] if sources else [])


def _move(args: list[str]) -> list[Touch]:
    """A move changes no line of its source, and anchors follow it."""
    return _edits(_transfer(args)[0], lambda lines: []) + _copy(args)


def _transfer(args: list[str]) -> tuple[list[str], str]:
    """The sources and the target of `cp` or `mv`."""
    options, paths = _parse(args, "t target-directory")
    *sources, target = [*paths, *_values(options, "t", "target-directory")] or [""]
    return sources, target


def _git(args: list[str]) -> list[Touch]:
    folder, rest = "", iter(args)
    for arg in rest:
        if arg == "-C":
            folder = os.path.join(folder, next(rest, ""))
        elif arg == "-c":
            next(rest, "")
        elif not arg.startswith("-"):
            touches = touches_of(arg, list(rest)) if arg in ("grep", "rm", "mv") else []
            return [
                touch._replace(path=os.path.join(folder, "." if touch.path == STDIN else touch.path))
                for touch in touches
            ]
    return []


_READERS: dict[str, Callable[[list[str]], list[Touch]]] = {
    **dict.fromkeys(("cat", "nl", "bat", "less", "more"), _cat),
    **dict.fromkeys(("grep", "egrep", "fgrep"), _grep),
    **dict.fromkeys(("rm", "unlink", "truncate"), _overwrite),
    "head": _head,
    "tail": _tail,
    "rg": _ripgrep,
    "awk": _awk,
    "sed": _sed,
    "perl": _perl,
    "tee": _tee,
    "cp": _copy,
    "mv": _move,
    "git": _git,
}
