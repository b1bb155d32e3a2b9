import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities, make_test_lsp_client

from tests.lsp.driver import Editor
from tests.lsp.raw_server import Server
from tests.support import own_home


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """The server looks at agents' settings, logs and recorded runs, which must not be this machine's."""
    return own_home(tmp_path_factory.mktemp("home").resolve(), monkeypatch)


def noting(client, name):
    return lambda params: client.news.append((name, getattr(params, "uri", None)))


def make_client():
    client = make_test_lsp_client()
    client.refreshes, client.applied = [], []
    client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda _: client.refreshes.append("lenses"))
    client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: client.refreshes.append("hints"))

    client.news = []
    for name in ("resultsChanged", "approvalChanged", "filesChanged", "enforcementChanged", "forecastChanged"):
        client.feature(f"planbound/{name}")(noting(client, name))

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply_edit(params):
        client.applied.append(params.edit)
        return types.ApplyWorkspaceEditResult(True)

    # `on_confirm` plays the person, and may do things before it answers.
    client.confirmations, client.on_confirm = [], lambda: True

    @client.feature("planbound/confirm")
    def confirm(params):
        client.confirmations.append(f"{params.question}\n{params.detail}")
        return client.on_confirm()

    return client


@pytest_lsp.fixture(
    config=ClientServerConfig([sys.executable, "-m", "planbound", "serve", "--stdio"], client_factory=make_client)
)
async def client(lsp_client: LanguageClient):
    yield
    if lsp_client.capabilities is not None:
        await lsp_client.shutdown_session()


@pytest.fixture
async def start(client, tmp_path):
    """Initialises the server as VS Code would. The test's folder is the workspace only with `workspace`."""

    async def start(encoding="utf-16", workspace=False, **options):
        capabilities = client_capabilities("visual-studio-code")
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        capabilities.workspace.inlay_hint = types.InlayHintWorkspaceClientCapabilities(refresh_support=True)
        folders = [types.WorkspaceFolder(tmp_path.as_uri(), "app")] if workspace else None
        params = types.InitializeParams(capabilities, initialization_options=options, workspace_folders=folders)
        await client.initialize_session(params)
        return Editor(client, tmp_path)

    return start


@pytest.fixture
async def editor(start):
    return await start()


@pytest.fixture
def serve(tmp_path):
    servers = []

    def serve(*arguments, **options):
        servers.append(Server(tmp_path, *arguments, **options))
        return servers[-1]

    yield serve
    for server in servers:
        with server.process:
            server.process.kill()
