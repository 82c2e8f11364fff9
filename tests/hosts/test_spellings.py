"""Other spellings of a guarded path. On Linux, the file systems of macOS and Windows are simulated."""

import ntpath
import os
import sys
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from sidegraph.hosts import spelling
from sidegraph.hosts.shell import invocation
from sidegraph.hosts.store_guard import DENIAL
from tests.hosts.conversation import Conversation, denial, titles
from tests.support import ON_WINDOWS

COMPOSED, DECOMPOSED = (normalize(form, "shop/café.py") for form in ("NFC", "NFD"))


@pytest.fixture
def chat(recorded):
    recorded.write({COMPOSED: "def brew():\n    return 1\n"})
    recorded.add("Coffee", f"{COMPOSED}::brew", kind="gotcha")
    recorded.commit()
    return Conversation(recorded)


def ignore_spelling(monkeypatch):
    """Make this process find files whatever their letter case and Unicode form."""
    listdir, stat = os.listdir, os.stat

    def stored(path):
        if not isinstance(path, str) or not path.startswith("/"):
            return path
        found = "/"
        for name in filter(None, path.split("/")):
            entries = listdir(found) if os.access(found + "/.", os.R_OK) else []
            alike = (each for each in entries if normalize("NFD", each).lower() == normalize("NFD", name).lower())
            found = os.path.join(found, name if name in entries else next(alike, name))
        return found

    for name, real in {"listdir": listdir, "stat": stat, "lstat": os.lstat}.items():
        monkeypatch.setattr(os, name, lambda path, real=real, **options: real(stored(path), **options))


def write(chat, path):
    return denial(chat.tool("Write", file_path=str(chat.repo.path / path), content="x = 1\n"))


def test_another_letter_case_of_one_file_is_guarded(chat, monkeypatch):
    if not ON_WINDOWS:
        ignore_spelling(monkeypatch)
    assert "Charges" in titles(write(chat, str(chat.repo.path / "shop/pay.py").upper()))
    assert titles(write(chat, COMPOSED.upper())) == ["Coffee"]
    assert write(chat, ".SideGraph/Config.yaml") == DENIAL
    assert "Charges" in titles(denial(Conversation(chat.repo, "two").tool("Bash", command="rm -r SHOP")))


@pytest.mark.skipif(ON_WINDOWS, reason="Windows keeps Unicode forms apart.")
def test_a_decomposed_name_is_guarded_whichever_form_the_disk_keeps(chat, monkeypatch):
    ignore_spelling(monkeypatch)
    assert titles(write(chat, DECOMPOSED)) == ["Coffee"]
    os.rename(chat.repo.path / COMPOSED, chat.repo.path / DECOMPOSED)
    found = os.path.relpath(spelling.real_path(str(chat.repo.path / COMPOSED.upper())), chat.repo.path)
    assert (found, spelling.as_in_git(str(chat.repo.path), found)) == (DECOMPOSED, COMPOSED)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps such files apart.")
def test_files_that_differ_only_in_spelling_stay_apart(chat):
    twins = ("shop/PAY.PY", DECOMPOSED, ".SIDEGRAPH/config.yaml")
    assert not any(write(chat, path) for path in twins)
    chat.repo.write(dict.fromkeys(twins, "y = 2\n"))
    assert not any(write(chat, path) for path in twins)
    assert titles(write(chat, COMPOSED)) == ["Coffee"]


@pytest.mark.parametrize("word", ["/c/repo/shop/pay.py", "/c:/repo/shop/pay.py", r"shop\pay.py", "C:/repo/shop/pay.py"])
def test_paths_of_git_bash_and_windows_name_the_same_file(word, monkeypatch):
    monkeypatch.setattr(spelling, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(invocation, "os", SimpleNamespace(path=ntpath))
    assert invocation.Invocation("rm", [], r"C:\repo", "", {}).path(word).lower() == r"c:\repo\shop\pay.py"
