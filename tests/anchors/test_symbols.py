import pytest

from tests.anchors.support import anchor, place, where
from tests.support import SHOP

PAY = SHOP["shop/pay.py"]
CHARGE = PAY[PAY.index("def charge") : PAY.index("def refund")]
REFUND = PAY[PAY.index("def refund") :]
TAKE = CHARGE.replace("def charge", "def take")
UNRELATED = "def charge(battery):\n    battery.level = min(100, battery.level + 10)\n"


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
        "current till.py::take",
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
        "ambiguous shop/pay.py shop/a.py::charge shop/b.py::charge",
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
