"""Events captured from both hosts, whole and damaged."""

import json
import re
import subprocess
import sys

import pytest

from sidegraph.hosts.main import respond
from tests.hosts.conversation import Conversation
from tests.support import BIN, DATA, Repo

KEYS = {"hookEventName", "additionalContext", "permissionDecision", "permissionDecisionReason"}
START = {"SessionStart-startup", "SessionStart-resume", "SessionStart-compact", "SubagentStart"}
TOUCHES = {
    "claude-code": {"PreToolUse-Read", "PreToolUse-Edit", "PreToolUse-Grep"},
    "codex": {"PreToolUse-Bash", "PreToolUse-apply_patch"},
}


@pytest.mark.parametrize("host", TOUCHES)
def test_captured_events_get_answers_that_the_host_accepts(tmp_path, host):
    repo = Repo.create(tmp_path / "repo")
    repo.commit({"src/a.py": "x = 1\n", "README.md": ""})
    repo.add("Here", "src/a.py", kind="lesson")
    repo.add("Everywhere")
    answered = set()
    for path in (DATA / "hook-payloads" / host).iterdir():
        text = path.read_text(encoding="utf-8").replace('"/repo', json.dumps(str(repo.path))[:-1])
        event = json.loads(text) | {"session_id": path.stem}
        if output := respond(json.dumps(event).encode(), host):
            [(key, answer)] = json.loads(output).items()
            assert (key, answer["hookEventName"]) == ("hookSpecificOutput", event["hook_event_name"])
            assert set(answer) <= KEYS
            assert ("Everywhere" if path.stem in START else "Here") in answer["additionalContext"]
            answered.add(path.stem)
    assert answered == START | TOUCHES[host]
    assert not Conversation(repo).errors()


def test_the_program_exits_0_on_anything_and_logs_what_was_wrong(chat):
    for arguments, payload in [([], b""), (["codex"], b'{"hook_event_na'), (["--nonsense"], b"[]"), (["x"], b"\xff")]:
        done = subprocess.run(
            [BIN / "sidegraph-hook", *arguments], input=payload, cwd=chat.repo.path, capture_output=True
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert len(chat.errors().splitlines()) == 4
    assert "sidegraph-hook x event: UnicodeDecodeError" in chat.repo.run("doctor", code=None).output


@pytest.mark.parametrize("odd", [None, 7, [], {}, "\0", "\ud800", "x" * 5000])
def test_odd_values_stop_nothing(chat, odd):
    for tool in ("Read", "Edit", "Write", "Grep", "Bash", "apply_patch", "Agent"):
        names = ("file_path", "path", "pattern", "command", "prompt", "offset")
        assert chat.tool(tool, **dict.fromkeys(names, odd)).get("permissionDecision") is None
        assert chat.send("PreToolUse", tool_name=tool, tool_input=odd).get("permissionDecision") is None


def test_a_broken_store_never_blocks_a_stop(chat):
    for number in range(3):
        chat.edit(f"{number}.py", "")
    (chat.repo.path / ".git/HEAD").write_text("broken")
    assert [respond(chat.payload("Stop"), "codex") for _ in range(25)] == [""] * 25
    assert len(chat.errors().splitlines()) == 20


@pytest.mark.parametrize("host", [*TOUCHES, "copilot", "cursor", "gemini", "opencode"])
def test_the_hook_imports_only_the_calling_hosts_module(chat, host):
    script = f"import sys; from sidegraph.hosts.main import respond; respond(sys.stdin.buffer.read(), {host!r})"
    payload = chat.payload("PreToolUse", tool_name="Bash", tool_input={"command": "cat shop/pay.py"})
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"], input=payload)
    assert re.findall(r"hosts\.adapters\.([a-z]\w+)", loaded.decode()) == [host.replace("-", "_")]
    assert b"hosts.install" not in loaded
