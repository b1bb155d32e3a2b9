"""What Planbound makes of a file that a real client wrote."""

from planbound.checks.check import check_trace
from planbound.hosts.reading import read_runs
from tests.checks.checking import plan_of

GUARDED = "allow read-tree:.\ndeny read-tree:pkgs/api/secrets"


def report_of(project, plan, recording):
    (report,) = check_trace(plan_of(project, plan), recording).traces
    return report


def status_of(project, plan, recording):
    return report_of(project, plan, recording).status


def run_in(recording):
    (run,) = read_runs(str(recording))
    return run


def calls_in(recording):
    """Each call as its sub-agents, its outcome and its effects."""
    run = run_in(recording)
    assert run.problems == []
    return [" ".join((*c.agent, c.outcome, *(need.effect.text for need in c.action.needs))) for c in run.calls]


def printed_by(session, folder):
    """The file that a person gets by redirecting the client's output."""
    (folder / "stream.jsonl").write_text(session.stdout, encoding="utf-8")
    return folder / "stream.jsonl"
