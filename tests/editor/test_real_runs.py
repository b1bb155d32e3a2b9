"""A new user's first minutes: the real agents work in a new project, and the editor writes and checks its plan."""

import re

from playwright.sync_api import expect

from tests.agents.rig import call, claude_code, codex, text_call
from tests.editor.code_server import CodeServer
from tests.support import ROOT, add_work_tree, commit_all, write_files

FILES = {"README.md": "An app.\n", "src/app.py": "print('app')\n", "pkgs/api/secrets/key.txt": "not a real key\n"}
PATCH = r"*** Begin Patch\n*** Add File: patched.py\n+pass\n*** End Patch"


def test_a_first_plan_passes_real_runs_and_fails_a_forbidden_read_from_anywhere(open_window, project, tmp_path):
    write_files(project, FILES)
    commit_all(project)
    with CodeServer(tmp_path / "editor") as server:
        home = server.home
        work = [call("Read", file_path=f"{project}/README.md"), call("Bash", command="git status && cat src/app.py")]
        work += [call("Write", file_path=f"{project}/src/written.py", content="pass\n")]
        first = [claude_code.run(project, home, work, args=["--permission-mode", "acceptEdits"])]
        script = f"text(await tools.exec_command({{cmd: 'cat app.py'}})); await tools.apply_patch('{PATCH}')"
        first += [codex.run(project, home, [text_call("exec", script)], cwd=project / "src", model=codex.SCRIPT_MODEL)]
        assert (project / "src/written.py").exists() and (project / "src/patched.py").exists()

        window = open_window({"README.md": FILES["README.md"]}, server=server)
        window.command("Planbound: Write a First Plan from Recorded Runs")
        expect(window.notification("from 2 recorded runs")).to_be_visible()
        expect(window.line("use secrets")).to_be_visible()
        assert "trace " not in (project / "agent.plan").read_text()
        window.type_at_end("")
        window.keyboard.insert_text("".join(f'trace "{session.recording}"\n' for session in first))
        expect(window.lens("Passed (3 calls)")).to_be_visible()
        expect(window.lens("Passed (2 calls)")).to_be_visible()
        expect(window.squiggles()).to_have_count(0)
        window.page.screenshot(path=ROOT / "build" / "first-plan.png")

        linked, key = add_work_tree(project, tmp_path / "linked"), "pkgs/api/secrets/key.txt"
        sessions = [
            claude_code.run(project, home, [call("Bash", command=f"cat {key}")]),
            claude_code.run(project, home, [call("Bash", command="cat secrets/key.txt")], cwd=project / "pkgs/api"),
            codex.run(project, home, [call("exec_command", cmd=f"cat {key}")], cwd=linked),
        ]
        assert all("not a real key" in session.calls[0].output for session in sessions)
        lines = [f'trace "{session.recording}"' for session in sessions]
        window.type_at_end("")
        window.keyboard.insert_text("\n".join(["", *lines, ""]))
        lenses = window.page.locator(".codelens-decoration a:visible")
        expect(lenses.filter(has_text="Passed (1 call)")).to_have_count(3)
        window.keyboard.insert_text("deny read-tree:pkgs/api/secrets\n")
        expect(lenses.filter(has_text=re.compile("Failed"))).to_have_count(3)
