"""What is timed of Sidegraph."""

import contextlib
import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from statistics import median

from subject import Subject, serial

from sidegraph.index.reader import open_index
from sidegraph.workspace import Workspace

COLD = "cold build (`init`)"
SYNC = "`sync` after one edit"
HOOK = ("sidegraph-hook", "claude-code")
_CLOCK = """
new MutationObserver(() => (window.changed = performance.now())).observe(document, {childList: true, subtree: true});
addEventListener("input", () => (window.typed = performance.now()), true);
"""
_NOT_THE_PRODUCT = re.compile(r"(^|/)(tests?|docs?|examples?|vendor|testdata)/|_test\.|\.md$")


def set_up(subject, records):
    """Records on top-level symbols, in sentences from the repository's own comments and docs; drafts of rules."""
    subject.cold(COLD, "sidegraph", "init", "--host", "none", "--no-hooks")
    with open_index(Workspace(str(subject.root)), "quick") as index:
        paths = [file.path for file in index.graph.files() if not _NOT_THE_PRODUCT.search(file.path)]
        top = [
            (path, each.name)
            for path in paths
            for each in index.graph.symbols(path)
            if each.parent < 0 and each.kind != "constant"
        ]
    chance = random.Random(1)
    prose = subject.run("git", "grep", "-ohIE", "[A-Z][a-z]+( [a-z]+){6,20}", "--", ":!copy*")
    sentences = sorted(set(prose.splitlines()))
    top = sorted(set(top))
    picked = chance.sample(top * (records // len(top) + 1), records)
    subject.drafts = [
        {"kind": chance.choice(["adr", "lesson", "constraint", "gotcha"]), "anchors": [f"{path}::{name}"]}
        | {"title": f"{name}: {chance.choice(sentences)}"}
        | {field: ". ".join(chance.sample(sentences, 2)) for field in ("context", "choice", "rejected")}
        for path, name in picked
    ]
    counts = Counter(path for path, _ in picked)
    subject.busy = min(counts, key=lambda path: (abs(counts[path] - 10), path))
    subject.bare = next(path for path in paths if path not in counts)
    subject.symbol = next(name for path, name in picked if path == subject.busy)
    subject.task = " ".join(subject.drafts[0]["choice"].split()[:8])
    lines = "\n".join(map(json.dumps, subject.drafts))
    subject.time(
        "`add --from`, all records", lambda: subject.run("sidegraph", "add", "--from", "-", stdin=lines), runs=1
    )
    folders = [
        folder for folder, _ in Counter(path.rpartition("/")[0] for path in paths if "/" in path).most_common(19)
    ]
    rules = [
        {"kind": "constraint", "title": f"{folder} needs no telnet", "choice": "Keep it so."}
        | {"rule": {"type": "forbid", "from": [f"{folder}/**"], "to": ["package:telnetlib"]}, "anchors": [f"{folder}/"]}
        for folder in [subject.busy.rpartition("/")[0], *folders]
        if not subject.bare.startswith(f"{folder}/")
    ]
    subject.rules = "\n".join(map(json.dumps, rules))
    subject.commit()
    time.sleep(1)
    subject.run("git", "status")
    subject.run("sidegraph", "sync")


def commands(subject):
    def command(line, before=lambda: None, row=None, runs=5):
        def work(record=""):
            return subject.run("sidegraph", *line.format(id=record, target=target, n=next(serial)).split())

        subject.time(row or f"`{line.split(' {')[0]}`", work, before, runs)

    def added(*options):
        line = f"sidegraph add --kind gotcha --title t{next(serial)} --choice c --anchor {target} --json"
        return json.loads(subject.run(*line.split(), *options))["records"][0]["id"]

    target, folder = f"{subject.busy}::{subject.symbol}", subject.root.parent
    record = added()
    subject.time("`git status`", lambda: subject.run("git", "status"))
    for line in (
        "why {target}",
        "show {id}",
        "log {target}",
        "list",
        "verify",
        "doctor",
        "stats",
        "graph imports",
        "domains",
        "trailers",
        "completion bash",
    ):
        command(line, lambda: record)
    for name, rest in (("search", subject.task), ("blame", subject.busy), ("graph symbols", subject.busy)):
        command(f"{name} {rest}", row=f"`{name}`")
    command("graph callers {target}")
    command("sync", lambda: subject.edit(subject.busy), SYNC)
    command("add --kind gotcha --title t{n} --choice c --anchor {target}", row="`add`")
    command("ratify --accept {id}", lambda: added("--propose"), runs=3)
    for line in ("edit {id} --title t{n}", "retire {id} --reason r", "confirm {id}", "lock {id}", "undo {id}"):
        command(line, added, runs=3)
    command("unlock {id}", lambda: subject.run("sidegraph", "lock", record) and record, runs=3)
    command(f"anchor {{id}} --add {subject.bare}", added, runs=1)
    command("promote {id}", lambda: added("--scope", "personal"), runs=1)
    for line in ("domains suggest", "map", "suggest", "export agents-md", "demo"):
        command(line, runs=3)
    result = {"message": {"text": "Unused"}, "ruleId": "R1"}
    result["locations"] = [
        {"physicalLocation": {"artifactLocation": {"uri": subject.busy}, "region": {"startLine": 1}}}
    ]
    (folder / "f.sarif").write_text(
        json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": [result]}]})
    )
    command(f"findings ingest {folder}/f.sarif", row="`findings ingest`", runs=1)
    for kind in ("okf", "adr"):
        command(f"export {kind} {folder}/{kind}", row=f"`export {kind}`", runs=1)
    command(f"ui --export {folder}/page.html", row="`ui --export`", runs=1)
    command("export rules --host claude-code --check", row="`export rules --check`", runs=1)
    for path in sorted((folder / "adr").iterdir())[1000:]:
        path.unlink()
    command(f"import {folder}/adr --dry-run", row="`import --dry-run`, up to 1,000 of those", runs=1)
    subject.commit()
    with _rules(subject) as ids:
        command("check", lambda: subject.edit(subject.busy), "`check` after one edit")
        command("freeze {id}", lambda: ids[0], runs=1)
        command("check --base HEAD~ --format markdown", row="`check` as Markdown, on one commit", runs=1)


def common_hooks(runner, subject, tool, start):
    """`runner` is this subject, or a peer's copy of it."""
    for row, path in (("tool hook, with records", subject.busy), ("tool hook, none", subject.bare)):
        text = runner.time(
            row, lambda event: runner.run(*tool, stdin=event), lambda path=path: runner.reading(path), 21
        )
        assert path == subject.bare or "additionalContext" in text
    event = {"source": "startup"}
    assert runner.time(
        "start hook", lambda event: runner.run(*start, stdin=event), lambda: runner.event("SessionStart", **event)
    )


def hooks(subject):
    def hook(row, before, runs=5):
        return subject.time(row, lambda event: subject.run(*HOOK, stdin=event), before, runs)

    def after(change, runner=subject, path=subject.busy):
        change()
        return runner.reading(path)

    def edited():
        subject.edit(subject.busy)
        return subject.event(
            "PostToolUse", tool_name="Edit", tool_input={"file_path": str(subject.root / subject.busy)}
        )

    subject.time(
        '`python -c "import json, sqlite3"`', lambda: subject.run(sys.executable, "-c", "import json, sqlite3"), runs=21
    )
    common_hooks(subject, subject, HOOK, HOOK)
    hook("prompt hook", lambda: subject.event("UserPromptSubmit", prompt=f"Fix `{subject.symbol}` in {subject.busy}"))
    hook("stop hook", lambda: subject.event("Stop"))
    with _rules(subject):
        hook("post-edit hook, with rules", edited)
    subject.commit()
    switches = iter(["HEAD~", "-"] * 2)
    hook("first tool hook after a checkout", lambda: after(lambda: subject.run("git", "checkout", next(switches))), 4)
    renamed = subject.busy.replace(".", "_moved.")
    assert hook(
        "first tool hook after a rename",
        lambda: after(lambda: subject.run("git", "mv", subject.busy, renamed), path=renamed),
        1,
    )
    subject.run("git", "mv", renamed, subject.busy)
    clone = Subject(subject.root.parent.with_suffix(".clone"), subject.root)
    assert subject.time(
        "first tool hook in a fresh clone", lambda: clone.run(*HOOK, stdin=clone.reading(subject.busy)), runs=1
    )
    subject.run("sidegraph", "sync")


def hosts(subject):
    """A read with records, in each host's own form."""
    path = str(subject.root / subject.busy)
    for host, name, tool, argument in (
        ("claude-code", "PreToolUse", "Read", "file_path"),
        ("copilot", "PreToolUse", "Read", "path"),
        ("gemini", "AfterTool", "read_file", "file_path"),
        ("opencode", "tool.execute.after", "read", "filePath"),
        ("cursor", "postToolUse", "Read", "file_path"),
    ):

        def reading(name=name, tool=tool, argument=argument, host=host):
            own = {"conversation_id": f"c{next(serial)}"} if host == "cursor" else {}
            return subject.event(name, tool_name=tool, tool_input={argument: path}, **own)

        def hook(event, host=host):
            return subject.run("sidegraph-hook", host, stdin=event)

        assert "recorded reasons" in subject.time(f"tool hook on {host}", hook, reading, 21)


def common_tools(runner, subject, call, anchor):
    def draft():
        words = f"number {next(serial)}"
        return [
            {
                "kind": "gotcha",
                "title": f"{subject.task} {words}",
                "context": words,
                "choice": words,
                "anchors": [anchor],
            }
        ]

    call("get_task_context", files=[subject.busy])
    assert runner.time("`get_task_context`", lambda: call("get_task_context", files=[subject.busy]), runs=11)
    runner.time("`propose_decisions`", lambda drafts: call("propose_decisions", drafts=drafts), draft)


def tools(subject):
    target = f"{subject.busy}::{subject.symbol}"
    record = json.loads(subject.run("sidegraph", "why", target, "--json"))["records"][0]["id"]
    with subject.server("sidegraph", "mcp") as call:
        common_tools(subject, subject, call, target)
        files = (draft["anchors"][0].partition("::")[0] for draft in subject.drafts)
        row = "`get_task_context`, over 41 files"
        subject.time(row, lambda path: call("get_task_context", files=[path]), lambda: next(files), 41)
        subject.time(
            "`get_task_context` with a task", lambda: call("get_task_context", files=[subject.busy], task=subject.task)
        )
        for tool, arguments in {
            "retrieve_decisions": {"query": subject.task},
            "get_entity_history": {"entity": target},
            "query_structure": {"entities": [target]},
            "drill_down": {},
            "check_changes": {},
            "propose_domains": {"drafts": [{"slug": "area", "title": "Area", "paths": [subject.busy]}]},
            "update_anchors": {"id": record, "add": [subject.busy]},
            "ratify": {},
        }.items():
            subject.time(f"`{tool}` (MCP)", lambda tool=tool, arguments=arguments: call(tool, **arguments), runs=3)


def page(subject):
    """In headless Chromium, by its own clock: from asking for a view, or from typing, to the page's last change."""
    from playwright.sync_api import sync_playwright

    def view(name):
        tab.goto("about:blank")
        tab.goto(f"{url}#/{name}", wait_until="networkidle", timeout=120_000)
        return tab.evaluate("changed")

    def search(draft):
        with tab.expect_request_finished():
            tab.get_by_role("searchbox").fill(draft["choice"][:24])
        tab.wait_for_timeout(400)
        return tab.evaluate("changed - typed")

    command = ["sidegraph", "ui", "--no-browser", "--json"]
    with subprocess.Popen(command, cwd=subject.root, env=subject.env, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with sync_playwright() as playwright:
                tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                tab.add_init_script(_CLOCK)
                for name in ("", "review", "attention", "suggestions", "files", "map", "rules", "records"):
                    subject.note(f"page: {name or 'first view'}", median(view(name) for _ in range(3)))
                subject.note("page: search", median(map(search, subject.drafts[:11])))
        finally:
            server.terminate()


def purge(subject):
    """Last, since it empties the index."""
    record = json.loads(subject.run("sidegraph", "why", subject.busy, "--json"))["records"][0]["id"]
    subject.time("`purge`", lambda: subject.run("sidegraph", "purge", record), runs=1)


@contextlib.contextmanager
def _rules(subject):
    """Rules are in force only for this, since the peers have none."""
    ids = [
        record["id"]
        for record in json.loads(subject.run("sidegraph", "add", "--from", "-", "--json", stdin=subject.rules))[
            "records"
        ]
    ]
    subject.run("sidegraph", "ratify", "--accept", *ids)
    yield ids
    subject.run("sidegraph", "retire", *ids, "--reason", "Timed")
