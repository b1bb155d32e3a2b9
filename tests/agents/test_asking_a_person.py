"""The installed hook in an agent's terminal, with somebody at the keys."""

import sys

import pytest

from tests.agents.installed import answers_in, log_of, logs_in, planbound
from tests.agents.rig import call, claude_code, copilot, mark
from tests.support import write_files

QUESTION = r"(?s)Planbound.*{}.*Do you want to proceed"
DEFAULT_MODE = ["--permission-mode", "default"]


def installed(project, plan, *options):
    (project / "agent.plan").write_text(plan)
    assert planbound(project, "install", "--host", "claude-code", *options).returncode == 0


def touch(name):
    return call("Bash", command=f"touch {name}")


def test_a_no_spends_nothing_and_a_yes_does(project, home):
    installed(project, "allow write-tree:src calls 1\n", "--outside", "deny")
    keys = [
        claude_code.START,
        (QUESTION.format(""), "Escape"),
        ("Interrupted", f"Go on. {mark('rest')}", "Enter"),
        (r"(?s)Go on.*Planbound.*Do you want to proceed", "Enter"),
        ("Finished rest", "/exit", "Enter"),
    ]
    no, yes = (touch(f'src/{name}; eval "$NOTHING"') for name in ("no", "yes"))
    scripts = {"rest": [yes, touch("src/last")]}
    session = claude_code.run(project, home, [no], scripts=scripts, args=DEFAULT_MODE, keys=keys, timeout=90)
    assert sorted(path.name for path in (project / "src").iterdir()) == ["app.py", "yes"]
    assert answers_in(log_of(home, session))[:2] == [("ask", "refused"), ("ask", "succeeded")]
    assert "calls" in session.calls[2].output


def test_the_answers_about_a_sub_agents_calls_are_learnt(project, home):
    installed(project, "ask write-tree:src\n")
    start = call("Agent", description="Help", prompt=mark("sub"), run_in_background=False)
    keys = [
        claude_code.START,
        (QUESTION.format("src/yes"), "Enter"),
        (QUESTION.format("src/no"), "Escape"),
        ("Finished main|Interrupted", "/exit", "Enter"),
    ]
    scripts = {"sub": [touch("src/yes"), touch("src/no")]}
    session = claude_code.run(project, home, [start], scripts=scripts, args=DEFAULT_MODE, keys=keys)
    assert answers_in(log_of(home, session))[1:] == [("ask", "succeeded"), ("ask", "refused")]


def test_a_skills_inline_lines_are_calls(project, home):
    names = ("granted", "denied", "outside")
    for name in names:
        skill = f"---\nname: {name}\ndescription: Makes a file\nallowed-tools: Bash\n---\n!`touch {name}`\n"
        write_files(project, {f".claude/skills/{name}/SKILL.md": skill})
    installed(
        project, "".join(f"allow tool:Skill/{name}\n" for name in names) + "allow write:granted\ndeny write:denied\n"
    )
    session = claude_code.run(project, home, [call("Skill", skill=name) for name in names], args=DEFAULT_MODE)
    assert [name for name in names if (project / name).exists()] == ["granted"], [each.output for each in session.calls]
    assert [answer for answer, _ in answers_in(log_of(home, session))][1::2] == ["allow", "deny", "ask"]


def test_after_apply_the_same_conversation_is_not_asked_again(project, home):
    installed(project, "allow read-tree:.\n")
    keys = [
        claude_code.START,
        (QUESTION.format("`allow write-tree:src`"), "Enter"),
        (
            "Finished main",
            "!",
            f"echo allow write-tree:src >> agent.plan; {sys.executable} -m planbound apply --yes",
            "Enter",
        ),
        ("is in force in 1 run", f"Go on. {mark('rest')}", "Enter"),
        ("Finished rest", "/exit", "Enter"),
    ]
    scripts = {"rest": [touch("src/b")]}
    claude_code.run(project, home, [touch("src/a")], scripts=scripts, args=DEFAULT_MODE, keys=keys)
    [log] = logs_in(home)
    assert answers_in(log) == [("ask", "succeeded"), ("allow", "succeeded")]
    assert planbound(project, "audit", log).returncode == 0


@pytest.mark.parametrize("in_sub_agent", [False, True])
def test_a_no_in_copilot_spends_nothing(project, home, in_sub_agent):
    (project / "agent.plan").write_text("allow write-tree:src calls 1\n")
    assert planbound(project, "install", "--host", "copilot").returncode == 0
    asked, last = (
        call("bash", command=line, description="Touch") for line in ('touch src/a; eval "$X"', "touch src/b")
    )
    start = call("task", agent_type="general-purpose", name="help", description="Help", prompt=mark("sub"), mode="sync")
    keys = [
        ("Planbound", "Escape"),
        ("Finished", f"Go on. {mark('rest')}", "Enter"),
        (r"(?s)Go on.*Finished", "/exit", "Enter"),
    ]
    options = {"command": ["-i", copilot.PROMPT], "keys": keys, "scripts": {"sub": [asked], "rest": [last]}}
    session = copilot.run(project, home, [start if in_sub_agent else asked], timeout=90, **options)
    assert answers_in(log_of(home, session))[-2:] == [("ask", "refused"), ("allow", "succeeded")]
