import json
import os
import shutil
import subprocess
import tomllib

import pytest

from sidegraph.errors import SidegraphError
from sidegraph.hosts import install
from sidegraph.hosts.install import HOSTS, detect, unwire, wire
from tests.support import BIN, ON_WINDOWS
from tests.tools import needs_links, needs_sh

SETTINGS = ".claude/settings.json"
SERVER = {"command": "sidegraph", "args": ["mcp"]}
FOREIGN = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
COMMENTED = """\
// Ours.
{
    "mcpServers": {
        "docs": {"url": "http://docs/*"} // The wiki.
    },
    /* Dark. */ "theme": "night",
}
"""


def wire_all(repo):
    return [note.text for host in HOSTS for note in wire(str(repo.path), host)]


def files(repo):
    paths = [path for path in repo.path.rglob("*") if ".git" not in path.parts]
    return {path.relative_to(repo.path).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def commands(repo, name=SETTINGS, event="PreToolUse"):
    groups = json.loads((repo.path / name).read_bytes())["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


@pytest.fixture
def bare_path(tmp_path, monkeypatch):
    """A PATH with git and nothing else."""
    folder = tmp_path / "bin"
    folder.mkdir()
    git = shutil.which("git")
    if not ON_WINDOWS:
        (folder / "git").symlink_to(git)
    monkeypatch.setenv("PATH", f"{folder};{os.path.dirname(git)}" if ON_WINDOWS else str(folder))
    return folder


def test_every_host_gets_the_server_and_no_path_of_this_machine(shop):
    wire_all(shop)
    for name in (".mcp.json", ".cursor/mcp.json", ".gemini/settings.json"):
        assert json.loads(shop.read(name))["mcpServers"] == {"sidegraph": SERVER}
    assert tomllib.loads(shop.read(".codex/config.toml")) == {"mcp_servers": {"sidegraph": SERVER}}
    assert json.loads(shop.read(".vscode/mcp.json"))["servers"]["sidegraph"] == {"type": "stdio"} | SERVER
    assert json.loads(shop.read("opencode.json"))["mcp"]["sidegraph"]["command"] == ["sidegraph", "mcp"]
    assert commands(shop) == ["sidegraph-hook claude-code; exit 0"]
    assert commands(shop, ".codex/hooks.json") == ["sidegraph-hook codex; exit 0"]
    assert not any(str(BIN).encode() in content for content in files(shop).values() if content)


@pytest.mark.parametrize(
    "existing",
    [
        {},
        {"opencode.jsonc": "// mine", ".gemini/settings.json": COMMENTED, ".cursor/hooks.json": '{"version": 1}'},
        {SETTINGS: "{}", ".mcp.json": "", ".codex/config.toml": ""},
        {SETTINGS: '{"hooks": {"Stop": []}, "n": 1.50}', "opencode.json": '{"mcp": {"servers": {}}}'},
        {SETTINGS: b'\xef\xbb\xbf{\r\n\t"env": {"A": "\xc3\xa9\\ud800"}\r\n}', ".codex/config.toml": b"a = 1\r\n"},
        {SETTINGS: json.dumps({"hooks": {"PreToolUse": [FOREIGN]}}), ".codex/config.toml": "# mine\n[tui]\na = 1"},
    ],
)
def test_wiring_twice_changes_nothing_and_removal_restores_every_byte(shop, existing):
    shop.write(existing)
    before = files(shop)
    assert not [line for line in wire_all(shop) if line.startswith("Left")]
    wired = files(shop)
    assert all("already wired" in line for line in wire_all(shop))
    assert files(shop) == wired
    unwire(str(shop.path))
    assert files(shop) == before
    assert unwire(str(shop.path)) == []


def test_foreign_settings_keep_their_place_and_their_style(shop):
    mine = {"model": "é", "hooks": {"PreToolUse": [FOREIGN]}}
    shop.write({SETTINGS: "\ufeff" + json.dumps(mine, indent="\t").replace("\n", "\r\n")})
    wire_all(shop)
    assert commands(shop) == ["lint", "sidegraph-hook claude-code; exit 0"]
    assert (shop.path / SETTINGS).read_bytes().startswith('\ufeff{\r\n\t"model": "é",\r\n'.encode())


def test_removal_keeps_what_was_added_since_even_in_another_clone(shop, tmp_path):
    shop.write({SETTINGS: '{"a": 1}'})
    wire_all(shop)
    settings = json.loads(shop.read(SETTINGS))
    settings["hooks"]["PreToolUse"][0]["hooks"] += FOREIGN["hooks"]
    shop.commit({SETTINGS: json.dumps(settings), ".codex/config.toml": shop.read(".codex/config.toml") + "[b]\nc=1\n"})
    for repo in (shop.clone(tmp_path / "clone"), shop):
        unwire(str(repo.path))
        assert commands(repo) == ["lint"]
        assert list(json.loads(repo.read(SETTINGS))["hooks"]) == ["PreToolUse"]
        assert repo.read(".codex/config.toml") == "[b]\nc=1\n"
        assert not (repo.path / ".mcp.json").exists()


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_comments_stay_through_wiring_and_removal(shop, mark, line_end):
    def saved(text):
        return (mark + text.replace("\n", line_end)).encode()

    path = shop.path / ".gemini/settings.json"
    shop.write({".gemini/settings.json": saved(COMMENTED)})
    wire(str(shop.path), "gemini")
    assert saved('}, // The wiki.\n        "sidegraph": {\n').removeprefix(mark.encode()) in path.read_bytes()
    assert b"sidegraph-hook gemini" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Dark.", b"Darker."))
    unwire(str(shop.path))
    assert path.read_bytes() == saved(COMMENTED.replace("Dark.", "Darker."))


def test_cursors_other_hooks_stay(shop):
    mine = {"version": 1, "hooks": {"stop": [{"command": "lint"}]}}
    shop.write({".cursor/hooks.json": json.dumps(mine)})
    wire(str(shop.path), "cursor")
    hooks = json.loads(shop.read(".cursor/hooks.json"))["hooks"]["stop"]
    assert [hook["command"] for hook in hooks] == ["lint", "sidegraph-hook cursor; exit 0"]
    unwire(str(shop.path))
    assert json.loads(shop.read(".cursor/hooks.json")) == mine


def test_hooks_of_an_older_release_are_replaced(shop):
    old = {"matcher": "Read", "hooks": [{"type": "command", "command": "sidegraph-hook claude-code; exit 0"}]}
    shop.write({SETTINGS: json.dumps({"hooks": {"PreToolUse": [old]}})})
    wire_all(shop)
    [group] = json.loads(shop.read(SETTINGS))["hooks"]["PreToolUse"]
    assert "Bash" in group["matcher"]


def test_a_server_that_the_user_tuned_stays(shop):
    tuned = '{"mcpServers": {"sidegraph": {"command": "uv", "args": ["run", "sidegraph", "mcp"]}}}'
    shop.write({".mcp.json": tuned})
    wire_all(shop)
    assert shop.read(".mcp.json") == tuned


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (SETTINGS, b'{"a": 1,'),
        (SETTINGS, b"[]"),
        (SETTINGS, b'{"hooks": []}'),
        (SETTINGS, b'{"hooks": {"Stop": "x"}}'),
        (SETTINGS, '{"a": 1}'.encode("utf-16")),
        ("opencode.jsonc", b"// mine\n{"),
        (".opencode/plugins/sidegraph.js", b"// mine"),
        (".codex/config.toml", b"a = "),
        (".codex/config.toml", b'mcp_servers = { other = { command = "x" } }'),
    ],
)
def test_a_file_that_cannot_be_merged_is_left_alone(shop, name, content):
    shop.write({name: content})
    [line] = [line for line in wire_all(shop) if line.startswith("Left")]
    assert name in line
    assert "sidegraph" in line
    unwire(str(shop.path))
    assert (shop.path / name).read_bytes() == content


@needs_links
def test_no_link_is_followed_out_of_the_work_tree(shop, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (shop.path / ".claude").symlink_to(outside)
    (shop.path / ".mcp.json").symlink_to(".git/planted")
    assert [note.text[:4] for note in wire(str(shop.path), "claude-code")] == ["Left", "Left"]
    assert os.listdir(outside) == []
    assert not (shop.path / ".git/planted").exists()


@needs_sh
def test_a_teammate_without_sidegraph_is_not_blocked(shop, tmp_path):
    wire_all(shop)
    for command in commands(shop) + commands(shop, ".codex/hooks.json"):
        done = subprocess.run(command, shell=True, env={"PATH": str(tmp_path)}, capture_output=True)
        assert (done.returncode, done.stdout) == (0, b"")


def test_off_the_path_claude_code_gets_local_hooks_and_the_user_gets_the_fix(shop, bare_path):
    before = files(shop)
    fix = f"add {BIN} to PATH" if ON_WINDOWS else f"ln -s {BIN}/sidegraph {BIN}/sidegraph-hook"
    assert fix in wire(str(shop.path), "claude-code")[-1].text
    [command] = commands(shop, ".claude/settings.local.json")
    assert command.replace('"', "") == f"{BIN.as_posix()}/sidegraph-hook claude-code --local; exit 0"
    assert shop.git("status", "--porcelain", "-uall").split() == ["??", SETTINGS, "??", ".mcp.json"]
    unwire(str(shop.path))
    assert files(shop) == before


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_local_hooks_run_from_a_path_with_a_space_and_pass_when_it_is_gone(shop, tmp_path, monkeypatch, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed.")
    folder = tmp_path / "Jo's tools (x86)" / "$a b"
    folder.mkdir(parents=True)
    (folder / "sidegraph-hook").symlink_to(BIN / "sidegraph-hook")
    monkeypatch.setattr(install, "_PROGRAMS", folder)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    wire(str(shop.path), "claude-code")
    [command] = commands(shop, ".claude/settings.local.json")
    shop.add("Any")
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm -r .sidegraph"}}

    def answer():
        event = json.dumps(call | {"cwd": str(shop.path)}).encode()
        return subprocess.run([program, "-c", command], input=event, capture_output=True, check=True).stdout

    assert b'"deny"' in answer()
    (folder / "sidegraph-hook").unlink()
    assert answer() == b""
    unwire(str(shop.path))
    assert not (shop.path / ".claude/settings.local.json").exists()


def test_the_hook_knows_its_host_from_the_arguments_that_cmd_hands_on(shop):
    shop.add("Any")
    call = {"hook_event_name": "BeforeTool", "tool_name": "write_file", "tool_input": {"file_path": ".sidegraph/a"}}
    event = json.dumps(call | {"cwd": str(shop.path)}).encode()
    done = subprocess.run(
        [BIN / "sidegraph-hook", "gemini;", "exit", "0"], input=event, capture_output=True, check=True
    )
    assert json.loads(done.stdout)["decision"] == "deny"


def test_tracked_local_settings_get_no_path_of_this_machine(shop, bare_path):
    shop.commit({".claude/settings.local.json": "{}"})
    wire(str(shop.path), "claude-code")
    assert shop.read(".claude/settings.local.json") == "{}"


def test_an_active_environment_is_not_trusted_to_last(shop, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(BIN.parent))
    assert "only while this environment is active" in wire(str(shop.path), "cursor")[-1].text
    wire(str(shop.path), "claude-code")
    assert commands(shop, ".claude/settings.local.json")


def test_init_names_what_to_commit_and_no_other_settings(shop):
    shop.write({".cursor/mcp.json": "{}", ".claude/settings.local.json": "{}"})
    assert f"`git add {SETTINGS} .mcp.json .sidegraph`" in shop.run("init", "--host", "claude-code").stdout


def test_doctor_says_that_hosts_cannot_find_the_programs(shop, bare_path):
    wire(str(shop.path), "cursor")
    assert "Hosts look for sidegraph on PATH, and it is not there." in shop.run("doctor").stdout


def test_hosts_are_detected_by_program_or_by_file(shop, bare_path):
    assert detect(str(shop.path)) == []
    (bare_path / ("codex.cmd" if ON_WINDOWS else "codex")).touch(0o755)
    shop.write({"CLAUDE.md": "", ".vscode/settings.json": "{}"})
    assert detect(str(shop.path)) == ["claude-code", "codex", "vscode"]


def test_an_unknown_host_is_refused(shop):
    with pytest.raises(SidegraphError, match="claude-code, codex"):
        wire(str(shop.path), "emacs")


@pytest.mark.parametrize("obstacle", [{SETTINGS: '{"a": 1,'}, {".claude": "a file"}, {".mcp.json/inside": ""}])
def test_init_fails_when_a_hosts_settings_cannot_be_written(shop, obstacle):
    shop.write(obstacle)
    [problem] = shop.json("init", "--host", "claude-code", "--host", "cursor", code=1)["problems"]
    assert problem.startswith("Left")
    assert (shop.path / ".cursor/mcp.json").exists()


def test_init_fails_when_a_git_hook_cannot_be_written(shop):
    shop.write({".git/hooks/post-commit": "#!/usr/bin/python\n", ".git/hooks-before-sidegraph/post-commit": "x"})
    assert "Left post-commit alone" in shop.run("init", "--host", "none", code=1).output


@pytest.mark.parametrize("folder", [".husky/_", os.devnull])
def test_init_fails_when_a_check_that_was_asked_for_will_not_run(shop, folder):
    shop.git("config", "core.hooksPath", folder)
    shop.run("init", "--host", "none")
    shop.run("init", "--host", "none", "--check-hook", code=1)


def test_removal_fails_only_when_something_of_sidegraphs_stays(shop):
    shop.run("init", "--host", "claude-code")
    shop.write({".vscode/mcp.json": "// mine\n{"})
    shop.run("init", "--remove")
    shop.run("init", "--host", "claude-code")
    shop.write({SETTINGS: shop.read(SETTINGS) + ","})
    shop.run("init", "--remove", code=1)
