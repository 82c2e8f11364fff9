"""What changed under a record, cut to what a person can read at a glance, with the commits that changed it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import anchor_label
from sidegraph.model.anchor import ResolvedAnchor
from sidegraph.model.fields import texts_of
from sidegraph.model.records import Record
from sidegraph.model.text import count, inline, listing
from sidegraph.recall import excerpts, render

_MOST_ANCHORS = 4
_MOST_LINES = 48  # Of all of a record's diffs together.
_MOST_COLUMNS = 200
_MOST_COMMITS = 4


class Shortened(NamedTuple):
    text: str
    left_out: int
    """How many lines of the diff it lacks."""


def describe(index: Index, record: Record, for_the_rest: str) -> list[str]:
    """Return the diff and the commits of the drifted anchors of a record from `show`, and what removed the lost."""
    drifted = [anchor for anchor in record["anchors"] if anchor["state"] == "drifted"]
    shown, words = drifted[:_MOST_ANCHORS], _words(" ".join(texts_of(record).values()))
    lines = []
    for anchor in shown:
        if anchor["changes"]:
            diff = shortened(anchor["changes"], words, _MOST_LINES // len(shown))
            lines += [f"  Changes in {render.place(anchor)}:", listing(diff.text)]
            if diff.left_out:
                lines.append(f"  Left out: {count(diff.left_out, 'line')} of this diff. {for_the_rest}")
        else:
            lines.append(f"  No diff for {inline(anchor_label(anchor), 200)}: it is not text, or not in this clone.")
        lines += _commit_lines(index, anchor)
    if rest := len(drifted) - len(shown):
        lines.append(f"  Left out: {count(rest, 'more drifted place')}. {for_the_rest}")
    for anchor in [anchor for anchor in record["anchors"] if anchor["state"] == "lost"][:_MOST_ANCHORS]:
        lines += _commit_lines(index, anchor)
    return lines


def shortened(diff: str, words: set[str], most: int) -> Shortened:
    """Return at most so many lines of a diff, from the hunks whose changes share the most with a record's words."""
    head, *hunks = (part.removesuffix("\n").split("\n") for part in re.split(r"(?m)^(?=@@ )", diff))
    changed = [_words(" ".join(line for line in hunk if line[:1] in "+-")) & words for hunk in hunks]
    rarity = {word: 1 / sum(word in each for each in changed) for word in set().union(*changed)}
    kept: dict[int, list[str]] = {}
    room, is_too_long = most, sum(map(len, hunks)) > most
    for at in sorted(range(len(hunks)), key=lambda at: -sum(sorted(rarity[word] for word in changed[at]))):
        is_beside_the_point = is_too_long and rarity and not changed[at]
        if not kept or (len(hunks[at]) <= room and not is_beside_the_point):
            kept[at] = _cut(hunks[at], words, room)
            room -= len(kept[at])
    lines = [*head, *(line for at in sorted(kept) for line in kept[at])]
    text = "\n".join(line if len(line) <= _MOST_COLUMNS else f"{line[:_MOST_COLUMNS]}…" for line in lines)
    return Shortened(text, sum(map(len, hunks)) - sum(line != "…" for hunk in kept.values() for line in hunk))


def _cut(hunk: list[str], words: set[str], room: int) -> list[str]:
    """Return a hunk in so many lines. A long one starts just above the change that has most of the words."""
    if len(hunk) <= room:
        return hunk
    best = max(range(1, len(hunk)), key=lambda at: (hunk[at][:1] in "+-", len(_words(hunk[at]) & words)))
    start = max(1, min(best - 3, len(hunk) - room + 2))
    opening = hunk[:1] if start == 1 else [hunk[0], "…"]
    return opening + hunk[start : start + room - len(opening)]


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|[0-9]+|[^\W\x00-\x7f]{2,}", text)}


def _commit_lines(index: Index, anchor: ResolvedAnchor) -> Iterator[str]:
    from sidegraph.anchors.difference import authorship, removal

    stored = index.anchors.stored(anchor)
    if anchor["state"] == "lost":
        label = f"{inline(anchor_label(anchor), 200)} was removed by"
        found = removal(index.tree, stored.anchors[0], anchor, index.cache)
    else:
        label, lines_in = "Changed by", kind_of(stored.baselines[0]["kind"]).lines_in
        found = authorship(index.tree, stored.baselines[0], anchor, index.cache, lines_in, _MOST_COMMITS + 1)
    if found.is_uncommitted:
        yield f"  {label}: edits that are not committed"
    for commit in found.commits[:_MOST_COMMITS]:
        subject = excerpts.mask(index)(commit.subject.encode(errors="replace")).decode()
        yield f"  {label}: {commit.id[:10]} {commit.date} {inline(commit.author, 40)}: {inline(subject, 120)}"
    if found.commits[_MOST_COMMITS:]:
        yield "  Changed by: earlier commits too"
