"""The server as a process, and how it ends."""

import subprocess
import sys

import pytest

# Checks never finish by themselves, unless they are told to stop.
ENDLESS = """
import time, planbound.checks.suite as suite
def check_plan(plan, store, cancelled, **_):
    while True:
        cancelled()
        time.sleep(0.01)
suite.check_plan = check_plan
"""
NOISY = """
import os, planbound.lsp.session as session
lint = session.lint
session.lint = lambda *arguments: (print("noise", flush=True), os.write(1, b"noise"), lint(*arguments))[2]
"""
FAULTY = """
import planbound.lsp.session as session
lint = session.lint
session.lint = lambda snapshot, most: 1 / 0 if "boom" in snapshot.document.text else lint(snapshot, most)
"""
COUNTING = """
import gc, concurrent.futures, planbound.lsp.features as features
async def folding(session, params):
    gc.collect()
    return [sum(isinstance(each, concurrent.futures.Future) for each in gc.get_objects())]
features.folding = folding
"""


TRACED = 'allow exec:make\ntrace "run.jsonl"\n'


def test_it_exits_when_its_editor_dies_during_a_long_check(serve):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor:
        server = serve(ENDLESS, editor.pid)
        server.open(TRACED)
        server.wait_for_progress()
        assert server.process.poll() is None
        editor.kill()
    assert server.process.wait(60) == 1


@pytest.mark.parametrize("how", ["stream closed", "exit"])
def test_it_does_not_wait_for_a_long_check_to_exit(serve, how):
    server = serve(ENDLESS)
    server.open(TRACED)
    server.wait_for_progress()
    if how == "exit":
        server.ask(1, "shutdown", None)
        server.wait_for(id=1)
        server.send(method="exit")
    else:
        server.process.stdin.close()
    assert server.process.wait(60) == (0 if how == "exit" else 1)


def test_typing_never_waits_for_checks_and_a_cancelled_one_stops(serve):
    server = serve(ENDLESS)
    server.open("allow exec:make\n")
    command = {"command": "planbound.checkTraces", "arguments": [server.uri]}
    for number in range(1, 21):
        server.ask(number, "workspace/executeCommand", command)
    assert server.retype("alow exec:make\n")[0]["code"] == "syntax"
    for number in range(1, 21):
        server.send(method="$/cancelRequest", params={"id": number})
    assert server.wait_for(id=20)["error"]["code"] == -32800
    # The one worker answers this only if it has left the endless check.
    server.retype("allow exec:make\n", 3)
    server.ask(21, "planbound/timeline", {"uri": server.uri, "path": server.uri[7:-6] + "run.jsonl", "run": 0})
    assert len(server.wait_for(id=21)["result"]["calls"]) == 1


def test_the_progress_button_cancels_a_background_check(serve):
    server = serve(ENDLESS)
    server.open(TRACED)
    progress = server.wait_for_progress()
    assert progress["value"]["cancellable"]
    server.send(method="window/workDoneProgress/cancel", params={"token": progress["token"]})
    while server.wait_for(method="$/progress")["params"]["value"]["kind"] != "end":
        pass
    assert server.last_lens() == "Cancelled: check again"


def test_printing_does_not_break_the_connection(serve):
    assert serve(NOISY).open("alow read:a\n")[0]["code"] == "syntax"


def test_a_fault_in_the_analysis_is_shown_and_passes(serve):
    server = serve(FAULTY)
    assert "ZeroDivisionError" in server.open("# boom\n")[0]["message"]
    assert server.retype("allow read:a\n") == []


def test_a_fault_in_a_check_is_no_pass(serve):
    server = serve("import planbound.checks.suite as suite; suite.check_plan = None")
    server.open(TRACED)
    assert server.last_lens() == "Not checked: Planbound failed; see its log"
    assert server.retype("alow exec:make\n")[0]["code"] == "syntax"


def test_edits_leave_no_futures_behind(serve):
    server = serve(COUNTING)
    server.open("")
    for version in range(2, 200):
        server.retype(f"allow read:a{version}\n", version)
    server.ask(1, "textDocument/foldingRange", {"textDocument": {"uri": server.uri}})
    assert server.wait_for(id=1)["result"][0] < 20


def test_a_message_that_is_not_json_is_survived(serve):
    server = serve()
    server.process.stdin.write(b"Content-Length: 3\r\n\r\n{{{")
    assert server.open('allow read:"\ud800\x00"  calls\n')[0]["code"] == "syntax"


def test_a_plans_first_diagnostics_need_neither_the_monitor_nor_the_shells_parser(tmp_path):
    (tmp_path / "a.plan").write_text("allow read-tree:.\nallow exec-prefix:make\nallow tool:pay\ndeny read:.env\n")
    program = """
import sys, planbound.lsp.server
from planbound.analysis.analyzer import Analyzer
from planbound.analysis.lint import lint
from planbound.plans.disk import DiskSource
lint(Analyzer(DiskSource()).snapshot(sys.argv[1], "plan"))
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.plan"], text=True).split())
    assert "planbound.analysis.rules.broad_grant" in loaded
    assert loaded.isdisjoint({"planbound.monitor.monitor", "planbound.actions.shell.parser", "planbound.runs.run"})
