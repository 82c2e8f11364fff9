"""Python. An absolute import is looked for under the importing file's own roots, then under the repository's."""

import re
import sys
import unicodedata
from collections.abc import Iterator

from sidegraph.graph.facts import Facts, Import
from sidegraph.graph.language import Language, Node, imports_alone, line, text, type_or_name
from sidegraph.graph.languages._python_loads import eager, legible, loads
from sidegraph.graph.languages._python_projects import MANIFESTS, projects
from sidegraph.graph.repository import Link, Repository, folder_of, folders_above, folders_around, grouped, join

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
(elif_clause condition: [(identifier) @_if (attribute attribute: (identifier) @_if)] consequence: (block) @types
  (#eq? @_if "TYPE_CHECKING"))
(if_statement condition: (not_operator argument: [(identifier) @_if (attribute attribute: (identifier) @_if)])
  alternative: (_) @types (#eq? @_if "TYPE_CHECKING"))

(call function: [(identifier) @call (attribute object: (_) @receiver attribute: (identifier) @call)])
(decorator (identifier) @call)
(assignment left: [(identifier) (attribute)] @variable right: (call function: [(identifier) (attribute)] @type))
(typed_parameter (identifier) @variable type: (type [(identifier) (attribute)] @type))

(comment) @comment
(block . (expression_statement . (string) .) @doc)
"""


def _imports(node: Node) -> Iterator[Import]:
    names = [
        (_name(name.child_by_field_name("name") or name), text(name.child_by_field_name("alias")))
        for name in node.children_by_field_name("name")
    ]
    if source := node.child_by_field_name("module_name"):
        taken = tuple((name, alias or name) for name, alias in names) or (("*", "*"),)
        yield Import(_name(source), taken, line(node), False)
    else:
        yield from (Import(name, (("", alias or name),), line(node), False) for name, alias in names)


def _name(node: Node) -> str:
    """Spell a dotted name as Python reads it."""
    name = "".join(text(node).replace("\\", "").split())
    return name if name.isascii() else unicodedata.normalize("NFKC", name)


def _parameter(node: Node) -> str:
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
            yield from _further(repository, path, item._replace(names=tuple(own)), kind, to)


def _further(repository: Repository, path: str, item: Import, kind: str, to: str) -> Iterator[Link]:
    """Yield what else an import loads, or may load, beside the module or the package that it was found to name."""
    bare, names = item._replace(names=()), [name for name, _ in item.names if name.isidentifier()]
    folders = []
    if kind == "package" and to not in sys.stdlib_module_names and to != "__main__":
        yield from (Link(bare, "guessed", file) for file in _namesakes(repository, path, item))
        roots = [root for root in repository.memo(_own_roots, folder_of(path)) if repository.is_folder(join(root, to))]
        folders = [join(root, *item.module.split("."), name) for root in roots for name in ("", *names)]
    elif to.endswith("__init__.py"):
        folders = [join(folder_of(to), name) for name in names]
        if ("*", "*") in item.names:
            yield from (Link(bare, kind, file) for file in repository.memo(_starred, to))
    for folder in folders:
        if link := repository.memo(_plain_folder, folder):
            yield Link(bare, *link)


def _plain_folder(repository: Repository, folder: str) -> tuple[str, str] | None:
    """Return where an import of a folder without an `__init__.py` leads. Its first module stands for it."""
    if _is_opaque(repository, folder):
        return "unresolved", ""
    return next((("guessed", file) for file in repository.files_in(folder) if file.endswith(".py")), None)


def _starred(repository: Repository, package: str) -> list[str]:
    """Return the submodules that `import *` loads from a package, which are those in its `__all__`."""
    lists = re.findall(r"(?m)^__all__\b[^\[(\n]*[\[(]([^\])]*)", repository.text(package))
    names = re.findall(r"""["'](\w+)["']""", "".join(lists))
    return [found for name in names if (found := repository.memo(_module, folder_of(package), name))]


def _namesakes(repository: Repository, path: str, item: Import) -> Iterator[str]:
    """Yield the files that an import would mean if `sys.path` had their folder, unless a manifest names the package.
    A folder inside a package is taken to be on it only where the file itself changes `sys.path`."""
    if item.module.partition(".")[0].lower() in repository.memo(projects).needs:
        return
    relative = item.module.replace(".", "/")
    for each in (relative, *(f"{relative}/{name}" for name, _ in item.names if name.isidentifier())):
        for root, file in repository.memo(_anywhere, each):
            if not repository.nearest(f"{root}/file", "__init__.py") or _puts_on_path(repository, path, root):
                yield file


def _puts_on_path(repository: Repository, path: str, folder: str) -> bool:
    """Tell whether a file mentions `sys.path`, and either lies in a folder or has its name in a string."""
    source, name = repository.text(path), re.escape(folder.rpartition("/")[2])
    named = re.search(rf"""["'/\\]{name}/?["']""", source)
    return "sys.path" in source and bool(named or path.startswith(f"{folder}/"))


def _anywhere(repository: Repository, relative: str) -> list[tuple[str, str]]:
    """Return each folder that holds a module, with the module's file."""
    name = relative.rpartition("/")[2]
    stems = [path.removesuffix(".py") for path in repository.named(f"{name}.py")]
    stems += repository.memo(_packages_by_name).get(name, [])
    roots = [stem.removesuffix(f"/{relative}") for stem in stems if stem.endswith(f"/{relative}")]
    return [(root, repository.memo(_module, root, relative)) for root in roots]


def _packages_by_name(repository: Repository) -> dict[str, list[str]]:
    return grouped((package.rpartition("/")[2], package) for package in map(folder_of, repository.named("__init__.py")))


def _locate(repository: Repository, folder: str, module: str, member: str) -> tuple[str, str]:
    """Return the kind and the target of a link to a module, or to its submodule `member`."""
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
    for name, home in repository.memo(projects).homes.items():
        inner = f"{relative}/".removeprefix(f"{name.replace('.', '/')}/")
        if inner != f"{relative}/" and (found := repository.memo(_module, home, inner.rstrip("/"))):
            return "resolved", found
    declared, others = repository.memo(_roots_of, top)
    for roots, sure in ((declared, True), (others, False)):
        if options := [found for root in roots if (found := repository.memo(_module, root, relative))]:
            return "resolved" if len(options) == 1 and sure else "guessed", options[0]
    inside = any(repository.memo(_module, root, top) for root in declared)
    if inside or any(repository.memo(_is_opaque, join(root, top)) for root in own_roots):
        return "unresolved", ""
    return "package", top


def _is_opaque(repository: Repository, path: str) -> bool:
    """Tell whether a path is listed but has no text, as with a submodule or a link to a folder."""
    return repository.exists(path) and not repository.text(path)


def _is_split(repository: Repository, top: str, package: str) -> bool:
    """Tell whether it is a namespace in the older style, whose other parts lie under other roots."""
    several = len(repository.memo(_top_packages).get(top, ())) > 1
    return several and any(call in repository.text(package) for call in ("extend_path", "declare_namespace"))


def _module(repository: Repository, root: str, relative: str) -> str:
    stem = join(root, relative)
    package = join(stem, "__init__.py")
    return repository.first(
        (package, f"{stem}.py", f"{package}i", f"{stem}.pyi", f"{stem}.pyx") if relative else (package,)
    )


def _own_roots(repository: Repository, folder: str) -> tuple[str, ...]:
    """Return the folders above that lie in no package, as Python and pytest put them on the path, and their `src`."""
    roots: list[str] = []
    for above in folders_around(folder):
        if above and repository.exists(f"{above}/__init__.py"):
            roots = [root for root in roots if root in repository.memo(_project_roots)]
        else:
            roots += [above, join(above, "src")] if repository.is_folder(join(above, "src")) else [above]
    return tuple(dict.fromkeys(roots))


def _roots_of(repository: Repository, top: str) -> tuple[list[str], list[str]]:
    """Return roots elsewhere that hold a top-level name: those of a project with a manifest, then any package's."""
    declared = [root for root in repository.memo(_project_roots) if _holds(repository, root, top)]
    return declared, repository.memo(_top_packages).get(top, [])


def _holds(repository: Repository, root: str, top: str) -> bool:
    return repository.is_folder(join(root, top)) or repository.exists(join(root, f"{top}.py"))


def _project_roots(repository: Repository) -> dict[str, None]:
    manifests = [path for name in MANIFESTS for path in repository.named(name)]
    roots = {join(project, inner) for project in ("", *map(folder_of, manifests)) for inner in ("", "src", "lib")}
    roots |= {root for found in repository.memo(_top_packages).values() for root in found if root.endswith("/src")}
    roots |= repository.memo(projects).roots
    return dict.fromkeys(
        root for root in sorted(roots) if repository.is_folder(root) and not repository.exists(f"{root}/__init__.py")
    )


def _top_packages(repository: Repository) -> dict[str, list[str]]:
    packages = {folder_of(path) for path in repository.named("__init__.py")}
    tops = (package for package in sorted(packages) if packages.isdisjoint(folders_above(package)))
    return grouped((top.rpartition("/")[2], folder_of(top)) for top in tops)


LANGUAGES = (
    Language(
        "python",
        (".py", ".pyi", ".pyw"),
        "tree_sitter_python.language",
        _QUERY,
        _resolve,
        to_resolve=imports_alone,
        imports=_imports,
        loads=loads,
        legible=legible,
        prepare=eager,
        parameter=_parameter,
        wrappers=("decorated_definition",),
        lexical=True,
        indented=True,
    ),
)
