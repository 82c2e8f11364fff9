"""Proving that a pattern can fire. ast-grep takes a broken pattern in silence, and then never matches it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from sidegraph.errors import SidegraphError
from sidegraph.model.text import inline
from sidegraph.patterns import idioms, readings, searching
from sidegraph.patterns.languages import PROGRAMMING, TEXT, Context, extension
from sidegraph.patterns.literals import METAVARIABLE
from sidegraph.patterns.pattern import Fields, Pattern, Search

_LONGEST = 4000
_MOST_BRACKETS = 100
# These come from other tools. They are valid code, so the pattern would parse and then match next to nothing.
_HABITS = {
    r"[(,{]\s*\.\.\.\s*[),}]": "has `...`, and any number of nodes is written $$$",
    r"[(,]\s*\$+[a-z]\w*\s*[),]": "has a metavariable in lower case, and those are written as $NAME",
}
_SUPERGLOBAL = r"\$(_(GET|POST|REQUEST|SERVER|SESSION|COOKIE|FILES|ENV)|GLOBALS)\b"


def flaw(fields: Fields) -> str:
    """Return why a pattern cannot fire, or would fire on everything, or else nothing."""
    try:
        pattern = Pattern.of(fields)
    except SidegraphError as error:
        return str(error)
    if len(str(pattern)) > _LONGEST or len(re.findall(r"[(\[{]", str(pattern))) > _MOST_BRACKETS:
        return f"a pattern has at most {_LONGEST:,} characters and {_MOST_BRACKETS} pairs of brackets"
    if odd := [zone for zone in pattern.zones if re.match(r"!?(domain:|package:|/)|.*(::|\\)", zone)]:
        return f"`in` takes globs from the repository's root, and {inline(odd[0], 80)} is none"
    check = _in_text if pattern.language.name == TEXT else _in_code
    cause = check(pattern, fields.get("example", ""))
    return f"the pattern `{inline(str(pattern), 80)}` {cause}" if cause else ""


def with_language(fields: Fields, paths: Sequence[str], files: Collection[str]) -> Fields:
    """Return the fields with a language, if they have none.

    It is the commonest one in which the pattern can fire: among the endings that `in` names, or else among `paths`,
    or else among the `files` that `in` holds.
    """
    if "language" in fields:
        return fields
    zones = Pattern.of(fields | {"language": TEXT})
    for names in (zones.zones, paths, filter(zones.in_zones, files)):
        endings = Counter(extension(name) for name in names if not name.startswith("!"))
        sizes = Counter({each.name: sum(endings[ending] for ending in each.grammars) for each in PROGRAMMING})
        if options := [fields | {"language": name} for name, size in sizes.most_common(3) if size]:
            return next((each for each in options if not flaw(each)), options[0])
    raise SidegraphError('The language of the pattern cannot be told. Give `language`, such as "python" or "text".')


def _in_text(pattern: Pattern, example: str) -> str:
    if not isinstance(pattern.writes, str):
        return "is a rule object, and the language text takes only literal text"
    if not pattern.writes.replace("*", "").strip():
        return "matches every line"
    if "\n" in pattern.writes:
        return "has a line break, and text is matched within one line"
    return "does not match its example" if example and not any(pattern.in_lines(example)) else ""


def _in_code(pattern: Pattern, example: str) -> str:
    writes, language = pattern.writes, pattern.language
    if not writes or (isinstance(writes, str) and not re.sub(METAVARIABLE, "", writes).strip()):
        return "matches all code"
    if isinstance(writes, dict) and "rule" in writes and not writes.keys() <= {"rule", "constraints"}:
        return "may have only `constraints` beside `rule`"
    for habit, advice in _HABITS.items() if not example else ():
        if any(re.search(habit, each) for each in _patterns(writes)) and language.name not in ("php", "bash"):
            return f"{advice}. If it is meant as it stands, give an `example`"
    if language.name == "php" and (name := re.search(_SUPERGLOBAL, str(pattern))):
        return f"has {name[0]}, which would stand for any code. Use the language text"
    return _in_trials(pattern, example)


def _in_trials(pattern: Pattern, example: str) -> str:
    """Return why a pattern matches neither its example nor, if it has none, code that is built from the pattern."""
    writes, language = pattern.writes, pattern.language
    files = {grammar: f"example{ending}" for ending, grammar in reversed(language.grammars.items())}
    complaints = {
        grammar: readings.complaint(readings.configured(writes, language, grammar, lambda it: [it]), grammar)
        for grammar in files
    }
    if all(complaints.values()):
        cause = inline(complaints.popitem()[1], 300)
        return "is not one expression, statement or declaration" if "Multiple AST" in cause else f"is invalid: {cause}"
    built = [code for each in _patterns(writes) for code in readings.instances(idioms.whole(each, language.name))]
    settings = list(product((Context(), *language.contexts), files))
    parsed = [(code, *setting) for code in built for setting in settings if readings.placed(code, *setting)]
    trials = [(example, *setting) for setting in settings] if example else parsed
    searches = [
        Search(files[grammar], context.before + code + context.after, [pattern])
        for code, context, grammar in trials
        if not complaints[grammar]
    ]
    found = [result[0] for result in searching.run([each for each in searches if pattern.may_match(each.text)], 1)]
    if any(each.matches and (parsed or not each.doubt or not built) for each in found):
        return ""
    if not all(each.settled for each in found):
        return "takes too long to match"
    if built and not parsed:
        return f"does not parse as {language.name}. Write whole code, with $NAME for one node and $$$ for any number"
    if example:
        return "does not match its example"
    if isinstance(writes, dict) and writes.keys() == {"kind"}:
        return ""
    return "matches no code that could be built from it. Give an `example` that it must match"


def _patterns(rule: object) -> Iterator[str]:
    """Yield the code in a pattern or a rule object."""
    if isinstance(rule, str):
        yield rule
    for name, value in rule.items() if isinstance(rule, dict) else ():
        if name in ("rule", "pattern", "context", "all", "any"):
            for each in value if isinstance(value, list) else [value]:
                yield from _patterns(each)
