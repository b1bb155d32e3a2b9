"""The distribution works where there is no checkout."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

from planbound import __version__
from planbound.actions.programs.catalogue import program_names
from tests.support import ROOT


def test_a_wheel_built_from_the_source_archive_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--directory", tmp_path, "--target"]
    subprocess.run([*build, "sdist"], cwd=ROOT, check=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        archive.extraction_filter = lambda member, _: member  # Early 3.11 takes no `filter`, and later ones want one.
        archive.extractall(tmp_path / "source")
    subprocess.run([*build, "wheel"], cwd=next((tmp_path / "source").iterdir()), check=True)

    environment = tmp_path / "environment"
    venv.create(environment, symlinks=os.name != "nt")
    folders = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    python, planbound = (Path(folders["scripts"], name) for name in ("python", "planbound"))
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*install, next(tmp_path.glob("*.whl"))], check=True)
    # Borrowing the dependencies needs no network. The .pth files among them, which lead to the checkout, are not read.
    Path(folders["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def run(*command):
        clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run(command, cwd=project, env=clean, capture_output=True, text=True)

    project = tmp_path / "project"
    project.mkdir()
    (project / "team.plan").write_text("allow read-tree:src\n")
    (project / "task.plan").write_text('within "team.plan"\nuse secrets\nallow read-tree:docs\n')

    assert Path(run(python, "-c", "import planbound; print(planbound.__file__)").stdout).is_relative_to(environment)
    lint = run(planbound, "lint", "--format", "json", "task.plan")
    assert (lint.returncode, lint.stderr) == (1, "")
    assert [found["rule"] for found in json.loads(lint.stdout)["diagnostics"]] == ["exceeds-ceiling"]
    script = "from planbound.actions.programs.catalogue import program_names as names; print(*sorted(names()))"
    assert run(python, "-c", script).stdout.split() == sorted(program_names())


def test_the_version_is_the_same_wherever_it_stands():
    def text(name):
        return (ROOT / name).read_text("utf-8")

    lock = json.loads(text("vscode-client/package-lock.json"))
    packages = (json.loads(text("vscode-client/package.json")), lock, lock["packages"][""])
    assert {package["version"] for package in packages} == {__version__}
    assert re.search(r"(?m)^## (\d.*)", text("CHANGELOG.md"))[1] == __version__
    for name in ("docs/guide.md", "docs/ci.md", "examples/ci/planbound.yml"):
        assert set(re.findall(r"(?:rev: |planbound@)v([\d.]*\d)", text(name))) == {__version__}, name
