"""Where a JavaScript or TypeScript specifier leads: relative paths, `tsconfig`, `package.json` and workspaces."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sidegraph.graph.components import EXTENSIONS as COMPONENTS
from sidegraph.graph.facts import Facts
from sidegraph.graph.languages import _nuxt
from sidegraph.graph.languages._manifests import DAMAGED, Table, read, string, strings_in, table, tables
from sidegraph.graph.languages._node_projects import (
    bundler_aliases,
    dependencies,
    has_damaged_list,
    hoisted,
    packages,
    workspaces,
)
from sidegraph.graph.node_modules import BUILT_IN
from sidegraph.graph.repository import Link, Repository, folder_of, folders_above, folders_around, join

_TYPED = (".ts", ".tsx", ".d.ts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs", ".json")
_SOURCES = {"js": _TYPED, "jsx": (".tsx",), "mjs": (".mts", ".d.mts"), "cjs": (".cts", ".d.cts")}
_RUNTIMES = r"(?:node|npm|jsr|bun|deno|cloudflare|https?):"
_RELATIVE = r"\.\.?(?:/|$)"
_MOST_CONFIGS = 20
_NOWHERE = ("unresolved", "")

_Target = tuple[str, str]
"""The kind of a link, and where it leads."""


class _Aliases(NamedTuple):
    base_url: str | None
    paths: dict[str, list[str]]
    damaged: bool = False
    """Its `tsconfig` cannot be read, so what looks like a package may be an alias."""


def resolve(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    typed = path.endswith(("ts", "tsx", *COMPONENTS))
    for item in facts.imports:
        module = item.module.partition("?")[0]
        if not module:
            yield Link(item, "dynamic")
        elif item.form != "url":
            yield from (Link(item, *found) for found in repository.memo(_locate, folder_of(path), module, typed))
        elif found := _first_file(repository, [join(folder_of(path), module)] if module[-1] not in "./" else [], typed):
            yield Link(item, "resolved", found)
        elif re.search(r"\.[cm]?[jt]sx?$", module) and "://" not in module:  # Any other may be a folder or an output.
            yield Link(item, "unresolved")
    yield from _nuxt.auto_imports(repository, path)


def _locate(repository: Repository, folder: str, module: str, typed: bool) -> list[_Target]:
    if re.match(_RELATIVE, module):
        found = repository.memo(_file, join(folder, module), typed, module.endswith(("/", ".")))
        return [("resolved", found)] if found else [_NOWHERE]
    aliases = repository.memo(_aliases_of, folder)
    under_base = [] if aliases.base_url is None else [join(aliases.base_url, module)]
    if found := _first_file(repository, _mapped(aliases.paths, module) + under_base, typed):
        return [("resolved", found)]
    if module.startswith(("$", "~", "@/", "@@/", "#shared")) and (
        places := _by_framework(repository, folder, module, typed)
    ):
        return places
    deno, mapped = repository.memo(_import_map, folder)
    if target := next(iter(_mapped(mapped, module)), ""):
        if re.match(_RELATIVE, target):
            return _locate(repository, deno, target, typed)
        return _package(repository, folder, target, typed)
    manifest = repository.nearest(f"{folder}/file", "package.json")
    if not module.startswith("#"):
        return [_NOWHERE] if aliases.damaged and ":" not in module else _package(repository, folder, module, typed)
    targets = _mapped(table(read(repository, manifest), "imports"), module)
    files = [target for target in targets if target.startswith(".")]
    places = [
        place for target in targets if target not in files for place in _package(repository, folder, target, typed)
    ]
    return places + _built_from(repository, folder_of(manifest), files, typed) or [_NOWHERE]


def _by_framework(repository: Repository, folder: str, module: str, typed: bool) -> list[_Target]:
    """Follow the aliases of SvelteKit and Nuxt, which stand in a `tsconfig` that is generated and ignored."""
    alias, _, rest = module.partition("/")
    if config := repository.nearest(f"{folder}/file", "svelte.config.js", "svelte.config.ts"):
        if alias in ("$app", "$env", "$service-worker"):
            return [("package", "@sveltejs/kit")]
        homes, setting = ["src/lib"] if alias == "$lib" else [], r"\bfiles\s*:"
    elif config := repository.nearest(f"{folder}/file", *_nuxt.CONFIGS):
        homes, setting = _nuxt.ALIASES.get(alias, []), "srcDir"
    else:
        return []
    found = _first_file(repository, [join(folder_of(config), home, rest) for home in homes], typed)
    return [("guessed" if re.search(setting, repository.text(config)) else "resolved", found)] if found else []


def _import_map(repository: Repository, folder: str) -> tuple[str, Table]:
    """Return the folder of Deno's nearest manifest, and its `imports` as patterns."""
    path = repository.nearest(f"{folder}/file", "deno.json", "deno.jsonc")
    imports = table(read(repository, path), "imports")
    below = {f"{name.rstrip('/')}/*": f"{str(target).rstrip('/')}/*" for name, target in imports.items()}
    return folder_of(path), below | imports


def _package(repository: Repository, folder: str, module: str, typed: bool) -> list[_Target]:
    """Find where a bare specifier leads. It leads outside only if a manifest or the runtime says so."""
    bare = re.sub(r"^(?:node|npm|jsr):(@?[^@]*)(?:@[^/]*)?", r"\1", module)
    name = "/".join(bare.split("/")[: 2 if bare.startswith("@") else 1])
    if not re.fullmatch(r"(@[\w.-]+/)?\w[\w.:-]*", name) or "/../" in module:
        return [_NOWHERE]
    if re.match(_RUNTIMES, module):
        return [("package", name)]
    above, manifest = folders_around(folder), repository.nearest(f"{folder}/file", "package.json")
    wanted = repository.memo(dependencies, manifest)
    subpath, version = f".{module[len(name) :]}", wanted.get(name, "")
    if places := _in_repository(repository, manifest, name, version, subpath, typed):
        return places
    owners = (name, name.partition(":")[0], f"@types/{name.removeprefix('@').replace('/', '__')}")
    declared = (
        re.fullmatch(BUILT_IN, module) or any(each in wanted for each in owners) or name in repository.memo(hoisted)
    )
    aliased = any({name, module, name.partition("/")[0]} & repository.memo(bundler_aliases, each) for each in above)
    return [("package" if declared and not aliased and not version.startswith("workspace:") else "undeclared", name)]


def _in_repository(
    repository: Repository, manifest: str, name: str, version: str, subpath: str, typed: bool
) -> list[_Target]:
    """Find where a specifier leads if its package lives in this repository."""
    content = read(repository, manifest)
    if content.get("name") == name and "exports" in content:
        return _entry(repository, folder_of(manifest), subpath, typed)
    if version.startswith("file:") and not version.endswith((".tgz", ".tar.gz")):
        return _entry(repository, version.removeprefix("file:"), subpath, typed)
    if renamed := re.match(r"(?:workspace|npm):(@?[^@]+)@", version):
        name = renamed[1]
    homes = repository.memo(workspaces).get(name, [])
    if len(homes) == 1:
        return _entry(repository, homes[0], subpath, typed)
    unlisted = version == "*" or version.startswith("workspace:")
    if not homes and (unlisted or any(repository.memo(has_damaged_list, each) for each in folders_above(manifest))):
        homes = repository.memo(packages).get(name, [])
    places = [place for home in homes for place in _entry(repository, home, subpath, typed)]
    return [("guessed", to) if to else _NOWHERE for _, to in places]


def _file(repository: Repository, path: str, typed: bool, folder_only: bool) -> str:
    extensions = _TYPED + _PLAIN if typed else _PLAIN + _TYPED
    stem, _, extension = path.rpartition(".")
    sources = [stem + source for source in _SOURCES.get(extension, ())]
    files = [*sources, path] if typed else [path, *sources]
    found = "" if folder_only else repository.first(files + [path + extension for extension in extensions])
    if found or not repository.is_folder(path):
        return found
    main = string(read(repository, join(path, "package.json")), "main")
    stems = [join(path, main), join(path, main, "index"), join(path, "index")] if main else [join(path, "index")]
    return repository.first(stem + extension for stem in stems for extension in ("", *extensions))


def _first_file(repository: Repository, paths: Iterable[str], typed: bool) -> str:
    return next(filter(None, (repository.memo(_file, path, typed, False) for path in paths)), "")


def _aliases_of(repository: Repository, folder: str) -> _Aliases:
    config = repository.nearest(f"{folder}/file", "tsconfig.json", "jsconfig.json")
    references = tables(read(repository, config).get("references"))
    others = [_config(repository, config, f"./{string(reference, 'path')}") for reference in references]
    options = [repository.memo(_aliases, path) for path in (config, *others) if folder_of(path) == folder_of(config)]
    return next((aliases for aliases in options if aliases.paths), options[0])


def _aliases(repository: Repository, config: str) -> _Aliases:
    base_url, paths, paths_from = None, None, ""
    waiting = [config]
    for _ in range(_MOST_CONFIGS):
        if not waiting:
            break
        path = waiting.pop()
        content = read(repository, path)
        if content is DAMAGED:
            return _Aliases(None, {}, damaged=True)
        options = table(content, "compilerOptions")
        if base_url is None and isinstance(stated := options.get("baseUrl"), str):
            base_url = _from_config(stated, folder_of(path), folder_of(config))
        if paths is None and "paths" in options:
            paths, paths_from = table(options, "paths"), folder_of(path)
        waiting += filter(None, (_config(repository, path, parent) for parent in strings_in(content.get("extends"))))
    start = paths_from if base_url is None else base_url
    targets = {
        pattern: [_from_config(target, start, folder_of(config)) for target in strings_in(found)]
        for pattern, found in (paths or {}).items()
    }
    return _Aliases(base_url, targets)


def _from_config(path: str, start: str, project: str) -> str:
    return join(project, path.replace("${configDir}", ".")) if "${configDir}" in path else join(start, path)


def _config(repository: Repository, child: str, name: str) -> str:
    path = join(folder_of(child), name)
    for package, homes in {} if name.startswith(".") else repository.memo(workspaces).items():
        if f"{name}/".startswith(f"{package}/"):
            path = join(homes[0], f".{name[len(package) :]}")
    return repository.first((path, f"{path}.json", join(path, "tsconfig.json")))


def _mapped(patterns: Mapping[str, object], name: str) -> list[str]:
    """Return the targets of an exact key, or else of the matching pattern with the longest start."""
    if name in patterns:
        return strings_in(patterns[name])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and name.startswith(start) and name[len(start) :].endswith(end):
            middle = name[len(start) : len(name) - len(end)]
            return [target.replace("*", middle) for target in strings_in(patterns[pattern])]
    return []


def _entry(repository: Repository, home: str, subpath: str, typed: bool) -> list[_Target]:
    content = read(repository, join(home, "package.json"))
    exports = content.get("exports")
    by_subpath = any(key.startswith(".") for key in table(exports))
    targets = _mapped(table(exports) if by_subpath else {".": exports}, subpath)
    if subpath == ".":
        targets += strings_in([content.get(key) for key in ("source", "module", "main", "types")])
    if places := _built_from(repository, home, targets, typed) or _built_from(repository, home, [subpath], typed):
        return places
    found = _first_file(repository, [join(home, "src", subpath)], typed)
    return [("guessed", found) if found else _NOWHERE]


def _built_from(repository: Repository, home: str, targets: list[str], typed: bool) -> list[_Target]:
    """Find the files that a manifest names, mostly as built files that git lacks and whose sources have the same names
    under `src`. The first is resolved. Which of the others is loaded depends on conditions at run time."""
    built = r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm?|cjs|types|src)/)?(.*?)(?:\.d)?\.[cm]?[jt]s$"
    sources = [re.sub(built, r"src/\1", target) for target in targets]
    files = dict.fromkeys(repository.memo(_file, join(home, target), typed, False) for target in targets + sources)
    return [("guessed" if at else "resolved", file) for at, file in enumerate(filter(None, files))]
