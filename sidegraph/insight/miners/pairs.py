"""Files that keep changing together though neither imports the other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from posixpath import basename, dirname

from sidegraph.index.graph import INSIDE
from sidegraph.index.targets import Spot
from sidegraph.insight.commits import Commit
from sidegraph.insight.miners.ground import Ground
from sidegraph.insight.sources import is_aside
from sidegraph.insight.suggestion import Suggestion
from sidegraph.model.clock import DAY
from sidegraph.model.text import count

_FEWEST = 5
_CONFIDENCE = 0.5
_INSEPARABLE = 0.6
_WIDEST = 8  # Files in a commit.
_CANDIDATES = 80
_SAMPLE = 8
_SAMPLED_FILES = 300
_USUAL = 3
_DATA = re.compile(r"\.(?:sql|proto|graphql|gql|thrift|html|erb|jinja2?|vue|svelte|json|ya?ml|toml|xml)$")
_ROUTINE = re.compile(
    r"(?i)[-.]lock\.|shrinkwrap|change(?:log|s)|version|(?:^|/)(?:package|composer|cargo|pyproject|pom|setup)\."
    r"|locales?/|i18n/|translations?/|(?:^|/)\."
)
_NAME = re.compile(r"[^\W_]+(?:[_-]+[^\W_]+)*")
_COINED = re.compile(r"[a-z][A-Z]|[^\W\d][_-]+\w")


def mine(ground: Ground) -> Iterator[Suggestion]:
    changed: Counter[str] = Counter()
    together: dict[tuple[str, str], list[Commit]] = defaultdict(list)
    watched = {path for path in ground.index.tree.files if _is_watched(ground, path)}
    for commit in ground.focused:
        files = sorted(watched.intersection(commit.edits))
        if len(files) <= _WIDEST:
            changed.update(files)
            for pair in combinations(files, 2):
                together[pair].append(commit)
    shares = {pair: len(both) / min(map(changed.__getitem__, pair)) for pair, both in together.items()}
    strong = [pair for pair, both in together.items() if len(both) >= _FEWEST and shares[pair] >= _CONFIDENCE]
    strong.sort(key=lambda pair: (-shares[pair] * len(together[pair]) ** 0.5, pair))
    taken: set[str] = set()
    usual = _usual_words(ground) if strong else {}
    for pair in [pair for pair in strong if not _linked(ground, *pair)][:_CANDIDATES]:
        if not taken.issuperset(pair) and (found := _suggestion(ground, pair, together[pair], changed, usual)):
            taken.update(pair)
            yield found


def _is_watched(ground: Ground, path: str) -> bool:
    return (path in ground.product or (bool(_DATA.search(path)) and not is_aside(path))) and not _ROUTINE.search(path)


def _linked(ground: Ground, one: str, other: str) -> bool:
    """By an import, also through a file that only passes names on, or as a header and its source."""
    if one not in ground.product and other not in ground.product:
        return True
    if dirname(one) == dirname(other) and basename(one).partition(".")[0] == basename(other).partition(".")[0]:
        return True
    for start, end in ((one, other), (other, one)):
        near = {edge.to for edge in ground.graph.imports(start, INSIDE)}
        passing = [path for path in near if len(ground.graph.symbols(path)) < 3]
        if end in near or any(end in ground.graph.imported(path) for path in passing):
            return True
    return False


def _suggestion(
    ground: Ground, pair: tuple[str, str], both: list[Commit], changed: Counter[str], usual: dict[str, set[str]]
) -> Suggestion | None:
    """The second kind of evidence is in the edits: they bring the same names or values to both files."""
    sample = both[:_SAMPLE]
    overlap = len(both) / (sum(changed[path] for path in pair) - len(both))
    shared = [_echo(ground, commit, pair) for commit in sample]
    kept = _words(ground.lines(pair[0])) & _words(ground.lines(pair[1]))
    rare = {word for word in kept if _COINED.search(word) and len(usual.get(word, set()) - {*pair}) < _USUAL}
    telling = [names for words in shared if (names := [word for word in words if word in rare])]
    # Any word or number will do for files that hardly ever change apart.
    echoes = telling if len(telling) >= 2 or overlap < _INSEPARABLE else list(filter(None, shared))
    if len(echoes) < max(2, (len(sample) + 1) // 3):
        return None
    lead, other = sorted(pair, key=changed.__getitem__)
    names = list(dict.fromkeys(name for names in echoes for name in names[:2]))[:5]
    evidence = [
        f"{len(both)} of the {count(changed[lead], 'commit')} that edit {lead} also edit {other}, "
        "and neither imports the other.",
        f"{len(echoes)} of the last {len(sample)} wrote the same words in both, such as {', '.join(names)}.",
        *(commit.cited() for commit in both[:3]),
    ]
    score = 0.2 + 0.3 * len(telling) / len(sample) + 0.3 * overlap**0.5 + 0.2 * ground.freshness(both[len(sample) // 2])
    score *= min(1, 0.7 + len({commit.seconds // (30 * DAY) for commit in both}) / 20)  # A burst counts less.
    fields = {"kind": "gotcha", "choice": f"When you change {lead}, check whether {other} needs the same change."}
    spots = (Spot("file", lead), Spot("file", other))
    return Suggestion("pair", score, f"{lead} changes together with {other}", evidence, fields, spots)


def _echo(ground: Ground, commit: Commit, pair: tuple[str, str]) -> list[str]:
    one, other = (_new_words(ground, commit.edits[path]) for path in pair)
    return sorted(one & other, key=lambda word: (-len(word), word))


def _new_words(ground: Ground, blobs: str) -> set[str]:
    hunks = ground.log.hunks(blobs)
    added = _words(line for hunk in hunks for line in hunk.added)
    return added - _words(line for hunk in hunks for line in hunk.removed)


def _usual_words(ground: Ground) -> dict[str, set[str]]:
    """The files of an even sample that have each word. Two files that use a popular helper are not tied by it."""
    files = list(ground.product)
    users = defaultdict(set)
    for path in files[:: len(files) // _SAMPLED_FILES + 1]:
        for word in _words(ground.lines(path)):
            users[word].add(path)
    return users


def _words(lines: Iterable[str]) -> set[str]:
    return set(_NAME.findall(" ".join(line for line in lines if not line.startswith(("//", "# ", "* ", "/*")))))
