"""Line diffs in memory, as git makes them. The library takes 25 ms to load, so it waits for the first diff."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pygit2 import Patch

Option = Literal["IGNORE_WHITESPACE_EOL", "PATIENCE", "FORCE_TEXT"]


def diff(old: bytes, new: bytes, *options: Option, context_lines: int = 0) -> "Patch":
    from pygit2 import Patch
    from pygit2.enums import DiffOption

    flags = DiffOption(sum(DiffOption[option] for option in options))
    return Patch.create_from(old, new, flag=flags, context_lines=context_lines)
