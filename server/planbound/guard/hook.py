"""One call that an agent is about to make, decided and logged."""

import os
import re
import time
from binascii import crc32
from functools import partial

from planbound.actions.action import Action
from planbound.actions.identity import identity_of
from planbound.actions.places import places_for
from planbound.algebra.log import Header, Record
from planbound.algebra.records import Reason
from planbound.base.text import shown
from planbound.guard.live import LiveRun
from planbound.guard.pinning import pin, pinned_plan
from planbound.guard.run_log import RunLog, default_folder, locked
from planbound.hosts.host import HookAnswer, HookEvent
from planbound.hosts.registry import HOOK_TOOLS, hook_protocol, hook_settings
from planbound.monitor.call import CallEvidence, MonitoredCall
from planbound.monitor.monitor import Decision
from planbound.monitor.protection import Protected, interpreter_files, plan_files
from planbound.monitor.ruling import Status
from planbound.plans.plan import Plan


def answer_event(data: bytes, plan_path: str, outside: str = "ask", log_folder: str | None = None) -> HookAnswer:
    """The call is in the log before this returns. Raises `InputError` or `OSError`; the caller must then block."""
    event = hook_protocol.read_event(data)
    plan_path = _anchored(plan_path)
    log_folder = default_folder() if log_folder is None else _anchored(log_folder)
    os.makedirs(log_folder, 0o700, exist_ok=True)
    path = os.path.join(log_folder, f"{_name_of_plan(plan_path)}-{_name_of_session(event.session)}.jsonl")
    with locked(path):
        log = RunLog(path)
        header = log.header or _start_run(plan_path, event.session)
        plan, places = pinned_plan(header), places_for(header.run["root"], header.run["home"])
        run = LiveRun(plan, places, partial(_protected, plan, log_folder, places.home), log.last)
        decision = _decide(run, event, log, max(0, int(time.time() - header.run["started"])))
        answer = _answer(run, event, decision, outside)
        records: list[Record] = [] if log.header else [header]
        log.append([*records, *run.conclude(decision, *answer)])
    return answer


def _anchored(path: str) -> str:
    """The hook's own working folder follows the agent's `cd`, which must not choose the plan or the log."""
    return os.path.abspath(os.path.join(hook_protocol.starting_folder(), os.path.expanduser(path)))


def _name_of_plan(path: str) -> str:
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", os.path.splitext(os.path.basename(path))[0])[:40]
    return f"{stem}-{crc32(os.fsencode(path)):08x}"


def _name_of_session(session: str) -> str:
    return session if re.fullmatch(r"[A-Za-z0-9_-]{1,100}", session) else identity_of("", None, session)


def _start_run(plan_path: str, session: str) -> Header:
    from planbound.analysis.loading import load_plan  # Later calls read the plan from the log.

    plan = load_plan(plan_path)
    root, home = os.path.realpath(plan.project), os.path.realpath(os.path.expanduser("~"))
    return pin(plan, {"id": shown(session), "started": round(time.time(), 3), "root": root, "home": home})


def _protected(plan: Plan, log_folder: str, home: str | None) -> list[Protected]:
    return [
        *plan_files(plan),
        Protected(log_folder, "the hook's log folder", is_folder=True),
        *(Protected(path, "the hook's settings") for path in hook_settings.files_in_force(plan.project, home)),
        *interpreter_files(),
    ]


def _decide(run: LiveRun, event: HookEvent, log: RunLog, now: int) -> Decision:
    tool, arguments, contract = event.tool, event.arguments, run.plan.contract
    is_tracked = tool in contract.once or contract.attempts is not None
    call = MonitoredCall(
        Action(),
        tool,
        (event.agent,) if event.agent else (),
        now,
        identity_of(tool, arguments, event.session) if is_tracked else "",
        event.call_id or "",
        None if HOOK_TOOLS.is_fixed(tool) else arguments,
        event.folder,
        HOOK_TOOLS.started_by(tool, arguments),
    )
    if tool in contract.once and log.has_operation(call.identity):
        run.monitor.contract.start(run.monitor.contract.track(call), CallEvidence(learns_ending=False))
    action_on = partial(HOOK_TOOLS.action_of, tool, arguments, folder=event.folder)
    return run.decide(call, action_on, arguments, learns_ending=False)


def _answer(run: LiveRun, event: HookEvent, decision: Decision, outside: str) -> HookAnswer:
    call, rulings = decision.call, decision.rulings
    status, reason = decision.status, "; ".join(run.reasons(rulings))
    if status is Status.ALLOWED:
        return HookAnswer("none" if _is_for_the_host(event, call) else "allow", reason)
    if any(ruling.reason is Reason.DENIED_BY_RULE for ruling in rulings):
        return HookAnswer("deny", reason)
    if status is Status.REFUSED:
        reason += " (a change to the plan takes effect in a new session)"
        if outside == "deny":
            return HookAnswer("deny", reason)
    if event.unattended_mode:
        return HookAnswer("deny", f"{reason}; nobody can be asked in `{event.unattended_mode}` mode")
    return HookAnswer("ask", reason)


def _is_for_the_host(event: HookEvent, call: MonitoredCall) -> bool:
    """Whether the host has a prompt of its own here, about something that a plan does not speak of."""
    paid = (need for need in call.action.needs if not need.view.observed)
    only_reads = all(need.effect.family == "read" for need in paid) and not call.action.unknowns
    return event.has_own_prompt or (event.only_looks and not only_reads)
