"""What an edit has just broken, for the hook that follows it."""

from collections.abc import Collection, Iterator

from sidegraph.index import cards
from sidegraph.index.core import Index
from sidegraph.model.records import Json
from sidegraph.model.text import count
from sidegraph.rules import needs, snapshot
from sidegraph.rules.code import Code
from sidegraph.rules.evaluate import breaches_of, in_force
from sidegraph.rules.frozen import tolerated
from sidegraph.rules.result import Result
from sidegraph.rules.sight import Finding, Sight
from sidegraph.rules.wording import is_indirect

_QUICK_GRAPH = 500  # Files.
_MOST_RULES = 3
_MOST_REMEMBERED = 200


def introduced(index: Index, paths: Collection[str]) -> str:
    """The violations in these files that HEAD does not have, that are not frozen and that were not told before."""
    rules = [card for card in in_force(index.glance(paths)) if card["status"] == "accepted"]
    if not rules or not paths:
        return ""
    if not index.graph.built and len(index.tree.files) > _QUICK_GRAPH:
        return "This repository's rules were not checked, since its code has not been read yet. Run `sidegraph check`."
    index.graph.update(index.tree, index.cache)
    found = _offences(index, rules, paths)
    known = _swap_known(index, paths, _marks(found))
    suspects = [card for card in rules if _marks({card["id"]: found[card["id"]]}) - known]
    if suspects:
        known |= _marks(snapshot.as_if(index, snapshot.before(index, paths), lambda: _offences(index, suspects, paths)))
    results = []
    for card in suspects:
        if new := [each for each in found[card["id"]] if _marks({card["id"]: [each]}) - known]:
            verdict = "missing" if card["rule"]["type"] in ("require", "exists") else "violated"
            results.append(Result(card, verdict, f"{count(len(new), 'new violation')}.", new))
    return _text(sorted(results, key=lambda result: not result.blocks))


def _offences(index: Index, rules: list[Json], paths: Collection[str]) -> dict[str, list[Finding]]:
    code = Code(index)
    return {card["id"]: list(_of_rule(code, card, paths)) for card in rules}


def _of_rule(code: Code, card: Json, paths: Collection[str]) -> Iterator[Finding]:
    rule = card["rule"]
    if rule["type"] == "exists":
        followed = cards.watched(code.index, card["id"]).get(rule["target"])
        verdict, place = needs.whereabouts(code, rule["target"], followed)
        yield from [place] * (verdict == "missing")
    elif rule["type"] == "require":
        if is_indirect(rule) or any(map(code.zone_of(rule["from"]), paths)):
            yield from (finding for finding, doubts in needs.unmet(code, rule) if not doubts)
    else:
        everywhere = is_indirect(rule) or "exhaustive" in rule
        own = [each for each in breaches_of(Sight(code, rule), None if everywhere else paths) if _passes(each, paths)]
        frozen = tolerated(code.index, card) if own else set()
        yield from (each for each in own if not each.keys <= frozen)


def _passes(finding: Finding, paths: Collection[str]) -> bool:
    return finding.path in paths or any(hop.path in paths for hop in finding.chain)


def _marks(found: dict[str, list[Finding]]) -> set[str]:
    return {f"{record} {path} {to}" for record, own in found.items() for each in own for path, to in each.keys}


def _swap_known(index: Index, paths: Collection[str], marks: set[str]) -> set[str]:
    """Note what these files have now, and give what they had after this conversation's last edit of them."""
    notes: dict[str, list[str]] = index.meta("violations_told") or {}
    keys = [f"{index.session} {path}" for path in paths]
    known = {mark for key in keys for mark in notes.pop(key, ())}
    notes |= {key: sorted(marks) for key in keys if marks}
    index.set_meta("violations_told", dict(list(notes.items())[-_MOST_REMEMBERED:]))
    return known


def _text(results: list[Result]) -> str:
    if not results:
        return ""
    lines = [f"This edit breaks {count(len(results), 'rule')} of this repository. Change the code, or ask a person."]
    lines += [result.text() for result in results[:_MOST_RULES]]
    lines += ["`sidegraph check` lists the rest."] * (len(results) > _MOST_RULES)
    return "\n".join(lines)
