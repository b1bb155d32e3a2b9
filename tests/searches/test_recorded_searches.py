"""A recorded search counts by what it showed. Unless a test gives an output, the real program printed it."""

import json
import re

import pytest

from planbound.analysis.loading import load_plan
from planbound.checks.check import check_trace
from tests.checks.checking import checked
from tests.runs.recordings import answer, use
from tests.searches.project import PLAIN, SECRET, needs

FILES = {
    **dict.fromkeys((".env", "conf.bak/.env", "app/.env.prod", "12:30:00/k.pem", "my keys/k.pem", "vault/t"), SECRET),
    **dict.fromkeys(("src/a.py", "src/b.py", "Makefile", ".env.example"), PLAIN),
    "src/c.js": 'plain = process.env.HOST ? load(".env") : `${process.env.A}:80`\n',
    "conf.old/.env": PLAIN,
    "app/.ignore": "!.env.prod\n",
    "unended": "no line break",
}
PASSING = """
grep -rn plain src
grep -rn 'KEY plain' .
grep -rn -C1 plain src .env.example
grep -rn nothing .
grep -rl plain src
grep -rn plain src || true
grep -r KEY . | grep -v SECRET
grep -rn KEY src 2>/dev/null | grep -v -e b.py | grep -iE 'a|c' | head -n 5
grep -rn KEY src 2>&1 | tail -3 && echo done
cd src && grep -rn plain .; echo ---; grep -r KEY . | cat
(grep -r KEY src; grep -r plain src) | head
bash -c 'grep -r KEY src | head'
timeout 9 grep -r KEY src
for d in src Makefile; do grep -r KEY $d; done
grep -c KEY src/a.py
grep -q KEY Makefile && echo yes
rg -n KEY src | sed -n 1,5p
rg -n KEY src/a.py | wc -l
diff src/a.py src/b.py && echo same
""".strip().splitlines()
NAMING = """
grep -rn KEY app
grep -r KEY conf.bak
grep -r KEY *.bak
grep -rl KEY app
grep -rn KEY app | sort
rg KEY app
rg -t py KEY .env
""".strip().splitlines()
UNPROVEN = """
grep -rq KEY app
grep -rq KEY conf.bak
grep -rc KEY src
grep -rh KEY src
grep -rL KEY src
grep -rZ KEY src
grep -r KEY src > hits
grep -r KEY src &> hits
grep -r KEY src 2> errors
grep -r KEY src | tee hits
grep -r KEY src | wc -l
grep -r KEY src | sort
grep -r KEY src | cut -d: -f2
grep -r KEY src | grep -o plain
grep -r KEY src | grep -c plain
grep -r KEY src | grep -q plain
grep -r KEY src | head -c 9
grep -r KEY src | head -3 | tail -1
grep -r KEY src | head -3 | grep -v env
grep -r KEY src | grep -A1 a.py | head
bash -c 'grep -r KEY src | head -3' | tail -1
bash -c 'grep -r KEY src' | wc -l
grep -r KEY src && echo found
! grep -r KEY src
if grep -r KEY src; then echo found; fi
grep -r KEY src; echo $?
set -o pipefail; grep -r KEY src | grep -v SECRET
exec > hits; grep -r KEY src
{ grep -r KEY src; } > hits
echo "$(grep -r KEY src)"
cat <(grep -r KEY src)
head() { wc -l; }; grep -r KEY src | head
grep -r KEY src; grep -rq SECRET src
grep -r KEY src; cp -r src copy
cat unended; grep -r --exclude='*.pem' --exclude-dir={vault,app,conf.*,src} --exclude='*e' SECRET
cat unended; grep -rl SECRET conf.bak
grep -r KEY 'my keys'/*
grep KEY 12*/*
grep -q KEY src
rg -I KEY src
rg KEY src | wc -l
rg --heading KEY src | tail -1
rg --stats KEY src
diff conf.bak conf.old
diff -rq conf.bak conf.old
git diff --no-index conf.bak conf.old
diff -r conf.bak conf.old | tail -1
""".strip().splitlines()


def _status(project, line):
    needs(*re.findall(r"\brg\b", line))
    project.add(FILES)
    return project.recorded(line)


@pytest.mark.parametrize("line", PASSING)
def test_a_search_that_showed_no_restricted_file_passes(project, line):
    project.add({**FILES, "conf.old/.env": SECRET})
    needs(*re.findall(r"\brg\b", line))
    assert "SECRET" not in project.run(line)
    assert project.recorded(line) == "passed"


@pytest.mark.parametrize("line", NAMING)
def test_a_search_that_names_a_restricted_file_fails(project, line):
    assert _status(project, line) == "failed"


@pytest.mark.parametrize("line", UNPROVEN)
def test_a_search_whose_output_does_not_tell_is_unproven(project, line):
    assert _status(project, line) == "unproven"


@pytest.mark.parametrize("options", ["", "-n", "-l", "-o", "-b", "-n -B1", "-A1", "--color=always", "-nT", "-H"])
@pytest.mark.parametrize("name", [".env", "a b/.env", "1:2:3/k.pem", "a-1-b/é.PEM", "vault/t", ".envs/a", "~/.env"])
def test_no_spelling_of_a_restricted_file_passes(project, name, options):
    project.add({name: "SECRET before\nKEY\nSECRET after\n", "unended": "a: b"})
    for line in (f"grep -r {options} KEY", f"cat unended; grep -r {options} KEY . | tail -1"):
        assert project.recorded(line) != "passed", line


@pytest.mark.parametrize(
    "output",
    [
        "a.py:1:x\n\n... [20012 characters truncated] ...\n\nz.py:1:x",
        "a.py:1:…90 tokens truncated…:x",
        "<persisted-output>\nOutput too large (575.1KB). Full output saved to: /tmp/a.txt\n\nPreview (first 2KB):\n",
        "Command running in background with ID: b2. Output is being written to: /tmp/b2.output.",
        "grep: ./.env: binary file matches",
        "Binary file ./.env matches",
        ".env\n1:KEY=a",
    ],
)
def test_an_output_that_is_cut_or_tells_of_a_match_in_other_words_does_not_pass(project, output):
    assert project.recorded("grep -rn x .", output) != "passed"


@pytest.mark.parametrize(("tool", "more"), [("Monitor", {}), ("Bash", {"run_in_background": True})])
def test_a_search_whose_output_comes_later_is_unproven(project, tool, more):
    assert project.recorded({"command": "grep -rn x .", **more}, "Started", tool=tool) == "unproven"


def test_a_result_that_may_be_another_calls_clears_nothing(tmp_path):
    calls = [use("c", "Bash", {"command": line}) for line in ("grep -r x .", "true")]
    report = checked(
        tmp_path, "allow read-tree:.\ndeny read:**/.env*", [*calls, answer("c", ""), answer("c", ".env:x")]
    )
    assert any("may meet" in finding.message for finding in report.findings)


def test_a_search_with_no_result_is_unproven(tmp_path):
    for line in ("grep -r x .", "rg x"):
        report = checked(tmp_path, "allow read-tree:.\ndeny read:**/.env*", [use("c", "Bash", {"command": line})])
        assert "unproven" in [finding.rule for finding in report.findings]


@pytest.mark.parametrize(
    ("content", "status"),
    [
        ("a.py:1:x", "passed"),
        (None, "unproven"),
        ('{"out": "a:1:x\\nk.pem:1:x"}', "unproven"),
        ("Out vault/t:1:x", "unproven"),
    ],
)
def test_a_log_may_have_left_out_a_result_that_has_no_text(project, content, status):
    call = {"id": "c", "type": "function", "function": {"name": "Bash", "arguments": '{"command": "grep -rn x ."}'}}
    messages = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c", "content": content}]
    assert check_trace(load_plan(project.plan), project.write("log.json", json.dumps(messages))).status == status


@pytest.mark.parametrize(
    ("arguments", "output", "status"),
    [
        ({}, "Found 2 files\nsrc/a.py\n.env.example", "passed"),
        ({}, "Found 1 file\nsrc/.env", "failed"),
        ({"output_mode": "content", "head_limit": 1}, "src/a.py:1:load('.env')", "passed"),
        ({"output_mode": "content", "-B": 1, "head_limit": 1}, ".env-1-KEY=a", "unproven"),
        ({"output_mode": "count"}, "src/a.py:1", "unproven"),
        ({"output_mode": "content", "path": "vault"}, "No matches found", "failed"),
    ],
)
def test_the_search_tool(project, arguments, output, status):
    assert project.recorded({"pattern": "x", **arguments}, output, tool="Grep") == status


def test_what_shows_itself_to_be_a_folder_needs_a_grant_for_its_files(project):
    project.under("allow read:conf.bak")
    assert project.recorded("grep -rn x conf.bak", "1:x") == "passed"
    assert project.recorded("grep -rn x conf.bak", "conf.bak/a:1:x") == "failed"


def test_a_search_that_showed_no_classified_file_leaves_the_class_alone(project):
    project.under("allow read-tree:.", "classify read:**/*.pem secret", "allow net:example.com,GET")
    statuses = [project.recorded(f"grep {option} x .; curl example.com", "./a:x") for option in ("-r", "-rh")]
    assert statuses == ["passed", "unproven"]


@pytest.mark.parametrize(
    "line", ["grep -rq KEY site.py", "grep -q KEY site.py", "rg KEY site.py | wc -l", "git add -f site.py"]
)
def test_a_name_with_a_usual_extension_is_no_file_if_the_project_has_such_a_folder(project, line):
    assert project.recorded(line, "") == "passed"
    project.add({"site.py/.env": SECRET})
    assert project.recorded(line, "") == "unproven"


@pytest.mark.parametrize("name", ["Makefile", "bin/deploy"])
def test_a_file_that_is_named_outright_needs_a_grant_whatever_the_filter(project, name):
    project.add({name: PLAIN, "src/a.py": PLAIN})
    project.under("allow read:**/*.py", "allow read:**/*.pyi")
    assert project.recorded("rg -t py KEY src", "") == "passed"
    assert project.recorded(f"rg -t py KEY {name}", "") == "failed"


@pytest.mark.parametrize(
    ("line", "output", "why"),
    [
        ("grep -r KEY src | wc -l", "1", "counted, changed or sent elsewhere"),
        ("grep -rh KEY src", "KEY", "does not print the name"),
        ("grep -r KEY src", "... [20012 characters truncated] ...", "not recorded whole"),
        ("git diff | head", "", "repository does not clear it"),
    ],
)
def test_an_unproven_search_says_why_and_what_to_do(project, line, output, why):
    (finding,) = project.report(line, output).traces[0].findings
    assert why in finding.message
    assert "name the files" in finding.message


def test_a_recorded_linter_may_have_read_a_hidden_folder_that_the_project_has(project):
    project.under("allow read-tree:.", "allow command:read", "deny read-tree:.private", "deny read:**/.env*")
    project.add({"src/a.py": PLAIN, ".env": SECRET, ".private/a.txt": SECRET})
    assert project.recorded("ruff check .", "") == "passed"
    project.add({".private/keys.py": SECRET})
    assert project.recorded("ruff check .", "") == "unproven"
    assert project.recorded("ruff check src", "") == "passed"
