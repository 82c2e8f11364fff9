"""A value that the project keeps as a secret is refused whatever it looks like. All values here are made up."""

import json

import pytest

HEX = "5d0c7e19ab34f86201cd77e3b9a4f510"
ENV = f"""\
DB_PASSWORD=pelican # For staging.
export PAYMENTS_TOKEN="{HEX}"
# OLD_SECRET='correct horse battery'
DATABASE_URL=postgres://app:sea%20otter@localhost/shop
POSTGRES_USER=webshop
POSTGRES_PASSWORD=webshop
ADMIN_PASSWORD=postgres
CACHE_PASSWORD=checkout
MAIL_PASSWORD=${{DB_PASSWORD}}
SORT_KEY=created_at2
MAX_TOKEN=128000
USE_AUTH=true
TOKEN_ISSUER=keystone
"""


def add(repo, text, *options, **how):
    return repo.run("add", "--kind", "gotcha", "--title", "Staging", "--choice", text, *options, **how)


@pytest.fixture
def shop(shop):
    shop.commit({".gitignore": ".env*\n", "apps/web/package.json": "{}"})
    shop.write({".env": ENV})
    return shop


def test_a_value_from_an_env_file_is_refused_and_not_repeated(shop):
    shop.write({"apps/web/.env.local": "\ufeffSMTP_PASS=marmalade\r\n"})
    values = ["pelican", HEX, "correct horse battery", "sea otter", "marmalade"]
    drafts = [{"kind": "gotcha", "title": f"Try {value}", "choice": "It works."} for value in values]
    drafts.append({"kind": "gotcha", "title": "Try it", "choice": "It works.", "when": [{"sees": "as pelican"}]})
    shop.write({"drafts.json": json.dumps(drafts)})
    answer = shop.run("add", "--from", "drafts.json", code=1).output
    assert answer.count("Not stored") == len(drafts)
    assert "line 1, column 5 (the value of SMTP_PASS in apps/web/.env.local)" in answer
    files = [*(shop.path / ".sidegraph").rglob("*"), *(shop.path / ".git/sidegraph").rglob("*")]
    kept = answer.encode() + b"".join(path.read_bytes() for path in files if path.is_file())
    assert [value for value in values if value.encode() in kept] == []


def test_a_value_from_the_environment_is_refused(shop):
    assert "the value of $PGPASSWORD" in add(shop, "Try walnut.", env={"PGPASSWORD": "walnut"}, code=1).output


def test_ordinary_values_pass(shop):
    add(shop, "On localhost, webshop and postgres sort by created_at2 at checkout: true. 128000 keystone pelicans.")


def test_a_person_can_keep_a_word_once(shop):
    add(shop, "The pelican is our mascot.", "--keep-doubtful")
    add(shop, "Draw the pelican.", agent=True)
