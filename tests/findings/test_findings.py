import json

import pytest

from tests.support import DATA

TOOLS = "import os\nimport subprocess\n\n\ndef run(command):\n    return subprocess.call(command, shell=True)\n"
RUFF, BANDIT = DATA / "sarif/ruff.sarif", DATA / "sarif/bandit.sarif"


@pytest.fixture
def tools(shop):
    shop.commit({"shop/tools.py": TOOLS})
    return shop


def result(uri="shop/pay.py", line=5, text="Suspicious", **fields):
    place = {"artifactLocation": uri if isinstance(uri, dict) else {"uri": uri}, "region": {"startLine": line}}
    return {"ruleId": "X1", "message": {"text": text}, "locations": [{"physicalLocation": place}]} | fields


def sarif(*results, name="lint", **run):
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": name}}, "results": results} | run]})


def ingest(repo, text, **options):
    return repo.json("findings", "ingest", "-", stdin=text, **options)


def listed(repo, *targets):
    found = repo.json("findings", "list", *targets)["findings"]
    return [(each["tool"], each["rule"], each["path"], each["symbol"]) for each in found]


def test_real_reports_land_on_symbols_and_touch_nothing_else(tools):
    assert tools.json("findings", "ingest", RUFF)["added"] == 2
    tools.run("findings", "ingest", BANDIT)
    again = tools.json("findings", "ingest", RUFF)
    assert (again["findings"], again["added"], again["removed"]) == (2, 0, 0)
    assert listed(tools) == [
        ("ruff", "F401", "shop/tools.py", None),
        ("Bandit", "B602", "shop/tools.py", "run"),
        ("ruff", "S602", "shop/tools.py", "run"),
    ]
    assert tools.titles("list", "--all") == []
    assert tools.git("status", "--porcelain") == ""


def test_a_fixed_finding_disappears_and_other_tools_stay(tools):
    tools.run("findings", "ingest", RUFF)
    tools.run("findings", "ingest", BANDIT)
    assert ingest(tools, sarif(name="ruff"))["removed"] == 2
    assert [finding[0] for finding in listed(tools)] == ["Bandit"]
    tools.run("findings", "clear")
    assert listed(tools) == []


def test_why_has_a_section_of_its_own_within_the_budget(shop):
    shop.add("Never charge twice", "shop/pay.py::charge")
    assert "findings" not in shop.json("why", "shop/pay.py")
    ingest(shop, sarif(result(line=13), *(result(text=f"Bad <b>{n}\n# title") for n in range(30))))
    answer = shop.json("why", "shop/pay.py::charge")
    assert (len(answer["records"]), len(answer["findings"]), answer["findings_omitted"]) == (1, 10, 20)
    records, findings = shop.run("why", "charge").stdout.split("Analyzer findings (unreviewed, and not records):")
    assert "Never charge twice" in records and "Bad ‹b›0 # title" in findings
    for budget in (1, 80, 300, 500, 900):
        assert len(shop.run("why", "shop/pay.py", "--budget", budget).stdout) <= budget + 1
    assert "findings" not in shop.json("why", "shop/cart.py")
    shop.write({"shop/pay.py": "\n" + shop.read("shop/pay.py")})
    assert "the file has changed since" in shop.run("why", "shop/pay.py::refund").stdout


def test_every_spelling_of_a_path(shop):
    shop.commit({"a b/é.py": "x = 1\n"})
    run = {
        "originalUriBaseIds": {"SRC": {"uri": "shop/", "uriBaseId": "ROOT"}, "ROOT": {"uri": shop.path.as_uri()}},
        "artifacts": [{"location": {"uri": "README.md"}}],
    }
    inside = [
        (shop.path / "a b/é.py").as_uri(),
        ".\\shop\\cart.py",
        {"uri": "pay.py", "uriBaseId": "SRC"},
        {"index": 0},
    ]
    done = ingest(shop, sarif(*map(result, [*inside, "../shop/../outside.py", "file:///other/README.md"]), **run))
    assert [finding[2] for finding in listed(shop)] == ["README.md", "a b/é.py", "shop/cart.py", "shop/pay.py"]
    assert done["skipped"] == 2


def test_a_report_from_a_windows_checkout(shop):
    ingest(shop, sarif(result("file:///D:/a/shop/shop/pay.py"), result("file:///C:/lib/README.md", 1), result("D:")))
    assert len(listed(shop)) == 1


def test_what_is_suppressed_passed_or_gone_is_no_finding(shop):
    closed = [result(suppressions=[{"kind": "inSource"}]), result(kind="pass"), result(baselineState="absent")]
    assert ingest(shop, sarif(*closed, result(suppressions=[{"status": "rejected"}])))["findings"] == 1


def test_a_rule_supplies_the_message_and_the_level(shop):
    rule = {"id": "R9", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "Unused {0}"}}}
    given = result(ruleId=None, ruleIndex=0, message={"id": "m", "arguments": ["card"]})
    ingest(shop, sarif(given, tool={"driver": {"name": "lint", "rules": [rule]}}))
    (found,) = shop.json("findings", "list")["findings"]
    assert (found["rule"], found["level"], found["message"]) == ("R9", "error", "Unused card")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1 is not valid JSON"),
        (b"\xff\xfe\xfd", "not JSON in UTF-8"),
        ("[]", 'no list of "runs"'),
        ('{"version": "1.0.0", "runs": []}', "its version is 1.0.0"),
        ('{"runs": [{}]}', "the tool has no name"),
        (sarif(results=None), "did not finish"),
        (sarif(invocations=[{"executionSuccessful": False}]), "did not finish"),
        (sarif(result(), result(line="five")), 'result 2: "region.startLine" is not a number'),
        (sarif(7), "result 1"),
    ],
)
def test_a_malformed_report_changes_nothing(shop, text, cause):
    ingest(shop, sarif(result()))
    assert cause in ingest(shop, text, code=1)["error"]
    assert len(listed(shop)) == 1


def test_lines_outside_any_symbol_have_the_findings_on_them(tools):
    tools.run("findings", "ingest", RUFF)
    for lines in ("1", "1-2"):
        assert listed(tools, f"shop/tools.py:{lines}") == [("ruff", "F401", "shop/tools.py", None)]
    assert listed(tools, "shop/tools.py:2") == []
