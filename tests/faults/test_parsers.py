"""Generated input for the readers of shell lines, patches, keys, globs and hosts' settings, each with an oracle."""

import contextlib
import difflib
import json
import os
import re
import shlex

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sidegraph.errors import SidegraphError
from sidegraph.graph.keys.outline import read_keys
from sidegraph.hosts import settings as host_settings
from sidegraph.hosts.adapters._tools import result_text
from sidegraph.hosts.host import SettingsFile
from sidegraph.hosts.patch import read_diff
from sidegraph.hosts.shell.powershell import as_posix
from sidegraph.hosts.shell.reader import read_commands, read_shell
from sidegraph.importing.instructions.passages import Page
from sidegraph.model import globs, jsonc
from sidegraph.triggers.commands import CommandPattern
from tests.faults.support import THOROUGH

seeded = settings(max_examples=3000 if THOROUGH else 25, derandomize=True, deadline=None, database=None)

NOWHERE = os.path.abspath("/no/such/folder")
SIGNS = " \n\t\"'`\\$(){}[]<>|&;:,.=*?!#@-+"
WORDS = st.text(SIGNS + "abé😀", max_size=8).filter(lambda word: word != "<<")
PIECES = ["cat ", "sed -i ", "xargs ", "for a in ", "; do ", "<<E\n", "Get-Content ", "- Never ", "FROM ", "\r\n", "\0"]
SOUP = st.lists(st.sampled_from([*SIGNS, *PIECES, "a"]), max_size=20).map("".join)
LEAVES = st.none() | st.booleans() | st.integers() | WORDS
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner), max_leaves=6)
OBJECTS = st.dictionaries(WORDS, VALUES, min_size=1, max_size=3)
LINES = st.lists(
    st.sampled_from(["", "a", " a", "b", "-- c", "++ d", "@@ e", "\\ f", "diff g", "- ", "\f"]), max_size=12
)
COMMENTS = st.lists(st.sampled_from(["", ' // "a", ]\n', "/* } // */", "\r\n"]), min_size=1)


@seeded
@given(SOUP)
def test_no_text_breaks_a_reader(text):
    for touch in read_shell(text, NOWHERE) + read_shell(as_posix(text), NOWHERE):
        assert all(first <= last + 1 for first, last in touch.locate(["a", "b"]))
    pattern = CommandPattern(text)
    assert pattern.fault() or pattern.words
    for name in ("yaml", "toml", "json", "sql", "hcl", "dockerfile", "makefile"):
        assert all(key.body.symbol.line >= 1 for key in read_keys(name, text.encode()) or ())
    with contextlib.suppress(SidegraphError):
        assert all(passage.line <= passage.end_line for passage in Page(text).passages())


@seeded
@given(st.lists(WORDS, max_size=4))
def test_quoted_words_come_back_as_they_were(words):
    assert [each.words for each in read_commands(shlex.join(["tool", *words]), NOWHERE)] == [["tool", *words]]
    in_powershell = " ".join(["tool", *("'{}'".format(word.replace("'", "''")) for word in words)])
    assert [each.words for each in read_commands(as_posix(in_powershell), NOWHERE)] == [["tool", *words]]


@seeded
@given(LINES, LINES)
@example(["- "], [])
@example(["-- c", "a"], ["++ d", "a"])
def test_a_diff_gives_the_file_that_it_was_made_from(old, new):
    before, after = ([f"{line}\n" for line in lines] for lines in (old, new))
    touches = read_diff("".join(difflib.unified_diff(before, after, "a/f", "b/f", n=20)), 1, reverse=False)
    assert [(each.path, each.rewrite("".join(before))) for each in touches] == (
        [] if old == new else [("f", "".join(after))]
    )


@seeded
@given(OBJECTS, VALUES)
def test_a_value_has_the_same_keys_in_json_and_yaml_and_they_tell_a_change(value, other):
    def keys(name, text):
        return {key.body.symbol.name: key.body.text for key in read_keys(name, text.encode())}

    found = keys("json", json.dumps(value))
    assert found == keys("json", json.dumps(value, indent=1, ensure_ascii=False))
    assert found.keys() == keys("yaml", yaml.safe_dump(value, sort_keys=False)).keys()
    changed = value | {next(iter(value)): [value[next(iter(value))], other]}
    assert found != keys("json", json.dumps(changed))


@seeded
@given(
    *[
        st.lists(st.sampled_from(parts), min_size=1, max_size=4)
        for parts in (["a", "*", "**", "a?", "[a]"], ["a", "ab", "[a]"])
    ]
)
def test_a_glob_matches_as_its_regular_expression_does(pieces, parts):
    parts = [*parts, "file"]
    spelled = {"**": "(?:[^/]+/)*", "*": "[^/]+/", "a?": "a[^/]/"}
    expression = "".join(spelled.get(piece) or re.escape(f"{piece}/") for piece in pieces)
    assert globs.matches("/".join(pieces), "/".join(parts)) == bool(re.match(expression, "/".join([*parts, ""])))


@seeded
@given(OBJECTS, COMMENTS)
def test_merged_settings_keep_their_comments_and_other_keys(others, comments):
    value = others | {"hooks": {"Stop": [{"hooks": [{"command": "theirs"}]}]}}
    lines = json.dumps(value, indent=1).split("\n")
    text = "".join(line + comments[at % len(comments)] for at, line in enumerate(lines))
    file = SettingsFile("settings.json", "servers", hooks="ours")
    ours = json.dumps({"hooks": {name: [{"command": "sidegraph-hook a; exit 0"}] for name in ("Stop", "Start")}})
    merged = host_settings.with_entries(file, text, ours)
    assert jsonc.comments(merged) == jsonc.comments(text) and others.items() <= jsonc.loads(merged).items()
    assert host_settings.wired_events(file, merged) == ["Stop", "Start"]
    restored = host_settings.without_entries(file, merged)
    assert (jsonc.loads(restored), jsonc.comments(restored)) == (value, jsonc.comments(text))


def test_a_very_long_wildcard_is_taken_as_it_stands():
    assert [touch.edits for touch in read_shell("rm " + "*/" * 3000, NOWHERE)] == [True]


def test_settings_that_are_nested_too_deep_are_refused_with_the_cause():
    with pytest.raises(ValueError, match=r"not valid JSON .*recursion"):
        host_settings.parse("settings.json", '{"a":' * 100_000)


def test_a_tool_s_result_may_mix_blocks_and_plain_text():
    assert result_text(["one", {"text": "two"}, {"text": None}]) == "one\ntwo\n"
