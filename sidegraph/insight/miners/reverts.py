"""Approaches that were tried and abandoned."""

import re
from collections import Counter
from collections.abc import Iterator

from sidegraph.index.targets import Spot
from sidegraph.insight.commits import Commit
from sidegraph.insight.miners.ground import LONG_LINE, Ground
from sidegraph.insight.suggestion import Suggestion

_REVERT = re.compile(
    r"(?i)^(?:[\w\-/,.()! ]{1,40}: *|\[.{1,30}\] *)?(?:partial(?:ly)? )?(?:revert(?:s|ed)?|back(?:ed)? ?out)\b"
)

_NAMED = re.compile(r"(?i)\breverts? (?:the )?(?:commit\s+)?([0-9a-f]{7,64})\b")
_BOILERPLATE = re.compile(
    r"(?im)this (?:partially )?reverts? (?:commits?\s+)?[0-9a-f]{7,64}(?:,\s+reversing\s+changes made to \w+)?\.?"
    r"|^\s*(?:[\w-]+-(?:by|url|id|on)|refs?|cc):.*|^\W*revert \".*|^\s*#?\s*conflicts:(?:\n.+)*|^[-\s*]+$"
    r"|\(cherry picked from.*|<!--(?s:.*?)(?:-->|\Z)|^\s*[-*] \[[ x]\].*(?:\n +\w.*)*|^#+ .*"
    r"|^\* .*"  # How a squash lists its commits.
)
_HARM = re.compile(
    r"(?i)\b(?:br[eo]a?k\w*|regress\w*|caus\w+|crash\w*|leak\w*|deadlock\w*|hangs?|rac[ey]|slow\w*|fail\w*|because"
    r"|incompatib\w+|unsound|corrupt\w*|panic\w*|bugs?|wrong|incorrect\w*|(?:does|did) ?n[o']t work)\b"
)
_PASSING = re.compile(
    r"(?i)\b(?:accident\w*|by mistake|for now|temporar\w+|no longer|(?:not|un) ?(?:needed|necessary)|wrong branch"
    r"|already|will follow|realiz\w+|re-?(?:land|appl|introduc)\w*|(?:next|minor|major|patch) (?:release|version))\b"
)
_CHORE = re.compile(
    r"(?i)\b(?:typos?|docs?|docstrings?|comments?|lint\w*|formatting|style|whitespace|bump\w*|changelog|chore"
    r"|tests?|ci|wip|renam\w+|release:|warnings?|types?:)(?!\w)"
)
_MOST_SPOTS = 4


def mine(ground: Ground) -> Iterator[Suggestion]:
    commits = ground.log.commits
    by_id = {commit.id[:7]: commit for commit in commits}
    later: set[str] = set()
    for commit in commits:
        named = _NAMED.search(commit.body) or _NAMED.search(commit.subject)
        if _REVERT.match(commit.subject) and not {commit.id[:7], _plain(_quoted(commit))} & later:
            original = by_id.get(named[1][:7]) if named else None
            again = _REVERT.match(original.subject if original else commit.subject.partition('"')[2])
            if not again and (spots := _spots(ground, commit)):
                yield _suggestion(ground, commit, original, spots)
        later |= {_plain(commit.subject), named[1][:7] if named else "-"}


def _spots(ground: Ground, revert: Commit) -> tuple[Spot, ...]:
    """Where the undone change would lie today. Nowhere, if its code is gone or the change has come back."""
    sizes: Counter[Spot] = Counter()
    undone = back = 0
    for path, blobs in revert.edits.items():
        hunks = ground.log.hunks(blobs) if path in ground.product else []
        removed = {line for hunk in hunks for line in hunk.removed if len(line) > LONG_LINE}
        removed -= {line for hunk in hunks for line in hunk.added + hunk.around}
        undone, back = undone + len(removed), back + len(ground.surviving(path, list(removed)) if removed else ())
        for hunk in hunks:
            if spot := ground.spot_of(path, hunk):
                sizes[spot] += len(hunk.removed) + len(hunk.added)
    ranked = [spot for spot, _ in sizes.most_common()]
    return () if 2 * back > undone else tuple([spot for spot in ranked if spot.symbol] or ranked)[:_MOST_SPOTS]


def _suggestion(ground: Ground, revert: Commit, original: Commit | None, spots: tuple[Spot, ...]) -> Suggestion:
    tried = _quoted(revert) or (original.subject if original else "")
    reason = " ".join(_BOILERPLATE.sub("", revert.body).split()).lstrip(",.; ")
    prose = re.sub(r"https?://\S+|\b[0-9a-f]{7,}\b|(?i:clos|fix|reopen|revert)\w*:? #\d+", "", reason)
    score = 0.32 + 0.12 * (len(prose.split()) >= 8) + 0.33 * bool(_HARM.search(prose)) + 0.2 * ground.freshness(revert)
    score *= 0.5 if _CHORE.search(tried or revert.subject) or _PASSING.search(f"{revert.subject} {prose}") else 1
    score *= 1 if spots[0].symbol else 0.7 + 0.3 * ground.freshness(revert)
    score *= 1 if tried or _HARM.search(prose) else 0.8  # People also say "revert" of any change of mind.
    evidence = [f"Tried in {original.cited()}"] if original else []
    evidence += [f"Reverted in {revert.cited()}", f"The reason given: {reason}" if reason else "No reason was given."]
    fields = {"kind": "lesson", "choice": f"This was undone. {reason}".strip(), "rejected": tried}
    title = f"Tried and reverted: {tried}" if tried else revert.subject
    return Suggestion(
        "revert", score, title, evidence, fields, spots, f"{_plain(tried or revert.subject)} {_plain(prose)[:80]}"
    )


def _quoted(revert: Commit) -> str:
    found = re.search(r'"(.+)"', revert.subject)
    return found[1] if found else ""


def _plain(subject: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"\(#\d+\)", "", subject).lower())) or "?" * bool(subject)
