import pytest

from planbound.hosts.codex.script_text import read_script
from tests.hosts.rollouts import custom, executed, meta, output
from tests.runs.recordings import effects, run_of

DONE = "Script completed\nOutput:\n"
BLOCKED = "Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: no"


@pytest.mark.parametrize(
    ("text", "uses"),
    [
        ("text('tools.a()') // tools.b()\n/* tools.c() */ x.tools", []),
        (
            "tools.a({cmd: 'x\\n', 'b': `y`, c: 1, d, e: 'p' + q,})",
            [("a", {"cmd": "x\n", "b": "y", **dict.fromkeys("cde")})],
        ),
        ("text(`${await tools.a({cmd: `${f('`')}`})} tools.b()`)", [("a", {"cmd": None})]),
        ("x.split(/['/]/); tools.a({...rest}); tools.b({cmd: 'x'} && y)", [("a", None), ("b", None)]),
        ("text(6 / 2); tools.a({cmd: '\\x41'})", [("a", {"cmd": None})]),
        ("tools['a']()", None),
        ("const {a} = tools", None),
        ("globalThis['to' + 'ols']", None),
        ("t\\u006fols.a()", None),
        ("if (x) /'/.test(y); tools.a(); /'/", None),
        ("text('open", None),
        ("tools.a({cmd: (", [("a", None)]),
    ],
)
def test_the_uses_that_a_script_shows(text, uses):
    script = read_script(text)
    assert (script and script.uses) == uses


@pytest.mark.parametrize(
    ("text", "ending", "calls"),
    [
        ("text(1)", DONE, []),
        ("await tools.write_stdin({session_id: id})", DONE, []),
        ("await tools.write_stdin({session_id: id, chars})", DONE, ["exec ok"]),
        ("await tools.exec_command({cmd: 'make'})", DONE, ["exec_command ok"]),
        ("await tools.exec_command({cmd: 'make', workdir})", DONE, ["exec ok"]),
        ("if (x) await tools.exec_command({cmd: 'make'})", DONE, ["exec ok"]),
        ("await tools.exec_command({cmd: 'make'})", BLOCKED, ["exec_command refused"]),
        ("await tools.exec_command({cmd: 'make'}); throw x", BLOCKED, ["exec failed"]),
        ("await tools.exec_command({cmd: 'a'}); await tools.exec_command({cmd: 'b'})", BLOCKED, ["exec failed"]),
    ],
)
def test_a_use_that_no_item_reports(tmp_path, text, ending, calls):
    run = run_of(tmp_path, [meta(), custom("s", "exec", text), output("s", ending)])
    assert [f"{call.tool} {call.outcome}" for call in run.calls] == calls


def test_a_loop_does_not_account_for_an_earlier_command_that_never_ended(tmp_path):
    earlier = [custom("s", "exec", "await tools.exec_command({cmd})"), output("s", DONE)]
    loop = custom("t", "exec", "for (const cmd of all) await tools.exec_command({cmd})")
    run = run_of(tmp_path, [meta(), *earlier, loop, executed("1", "cat a"), executed("2", "cat b"), output("t", DONE)])
    assert effects(run) == ["read:src/a", "read:src/b"]
    assert [call.id for call in run.calls if call.action.doubts] == ["s"]
