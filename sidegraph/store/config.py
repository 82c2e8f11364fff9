"""`.sidegraph/config.yaml`: the team's settings, and the one file of the store that people edit."""

import posixpath
import re
from pathlib import Path

from sidegraph.errors import SidegraphError
from sidegraph.model.paths import STORE
from sidegraph.model.records import Json
from sidegraph.model.text import inline
from sidegraph.store.files import Store, read_bounded
from sidegraph.store.schema import schema, validation_error

NAME = "config.yaml"
_MAX_BYTES = 64 << 10
_SHOWN = f".sidegraph/{NAME}"
_POLICY_LINE = rb"(?im)^([^#\n]*)ratify[_-]policy *:[^#\r\n]*?(?= *(#|\r|$))"
_SWITCHES = {"on": True, "yes": True, "off": False, "no": False}


def defaults() -> Json:
    return {name: setting["default"] for name, setting in schema("config")["properties"].items()}


def load(store: Store) -> Json:
    try:
        return parse(read_bounded(Path(store.folder, NAME), _MAX_BYTES))
    except (FileNotFoundError, NotADirectoryError):
        return defaults()
    except (OSError, ValueError) as error:
        raise SidegraphError(f"{_SHOWN} cannot be read: {error}.") from None


def parse(content: bytes) -> Json:
    settings = _unchecked(content)
    if problem := validation_error("config", settings):
        raise SidegraphError(f"{_SHOWN} is not valid: {problem}. Its settings are {', '.join(defaults())}.")
    if settings.get("trunk") and "/" not in settings["trunk"]:
        raise SidegraphError(f"{_SHOWN} is not valid: `trunk` is a remote-tracking ref, such as `origin/main`.")
    for folder in settings.get("include", ()):
        if folder.partition("/")[0] in ("", ".", "..", ".git", STORE) or not folder.isprintable() or ":" in folder:
            raise SidegraphError(
                f"{_SHOWN} is not valid: `include` takes folders inside the work tree, not {inline(folder, 100)!r}."
            )
    return defaults() | settings


def merging(content: bytes) -> tuple[str, bool]:
    """Return the `trunk` of committed settings, and whether their policy is `merged`. No other line has to be valid."""
    try:
        settings = _unchecked(content) if content else {}
    except SidegraphError:
        settings = {}
    return str(settings.get("trunk", "")), settings.get("ratify_policy") == "merged"


def merging_in(store: Store) -> tuple[str, bool]:
    """Return the same of a store's settings in the work tree."""
    try:
        return merging(read_bounded(Path(store.folder, NAME), _MAX_BYTES))
    except (OSError, ValueError):
        return "", False


def _unchecked(content: bytes) -> Json:
    from sidegraph.store.yamltext import documents

    try:
        found = documents(content, _SHOWN) or [{}]
    except SidegraphError as error:
        raise SidegraphError(f"{error} Correct it; an empty file gives the defaults.") from None
    if len(found) > 1 or not isinstance(found[0], dict):
        raise SidegraphError(f"{_SHOWN} must be lines of `name: value`, such as `ratify_policy: manual`.")
    given = {_plain(name).replace("-", "_"): value for name, value in found[0].items() if value is not None}
    return {name: _value(name, value) for name, value in given.items()}


def save(store: Store, policy: str | None) -> None:
    """Create the file if it is missing, and set the policy if one is given. The team's other lines stay."""
    path = Path(store.folder, NAME)
    before = path.read_bytes() if path.exists() else None
    content = _template() if before is None else before
    if policy:
        line = f"ratify_policy: {policy}".encode()
        content, replaced = re.subn(_POLICY_LINE, rb"\1" + line, content)
        content += b"" if replaced else b"\n" + line + b"\n"
        if not _sets(content, policy):
            raise SidegraphError(f"{_SHOWN} is laid out in an unusual way. Set `{line.decode()}` in it by hand.")
    if content != before:
        store.replace(path, content)


def _sets(content: bytes, policy: str) -> bool:
    try:
        return bool(parse(content)["ratify_policy"] == policy)
    except SidegraphError:
        return False


def _template() -> bytes:
    parts = []
    for name, setting in schema("config")["properties"].items():
        if "examples" in setting:  # It is a comment, since a release that does not know a setting refuses the file.
            parts.append(f"# {setting['description']}\n# {name}: {setting['examples'][0]}\n")
            continue
        choices = " | ".join(setting.get("enum", ("true", "false")))
        parts.append(f"# {setting['description']}\n# {choices}\n{name}: {str(setting['default']).lower()}\n")
    return "\n".join(parts).encode()


def _plain(text: object) -> str:
    return str(text).strip().lower()


def _value(name: str, value: object) -> object:
    if name == "include" and isinstance(value, str | list):
        folders = (str(each).strip().replace("\\", "/") for each in ([value] if isinstance(value, str) else value))
        return list(dict.fromkeys(posixpath.normpath(folder).removesuffix(f"/{STORE}") for folder in folders))
    if name == "trunk" and isinstance(value, str):
        return value.strip().removeprefix("refs/").removeprefix("remotes/")
    return _SWITCHES.get(_plain(value), _plain(value)) if isinstance(value, str) else value
