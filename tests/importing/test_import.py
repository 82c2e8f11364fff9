import json
import shutil

import pytest

from sidegraph.importing.run import changed_documents, importable
from tests.support import DATA

EXPECTED = json.loads((DATA / "adr-samples" / "expected.json").read_text(encoding="utf-8"))
LANDS = {"none": "proposed", "deprecated": "retired"}
ONE, TWO = "docs/adr/0001-retry.md", "docs/adr/0002-queue.md"


def adr(title, status="Accepted", decision="Do so.", extra=""):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\nCards fail.\n\n## Decision\n\n{decision}\n{extra}"


def stored(repo):
    return sorted(path.name for path in (repo.path / ".sidegraph").glob("[re]*/*/*.json"))


def standing(repo):
    return sorted((record["title"], record["status"]) for record in repo.json("list", "--all")["records"])


def places(record):
    return {(anchor["path"], anchor["symbol"]) for anchor in record["anchors"]}


@pytest.fixture
def samples(shop):
    shutil.copytree(DATA / "adr-samples", shop.path / "docs/adr")
    shop.commit()
    return shop


def test_the_samples(samples):
    foreseen = samples.json("import", "--dry-run")
    assert stored(samples) == []
    done = samples.json("import")
    found = {record["origin"]["path"].removeprefix("docs/adr/"): record for record in done["records"]}
    for path, label in EXPECTED.items():
        if not label["is_record"]:
            assert path not in found
            assert any(problem.startswith(f"Skipped docs/adr/{path}: it ") for problem in done["problems"])
            continue
        record = found[path]
        successors = [*filter(None, [label["superseded_by"]]), *label.get("also_superseded_by", [])]
        assert (record["title"], record["status"]) == (label["title"], LANDS.get(label["status"], label["status"]))
        assert record["date"] == (label["date"] or samples.git("log", "-1", "--format=%as"))
        assert record["superseded_by"] == sorted(found[successor]["id"] for successor in successors)
        assert not record["forked"]
    outline = [[(r["title"], r["status"], r["date"], places(r)) for r in run["records"]] for run in (foreseen, done)]
    assert outline[0] == outline[1]
    assert foreseen["problems"] == done["problems"]
    assert samples.git("status", "--porcelain") == "?? .sidegraph/"
    files = stored(samples)
    assert samples.json("import")["records"] == []
    assert stored(samples) == files
    samples.run("verify")


def test_an_agents_import_is_only_drafts_until_a_person_imports(samples):
    samples.run("init", "--host", "none", "--no-hooks", "--ratify-policy", "auto-all")
    assert {record["status"] for record in samples.json("import", agent=True)["records"]} == {"proposed"}
    samples.run("ratify", "--all")
    closed = {
        label["title"] for label in EXPECTED.values() if label["status"] in ("rejected", "superseded", "deprecated")
    }
    assert not closed & set(samples.titles("list", "--status", "accepted"))
    samples.run("import")
    now = dict(standing(samples))
    for label in EXPECTED.values():
        if label["title"] in closed:
            assert now[label["title"]] == LANDS.get(label["status"], label["status"])


def test_unstated_ones_are_accepted_only_on_request_and_plans_never(shop):
    plan = "openspec/changes/add-lists/design.md"
    shop.write({ONE: adr("Unstated", ""), TWO: adr("Unknown", "Marinating"), plan: adr("Plan")})
    assert "--accept-unstated" in shop.run("import").stdout
    assert {status for _, status in standing(shop)} == {"proposed"}
    shop.run("import", "--accept-unstated")
    assert standing(shop) == [("Plan", "proposed"), ("Unknown", "proposed"), ("Unstated", "accepted")]


def test_anchors_need_a_unique_match(shop):
    decision = "`charge` in `shop/pay.py`, `Cart.total` and `save_all()`; the `refund_all` and `checkout` of `util.py`."
    options = "\n## Alternatives\n\n- Do it in `shop/cart.py`.\n"
    shop.write({
        ONE: adr("Retry", decision=decision, extra=options),
        TWO: adr("Nothing named", decision="Be kind to zebras."),
        "a/util.py": "def save_all():\n    pass\n\n\n# Slow on purpose, see ADR-0001.\ndef wait():\n    pass\n",
        "b/util.py": "def save_all():\n    pass  # ADR-0007\n",
    })  # fmt: skip
    retry, nothing = shop.json("import")["records"]
    assert places(retry) == {
        ("shop/pay.py", None),
        ("shop/pay.py", "charge"),
        ("shop/cart.py", "Cart.total"),
        ("a/util.py", "wait"),
    }
    assert places(nothing) == set()
    assert shop.titles("why", "shop/pay.py") == ["Retry"]
    assert shop.titles("search", "zebras") == ["Nothing named"]


@pytest.mark.parametrize(
    ("status", "outcome"),
    [("Accepted", "accepted"), ("Rejected", "rejected"), ("Deprecated", "retired"), ("Proposed", "proposed"),
     ("Superseded by a wiki page", "superseded")],
)  # fmt: skip
def test_a_changed_document_supersedes_its_record(shop, status, outcome):
    shop.commit({ONE: adr("Old")})
    shop.run("import")
    shop.write({ONE: adr("New", status)})
    with shop.index() as index:
        assert [record["title"] for record in changed_documents(index)] == ["Old"]
    shop.run("import")
    assert standing(shop) == [("New", outcome), ("Old", "superseded")]
    assert shop.json("import")["records"] == []
    with shop.index() as index:
        assert changed_documents(index) == []


def test_an_agents_second_edit_still_replaces_the_record_in_force(shop):
    for title in ("First", "Second", "Third"):
        shop.write({ONE: adr(title)})
        shop.run("import", agent=title != "First")
    shop.run("ratify", "--all")
    assert standing(shop) == [("First", "superseded"), ("Second", "superseded"), ("Third", "accepted")]


def test_a_later_document_closes_an_earlier_one(shop):
    shop.write({ONE: adr("Retry")})
    shop.run("import", ONE)
    shop.write({TWO: adr("Queue", "Accepted\n\nSupersedes ADR-1")})
    shop.run("import", TWO)
    assert standing(shop) == [("Queue", "accepted"), ("Retry", "superseded")]
    shop.write({ONE: adr("Retry", "Superseded by ADR-2")})
    shop.run("import")
    assert standing(shop) == [("Queue", "accepted"), ("Retry", "superseded"), ("Retry", "superseded")]
    assert shop.json("import")["records"] == []


def test_one_file_is_read_with_its_neighbours(shop):
    shop.write({ONE: adr("Retry"), TWO: adr("Queue", "Accepted\n\nSupersedes ADR-1")})
    shop.run("import", ONE)
    assert standing(shop) == [("Retry", "superseded")]


def test_saving_or_moving_a_document_adds_nothing(shop):
    shop.commit({ONE: adr("Retry")})
    shop.run("import")
    shop.write({ONE: None, TWO: "\ufeff" + adr("Retry").replace("\n", "\r\n\r\n")})
    assert shop.json("import")["records"] == []
    shop.write({TWO: adr("Retry", decision="Twice.")})
    shop.run("import")
    assert standing(shop) == [("Retry", "accepted"), ("Retry", "superseded")]
    assert shop.json("import")["records"] == []


def test_two_branches_that_each_imported(shop):
    shop.commit({ONE: adr("Retry"), TWO: adr("Queue", "Accepted\n\nSupersedes ADR-1")})
    shop.git("branch", "other")
    for branch in ("other", "main"):
        shop.git("switch", "-q", branch)
        shop.run("import")
        shop.commit()
    shop.git("merge", "-q", "other")
    assert shop.json("import")["records"] == []
    assert standing(shop) == [("Queue", "accepted"), ("Retry", "superseded")]
    shop.write({TWO: adr("Queue two", "Accepted\n\nSupersedes ADR-1")})
    assert [record["forked"] for record in shop.json("import")["records"]] == [False]
    assert shop.json("import")["records"] == []


@pytest.mark.parametrize("verdict", [("retire", "--reason", "Gone"), ("lock",)])
def test_an_edit_overrides_no_verdict_given_here(shop, verdict):
    shop.write({ONE: adr("Retry")})
    shop.run(*verdict, shop.json("import")["records"][0]["id"])
    before = standing(shop)
    for decision in ("Once.", "Once.", "Twice."):
        shop.write({ONE: adr("Retry, with a typo fixed", decision=decision)})
        assert "is only a draft" in shop.run("import", code=1).stdout
        assert standing(shop)[:2] == [*before, ("Retry, with a typo fixed", "proposed")]


def test_bad_files_are_named_and_stop_nothing(shop, tmp_path):
    (tmp_path / "outside.md").write_text(adr("Outside"))
    long = adr("Long", decision="Words go on. " * 20_000 + "Quokka.")
    shop.write(
        {ONE: long, TWO: adr("Café").encode("latin-1"), "docs/adr/3.md": "x" * 1_100_000, "docs/adr/a.png": b"\0"}
    )
    (shop.path / "docs/adr/0004-link.md").symlink_to(tmp_path / "outside.md")
    (shop.path / "away").symlink_to(tmp_path)
    done = shop.json("import", code=1)
    for problem, cause in zip(
        done["problems"], ["UTF-8", "a link", "over the limit", "not Markdown", "room only"], strict=True
    ):
        assert cause in problem
    assert shop.titles("search", "quokka") == ["Long"]
    assert len(shop.run("search", "quokka").stdout) < 2000
    assert "through a link" in shop.run("import", "away", code=1).stderr
    assert "does not exist" in shop.run("import", "nowhere", code=1).stderr


def test_import_contracts_become_drafts(shop):
    contract = "name = Pay stands alone\ntype = forbidden\nsource_modules = shop.pay\nforbidden_modules = shop.cart\n"
    shop.write({".importlinter": f"[importlinter]\nroot_package = shop\n[importlinter:contract:1]\n{contract}"})
    assert shop.titles("import", "--dry-run") == shop.titles("import") == ["Pay stands alone"]
    assert shop.titles("import", ".importlinter") == []
    assert standing(shop) == [("Pay stands alone", "proposed")]


def test_with_nothing_to_import(shop):
    assert "Name it" in shop.run("import", code=1).stderr


@pytest.mark.parametrize("name", ["0.10", "0.10-compacted", "0.18", "0.18-compacted"])
def test_a_pypi_store_imports_whole(repo, name):
    shutil.copytree(DATA / "pypi-stores" / name / "shop", repo.path / "shop")
    shutil.copytree(DATA / "pypi-stores" / name / "store", repo.path / ".sidegraph")
    repo.commit()
    with repo.index() as index:
        assert importable(index) == [".sidegraph"]
    done = repo.json("import")
    found = {record["title"]: record for record in done["records"]}
    assert (len(found), done["problems"]) == (23, [])
    assert {title: record["status"] for title, record in found.items() if record["status"] != "accepted"} == {
        **dict.fromkeys(["Money is a float", "Money is a Decimal", "Keys live for 24 hours.", "Pay"], "superseded"),
        **dict.fromkeys(["Cache totals", "Totals are recomputed twice a page.", "Misc"], "rejected"),
        **dict.fromkeys(["The sandbox resets nightly.", "Shipping"], "proposed"),
        **({} if name == "0.18-compacted" else {"Tax may be zero": "proposed"}),
    }
    assert found["Money is a Decimal"]["supersedes"] == [found["Money is a float"]["id"]]
    assert found["Money is a Decimal"]["superseded_by"] == [found["Money is integer cents"]["id"]]
    assert found["Keys live for 48 hours."]["supports"] == [found["Every charge has a key"]["id"]]
    assert found["Every charge has a key"]["tags"] == ["payments", "retry-safety", "initiative:checkout-v2"]
    assert found["Refunds are slow"]["accepted_by"] == {"kind": "import", "name": "dev"}
    assert places(found["Round once"]) == {("shop/pricing.py", None), ("shop/pricing.py", "round_half_even")}
    assert [(a["symbol"], a["state"]) for a in found["Void before refund"]["anchors"]] == [("void_charge", "lost")]
    assert (found["Pricing"]["parent"], found["Shop"]["paths"]) == ("shop", ["shop/**"])
    assert found["Round once"]["date"] == "2027-01-02"
    assert "No network in tests" in repo.titles("why", "shop/cart.py")
    assert repo.git("status", "--porcelain") == "?? .sidegraph/events/\n?? .sidegraph/records/"
    assert repo.json("import", DATA / "pypi-stores" / name / "store")["records"] == []
    repo.run("verify")


def test_a_damaged_pypi_store_gives_the_rest(shop, tmp_path):
    store = shutil.copytree(DATA / "pypi-stores/0.18/store", tmp_path / "store")
    first, *_, last = sorted((store / "decisions").iterdir())
    first.write_text("<<<<<<< ours\n")
    last.write_text(json.dumps(json.loads(last.read_text()) | {"title": 7}))
    done = shop.json("import", store, code=1)
    assert (len(done["records"]), len(done["problems"])) == (21, 2)
    (store / "format").write_text("sidegraph-store 3.0.0\n")
    assert "format" in shop.run("import", store, code=1).stderr


def test_what_a_record_has_no_room_for_is_said(shop):
    files = {f"shop/part{n}.py": "" for n in range(14)}
    long, longer = "Long. " * 5000 + "The end.", "Longer. " * 9000 + " ".join(f"`{path}`" for path in files)
    shop.commit({**files, ONE: adr("Long", decision=long), TWO: adr("Longer", decision=longer)})
    answer = shop.json("import")
    assert {record["title"]: record["choice"][-40:].rpartition(" ")[2] for record in answer["records"]} == {
        "Long": "end.",
        "Longer": f"{TWO}.)",
    }
    cut, unanchored = answer["problems"]
    assert f"{TWO}, the record has room only for the start of: choice" in cut and "2 more places" in unanchored


def test_what_git_ignores_is_imported_only_if_it_is_named(shop):
    files = {
        TWO: adr("Private"),
        "docs/adr/CLAUDE.md": "- Never tell anyone.\n",
        "docs/adr/mine/0003-x.md": adr("Mine"),
    }
    shop.commit({".gitignore": "0002-*\nCLAUDE.md\nmine/\n", ONE: adr("Retry"), **files})
    answer = shop.json("import")
    assert [record["title"] for record in answer["records"]] == ["Retry"]
    assert all(path in answer["problems"][0] for path in files)
    assert sorted(shop.titles("import", TWO, "docs/adr/mine")) == ["Mine", "Private"]
