"""One event of an agent: a call that it is about to make, or news of an earlier one."""

import os
import sys
import time
from functools import partial

from planbound.actions.action import Action
from planbound.actions.identity import identity_of
from planbound.actions.places import Places
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.nesting import is_shallow
from planbound.base.text import shown
from planbound.guard.hooked_run import HookedRun, opened
from planbound.guard.log_names import log_path_of
from planbound.guard.outcomes import end_of, learn_outcomes, wait_for_outcomes
from planbound.guard.reasons import reasons_for
from planbound.guard.run_log import default_folder
from planbound.hosts.hook_events import fields_in
from planbound.hosts.host import HookAnswer, HookEvent, HookNews, HookProtocol
from planbound.hosts.registry import DEFAULT_HOST, hook_protocol_of, sender_of
from planbound.monitor.answers import answer_to, protected_by_hook, refuse_own_command
from planbound.monitor.call import MonitoredCall
from planbound.monitor.monitor import Decision
from planbound.monitor.own_commands import LAUNCHER_NAME
from planbound.monitor.protection import Protected
from planbound.monitor.ruling import Ruling, Status, is_forbidden
from planbound.plans.disk import work_tree_of
from planbound.plans.plan import Plan

NO_ANSWER = HookAnswer("silent", "")
_ABOUT_THE_SAVED_PLAN = {
    "in-force": "after a change to the plan, a person applies it in the editor or with `planbound apply`",
    "waiting": "the saved plan is wider, and waits for a person to apply it in the editor or with `planbound apply`",
    "broken": "the saved plan cannot be used, so the earlier version holds",
}


def answer_event(
    data: bytes,
    plan_path: str,
    outside: str = "ask",
    log_folder: str | None = None,
    host: str = DEFAULT_HOST,
    *,
    observes: bool = False,
) -> HookAnswer:
    """A call is in the log before this returns. Raises `InputError` or `OSError`; the caller must then block."""
    fields = fields_in(data)
    sender = sender_of(fields) or host
    protocol = hook_protocol_of(sender)
    event = None if sender != host and protocol.has_own_hook() else protocol.read_event(fields)
    if event is None:
        return NO_ANSWER
    if isinstance(event, HookEvent) and not is_shallow(event.arguments):
        raise InputError(f"the call's arguments are nested deeper than the limit of {limits.JSON_DEPTH} levels")
    # The hook's own working folder follows the agent's `cd`, which must not choose the plan or the log.
    plan_path = _anchored(plan_path, protocol)
    log_folder = default_folder() if log_folder is None else _anchored(log_folder, protocol)
    if isinstance(event, HookEvent) and sender != host:
        event = event._replace(has_own_prompt=True)  # Nobody chose to let this hook skip that agent's prompts.
    if event.parent_session:
        from planbound.guard.sessions import top_session

        is_call = isinstance(event, HookEvent)
        top = top_session(log_folder, plan_path, event.session, event.parent_session, remembers=is_call)
        if isinstance(event, HookEvent) and event.recording:  # The run has one, in a folder named after it.
            event = event._replace(recording=event.recording.replace(event.parent_session, top))
        event = event._replace(session=top)
    path = log_path_of(log_folder, plan_path, event.session)
    if isinstance(event, HookNews) and not os.path.exists(path):
        return NO_ANSWER
    os.makedirs(log_folder, 0o700, exist_ok=True)
    with opened(path) as run:
        if isinstance(event, HookNews):
            _take_news(run, event, protocol)
            return NO_ANSWER
        if run.has_begun:
            learn_outcomes(run, protocol)
            run.follow_saved_plan()
        else:
            run.begin(plan_path, {"id": shown(event.session), "host": sender})
        return _answer_call(run, event, protocol, outside, observes)


def _anchored(path: str, protocol: HookProtocol) -> str:
    return os.path.abspath(os.path.join(protocol.starting_folder(), os.path.expanduser(path)))


def _take_news(run: HookedRun, news: HookNews, protocol: HookProtocol) -> None:
    if not run.has_begun:
        return
    if news.outcome and news.call_id:
        calls = [call for call in run.state.open_calls if call.id == shown(news.call_id)][-1:]
    else:
        learn_outcomes(run, protocol)  # First, or an identical call that was refused would be taken for this one.
        operation = identity_of(news.tool, news.arguments, run.salt(news.session))
        calls = [call for call in run.state.open_calls if call.operation == operation]
        calls.sort(key=lambda call: call.decision == "deny")
    if news.outcome and calls:
        run.record_outcome(calls[0], news.outcome)
    learn_outcomes(run, protocol)
    if news.ends_session:
        run.record_end()


def _answer_call(run: HookedRun, event: HookEvent, protocol: HookProtocol, outside: str, observes: bool) -> HookAnswer:
    tools, tool, arguments = protocol.TOOLS, event.tool, event.arguments
    salt = run.salt(event.session)
    operation, call_id = identity_of(tool, arguments, salt), shown(event.call_id or "")
    for earlier in run.state.open_calls if call_id else ():
        if (earlier.id, earlier.operation) == (call_id, operation):  # The hook is registered twice.
            record = run.past(earlier).record
            if record.decision != "deny" or earlier.sequence > run.state.calls_before_version:
                return HookAnswer(record.decision, record.reason)
    live = run.live(partial(_protected, run, event, protocol))
    call = MonitoredCall(
        Action(),
        tool,
        (event.agent,) if event.agent else (),
        max(0, int(time.time() - run.state.run["started"])),
        operation,
        call_id,
        None if tools.is_fixed(tool) else arguments,
        event.folder,
        tools.started_by(tool, arguments),
        fields=arguments,
        salt=salt,
    )

    def action_on(places: Places) -> Action:
        action = tools.action_of(tool, arguments, places, event.folder)
        return action._replace(doubts=(*action.doubts, *event.doubts)) if event.doubts else action

    decision = live.decide(call, action_on, learns_ending=False)
    if event.part_of and (whole := _answer_for_the_whole(run, shown(event.part_of), decision.call.action)):
        return whole
    if wait_for_outcomes(run, protocol, decision.rulings):
        return _answer_call(run, event, protocol, outside, observes)
    refuse_own_command(decision, live.monitor)
    answer = _answer(run, event, decision, outside, live.monitor.time)
    doubts = [shown(each.note, 300) for each in decision.rulings if _is_doubt(each)]
    details: dict[str, object] = {"doubts": doubts, "observed": observes}
    is_marked = event.is_id_made_up and answer.decision == "ask" and not observes
    may_be_told = is_marked if event.is_id_made_up else observes or _outcome_matters(run, decision, answer)
    if event.recording and call_id and may_be_told:
        details["recording"] = [event.recording, end_of(event.recording)]
    run.record_call(live, decision, *answer, details)
    return answer._replace(reason=f"{answer.reason} [{call_id}]") if is_marked else answer


def _answer_for_the_whole(run: HookedRun, call_id: str, part: Action) -> HookAnswer | None:
    """The answer to an earlier call that was let through, if it has paid for all that this part of it does."""
    whole = next((call for call in run.state.open_calls if call.id == call_id and call.decision != "deny"), None)
    if whole is None or part.doubts or part.unknowns:
        return None
    record, receipts = run.past(whole)
    is_paid = {need.effect for need in part.needs} <= {receipt.effect for receipt in receipts}
    return HookAnswer(record.decision, record.reason) if is_paid else None


def _is_doubt(ruling: Ruling) -> bool:
    return bool(ruling.status) and ruling.effect is None and ruling.breach is None and not is_forbidden(ruling)


def _outcome_matters(run: HookedRun, decision: Decision, answer: HookAnswer) -> bool:
    if answer.decision != "allow":
        return answer.decision != "deny"
    permit = run.plan.permit.acting(decision.call.agent)
    is_counted = any(permit.grants[position].counted for position, *_ in decision.draws)
    return (
        is_counted or bool(decision.ceiling_draws) or decision.classes != run.state.classes or not run.contract.is_empty
    )


def _protected(run: HookedRun, event: HookEvent, protocol: HookProtocol) -> list[Protected]:
    start = protocol.starting_folder() or os.getcwd()
    recordings = set(filter(_is_path, (event.recording or "", *(call.recording for call in run.state.open_calls))))
    home, log_folder = run.state.run["home"], os.path.dirname(run.log.path)
    return [*protected_by_hook(run.plan, start, home, log_folder, recordings), *_installed_files()]


def _is_path(text: str) -> bool:
    try:
        return bool(text) and b"\0" not in os.fsencode(text)
    except UnicodeError:
        return False


def _installed_files() -> list[Protected]:
    """The launcher's folder holds the hook's code. In a linked work tree, `.git` is how the hook is found."""
    folder, name = os.path.split(os.path.abspath(sys.argv[0]))
    if name != LAUNCHER_NAME:
        return []
    marker = os.path.join(work_tree_of(os.getcwd()) or "", ".git")
    found = [Protected(marker, "the file that ties this work tree to its project")] if os.path.isfile(marker) else []
    return [*found, Protected(folder, "Planbound's own code", is_folder=True)]


def _answer(run: HookedRun, event: HookEvent, decision: Decision, outside: str, now: int) -> HookAnswer:
    word, state = answer_to(decision, outside), run.state.saved_plan
    saved = _saved_plan(run.plan) if word != "allow" and state == "waiting" else None
    reason = "; ".join(reasons_for(run.plan, decision.rulings, now, saved))
    if word == "allow":
        return HookAnswer("none" if _is_for_the_host(event, decision.call.action) else word, reason)
    is_outside = decision.status is Status.REFUSED and not any(map(is_forbidden, decision.rulings))
    if is_outside or state != "in-force":
        reason += f" ({_ABOUT_THE_SAVED_PLAN[state]})"
    if word == "ask" and event.why_nobody_is_asked:
        is_a_line = any(each.status is Status.ASK and each.restriction for each in decision.rulings)
        advice = ", so it needs an `allow` line in place of that `ask` line" * is_a_line
        return HookAnswer("deny", f"{reason}; {event.why_nobody_is_asked}{advice}")
    return HookAnswer(word, reason)


def _saved_plan(in_force: Plan) -> Plan | None:
    from planbound.guard.versions import read_saved

    saved = read_saved(in_force.path).plan
    return saved if isinstance(saved, Plan) else None


def _is_for_the_host(event: HookEvent, action: Action) -> bool:
    """Whether the host has a prompt of its own here, about something that a plan does not speak of."""
    only_reads = not action.unknowns and all(
        each.effect.family == "read" or each.view.observed for each in action.needs
    )
    return event.has_own_prompt or (event.only_looks and not only_reads)
