"""Ways in which a call could get round a plan that is in force."""

import os
import stat
import sys

import pytest

import planbound
from planbound import Guard, InputError, Refused
from tests.support import ROOT


def runs(guard, tool, arguments):
    try:
        return guard.call(lambda *_: True, tool, arguments)
    except Refused:
        return False


DELEGATES = """allow read-tree:.
allow write-tree:src
delegate reader {
  allow read-tree:.
  delegate skimmer {
    allow read:a
  }
}
delegate docs-reader {
  allow read-tree:docs
}
delegate writer {
  allow write-tree:src
}"""


@pytest.mark.parametrize(
    ("starter", "started", "answer"),
    [
        *(("reader", wider, "ask") for wider in ("writer", "WRITER", "kit:writer", "general-purpose", None)),
        *(("reader", narrower, "allow") for narrower in ("reader", "skimmer", "docs-reader")),
        ("skimmer", "reader", "ask"),
        (None, "writer", "allow"),
        ("general-purpose", "writer", "allow"),
    ],
)
def test_a_delegate_cannot_start_a_type_that_holds_more(host, starter, started, answer):
    host.under(DELEGATES)
    assert host.answer("Agent", {"prompt": "go", "subagent_type": started}, agent_type=starter).decision == answer


@pytest.mark.parametrize(
    ("tool", "arguments", "answer"),
    [
        ("clean", {"paths": ["out/a"]}, "allow"),
        ("clean", {"paths": []}, "ask"),
        ("get", {"url": "https://etc/a"}, "allow"),
        ("get", {"url": "file://etc/a"}, "ask"),
        ("get", {"url": "file:/etc/a"}, "ask"),
        ("get", {"url": "unix:///etc/a"}, "ask"),
        ("get", {"url": "FILE:///etc/.env"}, "deny"),
        ("WebFetch", {"url": "file:/etc/passwd"}, "ask"),
    ],
)
def test_a_defined_tool_with_no_usable_value_is_unproven(host, tool, arguments, answer):
    host.under(
        *("define clean as delete:{paths}", "define get as net:{url},GET", "deny read:**/.env"),
        *("allow delete-tree:out", "allow net:etc,GET", "allow read-tree:."),
    )
    assert host.answer(tool, arguments).decision == answer


def test_a_define_wins_in_a_guard_and_not_in_an_agents_hook(host):
    host.under("define Bash as nothing")
    assert runs(Guard(host.plan), "Bash", {"command": "make"})
    assert host.shell("make") == "ask"


@pytest.mark.parametrize("tool", ["TaskUpdate", "Agent", "close_agent"])
def test_somebodys_own_tool_needs_a_grant_whatever_its_name(host, tool):
    host.under("allow read:a")
    assert not runs(Guard(host.plan), tool, {"id": 7})
    host.under(f"allow tool:{tool}")
    assert runs(Guard(host.plan), tool, {"id": 7})


@pytest.mark.parametrize("line", ["cat src/*", "grep -r x src", "grep -R x src"])
def test_a_guard_looks_at_the_disk(host, line):
    host.under("allow read-tree:.", "deny read:**/*.key")
    host.write("src/a.py")
    assert runs(Guard(host.plan), "Bash", {"command": line})
    host.write("src/a.key")
    assert not runs(Guard(host.plan, approve=lambda _: True), "Bash", {"command": line})


def test_a_guard_follows_the_links_that_a_pattern_meets(host):
    host.under("allow read-tree:.", "deny read:.env")
    host.write("src/a.py")
    (host.project / "src/b.py").symlink_to(host.write(".env"))
    assert not runs(Guard(host.plan), "Bash", {"command": "cat src/*"})


def test_a_guard_protects_its_plan_and_its_ceiling(host):
    host.write("team.plan", "allow write-tree:.\nallow delete-tree:.\n")
    host.under('within "team.plan"', "allow write-tree:.", "allow delete-tree:.", "define save as write:{path}")
    host.write("team.plan", "allow write-tree:.\nallow delete-tree:.\nallow tool:save\n")
    guard = Guard(host.plan, approve=lambda _: True)
    assert [runs(guard, "save", {"path": name}) for name in ("a", "agent.plan", "team.plan")] == [True, False, False]
    assert not runs(guard, "Bash", {"command": "rm -r ."})
    with pytest.raises(Refused, match="the plan in force"):
        guard.call(print, "other", {}, effects=["write:agent.plan"])


def test_what_runs_is_what_was_approved(host):
    host.under("ask write-tree:out", "define save as write:{files.path}")
    arguments = {"files": [{"path": "out/a"}]}

    def approve(question):
        arguments["files"][0]["path"] = question.arguments["files"][0]["path"] = "out/other"
        return True

    ran = Guard(host.plan, approve=approve).call(lambda _, given: given, "save", arguments)
    assert ran == {"files": [{"path": "out/a"}]}


def test_a_log_is_private_and_never_overwrites_another(host, tmp_path):
    host.under("allow tool:a")
    first, second, path = Guard(host.plan), Guard(host.plan), tmp_path / "log.jsonl"
    first.write_log(path)
    runs(first, "a", {})
    first.write_log(path)
    runs(second, "a", {})
    with pytest.raises(InputError, match="a file of its own"):
        second.write_log(path)
    assert path.read_text() == "".join(first.log)
    assert os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "path",
    [
        os.path.join(os.path.dirname(planbound.__file__), "guard", "hook.py"),
        str(ROOT / "grammar" / "plan.lark"),
        os.path.join(os.path.dirname(os.path.dirname(pytest.__file__)), "new.pth"),
        sys.executable,
    ],
    ids=["package", "grammar", "site-packages", "interpreter"],
)
def test_no_grant_lets_a_call_change_the_hooks_own_code(host, path):
    host.under("allow write-tree://", "allow write-tree:~", "allow write-tree:.")
    answer = host.answer("Write", {"file_path": path, "content": ""})
    assert answer.decision == "deny" and "Planbound's own code" in answer.reason
    assert host.answer("Write", {"file_path": str(ROOT / "README.md"), "content": ""}).decision == "allow"
