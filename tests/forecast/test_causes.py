"""Causes, the lines that would remove them, and what those save."""

import pytest

from planbound.analysis.edits import apply_edits
from tests.forecast.project import refused
from tests.support import write_files

BASE = "allow read-tree:.\nallow command:read\n"


def listed(overview):
    remedies = (overview.remedies.get(cause.key) for cause in overview.causes)
    return [
        (len(cause.instances), cause.subject, cause.risk, fix and ([line.text for line in fix.lines], fix.saves))
        for cause, fix in zip(overview.causes, remedies, strict=True)
    ]


def test_causes_are_ranked_and_a_line_saves_only_the_calls_that_have_no_other_cause(project):
    project.record("make test", "make test", "make test && git push", "git add a && git commit -m x", "ls")
    assert listed(project.forecast(BASE + "ask command:publish,git\n")) == [
        (3, "`make test`", None, (["allow command:run,make,test"], 2)),
        (1, "`git push`", "publishes", None),
        (1, "`git add` and `git commit`", None, (["allow command:write,git"], 1)),
    ]


def test_each_fix_saves_what_it_promises(project):
    project.record("touch src/a src/b src/c", "make test", "make lint > /tmp/a", "curl https://example.com", "git push")
    overview = project.forecast(BASE)
    assert len(overview.remedies) >= 4
    for remedy in (*overview.remedies.values(), overview.best):
        after = project.forecast(apply_edits(BASE, remedy.edits))
        assert overview.replay.asked - after.replay.asked == remedy.saves


@pytest.mark.parametrize(
    "call",
    [
        *(
            "git push",
            "git reset --hard",
            "gh auth token",
            "rm -rf build",
            "rm ~/notes",
            "npm publish",
            "npm run deploy",
        ),
        *("curl -X POST https://example.com", "echo $API_TOKEN", "cat ~/.aws/credentials", "touch ~/.bashrc"),
        *("touch .github/workflows/ci.yml", "python3 -c 'print(1)'", "unheard-of ship", "./release.sh"),
        *("python3 tools/once.py", "npx some-package", "cat .git/config /etc/shadow", "touch Makefile"),
        ("mcp__mail__send", {"to": "a"}),
        refused("git commit -m x"),
    ],
    ids=str,
)
def test_what_could_do_harm_is_never_among_the_best_fixes(project, call):
    project.record(call, call, "make test")
    overview = project.forecast(BASE + "allow exec-prefix:curl\n")
    assert [line.text for line in overview.best.lines] == ["allow command:run,make,test"]
    assert [each.word for each in overview.best.after.runs[0].answers] == ["ask", "ask", "allow"]


def test_a_line_for_all_tasks_takes_in_none_that_sounds_risky(project):
    tasks = [f"npm run {name}" for name in ("lint", "build", "check", "fmt")] * 2
    project.record(*tasks)
    assert listed(project.forecast(BASE))[0][3] == (["allow command:run,npm,run"], 8)
    project.record("npm run deploy")
    assert "allow command:run,npm,run" not in listed(project.forecast(BASE))[0][3][0]


def test_no_inline_code_or_credential_is_copied_into_a_line(project):
    token = "ghp_" + "a1B2" * 9
    project.record("python3 -c 'print(1)'", f"deploy --token {token}")
    overview = project.forecast(BASE)
    assert (1, "inline code for `python3`", None, None) in listed(overview)
    assert token not in repr(listed(overview)) + repr([e.summary for c in overview.causes for e in c.examples()])


def test_a_line_fits_the_ceiling(project):
    write_files(project.folder, {"team.plan": "allow write-tree:src/lib calls 10\n"})
    project.record("touch src/lib/a", "touch src/lib/b", "touch src/lib/c", "touch src/other")
    asked, denied = listed(project.forecast('within "team.plan"\n'))
    assert asked[3] == (["allow write-tree:src/lib  calls 10"], 3)
    assert denied[3] is None


def test_a_limit_is_raised_enough_but_only_on_its_own(project):
    project.record(*(f"touch src/{number}" for number in range(9)))
    overview = project.forecast("allow write-tree:src calls 2\n")
    assert listed(overview) == [(7, "writing in `src`", None, (["allow write-tree:src  calls 10"], 7))]
    assert overview.best is None
