"""The hook sees through `use`, and knows its host's own files."""

import re

import pytest

from tests.support import write_files


def test_a_used_file_is_protected_pinned_and_followed(host):
    used = host.write("team/lines.txt", "allow read-tree:src\n")
    host.under('use "team/lines.txt"', "allow write-tree:.", "allow delete-tree:.")
    assert host.read("src/a") == "allow"
    assert [host.shell(line) for line in ("echo >> team/lines.txt", "rm -r team")] == ["deny", "deny"]
    used.write_text("allow read-tree:.\ndeny read:src/key\n")
    assert [host.read(path) for path in ("docs/a", "src/key", "src/a")] == ["ask", "deny", "allow"]
    used.unlink()
    assert host.read("src/key") == "deny"


def test_a_narrower_used_file_takes_effect_at_once(host):
    used = host.write("lines.plan", "allow read-tree:.\n")
    host.under('use "lines.plan"')
    assert host.read("docs/a") == "allow"
    used.write_text("allow read-tree:src\n")
    assert host.read("docs/a") == "ask"


def test_the_ask_of_a_set_never_permits_and_that_of_a_file_does(host):
    host.outside = "deny"
    host.write("lines.plan", "ask write:notes\n")
    host.under("use protected", 'use "lines.plan"', "allow write-tree:.husky")
    assert [host.shell(f"touch {path}") for path in (".mcp.json", ".husky/a", "notes")] == ["deny", "ask", "ask"]


def test_a_new_delegate_with_only_a_set_restricts_a_run_in_progress(host):
    host.under("allow write-tree:.")
    assert host.shell("touch .mcp.json", agent_type="helper", agent_id="1") == "allow"
    host.under("allow write-tree:.", "allow read:a", "delegate helper {", "use protected", "allow write-tree:.", "}")
    assert host.shell("touch .mcp.json", agent_type="helper", agent_id="1") == "ask"


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ('d=$(mktemp -d); echo a > "$d/a"; cat $d/a; rm -rf "$d"', "allow"),
        ('export TMPDIR=/srv; d=$(mktemp -d); rm -rf "$d"', "ask"),
        ('rm -rf "$(mktemp -d)/../../srv"', "ask"),
        ('mktemp() { echo /srv; }; rm -rf "$(mktemp -d)"', "ask"),
        ("cat $(go env GOMODCACHE)/a.example/b@v1/c.go", "allow"),
        ('m=$(go env GOMODCACHE); cat "$m/a.go"', "allow"),
        ("cat $(GOMODCACHE=/srv go env GOMODCACHE)/a", "ask"),
        ("export GOPATH=/srv; cat $(go env GOMODCACHE)/a", "ask"),
    ],
)
def test_places_that_a_command_prints(host, monkeypatch, line, answer):
    monkeypatch.setenv("HOME", "/home/nobody-here")
    host.under("use scratch", "use go")
    assert host.shell(line) == answer


def test_the_hosts_own_files_need_no_grant_but_its_memory_does(host, home):
    own = home / ".claude"
    project = own / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(host.project))
    host.under("deny read:**/*.key")

    def write(path):
        return host.answer("Write", {"file_path": str(path), "content": "a"}).decision

    for path in (own / "skills/a/SKILL.md", project / "memory/a.md", project / "s/tool-results/a.txt"):
        assert host.read(path) == "allow"
    for path in (own / ".credentials.json", project / "s.jsonl", own / "projects/-other/memory/a.md"):
        assert host.read(path) == "ask"
    assert host.read(own / "skills/a.key") == "deny"
    assert write(own / "plans/a.md") == "allow"
    assert [write(own / "skills/a/SKILL.md"), write(project / "memory/a.md")] == ["ask", "ask"]
    (own / "plans").mkdir(parents=True)
    (own / "plans/link.md").symlink_to(home / ".bashrc")
    assert "allow" not in (write(own / "plans/link.md"), host.read(own / "plans/link.md"))
    assert "`allow tool:Memory`" in host.why(f"echo a > {project}/memory/a.md")
    host.fields["session_id"] = "two"
    host.under("allow tool:Memory")
    assert [write(project / "memory/a.md"), write(own / "skills/a/SKILL.md")] == ["allow", "ask"]


@pytest.mark.parametrize("line", ["cat {}/link", "cat {}/*", "grep -R a {}", "rg -L a {}", "cd {} && cat l*"])
def test_a_link_among_the_hosts_own_files_leads_to_no_free_read(host, home, line):
    skills = home / ".claude/skills/a"
    write_files(home, {"diary.txt": "a", ".claude/skills/a/SKILL.md": "a"})
    host.under("allow read:a")
    assert host.shell(line.format(skills)) == "allow"
    (skills / "link").symlink_to(home / "diary.txt")
    assert host.shell(line.format(skills)) == "ask"
