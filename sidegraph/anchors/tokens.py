"""The tokens of a definition: what is left without its comments, its layout and its own name.

Stored hashes are made of these, so they use no grammar, and tests pin them.
"""

import re
from functools import cache

from sidegraph.graph.facts import Body
from sidegraph.graph.language import language_for

OWN_NAME, _NEW_LINE, _DEDENT = "<name>", "<line>", "<out>"
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")
_SCRIPTS = frozenset({"javascript", "typescript"})
_OWN_RECEIVERS = frozenset({"self", "this", "cls", "Self", OWN_NAME})
_BLOCK_WORDS = frozenset((
    "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "match", "case",
))  # fmt: skip
# Formatters add and drop round brackets around a whole value, and in Python around a whole side of a statement.
_BEFORE_SIDE = frozenset({"=", ":", "return", "yield", "for", "import", "del", "with", _NEW_LINE, _DEDENT})
_AFTER_SIDE = frozenset({"=", ":", "in", _NEW_LINE, _DEDENT})
_BEFORE_VALUE = _BEFORE_SIDE | _OPENERS | {",", "=>", "if", "elif", "while", "in", "assert", "except", "await"}
_AFTER_VALUE = _AFTER_SIDE | _CLOSERS | {",", ";", "as"}

_DOUBLE = r'"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"'
_SINGLE = r"'''(?:\\.|[^\\])*?'''|'(?:\\.|[^'\\\n])*'"
_CHARACTER = r"'(?:\\.[^'\n]{0,9}|[^'\\\n])'"  # A single quote may also stand alone, as in Rust's lifetimes.
_SHELL_WORD = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\[^\n]|[^\s;|&<>()'"\\])+"""


def tokens(body: Body, language: str, indented: bool) -> list[str]:
    if body.symbol.kind == "heading":
        return _prose(body.text)
    if body.symbol.kind == "key":
        return body.text.split("\n")
    return _without_own_name(_code_tokens(body.text, language, indented), body, language)


def text_tokens(path: str, text: str) -> list[str]:
    """Return the tokens of some lines of any file."""
    if (language := language_for(path)) and language.grammar:
        return _fragment_tokens(text, language.name, language.indented)
    found = re.findall(r"\w+|\S", text.replace("'", '"'))
    return found + _depths(text) if path.endswith((".yml", ".yaml")) else found


def _depths(text: str) -> list[str]:
    """Return how deep each line is nested among these, whatever the width of a level."""
    widths = [len(line) - len(line.lstrip()) for line in text.split("\n") if line.strip()]
    levels = sorted(set(widths))
    return [str(levels.index(width)) for width in widths]


def _fragment_tokens(text: str, language: str, indented: bool) -> list[str]:
    """Return the tokens of any stretch of code. It may start inside brackets, so its line breaks say nothing."""
    if indented:  # A block is put around it, so that a statement which leaves the first one's block shows.
        first = next((line for line in text.split("\n") if line.strip()), "").expandtabs()
        width = len(first) - len(first.lstrip())
        text = f"{' ' * (width - 1)}if:\n{text}" if width else text
    found = [token for token in _code_tokens(text, language, indented) if token != _NEW_LINE]
    found = found[2:] if found[:2] == ["if", ":"] else found
    return found[:-1] if found[-1:] == [","] else found


def _code_tokens(text: str, language: str, indented: bool) -> list[str]:
    found = _split(text, language)
    found = _mark_blocks(found) if indented else [token for token in found if not token.startswith(("\n", "\\\n"))]
    found = _without_optional_brackets(found, language)
    if language in _SCRIPTS:
        found = _without_script_style(found)
    if language in _SCRIPTS or language in ("bash", "go", "kotlin", "ruby", "scala", "swift"):
        found = [token for token in found if token != ";"]
    if found[-1:] == [","] and not indented:
        found.pop()
    return found


def _prose(text: str) -> list[str]:
    heading, _, rest = text.partition("\n")
    if not heading.lstrip().startswith("#"):
        rest = rest.partition("\n")[2]  # The underline.
    return re.sub(r"(?m)^[ \t]*[*+](?= )|-{3,}", "-", rest).replace("|", " | ").split()


def _split(text: str, language: str) -> list[str]:
    """Return words, literals in one style, marks, and each line feed with the indentation after it."""
    found: list[str] = _pattern(language).findall("\n" + text)
    return [_literal(token, language) if token[0] in "\"'0123456789" else token for token in found]


@cache
def _pattern(language: str) -> re.Pattern[str]:
    word = {"bash": _SHELL_WORD, "python": r"[\w$]+|[=!<>:]="}.get(language, r"[\w$]+")
    single = _SINGLE if language in _SCRIPTS or language in ("python", "ruby", "php") else _CHARACTER
    return re.compile(rf"{word}|\\?\n\s*|{_DOUBLE}|{single}|`(?:\\.|[^`\\])*`|=>|\S", re.DOTALL)


def _literal(token: str, language: str) -> str:
    if token[0].isdigit():
        return token if language == "bash" else token.lower()
    same_quotes = language == "python" or language in _SCRIPTS
    if len(token) < 2 or not (same_quotes or (language in ("ruby", "php") and not re.search(r"[$\\]|#[{@]", token))):
        return token
    width = 3 if len(token) >= 6 and token[:3] in ('"""', "'''") else 1
    return '"' + token[width:-width].replace("\\'", "'").replace('\\"', '"') + '"'


def _mark_blocks(found: list[str]) -> list[str]:
    """Keep where statements and blocks end, and not how far they are indented."""
    marked: list[str] = []
    blocks: list[int] = []  # How far the line that opened each is indented.
    depth, width, first = 0, 0, ""
    for token in found:
        if depth <= 0 and (token[0] == "\n" or token == ";"):
            if first:
                marked.append(_NEW_LINE)
            first = ""
            width = width if token == ";" else len(token.rpartition("\n")[2].expandtabs())
            while token != ";" and blocks and width <= blocks[-1]:
                blocks.pop()
                marked.append(_DEDENT)
        elif not token.startswith(("\n", "\\\n")):
            marked.append(token)
            depth += (token in _OPENERS) - (token in _CLOSERS)
            first = token if first in ("", "async") else first
            if token == ":" and not depth and first in _BLOCK_WORDS:
                blocks.append(width)
                first = ""
    while marked and marked[-1] in (_NEW_LINE, _DEDENT):
        marked.pop()
    return marked


def _without_optional_brackets(found: list[str], language: str) -> list[str]:
    """Drop optional brackets, trailing commas and the seams of Python's strings."""
    kept: list[str] = []
    brackets: list[list[int]] = []  # Where each open one stands in `kept`, and how many commas it holds.
    for token, following in zip(found, [*found[1:], _NEW_LINE], strict=False):
        if token in _OPENERS:
            brackets.append([len(kept), 0])
        elif token in _CLOSERS and brackets:
            at, commas = brackets.pop()
            before = kept[at - 1] if at else ""
            tuple_of_one = token == ")" and commas == 1 and before in _BEFORE_VALUE and before != "import"
            if kept[-1] == "," and not (tuple_of_one and language in ("python", "rust")):
                kept.pop()
                commas -= 1
            if _is_optional(language, before, kept[at:], following, several=commas > 0, nested=bool(brackets)):
                del kept[at]
                continue
        elif token == ",":
            if following == ">" or (language == "rust" and brackets and kept[brackets[-1][0]] == "{"):
                continue
            if brackets:
                brackets[-1][1] += 1
        elif language == "python" and token[0] == '"' and kept and kept[-1][0] == '"':
            token = kept.pop()[:-1] + token[1:]
        elif language == "python" and token == "u" and following[0] == '"':
            continue
        kept.append(token)
    return kept


def _is_optional(language: str, before: str, opened: list[str], following: str, *, several: bool, nested: bool) -> bool:
    """Return whether a formatter may drop a pair of brackets. `opened` is the first with all that it holds."""
    if len(opened) < 2 or opened[0] != "(":
        return language == "rust" and opened[0] == "{" and before in ("=>", "|") and ";" not in opened
    if language == "python" and not nested and before in _BEFORE_SIDE and following in _AFTER_SIDE:
        return True
    if language in _SCRIPTS and not several:
        parameter, markup = following == "=>" and len(opened) == 2, opened[1] == "<" and before in ("&", "|", "?")
        if parameter or markup or (before in ("return", "=") and following.isidentifier()):
            return True
    return not several and before in _BEFORE_VALUE and following in _AFTER_VALUE


def _without_script_style(found: list[str]) -> list[str]:
    """Drop the quotes of a key, the bar that opens a union, and the layout of code inside a template."""
    kept: list[str] = []
    for before, token, following in zip(["", *found], found, [*found[1:], ""], strict=False):
        if token[0] == '"' and following == ":" and before in ("{", ",") and token[1:-1].isidentifier():
            kept.append(token[1:-1])
        elif token[0] == "`":
            kept.append(re.sub(r"\$\{[^}]*", lambda code: re.sub(r"""[\s'"(),]""", "", code[0]), token))
        elif token != "|" or before not in ("=", ":", "(", "<", "[", ","):
            kept.append(token)
    return kept


def _without_own_name(found: list[str], body: Body, language: str) -> list[str]:
    """Blank the name where it is declared and where the symbol uses itself, but not where it calls a namesake."""
    spellings = (_split(each.format(body.own_name), language)[1:] for each in ("{}", "`{}`", '"{}"'))
    spelled = next((each for each in spellings if each and each[0] in found), [""])
    places = [at for at, token in enumerate(found) if token == spelled[0] and found[at : at + len(spelled)] == spelled]
    if not places:
        return found
    for at in places[1:] if len(spelled) == 1 else ():
        receiver = found[at - 2] if found[at - 1] == "." else "self"
        if receiver in _OWN_RECEIVERS and (body.symbol.kind == "class" or found[at + 1 : at + 2] == ["("]):
            found[at] = OWN_NAME
    containers = body.symbol.name.split(".")[:-1]  # As in `Till::take` and `func (t *Till) take`.
    head = [OWN_NAME if token in containers else token for token in found[: places[0]]]
    return [*head, OWN_NAME, *found[places[0] + len(spelled) :]]
