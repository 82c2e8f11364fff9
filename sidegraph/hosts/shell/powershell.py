"""Put a PowerShell line into POSIX words, which the reader and the triggers understand. The result is never run."""

import re
import shlex
from collections.abc import Iterator

from sidegraph.hosts.shell import cmdlets
from sidegraph.hosts.shell.cmdlets import UNKNOWN, Call, Cmdlet, Effect, Value
from sidegraph.hosts.shell.powershell_syntax import Token, pieces, split_at, split_tokens

_LONGEST_TEXT = 1 << 20
_LONGEST_LISTING = 2000
_MOST_TEXTS = 1000
_PATH = r"(?:[A-Za-z]:|[\w.~*$ -]+)(?:\\[\w.* -]{2,})+\\?"
_PARAMETER = r"(?s)-([A-Za-z]+)(?::(.*))?"
_ASSIGNED = r"""(?:\[.*\])?\$([^.\[]+)(?:[.\[]['"]?(\w+).*)?"""
_FALSE = Value(("False",))


def as_posix(line: str) -> str:
    """Return a POSIX line that reads, edits and runs what a PowerShell line does. Every branch counts as taken."""
    script = _Script()
    script.run(split_tokens(line))
    return "\n".join(script.lines)


def script_of(args: list[str]) -> str:
    """Return the line that `pwsh` is given in its arguments."""
    options = [at for at, arg in enumerate(args) if len(arg) > 1 and "-command".startswith(arg.lower())]
    return " ".join(args[options[0] + 1 :] if options else args[-1:])


class _Script:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._variables = {"pwd": Value(("$PWD",)), "home": Value(("~",)), "null": Value(), "false": _FALSE}
        self._tables: dict[str, dict[str, Value]] = {}

    def run(self, tokens: list[Token]) -> Value:
        """Translate statements, and return what they give."""
        return _together([self._statement(statement) for statement in split_at(tokens, "end")])

    def _statement(self, tokens: list[Token]) -> Value:
        sign = tokens[1].text.lower() if tokens[1:] else ""
        if sign not in ("=", "+=", "in") or not (variable := re.fullmatch(_ASSIGNED, tokens[0].text)):
            return self._pipeline(tokens)
        name, key = variable[1].lower(), variable[2]
        earlier = self._tables.pop(name, {})
        if key:
            self._tables[name] = earlier | {_full_name(key): self._pipeline(tokens[2:])}
            return Value()
        if tokens[-1].text == "@{" or (tokens[-1].text == "{" and tokens[-2].text.endswith("]@")):
            self._tables[name] = (earlier if sign == "+=" else {}) | dict(self._entries(tokens[-1]))
            self._variables.pop(name, None)
            return Value()
        value = self._pipeline(tokens[2:])
        is_known = sign != "+=" and len(value.listing) < _LONGEST_LISTING
        self._variables[name] = value if is_known else Value()
        if name.startswith("env:"):
            self.lines.append(shlex.join(["export", f"{variable[1][4:]}={value.text}"]))
        return Value()

    def _entries(self, table: Token) -> Iterator[tuple[str, Value]]:
        """Yield a hash table's values by the parameters that splatting would bind them to."""
        for first, *rest in split_at(list(table.inside), "end"):
            key, sign, start = first.text.partition("=")
            yield _full_name(key.strip("'\"")), self._pipeline(split_tokens(start) + rest if sign else rest[1:])

    def _pipeline(self, tokens: list[Token]) -> Value:
        commands: list[str] = []
        writes: list[str] = []
        value = Value()
        for stage in split_at(tokens, "|"):
            words, redirects = _without_redirects(stage)
            command, value = self._stage(words, value) if words else Effect()
            # `tee` would take its text from the pipe, which holds more than PowerShell hands on.
            (writes if command.startswith("tee ") else commands).append(command)
            for operator, target in redirects:
                writes.append(cmdlets.written(self._value(target).paths, value, appends=operator.endswith(">>")))
        self.lines += filter(None, [" | ".join(filter(None, commands)), *writes])
        return value

    def _stage(self, tokens: list[Token], piped: Value) -> Effect:
        first, rest = tokens[0], tokens[1:]
        name = first.text.lower()
        if name in ("&", ".") and rest:
            return self._command(self._value(rest[0]).text, rest[1:], piped)
        if name in ("foreach-object", "foreach", "%") and rest and rest[0].text != "(":
            self._variables["_"] = piped
            return Effect(output=_together([self._value(token) for token in rest if token.kind == "bracket"]))
        if name in ("where-object", "where", "?") and piped.listing:
            return Effect(output=self._filtered(piped, [*rest[0].inside] if len(rest) == 1 else rest))
        method = re.fullmatch(r"\[(?:system\.)?io\.file\]::(\w+)", name)
        if method and rest and (cmdlet := cmdlets.FILE_METHODS.get(method[1])):
            values = map(self._expression, split_at(list(rest[0].inside), ","))
            effect = cmdlet.effect(Call(dict(zip(cmdlet.positional.split(), values, strict=False)), Value()))
            return effect._replace(output=self._operated(effect.output, rest[1:]))
        if first.kind != "word" or name[0] in "$'\"@[":
            return Effect(output=self._expression(tokens))
        return self._command(self._value(first).text, rest, piped)

    def _filtered(self, files: Value, test: list[Token]) -> Value:
        """Return the files that may pass a test. Only a plain comparison of their names leaves any out."""
        start = " ".join(token.text for token in test[:2]).lower()
        if len(test) != 3 or not re.fullmatch(r"(?:\$_\.)?(?:name|extension) -(?:eq|like)", start):
            return files
        wanted = max(re.split(r"[*?]|\[.*", self._value(test[2]).text), key=len)
        return files._replace(listing=f"$(echo {files.listing} | grep -e {shlex.quote(wanted)})")

    def _command(self, name: str, tokens: list[Token], piped: Value) -> Effect:
        if cmdlet := cmdlets.CMDLETS.get(name.lower()):
            call = Call(self._bound(cmdlet, tokens), piped)
            if "whatif" in call.named:
                return Effect()
            self.lines.append(shlex.join([cmdlet.name, *(token.text for token in tokens)]))  # A trigger may name it.
            return cmdlet.effect(call)
        folder, slash, program = name.replace("\\", "/").rpartition("/")
        program = re.sub(r"\.(?:exe|cmd|bat)$", "", program.lower()) if _is_program(program) else program
        if program == "cmd" and tokens[1:] and tokens[0].text.lower() == "/c":
            return Effect(output=self.run(_for_cmd(tokens[1:])))
        words = [shlex.quote(folder + slash + program)]
        for value in map(self._value, tokens):
            words += [value.listing] if value.listing else map(_argument, value.texts or [UNKNOWN])
        command = " ".join(words)
        stdin = f" <<< {shlex.quote(piped.text)}" if piped.text else ""
        return Effect(command + stdin, Value(listing=f"$({command})" if program in ("git", "rg", "fd") else ""))

    def _bound(self, cmdlet: Cmdlet, tokens: list[Token]) -> dict[str, Value]:
        """Return a cmdlet's arguments by the full names of their parameters."""
        named: dict[str, Value] = {}
        unnamed: list[Value] = []
        waiting, rest = "", tokens[::-1]
        while rest:
            token = rest.pop()
            if parameter := re.fullmatch(_PARAMETER, token.text):
                name = _full_name(parameter[1])
                named[name] = self._value(Token("word", parameter[2] or ""))
                waiting = "" if parameter[2] or name in cmdlets.SWITCHES else name
                if name == "rf":  # Outside Windows, `rm` is the system's own.
                    named, waiting = named | dict.fromkeys(("recurse", "force"), Value()), ""
                continue
            if splat := re.fullmatch(r"@(\w+)", token.text.lower()):
                named = self._tables.get(splat[1], {}) | named
                unnamed += [] if splat[1] in self._tables else _elements(self._value(token))
                continue
            is_method = re.fullmatch(r"\$\w+\.\w+", token.text) and rest and rest[-1].text == "("
            values = [self._expression([token, rest.pop()]) if is_method else self._value(token)]
            while rest[1:] and rest[-1].text == ",":
                rest.pop()
                values.append(self._value(rest.pop()))
            if waiting:
                named[waiting], waiting = _together(values), ""
            else:
                unnamed.append(_together(values))
        named = {name: value for name, value in named.items() if value != _FALSE or name not in cmdlets.SWITCHES}
        free = [name for name in cmdlet.positional.split() if name not in named]
        if free == ["path"] and unnamed:  # As in `rm a b`.
            unnamed = [_together(unnamed) if all(value.texts for value in unnamed) else unnamed[0]]
        return named | dict(zip(free, unnamed, strict=False))

    def _expression(self, tokens: list[Token]) -> Value:
        if all(token.text == "," for token in tokens[1::2]):
            return _together([self._value(token) for token in tokens[::2]])
        if method := re.fullmatch(r"(\$\w+)(\.\w+)", tokens[0].text):
            tokens = [Token("word", method[1]), Token("word", method[2]), *tokens[1:]]
        return self._operated(self._value(tokens[0]), tokens[1:])

    def _operated(self, value: Value, tokens: list[Token]) -> Value:
        """Return a value after operators. Only replacements in a file's text are followed."""
        rest = tokens[::-1]
        while rest:
            token = rest.pop()
            operator = token.text.lower()
            if operator == ".replace" and rest and (inside := rest.pop().inside):
                pattern = (
                    re.escape(self._value(inside[0]).text).replace("\\ ", " ")
                    if inside[1:2] == (Token("sign", ","),)
                    else ""
                )
            elif operator in ("-replace", "-creplace", "-ireplace") and rest:
                pattern = self._value(rest.pop()).text
                if rest[1:] and rest[-1].text == ",":
                    del rest[-2:]
            else:
                self._value(token)
                value = value if operator in (".fullname", ".path") else Value()
                continue
            is_plain = pattern and "\n" not in pattern
            value = Value(content_of=value.content_of, replaced=(*value.replaced, pattern)) if is_plain else Value()
        return value

    def _value(self, token: Token) -> Value:
        if token.kind == "bracket":
            return self.run(list(token.inside))
        if token.kind != "word":
            return Value()
        parts = [
            self._variables.get(piece.text.lower(), Value()) if piece.is_variable else Value((piece.text,))
            for piece in pieces(token.text)
        ]
        if len(parts) == 1:
            return parts[0]
        return Value(("".join(part.text if part.texts else UNKNOWN for part in parts[:_MOST_TEXTS])[:_LONGEST_TEXT],))


def _is_program(name: str) -> bool:
    """Tell whether a command is a program, whose letter case does not count, rather than a script or a cmdlet."""
    return name.isalnum() or name.lower().endswith((".exe", ".cmd", ".bat"))


def _for_cmd(tokens: list[Token]) -> list[Token]:
    """Return the command that `cmd /c` runs, with its switches as PowerShell's. Its file commands are aliases there."""
    if len(tokens) == 1:
        tokens = split_tokens("".join(piece.text for piece in pieces(tokens[0].text)))
    kept = (token for token in tokens if not re.fullmatch("(?i)/[qfy]|cmd(?:.exe)?", token.text))
    return [Token("word", "-Recurse") if token.text.lower() == "/s" else token for token in kept]


def _without_redirects(tokens: list[Token]) -> tuple[list[Token], list[tuple[str, Token]]]:
    """Return a command's words, and each redirection to a file with its target."""
    words, redirects, rest = [], [], iter(tokens)
    for token in rest:
        if token.kind != "redirect":
            words.append(token)
        elif "&" not in token.text and (target := next(rest, None)) and target.text.lower() not in ("$null", "nul"):
            redirects.append((token.text, target))
    return words, redirects


def _together(values: list[Value]) -> Value:
    """Return the list of some values. It is unknown if any of them is."""
    if len(values) == 1:
        return values[0]
    texts = tuple(text for value in values for text in value.texts)
    is_known = all(value.texts for value in values) and len(texts) <= _MOST_TEXTS
    return Value(texts) if is_known and sum(map(len, texts)) <= _LONGEST_TEXT else Value()


def _elements(value: Value) -> list[Value]:
    return [Value((text,)) for text in value.texts] or [value]


def _full_name(start: str) -> str:
    """Return the parameter that a name stands for. PowerShell takes any start that only one parameter has."""
    start = start.lower()
    names = (*cmdlets.SWITCHES, *cmdlets.VALUED, *cmdlets.SYNONYMS)
    name = start if start in names else next((name for name in names if name.startswith(start)), start)
    return cmdlets.SYNONYMS.get(name, name)


def _argument(text: str) -> str:
    """Return a program's argument as a POSIX word. A path gets forward slashes, and a pattern stays as it is."""
    return Value((text,)).paths if re.fullmatch(_PATH, text) else shlex.quote(text)
