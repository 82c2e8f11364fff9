import pytest

from tests.rules.support import APP, App


@pytest.fixture
def app(tmp_path):
    repo = App.create(tmp_path / "app")
    repo.commit(APP)
    return repo
