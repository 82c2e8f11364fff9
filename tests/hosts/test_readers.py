import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidegraph.hosts.patch import read_patch
from sidegraph.hosts.shell.reader import read_shell
from sidegraph.hosts.touch import changed, matching, replacing, split_lines
from tests.support import SHOP

PAY = split_lines(SHOP["shop/pay.py"])


def shown(touches, root="/r"):
    """`path`, `!path` for an edit, then the lines of shop/pay.py that it would cover unless that is all of them."""
    words = []
    for touch in touches:
        spans = [(first, min(last, len(PAY))) for first, last in touch.locate(PAY)]
        lines = ",".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
        suffix = "" if spans == [(1, len(PAY))] else f":{lines}"
        words.append("!" * touch.edits + os.path.relpath(touch.path, root).replace(os.sep, "/") + suffix)
    return " ".join(words)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat a.py b.py", "a.py b.py"),
        ("""cat -n 'my file.py' "it's.py" a\\ b.py""", "my file.py it's.py a b.py"),
        ("cd shop && cat pay.py; cd .. ; cat README.md", "shop/pay.py README.md"),
        ("(cd shop; cat a) && cat b", "shop/a b"),
        ("pushd shop; cat a; popd; cat b", "shop/a b"),
        ("LC_ALL=C timeout 5 /bin/cat a 2>&1 # cat b", "a"),
        ("""bash -lc 'cd shop && sed -n "4,6p" pay.py'""", "shop/pay.py:4-6"),
        ("if true; then cat \\\n a; fi", "a"),
        ("x=$(cat a) && diff <(head -2 b) c", "a b:1-2"),
        ('d=shop; cd "$d" && head -1 ${d}/a $unknown', "shop/shop/a:1 shop/$unknown:1"),
        ("for f in a b; do sed -i 1d $f; done", "!a:1 !b:1"),
        ("head a", "a:1-10"),
        ("head -n 3 a; head -4 b; head --lines=5 c", "a:1-3 b:1-4 c:1-5"),
        ("tail -n 2 a; tail -n +12 b; tail -3 < c", "a:12-13 b:12-13 c:11-13"),
        ("sed -n '1p;4,+2p;12,$p' a", "a:1,4-6,12-13"),
        ("sed -n -e '/refund/p' a", "a:12,13"),
        ("sed -n '/def charge/,/^$/p' a", "a"),
        ("sed s/a/b/ a", "a"),
        ("nl -ba a | sed -n '4,5p'", "a:4,5"),
        ("head -n 8 a |\n tail -n 2 | wc -l", "a:7,8"),
        ("awk 'NR>=4 && NR<=6' a", "a:4-6"),
        ("rg -n -g '*.py' -C 3 'def (charge|refund)' a", "a:4,12,13"),
        ("grep -rn --include '*.py' -e settled shop", "shop:7,9"),
        ("cat a | grep -i retries", "a:1,5"),
        ("rg RETRIES", ".:1,5"),
        ("git -C shop grep RETRIES", "shop:1,5"),
        ("ls 2>/dev/null | grep x; rg --files; echo cat a; git commit -m 'cat a; rm b'", ""),
        ("python - <<'EOF'\ncat a\nit's\nEOF\ncat b", "b"),
        ("sed -i 's/never settled/x/' a", "!a:9"),
        ("sed -i '' -e '5d' -e 's|TimeoutError|E|g' a", "!a:5,9"),
        ("sed -Ei.bak 's/x*/y/' a", "!a"),
        ("perl -pi -e 's/RETRIES/N/' a", "!a:1,5"),
        ("echo x > a; echo y >> b; echo z | tee c", "!a !b:14-13 !c"),
        ("cat >> a <<EOF\n    more()\nEOF", "!a:13"),
        ("cat > a <<'EOF'\n" + SHOP["shop/pay.py"].replace("= 3", "= 4") + "EOF\n", "!a:1"),
        ("rm -f -- a; git rm b; git rm --cached c", "!a !b"),
        ("cp a b", "!b !b/a"),
        ("cp -t b a c", "!b !b/a !b/c"),
        ("git rm -n a", ""),
        ("git mv a b", "!a: !b !b/a"),
        ("cd s && apply_patch <<'E'\n*** Update File: a\n-RETRIES = 3\n+RETRIES = 4\n*** End Patch\nE", "!s/a:1"),
        ("cat 'never closed", "never closed"),
    ],
)
def test_shell_lines(line, expected):
    assert shown(read_shell(line, "/r")) == expected


def test_only_bare_wildcards_expand(shop):
    touches = read_shell("cat shop/[cp]*.py 'shop/*.py'", str(shop.path))
    assert shown(touches, shop.path) == "shop/cart.py shop/pay.py shop/*.py"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*** Update File: a\n@@\n def charge(card, amount):\n-  for attempt in range(RETRIES):\n+  x", "!a:5"),
        ("*** Update File: a\n@@ def refund(receipt):\n+x\n     return receipt.record.credit", "!a"),
        (
            "*** Update File: a\n@@\n-RETRIES = 3\n+R = 3\n@@\n \n \n+def new(): ...\n def refund(receipt):",
            "!a:1,12-11",
        ),
        ("*** Update File: a\n@@\n+@retry\n def refund(receipt):\n", "!a:12"),
        ("*** Update File: a\n@@ RETRIES = 3\n@@ def charge(card, amount):\n-\n", "!a:10"),
        ("*** Update File: a\n@@\n+\n+x = 1\n*** End of File", "!a:14-13"),
        ("*** Update File: a\r\n*** Move to: b\r\n@@\r\n-RETRIES = 3\r\n", "!a:1 !b"),
        ("*** Add File: /r/a b\n+*** Delete File: x\n*** Delete File: c", "!a b !c"),
    ],
)
def test_patches(body, expected):
    assert shown(read_patch(f"*** Begin Patch\n{body}\n*** End Patch\n", "/r")) == expected


def test_an_edit_covers_the_lines_that_change_and_not_its_context():
    old = 'never settled")\n\n\ndef refund(receipt):'
    assert replacing(old, old.replace("receipt", "slip"), every=False)(PAY) == [(12, 12)]
    assert replacing("RETRIES", "TRIES", every=True)(PAY) == [(1, 1), (5, 5)]
    assert replacing("absent", "x", every=False)(PAY) == []


def test_a_new_neighbour_changes_nothing_but_a_longer_body_does():
    assert changed(PAY, [*PAY[:9], "", "", "def new(): ...", *PAY[9:]]) == [(12, 11)]
    assert changed(PAY, [*PAY[:9], "    log()", *PAY[9:]]) == [(9, 9)]


@pytest.mark.parametrize("pattern", ["settleds?", r"\bsettled\b", "x{0,2}settled", "[a-z]ettled", "(unseen)?settled"])
def test_a_pattern_never_loses_a_line_that_it_matches(pattern):
    assert any(first <= 7 <= last for first, last in matching([pattern])(PAY))


def test_a_flood_of_patterns_or_hunks_stands_for_the_whole_file():
    assert shown(read_shell("sed -i '" + "s/RETRIES/N/;" * 99 + "' a; rg '" + "card|" * 99 + "x' b", "/r")) == "!a b"
    assert shown(read_patch("*** Update File: a\n" + "@@ absent\n+x\n" * 99, "/r")) == "!a"


PIECES = [*"'\"\\|&;()<>$`#*\n\0 ", "<<E", "\nE\n", "cat", "sed -i", "sed -n", "tail -", "rg", "cd", "sh -c", "9", "²"]
PIECES += [
    "apply_patch",
    "\n*** Update File: a\n",
    "@@",
    "+",
    "-",
    "s/",
    ",",
    "p",
    "git",
    "mv",
    "~",
    "for ",
    "f=",
    " do ",
    " in ",
]
PIECES += [
    "$(",
    "${f}",
    "$f",
    "{a,b}",
    "{}",
    " find ",
    " -exec ",
    " -name ",
    " -o ",
    " xargs ",
    " -I",
    " read f",
    " done",
]
PIECES += [
    " git stash ",
    " git checkout ",
    " git apply ",
    " -- ",
    " patch ",
    " ls ",
    " cp -r ",
    " rm -r ",
    " fd -x ",
    "''",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read(text):
    for touch in read_shell(text, "/nowhere") + read_patch(text, "/nowhere"):
        assert not touch.reach or touch.reach("/nowhere/a") is None or touch.edits
        assert all(first >= 0 for first, _ in touch.locate(PAY) + touch.locate([]))
