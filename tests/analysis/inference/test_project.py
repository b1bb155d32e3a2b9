import pytest

from planbound.analysis.inference.project import project_plan
from planbound.analysis.lint import lint
from planbound.cli.main import main
from tests.analysis.inference.runs import by, run_with, statements
from tests.analysis.markers import snapshot_of
from tests.support import shell_transcript, write_files

ALWAYS = statements(project_plan("p", [run_with()]).text)
BY_PATTERN = r'ask command:destroy,rm with "*\u002a*"'
GIT = [
    *("allow command:write+fetch,git", "ask command:publish+destroy,git"),
    *("allow command:fetch,gh", "ask command:publish+destroy,gh"),
]


def beyond_the_usual(*calls, runs=2, **fields):
    text = project_plan("p", [run_with(*calls, **fields) for _ in range(runs)]).text
    return [line for line in statements(text) if line not in ALWAYS]


def test_the_usual_lines():
    assert [
        *("use secrets", "use protected", "use scratch"),
        *("allow read-tree:.", "allow write-tree:.", "allow command:read", "allow tool:Skill/*"),
    ] == ALWAYS


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("go version", []),
        ("go test ./...", ["use go"]),
        ("uv run pytest -x", ["use python"]),
        ("cat Cargo.toml", ["use rust"]),
        ("git push -f", GIT),
        ("gh pr merge 2", GIT),
        ("kubectl delete pod a", ["ask command:publish+destroy,kubectl"]),
        ("touch a.rb b.rb", ["allow delete:**/*.rb", "ask command:destroy,find", BY_PATTERN]),
        ("touch a.db b.db", []),
        ("rm -r dist src", ["allow delete-tree:dist"]),
        ("bash scripts/check.sh -v", ["allow exec-prefix:bash,scripts/check.sh"]),
        ("bash scripts/deploy.sh", ["ask exec-prefix:bash,scripts/deploy.sh"]),
        ("tool status", ["allow exec-prefix:tool,status"]),
        ("terraform apply", ["ask exec-prefix:terraform,apply"]),
        ("curl localhost:3000/a", ["allow net:localhost:3000,GET"]),
        ("curl -d a https://a.example", []),
        ("echo $API_TOKEN; printenv; cat .env ~/notes/a /home/dev/other/b", []),
        ("/home/dev/bin/tool sync; ../other/run.sh; tool 4242", []),
        ("python -c 'print(1)'; node -e 1; python - <<E\nx\nE", []),
        ("sudo tool sync", []),
    ],
)
@pytest.mark.parametrize("bypassed", [False, True])
def test_what_runs_do_again_and_again(line, expected, bypassed):
    assert beyond_the_usual(line, prompts_bypassed=bypassed) == expected


def test_of_one_run_only_the_projects_lasting_scripts_are_kept():
    calls = ("tool status", "curl https://a.example", "python tools/gen.py", "python try.py; rm try.py")
    assert beyond_the_usual(*calls, runs=1) == ["allow exec-prefix:python,tools/gen.py"]


def test_only_a_sub_agent_that_clearly_only_looks_gets_a_delegate():
    calls = [*[("cat a; ps", by("reader")), ("cat a; touch b", by("worker"))] * 10, ("cat a", by("rare"))]
    assert beyond_the_usual(*calls) == ["delegate reader {", "}"]


def test_a_busy_project_gets_a_short_clean_plan(tmp_path):
    calls = [*(f"tool{number} status" for number in range(60)), "git commit", "npm test", "make", "touch a.ts b.ts"]
    text, notes = project_plan("p", [run_with(*calls), run_with(*calls)])
    assert len(statements(text)) == 39 and "left out" in notes[0]
    assert lint(snapshot_of(tmp_path, "a.plan", {"a.plan": text})) == []


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"r.jsonl": shell_transcript("go vet", "python -c 1", "cat .env"), "e.effects": "read:a\n"})
    assert main(["infer", "--project", "r.jsonl"]) == 0
    out, err = capsys.readouterr()
    assert "use go" in out and "1 inline script" in err
    assert [main(["infer", "--project", *more]) for more in (["e.effects"], ["r.jsonl", "--budgets"])] == [2, 2]
    write_files(tmp_path, {"a.plan": "use go\n"})
    assert main(["infer", "r.jsonl", "--against", "a.plan"]) == 0
    out, err = capsys.readouterr()
    assert statements(out) == ["ask exec-prefix:python,-c", "ask read:.env"] and "holds credentials" in err
