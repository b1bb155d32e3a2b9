"""A forecast in words and as JSON, the same for the command line and the editor."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from planbound.analysis.forecast.answers import Answer, Replay, RunAnswers
from planbound.analysis.forecast.causes import Cause, Example
from planbound.analysis.forecast.overview import Overview, Remedy
from planbound.base.text import count, shown
from planbound.monitor.ruling import describe
from planbound.plans.plan import Plan

Json = dict[str, Any]
_MOST_EXAMPLES = 20


class Shift(NamedTuple):
    """What a change to a plan does to the recorded calls."""

    fewer_questions: int
    fewer_denials: int
    let_through: list[Answer]  # Each runs unasked now.
    now_asked: list[Answer]
    now_denied: list[Answer]

    def __bool__(self) -> bool:
        return bool(self.let_through or self.now_asked or self.now_denied)


def shift_between(before: Replay, after: Replay) -> Shift:
    changed = [now for _, now in after.differences_from(before)]
    groups = ([each for each in changed if each.word == word] for word in ("allow", "ask", "deny"))
    return Shift(before.asked - after.asked, before.denied - after.denied, *groups)


def questions_changed(shift: Shift) -> str:
    """Such as `309 fewer questions, 2 more denials`."""
    parts = [
        f"{abs(fewer):,} {'fewer' if fewer > 0 else 'more'} {noun}{'s' * (abs(fewer) != 1)}"
        for fewer, noun in ((shift.fewer_questions, "question"), (shift.fewer_denials, "denial"))
        if fewer
    ]
    return ", ".join(parts) or "as many questions"


def commonest(answers: Iterable[Answer], most: int) -> list[tuple[str, int]]:
    return Counter(each.call.summary or shown(each.call.tool) for each in answers).most_common(most)


def share(part: int, whole: int) -> str:
    """Never 0% of something, nor 100% of not quite all."""
    percent = 100 * part / whole if whole else 0
    if 0 < percent < 0.1:
        return "<0.1%"
    return f"{percent:.1f}%" if 0 < percent < 10 else f"{min(round(percent), 99 + (part == whole))}%"


def headline(replay: Replay) -> str:
    sizes = f"{count(len(replay.runs), 'run')}, {count(replay.calls, 'call')}"
    return (
        f"{sizes}: {replay.asked:,} would ask ({share(replay.asked, replay.calls)}), {replay.denied:,} would be denied"
    )


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def explanation_of(cause: Cause, plan: Plan) -> str:
    origin, line = cause.origin, "the plan"
    if origin:
        line = f"line {origin.line}" + f" of {shown(os.path.basename(origin.path))}" * (origin.path != plan.path)
    whom = f" to `{shown('/'.join(cause.agent))}`" if cause.agent else ""
    if cause.kind == "unproven":
        ruling = cause.instances[0].rulings[0]
        return shown(ruling.note, 200) if ruling.effect and ruling.note else "cannot be told from the call"
    return {
        "not-granted": f"not granted{whom}",
        "limit": f"past the limit of {line}",
        "asked-for": f"asked for by {line}",
        "may-meet": f"may meet {line}",
        "contract": f"against {line}",
        "denied": f"denied by {line}" if origin else "no line can allow this",
    }[cause.kind]


def answers_given(cause: Cause) -> str:
    """A recording does not always tell a person's no from that of a rule."""
    parts = [f"the person said yes {times(cause.said_yes)}"] * bool(cause.said_yes)
    return ", and ".join(parts + [f"it was refused {times(cause.refused)}"] * bool(cause.refused))


def overview_json(overview: Overview, spell: Callable[[str], str]) -> Json:
    """`spell` gives each path its form."""
    replay = overview.replay
    return {
        "runs": len(replay.runs),
        "calls": replay.calls,
        "asked": replay.asked,
        "denied": replay.denied,
        "unattended": unattended_questions(replay),
        "causes": [_cause_json(cause, overview, spell) for cause in overview.causes],
        "best_fixes": overview.best and _remedy_json(overview.best),
        "by_run": [run_json(run, spell) for run in replay.runs],
        "unreadable": [{"path": spell(path), "reason": reason} for path, reason in overview.unreadable],
    }


def unattended_questions(replay: Replay) -> int:
    return sum(each.word == "ask" and each.call.prompts_bypassed for run in replay.runs for each in run.objected)


def base_json(ref: str, before: Replay, after: Replay) -> Json:
    shift = shift_between(before, after)
    groups = {"let_through": shift.let_through, "now_asked": shift.now_asked, "now_denied": shift.now_denied}
    return {"ref": ref, "asked": before.asked, "denied": before.denied} | {
        name: {
            "calls": len(answers),
            "examples": [{"summary": text, "times": each} for text, each in commonest(answers, _MOST_EXAMPLES)],
        }
        for name, answers in groups.items()
    }


def run_json(run: RunAnswers, spell: Callable[[str], str]) -> Json:
    recorded = run.recorded
    return {
        "path": spell(recorded.run.path),
        "run": recorded.number,
        "format": recorded.run.format,
        "title": recorded.title,
        "modified": recorded.modified,
        "calls": len(run.answers),
        "asked": run.asked,
        "denied": run.denied,
        "gaps": len(recorded.run.problems),
    }


def _cause_json(cause: Cause, overview: Overview, spell: Callable[[str], str]) -> Json:
    remedy, origin = overview.remedies.get(cause.key), cause.origin
    return {
        "subject": cause.subject,
        "kind": cause.kind,
        "answer": "deny" if cause.is_denial else "ask",
        "explanation": explanation_of(cause, overview.replay.plan),
        "risk": cause.risk,
        "agent": list(map(shown, cause.agent)),
        "line": origin and {"path": spell(origin.path), "line": origin.line, "text": shown(cause.line_text)},
        "calls": len(cause.instances),
        "calls_by_run": sorted(Counter(each.run for each in cause.instances).items()),
        "said_yes": cause.said_yes,
        "refused": cause.refused,
        "examples": [_example_json(example, spell) for example in cause.examples()],
        "fix": remedy and _remedy_json(remedy),
    }


def _example_json(example: Example, spell: Callable[[str], str]) -> Json:
    instance = example.latest
    call = instance.answer.call
    return {
        "summary": example.summary,
        "times": example.times,
        "tool": shown(call.tool, 80),
        "call_id": shown(call.id),
        "reason": describe(instance.rulings[0]),
        "run": instance.run,
        "path": spell(call.path),
        "line": call.line,
    }


def _remedy_json(remedy: Remedy) -> Json:
    lines = [
        {"text": line.text, "agent": list(map(shown, line.agent)), "replaces": line.replaces and shown(line.replaces)}
        for line in remedy.lines
    ]
    left = [[run.asked, run.denied] for run in remedy.after.runs]
    return {"lines": lines, "saves": remedy.saves, "asked": remedy.after.asked, "left_by_run": left}
