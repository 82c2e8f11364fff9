"""Records as text. Every line starts with our own words, so a record's text cannot pose as anything else."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from sidegraph.index.targets import anchor_label, candidate_label, recorded_label
from sidegraph.model.anchor import ResolvedAnchor, has_moved
from sidegraph.model.fields import FIELDS, texts_of
from sidegraph.model.text import inline, quoted

if TYPE_CHECKING:
    from sidegraph.model.records import Actor, Evidence, Origin, Record
    from sidegraph.model.rules import Rule
    from sidegraph.model.triggers import Trigger

Style = Callable[["Record"], str]

_LABELS = {field.name: field.label for field in FIELDS if field.summary} | {"reason": "Verdict's reason"}
_SHORT = {field.name: field.short for field in FIELDS if field.short}
_SUMMARY = {field.name: field.summary for field in FIELDS if field.summary} | {"reason": 200}
_NOT_ON_THIS_CODE = {
    "words": "not on this code: it only matches the task's words",
    "history": "not on this code: it replaced a record that was",
    "call": "on a caller or callee",
    "import": "on a neighbouring file",
}
_STATES = {
    "drifted": "the code has changed since",
    "unchecked": "its file has changed, and cannot be compared here",
    "ambiguous": "several places match",
    "lost": "the code is gone",
}


def headline(record: Record) -> str:
    title = inline(record["title"], 300 if record["kind"] == "fact" else 160)
    return f"- {record['kind']} {record['id'][:8]} {_tags(record)}: {title}"


def line(record: Record) -> str:
    """Return one line, for a list or a tight budget."""
    return headline(record) + "".join(f" @ {place(anchor)}" for anchor in record["anchors"][:1])


def short(record: Record) -> str:
    """Return a few lines, for a hook."""
    return _block(record, _SHORT, 2)


def summary(record: Record) -> str:
    """Return what `why` and `search` give."""
    return _block(record, _SUMMARY, 4)


def whole(record: Record) -> str:
    """Return every word of a record."""
    author = actor(record["author"]) if record["author"] else "unknown"
    lines = [headline(record), f"  Id {record['id']}, written {record['date']} by {author}"]
    if len(record["title"]) > 160:
        lines += ["  Title:", quoted(record["title"])]
    lines += [f"  {_LABELS[field]}:\n{quoted(text)}" for field, text in _texts(record, _LABELS).items()]
    if rule := record.get("rule"):
        lines.append(f"  Rule: {_rule(rule)}")
    lines += [f"  When: an agent {inline(_moment(trigger))}" for trigger in record.get("when", ())]
    lists = {
        "Slug": [record.get("slug", "")],
        "Parent": [record.get("parent") or ""],
        "Paths": record.get("paths", []),
        "Tags": record["tags"],
        "Supports": record.get("supports", []),
        "Supersedes": record["supersedes"],
        "Imported from": [source(record["origin"])] if record["origin"] else [],
    }
    lines += [f"  {name}: {inline(', '.join(items))}" for name, items in lists.items() if any(items)]
    return "\n".join(lines + _surroundings(record, None))


def source(origin: Origin) -> str:
    """Return the file that a record was imported from, with the line of an instruction."""
    return f"{origin['path']}:{origin['line']}" if "line" in origin else origin["path"]


def is_uncut(record: Record, block: str) -> bool:
    """Tell whether a record's block has every word of what it says to do and not to do."""
    words = inline(block.replace("\n  │ ", " "))
    choice = "" if _title_says_choice(record) else record.get("choice", "")
    return all(inline(text) in words for text in (record["title"], choice, record.get("rejected", "")))


def place(anchor: ResolvedAnchor) -> str:
    text = inline(anchor_label(anchor), 200)
    notes = [f"line {anchor['line']}"] if anchor["line"] else []
    if anchor["kind"] == "lines":  # Its label has the lines.
        notes = [f"in {inline(anchor['symbol'], 120)}"] if anchor["symbol"] else []
    if anchor.get("guessed"):
        notes.append(f"drifted: only a guess, since {inline(recorded_label(anchor), 200)} is gone and this is like it")
    elif anchor["state"] != "current":
        meaning = "the code was split, and this is one part" if anchor.get("split") else _STATES[anchor["state"]]
        notes.append(f"{anchor['state']}: {meaning}")
        if anchor["state"] == "drifted" and has_moved(anchor):
            notes.append(f"was {inline(recorded_label(anchor), 200)}")
    notes += [f"maybe {inline(candidate_label(other), 120)}" for other in anchor["candidates"][:3]]
    if anchor.get("by_agent"):
        notes.append("anchored by an agent")
    return f"{text} ({'; '.join(notes)})" if notes else text


def actor(who: Actor) -> str:
    name = inline(who["name"], 40)
    return name if who["kind"] == "person" and name else f"{who['kind']} {name}".strip()


def _tags(record: Record) -> str:
    tags: list[str] = ["unratified" if record["status"] == "proposed" else record["status"]]
    if record["status"] == "accepted" and record["accepted_by"]:
        who = record["accepted_by"]
        tags = [f"accepted by {actor(who) if who['kind'] in ('person', 'policy', 'merge') else who['kind']}"]
    if record["forked"]:
        tags.append("fork: a rival successor is accepted too")
    if record["locked"]:
        tags.append("locked")
    if record["scope"] != "project":
        tags.append(f"{record['scope']} note")
    if "included_from" in record:
        tags.append(f"from {inline(record['included_from'], 80)}")
    if "project" in record:
        tags.append(f"from {inline(record['project'], 40)}")
    if remark := _NOT_ON_THIS_CODE.get(record.get("through", "")):
        tags.append(remark)
    return " ".join(f"[{tag.replace(']', ')')}]" for tag in tags)


def _texts(record: Record, wanted: Mapping[str, object]) -> dict[str, str]:
    texts = texts_of(record) | {"reason": record["reason"]}
    return {field: texts[field] for field in wanted if texts.get(field)}


def _title_says_choice(record: Record) -> bool:
    """Tell whether the headline has all of the choice, as it does for an instruction of one sentence."""
    return inline(record.get("choice", "")).replace("**", "").rstrip(".") == inline(record["title"], 160).rstrip(".")


def _block(record: Record, limits: dict[str, int], most: int) -> str:
    lines, texts = [headline(record)], _texts(record, limits)
    if _title_says_choice(record):
        texts.pop("choice", None)
    lines += [f"  {_LABELS[field]}: {inline(text, limits[field])}" for field, text in texts.items()]
    if rule := record.get("rule"):
        lines.append(f"  Rule: {inline(_rule(rule), 300)}")
    if when := record.get("when"):
        lines.append(f"  When: an agent {inline(', or '.join(map(_moment, when)), 300)}")
    if found := record.get("violations"):
        more = f" and {len(found) - 1} more" if len(found) > 1 else ""
        first = found[0]
        state = "Tolerated, but not to be copied" if first["frozen"] else "Violated here"
        what = f"{first['path']}:{first['line']} {first.get('why') or 'imports ' + first['to']}"
        lines.append(f"  {state}: {inline(what, 300)}{more}")
    return "\n".join(lines + _surroundings(record, most))


def _surroundings(record: Record, most: int | None) -> list[str]:
    verb = "Would replace" if record["status"] == "proposed" else "Tried, then replaced by this"
    groups = (
        [f"  At: {place(anchor)}" for anchor in record["anchors"]],
        [_evidence(fact, most and 240) for fact in record["evidence"]],
        [f"  {verb}: {inline(old['title'], 120)} ({old['id'][:8]})" for old in record["replaces"]],
        [f"  Replaced by: {successor[:8]}" for successor in record["superseded_by"]],
    )
    lines = []
    for group in groups:
        lines += group[:most]
        if most and len(group) > most:
            lines[-1] += f" and {len(group) - most} more"
    return lines


def _evidence(fact: Evidence, limit: int | None) -> str:
    tags = " [unratified]" if fact["status"] == "proposed" else ""
    if fact["scope"] != "project":
        tags += f" [{fact['scope']} note]"
    source = f" (source: {inline(fact['source'], limit)})" if fact["source"] else ""
    return f"  Evidence {fact['id'][:8]}{tags}: {inline(fact['statement'], limit)}{source}"


def _moment(trigger: Trigger) -> str:
    from sidegraph.triggers.registry import load

    return load(trigger).claim()


def _rule(rule: Rule) -> str:
    from sidegraph.rules.registry import describe

    return describe(rule)
