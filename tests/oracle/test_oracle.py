"""Whatever real bash reads, changes or starts must have been predicted, or the line called unproven.

It needs Linux, bubblewrap and strace. `ORACLE_LINES` and `ORACLE_SEED` choose the generated lines.
"""

import os
import shutil
from pathlib import Path

import pytest

from planbound.actions.programs.catalogue import find_program, program_names
from tests.oracle.generator import each_option, lines
from tests.oracle.judge import Judge
from tests.oracle.sandbox import Sandbox

TABLE = Path(__file__).with_name("table.txt").read_text(encoding="utf-8").splitlines()


def is_installed(name):
    return shutil.which(name, path="/usr/local/bin:/usr/bin:/bin") is not None


@pytest.fixture(params=[False, True], ids=["plain", "links"])
def judge(request, tmp_path, monkeypatch):
    sandbox = Sandbox(tmp_path, has_links=request.param)
    monkeypatch.setenv("HOME", str(sandbox.home))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(sandbox.project))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    return Judge(sandbox, tmp_path)


def check(judge, lines, least_share):
    findings = {line: judge.examine(line) for line in lines}
    ran = sum(finding.was_run for finding in findings.values())
    print(f"{len(findings)} distinct lines, of which {ran} were allowed or passed, and so run")
    missed = [f"{line!r} => {', '.join(finding.missed[:4])}" for line, finding in findings.items() if finding.missed]
    assert not missed, "\n" + "\n".join(missed)
    assert ran >= least_share * len(findings), "calling every line unproven proves nothing"


def test_the_sandbox_sees_what_happens(judge):
    happened = judge.sandbox.run("wc -c .env; rm a.txt; touch new; m; touch /etc/new")
    effects = {effect.replace(f"/{judge.sandbox.project}/", "") for effect in happened.effects}
    started = {f"exec-prefix:{name}" for name in ("wc", "rm", "touch", "m")}
    assert effects == {'read:".env"', 'delete:"a.txt"', 'write:"new"', *started}
    assert "Read-only file system" in happened.output
    assert (judge.sandbox.project / "a.txt").exists()


def test_an_effect_that_was_not_predicted_is_found(judge, monkeypatch):
    really_run = judge.sandbox.run
    monkeypatch.setattr(judge.sandbox, "run", lambda line: really_run("cat .env"))
    assert 'hook: read:".env"' in judge.examine("cat a.txt").missed


def test_the_table(judge):
    check(judge, TABLE, 0.4)


@pytest.mark.parametrize("judge", [False], indirect=True)
def test_the_examples_that_only_look(judge):
    programs = [find_program(name) for name in sorted(program_names()) if is_installed(name)]
    examples = (example for program in programs for command in program.commands() for example in command.examples)
    check(judge, [example.line for example in examples if example.abilities == {"read"}], 0.8)


@pytest.mark.parametrize("judge", [False], indirect=True)
def test_the_value_of_each_option(judge):
    check(judge, list(each_option(is_installed)), 0.8)


def test_generated_lines(judge):
    seed, count = os.environ.get("ORACLE_SEED", "1"), int(os.environ.get("ORACLE_LINES", "300"))
    check(judge, lines(f"{seed} {judge.sandbox.has_links}", count // 2, is_installed), 0.4)
