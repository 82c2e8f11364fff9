"""A record's title and labelled values, from its front matter, its first lines or a file of metadata beside it."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sidegraph.importing.documents.discovery import suffix_of
from sidegraph.importing.documents.references import number_of, stem_of
from sidegraph.importing.documents.sections import Page, Section, read_front_matter
from sidegraph.importing.documents.vocabulary import LINK, STATUS, fold, pattern, plain, role_of

_BODY = ("context", "decision", "options", "alternatives", "consequences")
_LONGEST = 2000  # Characters of one statement that are read.
_SLOTS = ("status", "date", "title")
_TABLE_RULE = re.compile(r"\s*[|+][-|+:= ]*|=+(?: +=+)+")
_ITEM = re.compile(r"\s*(?:>\s*)*(?:[-*+]|\d+\.) ")
_LABELLED = re.compile(r"[^\w\[(]*([^\W\d][^:：\[\](),.]{0,30}?)[*_\s]*[:：]+(?!//)(?:[*_]+(?=\s|$))?\s*(.*)", re.S)
_BOLD_LABEL = re.compile(r"[-*+ ]*?(?:\*\*|__)?(\w+)(?:\*\*|__| +[-–—=](?= ))[\s–—-]*(.+)")
_NEXT_FIELD = re.compile(r"<br ?/?>|\s[·•|]\s+(?=[^:：|·•]{1,24}[:：])|(?<=\S)\s+(?=\*\*[^*:]{1,20}(?::\*\*|\*\*:))")
_MARK = r"[\s.:：)\]|·–—-]"
_ID = r"(?:[a-z]+-)*?(?:m?adr|(?:architectur(?:e|al) )?decision record|decision(?= ?#?\d))"
_PREFIX = re.compile(
    rf"(?:.{{1,40}}? [-–—] (?={_ID}(?::|\W?(?:[a-z]+-)?\d)))?[^\w`\"'(.]*"
    rf"(?:{_ID}(?:[-‑_ #:]*(?:[a-z]+-)?\d+(?:[-.]\d+)*[a-z]?(?:{_MARK}+|$)|\]|\s*[:：–—-]\s)"
    r"|(?:design|title|decision):|[a-z]{1,4}-?\d{3,4}\s?[:–—-]\s)\s*",
    re.I,
)
_SERIES = re.compile(
    rf"\[?(?:(?:[A-Z]EP[- ]?|(?:DEC|DR|D)-)\d+{_MARK}+|D\d+[:.] |(?:[A-Z]{{2,5}}[- ]?)?(?:N{{3,}}|X{{3,}}){_MARK}+"
    r"|[A-Z]{2,5}[- ]?(?P<number>\d+)(?:\]:?|\s?[:–—]|[ .]-?(?= ))\s*)"
)
_GENERIC = r"(?:.* - )?(?:architectur\w+ )?(?:decision record|adr|design)(?: <template>)?|your short, descriptive title"
_DATE = r"(?:19|20)\d\d-?\d\d-?\d\d"
_SUFFIXES = (".yaml", ".yml", ".toml", ".json")
_OF_THE_FOLDER = re.compile(r"[._]?(?:[a-z]ep|adr|rfc|rfd|meta(?:data)?|proposal|decision|status|info|index)", re.I)


class Field(NamedTuple):
    label: str
    """Folded and plain. Empty for a line that has none."""
    value: str


def header_fields(page: Page, metadata: Mapping[str, object] | None = None) -> list[Field]:
    """Return the metadata, what stands before the body, and the sections anywhere whose heading is a label."""
    entries = [*page.front.items(), *(metadata or {}).items()]
    found = [Field(label_of(key), _flat(value)) for key, value in entries]
    header, outermost = True, page.find("status")
    for at, section in enumerate(page.sections):
        opening = at == 0 or (at == 1 and not section.role)
        header = header and section.role not in _BODY and (at < 3 or bool(section.role) or section.level == 1)
        known = any(role_of(field.label) == "status" for field in found) if at in outermost else False
        topic = known and not header and section.level > 2  # Deep in a design, "Status" is often part of an API.
        if (at in outermost and not topic and not _nested(page, at)) or (header and section.role in ("date", "title")):
            heading = _labelled(section.heading)
            own = [heading] if heading.label and heading.value else []
            found += own + _section_fields(section, alone=not own)
        elif is_link_label(label := label_of(section.heading)):
            found.append(Field(label, "\n".join(statements(section.prose))))
        elif opening or (header and section.role != "changelog"):
            found += fields_in(section.prose)
    return found


def fields_in(lines: list[str]) -> list[Field]:
    found: list[Field] = []
    waiting = False
    for statement in statements(_untabled(lines)):
        field = _labelled(statement)
        listed = found and _ITEM.match(statement) and (waiting or "\n" in found[-1].value)
        if waiting and role_of(found[-1].label) == "status" and pattern(STATUS).fullmatch(field.label):
            field = Field("", statement)  # A status with its reason, as in "Rejected: too slow".
        if (waiting and not field.label) or (listed and not field.label):
            found[-1] = Field(found[-1].label, f"{found[-1].value}\n{statement}")
            waiting = False
        else:
            found.append(field)
            waiting = bool(field.label) and not field.value
    return found


def statements(lines: list[str]) -> list[str]:
    """Return paragraphs, list items and fields, each on one line."""
    found: list[str] = []
    wrapped = False
    for line in lines:
        text = re.sub(r"^[\s>]+", "", line)
        if wrapped and text and not (_ITEM.match(line) or text[0] == "|" or _labelled(text).label):
            found[-1] += f" {text}" if text[0].islower() or not _is_short(found[-1]) else f". {text}"
        elif text:
            found += _NEXT_FIELD.split(text[:_LONGEST])
        wrapped = bool(text) and len(found[-1]) < _LONGEST and not _is_slot(text)
    return found


def is_link_label(label: str) -> bool:
    return bool(pattern("<supersedes>|<superseded>(?: ?<preposition>)?").fullmatch(label))


def _is_short(statement: str) -> bool:
    """Tell whether the line ends without a stop, as a status does, and is not wrapped."""
    text = fold(plain(statement[:200]))
    return len(statement) < 200 and len(text) < 45 and not pattern(r"(<preposition>|[:,@]|adr)$").search(text)


def _section_fields(section: Section, alone: bool) -> list[Field]:
    """Return its text as the value of its heading, apart from the fields that it holds."""
    inner = [field for field in fields_in(section.prose) if role_of(field.label) or is_link_label(field.label)]
    rest = [line for line in statements(_untabled(section.prose)) if role_of(_labelled(line).label) not in _SLOTS]
    return [Field(section.role if alone else "", "\n".join(rest)), *inner]


def _nested(page: Page, at: int) -> bool:
    """Tell whether the section belongs to an option."""
    return any(page.sections[at] in page.under(parent) for parent in page.find("options", "alternatives"))


def _labelled(statement: str) -> Field:
    if found := _LABELLED.fullmatch(statement):
        return Field(label_of(found[1]), found[2])
    if (found := _BOLD_LABEL.fullmatch(statement)) and role_of(found[1]) in _SLOTS:
        return Field(label_of(found[1]), found[2])
    bare = len(statement) < 30 and "(" not in statement and role_of(statement) in _SLOTS
    if bare and not pattern(r"\W*<accepted>").match(fold(statement)):
        return Field(role_of(statement), "")
    if len(statement) < 20 and pattern(r"- (?:<supersedes>|<superseded>[- ]by)").fullmatch(fold(statement)):
        return Field(label_of(statement), "")  # A table cell, whose value is in the next one.
    return Field("", statement)


def _untabled(lines: list[str]) -> list[str]:
    """Return table rows as `label: value` lines, whether the labels run down the side or along the top."""
    return list(_row_lines([cells_of(line) or line for line in lines if not _TABLE_RULE.fullmatch(line)]))


def cells_of(line: str) -> list[str]:
    """Return the cells of a table row, also after AsciiDoc's `h|` or between reStructuredText's spaces."""
    if row := re.fullmatch(r"\s*[ahs]?\|(.*)", line):
        return [cell.strip() for cell in re.split(r"(?<!\\)\|", row[1].strip("|"))]
    cells = re.split(" {2,}", line, maxsplit=1)
    return cells if len(cells) == 2 and _is_slot(cells[0]) else []


def _is_slot(word: str) -> bool:
    return word.isalpha() and role_of(word) in _SLOTS


def _row_lines(rows: list[list[str] | str]) -> Iterator[str]:
    top: list[str] = []
    column = 0
    for row in rows:
        if isinstance(row, str):
            top = top if not row else []
            yield row
        elif top and len(row) == 1:  # AsciiDoc usually gives each cell a line.
            yield f"- {top[column % len(top)]}: {row[0]}"
            column += 1
        elif top:
            yield from (f"- {label}: {value}" for label, value in zip(top, row, strict=False))
        elif _names_columns(row):
            top, column = row, 0
        else:
            yield f"- {plain(row[0]).rstrip(':：')}: {' | '.join(row[1:])}" if len(row) > 1 else f"- {row[0]}"


def _names_columns(row: list[str]) -> bool:
    labels = sum(role_of(cell) in ("status", "date") for cell in row)
    return labels > (len(list(filter(None, row))) <= 2) and not re.search(r"\d", "".join(row))


def label_of(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=By$)|[-_]", " ", plain(text))
    return re.sub(r"^\W+|\W+$", "", fold(spaced))


def _flat(value: object) -> str:
    values = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return ", ".join(item for item in values if isinstance(item, str))[:_LONGEST]


def written_title(page: Page, fields: list[Field]) -> list[str]:
    """Return what may be the title, likeliest first, as written."""
    headings = page.sections[1:3]
    labelled = [field.value.strip().partition("\n")[0] for field in fields if role_of(field.label) == "title"]
    lines = [line for line in page.sections[0].prose if line.strip()][:1]
    usable = [section for section in headings if not section.role or _has_own_words(section.heading, section.role)]
    first = [section.heading for section in usable if section is headings[0] or section.level < headings[0].level]
    top = first[:1] if usable and usable[0].level == 1 else []
    opening = [line for line in lines if _PREFIX.match(plain(line))]
    return [title for title in map(_unmarked, [*opening, *top, *labelled, *first]) if title]


def title_of(written: list[str], path: str) -> str:
    stem = stem_of(path)
    for title in written:
        bare = _unnumbered(title, number_of(stem))
        if bare and not pattern(_GENERIC).fullmatch(fold(bare)):
            return bare
    if re.fullmatch("design|proposal|plan|research|spec", stem):
        stem = posixpath.basename(posixpath.dirname(path)) or stem
    words = re.sub(rf"(?i)^(?:{_ID}[-_ ]?(?:[a-z]+-)?|[a-z]?dr-?)?(?:{_DATE}|\d+)", "", stem)
    return re.sub(r"[-_\s]+", " ", words).strip() or stem


def _has_own_words(heading: str, role: str) -> bool:
    """Tell whether it can be a title, as `Decision: use Postgres` can and `Status: accepted` cannot."""
    opening = re.split("[(:]", heading)[0]
    return not role_of(opening) or (role in ("decision", "proposal", "title") and bool(heading.partition(": ")[2]))


def _unmarked(text: str) -> str:
    return " ".join(
        re.sub(r"\*\*|`+|\\(?=\W)|\{#[\w-]+\}$|</?(?:a|b|span|img)\b[^>]*>", "", LINK.sub(r"\1", text)).split()
    )


def _unnumbered(title: str, number: int | None) -> str:
    if found := _PREFIX.match(title):
        title = title[found.end() :]
    elif (found := _SERIES.match(title)) and (not found["number"] or int(found["number"]) == number):
        title = title[found.end() :]  # "ISO 8601: dates" keeps its number, which is not the record's.
    own = "|[0-9]+" if title.startswith(f"{number} ") else ""
    title = re.sub(rf"^[\[#]?(?:{_DATE}|0\d+|\d+(?=[.:：)\]](?!\d)| [-–—] ){own}){_MARK}+", "", title)
    return re.sub(r"\s*\(ADR\W?\d+\)$", "", title).strip()


def metadata_names(document: str, beside: Collection[str]) -> list[str]:
    """Return the names in a folder that describe this document: its namesakes, and the folder's own if it leads it."""
    own = posixpath.splitext(document)[0]
    files = [name for name in beside if name.lower().endswith(_SUFFIXES)]
    leads = bool(files) and (own.lower() in ("readme", "index") or sum(bool(suffix_of(name)) for name in beside) == 1)
    stems = {name: posixpath.splitext(name)[0] for name in sorted(files)}
    namesakes = (own, document, f"{own}.meta")
    return [name for name, stem in stems.items() if stem in namesakes or (leads and _OF_THE_FOLDER.fullmatch(stem))]


def read_metadata(text: str) -> dict[str, object]:
    """Return the entries that say how a record stands. A change to any other makes no new version of it."""
    entries = read_front_matter(text)
    entries = entries | inner if isinstance(inner := entries.get("metadata"), dict) else entries
    return {
        key: value
        for key, value in entries.items()
        if value and (role_of(label_of(key)) in _SLOTS or is_link_label(label_of(key)))
    }
