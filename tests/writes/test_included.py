"""Another repository's store, served through `include`."""

import shutil

import pytest

from tests.faults.support import CHARGE, assert_index_is_fresh
from tests.hosts.conversation import Conversation, denial
from tests.support import SHOP, Repo
from tests.tools import needs_links, needs_sh
from tests.writes.test_merged import BROKEN_RULE, CONFIG, MERGED, problems, statuses

FOLDER = "vendor/Decisions"
LOCAL = ("-c", "protocol.file.allow=always")
WAYS = [pytest.param("submodule", marks=needs_sh), "subtree"]


@pytest.fixture
def source(tmp_path):
    repo = Repo.shop(tmp_path / "source")
    repo.ids = {
        "own": repo.add("Own code", CHARGE),
        "glob": repo.add("Every cart", "**/cart.py"),
        "trigger": repo.add("No force", when=[{"runs": "git push --force"}]),
        "draft": repo.add("A draft", "**/cart.py", agent=True),
        "rule": repo.add("Apart", agent=True, **BROKEN_RULE),
    }
    repo.run("ratify", "--freeze", "--accept", repo.ids["rule"])
    repo.commit()
    return repo


def including(source, path, how):
    repo = Repo.shop(path)
    if how == "submodule":
        repo.git(*LOCAL, "submodule", "add", "-q", source.url, FOLDER)
    else:
        repo.git("fetch", "-q", source.path, "main")
        repo.git("read-tree", f"--prefix={FOLDER}", "-u", "FETCH_HEAD")
    repo.commit({CONFIG: f"include: [./{FOLDER}/]\n"})
    return repo


@pytest.fixture(params=WAYS)
def host(request, source, tmp_path):
    return including(source, tmp_path / "host", request.param)


def test_its_globs_and_triggers_apply_here_and_its_own_code_stays_in_its_folder(host, source):
    assert "Every cart" in host.titles("why", "shop/cart.py")
    assert f"[from {FOLDER}]" in host.run("why", "shop/cart.py").stdout
    assert "Own code" not in host.titles("why", CHARGE)
    assert "Own code" in host.titles("why", f"{FOLDER}/{CHARGE}")
    (anchor,) = host.show(source.ids["own"])["anchors"]
    assert (anchor["path"], anchor["state"]) == (f"{FOLDER}/shop/pay.py", "current")
    assert "No force" in denial(Conversation(host).tool("Bash", command="git push --force"))
    assert problems(host) == ""
    assert [finding["code"] for finding in host.json("doctor", code=None)["findings"]] == ["rule"]
    assert_index_is_fresh(host)

    host.write({f"{FOLDER}/shop/pay.py": None, "shop/moved.py": SHOP["shop/pay.py"], "shop/pay.py": None})
    assert host.show(source.ids["own"])["anchors"][0]["state"] == "lost"


def test_a_person_opts_out_of_a_rule_or_freezes_its_violations(host, source):
    rule = source.ids["rule"]
    host.run("check", code=1)
    host.run("retire", rule, "--reason", "We have one layer", agent=True, code=1)
    host.run("retire", rule, "--reason", "We have one layer")
    host.run("check")
    assert (host.show(rule)["reason"], host.json("verify")["findings"]) == ("We have one layer", [])
    host.run("undo", rule)
    host.run("check", code=1)
    host.run("freeze", rule)
    host.run("check")
    assert host.git("status", "--porcelain", FOLDER) == ""
    assert_index_is_fresh(host)


def test_nothing_writes_to_it(host, source):
    record = source.ids["glob"]
    for command in (
        ["edit", record, "--title", "Other"],
        ["lock", record],
        ["undo", record],
        ["purge", record, "--yes"],
        ["anchor", record, "--add", CHARGE],
        ["ratify", "--accept", source.ids["draft"]],
    ):
        assert "read-only here" in host.run(*command, code=1).output
    host.run("ratify", "--all")
    host.run("sync", "--pin")
    host.run("export", "adr", host.path.parent / "adr")
    assert not any("Every cart" in file.read_text() for file in host.path.parent.glob("adr/*.md"))
    for path in (CONFIG, f"{FOLDER}/{CONFIG}"):
        assert ".sidegraph/" in denial(Conversation(host).tool("Write", file_path=str(host.path / path), content=""))
    assert host.git("status", "--porcelain") == ""


@needs_links
@needs_sh
def test_a_missing_or_damaged_store_never_passes_check(source, tmp_path):
    source.run("retire", source.ids["rule"], "--reason", "Over")
    source.commit()
    repo = including(source, tmp_path / "host", "submodule").clone(tmp_path / "clone")
    assert statuses(repo) == {}
    assert "git submodule update --init" in repo.run("check", code=1).stdout
    assert FOLDER in problems(repo)
    repo.git(*LOCAL, "submodule", "update", "-q", "--init")
    assert statuses(repo)["Own code"] == "accepted"
    repo.run("check")
    next(repo.path.glob(f"{FOLDER}/.sidegraph/records/*/*.json")).write_text("{")
    assert "cannot be trusted" in repo.run("check", code=1).stdout
    shutil.rmtree(repo.path / FOLDER / ".sidegraph")
    (repo.path / FOLDER / ".sidegraph").symlink_to(source.path / ".sidegraph")
    assert statuses(repo) == {}
    repo.run("check", code=1)
    repo.write({CONFIG: ""})
    repo.run("check")


@pytest.mark.parametrize("how", WAYS)
def test_what_a_merge_accepted_at_its_source_is_accepted_here(source, tmp_path, how):
    source.commit(MERGED)
    source.add("Merged there", "**/cart.py", agent=True)
    source.commit()
    repo = including(source, tmp_path / "host", how)
    assert statuses(repo).items() >= {"Merged there": "accepted", "A draft": "proposed"}.items()
    if how == "submodule":
        Repo(repo.path / FOLDER).add("Slipped in", "**/cart.py", agent=True)
        assert statuses(repo)["Slipped in"] == "proposed"


@pytest.mark.parametrize("folder", ["..", "../source", "/etc", ".", ".sidegraph", "a/../.."])
def test_a_folder_outside_the_work_tree_is_refused(tmp_path, folder):
    repo = Repo.shop(tmp_path / "host")
    repo.write({CONFIG: f"include: {folder}\n"})
    assert "takes folders inside the work tree" in repo.run("list", code=1).output
