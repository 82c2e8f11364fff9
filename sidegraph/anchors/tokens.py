"""The tokens of a definition: what is left without its comments, its layout and its own name.

Stored hashes are made of these, so they use no grammar, and tests pin them.
"""

import re
from functools import cache

from sidegraph.graph.facts import Body

OWN_NAME = "<name>"
_NEW_LINE, _INDENT, _DEDENT = "<line>", "<in>", "<out>"
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")
_SCRIPTS = frozenset({"javascript", "typescript", "tsx"})
_SINGLE_QUOTED = _SCRIPTS | {"python", "ruby", "php", "bash"}
_OWN_RECEIVERS = frozenset({"self", "this", "cls", "Self", OWN_NAME})
# Formatters add and drop brackets that stand between one of the first and one of the second.
_BEFORE_VALUE = frozenset(
    {"=", ":", ",", "(", "[", "=>", "return", "yield", "if", "elif", "while", "in", "assert", "with", "import"}
)
_AFTER_VALUE = _CLOSERS | {":", ",", ";", _NEW_LINE, _DEDENT}


def tokens(body: Body, language: str, indented: bool) -> list[str]:
    if body.symbol.kind == "heading":
        return _prose(body.text)
    found = _split(body.text, language)
    found = _mark_blocks(found) if indented else [token for token in found if not token.startswith(("\n", "\\\n"))]
    found = _without_optional_punctuation(found, language)
    return _without_own_name(found, body, language)


def _prose(text: str) -> list[str]:
    heading, _, rest = text.partition("\n")
    if not heading.lstrip().startswith("#"):
        rest = rest.partition("\n")[2]  # The underline.
    return re.sub(r"(?m)^[ \t]*[*+](?= )", "-", rest).split()


def _split(text: str, language: str) -> list[str]:
    """Words, strings in one style of quotes, marks, and each line feed with the indentation after it."""
    found: list[str] = _pattern(language in _SINGLE_QUOTED).findall("\n" + text)
    return [_requote(token) if token[-1] in "\"'" and len(token) > 1 else token for token in found]


@cache
def _pattern(single_quoted: bool) -> re.Pattern[str]:
    double = r'"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"'
    # Elsewhere a single quote may stand alone, as in Rust's lifetimes.
    single = r"'''(?:\\.|[^\\])*?'''|'(?:\\.|[^'\\\n])*'" if single_quoted else r"'(?:\\.[^'\n]{0,9}|[^'\\\n])'"
    return re.compile(rf"[\w$]+|\\?\n\s*|{double}|{single}|`(?:\\.|[^`\\])*`|=>|\S", re.DOTALL)


def _requote(string: str) -> str:
    width = 3 if len(string) >= 6 and string[:3] in ('"""', "'''") else 1
    return '"' + string[width:-width].replace("\\'", "'").replace('\\"', '"') + '"'


def _mark_blocks(found: list[str]) -> list[str]:
    """Keep what indentation says, and not how wide it is."""
    marked: list[str] = []
    widths: list[int] = []
    depth = 0
    for token in found:
        if token[0] != "\n":
            depth += (token in _OPENERS) - (token in _CLOSERS)
            if not token.startswith("\\\n"):
                marked.append(token)
        elif depth <= 0:
            width = len(token.rpartition("\n")[2].expandtabs())
            while widths and width < widths[-1]:
                widths.pop()
                marked.append(_DEDENT)
            if not widths or width > widths[-1]:
                widths.append(width)
                if marked and marked[-1] != ":":
                    marked.append(_INDENT)
            else:
                marked.append(_NEW_LINE)
    while marked and marked[-1] in (_NEW_LINE, _INDENT, _DEDENT):
        marked.pop()
    return marked


def _without_optional_punctuation(found: list[str], language: str) -> list[str]:
    kept: list[str] = []
    brackets: list[list[int]] = []  # Where each open one stands in `kept`, and how many commas it holds.
    for token, following in zip(found, [*found[1:], _NEW_LINE], strict=False):
        if token in _OPENERS:
            brackets.append([len(kept), 0])
        elif token in _CLOSERS and brackets:
            at, commas = brackets.pop()
            bare = kept[at] == "(" and at > 0 and kept[at - 1] in _BEFORE_VALUE
            if kept[-1] == "," and not (bare and commas == 1 and language in ("python", "rust")):  # A tuple of one.
                kept.pop()
                commas -= 1
            lone_parameter = following == "=>" and len(kept) == at + 2
            if lone_parameter or (bare and not commas and len(kept) > at + 1 and following in _AFTER_VALUE):
                del kept[at]
                continue
        elif token == "," and brackets:
            brackets[-1][1] += 1
        elif token[0] == '"' and kept and kept[-1][0] == '"' and language == "python":
            kept[-1] = kept[-1][:-1] + token[1:]
            continue
        kept.append(token)
    if language in _SCRIPTS:
        return _without_script_style(kept)
    return kept[:-1] if kept[-1:] == [","] else kept


def _without_script_style(found: list[str]) -> list[str]:
    """Semicolons are optional there, and so are the quotes around a key."""
    kept = []
    for at, token in enumerate(found):
        if token[0] == '"' and found[at + 1 : at + 2] == [":"] and found[at - 1] in ("{", ","):
            kept.append(token[1:-1] if token[1:-1].isidentifier() else token)
        elif token != ";":
            kept.append(token)
    return kept[:-1] if kept[-1:] == [","] else kept


def _without_own_name(found: list[str], body: Body, language: str) -> list[str]:
    """Blank the name where it is declared and where the symbol uses itself, but not in a call of someone's namesake."""
    spelled = _split(body.own_name, language)[1:]
    if len(spelled) == 1 and spelled[0] not in found:
        spelled = [f"`{spelled[0]}`" if f"`{spelled[0]}`" in found else f'"{spelled[0]}"']
    if not spelled or spelled[0] not in found:
        return found
    places = [at for at, token in enumerate(found) if token == spelled[0] and found[at : at + len(spelled)] == spelled]
    if not places:
        return found
    first = places[0]
    if len(spelled) > 1:
        found[first + 1 : first + len(spelled)] = []
    else:
        for at in places[1:]:
            receiver = found[at - 2] if found[at - 1] == "." else "self"
            if receiver in _OWN_RECEIVERS and (body.symbol.kind == "class" or found[at + 1 : at + 2] == ["("]):
                found[at] = OWN_NAME
    found[first] = OWN_NAME
    containers = body.symbol.name.split(".")[:-1]  # As in `Till::take` and `func (t *Till) take`.
    return [OWN_NAME if token in containers else token for token in found[:first]] + found[first:]
