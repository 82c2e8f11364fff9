"""Many processes at once, a lost index, and a checkout that cannot be written."""

import json
import os
import random
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sidegraph.database import Database
from sidegraph.writes.propose import propose
from tests.faults.support import (
    CHARGE,
    THOROUGH,
    Child,
    assert_index_is_fresh,
    forks,
    make_read_only,
    make_writable,
    quickly_read,
)
from tests.hosts.conversation import Conversation
from tests.mcp.client import connect
from tests.support import BIN, SHOP

ROUNDS = 12 if THOROUGH else 1
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def together(work, count=8):
    children = [Child(lambda number=number: work(number)) for number in range(count)]
    return [child.result() for child in children]


def databases(repo):
    return [*repo.path.glob(".sidegraph/local/*/*.db"), *repo.path.glob(".git/sidegraph/*.db")]


@forks
def test_eight_processes_lose_nothing(shop):
    def work(number):
        wanted = {}
        for turn in range(ROUNDS):
            first, second = shop.add(f"First {number} {turn}", CHARGE), shop.add(f"Draft {number} {turn}", agent=True)
            verdict, status = ("--accept", "accepted") if number % 2 else ("--drop", "rejected")
            shop.run("ratify", verdict, second)
            third = shop.add(f"Third {number} {turn}", supersedes=[first])
            wanted |= {first: "superseded", second: status, third: "accepted"}
            assert f"Third {number} {turn}" in shop.titles("why", CHARGE, "--budget", 10**6)
            assert Conversation(shop, f"{number}-{turn}").read("shop/pay.py")
            if number == 0:
                shop.run("sync", "--rebuild")
            if number == 1:
                shop.run("purge", leak := shop.add(f"Leak {turn}"))
                wanted[leak] = "retired"
        return wanted

    wanted = {record_id: status for found in together(work) for record_id, status in found.items()}
    assert {record["id"]: record["status"] for record in assert_index_is_fresh(shop)} == wanted
    assert shop.json("verify")["findings"] == []


@forks
@pytest.mark.parametrize("index", ["sound", "unusable"])
def test_eight_racing_successors_give_one_winner(shop, index):
    old = shop.add("Old", CHARGE)
    for path in shop.path.glob(".sidegraph/local/*/index-*") if index == "unusable" else ():
        path.unlink()
        path.mkdir()

    def work(number):
        return shop.propose({"kind": "adr", "title": f"New {number}", "choice": "So", "supersedes": [old]}, code=None)

    answers = together(work)
    (winner,) = [record["id"] for answer in answers for record in answer["records"]]
    assert [f"superseded by {winner}" in problem for answer in answers for problem in answer["problems"]] == [True] * 7
    assert shop.show(old)["superseded_by"] == [winner]


def test_two_servers_and_a_command_line_write_at_once(shop):
    def batches(name):
        drafts = [{"kind": "adr", "title": f"{name} {n}", "choice": "So", "anchors": [CHARGE]} for n in range(50)]
        return [drafts[start : start + 10] for start in range(0, 50, 10)]

    def over_mcp(client, name):
        for batch in batches(name):
            client.call("propose_decisions", drafts=batch)

    with connect(shop, process=True) as one, connect(shop, process=True) as two, ThreadPoolExecutor() as pool:
        writers = [pool.submit(over_mcp, one, "One"), pool.submit(over_mcp, two, "Two")]
        for batch in batches("Three"):
            shop.propose(*batch)
        for writer in writers:
            writer.result()
    assert len({record["title"] for record in assert_index_is_fresh(shop)}) == 150


def test_a_server_ends_with_its_session(shop):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}).encode() + b"\n"
    shop.add("Retry", CHARGE)
    for ending in range(20 if THOROUGH else 2):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([BIN / "sidegraph", "mcp"], cwd=shop.path, start_new_session=True, **pipes) as server:
            server.stdin.write(request)
            server.stdin.flush()
            if ending % 2:  # The host dies in the middle of a message.
                server.stdin.write(request[:20])
                server.stdout.close()
            else:
                assert b"sidegraph" in server.stdout.readline()
            server.stdin.close()
            server.wait(60)
            server.stderr.read()
        if hasattr(os, "killpg"):
            with pytest.raises(ProcessLookupError):
                os.killpg(server.pid, 0)


@forks
@pytest.mark.parametrize("index", ["none", "stale"])
def test_a_read_only_checkout_answers(shop, tmp_path, index):
    shop.add("Never retry", CHARGE, when=[{"runs": "make pay"}])
    shop.commit({"shop/pay.py": None, "shop/billing.py": SHOP["shop/pay.py"]})
    repo = shop if index == "stale" else shop.clone(tmp_path / "clone")

    def work():
        make_read_only(repo.path)
        assert repo.titles("why", "charge") == ["Never retry"]
        assert repo.json("verify")["ok"]
        assert repo.json("sync", "--rebuild")["moved"][0]["to"]["path"] == "shop/billing.py"
        assert "Never retry" in Conversation(repo).read("shop/billing.py")
        assert "Match: make pay" in Conversation(repo).shell("make pay")
        assert "Cannot write" in repo.run("add", "--kind", "adr", "--title", "T", "--choice", "C", code=1).stderr
        with connect(repo) as client:
            return client.call("get_task_context", files=["shop/billing.py"])

    assert "Never retry" in Child(work).result()
    make_writable(repo.path)


@pytest.mark.parametrize("harm", ["deleted", "empty", "halved", "garbled", "page", "foreign"])
def test_any_command_recovers_from_a_harmed_database(shop, harm):
    shop.add("Never retry", "charge")
    chance = random.Random(1)
    for command in (["why", "charge"], ["search", "retry"], ["add", "--kind", "adr", "--title", "T", "--choice", "C"]):
        for path in [*databases(shop), *shop.path.glob(".sidegraph/local/*/lock")]:
            content = path.read_bytes()
            path.unlink()
            if harm == "foreign":
                Database(str(path), "CREATE TABLE meta (other)").rows("SELECT 1")
            elif harm != "deleted":
                kept = {"empty": 0, "halved": len(content) // 2, "garbled": 0, "page": 4096}[harm]
                path.write_bytes(content[:kept] + chance.randbytes(len(content) + 200) * (harm in ("garbled", "page")))
        assert shop.titles(*command) == ["T" if command[0] == "add" else "Never retry"]
    assert len(assert_index_is_fresh(shop)) == 2


def test_a_rebuild_mends_damage_that_sqlite_cannot_see(shop):
    shop.add("Never retry", CHARGE)
    with shop.index("quick") as index:
        index.indexer.storage.db.rows("UPDATE meta SET value = '{'")
    shop.run("sync", "--rebuild")
    assert shop.titles("list") == ["Never retry"]


def test_syncing_settles_and_leaves_git_clean(shop):
    shop.add("Never retry", CHARGE)
    shop.commit({"shop/pay.py": SHOP["shop/pay.py"].replace("def charge", "def take")})
    first, second, third = (shop.json("sync", *options) for options in ([], [], ["--rebuild"]))
    assert first == second == third
    assert first["moved"][0]["to"]["symbol"] == "take"
    Conversation(shop).read("shop/pay.py")
    assert shop.git("status", "--porcelain") == ""
    for path in databases(shop):  # WAL fails on WSL and network mounts.
        assert sqlite3.connect(path).execute("PRAGMA journal_mode").fetchone() == ("delete",)


def settle(repo):
    """Files that changed within the last clock tick are always checked again, which would hide a stale index."""
    time.sleep(0.05)
    repo.run("sync")


def test_a_hook_that_dies_halfway_leaves_no_half_update(shop, monkeypatch):
    shop.add("Never retry", CHARGE)
    settle(shop)
    shop.write({"shop/pay.py": "", "shop/billing.py": SHOP["shop/pay.py"]})
    time.sleep(0.05)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError), shop.index("quick") as index:
        patch.setattr("sidegraph.index.updating.passes.scan", lambda *_, **__: 1 / 0)
        index.look_at(["shop/pay.py"])
    assert assert_index_is_fresh(shop)[0]["anchors"][0]["path"] == "shop/billing.py"


def test_a_hook_scans_only_when_anchored_code_has_left_its_place(shop, monkeypatch):
    shop.add("Never retry", CHARGE)
    settle(shop)
    shop.write({"shop/pay.py": "def new():\n    pass\n\n\n" + SHOP["shop/pay.py"]})
    with monkeypatch.context() as patch:
        patch.setattr("sidegraph.index.updating.passes.scan", None)
        assert quickly_read(shop, ["shop/pay.py"])[0][0]["anchors"][0]["line"] == 8
    shop.write({"shop/pay.py": "", "shop/cart.py": SHOP["shop/pay.py"]})
    assert "Never retry" in Conversation(shop).read("shop/cart.py")


def test_a_slow_writer_does_not_place_anchors_in_code_that_has_changed_since(shop):
    draft = {"kind": "adr", "title": "Slow", "choice": "So", "anchors": ["shop/pay.py"]}
    with shop.index() as slow:
        shop.write({"shop/pay.py": "X = 1\n"})
        settle(shop)
        propose(slow, {"kind": "script", "name": ""}, [draft])
    assert [record["title"] for record in assert_index_is_fresh(shop)] == ["Slow"]
