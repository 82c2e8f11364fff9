import json
import subprocess

from sidegraph.check.report import check
from sidegraph.index.targets import Target
from sidegraph.recall.nearby import push
from sidegraph.rules.edits import introduced
from sidegraph.rules.findings import Finding, ImportEdge
from sidegraph.rules.result import describe_finding
from tests.rules.support import APP, CORE, DB, LAYERS, LEAK, NO_WEB

ORDERS = "app/core/orders.py"


def edit(app, files, session="one"):
    app.write(files)
    with app.index("quick", session) as index:
        return introduced(index, list(files))


def test_an_unstaged_change_never_affects_the_staged_verdict(app):
    app.rule(NO_WEB)
    app.rule({"type": "exists", "target": f"{ORDERS}::cancel"}, "Cancel stays")
    app.commit()
    app.write(LEAK | {ORDERS: "def broken(:\n"})
    app.git("add", "-N", "app/core/leak.py")
    (app.path / "app/web").rename(app.path / "app/site")
    assert app.check("--staged")["verdict"] == "clear"
    (app.path / "app/site").rename(app.path / "app/web")
    app.write({ORDERS: "X = 1\n"})
    app.git("add", "app")
    app.write({"app/core/leak.py": None, ORDERS: APP[ORDERS]})
    assert [each["verdict"] for each in app.check("--staged")["rules"]] == ["violated", "missing"]
    assert app.check()["verdict"] == "clear"


def test_the_hook_sees_what_commit_a_would_commit(app):
    app.rule(NO_WEB)
    app.commit()
    app.write({".git/hooks/pre-commit": "#!/bin/sh\nexec sidegraph check --staged\n", ORDERS: "import app.web\n"})
    (app.path / ".git/hooks/pre-commit").chmod(0o755)
    done = subprocess.run(["git", "commit", "-am", "Leak"], cwd=app.path, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and f"{ORDERS}:1: imports app/web/__init__.py" in done.stderr


def test_only_the_records_on_edited_code_are_listed(app):
    for title, anchor in {
        "place": "place",
        "cancel": "cancel",
        "file": ORDERS,
        "folder": "app/",
        "db": "app/db",
    }.items():
        app.add(title, anchor)
    base = app.commit()
    assert app.titles("check") == []
    app.write({ORDERS: "# A new first line.\n" + APP[ORDERS].replace('"placed"', '"open"')})
    assert (app.titles("check"), app.titles("check", "--staged")) == (["place", "file", "folder"], [])
    app.commit({ORDERS: APP[ORDERS].partition("def cancel")[0]})
    assert sorted(app.titles("check", "--base", base)) == ["cancel", "file", "folder"]
    app.write({ORDERS: None, "app/db/rows.py": ""})
    assert sorted(app.titles("check")) == ["db", "file", "folder", "place"]
    with app.index() as index:
        assert sorted(record["title"] for record in check(index, None, ["app/db/rows.py"]).records) == ["db", "folder"]


def test_a_change_to_the_rules_is_called_out(app):
    retired, frozen, undone = (app.rule(NO_WEB, title) for title in ("Old", "Frozen", "Undone"))
    app.rule(LAYERS | {"layers": [CORE, DB]}, "Same")
    base = app.commit()
    app.write(LEAK)
    app.run("retire", retired, "--reason", "In the way")
    app.run("freeze", frozen)
    app.run("undo", undone)
    app.rule({"type": "acyclic", "zones": DB}, "New")
    app.commit()
    found = app.json("check", "--base", base)
    changes = {each["title"]: each["change"] for each in found["rule_changes"]}
    assert changes == {"Old": "retired", "Frozen": "frozen", "Undone": "withdrawn", "New": "added"}
    assert f"This change retires the rule {retired[:8]} 'Old'" in app.run("check", "--base", base).stdout
    assert "names no commit" in app.run("check", "--base", "nowhere", code=1).stderr


def test_users_text_stays_text_in_every_format(app):
    app.rule(LAYERS, "100%, [x](http://a.example) <img src=x> @team {0}", choice="One\n::error::two\n# Three")
    app.write({"app/core/a b.py": "import app.util\n", "app/util.py": "import app.web.views\n"})
    text = {form: app.run("check", "--format", form, code=1).stdout for form in ("markdown", "github", "sarif")}
    assert "\\[x\\](http:\\//a.example)" in text["markdown"]
    assert not any(sign in text["markdown"] for sign in ("<img", "@team", "\n# "))
    (command,) = text["github"].splitlines()[1:]
    assert command.startswith("::error file=app/core/a b.py,line=1,title=100%25%2C [x](http%3A//a.example)")
    (run,) = json.loads(text["sarif"])["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == (run["tool"]["driver"]["rules"][0]["id"], "error")
    steps = [step["location"]["physicalLocation"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [step["artifactLocation"]["uri"] for step in steps] == ["app/core/a%20b.py", "app/util.py"]


def test_an_edit_is_told_once_of_its_own_violations_only(app):
    app.commit(LEAK)
    app.rule(LAYERS)
    old = LEAK["app/core/leak.py"]
    assert edit(app, {"app/core/leak.py": "\n" + old}) == ""
    told = edit(app, {"app/core/leak.py": old + "import app.web.forms\n"})
    assert "leak.py:5: imports app/web/forms.py" in told and "views.py" not in told and "Workers have" in told
    assert edit(app, {"app/core/leak.py": old + "\nimport app.web.forms\n"}) == ""
    assert edit(app, {"app/core/leak.py": old, "app/db/more.py": "import app.util\n"}) == ""
    assert "app/db/more.py:1" in edit(app, {"app/util.py": "import app.core.orders\n"})
    assert "forms.py" in edit(app, {"app/core/leak.py": old + "import app.web.forms\n"})


def test_an_edit_is_told_of_what_it_removed_and_not_of_what_is_frozen(app):
    app.write(LEAK)
    app.run("freeze", app.rule(NO_WEB))
    app.rule({"type": "exists", "target": f"{ORDERS}::cancel"}, "Cancel stays")
    assert edit(app, LEAK) == ""
    assert "orders.py::cancel is not there" in edit(app, {ORDERS: APP[ORDERS].partition("def cancel")[0]})


def test_a_violated_rule_is_recalled_first(app):
    app.write(LEAK)
    app.add("A gotcha", "app/core/leak.py")
    rule = app.rule(NO_WEB)
    assert app.titles("why", "app/core/leak.py") == ["Keep the core apart", "A gotcha"]
    assert "Violated here: app/core/leak.py:2" in app.run("why", "app/core/leak.py").stdout
    for source, pushed in ((None, True), ("LIMIT = 3\n", False)):
        app.write({"app/core/leak.py": source} if source else {})
        with app.index("quick") as index:
            assert (push(index, [Target("file", "app/core/leak.py")], (), 2000, 3).ids[0] == rule) is pushed


def test_a_rule_is_pushed_with_the_files_that_it_checks(app):
    rule = app.rule(NO_WEB)
    with app.index("quick") as index:
        pushed = [push(index, [Target("file", path)], (), 2000, 3).ids for path in (ORDERS, "app/web/views.py")]
    assert pushed == [[rule], []]


def test_private_notes_stay_out_of_what_others_read(app):
    app.add("Shared trap", "app/db/rows.py")
    note = ("--kind", "gotcha", "--title", "Private doubt", "--choice", "Ask first.", "--anchor", "app/db/rows.py")
    app.run("add", *note, "--scope", "personal")
    app.write({"app/db/rows.py": "def save(row, table):\n    return [row, table]\n"})
    assert "Private doubt" in app.run("check").stdout
    for form in ("markdown", "github", "sarif"):
        text = app.run("check", "--format", form).stdout
        assert "Shared trap" in text and "Private doubt" not in text


def test_a_glob_or_a_domain_narrows_the_change_as_a_folder_does(app):
    app.propose({"kind": "domain", "slug": "core", "title": "Core", "paths": CORE})
    app.add("On orders", "app/core/orders.py")
    app.add("On rows", "app/db/rows.py")
    app.commit()
    app.write({"app/core/orders.py": "X = 1\n", "app/db/rows.py": "Y = 2\n"})
    with app.index() as index:
        for target in ("app/core/", "app/core/**", "**/orders.py", "domain:core"):
            titles = {record["title"] for record in check(index, None, [target]).records}
            assert "On orders" in titles and "On rows" not in titles, target


def test_an_empty_ref_as_from_an_unset_variable_is_refused(app):
    draft_id = app.add("Not yet read", agent=True)
    for command in (["check", "--base"], ["verify", "--against"], ["ratify", "--all", "--base"], ["ratify", "--base"]):
        assert "names no commit" in app.json(*command, "", code=1)["error"]
    assert app.show(draft_id)["status"] == "proposed"


def test_a_file_that_was_changed_back_is_no_part_of_the_change(app):
    app.rule({"type": "together", "changed": ["app/db/**"], "needs": ["README.md"], "enforce": "mandatory"})
    base = app.commit()
    app.commit({"app/db/rows.py": "X = 1\n", "README.md": "New\n"})
    app.write({"README.md": "# App\n"})
    assert app.check("--base", base)["verdict"] == "blocked"
    app.commit({"app/db/rows.py": "X = 2\n"})
    app.write({"app/db/rows.py": "X = 3\n"})
    app.git("add", "-A")
    app.write({"app/db/rows.py": "X = 2\n"})
    assert (app.check()["verdict"], app.check("--staged")["verdict"]) == ("clear", "blocked")


def test_a_together_rule_can_be_reworded_after_its_symbol_moved(app):
    app.commit({"app/config.py": "class Settings:\n    debug = False\n    workers = 4\n"})
    rule = app.rule({"type": "together", "changed": ["app/config.py::Settings"], "needs": ["README.md"]})
    app.git("mv", "app/config.py", "app/settings.py")
    app.commit()
    [reworded] = app.json("edit", rule, "--title", "Document each setting")["records"]
    assert reworded["rule"]["changed"] == ["app/settings.py::Settings"]


def test_a_replay_follows_a_change_to_a_domain_of_its_rule(app):
    domain = app.propose({"kind": "domain", "slug": "core", "title": "Core", "paths": CORE})["records"][0]["id"]
    rule = app.rule({"type": "together", "changed": ["domain:core"], "needs": ["README.md"]})
    commit = app.commit({"app/util.py": "X = 1\n"})
    assert app.json("replay", rule)["fired"] == []
    app.run("edit", domain, "--from", "-", stdin='{"paths": ["app/util.py"]}')
    assert [each["commit"] for each in app.json("replay", rule)["fired"]] == [commit]


def test_an_exemption_for_a_part_of_a_package_is_not_called_idle(app):
    app.write({"app/core/files.py": "from google import cloud\n"})
    ignore = [{"from": CORE, "to": [f"package:google.{name}"]} for name in ("cloud", "auth")]
    app.rule({"type": "forbid", "from": CORE, "to": ["package:google"], "ignore": ignore})
    assert app.check()["rules"][0]["notes"] == ["No import matches the exemption app/core/** → package:google.auth."]


def test_exists_takes_a_key_and_refuses_bare_lines(app):
    app.commit({"ci.yml": "jobs:\n  test: 1\n"})
    app.rule({"type": "exists", "target": "ci.yml::jobs.test"})
    assert app.check()["rules"][0]["reason"] == "It is there."
    assert "must be a file, a folder or a symbol" in app.refusal({"type": "exists", "target": "app/core/orders.py:1-3"})


def test_each_folder_under_a_star_must_make_a_required_import(app):
    plugins = {"__init__.py": "NAMES = []\n", "a/run.py": "import app.util\n", "a/more.py": "", "b/run.py": "X = 1\n"}
    app.write({f"app/plugins/{path}": text for path, text in plugins.items()})
    app.rule({"type": "require", "from": ["app/plugins/*"], "to": ["app/util.py"]})
    assert app.outcome() == ("blocked", "missing", [("app/plugins/b", 1, "app/util.py")])
    app.write({"app/plugins/b/run.py": "import app.util\n"})
    assert app.check()["verdict"] == "clear"


def test_a_long_chain_is_told_by_its_start_and_its_end():
    chain = tuple(ImportEdge(f"{at}.py", 1, f"{at + 1}.py") for at in range(8))
    assert describe_finding(Finding("0.py", 1, "8.py", chain)).startswith(
        "imports 1.py, which (line 1) imports 2.py, then 2 more imports, and 4.py:1 imports 5.py, which (line 1)"
    )
