import pytest

from tests.support import commit_all, write_files

FILES = {
    "notes.md": "Some notes.\n",
    "src/app.py": "print('app')\n",
    "pkgs/api/main.py": "print('api')\n",
    "pkgs/api/secrets/key.txt": "not a real key\n",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The client's home folder, and the test's own, so that nothing looks at this machine's recorded runs."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def project(tmp_path):
    """A git repository with `FILES` committed."""
    folder = tmp_path.resolve() / "project"
    write_files(folder, FILES)
    commit_all(folder)
    return folder
