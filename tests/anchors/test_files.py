import pytest

from tests.anchors.support import CHARGE, PAY, anchor, where
from tests.support import SHOP
from tests.tools import needs_links

CONFIG = "".join(f"limit_{number}: {number * 7}\n" for number in range(12))
IMAGE = bytes(range(256)) * 8
CODE = {path: text for path, text in SHOP.items() if path.startswith("shop/")}


def moved(folder, paths=CODE):
    return dict.fromkeys(paths) | {path.replace("shop", folder): CODE[path] for path in paths}


CASES = {
    "edited": ("app.yaml", {"app.yaml": CONFIG + "x: 1\n"}, "drifted app.yaml"),
    "rewritten": ("app.yaml", {"app.yaml": "x: 1\n"}, "drifted app.yaml"),
    "emptied": ("app.yaml", {"app.yaml": "", "other.yaml": "x: 1\n"}, "drifted app.yaml"),
    "renamed": ("app.yaml", {"app.yaml": None, "etc/prod.yml": CONFIG}, "current etc/prod.yml"),
    "renamed and edited": ("app.yaml", {"app.yaml": None, "prod.yaml": CONFIG + "x: 1\n"}, "drifted prod.yaml"),
    "removed": ("app.yaml", {"app.yaml": None, "etc/app.yaml": "name: other\n"}, "lost "),
    "two copies": ("app.yaml", {"app.yaml": None, "a.yaml": CONFIG, "b.yaml": CONFIG}, "ambiguous  a.yaml b.yaml"),
    "binary": ("logo.png", {"logo.png": None, "art/mark.png": IMAGE}, "current art/mark.png"),
    "folder edited": ("shop", {"shop/pay.py": CHARGE}, "current shop"),
    "folder renamed": ("shop", moved("store"), "current store"),
    "folder moved and edited": ("shop", moved("src/shop") | {"src/shop/pay.py": PAY + "x = 1\n"}, "current src/shop"),
    "folder removed": ("shop", dict.fromkeys(CODE) | {"tests/__init__.py": ""}, "lost "),
}


@pytest.mark.parametrize("case", CASES)
def test_uncommitted_committed_and_with_no_history(shop, tmp_path, case):
    target, files, expected = CASES[case]
    shop.commit({"app.yaml": CONFIG, "logo.png": IMAGE})
    recorded = anchor(shop, target)
    shop.write(files)
    assert where(shop, recorded) == expected
    shop.commit()
    assert where(shop, recorded) == expected
    assert where(shop.clone(tmp_path / "shallow", "--depth=1"), recorded) == expected


def test_a_moved_file_is_not_what_takes_its_path(shop):
    pay, cart = anchor(shop, "shop/pay.py"), anchor(shop, "shop/cart.py")
    shop.commit(moved("store", ["shop/pay.py", "shop/cart.py"]) | {"shop/pay.py": "from store.pay import *\n"})
    shop.commit({"shop/cart.py": "WHEELS = 4\n"})
    assert (where(shop, pay), where(shop, cart)) == ("current store/pay.py", "current store/cart.py")


def test_an_empty_file_goes_with_its_neighbours(shop):
    empty = anchor(shop, "shop/__init__.py")
    shop.commit(moved("store") | {"tests/__init__.py": ""})
    assert where(shop, empty) == "current store/__init__.py"


def test_a_folder_that_moves_file_by_file_and_then_again(shop):
    folder = anchor(shop, "shop")
    for path in CODE:
        shop.commit(moved("store", [path]))
    shop.git("mv", "store", "market")
    assert where(shop, folder) == "current market"


def test_a_folder_that_is_split_is_ambiguous(shop):
    folder = anchor(shop, "shop")
    shop.commit(moved("a", ["shop/pay.py"]) | moved("b", ["shop/cart.py"]) | {"shop/__init__.py": None})
    assert where(shop, folder) == "ambiguous  b a"


def test_a_very_large_file_is_followed_without_being_read(shop):
    shop.write({"dump.sql": CONFIG * 20_000})
    dump = anchor(shop, "dump.sql")
    (shop.path / "dump.sql").rename(shop.path / "draft.sql")
    assert where(shop, dump) == "current draft.sql"
    (shop.path / "draft.sql").rename(shop.path / "dump.sql")
    shop.commit()
    assert where(shop, dump) == "current dump.sql"
    shop.git("mv", "dump.sql", "seed.sql")
    assert where(shop, dump) == "current seed.sql"
    shop.commit()
    assert where(shop, dump) == "current seed.sql"
    seed = anchor(shop, "seed.sql")
    shop.commit({"seed.sql": CONFIG * 20_001})
    assert where(shop, seed) == "drifted seed.sql"
    shop.write({"seed.sql": None, "db/seed.sql": CONFIG * 20_002})
    assert where(shop, seed) == "drifted db/seed.sql"


@needs_links
def test_a_folder_that_was_replaced_by_a_link_is_not_read(shop, tmp_path):
    pay = anchor(shop, "shop/pay.py")
    (shop.path / "shop").rename(tmp_path / "outside")
    (shop.path / "shop").symlink_to(tmp_path / "outside")
    assert where(shop, pay) == "lost "
