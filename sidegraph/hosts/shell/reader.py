"""Which files, and which of their lines, a shell line reads or edits."""

import os
import re
from itertools import islice, pairwise, product
from typing import NamedTuple

from sidegraph.hosts.shell.invocation import STDIN, Invocation, Listing
from sidegraph.hosts.shell.programs import touches_of
from sidegraph.hosts.shell.syntax import Command, Part, Word, split_commands
from sidegraph.hosts.spelling import native
from sidegraph.hosts.touch import Locate, Span, Touch, everything, writing

_MOST_WORDS = 100_000
_LONGEST_WORD = 1 << 20
_LONGEST_GLOB = 500  # `iglob` recurses for each folder, and takes quadratic time on brackets.
_MOST_READS = 200
_MOST_NESTING = 6
_MOST_PASSES = 300
_MOST_SETTINGS = 100
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do"}
_WRAPPERS = {"builtin", "command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "busybox", "npx", "uvx"}
_DECLARATIONS = ("", "export", "local", "declare", "readonly")
_XARGS_VALUES = ("-n", "-P", "-L", "-d", "-s", "-E", "-I", "-J", "-a", "-j")


class Started(NamedTuple):
    """A simple command, with the wrappers that start it and the settings that its line has exported."""

    words: list[str]
    folder: str


def read_commands(line: str, folder: str) -> list[Started]:
    """Return every command that a line would run, in substitutions, loops and inner shells too."""
    shell = _Shell(folder)
    shell.run(split_commands(line))
    return shell.started


def read_shell(line: str, folder: str) -> list[Touch]:
    shell = _Shell(folder)
    shell.run(split_commands(line))
    reads = [touch for touch in shell.touches if not touch.edits]
    return shell.touches if len(reads) <= _MOST_READS else [t for t in shell.touches if t.edits] + reads[:_MOST_READS]


class _Shell:
    """The state of a shell on one line. Past `_MOST_PASSES`, a loop's variable holds all its values at once."""

    def __init__(self, folder: str, outer: "_Shell | None" = None) -> None:
        self.folder = folder
        self.touches: list[Touch] = outer.touches if outer else []
        self.variables: dict[str, list[str]] = dict(outer.variables) if outer else _environment()
        self.written: dict[str, str] = outer.written if outer else {}
        self.nesting: int = outer.nesting + 1 if outer else 0
        self.passes: list[str] = outer.passes if outer else []
        self.started: list[Started] = outer.started if outer else []
        self.wrappers: list[str] = outer.wrappers if outer else []
        self._outputs: dict[Command, list[str] | None] = {}

    def run(self, commands: list[Command]) -> list[Invocation]:
        """Note what the commands touch, and return the last pipeline."""
        pipeline: list[Invocation] = []
        upstream: list[Touch] = []
        folders: list[str] = []
        array = ""
        for at, command in enumerate(commands):
            if not (command.words or command.redirects or command.end in ("(", ")")):
                continue
            words = [value for word in command.words for value in self._expand(word)]
            if array:
                self.variables[array], words = words, []
            array = words[-1][:-1] if command.end == "(" and words and words[-1].endswith("=") else ""
            before = pipeline if command.piped else []
            redirects = [(operator, self._expand(word)) for operator, word in command.redirects]
            source = next((self._call(["cat", *paths]) for operator, paths in redirects if operator == "<"), None)
            call = self._call(words, self._input(command, redirects, [source] if source else before))
            self._assign(call, command, words)
            if call.program == "for" and call.args:
                self._repeat(call.args[0], _loop_body(commands[at + 1 :]))
            if call.program in ("read", "mapfile", "readarray", "xargs", "parallel"):
                self._consume(call, self._names(commands[at:], before))
            self.started.append(Started([*self.wrappers, *words], self.folder))
            if call.program == "export":
                self.wrappers = [*(word for word in call.args if "=" in word), *self.wrappers][:_MOST_SETTINGS]
            found = self._touched(call, words[: -len(call.args) - 1])
            if command.piped and len(found) == 1 and found[0].path == STDIN:
                upstream = [touch if touch.edits else _narrowed(touch, found[0].locate) for touch in upstream]
            else:
                self.touches += upstream
                upstream = [
                    placed
                    for touch in found
                    for word in _operands(touch, source, piped=command.piped)
                    for placed in _placed(touch, word, call)
                ]
            self._redirect(call, redirects)
            self._move(call, command.end, folders)
            pipeline = [*before, call]
        self.touches += upstream
        return pipeline

    def _call(self, words: list[str], stdin: str = "") -> Invocation:
        """Return the program that the words start, past keywords, assignments and wrappers such as `sudo`."""
        for at, word in enumerate(words):
            if word == "command" and words[at + 1 : at + 2] in (["-v"], ["-V"]):  # It only looks a program up.
                break
            is_wrapper = word in _WRAPPERS or (word in ("uv", "poetry", "run") and "run" in words[at : at + 2])
            is_user_or_signal = words[at - 1 : at] == ["-u"] or (words[at - 1 : at] == ["-s"] and word.isupper())
            is_option = word[:1] == "-" or word[:1].isdigit() or is_user_or_signal
            if not (word in _KEYWORDS or is_wrapper or is_option or "=" in word):
                return Invocation(os.path.basename(word), words[at + 1 :], self.folder, stdin, self.written)
        return Invocation("", [], self.folder, stdin, self.written)

    def _input(self, command: Command, redirects: list[tuple[str, list[str]]], before: list[Invocation]) -> str:
        for operator, words in redirects:
            if operator == "<<<":
                return " ".join(words)
        is_filter = command.words and command.words[0][:1] and command.words[0][0].text in ("head", "tail", "grep")
        if before and before[-1].program == "cat" and not is_filter:
            return "".join(map(before[-1].read, before[-1].args or [STDIN]))
        return " ".join(before[-1].args) if before and before[-1].program == "echo" else command.here_document

    def _assign(self, call: Invocation, command: Command, words: list[str]) -> None:
        if call.program == "for" and call.args:
            self.variables[call.args[0]] = call.args[2:] if call.args[1:] else self.variables.get("@", [])
        elif call.program in _DECLARATIONS and any("=" in word for word in words):
            for word in filter(None, command.words):
                if assignment := re.fullmatch(r"(\w+)=(.*)", word[0].text, re.DOTALL):
                    value = [word[0]._replace(text=assignment[2]), *word[1:]]
                    self.variables[assignment[1]] = self._expand(value)

    def _repeat(self, variable: str, body: list[Command]) -> None:
        """Follow each pass of a loop but the last, which the caller goes on to."""
        values = self.variables[variable]
        if values and len(self.passes) + len(values) <= _MOST_PASSES and self.nesting < _MOST_NESTING:
            self.passes += values
            for value in values[:-1]:
                inner = _Shell(self.folder, self)
                inner.variables[variable] = [value]
                inner.run(body)
                self.variables |= inner.variables
            self.variables[variable] = values[-1:]

    def _names(self, commands: list[Command], before: list[Invocation]) -> list[str]:
        """Return the words that the first command reads. If they are unknown, they may name any file of the folder."""
        loop_end = commands[len(_loop_body(commands[1:])) + 1 :][:1]
        for command in commands[:1] if before else commands[:1] + loop_end:
            if command.here_document:
                return command.here_document.split()
            for operator, word in command.redirects:
                if operator == "<<<" or (operator == "<" and word and word[0].commands):
                    return self._expand([part._replace(quoted=False) for part in word])
                if operator == "<":
                    before = [self._call(["cat", *self._expand(word)])]
        names = _output(before)
        return [Listing(self.folder)] if names is None else names

    def _consume(self, call: Invocation, names: list[str]) -> None:
        """Hand the names to `xargs` or to `read`."""
        from sidegraph.hosts.shell.listings import filled

        if call.program not in ("xargs", "parallel"):
            self.variables[[*call.parse("d n p u")[1], "REPLY"][0]] = names
            return
        command, placeholder = call.args, "{}"
        while command and command[0].startswith("-"):
            width = 2 if command[0] in _XARGS_VALUES else 1
            option, command = "".join(command[:width]), command[width:]
            if option[:2] in ("-I", "-J"):
                placeholder = option[2:] or placeholder
            elif option[:2] == "-a":
                names = call.read(option[2:]).split()
        if ":::" in command:
            command, names = command[: command.index(":::")], command[command.index(":::") + 1 :]
        is_filled = any(placeholder in word for word in command)
        self._start(filled(command, placeholder, names) if is_filled else command + names)

    def _start(self, words: list[str]) -> None:
        """Follow a command that another program starts."""
        if self.nesting < _MOST_NESTING:
            inner = _Shell(self.folder, self)
            inner.variables["@"] = words
            inner.run(split_commands('"$@"'))

    def _touched(self, call: Invocation, wrappers: list[str]) -> list[Touch]:
        if call.program == "git":
            from sidegraph.hosts.shell.git import touched_by_git

            return touched_by_git(call)
        if call.program in ("find", "fd"):
            from sidegraph.hosts.shell.listings import started

            for command in started(call):
                self._start(command)
        elif call.program.removesuffix(".exe") in ("pwsh", "powershell") and self.nesting < _MOST_NESTING:
            from sidegraph.hosts.shell.powershell import as_posix, script_of

            _Shell(self.folder, self).run(split_commands(as_posix(script_of(call.args) or call.stdin)))
        elif (call.program in _SHELLS or call.program == "eval") and self.nesting < _MOST_NESTING:
            inner, script = _Shell(self.folder, self), " ".join(call.args) if call.program == "eval" else call.stdin
            for at, (option, text) in enumerate(pairwise(call.args)):
                if call.program in _SHELLS and re.fullmatch(r"-[a-z]*c", option):
                    script, arguments = text, call.args[at + 3 :]
                    inner.variables |= {"0": call.args[at + 2 : at + 3], **dict.fromkeys("1@*", arguments)}
                    break
            inner.wrappers = [*self.wrappers, *wrappers]
            inner.run(split_commands(script))
        return touches_of(call)

    def _redirect(self, call: Invocation, redirects: list[tuple[str, list[str]]]) -> None:
        text = call.stdin if call.program == "cat" and not call.args else ""
        for operator, words in redirects:
            is_file = operator == ">&" and "".join(words).strip("-0123456789")
            if is_file or operator in (">", ">|", "&>", ">>", "&>>"):
                for word in words:
                    if word != "/dev/null":
                        self.touches += _placed(
                            _redirected(word, text, call, appends=operator.endswith(">>")), word, call
                        )
                        self.written[call.path(word)] = text

    def _move(self, call: Invocation, end: str, folders: list[str]) -> None:
        """Change the current folder. `folders` holds those to which a subshell's end or `popd` returns."""
        if call.program == "pushd":
            folders.append(self.folder)
        if call.program in ("cd", "pushd"):
            target = call.args[-1] if call.args else os.path.expanduser("~")
            target = self.variables.get("OLDPWD", ["."])[0] if target == "-" else target
            self.variables["OLDPWD"], self.folder = [self.folder], call.path(target)
        if end == "(":
            folders.append(self.folder)
        elif folders and (end == ")" or call.program == "popd"):
            self.folder = folders.pop()

    def _expand(self, word: Word) -> list[str]:
        """Return the words that one word becomes."""
        parts = [part for part in word if part.text or part.variable]
        choices = [self._values(part) for part in parts]
        is_pattern = any(
            not part.quoted and re.search(r"[*?[]", value)
            for part, values in zip(parts, choices, strict=True)
            for value in values
        )
        words: list[str] = []
        for pieces in islice(product(*choices), _MOST_WORDS):
            text = pieces[-1] if pieces[:-1] in ((), ("./",)) and pieces else "".join(pieces)[:_LONGEST_WORD]
            if parts and not parts[0].quoted and text[:2] in ("~", "~/"):
                text = os.path.expanduser(text)
            words += (is_pattern and self._matches(text)) or [text]
        return words

    def _values(self, part: Part) -> list[str]:
        if part.commands is not None:
            if part.commands[0] not in self._outputs:
                self._outputs[part.commands[0]] = _output(_Shell(self.folder, self).run(part.commands))
            values = self._outputs[part.commands[0]]
        elif part.variable:
            name, _, suffix = part.variable.partition("%")
            values = [self.folder] if name == "PWD" else self.variables.get(name)
            if values and suffix:
                values = [os.path.splitext(v)[0] if suffix == ".*" else v.removesuffix(suffix) for v in values]
        else:
            return [part.text] if part.quoted else _without_braces(part.text)
        if values is None:
            return [part.text]
        return values if part.quoted else [word for v in values for word in (v.split() if " " in v else [v])]

    def _matches(self, pattern: str) -> list[str]:
        from glob import iglob

        if "\0" in self.folder + pattern or len(pattern) > _LONGEST_GLOB:
            return []
        return sorted(islice(iglob(native(pattern), root_dir=self.folder, recursive=True), _MOST_WORDS))


def _environment() -> dict[str, list[str]]:
    """Return the variables that name places outside the work tree. Any other unknown word counts as a plain name."""
    return {"HOME": [os.path.expanduser("~")], "TMPDIR": ["/tmp"]}


def _redirected(path: str, text: str, call: Invocation, *, appends: bool) -> Touch:
    """Return the edit that a redirection makes. What `echo` and `printf` would write is known only roughly."""
    touch = writing(path, text, appends=appends)
    options = [word for word in call.args[:1] if word in ("-e", "-n")]
    printed = " ".join(call.args[len(options) :])
    if call.program == "echo" or (call.program == "printf" and len(call.args) == 1):
        printed = printed.replace("\\n", "\n") if call.program == "printf" or options == ["-e"] else printed
        return touch._replace(rewrite=writing(path, printed + "\n", appends=appends).rewrite)
    return touch


def _output(pipeline: list[Invocation]) -> list[str] | None:
    from sidegraph.hosts.shell.git import printed_by_git
    from sidegraph.hosts.shell.listings import printed

    words = None
    for call in pipeline:
        words = printed_by_git(call) if call.program == "git" else printed(call, words)
    return words


def _loop_body(commands: list[Command]) -> list[Command]:
    """Return the commands before the `done` that ends the loop which they are in."""
    depth = 0
    for at, command in enumerate(commands):
        first = command.words[0] if command.words else []
        depth += (first == [Part("do")]) - (first == [Part("done")])
        if first == [Part("done")] and depth <= 0:
            return commands[:at]
    return commands


def _without_braces(text: str) -> list[str]:
    pieces = re.split(r"\{([^{},]*+,[^{}]*+)\}", text)
    choices = [piece.split(",") if at % 2 else [piece] for at, piece in enumerate(pieces)]
    return ["".join(choice) for choice in islice(product(*choices), _MOST_WORDS)]


def _operands(touch: Touch, source: Invocation | None, *, piped: bool) -> list[str]:
    """Return the words that name a touch's files. A search that is given no input searches the current folder."""
    if touch.path != STDIN:
        return [touch.path]
    return source.args if source else ["."] if touch.pattern and not piped else []


def _placed(touch: Touch, word: str, call: Invocation) -> list[Touch]:
    """Return the touch with a full path. On a listing it becomes an edit of the listed files, or nothing."""
    if not isinstance(word, Listing):
        return [touch._replace(path=call.path(word))]

    def reach(path: str) -> Locate | None:
        if touch.reach:
            return touch.reach(path) if any(map(word.lists, word.lineage(path))) else None
        return touch.locate if word.lists(path) else None

    return [Touch(word.folder, True, touch.locate, reach=reach)] if touch.edits else []


def _narrowed(touch: Touch, then: Locate) -> Touch:
    """Return what is left of a read after a filter further down the pipe."""

    def locate(lines: list[str]) -> list[Span]:
        numbers = _numbers(touch.locate(lines), len(lines))
        kept = _numbers(then([lines[number - 1] for number in numbers]), len(numbers))
        return [(numbers[index - 1], numbers[index - 1]) for index in kept]

    return touch if then is everything else touch._replace(locate=locate)


def _numbers(spans: list[Span], count: int) -> list[int]:
    return sorted({number for first, last in spans for number in range(max(first, 1), min(last, count) + 1)})
