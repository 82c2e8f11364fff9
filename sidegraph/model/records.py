"""The vocabulary of records."""

from typing import Any, TypedDict

Json = dict[str, Any]

FORMAT = 1
DECISIONS = ("adr", "lesson", "constraint", "gotcha")
MISTAKES = ("gotcha", "lesson", "constraint")
KINDS = (*DECISIONS, "fact", "domain")
STATUSES = ("proposed", "accepted", "rejected", "superseded", "retired", "contested")
OPEN = ("proposed", "accepted", "contested")
SCOPES = ("project", "personal", "global", "session")
POLICIES = ("manual", "auto-low-risk", "auto-all")
TEXT_FIELDS = ("title", "statement", "slug", "summary", "context", "choice", "rejected", "consequences", "source")


class Actor(TypedDict):
    kind: str  # `person`, `script`, `agent`, `import` or `policy`.
    name: str


def title_of(record: Json) -> str:
    return str(record.get("title") or record.get("statement") or "(purged)")
