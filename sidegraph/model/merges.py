"""The policy `merged`: what the arrival of a record's file in the trunk means for it."""

from typing import NamedTuple

from sidegraph.model.events import Event
from sidegraph.model.records import Actor, StoredRecord

REMOTES = "refs/remotes/"
UPSTREAM = "upstream"


class Trunk(NamedTuple):
    refs: list[str]
    """The remote-tracking refs that were consulted, ending with the trunk's own."""
    commit: str = ""
    """It is empty if the trunk cannot be seen."""
    has_policy: bool = False


class Arrival(NamedTuple):
    """The commit on the trunk's first-parent line that brought a record's file."""

    name: str
    at: str
    policy_before: bool
    policy_after: bool
    """Whether the trunk's own settings had the policy `merged`, before that commit and in it."""
    uncertain: bool
    """This clone lacks the history that would tell how the file came."""

    def accepts(self, record: StoredRecord) -> bool:
        """Tell whether it accepts the draft. A draft's own mark stands in for the settings before the commit."""
        return self.policy_after and (self.policy_before or bool(record.get("awaits_merge")))

    def may_accept(self, record: StoredRecord) -> bool:
        """Tell whether a clone with more history may find that it accepts the draft."""
        return self.uncertain and self.policy_after != bool(record.get("awaits_merge"))

    def misleads(self, record: StoredRecord) -> bool:
        """Tell whether a draft that was written under the policy came while that was off."""
        return not (self.policy_after or self.uncertain) and bool(record.get("awaits_merge"))

    def event(self, record_id: str, record: StoredRecord) -> Event:
        """Return the acceptance as an event. It is never stored, and has its record's id, which an undo can name."""
        by, at = Actor(kind="merge", name=self.name), self.at or record.get("created", "")
        return Event(id=record_id, format=1, verb="accept", records=[record_id], by=by, after=[], at=at)
