"""Importing AGENTS.md and its like."""

import json

import pytest

from tests.cli.test_terminal import in_terminal, needs_terminal
from tests.hosts.conversation import Conversation, denial, titles

AGENTS = """\
# Shop

This file provides guidance to agents.

## Layout

- `shop/pay.py`: payments
- `shop/cart.py`: the cart

## Commands

- Test: `pytest -q`

## Rules

- Never run `make clean-data`, because it also deletes
  the uploads.
- Do not call `datetime.utcnow()`. It gives a naive time.
- Keep `Cart.total` in cents.

## Commits

Write the subject in the imperative.

This keeps the log readable.
"""


def imported(repo, files, *paths):
    repo.write(files)
    return repo.json("import", *paths)["records"]


def places(record):
    return [anchor["symbol"] or anchor["path"] for anchor in record["anchors"]]


@pytest.mark.parametrize("saved", [AGENTS, "\ufeff" + AGENTS.replace("\n", "\r\n")])
def test_each_instruction_is_one_draft_in_its_own_words(shop, saved):
    shop.write({"AGENTS.md": saved})
    answer = shop.json("import", "AGENTS.md")
    assert [(each["origin"]["line"], each["origin"]["heading"], each["choice"]) for each in answer["records"]] == [
        (16, "Shop > Rules", "Never run `make clean-data`, because it also deletes\nthe uploads."),
        (18, "Shop > Rules", "Do not call `datetime.utcnow()`. It gives a naive time."),
        (19, "Shop > Rules", "Keep `Cart.total` in cents."),
        (23, "Shop > Commits", "Write the subject in the imperative.\n\nThis keeps the log readable."),
    ]
    assert {each["status"] for each in answer["records"]} == {"proposed"}
    assert places(answer["records"][2]) == ["Cart.total"]
    left_out = "Left out of AGENTS.md, by line: map of the repository at 7-8; command lists at 12; descriptions at 3."
    assert left_out in answer["notes"]


@pytest.mark.parametrize(
    ("path", "front", "scope"),
    [
        ("shop/CLAUDE.md", "", ["shop"]),
        ("GEMINI.md", "", []),
        (".cursorrules", "", []),
        (".clinerules", "", []),
        (".clinerules/money.md", "paths: ['shop/**']", ["shop/**"]),
        (".github/copilot-instructions.md", "", []),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py,**/*.{ts,js}"', ["**/*.py", "**/*.{ts,js}"]),
        (".cursor/rules/a.mdc", "description: Money\nglobs: *.py\nalwaysApply: false", ["**/*.py"]),
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", []),
        ("shop/.cursor/rules/a.mdc", "globs: *.py", ["shop/**/*.py"]),
        (".claude/rules/a/b.md", 'paths:\n  - **/*.py\n  - "!shop/pay.py"', ["**/*.py", "!shop/pay.py"]),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: **/*", []),
    ],
)
def test_every_kind_of_file_is_found_with_its_scope(shop, path, front, scope):
    [record] = imported(shop, {path: f"---\n{front}\n---\nKeep money in cents.\n" if front else "Keep money in cents."})
    assert (record["choice"], places(record), record["repo_wide"]) == ("Keep money in cents.", scope, False)


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("## Never\n\n- Log a card\n- Round twice\n", ["Never:\nLog a card", "Never:\nRound twice"]),
        ("Keep it short\nUse tabs\n", ["Keep it short", "Use tabs"]),
        ("- Use cents.\n- Exception: tax.\n", ["Use cents.\n- Exception: tax."]),
        ("Use types:\n- `feat`: new\n- `fix`: bug\n", ["Use types:\n- `feat`: new\n- `fix`: bug"]),
        ("- **Money**\n  - Use cents\n  - Round once\n", ["Money:\nUse cents", "Money:\nRound once"]),
        ("<rules>\n<!-- Never this -->\n- Use cents\n</rules>\n\n```\nNever that\n```\n", ["Use cents"]),
        ("| Area | Rule |\n|-|-|\n| Tax | Never round |\n| Cart | Items |\n", ["Area: Tax; Rule: Never round"]),
        ("## Options for the shop\n\n- `retries` (default: `3`): How often a charge is tried in all\n", []),
        ("## Benefits of the queue\n\n- Loses fewer orders\n- Keep it short\n", ["Keep it short"]),
        ("## Style of the code\n\n- Tabs for indents\n", ["Tabs for indents"]),
        ("Beträge stehen immer in Cent.\n", ["Beträge stehen immer in Cent."]),
    ],
)
def test_an_instruction_keeps_the_words_that_it_depends_on(shop, text, choices):
    shop.write({"AGENTS.md": text})
    assert [each["choice"] for each in shop.json("import", code=None)["records"]] == choices


def test_includes_and_links_are_read_once_and_only_from_the_repository(shop):
    (shop.path.parent / "mine.md").write_text("Never share this.\n")
    (shop.path / "GEMINI.md").symlink_to("AGENTS.md")
    files = {
        ".gitignore": "local.md\n",
        "local.md": "Never share that.\n",
        "AGENTS.md": "Keep money in cents.\n",
        "shop/CLAUDE.md": "@../docs/style.md\n@../../mine.md\n@../local.md\n",
        "docs/style.md": "Prefer small functions.\n\n@../shop/CLAUDE.md\n",
    }
    found = [(each["origin"]["path"], places(each)) for each in imported(shop, files)]
    assert found == [("AGENTS.md", []), ("docs/style.md", ["shop"])]


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("ONLY use uv, NEVER pip", [{"runs": "pip"}]),
        ("Use `uv run pytest`, not `pytest`.", [{"runs": "pytest", "unless": ["uv"]}]),
        ("Never run `cargo update` without `--precise`.", [{"runs": "cargo update", "unless": ["--precise"]}]),
        ("Never use `--no-verify`.", [{"runs": "git * --no-verify"}]),
        ("Avoid `.unwrap()`.", [{"writes": "$X.unwrap($$$)", "language": "rust"}]),
        ("No `console.log`; use the logger.", [{"writes": "console.log", "language": "javascript"}]),
        ("Run `make docs` after changing `shop/pay.py`.", [{"changes": ["shop/pay.py"], "then": "make docs"}]),
        ("Never run `make deploy` on a Friday.", []),
        ("When the tests fail, do not run `make clean`.", []),
        ("Do not call `print()`. It is fine in scripts.", []),
        ("Do not forget to run `make lint`.", []),
        ("The hook should never call `exit()`.", []),
        ("Never use `setup.py`.", []),
        ("Use `uv run` instead of `python`.", [{"runs": "python", "unless": ["uv"]}]),
        ("Use `uv` instead of `python` or `pip`.", [{"runs": "python", "unless": ["uv"]}, {"runs": "pip"}]),
        ("Never run `pytest` directly.\n- Test: `uv run pytest`", [{"runs": "pytest", "unless": ["uv"]}]),
        ("Never run `pytest`.\n- Lint: `uv run ruff`", [{"runs": "pytest"}]),
        ("Do NOT run `afl-tmin` unless asked.", [{"runs": "afl-tmin"}]),
        ("Never run `git push` (to main).", []),
        ("Never run `make all`. This only applies in CI.", []),
        ("Avoid `print()`; only the CLI may use it.", []),
        ("❌ Use `npm` instead of `pnpm`", []),
        ("If you change `shop/pay.py`, you can run `make docs`.", []),
        ("There is no need to run `make docs` after changing `shop/pay.py`.", []),
    ],
)
def test_only_plain_words_give_a_trigger(shop, text, when):
    assert [each["when"] for each in imported(shop, {"AGENTS.md": f"- {text}\n"})] == [when]


@pytest.mark.parametrize(
    ("heading", "text", "when"),
    [
        ("On Windows", "Never run `make all`.", []),
        ("In this repository", "Never run `make all`.", [{"runs": "make all"}]),
        ("Common mistakes", "Run `pytest` instead of `make test`", []),
        ("Never", "Use `npm` instead of `pnpm`", []),
        ("Never", "Run `make wipe`", [{"runs": "make wipe"}]),
    ],
)
def test_a_heading_can_limit_a_ban_or_turn_it_around(shop, heading, text, when):
    assert [each["when"] for each in imported(shop, {"AGENTS.md": f"## {heading}\n\n- {text}\n"})] == [when]


def test_only_what_is_not_to_be_edited_is_protected(shop):
    protects = {
        "Do not edit `shop/pay.py` without updating `shop/cart.py`.": ["shop/pay.py"],
        "Never modify generated files under `shop/`.": ["shop"],
        "Agents must not edit `shop/pay.py` or `shop/cart.py`.": ["shop/pay.py", "shop/cart.py"],
        "Do not edit files outside `shop/`.": None,
        "Never edit anything except `shop/pay.py`.": None,
        "Don't edit the output, change `shop/pay.py`.": None,
        "Never modify tests to make `shop/pay.py` pass.": None,
        "`make gen` must not modify `shop/pay.py`.": None,
    }
    records = imported(shop, {"AGENTS.md": "".join(f"- {text}\n" for text in protects)})
    assert {each["choice"]: each["origin"].get("protects") for each in records} == protects


def test_a_link_to_private_words_is_skipped_and_init_goes_on(shop):
    (shop.path.parent / "home.md").write_text("Never share this.\n")
    (shop.path / "GEMINI.md").symlink_to("../home.md")
    (shop.path / "CLAUDE.md").symlink_to("mine.md")
    shop.commit({".gitignore": "mine.md\n", "mine.md": "Never share that.\n", "AGENTS.md": "Keep money in cents.\n"})
    said = shop.run("init", "--yes", "--no-hooks").output
    assert "Skipped GEMINI.md" in said and "Skipped CLAUDE.md: it links to a file that git ignores" in said
    assert [each["choice"] for each in shop.json("list")["records"]] == ["Keep money in cents."]


def test_one_sentence_is_said_once_and_its_neighbour_is_no_duplicate(shop):
    text = "- Use `bun {0}` instead of `npm {0}` or `yarn {0}` or `pnpm {0}`.\n"
    imported(shop, {"AGENTS.md": text.format("install") + text.format("run")})
    shop.run("ratify", "--all")
    assert denial(Conversation(shop).tool("Bash", command="npm install")).count("`bun install`") == 1
    assert "nearly the same" not in shop.run("suggest").output


def test_a_folder_keeps_its_bans_on_code_and_its_choice_of_tool_to_itself(shop):
    text = "- Use pnpm, not npm.\n- Never call `eval()`.\n- Never run `make wipe`.\n- No bare `except`.\n"
    assert [each["when"] for each in imported(shop, {"shop/AGENTS.md": text})] == [
        [],
        [{"writes": "eval($$$)", "language": "python", "in": ["shop"]}],
        [{"runs": "make wipe"}],
        [{"writes": "except:", "language": "text", "in": ["shop/**/*.py"]}],
    ]


def test_an_accepted_instruction_stops_the_mistake_and_is_otherwise_silent(shop):
    shop.commit({"AGENTS.md": AGENTS})
    assert "`sidegraph import` brings them in" in shop.run("init", "--no-hooks").output
    assert "when an agent runs `make clean-data`" in shop.run("init", "--yes", "--no-hooks").output
    shop.run("ratify", "--all")
    chat = Conversation(shop)
    assert titles(chat.start()) == titles(chat.read("shop/pay.py")) == []
    assert "deletes the uploads" in denial(chat.tool("Bash", command="make clean-data"))
    assert "naive time" in denial(chat.edit("shop/pay.py", "RETRIES = 3", "NOW = datetime.utcnow()"))


def test_a_scope_holds_no_edit_back_but_a_protected_folder_does(shop):
    shop.commit({"shop/gen/api.py": "VERSION = 1\n"})
    records = imported(shop, {"shop/AGENTS.md": "- Keep money in cents.\n- Never edit `gen/` by hand.\n"})
    shop.run("edit", records[0]["id"], "--when-runs", "make floats")
    shop.run("ratify", "--all")
    assert not denial(Conversation(shop).edit("shop/pay.py", "RETRIES = 3"))
    chat = Conversation(shop, "two")
    assert titles(denial(chat.edit("shop/gen/api.py", "VERSION"))) == ["Never edit `gen/` by hand"]
    shop.commit()
    shop.commit({"shop/gen/api.py": None, "shop/made/api.py": "VERSION = 1\n"})
    shop.run("sync")
    assert denial(Conversation(shop, "three").edit("shop/made/api.py", "VERSION"))


def test_no_policy_accepts_an_instruction_and_no_secret_is_stored(shop):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    shop.run("init", "--no-hooks", "--ratify-policy", "auto-all")
    [record] = imported(shop, {"AGENTS.md": f"# Use {token}\n\n- Never run `gh auth login {token}`.\n"})
    assert (record["status"], record["when"]) == ("proposed", [])
    assert token not in "".join(file.read_text() for file in shop.path.glob(".sidegraph/records/**/*.json"))


def test_a_second_import_writes_nothing_after_a_move_a_drop_or_an_export(shop):
    first = imported(shop, {"AGENTS.md": AGENTS})
    shop.run("ratify", "--drop", first[0]["id"])
    shop.run("ratify", "--all")
    shop.add("Never log a card number", kind="constraint")
    shop.run("export", "agents-md")
    assert shop.read("AGENTS.md").count("in cents") == 1
    shop.commit({"CLAUDE.md": "\n\n" + shop.read("AGENTS.md").replace("deletes\n ", "deletes"), "AGENTS.md": None})
    assert shop.json("import")["records"] == []
    assert shop.git("status", "--porcelain") == ""


def test_an_edited_instruction_proposes_a_successor_that_keeps_an_added_trigger(shop):
    [first] = imported(shop, {"AGENTS.md": "- Keep all money in cents.\n"})
    shop.run("edit", first["id"], "--when-runs", "make floats")
    [accepted] = shop.json("ratify", "--all")["records"]
    assert shop.json("import")["records"] == []
    imported(shop, {"AGENTS.md": "- Keep all money in whole cents.\n"})
    other, last = imported(shop, {"AGENTS.md": "- Prefer small functions.\n- Keep all money in whole pence.\n"})
    assert (other["supersedes"], last["when"]) == ([], [{"runs": "make floats"}])
    assert shop.show(accepted["id"])["status"] == "accepted"
    assert len(shop.json("ratify", "--all")["records"]) == 2
    assert shop.show(accepted["id"])["superseded_by"] == [last["id"]]


def test_a_dry_run_writes_nothing_and_an_unreadable_file_is_named(shop):
    shop.commit({"AGENTS.md": AGENTS, "CLAUDE.md": "Never.".encode("utf-16")})
    said = shop.run("import", "--dry-run", code=1).output
    assert "Would import 4 records" in said and "Skipped CLAUDE.md: it is not UTF-8" in said
    assert shop.git("status", "--porcelain") == ""


@needs_terminal
def test_instructions_are_reviewed_by_section_with_their_replay(shop):
    shop.commit({"shop/clock.py": "now = datetime.utcnow()\n"})
    records = imported(shop, {"AGENTS.md": AGENTS})
    screen = in_terminal(shop, "ratify", typed="p\n9\n3\ns\n")
    assert "Section 1 of 2: AGENTS.md, Shop > Rules" in screen and "would have spoken on 1" in screen
    assert [shop.show(each["id"])["status"] for each in records] == ["accepted", "accepted", "rejected", "proposed"]


def test_an_agent_adds_a_trigger_and_the_draft_stays_an_instruction(shop):
    [first] = imported(shop, {"AGENTS.md": "- Update one dependency at a time.\n"})
    when = [{"runs": "cargo update", "unless": ["--precise"]}]
    [edited] = shop.json("edit", first["id"], "--from", "-", stdin=json.dumps({"when": when}), agent=True)["records"]
    assert (edited["status"], edited["when"], edited["origin"]["line"]) == ("proposed", when, 1)
    assert "one object" in shop.run("edit", edited["id"], "--from", "-", stdin="[{}, {}]", code=2).output


def reminders(repo):
    findings = repo.json("doctor")["findings"]
    return [each["message"] for each in findings if each["code"].startswith(("instruction", "document"))]


def test_doctor_says_where_mentioned_code_went_without_any_import(shop):
    text = (
        "- `shop/cart.py`: the cart\n- Always call `refund()` last.\n- Keep `Cart.checkout` short.\n"
        "- Never use `shop/unborn.py`, `os.system` or `charge()`.\n"
    )
    shop.commit({"AGENTS.md": text})
    assert reminders(shop) == []
    cart, pay = shop.read("shop/cart.py"), shop.read("shop/pay.py")
    shop.commit({"shop/cart.py": None, "shop/basket.py": cart, "shop/pay.py": pay.replace("def refund", "def repay")})
    shop.commit({"shop/basket.py": cart.partition("    def checkout")[0]})
    assert reminders(shop) == [
        "AGENTS.md:1 mentions shop/cart.py, which is now shop/basket.py.",
        "AGENTS.md:2 mentions refund(), which is now shop/pay.py::repay.",
        "AGENTS.md:3 mentions Cart.checkout, which is gone.",
    ]


def test_doctor_reports_what_changed_since_the_import(shop):
    _, second = imported(shop, {"AGENTS.md": "- Keep all money in cents.\n- Prefer small functions.\n"})
    assert reminders(shop) == []
    shop.write({"AGENTS.md": "- Keep all money in pence.\n"})
    assert reminders(shop) == [
        "AGENTS.md has 1 instruction that changed or came since its import.",
        f"AGENTS.md no longer says 'Prefer small functions' ({second['id'][:8]}).",
    ]


def test_an_instruction_is_anchored_on_every_file_that_it_names(shop):
    files = {f"shop/made{n}.py": "" for n in range(14)}
    shop.commit({**files, "AGENTS.md": f"- Never edit {', '.join(f'`{path}`' for path in files)}.\n"})
    assert {anchor["path"] for anchor in shop.json("import")["records"][0]["anchors"]} == set(files)
