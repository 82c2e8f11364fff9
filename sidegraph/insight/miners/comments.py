"""Comments that state a reason or a warning."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sidegraph.graph.facts import Marker
from sidegraph.index.targets import Spot
from sidegraph.insight.miners.ground import Ground
from sidegraph.insight.suggestion import Suggestion

_TAG = re.compile(r"\b(?:WHY|HACK|WARNING|IMPORTANT|CAUTION|DANGER|DO NOT)\b|^(?i:why|hack|warning|important):")
_WORKAROUND = re.compile(r"(?i)\bwork(?:s|ing)?[- ]?around")
_RULE = re.compile(
    r"(?i)(?:^|[.:;,] |\bwe |\bso )(?:do not|don't|never)\b|\bwe (?:can't|cannot|can not|have to|need to)\b"
    r"|\b(?:must|should not|shouldn't|intentional(?:ly)?|deliberate(?:ly)?|on purpose|in sync|important|careful)\b"
)
_REASON = re.compile(
    r"(?i)\b(?:because|otherwise|or else|since|so that|due to|(?:to|this|which) (?:avoid|prevent)s?|would)\b"
)
_HARM = re.compile(
    r"(?i)\b(?:deadlock\w*|races?|crash\w*|leak\w*|corrupt\w*|break\w*|hangs?|segfault\w*|secur\w+|attack\w*|bugs?"
    r"|infinite|overflow\w*|panic\w*|undefined behaviou?r|unsound|regress\w+|compatib\w+|vulnerab\w+)\b"
)
# "If this, then that. Otherwise, the other" retells the code, and "this is fine because" warns of nothing.
_NARRATION = re.compile(
    r"(?i)((?:^|\bif\b.*?))\botherwise\b(?!.*(?:\b(?:would|will|could|might|may|can)\b|'ll|'d))"
    r"|\b(?:ok(?:ay)?|fine|safe),? (?:because|since)\b|\bwe can ignore\b.*|\bmust (?:be a|have been)\b"
    r"|\bdon't (?:need|have) to\b|\bno (?:danger|risk|need)\b.*|\bsanity check\b.*"
)
_NOT_PROSE = re.compile(r"(?i)copyright|licen[sc]e|```|<(?:p|div)>|@(?:param|returns?|example)\b|^\W*(?:todo|fixme)\b")
_SENTENCE = re.compile(r"(?<=[\w)`'\"]{2}[.!?]) (?=[A-Z`])")
_DOCUMENTATION = ("///", "//!", "/**", "#:")
_MOST = 150


def mine(ground: Ground) -> Iterator[Suggestion]:
    places: dict[str, list[tuple[str, Marker]]] = defaultdict(list)
    for path, marker in ground.graph.markers():
        if path in ground.product and _score(marker.text):
            places[_claim(marker.text)].append((path, marker))
    scores = {words: _score(found[0][1].text) for words, found in places.items()}
    for words in sorted(scores, key=lambda words: -scores[words])[:_MOST]:
        path, marker = places[words][0]
        evidence = [f"The comment at {path}:{marker.line}: {marker.text}"]
        evidence += [f"A comment says the same at {other}:{each.line}." for other, each in places[words][1:4]]
        fields = {"kind": "gotcha", "choice": marker.text, "context": f"From a comment in {path}."}
        spots = tuple(dict.fromkeys(_spot(ground, other, each) for other, each in places[words][:4]))
        score = scores[words] * (0.65 if _is_documentation(ground, marker, spots[0]) else 1)
        if not (spots[0].symbol or "").startswith("tests."):  # Rust keeps its tests beside the code.
            yield Suggestion("comment", score, _title(marker.text), evidence, fields, spots, words)


def _claim(text: str) -> str:
    """The words of its warning if they say enough, so that near copies of a comment are one claim."""
    warning, whole = (re.findall(r"\w+", part.lower()) for part in (_title(text), text))
    return " ".join(warning if len(warning) >= 10 else whole)


def _score(text: str) -> float:
    """By its best two sentences in a row, so that a long comment does not win by having every word somewhere."""
    length, sentences = len(text.split()), _SENTENCE.split(text)
    if length < 3 or _NOT_PROSE.search(text):
        return 0
    best = max(_signs(" ".join(sentences[at : at + 2])) for at in range(len(sentences)))
    return best and 0.2 + best + 0.1 * min(length / 30, 1) - 0.1 * (length > 130) - 0.1 * ("TODO" in text)


def _signs(text: str) -> float:
    claim = _NARRATION.sub(lambda found: found[1] or "", text)
    tag, workaround, rule, reason, harm = (bool(p.search(claim)) for p in (_TAG, _WORKAROUND, _RULE, _REASON, _HARM))
    if tag or workaround:
        return (0.3 if tag else 0.24) + 0.1 * (rule + reason + harm)
    return 0.15 * (reason + rule + harm) if reason else 0


def _is_documentation(ground: Ground, marker: Marker, spot: Spot) -> bool:
    """It is written for those who use the code, not for those who change it. In Go it starts with a name."""
    line = "".join(ground.lines(spot.path)[marker.line - 1 : marker.line])
    around = ground.symbol_at(spot.path, marker.line)
    first = marker.text.partition(" ")[0]
    on_field = spot.path.endswith(".go") and around is not None and around.kind == "class"
    formal = line.startswith(_DOCUMENTATION) or first == (spot.symbol or "").rpartition(".")[2] or on_field
    return formal and not _TAG.search(marker.text)


def _spot(ground: Ground, path: str, marker: Marker) -> Spot:
    """The symbol that starts right below the comment, or else the one around it."""
    lines, below = ground.lines(path), marker.line
    if lines[below - 1 : below] and lines[below - 1].startswith(("#", "/")):
        while below < len(lines) and re.match(r"#(?![\[a-z])|//|/?\*", lines[below - 1]):
            below += 1
    spot = ground.spot_at(path, below)
    return spot if spot.line == below else ground.spot_at(path, marker.line)


def _title(text: str) -> str:
    """The sentence that warns, if one does."""
    sentences = _SENTENCE.split(text)
    warning = (
        each for sign in (_RULE, _WORKAROUND, _TAG) for each in sentences if sign.search(each) and len(each) > 20
    )
    title = re.sub(r"^(?i:why|hack|warning|note|important|xxx)\b(?:\(\w+\))?[:!-]+ *", "", next(warning, text))
    return title if len(title) <= 120 else title[:120].rpartition(" ")[0] + "…"
