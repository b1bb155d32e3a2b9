"""One plan, installed in each real client, with no `planbound` on the PATH."""

from planbound.guard.installing.changes import install
from tests.agents.rig import call, claude_code


def test_first(project, home):
    (project / "agent.plan").write_text("allow write:pkgs/yes\ndeny write:pkgs/no\n")
    changes = install(str(project / "agent.plan"), ["claude-code"])
    assert changes.status.state == "enforced"
    calls = [call("Bash", command=f"touch {name}") for name in ("yes", "no", "asked")]
    session = claude_code.run(project, home, calls, cwd=project / "pkgs")
    print([each.output for each in session.calls], session.stderr)
    assert sorted(each.name for each in (project / "pkgs").iterdir()) == ["api", "yes"]
