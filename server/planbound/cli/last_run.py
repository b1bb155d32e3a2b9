"""One run, call by call: what ran, what was asked and how the person answered, and what was stopped."""

from collections import Counter
from contextlib import suppress

from planbound.algebra.log import CallRecord
from planbound.analysis.forecast.answers import Answer, Replay
from planbound.analysis.forecast.wording import run_json
from planbound.base.errors import InputError
from planbound.base.terminal import shown_path
from planbound.base.text import count, printable, shorten, shown
from planbound.checks import receipt_logs
from planbound.checks.judging import LoggedCall
from planbound.cli.forecast_report import NO_RUNS
from planbound.cli.output import paint, print_json
from planbound.guard.recent_runs import logs_by_session
from planbound.monitor.ruling import describe
from planbound.runs.run import Call, Outcome, Run

_STYLES = {
    "ran": "dim",
    "asked: yes": "yellow",
    "asked: no": "red",
    "asked": "yellow",
    "stopped": "red",
    "refused": "red",
}


def print_last_run(replay: Replay, log_folder: str, *, as_json: bool) -> None:
    if not replay.runs:
        print_json({"run": None, "calls": []}) if as_json else print(NO_RUNS)
        return
    last = replay.runs[-1]
    records = _logged_decisions(last.recorded.run, replay.plan.path, log_folder)
    rows = [_row(answer, records.get(shown(answer.call.id))) for answer in last.answers]
    if as_json:
        print_json({"run": run_json(last, shown_path), "calls": rows})
        return
    tally = ", ".join(f"{number:,} {word}" for word, number in Counter(row["happened"] for row in rows).items())
    print(paint(last.recorded.title or printable(shown_path(last.recorded.run.path)), "bold"))
    print(f"{count(len(rows), 'call')}{': ' * bool(rows)}{tally}\n")
    for number, (row, answer) in enumerate(zip(rows, last.answers, strict=True), 1):
        happened = row["happened"]
        word = paint(f"{happened:<10}", _STYLES.get(happened, "dim"))
        print(f"{number:>5,}  {word}  {shorten(row['tool'], 24):<8}  {shorten(row['summary'], 90)}")
        if row["reason"]:
            print(paint(f"{'':19}{row['reason']}", "dim"))
        was = "deny" if happened == "stopped" else "ask" if happened.startswith("asked") else "allow"
        if answer.word != was and (answer.word != "allow" or row["reason"]):
            now = {"allow": "would allow it", "ask": "would ask", "deny": "would deny it"}[answer.word]
            why = f": {describe(answer.objections[0])}" if answer.objections else ""
            print(paint(f"{'':19}the plan as it is now {now}{why}", "cyan"))


def _logged_decisions(run: Run, plan_path: str, log_folder: str) -> dict[str, CallRecord]:
    logs = [log for session, log in logs_by_session(plan_path, log_folder).items() if session in run.path]
    found: dict[str, CallRecord] = {}
    for log in [run.path] if run.format == receipt_logs.NAME else logs:
        with suppress(InputError):  # The recording alone still tells what ran.
            records = (entry.record for entry in receipt_logs.read_receipt_log(log).entries)
            calls = (each for each in records if isinstance(each, CallRecord))
            found |= {each.call_id: each for each in calls if each.call_id and not (each.details or {}).get("observed")}
    return found


def _row(answer: Answer, record: CallRecord | None) -> dict[str, str]:
    call = answer.call
    return {
        "id": shown(call.id),
        "tool": shown(call.tool, 80),
        "summary": call.summary,
        "happened": _what_happened(call, record.decision if record else None),
        "reason": shown(record.reason, 300) if record and record.decision in ("ask", "deny") else "",
        "forecast": answer.word,
    }


def _what_happened(call: Call, decision: str | None) -> str:
    is_open = call.outcome is Outcome.PENDING or (isinstance(call, LoggedCall) and call.left_open)
    if decision == "deny":
        return "stopped"
    if decision == "ask" or call.approved:
        return "asked" if is_open else "asked: no" if call.outcome is Outcome.REFUSED else "asked: yes"
    return "no result" if is_open else "refused" if call.outcome is Outcome.REFUSED else "ran"
