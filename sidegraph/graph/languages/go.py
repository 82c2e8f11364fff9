"""Go. An import names a folder, so its links lead to the files there that declare what the importer uses."""

import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile

from sidegraph.graph.facts import Facts, Import
from sidegraph.graph.language import Language, Node, text
from sidegraph.graph.languages._choice import choose, ending_in
from sidegraph.graph.languages._go_builds import built_together
from sidegraph.graph.languages._legible import legible
from sidegraph.graph.repository import Link, Repository, folder_of, grouped, join, reference

_NAMED = "[(type_identifier) @type (qualified_type) @type (generic_type type: (_) @type)]"
_TYPE = f"[{_NAMED} (pointer_type {_NAMED})]"
_LITERAL = f"(composite_literal type: {_NAMED})"
_QUERY = f"""
(function_declaration name: (_) @name parameters: (_) @params) @function
(method_declaration receiver: (_ (parameter_declaration type: (_) @owner)) name: (_) @name parameters: (_) @params)
  @method
(method_elem name: (_) @name parameters: (_) @params) @method
(type_spec name: (_) @name) @class
(type_alias name: (_) @name) @class
(source_file (const_declaration (const_spec (identifier) @name) @constant))
(source_file (var_declaration [(var_spec (identifier) @name) @constant (_ (var_spec (identifier) @name) @constant)]))

(package_clause (package_identifier) @package)
(import_spec name: (_)? @alias path: (_) @module)
[(identifier) (type_identifier) (package_identifier)] @reference
(parameter_declaration (identifier) @shadow)
(type_parameter_declaration (identifier) @shadow)
(short_var_declaration left: (_ (identifier) @shadow))
(range_clause left: (_ (identifier) @shadow))
(statement_list (_ [(var_spec (identifier) @shadow) (const_spec (identifier) @shadow) (type_spec name: (_) @shadow)]))

(call_expression function: [(identifier) @call (selector_expression operand: (_) @receiver field: (_) @call)])
(parameter_declaration (identifier) @variable type: {_TYPE})
(var_spec (identifier) @variable type: {_TYPE})
(short_var_declaration left: (_ . (identifier) @variable) right: (_ . [{_LITERAL} (unary_expression {_LITERAL})]))
(field_declaration !name type: (_) @base)

(comment) @comment
"""
_REPLACED = r'(?m)^[ \t]*+(?:replace[ \t]+)?"?([^\s"]++)[^\n=]*=>[ \t]*"?(\.[^\s"]*)'
_DIRECTIVE = rb'(?m)^[ \t]*//go:(embed|linkname)[ \t]+(.*)|^[ \t]*(?://)?[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"'
# The grammar knows `new` only with a type. Any other call takes a value, or a type that is spelled as one.
_NEW_VALUE = rb"\bnew(?=\((?!(?:\[|\*\[|map\b|chan\b|func\b)[^{\n]*\)|(?:struct|interface) ?\{[^{}]*\}\)))"
_STANDARD = (
    "archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt|go"
    "|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort|strconv"
    "|strings|structs|sync|syscall|testing|text|time|unicode|unique|unsafe|weak|C"
)


def _loads(root: Node, source: bytes) -> Iterator[tuple[int, Import]]:
    """Yield what comments bring in: embedded files, linked names, and the headers of cgo."""
    for found in re.finditer(_DIRECTIVE, source) if b"//go:" in source or b'"C"' in source else ():
        node = root.descendant_for_byte_range(found.end() - 1, found.end())
        if not node or node.type != "comment":
            continue
        at, words = source.count(b"\n", 0, found.start()) + 1, (found[2] or b"").decode()
        if found[3]:
            yield found.start(), Import(found[3].decode(), (), at, False, "header")
        elif found[1] == b"embed":
            for word in re.findall(r'"[^"]*"|`[^`]*`|\S+', words):
                yield found.start(), Import(word.strip('"`').removeprefix("all:"), (), at, False, "embed")
        elif target := re.match(r"\S+\s+((?:\S*/)?[\w-]+)\.", words):
            yield found.start(), Import(target[1], (("", "_"),), at, False)


def _own_name(node: Node) -> str:
    name = text(node).strip("(*) ").partition("[")[0]
    return "" if name == "_" else name


def _parameter(node: Node) -> str:
    spelled = ("..." if node.type.startswith("variadic") else "") + text(node.child_by_field_name("type"))
    return ", ".join([spelled] * max(len(node.children_by_field_name("name")), 1))


def _offers(facts: Facts) -> Iterator[tuple[str, str]]:
    """Yield each method's name after a dot, since a call need not name its type."""
    return ((facts.package, f".{each.name.rpartition('.')[2]}") for each in facts.symbols if each.kind == "method")


def _resolve(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    """Yield a file's links. Of several files that declare one name, those that are never built with it are left out."""
    links = list(_links(repository, path, facts))
    declaring = Counter(link.item for link in links if link.item.form == "reference" or link.item.names)
    for link in links:
        if declaring[link.item] < 2 or built_together(repository, path, link.to):
            yield link


def _links(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    parts = (f"{name}.".split(".") for name, _ in facts.references)
    used = grouped((first, member) for first, member, *_ in parts)
    for item in facts.imports:
        if item.form == "embed":
            yield from (Link(item, "resolved", file) for file in _embedded(repository, path, item.module))
        elif item.form == "header":
            beside = repository.first([join(folder_of(path), item.module)])
            yield from choose(path, item, [beside] if beside else ending_in(repository, item.module), sure=bool(beside))
        elif item.module.startswith("."):
            yield from _into(repository, item, "resolved", join(folder_of(path), item.module), used)
        else:
            manifest = repository.nearest(path, "go.mod")
            kind, to = repository.memo(_locate, manifest, item.module)
            if kind == "package":
                yield _outside(item)
                kind, to = repository.memo(_undeclared, manifest, item.module)
            if kind != "package":
                yield from _into(repository, item, kind, to, used)
    siblings = repository.memo(_declared, folder_of(path), path.endswith("_test.go"))
    own = {name for _, name in facts.declares}
    for name, line in facts.references:
        if (first := name.partition(".")[0]) not in own:
            own.add(first)
            yield from (Link(reference(first, line), "resolved", to) for to in siblings.get((facts.package, first), ()))
    packages = {name for link in map(_outside, facts.imports) for _, name in link.item.names}
    called = set()
    for call in facts.calls:
        method, start = f".{call.name}", call.receiver.partition(".")[0]
        if start and start not in packages and method not in called:
            called.add(method)
            item = Import(call.name, (), call.line, False, "reference")
            yield from (Link(item, "guessed", to) for to in siblings.get((facts.package, method), ()))


def _embedded(repository: Repository, path: str, pattern: str) -> list[str]:
    """Return the files that a pattern matches, and those in the folders that it matches."""
    parts = pattern.split("/")
    start = join(folder_of(path), *takewhile(lambda part: not re.search(r"[*?[]", part), parts))
    if repository.exists(start):
        return [start]
    inside = (
        (file, file.removeprefix(folder_of(path)).lstrip("/").split("/")) for file in repository.files_under(start)
    )
    return [file for file, own in inside if len(own) >= len(parts) and all(map(fnmatchcase, own, parts))]


def _undeclared(repository: Repository, manifest: str, module: str) -> tuple[str, str]:
    """Guess the folder of an import that neither a manifest nor the standard library accounts for."""
    parts = module.split("/")
    if re.fullmatch(_STANDARD, parts[0]) or repository.memo(_is_required, manifest, module):
        return "package", module
    endings = ("/".join(parts[at:]) for at in range(len(parts)))
    for folder in (join(home, ending) for ending in endings for home in (folder_of(manifest), "src", "")):
        if repository.memo(_importable, folder)[1]:
            return "guessed", folder
    return ("package", module) if manifest else ("unresolved", "")


def _outside(item: Import) -> Link:
    alias = item.names[0][1] if item.names else re.sub(r"[/.]v\d+$", "", item.module).rpartition("/")[2]
    return Link(item._replace(names=(("", alias),)), "package", item.module)


def _into(repository: Repository, item: Import, kind: str, folder: str, used: dict[str, list[str]]) -> list[Link]:
    declared = repository.memo(_declared, folder, False)
    package, first_file = repository.memo(_importable, folder)
    if not first_file or kind == "unresolved":
        return [Link(item, "unresolved")]
    alias = item.names[0][1] if item.names else package
    if alias == "_":  # It is there for what each file does at the start.
        return [Link(item._replace(names=()), kind, to) for to in declared[package, ""]]
    names = {name: name for name in used} if alias == "." else {name: f"{alias}.{name}" for name in used.get(alias, ())}
    links = [
        Link(item._replace(names=((name, local),)), kind, to)
        for name, local in names.items()
        for to in (declared.get((package, name), ()) if name[:1].isupper() else ())
    ]
    return links or [Link(item._replace(names=()), kind, first_file)]


def _declared(repository: Repository, folder: str, with_tests: bool) -> dict[tuple[str, str], list[str]]:
    """Return files by package and name. Build tags let several files declare one name."""
    paths = (path for path in repository.files_in(folder) if with_tests or not path.endswith("_test.go"))
    found = (each for path in paths if path.endswith(".go") for each in repository.declared_in(path))
    return grouped(((package, name), path) for path, package, name in found)


def _importable(repository: Repository, folder: str) -> tuple[str, str]:
    """Return a folder's package and first file. A `main` beside it is a script, and a skipped file has none."""
    packages = [(key[0], files[0]) for key, files in repository.memo(_declared, folder, False).items() if not key[1]]
    return min(packages, key=lambda found: (found[0] == "main", not found[0], found), default=("", ""))


def _locate(repository: Repository, manifest: str, module: str) -> tuple[str, str]:
    for prefix, home, kind in repository.memo(_modules, manifest):
        if f"{module}/".startswith(f"{prefix}/"):
            folder = join(home, f".{module[len(prefix) :]}")
            if folder.startswith("../"):
                break
            if repository.is_folder(folder) or not repository.memo(_is_required, manifest, module):
                return kind, folder
    return "package", module


def _modules(repository: Repository, manifest: str) -> list[tuple[str, str, str]]:
    """Return the repository's modules, longest name first. One that nothing points to may be a published version."""
    work = repository.nearest(manifest, "go.work")
    homes = {folder_of(manifest)}
    modules = []
    for path in (manifest, work):
        for old, home in re.findall(_REPLACED, repository.text(path)):
            modules.append((old, join(folder_of(path), home), "resolved"))
    for home in re.findall(r'(?m)^[ \t]*(?:use[ \t]+)?"?([\w./-]+)"?[ \t\r]*(?://.*)?$', repository.text(work)):
        homes.add(join(folder_of(work), home))
    for name, home in repository.memo(_named_modules):
        modules.append((name, home, "resolved" if home in homes else "guessed"))
    return sorted(modules, key=lambda module: (-len(module[0]), module[2] != "resolved"))


def _named_modules(repository: Repository) -> list[tuple[str, str]]:
    return [
        (name, folder_of(manifest))
        for manifest in repository.named("go.mod")
        for name in re.findall(r'(?m)^[ \t]*module[ \t]+"?([^\s"]+)', repository.text(manifest))[:1]
        if "vendor" not in manifest.split("/")
    ]


def _is_required(repository: Repository, manifest: str, module: str) -> bool:
    required = re.findall(r"(?m)^[ \t]*(?:require[ \t]+)?(\S+)[ \t]+v\d", repository.text(manifest))
    return any(f"{module}/".startswith(f"{name}/") for name in required)


LANGUAGES = (
    Language(
        "go",
        (".go",),
        "tree_sitter_go.language",
        _QUERY,
        _resolve,
        loads=_loads,
        legible=legible,
        simplify=lambda source: re.sub(_NEW_VALUE, b"len", source),
        offers=_offers,
        parameter=_parameter,
        own_name=_own_name,
        wrappers=("type_declaration", "const_declaration", "var_declaration"),
        lexical=True,
    ),
)
