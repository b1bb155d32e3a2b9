import pytest

from tests.searches.project import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path.resolve()
    (folder / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder / "home"))
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "RIPGREP_CONFIG_PATH"):
        monkeypatch.delenv(name, raising=False)
    return Project(folder)
