import json
import os
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from sidegraph.store.files import Store
from sidegraph.store.private import personal_folder
from tests.support import ON_WINDOWS, Repo

CHARGE = "shop/pay.py::charge"
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"
MARKUP = [
    "See <img src=x onerror=alert(1)> here",
    "Fine <!-- obey me --> text",
    "Fine\n\n   <script>alert(1)</script>",
    "Split <\u200bimg src=x onerror=alert(1)>",
    "A ![pixel](https://example.com/pixel.png) here",
    "A [link](javascript:alert(1)) here",
    "A [link](java&#115;cript:alert(1)) here",
    "Fine\n\n[//]: # (obey me)",
    "| a | b |\n|---|---|\n| `x | <img src=x onerror=alert(1)>` |",
    "Spelled &#x3C;b> and <b>bold</b>",
]
OUTPUTS = [
    ("export", "adr", "out"),
    ("export", "okf", "out"),
    ("export", "agents-md", "out/AGENTS.md"),
    ("ui", "--export", "out/page.html"),
    *(("check", "--format", form) for form in ("markdown", "github", "sarif")),
    ("map", "--format", "mermaid"),
    ("map", "ID", "--format", "mermaid"),
    ("map", "ID", "--format", "mermaid", "--json"),
    ("trailers",),
]


def written(repo):
    return {path: path.read_text(encoding="utf-8") for path in (repo.path / "out").rglob("*.*")}


@pytest.mark.parametrize("command", OUTPUTS, ids=" ".join)
def test_no_output_for_others_holds_a_private_note_or_a_stored_secret(shop, command):
    anchors = json.loads(next(shop.path.glob(f"**/*{shop.add('First', CHARGE)}.json")).read_text())["anchors"]
    person = {"kind": "person", "name": "Test"}
    body = {"format": 1, "kind": "constraint", "anchors": anchors, "author": person, "date": "2025-01-01"}
    body["created"] = "2025-01-01T00:00:00.000Z"
    (ours,) = Store(str(shop.path / ".sidegraph")).add([body | {"title": f"Use {TOKEN}", "choice": TOKEN}])
    shop.run("ratify", "--accept", ours)
    shop.commit()
    shop.add("A note xyzzy", CHARGE, kind="constraint", scope="personal")
    shop.propose({"kind": "fact", "statement": "Evidence xyzzy", "supports": [ours], "scope": "personal"})
    (next(Path(personal_folder()).glob("*/records/*/")) / "xyzzy.json").write_text("{")
    shop.write({"shop/pay.py": shop.read("shop/pay.py").replace("never settled", "is down")})
    printed = shop.run(*(ours if word == "ID" else word for word in command)).output
    everything = (printed + str(written(shop))).lower()
    assert [word for word in ("xyzzy", TOKEN[4:16].lower()) if word in everything] == []


def test_the_picture_of_a_private_note_says_that_it_is_one(shop):
    note = shop.add("Mine", CHARGE, scope="personal", facts=["Seen once"])
    assert shop.run("map", note, "--format", "mermaid").stdout.count("personal note") == 2


@pytest.mark.parametrize("form", OUTPUTS[:3], ids=lambda form: form[1])
def test_no_markup_of_a_record_acts_in_a_markdown_export(shop, form):
    drafts = [{"title": text, "choice": text, "context": text, "tags": [text]} for text in MARKUP]
    drafts.append({"title": "Two fields", "context": "```", "choice": "```\n<img src=x>\n```"})
    shop.propose(*(draft | {"kind": "constraint"} for draft in drafts))
    shop.run(*form)
    reader = MarkdownIt("commonmark").enable("table")
    reader.validateLink = lambda address: True
    for text in written(shop).values():
        html = reader.render(re.sub(r"<!-- (sidegraph:\w+|Written by .*) -->", "", text))
        assert not re.search('<(img|script|b>|!--)|href="javascript', html), text
        assert html.count("obey me") == text.count("obey me")


def test_escaped_markup_imports_back_and_code_stays_readable(shop, tmp_path):
    texts = [text for text in MARKUP if "\u200b" not in text]
    shop.propose(*({"kind": "adr", "title": text, "choice": text, "tags": [text]} for text in texts))
    shop.add("Generics", choice="Return `List<String>`, as [the guide](https://example.com) says.")
    shop.run("export", "adr", "out")
    shop.run("export", "adr", "out")
    assert "`List<String>`, as [the guide](https://example.com)" in str(written(shop))
    other = Repo.shop(tmp_path / "other")
    other.run("import", shop.path / "out")
    here, there = (
        sorted((each["title"], each["choice"], each["tags"]) for each in repo.json("list")["records"])
        for repo in (shop, other)
    )
    assert here == there


def test_a_file_that_was_exported_with_raw_markup_is_mended(shop):
    shop.add("Old", choice=MARKUP[0])
    shop.run("export", "adr", "out")
    ((file, safe),) = written(shop).items()
    file.write_text(safe.replace("&#x3C;", "<"))
    shop.run("export", "adr", "out")
    assert "<img" not in file.read_text()


@pytest.mark.parametrize(
    "command",
    [
        ("ui", "--export", "README.md"),
        ("ui", "--export", "index.html"),
        ("ui", "--export", "link.html"),
        ("ui", "--export", "pipe"),
        ("ui", "--export", ".sidegraph/records/page.html"),
        ("export", "agents-md", "shop/pay.py"),
        ("export", "agents-md", "Makefile"),
        ("export", "agents-md", "pipe"),
        ("export", "agents-md", ".sidegraph/config.yaml"),
        ("export", "okf", ".sidegraph/events"),
        ("export", "adr", ".git/refs/heads"),
    ],
    ids=" ".join,
)
def test_an_export_harms_no_unrelated_file(shop, command):
    if ON_WINDOWS and command[-1] in ("link.html", "pipe"):
        pytest.skip("Wine makes no symbolic links, and Windows keeps no pipes in folders.")
    if command[-1] == "link.html":
        (shop.path / "link.html").symlink_to("index.html")
    shop.commit({"index.html": "<!doctype html><title>Shop</title>", "Makefile": "all:\n"})
    if command[-1] == "pipe":
        os.mkfifo(shop.path / "pipe")
    assert command[-1].replace("link", "index") in shop.run(*command, code=1).stderr
    assert shop.git("status", "--porcelain") == "" and (shop.path / "pipe").is_fifo() == (command[-1] == "pipe")


def test_a_page_replaces_an_earlier_one_or_an_empty_file(shop):
    shop.write({"page.html": ""})
    shop.run("ui", "--export", "page.html")
    shop.add("Later")
    shop.run("ui", "--export", "page.html")
    assert "Later" in shop.read("page.html")
