"""A hypothesis with its evidence. It is no memory until someone turns it into a record."""

from collections.abc import Iterable
from typing import NamedTuple

from sidegraph.index.targets import Target
from sidegraph.model.identity import digest
from sidegraph.model.records import Draft
from sidegraph.model.text import inline

KINDS = ("revert", "fixes", "comment", "duplicate", "conflict")
BAR = 0.5  # Below this score few are worth recording, so a short list is not padded with them.


class Suggestion(NamedTuple):
    kind: str
    score: float
    """From 0 to 1. It only orders suggestions."""
    title: str
    evidence: list[str]
    fields: Draft
    """The fields of the record that it would become."""
    targets: tuple[Target, ...] = ()
    words: str = ""
    """Its claim, where that is not about its targets. No path and no commit id is part of it.
    Dismissals store its digest, so how it is made is part of the store's format."""
    is_in_sight: bool = False
    """Whether an agent that edits the code reads it there anyway."""

    @property
    def id(self) -> str:
        return key(self.kind, [self.words] if self.words else map(str, self.targets))

    @property
    def draft(self) -> Draft:
        draft = self.fields.copy()
        if draft["kind"] != "fact":
            draft = {"title": self.title, "context": "\n".join(self.evidence), **draft}
        if self.targets:
            draft["anchors"] = self._labels
        return draft

    def json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "kind": self.kind,
            "title": self.title,
            "evidence": self.evidence,
            "score": round(self.score, 3),
            "anchors": [target._asdict() for target in self.targets],
            "draft": self.draft,
        }

    def text(self) -> str:
        lines = [f"- suggestion {self.id[:8]} [{self.kind}, unreviewed]: {inline(self.title, 200)}"]
        if self.targets:
            lines.append(f"  At: {inline(', '.join(self._labels), 300)}")
        return "\n".join(lines + [f"  Evidence: {inline(line, 500)}" for line in self.evidence])

    @property
    def _labels(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.targets)))


def key(kind: str, claim: Iterable[str]) -> str:
    return digest([kind, sorted(claim)])
