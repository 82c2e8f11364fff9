"""Searching a file's syntax tree. Only a file that has a pattern's words gets this far."""

import json
import re
from functools import cache, cached_property, lru_cache, partial
from typing import cast

from ast_grep_py import Config, SgNode

from sidegraph.patterns import aliases, readings, scopes
from sidegraph.patterns.idioms import Query
from sidegraph.patterns.languages import WITH_SCRIPTS, Language, named
from sidegraph.patterns.literals import bare, has_word, needs
from sidegraph.patterns.source import READ_OF_A_MATCH, Found, Match


@lru_cache(1024)
def _names(as_json: str) -> set[str]:
    """Return the words of a pattern in JSON that an import may stand for."""
    words = re.findall(r"\w+", as_json.replace("\\n", " "))
    return {*words, *map(str.lower, words)}


@lru_cache(1024)
def _configured(as_json: str, language: str, grammar: str, known: tuple[aliases.Alias, ...]) -> Query | None:
    """Return the configuration for a pattern in JSON, or None if it is for another grammar of the family."""
    config = readings.configured(json.loads(as_json), named(language), grammar, lambda it: aliases.spellings(it, known))
    return None if readings.complaint(config, grammar) else config


def _visible(known: tuple[aliases.Alias, ...], node: SgNode, as_json: str) -> tuple[aliases.Alias, ...]:
    """Return the aliases that no local variable hides at a match. One that is spelled out in full needs none."""
    words = set(re.findall(r"[\w$]+", node.text()[:READ_OF_A_MATCH])) if known else set()
    if not known or words.issuperset(bare(word) for each in needs(json.loads(as_json)) for word in each):
        return known
    hidden = scopes.local_names(node)
    return tuple(alias for alias in known if alias.local not in hidden)


@lru_cache(4)
def parsed(path: str, text: str, language: str) -> "Parsed":
    """Return a file's tree, which the patterns of one scan or one hook call share."""
    return Parsed(path, text, named(language))


class Parsed:
    """A file that is parsed once, for any number of patterns."""

    def __init__(self, path: str, text: str, language: Language) -> None:
        source, self._language, self._grammar = text.encode(errors="replace"), language, language.grammar_of(path)
        if language.name == "javascript" and path.endswith(WITH_SCRIPTS):
            from sidegraph.graph.components import joined

            source, self._grammar = joined(source)
        self._text = source.decode()
        self._root = readings.parse(self._text, self._grammar)

    def search(self, writes: str | Query) -> Found:
        as_json = json.dumps(writes)
        names = _names(as_json)
        known = tuple(alias for alias in self._aliases if not names.isdisjoint(alias.meaning))
        if not _configured(as_json, self._language.name, self._grammar, known):
            return Found([])
        find = cache(partial(self._find, as_json))
        matches = [
            self._match(node)
            for span, node in sorted(find(known).items())
            if span in find(_visible(known, node, as_json))
        ]
        for line, code in self._errors:
            words = {bare(word) for each in needs(writes) for word in each}
            if not words or any(has_word(code, word) for word in words):
                return Found(matches, "a syntax error may hide a match", line)
        return Found(matches)

    def _find(self, as_json: str, known: tuple[aliases.Alias, ...]) -> dict[tuple[int, int], SgNode]:
        """Return the matching nodes by their start and end."""
        nodes: dict[tuple[int, int], SgNode] = {}
        if config := _configured(as_json, self._language.name, self._grammar, known):
            for root in (self._root, *self._macro_arguments):
                for node in root.find_all(cast(Config, config)):
                    span = node.range()
                    nodes.setdefault((span.start.index, span.end.index), node)
        return nodes

    def _match(self, node: SgNode) -> Match:
        """Describe a match. One that has a body stays the same match when the body is edited."""
        start, body = node.range().start, node.field("body")
        end = body.range().start.index if body else node.range().end.index
        code = self._text[start.index : min(end, start.index + READ_OF_A_MATCH)]
        return Match.of(start.line + 1, code or node.text())

    @cached_property
    def _aliases(self) -> list[aliases.Alias]:
        if self._language.name == "python":
            return list(aliases.in_python(self._root))
        return list(aliases.in_javascript(self._root)) if self._language.name == "javascript" else []

    @cached_property
    def _macro_arguments(self) -> list[SgNode]:
        """Return a Rust file with its macros read as calls, since the grammar leaves their arguments unparsed."""
        if self._grammar != "rust":
            return []
        return [readings.parse(re.sub(r"(?<=\w)!(?=[(\[])", "_", self._text), "rust")]

    @cached_property
    def _errors(self) -> list[tuple[int, str]]:
        return [(node.range().start.line + 1, node.text()) for node in self._root.find_all(kind="ERROR")]
