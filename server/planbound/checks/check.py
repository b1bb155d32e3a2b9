"""Checking recorded runs against a plan."""

import os
from collections.abc import Callable, Iterator
from heapq import merge
from operator import attrgetter

from planbound.base.errors import InputError
from planbound.base.masking import mask_credentials
from planbound.base.text import count
from planbound.checks.contracts import event_findings_under
from planbound.checks.effect_files import EffectFile, check_effect_file
from planbound.checks.evidence import Evidence
from planbound.checks.judging import Judge, LoggedCall, Recording
from planbound.checks.memo import Memo
from planbound.checks.plain_runs import read_trace
from planbound.checks.receipt_logs import ReceiptLog
from planbound.checks.recheck_cache import RecheckCache
from planbound.checks.report import RunReport, ScenarioReport, SuiteReport
from planbound.checks.store import Loaded, TraceStore
from planbound.checks.tally import Tally
from planbound.plans.plan import Origin, Plan
from planbound.runs.run import Call, Finding, Run
from planbound.runs.trace import Trace

_CALLS_BETWEEN_LOOKS = 256
_KEYWORD_OF_CODE = {"AGC003": "attempts", "AGC012": "only-tools"}


def check_trace(plan: Plan, trace: object, *, strict: bool = False) -> SuiteReport:
    """Check a `Trace`, the file at a path, or messages in memory. Raises `InputError` when they cannot be used.

    With `strict`, any error or warning fails it. The result is true when no run failed.
    """
    if not isinstance(plan, Plan):
        raise TypeError(f"expected a Plan, as `load_plan` gives, and got {type(plan).__name__}")
    if not isinstance(trace, Trace | str | bytes | os.PathLike):
        trace = read_trace(trace)
    if isinstance(trace, Trace):
        if not trace.runs:
            raise InputError("the trace has no run")
        path = trace.runs[0].path
        loaded = trace._file if isinstance(trace._file, EffectFile | ReceiptLog) else Recording(trace.runs)
        reports = check_loaded(plan, loaded, strict=strict)
    else:
        path = os.path.abspath(os.fsdecode(trace))
        reports = check_loaded(plan, TraceStore(remembers=False).load_for(plan.project, path), strict=strict)
    return SuiteReport(plan, [ScenarioReport(None, path, [path] if path else [], reports)])


def check_loaded(
    plan: Plan, loaded: Loaded, *, strict: bool = False, cancelled: Callable[[], None] | None = None
) -> list[RunReport]:
    """One report for each run of a file."""
    if isinstance(loaded, EffectFile):
        return [check_effect_file(plan, loaded, cancelled=cancelled)]
    if isinstance(loaded, ReceiptLog):
        return [_check_log(plan, loaded, strict, cancelled)]
    reports = []
    for index, (run, memo) in enumerate(zip(loaded.runs, loaded.memos, strict=True)):
        reports.append(check_run(plan, run, strict=strict, cancelled=cancelled, memo=memo))
        reports[-1].run, reports[-1].recorded = index, run if memo else None
    return reports


def check_run(
    plan: Plan,
    run: Run,
    *,
    strict: bool = False,
    cancelled: Callable[[], None] | None = None,
    memo: Memo | None = None,
) -> RunReport:
    """`cancelled` raises to stop the check. `memo` belongs to this run, and makes the next check quicker."""
    tally = _tally_of(plan, run, cancelled, memo)
    return tally.finish(annotated=run.annotated, strict=strict)


def _check_log(plan: Plan, log: ReceiptLog, strict: bool, cancelled: Callable[[], None] | None) -> RunReport:
    run, audit, earlier = log.runs[0], log.audit(plan), log.earlier_permit(plan)
    if any(finding.reason == "PermitMismatch" and finding.line == log.first_line for finding in audit):
        # Judging another plan's run would only bury the one finding that matters.
        tally, audit = Tally(plan, RunReport(run.path, run.format, calls=len(run.calls))), audit[:1]
    else:
        tally = _tally_of(plan, run, cancelled, log.memos[0])
        told = {each.finding.line for each in tally.report.evidence if each.rule == "blocked-attempt"}
        for call in run.calls:
            if isinstance(call, LoggedCall) and call.denial and call.line not in told and not earlier:
                tally.add_problem(
                    Finding("blocked-attempt", "warning", call.denial, call.path, call.line, call_id=call.id)
                )
    for finding in audit:
        tally.add_problem(finding, finding.reason)
    if earlier:
        tally.report.notes.append(
            "the log was written under an earlier version of this plan: it was audited against the permit that it "
            "records, and its effects were judged by the plan as it is now"
        )
    report = tally.finish(strict=strict)
    if audit:
        report.status = "failed"  # No gate can vouch for a log that does not replay.
    return report


def _tally_of(plan: Plan, run: Run, cancelled: Callable[[], None] | None, memo: Memo | None) -> Tally:
    notes = [mask_credentials(note) for note in (*run.notes, *_expiry_note(plan, run))]
    report = RunReport(run.path, run.format, mask_credentials(run.name), 0, "passed", len(run.calls), notes)
    report.files = run.files
    tally = Tally(plan, report)
    judge = Judge(plan, run)
    cache = None if memo is None else RecheckCache(judge, run, memo, report)
    for index, call in enumerate(run.calls):
        if cancelled and not index % _CALLS_BETWEEN_LOOKS:
            cancelled()
        if not cache or not cache.replay(index, call):
            judged = judge(call)
            tally.add_call(run, *judged)
            if cache:
                cache.learn(index, judged)
    if cache:
        cache.keep()
    memo = memo or Memo()
    if memo.contract != plan.contract:
        memo.contract, memo.findings = plan.contract, event_findings_under(run, plan.contract)
    broken = [
        Evidence(finding, _origin(plan, finding, call), call, None, call and finding.severity == "error" and call.tool)
        for finding, call in memo.findings
    ]
    # The rules' own order is kept, since it is part of what they promise.
    if broken:
        report.evidence = list(merge(report.evidence, broken, key=attrgetter("event_index")))
    for problem in run.problems:
        tally.add_problem(problem)
    return tally


def _origin(plan: Plan, finding: Finding, call: Call | None) -> Origin | None:
    keyword = f"once {call.tool}" if finding.code == "AGC004" and call else _KEYWORD_OF_CODE.get(finding.code or "")
    return plan.origin(plan.permit, keyword) if keyword else None


def _expiry_note(plan: Plan, run: Run) -> Iterator[str]:
    untimed = sum(call.time is None for call in run.calls)
    grants = (grant for permit in plan.permit.family().values() for grant in permit.grants)
    if untimed and any(grant.budget.expires is not None for grant in grants):
        which = "the trace has no timestamps" if untimed == len(run.calls) else f"{count(untimed, 'call')} had no time"
        yield f"{which}, so expiry was not checked"
