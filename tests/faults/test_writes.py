"""Each command that writes is failed at its write steps. SIDEGRAPH_TEST_THOROUGH=1 tries every fault at every step."""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

import pytest

from sidegraph.doctor.verify import verify
from sidegraph.store.files import SECTIONS
from tests.faults.support import (
    CHARGE,
    THOROUGH,
    Child,
    everything_in,
    forks,
    make_read_only,
    make_writable,
    quickly_read,
    rebuilt,
)
from tests.support import SHOP, Repo, isolate

pytestmark = forks

SECRET = "xyzzy"
ADR = "# {0}. Queue {0}\n\n## Status\n\n{1}\n\n## Context\n\nOrders pile up.\n\n## Decision\n\nUse queue {0}.\n"
WARNING = "\n\n# WARNING: do not raise this, because the gateway bans us after ten calls in one second.\nLIMIT = 10\n"
RULE = {"type": "forbid", "from": ["shop/cart.py"], "to": ["shop/pay.py"]}
NEW = "add --kind adr --title New --choice So --anchor " + CHARGE
COMMANDS = {
    "add": NEW,
    "supersede": NEW + " --supersedes {Plain}",
    "batch": "add --from drafts.json",
    "personal": NEW + " --scope personal",
    "promote": "promote {Mine}",
    "accept": "ratify --accept {Draft}",
    "accept-frozen": "ratify --freeze --accept {Rule}",
    "drop": "ratify --drop {Draft} --reason No",
    "retire": "retire {Plain} --reason Over",
    "edit": "edit {Plain} --title Reworded",
    "confirm": "confirm {Drifted}",
    "anchor": "anchor {Plain} --add shop/cart.py",
    "lock": "lock {Plain}",
    "undo": "undo {Plain}",
    "pin": "sync --pin",
    "rebuild": "sync --rebuild",
    "freeze": "freeze {Broken}",
    "dismiss": "suggest --dismiss {suggestion}",
    "purge": "purge {Leak}",
    "fix": "doctor --fix",
    "import": "import docs/adr",
    "trigger": NEW + " --when-runs deploy --anchor shop/pay.py:6-7 --anchor **/*.md --anchor package:httpx",
    "key": NEW + " --anchor ci.yml::jobs.test --when-writes print($$$) --when-language python",
    "instructions": "import CLAUDE.md",
    "merged-store": "import merged/.sidegraph",
    "withdraw": "ratify --drop {Promoted}",
    "reword-promoted": "edit {Promoted} --title Public",
    "other-hosts": "init --no-hooks --host copilot --host gemini --host opencode --host cursor",
    "unwire": "init --remove",
    "opt-out": "retire {Shared} --reason Elsewhere",
    "export-rules": "export rules --host cursor",
    "export-adr": "export adr out",
    "export-okf": "export okf out",
    "export-block": "export agents-md",
    "init": "init --host claude-code --ratify-policy auto-all",
}
UNFINISHED = {
    "purge": {"unpurged"},
    "fix": {"edited", "damaged", "orphan"},
    "import": {"orphan"},
    "merged-store": {"orphan"},
}
FAULTS = ("killed", "full", "read-only")


class Bench:
    """A repository that is put back after each trial, while its index lives on."""

    def __init__(self, folder):
        self.folder = folder
        self.repo = repo = Repo.shop(folder / "shop")
        accepted, replaced = "Accepted\n\nSupersedes [1](0001-a.md)", "Superseded by [2](0002-b.md)"
        facts = [{"kind": "adr", "title": f"Batch {n}", "choice": "So", "facts": [f"Fact {n}"]} for n in range(2)]
        documents = {"docs/adr/0001-a.md": ADR.format(1, replaced), "docs/adr/0002-b.md": ADR.format(2, accepted)}
        documents["docs/adr/0003-c.md"] = ADR.format(3, "Deprecated")
        documents["ci.yml"] = "jobs:\n  test: make\n"
        documents["CLAUDE.md"] = "# Rules\n\n- Never run `make wipe`.\n- Always round the sums in `shop/cart.py`.\n"
        repo.commit({**documents, "drafts.json": json.dumps(facts), "AGENTS.md": "# Ours\n", "shop/old.py": "X = 1\n"})
        repo.add("Plain", CHARGE)
        repo.add("Drifted", "shop/cart.py::Cart.total")
        repo.add("Moved", "shop/pay.py::refund")
        repo.add("Leak", choice=SECRET)
        repo.add("Draft", agent=True)
        repo.add("Mine", scope="global")
        repo.add("Rule", kind="constraint", rule=RULE, agent=True)
        repo.add("Broken", kind="constraint", rule=RULE | {"from": ["shop/old.py"]})
        source = Repo.shop(folder / "source")
        source.add("Shared", "**/cart.py")
        shutil.copytree(source.path / ".sidegraph", repo.path / "vendor/.sidegraph")
        source.add("Later", "shop/pay.py", supersedes=[source.add("Earlier", "shop/pay.py")])
        source.run("retire", source.add("Ended"), "--reason", "Over")
        shutil.move(source.path / ".sidegraph", folder / "merged")
        shutil.rmtree(source.path)
        repo.commit({".sidegraph/config.yaml": "include: [vendor]\n"})
        pay, cart = SHOP["shop/pay.py"].replace("def refund", "def repay"), SHOP["shop/cart.py"].replace("* item.", "+")
        repo.commit({"shop/pay.py": pay + WARNING, "shop/cart.py": cart, "shop/old.py": "import shop.pay\n"})
        self.ids = {record["title"]: record["id"] for record in repo.json("list")["records"]}
        self.ids["suggestion"] = repo.json("suggest")["suggestions"][0]["id"]
        self.start = self.files()

    def files(self):
        """Those that last: not git's, and not the disposable ones."""
        found = {}
        for folder, below, names in os.walk(self.folder):
            below[:] = {"hooks"} & {*below} if folder.endswith(".git") else set(below) - {"local"}
            paths = [Path(folder, name) for name in names if not folder.endswith(".git") and ".sample" not in name]
            found |= {path: path.read_bytes() for path in paths}
        return found

    def reset(self, name):
        make_writable(self.folder)
        now = self.files()
        for path in now.keys() - self.start.keys():
            path.unlink()
        for path, content in self.start.items() - now.items():
            path.write_bytes(content)
        for folder in ("data/personal", "shop/out"):
            shutil.rmtree(self.folder / folder, ignore_errors=True)
        stored = {path.stem[-16:]: path for path in self.start}
        if name == "fix":
            stored[self.ids["Plain"]].write_bytes(self.start[stored[self.ids["Plain"]]].replace(b"Plain", b"Plane"))
            stored[self.ids["Draft"]].write_bytes(self.start[stored[self.ids["Draft"]]].replace(b"Draft", b"Drift"))
            stored[self.ids["Moved"]].write_text("{")
            stored[self.ids["Leak"]].unlink()
        if name == "merged-store":
            shutil.copytree(self.folder / "merged", self.repo.path / "merged/.sidegraph", dirs_exist_ok=True)
        if "{Promoted}" in COMMANDS[name]:
            self.ids["Promoted"] = self.repo.json("promote", self.ids["Mine"])["records"][0]["id"]
        if name == "unwire":
            self.run("init")
        if name == "init":
            shutil.rmtree(self.repo.path / ".sidegraph/local")
        else:
            quickly_read(self.repo)

    def run(self, name):
        result = self.repo.run(*COMMANDS[name].format(**self.ids).split(), code=None)
        return {"refused": result.stderr.startswith("Error: ") or "[Errno" in result.stdout, "output": result.output}

    def outcome(self, name, allowed=frozenset()):
        """What the command has achieved, apart from new ids and times. It also checks the store and the index."""
        warm = quickly_read(self.repo)
        with rebuilt(self.repo) as fresh:
            assert warm == everything_in(fresh)
            assert {finding.code for finding in verify(fresh)} <= allowed
            verbs = fresh.indexer.storage.db.column("SELECT DISTINCT kind FROM entries ORDER BY kind")
        records = sorted(
            (
                record["title"],
                record["status"],
                record["locked"],
                [(a["state"], str(a["recorded"])) for a in record["anchors"]],
            )
            for record in warm[0]
        )
        others = {path: text for path, text in self.files().items() if path.parent.parent.name not in SECTIONS}
        store = (self.repo.path / ".sidegraph").rglob("*") if name == "purge" else ()
        leaks = any(SECRET.encode() in path.read_bytes() for path in store if path.is_file())
        return records, verbs, {path: text for path, text in others.items() if path.suffix != ".tmp"}, leaks


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    with pytest.MonkeyPatch.context() as patch:
        isolate(tmp_path_factory.mktemp("home"), patch)
        patch.setenv("SIDEGRAPH_HOME", str(folder / "data"))
        return Bench(folder)


@pytest.fixture
def bench(built, monkeypatch):
    monkeypatch.setenv("SIDEGRAPH_HOME", str(built.folder / "data"))
    return built


@pytest.mark.parametrize("name", COMMANDS)
def test_a_failed_write_loses_nothing_and_can_be_run_again(bench, name):
    bench.reset(name)
    steps = Child(lambda: failing(bench, name)).result()["steps"]
    wanted = bench.outcome(name)
    assert not wanted[-1]
    for fault, step in trials(steps):
        print(fault, "at step", step, steps[step])
        bench.reset(name)
        result = Child(lambda: failing(bench, name, fault, step)).result()  # noqa: B023
        make_writable(bench.folder)
        if result and not result["refused"]:
            assert bench.outcome(name) == wanted, result["output"]
        elif bench.outcome(name, UNFINISHED.get(name, set())) != wanted:
            assert not (again := bench.run(name))["refused"], again["output"]
            assert bench.outcome(name, UNFINISHED.get(name, set()) & {"orphan"}) == wanted
        assert fault != "full" or not [path for path in bench.files() if path.suffix == ".tmp"]
        assert ".sidegraph/local" not in bench.repo.git("status", "--porcelain", "-uall")


def trials(steps):
    """By default, three of the steps around the files that last, with another fault at each."""
    if THOROUGH:
        return itertools.product(FAULTS, range(len(steps)))
    telling = [at for at, step in enumerate(steps) if step in ("open", "os.rename", "os.remove")] or [0]
    chosen = (telling[-1], telling[len(telling) // 2 - 1], telling[0])
    return zip(FAULTS, chosen, strict=True)


def failing(bench, name, fault=None, at=None):
    """In a child: run the command, and bring the fault on just before the write step `at`."""
    steps, busy = [], []

    def step(kind):
        if not busy:
            steps.append(kind)
            if len(steps) - 1 == at:
                busy.append(fault)
                bring_on(fault, bench.folder)

    def audit(event, arguments):
        if event in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.utime", "os.chmod"):
            writes = event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)
            needless = event == "os.mkdir" and os.path.isdir(arguments[0])
            if writes and not needless and str(arguments[0]).startswith(str(bench.folder)):
                step(event)

    def connect(*args, original=sqlite3.connect, **options):
        connection = original(*args, **options)
        connection.set_trace_callback(lambda sql: sql.strip() in ("BEGIN IMMEDIATE", "COMMIT") and step(sql.strip()))
        return connection

    sys.addaudithook(audit)
    sqlite3.connect = connect
    return bench.run(name) | {"steps": steps}


def bring_on(fault, folder):
    if fault == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == "full":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # No file can grow, and SQLite meets real I/O errors.
    else:
        make_read_only(folder)
