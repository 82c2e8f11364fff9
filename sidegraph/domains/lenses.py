"""Figures to lay over the map. Tests and vendored code count in none of them."""

import re
from collections import Counter

from sidegraph.domains.membership import Membership
from sidegraph.index.commits import BULK, Commit
from sidegraph.index.reader import Index
from sidegraph.model.clock import DAY
from sidegraph.model.records import Json
from sidegraph.model.text import count, inline
from sidegraph.recall.overview import anchored

_FEWEST_COMMITS = 3

COUNTS = {
    "coupling": "Distinct files outside the domain that import it (callers) and that it imports (callees). "
    "Instability is callees / (callers + callees).",
    "debt": "Comments that say TODO, FIXME, HACK or XXX, per 1,000 lines.",
    "churn": f"Commits of at most {BULK} files that edited the domain in the year before the newest commit.",
    "uncovered": f"Files among the busiest quarter by churn, with {_FEWEST_COMMITS} commits or more, and no accepted "
    "record that is anchored in them or covers them.",
}

_DEBT = re.compile(r"\b(?:TODO|FIXME|HACK|XXX)\b|^(?i:todo|fixme|hack):")


def measure(membership: Membership, commits: list[Commit]) -> dict[str, dict[str, object]]:
    """Return the figures by slug, and then by lens."""
    since = commits[0].seconds - 365 * DAY if commits else 0
    recent = [commit.edits.keys() for commit in commits if commit.seconds >= since and commit.size <= BULK]
    debts = Counter(path for path, marker in membership.graph.markers() if _DEBT.search(marker.text))
    churn = Counter(path for edits in recent for path in edits if path in membership.product)
    uncovered = _busy_without_record(membership.index, churn)
    found: dict[str, dict[str, object]] = {}
    for slug, files in membership.files.items():
        markers = sum(debts[path] for path in files)
        found[slug] = {
            "coupling": _coupling(membership, files),
            "debt": {"markers": markers, "per_1000_lines": round(1000 * markers / (membership.lines(slug) or 1), 1)},
            "churn": {"commits": sum(not files.isdisjoint(edits) for edits in recent)},
            "uncovered": {"files": [{"path": path, "commits": number} for path, number in uncovered if path in files]},
        }
    return found


def describe(lens: str, figures: Json) -> str:
    own = figures[lens]
    if lens == "coupling":
        instability = "" if own["instability"] is None else f", instability {own['instability']:.2f}"
        return f"{count(own['callers'], 'caller')}, {count(own['callees'], 'callee')}{instability}"
    if lens == "debt":
        return f"{count(own['markers'], 'debt marker')}, {own['per_1000_lines']} per 1,000 lines"
    if lens == "churn":
        return f"{count(own['commits'], 'commit')} in a year"
    busiest = ", ".join(f"{inline(file['path'], 100)} ({file['commits']})" for file in own["files"][:3])
    return f"{count(len(own['files']), 'busy file')} with no record" + (f": {busiest}" if busiest else "")


def _coupling(membership: Membership, files: set[str]) -> dict[str, float | None]:
    callers = {path for path, to in membership.links if to in files and path not in files}
    callees = {to for path, to in membership.links if path in files and to not in files}
    both = len(callers) + len(callees)
    instability = round(len(callees) / both, 2) if both else None
    return {"callers": len(callers), "callees": len(callees), "instability": instability}


def _busy_without_record(index: Index, churn: Counter[str]) -> list[tuple[str, int]]:
    ranked = sorted(churn.items(), key=lambda item: (-item[1], item[0]))
    bar = max(_FEWEST_COMMITS, ranked[len(ranked) // 4][1] if ranked else 0)
    busy, covered = [path for path, number in ranked if number >= bar], set(anchored(index))
    for kind in index.anchors.kinds_in_use():
        for anchor, files in kind.covered(index, busy):
            if anchor.status == "accepted" and anchor.record_kind != "domain":
                covered.update(files)
    return [(path, churn[path]) for path in busy if path not in covered]
