"""A record applies where someone with that right put it, and an answer says why it is there."""

import pytest

from tests.support import SHOP

CHARGE, REFUND, CART = "shop/pay.py::charge", "shop/pay.py::refund", "shop/cart.py"
WITHOUT_REFUND = {"shop/pay.py": SHOP["shop/pay.py"].split("def refund")[0]}


def places(record):
    return [(anchor["state"], anchor["symbol"] or anchor["path"], anchor["by_agent"]) for anchor in record["anchors"]]


def reword(shop, record):
    return shop.json("edit", record, "--title", "New words")["records"][0]


def supersede(shop, record):
    return shop.propose({"kind": "gotcha", "title": "New words", "choice": "x", "supersedes": [record]})["records"][0]


@pytest.mark.parametrize("replace", [reword, supersede])
def test_an_agent_s_anchor_stays_an_agent_s_in_a_successor(shop, replace):
    record = shop.add("Never log card numbers")
    shop.run("anchor", record, "--add", CHARGE, agent=True)
    successor = replace(shop, record)
    assert places(successor) == [("current", "charge", True)]
    assert shop.titles("why", "README.md") == ["New words"]
    assert shop.json("undo", successor["id"])["records"][0]["status"] == "proposed"


def test_an_agent_s_repair_does_not_widen_a_successor(shop):
    record = shop.add("Refunds are slow", REFUND)
    shop.commit(WITHOUT_REFUND)
    shop.run("anchor", record, "--replace", REFUND, CART, agent=True)
    assert places(reword(shop, record)) == [("current", CART, True)]
    assert shop.titles("why", "README.md") == []
    assert shop.titles("why", "shop/pay.py") == ["New words"]


def test_an_anchor_that_an_agent_only_confirmed_is_the_person_s_in_a_successor(shop):
    record = shop.add("Never retry", CHARGE)
    shop.commit({"shop/pay.py": SHOP["shop/pay.py"].replace("never settled", "is down")})
    shop.run("confirm", record, agent=True)
    assert places(reword(shop, record)) == [("current", "charge", False)]


@pytest.mark.parametrize("before", [".", "shop/"])
def test_a_successor_s_reach_is_its_own(shop, before):
    shop.commit({"shop/tax.py": "RATE = 1\n"})
    shop.add("Narrow", CHARGE, supersedes=[shop.add("Broad", before)])
    assert shop.titles("why", "shop/tax.py") == []
    assert shop.titles("why", CHARGE) == ["Narrow"]


def test_a_narrowed_record_is_no_longer_given_at_the_start(shop):
    from sidegraph.recall.overview import overview

    shop.add("Narrow", CHARGE, supersedes=[shop.add("Broad")])
    with shop.index("quick") as index:
        assert overview(index).records == []


def test_predecessors_of_different_reach_leave_the_successor_s_to_its_writer(shop):
    earlier = [shop.add("Everywhere"), shop.add("Here", CHARGE)]
    draft = {"kind": "gotcha", "title": "Both", "choice": "x", "supersedes": earlier}
    assert "whole repository" in shop.propose(draft, code=1)["problems"][0]
    assert shop.propose(draft | {"anchors": ["."]})["records"][0]["repo_wide"]


def test_editing_the_anchors_keeps_those_that_were_not_touched(shop):
    from sidegraph.writes import rewording

    record = shop.add("Refunds are slow", REFUND, "README.md")
    shop.run("anchor", record, "--add", CHARGE, agent=True)
    shop.commit(WITHOUT_REFUND)
    with shop.index() as index:
        changes = {"anchors": [REFUND, CHARGE, CART]}
        (edited,) = rewording.edit(index, {"kind": "person", "name": "Test"}, record, changes).ids
    assert places(shop.show(edited)) == [
        ("lost", "refund", False),
        ("current", CART, False),
        ("current", "charge", True),
    ]
    assert shop.titles("why", "README.md") == []


def test_a_change_of_reach_is_said(shop):
    record = shop.add("Never retry", CHARGE)
    assert "whole repository" in shop.run("anchor", record, "--remove", CHARGE).stdout
    again = {"kind": "gotcha", "title": "Never retry", "choice": "Mind this: Never retry", "anchors": [CART]}
    assert "only to that code" in " ".join(shop.propose(again)["notes"])


def test_a_promoted_note_keeps_its_lost_anchor_and_its_evidence(shop):
    fact = {"statement": "Refunds take a week", "source": "The bank", "anchors": [CART]}
    note = shop.add("Refunds are slow", REFUND, scope="personal", facts=[fact])
    shop.commit(WITHOUT_REFUND)
    copy = shop.json("promote", note)["records"][0]["id"]
    shop.run("ratify", "--accept", copy)
    record = shop.show(copy)
    assert places(record) == [("lost", "refund", False)]
    assert [(each["source"], each["scope"], each["status"]) for each in record["evidence"]] == [
        ("The bank", "project", "accepted")
    ]
    assert places(shop.show(record["evidence"][0]["id"])) == [("current", CART, False)]
    assert shop.titles("why", "README.md") == []


def test_an_agent_promotes_no_personal_evidence(shop):
    talk = {"CLAUDE_CODE_SESSION_ID": "first"}
    note = shop.propose({"kind": "gotcha", "title": "Slow", "choice": "x", "scope": "session"}, env=talk)["records"][0]
    shop.propose({"kind": "fact", "statement": "Mine", "supports": [note["id"]], "scope": "personal"}, env=talk)
    answer = shop.json("promote", note["id"], env=talk)
    assert [record["evidence"] for record in answer["records"]] == [[]]
    assert "stays private" in answer["notes"][0]


@pytest.mark.parametrize("folder", ["", "shop/"])
@pytest.mark.parametrize("symbol", ["", "::run"])
def test_a_record_on_a_deleted_file_keeps_its_name_and_stays_off_other_files(shop, folder, symbol):
    gone = f"{folder}legacy.py"
    shop.commit({gone: "def run():\n    return 'the old way'\n", f"{folder}other.txt": "x\n"})
    shop.add("Old", gone + symbol)
    shop.commit({gone: None})
    assert shop.titles("why", f"{folder}other.txt") == []
    assert shop.titles("why", gone) == shop.titles("why", folder or ".") == ["Old"]
    assert f"@ {gone}{symbol} (lost" in shop.run("list").stdout
    assert shop.json("list")["records"][0]["anchors"][0]["path"]


@pytest.mark.parametrize("path", ["C#/a.py", "v1.0#x/a.py"])
def test_the_repair_that_doctor_prints_works_on_a_path_with_a_hash_sign(shop, path):
    shop.commit({path: "def pay():\n    return 'at once'\n"})
    record = shop.add("Pay", f"{path}::pay")
    shop.commit({path: "RATE = 1\n"})
    assert places(shop.json("anchor", record, "--replace", f"{path}::pay", CHARGE)["records"][0])[0][0] == "current"


def test_a_mere_word_match_says_so_and_follows_the_records_on_the_code(shop):
    shop.add("Vouchers expire", "README.md")
    answer = shop.json("why", CHARGE, "--task", "vouchers")
    assert [record["through"] for record in answer["records"]] == ["words"]
    assert f"No record in force is anchored to {CHARGE}." in answer["notes"]
    assert "only matches the task's words" in shop.run("why", CHARGE, "--task", "vouchers").stdout
    shop.add("Cents", "shop/", kind="adr")
    assert shop.titles("why", CHARGE, "--task", "vouchers") == ["Cents", "Vouchers expire"]


def test_an_answer_names_the_anchor_that_was_asked_about(shop):
    files = {f"part{number}.txt": f"{number}\n" for number in range(6)}
    shop.commit(files)
    shop.add("Keep in step", *files)
    assert "At: part5.txt" in shop.run("why", "part5.txt").stdout


@pytest.mark.parametrize("old, new", [("shop/cart.py", "shop/pay.py"), (".", "shop/pay.py"), ("shop/cart.py", ".")])
def test_an_edit_of_a_draft_takes_no_anchor_from_the_record_that_it_would_replace(shop, old, new):
    draft = shop.add("New", new, supersedes=[shop.add("Old", old)], agent=True)
    edited = shop.json("edit", draft, "--title", "Newer")["records"][0]
    assert [anchor["path"] for anchor in edited["anchors"]] == ([] if new == "." else [new])


def test_an_edit_of_a_domain_keeps_its_anchors_and_its_renamed_parent(shop):
    parent, child = shop.propose(
        {"kind": "domain", "slug": "shop", "title": "Shop", "paths": ["shop/**"]},
        {"kind": "domain", "slug": "pay", "title": "Pay", "anchors": ["shop/pay.py"], "parent": "shop"},
    )["records"]
    shop.run("edit", parent["id"], "--slug", "store")
    edited = shop.json("edit", child["id"], "--title", "Paying")["records"][0]
    assert [anchor["path"] for anchor in edited["anchors"]] == ["shop/pay.py"]
