"""Python. An absolute import is looked for under the importing file's own roots, then under the repository's."""

import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sidegraph.graph.facts import Facts, Import
from sidegraph.graph.language import Language, line, text, type_or_name
from sidegraph.graph.repository import Link, Repository, folder_of, folders_above, join

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
(class_definition name: (identifier) @name) @class
(function_definition name: (identifier) @name parameters: (parameters) @params) @function
(assignment left: (identifier) @name right: (lambda parameters: (_)? @params)) @function
(assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @constant
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @class
(class_definition superclasses: (argument_list [(identifier) (attribute)] @base))

[(import_statement) (import_from_statement)] @import
(if_statement condition: [(identifier) @_if (attribute attribute: (identifier) @_if)] consequence: (block) @types
  (#eq? @_if "TYPE_CHECKING"))
((call function: [(identifier) @_load (attribute attribute: (identifier) @_load)]) @import
  (#any-of? @_load "import_module" "__import__"))

(call function: [(identifier) @call (attribute object: (_) @receiver attribute: (identifier) @call)])
(decorator (identifier) @call)
(assignment left: [(identifier) (attribute)] @variable right: (call function: [(identifier) (attribute)] @type))
(typed_parameter (identifier) @variable type: (type [(identifier) (attribute)] @type))

(comment) @comment
(block . (expression_statement . (string) .) @doc)
"""
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_ROOT_SETTINGS = r"\b(?:where|from|package[-_]dir|pythonpath|python-source|source_roots) *= *(\[[^\]=]*|.*)"


def _imports(node: "Node") -> Iterator[Import]:
    if node.type == "call":
        arguments = node.child_by_field_name("arguments")
        first = arguments.named_child(0) if arguments and arguments.named_child_count else None
        module = text(first).strip("\"'") if first and first.type == "string" else ""
        yield Import(module if all(map(str.isidentifier, module.split("."))) else "", (), line(node), False, "call")
        return
    names = [
        ("".join(text(name.child_by_field_name("name") or name).split()), text(name.child_by_field_name("alias")))
        for name in node.children_by_field_name("name")
    ]
    if source := node.child_by_field_name("module_name"):
        taken = tuple((name, alias or name) for name, alias in names) or (("*", "*"),)
        yield Import("".join(text(source).split()), taken, line(node), False)
    else:
        yield from (Import(name, (("", alias or name),), line(node), False) for name, alias in names)


def _parameter(node: "Node") -> str:
    return "" if node.type.endswith("_separator") else type_or_name(node)


def _resolve(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    folder = folder_of(path)
    for item in facts.imports:
        if not item.module:
            yield Link(item, "dynamic")
            continue
        own, submodules = [], []
        for name, alias in item.names:
            kind, to = repository.memo(_locate, folder, item.module, name) if name.isidentifier() else ("", "")
            if kind in ("resolved", "guessed"):
                submodules.append(Link(item._replace(names=(("", alias),)), kind, to))
            else:
                own.append((name, alias))
        yield from submodules
        if own or not submodules:
            kind, to = repository.memo(_locate, folder, item.module, "")
            if to == path and not item.module.startswith("."):  # A `celery.py` that imports the real one.
                kind, to = "package", item.module.partition(".")[0]
            if item.form == "call" and kind != "package":  # What it names is loaded only if that line runs.
                yield Link(item, "dynamic", to)
            else:
                yield Link(item._replace(names=tuple(own)), kind, to)


def _locate(repository: Repository, folder: str, module: str, member: str) -> tuple[str, str]:
    """The kind and the target of a link to a module, or to its submodule `member`."""
    name = module.lstrip(".")
    relative = "/".join(filter(None, (*name.split("."), member)))
    if dots := len(module) - len(name):
        found = repository.memo(_module, join(folder, "../" * (dots - 1)), relative)
        return ("resolved", found) if found else ("unresolved", "")
    return repository.memo(_absolute, repository.memo(_own_roots, folder), relative)


def _absolute(repository: Repository, own_roots: tuple[str, ...], relative: str) -> tuple[str, str]:
    top = relative.partition("/")[0]
    if top in sys.stdlib_module_names:  # Only what lies in a project's root hides the standard library.
        roots = [root for root in own_roots if root in repository.memo(_project_roots)]
        found = next(filter(None, (repository.memo(_module, root, relative) for root in roots)), "")
        return ("resolved", found) if found else ("package", top)
    for root in own_roots:
        if found := repository.memo(_module, root, relative):
            return "resolved", found
        if (package := repository.memo(_module, root, top)) and not repository.memo(_is_split, top, package):
            return "unresolved", ""
    declared, others = repository.memo(_roots_of, top)
    for roots, sure in ((declared, True), (others, False)):
        if options := [found for root in roots if (found := repository.memo(_module, root, relative))]:
            return "resolved" if len(options) == 1 and sure else "guessed", options[0]
    return ("unresolved", "") if any(repository.memo(_module, root, top) for root in declared) else ("package", top)


def _is_split(repository: Repository, top: str, package: str) -> bool:
    """A namespace in the older style, whose other parts lie under other roots."""
    several = len(repository.memo(_top_packages).get(top, ())) > 1
    return several and any(call in repository.text(package) for call in ("extend_path", "declare_namespace"))


def _module(repository: Repository, root: str, relative: str) -> str:
    stem = join(root, relative)
    package = join(stem, "__init__.py")
    return repository.first((package, f"{stem}.py", f"{package}i", f"{stem}.pyi") if relative else (package,))


def _own_roots(repository: Repository, folder: str) -> tuple[str, ...]:
    """The folders above that lie in no package, as Python and pytest put them on the path, and their `src`."""
    roots: list[str] = []
    for above in folders_above(f"{folder}/file"):
        if above and repository.exists(f"{above}/__init__.py"):
            roots = [root for root in roots if root in repository.memo(_project_roots)]
        else:
            roots += [above, join(above, "src")] if repository.is_folder(join(above, "src")) else [above]
    return tuple(dict.fromkeys(roots))


def _roots_of(repository: Repository, top: str) -> tuple[list[str], list[str]]:
    """Roots elsewhere that hold a top-level name: those of a project with a manifest, then any package's."""
    declared = [root for root in repository.memo(_project_roots) if _holds(repository, root, top)]
    return declared, repository.memo(_top_packages).get(top, [])


def _holds(repository: Repository, root: str, top: str) -> bool:
    return repository.is_folder(join(root, top)) or repository.exists(join(root, f"{top}.py"))


def _project_roots(repository: Repository) -> dict[str, None]:
    manifests = [path for name in _MANIFESTS for path in repository.named(name)]
    roots = {join(project, inner) for project in ("", *map(folder_of, manifests)) for inner in ("", "src", "lib")}
    roots |= {root for found in repository.memo(_top_packages).values() for root in found if root.endswith("/src")}
    for manifest in manifests:
        for setting in re.findall(_ROOT_SETTINGS, repository.text(manifest)):
            roots |= {join(folder_of(manifest), inner) for inner in re.findall(r"[\w./-]+", setting)}
    return dict.fromkeys(
        root for root in sorted(roots) if repository.is_folder(root) and not repository.exists(f"{root}/__init__.py")
    )


def _top_packages(repository: Repository) -> dict[str, list[str]]:
    packages = {folder_of(path) for path in repository.named("__init__.py")}
    roots: dict[str, list[str]] = {}
    for package in sorted(packages):
        if packages.isdisjoint(folders_above(package)):
            root, _, name = package.rpartition("/")
            roots.setdefault(name, []).append(root)
    return roots


LANGUAGES = (
    Language(
        "python",
        (".py", ".pyi", ".pyw"),
        "tree_sitter_python.language",
        _QUERY,
        _resolve,
        imports=_imports,
        parameter=_parameter,
        wrappers=("decorated_definition",),
        lexical=True,
        indented=True,
    ),
)
