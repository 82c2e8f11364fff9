"""Reading SARIF 2.1.0, as analyzers write it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from sidegraph.errors import SidegraphError
from sidegraph.model.records import Json
from sidegraph.model.text import inline

MAX_BYTES = 256 << 20
LEVELS = ("error", "warning", "note")

_LONGEST = 1000
_LAST_LINE = 2**31
_TYPES = {str: "text", int: "a number", bool: "true or false", list: "a list", dict: "an object"}


class Result(NamedTuple):
    place: str
    """A path as the analyzer saw it, with forward slashes; empty if it gave none."""
    line: int | None
    rule: str
    level: str
    message: str


class Run(NamedTuple):
    tool: str
    category: str
    """Tells apart the runs of one tool that look at different things."""
    results: list[Result]


def read(content: bytes, name: str) -> list[Run]:
    if len(content) > MAX_BYTES:
        raise SidegraphError(f"{name} is over the limit of {MAX_BYTES >> 20} MiB. Run the analyzer with fewer rules.")
    try:
        log = json.loads(content)
    except json.JSONDecodeError as error:
        raise _malformed(name, f"line {error.lineno} is not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise _malformed(name, "it is not JSON in UTF-8, or is nested too deeply") from None
    if not isinstance(log, dict) or not isinstance(log.get("runs"), list):
        raise _malformed(name, 'it has no list of "runs"')
    if not str(log.get("version", "2")).startswith("2"):
        raise _malformed(name, f"its version is {inline(str(log['version']), 20)}")
    runs = []
    for number, run in enumerate(log["runs"], 1):
        try:
            runs.append(_run(run))
        except _Shape as error:
            raise _malformed(name, f"in run {number}, {error}") from None
    return runs


class _Shape(Exception):
    pass


def _run(run: Any) -> Run:
    tool = _get(run, "tool.driver.name", str)
    if not tool:
        raise _Shape("the tool has no name")
    results = _get(run, "results", list)
    failed = any(_get(call, "executionSuccessful", bool) is False for call in _get(run, "invocations", list) or ())
    if results is None or (failed and not results):
        raise _Shape("the analyzer did not finish, and gave no results")
    rules = _get(run, "tool.driver.rules", list) or []
    by_id = {_get(rule, "id", str): rule for rule in rules}
    category = (_get(run, "automationDetails.id", str) or "").rpartition("/")[0]
    return Run(_clean(tool), _clean(category), list(_results(run, results, rules, by_id)))


def _results(run: Json, results: list[Any], rules: list[Any], by_id: dict[str, Any]) -> Iterator[Result]:
    for number, result in enumerate(results, 1):
        try:
            rule_id = _get(result, "ruleId", str) or _get(result, "rule.id", str)
            rule = by_id.get(rule_id) or _item(rules, _get(result, "ruleIndex", int))
            if _is_open(result):
                level = _get(result, "level", str) or _get(rule, "defaultConfiguration.level", str) or "warning"
                where = _get(_item(_get(result, "locations", list), 0), "physicalLocation", dict)
                line = _get(where, "region.startLine", int) or 0
                yield Result(
                    _clean(_place(run, _get(where, "artifactLocation", dict))),
                    line if 0 < line < _LAST_LINE else None,
                    _clean(rule_id or _get(rule, "id", str) or ""),
                    level if level in LEVELS else "note",
                    _clean(_message(result, rule)),
                )
        except (_Shape, ValueError) as error:
            raise _Shape(f"result {number}: {inline(str(error), 200)}") from None


def _is_open(result: Json) -> bool:
    waivers = [_get(each, "status", str) for each in _get(result, "suppressions", list) or ()]
    suppressed = any(status in (None, "accepted") for status in waivers)
    passed = _get(result, "kind", str) in ("pass", "notApplicable")
    return not (suppressed or passed or _get(result, "baselineState", str) == "absent")


def _place(run: Json, artifact: Json | None) -> str:
    if artifact and "uri" not in artifact:
        artifact = _get(_item(_get(run, "artifacts", list), _get(artifact, "index", int)), "location", dict)
    uri, base = (_get(artifact, "uri", str) or "").replace("\\", "/"), _get(artifact, "uriBaseId", str)
    bases = dict(_get(run, "originalUriBaseIds", dict) or {})
    while uri and base in bases:
        outer = bases.pop(base)
        start, base = _get(outer, "uri", str), _get(outer, "uriBaseId", str)
        uri = urljoin(start.rstrip("/") + "/", uri) if start else uri
    return unquote(urlsplit(uri).path if uri.startswith("file:") else uri)


def _message(result: Json, rule: Json | None) -> str:
    template = (_get(rule, "messageStrings", dict) or {}).get(_get(result, "message.id", str))
    text: str = _get(result, "message.text", str) or _get(template, "text", str) or ""
    arguments = _get(result, "message.arguments", list) or []
    filled = re.sub(r"\{(\d{1,3})\}", lambda slot: str(_item(arguments, int(slot[1])) or slot[0]), text[:_LONGEST])
    return filled or _get(rule, "shortDescription.text", str) or ""


def _get(value: Any, route: str, expected: type) -> Any:
    """The value at the end of a dotted route, or None if it is left out."""
    for name in route.split("."):
        if value is not None and not isinstance(value, dict):
            raise _Shape(f'what should hold "{name}" is not an object')
        value = value.get(name) if value else None
    if value is not None and not isinstance(value, expected):
        raise _Shape(f'"{route}" is not {_TYPES[expected]}')
    return value


def _item(items: list[Any] | None, at: int | None) -> Any:
    return items[at] if items and at is not None and 0 <= at < len(items) else None


def _clean(text: str) -> str:
    return text[:_LONGEST].encode(errors="replace").decode()


def _malformed(name: str, cause: str) -> SidegraphError:
    return SidegraphError(f"{name} is not usable SARIF 2.1.0: {cause}. Nothing was changed. Run the analyzer again.")
