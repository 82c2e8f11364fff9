import re

import pytest

from sidegraph.domains.contents import drill_down
from tests.support import Repo

BODY = "".join(f"value_{number} = {number}\n" for number in range(20))
HOSTILE = 'x"] --> y["<img src=x> `**b**` $$a$$ %%{init: {}}%% fa:fa-car direction LR #quot; _i_'


@pytest.fixture
def app(tmp_path):
    repo = Repo.create(tmp_path / "app")
    folders = ("app/pay", "app/web", "app/mail", "app/db", "app/auth", "tests", "app/vendor/lib")
    files = {f"{folder}/{name}.py": BODY for folder in folders for name in ("one", "two")}
    files["app/web/one.py"] = "from app.pay import one, two\nfrom app.db import one as db\n" + BODY
    files["app/pay/one.py"] = "import app.db.one\n# TODO: round\n" + BODY
    repo.commit(files)
    return repo


def domain(slug, *paths, **fields):
    return {"kind": "domain", "slug": slug, "title": slug.title(), "paths": paths} | fields


def by_slug(nodes):
    return {node["slug"]: node for node in nodes}


def test_folders_become_areas_and_tests_and_vendored_code_do_not(app):
    areas = by_slug(app.json("domains", "suggest", agent=True)["domains"])
    assert sorted(areas) == ["auth", "db", "mail", "pay", "web"]
    assert areas["pay"]["paths"] == ["app/pay/**"]
    assert app.git("status", "--porcelain") == ""


def test_a_flat_folder_is_split_by_its_imports(repo):
    groups = [("cart", "price", "tax"), ("mail", "smtp", "mime")]
    files = {f"src/{name}.py": "".join(f"import {o}\n" for o in group) + BODY for group in groups for name in group}
    repo.commit(files)
    areas = repo.json("domains", "suggest")["domains"]
    assert {(area["title"], *area["paths"]) for area in areas} == {
        ("cart, price and tax", "src/cart.py", "src/price.py", "src/tax.py"),
        ("mail, mime and smtp", "src/mail.py", "src/mime.py", "src/smtp.py"),
    }


def test_there_are_never_more_than_25_areas(repo):
    repo.commit({f"part{n}/{name}.py": BODY for n in range(40) for name in "ab"})
    areas = repo.json("domains", "suggest")["domains"]
    assert 5 <= len(areas) <= 25
    assert len({area["slug"] for area in areas}) == len(areas)


def test_an_area_that_was_proposed_named_or_dropped_is_not_suggested_again(app):
    pay, web = app.json("domains", "suggest", "--propose", "pay", "web")["records"]
    assert pay["status"] == "proposed"
    app.run("ratify", "--drop", web["id"])
    app.propose(domain("storage", "app/db"))
    assert sorted(by_slug(app.json("domains", "suggest")["domains"])) == ["auth", "mail"]
    assert "No suggested area" in app.run("domains", "suggest", "nope", code=1).stderr


def test_counts_survive_a_move_and_a_rename(app):
    money, _ = app.propose(domain("money", "app/pay/**"), domain("ledger", "app/db/**", parent="money"))["records"]
    app.add("Round once", "app/pay/one.py")
    app.add("Use SQL", "app/db/one.py", kind="adr")
    app.add("Use cents", "domain:money", kind="adr")
    app.commit()
    app.git("mv", "app/pay", "app/billing")
    app.commit()
    app.run("edit", money["id"], "--slug", "finance")
    rows = [(n["slug"], n["parent"], n["paths"], n["records"], n["mistakes"]) for n in app.json("domains")["domains"]]
    assert rows == [("finance", None, ["app/billing/**"], 3, 1), ("ledger", "finance", ["app/db/**"], 1, 0)]
    assert "Use cents" in app.titles("why", "app/billing/two.py")


def test_drill_down(app):
    app.propose(domain("pay", "app/pay", summary="Takes money."), domain("web", "app/web"))
    record = app.add("Round once", "app/pay/one.py")
    with app.index("quick") as index:
        contents, pay = drill_down(index).text, drill_down(index, "domain:pay")
        assert len(short := drill_down(index, budget=150).text) <= 150 and short.endswith("left out.)")
    assert "- domain:pay (Pay): 2 source files, 1 record (1 mistake). Takes money." in contents
    assert re.findall(r"- area (\w+)", contents) == ["auth", "db", "mail"]
    assert pay.ids == [record]
    assert "Imported by: web (2)" in pay.text


def test_the_map_falls_back_to_areas_and_has_every_lens(app):
    for number in range(3):
        app.commit({"app/pay/two.py": f"x = {number}\n{BODY}", "app/db/two.py": f"y = {number}\n{BODY}"})
    app.add("Use SQL", "app/db/")
    data = app.json("map")
    assert data["suggested"]
    edges = {(edge["from"], edge["to"]): edge["imports"] for edge in data["edges"]}
    assert edges == {("web", "pay"): 2, ("web", "db"): 1, ("pay", "db"): 1}
    nodes = by_slug(data["nodes"])
    assert nodes["pay"]["lenses"] == {
        "coupling": {"callers": 1, "callees": 1, "instability": 0.5},
        "debt": {"markers": 1, "per_1000_lines": 23.3},
        "churn": {"commits": 3},
        "uncovered": {"files": [{"path": "app/pay/two.py", "commits": 3}]},
    }
    assert nodes["db"]["lenses"]["uncovered"] == {"files": []}
    assert "Debt counts: Comments that say TODO" in app.run("map", "--lens", "debt").stdout


def test_violations_are_drawn(app):
    app.propose(domain("web", "app/web"), domain("db", "app/db"))
    rule = {"type": "forbid", "from": ["domain:web"], "to": ["domain:db"]}
    app.add("The web never queries", kind="constraint", rule=rule)
    assert app.json("map")["edges"] == [{"from": "web", "to": "db", "imports": 1, "violations": 1}]
    assert "Violation: app/web/one.py:2 imports app/db/one.py" in app.run("map").stdout
    assert 'n1 ==>|"1 violation"| n0' in app.run("map", "--format", "mermaid").stdout


def test_a_decisions_chain_and_evidence(shop):
    first = shop.add("Retry twice", "shop/pay.py::charge")
    second = shop.add("Retry thrice", supersedes=[first], facts=["The gateway drops one call in ten"])
    data = shop.json("map", first)
    assert [record["id"] for record in data["records"]] == [first, second]
    assert data["edges"] == [{"from": first, "to": second}]
    drawn = shop.run("map", data["records"][1]["evidence"][0]["id"], "--format", "mermaid").stdout
    assert f"r{first} ==>|replaced by| r{second}" in drawn
    assert f'The gateway drops one call in ten"]) -.->|supports| r{second}' in drawn


def test_hostile_titles_leave_no_syntax_in_mermaid(shop):
    shop.propose(domain("shop", "shop", title=HOSTILE))
    for subject in ([], [shop.add(HOSTILE)]):
        drawn = shop.run("map", *subject, "--format", "mermaid").stdout
        (line,) = (line for line in drawn.splitlines() if "img" in line)
        assert re.fullmatch(r'  \w+\["(?:[^\W_]|[ ,/-]|#\d+;|<br>)+"\]', line)
        assert "direction LR" not in line


def test_a_folder_that_a_domain_names_is_on_the_map_whatever_it_is_called(app):
    app.commit({"app/test/client.py": BODY})
    app.propose(domain("client", "app/test/**"))
    found = app.json("map")
    assert by_slug(found["nodes"])["client"]["files"] == 1
    assert "Left out as tests, examples, docs or vendored code: 4 source files." in found["notes"]


def test_a_busy_file_is_covered_by_a_glob_unless_it_is_excepted(app):
    for number in range(3):
        app.commit({"app/pay/two.py": f"x = {number}\n{BODY}", "app/db/two.py": f"y = {number}\n{BODY}"})
    app.add("Mind the twos", "app/*/two.py", "!app/pay/two.py")
    uncovered = [file["path"] for node in app.json("map")["nodes"] for file in node["lenses"]["uncovered"]["files"]]
    assert uncovered == ["app/pay/two.py"]


def test_a_new_file_does_not_take_over_the_churn_of_a_renamed_namesake(app):
    for number in range(3):
        app.commit({"app/pay/two.py": f"x = {number}\n{BODY}"})
    app.git("mv", "app/pay/two.py", "app/db/moved.py")
    app.commit()
    app.commit({"app/pay/two.py": "NEW = True\n"})
    nodes = by_slug(app.json("map")["nodes"])
    assert [nodes[slug]["lenses"]["churn"]["commits"] for slug in ("pay", "db")] == [0, 3]
