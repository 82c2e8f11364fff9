"""What a branch does to the memory, as Markdown from which a reviewer can approve it."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from sidegraph.check.links import Links
from sidegraph.check.word_diff import word_diff
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import warnings
from sidegraph.model.anchor import LIVE, ResolvedAnchor
from sidegraph.model.events import Event
from sidegraph.model.fields import FIELDS, texts_of
from sidegraph.model.markdown import code, plain
from sidegraph.model.records import Record
from sidegraph.model.state import is_closed_document
from sidegraph.model.text import count
from sidegraph.recall import branch, prose, render
from sidegraph.rules import proof, vetting
from sidegraph.rules.registry import is_mandatory, rule_of
from sidegraph.rules.result import Result
from sidegraph.store.redact import redact
from sidegraph.writes.review import refusal

_REPLAY_SECONDS = 15
_MOST_IN_FULL = 150  # More would not fit a comment, and each may take a search of the code.
_NOUNS = {"adr": "decision"}
_DEEDS = {
    "accept": "Accepts",
    "reject": "Drops",
    "retire": "Retires",
    "confirm": "Confirms, for today's code,",
    "reanchor": "Changes the anchors of",
    "freeze": "Changes the tolerated violations of",
    "lock": "Locks",
    "unlock": "Unlocks",
    "undo": "Takes back an earlier action on",
    "purge": "Erases the text of",
}


class Entry(NamedTuple):
    """One item of a report, in two lengths."""

    full: str
    brief: str = ""


class Memory(NamedTuple):
    summary: str = ""
    records: tuple[Entry, ...] = ()
    others: tuple[Entry, ...] = ()
    """Changes of settings, and verdicts on records that are not among `records`."""
    ids: frozenset[str] = frozenset()
    """The records that it shows as new."""
    replaced: frozenset[str] = frozenset()


def since(index: Index, start: str, links: Links) -> Memory:
    """Describe what was added since the commit `start`. The index must be public."""
    added = branch.since(index, start)
    new = {record["id"]: record for record in added.records}
    shown = [each for each in added.records if each["status"] != "rejected" and not new.keys() & each["superseded_by"]]
    earlier = {record["id"]: _predecessors(index, record, new) for record in shown}
    shown.sort(key=lambda each: (not earlier[each["id"]], not (each.get("rule") or each.get("when"))))
    until = time.monotonic() + _REPLAY_SECONDS
    ruling = (record for record in shown if record.get("rule") and record["status"] == "proposed")
    results = {record["id"]: vetting.today(index, record, added.drafts) for record in ruling}
    entries: list[Entry] = []
    for record in shown:
        full = brief = f"- {named(record)}, {_standing(record)}"
        if len(entries) < _MOST_IN_FULL:
            lines = [*_in_words(index, record, earlier[record["id"]], links)]
            lines += _effects(index, record, results.get(record["id"]), until)
            cautions = filter(None, _warnings(index, record, earlier[record["id"]]))
            full = "\n".join([*lines, *(f"- **Warning:** {plain(redact(each))}" for each in cautions)])
        entries.append(Entry(full, brief))
    settings = [
        f"- **Sets** {code(name)} to {code(redact(now))}. It was {code(redact(old))}."
        for name, old, now in added.settings
    ]
    updates = [
        f"- Updates the decisions that are included from {code(folder)}. Review that change too."
        for folder in index.config["include"]
        if index.workspace.git.fields("diff", "--name-only", "-z", start, "--", folder)
    ]
    verdicts = updates + [line for event in added.events for line in _verdicts(index, event, new, links)]
    replaced = frozenset(old["id"] for found in earlier.values() for old in found)
    summary = _summary(index, shown, len(replaced), len(verdicts), len(settings))
    if failing := sum(map(_would_block, results.values())):
        rules = count(failing, "drafted rule")
        summary += f"\n\n**Today's code breaks {rules}, which will fail the check once accepted.**"
    return Memory(summary, tuple(entries), tuple(map(Entry, settings + verdicts)), frozenset(new), replaced)


def named(record: Record) -> str:
    source = f", from {code(record['included_from'])}" if "included_from" in record else ""
    return f"**{plain(record['title'], 200)}** ({_noun(record)} `{record['id'][:8]}`{source})"


def places(record: Record, links: Links, most: int | None = None) -> str:
    """Return a record's anchors in words, each with a link to its code."""
    found = [_place(anchor, links) + prose.caveat(anchor) for anchor in record["anchors"][:most]]
    left = len(record["anchors"]) - len(found)
    return "; ".join([*found, f"and {left:,} more"] if left else found)


def _place(anchor: ResolvedAnchor, links: Links) -> str:
    words = plain(prose.place(anchor))
    if anchor["state"] in LIVE and kind_of(anchor["kind"]).is_path:
        return links.to(words, anchor["path"], anchor["line"], anchor["end_line"])
    return words


def _noun(record: Record) -> str:
    return _NOUNS.get(record["kind"], record["kind"])


def _summary(index: Index, shown: list[Record], replaced: int, verdicts: int, settings: int) -> str:
    drafts = sum(record["status"] == "proposed" for record in shown)
    deeds = [
        (drafts, "proposes {}", "draft"),
        (len(shown) - drafts, "adds {} with a verdict already given", "record"),
        (replaced, "replaces {}", "earlier record"),
        (verdicts, "makes {}", "other change"),
        (settings, "changes {}", "setting"),
    ]
    if not (parts := [words.format(count(number, noun)) for number, words, noun in deeds if number]):
        return ""
    summary = f"This branch {', '.join(parts[:-1])}{' and ' if parts[1:] else ''}{parts[-1]}."
    if not drafts:
        return summary
    if _merging_accepts(index):
        return f"{summary} **Merging it into the trunk accepts the drafts**, so this is their review."
    return f"{summary} Merging does not accept a draft: a person does, with `sidegraph ratify`."


def _merging_accepts(index: Index) -> bool:
    """Tell whether the trunk has the policy `merged`, and keeps it after this branch."""
    return index.merging_accepts and index.config["ratify_policy"] == "merged"


def _predecessors(index: Index, record: Record, new: dict[str, Record]) -> list[Record]:
    """Return the records from before the branch that a record replaces, also through versions on the branch."""
    found = index.records.get_many(record["supersedes"])
    for old in found:
        if old["id"] in new:
            found += [each for each in index.records.get_many(old["supersedes"]) if each not in found]
    return [old for old in found if old["id"] not in new]


def _standing(record: Record) -> str:
    author = f"written by {render.actor(record['author'])}" if record["author"] else "purged"
    if record["origin"]:
        author = f"imported from {code(render.source(record['origin']))}"
    if record["status"] == "accepted" and record["accepted_by"]:
        return plain(f"{author}, already accepted by {render.actor(record['accepted_by'])}")
    return plain(f"a draft {author}" if record["status"] == "proposed" else f"{author}, {record['status']}")


def _in_words(index: Index, record: Record, earlier: list[Record], links: Links) -> Iterator[str]:
    noun = _noun(record)
    yield f"\n##### {'Changed' if earlier else 'New'} {noun}: {plain(record['title'], 200)}\n"
    replaces = f" It replaces {' and '.join(map(named, earlier))}." if earlier else ""
    yield f"`{record['id'][:8]}`, {_standing(record)}.{replaces}\n"
    now = _fields(record)
    then = _fields(earlier[0]) if earlier else now
    for name in {**now, **then}:
        old, new = then.get(name, ""), now.get(name, "")
        if name not in ("Title", "Statement") or old != new or len(new) > 200:
            yield f"- **{name}:** {plain(new) if old == new else word_diff(old, new)}"
    if where := places(record, links) or ("the whole repository" if record["repo_wide"] else ""):
        yield f"- **On:** {where}"
    kept = set(map(prose.place, record["anchors"]))
    if left := [words for old in earlier for each in old["anchors"] if (words := prose.place(each)) not in kept]:
        yield f"- **No longer on:** {plain('; '.join(dict.fromkeys(left)))}"
    for supported in index.records.get_many(record.get("supports", ())):
        yield f"- **Evidence for:** {named(supported)}"


def _fields(record: Record) -> dict[str, str]:
    """Return all that a record says, by label."""
    texts = texts_of(record)
    found = {field.label: texts.get(field.name, "") for field in FIELDS}
    found["Rule"] = prose.rule(record)
    found["When"] = ", or ".join(f"an agent {moment}" for moment in prose.moments(record))
    found["Parent"] = record.get("parent") or ""
    found["Paths"] = ", ".join(map(code, record.get("paths", ())))
    found["Tags"] = ", ".join(record["tags"])
    return {name: text for name, text in found.items() if text}


def _would_block(result: Result) -> bool:
    return result.verdict in ("violated", "missing") and is_mandatory(rule_of(result.record))


def _effects(index: Index, record: Record, result: Result | None, until: float) -> Iterator[str]:
    """Yield what a record's rule and triggers say about today's code, and where they would have spoken."""
    if result:
        outcome = " **Once accepted, it fails the check.**" if _would_block(result) else ""
        yield f"- **Today the rule {'holds' if result.verdict == 'holds' else f'is {result.verdict}'}.**{outcome}"
        yield from (f"  - {plain(line)}" for line in result.details() if result.verdict != "holds")
    for line in proof.proof(index, record, until):
        is_example = not line.endswith(".")  # It is a place, under the sentence that counts them.
        yield f"{'  ' if is_example else ''}- {plain(line)}"


def _warnings(index: Index, record: Record, earlier: list[Record]) -> Iterator[str]:
    yield from warnings(index, record)
    if record["status"] == "proposed":
        yield refusal(index, record)
        if _merging_accepts(index) and (is_closed_document(record) or any(old["locked"] for old in earlier)):
            yield "Merging does not accept this one, as it replaces a locked decision or its document is not in force."
    if not record.get("rule"):
        yield from (f"It has no rule, so it ends the rule of {old['id'][:8]}." for old in earlier if old.get("rule"))


def _verdicts(index: Index, event: Event, new: dict[str, Record], links: Links) -> Iterator[str]:
    reason = f" Reason: {plain(redact(event['reason']), 600)}" if event.get("reason") else ""
    for record in index.records.get_many(event["records"]):
        deed = _DEEDS.get(event["verb"]) or f"Records {code(event['verb'])} for"
        if event["verb"] == "retire" and "included_from" in record:
            deed = "Opts out of"
        if record["id"] in new and event["verb"] in ("accept", "reject", "reanchor", "confirm"):
            continue
        headline = f"- {deed} {named(record)}, by {plain(render.actor(event['by']))}.{reason}"
        yield "\n  - ".join([headline, *_subject(record, event, links)])


def _subject(record: Record, event: Event, links: Links) -> Iterator[str]:
    """Yield as much of a record as a verdict on it needs."""
    if event["verb"] in ("accept", "retire", "undo", "confirm"):
        shown = ("Choice", "Summary", "Rule", "When")
        yield from (f"{name}: {plain(text, 1000)}" for name, text in _fields(record).items() if name in shown)
    if event["verb"] == "undo":
        yield f"It is now {record['status']}."
    if where := places(record, links, 5):
        yield f"On: {where}"
