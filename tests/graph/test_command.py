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
