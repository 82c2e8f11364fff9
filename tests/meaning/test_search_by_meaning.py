"""With the real model, a question in other words finds its record."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sidegraph import Project
from sidegraph.meaning import closeness, installation
from sidegraph.meaning.encoder import Encoder
from sidegraph.web import lists
from tests.mcp.client import connect

MONEY, RETRY, DATES = "Store money as integer cents", "Retry the gateway three times", "Keep timestamps in UTC"
CHOICES = {
    MONEY: "Floats lose precision, so amounts are whole numbers of cents.",
    RETRY: "The payment provider times out under load, so a charge is attempted again.",
    DATES: "Local clocks shift with daylight saving, so every date is converted on input.",
}
QUESTION = "avoiding rounding errors for prices"
NOTE, ABOUT_NOTE = "My doctor's appointment is on Monday", "medical visit"


@pytest.fixture
def store(shop):
    shop.ids = {title: shop.add(title, "shop/pay.py", choice=choice) for title, choice in CHOICES.items()}
    return shop


@pytest.fixture
def installed(store, model):
    store.run("model", "install", model)
    return store


def vector_bytes(repo):
    return b"".join(path.read_bytes() for path in repo.path.glob(".sidegraph/local/*/vectors-*"))


def vector_of(repo, record):
    """Return the first bytes of a record's cached vectors."""
    with repo.index() as index:
        return closeness._vectors(installation.load()[0], index.records.get(record))[:64]


def python(repo, code, stdin=""):
    done = subprocess.run([sys.executable, "-c", code], cwd=repo.path, input=stdin, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_other_words_find_a_record_only_while_a_model_is_installed(store, model):
    assert store.titles("search", QUESTION) == []
    store.run("model", "install", model)
    assert store.titles("search", QUESTION) == [MONEY]
    assert store.titles("search", "which timezone?") == [DATES]
    assert store.json("model", "remove") == {"removed": True}
    answer = store.json("search", QUESTION)
    assert answer["records"] == answer["problems"] == []
    assert store.json("model", "remove") == {"removed": False}


def test_each_door_goes_by_meaning(installed):
    money = installed.ids[MONEY]
    assert Project(installed.path).search(QUESTION).ids == [money]
    assert installed.titles("why", "README.md", "--task", QUESTION) == [MONEY]
    with installed.index() as index:
        assert [row["id"] for row in lists.records(index, QUESTION)["rows"]] == [money]
    with connect(installed) as server:
        assert MONEY in server.call("retrieve_decisions", query=QUESTION)
        assert MONEY in server.call("get_task_context", task=QUESTION)


@pytest.mark.parametrize("question", ["how long should sourdough rise?", "capital of Mongolia", "xqzzy", "?!", "the"])
def test_a_question_with_no_answer_gains_none(store, model, question):
    before = store.titles("search", question)
    store.run("model", "install", model)
    assert sorted(store.titles("search", question)) == sorted(before)


def test_exact_and_half_typed_words_are_still_first(installed):
    installed.add("Never set FROBNICATE_X9", "shop/pay.py", choice="It breaks serialization.")
    for words in ("FROBNICATE_X9", "serializat"):
        assert installed.titles("search", words)[0] == "Never set FROBNICATE_X9"


def test_a_record_is_encoded_once(installed, monkeypatch):
    installed.run("search", QUESTION)
    installed.add("Log in JSON", "shop/pay.py")
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, given: texts.extend(given) or encode(self, given))
    installed.run("search", QUESTION)
    assert {text.split(".")[0] for text in texts} == {"Log in JSON", QUESTION}


def test_a_search_that_could_not_read_every_record_says_so(installed, monkeypatch):
    monkeypatch.setattr(closeness, "_READING_SECONDS", -1)
    assert "3 records" in installed.run("search", "cents").stdout
    assert installed.titles("search", "cents") == [MONEY]


def test_a_damaged_cache_is_made_again(installed):
    installed.run("search", QUESTION)
    (cache,) = installed.path.glob(".sidegraph/local/*/vectors-*")
    cache.write_bytes(b"rubbish" * 1000)
    assert installed.titles("search", QUESTION) == [MONEY]


def test_purge_wipes_the_vectors(installed):
    installed.run("search", QUESTION)
    vector = vector_of(installed, installed.ids[MONEY])
    assert vector in vector_bytes(installed)
    installed.run("purge", installed.ids[MONEY], "--yes")
    assert vector_bytes(installed) == b""
    assert installed.titles("search", QUESTION, "--all") == []
    assert vector not in vector_bytes(installed)


def test_a_session_note_is_found_only_in_its_session(installed):
    draft = {"kind": "gotcha", "title": NOTE, "choice": "Leave early.", "anchors": ["shop/pay.py"], "scope": "session"}
    mine, other = ({"agent": True, "env": {"CLAUDE_CODE_SESSION_ID": name}} for name in ("mine", "other"))
    installed.propose(draft, **mine)
    assert installed.titles("search", ABOUT_NOTE, **mine) == [NOTE]
    assert installed.titles("search", ABOUT_NOTE, **other) == []
    assert installed.titles("search", ABOUT_NOTE) == []


def test_a_personal_note_is_in_no_public_answer_and_leaves_no_vector_in_another_repository(installed, repo):
    draft = {"kind": "gotcha", "title": NOTE, "choice": "Leave early.", "anchors": ["shop/pay.py"]}
    note = installed.json("add", "--from", "-", "--scope", "personal", stdin=json.dumps(draft))["records"][0]["id"]
    assert installed.titles("search", ABOUT_NOTE) == [NOTE]
    with installed.index() as index:
        index.make_public()
        assert lists.records(index, ABOUT_NOTE)["rows"] == []
    repo.commit({"other.py": "x = 1\n"})
    assert repo.titles("search", ABOUT_NOTE) == []
    assert repo.titles("search", ABOUT_NOTE, "--all-projects") == [NOTE]
    assert vector_of(installed, note) not in vector_bytes(repo)


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json", "checksum"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 10)], ids=["missing", "cut"])
def test_a_damaged_model_is_named_and_words_still_match(installed, name, damage):
    damage(installation.folder() / name)
    answer = installed.json("search", "cents")
    assert [record["title"] for record in answer["records"]] == [MONEY]
    assert "sidegraph model install" in answer["notes"][0]
    with installed.index() as index:
        assert lists.records(index, "cents")["notes"] == answer["notes"]


def test_a_folder_that_holds_no_working_model_replaces_nothing(installed, model, tmp_path):
    folder = tmp_path / "broken"
    assert "is not a folder" in installed.run("model", "install", folder, code=1).stderr
    folder.mkdir()
    assert "has no tokenizer.json" in installed.run("model", "install", folder, code=1).stderr
    shutil.copy(model / "tokenizer.json", folder)
    (folder / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "cannot be read" in installed.run("model", "install", folder, code=1).stderr
    assert installed.titles("search", QUESTION) == [MONEY]


def test_only_the_graph_and_the_tokenizer_are_taken_from_a_model(store, model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "custom")
    (folder / "modeling.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text('{"auto_map": {"AutoModel": "modeling.Model"}}')
    store.run("model", "install", folder)
    assert store.titles("search", QUESTION) == [MONEY]
    assert sorted(os.listdir(installation.folder())) == ["checksum", "model.onnx", "tokenizer.json"]
    assert not (tmp_path / "ran").exists()


def test_without_the_extra_words_still_match_and_install_names_it(installed, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "sidegraph[meaning]" in installed.run("model", "install", model, code=1).stderr
    assert installed.titles("search", "cents") == [MONEY]
    installed.run("model", "remove")
    assert installed.json("search", "cents")["notes"] == []


def test_a_search_loads_no_hub_client_and_starts_no_telemetry(installed, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    home = Path(os.environ["HOME"])
    before = set(home.rglob("*"))
    code = f"import sidegraph, sys; print(sidegraph.Project('.').search({QUESTION!r}).text, *sys.modules)"
    output = python(installed, code)
    assert MONEY in output
    assert "huggingface_hub" not in output
    assert set(home.rglob("*")) == before


def test_the_tool_hook_loads_no_model(installed):
    tool = {"tool_name": "Read", "tool_input": {"file_path": str(installed.path / "shop/pay.py")}}
    payload = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(installed.path)} | tool
    code = """
import os, sys
from sidegraph.hosts.main import main
os._exit = lambda _: None
sys.argv = ["sidegraph-hook", "claude-code"]
try:
    main()
finally:
    print(*sys.modules)
"""
    output = python(installed, code, json.dumps(payload))
    assert MONEY in output
    assert "sidegraph.recall.nearby" in output
    assert [name for name in ("sidegraph.meaning", "onnxruntime", "numpy") if name in output] == []
