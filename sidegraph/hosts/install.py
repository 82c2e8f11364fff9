"""Tell agent hosts about Sidegraph, in their settings inside the repository."""

import codecs
import contextlib
import json
import os
import re
import shlex
import shutil
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sidegraph.errors import SidegraphError
from sidegraph.git import Git
from sidegraph.hosts.host import Host, SettingsFile, host_names, load_host
from sidegraph.hosts.settings import are_alike, snippet, wired_events, with_entries, without_entries
from sidegraph.resources import shipped
from sidegraph.store.outside_files import write_whole
from sidegraph.wiring.report import Note

HOSTS = host_names()
_PROGRAMS = Path(sysconfig.get_path("scripts"))


class Wiring(NamedTuple):
    """A settings file that has Sidegraph's hooks."""

    host: str
    file: str
    missing: list[str]
    """The events that this version needs and the file lacks."""


def wirings(root: str) -> list[Wiring]:
    found = []
    for name in HOSTS:
        for file in (file for file in _files(root, load_host(name)) if file.hooks):
            with contextlib.suppress(ValueError, OSError, RecursionError):
                if wired := wired_events(file, Path(root, file.name).read_text("utf-8-sig")):
                    missing = [event for event in wired_events(file, _hooks(file)) if event not in wired]
                    found.append(Wiring(name, file.name, missing))
    return found


def shared_files(root: str, names: list[str]) -> list[str]:
    """Return the settings files of these hosts that are meant to be committed."""
    return [file.name for name in names for file in _files(root, load_host(name)) if not file.is_local]


def detect(root: str) -> list[str]:
    """Return the hosts that are installed on this machine or used by this repository."""
    return [
        name
        for name, host in zip(HOSTS, map(load_host, HOSTS), strict=True)
        if any(map(shutil.which, host.programs)) or any(Path(root, sign).exists() for sign in host.signs)
    ]


def wire(root: str, name: str) -> list[Note]:
    """Merge our entries into one host's settings."""
    if name not in HOSTS:
        raise SidegraphError(f"{name!r} is not a known host. Choose from: {', '.join(HOSTS)}.")
    host, told, changed = load_host(name), [], False
    for file in _files(root, host):
        if file.is_local and (_stays_on_path() or not _keep_out_of_git(root, file.name)):
            continue
        hooks = _hooks(file) if file.hooks else ""
        try:
            added = _add(root, file, hooks)
            told.append(Note(f"Wired {name} in {file.name}." if added else f"{file.name} is already wired."))
            changed |= added
        except (ValueError, OSError, RecursionError) as error:
            text = f"Left {file.name} alone: {error}. Mend it and run init again, or add: {snippet(file, hooks)}"
            told.append(Note(text, failed=True))
    if changed and host.next_step:
        told.append(Note(host.next_step))
    return told if _stays_on_path() else [*told, Note(" ".join(path_advice()))]


def unwire(root: str) -> list[Note]:
    """Take our entries out of every host's settings. A file with no other change gets its first bytes back."""
    told = []
    for file in (file for name in HOSTS for file in _files(root, load_host(name))):
        try:
            if Path(root, file.name).exists() and _remove(root, file):
                told.append(Note(f"Removed Sidegraph from {file.name}."))
        except (ValueError, OSError, RecursionError) as error:
            text = f"Left {file.name} alone: {error}. If it names sidegraph, take that out yourself."
            told.append(Note(text, failed=_may_name_us(Path(root, file.name))))
    return told


def _may_name_us(path: Path) -> bool:
    try:
        return b"sidegraph" in path.read_bytes()
    except OSError:
        return True


def _files(root: str, host: Host) -> list[SettingsFile]:
    return [f._replace(name=f.preferred_name) if Path(root, f.preferred_name).is_file() else f for f in host.settings]


def _hooks(file: SettingsFile) -> str:
    """Return the plugin's hooks under another label, by which the hook tells a second registration from a call."""
    program = _as_command(_PROGRAMS / "sidegraph-hook") if file.is_local else "sidegraph-hook"
    text = (shipped("plugin") / "hooks" / file.hooks).read_text(encoding="utf-8")
    text = text.replace(" --plugin", " --local" if file.is_local else "")
    return text.replace("sidegraph-hook", json.dumps(program)[1:-1])


def _as_command(program: Path) -> str:
    """Return a path that sh, PowerShell and cmd all run. PowerShell runs no word that starts with a quote."""

    def quoted(name: str) -> str:
        if re.fullmatch(r"[\w.:-]*", name):
            return name
        return shlex.quote(name) if re.search(r'[$`"\\]', name) else f'"{name}"'

    return "/".join(map(quoted, program.as_posix().split("/")))


def _add(root: str, file: SettingsFile, hooks: str) -> bool:
    path = _inside(root, file.name)
    before = path.read_bytes() if path.exists() else b""
    after = _edited(before, lambda text: with_entries(file, text, hooks))
    if after == before:
        return False
    if path.exists() and _edited(before, lambda text: without_entries(file, text)) == before:
        original = _original(root, file.name)
        original.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, original)
    write_whole(path, after)
    return True


def _remove(root: str, file: SettingsFile) -> bool:
    path, original = _inside(root, file.name), _original(root, file.name)
    before = path.read_bytes()
    after = _edited(before, lambda text: without_entries(file, text))
    if after == before:
        return False
    rest = after.decode("utf-8-sig")
    if original.exists():
        is_unchanged = are_alike(file.name, original.read_text("utf-8-sig"), rest)
        write_whole(path, original.read_bytes() if is_unchanged else after)
        original.unlink()
    elif rest.strip() in ("", "{}"):
        path.unlink()
        with contextlib.suppress(OSError):
            for folder in Path(file.name).parents[:-1]:
                Path(root, folder).rmdir()
    else:
        write_whole(path, after)
    return True


def _edited(content: bytes, edit: Callable[[str], str]) -> bytes:
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    return mark + edit(content.decode("utf-8-sig")).encode(errors="backslashreplace")


def _inside(root: str, name: str) -> Path:
    top, path = Path(os.path.realpath(root)), Path(os.path.realpath(Path(root, name)))
    if not path.is_relative_to(top) or ".git" in map(str.lower, path.relative_to(top).parts):
        raise ValueError("a symbolic link leads out of the work tree")
    return path


def _original(root: str, name: str) -> Path:
    return Path(Git(root).path("sidegraph-unwired"), name)


def _keep_out_of_git(root: str, name: str) -> bool:
    """Make git ignore a file that will hold a path of this machine. Return False if it cannot be ignored."""
    git = Git(root)
    if os.path.realpath(Path(root, name)) != str(Path(os.path.realpath(root), name)) or git.text("ls-files", name):
        return False
    if not git.ignored([name]):
        exclude = Path(git.path("info/exclude"))
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("a", encoding="utf-8") as file:
            file.write(f"\n/{name}\n")
    return bool(git.ignored([name]))


def _stays_on_path() -> bool:
    """Tell whether a host will find the programs, also when it starts outside the environment that is active now."""
    found, active = shutil.which("sidegraph-hook"), os.environ.get("VIRTUAL_ENV")
    return bool(found and not (active and Path(found).is_relative_to(active)))


def path_advice() -> tuple[str, str]:
    """Return why hosts may not find the programs, and how to mend that."""
    programs = shlex.join(str(_PROGRAMS / name) for name in ("sidegraph", "sidegraph-hook"))
    link = f"run: mkdir -p ~/.local/bin && ln -s {programs} ~/.local/bin/"
    state = "is there only while this environment is active" if shutil.which("sidegraph-hook") else "is not there"
    return (
        f"Hosts look for sidegraph on PATH, and it {state}.",
        f"Install it with pipx or `uv tool`, or {f'add {_PROGRAMS} to PATH' if os.name == 'nt' else link}",
    )
