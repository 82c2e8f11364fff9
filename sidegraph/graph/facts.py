"""What one source file says, in terms that are the same for every language. Lines count from 1."""

from typing import NamedTuple


class Symbol(NamedTuple):
    name: str
    """Qualified by its containers in the file, joined with dots: `Till.take`. A heading's is its slug."""
    kind: str
    """`class` for any type or namespace, `function`, `method`, `constant` or `heading`."""
    line: int
    end_line: int
    """With `line`, it covers the whole definition: decorators, annotations and `export` too, comments not."""
    params: str
    """What tells overloads apart: the parameters' types, or names where untyped. Never a default value."""
    parent: int
    """The position of its container in `Facts.symbols`, or -1."""


class Import(NamedTuple):
    module: str
    """As the source spells it. Empty when it is computed at run time."""
    names: tuple[tuple[str, str], ...]
    """Each name taken from the module, with its name in this file."""
    line: int
    type_only: bool


class Call(NamedTuple):
    name: str
    receiver: str
    line: int


class Marker(NamedTuple):
    """A comment that states a reason, a warning or a debt, or that cites a decision record."""

    text: str
    line: int


class Facts(NamedTuple):
    symbols: tuple[Symbol, ...] = ()
    """In source order, so a container comes before its members."""
    imports: tuple[Import, ...] = ()
    calls: tuple[Call, ...] = ()
    markers: tuple[Marker, ...] = ()
    package: str = ""
    lines: int = 0
    broken: bool = False
    """It has syntax errors, so the rest may be incomplete."""
    skipped: str = ""
    """Why it was not parsed: `binary`, `generated`, `minified` or `large`."""


class Body(NamedTuple):
    """A symbol with its source text, for comparing versions."""

    symbol: Symbol
    own_name: str
    """Its unqualified name, as the source spells it."""
    text: str
    """The definition, with line feeds. It starts with its first line's indentation; comments are blanked out."""
    comments: str
    """The comments and docstrings inside it and directly above it."""


class Outline(NamedTuple):
    bodies: tuple[Body, ...] = ()
    """One for each of `Facts.symbols`, in the same order."""
    broken: bool = False
    indented: bool = False
    """Indentation carries meaning in this language."""
