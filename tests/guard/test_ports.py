from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("plan", "line", "answer"),
    [
        ("allow net:localhost:3000,GET", "curl localhost:3000/a", "allow"),
        ("allow net:localhost:3000,GET", "curl localhost:2375/containers/json", "ask"),
        ("allow net:localhost,GET", "curl localhost:3000", "ask"),
        ("allow net:localhost:*,GET", "curl http://u@localhost:9/", "allow"),
        ("allow net:a.example,GET", "curl http://a.example https://a.example:443/", "allow"),
        ("allow net:a.example,GET", "curl ftp://a.example/x", "ask"),
        ("allow net:a.example:443,GET", "curl https://a.example", "allow"),
        ("allow net:a.example:443,GET", "curl https://a.example http://a.example", "ask"),
        ("allow net:a.example,GET; deny net:*:80", "curl https://a.example", "allow"),
        ("allow net:a.example,GET; deny net:*:80", "curl http://a.example", "deny"),
        ("allow net:a.example,GET; deny net:*:80", "curl a.example", "ask"),
        ("allow net:a.example:*,GET; deny net:a.example", "curl a.example:81", "deny"),
        ("allow net:a.example:*,GET; deny net:a.example except net:a.example:81", "curl a.example:81", "allow"),
        ("allow net:a.example:25,CONNECT", "echo > /dev/tcp/a.example/25", "allow"),
        ("allow net:a.example:25,CONNECT", "echo > /dev/tcp/a.example/ssh", "ask"),
        ("allow exec-prefix:psql; allow net:db.example:5432,CONNECT", "psql -h db.example -l", "allow"),
        ("allow exec-prefix:psql; allow net:db.example:5432,CONNECT", "psql -h db.example -p 6543 -l", "ask"),
        ("allow exec-prefix:ssh; allow net:a.example:22,CONNECT", "ssh -p 2222 a.example true", "ask"),
        ("allow exec-prefix:ssh; allow net:a.example:2222,CONNECT", "ssh -p 2222 a.example true", "allow"),
    ],
)
def test_a_line_needs_the_port_that_it_uses(host, plan, line, answer):
    host.under(*plan.split("; "))
    assert host.shell(line) == answer


def test_a_defined_tool_takes_its_port_from_a_url_or_an_argument(host):
    host.under("define get as net:{url},GET", "define ping as net:localhost:{port},GET", "allow net:localhost:3000,GET")
    assert [host.answer("get", {"url": f"http://localhost:{port}/"}).decision for port in (3000, 1)] == ["allow", "ask"]
    assert [host.answer("ping", {"port": port}).decision for port in (3000, 1, "x")] == ["allow", "ask", "ask"]


def test_a_log_from_before_ports_passes_its_audit_and_its_run_goes_on(host):
    host.continue_from(Path(__file__).parent / "fixtures/hook-0.1.0-requests.jsonl", "/tmp/old-release/app")
    assert host.findings() == [] and host.log.read_text().count('"effect":"net:localhost,GET,public"') == 2
    host.under("allow net:localhost,GET calls 5")
    assert [host.shell(f"curl {url}") for url in ("localhost", "localhost:3000", "b.example:81")] == [
        "allow",
        "ask",
        "deny",
    ]
