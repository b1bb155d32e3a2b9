import shutil
import tempfile
from pathlib import Path

import pytest

from tests.editor.code_server import CodeServer, chromium
from tests.editor.projects import write_files
from tests.editor.workbench import Workbench
from tests.support import ROOT

FAILURES = ROOT / "build" / "editor-failures"


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def code_server(tmp_path_factory):
    with CodeServer(tmp_path_factory.mktemp("code-server")) as server:
        yield server


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "app"
    folder.mkdir()
    return folder


@pytest.fixture
def open_window(request, browser, code_server, project):
    """Writes `files` into the project, and opens it in a new window with the first of them showing."""
    windows = []

    def open_window(files, *, server=code_server, place=project, show=True):
        write_files(project, files)
        windows.append(Workbench(browser, server, place, project / next(iter(files)) if show else None))
        return windows[-1]

    failures = request.session.testsfailed
    yield open_window
    for window in windows:
        if request.session.testsfailed > failures:
            window.page.screenshot(path=FAILURES / f"{request.node.name}.png")
        window.close()


@pytest.fixture(scope="session")
def shared_window(browser, code_server, tmp_path_factory):
    """One window for the tests that need no start-up of their own, which is most of what a test costs."""
    workspace = tmp_path_factory.mktemp("workspace")
    write_files(workspace, {"first.plan": ""})
    window = Workbench(browser, code_server, workspace, workspace / "first.plan")
    window.wait_for_server()
    yield window, workspace
    window.close()


@pytest.fixture
def folder(shared_window):
    """This test's folder in the shared window's workspace."""
    return Path(tempfile.mkdtemp(prefix="app-", dir=shared_window[1]))


@pytest.fixture
def window(request, shared_window, folder):
    """The shared window, with no editor open."""
    window, failures = shared_window[0], request.session.testsfailed
    window.page.bring_to_front()
    window.close_editors()
    window.close_panel()
    yield window
    if request.session.testsfailed > failures:
        window.page.screenshot(path=FAILURES / f"{request.node.name}.png")
    window.close_editors()
    shutil.rmtree(folder)


@pytest.fixture
def show(window, folder):
    """Writes `files` into the test's folder, and opens the first of them in the shared window."""

    def show(files):
        write_files(folder, files)
        window.open_file(folder / next(iter(files)))
        return window

    return show
