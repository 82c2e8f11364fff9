"""The fields that a record's author fills in. Drafts, options, tools, answers and the page all follow this table."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from sidegraph.model.terms import DECISIONS, KINDS, Kind

TextShape = Literal["line", "text", "points", "slug"]
"""A `line` has no line break, `points` may be given as a list, and a `slug` is in lower case."""
ListShape = Literal["targets", "ids", "globs", "words"]
Shape = Literal[TextShape, ListShape, "domain", "rule", "triggers"]
"""A `domain` is another record's slug."""


class Field(NamedTuple):
    name: str
    kinds: tuple[Kind, ...]
    shape: Shape
    label: str
    help: str
    required: bool = False
    identity: bool = True
    """Whether two records that differ in it are different records, and not twins."""
    short: int = 0
    """How many characters of it a hook shows."""
    summary: int = 0
    """How many characters of it `why` and `search` show."""

    @property
    def is_text(self) -> bool:
        return self.shape in ("line", "text", "points", "slug")

    @property
    def is_list(self) -> bool:
        return self.shape in ("targets", "ids", "globs", "words")

    def empty(self) -> str | list[str] | None:
        """Return the value that is served where a file leaves the field out."""
        if self.is_list or self.shape == "triggers":
            return []
        return "" if self.is_text else None


_FACT: tuple[Kind, ...] = ("fact",)
_DOMAIN: tuple[Kind, ...] = ("domain",)

# In the order in which they are asked for and shown.
FIELDS = (
    Field("slug", _DOMAIN, "slug", "Slug", "A short name in lower case.", required=True),
    Field("title", (*DECISIONS, *_DOMAIN), "line", "Title", "One line that says it.", required=True),
    Field("statement", _FACT, "text", "Statement", "What is so.", required=True),
    Field("choice", DECISIONS, "text", "Choice", "What to do, or was decided.", required=True, short=400, summary=700),
    Field("summary", _DOMAIN, "text", "Summary", "What the area is for.", summary=300),
    Field("context", DECISIONS, "text", "Context", "What led to it.", summary=300),
    Field("rejected", DECISIONS, "points", "Rejected", "What was tried, and why not.", short=160, summary=300),
    Field("consequences", DECISIONS, "points", "Consequences", "What follows from it.", summary=200),
    Field("source", _FACT, "text", "Source", "How it is known.", short=120, summary=200),
    Field("rule", DECISIONS, "rule", "Rule", "What `check` enforces. Only a constraint can carry one."),
    Field("when", (*DECISIONS, *_FACT), "triggers", "When", "The moments at which an agent is told of it."),
    Field("parent", _DOMAIN, "domain", "Parent", "The slug of the domain that holds it."),
    Field("paths", _DOMAIN, "globs", "Paths", "Globs for its files."),
    Field("supports", _FACT, "ids", "Supports", "The decisions that it is evidence for."),
    Field("anchors", KINDS, "targets", "Anchors", "The code it is about.", identity=False),
    Field("supersedes", KINDS, "ids", "Supersedes", "The records it replaces.", identity=False),
    Field("tags", KINDS, "words", "Tags", "Words to find it by.", identity=False),
)
TEXT_FIELDS = tuple(field.name for field in FIELDS if field.is_text)


def fields_of(kind: Kind) -> list[Field]:
    return [field for field in FIELDS if kind in field.kinds]


def texts_of(record: Mapping[str, object]) -> dict[str, str]:
    """Return the text fields that a draft, a stored record or a served one has, by name."""
    return {name: text for name in TEXT_FIELDS if isinstance(text := record.get(name), str)}
