"""Bringing everything derived up to date, and saying what was found."""

from collections import Counter
from typing import NamedTuple, TypedDict

from sidegraph.index.reader import Index
from sidegraph.index.targets import label
from sidegraph.model.anchor import AnchorState, Candidate, Name
from sidegraph.model.records import Actor
from sidegraph.model.text import count, inline

_LISTED = 30

Move = TypedDict("Move", {"id": str, "title": str, "from": Name, "to": Candidate, "guessed": bool})


class Summary(NamedTuple):
    files: int
    skipped: dict[str, int]
    """By reason."""
    broken: int
    anchors: dict[AnchorState, int]
    """Of the open records, by state."""
    moved: list[Move]
    pinned: bool
    problems: list[str]

    def text(self) -> str:
        odd = [f"{number:,} skipped as {reason}" for reason, number in self.skipped.items()]
        if self.broken:
            odd.append(f"{self.broken:,} with syntax errors")
        lines = [f"Problem: {problem}" for problem in self.problems]
        lines.append(f"The graph has {count(self.files, 'file')}" + (f" ({', '.join(odd)})." if odd else "."))
        if self.anchors:
            lines.append("Anchors: " + ", ".join(f"{number:,} {state}" for state, number in self.anchors.items()) + ".")
        for move in self.moved[:_LISTED]:
            old, new = (inline(label(end["path"], end["symbol"])) for end in (move["from"], move["to"]))
            verb = "Guessed" if move["guessed"] else "Pinned" if self.pinned else "Moved"
            lines.append(f"{verb}: {old} → {new} ({inline(move['title'], 60)})")
        if more := len(self.moved[_LISTED:]):
            lines.append(f"({more:,} more moves: --json lists them.)")
        if self.anchors.keys() - {"current"}:
            lines.append("`sidegraph doctor` says what to do about those that are not current.")
        return "\n".join(lines)


def sync(index: Index, *, pin_by: Actor | None = None) -> Summary:
    files = index.current_graph().files()
    moved: list[Move] = [
        {
            "id": record["id"],
            "title": record["title"],
            "from": anchor["recorded"],
            "to": Candidate(path=anchor["path"], symbol=anchor["symbol"], line=anchor["line"]),
            "guessed": anchor.get("guessed", False),
        }
        for record, anchor in index.moved_anchors()
    ]
    if pin_by:
        from sidegraph.writes.anchoring import pin

        pin(index, pin_by)
    states = index.anchors.count_by_state()
    skipped = Counter(file.skipped for file in files if file.skipped)
    broken = sum(file.broken for file in files)
    return Summary(len(files), dict(skipped), broken, states, moved, bool(pin_by), index.problems())
