import shutil
import sqlite3
import subprocess
import sys
import time

import pytest

from sidegraph.hosts.main import respond
from sidegraph.index import usage
from tests.hosts.conversation import PAY_ALONE, Conversation, titles
from tests.support import BIN, SHOP, Repo


def test_a_read_brings_the_files_records_once_until_a_compaction(chat):
    text = chat.read("shop/pay.py")
    assert titles(text) == ["Charges", "Refunds"] == chat.repo.titles("why", "shop/pay.py")[:2]
    assert "A timeout may still settle." in text
    assert chat.read("shop/pay.py") == chat.shell("cat shop/pay.py") == ""
    chat.start("resume")
    assert chat.read("shop/pay.py") == ""
    chat.start("compact")
    assert chat.read("shop/pay.py") == text
    assert chat.repo.git("status", "--porcelain") == ""


def test_each_conversation_and_subagent_has_its_own_memory(chat):
    text = chat.read("shop/pay.py")
    assert Conversation(chat.repo, "two").read("shop/pay.py") == text
    assert Conversation(chat.repo, agent_id="child").read("shop/pay.py") == text


def test_records_on_the_very_lines_come_first(recorded):
    assert titles(Conversation(recorded).read("shop/pay.py", offset=12, limit=2)) == ["Refunds", "Charges"]
    for line in ("cd shop && nl -ba pay.py | sed -n '12,13p'", "rg credit", "tail -1 shop/pay.py"):
        assert titles(Conversation(recorded, line).shell(line)) == ["Refunds", "Charges"]


def test_a_search_brings_the_folders_records_and_those_of_files_that_it_finds(chat):
    chat.repo.add("Folder", "shop/")
    found = chat.tool("Grep", pattern="item.price", path=str(chat.repo.path / "shop"))
    assert titles(found["additionalContext"]) == ["Totals", "Folder"]
    assert chat.shell("grep -rn absent .") == ""


def test_among_many_files_a_search_must_name_the_symbol(chat):
    chat.repo.commit({f"many/{n}.py": f"def f{n}(): refund()\n" for n in range(25)})
    chat.repo.propose(
        *({"kind": "adr", "title": f"N{n}", "choice": "c", "anchors": [f"many/{n}.py"]} for n in range(25))
    )
    assert titles(chat.shell(r"rg '\brefund\b'")) == ["Refunds", "Charges"]


def test_a_push_is_short_and_counts_what_it_left_out(chat):
    long = {"kind": "gotcha", "choice": "😀" * 900, "rejected": "😀" * 900, "anchors": ["README.md"]}
    chat.repo.propose(*(long | {"title": f"{n} " + "😀" * 100} for n in range(5)))
    text = chat.read("README.md")
    assert len(titles(text)) == 3
    assert "2 more records" in text
    assert len(text.encode()) < 10_000


@pytest.mark.parametrize("source", ["startup", "resume", "compact"])
def test_the_start_gives_contents_wide_mistakes_and_the_queue(chat, source):
    chat.repo.add("Draft", "shop/cart.py", agent=True)
    text = chat.start(source)
    assert titles(text) == ["Everywhere"]
    assert "shop/ 3" in text
    assert "1 draft" in text


def test_the_start_stays_short(chat):
    chat.repo.propose(*({"kind": "gotcha", "title": f"Trap {n}", "choice": "word " * 200} for n in range(60)))
    assert 1500 < len(chat.start()) < 2000


def test_session_notes_reach_only_their_conversation_and_outlast_a_compaction(chat):
    note = ("--kind", "lesson", "--title", "Scratch", "--choice", "c", "--anchor", "shop/cart.py", "--scope", "session")
    chat.repo.run("add", *note, agent=True, env={"CLAUDE_CODE_SESSION_ID": "one"})
    assert titles(chat.start("compact")) == ["Scratch", "Everywhere"]
    other = Conversation(chat.repo, "two")
    assert "Scratch" not in other.start() + other.read("shop/cart.py")


def test_a_prompt_brings_the_records_of_what_it_names(recorded):
    for text, first in {
        "Look at @shop/pay.py.": ["Charges"],
        "what is in cart.py?": ["Totals"],
        "Why does `refund` credit the card?": ["Refunds"],
        "speed up Cart.total": ["Totals"],
        "see shop/pay.py::refund": ["Refunds"],
        "pay.refund() fails": ["Refunds"],
        "Tidy the Cart class": ["Totals"],
        "make charge retry": ["Charges"],
        "the total is wrong, says other.refund \ud800": [],
        "<task-notification>shop/pay.py": [],
    }.items():
        assert titles(Conversation(recorded, ascii(text)).prompt(text))[:1] == first, text


def test_a_brief_carries_records_that_its_subagent_is_not_given_again(chat):
    answer = chat.tool("Agent", prompt="Fix shop/cart.py", subagent_type="Explore")
    assert set(answer) == {"hookEventName", "updatedInput"}
    assert answer["updatedInput"]["subagent_type"] == "Explore"
    assert answer["updatedInput"]["prompt"].startswith("Fix shop/cart.py\n\n")
    assert titles(answer["updatedInput"]["prompt"]) == ["Totals"]
    child, stranger = (Conversation(chat.repo, agent_id=name) for name in "ab")
    assert titles(child.send("SubagentStart")["additionalContext"]) == ["Everywhere"]
    stranger.send("SubagentStart")
    assert child.read("shop/cart.py") == ""
    assert titles(stranger.read("shop/cart.py")) == titles(chat.read("shop/cart.py")) == ["Totals"]


def test_parallel_subagents_are_not_credited_with_each_others_briefs(chat):
    chat.tool("Agent", prompt="Fix shop/cart.py")
    chat.tool("Agent", prompt="Look around")
    for name in "ab":
        child = Conversation(chat.repo, agent_id=name)
        child.send("SubagentStart")
        assert titles(child.read("shop/cart.py")) == ["Totals"]


def test_two_registrations_deliver_once(chat):
    chat.repo.propose(*({"kind": "adr", "title": f"N{n}", "choice": "c", "anchors": ["shop/pay.py"]} for n in range(4)))
    read = chat.payload("PreToolUse", tool_name="Read", tool_input={"file_path": "shop/pay.py"})
    for payload in (chat.payload("SessionStart", source="startup"), read):
        assert respond(payload, "claude-code --plugin")
        assert not respond(payload, "claude-code")


def test_parallel_calls_deliver_each_record_once(chat):
    pipe = subprocess.PIPE
    hooks = [subprocess.Popen([BIN / "sidegraph-hook", "codex"], stdin=pipe, stdout=pipe) for _ in range(4)]
    for hook in hooks:
        hook.stdin.write(chat.payload("PreToolUse", tool_name="Bash", tool_input={"command": "cat shop/pay.py"}))
        hook.stdin.close()
    outputs = b""
    for hook in hooks:
        with hook:
            outputs += hook.stdout.read()
    assert outputs.count(b"A timeout may still settle.") == 1


def test_the_first_call_after_a_checkout_is_right(chat):
    chat.repo.git("switch", "-qc", "other")
    chat.repo.add("Only there", "README.md")
    chat.repo.commit()
    assert titles(chat.read("README.md")) == ["Only there"]
    chat.repo.git("switch", "-q", "main")
    assert Conversation(chat.repo, "two").read("README.md") == ""
    chat.repo.git("switch", "-q", "other")
    assert titles(Conversation(chat.repo, "three").read("README.md")) == ["Only there"]


@pytest.mark.parametrize("committed", [False, True])
def test_the_first_call_after_a_rename_is_right(chat, committed):
    chat.start()
    chat.repo.write({"shop/pay.py": None, "bank/billing.py": SHOP["shop/pay.py"].replace("def charge", "def take")})
    if committed:
        chat.repo.commit()
    text = chat.read("bank/billing.py")
    assert titles(text) == ["Charges", "Refunds"]
    assert "bank/billing.py::take" in text


def test_the_first_call_in_a_fresh_clone_is_right(recorded, tmp_path):
    recorded.git("mv", "shop/pay.py", "shop/billing.py")
    recorded.commit()
    clone = recorded.clone(tmp_path / "clone")
    assert titles(Conversation(clone).read("shop/billing.py")) == ["Charges", "Refunds"]
    assert clone.git("status", "--porcelain") == ""


def test_a_file_in_another_work_tree_gets_that_trees_records(chat, tmp_path):
    chat.repo.git("worktree", "add", "-q", tmp_path / "side")
    Repo(tmp_path / "side").add("Only there", "README.md")
    assert titles(chat.read(tmp_path / "side/README.md")) == ["Only there"]
    assert chat.read("README.md") == ""


def test_a_repository_with_no_store_is_left_as_it_is(shop, monkeypatch):
    monkeypatch.chdir(shop.path)
    chat = Conversation(shop)
    assert chat.start() == chat.read("shop/pay.py") == chat.prompt("shop/pay.py") == respond(b"{", "codex") == ""
    assert chat.edit(".sidegraph/x", "") == {}
    assert shop.git("status", "--porcelain", "--ignored") == ""
    assert not (shop.path / ".sidegraph").exists()


def test_a_lost_index_is_rebuilt(chat):
    chat.start()
    for path in chat.repo.path.glob(".sidegraph/local/*/*.db"):
        path.write_bytes(b"garbage" * 999)
    assert titles(chat.read("shop/cart.py")) == ["Totals"]
    shutil.rmtree(chat.repo.path / ".sidegraph/local")
    assert titles(chat.read("shop/pay.py")) == ["Charges", "Refunds"]


def test_a_tool_call_on_a_fresh_index_loads_nothing_heavy(chat):
    script = (
        "import sys; from sidegraph.hosts.main import respond as r; r(sys.stdin.buffer.read(), ''); print(*sys.modules)"
    )
    heavy = {"subprocess", "yaml", "tree_sitter", "click", "dataclasses", "hashlib", "difflib", "sidegraph.git"}
    heavy |= {"sidegraph.model.records", "sidegraph.recall.context"}
    for attempt in range(20):  # A file that has only just changed is checked again.
        arguments = {"command": "sed -n 4,6p shop/pay.py"}
        payload = chat.payload("PreToolUse", tool_name="Bash", tool_input=arguments, session_id=attempt)
        loaded = set(subprocess.check_output([sys.executable, "-c", script], input=payload).decode().split())
        if not loaded & heavy:
            break
    assert "sidegraph.recall.render" in loaded
    assert not loaded & heavy


def test_deliveries_are_counted(chat):
    chat.start()
    chat.edit("shop/pay.py", "card.debit")
    chat.read("shop/cart.py")
    with chat.repo.index("quick") as index:
        answers, _ = usage.counts(index)
    assert {via: times for via, times, *_ in answers} == {"guard": 1, "start": 1, "tool": 1}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("Write", {"file_path": "shop/pay.py"}), ("Bash", {"command": "echo 'import shop.cart' >> shop/pay.py"})],
)
def test_an_edit_that_breaks_a_rule_is_told_so_at_once(chat, tool, arguments):
    chat.repo.add("Pay stands alone", kind="constraint", rule=PAY_ALONE)
    assert chat.tool(tool, "PostToolUse", **arguments) == {}
    chat.repo.write({"shop/pay.py": SHOP["shop/pay.py"] + "import shop.cart\n"})
    text = chat.tool(tool, "PostToolUse", **arguments)["additionalContext"]
    assert "Pay stands alone" in text
    assert "shop/pay.py:14" in text


def test_the_work_of_a_tool_call_does_not_grow_with_the_store(chat, monkeypatch):
    steps, connect = [], sqlite3.connect

    def counting(*args, **options):
        connection = connect(*args, **options)
        connection.set_progress_handler(lambda: steps.append(1), 1)
        return connection

    def least_steps(label):
        found = []
        for attempt in range(5):
            time.sleep(0.02)  # A file that has only just changed is checked again.
            agent = Conversation(chat.repo, f"{label}{attempt}")
            with monkeypatch.context() as patch:
                patch.setattr(sqlite3, "connect", counting)
                assert agent.edit("shop/pay.py", "debit") and agent.shell("head shop/cart.py")
            found.append(len(steps))
            steps.clear()
        return min(found)

    few = least_steps("few")
    chat.repo.propose(*({"kind": "adr", "title": f"N{n}", "choice": "c", "anchors": ["README.md"]} for n in range(100)))
    assert least_steps("many") < few + 100
