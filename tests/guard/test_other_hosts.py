"""Events in the shapes of Codex and Copilot CLI, and a hook's log as a run."""

import hashlib
import json

import pytest

from planbound.actions.identity import identity_of
from planbound.base.errors import InputError
from planbound.cli.main import main
from planbound.guard.hook import answer_event

SHAPES = {
    "claude-code": {"permission_mode": "default", "prompt_id": "p"},
    "codex": {"permission_mode": "default", "turn_id": "t"},
    "copilot": {"timestamp": "2026-01-01T00:00:00Z"},
}


def answer(host, sender, tool, arguments, registered_as=None, **fields):
    event = host.event(tool, arguments, **SHAPES[sender], **fields)
    return answer_event(event, str(host.plan), "ask", str(host.logs), registered_as or sender)


@pytest.mark.parametrize("sender", SHAPES)
@pytest.mark.parametrize("registered_as", SHAPES)
def test_only_an_event_in_the_hooks_own_shape_gets_allow(sender, registered_as, host):
    host.under("allow exec:make", "deny exec:rm,x")
    found = [answer(host, sender, "Bash", {"command": line}, registered_as).decision for line in ("make", "cc")]
    assert found == ["allow" if sender == registered_as else "none", "deny" if sender == "codex" else "ask"]


@pytest.mark.parametrize("sender", SHAPES)
@pytest.mark.parametrize("name", ["a\0b", "a\ud800b"], ids=["nul", "surrogate"])
def test_a_recording_that_no_disk_can_name_stops_no_call(sender, name, host):
    host.under("allow write:a calls 2")
    fields = {"session_id": name, "transcript_path": f"/{name}.jsonl"}
    found = [answer(host, sender, "Bash", {"command": "touch a"}, **fields).decision for _ in range(2)]
    assert found == ["allow", "allow"]


def test_codex_is_told_what_would_permit_a_call_that_needs_a_yes(host):
    host.under("ask exec:make")
    decision, reason = answer(host, "codex", "Bash", {"command": "make"})
    assert decision == "deny" and "agent.plan:1" in reason and "an `allow` line in place of that `ask` line" in reason


def test_a_patch_that_its_shell_line_did_not_pay_for_is_judged(host):
    host.under("allow write:a calls 1")
    patch = "*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch"
    answer(host, "codex", "Bash", {"command": f"apply_patch <<'E'\n{patch.format('a')}\nE"}, tool_use_id="line")
    found = [
        answer(host, "codex", "apply_patch", {"command": patch.format(name)}, parent_tool_use_id="line").decision
        for name in "ab"
    ]
    assert found == ["allow", "deny"]


@pytest.mark.parametrize(
    ("sender", "tool", "arguments"),
    [
        ("claude-code", "Grep", {"pattern": "x", "path": "src"}),
        ("claude-code", "Read", {"file_path": "src/a"}),
        ("claude-code", "Bash", {"command": "cat src/a"}),
        ("codex", "Bash", {"command": "cat src/a"}),
        ("copilot", "Read", {"path": "src/a", "view_range": [1, 2]}),
        ("copilot", "Grep", {"pattern": "x", "paths": ["src"]}),
    ],
)
def test_an_unknown_argument_is_unproven_unless_it_is_a_number_or_a_flag(sender, tool, arguments, host):
    host.write("src/a")
    host.under("allow read-tree:src")
    assert answer(host, sender, tool, {**arguments, "depth": 2, "fast": True}).decision == "allow"
    decision, reason = answer(host, sender, tool, {**arguments, "also": ["/etc"]})
    assert decision != "allow" and "`also`" in reason


def test_each_of_copilots_paths_is_judged(host):
    host.write("src/a"), host.write("secrets/key")
    host.under("allow read-tree:.", "deny read-tree:secrets")
    assert answer(host, "copilot", "Grep", {"pattern": "x", "paths": ["src", "secrets"]}).decision == "deny"


def test_trace_show_and_infer_agree_on_a_log(session, capsys):
    session.under("allow exec:make", "deny write:locked")
    for line, outcome in [("make", "ran"), ("touch yes", "ran"), ("touch no", "refused"), ("touch locked", None)]:
        session.shell(line, tool_use_id=line)
        if outcome == "ran":
            session.tell("PostToolUse", line)
        elif outcome:
            session.refuse(line)
    session.tell("SessionEnd")

    def printed(*words):
        status = main(list(map(str, words)))
        return status, capsys.readouterr().out

    [run] = json.loads(printed("show", session.log, "--format", "json")[1])["runs"]
    assert [(call["outcome"], *call["effects"]) for call in run["calls"]] == [
        ("ok", "exec:make"),
        ("ok", "write:yes"),
        ("refused", "write:no"),
        ("refused", "write:locked"),
    ]
    status, report = printed("trace", session.plan, session.log)
    assert status == 1 and "1 not permitted, 2 blocked attempts (4 calls)" in report
    assert printed("infer", session.log, "--against", session.plan) == (0, "allow write:yes\n")
    session.under("allow exec:make", "deny write:locked", "allow write:yes")
    assert printed("trace", session.plan, session.log)[0] == 0


@pytest.mark.parametrize("size", [1, 5000])
def test_a_calls_stored_digest_is_sha256_at_any_size(size):
    text = json.dumps(["salt", "Bash", {"command": "x" * size}])
    assert identity_of("Bash", {"command": "x" * size}, "salt") == hashlib.sha256(text.encode()).hexdigest()[:32]


def test_copilots_refusal_gives_back_the_charge_of_that_one_call(host, home):
    host.under("allow write:a calls 2")
    recording = home / ".copilot/session-state/one/events.jsonl"
    recording.parent.mkdir(parents=True)

    def touch(rest=""):
        return answer(host, "copilot", "Bash", {"command": "touch a" + rest})

    _, question = touch('; eval "$X"'), touch('; eval "$X"')
    data = {"success": False, "error": {"code": "denied", "message": f"Denied: Planbound: {question.reason}."}}
    recording.write_text(json.dumps({"type": "tool.execution_complete", "data": data}) + "\n")
    assert touch().decision == "allow"
    host.log.with_suffix(".jsonl.state").unlink()
    assert touch().decision == "ask"


def test_a_log_alone_does_not_confirm_a_guess_at_an_argument(host):
    host.under("allow tool:login", "once login(pin)")
    host.answer("login", {"pin": "1234"})
    header, *_, record = map(json.loads, host.log.read_text().splitlines())
    salt_file = host.log.with_suffix(".jsonl.salt")
    salt = salt_file.read_text()
    assert record["operation"] == identity_of("login", {"pin": "1234"}, salt)
    assert record["details"]["keys"] == {"login(pin)": identity_of("", ["1234"], salt)}
    assert salt not in host.log.read_text() and salt != header["run"]["id"]
    salt_file.unlink()
    with pytest.raises(InputError, match="salt"):
        host.answer("login", {"pin": "1234"})


@pytest.mark.parametrize("line", ["once pay(id)", "require find(id) before pay(id)", "require login before pay"])
def test_a_yes_to_a_call_that_breaks_a_contract_line_does_not_make_the_log_pass(host, line, capsys):
    host.under("allow tool:find", "allow tool:pay", line)
    for number, (tool, order) in enumerate([("find", 1), ("pay", 2), ("pay", 2)]):
        decision = host.answer(tool, {"id": order}, tool_use_id=str(number)).decision
        host.tell("PostToolUse", str(number))
    assert decision == "ask"
    assert main(["trace", str(host.plan), str(host.log)]) == 1
    assert ": Failed" in capsys.readouterr().out
