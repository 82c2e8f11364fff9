import os

import pytest

from tests.hosts.conversation import PATCH, Conversation, denial, titles
from tests.support import SHOP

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


def test_the_retry_passes_however_many_records_there_are(chat):
    draft = {"kind": "constraint", "choice": "word " * 99, "anchors": [f"{PAY}::charge"]}
    chat.repo.propose(*(draft | {"title": f"Limit {n}"} for n in range(40)))
    assert "left out" in denial(chat.edit(PAY, "debit"))
    assert not denial(chat.edit(PAY, "debit"))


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
    monkeypatch.setattr("sidegraph.index.core.local_folder", lambda store: os.path.join(os.devnull, "local"))
    answer = chat.edit(PAY, "debit")
    assert not denial(answer)
    assert "Charges" in answer["additionalContext"]


def test_direct_edits_of_the_store_are_always_denied(chat):
    (chat.repo.path / "link").symlink_to(".sidegraph")
    for tool, arguments in 2 * [
        ("Write", {"file_path": "shop/../.sidegraph/events/x.json", "content": "{}"}),
        ("Edit", {"file_path": "link/config.yaml", "old_string": "manual", "new_string": "auto-all"}),
        ("apply_patch", {"command": "*** Add File: a\n+\n*** Delete File: .sidegraph/records/x.json"}),
        ("Bash", {"command": "cd .sidegraph && echo x >> config.yaml"}),
    ]:
        assert "propose_decisions" in denial(chat.tool(tool, **arguments))
    assert chat.tool("Bash", command="cat .sidegraph/config.yaml; git add .sidegraph; cp -r .sidegraph copy") == {}
