"""Which paths a program would print, for a later command of the line to work on."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from sidegraph.hosts.shell.invocation import STDIN, Invocation, Listing
from sidegraph.hosts.shell.programs import SEARCHES, parse_search
from sidegraph.hosts.touch import matching, read_text, split_lines

_Test = Callable[[str, str], float]
"""It takes a path as `find` prints it and in full, and returns 1 for true, 0 for false and `_MAYBE` for unknown."""
_MAYBE = 0.5
_FILTERS = ("sort", "uniq", "head", "tail", "tr", "tee", "cat", "tac", "cut", "awk", "sed", "xargs")
_FIND_FLAGS = ("-depth", "-xdev", "-mount", "-follow", "-readable", "-writable", "-executable", "-true", "-ls", "-quit")


def printed(call: Invocation, piped: list[str] | None) -> list[str] | None:
    """Return the words that a program prints, given those that it reads, or None where they are unknown."""
    if call.program in ("echo", "printf", "realpath", "readlink"):
        words = call.parse()[1]
        return words[1:] if call.program == "printf" and len(words) > 1 else words
    if call.program == "pwd":
        return [call.folder]
    if call.program == "mktemp":
        return call.parse("p t")[1] or ["/tmp/tmp.XXXXXXXXXX"]
    if call.program == "cat" and (text := "\n".join(map(call.read, call.parse()[1] or [STDIN]))).strip():
        return text.split()
    if call.program == "find":
        return [word for command in Find(call).commands if command[0] == "echo" for word in command[1:]]
    if call.program in SEARCHES:
        return found_by_search(call, piped)
    if call.program == "xargs" and piped and (search := next((arg for arg in call.args if arg in SEARCHES), "")):
        args = call.args[call.args.index(search) + 1 :]
        return found_by_search(call._replace(program=search, args=[*args, *piped]), None)
    if call.program == "ls":
        return [name for word in call.parse()[1] or ["."] for name in _entries(call, word)]
    if call.program == "fd":
        return _found_by_fd(call)
    return piped if call.program in _FILTERS else None


def started(call: Invocation) -> list[list[str]]:
    """Return the commands that `find` or `fd` starts. Each begins with its program."""
    if call.program == "find":
        return Find(call).commands
    for at, arg in enumerate(call.args):
        if arg in ("-x", "-X", "--exec", "--exec-batch"):
            command, found = call.args[at + 1 :], _found_by_fd(call._replace(args=call.args[:at]))
            return [filled(command, "{}", found) if "{}" in command else command + found]
    return []


def filled(command: list[str], placeholder: str, words: list[str]) -> list[str]:
    """Return a command with the words in place of the placeholder. A script gets a variable that holds them."""
    if command and command[0].endswith("sh") and any(placeholder in arg and arg != placeholder for arg in command):
        return [*(arg.replace(placeholder, "${@}") for arg in command), "sh", *words]
    return [
        word if arg == placeholder else arg.replace(placeholder, word)
        for arg in command
        for word in (words if placeholder in arg else [arg])
    ]


def found_by_search(call: Invocation, piped: list[str] | None) -> list[str]:
    """Return the files in which a search may find something, or the piped names that it may let through."""
    options, patterns, paths = parse_search(call)
    inverted, locate = options.values("v", "invert-match", "L", "files-without-match"), matching(patterns)

    def passes(name: str) -> bool:
        return not any(pattern in name for pattern in patterns) if inverted else bool(locate([name]))

    if piped is not None and not paths:
        return [
            word.where(lambda path: passes(f"./{call.relative(path)}")) if isinstance(word, Listing) else word
            for word in piped
            if isinstance(word, Listing) or passes(word)
        ]
    globs = options.values("include", "g", "glob")
    wanted = [os.path.basename(glob) for glob in globs if not glob.startswith("!") and "{" not in glob]
    unwanted = options.values("exclude", "exclude-dir") + [glob[1:] for glob in globs if glob.startswith("!")]

    def is_found(path: str) -> bool:
        names = call.relative(path).split("/")
        if any(fnmatchcase(name, glob) for name in names for glob in unwanted) or not os.path.isfile(path):
            return False
        is_wanted = not wanted or any(fnmatchcase(names[-1], glob) for glob in wanted)
        return is_wanted and bool(inverted or locate(split_lines(read_text(path))))

    return [
        (word if isinstance(word, Listing) else Listing(call.path(word))).where(is_found) for word in paths or ["."]
    ]


def _entries(call: Invocation, word: str) -> list[str]:
    folder = call.path(word)
    if not (os.path.isdir(folder) and os.access(folder, os.R_OK)) or call.parse()[0].values("d"):
        return [word]
    return sorted(name for name in os.listdir(folder) if not name.startswith("."))


def _found_by_fd(call: Invocation) -> list[str]:
    options, operands = call.parse("e t d E extension type max-depth exclude")
    endings = tuple(options.values("e", "extension")) or ("",)
    locate = matching([] if options.values("g", "glob", "p", "full-path") else operands[:1])
    return [
        Listing(call.path(folder), lambda path: path.endswith(endings) and bool(locate([os.path.basename(path)])))
        for folder in operands[1:] or ["."]
    ]


class Find:
    """A `find` expression, read as the commands that it starts. `-delete` counts as `rm`, and `-print` as `echo`."""

    def __init__(self, call: Invocation) -> None:
        args = [arg for arg in call.args if arg not in ("-H", "-L", "-P", "-E")]
        first = next((at for at, arg in enumerate(args) if arg[:1] in ("-", "(", "!")), len(args))
        self._starts = {word: call.path(word) for word in args[:first] or ["."]}
        self._rest = args[first:][::-1]
        self._pruned: list[_Test] = []
        self._depths = {"-mindepth": 0, "-maxdepth": 1 << 30}
        self.commands: list[list[str]] = []
        whole = self._either(_constant(1))
        self.commands = self.commands or [["echo", *self._listings(whole)]]

    def _either(self, reached: _Test) -> _Test:
        """Read alternatives up to a closing bracket. `reached` tells for which paths `find` gets this far."""
        earlier, current = _constant(0), _constant(1)
        while self._rest and (word := self._rest.pop()) != ")":
            if word in ("-o", "-or"):
                earlier, current = _any_of(earlier, current), _constant(1)
            elif word not in ("-a", "-and", ","):
                current = _all_of(current, self._term(word, _all_of(reached, _negated(earlier), current)))
        return _any_of(earlier, current)

    def _term(self, word: str, reached: _Test) -> _Test:
        if word == "(":
            return self._either(reached)
        if word in ("!", "-not"):
            return _negated(self._term(self._next(), reached))
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            command = []
            while self._rest and (arg := self._rest.pop()) not in (";", "+"):
                command.append(arg)
            self.commands.append(filled(command or ["true"], "{}", self._listings(reached)))
            return _constant(_MAYBE)
        if word in ("-delete", "-print", "-print0", "-printf"):
            self.commands.append(["rm" if word == "-delete" else "echo", *self._listings(reached)])
        elif word == "-prune":
            self._pruned.append(reached)
        elif word == "-empty":  # Neither guarded code nor a folder around it is empty.
            return _constant(0)
        elif word in self._depths:
            self._depths[word] = int(depth) if re.fullmatch(r"\d{1,9}", depth := self._next()) else 0
        elif word.startswith("-"):
            return _constant(_MAYBE) if word in _FIND_FLAGS else _test(word, self._next())
        return _constant(1)

    def _next(self) -> str:
        return self._rest.pop() if self._rest else ""

    def _listings(self, test: _Test) -> list[str]:
        def listing(start: str, top: Listing) -> Listing:
            def lists(path: str) -> bool:
                lineage = [(start.rstrip("/") + full[len(top.folder) :], full) for full in top.lineage(path)]
                if any(pruned(*folder) == 1 for pruned in self._pruned for folder in lineage[1:]):
                    return False
                return (
                    self._depths["-mindepth"] < len(lineage) <= self._depths["-maxdepth"] + 1 and test(*lineage[0]) > 0
                )

            return top.where(lists)

        return [listing(start, Listing(folder)) for start, folder in self._starts.items()]


def _test(name: str, value: str) -> _Test:
    if name == "-type":
        return lambda shown, full: ("d" if os.path.isdir(full) else "f") in value
    if name in ("-name", "-path", "-wholename", "-iname", "-ipath") and "$" not in value:
        fold = str.lower if name.startswith("-i") else str
        part = os.path.basename if name in ("-name", "-iname") else str
        return lambda shown, full: fnmatchcase(fold(part(shown.replace(os.sep, "/"))), fold(value))
    return _constant(_MAYBE)


def _constant(value: float) -> _Test:
    return lambda shown, full: value


def _negated(test: _Test) -> _Test:
    return lambda shown, full: 1 - test(shown, full)


def _all_of(*tests: _Test) -> _Test:
    return lambda shown, full: min(test(shown, full) for test in tests)


def _any_of(*tests: _Test) -> _Test:
    return lambda shown, full: max(test(shown, full) for test in tests)
