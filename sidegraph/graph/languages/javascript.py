"""JavaScript and TypeScript, with JSX. They import each other, so they are one family."""

import re
from collections.abc import Iterator

from sidegraph.graph.facts import Import
from sidegraph.graph.language import Language, Node, imports_alone, line, text, type_or_name, unquoted
from sidegraph.graph.languages._javascript_loads import TYPE_STATEMENT, is_type, legible, loads, plain_calls
from sidegraph.graph.languages._node import resolve

_FUNCTION = """[(arrow_function parameters: (_) @params) (arrow_function parameter: (_) @param)
  (function_expression parameters: (_) @params) (generator_function parameters: (_) @params)]"""
_NAMED = "(function_expression name: (_) @name parameters: (_) @params)"
_CONSTANT = """(_ (variable_declarator name: (identifier) @name value: (_)? @_value) @constant
  (#not-match? @_value "^require[(]"))"""
_SHARED = f"""
(function_declaration name: (_) @name parameters: (_) @params) @function
(generator_function_declaration name: (_) @name parameters: (_) @params) @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name parameters: (_) @params) @function
(variable_declarator name: (identifier) @name value: {_FUNCTION}) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator name: (identifier) @name
  value: (call_expression function: (_) @_wrap arguments: (arguments . {_FUNCTION}))
  (#match? @_wrap "^(React[.])?(useCallback|memo|forwardRef)$")) @function
(assignment_expression left: [(identifier) (member_expression)] @name right: {_FUNCTION}) @function
(assignment_expression left: [(identifier) (member_expression)] @name right: (class)) @class
(pair key: (_) @name value: {_FUNCTION}) @function
(export_statement "default" @name value: {_FUNCTION}) @function
(export_statement "default" @name value: (class)) @class
(arguments {_NAMED} @function)
(return_statement {_NAMED} @function)
(parenthesized_expression {_NAMED} @function)
(program {_CONSTANT})
(export_statement declaration: {_CONSTANT})
(variable_declarator name: (identifier) @name value: (object)) @scope
(assignment_expression left: [(identifier) (member_expression)] @name right: (object)) @scope
(pair key: (_) @name value: (object)) @scope

[(import_statement) (export_statement source: (_))] @import
(export_statement "default" [(identifier) @export declaration: (_ name: (_) @export)])
(export_statement (export_clause (export_specifier name: (_) @export alias: (_) @alias)) !source)
(assignment_expression left: (member_expression) @_to right: [(identifier) @export (_ name: (_) @export)]
  (#eq? @_to "module.exports"))

(call_expression function: [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)])
(variable_declarator name: (identifier) @variable value: (new_expression constructor: (_) @type))
(assignment_expression left: (_) @variable right: (new_expression constructor: (_) @type))

(comment) @comment
"""
_JSX = """
(jsx_opening_element name: (_) @call (#match? @call "^[A-Z]"))
(jsx_self_closing_element name: (_) @call (#match? @call "^[A-Z]"))
"""
_JAVASCRIPT = f"""
(field_definition property: (_) @name value: {_FUNCTION}) @function
(field_definition "static" property: (_) @name) @constant
(class_heritage [(identifier) (member_expression)] @base)
"""
_TYPE = "(type_annotation [(type_identifier) @type (generic_type name: (_) @type)])"
_TYPESCRIPT = f"""
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(type_alias_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(internal_module name: (_) @name) @namespace
(function_signature name: (_) @name parameters: (_) @params) @function
(abstract_method_signature name: (_) @name parameters: (_) @params) @function
(class_body (method_signature name: (_) @name parameters: (_) @params) @function)
(interface_body (method_signature name: (_) @name parameters: (_) @params) @function)
(public_field_definition name: (_) @name value: {_FUNCTION}) @function
(public_field_definition "static" name: (_) @name) @constant
(extends_clause value: [(identifier) (member_expression)] @base)
(extends_type_clause type: (type_identifier) @base)
(required_parameter pattern: (identifier) @variable type: {_TYPE})
(required_parameter (accessibility_modifier) pattern: (identifier) @variable @field type: {_TYPE})
(public_field_definition name: (_) @variable type: {_TYPE})
(public_field_definition name: (_) @variable value: (new_expression constructor: (_) @type))
"""


def _imports(node: Node) -> Iterator[Import]:
    if node.has_error:  # `loads` reads it by its text.
        return
    parts = [inner for child in node.children for inner in (child.children if "import_" in child.type else [child])]
    names, typed = [], []
    for part in parts:
        if part.type == "identifier":
            names.append(("default" if node.child_by_field_name("source") else "", text(part)))
        elif part.type in ("namespace_import", "namespace_export"):
            names.append(("", text(part.named_children[-1]) if part.named_children else ""))
        elif part.type == "*":
            names.append(("*", "*"))
        for specifier in part.named_children if part.type in ("named_imports", "export_clause") else ():
            if name := unquoted(specifier.child_by_field_name("name")):
                names.append((name, unquoted(specifier.child_by_field_name("alias")) or name))
                typed.append(specifier.children[0].type == "type")
    every_name_typed = bool(names) and sum(typed) == len(names)
    type_only = every_name_typed or bool(re.match(TYPE_STATEMENT, text(node)))
    for part in parts:
        if part.type == "string":
            yield Import(unquoted(part), tuple(names), line(node), type_only)


def _loads(root: Node, source: bytes) -> Iterator[tuple[int, Import]]:
    yield from ((call.start_byte, _loaded(call)) for call in plain_calls(root, source))
    yield from loads(root, source)


def _loaded(call: Node) -> Import:
    """Return what a `require(…)` or an `import(…)` loads."""
    arguments = call.child_by_field_name("arguments")
    first = next((node for node in arguments.named_children if not node.is_extra), None) if arguments else None
    literal = first and first.type in ("string", "template_string") and "${" not in text(first)
    member, user = "", call.parent
    while user and user.type in ("member_expression", "await_expression"):
        member, user = f"{member}.{text(user.child_by_field_name('property'))}".strip("."), user.parent
    names = []
    if user and user.type == "variable_declarator" and (target := user.child_by_field_name("name")):
        names = [(member, text(target))] if target.type == "identifier" else list(map(_taken, target.named_children))
    elif user and text(user.child_by_field_name("left")) == "module.exports" and not member:
        names = [("*", "*")]
    return Import(unquoted(first) if literal else "", tuple(names), line(call), is_type(call))


def _taken(pattern: Node) -> tuple[str, str]:
    return text(pattern.child_by_field_name("key") or pattern), text(pattern.child_by_field_name("value") or pattern)


def _simplify(source: bytes) -> bytes:
    """Put `|` for each `&` outside a specifier. The grammar rejects it in JSX text, and code parses alike."""
    return re.sub(rb"""((?:from|import|require)[\s(]*["'][^"'\n]*["'])|&""", lambda found: found[1] or b"|", source)


def _own_name(node: Node) -> str:
    name = text(node)
    if name.isidentifier():
        return name
    if name == "module.exports" and node.parent and (value := node.parent.child_by_field_name("right")):
        return "" if value.type == "object" else text(value.child_by_field_name("name")) or "default"
    if node.type == "computed_property_name":
        return f"[{name[1:-1].rpartition('.')[2]}]"
    return re.sub(r"^(?:module\.exports|exports|this)\.|\.prototype\b", "", name)


def _parameter(node: Node) -> str:
    """Spell a parameter. A destructured one may hold default values, so it stands as its brackets."""
    spelled = type_or_name(node).strip()
    return {"{": "{}", "[": "[]"}.get(spelled[:1], spelled) if not node.child_by_field_name("type") else spelled


_BASE = Language(
    "javascript",
    (".js", ".jsx", ".mjs", ".cjs"),
    "tree_sitter_javascript.language",
    _SHARED + _JSX + _JAVASCRIPT,
    resolve,
    to_resolve=imports_alone,
    imports=_imports,
    loads=_loads,
    legible=legible,
    simplify=_simplify,
    parameter=_parameter,
    own_name=_own_name,
    wrappers=(
        "export_statement",
        "lexical_declaration",
        "variable_declaration",
        "expression_statement",
        "ambient_declaration",
    ),
    prefixes=("decorator",),
    family="javascript",
    lexical=True,
)
TYPESCRIPT = _BASE._replace(
    name="typescript",
    extensions=(".ts", ".mts", ".cts"),
    grammar="tree_sitter_typescript.language_typescript",
    query=_SHARED + _TYPESCRIPT,
)
TSX = TYPESCRIPT._replace(
    extensions=(".tsx",), grammar="tree_sitter_typescript.language_tsx", query=_SHARED + _JSX + _TYPESCRIPT
)
LANGUAGES = (_BASE, TYPESCRIPT, TSX)
