"""One document, read as a decision record."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.exchange.documents import exported
from sidegraph.exchange.documents.dates import date_pattern, dates_in
from sidegraph.exchange.documents.fields import Field, header_fields
from sidegraph.exchange.documents.finding import in_decisions_folder, is_plan, suffix_of
from sidegraph.exchange.documents.options import rejected_options
from sidegraph.exchange.documents.references import CITATION, number_of, stem_of
from sidegraph.exchange.documents.sections import Page, Section, read_page, text_of
from sidegraph.exchange.documents.status import Stated, stated
from sidegraph.exchange.documents.titles import title_of, written_title
from sidegraph.exchange.documents.words import fold, pattern, role_of

_ABOUT_RECORDS = re.compile(
    r"\b(intro(duction)?|overview|guide(lines)?|process|format|about|log|list|adrs?|decisions|glossary)\b", re.I
)
_NUMBERING = re.compile(r"^[\W_]*(?:(?:[a-z]+-)?adr|[a-z]{1,4}(?=-?\d))?[\W\d_]*")
_TEMPLATE_NAME = (
    r"(?:(?:m?[a-z]dr|decision|record|short|long|x+|n+|y+|m+|d+)[\W_]*)*<template>"
    r"(?:[\W_]+(?:adr|short|long|minimal|bare|full))*"
)
_OWN_FIELD = ("consequences", "options", "alternatives", "status", "decision", "context")
_MOST_SECTIONS = 2000
_PLACEHOLDER = r"\{[^{}]*\}+|\[[^\[\]]*\]|<[^<>]*>"


class NotARecord(SidegraphError):
    """The message says what it is instead."""


class Adr(NamedTuple):
    path: str
    title: str
    stated: Stated
    date: str | None
    texts: dict[str, str]
    """`context`, `choice`, `rejected` and `consequences`."""
    document: str
    """The whole text. Empty for an exported record, which its texts hold whole."""
    plan: bool
    warning: str
    front: dict[str, Any]


def digest(text: str) -> str:
    """The same for any line ends and blank lines."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]


def read_adr(path: str, text: str, day_first: bool | None = None, named: bool = False) -> Adr:
    """A file that the user `named` is taken even when it lacks the shape of a record."""
    page = read_page(text, suffix_of(path))
    if isinstance(ours := page.front.get(exported.MARK), dict):
        if "status" in ours:
            raise NotARecord("it is a page from `export okf`; only `export adr` writes files that import back")
        return _exported(path, page, text)
    if len(page.sections) > _MOST_SECTIONS:
        raise NotARecord(f"it has more than {_MOST_SECTIONS:,} headings")
    fields = header_fields(page)
    written = written_title(page, fields)
    title = title_of(written, path)
    status = stated(page, fields, title, path)
    date, warning = _date(page, fields, path, day_first)
    adr = Adr(path, title, status, date, _texts(page), page.text, is_plan(path), warning, page.front)
    if reason := _why_no_record(adr, page, written) or ("" if named else _why_unlike_one(adr, page)):
        raise NotARecord(reason)
    return adr


def _exported(path: str, page: Page, text: str) -> Adr:
    """Only its front matter says how it stands, whatever its texts hold."""
    front = page._replace(sections=[])
    fields = header_fields(front)
    title, texts = exported.read_body(text)
    date, warning = _date(front, fields, path, None)
    return Adr(path, title, stated(front, fields, "", path), date, texts, "", False, warning, page.front)


def _texts(page: Page) -> dict[str, str]:
    choice = _text(page, "decision") or _text(page, "proposal")
    context = _text(page, "context")
    rest = [section for section in page.sections if section.role not in ("status", "date", "title", "changelog")]
    if not choice:
        choice = text_of([section for section in rest if not section.role and section.level > 1] or rest)
    return {
        "context": context,
        "choice": choice or context,
        "rejected": rejected_options(page, choice),
        "consequences": _text(page, "consequences"),
    }


def _text(page: Page, role: str) -> str:
    """The sections with this role, without subsections that have a field of their own."""
    parts = []
    for at in page.find(role):
        section = page.sections[at]
        own = section.heading.partition(": ")[2] if at > 1 else ""
        parts.append(f"{own}\n\n{text_of([section, *_belonging(page.under(at), role)])}".strip())
    return "\n\n".join(filter(None, parts))


def _belonging(subsections: list[Section], role: str) -> Iterator[Section]:
    apart = None
    for section in subsections:
        if not apart or section.level <= apart.level:
            apart = section if section.role in _OWN_FIELD and section.role != role else None
        if not apart:
            yield section


def _date(page: Page, fields: list[Field], path: str, day_first: bool | None) -> tuple[str | None, str]:
    """The date field, else the earliest in the status or the change log, else the one in the name."""
    labelled = [field.value for field in fields if role_of(field.label) == "date"]
    history = [field.value for field in fields if role_of(field.label) == "status"]
    history += [line for at in page.find("changelog") for line in page.sections[at].prose]
    name = re.sub(r"(?<!\d)\d{1,3}-(?=\d{4})", "", "/".join(path.split("/")[-2:]))  # Without a number before a date.
    for value in labelled:
        if found := dates_in(value, day_first):
            return found[0], ""
    if found := sorted(dates_in("\n".join(history), day_first)) or dates_in(name, None):
        return found[0], ""
    for value in labelled + history:
        if (unread := date_pattern().search(fold(value))) and dates_in(unread[0], True):
            return None, f"the date {unread[0]} could be day first or month first; write it as YYYY-MM-DD"
    unknown = [value.strip() for value in labelled if re.search(r"\d", value)]
    return None, f"the date {unknown[0][:40]!r} was not understood; write it as YYYY-MM-DD" if unknown else ""


def _why_no_record(adr: Adr, page: Page, written: list[str]) -> str:
    name = _NUMBERING.sub("", fold(stem_of(adr.path)))
    if not re.search(r"\w", "".join(line for section in page.sections for line in section.prose)):
        return "it only includes another file" if "include::" in page.body else "it is empty"
    if re.fullmatch(r"include::\S+", adr.document):
        return "it only includes another file"
    if pattern("<index>").fullmatch(name) and (number_of(stem_of(adr.path)) or 0) == 0:
        return "it is an index"
    if _is_template(adr, name, written[0] if written else ""):
        return "it is a template"
    if sum(bool(CITATION.match(section.heading)) for section in page.sections) > 1 and len(page.find("decision")) > 1:
        return "it holds several records; give each a file of its own"
    return ""


def _is_template(adr: Adr, name: str, heading: str) -> bool:
    """A file named like one is still a record if it was filled in."""
    has_own_heading = heading and not pattern("<template>").search(fold(heading))
    filled = adr.date and adr.stated.status != "none" and has_own_heading
    if pattern(_TEMPLATE_NAME).fullmatch(name) and not filled:
        return True
    if re.match(r"(?i)\W*([a-z]{1,4}\W)?(x{3,}|n{3,})\b", heading):
        return True
    return not all(re.sub(_PLACEHOLDER, "", text).strip(" .") for text in (adr.title, adr.texts["choice"]))


def _why_unlike_one(adr: Adr, page: Page) -> str:
    stem = stem_of(adr.path)
    if adr.plan:
        wanted = re.search(r"(?i)design|proposal|plan|research|architecture|prd|^\d", stem) or page.find("decision")
        feature = stem == "spec" and re.match(r"\d", posixpath.basename(posixpath.dirname(adr.path)))
        return "" if wanted or feature else "it is a task list or a specification beside a plan"
    numbered = number_of(stem) is not None or re.match(r"(?i)(adr\W?)?\d", stem)
    if numbered and (in_decisions_folder(adr.path) or re.match(r"\d{3}", stem)):
        return ""
    stated_status = adr.stated.status not in ("none", "unknown")
    if page.find("decision") or (stated_status and (page.find("context") or in_decisions_folder(adr.path))):
        return ""
    if in_decisions_folder(posixpath.basename(posixpath.dirname(adr.path)) + "/") and not _ABOUT_RECORDS.search(stem):
        return ""
    return "it has no number, status or decision; name the file itself to import it anyway"
