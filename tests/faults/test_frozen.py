"""A store of each format. Their files never change: every later release must give the same answers from them."""

import json
import shutil

import pytest

from sidegraph.model.terms import KINDS, STATUSES
from sidegraph.store.schema import schema
from tests.support import DATA

FIRST, SECOND = DATA / "format-1", DATA / "format-2"
FIELDS = ("id", "kind", "title", "status", "accepted_by", "superseded_by", "forked", "locked", "reason")


def checkout(repo, frozen):
    """Without the history that the store was written in."""
    shutil.copytree(frozen / "store", repo.path / ".sidegraph")
    repo.commit(json.loads((frozen / "code.json").read_bytes()))
    return repo


def answers(repo):
    records = [
        {name: record[name] for name in FIELDS}
        | {"anchors": [[each["state"], each["path"], each["symbol"]] for each in record["anchors"]]}
        | {"evidence": [fact["id"] for fact in record["evidence"]]}
        | ({"when": record["when"]} if record.get("when") else {})
        for record in repo.json("list", "--all")["records"]
    ]
    return {
        "records": sorted(records, key=lambda record_id: record_id["id"]),
        "rules": sorted([rule["title"], rule["verdict"]] for rule in repo.json("check", code=None)["rules"]),
        "suggestions": repo.json("suggest", "--kind", "comment")["suggestions"],
    }


def test_the_first_holds_every_kind_verb_and_status():
    names = {path.name.partition("-")[0] for path in FIRST.glob("store/*/*/*.json")}
    assert names == {*KINDS, *schema("event")["properties"]["verb"]["enum"]}
    records = json.loads((FIRST / "answers.json").read_bytes())["records"]
    assert {record["status"] for record in records} == set(STATUSES)


def test_the_second_holds_what_format_2_added():
    records = [json.loads(path.read_bytes()) for path in SECOND.glob("store/records/*/*.json")]
    new = [record for record in records if record["format"] == 2]
    kinds = {anchor["kind"] for record in new for anchor in record.get("anchors", ())}
    assert kinds >= {"lines", "key", "glob", "exclusion", "package"}
    assert {record["rule"]["type"] for record in new if "rule" in record} == {"pattern", "together"}
    named = {name for record in new for trigger in record.get("when", ()) for name in trigger}
    assert named >= {"writes", "runs", "sees", "changes", "before"}


@pytest.mark.parametrize("frozen", [FIRST, SECOND], ids=["format-1", "format-2"])
def test_it_gives_the_same_answers_and_stays_as_it_is(repo, frozen):
    assert answers(checkout(repo, frozen)) == json.loads((frozen / "answers.json").read_bytes())
    assert repo.json("verify")["findings"] == []
    assert repo.json("doctor", "--fix", code=1)["fixed"] == []
    assert repo.git("status", "--porcelain") == ""
