"""An answer: as many records as fit its budget, and a count of the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sidegraph.index.reader import Index
from sidegraph.model.text import count
from sidegraph.recall import render

if TYPE_CHECKING:
    from sidegraph.history.citations import Citation
    from sidegraph.model.records import Record

_PAGE = 40


class Answer(NamedTuple):
    records: list["Record"]
    """Best first."""
    omitted: int
    problems: list[str]
    notes: list[str]
    text: str
    """All of the above, for a reader."""
    in_full: Sequence[str] = ()
    """The ids of the records of which `text` has every word on what to do and not to do."""
    evidence: Sequence[str] = ()
    """The ids of the facts that `text` lists under its records."""
    refused: Sequence[str] = ()
    """Those of `problems` that are about what was asked, and not about the store."""
    history: Sequence["Citation"] | None = None
    """The commits that bear on the question, best first, where history was asked. `text` has those that fit."""

    @property
    def ids(self) -> list[str]:
        return [record["id"] for record in self.records]

    def adding(self, notes: Sequence[str]) -> "Answer":
        """Return the answer with more notes at its end."""
        return self._replace(notes=[*self.notes, *notes], text="\n".join(filter(None, [self.text, *notes])))

    def json(self) -> dict[str, object]:
        data = {"records": self.records, "omitted": self.omitted, "problems": self.problems, "notes": self.notes}
        return data | ({} if self.history is None else {"history": self.history})


def answer(
    index: Index,
    ids: Sequence[str],
    style: render.Style = render.summary,
    *,
    budget: int | None = None,
    limit: int | None = None,
    omitted: int = 0,
    notes: Sequence[str] = (),
    problems: Sequence[str] = (),
    annotate: "Callable[[Record], Record] | None" = None,
) -> Answer:
    """Return the records within `budget`. Once one does not fit in `style`, it and the rest get a shorter style."""
    admitted = [*problems, *index.problems()]
    head = "\n".join([*(f"Problem: {problem}" for problem in admitted), *notes])
    total = len(ids) + omitted
    room = float("inf")
    if budget is not None:
        room = budget - len(_footer(total)) - 1
        head = head if len(head) <= (share := budget // 2 if ids else budget) else head[: max(share - 1, 0)] + "…"
    blocks = [head] if head else []
    room -= len(head) + len(blocks)
    records: list[Record] = []
    in_full: list[str] = []
    listed: set[str] = set()
    for plain in _pages(index, ids[:limit]):
        record = annotate(plain) if annotate else plain
        if record["id"] not in listed or style is render.line:
            while len(block := style(record)) > room and style is not render.line:
                style = render.summary if style is render.whole else render.line
            if len(block) > room:
                break
            blocks.append(block)
            room -= len(block) + 1
            if style is not render.line and render.is_uncut(record, block):
                in_full.append(record["id"])
            if style not in (render.line, render.whole):
                listed.update(fact["id"] for fact in record["evidence"][:2])
        records.append(record)
    if left_out := total - len(records):
        blocks.append(_footer(left_out))
    text = "\n".join(blocks)[:budget]
    return Answer(records, left_out, admitted, list(notes), text, in_full, sorted(listed), problems)


def checked(index: Index, make: Callable[[], Answer]) -> Answer:
    """Return the answer, made again if a quick index had missed a change to the code of one of its records."""
    return index.verified(make, lambda made: made.ids)


def _pages(index: Index, ids: Sequence[str]) -> "Iterator[Record]":
    for start in range(0, len(ids), _PAGE):
        yield from index.records.get_many(ids[start : start + _PAGE])


def _footer(number: int) -> str:
    return f"({count(number, 'more record')} left out.)"
