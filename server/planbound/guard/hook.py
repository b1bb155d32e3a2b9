"""One call that an agent is about to make, decided and logged."""

import os
import re
import time
from binascii import crc32

from planbound.actions.identity import identity_of
from planbound.actions.places import places_for
from planbound.algebra.log import Header, Record
from planbound.algebra.records import Reason
from planbound.base.text import shown
from planbound.guard.live import LiveCall, LiveRun
from planbound.guard.pinning import pin, pinned_plan
from planbound.guard.protection import objections, protected_files
from planbound.guard.run_log import RunLog, default_folder, locked
from planbound.hosts.host import HookAnswer, HookEvent
from planbound.hosts.registry import HOOK_TOOLS, hook_protocol
from planbound.monitor.disk_survey import settle, with_sizes
from planbound.monitor.ruling import Ruling, Status, worst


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
        run = LiveRun(pinned_plan(header), places_for(header.run["root"], header.run["home"]), log.last)
        call, rulings = _judge(run, event, log, max(0, int(time.time() - header.run["started"])))
        answer = _answer(run, event, call, rulings, outside)
        records: list[Record] = [] if log.header else [header]
        log.append([*records, *run.conclude(call, rulings, *answer)])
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


def _judge(run: LiveRun, event: HookEvent, log: RunLog, now: int) -> tuple[LiveCall, list[Ruling]]:
    agent = (event.agent,) if event.agent else ()
    permit, places = run.plan.permit.acting(agent), run.look(agent)
    action = run.action_of(HOOK_TOOLS, event.tool, event.arguments, places, event.folder)
    action = with_sizes(settle(action, places, permit.restrictions, str(event.arguments.get("command", ""))), places)
    is_once = event.tool in run.plan.contract.once
    operation = identity_of(event.tool, event.arguments, event.session) if is_once else None
    call = LiveCall(event.tool, agent, action, event.call_id, operation)
    rulings = run.judge(call, now)
    rulings += objections(action, places, permit, protected_files(run.plan, os.path.dirname(log.path), places.home))
    if operation and log.has_operation(operation):
        predicate = "may succeed only once with these arguments, and an earlier call may have"
        rulings.append(run.objection(Status.ASK, call, predicate, f"once {event.tool}"))
    return call, rulings


def _answer(run: LiveRun, event: HookEvent, call: LiveCall, rulings: list[Ruling], outside: str) -> HookAnswer:
    status, reason = worst(rulings), "; ".join(run.reasons(rulings))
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


def _is_for_the_host(event: HookEvent, call: LiveCall) -> bool:
    """Whether the host has a prompt of its own here, about something that a plan does not speak of."""
    only_reads = all(need.effect.family == "read" for need in call.action.needs) and not call.action.unknowns
    return event.has_own_prompt or (event.only_looks and not only_reads)
