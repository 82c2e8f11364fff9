"""A hurried reviewer, a slow server and another writer, all seeded. PYTEST_WALKS asks for more walks."""

import os
import random
import re
import time
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sidegraph.web import calls
from tests.support import SHOP
from tests.web.driving import CHARGE

STEPS = 70
WITNESS = Path(__file__).with_name("witness.js")
KEYS = [
    *(["a"] * 5 + ["u"] * 3 + ["j", "k", "s", "a a", "u u", "j a", "g r", "1", "2 a"]),
    *("d x Enter Escape", "e x Control+Enter Escape"),
]
VERBS = {"Accepted": "accept", "Dropped": "reject", "Wrote": "accept"}
HEADINGS = ("Cards", "Carts", "Totals", "Refunds")
INSTRUCTIONS = "".join(
    f"## {heading}\n\n" + "".join(f"- Always {verb} the {heading} first.\n" for verb in ("check", "log", "lock"))
    for heading in HEADINGS
)


def click(page, chance):
    """Click once or twice where a control is now, whatever is there when the click arrives."""
    middles = "all => all.map(each => each.getBoundingClientRect()).map(box => [box.x + 20, box.y + box.height / 2])"
    part = chance.choice([".bar .primary", ".bar .primary", "#toast button", "li:nth-last-child(-n+6) .row"])
    pick, clicks = chance.random(), chance.choice([1, 2])
    height = page.viewport_size["height"]
    if places := [(x, y) for x, y in page.locator(part).evaluate_all(middles) if 0 <= y < height]:
        page.mouse.click(*places[int(pick * len(places))], click_count=clicks)


def write(page, chance, step):
    """Fill in the form, if it opens, and perhaps leave it unsaved. A held record has a title that says so."""
    page.keyboard.press("w")
    if page.locator("dialog[open] .tick").count():
        hold = chance.random() < 0.5
        page.get_by_label("Title").fill(f"{'Held' if hold else 'Mine'} {step}")
        page.get_by_label("Choice").fill("x")
        page.get_by_label("Leave it as a draft").set_checked(hold)
    for key in chance.choice(["Control+Enter Escape a", "Control+Enter Control+Enter Escape g r", "Escape"]).split():
        page.keyboard.press(key)


def interfere(repo, page, chance, step):
    """Write as someone else would, mostly about the record that is on show."""
    shown = page.evaluate("idsOnShow()[0] ?? 'none'")
    chance.choice(
        [
            lambda: repo.add(f"Late {step}", agent=True),
            lambda: repo.write({"shop/pay.py": SHOP["shop/pay.py"].replace("never", f"{step} times")}),
            lambda: repo.run("ratify", "--drop", shown, code=None),
            lambda: repo.run("edit", shown, "--title", f"Theirs {step}", code=None),
        ]
    )()
    page.evaluate("dispatchEvent(new Event('focus'))")


def claimed(messages):
    """The verdicts that stand by the page's own account, counted by title or heading and by verb."""
    verdicts = Counter()
    for message in messages:
        told = re.fullmatch(r"(Undone: )?(Accepted|Dropped|Wrote) (?:(\d)(?:, dropped (\d))? of )?“(.*)”\.", message)
        if told and not (told[2] == "Wrote" and told[5].startswith("Held")):
            undone, verb, number, dropped, title = told.groups()
            counts = Counter(
                {(title, VERBS[verb]): int(number or 1), (title, "reject" if dropped else ""): int(dropped or 0)}
            )
            (verdicts.subtract if undone else verdicts.update)(counts)
    return verdicts


def stored(repo):
    """The verdicts of the page's user that stand in the store, counted in the same way."""
    ids = [record["id"] for record in repo.json("list", "--all")["records"]]
    return Counter(
        (record["origin"]["heading"] if record["origin"] else record["title"], event["verb"])
        for record in repo.json("show", *ids)["records"]
        for event in record["events"]
        if event["by"]["kind"] == "person" and event["verb"] in VERBS.values() and not event["undone"]
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("PYTEST_WALKS", "1"))))
def test_every_verdict_is_on_the_record_on_show_and_every_undo_on_the_one_that_it_names(
    shop, serve, visit, monkeypatch, seed
):
    chance, delays, call = random.Random(seed), random.Random(seed), calls.call

    def slowly(*given):
        answer = call(*given)
        time.sleep(delays.choice([0, 0, 0, 0.03, 0.15]))
        return answer

    monkeypatch.setattr(calls, "call", slowly)
    written = ({"kind": "adr", "title": f"Draft {each}", "choice": "x", "anchors": [CHARGE]} for each in range(8))
    shop.propose(*written, agent=True)
    shop.commit({"AGENTS.md": INSTRUCTIONS})
    shop.run("import", "AGENTS.md")
    page = visit(serve(shop).url)
    page.evaluate(f"() => {{ {WITNESS.read_text(encoding='utf-8')} }}")
    for step in range(STEPS):
        if chance.random() < 0.4:
            expect(page.locator("[aria-busy=true]")).to_have_count(0)
        if (roll := chance.random()) < 0.12:
            interfere(shop, page, chance, step)
        elif roll < 0.2:
            write(page, chance, step)
        elif roll < 0.5:
            click(page, chance)
        else:
            for key in chance.choice(KEYS).split():
                page.keyboard.press(key)
        time.sleep(chance.choice([0, 0, 0.05, 0.2]))
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    seen = page.evaluate("seen")
    verdicts = seen["verdicts"]
    assert len(verdicts) >= 3
    assert [
        each for each in verdicts if each["on"] != each["shown"] or (each["unasked"] and each["shownFor"] < 300)
    ] == []
    assert [each for each in seen["written"] if each["sent"] != each["shown"]] == []
    standing, told = stored(shop), claimed(seen["messages"])
    for title in seen["replacing"]:  # The edit of a record in force is itself a verdict.
        del standing[title, "accept"], told[title, "accept"]
    assert standing == told
    shown = {each["title"] for each in verdicts} | {each["shown"][0] for each in seen["written"]}
    assert {title for title, _ in standing} <= shown
    print(Counter(re.sub(r"\d|“.*", "", each)[:40] for each in seen["messages"]))
