"""One stored file: its bytes, its id, and how far it can be trusted."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import rfc8785

from sidegraph.model.events import UNKNOWN
from sidegraph.model.records import FORMAT, Json
from sidegraph.model.terms import Fault
from sidegraph.store.schema import validation_error

MAX_BYTES = 8 << 20
MAX_DEPTH = 32
_NAME = re.compile(r"[a-z]+-([0-9a-f]{16})\.json")


class Entry(NamedTuple):
    id: str = ""
    body: Json | None = None
    """None when the file is skipped."""
    fault: Fault = ""
    """Empty for a sound file."""
    detail: str = ""


def content_id(body: Mapping[str, Any]) -> str:
    return hashlib.sha256(rfc8785.dumps(body)).hexdigest()[:16]


def serialise(body: Mapping[str, object]) -> bytes:
    return (json.dumps(body, indent=2, ensure_ascii=False) + "\n").encode()


def named_id(name: str) -> str:
    """Return the id that a file's name claims, or nothing."""
    match = _NAME.fullmatch(name)
    return match[1] if match else ""


def parse(section: str, name: str, content: bytes) -> Entry:
    """Return what a file of `records` or `events` holds, and its fault if it has one."""
    try:
        body = _decoded(content)
        true_id = content_id(body)
    except (ValueError, RecursionError) as error:
        cause = "it holds merge conflict markers" if b"\n=======" in content else f"it is not valid JSON ({error})"
        return Entry(fault="damaged", detail=cause)
    if not isinstance(body, dict):
        return Entry(fault="damaged", detail="it is not a JSON object")
    claimed = named_id(name)
    if claimed and body.get("purged") and body == stub(section, body):
        true_id = claimed
    if isinstance(body.get("format"), int) and body["format"] > FORMAT:
        found = Entry(true_id, body, "newer", f"it has format {body['format']}, so upgrade Sidegraph to read it")
    elif problem := validation_error(section.removesuffix("s"), body):
        found = Entry(true_id, body, "damaged", f"it is not valid ({problem})")
    elif true_id != claimed:
        found = Entry(true_id, body, "edited", "its content no longer matches its name")
    else:
        return Entry(true_id, body)
    if section == "records":
        return found if found.fault == "edited" and not body.get("purged") else found._replace(body=None)
    if validation_error("event", body, "/$defs/envelope"):
        return found._replace(body=None)
    envelope = {field: body[field] for field in ("records", "by", "after")}
    return found._replace(id=claimed or true_id, body=envelope | {"verb": UNKNOWN})


def stub(section: str, body: Mapping[str, object]) -> Json:
    """Return what a purge leaves of a record or an event."""
    kept = ("format", "kind", "supersedes", "rewords") if section == "records" else body.keys() - {"reason"}
    return {field: value for field, value in body.items() if field in kept} | {"purged": True}


def _decoded(content: bytes) -> Any:
    """Parse JSON of a bounded depth. `1.0` and `1` give one id, so they must also mean the same."""
    body = json.loads(content, parse_float=_number)
    level = [body]
    for _ in range(MAX_DEPTH):
        inside = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [value for values in inside for value in values if isinstance(value, dict | list)]):
            return body
    raise ValueError(f"nested more than {MAX_DEPTH} deep")


def _number(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() and abs(number) < 2**53 else number
