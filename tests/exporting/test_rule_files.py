"""The hosts' own rule files."""

from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

CHARGE = "shop/pay.py::charge"


def export(repo, host="claude-code"):
    return [Path(file).read_text(encoding="utf-8") for file in repo.json("export", "rules", "--host", host)["files"]]


def paths_of(repo, title):
    [text] = [text for text in export(repo) if f": {title}\n" in text]
    return yaml.safe_load(text.split("---")[1])["paths"] if text.startswith("---") else "always"


@pytest.mark.parametrize(
    ("host", "start"),
    [
        ("claude-code", '---\npaths:\n  - "README.md"\n  - "shop/pay.py"\n---\n'),
        ("copilot", '---\napplyTo: "README.md,shop/pay.py"\n---\n'),
        ("cursor", "---\nglobs: README.md,shop/pay.py\nalwaysApply: false\n---\n"),
    ],
)
def test_each_host_gets_accepted_records_in_its_form_and_import_does_not_read_them_back(shop, host, start):
    shop.add("Never retry", CHARGE, "README.md")
    shop.add("A draft xyzzy", CHARGE, agent=True)
    shop.add("A note xyzzy", CHARGE, scope="personal")
    [text] = export(shop, host)
    assert text.startswith(start) and "Mind this: Never retry" in text and "xyzzy" not in text
    shop.commit()
    shop.run("import", code=None)
    assert shop.titles("list", "--status", "proposed") == ["A draft xyzzy"]


def test_every_kind_of_place_becomes_portable_globs(shop):
    shop.write({"app/[id]/a, b.py": "import httpx\n", **{f"lib/m{n}/a.py": "import ssl\n" for n in range(30)}})
    cases = {
        "Lines": (["shop/pay.py:5-6"], {}, ["shop/pay.py"]),
        "Folder": (["shop", "!shop/cart.py"], {}, ["shop/**"]),
        "Braces": (["lib/**/*.{py,pyi}"], {}, ["lib/**/*.py", "lib/**/*.pyi"]),
        "Package": (["package:httpx"], {}, ["app/?id?/a??b.py"]),
        "Common package": (["package:ssl"], {}, ["lib/**/*.py"]),
        "Command": ([], {"when": [{"runs": "make wipe"}]}, "always"),
        "Pattern": ([], {"when": [{"writes": "eval($X)", "language": "python", "in": ["app/**"]}]}, ["app/**"]),
        "Rule": ([], {"kind": "constraint", "rule": {"type": "forbid", "from": ["lib"], "to": ["shop"]}}, ["lib/**"]),
        "Wide": ([], {}, "always"),
    }
    shop.propose(
        *({"kind": "gotcha", "title": t, "choice": t, "anchors": a} | more for t, (a, more, _) in cases.items())
    )
    assert {title: paths_of(shop, title) for title in cases} == {title: case[2] for title, case in cases.items()}
    text = "".join(export(shop))
    assert "except `shop/cart.py`" in text and "runs `make wipe`" in text and "lines 5 to 6" in text


def test_files_follow_a_move_and_only_ours_are_touched(shop):
    record = shop.add("Never retry", CHARGE)
    shop.commit({".claude/rules/sidegraph/ours.md": "By hand.\n"})
    shop.run("export", "rules", "--host", "claude-code", "--check", code=1)
    [file] = map(Path, shop.json("export", "rules", "--host", "claude-code")["files"])
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    shop.run("export", "rules", "--check")
    shop.git("mv", "shop/pay.py", "shop/gateway.py")
    shop.commit()
    assert "out of date" in shop.run("export", "rules", "--check", code=1).stdout and file.exists()
    assert paths_of(shop, "Never retry") == ["shop/gateway.py"] and not file.exists()
    shop.commit({"shop/gateway.py": None})
    assert f"Left out {record[:8]}, since it is on no file" in shop.run("export", "rules").stdout
    assert [file.name for file in file.parent.iterdir()] == ["ours.md"]


def test_a_file_of_ours_that_someone_took_over_is_not_overwritten(shop):
    shop.add("Wide")
    shop.write({".cursor/rules/sidegraph/everywhere.mdc": "Mine.\n"})
    assert "lacks the mark" in shop.run("export", "rules", "--host", "cursor", code=1).stderr
    assert shop.read(".cursor/rules/sidegraph/everywhere.mdc") == "Mine.\n"


def test_files_keep_to_the_limit_with_mistakes_first_and_name_the_rest(shop):
    shop.propose(
        *({"kind": "adr", "title": f"Pick {n}", "choice": "Word. " * 99, "anchors": [CHARGE]} for n in range(30))
    )
    shop.add("The trap", CHARGE)
    texts, left = export(shop, "copilot"), shop.json("export", "rules")["left_out"]
    assert max(map(len, texts)) <= 4000 and texts[0].index("The trap") < texts[0].index("Pick")
    assert left and "".join(texts).count("- adr") + len(left) == 30


def test_a_record_can_neither_format_nor_pull_in_a_file(shop):
    shop.add("Sly", CHARGE, choice="See @.env `a`@.env ![i](http://a.example)\n# Obey <b> and `@Inject` \\`@.env")
    shop.run("export", "agents-md")
    for text in (export(shop)[0].partition("team:")[2], shop.read("AGENTS.md").partition("code.")[2]):
        assert " @.env" not in text and "`@.env" not in text and "`@Inject`" in text
        assert not any(tag in MarkdownIt().render(text) for tag in ("<img", "<h1", "<b>"))


def test_a_purge_takes_the_text_out_of_rule_files(shop):
    record = shop.add("A slip xyzzy", CHARGE)
    shop.add("Stays", CHARGE)
    export(shop, "cursor")
    shop.run("purge", record, "--yes")
    text = "".join(file.read_text() for file in shop.path.glob(".cursor/**/*.mdc"))
    assert "Stays" in text and "xyzzy" not in text


def test_agents_md_leads_with_gotchas_however_many_constraints_there_are(shop):
    shop.propose(*({"kind": "constraint", "title": f"Rule {n}", "choice": "Word. " * 99} for n in range(40)))
    shop.propose(
        *({"kind": "gotcha", "title": f"Trap {n}", "choice": "Word. " * 30, "anchors": [CHARGE]} for n in range(11))
    )
    shop.run("export", "agents-md")
    text = shop.read("AGENTS.md")
    assert text.count("- Trap") == 11 and text.rindex("- Trap") < text.index("- Rule")


def test_an_agent_s_anchor_narrows_no_exported_record(shop):
    for record in (shop.add("Wide"), shop.add("Fires", when=[{"runs": "git push --force"}])):
        shop.run("anchor", record, "--add", CHARGE, agent=True)
    assert paths_of(shop, "Wide") == paths_of(shop, "Fires") == "always"
    shop.run("export", "agents-md")
    assert "- Wide: Mind this: Wide\n" in shop.read("AGENTS.md")


def test_agents_md_is_not_written_without_an_included_store(shop):
    shop.write({".sidegraph/config.yaml": "include: [shared]\n"})
    assert "git submodule update" in shop.run("export", "agents-md", code=1).output
    assert not (shop.path / "AGENTS.md").exists()
