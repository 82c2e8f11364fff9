import os
import subprocess

import pytest

from tests.hosts.conversation import PATCH, Conversation, denial, titles
from tests.support import SHOP
from tests.tools import needs_links

PAY = "shop/pay.py"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Edit", {"file_path": PAY, "old_string": "card.debit", "new_string": "card.take"}),
        ("Edit", {"file_path": PAY, "old_string": "RETRIES", "new_string": "TRIES", "replace_all": True}),
        ("Write", {"file_path": PAY, "content": SHOP[PAY].replace("debit", "take")}),
        ("apply_patch", {"command": PATCH}),
        ("Bash", {"command": "cd shop && sed -i s/debit/take/ pay.py"}),
        ("Bash", {"command": "rm shop/pay.py"}),
    ],
)
def test_an_unseen_gotcha_stops_an_edit_once(chat, tool, arguments):
    reason = denial(chat.tool(tool, **arguments))
    assert titles(reason) == ["Charges"]
    assert "A timeout may still settle." in reason
    retry = chat.tool(tool, **arguments)
    assert not denial(retry)
    assert titles(retry["additionalContext"]) == ["Refunds"]


def test_edits_elsewhere_and_other_kinds_pass(chat):
    assert not denial(chat.edit("shop/cart.py", "item.price"))
    for old, new in [("card.credit", "x"), ("= 3", "= 4"), ("def refund", "def new(): ...\n\n\ndef refund")]:
        answer = Conversation(chat.repo, old).edit(PAY, old, new)
        assert not denial(answer)
        assert "Charges" in answer["additionalContext"]


def test_a_record_that_was_read_guards_again_only_after_a_compaction(chat):
    chat.read(PAY)
    assert chat.edit(PAY, "debit") == {}
    assert denial(Conversation(chat.repo, agent_id="child").edit(PAY, "debit"))
    chat.start("compact")
    assert denial(chat.edit(PAY, "debit"))


@pytest.mark.parametrize("wrap", [list, lambda blocks: {"content": blocks}])
def test_a_record_that_the_agent_asked_for_does_not_guard(chat, wrap):
    result = wrap([{"type": "text", "text": chat.repo.run("why", PAY).stdout}])
    chat.send("PostToolUse", tool_name="mcp__sidegraph__get_task_context", tool_response=result)
    assert chat.edit(PAY, "debit") == {}


def test_the_guard_sees_the_file_as_it_is_now(chat):
    chat.start()
    chat.repo.write({PAY: ("import os\n" * 20 + SHOP[PAY]).replace("\n", "\r\n")})
    assert not denial(Conversation(chat.repo, "two").edit(PAY, "import os\n" * 20, ""))
    assert denial(chat.edit(PAY, "settled:\n            return receipt"))


def test_nothing_that_an_agent_wrote_or_placed_guards(chat):
    target = "shop/cart.py::Cart.checkout"
    chat.repo.add("Draft", target, agent=True)
    chat.repo.run("anchor", chat.repo.add("Placed", "README.md"), "--add", target, agent=True)
    note = ("--kind", "gotcha", "--title", "Note", "--choice", "c", "--anchor", target, "--scope", "session")
    chat.repo.run("add", *note, agent=True, env={"CLAUDE_CODE_SESSION_ID": "one"})
    answer = chat.edit("shop/cart.py", "charge(card")
    assert not denial(answer)
    assert "Placed" in titles(answer["additionalContext"])


def test_a_personal_note_guards(chat):
    note = ("--kind", "gotcha", "--title", "Mine", "--choice", "c", "--anchor", f"{PAY}::refund", "--scope", "personal")
    chat.repo.run("add", *note)
    assert titles(denial(chat.edit(PAY, "credit"))) == ["Mine"]


def test_a_setting_turns_the_guard_off(chat):
    chat.start()
    chat.repo.write({".sidegraph/config.yaml": "edit_guard: false\n"})
    answer = chat.edit(PAY, "debit")
    assert not denial(answer)
    assert "Charges" in answer["additionalContext"]


def test_where_nothing_can_be_remembered_nothing_is_denied(chat, monkeypatch):
    monkeypatch.setattr("sidegraph.workspace.local_folder", lambda store: os.path.join(os.devnull, "local"))
    answer = chat.edit(PAY, "debit")
    assert not denial(answer)
    assert "Charges" in answer["additionalContext"]


def test_direct_edits_of_the_store_are_always_denied(chat):
    for tool, arguments in 2 * [
        ("Write", {"file_path": "shop/../.sidegraph/events/x.json", "content": "{}"}),
        ("Edit", {"file_path": ".sidegraph/config.yaml", "old_string": "manual", "new_string": "auto-all"}),
        ("apply_patch", {"command": "*** Add File: a\n+\n*** Delete File: .sidegraph/records/x.json"}),
        ("Bash", {"command": "cd .sidegraph && echo x >> config.yaml"}),
    ]:
        assert "propose_decisions" in denial(chat.tool(tool, **arguments))
    assert chat.tool("Bash", command="cat .sidegraph/config.yaml; git add .sidegraph; cp -r .sidegraph copy") == {}


@needs_links
def test_a_link_into_the_store_is_no_way_round(chat):
    (chat.repo.path / "link").symlink_to(".sidegraph")
    assert "propose_decisions" in denial(chat.edit("link/config.yaml", "manual", "auto-all"))


def denials(chat, path=PAY, old="debit"):
    """The reasons that one edit gets until it passes."""
    reasons = []
    while reason := denial(chat.edit(path, old)):
        assert len(reason.encode()) < 10_000
        reasons.append(reason)
        assert len(reasons) < 20
    return reasons


@pytest.mark.parametrize("number", [10, 40])
def test_an_edit_passes_only_after_every_record_was_given(chat, number):
    choices = [f"{n} " + "word " * 99 + f"end{n}." for n in range(number)]
    draft = {"kind": "constraint", "anchors": [f"{PAY}::charge"]}
    chat.repo.propose(*(draft | {"title": f"Limit {n}", "choice": choice} for n, choice in enumerate(choices)))
    reasons = denials(chat)
    assert ["left out" in reason for reason in reasons] == [True] * (len(reasons) - 1) + [False]
    assert ["".join(reasons).count(f": {choice}") for choice in choices] == [1] * number


def test_a_record_too_long_for_one_denial_comes_in_parts(chat):
    words = [f"é{n}" for n in range(5000)]
    chat.repo.add("Long", f"{PAY}::refund", kind="gotcha", choice=" ".join(words))
    assert set(words) <= set(" ".join(denials(chat, old="credit")).split())


def test_a_long_record_holds_an_edit_back_when_a_trigger_has_taken_its_room(chat):
    chat.repo.add("Long", f"{PAY}::refund", kind="gotcha", choice="word " * 3000)
    chat.repo.add("Informs", kind="adr", when=[{"writes": "repay", "language": "text"}])
    first, second = (denial(chat.edit(PAY, "credit", "repay")) for _ in range(2))
    assert titles(first) == ["Informs"] and titles(second) == ["Long"]


@pytest.mark.parametrize("field", ["choice", "rejected"])
@pytest.mark.parametrize("route", ["read", "prompt", "brief", "tool"])
def test_a_record_that_was_cut_short_still_guards(chat, route, field):
    chat.repo.add("Long", f"{PAY}::refund", kind="gotcha", **{field: "word " * 200 + "Never round."})
    if route == "read":
        assert "Long" in chat.read(PAY)
    elif route == "prompt":
        assert "Long" in chat.prompt(f"Fix {PAY}")
    elif route == "brief":
        assert "Long" in chat.tool("Agent", prompt=f"Fix {PAY}")["updatedInput"]["prompt"]
        chat = Conversation(chat.repo, agent_id="child")
        chat.send("SubagentStart")
    else:
        result = [{"type": "text", "text": chat.repo.run("why", PAY).stdout}]
        chat.send("PostToolUse", tool_name="mcp__sidegraph__get_task_context", tool_response=result)
    [reason] = denials(chat, old="credit")
    assert "Never round." in reason


def test_a_long_record_that_was_fetched_whole_does_not_guard(chat):
    record = chat.repo.add("Long", f"{PAY}::refund", kind="gotcha", choice="a <b> line\n\n" * 200)
    result = [{"type": "text", "text": chat.repo.run("show", record).stdout}]
    chat.send("PostToolUse", tool_name="mcp__sidegraph__retrieve_decisions", tool_response=result)
    assert denials(chat, old="credit") == []


DEBIT = "        receipt = card.debit(amount, attempt=attempt)\n"
CHARGE = SHOP[PAY][SHOP[PAY].index("def charge") : SHOP[PAY].index("\n\ndef refund")]


def conflict(text):
    return f"<<<<<<< HEAD\n{text}=======\n{text.replace('debit', 'take').replace('= 3', '= 4')}>>>>>>> other\n"


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("whole", "broken", "edited"),
    [
        (DEBIT, conflict(DEBIT), conflict(DEBIT)),
        (DEBIT, conflict(DEBIT), ">>>>>>> other\n"),
        (DEBIT, conflict(DEBIT), "never settled"),
        (DEBIT, conflict(DEBIT).removeprefix("<<<<<<< HEAD\n"), "take"),
        (CHARGE, conflict(CHARGE), "take"),
        (CHARGE, CHARGE + "\n\n" + CHARGE.replace("debit", "take"), "debit"),
        ("RETRIES = 3\n", conflict("RETRIES = 3\n") * 4, "never settled"),
        ("def charge(card, amount):", "def charge(card, amount", "never settled"),
        ("def charge(card, amount):", "de charg(card, amount):", "debit"),
        (DEBIT, "        receipt = card.debit(amount, [\n", "never settled"),
        (DEBIT, DEBIT + "if (\n", "never settled"),
        ("RETRIES = 3\n", "import os\n" * 20 + 'RETRIES = """\n', "debit"),
    ],
)
def test_a_file_that_does_not_parse_is_still_guarded(chat, whole, broken, edited, committed):
    chat.start()
    (chat.repo.commit if committed else chat.repo.write)({PAY: SHOP[PAY].replace(whole, broken)})
    assert titles(denial(chat.edit(PAY, edited))) == ["Charges"]


def test_a_conflict_elsewhere_in_the_file_is_resolved_freely(chat):
    shop = chat.repo
    shop.git("switch", "-qc", "other")
    shop.commit({PAY: SHOP[PAY].replace("credit", "repay")})
    shop.git("switch", "-q", "main")
    shop.commit({PAY: SHOP[PAY].replace("credit", "restore")})
    subprocess.run(["git", "merge", "other"], cwd=shop.path, capture_output=True)
    text = shop.read(PAY)
    assert not denial(chat.edit(PAY, text[text.index("<<<<<<<") :], "    pass\n"))
    assert denial(Conversation(shop, "two").edit(PAY, "debit"))


def test_a_call_is_guarded_in_each_work_tree_that_it_edits(chat, tmp_path):
    chat.repo.git("worktree", "add", "-q", tmp_path / "side")
    assert denial(chat.tool("Bash", command=f"rm README.md '{tmp_path}/side/{PAY}'"))
