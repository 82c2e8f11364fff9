import pytest

from sidegraph.index.resolving import follow
from sidegraph.model.anchor import Resolution
from tests.anchors.support import CHARGE, PAY, REFUND, TAKE, UNRELATED, anchor, opened, place, where
from tests.support import SHOP


def indented(text):
    return "".join("    " + line for line in text.splitlines(keepends=True))


CASES = {
    "edit elsewhere": ({"shop/pay.py": "import os\n" + PAY}, "current shop/pay.py::charge"),
    "edit": ({"shop/pay.py": PAY.replace("settled:", "cleared:")}, "drifted shop/pay.py::charge"),
    "rewrite": ({"shop/pay.py": "def charge(card, amount):\n    pass\n" + REFUND}, "drifted shop/pay.py::charge"),
    "signature": ({"shop/pay.py": PAY.replace("(card, amount)", "(card, amount, tip)")}, "drifted shop/pay.py::charge"),
    "rename": ({"shop/pay.py": TAKE + REFUND}, "current shop/pay.py::take"),
    "rename and edit": ({"shop/pay.py": TAKE.replace("receipt", "slip") + REFUND}, "drifted shop/pay.py::take"),
    "move": ({"shop/pay.py": REFUND, "shop/till.py": CHARGE}, "current shop/till.py::charge"),
    "move and rename": ({"shop/pay.py": REFUND, "shop/till.py": TAKE}, "current shop/till.py::take"),
    "into a class": (
        {"shop/pay.py": "class Till:\n" + indented(TAKE) + "\n" + REFUND},
        "current shop/pay.py::Till.take",
    ),
    "moved file": ({"shop/pay.py": None, "kasse/zählen & co.py": PAY}, "current kasse/zählen & co.py::charge"),
    "split file": ({"shop/pay.py": None, "a.py": REFUND, "b.py": CHARGE}, "current b.py::charge"),
    "copy": ({"shop/till.py": PAY}, "current shop/pay.py::charge"),
    "swapped names": (
        {"shop/pay.py": CHARGE.replace("def charge", "def refund") + REFUND.replace("def refund", "def charge")},
        "current shop/pay.py::refund",
    ),
    "stub left behind": (
        {"shop/pay.py": "def charge(card, amount):\n    return till.take(card, amount)\n" + REFUND, "till.py": TAKE},
        "drifted shop/pay.py::charge till.py::take",
    ),
    "removed": ({"shop/pay.py": REFUND}, "lost shop/pay.py"),
    "removed with its file": ({"shop/pay.py": None}, "lost shop"),
    "namesake elsewhere": ({"shop/pay.py": REFUND, "shop/power.py": UNRELATED}, "lost shop/pay.py"),
    "another in its place": (
        {"shop/pay.py": "RETRIES = 3\ndef audit(log):\n    return sorted(log.entries)\n" + REFUND},
        "lost shop/pay.py",
    ),
    "two heirs": (
        {"shop/pay.py": REFUND, "shop/a.py": CHARGE, "shop/b.py": CHARGE},
        "drifted shop/a.py::charge shop/b.py::charge",
    ),
    "too many heirs": (
        {"shop/pay.py": REFUND} | {f"{name}.py": CHARGE for name in "abcd"},
        "ambiguous shop/pay.py a.py::charge b.py::charge c.py::charge d.py::charge",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_uncommitted_committed_and_with_no_history(shop, tmp_path, case):
    files, expected = CASES[case]
    charge = anchor(shop, "shop/pay.py::charge")
    shop.write(files)
    assert where(shop, charge) == expected
    shop.commit()
    assert where(shop, charge) == expected
    assert where(shop.clone(tmp_path / "shallow", "--depth=1"), charge) == expected


def test_a_file_that_is_as_recorded_takes_no_git_and_no_parse(shop):
    charge = anchor(shop, "shop/pay.py::charge")
    with opened(shop) as (tree, _):
        tree = tree._replace(git=None)
        assert follow(tree, [charge], None) == [
            Resolution(
                "found",
                "shop/pay.py",
                "charge",
                4,
                9,
                charge["hash"],
                valid_until="file",
                structure=charge["structure"],
            )
        ]


def test_the_basis_is_as_narrow_as_is_true(shop):
    charge = anchor(shop, "shop/pay.py::charge")
    shop.write({"shop/pay.py": PAY.replace("settled:", "cleared:")})
    assert place(shop, charge).valid_until == "file"
    shop.write({"shop/pay.py": REFUND, "till.py": TAKE})
    assert place(shop, charge).valid_until == "tree"
    shop.commit()
    shop.write({"till.py": "import os\n" + TAKE})
    assert place(shop, charge).valid_until == "history"


def test_members_follow_a_renamed_class_however_plain_they_are(shop):
    anchors = [anchor(shop, f"shop/cart.py::{name}") for name in ("Cart", "Cart.__init__")]
    shop.commit({"shop/cart.py": None, "shop/basket.py": SHOP["shop/cart.py"].replace("Cart", "Basket")})
    assert [where(shop, each) for each in anchors] == [
        "current shop/basket.py::Basket",
        "current shop/basket.py::Basket.__init__",
    ]


def test_a_method_that_is_pushed_down_leaves_its_abstract_namesake(shop):
    body = "int area(int scale) { int side = width * scale; return side * side + margin(side); }"
    shop.commit({"Shape.java": f"class Shape {{\n{body}\n}}", "Square.java": "class Square extends Shape {\n}"})
    area = anchor(shop, "Shape.java::Shape.area")
    shop.commit(
        {"Shape.java": "class Shape {\nabstract int area(int scale);\n}"}
        | {"Square.java": f"class Square extends Shape {{\n{body}\n}}"}
    )
    assert where(shop, area) == "current Square.java::Square.area"


def test_a_removed_overload_is_not_its_sibling(shop, tmp_path):
    short, long = (
        f"void put({kind} value) {{ buffer.append(value); flush(buffer, true); }}\n" for kind in ("int", "long")
    )
    shop.commit({"Out.java": f"class Out {{\n{short}{long}}}"})
    put = anchor(shop, "Out.java::Out.put(int)")
    shop.commit({"Out.java": f"class Out {{\n{long}}}"})
    assert where(shop, put) == where(shop.clone(tmp_path / "shallow", "--depth=1"), put) == "lost Out.java"


def test_a_copy_that_was_there_before_is_not_the_removed_symbol(shop, tmp_path):
    shop.commit({"shop/old_pay.py": PAY})
    charge = anchor(shop, "shop/pay.py::charge")
    shop.commit({"shop/pay.py": REFUND})
    assert where(shop, charge) == where(shop.clone(tmp_path / "shallow", "--depth=1"), charge) == "lost shop/pay.py"


def test_a_constant_that_takes_the_value_of_another_is_still_itself(shop):
    shop.commit({"limits.py": "MINOR = 2\nPATCH = 3\n"})
    patch = anchor(shop, "limits.py::PATCH")
    shop.commit({"limits.py": "MINOR = 3\nPATCH = 0\n"})
    assert where(shop, patch) == "drifted limits.py::PATCH"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("def cost(x):\n    return x * 2\n", "drifted tiny.py::cost"),
        ("def cost(x):\n    return x * 3\n", "drifted tiny.py::cost"),
        ("def name(x):\n    return x.name\n", "lost tiny.py"),
    ],
)
def test_shared_syntax_does_not_make_short_functions_alike(shop, after, expected):
    shop.commit({"tiny.py": "def price(x):\n    return x * 2\n"})
    price = anchor(shop, "tiny.py::price")
    shop.write({"tiny.py": after})
    assert where(shop, price) == expected


def test_callers_tell_which_of_two_equal_bodies_is_which(shop):
    def files(first, second):
        bodies = [f"def {name}(card):\n    return card.debit(0, attempt=0)\n\n\n" for name in sorted((first, second))]
        return {"probe.py": "".join(bodies), "a.py": f"{first}(visa)\n", "b.py": f"{second}(amex)\n"}

    shop.commit(files("ping", "poke"))
    ping = anchor(shop, "probe.py::ping")
    shop.commit(files("wake", "check"))
    assert where(shop, ping) == "current probe.py::wake"


def test_a_file_that_is_translated_keeps_its_symbols(shop):
    source = "export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n"
    shop.commit({"cart.js": source})
    total = anchor(shop, "cart.js::total")
    shop.commit({"cart.js": None, "cart.ts": source.replace("(items)", "(items: Item[]): number")})
    assert where(shop, total) == "drifted cart.ts::total"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Shop\n\n## Paying\n\nCards are charged\nat checkout.\n", "current README.md::paying"),
        ("# Shop\n\n## Payments\n\nCards are charged later.\n", "drifted README.md::payments"),
        ("## Payments\n\nNone.\n\n## Payments\n\nCards are charged at checkout.\n", "current README.md::payments-1"),
        ("# Shop\n\n## Returns\n\nWithin thirty days.\n", "lost README.md"),
    ],
)
def test_headings(shop, text, expected):
    payments = anchor(shop, "README.md::payments")
    shop.commit({"README.md": text})
    assert where(shop, payments) == expected


@pytest.mark.parametrize(
    "typed", ['x = """\n' + PAY, PAY.replace("def charge(card, amount):", "def charge(card,"), "x = (\n" + PAY]
)
def test_a_syntax_error_loses_nothing(shop, typed):
    charge = anchor(shop, "shop/pay.py::charge")
    shop.write({"shop/pay.py": typed})
    assert where(shop, charge).endswith(" shop/pay.py::charge")
    shop.commit()
    shop.commit({"shop/pay.py": PAY.replace("settled:", "cleared:")})
    shop.commit({"shop/pay.py": TAKE + REFUND})
    assert where(shop, charge) == "current shop/pay.py::take"


@pytest.mark.parametrize("flaw", ["", "print 'old' 1\n"])
def test_a_committed_syntax_error_loses_nothing(shop, tmp_path, flaw):
    shop.commit({"shop/pay.py": PAY + flaw})
    charge = anchor(shop, "shop/pay.py::charge")
    shop.commit({"shop/pay.py": (PAY + flaw).replace("def charge", "de charge")})
    for clone in (shop, shop.clone(tmp_path / "shallow", "--depth=1")):
        assert where(clone, charge) in ("drifted shop/pay.py::charge", "unchecked shop/pay.py::charge")


def test_an_imported_anchor_is_found_by_name(shop):
    total = {"kind": "function", "path": "shop/cart.py", "symbol": "total"}
    assert where(shop, total) == "current shop/cart.py::Cart.total"
    shop.commit({"shop/cart.py": SHOP["shop/cart.py"].replace("total", "amount")})
    assert where(shop, total) == "current shop/cart.py::Cart.amount"
    assert where(shop, total | {"symbol": "tax"}) == "lost shop/cart.py"


@pytest.mark.parametrize("kind", ["function", "file", "folder"])
@pytest.mark.parametrize("odd", ["--output=made", "../outside.py", "/etc/passwd", "a\nb\0c", ":(glob)**", "HEAD"])
def test_odd_fields_reach_neither_git_nor_the_disk(shop, kind, odd):
    (shop.path.parent / "outside.py").write_text(PAY)
    fields = {"symbol": "charge"} if kind == "function" else {}
    odd_anchor = {
        "kind": kind,
        "path": odd,
        "blob": odd,
        "commit": odd,
        "hash": odd,
        "fingerprint": odd,
        "method": "t1",
    }
    assert place(shop, odd_anchor | fields).state == "lost"
    assert shop.git("status", "--porcelain") == ""


FEE = {
    "Pay.java": "class {owner} {{\n  public int {name}(int amount) {{\n    return {work};\n  }}\n}}\n",
    "pay.go": "package shop\n\nfunc (t *{owner}) {name}(amount int) int {{\n\treturn {work}\n}}\n",
    "pay.kt": "class {owner} {{\n  fun {name}(amount: Int): Int = {work}\n}}\n",
    "pay.py": "class {owner}:\n    def {name}(self, amount):\n        return {work}\n",
    "pay.rb": "class {owner}\n  def {name}(amount)\n    {work}\n  end\nend\n",
    "pay.rs": "impl {owner} {{\n    pub fn {name}(&self, amount: i32) -> i32 {{\n        {work}\n    }}\n}}\n",
    "pay.ts": "class {owner} {{\n  {name}(amount: number): number {{\n    return {work};\n  }}\n}}\n",
}


@pytest.mark.parametrize("path", FEE)
def test_a_shared_signature_makes_no_successor(repo, tmp_path, path):
    repo.commit({path: FEE[path].format(owner="Till", name="fee", work="percent(amount, 3)")})
    fee = anchor(repo, f"{path}::Till.fee")
    repo.commit({path: FEE[path].format(owner="Till", name="levy", work="percent(amount, 4)")})
    assert where(repo, fee) == f"drifted {path}::Till.levy"

    repo.git("reset", "--hard", "HEAD~")
    in_its_place = FEE[path].format(owner="Till", name="points", work="loyalty(amount, 3)")
    namesake = FEE[path].format(owner="School", name="fee", work="tuition(amount)")
    repo.commit({path: in_its_place, f"school/term{path[3:]}": namesake})
    assert where(repo, fee) == f"lost {path}"
    assert where(repo.clone(tmp_path / "shallow", "--depth=1"), fee) == f"lost {path}"


@pytest.mark.parametrize("edit", ["", "import store\n"])
def test_a_renamed_package_keeps_namesakes_apart(repo, tmp_path, edit):
    sources = {app: f"APP = {app!r}\n{CHARGE}" for app in ("web", "till")}
    repo.commit({f"shop/{app}/pay.py": source for app, source in sources.items()})
    anchors = {app: anchor(repo, f"shop/{app}/pay.py::charge") for app in sources}
    repo.git("mv", "shop", "store")
    repo.commit({f"store/{app}/pay.py": edit + source for app, source in sources.items()})
    for clone in (repo, repo.clone(tmp_path / "shallow", "--depth=1")):
        assert [where(clone, anchors[app]) for app in sources] == [
            f"current store/{app}/pay.py::charge" for app in sources
        ]
