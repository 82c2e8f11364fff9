"""How a language is declared. Each module in `languages/` lists its own in `LANGUAGES`, and stays cheap to import.

A query speaks through these captures. Where a name has several nodes, or `::`, `\\` or `->`, it is joined with dots.

Definitions, each with `@name`. Of two patterns that capture one name, the earlier wins.
    @class @function @method @constant    A function in a class, in a scope or with an owner becomes a method.
    @namespace    A class whose functions stay functions.
    @scope        Qualifies what it holds but is no symbol: a Rust `impl`, a Swift `extension`.
    @owner        Qualifies the name: a Go receiver's type, `A` in `A::b`.
    @params       Its named children go through `Language.parameter`, as does each `@param`.
Imports.
    @import       Alone, it goes to `Language.imports`.
    @module       One import, with an optional `@alias`. `(#set! form "system")` sets `Import.form`.
    @dynamic      An import of something computed.
    @types        Imports inside it are type-only.
    @package      In force until the next one; with `@body`, inside that node, under the packages around it.
                  With `@nested`, to the end of the file, under the packages before it.
    @reference    The start of a dotted name that may be declared in another file. After a dot it is none.
    @shadow       A name that this file gives to something of its own, such as a type parameter: no reference
                  inside the symbol that holds it.
    @private      A top-level definition that no other file can see.
    @export       A name that other files know as `@alias`, or else as `default`.
Calls.
    @call         The name called, with optional `@receiver`.
    @variable     With `@type`: a call on this variable or field is a call on that type.
    @field        Marks a `@variable` in a constructor as one of its class.
    @base         A type that the class around it extends.
Prose.
    @comment @doc
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.graph.facts import Facts, Import, Outline
from sidegraph.graph.repository import Link, Repository

if TYPE_CHECKING:
    from tree_sitter import Node as Node
else:
    Node = object  # Declaring a language must not load the parser.

_INTERPRETERS = {
    ".py": rb"\b(?:(?:python|pypy)[\d.]*|uv run|pipx run)(?!\S)",
    ".ts": rb"\b(?:ts-node|tsx|deno|bun)(?!\S)",
    ".js": rb"\b(?:node|nodejs|zx)(?!\S)",
}
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def unquoted(node: Node | None) -> str:
    return text(node).strip("\"'`<>")


def word_at(root: Node, start: int, word: bytes) -> Node | None:
    """Return the node that is exactly this word, which a part of a longer name or of a comment is not."""
    node = root.descendant_for_byte_range(start, start + len(word))
    return node if node and node.byte_range == (start, start + len(word)) else None


def blanked(source: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """Return the source with spaces in these spans, and every line where it was."""
    code = bytearray(source)
    for start, end in spans:
        code[start:end] = source[start:end].translate(_BLANK)
    return bytes(code)


def type_or_name(parameter: Node) -> str:
    for field in ("type", "name", "pattern", "left"):
        if found := parameter.child_by_field_name(field):
            return text(found).removeprefix(":")
    return text(parameter).partition("=")[0]


def imports_alone(facts: Facts) -> Facts:
    return Facts(imports=facts.imports)


class Language(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    grammar: str = ""
    """`module.function` that gives the tree-sitter grammar."""
    query: str = ""
    resolve: Callable[[Repository, str, Facts], Iterable[Link]] = lambda repository, path, facts: ()
    """Where a file's imports and references lead. It learns about other files from the repository alone."""
    to_resolve: Callable[[Facts], Facts] = lambda facts: facts
    """Returns the part of a file's facts that `resolve` is given. An edit that leaves it alone keeps the links."""
    imports: Callable[[Node], Iterable[Import]] = lambda node: ()
    loads: Callable[[Node, bytes], Iterable[tuple[int, Import]]] = lambda root, source: ()
    """Finds in a whole file the dependencies that the query does not, each with the byte where it starts."""
    legible: Callable[[Node, bytes, Sequence[Import]], bool] = lambda root, source, imports: False
    """Tells whether these are all the imports of a file in which the grammar found errors."""
    offers: Callable[[Facts], Iterable[tuple[str, str]]] = lambda facts: ()
    """Adds to `Facts.declares` what other files must find and no top-level symbol names."""
    parameter: Callable[[Node], str] = type_or_name
    """One parameter's part of `Symbol.params`, or "" to leave it out."""
    own_name: Callable[[Node], str] | None = None
    """Spells a `@name` or an `@owner` whose text is not the name. With dots, it holds an owner too."""
    prepare: Callable[[bytes], bytes] = bytes
    """Hides from the parser what its grammar cannot read. Every byte and line keeps its place."""
    simplify: Callable[[bytes], bytes] = bytes
    """Rewrites syntax that is newer than the grammar, line for line, for a second reading of a file's dependencies."""
    wrappers: tuple[str, ...] = ()
    """Types of node that belong to the definition inside them: `export`, `template`."""
    prefixes: tuple[str, ...] = ()
    """Types of node that belong to the definition after them, if they start with `@` or `#`."""
    family: str = ""
    """Shared by languages that import each other as their own, such as C and C++."""
    implicit_self: bool = False
    """A bare call may mean a method of the class around it."""
    lexical: bool = False
    """A bare name means only a variable, or something that the file defines or links to."""
    indented: bool = False
    partial: str = ""
    """What its resolver cannot see, if there are dependencies that no import or reference states."""
    read: Callable[[str], Outline] | None = None
    """Takes the place of a grammar and a query."""
    dialect: "Callable[[bytes], Language] | None" = None
    """Chooses the grammar and the query by what a file says of itself."""

    def of(self, source: bytes) -> "Language":
        """Return the language in which to parse this source."""
        return self.dialect(source) if self.dialect else self


def language_for(path: str) -> Language | None:
    return _by_extension().get(path[path.rfind(".") :].lower())


def may_be_script(path: str) -> bool:
    return "." not in path.rpartition("/")[2]


def script_language(source: bytes) -> Language | None:
    """Return the language that a shebang names, if scripts in it are read."""
    shebang = re.match(rb"(?:\xef\xbb\xbf)?#![^\r\n]*", source)
    extensions = (each for each, names in _INTERPRETERS.items() if shebang and re.search(names, shebang[0]))
    return language_for(next(extensions, ""))


@cache
def _by_extension() -> dict[str, Language]:
    entries = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "languages")))
    names = [entry.removesuffix(".py") for entry in entries if re.fullmatch(r"[a-z]\w*\.py", entry)]
    modules = [import_module(f"sidegraph.graph.languages.{name}") for name in names]
    return {
        extension: language._replace(family=language.family or language.name)
        for module in modules
        for language in module.LANGUAGES
        for extension in language.extensions
    }
