"""The closed sets of words in records, such as kinds and statuses. The hook loads them without the records' shapes."""

from typing import Literal, get_args

Kind = Literal["adr", "lesson", "constraint", "gotcha", "fact", "domain"]
Status = Literal["proposed", "accepted", "rejected", "superseded", "retired", "contested"]
Section = Literal["records", "events"]
Fault = Literal["", "damaged", "edited", "newer"]
"""What is wrong with a stored file, if anything."""
Scope = Literal["project", "personal", "global", "session"]
Policy = Literal["manual", "auto-low-risk", "auto-all", "merged"]
ActorKind = Literal["person", "script", "agent", "import", "policy", "merge"]

KINDS: tuple[Kind, ...] = get_args(Kind)
DECISIONS: tuple[Kind, ...] = ("adr", "lesson", "constraint", "gotcha")
MISTAKES: tuple[Kind, ...] = ("gotcha", "lesson", "constraint")
STATUSES: tuple[Status, ...] = get_args(Status)
OPEN: tuple[Status, ...] = ("proposed", "accepted", "contested")
WAITING: tuple[Status, ...] = ("proposed", "contested")
SCOPES: tuple[Scope, ...] = get_args(Scope)
POLICIES: tuple[Policy, ...] = get_args(Policy)
