"""What a kind of trigger provides. The tool hook loads a kind only once the cues of one of its triggers are met."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.model.triggers import Source, Trigger

if TYPE_CHECKING:
    from sidegraph.index.reader import Index


class Edit(NamedTuple):
    """A file's text on both sides of a change, with `\\n` line ends. It is empty where the file does not exist."""

    path: str
    """From the root of the work tree."""
    before: str
    after: str


class Action(NamedTuple):
    """What an agent is about to do or has just done, or what a commit did."""

    edits: Sequence[Edit] = ()
    commands: Sequence[Sequence[str]] = ()
    """The words of each simple command, with those of its wrappers."""
    output: str = ""


class Firing(NamedTuple):
    """One match of a trigger."""

    text: str
    """The code, command or line of output that matched."""
    path: str = ""
    line: int = 0


class Doubt(Firing):
    """A search that could not be made, with the cause as its text. It informs, and holds nothing back."""


class TriggerKind:
    """One trigger, with the behaviour of its kind. A kind needs `example`, `claim` and `fires`."""

    example = ""
    """A valid trigger in JSON, for error messages."""
    path_fields: tuple[str, ...] = ()
    """The fields that hold globs or targets."""
    source: Source = "edits"
    """Where its cues are looked for."""
    waits = False
    """Whether it speaks only while the agent owes a command. It then has `owed`, `covers` and `is_settled_by`.

    It speaks when the agent is about to stop or, if it `denies`, when it `fires`.
    """
    denies = False
    """Whether it fires ahead of the action, which an accepted gotcha, lesson or constraint then holds back once."""

    def __init__(self, trigger: Trigger) -> None:
        self.trigger = trigger

    def claim(self) -> str:
        """Return the moment in words that follow "when an agent", such as "runs `make clean`"."""
        raise NotImplementedError

    def completed(self, index: Index, paths: Sequence[str]) -> Trigger:
        """Return the trigger as it is to be stored, with what its author left out. Its record is on `paths`."""
        return self.trigger

    def faults(self, index: Index) -> Iterable[str]:
        """Return why a trigger that the schema has passed could never fire, or always would, as clauses."""
        return ()

    def cues(self) -> list[list[str]]:
        """Return lists of texts. Whenever it fires, the edited file, the command or the output has all of one list.

        The hook keeps them in a file, and loads nothing for a trigger whose cues are not met. A list may be empty.
        """
        return [[]]

    def fires(self, action: Action) -> list[Firing]:
        """Return the matches that an action brings. Never raise, and never take long, whatever it holds."""
        raise NotImplementedError

    def owed(self, index: Index, edits: Sequence[Edit]) -> list[Firing]:
        """Return those of an agent's edits that call for a command."""
        return []

    def covers(self, path: str) -> bool:
        """Tell whether `owed` looks at a file."""
        return False

    def is_settled_by(self, commands: Sequence[Sequence[str]]) -> bool:
        """Tell whether one of these commands is what the edits so far have called for."""
        return False

    def replays(self, index: Index, commit: Action) -> list[Firing]:
        """Return where it would have spoken on a commit, which has edits alone."""
        return self.fires(commit)

    def replays_all(self, index: Index, commits: Sequence[Action]) -> list[list[Firing]]:
        """Return `replays` of each commit. A kind may be faster with many at once."""
        return [self.replays(index, commit) for commit in commits]

    def reads(self, path: str) -> bool:
        """Tell whether a replay needs the text of a file, and not just its path."""
        return True

    def today(self, index: Index) -> list[Firing] | None:
        """Return its matches in the work tree as it is, or None if the kind does not look at files."""
        return None

    def moved(self, move: Callable[[object], object]) -> dict[str, object]:
        """Return the trigger with `move` applied to each of its `path_fields`. A missing one means every file."""
        return {**self.trigger, **{name: move(self.trigger.get(name, ["**"])) for name in self.path_fields}}
