import pytest

from tests.support import Repo, isolate


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    isolate(tmp_path_factory.mktemp("home"), monkeypatch)


@pytest.fixture
def repo(tmp_path):
    """A repository with no commit."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def shop(tmp_path):
    """A small Python project with one commit."""
    return Repo.shop(tmp_path / "shop")
