import os
import time

from tests.support import Repo

CHARGE = "shop/pay.py::charge"
TALK = {"CLAUDE_CODE_SESSION_ID": "first"}
NOTE = {"kind": "gotcha", "title": "Halfway through pay.py", "choice": "Go on", "scope": "session"}


def stranger(tmp_path):
    other = Repo.create(tmp_path / "other")
    other.commit({"shop/pay.py": "def charge():\n    return 1\n"})
    return other


def test_a_personal_note_is_labelled_outranked_and_in_no_file_of_the_repository(shop):
    shop.add("Mine", CHARGE, scope="personal")
    assert shop.git("status", "--porcelain") == ""
    shop.add("Ours", "shop/", kind="adr")
    shop.git("add", "-A")
    shop.git("clean", "-fdxq")
    assert shop.titles("why", CHARGE) == ["Ours", "Mine"]
    assert "[personal note]" in shop.run("why", CHARGE).stdout


def test_personal_notes_are_shared_by_clones_and_kept_from_other_repositories(shop, tmp_path):
    shop.commit({"more.txt": "x"})
    other = stranger(tmp_path)
    shop.add("Mine", CHARGE, scope="personal")
    shop.add("Everywhere", scope="global")
    for clone in (shop.clone(tmp_path / "full"), shop.clone(tmp_path / "shallow", "--depth", "1")):
        assert clone.titles("why", CHARGE) == ["Mine", "Everywhere"]
    assert other.titles("why", CHARGE) == other.titles("list") == ["Everywhere"]
    assert other.titles("search", "mine") == []
    assert "[from shop]" in other.run("search", "mine", "--all-projects").stdout
    other.run("search", "mine", "--all-projects", agent=True, code=1)


def test_a_shallow_clone_of_a_folder_with_a_space_has_its_personal_notes(tmp_path):
    shop = Repo.shop(tmp_path / "my shop")
    shop.commit()
    shop.add("Mine", CHARGE, scope="personal")
    assert shop.clone(tmp_path / "shallow", "--depth=1").titles("list") == ["Mine"]


def test_private_scopes_have_the_same_gate(shop):
    assert [shop.show(shop.add(scope, scope=scope, agent=True))["status"] for scope in ("personal", "global")] == [
        "proposed"
    ] * 2
    shop.run("ratify", "--all")
    assert {record["status"] for record in shop.json("list")["records"]} == {"accepted"}
    assert shop.git("status", "--porcelain") == ""


def test_a_private_note_cannot_replace_a_project_s_record(shop):
    ours = shop.add("Ours", CHARGE)
    assert "cannot replace" in shop.propose(NOTE | {"supersedes": [ours]}, env=TALK, code=1)["problems"][0]


def test_a_session_note_is_for_one_conversation_and_one_day(shop):
    shop.propose(NOTE, env=TALK)
    assert shop.titles("why", CHARGE, env=TALK) == shop.titles("search", "halfway", env=TALK) == [NOTE["title"]]
    assert shop.titles("list", "--all") == shop.titles("list", env={"CLAUDE_CODE_SESSION_ID": "second"}) == []
    assert shop.git("status", "--porcelain") == ""
    files = list(shop.path.glob(".sidegraph/local/*/session/*/*/*.json"))
    for path in files:
        os.utime(path, (time.time() - 90_000,) * 2)
    assert shop.titles("list", env=TALK) == []
    assert [path.exists() for path in files] == [False, False]


def test_promoting_makes_a_project_draft(shop):
    note = shop.add("Mine", CHARGE, scope="personal")
    shop.run("promote", note, agent=True, code=1)
    (draft,) = shop.json("promote", note)["records"]
    assert (draft["scope"], draft["status"], draft["anchors"][0]["symbol"]) == ("project", "proposed", "charge")
    shop.run("ratify", "--all")
    assert [record["scope"] for record in shop.json("why", CHARGE)["records"]] == ["project"]
