"""Add Sidegraph's entries to the text of a host's settings, and take them out again. Bad text raises ValueError."""

import json
import re
import tomllib
from typing import Any

Settings = dict[str, Any]

_NAME = "sidegraph"
_OUR_HOOK = re.compile(r"(.*[/\\])?sidegraph-hook(\.exe)?['\"]? [\w-]+( --local)?; exit 0")
_TOML_SERVER = '[mcp_servers.sidegraph]\ncommand = "sidegraph"\nargs = ["mcp"]\n'
_TOML_TABLE = re.compile(r"(^\r?\n)?^\[mcp_servers\.sidegraph[].].*(\r?\n[^[\r\n].*)*(\r?\n)?", re.MULTILINE)


def parse(name: str, text: str) -> Settings:
    try:
        settings = tomllib.loads(text) if name.endswith(".toml") else json.loads(text.rstrip() or "{}")
    except ValueError as error:
        raise ValueError(f"it is not plain {'TOML' if name.endswith('.toml') else 'JSON'} ({error})") from None
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    return settings


def with_entries(name: str, text: str, entries: Settings) -> str:
    """A server that is already there under our name is the user's own version, and stays."""
    before = parse(name, text)
    if name.endswith(".toml"):
        if _NAME in _section(before, "mcp_servers"):
            return text
        text += _line_ends_like(text, ("\n" if text else "") + _TOML_SERVER)
        parse(name, text)
        return text
    settings = parse(name, text)
    for key, value in entries.items():
        if key == "hooks":
            _add_hooks(_section(settings, key), value)
        else:
            _servers(settings, key).setdefault(_NAME, value[_NAME])
    return text if settings == before else _dump(settings, text)


def without_entries(name: str, text: str, entries: Settings) -> str:
    before = parse(name, text)
    if name.endswith(".toml"):
        text = _TOML_TABLE.sub("", text)
        parse(name, text)
        return text
    settings = parse(name, text)
    for key in entries.keys() & settings.keys():
        if key == "hooks":
            _remove_hooks(_section(settings, key))
        else:
            _servers(settings, key).pop(_NAME, None)
        if before[key] and not settings[key]:
            del settings[key]
    return text if settings == before else _dump(settings, text)


def substance(settings: Settings) -> Settings:
    """The settings without their empty sections."""
    inner = {key: substance(value) if isinstance(value, dict) else value for key, value in settings.items()}
    return {key: value for key, value in inner.items() if value not in ({}, [])}


def snippet(name: str, entries: Settings) -> str:
    return _TOML_SERVER if name.endswith(".toml") else json.dumps(entries)


def _section(settings: Settings, key: str) -> Settings:
    section = settings.setdefault(key, {})
    if not isinstance(section, dict):
        raise ValueError(f"its {key!r} is not an object")
    return section


def _servers(settings: Settings, key: str) -> Settings:
    """OpenCode 2 keeps servers in `mcp.servers`, and still reads those that OpenCode 1 keeps in `mcp`."""
    section = _section(settings, key)
    return _section(section, "servers") if key == "mcp" and "servers" in section else section


def _add_hooks(events: Settings, ours: Settings) -> None:
    for event, groups in ours.items():
        present = events.setdefault(event, [])
        if not all(group in _groups(present) for group in groups):
            events[event] = _foreign(present) + groups


def _remove_hooks(events: Settings) -> None:
    for event, groups in list(events.items()):
        if isinstance(groups, list) and groups:
            events[event] = _foreign(groups)
            if not events[event]:
                del events[event]


def _groups(groups: object) -> list[Settings]:
    if isinstance(groups, list) and all(isinstance(g, dict) and isinstance(g.get("hooks", []), list) for g in groups):
        return groups
    raise ValueError("its hooks are not in the form that the host documents")


def _foreign(groups: object) -> list[Settings]:
    kept = []
    for group in _groups(groups):
        hooks = group.get("hooks", [])
        others = [h for h in hooks if not (isinstance(h, dict) and _OUR_HOOK.fullmatch(str(h.get("command"))))]
        if others == hooks:
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept


def _dump(settings: Settings, like: str) -> str:
    indent = re.search(r"^[ \t]+(?=\")", like, re.MULTILINE)
    return _line_ends_like(like, json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n")


def _line_ends_like(like: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in like else text
