"""The secrets that this machine really uses. They may have any shape, so they are known by where they are kept."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from posixpath import dirname, join
from urllib.parse import unquote

from sidegraph.git import encode
from sidegraph.store.secrets.values import HARMLESS_USE, SECRET_USE, literal, name, odd
from sidegraph.worktree import Tree, read_file

_SHORTEST = 6
# A folder with one of these files holds a program, which may have settings of its own.
_PROJECTS = (
    "package.json", "pyproject.toml", "requirements.txt", "manage.py", "go.mod", "Cargo.toml", "Gemfile", "pom.xml",
    "composer.json", ".csproj", "Dockerfile", "compose.yml", "compose.yaml", ".env.example", ".env.sample",
)  # fmt: skip
_ASSIGNMENT = r"""(?mx) ^ [ \t\#]*+ (?:export[ \t]++)? ([\w.-]++) [ \t]*+ [=:] [ \t]*+
    (?: "((?:\\.|[^"\\\n])*+)" | '([^'\n]*+)' | (\S*+ (?:[ \t]++[^\s\#]\S*+)*+) )"""
_SECRET_NAME = r"""(?ix) (?!.*public) (?P<use>.*?)
    (?: (?P<plain> passw(?:or)?d | passphrase | secret(?:_key_base)? | (?<![a-z])(?:pass|pw|psk) | _pwd )
      | token | key | credentials? | (?<![a-z])(?:salt|pepper|auth|pat) )
    (?: [-_.] (?:prod|production|staging|dev|test|live|old|new|v?\d+) )? $"""
_LABEL_NAME = r"(?i).*(?:user|name|db|database|host)$"
_LOGIN = r"://([^\s:/@]*+):([^\s/]+)@"
_DEFAULTS = r"""(?ix) (?: localhost | postgres(?:ql)? | mariadb | mongodb | rabbitmq | minioadmin | elastic | keycloak
    | docker | change[-_]?(?:me|it|this) | development | production | testing | example | insecure
    | (?:dis|en)abled ) $"""


def known_secrets(tree: Tree, environment: Mapping[str, str]) -> dict[str, str]:
    """Return, for each secret in the `.env` files that are not committed and in the environment, where it is kept."""
    found = {value: f"${variable}" for variable, value in _secrets(list(environment.items()))}
    for path in _env_files(tree):
        content = read_file("", os.path.realpath(os.path.join(tree.git.root, path))) or b""
        lines = re.findall(_ASSIGNMENT, content.decode("utf-8-sig", errors="replace").replace("\r", "\n"))
        variables = [(variable, "".join(spellings).strip()) for variable, *spellings in lines]
        found |= {value: f"{variable} in {path}" for variable, value in _secrets(variables)}
    return found


def position(value: str, text: str) -> int:
    """Return where a text has a value, or -1. A short word counts only where it is no part of a longer one."""
    at = text.find(value)
    if at >= 0 and value.isalnum() and len(value) < 2 * _SHORTEST:
        whole = re.search(rf"(?<![^\W_]){value}(?![^\W_])", text)
        return whole.start() if whole else -1
    return at


def is_committed(tree: Tree, value: str) -> bool:
    """Tell whether HEAD has a value already, as it has a default or the project's name. No argument shows the value."""
    search = ("grep", "--files-with-matches", "--word-regexp", "--fixed-strings", "-I", "-f", "-", tree.head, "--")
    return bool(tree.git.run(*search, stdin=encode(value), check=False))


def _env_files(tree: Tree) -> Iterator[str]:
    """Yield those at the root, one folder down, and beside a manifest. Asking git would take a walk of every folder."""
    folders = {"", *os.listdir(tree.git.root), *(dirname(path) for path in tree.files if path.endswith(_PROJECTS))}
    for folder in sorted(folders):
        with contextlib.suppress(OSError):
            for file in sorted(os.listdir(os.path.join(tree.git.root, folder))):
                is_named = file.startswith((".env", ".flaskenv", ".dev.vars")) or file.endswith(".env")
                if is_named and ((path := join(folder, file)) not in tree.files or path in tree.dirty):
                    yield path


def _secrets(variables: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield the variables that hold a secret or an address with a password, each with that value."""
    labels = {value for variable, value in variables if re.match(_LABEL_NAME, variable)}
    for variable, value in variables:
        logins = re.findall(_LOGIN, value) if "@" in value else ()
        values = [each for user, password in logins if password != user for each in (password, unquote(password))]
        for each in [*values, value] if _is_secret(variable, value) else values:
            is_ordinary = len(each) < _SHORTEST or each in labels or re.match(_DEFAULTS, each) or not literal(each)
            if each.isprintable() and not is_ordinary:
                yield variable, each


def _is_secret(variable: str, value: str) -> bool:
    """Tell whether a name says that its value is secret. A bare `KEY` or `TOKEN` says so only of an odd value."""
    if not (found := re.match(_SECRET_NAME, variable)):
        return False
    if found["plain"] or re.search(SECRET_USE, found["use"]):
        return True
    return not re.search(HARMLESS_USE, found["use"]) and odd(value) and not (name(value) or value.isdigit())
