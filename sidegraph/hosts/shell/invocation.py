"""One program with its arguments, as the shell would start it."""

import contextlib
import os
from collections.abc import Callable
from typing import NamedTuple

from sidegraph.hosts.spelling import native
from sidegraph.hosts.touch import read_text

STDIN = "-"


class Listing(str):
    """A word that stands for the paths that a program such as `find` would print.

    No folder is walked to list them. The guard asks `lists` about each guarded path below `folder`.
    """

    __slots__ = ("folder", "lists")
    folder: str
    lists: Callable[[str], bool]

    def __new__(cls, folder: str, lists: Callable[[str], bool] = lambda path: True) -> "Listing":
        listing = super().__new__(cls, "$()")
        listing.folder, listing.lists = folder, lists
        return listing

    def where(self, test: Callable[[str], bool]) -> "Listing":
        return Listing(self.folder, lambda path: self.lists(path) and test(path))

    def lineage(self, path: str) -> list[str]:
        """Return a path and the folders around it, out to the listing's own folder."""
        found = [path]
        while found[-1] != self.folder and (parent := os.path.dirname(found[-1])) != found[-1]:
            found.append(parent)
        return found


class Options(list[tuple[str, str]]):
    def values(self, *names: str) -> list[str]:
        return [value for name, value in self if name in names]


class Invocation(NamedTuple):
    program: str
    args: list[str]
    folder: str
    stdin: str
    """Its input where the line spells that out, and otherwise empty."""
    written: dict[str, str]
    """What earlier commands of the line put into files, by path."""

    def parse(self, valued: str = "") -> tuple[Options, list[str]]:
        """Return the options and operands, as GNU programs read them. `valued` names the options that take a value."""
        names, options, operands, rest = valued.split(), Options(), [], iter(self.args)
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

    def path(self, word: str) -> str:
        return os.path.normpath(os.path.join(self.folder, native(word)))

    def relative(self, path: str) -> str:
        """Return a full path as the program would print it: from its folder, and with forward slashes."""
        with contextlib.suppress(ValueError):  # It is on another drive.
            path = os.path.relpath(path, self.folder)
        return path.replace(os.sep, "/")

    def read(self, word: str) -> str:
        """Return the text that the program would find in a file, or nothing where that is unknown."""
        if word == STDIN:
            return self.stdin
        return self.written[path] if (path := self.path(word)) in self.written else read_text(path)
