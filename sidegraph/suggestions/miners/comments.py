"""Comments that state a reason or a warning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from sidegraph.graph.facts import Marker
from sidegraph.index.messages import is_fix
from sidegraph.index.targets import Target
from sidegraph.model.identity import digest
from sidegraph.model.records import Draft
from sidegraph.store.redact import MARK, redact
from sidegraph.suggestions.miners import prose
from sidegraph.suggestions.miners.context import Repository
from sidegraph.suggestions.suggestion import BAR, Suggestion
from sidegraph.writes.similar import likeness, stems

_COMMENT_LINE = re.compile(r"#(?![\[a-z])|//|/?\*")
_DOCUMENTATION = ("///", "//!", "/**", "#:")
_ELSEWHERE = re.compile(
    r"(?i)\bin sync\b|\bmust (?:also )?match\b|\balso (?:be )?(?:updat|chang)"
    r"|\b(?:updat|chang)\w+ [^.]{1,60} (?:too|as well)\b"
    r"|\bcallers? (?:must|should|needs?|ha(?:s|ve) to)\b"
)
_FILE_NAME = re.compile(r"(?<![\w/:.-])[\w/-]+\.[a-z]{1,5}\b(?![(.]\w)")
_FROM_A_FIX = 0.08
_MOST = 150
_AROUND = 5  # The lines that may say what a value in a comment is.
_MOST_COPIES = 4
_MOST_LINES = 8
_ALIKE = 0.6


class Comment(NamedTuple):
    worth: float
    path: str
    line: int
    text: str


def mine(repo: Repository) -> Iterator[Suggestion]:
    by_file: dict[str, list[Marker]] = defaultdict(list)
    for path, marker in repo.graph.markers():
        by_file[path].append(marker)
    rated = [each for path, markers in by_file.items() if path in repo.product for each in _rated(repo, path, markers)]
    best = sorted((each for each in rated if each.worth + _FROM_A_FIX >= BAR), key=lambda each: -each.worth)
    for copies in _grouped(best):
        targets = tuple(dict.fromkeys(_target(repo, each) for each in copies))
        if not (targets[0].symbol or "").startswith("tests."):  # Rust keeps its tests beside the code.
            yield _suggestion(repo, copies, targets)


def _rated(repo: Repository, path: str, markers: list[Marker]) -> list[Comment]:
    texts = [marker.text for marker in markers]
    worths = repo.log.remembered(digest(texts), lambda: list(map(prose.worth, texts))) or []
    return [Comment(worth, path, marker.line, marker.text) for worth, marker in zip(worths, markers, strict=True)]


def _grouped(best_first: list[Comment]) -> list[list[Comment]]:
    """Group the near copies of a comment, which are one claim."""
    groups: list[tuple[set[str], list[Comment]]] = []
    for comment in best_first:
        words = stems(comment.text)
        copies = next((copies for theirs, copies in groups if likeness(words, theirs) >= _ALIKE), None)
        if copies is not None:
            copies.append(comment)
        elif len(groups) == _MOST:
            break
        else:
            groups.append((words, [comment]))
    return [copies[:_MOST_COPIES] for _, copies in groups]


def _suggestion(repo: Repository, copies: list[Comment], targets: tuple[Target, ...]) -> Suggestion:
    """Return a comment as a suggestion. One that came with a fix marks a mistake that somebody really made."""
    comment = copies[0]
    line = max(_lines(repo, comment), key=len, default=comment.text)
    origin = repo.origin(comment.path, line)
    fix = origin if origin and is_fix(origin.subject) else None
    score = comment.worth + (_FROM_A_FIX if fix else 0)
    if _is_documentation(repo, comment, targets[0]):
        score -= 0.2
    history = [f"It came with the fix {fix.cited()}"] if fix else []
    text = _without_secrets(repo, comment)
    evidence = [f"The comment at {comment.path}:{comment.line}: {text}", *history]
    evidence += [f"A comment says the same at {each.path}:{each.line}." for each in copies[1:]]
    context = " ".join([f"From a comment in {comment.path}.", *history])
    fields: Draft = {"kind": "gotcha", "choice": text, "context": context}
    title, claim = prose.headline(text), prose.plain(comment.text)
    is_in_sight = not _concerns_other_code(repo, comment)
    return Suggestion("comment", min(score, 1), title, evidence, fields, targets, claim, is_in_sight)


def _concerns_other_code(repo: Repository, comment: Comment) -> bool:
    """Tell whether it warns those who edit somewhere else: it asks for a change there too, or names another file."""
    names = (name for name in _FILE_NAME.findall(comment.text) if not comment.path.endswith(name))
    return bool(_ELSEWHERE.search(comment.text)) or any(map(repo.index.files.ending_in, names))


def _without_secrets(repo: Repository, comment: Comment) -> str:
    """Return the comment without the words that a scan masks, of its lines in their place or of its text alone."""
    start, end = max(comment.line - 1 - _AROUND, 0), comment.line + len(_lines(repo, comment)) + _AROUND
    scanned = redact("\n".join(repo.indented_lines(comment.path)[start:end]))
    return redact(" ".join(word if word in scanned else MARK for word in comment.text.split()))


def _is_documentation(repo: Repository, comment: Comment, target: Target) -> bool:
    """Tell whether it is for those who use the code, not those who change it. In Go that starts with a name."""
    symbol = repo.symbol_at(comment.path, target.line or 0)
    on_class = (
        symbol is not None and symbol.kind == "class" and (symbol.line > comment.line or target.path.endswith(".go"))
    )
    names_it = (target.symbol or "").rpartition(".")[2] in comment.text.split()[:2]
    formal = "".join(_lines(repo, comment)).startswith(_DOCUMENTATION)
    return (formal or names_it or on_class) and not prose.opens_with_warning(comment.text)


def _target(repo: Repository, comment: Comment) -> Target:
    """Return the symbol that starts right below the comment, or the lines that it is on, or the code around it."""
    own = len(_lines(repo, comment))
    below = comment.line + own
    target = repo.target_at(comment.path, below)
    if target.line == below:
        return target
    around = repo.target_at(comment.path, comment.line)
    code = _statements(repo, comment.path, below)[: _MOST_LINES if own else 1]
    is_header = own and comment.line == 1
    if is_header or _is_docstring(repo, comment) or not re.search(r"\w", "".join(code)):
        return around
    return Target("lines", comment.path, around.symbol, below, below + len(code) - 1)


def _statements(repo: Repository, path: str, first: int) -> list[str]:
    """Return the lines from `first` up to a blank one, the next comment or the end of their block."""
    lines = repo.indented_lines(path)[first - 1 :]
    margin = lines[0].removesuffix(lines[0].lstrip()) if lines else ""

    def belongs(line: str) -> bool:
        return bool(line.strip()) and line.startswith(margin) and not _COMMENT_LINE.match(line.removeprefix(margin))

    return list(takewhile(belongs, lines))


def _is_docstring(repo: Repository, comment: Comment) -> bool:
    """Tell whether no comment mark stands on its line."""
    return not re.search(r"#|//|/?\*", repo.lines(comment.path)[comment.line - 1])


def _lines(repo: Repository, comment: Comment) -> list[str]:
    """Return a comment's own lines. One at the end of a line of code has none."""
    return list(takewhile(_COMMENT_LINE.match, repo.lines(comment.path)[comment.line - 1 :]))
