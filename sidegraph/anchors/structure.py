"""The hash that says whether a symbol is the same code. Tokens alone leave out how they group, where statements end,
the spaces inside literals and bytes that are not UTF-8, and they keep brackets that only a parser knows to be idle."""

import codecs
import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from sidegraph.anchors.prose import prose_blocks
from sidegraph.anchors.sketch import digest
from sidegraph.anchors.tokens import tokens
from sidegraph.graph.extract import as_parsed
from sidegraph.graph.facts import Body
from sidegraph.graph.language import Language
from sidegraph.model.anchor import Structure

if TYPE_CHECKING:
    from tree_sitter import Node

_METHOD = "t3"
_LAYOUT = frozenset(
    {b"", b"(", b")", b"[", b"]", b"{", b"}", b",", b";", b"|", b"\\"}
)  # Formatters add and drop these.
_STATEMENT_LISTS = frozenset((
    "block", "block_body", "body_statement", "case_clause", "case_item", "class_body", "command_substitution",
    "compound_statement", "const_declaration", "do", "do_group", "else", "field_declaration_list", "indented_block",
    "interface_type", "lambda_literal", "statement_block", "statement_list", "statements", "subshell", "switch_case",
    "template_body", "then", "var_spec_list",
))  # fmt: skip
_LOOP_HEADS = ("for_statement", "for_clause", "c_style_for_statement")
_LOOP_PARTS = ("initializer", "increment", "update")
_BRACKETED = ("parenthesized_expression", "parenthesized_type")
_NEEDS_BRACKETS = re.compile(r"call|invocation|member|access|navigation|subscript")  # As in `(a?.b).c`.
_LITERAL = re.compile(r"(?!chained|concatenated|.*_array$).*(?:string|doc_body|regex)")
_INTERPOLATION = re.compile(r"interpolat(?:ion|ed_expression)$|substitution$")
# These end a statement after the first child of a node, though the grammar reads on.
_OVERLOOKED_LINE_ENDS = {
    (language, kind): re.compile(rb"[ \t]*\n\s*[^\s;]")
    for language in ("javascript", "typescript", "kotlin")
    for kind in ("return_statement", "return_expression", "yield_expression")
} | {("kotlin", kind): re.compile(rb"[ \t]*\n\s*[-+\[]") for kind in ("binary_expression", "index_expression")}
_DEDENTING_HEREDOC = {"ruby": "<<~", "php": "<<<", "bash": "<<-"}


def structure_method(language: Language) -> str:
    """Return the name of the way in which hashes are made. It names the grammar, as another may group differently."""
    from sidegraph.graph.syntax import load_grammar

    return f"{_METHOD}-{load_grammar(language.grammar).parse_state_count}" if language.grammar else _METHOD


def structure(language: Language, source: bytes, body: Body) -> Structure:
    """Return the hash of a symbol's structure, given the source of its file."""
    parsed, root = _parse(language, source)
    start, end = body.span or _span_of_lines(parsed, body.symbol.line, body.symbol.end_line)
    text = body.text.encode()
    code = (b" " * start + (text.lstrip() if root else text)).ljust(end)  # The file with all but this code blanked.
    details = _TreeDetails(language, body, code, start).read(root) if root else prose_blocks(body.text)
    undecoded = list(_undecodable(source, parsed, code)) if "\ufffd" in body.text else []
    return Structure(method=structure_method(language), hash=digest(ascii((details, undecoded)).encode()))


@lru_cache(2)
def _parse(language: Language, source: bytes) -> "tuple[bytes, Node | None]":
    from sidegraph.graph.syntax import parse_tree

    parsed = as_parsed(source)
    return parsed, parse_tree(language, parsed).root_node if language.grammar else None


class _TreeDetails:
    """Reads a symbol's syntax tree. A position counts the words, literals and operators before it."""

    def __init__(self, language: Language, body: Body, code: bytes, start: int) -> None:
        self._language, self._code, self._start = language.name, code, start
        self._dedents = _DEDENTING_HEREDOC.get(language.name, "\0") in body.text
        self._position = 0
        self._groups: set[tuple[int, int]] = set()
        self._marks: set[tuple[int, str]] = set()
        self._broken = False
        self._body, self._indented = body, language.indented
        self._plain = bytearray(code)  # It loses the marks that say nothing beyond the groups.

    def read(self, root: "Node") -> list[object]:
        """Return the tokens, groups and marks. Around a syntax error, groups depend on the layout, and are left out."""
        top = root.descendant_for_byte_range(self._start, len(self._code)) or root
        visits = [self._visit(top)]
        while visits:  # A long chain of operators is deeper than Python's stack.
            if child := next(visits[-1], None):
                visits.append(self._visit(child))
            else:
                visits.pop()
        if self._language == "ruby" and (heredoc := _heredoc_after(top)):  # A constant ends before its text starts.
            self._marks.add((self._position, self._unindented(heredoc.text or b"")))
        if self._broken:
            return [tokens(self._body, self._language, self._indented), sorted(self._marks)]
        indent = self._body.text.removesuffix(self._body.text.lstrip())
        plain = self._body._replace(text=indent + self._plain[self._start :].decode(errors="replace"))
        return [tokens(plain, self._language, self._indented), sorted(self._groups), sorted(self._marks)]

    def _visit(self, node: "Node") -> "Iterator[Node]":
        """Note what a node says, and yield each child at the moment when it is to be visited."""
        first, kind = self._position, node.type
        if node.is_named and self._language == "python" and kind in ("string", "concatenated_string"):
            self._visit_python_string(node)
        elif node.is_named and _is_literal(kind):
            yield from self._visit_literal(node)
        elif node.child_count:
            self._broken = self._broken or node.is_error
            yield from self._visit_children(node)
        elif kind != "jsx_text" and self._text(node).strip() not in _LAYOUT:
            self._position += 1
        if self._position - first > 1:
            self._groups.add((first, self._position))

    def _visit_children(self, node: "Node") -> "Iterator[Node]":
        kind, starts = node.type, []
        line_end = _OVERLOOKED_LINE_ENDS.get((self._language, kind))
        if line_end and line_end.match(self._code, node.children[0].end_byte, node.end_byte):
            self._marks.add((self._position, "line end"))
        for at, child in enumerate(node.children):
            if child.end_byte <= self._start or child.start_byte >= len(self._code) or not self._text(child).strip():
                continue
            before = self._position
            yield child
            if kind == "jsx_element" and child.type != "jsx_text":
                self._mark_spaces_around(child, node)
            if child.is_named and self._position > before:
                starts.append(before)
                if kind in _LOOP_HEADS and (part := node.field_name_for_child(at)) in _LOOP_PARTS:
                    self._marks.add((before, part))
        if kind in _BRACKETED:
            self._drop_idle_brackets(node)
        elif kind == "union_type" and node.children[0].type == "|":
            self._plain[node.start_byte] = ord(" ")
        elif kind == "arrow_function" and node.children[-1].type == "statement_block":  # `{a}` may be an object.
            self._marks.add((self._position, "block"))
        elif kind in _STATEMENT_LISTS:
            self._marks.update((start, "statement") for start in starts[1:])
        elif kind == "argument_list" and self._language == "ruby" and starts:  # `f -1` is a call, and `f - 1` is not.
            self._marks.add((starts[0], "arguments"))
        elif kind == "preproc_params":
            self._marks.add((self._position, "parameters"))
        elif kind == "subscript" and len(starts) == 2 and any(child.type == "," for child in node.children):
            self._marks.add((starts[1], "tuple"))

    def _drop_idle_brackets(self, node: "Node") -> None:
        """Blank a pair of brackets that only groups."""
        is_list = any(child.type in ("sequence_expression", "comma_expression") for child in node.children)
        is_needed = is_list or (node.parent and _NEEDS_BRACKETS.search(node.parent.type))
        if not is_needed and re.fullmatch(rb"(?s)\(.*\)", self._text(node)):
            self._plain[node.start_byte] = self._plain[node.end_byte - 1] = ord(" ")
            self._join_lines(node)

    def _join_lines(self, node: "Node") -> None:
        """Turn the line feeds in a node into returns, which end no statement even where no brackets are left."""
        if self._indented:
            self._plain[node.start_byte : node.end_byte] = self._plain[node.start_byte : node.end_byte].replace(
                b"\n", b"\r"
            )

    def _mark_spaces_around(self, tag: "Node", element: "Node") -> None:
        """Note the spaces beside a tag in JSX, which are shown unless they touch a line end."""
        if re.search(rb"\S[ \t]+\Z", self._code[element.start_byte : tag.start_byte].rpartition(b"\n")[2]):
            self._marks.add((self._position, "space before"))
        if re.match(rb"[ \t]+\S", self._code[tag.end_byte : element.end_byte]):
            self._marks.add((self._position, "space after"))

    def _visit_python_string(self, node: "Node") -> None:
        """Note what its prefixes change. The tokens hold its text, and formatters move its seams."""
        self._join_lines(node)
        self._position += 1
        parts = node.named_children if node.type == "concatenated_string" else [node]
        fields = sum(child.type == "interpolation" for part in parts for child in part.children)
        raw = sum(text.count(b"\\") for text in map(self._text, parts) if re.match(rb"(?i)[bf]?r", text))
        self._marks.add((self._position, f"{fields} fields, {raw} raw backslashes"))

    def _visit_literal(self, node: "Node") -> "Iterator[Node]":
        self._position += 1
        text, at = b"", node.start_byte
        for child in node.named_children:
            if _INTERPOLATION.search(child.type):
                text, at = text + self._code[at : child.start_byte] + b"_", child.end_byte
                yield child
        text += self._code[at : node.end_byte]
        content = self._unindented(text) if "doc_" in node.type else text.decode(errors="replace")
        if re.search(r"\s", content):
            self._marks.add((self._position, re.sub(r"""['"\\]""", "", content)))

    def _unindented(self, heredoc: bytes) -> str:
        """Return a heredoc's text without the indentation that its language removes."""
        text = heredoc.decode(errors="replace")
        if not self._dedents:
            return text
        if self._language == "bash":
            return re.sub(r"(?m)^\t+", "", text)
        return textwrap.dedent(text.rpartition("\n")[0] if self._language == "ruby" else text).strip()

    def _text(self, node: "Node") -> bytes:
        return self._code[node.start_byte : node.end_byte]


@lru_cache(4096)
def _is_literal(kind: str) -> bool:
    return bool(_LITERAL.match(kind))


def _heredoc_after(node: "Node") -> "Node | None":
    last = node
    while not last.next_named_sibling and last.parent and last.parent.end_byte == node.end_byte:
        last = last.parent
    after = last.next_named_sibling
    return after if after and after.type == "heredoc_body" else None


def _undecodable(source: bytes, parsed: bytes, code: bytes) -> Iterator[bytes]:
    """Yield the bytes of the code that are not UTF-8. Each run of bytes above ASCII is still one run once parsed."""
    runs = re.compile(rb"[\x80-\xff]+")
    for original, decoded in zip(
        runs.findall(source.removeprefix(codecs.BOM_UTF8)), runs.finditer(parsed), strict=True
    ):
        if original != decoded[0] and code[decoded.start() : decoded.end()].strip():
            yield original


def _span_of_lines(source: bytes, first: int, last: int) -> tuple[int, int]:
    lines = source.split(b"\n")
    return sum(len(line) + 1 for line in lines[: first - 1]), len(b"\n".join(lines[:last]))
