import subprocess

import pytest

from sidegraph.importing import contracts
from tests.support import BIN

INI = """\
[importlinter]
root_package = app
include_external_packages = True

[importlinter:contract:layers]
name = Layers
type = layers
containers = app
layers =
    web
    # A comment.
    (jobs)
    core | util
    db
exhaustive = true

[importlinter:contract:forbidden]
name = Forbidden
type = forbidden
source_modules = app.db
forbidden_modules =
    app.web.*
    requests
ignore_imports = app.db.legacy -> app.web.**
unmatched_ignore_imports_alerting = none

[importlinter:contract:independence]
name = Independent
type = independence
modules =
    app.util
    app.db

[importlinter:contract:protected]
name = Protected
type = protected
protected_modules = app.db
allowed_importers = app.core.*

[importlinter:contract:acyclic]
name = Acyclic
type = acyclic_siblings
ancestors = app
"""
TOML = """\
[tool.importlinter]
root_packages = ["app"]
exclude_type_checking_imports = true

[[tool.importlinter.contracts]]
name = "Good"
type = "forbidden"
source_modules = "app.core"
forbidden_modules = ["app.web.views"]
allow_indirect_imports = true

[[tool.importlinter.contracts]]
name = "Custom"
type = "mine"

[[tool.importlinter.contracts]]
name = "Stale"
type = "independence"
modules = ["app.gone", "app.db"]
"""
SEEDS = [
    {},
    {"app/extra.py": "", "app/db/legacy.py": "import app.web.forms\n"},
    {"app/db/a.py": "import app.util\n", "app/util.py": "import requests\n"},
    {"app/core/__init__.py": "import app.db.rows\n", "app/web/__init__.py": "import app.web.views\n"},
    {"app/web/a.py": "import app.web.b\n", "app/web/b.py": "import app.web.a, app.util\n"},
]


def read(app, name, text):
    app.write({name: text})
    with app.index() as index:
        return contracts.read(index, name)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_type_of_contract_gets_import_linters_verdict(app, seed):
    if not (BIN / "lint-imports").exists():
        pytest.skip("import-linter is not installed")
    app.write({"app/db/legacy.py": ""})
    drafts, problems = read(app, ".importlinter", INI)
    assert problems == []
    app.propose(*drafts)
    app.write(seed)
    theirs = subprocess.run(["lint-imports", "--no-cache"], cwd=app.path, capture_output=True, encoding="utf-8").stdout
    words = {"holds": "KEPT", "violated": "BROKEN"}
    ours = [f"{rule['title']} {words[rule['verdict']]}" for rule in app.check()["rules"]]
    assert len(ours) == 5 and [verdict for verdict in ours if verdict not in theirs] == []


def test_a_contract_that_has_no_rule_is_named_and_the_rest_are_read(app):
    (draft,), problems = read(app, "pyproject.toml", TOML)
    assert draft["rule"] == {
        "type": "forbid",
        "from": ["app/core/**"],
        "to": ["app/web/views.py"],
        "indirect": False,
        "ignore_type_only": True,
        "ignore_dynamic": True,
        "extensions": [".py"],
    }
    assert "'Custom'" in problems[0] and "app.gone does not exist" in problems[1]


@pytest.mark.parametrize(("name", "text"), [("setup.cfg", "[importlinter\n"), ("pyproject.toml", "[tool.importlinter")])
def test_a_file_that_cannot_be_read_is_named(app, name, text):
    drafts, (problem,) = read(app, name, text)
    assert drafts == [] and f"{name} cannot be read" in problem


def test_import_gives_drafts_once_and_a_changed_contract_replaces_its_rule(app):
    good = TOML.partition('\n[[tool.importlinter.contracts]]\nname = "Custom"')[0]
    for text in (good, good.replace("app.web.views", "app.web")):
        app.write({"pyproject.toml": text})
        (draft,) = app.json("import", "pyproject.toml")["records"]
        assert draft["status"] == "proposed"
        app.run("ratify", "--all")
        app.run("import", "pyproject.toml")
        assert [record["id"] for record in app.json("list")["records"]] == [draft["id"]]


def test_doctor_says_when_a_contract_covers_a_module_that_its_rule_does_not(repo):
    contract = "name = Apart\ntype = forbidden\nsource_modules = app.*.models\nforbidden_modules = app.web\n"
    settings = f"[importlinter]\nroot_package = app\n[importlinter:contract:apart]\n{contract}"
    repo.commit({".importlinter": settings, "app/web.py": "", "app/pay/models.py": ""})
    repo.run("import")
    repo.run("ratify", "--all")
    assert "contract" not in repo.run("doctor", code=None).output
    repo.commit({"app/mail/models.py": "import app.web\n"})
    assert "no longer covers the same modules" in repo.run("doctor", code=1).output
    repo.run("import")
    repo.run("ratify", "--all")
    assert "app/mail/models.py" in repo.run("check", code=1).output
