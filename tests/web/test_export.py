import json
import re

CHARGE = "shop/pay.py::charge"


def exported(repo, path, **options):
    repo.run("ui", "--export", path, **options)
    page = path.read_text(encoding="utf-8")
    return page, json.loads(re.search('id="given">(.*?)</script>', page)[1])["answers"]


def test_no_private_note_reaches_an_export_or_a_tracked_file(shop, tmp_path):
    session = {"CLAUDE_CODE_SESSION_ID": "one"}
    shop.propose({"kind": "domain", "slug": "shop", "title": "Shop", "paths": ["shop/**"]})
    public = [shop.add("Retry the charge", CHARGE), shop.add("Retry the charge twice", CHARGE, agent=True)]
    alike = {"kind": "gotcha", "title": "Retry the charge xyzzy", "choice": "Mind this: Retry the charge"}
    private = [
        shop.add("Retry the charge", "refund", scope="personal", tags=["xyzzy"]),
        shop.add("A private draft xyzzy", CHARGE, scope="personal", agent=True),
        shop.add("Everywhere xyzzy", scope="global"),
    ]
    for draft, env in (
        (alike | {"anchors": ["shop/cart.py"], "scope": "personal"}, None),
        ({"kind": "fact", "statement": "Evidence xyzzy", "supports": public, "scope": "personal"}, None),
        (alike | {"anchors": [CHARGE], "scope": "session"}, session),
    ):
        private.append(shop.propose(draft, env=env)["records"][0]["id"])
    page, answers = exported(shop, tmp_path / "page.html", env=session)
    assert [word for word in ("xyzzy", str(tmp_path), *private) if word in page] == []
    assert (answers["summary"]["records"], answers["summary"]["review"], list(answers["file"])) == (
        3,
        1,
        ["shop/pay.py"],
    )
    assert answers["areas"]["nodes"][0]["records"] == 1
    shop.commit()
    assert "xyzzy" not in shop.git("log", "-p")


def test_an_export_holds_only_anchored_code_and_no_secret_in_it(shop, tmp_path):
    secret = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"
    shop.commit({"shop/login.py": f"ELSEWHERE = 1\n\n\ndef login():\n    return connect('{secret}')\n"})
    record = shop.add("Log in once", "login")
    page, answers = exported(shop, tmp_path / "page.html")
    assert answers["record"][record]["anchors"][0]["code"] == "def login():\n    return connect('[REDACTED]')"
    assert secret not in page and "ELSEWHERE" not in page
