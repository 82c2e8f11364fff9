"""An anchor as it is stored, where it was followed to, and how answers show it."""

from typing import Literal, NamedTuple, NotRequired, TypedDict, get_args

Drift = Literal["current", "drifted", "unchecked"]
AnchorState = Literal[Drift, "ambiguous", "lost"]
LIVE: tuple[AnchorState, ...] = get_args(Drift)  # The states of an anchor that has a place in today's code.


class Structure(TypedDict):
    """A hash of a symbol's code as a parser reads it, with what tokens leave out, such as where statements end."""

    method: str
    hash: str


class Anchor(TypedDict):
    """What is needed to find a place again. One written by an import may have only `kind`, `path` and `symbol`."""

    kind: str  # The name of a module of `index/kinds/`, or a symbol's kind.
    path: str  # From the root, with no slash at the end. A domain's is its slug.
    symbol: NotRequired[str]
    params: NotRequired[str]
    line: NotRequired[int]
    end_line: NotRequired[int]
    blob: NotRequired[str]  # Of the file; it may never have been committed.
    commit: NotRequired[str]  # HEAD at the time; a squash or a rebase may have dropped it.
    hash: NotRequired[str]  # Of the tokens.
    fingerprint: NotRequired[str]
    method: NotRequired[str]  # Names how `hash` and `fingerprint` were computed.
    structure: NotRequired[Structure]


class Name(TypedDict):
    """A file or a folder, or a symbol in a file."""

    path: str
    symbol: str | None


class Candidate(Name):
    line: int | None
    lines: NotRequired[list[int]]
    """The first and the last line, where the candidate is some lines."""


class Resolution(NamedTuple):
    """Where following an anchor led."""

    state: Literal["found", "ambiguous", "lost"]
    path: str
    """Where the code is. For one that is not found, the file or folder of today where it last was."""
    symbol: str | None = None
    line: int | None = None
    end_line: int | None = None
    hash: str | None = None
    """Today's token hash. None where the code could not be read."""
    candidates: tuple[Candidate, ...] = ()
    trail: tuple[Candidate, ...] = ()
    """The earlier names that it passed through, oldest first."""
    valid_until: Literal["file", "history", "folder", "removal", "tree"] = "tree"
    """What must change for this to be out of date. `file`: the content of `path`. `history`: that, the content of the
    anchor's own path, or HEAD. `folder`: a file below `path`, or HEAD. `removal`: any file goes.
    `tree`: any file, or HEAD."""
    structure: Structure | None = None
    other_heirs: tuple["Resolution", ...] = ()
    """Where the code was split, the places of its other successors."""
    guessed: bool = False
    """The recorded code may as well have been removed, and this added."""


class ResolvedAnchor(Candidate):
    """An anchor of a served record."""

    state: AnchorState
    kind: str
    end_line: int | None
    candidates: list[Candidate]
    recorded: Name
    """The place as it was last written down."""
    recorded_lines: NotRequired[list[int]]
    """The first and the last line that were written down, for an anchor on lines."""
    trail: list[Candidate]
    slots: list[str]
    """The ids of the slots that hold it. Twins each bring their own."""
    by_agent: bool
    split: NotRequired[bool]
    """It is one of several successors of the recorded code, which share its slots."""
    guessed: NotRequired[bool]
    """Only likeness says that this is the recorded code in another place. It is `drifted` until confirmed."""
    changes: NotRequired[str]
    """In `show`, the diff of drifted code."""


def has_moved(anchor: ResolvedAnchor) -> bool:
    """Tell whether an anchor was followed to another path or symbol than the one written down."""
    return anchor["recorded"] != {"path": anchor["path"], "symbol": anchor["symbol"]}


class SlotId(NamedTuple):
    """Names one anchor of a record through all its replacements."""

    owner: str
    """The id of the record."""
    name: str
    is_watch: bool = False
    """A watch is followed, so that a rule or a domain keeps up with a move, but its record is not served there."""

    @classmethod
    def parse(cls, text: str) -> "SlotId":
        return cls(text[:16], text[17:], text[16:17] == ":")

    def __str__(self) -> str:
        return f"{self.owner}{':' if self.is_watch else '.'}{self.name}"
