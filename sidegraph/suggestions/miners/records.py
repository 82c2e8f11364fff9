"""Live records that say the same, and drafts that propose what an accepted decision rejected."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import cast

from sidegraph.model.records import Draft, Record, is_instruction
from sidegraph.model.terms import DECISIONS, Kind
from sidegraph.suggestions.miners.context import Repository
from sidegraph.suggestions.suggestion import Suggestion
from sidegraph.writes import rewording
from sidegraph.writes.similar import claim, likeness, stems

_ALIKE = 0.6
_SAME = 0.9
_COVERED = 0.75
_MOST_RIVALS = 20
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|avoid|without|instead of|rather than)\b|n't\b")


def mine(repo: Repository) -> Iterator[Suggestion]:
    kinds: list[Kind] = [*DECISIONS, "fact"]
    live = repo.index.records.find(statuses=["accepted", "proposed"], kinds=kinds, scopes=["project"])[::-1]
    claims = [claim(record) for record in live]
    yield from _duplicates(live, claims)
    yield from _conflicts(live, claims)


def _duplicates(live: list[Record], claims: list[set[str]]) -> Iterator[Suggestion]:
    """Yield near copies. Two sets that are alike share one of their few rarest words, so only those are looked up."""
    frequency = Counter(word for words in claims for word in words)
    holders: dict[str, list[int]] = defaultdict(list)
    for at, words in enumerate(claims):
        rarest = sorted(words, key=lambda word: (frequency[word], word))[: int(len(words) * (1 - _ALIKE)) + 1]
        rivals = sorted({other for word in rarest for other in holders[word][-_MOST_RIVALS:]})
        for other in rivals:
            old, new, share = live[other], live[at], likeness(words, claims[other])
            if share >= _ALIKE and (share >= _SAME or _share_code(old, new)) and _are_rivals(old, new):
                yield _duplicate(old, new, share)
                break
        for word in rarest:
            holders[word].append(at)


def _share_code(old: Record, new: Record) -> bool:
    one, other = ({anchor["path"] for anchor in record["anchors"]} for record in (old, new))
    return one <= other or other <= one


def _are_rivals(old: Record, new: Record) -> bool:
    """Tell whether one record could stand for both, and neither is already meant to replace the other."""
    if is_instruction(old) and is_instruction(new):  # Each follows its own line of a file.
        return False
    if old.get("when") and new.get("when") and old["when"] != new["when"]:
        return False
    related = old["id"] in new["supersedes"] or new["id"] in old["supersedes"]
    return not related and ("choice" in old) == ("choice" in new) and old.get("rule") == new.get("rule")


def _duplicate(old: Record, new: Record, share: float) -> Suggestion:
    evidence = [_cited(old), _cited(new), f"They share {share:.0%} of their words."]
    if _share_code(old, new):
        evidence.append("They apply to some of the same code.")
    first, second = rewording.as_draft(old), rewording.as_draft(new)
    merged = first | {name: value for name, value in second.items() if value}
    everywhere = old["repo_wide"] or new["repo_wide"]
    merged["anchors"] = ["."] if everywhere else list(dict.fromkeys(first["anchors"] + second["anchors"]))
    merged["supersedes"] = [old["id"], new["id"]]
    title = f"Two records say nearly the same: {new['title']}"
    return Suggestion("duplicate", 0.3 + 0.6 * share, title, evidence, cast(Draft, merged), words=_both(old, new))


def _conflicts(live: list[Record], claims: list[set[str]]) -> Iterator[Suggestion]:
    drafts: dict[str, list[int]] = defaultdict(list)
    for at, record in enumerate(live):
        if record["status"] == "proposed" and "choice" in record:
            for word in _proposed(record):
                drafts[word].append(at)
    for decision, chosen in zip(live, claims, strict=True):
        if not drafts or decision["status"] != "accepted":
            continue
        for option in _options(decision):
            words = stems(option) - chosen
            shared = Counter(at for word in words for at in drafts.get(word, ()))
            for at, number in sorted(shared.items()):
                on_topic = bool(claims[at] & chosen) or _share_code(decision, live[at])
                if number >= _COVERED * len(words) and on_topic and decision["id"] not in live[at]["supersedes"]:
                    yield _conflict(decision, live[at], option)


def _proposed(draft: Record) -> set[str]:
    """Return the words of a draft's claim, without those that follow a negation."""
    clauses = re.split(r"[.;:,\n]", f"{draft['title']}.{draft['choice'][:1000]}")
    return stems(" ".join(_NEGATION.split(clause)[0] for clause in clauses))


def _options(decision: Record) -> list[str]:
    """Return what was rejected, each without the reason that follows it."""
    items = re.split(r"\n|; |\. ", decision.get("rejected", "")[:4000])
    names = (re.split(r"[:,(]| [-–—] | (?:because|since|as|which|was|is) ", item.lstrip("-* "))[0] for item in items)
    return [name.strip(" .") for name in names if name.strip(" .")]


def _conflict(decision: Record, draft: Record, option: str) -> Suggestion:
    evidence = [_cited(draft), f"{_cited(decision)} It rejected: {decision['rejected']}"]
    evidence.append("Drop the draft with `sidegraph ratify`, or accept this suggestion to overturn the decision.")
    successor = rewording.as_draft(draft) | {"supersedes": [decision["id"], draft["id"]]}
    title = f"The draft {draft['id'][:8]} proposes what {decision['id'][:8]} rejected: {option}"
    return Suggestion("conflict", 1, title, evidence, cast(Draft, successor), words=_both(decision, draft))


def _cited(record: Record) -> str:
    return f"The {record['status']} {record['kind']} {record['id'][:8]}: {record['title'].rstrip('.')}."


def _both(one: Record, other: Record) -> str:
    return " ".join(sorted([one["id"], other["id"]]))
