import gzip
import json
import random

from sidegraph.check.comment import markdown
from sidegraph.check.formats import sarif
from sidegraph.check.links import Links
from sidegraph.check.memory import Memory
from sidegraph.check.report import Report
from sidegraph.rules.findings import Finding, ImportEdge, Judgement
from sidegraph.rules.result import Result

BAN = {"type": "forbid", "from": ["a/**"], "to": ["b/**"]}


def violated(number, findings, rule=BAN):
    record = {"id": f"{number:016x}", "title": "Apart", "choice": "Keep apart", "created": "2026-01-01", "rule": rule}
    return Result(record, Judgement("violated", "It is broken", findings))


def places(number):
    return [Finding(f"a/{at}.py", 1, "b/x.py", why="it imports b") for at in range(number)]


def run_of(*rules):
    return sarif(Report(list(rules), [], [], [], False))["runs"][0]


def test_too_many_results_are_cut_and_counted_and_every_rule_keeps_some():
    results = run_of(violated(1, places(26_000)), violated(2, places(3)))["results"]
    assert len(results) == 25_000
    assert sum(each["ruleId"] == f"{2:016x}" for each in results) == 3
    assert "1,004 more results" in results[0]["message"]["text"]


def test_too_many_rules_are_cut_to_those_with_results():
    held = [violated(number, [])._replace(judgement=Judgement("holds", "It holds")) for number in range(25_001)]
    run = run_of(*held, violated(30_000, places(1)))
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert len(rules) == 25_000 and run["results"][0]["ruleId"] in rules


def test_a_long_chain_and_a_long_rule_fit():
    chain = tuple(
        ImportEdge._make([f"a/{at}.py", 1, f"a/{at + 1}.py", *[None] * (len(ImportEdge._fields) - 3)])
        for at in range(10_001)
    )
    wide = BAN | {"to": [f"folder{at}/**" for at in range(500)]}
    run = run_of(violated(1, [Finding("a/0.py", 1, "b/x.py", chain)], wide))
    steps = run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]
    assert len(steps) == 1000 and "a/10000.py" in str(steps[-1])
    assert len(run["tool"]["driver"]["rules"][0]["fullDescription"]["text"]) <= 1024


def test_the_file_fits_an_upload():
    noise = random.Random(1).randbytes
    run = run_of(violated(1, [Finding(noise(2000).hex(), 1, "b/x.py", why="it imports b") for _ in range(5000)]))
    assert len(gzip.compress(json.dumps(run).encode(), 1)) < 10_000_000
    assert "more results" in run["results"][0]["message"]["text"]


def test_markdown_fits_a_comment():
    text = markdown(
        Report([violated(number, places(10)) for number in range(400)], [], [], [], False), Memory(), Links()
    )
    assert len(text) <= 65_536 and "By title only" in text
