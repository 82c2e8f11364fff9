"""Input that a parser would misread, and damage that a repair must not make worse."""

import errno
import json

import pytest

from sidegraph.store.entry import content_id
from tests.faults.support import CHARGE
from tests.faults.test_hostile import event, plant, record


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind: adr\nchoice: C\ntitle: &mut self is not Send", "line 3, is not valid YAML: quote text that starts"),
        ("kind: adr\nchoice: C\ntitle: !!bool maybe", "quote text that starts"),
        ("kind: adr\nchoice: C\ntitle: The fix for #12 stays", "quote text that holds #"),
        ('kind: adr\nchoice: C\ntitle: "\\UFFFFFFFF"', "names no character"),
        ('{"kind": "adr", "title": "T", "choice": "A", "choice": "B"}', "given twice"),
        ('{"kind": "adr", "title": "T", "choice": "C", "anchors": [""]}', "An item of anchors is empty"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_draft_is_refused_rather_than_misread(shop, text, cause):
    assert cause in shop.run("add", "--from", "-", stdin=text, code=1).output
    assert shop.titles("list") == []


def test_a_refused_first_command_leaves_nothing_behind(repo):
    repo.run("list", code=1)
    assert [path.name for path in repo.path.iterdir()] == [".git"]


def test_a_config_that_cannot_be_edited_safely_is_left_alone(shop):
    shop.write({".sidegraph/config.yaml": "{ratify_policy: manual}\n"})
    assert "by hand" in shop.run("init", "--no-hooks", "--ratify-policy", "auto-all", code=1).stderr
    assert shop.read(".sidegraph/config.yaml") == "{ratify_policy: manual}\n"


def test_a_removed_draft_comes_back_though_another_has_its_millisecond(shop):
    gone = plant(shop, record(title="Gone"))
    plant(shop, record(title="Kept"))
    shop.commit()
    shop.commit({f".sidegraph/records/2027-01/record-{gone}.json": None})
    shop.run("doctor", "--fix")
    assert sorted(shop.titles("list")) == ["Gone", "Kept"]


def test_an_edited_record_with_a_field_named_verb_is_filed_as_a_record(shop):
    shop.write({".sidegraph/records/by-hand.json": json.dumps(record(verb="is"))})
    shop.run("doctor", "--fix")
    assert [path.name for path in shop.path.glob(".sidegraph/records/*/*")] == [
        f"gotcha-{content_id(record(verb='is'))}.json"
    ]


def test_a_purge_takes_the_text_that_a_repair_kept(shop):
    leak = shop.add("Leak", choice="xyzzy")
    shop.commit()
    (path,) = shop.path.glob(".sidegraph/records/*/*")
    path.write_bytes(path.read_bytes() + b"}")
    shop.run("doctor", "--fix")
    shop.run("purge", leak)
    assert not [path for path in shop.path.glob(".sidegraph/**/*") if path.is_file() and b"xyzzy" in path.read_bytes()]


def test_an_event_that_is_not_understood_is_not_purged(shop):
    unknown = plant(shop, event("promote", [plant(shop, record())]))
    assert "cannot be read" in shop.run("purge", unknown, code=1).stderr


def test_a_damaged_note_on_a_personal_store_hides_nothing(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("SIDEGRAPH_HOME", str(tmp_path / "data"))
    shop.add("Mine", CHARGE, scope="personal")
    (about,) = tmp_path.glob("data/personal/*.json")
    about.write_text("{")
    assert shop.titles("why", CHARGE) == ["Mine"]


def test_confirming_a_private_note_with_a_shared_record_leaks_nothing(shop):
    mine, ours = shop.add("Mine", "README.md", scope="personal"), shop.add("Ours", "shop/pay.py")
    shop.write({"README.md": "# Changed\n", "shop/pay.py": shop.read("shop/pay.py") + "X = 1\n"})
    shop.run("confirm", mine, ours)
    assert [shop.show(each)["anchors"][0]["state"] for each in (mine, ours)] == ["current", "current"]
    assert not [path for path in shop.path.glob(".sidegraph/events/*/*") if mine in path.read_text()]


def test_a_passing_read_error_is_not_remembered(shop, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    plant(shop, record())
    with monkeypatch.context() as patch:
        patch.setattr("sidegraph.store.files.read_bounded", fail)
        assert "Input/output error" in shop.run("list", code=1).stderr
    assert shop.titles("list") == ["Retry"]
