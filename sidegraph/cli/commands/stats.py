import click

from sidegraph.cli.common import Command, opened, report
from sidegraph.model import clock
from sidegraph.model.records import Json
from sidegraph.model.text import count, inline
from sidegraph.stats import Review, Warnings, measure

_LISTED = 5
_ACCEPTORS = {"policy": "accepted by a policy", "reviewed": "an agent's, reviewed", "direct": "written by a person"}


@click.command("stats", cls=Command)
def command() -> None:
    """Show whether the memory is being used, and how review is going."""
    with opened() as index:
        figures = measure(index)
    report(figures, _text(figures))


def _text(figures: Json) -> str:
    sections = [
        [f"Problem: {problem}" for problem in figures["problems"]],
        _delivery_lines(figures),
        _record_lines(figures),
        _warning_lines(figures["warnings"]),
        _review_lines(figures["review"]),
        _replaced_lines(figures["replaced"]),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _delivery_lines(figures: Json) -> list[str]:
    off = [] if figures["counting"] else ["Counting is off here: SIDEGRAPH_TELEMETRY says so."]
    if not figures["answers"]:
        return off or ["Nothing has been delivered in this work tree yet. Hooks, MCP tools, `why` and `search` count."]
    total = f"{count(figures['answers'], 'answer')}, {count(figures['characters'], 'character')}"
    ways = [
        f"  {way['via']:<20}{way['answers']:>7,}{way['characters']:>13,}{way['characters'] // way['answers']:>9,}"
        for way in figures["by_way"]
    ]
    return [
        *off,
        f"Delivered in this work tree since {figures['since']}: {total}.",
        f"  {'through':<20}{'answers':>7}{'characters':>13}{'each':>9}",
        *ways,
        f"Edits held back until the agent had read a record: {figures['guarded_edits']:,}.",
    ]


def _record_lines(figures: Json) -> list[str]:
    if not figures["answers"]:
        return []
    shown, never = figures["shown"][:_LISTED], figures["never_shown"]
    lines = ["Shown most often:"] if shown else []
    lines += [f"  {each['times']:>5,}×  {each['id'][:8]}  {inline(each['title'], 90)}" for each in shown]
    lines.append(f"Never shown: {len(never):,} of {count(figures['in_force'], 'record')} in force.")
    lines += [f"  {'':>6}  {each['id'][:8]}  {inline(each['title'], 90)}" for each in never[:_LISTED]]
    if more := len(never[_LISTED:]):
        lines.append(f"  {'':>6}  and {more:,} more; --json lists them all")
    return lines


def _warning_lines(warnings: list[Warnings]) -> list[str]:
    if not warnings:
        return []
    heeded, overridden = sum(each["heeded"] for each in warnings), sum(each["overridden"] for each in warnings)
    return [
        f"Calls that a trigger held back: {heeded:,} heeded, {overridden:,} overridden.",
        f"  {'heeded':>6}{'overridden':>12}",
        *(
            f"  {each['heeded']:>6,}{each['overridden']:>12,}  {each['id'][:8]}  {inline(each['title'], 80)}"
            for each in warnings[:_LISTED]
        ),
    ]


def _review_lines(review: Review) -> list[str]:
    verdicts = f"{review['accepted']:,} accepted, {review['dropped']:,} dropped"
    lines = [f"Agents' drafts that a person has ruled on: {verdicts}."]
    median, longest = review["median_seconds"], review["longest_seconds"]
    if median is not None and longest is not None:
        lines.append(f"Time to ratify: median {_span(median)}, longest {_span(longest)}.")
    oldest = review["oldest_waiting_seconds"]
    age = "" if oldest is None else f", the oldest for {_span(oldest)}"
    return [*lines, f"Awaiting review: {count(review['waiting'], 'draft')}{age}."]


def _replaced_lines(replaced: dict[str, dict[str, int]]) -> list[str]:
    lines = [
        f"  {_ACCEPTORS[group]:<22}{tally['replaced']:>5,} of {tally['accepted']:,} "
        f"({tally['replaced'] / tally['accepted']:.0%})"
        for group, tally in replaced.items()
        if tally["accepted"]
    ]
    return ["Later superseded or retired:", *lines] if lines else []


def _span(seconds: int) -> str:
    for unit, size in (("day", clock.DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return count(round(seconds / size), unit)
    return count(seconds, "second")
