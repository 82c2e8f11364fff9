import pytest

from sidegraph.anchors.structure import structure
from sidegraph.anchors.symbols import FileVersion
from sidegraph.graph.language import language_for
from sidegraph.index.resolving import changes, follow
from tests.anchors.support import PAY, REFUND, TAKE, anchor, opened, place, state


def shape(path, source, at=0):
    return FileVersion(path, "", source.encode(errors="surrogateescape")).shapes[at]


def hashes(path, source, at=0):
    found = shape(path, source, at)
    return structure(language_for(path), found.version.source, found.body)


SAME = [
    ("a.py", "def f(a):\n    return a", 'def g(a):  # Why.\n\t"""What."""\n\n\treturn a\n'),
    ("a.py", "def f(a, b):\n    g(a, b)", "def f(\n    a,\n    b,\n):\n    g(\n        a, b\n    )"),
    ("a.py", "def f():\n    return 'it\\'s' 'x'", 'def f():\n    return "it\'sx"'),
    ("a.py", "def f():\n    if a and \\\n  b: x = c + d", "def f():\n  if (\n a\n and b\n  ):\n    x = (\n c\n + d\n)"),
    ("a.py", "def f():\n    if a: b()\n    c()", "def f():\n    if a:\n        b()\n    c()"),
    (
        "a.py",
        "def f():\n    a(); b()\n    return 0XFF, u'x'",
        "def f():\n    a()\n    b()\n    return (\n0xFF,\n'x',\n)",
    ),
    ("a.py", "def f(n):\n    return n * f(n - 1)", "def g(n):\n    return n * g(n - 1)"),
    ("a.py", "def pay(n):\n    return bank.pay(n)", "def send(n):\n    return bank.pay(n)"),
    (
        "a.js",
        "function f(a) { return a.map(x => ({'k': x})) }",
        "function f(a) {\n  return a.map((x) => ({ k: x, }));\n}",
    ),
    ("a.js", "function f() { return <p>a</p>; }", "function f() {\n  return (\n    <p>\n a\n</p>\n  );\n}"),
    ("a.js", "function f() { return (a && b) }", "function f() { return a && b; }"),
    ("A.java", "class A { A() {} A copy() { return new A(); } }", "class B {\n B() {}\n B copy() {\nreturn new B();}}"),
    ("a.go", "package a\nfunc (t *Till) F() { g(1, 2) }", "package a\nfunc (t *Cash) F() {\n\tg(\n1,\n2,\n)\n}"),
    ("a.rs", "fn f<'a>(x: &'a str, y: &'a str) {}", "fn f<'a>(\n    x: &'a str,\n    y: &'a str,\n) {\n}"),
]
PINNED = [
    (
        "a.ts",
        "/** Why. */\nexport const f = (a: 'x') => `${ a }!`; // So.",
        'export const <name> = ( a : "x" ) => `${a}!`',
    ),
    ("A.java", "@Pure class A { char c = 'a'; /* Why. */ }", "@ Pure class <name> { char c = 'a' ; }"),
    ("a.kt", "fun `adds up`(a: Int) = a + 0XF // Why.", "fun <name> ( a : Int ) = a + 0xf"),
    ("a.go", "package a\n// Why.\nfunc (t *T) F() { g(`a b`) }", "func ( t * <name> ) <name> ( ) { g ( `a b` ) }"),
    (
        "a.rs",
        "/// Why.\n#[inline]\nfn f<'a>(x: &'a u8) { g(x); }",
        "# [ inline ] fn <name> < ' a > ( x : & ' a u8 ) { g ( x ) ; }",
    ),
    ("a.c", "static int f(void) { return a->b; /* Why. */ }", "static int <name> ( void ) { return a - > b ; }"),
    ("a.cpp", "int T::f() const { return 1; } // Why.", "int <name> : : <name> ( ) const { return 1 ; }"),
    ("A.cs", "[Pure] class A { int B => 1; /* Why. */ }", "[ Pure ] class <name> { int B => 1 ; }"),
    ("a.rb", "def ok?(a) # Why.\n  a == 'x'\nend", 'def <name> ( a ) a = = "x" end'),
    ("a.php", "<?php function f($a) { return '$a'; # Why.\n}", "function <name> ( $a ) { return '$a' ; }"),
    ("a.swift", "func f(a: Int) { g(a); /* Why. */ }", "func <name> ( a : Int ) { g ( a ) }"),
    ("a.scala", "class A(b: Int) { /* Why. */ }", "class <name> ( b : Int ) { }"),
    ("a.sh", 'f() { rm "$a"/b; # Why.\n}', '<name> ( ) { rm "$a"/b }'),
    ("a.md", "# Title\n\n* One\ntwo.\n", "- One two."),
]
DIFFERENT = [
    ("a.py", "def f():\n    if a:\n        b()\n        c()", "def f():\n    if a:\n        b()\n    c()"),
    ("a.py", "def f():\n    return 'a b'", "def f():\n    return 'a  b'"),
    ("a.py", "def f():\n    return '# a'", "def f():\n    return '# b'"),
    ("a.py", "def f():\n    return (a,)", "def f():\n    return (a)"),
    ("a.py", "def f():\n    g((a, b))", "def f():\n    g(a, b)"),
    ("a.py", "def f():\n    return (a + b) * c", "def f():\n    return a + b * c"),
    ("a.py", "def f():\n    return f'{a}'", "def f():\n    return '{a}'"),
    ("a.py", "def f(a=1):\n    pass", "@cache\ndef f(a=1):\n    pass"),
    ("a.rb", "def f\n  '#{a}'\nend", 'def f\n  "#{a}"\nend'),
    ("a.sh", 'f() { rm -rf "$a"/b; }', 'f() { rm -rf "$a" /b; }'),
    ("a.sh", "f() { echo '$a'; }", 'f() { echo "$a"; }'),
    ("A.java", "class A { Object x = 'a'; }", 'class A { Object x = "a"; }'),
    ("a.rs", "fn f() -> T { g() }", "fn f() -> T { g(); }"),
]


@pytest.mark.parametrize(("path", "one", "other"), SAME)
def test_what_formatters_and_renames_do_is_no_drift(path, one, other):
    assert hashes(path, one) == hashes(path, other)


@pytest.mark.parametrize(("path", "one", "other"), DIFFERENT)
def test_what_changes_the_meaning_is_drift(path, one, other):
    assert hashes(path, one) != hashes(path, other)


def test_stored_hashes_keep_their_meaning(shop):
    """If this fails, stores in the wild would see drift: give METHOD a new name instead of mending the test."""
    charge, readme = anchor(shop, "shop/pay.py::charge"), anchor(shop, "README.md")
    assert " ".join(FileVersion("pay.py", "", PAY.encode()).shapes[1].tokens) == (
        "def <name> ( card , amount ) : for attempt in range ( RETRIES ) : "
        "receipt = card . debit ( amount , attempt = attempt ) <line> "
        'if receipt . settled : return receipt <line> <out> <out> raise TimeoutError ( "the gateway never settled" )'
    )
    assert (charge["method"], charge["hash"], readme["hash"]) == ("t1", "e862c83e25cb6244", "efa9bbae3f75914d")
    assert hashes("a.md", "# A\n\n- *b*\n\n```js\nc(1)\n```\n") == {"method": "t3", "hash": "3676a25f06f53128"}
    assert charge["fingerprint"].split(".") == [
        "AmYCtQZ8CfgasBvQH1wiriemKAko7jSwQA1Bhk4zTvdTIlWPWklbJGufbu5wQngYfCuELIikjGWOTpZhmNOZhw",
        "RkI",
        "WXm0ig",
    ]


@pytest.mark.parametrize(("path", "source", "expected"), PINNED)
def test_tokens_are_pinned(path, source, expected):
    assert " ".join(shape(path, source).tokens) == expected


def test_any_baseline_that_matches_is_enough(shop):
    recorded = anchor(shop, "shop/pay.py::charge")
    shop.write({"shop/pay.py": PAY.replace("settled:", "cleared:")})
    today, confirmed = place(shop, recorded), anchor(shop, "shop/pay.py::charge")
    assert state(shop, today, [recorded]) == "drifted"
    assert state(shop, today, [recorded, confirmed]) == "current"
    assert state(shop, today, [recorded | {"method": "later"}]) == "unchecked"
    assert place(shop, recorded | {"method": "later"}).hash == confirmed["hash"]


@pytest.mark.parametrize("committed", [True, False])
def test_changes_are_those_of_the_symbol_alone(shop, committed):
    shop.write({"shop/pay.py": "import os\n" + PAY})
    charge = anchor(shop, "shop/pay.py::charge")
    if committed:
        shop.commit()
    shop.write({"shop/pay.py": REFUND.replace("refund", "undo") + TAKE.replace("never", "not")})
    with opened(shop) as (tree, cache):
        lines = changes(tree, charge, follow(tree, [charge], cache)[0], cache).splitlines()
    assert lines[:3] == ["--- a/shop/pay.py", "+++ b/shop/pay.py", "@@ -5,6 +3,6 @@"]
    assert [line for line in lines[3:] if line[0] != " "] == [
        "-def charge(card, amount):",
        "+def take(card, amount):",
        '-    raise TimeoutError("the gateway never settled")',
        '+    raise TimeoutError("the gateway not settled")',
    ]


def test_a_confirmation_survives_a_squash_merge(shop, tmp_path):
    record = shop.add("Retries", "shop/pay.py::charge")
    shop.commit()
    shop.git("switch", "-c", "topic")
    shop.commit({"shop/pay.py": PAY.replace("settled:", "cleared:")})
    assert "+        if receipt.cleared:" in shop.run("show", record).stdout
    shop.run("confirm", record)
    shop.commit({"shop/pay.py": REFUND, "till.py": TAKE.replace("settled:", "cleared:")})
    shop.git("switch", "main")
    shop.git("merge", "--squash", "topic")
    shop.git("branch", "-D", "topic")
    shop.commit()
    [found] = shop.clone(tmp_path / "clone").show(record)["anchors"]
    assert (found["state"], found["path"], found["symbol"]) == ("current", "till.py", "take")
