import random
import subprocess
import sys
from collections import Counter

import pytest

from benchmarks.redaction import SAMPLES, samples
from sidegraph.store.redact import MARK, redact

EVERY = [sample for path in sorted(SAMPLES.iterdir()) for sample in samples(path, 5)]
# Put together here, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "aZ3kQ9" * 6
BEGIN, END = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(("group", "floor"), [("tokens", 0.95), ("passwords", 0.95), ("harmless", 0.995)])
def test_the_samples_keep_their_rates(group, floor):
    right = Counter(sample.right for sample in EVERY if sample.group == group)
    assert right[True] / right.total() >= floor


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Use {TOKEN}, not ({TOKEN}).", f"Use {MARK}, not ({MARK})."),
        (f"token={TOKEN}&page=2", f"token={MARK}&page=2"),
        (f"密钥是{TOKEN}。", f"密钥是{MARK}。"),
        ("postgres://app:p@ss/w0rd@db:5432/shop", f"postgres://app:{MARK}@db:5432/shop"),
        ("The password is hunter2. Change it.", f"The password is {MARK}. Change it."),
        ("user: app\r\npassword: rosebud\r\nport: 1", f"user: app\r\npassword: {MARK}\r\nport: 1"),
        ('{"password": "a \\" b", "user": "jo"}', f'{{"password": "{MARK}", "user": "jo"}}'),
        ('credentials: "user=jo password=hunter2"', f'credentials: "user=jo password={MARK}"'),
        (f"Before\n{BEGIN}\nMIIE\nabcd\n{END}\nafter", f"Before\n{MARK}\nafter"),
    ],
)
def test_only_the_secret_goes(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The password is hashed, and the token is short-lived.",
        "Record 3f9a0c1d5e7b2a48 explains the cache key a8f5f167f44f4964e6c998dee827110c.",
        "The secret is prod-shop-database-2026, and the password is Argon2Hasher's job.",
        f"A key starts with {BEGIN} and ends with {END}.",
        f"password={MARK} and postgres://app:{MARK}@db",
    ],
)
def test_harmless_text_is_untouched(text):
    assert redact(text) == text


def test_redacting_twice_changes_nothing():
    chance = random.Random(1)
    for _ in range(1500):
        parts = [sample.text[chance.randrange(12) :][: chance.randrange(90)] for sample in chance.sample(EVERY, 3)]
        once = redact(chance.choice(["", " ", "=", '"', "\n"]).join(parts))
        assert redact(once) == once


@pytest.mark.parametrize(
    "unit", ["a", "A1", " ", "-", "\\", "://a:", "a:@", "eyJaaaaaaaaa-", "password=", 'password="', "key of ", BEGIN]
)
def test_a_long_awkward_text_comes_through(unit):
    """A pattern with quadratic work would not finish."""
    text = unit * (200_000 // len(unit)) + f"\n{TOKEN} mysql -p password @ {BEGIN}"
    assert redact(text).endswith(f"\n{MARK} mysql -p password @ {BEGIN}")


def test_clean_text_compiles_no_pattern():
    program = "import re; re.compile = re._compile = None; from sidegraph.store.redact import redact; redact('Be calm')"
    subprocess.run([sys.executable, "-c", f"import typing; {program}"], check=True)


def test_words_run_together_are_a_password():
    assert redact("The staging password is CorrectHorseBatteryStaple.") == "The staging password is [REDACTED]."
    assert redact("The password is incomprehensible.") == "The password is incomprehensible."
