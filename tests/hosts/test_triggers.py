"""Records that speak on what an agent writes, runs, sees or has changed."""

import json
import re
import subprocess
import sys
import time

import pytest

from tests.hosts.conversation import Conversation, denial, titles
from tests.support import ON_WINDOWS

UTCNOW = {"writes": "datetime.utcnow()", "language": "python"}
CLEAN = {"runs": "make clean-data"}
GENERATE = {"changes": ["**/*.proto", "shop/pay.py::refund"], "then": "make generate"}
BAD = "from datetime import datetime\nnow = datetime.utcnow()\n"


@pytest.fixture
def chat(shop):
    return Conversation(shop)


def bash(chat, line):
    return chat.tool("Bash", command=line)


def write(chat, path, content=BAD):
    return chat.tool("Write", file_path=str(chat.repo.path / path), content=content)


def run(chat, line, really=True):
    """Go through a whole call, and give what is said after it."""
    if ON_WINDOWS and re.search(r"\b(?:sed|sh) ", line):
        pytest.skip("The line is really run, and `cmd` has no sed or sh.")
    call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": chat.payload("").hex()[-40:]}
    assert not denial(chat.send("PreToolUse", **call))
    done = subprocess.run(line if really else ":", shell=True, cwd=chat.repo.path, capture_output=True, text=True)
    return chat.send("PostToolUse", **call, tool_response={"stdout": done.stdout}).get("additionalContext", "")


def stop(chat):
    return chat.send("Stop").get("reason", "")


def test_a_banned_command_is_denied_once_with_the_reason_and_the_match(shop, chat):
    shop.add("It wipes the fixtures", when=[CLEAN])
    assert bash(chat, "make clean") == {}
    held = denial(bash(chat, "ls && make clean-data"))
    assert "Mind this: It wipes the fixtures" in held and "Match: make clean-data" in held
    assert bash(chat, "ls && make clean-data") == bash(chat, "make -s clean-data") == {}
    assert denial(bash(Conversation(shop, "two"), "make clean-data"))
    chat.start("compact")
    assert denial(bash(chat, "make clean-data"))


def test_a_command_is_judged_by_the_work_tree_that_it_runs_in(shop, repo):
    shop.add("Wipes", when=[CLEAN])
    assert bash(Conversation(shop), f"cd '{repo.path}' && make clean-data") == {}
    assert bash(Conversation(shop), "cd 'a\0b'; ls") == {}
    assert denial(bash(Conversation(shop, cwd=str(shop.path.parent)), "cd shop && make clean-data"))


@pytest.mark.parametrize("fields", [{"kind": "adr"}, {"agent": True}])
def test_other_kinds_and_drafts_only_add_context(shop, chat, fields):
    shop.add("Wipes", when=[CLEAN], **fields)
    assert titles(chat.shell("make clean-data")) == ["Wipes"]
    assert bash(chat, "make clean-data") == {}


def test_a_trigger_follows_its_record_from_draft_to_retirement(shop, chat):
    assert bash(chat, "make clean-data") == {}
    record = shop.add("Wipes", when=[CLEAN], agent=True)
    assert chat.shell("make clean-data")
    shop.run("ratify", "--all")
    assert denial(bash(chat, "make clean-data"))
    shop.run("retire", record, "--reason", "It is harmless now")
    assert bash(Conversation(shop, "two"), "make clean-data") == {}


def test_a_session_note_speaks_in_its_own_conversation_alone(shop, chat):
    note = {"kind": "gotcha", "title": "Wipes", "choice": "No.", "scope": "session", "when": [CLEAN]}
    shop.propose(note, agent=True, env={"CLAUDE_CODE_SESSION_ID": "one"})
    assert bash(Conversation(shop, "two"), "make clean-data") == {}
    assert titles(chat.shell("make clean-data")) == ["Wipes"]


def test_a_trigger_is_kept_through_promotion_and_rewording_and_ends_with_its_record(shop):
    def held(line, **fields):
        return titles(denial(bash(Conversation(shop, str(next(turns)), **fields), line)))

    turns = iter(range(9))
    note = shop.add("Wipes", when=[CLEAN], scope="personal")
    assert held("make clean-data") == ["Wipes"]
    shop.run("promote", note)
    shop.run("ratify", "--all")
    shop.run("retire", note, "--reason", "It is the project's now")
    [record] = shop.json("list")["records"]
    shop.run("edit", record["id"], "--title", "Wipes all")
    assert held("make clean-data", agent_id="helper") == ["Wipes all"]
    [record] = shop.json("list")["records"]
    shop.add("Resets", when=[{"runs": "make reset"}], supersedes=[record["id"]])
    assert (held("make clean-data"), held("make reset")) == ([], ["Resets"])


def test_new_code_is_denied_once_in_each_file(shop, chat):
    shop.add("Naive times", when=[UTCNOW])
    assert "shop/a.py:2: datetime.utcnow()" in denial(write(chat, "shop/a.py"))
    assert write(chat, "shop/a.py") == {}
    assert "shop/pay.py:1" in denial(chat.edit("shop/pay.py", "RETRIES = 3", "START = datetime.utcnow()"))


def test_old_matches_comments_and_ignored_files_do_not_fire(shop, chat):
    shop.commit({"shop/old.py": b"\xef\xbb\xbf" + BAD.replace("\n", "\r\n").encode(), ".gitignore": "build/\n"})
    shop.add("Naive times", when=[UTCNOW])
    assert chat.edit("shop/old.py", "datetime\nnow =", "datetime\n\nthen =") == {}
    assert write(chat, "shop/a.py", "# datetime.utcnow()\n") == write(chat, "build/a.py") == {}
    assert run(chat, "mv shop/old.py shop/older.py") == ""
    assert "Naive times" not in stop(chat)


@pytest.mark.parametrize(
    ("tool", "command", "place"),
    [
        ("Bash", f"cat > shop/a.py <<'EOF'\n{BAD}EOF", "shop/a.py:2"),
        ("Bash", f"cd shop; tee -a pay.py <<EOF\n{BAD}EOF", "shop/pay.py:15"),
        ("Bash", "echo 'x = datetime.utcnow()' >> shop/pay.py", "shop/pay.py:14"),
        (
            "Bash",
            "git apply <<EOF\n--- a/shop/pay.py\n+++ b/shop/pay.py\n"
            "@@ -1 +1,2 @@ x\n RETRIES = 3\n+datetime.utcnow()\nEOF",
            "shop/pay.py:2",
        ),
        ("apply_patch", "*** Add File: shop/a.py\n+import x\n+datetime.utcnow()\n*** End Patch", "shop/a.py:2"),
        (
            "apply_patch",
            "*** Update File: shop/pay.py\n*** Move to: shop/b.py\n@@ def charge(card, amount):\n"
            "-        if receipt.settled:\n+        if datetime.utcnow():\n*** Add File: c.py\n+c\n*** End Patch",
            "shop/b.py:7",
        ),
    ],
)
def test_patches_and_here_documents_are_judged_ahead(shop, chat, tool, command, place):
    shop.add("Naive times", when=[UTCNOW])
    assert f"Match: {place}: " in denial(chat.tool(tool, command=command))


@pytest.mark.parametrize("line", ["sed -i {} shop/pay.py", "find shop -name 'pay.py' | xargs sed -i {}"])
def test_an_edit_that_cannot_be_seen_ahead_is_reported_after_the_call(shop, chat, line):
    shop.add("Naive times", kind="constraint", rule={"type": "pattern", **UTCNOW})
    assert "Match: shop/pay.py:1: " in run(chat, line.format("'s/= 3/= datetime.utcnow()/'"))
    assert stop(chat) == ""


def test_a_match_that_a_person_left_uncommitted_is_not_held_against_the_agent(shop, chat):
    shop.write({"shop/a.py": BAD})
    shop.add("Naive times", when=[UTCNOW])
    assert run(chat, "sed -i 's/^now/then/' shop/a.py") == stop(chat) == ""


def test_what_a_script_wrote_is_reported_before_the_agent_stops(shop, chat):
    shop.commit({"generate.sh": "echo 'datetime.utcnow()' > shop/made.py"})
    shop.add("Naive times", when=[UTCNOW])
    run(chat, "sh generate.sh")
    assert "Match: shop/made.py:1" in stop(chat)
    assert stop(chat) == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("            timeout=5,\n", ""),
        ("return 0", "return fetch(url)"),
        ("from other import load", "from requests import get as load"),
    ],
)
def test_a_match_is_found_when_the_changed_lines_have_none_of_its_words(shop, chat, old, new):
    imports = "import requests\nfrom requests import (\n    get as fetch,\n)\nfrom other import load\n\n\n"
    one = (
        "class A:\n    def one(self):\n        requests.get(\n            url,\n\n            timeout=5,\n        )\n\n"
    )
    shop.commit({"shop/a.py": imports + one + "    def two(self):\n        return 0\n\n\nload(url)\n"})
    shop.add("Time out", when=[{"writes": "requests.get($URL)", "language": "python"}])
    assert denial(chat.edit("shop/a.py", old, new))


def test_a_match_is_found_however_far_its_words_are_from_the_edit(shop, chat):
    shop.commit({"shop/a.py": 'db.execute("""\n\nSELECT 1\n\nFROM a\n""", timeout=5)\n'})
    shop.add("Time out", when=[{"writes": "db.execute($SQL)", "language": "python"}])
    assert denial(chat.edit("shop/a.py", ", timeout=5", ""))


def test_one_retry_passes_both_a_trigger_and_the_guard(shop, chat):
    shop.add("Naive times", when=[UTCNOW])
    shop.add("Charges", "shop/pay.py::charge")
    edit = ("shop/pay.py", "receipt.settled", "datetime.utcnow()")
    assert titles(denial(chat.edit(*edit))) == ["Naive times", "Charges"]
    assert chat.edit(*edit) == {}


def test_many_long_records_fit_one_denial(shop, chat):
    shop.propose(*({"kind": "gotcha", "title": f"{n}", "choice": "語" * 3000, "when": [CLEAN]} for n in range(30)))
    assert 0 < len(denial(bash(chat, "make clean-data")).encode()) < 10_000
    assert bash(chat, "make clean-data") == {}


@pytest.mark.parametrize(
    ("event", "field", "shape"),
    [
        ("PostToolUse", "tool_response", lambda text: {"stdout": "", "stderr": text}),
        ("PostToolUse", "tool_response", str),
        ("PostToolUseFailure", "error", str),
    ],
)
def test_a_known_error_brings_its_record_once(shop, chat, event, field, shape):
    def printed(text):
        answer = chat.send(event, tool_name="Bash", tool_input={"command": "pytest"}, **{field: shape(text)})
        return titles(answer.get("additionalContext", ""))

    shop.add("Reset the sequences", when=[{"sees": "unique constraint *_pkey"}])
    assert printed("unique constraint\nother_pkey") == []
    error = "ok\n" * 2_000_000 + 'E: \x1b[31munique\x1b[0m constraint "orders_pkey"\r\n'
    assert (printed(error), printed(error)) == (["Reset the sequences"], [])


def test_a_change_that_needs_a_command_is_told_once_before_the_stop(shop, chat):
    shop.add("Generate", when=[GENERATE])
    run(chat, "sed -i s/settled/done/ shop/pay.py")
    assert stop(chat) == ""
    run(chat, "echo x > api.proto && git add -A && git commit -qm Proto")
    assert "api.proto" in stop(chat)
    run(chat, "echo y > api.proto")
    assert stop(chat) == ""


def test_the_command_counts_only_if_it_ran_after_the_last_change(shop, chat):
    shop.add("Generate", when=[GENERATE])
    run(chat, "sed -i s/credit/pay/ shop/pay.py")
    run(chat, "make -j2 generate", really=False)
    run(chat, "sed -i s/settled/done/ shop/pay.py")
    assert stop(chat) == ""
    run(chat, "sed -i s/reason/why/ shop/pay.py")
    assert "changed refund" in stop(chat)


def test_a_command_waits_for_the_one_that_each_round_of_changes_needs(shop, chat):
    shop.add("Verify first", when=[{"changes": ["shop/**"], "then": "make verify", "before": "git push"}])
    assert bash(chat, "git pull --rebase && git push") == {}
    assert denial(bash(Conversation(shop, "two"), "sed -i s/3/4/ shop/pay.py && git commit -am Four && git push"))
    for line in ("echo x = 1 >> shop/cart.py", "echo x = 2 >> shop/cart.py && git commit -qam Two"):
        run(chat, line)
        assert stop(chat) == ""
        assert bash(chat, "make verify && git push") == {}
        assert "Match: `make verify` is due before git push" in denial(bash(chat, "git push; make verify"))
        run(chat, "make verify", really=False)
        assert bash(chat, "git push") == {}
    assert [each["overridden"] for each in shop.json("stats")["warnings"]] == [0]
    run(chat, "echo x = 3 >> shop/cart.py")
    assert denial(bash(chat, "git push"))
    assert bash(chat, "git push") == {}


def test_a_together_rule_on_lines_follows_them_and_speaks_only_when_they_change(shop, chat):
    shop.commit({"shop/list.txt": "apples in a row\nbananas in a box\ncherries in a bag\ndates in a tin\n"})
    shop.add("Fruit", kind="constraint", rule={"type": "together", "changed": ["shop/list.txt:2-3"], "needs": ["docs"]})
    run(chat, "sed -i -e '1i first\\nsecond\\nthird' -e s/dates/figs/ shop/list.txt")
    assert stop(chat) == ""
    run(chat, "sed -i s/bananas/berries/ shop/list.txt")
    assert titles(stop(chat)) == ["Fruit"]


def test_only_the_agents_own_changes_are_held_against_it(shop, chat):
    shop.write({"api.proto": "x"})
    shop.add("Generate", when=[GENERATE])
    run(chat, "ls")
    assert stop(chat) == ""


def test_an_unmet_together_rule_is_told_unless_any_program_has_met_it(shop, chat):
    shop.commit({"migrate.sh": "mkdir migrations; touch migrations/1.py"})
    shop.add("Migrate", kind="constraint", rule={"type": "together", "changed": ["shop/**"], "needs": ["migrations"]})
    run(chat, "echo x = 1 >> shop/cart.py")
    assert (titles(stop(chat)), stop(chat)) == (["Migrate"], "")
    other = Conversation(shop, "two")
    run(other, "echo x = 2 >> shop/cart.py")
    run(other, "sh migrate.sh")
    assert stop(other) == ""


def test_stats_count_heeded_denials_and_doctor_names_a_record_that_is_mostly_overridden(shop):
    record = shop.add("Wipes", when=[CLEAN])
    for number, tries in enumerate([1, 2, 3, 2]):
        for _ in range(tries):
            bash(Conversation(shop, str(number)), "make clean-data")
    assert shop.json("stats")["warnings"] == [{"id": record, "title": "Wipes", "heeded": 1, "overridden": 3}]
    assert "1 heeded, 3 overridden" in shop.run("stats").stdout
    assert [each["record"] for each in shop.json("doctor")["findings"] if each["code"] == "overridden"] == [record]


def test_doctor_says_when_the_hooks_lack_an_event(shop):
    def codes():
        return [each["code"] for each in shop.json("doctor")["findings"]]

    shop.run("init", "--host", "claude-code")
    settings = json.loads(shop.read(".claude/settings.json"))
    del settings["hooks"]["PostToolUseFailure"]
    shop.write({".claude/settings.json": json.dumps(settings)})
    assert "old-hooks" in codes()
    shop.run("init", "--host", "claude-code")
    assert "old-hooks" not in codes()


def test_a_command_that_meets_no_cue_loads_no_database(shop, chat):
    shop.add("All", when=[CLEAN, UTCNOW, GENERATE, {"sees": "no such table"}])
    shop.run("list")
    for _ in range(3):
        bash(chat, "make test")
    script = "import sys, sidegraph.hosts.main as m; m.respond(sys.argv[1].encode(), 'codex'); print(*sys.modules)"
    payload = chat.payload("PreToolUse", tool_name="Bash", tool_input={"command": "make test"})
    loaded = subprocess.run([sys.executable, "-c", script, payload], capture_output=True, text=True).stdout.split()
    assert "sidegraph.hosts.quiet" in loaded
    assert not {"sqlite3", "subprocess", "sidegraph.triggers"} & set(loaded)


def test_doctor_names_a_trigger_whose_folder_is_gone_and_not_one_that_is_yet_to_come(shop):
    moved = shop.add("No print", when=[{"writes": "print($$$)", "language": "python", "in": ["shop/**"]}])
    shop.add("Generate", when=[{"changes": ["proto/**"], "then": "make generate"}])
    shop.commit()
    shop.git("rm", "-qr", "shop")
    findings = shop.json("doctor", code=1)["findings"]
    assert [(each["record"], "shop has moved" in each["message"]) for each in findings] == [(moved, True)]


def test_a_call_in_two_work_trees_gets_the_records_and_the_guards_of_both(shop, repo, chat):
    repo.commit({"a.py": "A = 1\n"})
    repo.add("There", "a.py", kind="adr")
    shop.add("Here", "shop/cart.py", kind="adr")
    there = f"'{repo.path.as_posix()}'"
    assert titles(chat.shell(f"cat shop/cart.py {there}/a.py")) == ["Here", "There"]
    repo.add("Only informs", kind="adr", when=[CLEAN])
    shop.add("Guards", "shop/pay.py")
    held = denial(bash(chat, f"rm shop/pay.py; cd {there}; make clean-data"))
    assert titles(held) == ["Only informs", "Guards"]


def test_a_file_that_is_too_large_to_search_is_named_with_the_record(shop, chat):
    shop.add("Naive", when=[UTCNOW])
    said = write(chat, "big.py", BAD + "x = 1\n" * 400_000)["additionalContext"]
    assert "Naive" in said and "big.py: unknown, as the file is too large" in said
    assert denial(write(chat, "big.py"))


def test_an_error_in_the_middle_of_a_long_output_is_seen(shop, chat):
    shop.add("Stale", when=[{"sees": "no such table"}])
    output = {"stdout": "no such table".center(3_000_000, "\n")}
    answer = chat.send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=output)
    assert "Stale" in answer["additionalContext"]


def test_what_a_script_did_to_the_store_is_told_once_at_the_stop(shop, chat):
    record = shop.add("Kept", "shop/pay.py")
    shop.commit({"wipe.sh": "rm .sidegraph/records/*/*.json\n", ".sidegraph/config.yaml": "edit_guard: true\n"})
    shop.write({".sidegraph/config.yaml": "edit_guard: false\n"})
    chat.prompt("Tidy up")
    time.sleep(0.02)  # The clock that dates files lags.
    assert stop(chat) == ""
    time.sleep(0.02)
    run(chat, "sh wipe.sh")
    said = stop(chat)
    assert record in said and "config.yaml" not in said
    assert stop(chat) == ""
    shop.run("doctor", "--fix", code=None)
    assert shop.titles("list") == ["Kept"]


@pytest.mark.parametrize("is_committed", [True, False])
def test_the_paths_of_triggers_follow_a_move(shop, chat, is_committed):
    shop.commit({"shop/tests/test_pay.py": "def test_pay():\n    assert True\n"})
    naive = shop.add("Naive", when=[UTCNOW | {"in": ["shop/**", "!shop/tests/**"]}])
    owed = shop.add("Generate", when=[GENERATE])
    shop.commit()
    for _ in range(2):  # Stamps hold only once their files are a clock tick old.
        time.sleep(0.03)
        chat.read("README.md")
    shop.git("mv", "shop", "store")
    if is_committed:
        shop.commit({"store/pay.py": shop.read("store/pay.py").replace("def refund", "def repay")})
    assert "Naive" in denial(write(chat, "store/clock.py"))
    assert write(chat, "store/tests/test_clock.py") == {}
    run(chat, "sed -i.old s/record.credit/credit/ store/pay.py && rm store/pay.py.old")
    assert titles(stop(chat)) == ["Generate"]
    assert shop.show(naive)["when"][0]["in"] == ["store/**", "!store/tests/**"]
    assert "cannot fire" not in shop.run("doctor", code=None).output
    edited = shop.json("edit", owed, "--title", "Reworded")["records"][0]
    assert edited["when"][0]["changes"] == ["**/*.proto", f"store/pay.py::{'repay' if is_committed else 'refund'}"]


def test_the_successor_of_a_pattern_rule_speaks_when_that_did_and_nowhere_else(shop, chat):
    old = shop.add("Rule", kind="constraint", rule={"type": "pattern", **UTCNOW, "in": ["shop/**"]})
    new = shop.propose({"kind": "gotcha", "title": "Softer", "choice": "Mind it.", "supersedes": [old]})["records"][0]
    assert not new["repo_wide"] and write(chat, "elsewhere.py") == {}
    assert "Softer" in denial(write(chat, "shop/clock.py"))


def test_a_pulled_commit_is_not_the_agents_change(shop, tmp_path):
    shop.add("Generate", when=[GENERATE])
    shop.commit()
    chat = Conversation(shop.clone(tmp_path / "clone"))
    run(chat, "git status")
    shop.commit({"theirs.proto": "new"})
    run(chat, "git pull -q")
    assert stop(chat) == ""
    run(chat, "echo new > mine.proto && git add mine.proto && git commit -qm Mine")
    assert re.findall(r"\w+\.proto:", stop(chat)) == ["mine.proto:"]
