"""Drafts as people and agents write them: reading a file of them, and checking one's shape."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from typing import cast

from sidegraph.errors import SidegraphError
from sidegraph.model.choices import require_among
from sidegraph.model.fields import Field, fields_of
from sidegraph.model.records import Draft, Json
from sidegraph.model.terms import DECISIONS, KINDS, SCOPES
from sidegraph.model.text import inline

MAX_FIELD_BYTES = 64 << 10
MAX_FILE_BYTES = 64 << 20
MAX_ITEMS = 1000


def read(content: bytes, name: str) -> list[object]:
    """Return the drafts in JSON Lines, JSON or YAML. A line that cannot be read gives its error in place of a draft."""
    if len(content) > MAX_FILE_BYTES:
        raise SidegraphError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SidegraphError(f"{name} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    has_objects = any(line.lstrip().startswith('{"') or line.startswith('{ "') for line in lines)
    whole = _json(text, name, 0)
    if not isinstance(whole, SidegraphError):
        found = [whole]
    elif has_objects and text.lstrip()[0] not in "[-":
        found = [_json(line, name, at) for at, line in enumerate(lines) if line.strip() and line.lstrip()[0] != "#"]
    else:
        from sidegraph.store.yamltext import documents

        found = documents(content, name)
    drafts = [draft for item in found for draft in _unwrapped(item)]
    if not drafts:
        raise SidegraphError(f"{name} holds no draft. Give one JSON object a line, or a YAML list.")
    return drafts


def checked(given: object) -> Draft:
    """Return a draft with tidy names and text and no empty field, or raise an error that says what is wrong."""
    if isinstance(given, SidegraphError):
        raise given
    if not isinstance(given, dict):
        raise SidegraphError('A draft is an object, such as {"kind": "gotcha", "title": "…", "choice": "…"}.')
    draft = {str(name).strip().lower(): value for name, value in given.items() if value not in (None, "", [], {})}
    kind = str(draft.get("kind", "")).strip().lower()
    if kind not in KINDS:
        cause = f"{inline(kind, 40)!r} is no kind" if kind else "The kind is missing"
        raise SidegraphError(f"{cause}. Use one of {', '.join(KINDS)}.")
    one = "An adr" if kind == "adr" else f"A {kind}"
    fields = fields_of(kind)
    known = ["kind", *(field.name for field in fields), "scope", *(["facts"] if kind in DECISIONS else [])]
    for name in draft.keys() - set(known):
        close = "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, known, 1))
        raise SidegraphError(f"{one} has no field {inline(name, 40)!r}.{close} Its fields are {', '.join(known)}.")
    draft |= {field.name: _value(field, draft[field.name]) for field in fields if field.name in draft}
    required = [field.name for field in fields if field.required]
    for name in required:
        if not inline(draft.get(name, "")):
            raise SidegraphError(f"The {name} is empty. {one} needs a {' and a '.join(required)}.")
    if "scope" in draft:
        draft["scope"] = _text("scope", draft["scope"]).lower()
        require_among("scope", [draft["scope"]], SCOPES)
    if "rule" in draft and kind != "constraint":
        raise SidegraphError(f"Only a constraint can carry a rule, and this is {one.lower()}.")
    if "facts" in draft:
        draft["facts"] = [checked(_fact(fact)) for fact in _items("facts", draft["facts"])]
    return cast(Draft, {name: value for name, value in draft.items() if value} | {"kind": kind})


def _json(text: str, name: str, lines_before: int) -> object:
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        return SidegraphError(f"{name}, line {lines_before + error.lineno}, is not valid JSON: {error.msg}.")
    except (RecursionError, ValueError):
        return SidegraphError(f"{name}, line {lines_before + 1}, is nested too deeply or has too long a number.")


def _object(pairs: list[tuple[str, object]]) -> Json:
    """Return an object in which a repeated name, of which JSON would keep the last, is one that `checked` refuses."""
    found: Json = {}
    for name, value in pairs:
        found[f"{name} (given twice)" if name in found else name] = value
    return found


def _unwrapped(item: object) -> Iterator[object]:
    if isinstance(item, dict) and list(item) == ["drafts"]:
        item = item["drafts"]
    yield from item if isinstance(item, list) else [item]


def _fact(given: object) -> object:
    return {"statement": given, "kind": "fact"} if not isinstance(given, dict) else given | {"kind": "fact"}


def _value(field: Field, given: object) -> object:
    """Return a field's value in the field's shape. A rule or a trigger is checked later, against the code."""
    if field.shape == "rule":
        return given
    if field.shape == "triggers":
        return _items("triggers", given)
    if field.is_list:
        # An empty target or id, as from an unset shell variable, would quietly change what the record is about.
        return _texts(field.name, given, may_be_empty=field.shape == "words")
    if field.shape == "points" and isinstance(given, list):
        given = "\n".join(f"- {item}" for item in _texts(field.name, given, may_be_empty=True))
    text = _text(field.name, given)
    if field.shape == "line":
        return " ".join(text.split())
    return text.lower() if field.shape in ("slug", "domain") else text


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise SidegraphError(f"The {name} must be text, not {inline(json.dumps(value, default=str), 60)}. Quote it.")
    if len(value.encode(errors="replace")) > MAX_FIELD_BYTES:
        raise SidegraphError(f"The {name} is over the limit of 64 KiB. Shorten it, and point to a file for the rest.")
    return value.replace("\r\n", "\n").replace("\r", "\n").strip()


def _texts(name: str, value: object, *, may_be_empty: bool) -> list[str]:
    texts = [_text(f"item of {name}", item) for item in _items(name, value)]
    if not may_be_empty and not all(texts):
        raise SidegraphError(f"An item of {name} is empty. Fill it in, or leave it out.")
    return list(dict.fromkeys(filter(None, texts)))


def _items(name: str, value: object) -> list[object]:
    items = list(value) if isinstance(value, list | tuple) else [value]
    if len(items) > MAX_ITEMS:
        raise SidegraphError(f"There are more than {MAX_ITEMS:,} {name}. Split the draft, or anchor a folder.")
    return items
