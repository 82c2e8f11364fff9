"""An anchor is `current` only when that was checked, and `lost` only when its code is gone."""

import threading

import pytest

from sidegraph.index.updating import passes
from tests.anchors.support import PAY, anchor, where
from tests.faults.support import quickly_read
from tests.tools import needs_links

CHARGE = "shop/pay.py::charge"
CHANGED = PAY.replace("settled:", "cleared:")
DISGUISES = {
    "generated": "# @generated\n%s",
    "minified": "%s\nx = " + "(1);" * 4000,
    "over 1 MiB": "%s" + f"print('{'x' * 1000}')\n" * 1100,
    "over 2 MiB": "\n%s" + f"# {'x' * 100}\n" * 22_000,
    "binary": "%s# \0\n",
}
BIG = "limit: 1\n" * 250_000


def as_released(recorded):
    return {name: value for name, value in recorded.items() if name != "structure"}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_symbol_is_compared_in_a_file_that_the_graph_skips(shop, disguise):
    charge = anchor(shop, CHARGE)
    longer = PAY.replace('settled")\n', 'settled")\n    log()\n')
    decorated = PAY.replace("def charge", "@cache\ndef charge")
    for source, state in ((PAY, "current"), (longer, "drifted"), (decorated, "drifted"), (CHANGED, "drifted")):
        shop.write({"shop/pay.py": DISGUISES[disguise] % source})
        assert where(shop, charge) == f"{state} {CHARGE}"
    shop.commit()
    assert where(shop, charge) == f"drifted {CHARGE}"


@pytest.mark.parametrize(
    ("target", "added", "state"),
    [
        (CHARGE, "def charge(card, amount):\n    pass\n", "drifted"),
        ("README.md::payments", "### Cash\n", "drifted"),
        ("README.md::payments", "## Cash\n", "current"),
    ],
)
def test_what_follows_a_symbol_in_a_very_large_file_may_change_it(shop, target, added, state):
    recorded, path = anchor(shop, target), target.partition("::")[0]
    shop.write({path: shop.read(path) + added + BIG})
    assert where(shop, recorded) == f"{state} {target}"


def test_drift_in_a_generated_file_is_shown_and_can_be_confirmed(shop):
    record = shop.add("Retries", CHARGE)
    shop.commit({"shop/pay.py": "# @generated\n" + CHANGED})
    assert "+        if receipt.cleared:" in shop.run("show", record).stdout
    shop.run("confirm", record)
    assert shop.show(record)["anchors"][0]["state"] == "current"


def test_a_generated_copy_is_no_successor(shop):
    charge = anchor(shop, CHARGE)
    shop.commit({"shop/pay.py": "RETRIES = 3\n", "dist/all.py": "# @generated\n" + PAY})
    assert where(shop, charge) == "lost shop/pay.py"


def test_what_cannot_be_compared_says_so(shop, tmp_path):
    record = shop.add("Retries", CHARGE)
    shop.commit({"shop/pay.py": DISGUISES["binary"] % CHANGED})
    clone = shop.clone(tmp_path / "clone", "--depth=1")
    assert "unchecked: its file has changed" in clone.run("show", record).stdout
    assert "mend its syntax" in clone.run("doctor", code=None).stdout


@pytest.mark.parametrize("dirty", [False, True])
def test_an_anchor_with_no_structure_gets_it_from_the_version_that_it_recorded(shop, tmp_path, dirty):
    source = "function f(a) {\n  return a + 1\n}\n"
    (shop.write if dirty else shop.commit)({"a.js": source})
    recorded = anchor(shop, "a.js::f")
    shop.commit({"a.js": "// More.\n" + source})
    shop.commit({"a.js": "function f(a) { return (\n a +\n 1\n); }"})
    assert where(shop, as_released(recorded)) == where(shop, recorded) == "current a.js::f"
    assert where(shop.clone(tmp_path / "reformatted", "--depth=1"), as_released(recorded)) == "current a.js::f"
    shop.commit({"a.js": source.replace("return ", "return\n")})
    assert where(shop, as_released(recorded)) == where(shop, recorded) == "drifted a.js::f"
    assert where(shop.clone(tmp_path / "changed", "--depth=1"), recorded) == "drifted a.js::f"


def test_a_respelling_is_no_drift_unless_nothing_can_show_that(shop, tmp_path):
    shop.commit({"a.md": "# A\n\nIt is *so*.\n"})
    recorded = anchor(shop, "a.md::a")
    shop.commit({"a.md": "# A\n\nIt is _so_.\n"})
    shallow = shop.clone(tmp_path / "shallow", "--depth=1")
    assert where(shop, as_released(recorded)) == where(shallow, recorded) == "current a.md::a"
    assert where(shallow, as_released(recorded)) == "drifted a.md::a"


def test_another_grammar_is_no_drift(shop):
    charge = anchor(shop, CHARGE) | {"structure": {"method": "t2-1", "hash": "0"}}
    shop.commit({"shop/pay.py": "import os\n" + PAY})
    assert where(shop, charge) == f"current {CHARGE}"


@pytest.mark.parametrize("dirty", [False, True])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        pytest.param(BIG, BIG.replace("1", "2", 1), id="large"),
        pytest.param("limit: 1\n", BIG, id="grown"),
        pytest.param(b"\0\r\n", b"\0\n", id="binary"),
        pytest.param(b"d\xe9j\xe0", b"d\xe8j\xe0", id="Latin-1"),
        pytest.param("a:\n  b: 1\n", "a:\nb: 1\n", id="YAML"),
        pytest.param("a:\n\tb\n", "a:\n    b\n", id="Makefile"),
    ],
)
def test_a_file_drifts_with_its_bytes(shop, dirty, one, other):
    (shop.write if dirty else shop.commit)({"data": one})
    recorded = anchor(shop, "data")
    shop.write({"data": one})
    assert where(shop, recorded) == "current data"
    shop.write({"data": other})
    assert where(shop, recorded) == "drifted data"
    shop.commit()
    assert where(shop, recorded) == "drifted data"
    shop.commit({"data": one})
    assert where(shop, recorded) == "current data"


def test_a_large_file_that_was_recorded_by_its_size_and_time(shop):
    shop.write({"data": BIG})
    found = (shop.path / "data").stat()
    recorded = {"kind": "file", "path": "data", "method": "t1", "commit": shop.git("rev-parse", "HEAD")}
    recorded["blob"] = f"large-{found.st_size}-{found.st_mtime_ns}"
    assert where(shop, recorded) == "current data"
    shop.commit()
    shop.write({"data": BIG})
    assert where(shop, recorded) == "unchecked data"
    shop.commit({"data": BIG.replace("1", "2", 1)})
    assert where(shop, recorded) == "drifted data"


@needs_links
def test_a_link_drifts_when_it_points_elsewhere(shop):
    link = shop.path / "latest"
    link.symlink_to("shop/pay.py")
    recorded = anchor(shop, "latest")
    shop.commit()
    assert where(shop, recorded) == "current latest"
    link.unlink()
    link.symlink_to("shop/cart.py")
    assert where(shop, recorded) == "drifted latest"


@pytest.mark.parametrize("halfway", [None, ""])
@pytest.mark.parametrize("quick", [False, True])
def test_a_file_that_git_is_rewriting_is_not_lost(shop, monkeypatch, halfway, quick):
    record, lock = shop.add("Retries", CHARGE), shop.path / ".git/index.lock"
    lock.touch()
    shop.write({"shop/pay.py": halfway})
    finish = threading.Timer(0.05, lambda: (shop.write({"shop/pay.py": "\n" + PAY}), lock.unlink()))

    def scan(*args, real=passes.scan, **options):
        tree = real(*args, **options)
        if not finish.ident:
            finish.start()
        return tree

    monkeypatch.setattr(passes, "scan", scan)
    found = quickly_read(shop, ["shop/pay.py"])[0][0] if quick else shop.show(record)
    assert found["anchors"][0]["state"] == "current"


def test_a_stale_lock_hides_no_loss(shop):
    record = shop.add("Retries", CHARGE)
    (shop.path / ".git/index.lock").touch()
    shop.write({"shop/pay.py": None})
    assert shop.show(record)["anchors"][0]["state"] == "lost"
