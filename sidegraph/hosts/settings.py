"""Add Sidegraph's entries to the text of a host's settings, and take them out again. Bad text raises ValueError."""

import json
import re
import tomllib

from sidegraph.hosts.host import Payload, SettingsFile
from sidegraph.model import jsonc

_Group = dict[str, list[object]]
"""A matcher with its `hooks`, which is the only key that is read here, or a hook that stands alone."""
_NAME = "sidegraph"
_OUR_SCRIPT = "// Written by `sidegraph init`"
_OUR_HOOK = re.compile(r"(.*[/\\])?sidegraph-hook(\.exe)?['\"]? [\w-]+( --local)?; exit 0")
_OUR_TABLE = r"(?m)(^\r?\n)?^\[{}\.sidegraph[].].*(\r?\n[^[\r\n].*)*(\r?\n)?"


def parse(name: str, text: str) -> Payload:
    try:
        settings = tomllib.loads(text) if name.endswith(".toml") else jsonc.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid {'TOML' if name.endswith('.toml') else 'JSON'} ({error})") from None
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    return settings


def with_entries(file: SettingsFile, text: str, hooks: str) -> str:
    """Return the text with our hooks and server. A server that already has our name is the user's own, and stays."""
    if _is_script(file):
        if text.strip() and not text.startswith(_OUR_SCRIPT):
            raise ValueError("Sidegraph did not write it")
        return _line_ends_like(text, hooks)
    before, settings = parse(file.name, text), parse(file.name, text)
    if file.hooks:
        ours = json.loads(hooks)
        if "version" in ours:
            settings.setdefault("version", ours["version"])
        _add_hooks(_section(settings, "hooks"), ours["hooks"])
    if file.servers:
        _servers(settings, file).setdefault(_NAME, file.server)
    if settings == before:
        return text
    if not file.name.endswith(".toml"):
        return _dump(settings, text)
    text += _line_ends_like(text, ("\n" if text else "") + snippet(file, hooks))
    parse(file.name, text)
    return text


def without_entries(file: SettingsFile, text: str) -> str:
    if _is_script(file):
        return "" if text.startswith(_OUR_SCRIPT) else text
    before, settings = parse(file.name, text), parse(file.name, text)
    if file.name.endswith(".toml"):
        text = re.sub(_OUR_TABLE.format(file.servers), "", text)
        parse(file.name, text)
        return text
    if file.hooks and "hooks" in settings:
        _remove_hooks(_section(settings, "hooks"))
    if file.servers and file.servers in settings:
        _servers(settings, file).pop(_NAME, None)
    settings = {key: value for key, value in settings.items() if value or not before[key]}
    if settings != before and list(settings) == ["version"]:
        settings = {}
    return text if settings == before else _dump(settings, text)


def wired_events(file: SettingsFile, text: str) -> list[str]:
    """Return the events for which the text has one of our hooks."""
    if _is_script(file):
        return re.findall(r'async "?([\w.]+)"?\(', text) if text.startswith(_OUR_SCRIPT) else []
    return [event for event, groups in _section(parse(file.name, text), "hooks").items() if _foreign(groups) != groups]


def are_alike(name: str, first: str, second: str) -> bool:
    """Tell whether two texts hold the same settings, layout and empty sections aside."""
    if not name.endswith((".json", ".jsonc")):
        return first.split() == second.split()
    old, new = (_pruned(parse(name, text) | {"version": 1}) for text in (first, second))
    return old == new and jsonc.comments(first) == jsonc.comments(second)


def snippet(file: SettingsFile, hooks: str) -> str:
    """Return our entries alone, in the file's format."""
    if _is_script(file):
        return f"Sidegraph's plugin/hooks/{file.hooks}, under another name."
    if file.name.endswith(".toml"):
        return f"[{file.servers}.{_NAME}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in file.server.items())
    return json.dumps(parse(file.name, with_entries(file, "", hooks)))


def _is_script(file: SettingsFile) -> bool:
    """Tell whether the file is a program of ours, which is written whole."""
    return file.name.endswith(".js")


def _pruned(settings: Payload) -> Payload:
    inner = {key: _pruned(value) if isinstance(value, dict) else value for key, value in settings.items()}
    return {key: value for key, value in inner.items() if value not in ({}, [])}


def _section(settings: Payload, key: str) -> Payload:
    section = settings.setdefault(key, {})
    if not isinstance(section, dict):
        raise ValueError(f"its {key!r} is not an object")
    return section


def _servers(settings: Payload, file: SettingsFile) -> Payload:
    section = _section(settings, file.servers)
    return _section(section, file.preferred_servers) if file.preferred_servers in section else section


def _add_hooks(events: Payload, ours: Payload) -> None:
    for event, groups in ours.items():
        present = events.setdefault(event, [])
        if not all(group in _groups(present) for group in _groups(groups)):
            events[event] = _foreign(present) + _groups(groups)


def _remove_hooks(events: Payload) -> None:
    for event, groups in list(events.items()):
        if isinstance(groups, list) and groups:
            events[event] = _foreign(groups)
            if not events[event]:
                del events[event]


def _groups(groups: object) -> list[_Group]:
    if isinstance(groups, list) and all(isinstance(g, dict) and isinstance(g.get("hooks", []), list) for g in groups):
        return groups
    raise ValueError("its hooks are not in the form that the host documents")


def _foreign(groups: object) -> list[_Group]:
    kept = []
    for group in _groups(groups):
        hooks = group.get("hooks", [])
        others = [hook for hook in hooks if not _is_ours(hook)]
        if others == hooks and not _is_ours(group):
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_HOOK.fullmatch(str(hook.get("command"))))


def _dump(settings: Payload, like: str) -> str:
    found = re.search(r"^[ \t]+(?=\")", like, re.MULTILINE)
    indent = found[0] if found else "  "
    if jsonc.plain(like) != like:
        return _line_ends_like(like, jsonc.edited(like.replace("\r\n", "\n"), settings, indent))
    return _line_ends_like(like, json.dumps(settings, indent=indent, ensure_ascii=False) + "\n")


def _line_ends_like(like: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in like else text
