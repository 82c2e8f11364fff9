"""Following across commits, merges and rewritten history, in every kind of checkout."""

import random
import shutil

import pytest

from sidegraph.index.resolving import follow
from tests.anchors.support import CHARGE, PAY, REFUND, TAKE, UNRELATED, anchor, opened, place, where
from tests.support import Repo
from tests.tools import needs_sh

WORDS = {"receipt": "slip", "card": "wallet", "attempt": "turn", "amount": "cents", "debit": "draw", "never": "not"}


def erode(repo, path):
    """Commit by commit, until nothing of the first version could be recognised."""
    for old, new in WORDS.items():
        repo.commit({path: repo.read(path).replace(old, new)})


def test_small_steps_add_up_to_a_long_way(shop):
    charge = anchor(shop, "shop/pay.py::charge")
    shop.commit({"shop/pay.py": TAKE + REFUND})
    erode(shop, "shop/pay.py")
    for number in range(20):
        shop.git("commit", "--allow-empty", "-m", f"Other work {number}")
    shop.git("mv", "shop", "store")
    shop.commit()
    shop.write({"store/pay.py": shop.read("store/pay.py").replace("def take", "def bill")})
    assert where(shop, charge) == "drifted store/pay.py::bill"
    assert [(each["path"], each["symbol"]) for each in place(shop, charge).trail] == [
        ("shop/pay.py", "charge"),
        ("shop/pay.py", "take"),
        ("store/pay.py", "take"),
    ]


def test_a_later_namesake_is_not_the_removed_symbol(shop):
    charge = anchor(shop, "shop/pay.py::charge")
    shop.commit({"shop/pay.py": REFUND})
    shop.commit({"shop/pay.py": REFUND + UNRELATED.replace("(battery)", "(card, amount)")})
    assert where(shop, charge) == "lost shop/pay.py"


def test_a_revert_brings_it_back(shop):
    charge = anchor(shop, "shop/pay.py::charge")
    shop.commit({"shop/pay.py": TAKE + REFUND})
    removal = shop.commit({"shop/pay.py": None})
    for number in range(8):
        shop.git("commit", "--allow-empty", "-m", f"Other work {number}")
    assert where(shop, charge) == "lost shop"
    shop.git("revert", "--no-edit", removal)
    assert where(shop, charge) == "current shop/pay.py::take"


@pytest.mark.parametrize("order", [1, -1])
def test_a_move_in_two_commits(shop, order):
    charge = anchor(shop, "shop/pay.py::charge")
    for files in [{"shop/till.py": CHARGE}, {"shop/pay.py": REFUND}][::order]:
        shop.commit(files)
    assert where(shop, charge) == "current shop/till.py::charge"


def test_a_lost_symbol_stays_with_its_moved_file(shop):
    charge = anchor(shop, "shop/pay.py::charge")
    shop.commit({"shop/pay.py": REFUND})
    shop.commit({"shop/pay.py": None, "billing/pay.py": REFUND})
    assert where(shop, charge) == "lost billing/pay.py"


@pytest.mark.parametrize("into", ["main", "topic"])
def test_a_merged_branch_is_followed_commit_by_commit(shop, into):
    shop.git("branch", "topic")
    shop.commit({"notes.txt": "x"})
    charge = anchor(shop, "shop/pay.py::charge")
    shop.git("switch", "topic")
    shop.commit({"shop/pay.py": REFUND, "till.py": TAKE})
    erode(shop, "till.py")
    shop.git("switch", into)
    shop.git("merge", "--no-edit", {"main": "topic", "topic": "main"}[into])
    assert where(shop, charge) == "drifted till.py::take"


def test_a_symbol_that_was_made_and_moved_on_a_branch(shop):
    shop.commit({"shop/pay.py": REFUND})
    shop.git("switch", "-c", "topic")
    shop.write({"shop/new.py": CHARGE})
    charge = anchor(shop, "shop/new.py::charge")
    shop.commit()
    shop.commit({"shop/new.py": None, "till.py": TAKE})
    erode(shop, "till.py")
    shop.git("switch", "main")
    shop.git("merge", "--no-ff", "--no-edit", "topic")
    assert where(shop, charge) == "drifted till.py::take"


@pytest.mark.parametrize("how", ["squash", "rebase"])
def test_rewritten_history(shop, tmp_path, how):
    shop.git("switch", "-c", "topic")
    shop.commit({"shop/pay.py": PAY.replace("settled:", "cleared:"), "shop/power.py": UNRELATED})
    anchors = [anchor(shop, "shop/pay.py::charge"), anchor(shop, "shop/power.py::charge")]
    shop.commit({"shop/power.py": None, "device/battery.py": UNRELATED.replace("def charge", "def top_up")})
    shop.git("switch", "main")
    shop.commit({"notes.txt": "x"})
    shop.git(*{"squash": ("merge", "--squash", "topic"), "rebase": ("cherry-pick", "main..topic")}[how])
    shop.git("branch", "-D", "topic")
    shop.commit()
    shop.commit({"shop/pay.py": shop.read("shop/pay.py").replace("def charge", "def take")})
    for repo in (shop, shop.clone(tmp_path / "clone")):
        assert [where(repo, each) for each in anchors] == [
            "current shop/pay.py::take",
            "current device/battery.py::top_up",
        ]


def test_code_that_was_never_committed_under_its_first_name(shop):
    shop.write({"shop/power.py": UNRELATED})
    charge = anchor(shop, "shop/power.py::charge")
    shop.write({"shop/power.py": UNRELATED.replace("def charge", "def top_up")})
    assert where(shop, charge) == "current shop/power.py::top_up"
    shop.write({"shop/power.py": None})
    assert where(shop, charge) == "lost shop"


def test_a_batch_gives_what_each_gives_alone(shop):
    anchors = [anchor(shop, "shop/pay.py::charge"), anchor(shop, "shop/pay.py"), anchor(shop, "shop")]
    shop.commit({"shop/pay.py": TAKE + REFUND})
    anchors += [anchor(shop, "shop/pay.py::refund"), anchor(shop, "shop/pay.py::take")]
    shop.git("mv", "shop", "store")
    shop.commit({"store/pay.py": TAKE})
    with opened(shop) as (tree, cache):
        together = follow(tree, anchors, cache)
    assert together == [place(shop, each) for each in anchors]


@pytest.mark.parametrize("seed", [0, 1, 17])
def test_a_warm_cache_agrees_with_none_after_any_changes(shop, seed):
    choose = random.Random(seed)
    pieces = [CHARGE, TAKE, REFUND, UNRELATED, "RETRIES = 3\n", "def broken(\n", TAKE.replace("receipt", "slip")]
    paths = ["shop/pay.py", "shop/cart.py", "shop/till.py", "store/pay.py", "store/cart.py", "pay.txt"]
    targets = [
        "shop",
        "shop/pay.py",
        "shop/cart.py",
        "shop/pay.py::charge",
        "shop/pay.py::RETRIES",
        "shop/cart.py::Cart",
    ]
    anchors = [anchor(shop, target) for target in targets]
    shop.write({"shop/__init__.py": None})
    for _ in range(10):
        for path in choose.sample(paths, 3):
            remove = (shop.path / path).exists() and choose.random() < 0.4
            shop.write({path: None if remove else "".join(choose.sample(pieces, choose.randrange(4)))})
        if choose.random() < 0.7:
            shop.commit()
        with opened(shop) as (tree, cache):
            warm = follow(tree, anchors, cache)
    shutil.rmtree(shop.path / ".git/sidegraph")
    with opened(shop) as (tree, cache):
        assert follow(tree, anchors[::-1], cache)[::-1] == warm


def test_sha256_and_crlf(tmp_path):
    shop = Repo.shop(tmp_path / "shop", "--object-format=sha256")
    charge, readme = anchor(shop, "shop/pay.py::charge"), anchor(shop, "README.md")
    shop.commit({"shop/pay.py": TAKE + REFUND})
    clone = shop.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    assert where(clone, charge) == "current shop/pay.py::take"
    shop.write({name: shop.read(name).replace("\n", "\r\n") for name in ("README.md", "shop/pay.py")})
    assert (where(shop, charge), where(shop, readme)) == ("current shop/pay.py::take", "current README.md")


def test_what_a_sparse_checkout_leaves_out_is_not_deleted(shop, tmp_path):
    anchors = [anchor(shop, "shop/pay.py::charge"), anchor(shop, "shop")]
    shop.commit({"shop/pay.py": TAKE + REFUND})
    sparse = shop.clone(tmp_path / "sparse", "--sparse")
    assert not (sparse.path / "shop").exists()
    assert [where(sparse, each) for each in anchors] == ["current shop/pay.py::take", "current shop"]


@pytest.mark.parametrize("options", [["--filter=blob:none"], ["--filter=tree:0"], ["--filter=blob:none", "--sparse"]])
def test_a_partial_clone_fetches_nothing(shop, tmp_path, options):
    anchors = [anchor(shop, "shop/pay.py::charge"), anchor(shop, "README.md")]
    shop.commit({"shop/pay.py": TAKE + REFUND, "README.md": None, "READ.md": shop.read("README.md")})
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = shop.clone(tmp_path / "partial", *options)
    objects = clone.git("count-objects", "-v")
    found = "unchecked shop/pay.py::charge" if "--sparse" in options else "current shop/pay.py::take"
    assert [where(clone, each) for each in anchors] == [found, "current READ.md"]
    assert clone.git("count-objects", "-v") == objects


@needs_sh
def test_a_submodule_is_a_file_that_never_drifts(shop, tmp_path):
    library = Repo.shop(tmp_path / "library")
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "library")
    shop.commit()
    submodule = anchor(shop, "library")
    Repo(shop.path / "library").commit({"more.py": "x = 1\n"})
    shop.commit()
    assert where(shop, submodule) == "current library"
    shop.git("mv", "library", "vendored")
    assert where(shop, submodule) == "current vendored"
