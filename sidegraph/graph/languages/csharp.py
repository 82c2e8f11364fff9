"""C#. A name is looked for in the namespaces around it, then in those that the file or its project uses."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sidegraph.graph.facts import Facts, Import
from sidegraph.graph.language import Language, line, text
from sidegraph.graph.languages._choice import choose
from sidegraph.graph.languages._macros import without_conditionals
from sidegraph.graph.languages._packages import Scope, import_links, members, package_named, reference_links
from sidegraph.graph.repository import Link, Repository, folder_of, folders_above, join, reference

if TYPE_CHECKING:
    from tree_sitter import Node

# The grammar has one kind of identifier, so each place where it names a type is listed.
_QUERY = """
[(class_declaration name: (_) @name (type_parameter_list)? @params)
 (interface_declaration name: (_) @name (type_parameter_list)? @params) (struct_declaration name: (_) @name)
 (record_declaration name: (_) @name) (enum_declaration name: (_) @name) (delegate_declaration name: (_) @name)] @class
[(method_declaration name: (_) @name (type_parameter_list)? @params parameters: (_) @params)
 (constructor_declaration name: (_) @name parameters: (_) @params)
 (local_function_statement name: (_) @name parameters: (_) @params)
 (operator_declaration "operator" @name parameters: (_) @params)
 (conversion_operator_declaration "operator" @name parameters: (_) @params)
 (indexer_declaration "this" @name parameters: (_) @params)
 (destructor_declaration "~" @name) (property_declaration name: (_) @name)] @function
(field_declaration (modifier ["const" "static"]) (variable_declaration (variable_declarator name: (_) @name))) @constant
(enum_member_declaration name: (_) @name) @constant
(base_list [(identifier) @base (qualified_name) @base (generic_name (identifier) @base)])

(namespace_declaration name: (_) @package body: (_) @body)
(file_scoped_namespace_declaration name: (_) @package)
(using_directive) @import
(attribute name: (_) @module (#set! form "attribute"))
[(generic_name) (qualified_name)] @reference
[(variable_declaration type: (identifier) @reference) (parameter type: (identifier) @reference)
 (parameter_list (identifier) @reference) (method_declaration returns: (identifier) @reference)
 (property_declaration type: (identifier) @reference) (operator_declaration type: (identifier) @reference)
 (delegate_declaration type: (identifier) @reference) (indexer_declaration type: (identifier) @reference)
 (object_creation_expression type: (identifier) @reference) (cast_expression type: (identifier) @reference)
 (typeof_expression (identifier) @reference) (default_expression (identifier) @reference)
 (as_expression right: (identifier) @reference) (is_expression right: (identifier) @reference)
 (declaration_pattern type: (identifier) @reference) (constant_pattern (identifier) @reference)
 (recursive_pattern type: (identifier) @reference) (declaration_expression type: (identifier) @reference)
 (catch_declaration type: (identifier) @reference) (foreach_statement type: (identifier) @reference)
 (nullable_type (identifier) @reference) (array_type (identifier) @reference) (base_list (identifier) @reference)
 (type_argument_list (identifier) @reference) (tuple_element type: (identifier) @reference)
 (type_parameter_constraint (identifier) @reference) (primary_constructor_base_type (identifier) @reference)
 (member_access_expression expression: (identifier) @reference)]
[(type_parameter name: (_) @shadow) (variable_declarator name: (_) @shadow)]

(invocation_expression function: [NAME (member_access_expression expression: _ @receiver name: [NAME])
  (member_binding_expression "." @receiver name: [NAME])])
(object_creation_expression type: [NAME (qualified_name) @call])
(parameter type: (identifier) @type name: (_) @variable)
(variable_declaration type: (identifier) @type (variable_declarator name: (_) @variable))

(comment) @comment
""".replace("NAME", "(identifier) @call (generic_name (identifier) @call)")


def _imports(node: "Node") -> Iterator[Import]:
    target = next(child for child in reversed(node.named_children) if not child.is_extra)
    module = "".join(text(target).partition("<")[0].removeprefix("global::").split())
    alias = text(node.child_by_field_name("name"))
    form = "global" if node.children[0].type == "global" else ""
    if module.replace(".", "").isidentifier():
        yield Import(module, (("", alias) if alias else ("*", "*"),), line(node), False, form)


def _own_name(node: "Node") -> str:
    if node.type not in ("operator", "~"):
        return text(node)
    after = text(node.next_sibling).rpartition(".")[2]
    return f"operator {after}" if node.type == "operator" else f"~{after}"


def _parameter(node: "Node") -> str:
    """The grammar leaves the type and the name of a `params` array loose in the list."""
    if node.type == "type_parameter":
        return f"<{text(node.child_by_field_name('name'))}>"
    if node.type != "parameter":
        return f"params {text(node)}" if node.prev_sibling and node.prev_sibling.type == "params" else ""
    modifiers = [text(child) for child in node.named_children if child.type == "modifier"]
    return " ".join([*modifiers, text(node.child_by_field_name("type"))])


def _resolve(repository: Repository, path: str, facts: Facts) -> Iterator[Link]:
    parts = facts.package.split(".") if facts.package else []
    around = [".".join(parts[:length]) for length in range(len(parts), -1, -1)]
    usings = [item for item in facts.imports if item.form != "attribute"]
    for item in usings:
        yield from import_links(repository, path, item, around)
    names = [item.module for item in usings if ("*", "*") in item.names]
    names += repository.memo(_global_usings, folder_of(path))
    used = [package for name in names if (package := package_named(repository, around, name))]
    references = [(name.removeprefix("global."), line) for name, line in facts.references]
    for item in facts.imports:
        if item.form == "attribute":
            name = item.module.partition("<")[0]
            references.append((name if name.endswith("Attribute") else f"{name}Attribute", item.line))
    scope = Scope([*([package] for package in around), used], around)
    yield from reference_links(repository, path, facts._replace(references=tuple(references)), scope)
    for package in dict.fromkeys([*around, *used]):
        extensions = repository.memo(_extension_methods, package)
        for call in {call.name: call for call in reversed(facts.calls) if call.receiver}.values():
            yield from choose(path, reference(call.name, call.line), extensions.get(call.name, ()), sure=False)


def _global_usings(repository: Repository, folder: str) -> list[str]:
    """Those of the project file, and of the files beside it that are named for them, such as `GlobalUsings.cs`."""
    for above in folders_above(f"{folder}/file"):
        if projects := [path for path in repository.files_in(above) if path.endswith(".csproj")]:
            manifests = [*projects, repository.nearest(projects[0], "Directory.Build.props")]
            names = re.findall(r"<Using\s+Include=\"([\w.]+)\"", "".join(map(repository.text, manifests)))
            for path in repository.files_in(above) + repository.files_in(join(above, "Properties")):
                if re.search(r"(?i)(using|global|import|assemblyinfo|program)[^/]*\.cs$", path):
                    names += [item.module for item in repository.facts(path).imports if item.form == "global"]
            return names
    return []


def _extension_methods(repository: Repository, package: str) -> dict[str, list[str]]:
    """Only in classes that are named for them, as is the custom: the others' files need not be read."""
    found: dict[str, list[str]] = {}
    for name, paths in repository.memo(members, package).items():
        for path in paths if "Extension" in name else ():
            for symbol in repository.facts(path).symbols:
                if symbol.params.startswith("this "):
                    found.setdefault(symbol.name.rpartition(".")[2], []).append(path)
    return found


LANGUAGES = (
    Language(
        "csharp",
        (".cs",),
        "tree_sitter_c_sharp.language",
        _QUERY,
        _resolve,
        imports=_imports,
        parameter=_parameter,
        own_name=_own_name,
        prepare=without_conditionals,
        implicit_self=True,
    ),
)
