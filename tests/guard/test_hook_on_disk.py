"""What the hook learns from the real file system, and which files it protects."""

import shutil
import subprocess

import pytest

from planbound.analysis.loading import load_plan
from planbound.base import limits
from planbound.checks.check import check_trace

SECRETS = ("allow read-tree:.", "deny read:**/.env* except read:.env.example")
EVERYTHING = [f"allow {family}-tree:{anchor}" for family in ("read", "write", "delete") for anchor in (".", "~", "//")]


def test_a_grant_must_cover_where_a_link_leads(host):
    host.under("allow read-tree:.", "allow write-tree:.", "allow delete-tree:.")
    (host.home / "docs").mkdir()
    (host.project / "out").symlink_to(host.home / "docs")
    (host.project / "dangling").symlink_to(host.home / "new")
    (host.project / "inner").symlink_to(host.write("src/a.py"))
    assert "`read:~/docs/notes` is not granted" in host.why("cat out/notes")
    for command in ("cd out && cat notes", "echo > dangling", "rm out/notes", "rm -r out/", "grep -r x out"):
        assert host.shell(command) == "ask", command
    assert [host.shell(command) for command in ("cat inner", "rm out", "rm -r out")] == ["allow"] * 3


def test_restrictions_see_both_ends_of_a_link(host):
    host.under(*SECRETS, "deny read-tree:private")
    (host.project / "notes").symlink_to(host.write(".env"))
    (host.project / ".env.local").symlink_to(host.write("plain"))
    (host.project / "private").symlink_to(host.write("vault/a.txt").parent)
    for path in ("notes", ".env.local", "private/a.txt", "vault/a.txt"):
        assert host.read(path) == "deny", path
    assert [host.shell("grep -r x vault"), host.read("plain")] == ["deny", "allow"]


def test_a_search_above_the_target_of_a_denied_link(host):
    host.under("allow read-tree:.", "deny read-tree:~/.ssh")
    (host.home / ".ssh").symlink_to(host.write("dotfiles/ssh/key").parent)
    host.write("src/a.py")
    assert [host.shell("grep -r x dotfiles"), host.shell("grep -r x src")] == ["deny", "allow"]


def test_a_link_named_like_an_exception_lifts_nothing(host):
    host.under(*SECRETS)
    (host.project / ".env.example").symlink_to(host.write(".env"))
    assert host.read(".env.example") == "deny"


def test_climbing_out_of_a_link(host):
    host.under("allow read-tree:.", "deny read:a/key")
    (host.project / "link").symlink_to(host.write("a/b/file").parent)
    commands = ("cat link/../key", "cat link/../other", "cat a/b/../other")
    assert [host.shell(command) for command in commands] == ["deny", "ask", "allow"]


def test_a_project_that_is_reached_through_a_link(host):
    host.under(*SECRETS, "allow write-tree:.")
    door = host.home / "door"
    door.symlink_to(host.project)
    host.plan = door / "agent.plan"
    commands = ("cat a.txt", "cat .env", "echo > agent.plan", f"echo > {host.project}/agent.plan")
    assert [host.shell(command, cwd=str(door)) for command in commands] == ["allow", "deny", "deny", "deny"]


def test_a_loop_of_links_ends(host):
    host.under(*SECRETS)
    (host.project / "self").symlink_to("self")
    (host.project / "here").symlink_to(".")
    assert [host.shell("cat self"), host.shell("grep -R x .")] == ["allow", "allow"]


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("grep -r x .", "deny"),
        ("grep -r x src", "allow"),
        ("grep -r x --include=*.py .", "allow"),
        ("rg x", "allow"),
        ("rg --hidden x", "deny"),
        ("cat config/*", "allow"),
        ("cat config/.e*", "deny"),
        ("grep -r x *", "ask"),
        ("grep -r x missing", "allow"),
        ("mkdir missing; grep -r x missing", "ask"),
        ("grep -r x chart.js", "deny"),
        ("grep -r x s*", "allow"),
        ("grep -r x . --exclude='.env*' --exclude='*.prod'", "allow"),
        ("grep -r x . --exclude='.env*'", "deny"),
        ("grep -r x chart.js --exclude=.env --include='.e*'", "deny"),
        ("grep -r x . --exclude-dir={config,chart.js}", "allow"),
        ("grep -r x . --exclude={config,chart.js}", "deny"),
        ("rg --hidden x -g '!config/' -g '!**/chart.js/**'", "allow"),
        ("rg --hidden x -g '!.env/' chart.js", "deny"),
        ("rg x -g '!.env' -g '*' chart.js", "deny"),
    ],
)
def test_a_search_is_settled_by_the_files_that_are_there(host, command, decision):
    host.under(*SECRETS, "allow write:missing")
    for name in ("src/a.py", "config/.ENV.prod", "config/.env", ".env.example", "chart.js/.env"):
        host.write(name)
    assert host.shell(command) == decision


def test_a_search_meets_a_file_as_soon_as_it_exists(host):
    host.under(*SECRETS)
    host.write(".env.example")
    assert host.answer("Grep", {"pattern": "x"}).decision == "allow"
    host.write("deep/er/.env")
    assert host.answer("Grep", {"pattern": "x"}) == (
        "deny",
        "`read:deep/er/.env` is forbidden by `deny read:**/.env* except read:.env.example` (agent.plan:2); "
        "to leave it out, add `!.env*` to the end of `glob`",
    )


def test_a_search_by_type_meets_a_hidden_file_of_that_type(host):
    host.under(*SECRETS)
    assert host.shell("rg -t py x") == "allow"
    host.write(".env.py")
    assert host.shell("rg -t py x") == "deny"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_ripgrep_does_not_meet_what_git_ignores(host, monkeypatch):
    monkeypatch.delenv("RIPGREP_CONFIG_PATH", raising=False)
    host.under(*SECRETS, "allow write-tree:.")
    for name in (".env", "src/a.py", "src/.env", "vendor/lib/.env.test"):
        host.write(name)
    host.write(".gitignore", ".env\nvendor/\n")

    def grep(**arguments):
        return host.answer("Grep", {"pattern": "x", **arguments}).decision

    assert grep() == "deny"  # Outside a repository, the file counts for nothing.
    subprocess.run(["git", "init", "-q", str(host.project)], check=True)
    assert [grep(), host.shell("rg -. x src"), grep(glob="!*.md"), host.shell("rg --hidden x")] == ["allow"] * 4
    # ripgrep 14.1 and Claude Code's own search show `src/.env` to these.
    assert [grep(path="src"), host.shell("cd src && rg --hidden x .")] == ["deny"] * 2
    assert [grep(glob="*"), grep(path=".env"), grep(path="vendor"), grep(path="vendor/lib")] == ["deny"] * 4
    for command in ("grep -r x .", "rg -uu x", "rg -. --no-ignore-vcs x", "echo > .gitignore; rg --hidden x"):
        assert host.shell(command) == "deny", command
    host.write(".ignore", "!.env\n")
    assert grep() == "deny"
    host.write(".ignore", "docs\n")
    assert grep() == "allow"
    host.write("src/.env.local")
    assert grep() == "deny"


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cd src; rm a.py", "allow"),
        ("rm -r build; cd src; rm a.py", "allow"),
        ("mkdir new; cd new; touch key", "allow"),
        ("cd missing && cat key", "allow"),
        ("cd missing; cat key", "ask"),
        ("cd missing; rm agent.plan", "ask"),
        ("cd src/a.py; rm agent.plan", "ask"),
        ("mkdir key; cd key; rm agent.plan", "ask"),
        ("rm -r src; cd src; rm agent.plan", "ask"),
        ("mkdir new; rm -r n*; cd new; rm agent.plan", "ask"),
    ],
)
def test_the_disk_tells_whether_a_cd_will_work(host, command, decision):
    host.under(*EVERYTHING, "deny read:key")
    host.write("src/a.py")
    host.write("key")
    assert host.shell(command) == decision


def test_the_disk_tells_whether_a_move_takes_a_folder(host):
    host.under("allow delete:*", "allow write:*", "deny read:conf/key")
    for name in ("Makefile", "lib/a.c", "chart.js/a.js", "conf/key"):
        host.write(name)
    commands = ("mv Makefile old", "mv lib old", "mv chart.js old.js", "mv conf old")
    assert [host.shell(command) for command in commands] == ["allow", "ask", "ask", "deny"]


def test_a_search_from_above_takes_in_the_project(host):
    host.under("allow read-tree://", "deny read:key.txt")
    assert host.shell("grep -r x ..") == "allow"
    host.write("key.txt")
    assert host.shell("grep -r x ..") == "deny"


def test_a_search_that_is_too_large_stays_unproven(host, monkeypatch):
    host.under(*SECRETS)
    for number in range(5):
        host.write(f"src/{number}.py")
    monkeypatch.setattr(limits, "SEARCH_ENTRIES", 4)
    assert host.shell("grep -r x src") == "ask"


def test_a_search_raises_the_class_only_if_it_meets_a_classified_file(host):
    host.under("allow read-tree:.", "allow net:example.com,GET", "classify read:**/*.csv confidential")
    host.write("src/a.py")
    host.write("hr/pay.csv")
    commands = ("grep -r x src", "curl https://example.com", "grep -r x hr", "curl https://example.com")
    assert [host.shell(command) for command in commands] == ["allow", "allow", "allow", "ask"]


def test_patterns_follow_links_and_plain_searches_do_not(host):
    host.under("allow read-tree:.", "deny read-tree:~/.ssh")
    (host.home / ".ssh").mkdir()
    host.write("src/a.py")
    (host.project / "src/keys").symlink_to(host.home / ".ssh")
    (host.project / "src/b.py").symlink_to(host.home / ".ssh/id")
    for command in ("cat src/*.py", "cat src/*/id", "grep -R x src", "rg --follow x src"):
        assert host.shell(command) == "deny", command
    assert [host.shell("grep -r x src"), host.shell("cat src/*.md")] == ["allow", "allow"]


def test_a_delete_is_settled_too(host):
    host.under("allow delete-tree:.", "deny delete:**/*.db")
    host.write("build/a.o")
    host.write("data/main.db")
    assert [host.shell("rm -r build"), host.shell("rm -r data")] == ["allow", "deny"]


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> agent.plan",
        "echo x > AGENT.plan",
        "sed -i s/a/b/ team/ceiling.plan",
        "rm *.plan",
        "rm -rf *",
        "rm -rf a*.pl?n",
        "rm -rf TE*",
        "rm -rf .c*",
        "rm -rf [a-z]*",
        "rm -rf x*/",
        "rm -rf ../logs/x*",
        "rm -r team",
        "rm -r ..",
        "mv team elsewhere",
        "mv other.txt agent.plan",
        "find . -name '*.plan' -delete",
        "cp settings.json .claude",
        "cp -r backup/ .",
        "echo {} > .claude/settings.local.json",
        "echo {} > ~/.claude/settings.json",
        "rm ~/.claude",
        "echo {} > ~/dotfiles/settings.json",
        "echo x > alias.txt",
        "tee *.txt",
        "rm ../logs/*.jsonl",
        "touch ../logs/new",
        "curl -o agent.plan https://example.com",
    ],
)
def test_no_plan_can_grant_a_change_to_the_hook(host, command):
    host.write("team/ceiling.plan", "\n".join(EVERYTHING))
    host.under('within "team/ceiling.plan"', *EVERYTHING)
    (host.project / "alias.txt").symlink_to(host.plan)
    (host.home / "dotfiles").mkdir()
    (host.home / ".claude").symlink_to(host.home / "dotfiles")
    answer = host.answer("Bash", {"command": command})
    assert answer.decision == "deny"
    assert "no plan can grant" in answer.reason


def test_what_protection_leaves_alone(host):
    host.under(*EVERYTHING)
    for command in (
        "cp agent.plan b.plan",
        "rm -rf build",
        "mkdir .claude",
        "rm *.tmp",
        "rm -rf build *.egg-info .*_cache *cache*",
        "find . -name '*.pyc' -delete",
    ):
        assert host.shell(command) == "allow", command
    assert host.answer("Write", {"file_path": str(host.plan), "content": ""}).decision == "deny"
    assert [host.shell('rm "$F"'), host.shell('echo > "$F"')] == ["ask", "ask"]


def test_the_log_blames_no_missing_grant_for_a_protected_file(host):
    host.under("allow read-tree:.")
    assert host.shell("rm -rf .") == "deny"
    [report] = check_trace(load_plan(host.plan), host.log).traces
    [evidence] = report.evidence
    assert (evidence.rule, evidence.ruling) == ("blocked-attempt", None)
    assert "no plan can grant" in evidence.finding.message


def test_the_settings_are_protected_wherever_the_host_keeps_them(host, monkeypatch):
    host.under(*EVERYTHING)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(host.project / "app"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(host.home / "work"))
    assert [host.shell("touch app/.claude/settings.json"), host.shell("touch ~/work/settings.json")] == ["deny"] * 2
