import pytest

from sidegraph.recall.context import why
from sidegraph.writes.review import dossier
from tests.rules.support import CORE, DB, LAYERS, LEAK, NO_WEB, WEB, draft


def test_a_drafts_rule_never_blocks_and_no_policy_accepts_it(app):
    app.write(LEAK | {".sidegraph/config.yaml": "ratify_policy: auto-all\n"})
    answer = app.propose(draft(NO_WEB), agent=True)
    assert "is violated" in answer["notes"][0] and "app/core/leak.py:2" in answer["notes"][0]
    assert (app.json("check")["verdict"], app.check()["rules"]) == ("clear", [])
    with app.index() as index:
        shown = dossier(index, index.records.get(answer["records"][0]["id"]))
    assert (shown.rule.verdict, shown.refusal) == ("violated", "")
    assert "app/core/leak.py:2" in app.run("ratify", "--all").stdout
    assert app.check()["verdict"] == "blocked"


def test_a_rule_ends_with_its_decision(app):
    app.write(LEAK)
    first = app.rule(NO_WEB)
    app.run("retire", first, "--reason", "No workers")
    assert app.check()["verdict"] == "clear"
    app.run("undo", first)
    successor = app.add("The core may render", kind="adr", supersedes=[first], agent=True)
    assert app.check()["verdict"] == "blocked"
    app.run("ratify", "--accept", successor)
    assert app.check()["rules"] == []


def test_a_locked_rule_takes_no_successor(app):
    first = app.rule(NO_WEB)
    app.run("lock", first)
    assert "locked" in app.propose(draft(LAYERS, supersedes=[first]), agent=True, code=1)["problems"][0]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"type": "forbid", "from": CORE}, '"to" is a required'),
        (NO_WEB | {"from": "app/core/**"}, "from: "),
        (NO_WEB | {"enforce": "hard"}, "enforce: "),
        (NO_WEB | {"zones": CORE}, "zones"),
        (NO_WEB | {"type": ["ban"]}, "type: "),
        ({"from": CORE, "to": WEB}, '"type" is a required'),
        (NO_WEB | {"from": ["package:attrs"]}, "from: "),
        (NO_WEB | {"to": ["package:*"]}, "wildcard"),
        ({"type": "layers", "layers": CORE + WEB}, "layers.0: "),
        ("no web", "object"),
    ],
)
def test_a_malformed_rule_is_refused_with_the_field_and_an_example(app, rule, words):
    problem = app.refusal(rule)
    assert words in problem and 'For example: {"type": ' in problem


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (NO_WEB | {"to": ["app.web"]}, "Nearest: app/web"),
        (NO_WEB | {"from": ["README.md"]}, "matches no source file"),
        (NO_WEB | {"to": CORE}, "no import"),
        (NO_WEB | {"to": ["ui/**"]}, "no import"),
        (NO_WEB | {"to": ["package:app.db"]}, "is in this repository"),
        (NO_WEB | {"to": ["domain:nowhere"]}, "no such domain"),
        (NO_WEB | {"ignore": [{"from": ["**"], "to": ["**"]}]}, "no import"),
        ({"type": "allow_only", "from": CORE, "to": ["**"]}, "no import"),
        ({"type": "layers", "layers": [CORE]}, "no import"),
        ({"type": "acyclic", "zones": ["app/util.py"]}, "no import"),
    ],
)
def test_a_rule_that_cannot_fail_is_refused(app, rule, words):
    app.write({"ui/main.ts": "export const a = 1\n"})
    problem = app.refusal(rule)
    assert "could not fail" in problem and words in problem
    assert app.titles("list", "--all") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (NO_WEB, {"type": "require", "from": CORE, "to": ["app/web/views.py"]}),
        ({"type": "require", "from": CORE, "to": DB}, {"type": "allow_only", "from": CORE, "to": ["app/util.py"]}),
        ({"type": "allow_only", "from": CORE, "to": WEB}, NO_WEB),
        (LAYERS, {"type": "require", "from": DB, "to": WEB}),
        (LAYERS, {"type": "layers", "layers": [DB, WEB]}),
    ],
)
def test_a_contradiction_is_refused_unless_it_supersedes(app, first, second):
    known = app.rule(first)
    problem = app.refusal(second)
    assert "Another rule" in problem and f"contradicts {known}" in problem
    app.rule(second, "Instead", supersedes=[known])


def test_rules_are_vetted_again_when_they_are_accepted(app):
    one = app.rule(NO_WEB, agent=True)
    other = app.rule({"type": "require", "from": CORE, "to": WEB}, "Render", agent=True)
    assert "contradicts" in app.run("ratify", "--accept", one, other, code=1).stderr
    app.git("mv", "app/web", "app/site")
    assert "moved to app/site/**" in app.run("ratify", "--accept", one, code=1).stderr


def test_frozen_violations_follow_moves_and_new_ones_fail(app, tmp_path):
    app.commit(LEAK)
    rule = app.rule(NO_WEB, agent=True)
    app.run("ratify", "--freeze", "--accept", rule, agent=True, code=1)
    app.run("ratify", "--freeze", "--accept", rule)
    app.commit()
    app.git("mv", "app/core/leak.py", "app/core/old.py")
    app.git("mv", "app/web/views.py", "app/web/pages.py")
    app.commit({"app/core/old.py": app.read("app/core/old.py").replace("import views", "import pages as views")})
    found = app.clone(tmp_path / "clone").json("check")
    assert (found["verdict"], [each["path"] for each in found["rules"][0]["frozen"]]) == ("clear", ["app/core/old.py"])
    app.write({"app/core/old.py": app.read("app/core/old.py") + "import app.web.forms\n"})
    assert app.outcome() == ("blocked", "violated", [("app/core/old.py", 5, "app/web/forms.py")])
    app.run("freeze", rule, agent=True, code=1)


def test_a_fixed_violation_is_reported_and_can_be_let_go(app):
    app.commit(LEAK)
    rule = app.rule(NO_WEB)
    app.run("freeze", rule)
    app.write({"app/core/leak.py": "", "app/core/new.py": "import app.web.forms\n"})
    assert app.check()["rules"][0]["fixed"] == [{"path": "app/core/leak.py", "to": "app/web/views.py"}]
    app.run("freeze", "--shrink", rule)
    app.write(LEAK)
    assert sorted(path for path, _, _ in app.outcome()[2]) == ["app/core/leak.py", "app/core/new.py"]


def test_a_frozen_chain_does_not_hide_a_new_end_or_a_new_start(app):
    app.write({"app/core/a.py": "import app.util\n", "app/util.py": "import app.web.views\n"})
    app.run("freeze", app.rule(LAYERS))
    app.write({"app/core/b.py": "import app.util\n", "app/util.py": "import app.web.views\nimport app.web.forms\n"})
    assert app.outcome()[2] == [("app/core/a.py", 1, "app/web/forms.py"), ("app/core/b.py", 1, "app/web/views.py")]


def test_rewording_keeps_what_is_frozen(app):
    app.write(LEAK)
    rule = app.rule(NO_WEB)
    app.run("freeze", rule)
    app.rule(NO_WEB, "In better words", supersedes=[rule])
    assert app.outcome() == ("clear", "holds", [])


def test_what_is_missing_cannot_be_frozen(app):
    rule = app.rule({"type": "require", "from": DB, "to": ["app/util.py"]}, agent=True)
    assert "cannot be frozen" in app.run("ratify", "--freeze", "--accept", rule, code=1).stderr
    assert app.show(rule)["status"] == "proposed"


def test_a_contested_rule_blocks(app):
    rule = app.rule(NO_WEB, agent=True)
    app.commit()
    app.git("checkout", "-qb", "other")
    app.run("ratify", "--drop", rule)
    app.commit()
    app.git("checkout", "-q", "main")
    app.run("ratify", "--accept", rule)
    app.commit()
    app.git("merge", "-q", "other")
    assert app.outcome() == ("blocked", "unprovable", [])


@pytest.mark.parametrize("section", ["records", "events"])
@pytest.mark.parametrize("harm", [lambda text: "<<<<<<<", lambda text: text.replace("Test", "Else"), lambda text: None])
def test_a_damaged_edited_or_deleted_file_blocks(app, section, harm):
    app.rule(NO_WEB)
    app.commit()
    (path,) = (app.path / ".sidegraph" / section).rglob("*.json")
    app.write({path: harm(path.read_text())})
    assert app.json("check", code=1)["verdict"] == "blocked"
    app.commit()
    assert app.json("check", "--base", "HEAD~", code=1)["verdict"] == "blocked"


def test_a_stub_with_no_purge_behind_it_blocks(app):
    rule = app.rule(NO_WEB)
    base = app.commit()
    (path,) = (app.path / ".sidegraph/records").rglob("*.json")
    app.commit({path: '{"format": 1, "kind": "constraint", "purged": true}'})
    assert app.json("check", code=1)["verdict"] == "blocked"
    app.run("purge", rule, "--yes")
    assert [each["change"] for each in app.json("check", "--base", base)["rule_changes"]] == ["retired"]


def test_no_policy_reshapes_a_domain_under_a_rule(app):
    app.write({".sidegraph/config.yaml": "ratify_policy: auto-all\n"})
    domain = {"kind": "domain", "slug": "core", "title": "Core", "paths": CORE}
    first = app.propose(domain, agent=True)["records"][0]["id"]
    app.rule(NO_WEB | {"from": ["domain:core"]})
    narrower = domain | {"paths": ["app/core/orders.py"], "supersedes": [first]}
    assert app.propose(narrower, agent=True)["records"][0]["status"] == "proposed"


def test_review_offers_to_freeze_what_it_shows(app, monkeypatch):
    app.write(LEAK)
    app.rule(NO_WEB, agent=True)
    monkeypatch.setattr("sidegraph.writes.trust.can_prompt", lambda: True)
    assert "app/core/leak.py:2" in app.run("ratify", stdin="f\n").stdout
    assert (app.outcome(), len(app.check()["rules"][0]["frozen"])) == (("clear", "holds", []), 1)


def test_a_quick_read_does_not_put_a_passing_edit_in_the_graph_for_good(app):
    app.rule(NO_WEB)
    app.write(LEAK | {"app/core/orders.py": "LIMIT = 4\n"})
    app.run("list")  # The index sees both files, and the graph does not.
    app.write({"app/core/leak.py": "LIMIT = 3\n"})
    with app.index("quick") as index:
        why(index, ["app/core/orders.py"])
    app.write(LEAK)
    assert [rule["verdict"] for rule in app.check()["rules"]] == ["violated"]
