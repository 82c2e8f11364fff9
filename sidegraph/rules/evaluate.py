"""The one evaluator. A rule is in force exactly while its decision is."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.records import Json
from sidegraph.model.text import count
from sidegraph.rules import bans, cycles, needs, zones
from sidegraph.rules.code import Code
from sidegraph.rules.frozen import tolerated
from sidegraph.rules.openings import harmless_families, is_stranded
from sidegraph.rules.result import Result
from sidegraph.rules.sight import Finding, Sight
from sidegraph.rules.standard import family_of
from sidegraph.rules.wording import exemption, extensions

NEEDS = ("require", "exists")


class Violation(NamedTuple):
    record: str
    title: str
    path: str
    line: int
    to: str
    frozen: bool


def in_force(index: Index) -> list[Json]:
    """Oldest first, with the contested ones, which must not vanish from a check."""
    ids = cards.select(index, "has_rule AND +status IN ('accepted', 'contested') AND +scope = 'project'")
    return cards.cards(index, ids[::-1]) if ids else []


def results(index: Index) -> list[Result]:
    """Every rule in force, on the work tree."""
    if found := in_force(index):
        index.fresh_graph()
    code = Code(index)
    return [judge(code, card) for card in found]


def violations(index: Index, paths: Collection[str], *, direct: bool = False) -> list[Violation]:
    """The imports of these files that break a rule, in the graph as it stands. With `direct`, no other file is read,
    so those that only start a chain or a cycle are left out."""
    code, found = Code(index), []
    for card in _accepted(index):
        rule = card["rule"] | ({"indirect": False} if direct else {})
        if not (direct and rule["type"] == "acyclic") and (breaches := breaches_of(Sight(code, rule), paths)):
            frozen = tolerated(index, card)
            found += [
                Violation(card["id"], card["title"], *each.chain[0][:3], each.keys <= frozen) for each in breaches
            ]
    return list(dict.fromkeys(found))


def governing(index: Index, paths: Collection[str]) -> list[str]:
    """The ids of the rules that check the imports of any of these files."""
    code = Code(index)

    def checks(rule: Json) -> bool:
        own = [path for path in paths if path.endswith(extensions(rule))]
        return any(any(map(code.zone_of(each), own)) for each in zones.sources(rule))

    return [card["id"] for card in _accepted(index) if checks(card["rule"])]


def judge(code: Code, card: Json) -> Result:
    """`card` may be a draft, or a record that is not written yet."""
    rule = card["rule"]
    if card.get("status") == "contested":
        reason = "Its verdicts conflict, so it is untrusted until a person rules again with `sidegraph ratify`."
        return Result(card, "unprovable", reason, disabled=True)
    watched = cards.watched(code.index, card["id"])
    if rule["type"] == "exists":
        verdict, place = needs.whereabouts(code, rule["target"], watched.get(rule["target"]))
        lead = {"holds": "It is there", "missing": "It is required", "unprovable": "It cannot be told"}[verdict]
        return Result(card, verdict, f"{lead}{place.why and f', but {place.why}'}.", [place])
    result = _required(code, card) if rule["type"] == "require" else _banned(code, card)
    result = result._replace(notes=list(_idle_exemptions(code, rule)))
    empty = "; ".join(zones.empty(code, rule, watched))
    if not empty and result.verdict != "violated" and is_stranded(code, rule):
        empty = "its zones no longer share a language"
    if not empty:
        return result
    reason = f"It cannot be checked: {empty}. Reword the rule with `sidegraph edit`, or retire it."
    if result.verdict == "violated":
        return result._replace(reason=f"{result.reason} {reason}", disabled=True)
    return Result(card, "unprovable", reason, frozen=result.frozen, disabled=True)


def breaches_of(sight: Sight, only: Collection[str] | None = None) -> list[Finding]:
    """Those that start anywhere, or in some files. `require` and `exists` have none."""
    code, rule = sight.code, sight.rule
    if rule["type"] in NEEDS:
        return []
    lists = zones.sources(rule)
    found = (
        path for each in lists for path in (code.members(each) if only is None else filter(code.zone_of(each), only))
    )
    sources = dict.fromkeys(found)
    search = cycles.breaches if rule["type"] == "acyclic" else bans.breaches
    breaches = list(search(sight, sources)) if sources else []
    if only is None and "exhaustive" in rule:
        breaches += bans.unplaced(code, rule)
    return sorted(breaches, key=lambda each: (len(each.chain), each.path, each.line, each.to))


def _accepted(index: Index) -> list[Json]:
    """Without their anchors and evidence, which the tool hook has no time for."""
    sql = "SELECT card FROM records CROSS JOIN cards USING (id) WHERE has_rule AND +status = 'accepted' ORDER BY id"
    return [card for card in map(json.loads, index.db.column(sql)) if card["scope"] == "project"]


def _banned(code: Code, card: Json) -> Result:
    sight = Sight(code, card["rule"])
    breaches, allowed = breaches_of(sight), tolerated(code.index, card)
    new = [each for each in breaches if not each.keys <= allowed]
    frozen = [each for each in breaches if each.keys <= allowed]
    present = {key for each in breaches for key in each.keys}
    aside = f", besides {len(frozen):,} frozen" if frozen else ""
    doubts = [] if new else _doubts(sight, present)
    unread = {doubt.path for doubt in doubts if not doubt.chain}
    fixed = sorted(key for key in allowed - present if key[0] not in unread)
    if new:
        return Result(card, "violated", f"{count(len(new), 'violation')}{aside}.", new, frozen, fixed)
    if doubts:
        return _unprovable(card, f"No violation was found{aside}", doubts)._replace(frozen=frozen, fixed=fixed)
    looked = count(sum(path in code.files for path in sight.seen), "file")
    return Result(card, "holds", f"No violation in {looked}{aside}.", (), frozen, fixed)


def _required(code: Code, card: Json) -> Result:
    unmet = list(needs.unmet(code, card["rule"]))
    if missing := [finding for finding, doubts in unmet if not doubts]:
        return Result(card, "missing", f"The required import is missing in {count(len(missing), 'place')}.", missing)
    if unmet:
        doubts = list(dict.fromkeys(doubt for _, doubts in unmet for doubt in doubts))
        return _unprovable(card, "The required import was not found", doubts)
    return Result(card, "holds", "The required import is there.")


def _doubts(sight: Sight, known: Collection[tuple[str, str]]) -> list[Finding]:
    code, doubts = sight.code, list(sight.blind_spots())
    if doubts and len({file.language for file in map(code.files.get, sight.seen) if file}) > 1:
        harmless = harmless_families(code, sight.rule)
        doubts = [doubt for doubt in doubts if family_of(doubt.path) not in harmless]
    if any(hop.to for hop in sight.unsure):
        guesses = breaches_of(Sight(code, sight.rule, guessing=True))
        why = "this rests on a guessed or dynamic import"
        doubts += [each._replace(why=why) for each in guesses if any(key not in known for key in each.keys)]
    return sorted(doubts, key=lambda doubt: (not doubt.chain, doubt.path, doubt.line))


def _unprovable(card: Json, lead: str, doubts: Sequence[Finding]) -> Result:
    first = doubts[0]
    more = f", and {count(len(doubts) - 1, 'more place')} cannot be read for sure" * (len(doubts) > 1)
    return Result(card, "unprovable", f"{lead}, but at {first.path}:{first.line} {first.why}{more}.", doubts)


def _idle_exemptions(code: Code, rule: Json) -> Iterator[str]:
    for entry in rule.get("ignore", ()):
        target = code.zone_of(entry["to"])
        if not any(target(hop.to) for path in code.members(entry["from"]) for hop in code.imports(path)):
            yield f"No import matches the exemption {exemption(entry)}."
