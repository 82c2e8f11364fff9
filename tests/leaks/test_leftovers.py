import json
import os
import sqlite3
from contextlib import ExitStack, closing

import pytest

from tests.support import ON_WINDOWS, Repo

CHARGE = "shop/pay.py::charge"
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"


def holders(folder, word="xyzzy"):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [str(path) for path in files if word.encode() in path.read_bytes() or word in path.name]


def test_purge_empties_the_cache_of_anchored_files(shop):
    clean = shop.read("shop/pay.py")
    shop.write({"shop/pay.py": clean + "# NOTE: the word is xyzzy\n"})
    record = shop.add("The word is xyzzy", CHARGE)
    shop.run("map")
    shop.write({"shop/pay.py": clean, ".git/sidegraph/cache-0.0.1-4.db": "xyzzy"})
    shop.run("purge", record)
    assert holders(shop.path) == []


def test_purge_reaches_exports_and_what_is_staged(shop):
    record = shop.add("The word is xyzzy", CHARGE, kind="constraint")
    shop.add("Another", CHARGE)
    for form in (("adr", "notes"), ("okf",), ("agents-md", "CLAUDE.md")):
        shop.run("export", *form)
    shop.git("add", "-A")
    shop.run("purge", record)
    shop.git("commit", "-qm", "Record")
    assert holders(shop.path) == []
    assert "xyzzy" not in shop.git("log", "-p")
    shop.run("verify")


def test_purge_of_a_personal_note_reaches_other_work_trees(shop, tmp_path):
    note = shop.add("The word is xyzzy", CHARGE, scope="personal")
    shop.git("worktree", "add", "-q", tmp_path / "second")
    assert Repo(tmp_path / "second").titles("list") == ["The word is xyzzy"]
    shop.run("purge", note)
    assert holders(tmp_path) == []


def test_purge_empties_databases_that_cannot_be_deleted_while_open(shop, tmp_path, monkeypatch):
    note = shop.add("The word is xyzzy", CHARGE, scope="personal")
    shop.add("Another", CHARGE)
    shop.commit()
    shop.git("worktree", "add", "-q", tmp_path / "second")
    second = Repo(tmp_path / "second")
    shop.run("map")
    assert "The word is xyzzy" in second.titles("list")
    databases, unlink = {*map(str, tmp_path.rglob("*.db"))}, os.unlink

    def unlink_as_on_windows(path, **options):
        if str(path) in databases:
            raise PermissionError(13, "The file is being used by another process", path)
        unlink(path, **options)

    with ExitStack() as held:
        for path in databases:
            held.enter_context(closing(sqlite3.connect(path))).execute("SELECT * FROM sqlite_master").fetchall()
        if not ON_WINDOWS:
            monkeypatch.setattr(os, "unlink", unlink_as_on_windows)
        shop.run("purge", note)
        assert holders(tmp_path) == []
        assert shop.titles("list") == second.titles("list") == ["Another"]


def test_purge_names_the_copies_that_it_leaves(shop):
    first = shop.add("Connect", choice='The word is "xyzzy" here')
    second = shop.json("edit", first, "--title", "Connect first")["records"][0]["id"]
    shop.run("ui", "--export", "page.html")
    said = shop.run("purge", second).stdout
    assert first in said and "page.html" in said


def promoted(shop, **options):
    note = shop.add("Mine xyzzy", CHARGE, scope="personal", facts=["Seen xyzzy"], **options)
    return note, shop.json("promote", note)["records"][0]["id"]


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("edits", [(), ("person",), ("agent",), ("agent", "person")])
def test_a_promoted_note_that_is_dropped_before_a_commit_is_private_again(shop, staged, edits):
    other = shop.add("An agent's", agent=True)
    note, draft = promoted(shop)
    for by in edits:
        draft = shop.json("edit", draft, "--title", f"By the {by} xyzzy", agent=by == "agent")["records"][0]["id"]
    if staged:
        shop.git("add", "-A")
    assert [each["id"] for each in shop.json("ratify", "--drop", draft, other)["records"]] == [note, other]
    shop.git("commit", "-q", "--allow-empty", "-m", "Staged")
    shop.commit()
    assert "xyzzy" not in shop.git("log", "-p")
    assert (shop.show(note)["status"], shop.show(other)["status"]) == ("accepted", "rejected")
    shop.run("verify")
    shop.run("promote", note)


def test_words_that_are_edited_out_of_a_promoted_note_are_never_committed(shop):
    note = shop.add("Mine xyzzy", CHARGE, scope="personal", choice="Retry", facts=["Seen once"])
    draft = shop.json("promote", note)["records"][0]["id"]
    draft = shop.json("edit", draft, "--title", "Ours")["records"][0]["id"]
    shop.run("ratify", "--accept", draft)
    shop.commit()
    assert "xyzzy" not in shop.git("log", "-p")
    shown = shop.show(draft)
    assert (shown["evidence"][0]["status"], shown["anchors"][0]["symbol"]) == ("accepted", "charge")
    shop.run("verify")


def test_a_promoted_note_that_was_committed_is_dropped_like_any_draft(shop):
    _, draft = promoted(shop)
    shop.commit()
    shop.run("ratify", "--drop", draft)
    assert shop.show(draft)["status"] == "rejected"


def assert_suggested_without_the_token(shop, kind):
    said = shop.run("suggest", "--kind", kind, "--json").stdout
    assert f'"kind": "{kind}"' in said and TOKEN[4:14] not in said


@pytest.mark.parametrize("padding", [0, 3960])
def test_a_secret_in_history_is_neither_suggested_nor_kept(shop, padding):
    before = shop.read("shop/pay.py")
    shop.commit({"shop/pay.py": before.replace("attempt=attempt", f"key='{TOKEN}'")}, f"Debit with {TOKEN}")
    reason = f"{'It broke the gateway for everybody'.ljust(padding, '.')} with {TOKEN}"
    shop.commit({"shop/pay.py": before}, f'Revert "Debit with {TOKEN}"\n\n{reason}')
    shop.run("list")
    (next(shop.path.glob(".sidegraph/local/*/")) / "history-0.1.0-2.db").write_text(TOKEN)
    assert_suggested_without_the_token(shop, "revert")
    assert holders(shop.path / ".sidegraph", TOKEN[4:14]) == []


def test_a_secret_in_a_comment_is_not_suggested(shop):
    shop.commit({"shop/key.py": f"# HACK: never change {TOKEN} because the gateway would break\nKEY = 1\n"})
    assert_suggested_without_the_token(shop, "comment")


def test_a_bundle_loses_the_page_of_a_record_that_is_gone(shop):
    _, draft = promoted(shop)
    shop.run("export", "okf")
    shop.run("ratify", "--drop", draft)
    shop.run("export", "okf")
    assert holders(shop.path / "okf") == []


def test_purge_names_a_private_copy_and_renews_decisions_after_a_public_export(shop):
    record = shop.add("The word is xyzzy", CHARGE)
    note = shop.add("Mine", choice="The word is xyzzy", scope="personal")
    kept = {"kind": "adr", "title": "Sign in", "choice": "Use password=Tr0ub4dor3xyz in the sandbox."}
    shop.run("add", "--from", "-", "--keep-doubtful", stdin=json.dumps(kept))
    for form in ("agents-md", "adr"):
        shop.run("export", form)
    said = shop.run("purge", record).output
    assert note in said and "was edited" not in said
