"""Real repositories, and the real command line, for tests."""

import contextlib
import json
import os
import subprocess
import sysconfig
from pathlib import Path

from click.testing import CliRunner

DATA = Path(__file__).parent / "data"
BIN = Path(sysconfig.get_path("scripts"))
ON_WINDOWS = os.name == "nt"
KEPT = ("PATH", "TMPDIR", "TEMP", "SYSTEMROOT", "COMSPEC", "PATHEXT", "NODEFAULTCURRENTDIRECTORYINEXEPATH", "CI")

SHOP = {
    "shop/__init__.py": "",
    "shop/pay.py": """\
RETRIES = 3


def charge(card, amount):
    for attempt in range(RETRIES):
        receipt = card.debit(amount, attempt=attempt)
        if receipt.settled:
            return receipt
    raise TimeoutError("the gateway never settled")


def refund(receipt):
    return receipt.record.credit(receipt.amount, reason="refund")
""",
    "shop/cart.py": """\
from shop.pay import charge


class Cart:
    def __init__(self):
        self.items = []

    def total(self):
        return sum(item.price * item.count for item in self.items)

    def checkout(self, card):
        return charge(card, self.total())
""",
    "README.md": "# Shop\n\n## Payments\n\nCards are charged at checkout.\n",
}


def isolate(home, monkeypatch):
    """Nothing of the developer's environment reaches a test. The caller is a person's script."""
    for name in list(os.environ):
        if name not in KEPT and not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    line_ends = f"[core]\nautocrlf = {ON_WINDOWS}\n"  # As Git for Windows sets it.
    (home / ".gitconfig").write_text(f"[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n{line_ends}")
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("SIDEGRAPH_SCRIPT", "1")


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", "main", *options)
        return repo

    @classmethod
    def shop(cls, path, *options):
        repo = cls.create(path, *options)
        repo.commit(SHOP)
        return repo

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.url, path)
        return Repo(path)

    @property
    def url(self):
        """Git's own build for Windows wants no slash before the drive."""
        return self.path.as_uri().replace("///", "//") if ON_WINDOWS else self.path.as_uri()

    def write(self, files):
        """Text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *args, code=0, agent=False, stdin=None, env=None):
        """Run `sidegraph` in this process. The result has `stdout`, `stderr` and `output`, which is both."""
        from sidegraph.cli.main import main

        env = ({"CLAUDECODE": "1"} if agent else {}) | (env or {})
        with contextlib.chdir(self.path):
            result = CliRunner().invoke(main, list(map(str, args)), input=stdin, env=env, catch_exceptions=False)
        assert code is None or result.exit_code == code, result.output
        return result

    def index(self, freshness="full", session=""):
        from sidegraph.index.reader import open_index
        from sidegraph.workspace import Workspace

        return open_index(Workspace(str(self.path), session), freshness)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def propose(self, *drafts, **options):
        """Write drafts through `add --from`, and give the answer."""
        return self.json("add", "--from", "-", stdin="\n".join(map(json.dumps, drafts)), **options)

    def add(self, title, *anchors, agent=False, **fields):
        """Write one decision, and give its id."""
        draft = {"kind": "gotcha", "title": title, "choice": f"Mind this: {title}", "anchors": anchors} | fields
        return self.propose(draft, agent=agent)["records"][0]["id"]

    def show(self, record):
        return self.json("show", record)["records"][0]

    def titles(self, *args, **options):
        return [record["title"] for record in self.json(*args, **options)["records"]]
