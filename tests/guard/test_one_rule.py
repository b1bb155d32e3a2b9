"""Which grants a command needs, whichever way it is spelled or started."""

import pytest

CASES = [
    ("allow command:read", "cd ../home && git log", "deny"),
    ("allow command:read; allow read:~", "cd ../home && git log", "allow"),
    ("allow exec-prefix:git,log", "cd ../home && git log", "allow"),
    ("allow command:read", 'cd "$D" && git log', "deny"),
    ("allow command:read", "timeout 5 /usr/bin/git status", "allow"),
    ("allow command:read", "sudo git status", "deny"),
    ("allow command:read", "GIT_TRACE=/tmp/a git status", "deny"),
    ("allow command:read", 'git log "$REVISION"', "ask"),
    ("allow command:read", 'git log "main..$BRANCH"', "allow"),
    ("allow exec-prefix:git,log; allow read:lib", "git -C lib --no-pager log", "allow"),
    ("allow exec:git,log; allow read:lib", "git -C lib log", "deny"),
    ("allow exec-prefix:git,log", "git -c core.pager=m log", "deny"),
    ("allow exec-prefix:git,bisect", "git bisect run m", "allow"),
    ("allow command:run+write,git", "git bisect run m", "deny"),
    ("allow command:run+write,git; allow exec:m", "git bisect run m", "allow"),
    ("allow exec-prefix:timeout", "timeout 5 m", "deny"),
    ("allow exec-prefix:stdbuf", "stdbuf -oL m", "allow"),
    ("allow exec-prefix:rtk,proxy", "rtk proxy m", "allow"),
    ("allow exec:m", "rtk m", "allow"),
    ("allow exec-prefix:sudo", "sudo cat a", "deny"),
    ("allow exec-prefix:sudo; deny exec-prefix:m", "sudo env A=1 m", "deny"),
    ("allow delete:a; deny command:destroy", "rm a", "deny"),
    ("allow exec-prefix:env; deny command:reveal", "env | grep A", "deny"),
    ("allow exec-prefix:export; deny command:reveal", "export -p", "deny"),
    ("allow exec-prefix:git; deny command:destroy,git", "git reset --har", "deny"),
    ("allow exec-prefix:git; deny command:destroy,git", "git lg", "ask"),
    ("allow exec-prefix:git; deny command:destroy,git", "git status --odd", "allow"),
    ("allow read-tree:.; deny read:**/.env*", "ls -l .env", "allow"),
    ("allow read-tree:.; deny read-tree:lib", "ls -l lib/a.txt", "deny"),
    ("allow read-tree:.; deny read:lib", "ls lib", "deny"),
]


@pytest.mark.parametrize(("plan", "line", "decision"), CASES)
def test_the_grants_that_a_command_needs(host, plan, line, decision):
    host.write("lib/a.txt")
    host.write(".env")
    host.under(*plan.split("; "))
    host.outside = "deny"
    assert host.shell(line) == decision
