"""A scratch copy of a repository, and the ways of timing work in it. Times are wall milliseconds."""

import contextlib
import itertools
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

RUNS = 5
QUIET = {"CODEGRAPH_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CODEGRAPH_NO_DAEMON": "1", "CODEGRAPH_NO_DOWNLOAD": "1"}
serial = itertools.count()


class Subject:
    def __init__(self, folder, source, copies=1, programs=Path(sys.executable).parent):
        self.root, self.source, self.figures = folder / "repo", source, {}
        folder.mkdir(parents=True)
        (folder / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
        self.env = {"HOME": str(folder), "PATH": f"{programs}:/usr/bin:/bin", "LANG": "C.UTF-8", **QUIET}
        self.env["SIDEGRAPH_SCRIPT"] = "1"
        subprocess.run(["git", "clone", "-q", source, self.root], env=self.env, check=True)
        if copies > 1:
            self._multiply(copies)
        time.sleep(1)  # Git reads a file again and again while it is as new as git's own index.
        self.run("git", "status")
        self.size = self.run("git", "ls-files").count("\n")

    def run(self, *command, stdin=""):
        done = subprocess.run(command, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr and "Error:" not in done.stderr, done.stderr
        return done.stdout

    def commit(self):
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "Change")

    def time(self, row, work, before=lambda: None, runs=RUNS):
        """The median of `runs`. What `before` gives is passed to `work`, unless it is None."""
        times = []
        for _ in range(runs):
            given = before()
            time.sleep(0.03)
            start = time.perf_counter()
            result = work() if given is None else work(given)
            times.append(1000 * (time.perf_counter() - start))
        self.note(row, statistics.median(times))
        return result

    def cold(self, row, *command):
        """One run, with the peak memory of the process and its children together."""
        start, peak, null = time.perf_counter(), 0, subprocess.DEVNULL
        process = subprocess.Popen(command, cwd=self.root, env=self.env, stdin=null, stdout=null, stderr=null)
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.05)
        assert process.returncode == 0, command
        self.note(row, 1000 * (time.perf_counter() - start))
        self.note(f"{row}, MB", peak)

    def note(self, row, figure):
        self.figures[row] = figure
        print(f"{self.root.parent.name:18} {figure:9,.0f}  {row}", file=sys.stderr)

    def edit(self, path):
        with (self.root / path).open("a") as file:
            file.write(f"{'#' if path.endswith(('.py', '.rb')) else '//'} edit {next(serial)}\n")

    def event(self, name, **fields):
        """A hook's input, in a new conversation."""
        return json.dumps({"session_id": f"s{next(serial)}", "cwd": str(self.root), "hook_event_name": name} | fields)

    def reading(self, path):
        return self.event("PreToolUse", tool_name="Read", tool_input={"file_path": str(self.root / path)})

    @contextlib.contextmanager
    def server(self, *command):
        """Gives a function that calls a tool. Plain JSON-RPC, so that no client library's time is counted."""

        def ask(method, params):
            process.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": next(serial), "method": method, "params": params}) + "\n"
            )
            while "id" not in (reply := json.loads(process.stdout.readline())):
                pass
            assert not reply["result"].get("isError"), reply
            return reply["result"]

        start, pipe = time.perf_counter(), subprocess.PIPE
        streams = {"stdin": pipe, "stdout": pipe, "stderr": subprocess.DEVNULL, "text": True, "bufsize": 1}
        with subprocess.Popen(command, cwd=self.root, env=self.env, **streams) as process:
            client = {"name": "bench", "version": "0"}
            ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
            process.stdin.write('{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
            listed = ask("tools/list", {})
            self.note("MCP: start to `tools/list`", 1000 * (time.perf_counter() - start))
            self.note("MCP: `tools/list`, characters", len(json.dumps(listed)))
            yield lambda tool, **arguments: str(ask("tools/call", {"name": tool, "arguments": arguments}))
            self.note("MCP: server, MB", megabytes(process.pid, "VmHWM"))

    def _multiply(self, copies):
        """Each copy's Python files get a line of their own, so that no cache can serve one copy with another's."""
        for number in range(1, copies):
            folder = self.root / f"copy{number}"
            shutil.copytree(self.source, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            for path in folder.rglob("*.py"):
                path.write_bytes(path.read_bytes() + b"\n# copy %d\n" % number)
        self.commit()


def megabytes(pid, field="VmRSS"):
    try:
        own = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
    except OSError:
        return 0
    return (int(own[1]) / 1024 if own else 0) + sum(megabytes(child, field) for child in children)
