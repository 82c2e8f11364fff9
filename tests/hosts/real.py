"""The real agent hosts, with an empty environment, a scratch home and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import BIN
from tests.tools import missing

CHECKOUT = Path(__file__).parents[2]
PROGRAMS = CHECKOUT / ".ci/node_modules/.bin"
PORT = 8700
OFFLINE = ["unshare", "--map-root-user", "--net"]
URL = f"http://127.0.0.1:{PORT}"


class Host:
    """A subclass has the host's own form of each call that the scenarios make."""

    name = program = ""
    variables = ()

    def __init__(self, repo, home):
        if sys.platform != "linux":
            pytest.skip("The real hosts run in a network namespace, which only Linux has.")
        tools = [shutil.which(name) for name in ("git", "node", "ip", "unshare", "sh")]
        if not (PROGRAMS / self.program).exists():
            missing(f"{self.program} is not installed here: run .ci/install-hosts")
        if not all(tools) or subprocess.run([*OFFLINE, "true"], capture_output=True).returncode:
            missing("needs node, ip and a network namespace from unshare")
        home.mkdir()
        self.repo, self.home = repo, home
        path = os.pathsep.join(dict.fromkeys([str(BIN), *map(os.path.dirname, tools)]))
        self.env = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", **dict(self.variables)}
        for name, settings in self.home_files().items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(json.dumps(settings))

    def home_files(self):
        return {}

    def path(self, name):
        return str(self.repo.path / name)

    @staticmethod
    def call(tool, /, **arguments):
        return {"name": tool, "input": arguments}

    def delegate(self, prompt):
        return [self.spawn(prompt)]

    def run(self, *args, scripts=None):
        """Gives, for each script, the history that the model saw before each of its steps and after the last."""
        job = {"command": [str(PROGRAMS / self.program), *map(str, args)], "port": PORT, "scripts": scripts or {}}
        done = subprocess.run(
            [*OFFLINE, sys.executable, "-I", Path(__file__).with_name("scripted_model.py")],
            input=json.dumps(job),
            cwd=self.repo.path,
            env=self.env,
            capture_output=True,
            text=True,
        )
        self.output = done.stderr
        assert done.returncode == 0, done.stderr
        requests = json.loads(done.stdout)
        return [[r["history"] for r in requests if r["agent"] == phrase] for phrase in job["scripts"]]


class Claude(Host):
    name, program = "claude-code", "claude"
    variables = (
        ("ANTHROPIC_BASE_URL", URL),
        ("ANTHROPIC_API_KEY", "scripted"),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    )

    def talk(self, scripts, *options):
        allowed = "Read,Grep,Edit,Write,Bash,Agent,mcp__sidegraph"
        return self.run("-p", next(iter(scripts)), "--allowedTools", allowed, *options, scripts=scripts)

    def read(self, name):
        return self.call("Read", file_path=name)

    def search(self, pattern, folder):
        return self.call("Grep", pattern=pattern, path=folder)

    def edit(self, name, old, new):
        return self.call("Edit", file_path=name, old_string=old, new_string=new)

    def write(self, name, text):
        return self.call("Write", file_path=name, content=text)

    def shell(self, line):
        return self.call("Bash", command=line)

    def mcp(self, tool, **arguments):
        return self.call(f"mcp__sidegraph__{tool}", **arguments)

    def spawn(self, prompt):
        return self.call("Agent", description="d", prompt=prompt, run_in_background=False)


class Codex(Host):
    name = program = "codex"
    variables = (("SCRIPTED_KEY", "scripted"),)

    def __init__(self, repo, home):
        super().__init__(repo, home)
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(f"""\
model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
projects."{repo.path}".trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
""")

    def talk(self, scripts, *options):
        return self.run("exec", "--dangerously-bypass-hook-trust", *options, next(iter(scripts)), scripts=scripts)

    @staticmethod
    def call(name, namespace=None, **arguments):
        return {"type": "function_call", "name": name, "namespace": namespace, "arguments": json.dumps(arguments)}

    @staticmethod
    def custom(name, text):
        return {"type": "custom_tool_call", "name": name, "input": text}

    def read(self, name):
        return self.shell(f"sed -n 1,20p {name}")

    def search(self, pattern, folder):
        return self.shell(f"grep -rn {pattern} {folder}")

    def edit(self, name, old, new):
        return self.custom(
            "apply_patch", f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch"
        )

    def write(self, name, text):
        return self.custom("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text}*** End Patch")

    def shell(self, line):
        return self.call("exec_command", cmd=f"PATH={self.env['PATH']}; {line}", tty=True)

    def mcp(self, tool, **arguments):
        return self.call(tool, "mcp__sidegraph", **arguments)

    def delegate(self, prompt):
        spawn = self.call("spawn_agent", "collaboration", message=prompt, task_name="child", fork_turns="none")
        return [spawn, self.call("wait_agent", "collaboration")]


class Copilot(Host):
    name = program = "copilot"
    variables = (("COPILOT_OFFLINE", "true"), ("COPILOT_PROVIDER_BASE_URL", f"{URL}/v1"), ("COPILOT_MODEL", "scripted"))

    def home_files(self):
        return {".copilot/config.json": {"trustedFolders": [str(self.repo.path)]}}

    def talk(self, scripts, *options):
        return self.run("-p", next(iter(scripts)), "--allow-all-tools", *options, scripts=scripts)

    def read(self, name):
        return self.call("view", path=self.path(name))

    def search(self, pattern, folder):
        return self.call("grep", pattern=pattern, paths=[folder])

    def edit(self, name, old, new):
        return self.call("edit", path=self.path(name), old_str=old, new_str=new)

    def write(self, name, text):
        return self.call("create", path=self.path(name), file_text=text)

    def shell(self, line):
        return self.call("bash", command=line, description="d")

    def mcp(self, tool, **arguments):
        return self.call(f"sidegraph-{tool}", **arguments)

    def spawn(self, prompt):
        return self.call(
            "task", name="child", description="d", prompt=prompt, agent_type="general-purpose", mode="sync"
        )


class Gemini(Host):
    name = program = "gemini"
    variables = (("GEMINI_API_KEY", "scripted"), ("GOOGLE_GEMINI_BASE_URL", URL), ("GEMINI_CLI_NO_RELAUNCH", "true"))

    def home_files(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        return {".gemini/settings.json": settings, ".gemini/trustedFolders.json": {str(self.repo.path): "TRUST_FOLDER"}}

    def talk(self, scripts, *options):
        return self.run("-p", next(iter(scripts)), "--yolo", "-m", "gemini-2.5-flash", *options, scripts=scripts)

    def read(self, name):
        return self.call("read_file", file_path=name)

    def search(self, pattern, folder):
        return self.call("grep_search", pattern=pattern, dir_path=folder)

    def edit(self, name, old, new):
        return self.call("replace", file_path=name, old_string=old, new_string=new, instruction="i")

    def write(self, name, text):
        return self.call("write_file", file_path=name, content=text)

    def shell(self, line):
        return self.call("run_shell_command", command=line)

    def mcp(self, tool, **arguments):
        return self.call(f"mcp_sidegraph_{tool}", wait_for_previous=True, **arguments)

    def spawn(self, prompt):
        return self.call("invoke_agent", agent_name="generalist", prompt=prompt)


class OpenCode(Host):
    name = program = "opencode"
    variables = (("OPENCODE_DISABLE_MODELS_FETCH", "1"), ("npm_config_offline", "true"))

    def __init__(self, repo, home):
        super().__init__(repo, home)
        ripgrep = next(PROGRAMS.parent.glob("@openai/**/rg"))  # OpenCode would download one. Codex has its own.
        self.env["PATH"] += f"{os.pathsep}{ripgrep.parent}"

    def home_files(self):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}, "models": {"model": {}}}
        return {".config/opencode/opencode.json": {"model": "scripted/model", "provider": {"scripted": provider}}}

    def talk(self, scripts, *options):
        return self.run("run", "--title", "t", *options, next(iter(scripts)), scripts=scripts)

    def read(self, name):
        return self.call("read", filePath=self.path(name))

    def search(self, pattern, folder):
        return self.call("grep", pattern=pattern, path=self.path(folder))

    def edit(self, name, old, new):
        return self.call("edit", filePath=self.path(name), oldString=old, newString=new)

    def write(self, name, text):
        return self.call("write", filePath=self.path(name), content=text)

    def shell(self, line):
        return self.call("bash", command=line)

    def mcp(self, tool, **arguments):
        return self.call(f"sidegraph_{tool}", **arguments)

    def spawn(self, prompt):
        return self.call("task", description="d", prompt=prompt, subagent_type="general")
