import json
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

import click

from sidegraph.cli.common import Command, report, wants_json
from sidegraph.cli.terminal import say
from sidegraph.git import Git
from sidegraph.hosts.main import respond
from sidegraph.index.targets import Target
from sidegraph.model.records import Actor
from sidegraph.recall import context
from sidegraph.recall.answer import Answer
from sidegraph.recall.nearby import push
from sidegraph.service import drafting
from sidegraph.service.request import open_request
from sidegraph.sync import sync

_BEFORE = """\
def charge(card, amount, order):
    receipt = card.debit(amount, key=order.id)
    if receipt.timed_out:
        return card.look_up(order.id)
    return receipt
"""
_AFTER = _BEFORE.replace("charge", "take_payment")
_GOTCHA = {
    "kind": "gotcha",
    "title": "Never retry a charge that timed out",
    "choice": "Look the order up instead: the gateway may have taken the money.",
    "rejected": "Three retries with backoff. They charged customers twice.",
}
_TARGET = "shop/pay.py::charge"
_COMMAND = "make clean-data"
_TRAP = {
    "kind": "gotcha",
    "title": "make clean-data also deletes the uploads",
    "choice": "Run make clean, which keeps them.",
}


@click.command("demo", cls=Command)
def command() -> None:
    """See the whole loop in a scratch repository."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        found = _play(Path(folder), (lambda _: None) if wants_json() else say)
    report(found.json(), "\nThe scratch repository is gone. Run `sidegraph init` in your own.")


def _play(root: Path, tell: Callable[[str], None]) -> Answer:
    def commit(files: dict[str, str], message: str) -> None:
        for name, text in files.items():
            (root / name).write_text(text, encoding="utf-8")
        git.run("add", "--all")
        identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgSign=false")
        git.run(*identity, "-c", "core.hooksPath=none", "commit", "--message", message)

    git = Git(str(root))
    git.run("init")
    (root / "shop").mkdir()
    commit({"shop/pay.py": _BEFORE}, "Charge cards")
    tell(f"1. A shop has this in shop/pay.py:\n\n{_BEFORE}")
    tell(f"2. Someone records what the code cannot tell:\n\n{_add_command(_GOTCHA | {'anchor': _TARGET})}")
    with open_request(str(root), by=Actor(kind="script", name="demo")) as request:
        tell(drafting.add(request, [_GOTCHA | {"anchors": [_TARGET]}]).text)
    commit({}, "Record why")
    (root / "shop/pay.py").unlink()
    commit({"shop/billing.py": _AFTER}, "Move charging into billing")
    tell(f"\n3. Later the function is renamed, and moved to shop/billing.py:\n\n{_AFTER}")
    with open_request(str(root)) as request:
        tell(f"$ sidegraph sync\n{sync(request.index).text()}")
        found = push(request.index, [Target("file", "shop/billing.py")], (), context.BUDGET, 3)
    tell(f"\n4. An agent opens shop/billing.py, and its host's hook hands it this, unasked:\n\n{found.text}")
    tell(f"\n5. A record can also wait for a mistake, in any file:\n\n{_add_command(_TRAP | {'when-runs': _COMMAND})}")
    with open_request(str(root), by=Actor(kind="script", name="demo")) as request:
        drafting.add(request, [_TRAP | {"when": [{"runs": _COMMAND}]}])
    line = f"{_COMMAND} && make test"
    tell(f"\n6. An agent is about to run `{line}`, and the hook answers:\n\n{_denial(root, line)}")
    return found


def _add_command(options: dict[str, str]) -> str:
    return "$ sidegraph add " + " \\\n    ".join(f"--{name} {shlex.quote(text)}" for name, text in options.items())


def _denial(root: Path, line: str) -> str:
    """Return what the hook tells Claude Code about a shell line."""
    event = {"hook_event_name": "PreToolUse", "cwd": str(root), "tool_name": "Bash", "tool_input": {"command": line}}
    answer = json.loads(respond(json.dumps(event).encode(), "claude-code"))
    return str(answer["hookSpecificOutput"]["permissionDecisionReason"])
