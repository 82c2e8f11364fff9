"""Read unified diffs and the `apply_patch` format. A hunk is found by the text around it."""

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from sidegraph.hosts.touch import Locate, Span, Touch, everything, inserted, read_text, split_lines

_HEADERS = ("*** Update File:", "*** Add File:", "*** Delete File:", "*** Move to:")


class _Hunk(NamedTuple):
    heading: str
    lines: list[str]
    at_end: bool = False


def read_patch(patch: str, folder: str) -> list[Touch]:
    touches: list[Touch] = []
    body: list[str] = []
    for line in split_lines(patch):
        header, _, name = line.strip().partition(":")
        if header + ":" not in _HEADERS:
            body.append(line)
            continue
        path = os.path.join(folder, name.strip())
        if header == "*** Move to" and touches:
            source = touches[-1] = touches[-1]._replace(rewrite=lambda text: "")
            touches.append(Touch(path, True, rewrite=partial(_moved, body, source.path)))
            continue
        body = []
        if header == "*** Update File":
            touches.append(Touch(path, True, partial(_locate, body), rewrite=partial(_patched, body)))
        else:
            touches.append(Touch(path, True, rewrite=partial(_moved, body, "")))
    return touches


def read_diff(diff: str, strip: int, *, reverse: bool) -> list[Touch]:
    """Return the edits of a unified diff. `strip` folders are cut from each path, or all of them if it is negative."""
    touches = []
    sections = re.split(r"(?m)^--- (.*)\n\+\+\+ (.*)\n(?=@@ )", diff.replace("\r\n", "\n"))
    for old, new, body in zip(sections[1::3], sections[2::3], sections[3::3], strict=True):
        lines = split_lines(re.split(r"(?m)^(?:diff |-- \n\d|Index: )", body)[0])
        if reverse:
            lines = [{"+": "-", "-": "+"}.get(line[:1], line[:1]) + line[1:] for line in lines]
        names = dict.fromkeys(name.partition("\t")[0].strip('" ') for name in (old, new))
        paths = dict.fromkeys("/".join(name.split("/")[strip:]) for name in names if name != "/dev/null")
        rewrite = partial(_patched, ["@@" if line.startswith("@@") else line for line in lines if line[:1] != "\\"])
        touches += [
            Touch(path, True, partial(_locate_hunks, lines), rewrite=rewrite if len(paths) == 1 else None)
            for path in paths
            if path
        ]
    return touches


def replaying(old: list[str], new: list[str]) -> Locate:
    """Locate the change from `old` to `new` in a third version of the file."""
    from difflib import unified_diff

    return partial(_locate_hunks, list(unified_diff(old, new, n=1, lineterm=""))[2:])


def _moved(body: list[str], source: str, replaced: str) -> str | None:
    """Return the text that takes a file's place: that of another file, or of none, once it is patched."""
    return _patched(body, read_text(source))


def _patched(body: list[str], text: str) -> str | None:
    """Return a text with the hunks applied, or None if one does not fit."""
    lines, done, at = split_lines(text), [], 0
    for (_, hunk, _), start in _placed(body, lines):
        if start is None:
            return None
        done += lines[at:start]
        at = max(at, start)
        for line in hunk:
            if line.startswith("+"):
                done.append(line[1:])
            else:
                done += [] if line.startswith("-") else lines[at : at + 1]
                at += 1
    return "".join(f"{line}\n" for line in done + lines[at:])


def _locate_hunks(body: list[str], lines: list[str]) -> list[Span]:
    """Locate a unified diff's hunks. Their line numbers may be out of date, so each counts wherever its text fits."""
    bare = [line.strip() for line in lines]
    spans: list[Span] = []
    for _, hunk, _ in _hunks([line for line in body if not line.startswith("\\")]):
        old = [line[1:].strip() for line in hunk if not line.startswith("+")]
        starts = [at for at, line in enumerate(bare) if old and line == old[0] and bare[at : at + len(old)] == old]
        if hunk and not starts:
            return everything(lines)
        spans += [span for start in starts for span in _changes(hunk, lines, start)]
    return spans


def _locate(body: list[str], lines: list[str]) -> list[Span]:
    spans: list[Span] = []
    for hunk, start in _placed(body, lines):
        if start is None:
            return everything(lines)
        spans += _changes(hunk.lines, lines, start)
    return spans


def _placed(body: list[str], lines: list[str]) -> Iterator[tuple[_Hunk, int | None]]:
    """Yield each hunk that has lines, with the number of lines before it, or with None if it fits nowhere."""
    # Codex forgives white space at either end of a line.
    text = "".join(f"\n{line.strip()}" for line in lines) + "\n"
    at = 0
    for hunk in _hunks(body):
        if hunk.heading:
            if (found := text.find(f"\n{hunk.heading}\n", at)) < 0:
                yield hunk, None
            at = found + len(hunk.heading) + 1
        if old := "".join(f"\n{line[1:].strip()}" for line in hunk.lines if not line.startswith("+")):
            found = (text.rfind if hunk.at_end else text.find)(old + "\n", at)
            yield hunk, text.count("\n", 0, found) if found >= 0 else None
            at = found + len(old)
        elif hunk.lines:
            yield hunk, len(lines)


def _hunks(body: list[str]) -> list[_Hunk]:
    hunks = [_Hunk("", [])]
    for line in body:
        if line.startswith("@@"):
            hunks.append(_Hunk(line[2:].strip(), []))
        elif line.startswith("*** End of File"):
            hunks[-1] = hunks[-1]._replace(at_end=True)
        elif line.startswith("*** End Patch"):
            break
        else:
            hunks[-1].lines.append(line)
    for _, hunk, _ in hunks:
        while hunk and not hunk[-1]:
            hunk.pop()
    return hunks


def _changes(hunk: list[str], lines: list[str], passed: int) -> list[Span]:
    spans, added, replaces = [], [], False
    for line in [*hunk, ""]:
        if line.startswith("+"):
            added.append(line[1:])
            continue
        if added and not replaces:
            spans.append(inserted(lines, passed, added))
        added, replaces = [], line.startswith("-")
        passed += 1
        if replaces:
            spans.append((passed, passed))
    return spans
