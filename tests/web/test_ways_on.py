"""Each view leaves a way on, and loses neither typing nor the reader's place."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.support import SHOP
from tests.web.driving import CHARGE, answer, drafts, press, shows, statuses

PHONE = {"width": 390, "height": 664}


def edit(page, label, text):
    page.keyboard.press("e")
    page.get_by_label(label).fill(text)


def anchors(repo):
    (record,) = repo.json("list")["records"]
    return [(anchor["symbol"], anchor["state"]) for anchor in record["anchors"]]


@pytest.mark.parametrize(
    ("draft", "label"),
    [({"kind": "fact", "statement": "Old"}, "Statement"), ({"kind": "domain", "slug": "pay", "title": "Old"}, "Title")],
)
def test_a_record_with_empty_lists_is_edited_and_shows_its_anchors(shop, serve, visit, draft, label):
    shop.propose(draft | {"anchors": [CHARGE]}, agent=True)
    page = visit(serve(shop).url)
    shows(page, "Old")
    expect(page.locator("figure")).to_contain_text("def charge")
    edit(page, label, "New")
    press(page, "Control+Enter", "Reworded")
    shows(page, "New")


def test_an_edit_of_a_record_that_changed_meanwhile_is_saved_on_the_new_version(shop, serve, visit):
    draft = shop.add("Old", agent=True)
    page = visit(serve(shop).url)
    shows(page, "Old")
    edit(page, "Choice", "My words")
    shop.run("edit", draft, "--title", "Theirs")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".problem")).to_contain_text("It is now “Theirs” (draft)")
    press(page, "Control+Enter", "Reworded")
    (record,) = shop.json("list")["records"]
    assert (record["title"], record["choice"], record["status"]) == ("Theirs", "My words", "proposed")


def test_a_refused_reason_is_kept_and_its_error_leaves_with_the_record(shop, serve, visit):
    first = shop.add("First", agent=True)
    shop.add("Second", agent=True)
    page = visit(serve(shop).url)
    shows(page, "First")
    shop.run("anchor", first, "--add", "refund")
    answer(page, "d", "Not so", "changed after it was shown")
    page.keyboard.press("j")
    shows(page, "Second")
    expect(page.locator("#toast")).to_be_empty()
    page.keyboard.press("k")
    shows(page, "First")
    page.keyboard.press("d")
    expect(page.locator("dialog input")).to_have_value("Not so")


def test_unplaced_anchors_outlast_an_edit_and_are_settled_beyond_the_eighth(shop, serve, visit):
    names = [f"step{number}" for number in range(8)]
    shop.commit({"shop/a.py": "".join(f"def {name}():\n    return '{name}'\n" for name in names)})
    shop.add("Many", *names, CHARGE, "Cart.total")
    pay = SHOP["shop/pay.py"]
    shop.commit({"shop/pay.py": None, "shop/cart.py": None} | {f"shop/{name}.py": pay for name in "wxyz"})
    page = visit(serve(shop).url + "#/attention")
    shows(page, "Many")
    expect(page.locator(".row .place")).to_have_text("pay.py::charge")
    page.keyboard.press("e")
    field = page.get_by_label("Anchors")
    field.fill(field.input_value() + "\nREADME.md")
    press(page, "Control+Enter", "Reworded")
    assert anchors(shop)[8:] == [("charge", "ambiguous"), ("Cart.total", "lost"), (None, "current")]
    press(page, "2", "to shop/x.py::charge")
    page.get_by_role("button", name="Remove").click()
    shows(page, "Nothing needs attention")
    assert anchors(shop)[8:] == [("charge", "current"), (None, "current")]


def test_a_fork_and_a_duplicate_show_the_rivals_words(shop, serve, visit):
    old = shop.add("Retry", CHARGE)
    shop.commit()
    for side in ("left", "right"):
        shop.git("switch", "-qc", side, "main")
        shop.add(f"Retry {side}", supersedes=[old], choice=f"Keep {side}")
        shop.commit()
    shop.git("merge", "--no-edit", "left")
    shop.add("Refunds are always idempotent", "refund", choice="Send the same key each time")
    shop.add("Refunds are always idempotent too", "refund", choice="Send the same key every time", agent=True)
    page = visit(serve(shop).url)
    expect(page.locator(".rival .prose")).to_have_text("Send the same key each time")
    page.keyboard.type("ga")
    expect(page.locator(".rival .prose")).to_have_text("Keep left")


def test_a_draft_that_cannot_be_accepted_says_so_first(shop, serve, visit):
    old = shop.add("Old")
    shop.add("Late", supersedes=[old], agent=True)
    shop.add("Early", supersedes=[old])
    page = visit(serve(shop).url)
    expect(page.locator(".notice.bad")).to_contain_text("is already superseded by")
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)


def test_an_open_review_takes_in_the_drafts_that_its_tab_counts(shop, serve, visit):
    page = visit(serve(shop).url + "#/review")
    shows(page, "Nothing to review")
    first = drafts(shop, 8)[0]
    page.evaluate("dispatchEvent(new Event('focus'))")
    shows(page, first)
    shop.add("One more", agent=True)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".row")).to_have_count(9)
    shows(page, first)


def test_an_address_keeps_its_search_and_line_and_back_keeps_the_scrolling(shop, serve, visit):
    shop.add("Long one", "refund", context="\n\n".join(["A paragraph."] * 90))
    shop.add("Long two", kind="adr")
    page = visit(serve(shop).url)
    page.get_by_role("searchbox").fill("long")
    page.get_by_label("kind").select_option("gotcha")
    shows(page, "Long one")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("long")
    expect(page.locator(".row .title")).to_have_text(["Long one"])
    shows(page, "Long one")
    page.locator(".pane").evaluate(
        "pane => new Promise(done => { pane.onscroll = () => done(); pane.scrollTop = 700 })"
    )
    page.get_by_role("link", name="shop/pay.py::refund").dispatch_event("click")
    expect(page.locator(".wanted")).to_have_text("def refund(receipt):")
    assert page.url.endswith("pay.py/12")
    page.evaluate("history.back()")
    shows(page, "Long one")
    expect(page.locator(".pane")).to_have_js_property("scrollTop", 700)


def test_a_line_far_down_a_file_of_wrapped_lines_stays_in_sight(shop, serve, visit):
    shop.commit({"long.py": f"# {'word ' * 60}\n" * 300 + "print(1)\n" * 40})
    shop.add("No prints", kind="constraint", rule={"type": "pattern", "writes": "print($$$)", "language": "python"})
    page = visit(serve(shop).url + "#/files/long.py/301")
    expect(page.locator(".wanted.breaking")).to_be_in_viewport()


def test_long_lists_go_on_and_a_file_names_the_rule_that_it_breaks(shop, serve, visit):
    shop.commit({f"shop/part{number}.py": "import os\n" for number in range(60)})
    shop.propose({"kind": "domain", "slug": "pay", "title": "Pay", "paths": ["shop/pay.py"]})
    shop.propose(*({"kind": "adr", "title": f"On {each}", "choice": "x", "anchors": [CHARGE]} for each in range(14)))
    rule = {"type": "forbid", "from": ["shop/part*.py"], "to": ["package:os"]}
    shop.add("No os", kind="constraint", rule=rule, agent=True)
    page = visit(serve(shop).url)
    page.get_by_text("Show more (40 left)").click()
    expect(page.locator(".findings a")).to_have_count(60)
    press(page, "f", "Accepted")
    page.keyboard.type("gl")
    page.get_by_text("60 frozen violations").click()
    page.get_by_role("link", name="shop/part0.py:1").click()
    expect(page.locator(".file")).to_contain_text("it breaks 1 rule")
    expect(page.locator(".file")).not_to_contain_text("0 records")
    expect(page.locator(".file .breach")).to_have_text("Frozen: No os")
    page.keyboard.type("gm")
    page.locator(".panel").get_by_text("Show more (55 left)").click()
    page.locator(".panel").get_by_text("Show more (10 left)").click()
    expect(page.locator(".panel .findings a")).to_have_count(60)
    page.locator(".box").click()
    page.locator(".panel").get_by_text("Show more (6 left)").click()
    expect(page.locator(".panel .card")).to_have_count(14)


def test_an_export_finds_a_question_and_links_only_to_what_it_holds(shop, visit, tmp_path):
    shop.add("Sessions are JSON", CHARGE, rejected="Pickle runs code.")
    shop.add("Do not round", CHARGE)
    shop.add("Cents are not floats", "Cart.total", agent=True)
    shop.run("ui", "--export", tmp_path / "page.html")
    page = visit((tmp_path / "page.html").as_uri())
    shows(page, "Cents are not floats")
    expect(page.locator("figcaption span.path")).to_have_text("shop/cart.py::Cart.total")
    page.get_by_role("searchbox").fill("why not pickle")
    shows(page, "Sessions are JSON")
    page.get_by_role("link", name=CHARGE).click()
    shows(page, "shop/pay.py")


def test_on_a_phone_the_record_has_most_of_the_screen(shop, serve, visit):
    titles = drafts(shop, 5)
    page = visit(serve(shop).url)
    page.set_viewport_size(PHONE)
    for keys in ("ge", "gr"):
        page.keyboard.type(keys)
        shows(page, titles[-1 if keys == "ge" else 0])
        pane, bar = (page.locator(part).bounding_box()["height"] for part in (".pane", ".bar"))
        assert pane - bar > 0.6 * PHONE["height"]
    page.get_by_role("button", name="List").click()
    page.locator(".row").nth(3).click()
    shows(page, titles[3])
    assert set(statuses(shop).values()) == {"proposed"}


def test_on_the_map_labels_stay_in_their_boxes_and_arrows_stay_out(shop, serve, visit):
    names = [f"area{number}" for number in range(9)]
    shop.commit({f"{name}.py": "".join(f"import {other}\n" for other in names if other != name) for name in names})
    shop.propose(*({"kind": "domain", "slug": name, "title": "W" * 60, "paths": [f"{name}.py"]} for name in names))
    page = visit(serve(shop).url + "#/map")
    places = "boxes => boxes.map(box => [box.offsetLeft, box.offsetTop, box.offsetWidth, box.offsetHeight])"
    for chosen in (0, 4, 8):
        page.locator(".box").nth(chosen).click()
        expect(page.locator(".arrow")).to_have_count(16)
        boxes = page.locator(".box").evaluate_all(places)
        for corners in page.locator(".arrow").evaluate_all(
            "all => all.map(each => [...each.points].map(p => [p.x, p.y]))"
        ):
            for (start, end), (left, top, width, height) in itertools.product(itertools.pairwise(corners), boxes):
                (x1, x2), (y1, y2) = map(sorted, zip(start, end, strict=True))
                assert x2 <= left or x1 >= left + width or y2 <= top or y1 >= top + height
    overflows = "boxes => boxes.some(box => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)"
    assert not page.locator(".box").evaluate_all(overflows)


def test_a_merger_of_two_facts_is_shown_with_the_trigger_that_it_would_put_in_force(shop, serve, visit):
    words = "The gateway settles every debit within four seconds"
    shop.propose({"kind": "fact", "statement": words, "when": [{"runs": "make pay"}]})
    shop.propose({"kind": "fact", "statement": f"{words} now"})
    page = visit(serve(shop).url + "#/suggestions")
    expect(page.locator(".words pre")).to_contain_text("make pay")
    press(page, "a", "Accepted “The gateway")


def test_the_focus_is_never_lost(shop, serve, visit):
    shop.propose(
        *({"kind": "domain", "slug": name, "title": name, "paths": [f"shop/{name}.py"]} for name in ("cart", "pay"))
    )
    page = visit(serve(shop).url + "#/map/cart")
    page.locator(".panel .chip").press("Enter")
    expect(page.locator(".panel")).to_be_focused()
    for keys in ("g l", "/ Escape"):
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.locator(".pane")).to_be_focused()
    page.keyboard.press("w")
    page.get_by_text("Add a trigger").press("Enter")
    page.get_by_role("button", name="Remove").press("Enter")
    expect(page.get_by_text("Add a trigger")).to_be_focused()
    save = page.locator("dialog .primary")
    save.press("Enter")
    expect(page.locator("dialog .problem")).not_to_be_empty()
    expect(save).to_be_focused()
