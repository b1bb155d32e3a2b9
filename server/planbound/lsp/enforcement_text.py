"""Whether a plan is in force, in words: its first lenses, and their page."""

import os
from collections.abc import Iterator, Sequence

from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.analysis.editor.markdown import code, paragraphs, prose, table
from planbound.analysis.editor.questions import ANSWERS
from planbound.analysis.hazards import runs_arbitrary_code
from planbound.analysis.programs import read_prefix
from planbound.base.text import count, listing, shown
from planbound.guard.installing.status import AgentStatus, PlanStatus
from planbound.guard.watched_run import WatchedRun
from planbound.hosts.hook_settings import Problem
from planbound.hosts.registry import HOSTS
from planbound.lsp.additions import APPLY, DOCTOR, INSTALL, SHOW_RUN
from planbound.lsp.live_plan import LiveState
from planbound.plans.plan import Plan

SHOW_FIXES = "planbound.showFixes"  # The extension's own.
_MOST_ROWS = 20
_STATES = {
    "enforced": "Each tool call is checked before it runs. What the plan grants runs, what it denies or its ceiling "
    "lacks does not, and the rest does not run without your yes.",
    "observing": "Each tool call is logged with the answer that it would get. **Nothing is stopped.**",
    "off": "**This plan stops nothing here.**",
    "broken": "**Every call is blocked**, since the hook cannot run.",
}


def lenses(state: LiveState, is_extension: bool) -> Iterator[tuple[str, str]]:
    """Each title, with its command."""
    status = state.status
    is_untried = status.state == "off" and not any(agent.plan for agent in status.agents)
    if is_untried:
        yield "Not enforced: turn on", INSTALL
    elif state.saved_is_broken and status.state != "broken":
        yield (
            f"Saved with errors: new sessions are {'blocked' if status.state == 'enforced' else 'not observed'}",
            DOCTOR,
        )
    else:
        yield headline(status), DOCTOR
    if status.state == "observing":
        yield "Enforce", INSTALL
    if state.runs:
        many = f" ({len(state.running)} runs)" * (len(state.running) > 1)
        yield f"{'Running' if state.running else 'Last run'}{many}: {tally(state.running or state.runs[:1])}", SHOW_RUN
    if state.errors:
        yield "A run's log cannot be read", DOCTOR
    if state.unsaved_waits and is_extension:
        yield "Save and apply to the running agent", APPLY
    elif state.saved_waits:
        yield "Apply to the running agent", APPLY
    if is_extension and state.has_fixes:
        yield "Stop the asking...", SHOW_FIXES


def headline(status: PlanStatus) -> str:
    if status.state == "broken":
        return f"Every call is blocked in {listing(status.titles('broken'), 'and')}: see why"
    if status.state == "off":
        if other := other_plan(status):
            return f"Not installed: this project has {shown(os.path.basename(other))}"
        return "Not enforced: see what is left to do" if any(each.plan for each in status.agents) else "Not enforced"
    verb = "Enforced on tool calls" if status.state == "enforced" else "Observing"
    rest = [agent.title for agent in status.agents if agent.state != status.state]
    return f"{verb} in {listing(status.titles(status.state), 'and')}" + (f", not in {listing(rest)}" if rest else "")


def other_plan(status: PlanStatus) -> str | None:
    return next((agent.plan for agent in status.agents if agent.plan not in (None, status.plan)), None)


def tally(runs: Sequence[WatchedRun]) -> str:
    asked, denied = sum(run.asked for run in runs), sum(run.denied for run in runs)
    would = "would be " * all(run.is_observed for run in runs)
    parts = [count(sum(run.calls for run in runs), "call"), f"{asked:,} {would}asked"]
    return ", ".join(parts + [f"{denied:,} {would}denied"] * bool(denied))


def what_is_left(problem: Problem) -> str:
    return in_the_editors_words(f"{problem.message}: {problem.remedy}")


def in_the_editors_words(text: str) -> str:
    """Whoever has only the extension has no `planbound` command."""
    return text.replace("run `planbound install`", "turn the plan on")


def page(status: PlanStatus, saved: Plan | None, state: LiveState | None) -> str:
    """`status` is the doctor's."""
    nobody = f"There is no sign of {prose(listing([host.title for host in HOSTS]))} here. Start your agent once."
    return paragraphs(
        f"# {prose(os.path.basename(status.plan))}",
        f"**{prose(headline(status).partition(': see ')[0])}.** The project is {code(status.project)}.",
        *([_agent_section(agent, status.project) for agent in status.agents] or [nobody]),
        _programs_section(saved),
        _runs_section(state) if state else None,
        "## Changing this",
        "The commands **Turn the Plan On**, **Observe Only** and **Turn the Plan Off** change your agents' settings "
        "for this project. An agent that is running reads them when it is started again.",
        "A saved edit that only narrows the plan holds from a run's next call. One that allows more waits until you "
        "choose **Apply to the Running Agent**.",
    )


def _agent_section(agent: AgentStatus, project: str) -> str:
    settings = agent.settings.removeprefix(os.path.join(project, ""))
    uncovered = [*(f"A start {start}." for start in agent.uncovered_starts), *agent.limits]
    return paragraphs(
        f"## {prose(agent.title)}",
        _STATES[agent.state] + (f" The hook is in {code(settings)}." if agent.plan else ""),
        _bullets("Left to do:", [what_is_left(problem) for problem in agent.problems]),
        _bullets("Worth knowing:", [in_the_editors_words(note) for note in agent.notes]),
        _bullets("Not covered:", uncovered),
    )


def _runs_section(state: LiveState) -> str | None:
    runs = state.running or state.runs[:1]
    rows = [
        [code(call.record.tool or ""), ANSWERS[answer], prose(shown(call.record.reason, 400))]
        for run in runs
        for call, answer in reversed(run.questions)
    ]
    if not (runs or state.errors):
        return None
    return paragraphs(
        "## Running now" if state.running else "## The last run",
        f"{tally(runs)}." if runs else None,
        table(["tool", "answer", "what the hook said"], rows[:_MOST_ROWS]) if rows else None,
        _bullets("Cannot be read:", state.errors),
    )


def _programs_section(saved: Plan | None) -> str:
    permits = saved.permit.family().values() if saved else ()
    scopes = dict.fromkeys(grant.effect for permit in permits for grant in permit.grants if _runs_code(grant.effect))
    named = [code(scope) for scope in scopes]
    named = named if len(named) <= _MOST_ROWS else [*named[:_MOST_ROWS], f"{len(named) - _MOST_ROWS:,} more"]
    return paragraphs(
        "## What a granted program can still do",
        "The hook judges a call before it runs, and does not watch the program that the call starts. A test runner, a "
        "build tool or a script can do whatever its code says: read any of your files, use the network, or change this "
        "plan. An agent that may write that code can do the same. Only a sandbox stops that.",
        f"These grants run code, or a program that Planbound does not know: {listing(named, 'and')}."
        if named
        else None,
    )


def _runs_code(effect: Effect) -> bool:
    if isinstance(effect, AbilityScope):
        return "run" in effect.allowed
    if not isinstance(effect, CommandScope):
        return False
    prefix = read_prefix(effect.argv)
    return prefix is None or "run" in prefix.abilities or runs_arbitrary_code(effect) is not None


def _bullets(heading: str, lines: Sequence[str]) -> str | None:
    return f"{heading}\n\n" + "\n".join(f"- {prose(line)}" for line in lines) if lines else None
