"""The hook judges a call in any work tree of the repository as a call in the project."""

import pytest

from tests.support import add_work_tree, commit_all


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "../linked"])
def test_a_work_tree_has_the_projects_grants_and_restrictions(host, place):
    host.write("src/a")
    host.write("secrets/key", "text")
    host.under("allow read-tree:.", "allow write-tree:src", "deny read-tree:secrets", "deny write-tree:.claude")
    commit_all(host.project)
    there = str(add_work_tree(host.project, host.project / place).resolve())
    assert host.shell("cat src/a > src/b", cwd=there) == "allow"
    assert host.shell("cat secrets/key", cwd=there) == "deny"
    assert host.shell(f"cat {place}/secrets/key") == "deny"
    assert host.shell("grep -r text .", cwd=there) != "allow"
    assert host.shell("touch elsewhere", cwd=there) == "ask"


def test_a_plugins_agent_gets_the_delegate_of_its_type(host):
    host.under("allow read-tree:.", "allow write-tree:src", "delegate reviewer {", "allow read-tree:.", "}")
    assert host.shell("touch src/a", agent_type="kit:reviewer", agent_id="a1") == "ask"
    assert host.shell("touch src/a", agent_type="kit:writer", agent_id="a2") == "allow"


@pytest.mark.parametrize("line", ["grep -r text .", "grep -r text .claude", "cat .claude/worktrees/*/secrets/key"])
def test_a_search_from_outside_meets_a_denied_file_that_only_a_work_tree_has(host, line):
    host.under("allow read-tree:.", "deny read-tree:secrets")
    commit_all(host.project)
    add_work_tree(host.project, host.project / ".claude/worktrees/fix")
    host.write(".claude/worktrees/fix/secrets/key", "text")
    assert host.shell(line) != "allow"


def test_the_hook_cannot_be_switched_off_in_another_work_tree(host):
    host.under("allow write-tree:.", "allow delete-tree:.")
    commit_all(host.project)
    there = str(add_work_tree(host.project, host.project / ".claude/worktrees/fix").resolve())
    assert host.shell("echo {} > .claude/settings.json", cwd=there) == "deny"
    assert host.shell("echo > .claude/worktrees/fix/.codex/config.toml") == "deny"
    assert host.shell("echo > notes.md", cwd=there) == "allow"
    assert host.shell("rm -r .claude/worktrees/fix") == "allow"
