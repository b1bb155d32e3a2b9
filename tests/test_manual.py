"""The manual's examples run. `pytest --update-expected` rewrites the output that its console examples show.

A page is followed from top to bottom in a new repository that holds a copy of `examples/`. A block after the comment
`<!-- file: NAME -->` is saved under that name. Each `$` line of a `console` block is run, as is each `python` block
that is not saved. A block with no language is a plan or an effect file, and must lint without errors.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest

from planbound.cli.main import main
from tests.forecast.month import STANDING_PLAN, record_a_month
from tests.forecast.project import Project
from tests.support import ROOT, commit_all, write_files

PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {ROOT / "docs/rules.md"})]
BLOCK = re.compile(r"(?ms)(?:^<!-- file: (\S+) -->\n)?^```(\w*)\n(.*?)^```")
STEP = re.compile(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)")


class Reader:
    """Somebody who types in what a page shows."""

    def __init__(self, folder):
        self.project, home = folder / "app", folder / "home"
        shutil.copytree(ROOT / "examples", self.project / "examples")
        commit_all(self.project)
        home.mkdir()
        (home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
        self.environment = {"HOME": str(home), "PATH": os.path.dirname(sys.executable) + os.pathsep + os.defpath}

    def run(self, *command):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.run(command, cwd=self.project, env=self.environment, stdin=subprocess.DEVNULL, **options)

    def type_in(self, step):
        output = self.run("bash", "-c", step[1]).stdout
        output = output.replace(self.environment["HOME"], "/home/dev").replace(str(self.project), "/home/dev/app")
        return f"$ {step[1]}\n{output}"

    def follow(self, block):
        """The block as the page should have it."""
        name, language, text = block.groups()
        if name:
            write_files(self.project, {name: text})
        elif language == "python":
            done = self.run(sys.executable, "-c", text)
            assert done.returncode == 0, done.stdout
        elif language == "console":
            return f"```console\n{STEP.sub(self.type_in, text)}```"
        return block[0]


def pages_with(languages):
    found = [page for page in PAGES if any(block[2] in languages for block in BLOCK.finditer(page.read_text("utf-8")))]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with({"console", "python"})
def test_the_examples_give_what_is_shown(page, tmp_path, request):
    shown, reader = page.read_text("utf-8"), Reader(tmp_path)
    if page.name == "forecast.md":
        record_a_month(Project(reader.project, tmp_path / "home"))
        write_files(reader.project, {"agent.plan": STANDING_PLAN})
    real = BLOCK.sub(reader.follow, shown)
    if request.config.getoption("--update-expected"):
        page.write_text(real, "utf-8")
    else:
        assert real == shown


@pages_with({""})
def test_the_plans_lint(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, language, text in BLOCK.findall(page.read_text("utf-8")):
        if not language:
            path = name or ("shown.effects" if text.startswith("against") else "shown.plan")
            write_files(tmp_path, {path: text})
            assert main(["lint", path]) == 0, capsys.readouterr().out
