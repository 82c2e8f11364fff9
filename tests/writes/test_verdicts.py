import pytest

from tests.support import SHOP

CHARGE = "shop/pay.py::charge"
DRIFTED = {"shop/pay.py": SHOP["shop/pay.py"].replace("range(RETRIES)", "range(RETRIES + 1)")}


def status(repo, *ids):
    return [repo.show(record)["status"] for record in ids]


def test_a_successor_closes_its_predecessor_only_once_accepted(shop):
    old = shop.add("Retry", CHARGE)
    dropped, new = (shop.add(title, supersedes=[old], agent=True) for title in ("Retry twice", "Never retry"))
    shop.run("ratify", "--drop", dropped)
    assert status(shop, old, dropped, new) == ["accepted", "rejected", "proposed"]
    shop.run("ratify", "--accept", new[:6])
    assert shop.show(old)["superseded_by"] == [new]
    assert shop.show(new)["anchors"][0]["symbol"] == "charge"
    shop.run("undo", new)
    assert status(shop, old, new) == ["accepted", "proposed"]
    shop.run("undo", new)
    assert status(shop, old, new) == ["superseded", "accepted"]


def test_a_second_successor_is_refused_naming_the_first(shop):
    old = shop.add("Retry", CHARGE)
    first, second = (shop.add(title, supersedes=[old], agent=True) for title in ("One", "Two"))
    assert first in shop.run("ratify", "--accept", first, second, code=1).stderr
    assert status(shop, first, second) == ["proposed", "proposed"]
    shop.run("ratify", "--accept", first)
    assert first in shop.run("ratify", "--accept", second, code=1).stderr
    assert (
        first in shop.propose({"kind": "adr", "title": "x", "choice": "y", "supersedes": [old]}, code=1)["problems"][0]
    )


def test_accepting_all_leaves_a_stale_or_rival_draft_and_takes_the_rest(shop):
    old = shop.add("Retry", CHARGE)
    shop.add("First", supersedes=[old], agent=True)
    shop.add("Rival", supersedes=[old], facts=["Its fact"], agent=True)
    shop.add("Unrelated", agent=True)
    assert shop.titles("ratify", "--all") == ["First", "Unrelated"]
    assert (shop.titles("ratify", "--all"), shop.titles("ratify")) == ([], ["Rival"])


def test_a_verdict_covers_the_facts_inside_the_draft_and_none_slipped_in_later(shop):
    draft = shop.add("Never retry", CHARGE, facts=["Inside"], agent=True)
    shop.propose({"kind": "fact", "statement": "Later", "supports": [draft]}, agent=True)
    assert shop.titles("ratify", "--accept", draft) == ["Never retry", "Inside"]
    assert shop.titles("ratify") == ["Later"]


def test_a_draft_with_a_rejected_fact_is_refused_whole(shop):
    shop.run("ratify", "--drop", shop.add("Retry", facts=["It is idempotent"], agent=True), "--reason", "It is not")
    draft = {"kind": "adr", "title": "Retry twice", "choice": "x", "facts": ["It is idempotent"]}
    assert "It is not" in shop.propose(draft, code=1)["problems"][0]
    assert shop.titles("list") == []


def test_undo_takes_one_record_out_of_a_batch_or_the_whole_event(shop):
    ids = [shop.add(title, agent=True) for title in "abc"]
    shop.run("ratify", "--all")
    (event,) = shop.json("log")["events"]
    shop.run("undo", ids[0])
    assert status(shop, *ids) == ["proposed", "accepted", "accepted"]
    shop.run("undo", event["id"][:8])
    assert status(shop, *ids) == ["proposed"] * 3


def test_an_edit_is_a_successor_that_keeps_anchors_and_evidence(shop):
    old = shop.add("Nevre retry", CHARGE, facts=["It settles late"], tags=["money"], context="Why")
    (new,) = shop.json("edit", old, "--title", "Never retry")["records"]
    assert (new["status"], new["supersedes"], new["tags"], new["context"]) == ("accepted", [old], ["money"], "Why")
    assert (new["anchors"][0]["symbol"], new["evidence"][0]["statement"]) == ("charge", "It settles late")
    assert "Nothing was changed" in shop.run("edit", new["id"], "--title", "Never retry", code=1).stderr
    assert shop.json("edit", new["id"], "--choice", "x", agent=True)["records"][0]["status"] == "proposed"
    assert status(shop, old, new["id"]) == ["superseded", "accepted"]


def test_an_edited_document_that_names_no_code_still_does_not_apply_everywhere(shop):
    shop.write({"docs/adr/0001-cents.md": "# Use cents\n\nStatus: Accepted\n\n## Decision\n\nIntegers only.\n"})
    (imported,) = shop.json("import")["records"]
    shop.run("edit", imported["id"], "--title", "Use whole cents")
    assert (shop.titles("why", CHARGE), shop.titles("list")) == ([], ["Use whole cents"])


def test_an_edited_draft_leaves_the_queue_and_still_replaces_its_predecessor(shop):
    old = shop.add("Retry", CHARGE)
    draft = shop.add("Nevre retry", supersedes=[old], agent=True)
    for title in ("Nevr retry", "Never retry"):
        draft = shop.json("edit", draft, "--title", title)["records"][0]["id"]
    assert shop.titles("ratify") == ["Never retry"]
    shop.run("ratify", "--all")
    assert (shop.titles("list"), shop.show(draft)["forked"]) == (["Never retry"], False)


def test_a_locked_decision_stays_until_a_person_unlocks_it(shop):
    record = shop.add("Never retry", CHARGE)
    early = shop.add("Retry", supersedes=[record], agent=True)
    shop.run("lock", record)
    for command in (["ratify", "--accept", early], ["retire", record, "--reason", "x"]):
        assert "locked" in shop.run(*command, code=1).stderr
    assert "locked" in shop.run("edit", record, "--title", "x", agent=True, code=1).stderr
    shop.run("unlock", record)
    shop.run("ratify", "--accept", early)
    assert status(shop, record) == ["superseded"]


def test_drift_is_shown_and_a_confirmation_survives_a_squash(shop, tmp_path):
    record = shop.add("Never retry", CHARGE, "shop/pay.py::refund")
    shop.commit()
    shop.git("switch", "-qc", "work")
    shop.commit(DRIFTED)
    charge, refund = shop.show(record)["anchors"]
    assert (charge["state"], refund["state"]) == ("drifted", "current")
    assert "+    for attempt in range(RETRIES + 1):" in charge["changes"]
    shop.run("confirm", record)
    shop.commit({"shop/pay.py": "# Paying.\n" + DRIFTED["shop/pay.py"]})
    shop.git("switch", "-q", "main")
    shop.git("merge", "--squash", "work")
    shop.commit()
    clone = shop.clone(tmp_path / "clone", "--single-branch")
    assert [anchor["state"] for anchor in clone.show(record)["anchors"]] == ["current", "current"]


def test_a_pin_writes_the_move_down_and_keeps_the_drift(shop, tmp_path):
    record = shop.add("Never retry", CHARGE)
    shop.commit()
    shop.commit(DRIFTED)
    shop.commit({"shop/pay.py": DRIFTED["shop/pay.py"].replace("def charge", "def take")})
    assert [(m["from"]["symbol"], m["to"]["symbol"]) for m in shop.json("sync", "--pin")["moved"]] == [
        ("charge", "take")
    ]
    assert shop.json("sync")["moved"] == []
    shop.commit()
    (anchor,) = shop.clone(tmp_path / "shallow", "--depth", "1").show(record)["anchors"]
    assert (anchor["symbol"], anchor["state"]) == ("take", "drifted")
    assert shop.titles("log", CHARGE) == shop.titles("log", "take") == ["Never retry"]


def test_an_agent_s_anchor_never_narrows_a_record(shop):
    record = shop.add("Money is in cents")
    shop.run("anchor", record, "--add", CHARGE, agent=True)
    assert shop.titles("why", "README.md") == ["Money is in cents"]
    assert "anchored by an agent" in shop.run("why", CHARGE).stdout
    shop.run("confirm", record)
    assert shop.titles("why", "README.md") == []


def test_a_purge_leaves_a_stub_and_no_trace_in_the_work_tree(shop):
    old = shop.add("Retry", CHARGE)
    leak = shop.add("The vault opens with xyzzy", supersedes=[old])
    base = shop.commit()
    assert "history" in shop.run("purge", leak).stdout
    assert status(shop, old, leak) == ["superseded", "retired"]
    assert not [
        path for path in (shop.path / ".sidegraph").rglob("*") if path.is_file() and b"xyzzy" in path.read_bytes()
    ]
    assert shop.json("verify", "--against", base)["ok"]
    assert "cannot be undone" in shop.run("undo", leak, code=1).stderr


def test_the_reason_of_an_event_can_be_purged(shop):
    record = shop.add("Retry", CHARGE)
    shop.run("retire", record, "--reason", "xyzzy")
    base = shop.commit()
    shop.run("purge", shop.show(record)["events"][-1]["id"])
    assert (shop.show(record)["status"], shop.show(record)["reason"]) == ("retired", "")
    assert shop.json("verify", "--against", base)["ok"]


@pytest.mark.parametrize("order", [("left", "right"), ("right", "left")])
def test_two_branches_merge_cleanly_to_the_same_statuses(shop, order):
    old, moved, draft = shop.add("Retry", CHARGE), shop.add("Cents", "Cart.total"), shop.add("Unsure", agent=True)
    shop.commit()
    new = {}
    for side, target, verdict in (("left", "refund", "--accept"), ("right", "Cart.checkout", "--drop")):
        shop.git("switch", "-qc", side, "main")
        shop.propose(*({"kind": "adr", "title": f"{side} {n}", "choice": "x"} for n in range(20)))
        shop.add("Both say this", CHARGE)
        new[side] = shop.add(f"Retry {side}", supersedes=[old])
        shop.run("anchor", moved, "--remove", "Cart.total", "--add", target)
        shop.run("ratify", verdict, draft)
        shop.commit()
    shop.git("switch", "-q", "main")
    for side in order:
        shop.git("merge", "--no-edit", side)
    assert status(shop, old, *new.values(), draft) == ["superseded", "accepted", "accepted", "contested"]
    assert len(shop.titles("list")) == 45
    served = {each["title"]: each for each in shop.json("why", CHARGE)["records"]}
    assert [served[title]["forked"] for title in ("Retry left", "Retry right", "Both say this")] == [True, True, False]
    assert len(served["Both say this"]["anchors"]) == 1
    (anchor,) = shop.show(moved)["anchors"]
    assert (anchor["state"], {each["symbol"] for each in anchor["candidates"]}) == (
        "ambiguous",
        {"refund", "Cart.checkout"},
    )
    assert {f["code"] for f in shop.json("doctor", code=1)["findings"]} >= {"fork", "contested", "ambiguous"}
    shop.add("Settled", supersedes=list(new.values()))
    shop.run("ratify", "--accept", draft)
    shop.run("anchor", moved, "--replace", anchor["symbol"], "refund")
    shop.commit()
    assert shop.json("doctor")["findings"] == []
