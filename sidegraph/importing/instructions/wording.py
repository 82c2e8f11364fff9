"""Telling from its words whether a passage instructs, or only describes."""

import re
from collections.abc import Sequence

CODE = re.compile(r"``.{1,500}?``|`[^`]+`")

PROGRAM = re.compile(
    r"(?:git|gh|npm|npx|yarn|pnpm|bun|bunx|deno|node|ts-node|tsc|jest|vitest|eslint|prettier|pip3?|python3?|uv|poetry|conda"
    r"|pytest|tox|ruff|black|mypy|cargo|rustup|go|gofmt|make|just|cmake|bazel|mvn|gradle|dotnet|swift|xcodebuild|zig"
    r"|bundle|rails|rake|rspec|composer|php|mix|docker|docker-compose|kubectl|helm|terraform|sudo|rm|curl|wget|sed"
    r"|task|mise|pkill|killall|brew|apt|apt-get|(?:\./|bin/|scripts?/)[\w./-]+)(?=[ `]|$)"
)

_VERBS = """
accept access add address adhere aim align allow analyse analyze annotate anticipate append apply ask assert assign
assume attach await backport batch be break build bump cache call capture catch centralize change check choose cite
clarify clean close co-locate colocate combine comment commit compare configure confirm conform consider consult convert
copy cover create declare decouple default defer define delegate delete deprecate derive describe design disable
disclose distinguish do document drop edit embrace emit enable encapsulate end enforce ensure escape exclude exercise
expect explain export expose extend extract fail fall favor favour fetch fill find finish fix flag focus follow format
gate generate give go group guard handle hide identify ignore implement import include indent initialize inject inline
inspect install introduce investigate invoke isolate keep label lead lean leave let leverage limit link list load log
look maintain make mark match measure mention merge migrate minimize mirror mock modify monitor move name normalize note
omit open optimize order organize parse pass pick pin place plan prefix prepare preserve prevent prioritize propagate
propose protect prove provide pull push put raise re-run reach read rebase rebuild record redact reduce refactor refer
reference refuse regenerate register reject rely remember remove rename render replace reply report reproduce request
require rerun reserve resolve respect respond restart restrict return reuse review rewrite run sanitize save scope
search see select send separate set show sign simplify skip sort specify split squash start state stay stick stop store
strive structure submit suggest summarize surface tag take target tell test think throw track treat trust try type
understand update upgrade use utilize validate verify wait watch work wrap write
"""
_ADVERBS = r"(?:(?:please|then|also|just|first|and|but|so|instead|only|\w+ly),? )*"
_NO_OBJECT = r"(?:is|are|was|has|have|of|lives?|files?|suites?|uses|runs|contains?)\b"
_IMPERATIVE = re.compile(
    r"(?:^\W*|[.!?;:] +|[—–] *| - "
    r"|(?:^\W*|[.:] )(?:if|when|whenever|before|after|for|to|in|on|where|while|once)\b[^.]{0,300}, )"
    rf"{_ADVERBS}(?:{'|'.join(_VERBS.split())}) (?!{_NO_OBJECT})",
    re.I,
)
_BINDING = re.compile(
    r"\b(?:must|should|shall|never|always|do not|don't|avoid|prefer(?:red)?|forbidden|prohibited|banned|mandatory"
    r"|make sure|not allowed|discouraged|be careful|(?:needs?|have|has) to|(?:is|are) required|shouldn't|mustn't)\b"
    r"|^\W*(?:no|only|important|critical|warning)\b|[❌🚫⛔✅]",
    re.I,
)
_EXPECTING = re.compile(
    r"\b(?:requir(?:es?|ed)|needs?|instead|rather than|belongs?|go(?:es)? (?:in|under|through)"
    r"|we (?:use|follow|keep|want)|deliberately|on purpose"
    r"|(?:is|are) (?:fine|expected|acceptable|welcome)|cannot|can't|please)\b|, not\b",
    re.I,
)
_AT_A_MOMENT = re.compile(r"(?i)\b(?:before|after) (?:you |\w+ing\b|each|every|any)|^(?:when|if) (?:you|\w+ing)\b")
_RULES_HEADING = re.compile(
    r"\b(?:rules?|guidelines?|conventions?|style|standards?|principles?|practices|polic(?:y|ies)|gotchas?|pitfalls?"
    r"|requirements|constraints|invariants|boundaries|important|critical|quality|checklist|naming|do|don'ts?|never"
    r"|always|avoid|mistakes|anti-patterns|bite|etiquette|preferences|tips|commits?|security|writing code)\b",
    re.I,
)
_DESCRIBING_HEADING = re.compile(
    r"\b(?:architectur\w+|overview|structure|layout|stack|technolog\w+|components|directories|files|modules|packages"
    r"|features|about|resources|references?|links|dependencies|concepts|flow|map|variables|commands|glossary)\b",
    re.I,
)
_MAP_ENTRY = re.compile(
    r"\W*(?:`[^` ]*[/.][^` ]*`|[\w.-]*/[\w./-]*|[\w-]+\.[a-z]{1,4}\b)(?:, `[^`]+`)*(?:: | [(—–→-]|$)"
)
_COMMAND = rf"`(?:\w+=\S+ |cd \S+ && )*{PROGRAM.pattern}[^`]*`"
_COMMAND_ENTRY = re.compile(
    rf"[^`:.]{{1,50}}(?::| [—–-]) *{_COMMAND}(?:,? (?:or |and )?`[^`]+`)*(?: *\(.*\))?\.?|{_COMMAND}(?: *[:—–#(-].*)?"
)
_REFERENCE_ENTRY = re.compile(r"`[^`]+`(?:(?:,| or| /) `[^`]+`)*(?: \([^)]*\))?(?::| [—–→-] )")
_DESCRIBES = re.compile(r"(?:There|The|\w+(?:[^s\W]s|ed)) |[^:]+: ")
_LONGEST_FRAGMENT = 8  # Words.
_ABOUT_THE_FILE = re.compile(r"(?i)this (?:file|document|guide|rule) (?:provides|contains|captures|describes|serves)")
_ENGLISH = re.compile(r"(?i)\b(?:the|to|and|of|is|for|with|use|not)\b")


def plain(markdown: str) -> str:
    """Return a text on one line, without emphasis, bullets and the addresses of links. Code spans stay as they are."""
    prose = re.sub(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", "", markdown)
    prose = re.sub(r"(?m)^[ \t]*(?:[-*+>]|\d+[.)]) +(?:\[[ x]\] )?", "; ", prose)
    prose = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", " ".join(prose.split()).removeprefix("; "))
    return re.sub(rf"({CODE.pattern})|\*+|(?<!\w)_+|_+(?!\w)", r"\1", prose).replace("’", "'").replace(": ;", ":")


def sentences(text: str) -> list[str]:
    """Return the sentences of a plain text. None ends inside a code span."""
    masked = CODE.sub(lambda span: "x" * len(span[0]), text)
    ends = [end.end() for end in re.finditer(r"(?<!e\.g)(?<!i\.e)(?<!\betc)(?<!\bvs)[.!?。] +(?:; )?", masked)]
    return [text[start:end].strip("; ") for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def commands(text: str) -> bool:
    """Tell whether a plain text has an order in it, or a word such as "must"."""
    return binds(text) or bool(_IMPERATIVE.search(CODE.sub("`code`", text)))


def binds(text: str) -> bool:
    """Tell whether a plain text has a word such as "must" or "never" outside its code."""
    return bool(_BINDING.search(CODE.sub("`code`", text)))


def is_caption(text: str) -> bool:
    """Tell whether a plain text only names the code under it, as "Run the tests:" does."""
    return (
        len(text.split()) <= 6
        and not binds(text)
        and not re.search(r"(?i)\b(?:before|after|when|use|required|format(?=:))\b", text)
    )


def is_english(text: str) -> bool:
    return len(_ENGLISH.findall(text)) * 300 >= len(text)


def lists_rules(headings: Sequence[str]) -> bool:
    """Tell whether list items under these headings are rules. They are, unless the nearest telling one describes."""
    for heading in reversed(headings):
        if _RULES_HEADING.search(heading):
            return True
        if _DESCRIBING_HEADING.search(heading):
            return False
    return True


def states_rule(text: str, headings: Sequence[str], lead: str) -> bool:
    """Tell whether a list item is a rule even if it gives no order. `lead` has the words that open its list."""
    above = [*headings, lead]
    if any(map(_RULES_HEADING.search, above[-2:])) or commands(lead):
        return lists_rules(above)
    is_fragment = len(text.split()) <= _LONGEST_FRAGMENT and (_DESCRIBES.match(text) or len(lead.split()) > 3)
    return lists_rules(above) and not (is_fragment or _REFERENCE_ENTRY.match(text))


def why_left_out(text: str, *, among_rules: bool) -> str:
    """Return what a plain text is if it is no instruction, and else nothing. Among rules, a bare statement is one."""
    if _ABOUT_THE_FILE.match(text) and len(sentences(text)) == 1:
        return "description"
    if binds(text):
        return ""
    if _COMMAND_ENTRY.fullmatch(text) and not _AT_A_MOMENT.search(text):
        return "commands"
    if _MAP_ENTRY.match(text) and (len(text.split()) <= 6 or not commands(text)):
        return "map"
    if commands(text):
        return ""
    return "" if among_rules or _EXPECTING.search(text) or _AT_A_MOMENT.search(text) else "description"
