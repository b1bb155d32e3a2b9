"""Plans and runs for the tests of the check."""

from planbound.analysis.loading import load_plan
from planbound.checks.check import check_trace
from tests.runs.recordings import answer, save, use

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def plan_of(folder, text, name="agent.plan"):
    (folder / name).write_text(text + "\n", encoding="utf-8")
    return load_plan(folder / name)


def called(call_id, tool, arguments, text="", *, error=False, second=0, **fields):
    return [use(call_id, tool, arguments, second, **fields), answer(call_id, text, error, second, **fields)]


def shell(*commands, **fields):
    calls = (called(f"c{number}", "Bash", {"command": line}, **fields) for number, line in enumerate(commands, 1))
    return [record for call in calls for record in call]


def checked(folder, plan, records, **options):
    (report,) = check_trace(plan_of(folder, plan), save(folder / "run.jsonl", records), **options).traces
    return report


def rules(report):
    return [(finding.rule, finding.line) for finding in report.findings if finding.severity != "info"]


def used(report):
    return {text: (usage.calls, usage.bytes) for (_, text), usage in report.usage.items()}
