"""Rust. A path is followed down the tree of `mod` items, and leads to the file of the last module that it names."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sidegraph.graph.facts import Import
from sidegraph.graph.language import Language, blanked, line, text
from sidegraph.graph.languages._crates import resolve

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name) (trait_item name: (_) @name)
 (type_item name: (_) @name)] @class
(mod_item name: (_) @name body: (_)) @namespace
(impl_item type: (_) @name) @scope
[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @function @params
(macro_definition name: (_) @name) @function
[(const_item name: (_) @name) (static_item name: (_) @name) (enum_variant name: (_) @name)] @constant

[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
[(scoped_identifier path: [(crate) (super) (self) (identifier)] @import)
 (scoped_type_identifier path: [(crate) (super) (self) (identifier)] @import)]
(token_tree [(crate) (identifier)] @import . "::")

(call_expression function: [CALLEE (generic_function function: [CALLEE])])
(macro_invocation macro: (_) @call)
(parameter pattern: (identifier) @variable type: [TYPE (reference_type type: [TYPE])])
(let_declaration pattern: (identifier) @variable type: [TYPE])

[(line_comment) (block_comment)] @comment
""".replace(
    "CALLEE",
    "(identifier) @call (scoped_identifier path: (_) @receiver name: (_) @call)"
    " (field_expression value: (_) @receiver field: (_) @call)",
).replace("TYPE", "(type_identifier) @type (generic_type type: (type_identifier) @type)")
_LONGEST_MACRO = 50_000


def _imports(node: "Node") -> Iterator[Import]:
    """Paths are given as if they stood at the top of the file, outside its inline modules."""
    if node.type == "use_declaration":
        for path, alias, leaf in _leaves(node.child_by_field_name("argument")):
            pair = ("*", "*") if alias == "*" else ("", alias or path[-1])
            yield Import(_from_top(path, node), (pair,), line(leaf), False)
    elif node.type == "extern_crate_declaration":
        name, alias = text(node.child_by_field_name("name")), text(node.child_by_field_name("alias"))
        yield Import(name, (("", alias or name),), line(node), False)
    elif node.type == "mod_item":
        name, inline = _parts(node.child_by_field_name("name"))[0], _inline_modules(node)
        names = (("", "::".join([*inline, name])),)
        if file := _path_attribute(node):
            yield Import("/".join([*inline, file]), names, line(node), False, "mod at")
        else:
            yield Import("/".join([*inline, name]), names, line(node), False, "mod")
    elif not text(node)[:1].isupper() and (path := _path_from(node)):
        yield Import(_from_top(path, node), (), line(node), False, "path")


def _leaves(node: "Node | None") -> Iterator[tuple[list[str], str, "Node"]]:
    """Each path of a `use` tree, with its alias."""
    pending: list[tuple[list[str], Node | None]] = [([], node)]
    while pending:
        prefix, node = pending.pop()
        if not node or node.is_extra:
            continue
        if node.type == "use_list":
            pending += [(prefix, child) for child in reversed(node.named_children)]
        elif node.type == "scoped_use_list":
            pending.append((prefix + _parts(node.child_by_field_name("path")), node.child_by_field_name("list")))
        else:
            renamed = node.type == "use_as_clause"
            path = prefix + _parts(node.child_by_field_name("path") if renamed else node)
            alias = "*" if node.type == "use_wildcard" else text(node.child_by_field_name("alias"))
            if len(path) > 1 and path[-1] == "self":
                path.pop()
            if path:
                yield path, alias, node


def _parts(path: "Node | None") -> list[str]:
    return re.findall(r"\w+", text(path).replace("r#", ""))


def _path_from(first: "Node") -> list[str]:
    """The path that starts at this node, in code or among a macro's tokens. That of a `use` is not wanted twice."""
    if first.parent and first.parent.type == "token_tree":
        path, node = _parts(first), first
        if first.prev_sibling and first.prev_sibling.type in ("::", ".", "$"):
            return []
        while (colons := node.next_sibling) and colons.type == "::" and (after := colons.next_sibling):
            if after.type != "identifier":
                break
            path, node = path + _parts(after), after
        return path
    while (parent := first.parent) and parent.type in ("scoped_identifier", "scoped_type_identifier"):
        first = parent
    return [] if parent and ("use_" in parent.type or parent.type == "visibility_modifier") else _parts(first)


def _from_top(path: list[str], node: "Node") -> str:
    if path[0] not in ("self", "super"):
        return "::".join(path)
    inline, path = _inline_modules(node), path[path[0] == "self" :]
    while inline and path[:1] == ["super"]:
        inline, path = inline[:-1], path[1:]
    return "::".join(path if path[:1] == ["super"] else ["self", *inline, *path])


def _inline_modules(node: "Node") -> list[str]:
    names: list[str] = []
    while parent := node.parent:
        node = parent
        if node.type == "mod_item":
            names[:0] = _parts(node.child_by_field_name("name"))
    return names


def _path_attribute(item: "Node") -> str:
    while (before := item.prev_named_sibling) and (before.type == "attribute_item" or before.is_extra):
        if found := re.match(r'#\[\s*path\s*=\s*"([^"]+)"', text(before)):
            return found[1]
        item = before
    return ""


def _own_name(node: "Node") -> str:
    """An `impl` for `&'a mut a::Till<T>` is named for `Till`."""
    while inner := node.child_by_field_name("type") or node.child_by_field_name("name"):
        node = inner
    return text(node.child_by_field_name("trait") or node).removeprefix("r#")


def _parameter(node: "Node") -> str:
    """One child of a function. Its trait counts too: `Debug` and `Display` each give a type its own `fmt`."""
    if node.type != "parameters":
        return ""
    listed = (child for child in node.named_children if child.type.endswith("parameter"))
    types = [text(child.child_by_field_name("type") or child) for child in listed]
    holder = node.parent and node.parent.parent and node.parent.parent.parent
    trait = holder.child_by_field_name("trait") if holder and holder.type == "impl_item" else None
    return ", ".join([*types, f"as {text(trait)}"] if trait else types)


def _prepare(source: bytes) -> bytes:
    """Shows the grammar the items in `cfg_unix! { ... }` and `pin_project! { ... }`, as rustfmt lays them out."""
    spans = []
    for found in re.finditer(rb"(?m)^([ \t]*)(?:cfg_(?!if\b)\w+|pin_project)! \{[ \t]*$(?!\s*\w+: )", source):
        if (end := source.find(b"\n%b}" % found[1], found.end(), found.end() + _LONGEST_MACRO)) > 0:
            spans += [found.span(), (end, end + len(found[1]) + 2)]
    return blanked(source, spans)


LANGUAGES = (
    Language(
        "rust",
        (".rs",),
        "tree_sitter_rust.language",
        _QUERY,
        resolve,
        imports=_imports,
        parameter=_parameter,
        own_name=_own_name,
        prepare=_prepare,
        prefixes=("attribute_item",),
        lexical=True,
    ),
)
