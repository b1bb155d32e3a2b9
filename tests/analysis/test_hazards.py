import pytest

from planbound.algebra.expressions import parse_effect
from planbound.analysis.hazards import runs_arbitrary_code, too_broad


@pytest.mark.parametrize(
    "words",
    [
        *("bash", "/bin/sh", "bash,-lc", "bash,-s", "python3.12,-c", "python,-m", "python,-u", "python,-W,ignore"),
        *("python,-", ".venv/bin/python", "Python.exe", "node,-e", "perl,-ne", "pwsh,-Command", "cmd,/c", "awk,-F,:"),
        *("ash", "nu,-c", "su", "su,-c", "pypy3", "py", "pythonw", "ipython", "ts-node,-e", "R", "groovy", "racket"),
        *("runghc", "tclsh8.6", "irb", "java", "java,-cp,lib", "parallel", "wsl", "pnpx", "rye,run", "nix,run"),
        *("deno,run", "deno,run,-A", "deno,eval", "go,run", "podman,run", "podman,exec,db", "docker,run,python"),
        *("bash,+o,posix", "bash,-O,extglob", "bash,--rcfile,a", "timeout,5,--", "ssh,build,--", "perl,-I,lib"),
        *("tsx,--import,a", "pwsh,-executionpolicy,bypass"),
        *("uv,run", "uv,run,--with,rich", "npx", "npx,-y", "sudo", "sudo,-u,root", "docker,run", "docker,exec,-it,db"),
        *(
            "ssh,build",
            "env,A=1",
            "timeout,10",
            "xargs,-n,1",
            "bundle,exec",
            "uv,-q,run",
            "java,-jar",
            "docker,compose,-f,a.yml,exec,db",
        ),
    ],
)
def test_a_prefix_that_ends_at_a_way_to_run_anything(words):
    assert runs_arbitrary_code(parse_effect(f"exec-prefix:{words}")) == words


def test_the_last_launcher_is_named():
    assert runs_arbitrary_code(parse_effect("exec-prefix:sudo,uv,run,python,-c")) == "python,-c"


@pytest.mark.parametrize(
    "words",
    [
        *("make", "git", "uv,sync", "uv,run,pytest", "uv,run,--with,rich,mypy", "python,-m,pytest", "python,manage.py"),
        *("bash,scripts/ci.sh", "bash,-c,make", "node,--test", "node,--version", "npx,tsc", "sudo,-n,systemctl,status"),
        *(
            "docker,build",
            "docker,run,--rm,linter",
            "go,run,./cmd/x",
            "npm,run,build",
            "ssh,build,uptime",
            "shellcheck",
        ),
    ],
)
def test_a_sensible_prefix_is_left_alone(words):
    assert runs_arbitrary_code(parse_effect(f"exec-prefix:{words}")) is None


def test_only_a_prefix_is_open():
    assert runs_arbitrary_code(parse_effect("exec:uv,run")) is None
    assert runs_arbitrary_code(parse_effect("read:bash")) is None


@pytest.mark.parametrize(
    ("effect", "phrase"),
    [
        ("read-tree:~", "all of the home folder"),
        ("write-tree://", "all of the machine"),
        ("read-tree://Users", "every home folder"),
        ("delete-tree://c/Users/dev", "all of a home folder"),
        ("read-tree://c", "all of a drive"),
        ("net-tree:com,GET", "every site under .com"),
        ("net-tree:co.uk,GET", "every site under .co.uk"),
        ("net-tree:github.io,GET", "every site under .github.io"),
        ("tool:*", "every tool"),
        ("tool:mcp__*", "every tool of every MCP server"),
        *((effect, None) for effect in ("read-tree:.", "read:~", "read-tree:~/notes", "write-tree://tmp")),
        *((effect, None) for effect in ("net-tree:bbc.co.uk,GET", "net-tree:go.dev,GET", "net-tree:localhost,GET")),
        *((effect, None) for effect in ("net:com,GET", "tool:mcp__github__*", "exec-prefix:bash")),
    ],
)
def test_too_broad(effect, phrase):
    assert too_broad(parse_effect(effect)) == phrase
