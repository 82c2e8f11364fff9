"""The page, in a real browser."""

import os
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.faults.test_hostile import event, plant
from tests.faults.test_hostile import record as stored
from tests.support import BIN, SHOP
from tests.web.driving import CHARGE, answer, press, shows, statuses

MARKUP = '<img src=x onerror="document.title=1"></script><!-- <b>bold</b> -->'


def test_ten_drafts_are_reviewed_by_keyboard(shop, serve, visit):
    for number in range(10):
        shop.add(f"Draft {number}", CHARGE, agent=True, facts=[f"Fact {number}"] * (number < 2))
    page = visit(serve(shop).url)
    shows(page, "Draft 0")
    expect(page.locator("figure")).to_contain_text("receipt = card.debit(amount, attempt=attempt)")
    press(page, "a", "Accepted “Draft 0”")
    answer(page, "d", "Not true", "Dropped “Draft 1”")
    press(page, "u", "Undone: Dropped")
    shows(page, "Draft 1")
    assert (statuses(shop)["Draft 1"], statuses(shop)["Fact 1"]) == ("proposed", "proposed")
    answer(page, "d", "Said elsewhere", "Dropped “Draft 1”")
    page.keyboard.press("j")
    shows(page, "Draft 3")
    page.keyboard.press("k")
    for number in range(2, 9):
        shows(page, f"Draft {number}")
        press(page, "a", f"Accepted “Draft {number}”")
    page.keyboard.press("e")
    page.keyboard.press("End")
    page.keyboard.type(", reworded")
    press(page, "Control+Enter", "Reworded")
    shows(page, "Draft 9, reworded")
    press(page, "a", "Accepted “Draft 9, reworded”")
    shows(page, "Nothing to review")
    assert statuses(shop) == {f"Draft {number}": "accepted" for number in (0, *range(2, 9))} | {
        "Fact 0": "accepted",
        "Draft 1": "rejected",
        "Fact 1": "rejected",
        "Draft 9": "superseded",
        "Draft 9, reworded": "accepted",
    }
    assert {record["reason"] for record in shop.json("list", "--status", "rejected")["records"]} == {"Said elsewhere"}


def test_a_draft_shows_its_diff_and_a_verdict_on_a_changed_one_is_refused(shop, serve, visit):
    old = shop.add("Retry three times", CHARGE)
    draft = shop.add("Retry five times", supersedes=[old], agent=True)
    page = visit(serve(shop).url)
    expect(page.locator("del").first).to_have_text("three")
    expect(page.locator("ins").first).to_have_text("five")
    shop.propose({"kind": "fact", "statement": "Slipped in", "supports": [draft]}, agent=True)
    press(page, "a", "changed after it was shown")
    assert shop.show(draft)["status"] == "proposed"
    expect(page.locator("article")).to_contain_text("Slipped in")
    press(page, "a", "Accepted")
    assert statuses(shop) == {
        "Retry three times": "superseded",
        "Retry five times": "accepted",
        "Slipped in": "accepted",
    }


def test_search_as_you_type_filters_and_the_way_to_a_file(shop, serve, visit):
    shop.add("Refunds are idempotent", "refund")
    shop.add("Sandbox cards expire", "refund", scope="personal")
    shop.propose(*({"kind": "adr", "title": f"Filler {number}", "choice": "x"} for number in range(60)))
    page = visit(serve(shop).url)
    expect(page.locator(".row")).to_have_count(50)
    page.get_by_text("Show more (12 left)").press("Enter")
    expect(page.locator(".row")).to_have_count(62)
    expect(page.locator(".row").nth(50)).to_be_focused()
    page.keyboard.type("/idemp")
    shows(page, "Refunds are idempotent")
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_role("searchbox").fill("")
    page.get_by_label("scope").select_option("personal")
    shows(page, "Sandbox cards expire")
    expect(page.locator(".row")).to_contain_text("personal note")
    page.get_by_role("link", name="shop/pay.py::refund").click()
    expect(page.locator(".wanted")).to_have_text("def refund(receipt):")
    expect(page.locator(".margin a .title")).to_have_text(["Refunds are idempotent", "Sandbox cards expire"])


def test_an_ambiguous_anchor_and_drift_are_settled_in_one_step(shop, serve, visit):
    drifting, split = shop.add("Sum in cents", "Cart.total"), shop.add("Retry", CHARGE)
    pay, cart = SHOP["shop/pay.py"], SHOP["shop/cart.py"]
    page = visit(serve(shop).url)
    shows(page, "Retry")
    copies = {f"shop/{name}.py": pay for name in "abcd"}
    shop.commit({"shop/pay.py": None, "shop/cart.py": cart.replace("*", "+")} | copies)
    page.keyboard.type("ga")
    expect(page.get_by_role("button", name="This one")).to_have_count(4)
    press(page, "2", "Anchored “Retry” to shop/b.py::charge")
    assert [(each["state"], each["path"]) for each in shop.show(split)["anchors"]] == [("current", "shop/b.py")]
    expect(page.locator(".added")).to_contain_text("item.price + item.count")
    press(page, "c", "Confirmed")
    shows(page, "Nothing needs attention")
    assert shop.show(drifting)["anchors"][0]["state"] == "current"
    press(page, "u", "Undone: Confirmed")
    press(page, "u", "Undone: Anchored")
    assert [shop.show(record)["anchors"][0]["state"] for record in (drifting, split)] == ["drifted", "ambiguous"]


def test_a_file_that_cannot_be_compared_is_confirmed(shop, serve, visit):
    body = stored(anchors=[{"kind": "file", "path": "shop/pay.py", "blob": "1" * 40, "method": "later", "hash": "0"}])
    plant(shop, event("accept", [unchecked := plant(shop, body)]))
    page = visit(f"{serve(shop).url}#/records/{unchecked}")
    expect(page.locator(".notice")).to_contain_text("cannot be compared here")
    press(page, "c", "Confirmed")
    assert shop.show(unchecked)["anchors"][0]["state"] == "current"


def test_a_fork_and_a_contested_verdict_are_settled_in_one_step(shop, serve, visit):
    old, draft = shop.add("Retry", CHARGE), shop.add("Unsure", agent=True)
    shop.commit()
    for side, verdict in (("left", "--accept"), ("right", "--drop")):
        shop.git("switch", "-qc", side, "main")
        shop.add(f"Retry {side}", supersedes=[old])
        shop.run("ratify", verdict, draft)
        shop.commit()
    shop.git("merge", "--no-edit", "left")
    page = visit(serve(shop).url + "#/attention")
    shows(page, "Retry right")
    expect(page.locator(".chain .title")).to_have_text(["Retry", "Retry left", "Retry right"])
    press(page, "x", "Retired the rival, “Retry left”")
    shows(page, "Unsure")
    press(page, "a", "Accepted")
    shows(page, "Nothing needs attention")
    assert statuses(shop) == {
        "Retry": "superseded",
        "Retry left": "retired",
        "Retry right": "accepted",
        "Unsure": "accepted",
    }


def test_a_rule_is_frozen_and_shows_on_the_map(shop, serve, visit):
    shop.propose(
        *({"kind": "domain", "slug": name, "title": name, "paths": [f"shop/{name}.py"]} for name in ("cart", "pay"))
    )
    rule = {"type": "forbid", "from": ["shop/cart.py"], "to": ["shop/pay.py"]}
    shop.add("No paying in the cart", kind="constraint", rule=rule, agent=True)
    page = visit(serve(shop).url)
    expect(page.locator(".findings")).to_have_text("shop/cart.py:1 imports shop/pay.py")
    press(page, "f", "Accepted")
    page.keyboard.type("gl")
    expect(page.locator(".verdict")).to_contain_text("besides 1 frozen")
    page.keyboard.type("gm")
    expect(page.locator(".arrow.broken")).to_have_count(1)
    box = page.get_by_role("button", name="cart")
    box.click()
    expect(page.locator(".panel .chip")).to_have_text(["pay · 1"])
    press(page, "u", "Undone")
    expect(page.locator(".verdict")).to_contain_text("violated")


def test_a_suggestion_is_dismissed_brought_back_and_accepted(shop, serve, visit):
    comment = "    # Do not retry a refund, because the gateway would pay it out twice.\n"
    shop.commit(
        {"shop/pay.py": SHOP["shop/pay.py"].replace("    return receipt.record", comment + "    return receipt.record")}
    )
    page = visit(serve(shop).url + "#/suggestions")
    expect(page.locator("figure")).to_contain_text("receipt.record.credit")
    answer(page, "d", "Obvious", "Dismissed")
    shows(page, "No suggestions")
    press(page, "u", "Undone")
    expect(page.locator("figure")).to_contain_text("receipt.record.credit")
    press(page, "a", "Accepted")
    (record,) = shop.json("why", "refund")["records"]
    assert (record["status"], "Do not retry a refund" in record["title"]) == ("accepted", True)


def test_markup_shows_as_text_also_in_an_export(shop, serve, visit, tmp_path):
    shop.commit({"shop/markup.py": f"TEXT = '{MARKUP}'\n"})
    shop.add(MARKUP, "shop/markup.py", choice=MARKUP, tags=[MARKUP], facts=[MARKUP])
    shop.propose({"kind": "domain", "slug": "all", "title": MARKUP, "summary": MARKUP, "paths": ["shop/**"]})
    shop.run("ui", "--export", tmp_path / "page.html", "--with-code")
    for url in (serve(shop).url, (tmp_path / "page.html").as_uri()):
        page = visit(url)
        page.get_by_label("kind").select_option("gotcha")
        expect(page.locator(".prose")).to_have_text(MARKUP)
        expect(page.locator("figure")).to_contain_text(MARKUP)
        shows(page, MARKUP)
        for view, part in (("Files", ".notes .gist"), ("Map", ".box .title")):
            page.get_by_role("link", name=view).click()
            expect(page.locator(part).first).to_have_text(MARKUP)
            expect(page.locator("img, b")).to_have_count(0)
        expect(page).to_have_title("shop · Sidegraph")


def test_an_agents_page_and_an_export_offer_no_verdict(shop, serve, visit, tmp_path):
    shop.add("A draft", CHARGE, agent=True)
    shop.add("Totals are in cents", "Cart.total")
    shop.run("ui", "--export", tmp_path / "page.html")
    for url in (serve(shop, {"kind": "agent", "name": "codex"}).url, (tmp_path / "page.html").as_uri()):
        page = visit(url + "#/review")
        shows(page, "A draft")
        expect(page.locator("#tools .badge")).to_have_text(re.compile("read-only|exported"))
        expect(page.locator(".bar")).to_have_count(0)
        page.keyboard.type("/cents")
        expect(page.locator(".row .title")).to_have_text(["Totals are in cents"])


def test_each_view_of_an_empty_store_says_what_it_is_for(shop, serve, visit):
    page = visit(serve(shop).url)
    shows(page, "No records yet")
    for keys, heading in (
        ("gr", "Nothing to review"),
        ("gf", "No file has a record yet"),
        ("gl", "No rule is in force"),
    ):
        page.keyboard.type(keys)
        expect(page.locator(".empty h1")).to_have_text(heading)


def test_a_reason_that_may_be_a_secret_is_refused_until_the_person_keeps_it(shop, serve, visit):
    draft, reason = shop.add("A draft", agent=True), "| admin | Xk9mQ2vLp7 |"
    page = visit(serve(shop).url)
    shows(page, "A draft")
    page.keyboard.press("d")
    page.locator("dialog input").fill(reason)
    page.keyboard.press("Enter")
    expect(page.locator("dialog .problem")).to_contain_text("in the reason, line 1, column 11")
    assert shop.show(draft)["status"] == "proposed"
    page.get_by_role("button", name="Keep as written").click()
    expect(page.locator("dialog")).to_have_count(0)
    assert shop.show(draft)["reason"] == reason


def test_a_page_that_a_terminal_started_acts_as_its_person_until_ctrl_c(shop, visit, monkeypatch):
    pty = pytest.importorskip("pty")
    draft = shop.add("A draft", agent=True)
    monkeypatch.delenv("SIDEGRAPH_SCRIPT")
    screen, terminal = pty.openpty()
    command = [BIN / "sidegraph", "ui", "--no-browser"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with open(screen) as printed, subprocess.Popen(command, cwd=shop.path, **streams) as process:
        os.close(terminal)
        try:
            page = visit(next(line.split()[-1] for line in printed if "http://" in line))
            shows(page, "A draft")
            press(page, "a", "Accepted")
            shows(page, "Nothing to review")
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 0
        finally:
            process.kill()
    assert shop.show(draft)["accepted_by"] == {"kind": "person", "name": "Test"}


def test_a_draft_shows_its_triggers_and_what_they_match_today(shop, serve, visit):
    shop.add("No bare sums", when=[{"writes": "sum($$$)", "language": "python"}, {"runs": "make sums"}], agent=True)
    page = visit(serve(shop).url)
    for text in ("An agent runs make sums", "It speaks when a trigger fires", "shop/cart.py:9 sum(", "spoken on 1."):
        expect(page.locator("article")).to_contain_text(text)
