import pytest

from tests.guard.host import Host


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in (
        "XDG_STATE_HOME",
        "XDG_DATA_HOME",
        "CLAUDE_PROJECT_DIR",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
    ):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def unaudited_host(tmp_path):
    return Host(tmp_path)


@pytest.fixture
def host(unaudited_host):
    """Whatever a test does through it, the logs must pass their audit."""
    yield unaudited_host
    assert unaudited_host.findings() == []


@pytest.fixture
def session(host):
    """A host whose events name a transcript."""
    host.transcript.touch()
    host.fields["transcript_path"] = str(host.transcript)
    return host
