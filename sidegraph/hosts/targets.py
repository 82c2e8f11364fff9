"""Which code a tool call touches, or a prompt names."""

import os
import re
from collections import defaultdict

from sidegraph.hosts.agent import Agent
from sidegraph.hosts.touch import Span, Touch, read_text, split_lines
from sidegraph.index.anchors import Placed
from sidegraph.index.kind_registry import kind_of
from sidegraph.index.reader import Index
from sidegraph.index.targets import Target
from sidegraph.model import paths

_MOST_SEARCHED = 20
_MOST_CHARACTERS = 20_000
_MOST_TARGETS = 20
_MOST_NAMESAKES = 3
_SHORTEST_PLAIN_NAME = 5


def touched_targets(index: Index, touches: list[Touch]) -> list[Target]:
    files = [touch for touch in touches if not is_folder(index, touch.path)]
    index.look_at([touch.path for touch in files])
    targets = [target for touch in files for target in _in_file(index, touch)]
    for touch in touches:
        if touch.pattern and touch not in files:
            targets += _in_folder(index, touch)
    return list(dict.fromkeys(targets))


def entered(agent: Agent) -> list[Placed]:
    """Return the anchors that a call's edits would bring a file under, as by adding an import."""
    index = agent.index
    if not (any(touch.rewrite for touch in agent.touches) and index.anchors.of_kind("package")):
        return []
    from sidegraph.hosts.foresight import ahead

    package = kind_of("package")
    return [anchor for edit in ahead(agent) for anchor in package.entered(index, edit.path, edit.after)]


def is_folder(index: Index, path: str) -> bool:
    return os.path.isdir(os.path.join(index.workspace.root, path))


def _any_file_in(folder: str) -> Target:
    """Return a target that brings the records of a folder and of those above it, but none from below."""
    return Target("file", f"{folder}/*".lstrip("/"))


def _in_file(index: Index, touch: Touch) -> list[Target]:
    symbols = {(at.line, at.end_line): None for at in index.anchors.at(touch.path) if at.line and at.end_line}
    lines = file_lines(index, touch.path) if symbols else []
    spans = touch.locate(lines) if lines else []
    if not spans or (spans[0][0] <= 1 and spans[0][1] >= len(lines)):
        return [Target("file", touch.path)]
    telling = [span for symbol in symbols if (span := overlap(spans, *symbol))]
    return [Target("file", touch.path, None, *span) for span in telling or spans[:1]]


def _in_folder(index: Index, search: Touch) -> list[Target]:
    """Return the targets that a search finds in files with records. Among many files, it must name a symbol."""
    files = index.anchors.paths_below(search.path, _MOST_SEARCHED + 1)
    if len(files) > _MOST_SEARCHED:
        start, end = paths.below(search.path)
        named = index.anchors.named(re.findall(r"\\\w|(\w+)", search.pattern))
        files = list({anchor.path: None for anchor in named if start < anchor.path < end})[:_MOST_SEARCHED]
    found = [path for path in files if (lines := file_lines(index, path)) and search.locate(lines)]
    index.look_at(found)
    return [
        _any_file_in(search.path),
        *(target for path in found for target in _in_file(index, search._replace(path=path))),
    ]


def overlap(spans: list[Span], line: int, end_line: int) -> Span | None:
    return next(((first, last) for first, last in spans if line <= last and first <= end_line), None)


def file_lines(index: Index, path: str) -> list[str]:
    full = os.path.join(index.workspace.root, path)
    return split_lines(read_text(full)) if os.path.realpath(full) == os.path.normpath(full) else []


def mentioned(index: Index, prompt: str, cwd: str) -> list[Target]:
    """Return what a prompt names. A wrong guess spends the agent's context, so plain words rarely count."""
    words = [word.rstrip(".") for word in re.findall(r"[\w./\\-]+", prompt[:_MOST_CHARACTERS])]
    files = _files(index, [word for word in dict.fromkeys(words) if "/" in word or "." in word], cwd)[:_MOST_TARGETS]
    index.look_at([target.path for target in files])
    symbols = _symbols(index, prompt[:_MOST_CHARACTERS], {target.path for target in files})[:_MOST_TARGETS]
    return symbols + [file for file in files if all(file.path != symbol.path for symbol in symbols)]


def _files(index: Index, words: list[str], cwd: str) -> list[Target]:
    from sidegraph.model import globs

    anchored = defaultdict(list)
    for place in index.anchors.paths_below("") if words else []:
        if globs.Zone.parse(place) == globs.Zone("glob", place, is_excluded=False):
            anchored[place.rpartition("/")[2]].append(place)
    targets = []
    for word in words:
        near = os.path.join(cwd, word)
        path = index.workspace.relative(near if os.path.lexists(near) else word)
        if path and os.path.isfile(os.path.join(index.workspace.root, path)):
            targets.append(Target("file", path))
        elif path and is_folder(index, path):
            targets.append(_any_file_in(path))
        else:
            alike = [path for path in anchored[word.rpartition("/")[2]] if path.endswith(f"/{word}")]
            targets += [Target("file", path) for path in alike if len(alike) <= _MOST_NAMESAKES]
    return targets


def _symbols(index: Index, prompt: str, files: set[str]) -> list[Target]:
    marked: dict[str, bool] = defaultdict(bool)
    for before, name, after in re.findall(r"(`|::|(?<![\w/.]))(\w++(?:\.\w++)*+)(?!/)(\(?)", prompt):
        marked[name] |= bool(before or after or re.search(r"[_.]|[a-z][A-Z]", name))
    named = index.anchors.named([name.rpartition(".")[2] for name in marked], members=True)
    targets = {Target.of(at): at.symbol or "" for at in named if kind_of(at.kind).named_in_prompts}
    anchored = defaultdict(list)
    for target, symbol in targets.items():
        for part in {symbol.partition(".")[0], symbol.rpartition(".")[2]}:
            anchored[part].append(target)
    return [
        target
        for name, as_code in marked.items()
        for target in _meant(name, anchored[name.rpartition(".")[2]], files, as_code=as_code)
    ]


def _meant(name: str, namesakes: list[Target], files: set[str], *, as_code: bool) -> list[Target]:
    """Return the namesakes in a file that is named too, or all if they are few. A plain word must be top-level."""
    name = name.removeprefix("self.")
    found = [target for target in namesakes if "." not in name or _dotted(target).endswith(f".{name}")]
    if beside := [target for target in found if target.path in files]:
        return beside
    if not as_code:
        telling = len(name) >= _SHORTEST_PLAIN_NAME or name[0].isupper()
        found = [target for target in found if telling and f"{target.symbol}.".startswith(f"{name}.")]
    return found if len({target.path for target in found}) <= (_MOST_NAMESAKES if as_code else 1) else []


def _dotted(target: Target) -> str:
    return f".{os.path.splitext(target.path)[0].replace('/', '.')}.{target.symbol}"
