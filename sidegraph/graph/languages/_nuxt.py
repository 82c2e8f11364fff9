"""What Nuxt imports by itself: the components that a template names, and the exports of some folders."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from sidegraph.graph.repository import Link, Repository, folder_of, grouped, join, reference

CONFIGS = ("nuxt.config.ts", "nuxt.config.js")
ALIASES = {"~": ["app", "."], "@": ["app", "."], "~~": ["."], "@@": ["."], "#shared": ["shared"]}
_FOLDERS = frozenset(("composables", "utils", "stores", "shared"))
_EXPORT = (
    r"(?m)^export\s+(?:(?:async|declare)\s+)*"
    r"(?:(?:function\*?|const|let|var|class|enum)\s+([\w$]+)|(?:const\s*)?\{([^}]*)\}|default\b)"
)
_USE = r"<([A-Z][\w-]*|[a-z]\w*-[\w-]+)|(?<![\w$/-])(?<!\w\.)([A-Za-z_$][\w$]*)"


def auto_imports(repository: Repository, path: str) -> Iterator[Link]:
    """Guess a link for each name in a file of a Nuxt project that it neither imports nor defines."""
    if not (config := repository.nearest(path, *CONFIGS)):
        return
    exports, components = repository.memo(_exports, config), repository.memo(_components, config)
    facts = repository.facts(path)
    seen = {alias for item in facts.imports for _, alias in item.names} | {each.name for each in facts.symbols}
    for line, text in enumerate(repository.text(path).split("\n"), 1):
        for tag, word in re.findall(_USE, text):
            if (name := tag or word) not in seen:
                seen.add(name)
                homes = components.get(_plain(tag).removeprefix("lazy"), []) if tag else exports.get(name, [])
                yield from (Link(reference(name, line), "guessed", home) for home in homes)


def _exports(repository: Repository, config: str) -> dict[str, list[str]]:
    """Return by name the files that export it, in the usual folders and in those that the settings add."""
    lists = " ".join(re.findall(r"\bdirs\s*:\s*\[([^\]]*)", repository.text(config)))
    added = [f"/{join(name)}" for name in re.findall(r"""["'][~@./]*([^"'*,\s]+)""", lists)]
    return grouped(
        (name, path)
        for path in repository.files_under(folder_of(config))
        if path.endswith((".ts", ".js", ".mts", ".mjs"))
        and (not _FOLDERS.isdisjoint(path.split("/")) or any(folder in f"/{path}" for folder in added))
        for name in _exported(path, repository.text(path))
    )


def _exported(path: str, code: str) -> Iterator[str]:
    """Yield the names that a module exports. Its default export is named after the file."""
    for name, listed in re.findall(_EXPORT, code):
        if name or listed:
            yield from re.findall(r"([\w$]+)\s*(?:,|$)", name or listed)
        else:
            yield re.sub(r"[-_](\w)", lambda start: start[1].upper(), path.rpartition("/")[2].partition(".")[0])


def _components(repository: Repository, config: str) -> dict[str, list[str]]:
    """Return the components by each name that they may have: their own, after none, some or all of their folders."""
    found = []
    for path in repository.files_under(folder_of(config)):
        if parts := list(dropwhile(lambda part: part != "components", path.split("/")))[1:]:
            *folders, own = [_plain(part.partition(".")[0]) for part in parts]
            names = ("".join([*folders[:depth], "" if own == "index" else own]) for depth in range(len(folders) + 1))
            found += [(name, path) for name in names if name and path.endswith((".vue", ".ts", ".js", ".tsx", ".jsx"))]
    return grouped(found)


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()
