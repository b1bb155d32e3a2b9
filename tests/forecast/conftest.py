import pytest

from tests.forecast.project import Project
from tests.support import own_home


@pytest.fixture
def project(tmp_path, monkeypatch):
    made = Project(tmp_path.resolve() / "app", own_home(tmp_path.resolve() / "home", monkeypatch))
    made.folder.mkdir()
    monkeypatch.chdir(made.folder)
    return made
