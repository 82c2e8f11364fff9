"""What one source file says, in terms that are the same for every language. Lines count from 1."""

from functools import partial
from typing import Any, NamedTuple

VERSION = 15
"""Raise it when the same files would give other facts or links."""
Plain = tuple[Any, ...]
"""`Facts` as `marshal` takes them."""


class Symbol(NamedTuple):
    name: str
    """Qualified by its containers in the file, joined with dots: `Till.take`. A heading's is its slug."""
    kind: str
    """`class` for any type or namespace, `function`, `method`, `constant`, `heading` or `key`."""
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
    """Each name taken from the module, with its name in this file. "" takes the module itself, "*" all its names."""
    line: int
    type_only: bool
    form: str = ""
    """Which of the language's forms of import it is, where the resolver must know: `mod`, `static`, `system`."""
    within: int = -1
    """The position of the symbol that holds it."""


class Call(NamedTuple):
    name: str
    receiver: str
    """What stands before the name, joined with dots: "" for nothing, `self`, a variable's known type, or `?`."""
    line: int
    within: int = -1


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
    """Why it was not parsed: `binary`, `generated`, `minified`, `large`, `tangled` or `unreadable`."""
    declares: tuple[tuple[str, str], ...] = ()
    """Its top-level names, each after the package that it is declared in."""
    references: tuple[tuple[str, int], ...] = ()
    """Names that may mean something in another file with no import, each with the line of its first use."""
    bases: tuple[tuple[int, str], ...] = ()
    """The position of a class, and the name of a type that it extends."""
    exports: tuple[tuple[str, str], ...] = ()
    """A name under which other files know something, and its name in this file, where they differ."""
    legible: bool = False
    """Though it is broken, all of its imports were read."""


class Body(NamedTuple):
    """A symbol with its source text, for comparing versions."""

    symbol: Symbol
    own_name: str
    """Its unqualified name, as the source spells it."""
    text: str
    """The definition, with line feeds. It starts with its first line's indentation; comments are blanked out."""
    comments: str
    """The comments and docstrings inside it and directly above it."""
    span: tuple[int, int] | None = None
    """Its first byte and the one after its last, in the source as a grammar parsed it."""
    places: tuple[tuple[int, int], ...] = ()
    """The first and last line of each part of a key's value, where it is not all written in one place."""

    @property
    def extents(self) -> tuple[tuple[int, int], ...]:
        return self.places or ((self.symbol.line, self.symbol.end_line),)


class Outline(NamedTuple):
    bodies: tuple[Body, ...] = ()
    """One for each of `Facts.symbols`, in the same order."""
    broken: bool = False
    indented: bool = False
    """Indentation carries meaning in this language."""


def to_plain(facts: Facts) -> Plain:
    return (*([tuple(item) for item in items] for items in facts[:4]), *facts[4:])


def from_plain(plain: Plain) -> Facts:
    symbols, imports, calls, markers, *rest = plain
    return Facts(
        tuple(map(Symbol._make, symbols)),
        tuple(map(Import._make, imports)),
        tuple(map(partial(tuple.__new__, Call), calls)),  # As `Call._make`, in half the time.
        tuple(map(Marker._make, markers)),
        *rest,
    )
