import os
from pathlib import Path


def test_imports(shop):
    shop.write({"shop/web.py": "import flask\nfrom . import cart\n", "made.js": "// @generated\n", "bad.py": "def ("})
    answer = shop.json("graph", "imports")
    assert [(edge["from"], edge["to"], edge["line"]) for edge in answer["imports"]] == [
        ("shop/cart.py", "shop/pay.py", 1),
        ("shop/web.py", "shop/cart.py", 2),
    ]
    assert answer["notes"] == ["Skipped 1 generated file.", "Syntax errors may hide part of 1 file."]
    assert shop.run("graph", "imports", "shop/web.py", "--all").stdout.splitlines() == [
        "shop/web.py:1 -> flask [package]",
        "shop/web.py:2 -> shop/cart.py",
    ]


def test_symbols(shop):
    assert shop.json("graph", "symbols", "shop/pay.py")["symbols"][1] == {
        "path": "shop/pay.py",
        "name": "charge",
        "kind": "function",
        "line": 4,
        "end_line": 9,
        "params": "card, amount",
    }
    assert "heading  README.md#payments" in shop.run("graph", "symbols", "README.md").stdout
    assert "Nearest: shop/pay.py" in shop.run("graph", "symbols", "shop/pai.py", code=1).stderr


def test_callers(shop):
    assert shop.run("graph", "callers", "charge").stdout == "shop/cart.py:12 Cart.checkout -> shop/pay.py::charge\n"
    assert shop.json("graph", "callers", "shop/pay.py")["imports"][0]["from"] == "shop/cart.py"
    assert shop.run("graph", "callers", "refund").stdout == "No callers were found.\n"


def test_a_statement_with_several_items_is_one_line(repo):
    files = {"src/lib.rs": "mod till;\nuse crate::till::{open, close};\n", "Cargo.toml": '[package]\nname = "shop"\n'}
    repo.commit(files | {"src/till.rs": "pub fn open() {}\npub fn close() {}\n"})
    assert repo.run("graph", "imports").stdout.count("src/lib.rs:2 -> src/till.rs") == 1


def test_the_symbols_of_one_file_need_no_graph(shop):
    shop.write({"made.js": "// @generated\n"})
    assert shop.json("graph", "symbols", "made.js") == {"symbols": [], "notes": ["Skipped 1 generated file."]}
    one_file = shop.json("graph", "symbols", "shop/pay.py")["symbols"]
    with shop.index("quick") as index:
        assert not index.graph.built
    assert [each for each in shop.json("graph", "symbols", "shop")["symbols"] if "pay" in each["path"]] == one_file


def test_databases_of_other_versions_go_after_a_week(shop):
    with shop.index("quick") as index:
        local, common = Path(index.workspace.local), shop.path / ".git/sidegraph"
    old = [local / "graph-0.0.1-1-4.db", local / "graph-0.0.1-1-4.db-journal", common / "cache-0.0.1-4.db"]
    recent, foreign = common / "cache-0.0.2-4.db", local / "usage.db.old"
    shop.write(dict.fromkeys([*old, recent, foreign], ""))
    for path in (*old, foreign):
        os.utime(path, (0, 0))
    shop.run("graph", "imports")
    assert [path for path in (*old, recent, foreign) if path.exists()] == [recent, foreign]


def test_calls_that_cannot_be_traced_are_counted(shop):
    shop.write(
        {"shop/bill.py": "class Bill:\n    def total(self): ...\n", "show.py": "def show(it):\n    it.total()\n"}
    )
    said = shop.run("graph", "callers", "Bill.total").stdout
    assert said == "No callers were found.\n1 more call of this name could not be traced, and may lead here.\n"
