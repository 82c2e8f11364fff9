"""What the scripted conversations do not reach. Cursor's and VS Code's payloads follow their documents."""

import json

import pytest

from sidegraph.hosts.install import wire
from sidegraph.hosts.main import respond
from tests.hosts.conversation import PATCH, Conversation

ON_CHARGE, ON_TOTAL = "A timeout may still settle.", "Floats lost cents."


def sender(repo, wired_for, **common):
    def send(name, tool=None, given=None, wired_for=wired_for, **fields):
        payload = common | {"hook_event_name": name, "tool_name": tool, "tool_input": given} | fields
        answer = json.loads(respond(json.dumps(payload).encode("utf-8-sig"), wired_for) or "{}")
        assert not Conversation(repo).errors()
        return answer

    return send


def cursor(repo, wired_for="cursor"):
    return sender(repo, wired_for, conversation_id="c", cursor_version="3", cwd="", workspace_roots=[str(repo.path)])


def timed(repo, wired_for, **common):
    return sender(repo, wired_for, session_id="s", timestamp="2026-01-01T00:00:00Z", cwd=str(repo.path), **common)


@pytest.mark.parametrize("wired_for", ["cursor", "claude-code"])
def test_cursor_is_told_guarded_and_reminded_in_its_own_form(recorded, wired_for):
    recorded.add("Stale table", when=[{"sees": "no such table"}])
    send = cursor(recorded, wired_for)
    assert "Never log a card number." in send("sessionStart")["additional_context"]
    assert send("preToolUse", "Read", {"file_path": "shop/pay.py"}) == {}
    rewrite = {"file_path": "shop/pay.py", "content": recorded.read("shop/pay.py").replace("receipt.settled", "True")}
    held = send("preToolUse", "Write", rewrite)
    assert held["permission"] == "deny" and ON_CHARGE in held["agent_message"]
    assert send("preToolUse", "Write", rewrite) == {}
    assert "Credit the same card." in send("postToolUse", "Write", rewrite)["additional_context"]
    assert ON_TOTAL in send("postToolUse", "Read", {"file_path": "shop/cart.py"})["additional_context"]
    assert send("preToolUse", "Delete", {"file_path": ".sidegraph/config.yaml"})["permission"] == "deny"
    line = {"command": "echo > a; echo > b", "working_directory": "shop"}
    failed = send("postToolUse", "Shell", line, tool_output=json.dumps({"stdout": "no such table"}))
    assert "Stale table" in failed["additional_context"]
    assert send("stop", status="aborted") == {}
    assert "before you stop" in send("stop", status="completed", loop_count=0)["followup_message"]


def test_cursor_is_answered_once_when_it_runs_both_wirings(recorded):
    send, line = cursor(recorded), {"command": "cat shop/cart.py"}
    events = [(name, wiring) for name in ("preToolUse", "postToolUse") for wiring in ("cursor", "claude-code")]
    answers = [send(name, "Shell", line, wiring) for name, wiring in events]
    assert [str(answer).count(ON_TOTAL) for answer in answers] == [0, 0, 1, 0]


@pytest.mark.parametrize("wired_for", ["copilot", "claude-code"])
def test_vscode_is_served_by_copilots_wiring(recorded, wired_for):
    send = timed(recorded, wired_for, transcript_path="t")
    assert "Never log" in send("SessionStart", source="new")["hookSpecificOutput"]["additionalContext"]
    assert send("UserPromptSubmit", prompt="see shop/cart.py") == {}
    read = send("PreToolUse", "read_file", {"filePath": "shop/cart.py", "startLine": 1, "endLine": 20})
    assert ON_TOTAL in read["hookSpecificOutput"]["additionalContext"]
    edits = [{"filePath": "shop/pay.py", "oldString": "receipt.settled", "newString": "True"}]
    held = send("PreToolUse", "multi_replace_string_in_file", {"replacements": edits})["hookSpecificOutput"]
    assert held["permissionDecision"] == "deny" and ON_CHARGE in held["additionalContext"]
    send("PreToolUse", "run_in_terminal", {"command": "echo > a; echo > b; echo > c"})
    assert send("Stop")["hookSpecificOutput"]["decision"] == "block"


@pytest.mark.parametrize(
    ("host", "call"),
    [
        ("copilot", ("PreToolUse", "Edit", PATCH)),
        ("opencode", ("tool.execute.before", "apply_patch", {"patchText": PATCH})),
        ("opencode", ("tool.execute.before", "bash", {"command": "rm pay.py", "workdir": "shop"})),
        ("gemini", ("BeforeTool", "run_shell_command", {"command": "rm pay.py", "dir_path": "shop"})),
    ],
)
def test_patches_and_commands_in_another_folder_are_guarded(recorded, host, call):
    answer = json.dumps(timed(recorded, host)(*call))
    assert '"deny"' in answer and ON_CHARGE in answer


@pytest.mark.parametrize(
    ("old", "is_held"),
    [("if  receipt.settled:\nreturn receipt", True), ("if reciept.settled:", True), ("RETRIES  =  3", False)],
)
def test_an_edit_that_the_host_would_mend_is_guarded(recorded, old, is_held):
    edit = {"file_path": "shop/pay.py", "old_string": old, "new_string": "pass"}
    assert (timed(recorded, "gemini")("BeforeTool", "replace", edit).get("decision") == "deny") == is_held


@pytest.mark.parametrize("name", ["BeforeTool", "AfterTool"])
def test_what_a_gemini_agent_has_read_does_not_open_the_guard_for_its_subagent_or_parent(recorded, name):
    send = timed(recorded, "gemini")
    assert ON_CHARGE in str(send("AfterTool", "read_file", {"file_path": "shop/pay.py"}))
    send(name, "invoke_agent", {"prompt": "go on"})
    assert send("BeforeTool", "write_file", {"file_path": "shop/pay.py", "content": ""})["decision"] == "deny"


def test_doctor_says_from_which_wired_hosts_a_hook_has_arrived(recorded):
    for host in ("claude-code", "copilot", "opencode", "vscode"):
        wire(str(recorded.path), host)
    timed(recorded, "claude-code")("SessionStart")
    heard = {each["host"]: bool(each["last_hook"]) for each in recorded.json("doctor")["hosts"]}
    assert heard == {"claude-code": False, "copilot": True, "opencode": False}
    told = recorded.run("doctor").output
    assert "opencode is wired, but no hook has ever arrived" in told
    assert "A hook last arrived from copilot" in told


def test_a_gemini_agent_is_told_again_once_its_host_may_have_dropped_what_it_saw(recorded, tmp_path):
    transcript = tmp_path / "transcript"
    transcript.write_text("")
    send = timed(recorded, "gemini", transcript_path=str(transcript))
    read, write = {"file_path": "shop/pay.py"}, {"file_path": "shop/pay.py", "content": ""}
    assert "Never log" in str(send("SessionStart"))
    assert ON_CHARGE in str(send("AfterTool", "read_file", read))
    transcript.write_text("." * 150_000)
    assert send("BeforeTool", "write_file", write) == {}
    transcript.write_text("." * 250_000)
    assert ON_CHARGE in send("BeforeTool", "write_file", write)["reason"]
    assert send("BeforeTool", "write_file", write) == {}
    assert "Never log" in str(send("AfterTool", "write_file", write))


def test_the_start_text_comes_once_more_after_a_compaction_that_no_start_follows(recorded):
    send, read = cursor(recorded), ("postToolUse", "Read", {"file_path": "README.md"})
    send("sessionStart")
    assert send(*read) == send("preCompact") == {}
    assert "Never log a card number." in send(*read)["additional_context"]
    assert send(*read) == {}
