"""Writing a record in the page, and reviewing triggers, wide anchors, split code and imported instructions."""

from playwright.sync_api import expect

from sidegraph.index import usage
from sidegraph.web import calls
from tests.support import SHOP
from tests.web.conftest import PERSON
from tests.web.driving import CHARGE, answer, press, shows, statuses
from tests.writes.test_included import including

PAY = "shop/pay.py"
DEBITS = {"writes": "$CARD.debit($$$)", "language": "python"}
INSTRUCTIONS = """\
# Guide

## Money

- Always keep amounts in whole cents.
- Never round a total before tax is added.
- Always log a refund with its receipt.
"""


def open_file(visit, server, path=PAY):
    page = visit(f"{server.url}#/files/{path.replace('/', '%2F')}")
    shows(page, path)
    return page


def fill_in(page, title):
    page.keyboard.press("w")
    page.keyboard.type(title)
    page.get_by_label("Choice").fill("Because.")


def only(repo):
    (record,) = repo.json("list")["records"]
    return record


def test_a_record_is_written_on_clicked_lines_and_appears_in_the_margin(shop, serve, visit):
    page = open_file(visit, serve(shop))
    page.locator(".line[data-n='5']").click()
    page.locator(".line[data-n='7']").click(modifiers=["Shift"])
    fill_in(page, "Retries are bounded")
    press(page, "Control+Enter", "Wrote")
    expect(page.locator(".margin a.card")).to_contain_text("Retries are bounded")
    (anchor,) = only(shop)["anchors"]
    assert (anchor["kind"], anchor["line"], anchor["end_line"], only(shop)["status"]) == ("lines", 5, 7, "accepted")
    press(page, "u", "Undone")
    assert statuses(shop) == {"Retries are bounded": "proposed"}


def test_lines_and_symbols_are_chosen_by_keys_alone(shop, serve, visit):
    page = open_file(visit, serve(shop))
    for key in ("v", "ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".bar .primary")).to_contain_text("lines 2-4")
    expect(page.get_by_label("Symbol")).to_be_visible()
    page.keyboard.press("o")
    page.keyboard.type("refund")
    page.keyboard.press("Escape")
    fill_in(page, "Refunds go to the card")
    press(page, "Control+Enter", "Wrote")
    assert [anchor["symbol"] for anchor in only(shop)["anchors"]] == ["refund"]


def test_a_trigger_shows_its_matches_and_replay_as_it_is_typed(shop, serve, visit):
    page = visit(serve(shop).url)
    shows(page, "No records yet")
    fill_in(page, "Do not debit directly")
    page.get_by_text("Add a trigger").click()
    page.get_by_label("Pattern").fill("$X")
    expect(page.locator(".trial")).to_contain_text("is refused")
    page.get_by_label("Pattern").fill(DEBITS["writes"])
    expect(page.locator(".trial")).to_contain_text("Today it matches 1 place")
    expect(page.locator(".trial")).to_contain_text("would have spoken on 1")
    assert statuses(shop) == {}
    press(page, "Control+Enter", "Wrote")
    shows(page, "Do not debit directly")
    assert only(shop)["when"] == [DEBITS]


def test_a_rule_is_judged_as_it_is_typed_and_a_closed_form_keeps_its_words(shop, serve, visit):
    page = visit(serve(shop).url)
    shows(page, "No records yet")
    fill_in(page, "The cart does not pay")
    page.get_by_label("Kind", exact=True).select_option("constraint")
    page.get_by_label("Rule").fill('{"type": "forbid", "from": ["shop/cart.py"], "to": ["shop/pay.py"]}')
    expect(page.locator(".trial")).to_contain_text("shop/cart.py:1")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    page.keyboard.press("w")
    press(page, "Control+Enter", "Wrote")
    assert only(shop)["rule"]["type"] == "forbid"


def test_a_closed_form_keeps_its_tick_and_its_half_typed_rule_while_other_lines_are_selected(shop, serve, visit):
    shop.add("An older draft", agent=True)
    page = open_file(visit, serve(shop))
    page.keyboard.press("w")
    page.get_by_label("Kind", exact=True).select_option("constraint")
    page.get_by_label("Rule").fill('{"type": ')
    page.get_by_label("Title").fill("Mine")
    page.get_by_label("Choice").fill("Because.")
    page.get_by_label("Leave it as a draft").check()
    page.keyboard.press("Escape")
    page.locator(".line[data-n='5']").click()
    page.keyboard.press("w")
    expect(page.get_by_label("Anchors")).to_have_value(f"{PAY}:5-5")
    expect(page.get_by_label("Rule")).to_have_value('{"type": ')
    page.get_by_label("Rule").fill("")
    page.keyboard.press("Escape")
    page.keyboard.type("gew")
    press(page, "Control+Enter", "Wrote")
    shows(page, "Mine")
    assert statuses(shop) == {"An older draft": "proposed", "Mine": "proposed"}
    page.keyboard.press("w")
    expect(page.get_by_label("Title")).to_have_value("")


def test_lines_of_a_file_that_changed_after_it_was_shown_must_be_selected_again(shop, serve, visit):
    page = open_file(visit, serve(shop))
    page.locator(".line").filter(has_text="card.debit").click()
    fill_in(page, "Debit once")
    shop.write({PAY: "import os\n" + SHOP[PAY]})
    page.keyboard.press("Control+Enter")
    expect(page.locator(".problem")).to_contain_text("This file changed")
    page.keyboard.press("Escape")
    page.locator(".pane[aria-busy=false] .line[data-n='7']").filter(has_text="card.debit").click()
    press(page, "w Control+Enter", "Wrote “Debit once”")
    assert only(shop)["anchors"][0]["line"] == 7


def test_a_closed_edit_is_kept_until_the_person_starts_over(shop, serve, visit):
    shop.add("Old", agent=True)
    page = visit(serve(shop).url)
    shows(page, "Old")
    for key in ("e", "End", "!", "Escape", "e"):
        page.keyboard.press(key)
    expect(page.get_by_label("Title")).to_have_value("Old!")
    page.get_by_role("button", name="Start over").click()
    expect(page.get_by_label("Title")).to_have_value("Old")


def test_an_edit_leaves_untouched_triggers_as_they_are(shop, serve, visit):
    when = [{"writes": {"pattern": "print($$$)"}, "language": "python"}, {"runs": "pytest", "unless": ["uv"]}]
    shop.add("Old", agent=True, when=when)
    page = visit(serve(shop).url)
    shows(page, "Old")
    page.keyboard.press("e")
    page.get_by_label("Unless").fill("uv\ntox")
    press(page, "Control+Enter", "Reworded")
    assert only(shop)["when"] == [when[0], {"runs": "pytest", "unless": ["uv", "tox"]}]


def test_a_record_shows_what_its_trigger_and_its_glob_match(shop, serve, visit):
    record = shop.add("Careful", "shop/*.py", "!shop/cart.py", when=[DEBITS])
    with shop.index() as index:
        usage.denied(index, "one", {"a": record})
        usage.denied(index, "two", {"b": record})
        usage.overridden(index, "two", ["b"])
    page = visit(serve(shop).url)
    expect(page.locator(".words")).to_contain_text("1 heeded, 1 overridden")
    expect(page.locator(".words .findings").first).to_contain_text("card.debit(amount")
    expect(page.locator("figure").filter(has_text="shop/*.py")).to_contain_text(PAY)
    expect(page.locator("figure").filter(has_text="!shop/cart.py")).to_contain_text("exception")


def test_split_code_is_narrowed_to_one_heir(shop, serve, visit):
    first = "".join(f"    stock{n} = order.reserve({n}, 'shelf{n}')\n" for n in range(8))
    second = "".join(f"    order.mailer.send{n}(subject='note{n}', urgent=True)\n" for n in range(8))
    shop.commit({"shop/ship.py": f"def ship(order):\n{first}{second}"})
    shop.add("Shipping", "shop/ship.py::ship")
    shop.commit({"shop/ship.py": f"def reserve(order):\n{first}\n\ndef notify(order):\n{second}"})
    page = visit(serve(shop).url + "#/attention")
    shows(page, "Shipping")
    expect(page.get_by_text("Keep only this part")).to_have_count(2)
    page.locator("figure").filter(has_text="::notify").get_by_role("button").click()
    expect(page.locator("#toast")).to_contain_text("Kept")
    assert [(anchor["symbol"], anchor["state"]) for anchor in only(shop)["anchors"]] == [("notify", "current")]


def test_a_section_of_instructions_gets_one_verdict_and_one_undo(shop, serve, visit):
    shop.commit({"AGENTS.md": INSTRUCTIONS})
    shop.run("import", "AGENTS.md")
    page = visit(serve(shop).url)
    expect(page.locator(".pane[aria-busy=false] .instructions > li")).to_have_count(3)
    press(page, "2 a", "Accepted 2, dropped 1")
    assert [title for title, status in statuses(shop).items() if status != "accepted"] == [
        "Never round a total before tax is added"
    ]
    press(page, "u", "Undone")
    assert set(statuses(shop).values()) == {"proposed"}
    expect(page.locator(".pane[aria-busy=false] .instructions > li")).to_have_count(3)
    shop.run("anchor", shop.json("list")["records"][0]["id"], "--add", CHARGE)
    press(page, "a", "changed after it was shown")
    assert set(statuses(shop).values()) == {"proposed"}
    expect(page.locator(".bar .primary")).to_contain_text("Accept 2, drop 1")


def test_an_instruction_that_is_opened_alone_stays_on_show_through_an_edit(shop, serve, visit):
    shop.add("Another draft", agent=True)
    shop.commit({"AGENTS.md": INSTRUCTIONS})
    shop.run("import", "AGENTS.md")
    page = visit(serve(shop).url)
    page.locator(".row").last.click()
    page.get_by_text("Open alone").first.click()
    shows(page, "Always keep amounts in whole cents")
    press(page, "e End ! Control+Enter", "Reworded")
    press(page, "a", "Accepted “Always keep amounts in whole cents!”")
    expect(page.locator(".instructions > li")).to_have_count(2)


def test_the_review_is_narrowed_to_the_drafts_of_a_branch(shop, serve, visit):
    shop.add("On the trunk", agent=True)
    shop.commit()
    shop.git("switch", "-c", "topic")
    shop.add("On the branch", agent=True)
    page = visit(serve(shop).url)
    shows(page, "On the trunk")
    page.keyboard.press("b")
    page.keyboard.type("main\n")
    shows(page, "On the branch")
    press(page, "Escape a", "Accepted")
    shows(page, "No draft was added since main")
    assert statuses(shop) == {"On the trunk": "proposed", "On the branch": "accepted"}


def test_an_included_record_is_labelled_and_can_only_be_retired(shop, tmp_path, serve, visit):
    shop.add("Shared", "**/cart.py")
    shop.commit()
    host = including(shop, tmp_path / "host", "subtree")
    page = visit(serve(host).url)
    shows(page, "Shared")
    expect(page.locator(".row")).to_contain_text("included")
    expect(page.locator(".bar button")).to_have_count(1)
    answer(page, "r", "Not here", "Retired")
    assert statuses(host) == {"Shared": "retired"}


def test_code_is_coloured_and_keeps_its_text(shop, serve, visit):
    text = 'def greet():\r\n\treturn "😀 <b>" + str(1)  # done\r\n'
    shop.commit({"hello.py": text})
    page = open_file(visit, serve(shop), "hello.py")
    expect(page.locator(".syntax-comment")).to_have_text("# done")
    expect(page.locator(".syntax-number")).to_have_text("1")
    assert page.locator(".line").all_text_contents() == text.splitlines()


def test_a_match_of_a_pattern_rule_is_marked_in_the_margin(shop, serve, visit):
    shop.add("No debits", kind="constraint", rule={"type": "pattern", **DEBITS})
    page = open_file(visit, serve(shop))
    expect(page.locator(".line.breaking")).to_contain_text("card.debit")
    expect(page.locator(".margin .breach")).to_contain_text("No debits")


def test_the_margin_has_the_history_of_the_file_and_a_key_gives_that_of_some_lines(shop, serve, visit):
    shop.commit({PAY: SHOP[PAY].replace('"refund"', '"return"')}, "Fix the reason\n\nThe bank refuses it otherwise.")
    page = open_file(visit, serve(shop))
    expect(page.locator(".margin")).to_contain_text("Fix the reason")
    page.locator(".line").filter(has_text="card.debit").click()
    page.keyboard.press("h")
    expect(page.locator("dialog .commit")).to_have_count(1)
    expect(page.locator("dialog")).not_to_contain_text("Fix the reason")


def test_every_type_of_rule_can_be_tried(shop):
    def tried(**rule):
        return calls.call(str(shop.path), PERSON, "trial", {"draft": {"rule": rule}})

    assert "refund" in tried(type="exists", target=f"{PAY}::refund")["sentence"]
    assert tried(type="together", changed=[PAY], needs=["README.md"])["replay"]["commits"] == 1
    assert tried(type="pattern", **DEBITS)["today"]["verdict"] == "violated"


def test_many_findings_are_sent_only_when_asked_for(shop, serve, visit):
    shop.commit({PAY: SHOP[PAY] + "".join(f"print({number})\n" for number in range(130))})
    shop.add("No prints", kind="constraint", rule={"type": "pattern", "writes": "print($$$)", "language": "python"})
    (rule,) = calls.call(str(shop.path), PERSON, "rules", {})["rules"]
    assert (len(rule["findings"]["rows"]), rule["findings"]["total"]) == (100, 130)
    page = visit(serve(shop).url + "#/rules")
    page.get_by_text("Show more (110 left)").click()
    expect(page.locator(".findings li")).to_have_count(130)
