"""How text looks to a person. A pipe gets it plain and unwrapped, as an agent does."""

import os
import re
import sys
import time

import click

from sidegraph.recall import layout

_COLOURS = {
    "gotcha": "red",
    "lesson": "yellow",
    "constraint": "magenta",
    "adr": "blue",
    "fact": "cyan",
    "domain": "green",
    "suggestion": "cyan",
}
_WIDEST = 120


def say(text: str) -> None:
    clear_progress()
    if sys.stdout.isatty():
        from shutil import get_terminal_size

        text = laid_out(text, min(get_terminal_size().columns, _WIDEST))
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def laid_out(text: str, width: int) -> str:
    """Return text wrapped and coloured, with a blank line after each record that has several lines."""
    lines: list[str] = []
    previous = ""
    for line in text.split("\n"):
        if previous.startswith("  ") and layout.headline(line):
            lines.append("")
        lines.append(_coloured(_wrapped(line.expandtabs(4), width)))
        previous = line
    return "\n".join(lines)


def clear_progress() -> None:
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", nl=False, err=True)


class Progress:
    """A bar on stderr, in a terminal, and only once the work has taken half a second."""

    def __init__(self) -> None:
        self._next = time.monotonic() + 0.5 if sys.stderr.isatty() else float("inf")

    def __call__(self, label: str, done: int, total: int) -> None:
        if total > 1 and time.monotonic() >= self._next:
            self._next = time.monotonic() + 0.1
            filled = 30 * done // total
            clear_progress()
            click.echo(f"{label} {'━' * filled}{'╌' * (30 - filled)} {done:,}/{total:,}", nl=False, err=True)


def _wrapped(line: str, width: int) -> str:
    """Wrap only records and sentences, and never inside backticks: snippets and commands get pasted.

    A continuation is indented deeper than any label, so a record's words still cannot pose as ours.
    """
    if len(line) <= width or not (layout.headline(line) or re.match("(  )?[A-Z`│]", line)):
        return line
    margin = "  │ " if line.startswith("  │") else "    "
    first, *words = re.findall(r" *(?:@ )?(?:`[^`]{1,100}`|[^ ])+", line)
    lines = [first]
    for word in words:
        if len(lines[-1]) + len(word) > width:
            lines.append(margin + word.lstrip())
        else:
            lines[-1] += word
    return "\n".join(lines)


def _coloured(text: str) -> str:
    if headline := layout.headline(text):
        kind, record, tags, rest = headline
        sound = tags.startswith(("[accepted", "[holds")) and "fork" not in tags
        title, at, place = rest.partition(" @ ")
        parts = [click.style(kind, fg=_COLOURS[kind]), click.style(record, dim=True)]
        parts.append(click.style(tags, fg="green" if sound else "red" if "blocking" in tags else "yellow"))
        return f"- {' '.join(parts)}: {click.style(title, bold=True)}{click.style(at + place, dim=True)}"
    labelled = ((line, layout.label(line)) for line in text.split("\n"))
    text = "\n".join(click.style(label, dim=True) + line[len(label) :] if label else line for line, label in labelled)
    return re.sub(r"^(Problem:|Blocked\.)", lambda word: click.style(word[0], fg="red", bold=True), text)
