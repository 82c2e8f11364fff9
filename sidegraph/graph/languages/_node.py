"""Where a JavaScript or TypeScript specifier leads: relative paths, `tsconfig`, `package.json` and workspaces."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from sidegraph.graph.facts import Facts
from sidegraph.graph.repository import Link, Repository, folder_of, folders_above, join

_TYPED = (".ts", ".tsx", ".d.ts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs", ".json")
_SOURCES = {"js": _TYPED, "jsx": (".tsx",), "mjs": (".mts", ".d.mts"), "cjs": (".cts", ".d.cts")}
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_MOST_CONFIGS = 20
_DAMAGED: dict[str, Any] = {}


class _Aliases(NamedTuple):
    base_url: str | None
    paths: dict[str, list[str]]
    damaged: bool = False
    """Its `tsconfig` cannot be read, so what looks like a package may be an alias."""


def resolve(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    typed = path.endswith(("ts", "tsx"))
    for item in facts.imports:
        module = item.module.partition("?")[0]
        yield Link(item, *repository.memo(_locate, folder_of(path), module, typed)) if module else Link(item, "dynamic")


def _locate(repository: Repository, folder: str, module: str, typed: bool) -> tuple[str, str]:
    if module.startswith("."):
        found = repository.memo(_file, join(folder, module), typed, module.endswith(("/", ".")))
        return ("resolved", found) if found else ("unresolved", "")
    aliases = repository.memo(_aliases_of, folder)
    if found := _first_file(repository, _aliased(aliases, module), typed):
        return "resolved", found
    manifest = repository.nearest(f"{folder}/file".lstrip("/"), "package.json")
    if module.startswith("#"):
        targets = _mapped(_field(repository.memo(_json, manifest), "imports", dict), module)
        return _built_from(repository, folder_of(manifest), targets, typed)
    name = "/".join(module.removeprefix("node:").split("/")[: 2 if module.startswith("@") else 1])
    if not module.startswith("node:") and (home := repository.memo(_home, manifest, name)) is not None:
        return _entry(repository, home, f".{module[len(name) :]}", typed)
    is_package = re.fullmatch(r"(@[\w.-]+/)?\w[\w.:-]*", name) and not aliases.damaged
    return ("package", name) if is_package else ("unresolved", "")


def _file(repository: Repository, path: str, typed: bool, folder_only: bool) -> str:
    extensions = _TYPED + _PLAIN if typed else _PLAIN + _TYPED
    stem, _, extension = path.rpartition(".")
    sources = [stem + source for source in _SOURCES.get(extension, ())]
    files = [*sources, path] if typed else [path, *sources]
    found = "" if folder_only else repository.first(files + [path + extension for extension in extensions])
    if found or not repository.is_folder(path):
        return found
    main = _field(repository.memo(_json, join(path, "package.json")), "main", str)
    stems = [join(path, main), join(path, main, "index"), join(path, "index")] if main else [join(path, "index")]
    return repository.first(stem + extension for stem in stems for extension in ("", *extensions))


def _first_file(repository: Repository, paths: Iterable[str], typed: bool) -> str:
    return next(filter(None, (repository.memo(_file, path, typed, False) for path in paths)), "")


def _aliases_of(repository: Repository, folder: str) -> _Aliases:
    names = ("tsconfig.json", "jsconfig.json")
    config = repository.first(join(above, name) for above in folders_above(f"{folder}/file") for name in names)
    references = _field(repository.memo(_json, config), "references", list)
    others = [_config(repository, config, f"./{_field(reference, 'path', str)}") for reference in references]
    options = [repository.memo(_aliases, path) for path in (config, *others) if folder_of(path) == folder_of(config)]
    return next((aliases for aliases in options if aliases.paths), options[0])


def _aliases(repository: Repository, config: str) -> _Aliases:
    base_url, paths, paths_from = None, None, ""
    waiting = [config]
    for _ in range(_MOST_CONFIGS):
        if not waiting:
            break
        path = waiting.pop()
        content = repository.memo(_json, path)
        if content is _DAMAGED:
            return _Aliases(None, {}, damaged=True)
        options = _field(content, "compilerOptions", dict)
        if base_url is None and isinstance(options.get("baseUrl"), str):
            base_url = _from_config(options["baseUrl"], folder_of(path), folder_of(config))
        if paths is None and "paths" in options:
            paths, paths_from = _field(options, "paths", dict), folder_of(path)
        waiting += filter(None, (_config(repository, path, parent) for parent in _strings(content.get("extends"))))
    start = paths_from if base_url is None else base_url
    targets = {
        pattern: [_from_config(target, start, folder_of(config)) for target in _strings(found)]
        for pattern, found in (paths or {}).items()
    }
    return _Aliases(base_url, targets)


def _from_config(path: str, start: str, project: str) -> str:
    return join(project, path.replace("${configDir}", ".")) if "${configDir}" in path else join(start, path)


def _config(repository: Repository, child: str, name: str) -> str:
    path = join(folder_of(child), name)
    for package, homes in {} if name.startswith(".") else repository.memo(_workspaces).items():
        if f"{name}/".startswith(f"{package}/"):
            path = join(homes[0], f".{name[len(package) :]}")
    return repository.first((path, f"{path}.json", join(path, "tsconfig.json")))


def _aliased(aliases: _Aliases, module: str) -> list[str]:
    return _mapped(aliases.paths, module) + ([] if aliases.base_url is None else [join(aliases.base_url, module)])


def _mapped(patterns: dict[str, Any], name: str) -> list[str]:
    """The targets of an exact key, or else of the matching pattern with the longest start."""
    if name in patterns:
        return _strings(patterns[name])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and name.startswith(start) and name[len(start) :].endswith(end):
            middle = name[len(start) : len(name) - len(end)]
            return [target.replace("*", middle) for target in _strings(patterns[pattern])]
    return []


def _home(repository: Repository, manifest: str, name: str) -> str | None:
    """The folder of a package that lives in this repository."""
    content = repository.memo(_json, manifest)
    if content.get("name") == name and "exports" in content:
        return folder_of(manifest)
    wanted = _field(_field(content, "devDependencies", dict) | _field(content, "dependencies", dict), name, str)
    if wanted.startswith(("file:", "link:")):
        return join(folder_of(manifest), wanted[5:])
    homes: list[str] | None = repository.memo(_workspaces).get(name)
    return homes[0] if homes else None


def _workspaces(repository: Repository) -> dict[str, list[str]]:
    homes: dict[str, list[str]] = {}
    for manifest in repository.named("package.json"):
        home, name = folder_of(manifest), _field(repository.memo(_json, manifest), "name", str)
        patterns = [pattern for root in folders_above(home) for pattern in repository.memo(_members, root)]
        if name and any(_is_member(home, pattern) for pattern in patterns):
            homes.setdefault(name, []).append(home)
    return homes


def _members(repository: Repository, root: str) -> list[str]:
    listed = _strings(repository.memo(_json, join(root, "package.json")).get("workspaces"))
    listed += _strings(repository.memo(_json, join(root, "lerna.json")).get("packages"))
    listed += re.findall(r"""(?m)^ *- *['"]?([^\s'"#]+)""", repository.text(join(root, "pnpm-workspace.yaml")))
    return [join(root, pattern) for pattern in listed]


def _is_member(home: str, pattern: str) -> bool:
    return fnmatchcase(home, pattern) and ("**" in pattern or home.count("/") == pattern.count("/"))


def _entry(repository: Repository, home: str, subpath: str, typed: bool) -> tuple[str, str]:
    content = repository.memo(_json, join(home, "package.json"))
    exports: Any = content.get("exports")
    by_subpath = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    targets = _mapped(exports if by_subpath else {".": exports}, subpath)
    if subpath == ".":
        targets += _strings([content.get(field) for field in ("source", "module", "main", "types")])
    kind, found = _built_from(repository, home, [*targets, subpath], typed)
    if not found and (found := _first_file(repository, [join(home, "src", subpath)], typed)):
        return "guessed", found
    return kind, found


def _built_from(repository: Repository, home: str, targets: list[str], typed: bool) -> tuple[str, str]:
    """A manifest mostly names built files, which git lacks. Their sources have the same names under `src`."""
    built = r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm?|cjs|types|src)/)?(.*?)(?:\.d)?\.[cm]?[jt]s$"
    sources = [re.sub(built, r"src/\1", target) for target in targets]
    found = _first_file(repository, (join(home, target) for target in targets + sources), typed)
    return ("resolved", found) if found else ("unresolved", "")


def _json(repository: Repository, path: str) -> dict[str, Any]:
    """A `tsconfig` may hold comments and trailing commas."""
    import json

    plain = re.sub(rf"{_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)", r"\1", repository.text(path))
    try:
        content = json.loads(re.sub(rf"{_STRING}|,(?=\s*[\]}}])", r"\1", plain).strip() or "{}")
    except (ValueError, RecursionError):
        return _DAMAGED
    return content if isinstance(content, dict) else {}


def _field(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _strings(value: Any) -> list[str]:
    """Every string in nested lists and conditions, in order."""
    found, waiting = [], [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, list | dict):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
    return found
