"""Personal notes stay with their repository through rewrites and moves, and reach no other."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from sidegraph.store.private import personal_folder
from tests.support import SHOP, Repo

CHARGE = "shop/pay.py::charge"


def forget_the_past(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


def amend(repo):
    repo.git("commit", "-q", "--amend", "-m", "Reworded")


def amend_and_prune(repo):
    amend(repo)
    forget_the_past(repo)


def filter_repo(repo):
    """As `git filter-repo` leaves it: new commits, no reflog, and a map from the old ids."""
    old = repo.git("rev-parse", "HEAD")
    amend_and_prune(repo)
    repo.write({".git/filter-repo/commit-map": f"old new\n{old} {repo.git('rev-parse', 'HEAD')}\n"})


def orphan(repo):
    repo.git("switch", "-q", "--orphan", "pages")
    repo.commit({"index.html": "<p>Hello</p>\n"})


def amend_and_move(repo):
    amend(repo)
    repo.path = repo.path.rename(repo.path.with_name("moved"))


def as_first_released(repo):
    (repo.path / ".git/sidegraph-notes").unlink(missing_ok=True)
    for path in Path(personal_folder()).glob("*.json"):
        about = json.loads(path.read_text())
        path.write_text(json.dumps({"name": about["name"], "addresses": about["addresses"]}))


def listed(repo):
    repo.git("clean", "-fdxq")
    return sorted(repo.titles("list"))


@pytest.mark.parametrize("rewrite", [amend, amend_and_prune, filter_repo, orphan, amend_and_move])
def test_notes_outlast_a_new_first_commit(shop, rewrite):
    old = shop.add("Before", CHARGE, scope="personal")
    rewrite(shop)
    assert listed(shop) == ["Before"]
    shop.add("After", scope="personal")
    shop.git("switch", "-q", "main")
    assert listed(shop) == ["After", "Before"]
    shop.run("retire", old, "--reason", "Done")
    assert listed(shop) == ["After"]


@pytest.mark.parametrize("rewrite", [amend, amend_and_prune, filter_repo, orphan, amend_and_move])
def test_notes_of_the_first_release_do_too(shop, rewrite):
    shop.add("Before", CHARGE, scope="personal")
    as_first_released(shop)
    rewrite(shop)
    assert listed(shop) == ["Before"]


def test_a_new_clone_of_a_rewritten_origin_has_the_notes(shop, tmp_path):
    shop.clone(tmp_path / "first").add("Mine", scope="personal")
    amend_and_prune(shop)
    assert listed(shop.clone(tmp_path / "second")) == ["Mine"]


def test_a_note_from_a_shallow_clone_joins_the_others(shop, tmp_path):
    shop.commit({"more.txt": "x"})
    shallow, full = shop.clone(tmp_path / "shallow", "--depth", "1"), shop.clone(tmp_path / "full")
    shallow.add("Shallow", scope="personal")
    full.add("Full", scope="personal")
    shallow.git("fetch", "-q", "--unshallow")
    shallow.git("remote", "remove", "origin")
    assert listed(shallow) == listed(full) == ["Full", "Shallow"]


def test_one_origin_may_be_spelled_in_several_ways(shop, tmp_path):
    shop.commit({"more.txt": "x"})
    shallow = shop.clone(tmp_path / "shallow", "--depth", "1")
    shop.git("remote", "add", "origin", "git@example.com:team/shop.git")
    shop.add("Mine", scope="personal")
    shallow.git("remote", "set-url", "origin", "https://example.com/team/other")
    assert shallow.titles("list") == []
    shallow.git("remote", "set-url", "origin", "https://example.com/team/shop")
    assert shallow.titles("list") == ["Mine"]


def test_an_unrelated_repository_at_the_same_address_sees_nothing(shop, tmp_path):
    shop.add("Mine", CHARGE, scope="personal")
    shutil.rmtree(shop.path)
    other = Repo.create(shop.path)
    other.commit({"shop/__init__.py": "", "shop/pay.py": "def charge():\n    return 1\n"})
    assert listed(other) == listed(other.clone(tmp_path / "clone")) == []
    assert "Mine" not in other.run("doctor").stdout


def test_checking_out_another_repository_s_branch_mixes_no_notes(shop, repo):
    repo.commit({"lib/text.py": "WIDTH = 80\n"})
    repo.add("Theirs", scope="personal")
    shop.add("Ours", scope="personal")
    shop.git("fetch", "-q", repo.path, "main:library")
    shop.git("switch", "-q", "library")
    shop.add("Theirs too", scope="personal")
    shop.git("switch", "-q", "main")
    assert listed(shop) == ["Ours"]
    assert listed(repo) == ["Theirs", "Theirs too"]


def test_a_work_tree_on_another_repository_s_branch_does_not_either(shop, repo, tmp_path):
    repo.commit({"text.py": "WIDTH = 80\n"})
    repo.add("Theirs", scope="personal")
    shop.git("fetch", "-q", repo.path, "main:library")
    shop.git("worktree", "add", "-q", tmp_path / "linked", "library")
    assert listed(Repo(tmp_path / "linked")) == ["Theirs"]
    assert listed(shop) == []


def test_doctor_offers_notes_that_nothing_ties_to_this_history(shop):
    shop.add("Mine", CHARGE, scope="personal")
    shutil.rmtree(shop.path / ".git")
    shop.git("init", "-q")
    shop.commit(SHOP, "Start again")
    assert listed(shop) == []
    (finding,) = shop.json("doctor")["findings"]
    command = shlex.split(finding["step"].split("`")[1])[1:]
    shop.run(*command, agent=True, code=1)
    shop.run(*command)
    assert listed(shop) == ["Mine"]
    assert shop.git("status", "--porcelain") == ""


def test_fixing_an_edited_note_leaves_no_advice_about_commits(shop):
    shop.add("Mine", "shop/pay.py", scope="personal")
    (file,) = Path.home().rglob("gotcha-*.json")
    file.write_text(file.read_text().replace("Mind this", "Mind that"))
    assert [finding["code"] for finding in shop.json("doctor", "--fix")["findings"]] == ["drafts"]
