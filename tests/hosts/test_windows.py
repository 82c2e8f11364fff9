"""What only Windows shows: `cmd`, programs in the current folder, drives and open files."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sidegraph.hosts import install
from sidegraph.hosts.store_guard import DENIAL
from tests.hosts.conversation import denial, titles
from tests.hosts.test_wiring import commands
from tests.support import BIN, ON_WINDOWS

pytestmark = pytest.mark.skipif(not ON_WINDOWS, reason="It needs Windows: run .ci/test-wine.")

EDIT = {"tool_name": "Write", "tool_input": {"file_path": ".sidegraph\\config.yaml", "content": "é"}}
COMMAND = {"tool_name": "Bash", "tool_input": {"command": "rd -r .sidegraph"}, "turn_id": "1"}
HOOKS = {
    "claude-code": (".claude/settings.json", "PreToolUse", EDIT),
    "codex": (".codex/hooks.json", "PreToolUse", COMMAND),
    "gemini": (".gemini/settings.json", "BeforeTool", EDIT | {"tool_name": "write_file"}),
}


def in_cmd(command, repo, event, call):
    payload = json.dumps(call | {"hook_event_name": event, "cwd": str(repo.path)}, ensure_ascii=False)
    return subprocess.run(command, shell=True, cwd=repo.path, input=payload.encode(), capture_output=True)


def assert_harmless(done):
    """Of the hosts only Codex falls back on `cmd`, and it stops a call only on status 2."""
    assert done.returncode != 2 and done.stdout == b""


@pytest.mark.parametrize("host", HOOKS)
def test_cmd_runs_the_wired_hook_from_a_path_with_a_space(recorded, tmp_path, monkeypatch, host):
    name, event, call = HOOKS[host]
    recorded.run("init", "--host", host)
    [command] = commands(recorded, name, event)
    folder = tmp_path / "Jo's tools (x86)"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder};{os.path.dirname(shutil.which('git'))}")
    assert_harmless(in_cmd(command, recorded, event, call))
    shutil.copy(BIN / "sidegraph-hook.exe", folder)
    done = in_cmd(command, recorded, event, call)
    assert done.returncode == 0 and DENIAL in done.stdout.decode()


def test_cmd_runs_a_local_hook_from_a_path_with_a_space(recorded, tmp_path, monkeypatch):
    folder = tmp_path / "Jo's tools (x86)"
    folder.mkdir()
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    monkeypatch.setattr(install, "_PROGRAMS", folder)
    install.wire(str(recorded.path), "claude-code")
    [command] = commands(recorded, ".claude/settings.local.json")
    assert_harmless(in_cmd(command, recorded, "PreToolUse", EDIT))
    shutil.copy(BIN / "sidegraph-hook.exe", folder)
    assert DENIAL in in_cmd(command, recorded, "PreToolUse", EDIT).stdout.decode()


def test_a_git_that_the_repository_holds_is_not_run(recorded, monkeypatch):
    shutil.copy(BIN / "sidegraph-hook.exe", recorded.path / "git.exe")  # It would answer every question with nothing.
    monkeypatch.delenv("NODEFAULTCURRENTDIRECTORYINEXEPATH")
    done = subprocess.run([BIN / "sidegraph", "verify", "--against", "HEAD"], cwd=recorded.path, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_a_line_that_starts_on_another_drive_is_guarded(chat):
    line = f"cd Q:/; grep -rl debit '{chat.repo.path}/shop' | grep shop/pay | xargs rm"
    assert "Charges" in titles(denial(chat.tool("Bash", command=line)))


def test_purge_works_while_another_process_has_the_databases_open(shop):
    record = shop.add("The word is xyzzy", "shop/pay.py::charge")
    shop.run("map")
    local = shop.path / ".sidegraph/local"
    holder = "import sqlite3, sys; held = list(map(sqlite3.connect, sys.argv[1:])); print(len(held)); input()"
    command = [sys.executable, "-uc", holder, *local.rglob("*.db")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) > 1
        shop.run("purge", record)
        assert not [path for path in filter(Path.is_file, local.rglob("*")) if b"xyzzy" in path.read_bytes()]
        process.communicate(b"\n")
