"""Code that may as well have been removed, and another added, never looks certain."""

from tests.anchors.support import PAY, TAKE, anchor, place

BEFORE = {
    "a.py": "MAX_RETRIES = 3\n\n\ndef card_fee(amount):\n    return percent(amount, 3)\n",
    "c.yml": "job:\n  retries: 3\n  name: x\n",
}
AFTER = {
    "a.py": "MIN_AGE = 3\n\n\ndef sales_tax(amount):\n    return percent(amount, 20)\n",
    "c.yml": "job:\n  workers: 3\n  name: x\n",
}
GUESSES = {
    "a.py::MAX_RETRIES": "a.py::MIN_AGE",
    "a.py::card_fee": "a.py::sales_tax",
    "c.yml::job.retries": "c.yml::job.workers",
}


def marks(repo, record):
    return [(each["state"], each.get("guessed")) for each in repo.show(record)["anchors"]]


def test_a_guess_names_its_source_and_stays_one_until_it_is_confirmed(shop, tmp_path):
    shop.commit(BEFORE)
    record = shop.add("Mind these", *GUESSES)
    shop.commit(AFTER)
    for clone in (shop, shop.clone(tmp_path / "shallow", "--depth=1")):
        answer = clone.run("why", *BEFORE).stdout
        assert all(f"only a guess, since {old} is gone" in answer for old in GUESSES)
    report = shop.run("sync", "--pin").stdout
    assert all(f"Guessed: {old} → {new}" in report for old, new in GUESSES.items())
    record = shop.json("edit", record, "--title", "Mind those")["records"][0]["id"]
    assert marks(shop, record) == [("drifted", True)] * 3
    shop.run("confirm", record)
    assert marks(shop, record) == [("current", None)] * 3


def test_a_guess_does_not_prove_that_a_symbol_exists(shop):
    shop.commit(BEFORE)
    shop.add("Keep the fee", kind="constraint", rule={"type": "exists", "target": "a.py::card_fee"})
    shop.commit(AFTER)
    assert "a.py::card_fee may now be a.py::sales_tax" in shop.run("check", code=None).stdout


def test_a_caller_that_changes_along_settles_a_rename(shop):
    shop.commit(BEFORE | {"b.py": "wait(MAX_RETRIES)\n"})
    retries = anchor(shop, "a.py::MAX_RETRIES")
    shop.commit(AFTER | {"b.py": "wait(MIN_AGE)\n"})
    found = place(shop, retries)
    assert (found.symbol, found.guessed) == ("MIN_AGE", False)


def test_a_folder_that_joins_another_is_a_guess(shop):
    shop.commit({"old/limits.py": BEFORE["a.py"]})
    record = shop.add("Frozen", "old", "old/*.py")
    shop.commit({"old/limits.py": None, "shop/limits.py": BEFORE["a.py"]})
    assert shop.run("show", record).stdout.count("only a guess") == 2
    shop.run("confirm", record)
    assert marks(shop, record) == [("current", None)] * 2


def test_a_short_line_among_other_neighbours_is_a_guess(shop):
    line = "    card.lock(wait=True)\n"
    shop.commit({"shop/pay.py": PAY.replace("    for attempt", line + "    for attempt")})
    record = shop.add("Lock first", "shop/pay.py:5-5")
    shop.commit({"shop/pay.py": PAY, "till.py": f"def close(till, card):\n{line}    till.shut()\n"})
    assert marks(shop, record) == [("drifted", True)]


def test_an_edit_after_a_plain_rename_is_only_drift(shop):
    record = shop.add("Retries", "shop/pay.py::charge")
    shop.commit({"shop/pay.py": PAY.replace("def charge", "def take")})
    shop.commit({"shop/pay.py": TAKE.replace("settled:", "cleared:")})
    assert "drifted: the code has changed since; was shop/pay.py::charge" in shop.run("show", record).stdout
