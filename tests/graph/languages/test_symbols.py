"""Each sample is a source file, then `=== symbols`, then the lines, kind, name and parameters of its symbols."""

import random

import pytest

from sidegraph.graph.extract import extract, outline
from tests.support import DATA

SAMPLES = {
    path.stem: path.read_text(encoding="utf-8").split("=== symbols\n") for path in sorted(DATA.glob("languages/*.txt"))
}
each_sample = pytest.mark.parametrize("name", SAMPLES)


@each_sample
def test_symbols(name):
    source, expected = SAMPLES[name]
    facts = extract(name, source.encode())
    assert not facts.broken
    assert [
        f"{symbol.line}-{symbol.end_line} {symbol.kind} {symbol.name}" + (symbol.params and f"({symbol.params})")
        for symbol in facts.symbols
    ] == expected.splitlines()
    assert tuple(body.symbol for body in outline(name, source.encode()).bodies) == facts.symbols


@each_sample
def test_windows_line_ends_and_a_byte_order_mark_change_nothing(name):
    source = SAMPLES[name][0]
    assert extract(name, source.replace("\n", "\r\n").encode("utf-8-sig")) == extract(name, source.encode())


@each_sample
def test_a_file_with_a_piece_missing_gives_what_it_can(name):
    source, chance = SAMPLES[name][0].encode(), random.Random(0)
    for _ in range(40):
        start = chance.randrange(len(source))
        facts = extract(name, source[:start] + source[start + chance.randrange(30) :])
        assert all(1 <= symbol.line <= symbol.end_line <= facts.lines for symbol in facts.symbols)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.c", "EXPORT int take(void) LOCKED(mutex) {\n#ifdef A\n  ring();\n#endif\n}"),
        ("a.kt", "@Suppress(Till::class) fun take() = open(1)"),
        ("a.kt", "@Retention(RUNTIME)\n@Target(FUNCTION)\nannotation class Audited"),
        ("a.kt", "@EntryPoint\n@InstallIn(Shop::class)\ninterface Tills {\n  val till: Till\n}"),
    ],
)
def test_what_is_hidden_from_the_grammar_stays_in_the_text(name, source):
    assert outline(name, source.encode()).bodies[0].text.strip() == source.removeprefix("EXPORT ")


def test_a_name_that_is_not_utf8_costs_no_other_symbol():
    facts = extract("a.sh", b"\xffcho hello\ntake() { :; }\n")
    assert [symbol.name for symbol in facts.symbols] == ["take"]
