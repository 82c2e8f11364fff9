"""What JavaScript's manifests say: which packages live in the repository, and which names lead outside it."""

import re

from sidegraph.graph.languages._manifests import DAMAGED, Table, read, string, strings_in, table
from sidegraph.graph.repository import Repository, folder_of, folders_above, grouped, join
from sidegraph.model import globs

_PNPM = "pnpm-workspace.yaml"
_DEPENDENCIES = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_TOOLS = ("vite", "vitest", "webpack", "rspack", "rollup", "next", "nuxt", "svelte", "astro", "vue", "craco", "babel")
_CONFIGS = frozenset([".babelrc", *(f"{tool}.config" for tool in _TOOLS)])
_TO_A_PATH = (
    r"""(?<![\w@/.-])(?:([\w@][\w@/.-]*)\$?["']?\s*:|find\s*:\s*["'/]\^?([\w@/.-]+?)\$?["'/]\s*,\s*replacement\s*:)"""
    r"""\s*(?:(?!true|false)[A-Za-z_]|["'`](?:\.{0,2}/|\$\{))(?![^\n]*node_modules)"""
)
_LIST_OF_PACKAGES = (
    r"\b(?:include|exclude|external|noExternal|dedupe|transpile|modules|plugins|types)"
    r"(?:\s*[:=]\s*\[[^\]]*|\.push\([^)]*)"
)
_COMPUTED_ALIAS = r"""alias(?:es)?\s*(?:[,}\[]|[:=]\s*(?:\w|[{\[][^}]*?(?:\]\s*:|\.\.\.\w|find\s*:\s*\w)))"""


def dependencies(repository: Repository, manifest: str) -> dict[str, str]:
    """Return the versions that a manifest and those above it ask for, by name. The nearest wins."""
    found: dict[str, str] = {}
    forced: dict[str, str] = {}
    for folder in reversed(list(folders_above(manifest))):
        content = read(repository, join(folder, "package.json"))
        for name in _DEPENDENCIES:
            found |= _from_root(folder, table(content, name))
        forced |= _from_root(folder, table(content, "resolutions"))
        for holder in (content, content.get("pnpm"), read(repository, join(folder, _PNPM))):
            forced |= _from_root(folder, table(holder, "overrides"))
    return found | forced


def _from_root(folder: str, versions: Table) -> dict[str, str]:
    """Spell each version that is a folder as `file:` and its path from the root."""
    found = {}
    for name, version in versions.items():
        local = re.match(r"(?:file:|link:|portal:|(?:workspace:)?(?=\.\.?/))(.*)", str(version))
        found[name] = f"file:{join(folder, local[1])}" if local else str(version)
    return found


def hoisted(repository: Repository) -> set[str]:
    """Return the dependencies of all workspaces, which a package manager may put where any of them finds them."""
    manifests = [join(home, "package.json") for homes in repository.memo(workspaces).values() for home in homes]
    return {name for manifest in manifests for name in repository.memo(dependencies, manifest)}


def bundler_aliases(repository: Repository, folder: str) -> set[str]:
    """Return the names that a tool's settings in this folder seem to point at a path. Settings are code, so this can
    only raise a doubt."""
    content = read(repository, join(folder, "package.json"))
    keys = ("alias", "_moduleAliases", "browser")
    names = {name for key in keys for name, target in table(content, key).items() if isinstance(target, str)}
    for path in repository.files_in(folder):
        if ".".join(path.rpartition("/")[2].split(".")[:2]) in _CONFIGS:
            settings = repository.text(path)
            names |= {key or find for key, find in re.findall(_TO_A_PATH, settings.partition("alias")[2])}
            if re.search(_COMPUTED_ALIAS, settings):
                names |= _possible_aliases(repository, folder, settings)
    return names - {"replacement"}


def _possible_aliases(repository: Repository, folder: str, settings: str) -> set[str]:
    """Return what settings may make aliases of: strings and keys, there or in a file that they load, and folders."""
    loaded = re.findall(r"""["'](\.\.?/[^"'\n]+)["']""", settings)
    files = (join(folder, name) + end for name in loaded for end in ("", ".js", ".ts", ".mjs", ".cjs", ".json"))
    code = "\n".join([settings, *(repository.text(file) for file in files if not file.endswith("package.json"))])
    code = re.sub(r"""(?:from|require\(|import\()\s*["'][^"'\n]*["']""", "", code)
    code = re.sub(_LIST_OF_PACKAGES, "", code)
    names = {quoted or key for quoted, key in re.findall(r"""["'`]([\w@][\w@/.-]*)["'`]|\b(\w+)\s*:(?!\s*\{)""", code)}
    if re.search(r"readdir|\bglob(?:by|Sync)?\b", code):
        names.update(part for path in repository.files_under(folder) for part in path.partition(".")[0].split("/"))
    return names


def packages(repository: Repository) -> dict[str, list[str]]:
    """Return the folders of all manifests, by the name that each gives its package."""
    manifests = repository.named("package.json")
    return grouped((name, folder_of(path)) for path in manifests if (name := string(read(repository, path), "name")))


def workspaces(repository: Repository) -> dict[str, list[str]]:
    """Return those of `packages` that a workspace lists."""
    found = {
        name: [home for home in homes if any(_is_member(repository, root, home) for root in folders_above(home))]
        for name, homes in repository.memo(packages).items()
    }
    return {name: homes for name, homes in found.items() if homes}


def has_damaged_list(repository: Repository, folder: str) -> bool:
    """Tell whether a file that may list workspaces cannot be read."""
    lists = [read(repository, join(folder, name)) for name in ("package.json", "lerna.json", _PNPM)]
    return any(each is DAMAGED for each in lists)


def _is_member(repository: Repository, root: str, home: str) -> bool:
    manifest = join(home, "package.json")
    listed, excluded = (any(globs.matches(glob, manifest) for glob in each) for each in repository.memo(_members, root))
    return listed and not excluded


def _members(repository: Repository, root: str) -> tuple[list[str], list[str]]:
    """Return globs for the manifests that a folder's lists take in, and for those that they leave out."""
    listed = read(repository, join(root, "package.json")).get("workspaces")
    lists = [
        listed.get("packages") if isinstance(listed, dict) else listed,
        read(repository, join(root, "lerna.json")).get("packages"),
        read(repository, join(root, _PNPM)).get("packages"),
    ]
    patterns = strings_in(lists)
    return (
        [join(root, each, "package.json") for each in patterns if not each.startswith("!")],
        [join(root, each[1:], "package.json") for each in patterns if each.startswith("!")],
    )
