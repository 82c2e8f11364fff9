"""Changes of layout that alter the meaning, and changes of spelling that do not."""

import pytest

from tests.anchors.test_drift import hashes

FRAMES = {
    "js": "async function* f() {\n%s\n}",
    "ts": "function f() {\n%s\n}",
    "go": "package a\nfunc f() {\n%s\n}",
    "kt": "fun f() {\n%s\n}",
    "swift": "func f() {\n%s\n}",
    "rb": "def f\n%s\nend",
    "scala": "def f() = {\n%s\n}",
    "sh": "f() {\n%s\n}",
    "c": "int f(void) {\n%s\n}",
    "cpp": "int f() {\n%s\n}",
    "cs": "class A { void F() {\n%s\n} }",
    "java": "class A { void f() {\n%s\n} }",
    "rs": "fn f() {\n%s\n}",
    "php": "<?php function f() {\n%s\n}",
    "py": "def f():\n %s",
    "md": "# F\n\n%s\n",
}
OTHER_MEANING = [
    ("js", "return a + 1", "return\na + 1"),
    ("js", "return a", "return; a"),
    ("js", "return a", "return /*\n*/ a"),
    ("js", "return (\na\n)", "return\n(a)"),
    ("js", "yield a", "yield\na"),
    ("js", "out: for (;;) { break out }", "out: for (;;) { break\nout }"),
    ("js", "a++\nb", "a\n++b"),
    ("js", "a = b;\n(c)()", "a = b\n(c)()"),
    ("js", "a = b;\n[c].d()", "a = b\n[c].d()"),
    ("js", "if (a) b()", "if (a); b()"),
    ("js", "for (a;;) b()", "for (;a;) b()"),
    ("js", "return /a b/", "return /a  b/"),
    ("js", "return `${g('a b')}`", "return `${g('ab')}`"),
    ("ts", "return a", "return\na"),
    ("js", "return <p/>", "return\n<p/>"),
    ("js", "return [a]", "return // So.\n[a]"),
    ("js", "return -a", "return\n-a"),
    ("js", "return `a`", "return\n`a`"),
    ("kt", "a[b]", "a\n[b]"),
    ("kt", "return -a", "return\n-a"),
    ("scala", "return g()", "return\ng()"),
    ("swift", "let x = a[b]", "let x = a\n[b]"),
    ("go", "a(b)", "a\n(b)"),
    ("rb", "a[b]", "a\n[b]"),
    ("rb", "a(b)", "a\n(b)"),
    ("go", "return g()", "return\ng()"),
    ("go", "a := b\n<-c", "a := b <- c"),
    ("go", "type T struct {\nA\nB\n}", "type T struct {\nA B\n}"),
    ("kt", "return g()", "return\ng()"),
    ("kt", "val x = a - b", "val x = a\n- b"),
    ("kt", "a(b)", "a\n(b)"),
    ("swift", "a(b)", "a\n(b)"),
    ("swift", "return g()", "return; g()"),
    ("rb", "return a", "return\na"),
    ("rb", "puts a", "puts\na"),
    ("rb", "a \\\n+ b", "a\n+ b"),
    ("rb", "g -1", "g - 1"),
    ("rb", "g [1]", "g[1]"),
    ("rb", "'a\n b'", "'a b'"),
    ("rb", "g(<<~E)\n a\n  b\nE", "g(<<~E)\n a\n b\nE"),
    ("scala", "a(b)", "a\n(b)"),
    ("scala", "val x = a - b", "val x = a\n-b"),
    ("scala", "  if a then\n    b()\n    c()", "  if a then\n    b()\n  c()"),
    ("sh", "rm a \\\nb", "rm a\nb"),
    ("sh", "A=1 b", "A=1; b"),
    ("sh", "a 2>b", "a 2 >b"),
    ("sh", "cat <<E\na\n b\nE", "cat <<E\na\nb\nE"),
    ("c", "#define A b \\\n c();\nd();", "#define A b\n c();\nd();"),
    ("c", "#define A(x) x\nd();", "#define A (x) x\nd();"),
    ("c", "return a++ + b;", "return a + ++b;"),
    ("cpp", 'g(R"(a\n b)");', 'g(R"(a\nb)");'),
    ("cs", 'G(@"a\n b");', 'G(@"a\nb");'),
    ("java", "x = - -a;", "x = --a;"),
    ("rs", 'g("a\n b");', 'g("a\nb");'),
    ("rs", 'g(r#"a "b c" d"#);', 'g(r#"a "b  c" d"#);'),
    ("php", "g(<<<E\na\n b\nE);", "g(<<<E\na\nb\nE);"),
    ("php", "g('a\n b');", "g('a b');"),
    ("py", "if (a or b) in c: pass", "if a or b in c: pass"),
    ("py", "await (a or b)", "await a or b"),
    ("py", "return a[1,]", "return a[1]"),
    ("py", "return 'd\udce9j\udce0'", "return 'd\udce8j\udce0'"),
    ("c", 'g("\udc82\udca0");', 'g("\udc82\udca2");'),
    ("md", "d\udce9j\udce0", "d\udce8j\udce0"),
    ("md", "- a\n- b", "- a\n  - b"),
    ("md", "a  \nb", "a\nb"),
    ("js", "g(<p>a <b/></p>)", "g(<p>a\n<b/></p>)"),
    ("c", "#define A (x)\nd();", "#define A(x)\nd();"),
    ("py", "return f'{a}' '{b}'", "return f'{a}{b}'"),
    ("py", "return r'\\\"'", "return r'\"'"),
    ("md", "a\nb", "a\n\nb"),
    ("md", "```yaml\na:\n  b: 1\n```", "```yaml\na:\nb: 1\n```"),
    ("js", "g((a, b))", "g(a, b)"),
    ("js", "return (a?.b).c", "return a?.b.c"),
    ("js", "return a ? b() : c", "return a ? b : c"),
    ("js", "return a - (b - c)", "return a - b - c"),
    ("js", "g(() => ({a}))", "g(() => {a})"),
    ("py", "return ('''a\nb''')", "return ('''a b''')"),
    ("md", "`a*b` c", "`a_b` c"),
    ("md", "[a]\n\n[a]: b/c", "[a]\n\n[a]: b-c"),
    ("md", "|a|\n|-|\n|b|c|", "|a|\n|-|\n|b|d|"),
    ("md", "```js\ng('a') // b\n```", "```js\ng('a') // c\n```"),
    ("md", "```sh\necho '$a'\n```", '```sh\necho "$a"\n```'),
]
SAME_MEANING = [
    ("js", "return a ? b ? c : d : e", "return a ? (b ? c : d) : e"),
    ("ts", "return a as\n| B\n| C", "return a as B | C"),
    ("py", "def g() -> A[B]: pass", "def g() -> (\nA[B]\n): pass"),
    ("md", "*a* b_c\n\n> d e\n\n1. f\n1. g", "_a_ b\\_c\n\n> d\n> e\n\n1. f\n2. g"),
    ("md", "```js\ng('a', {b})\n```", '```js\ng("a", {\n  b,\n});\n```'),
    ("js", "a = b;\n[c].d();", "a = b\n;[c].d()"),
    ("js", "a.b().c(d, e)", "a\n  .b()\n  .c(\n d,\n e,\n)"),
    ("js", "if (a) return b", "if (a)\n  return b;"),
    ("js", "g(<p>to continue now</p>)", "g(<p>\nto continue\nnow\n</p>)"),
    ("js", "return `a ${g('b c', d)}`", 'return `a ${g(\n"b c",\nd,\n)}`'),
    ("ts", "type A = 'a' | 'b'", "type A =\n  | 'a'\n  | 'b';"),
    ("ts", "interface A { a: B; (c: D): E; }", "interface A {\na: B\n(c: D): E\n}"),
    ("go", "a(); b(c, d)", "a()\nb(c,\nd)"),
    ("kt", "a.b().c { d(); e() }", "a\n.b()\n.c {\nd()\ne()\n}"),
    ("swift", "a.b().c { d(); e() }", "a\n.b()\n.c {\nd()\ne()\n}"),
    ("rb", "a; b(c, %w[d e])", "a\nb(\nc,\n%w[\nd\ne\n],\n)"),
    ("rb", "g(<<~E)\n a\n  b\nE", "g(<<~E)\n     a\n      b\n  E"),
    ("scala", "  def g = a + b", "  def g =\n    a +\n      b"),
    ("sh", "if a; then b c; fi | d", "if a\nthen\n b \\\n c\nfi |\nd"),
    ("sh", "cat <<-E\n\ta\n\tE", "cat <<-E\n\t\ta\n\t\tE"),
    ("c", "#define A b + c\nd();", "#  define A b + \\\n c\nd();"),
    ("php", "g(<<<E\na\n b\nE);", "g(<<<E\n  a\n   b\n  E);"),
    ("rs", "match a { B => c(), }", "match a { B => {\nc()\n} }"),
    ("py", "return 'd\udce9j\udce0'  # \udce9", "return 'd\udce9j\udce0'  # \udce8 \udce8"),
    ("c", 'g("a" "b");', 'g("a"\n"b");'),
    ("md", "```\na  # b\n```", "```\na # b\n```"),
    ("md", "* a b\n* c", "- a\n  b\n\n- c"),
]


@pytest.mark.parametrize(("language", "one", "other"), OTHER_MEANING)
def test_layout_that_carries_meaning_is_drift(language, one, other):
    path, frame = f"a.{language}", FRAMES[language]
    assert hashes(path, frame % one) != hashes(path, frame % other)


@pytest.mark.parametrize(("language", "one", "other"), SAME_MEANING)
def test_other_layout_is_no_drift(language, one, other):
    path, frame = f"a.{language}", FRAMES[language]
    assert hashes(path, frame % one) == hashes(path, frame % other)


def test_a_heredoc_belongs_to_the_constant_that_opens_it():
    source = "QUERY = <<~SQL\n  select %s\nSQL\n"
    assert hashes("a.rb", source % "a") != hashes("a.rb", source % "b")
    inside = f"class A\n{source}end"
    assert hashes("a.rb", inside % "a", 1) != hashes("a.rb", inside % "b", 1)
