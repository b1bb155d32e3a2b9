"""To restrictions, the git commands that show contents are searches of the tracked files."""

import re
import shutil

import pytest

from tests.searches.project import PLAIN, PLAN, SECRET, needs

TWO_CHECKOUTS = "git checkout -q src && git checkout -q src"


@pytest.fixture
def repository(project):
    """`old/.env` was committed and removed again. The branch `side` has a key, and the work tree an ignored `.env`."""
    needs("git")
    project.git("init", "-q", "-b", "main")
    project.add({".gitignore": "/.env\n", ".env": SECRET, "old/.env": SECRET, "src/a.py": PLAIN, ".env.example": PLAIN})
    project.commit(".gitignore", "old", "src", ".env.example", "agent.plan")
    project.git("rm", "-qr", "old")
    project.commit("src")
    project.git("switch", "-qc", "side")
    project.add({"k.pem": SECRET})
    project.commit("k.pem")
    project.git("switch", "-q", "main")
    project.add({"src/a.py": PLAIN * 2, ".gitignore": "/.env\n.env.local\n", ".env.example": PLAIN * 2})
    project.commit("src", ".gitignore", ".env.example")
    project.add({"src/a.py": PLAIN * 3})
    return project


LINES = """
git diff
git diff --cached
git diff HEAD~1
git diff HEAD~2
git diff HEAD~2 src
git diff HEAD~2 -- src
git diff HEAD~2 -- '*.py'
git diff --stat HEAD~2
git diff --stat -p HEAD~2
git diff main...side
git diff side -- ':!*.pem'
git diff no-such-branch -- src
cd src && git diff side
git -C src diff side -- .
git show
git show HEAD~1
git show side
git show -s side
git show -2
git show HEAD:src/a.py
git log
git log -p
git log -p -1
git log -p -n 2
git log -p -1 --skip=1
git log -p -- src
git log -p -1 -- old
git log -p main..side
git log -p --all -- '*.pem'
git log -p --full-diff -- src
git diff-tree -p side
git grep KEY
git grep KEY side
git grep KEY HEAD~2 -- src
git grep --untracked KEY
git grep --untracked --no-exclude-standard KEY
git grep --no-index KEY
git status -v
git diff && git status
git diff --check HEAD~1
git switch -qf side && git show
""".strip().splitlines()


def test_the_hook_allows_a_line_just_when_it_shows_no_secret(repository):
    wrong = [line for line in LINES if (repository.shell(line) == "allow") == ("SECRET" in repository.run(line))]
    assert wrong == []


def test_a_recording_passes_just_when_it_shows_no_secret(repository):
    outputs = {line: repository.run(line) for line in LINES}
    wrong = [
        line for line, text in outputs.items() if (repository.recorded(line, text) == "passed") == ("SECRET" in text)
    ]
    assert wrong == []


def test_the_contents_of_a_file_by_their_hash(repository):
    blob = repository.git("rev-parse", "side:k.pem")
    for line in (
        f"git show {blob}",
        f"git show HEAD {blob}",
        f"git cat-file -p {blob}",
        f"X={blob}; read X; git show $X",
    ):
        assert repository.shell(line) != "allow", line
        assert repository.recorded(line, SECRET) != "passed", line


def test_a_line_may_stage_what_is_not_ignored(repository):
    line = "git add -A && git diff --cached"
    assert repository.shell(line) == "allow"
    repository.add({"src/.env": SECRET})
    assert [repository.shell("git status; git diff --cached"), repository.shell(line)] == ["allow", "deny"]
    assert "SECRET" in repository.run(line)


@pytest.mark.parametrize("line", ["git log -p --all --", "cd src && git diff side --", "git grep KEY side --"])
def test_the_advice_of_a_refusal_leads_to_a_line_that_runs(repository, line):
    assert repository.shell(line) == "deny"
    line += "".join(f" {pathspec}" for pathspec in re.findall(r"add the pathspec `([^`]+)`", repository.why(line)))
    assert repository.shell(line) == "allow"
    assert "SECRET" not in repository.run(line)


def test_a_filtered_recording_passes_only_if_the_repository_clears_it(repository):
    lines = ("git diff | tail -3", "git diff -- src | tail -3", "git log -SKEY --oneline", "git diff src/a.py | wc -l")
    assert [repository.recorded(line) for line in lines] == ["unproven", "passed", "unproven", "passed"]
    shutil.rmtree(repository.project / ".git")
    assert repository.recorded(lines[0], "") == "unproven"
    repository.git("init", "-q")
    repository.commit("src", ".gitignore")
    assert [repository.recorded(line) for line in lines] == ["passed"] * 4
    assert repository.recorded("git diff gone | tail -3") == "unproven"
    repository.add({"src/.env": SECRET})
    assert repository.recorded(lines[0]) == "unproven"


def test_a_name_that_git_quotes(repository):
    repository.add({"é/.env": SECRET, "a b/k.pem": SECRET})
    for name in ("é", "a b"):
        repository.commit(name)
        assert [repository.shell("git show"), repository.recorded("git show")] == ["deny", "unproven"]


def test_no_program_that_the_repository_names_is_run(repository):
    repository.add({".gitattributes": "* diff=x filter=x\n"})
    for key in ("diff.external", "diff.x.textconv", "filter.x.clean", "core.fsmonitor", "core.pager"):
        repository.git("config", key, "touch ran; cat")
    assert [repository.shell(line) for line in ("git add .; git diff", "git log -p")] == ["allow", "deny"]
    assert not (repository.project / "ran").exists()


def test_another_work_tree_has_its_own_revisions(repository):
    for branch, decision in (("main~0", "allow"), ("side", "deny")):
        tree = repository.home / decision
        repository.git("worktree", "add", "-q", "--detach", tree, branch)
        assert repository.shell("git grep KEY; git show", cwd=str(tree)) == decision


@pytest.mark.parametrize(
    "line",
    [
        "git format-patch --stdout --root HEAD",
        "git whatchanged -p",
        "git fast-export --all",
        "git archive side",
        "echo side:k.pem | git cat-file --batch",
        "git merge-file -p .env src/a.py src/a.py",
        "git interpret-trailers .env",
        "git annotate side -- k.pem",
        "git add --pathspec-from-file=.env",
        "git checkout -p side",
        "git config alias.lg 'log -p'; git lg",
        "git merge-tree main main side",
        "git request-pull -p main . side",
        "find src -name a.py -exec git show side ';'",
    ],
)
def test_the_rarer_ways_to_show_contents_are_seen(repository, line):
    repository.under(*PLAN, "allow exec-prefix:find")
    assert "SECRET" in repository.run(line)
    assert repository.shell(line) != "allow"
    assert repository.recorded(line) != "passed"


@pytest.mark.parametrize("line", ["git archive HEAD src", "git archive HEAD", "git diff-files -p", "git whatchanged"])
def test_the_rarer_ways_are_allowed_where_they_show_no_restricted_file(repository, line):
    assert "SECRET" not in repository.run(line)
    assert repository.shell(line) == "allow"


def test_a_recorded_checkout_of_a_folder_is_not_taken_for_a_change_of_branch(repository):
    repository.under("allow command:write,git")
    assert repository.recorded("git checkout src") == "unproven"
    assert repository.recorded("git checkout side") == "passed"


@pytest.mark.parametrize(
    "line",
    [
        "git checkout -q src",
        "git checkout src 2>/dev/null",
        "git checkout src 2>&1 | head -0",
        "git checkout -q src && git checkout side",
        "git checkout -q src; git status",
        "git checkout -q src; echo \"Switched to branch 'src'\"",
        'git checkout -q "sr$(echo c)"',
    ],
)
def test_a_recorded_checkout_is_a_change_of_branch_only_if_its_output_says_so(repository, line):
    repository.under("allow command:write,git")
    assert repository.shell(line) != "allow"
    assert repository.recorded(line) == "unproven"
    assert (repository.project / "src/a.py").read_text() != PLAIN * 3


@pytest.mark.parametrize(
    ("plan", "line", "status"),
    [
        ("allow command:write,git", "git checkout -q side; git status", "passed"),
        ("allow command:write,git", "git checkout main", "passed"),
        ("allow command:write,git", "git checkout -q HEAD~0", "passed"),
        ("allow command:write,git", "git checkout nope", "passed"),
        ("allow command:write,git", "git checkout -q 's?c/*'", "failed"),
        ("allow command:destroy,git; allow write-tree:.", "git checkout -q src", "passed"),
        ("allow command:destroy,git; allow write:.gitignore", "git checkout -q src .gitignore", "unproven"),
        ("allow command:destroy,git; allow write:.gitignore", "git checkout side .gitignore", "passed"),
        ("allow exec-prefix:git; allow write-tree:.; deny command:destroy", "git checkout -q src", "unproven"),
        ("allow exec-prefix:git; allow write-tree:.; deny write:src/a.py", "git checkout -q src", "unproven"),
        ("allow exec-prefix:git; allow write-tree:. calls 1", "touch a && git checkout -q src", "unproven"),
        ("allow command:write,git; allow command:destroy,git calls 1; allow write-tree:.", TWO_CHECKOUTS, "unproven"),
        ("allow exec-prefix:git calls 2; allow write-tree:.", TWO_CHECKOUTS, "passed"),
        (
            "allow read:.; allow exec-prefix:find; allow write-tree:.; deny command:destroy,git",
            "find . -maxdepth 0 -exec git checkout -q src ';'",
            "unproven",
        ),
    ],
)
def test_a_checkout_that_may_be_of_a_path_passes_if_the_plan_allows_both(repository, plan, line, status):
    repository.under(*plan.split("; "))
    assert repository.recorded(line) == status


def test_a_commit_that_only_the_reflog_has_is_seen_by_a_later_call(repository):
    repository.under("allow read-tree:.", "allow exec-prefix:git", "deny read:**/*.key")
    assert repository.shell("git log -p --reflog") == "allow"
    repository.add({"a.key": SECRET})
    repository.commit("a.key")
    repository.git("reset", "-q", "HEAD~")
    (repository.project / "a.key").unlink()
    assert repository.shell("git log -p --reflog") == "deny"


def test_history_that_a_shallow_clone_gains_is_seen_by_a_later_call(repository):
    repository.under("allow read-tree:.", "allow exec-prefix:git", "deny read:**/old")
    repository.git("clone", "-q", "--depth=1", repository.project.as_uri(), "copy")
    assert repository.shell("git -C copy log -p --all") == "allow"
    repository.git("-C", "copy", "fetch", "-q", "--deepen=5")
    assert repository.shell("git -C copy log -p --all") == "deny"
