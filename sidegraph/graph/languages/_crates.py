"""Rust's trees of modules, and the crates that `Cargo.toml` names."""

from collections.abc import Iterator
from typing import Any

from sidegraph.graph.facts import Facts, Import
from sidegraph.graph.repository import Link, Repository, folder_of, folders_above, join

_BUILT_IN = ("std", "core", "alloc", "proc_macro", "test")
_FOLDER_MODULES = ("mod.rs", "lib.rs", "main.rs")
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def resolve(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    aliases = {item.names[0][1]: item.module for item in facts.imports if not item.form}
    own = {part for symbol in facts.symbols if symbol.kind == "class" for part in symbol.name.split(".")}
    seen = set()
    for item in facts.imports:
        if item.form.startswith("mod"):
            file = _file_of(repository, path, item)
            yield Link(item, "resolved" if file else "unresolved", file)
            continue
        first, *rest = item.module.split("::")
        if aliases.get(first, first).partition("::")[0] != first:
            first, *rest = *aliases[first].split("::"), *rest
        if first in own and first not in repository.memo(_crates, repository.nearest(path, "Cargo.toml")):
            first, rest = "self", [first, *rest]
        link = _link(repository, path, item, first, rest)
        if link and link.to != path and (item.names or link.to not in seen):
            seen.add(link.to)
            yield link


def _link(repository: Repository, path: str, item: Import, first: str, rest: list[str]) -> Link | None:
    crates = repository.memo(_crates, repository.nearest(path, "Cargo.toml"))
    if first == "crate":
        start = _root(repository, path)
    elif first in ("self", "super") or first in repository.memo(_children, path):
        start, rest = path, [first, *rest]
    elif first in crates and not crates[first][1]:
        return Link(item, "package", crates[first][0])
    elif first in crates:
        start = crates[first][1]
    elif item.form == "path" or first[:1].isupper():  # A type's own items, or what a `*` brought in.
        return None
    elif first in repository.memo(_children, start := _root(repository, path)):
        rest = [first, *rest]
    else:
        return Link(item, "package", first)
    file, inner = _descend(repository, start, rest)
    if not file:
        return Link(item, "unresolved")
    alias = item.names[0][1] if item.names else item.module.replace("::", ".")
    return Link(item._replace(names=((".".join([*inner, "*"] if alias == "*" else inner), alias),)), "resolved", file)


def _descend(repository: Repository, file: str, parts: list[str]) -> tuple[str, list[str]]:
    """The last file on a path, and the rest of the path inside it."""
    inner: list[str] = []
    for part in parts:
        if part == "super":
            file = repository.memo(_parent, file)
        elif part != "self":
            inner.append(part)
            children = repository.memo(_children, file)
            if (name := "::".join(inner)) in children:
                file, inner = children[name], []
            elif hidden := _by_convention(repository, file, "/".join(inner)):  # Its `mod` is inside a macro.
                file, inner = hidden, []
        if not file:
            break
    return file, inner


def _children(repository: Repository, file: str) -> dict[str, str]:
    mods = (item for item in repository.facts(file).imports if item.form.startswith("mod"))
    return {item.names[0][1]: _file_of(repository, file, item) for item in mods}


def _file_of(repository: Repository, file: str, item: Import) -> str:
    if item.form == "mod at":
        return repository.first([join(folder_of(file), item.module)])
    # A crate's root, whatever its name, keeps its modules beside it.
    return _by_convention(repository, file, item.module) or _module_in(repository, folder_of(file), item.module)


def _by_convention(repository: Repository, file: str, name: str) -> str:
    folder = folder_of(file) if file.rpartition("/")[2] in _FOLDER_MODULES else file.removesuffix(".rs")
    found = _module_in(repository, folder, name)
    return "" if found.endswith(("/lib.rs", "/main.rs")) else found


def _module_in(repository: Repository, folder: str, name: str) -> str:
    return repository.first([join(folder, f"{name}.rs"), join(folder, name, "mod.rs")])


def _parent(repository: Repository, file: str) -> str:
    """The file whose `mod` brings this one in, or "" for a crate's root."""
    stem = folder_of(file) if file.endswith("/mod.rs") else file.removesuffix(".rs")
    folder, name = folder_of(stem), file.rpartition("/")[2]
    usual = [f"{folder}.rs", *(join(folder, name) for name in _FOLDER_MODULES)]
    usual = [path for path in usual if path != file and repository.exists(path)]
    if name in ("lib.rs", "main.rs", "build.rs") and not any(path.endswith("mod.rs") for path in usual):
        others = []
    else:
        others = repository.files_in(folder) + repository.files_in(folder_of(folder))
    for path in usual + others:
        if path != file and path.endswith(".rs") and file in repository.memo(_children, path).values():
            return path
    return usual[0] if usual and others and not folder.endswith(("/bin", "tests", "examples", "benches")) else ""


def _root(repository: Repository, file: str) -> str:
    passed = set()
    while file not in passed:
        passed.add(file)
        file = repository.memo(_parent, file) or file
    return file


def _crates(repository: Repository, manifest: str) -> dict[str, tuple[str, str]]:
    """By the name that code uses: each crate's package, and its root if that is in the repository."""
    crates = {name: (name, "") for name in _BUILT_IN}
    content = repository.memo(_toml, manifest)
    for holder in (content, *_table(content, "target").values()):
        for kind in _DEPENDENCY_TABLES:
            for key, entry in _table(holder, kind).items():
                crates[key.replace("-", "_")] = _dependency(repository, manifest, key, entry)
    name = _table(content, "lib").get("name") or _table(content, "package").get("name")
    if name and (library := _library(repository, manifest)):
        crates[str(name).replace("-", "_")] = (str(name), library)
    return crates


def _dependency(repository: Repository, manifest: str, key: str, entry: Any) -> tuple[str, str]:
    entry, top = _table(entry), repository.memo(_workspace, manifest)
    if entry.get("workspace"):
        entry, manifest = _table(repository.memo(_toml, top), "workspace", "dependencies", key), top
    package = str(entry.get("package", key))
    if "path" not in entry:
        entry, manifest = _table(repository.memo(_toml, top), "patch", "crates-io", package), top
    inside = join(folder_of(manifest), str(entry["path"]), "Cargo.toml") if "path" in entry else ""
    return package, inside and _library(repository, inside)


def _workspace(repository: Repository, manifest: str) -> str:
    above = (join(folder, "Cargo.toml") for folder in folders_above(manifest))
    return next((path for path in above if "workspace" in repository.memo(_toml, path)), manifest)


def _library(repository: Repository, manifest: str) -> str:
    path = _table(repository.memo(_toml, manifest), "lib").get("path", "src/lib.rs")
    return repository.first([join(folder_of(manifest), str(path))])


def _toml(repository: Repository, manifest: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(repository.text(manifest))
    except tomllib.TOMLDecodeError:
        return {}


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = _table(value).get(key)
    return value if isinstance(value, dict) else {}
