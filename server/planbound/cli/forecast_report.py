"""A forecast on one screen of a terminal."""

from collections.abc import Sequence

from planbound.analysis.forecast.causes import Cause
from planbound.analysis.forecast.overview import Overview
from planbound.analysis.forecast.remedies import NewLine
from planbound.analysis.forecast.wording import (
    Shift,
    answers_given,
    commonest,
    explanation_of,
    headline,
    questions_changed,
    share,
    times,
    unattended_questions,
)
from planbound.analysis.snapshot import Approved
from planbound.base.text import count, printable, shorten, shown
from planbound.cli.output import paint

NO_RUNS = "This project has no recorded run on this machine. Let an agent work in it, or name some files."
_SUBJECT_WIDTH = 34


def print_overview(overview: Overview, *, everything: bool) -> None:
    replay, causes = overview.replay, overview.causes
    if not replay.runs:
        print("No run could be read." if overview.unreadable else NO_RUNS)
        return
    unread = f" ({count(len(overview.unreadable), 'more run')} could not be read)" * bool(overview.unreadable)
    print(paint(headline(replay), "bold") + unread)
    asked = [cause for cause in causes if not cause.is_denial]
    for title, group, most in (
        ("", [cause for cause in asked if not cause.risk], 8),
        ("Worth a question", [cause for cause in asked if cause.risk], 4),
        ("Denied", [cause for cause in causes if cause.is_denial], 3),
    ):
        _print_group(title, group, overview, len(group) if everything else most, everything=everything)
    if best := overview.best:
        left = best.after.asked
        these = "These lines together leave" if len(best.lines) > 1 else "This line leaves"
        print(paint(f"\n{these} {count(left, 'question')} ({share(left, replay.calls)}):", "bold"))
        print("\n".join(f"  {_spelled(line)}" for line in best.lines))
    if unattended := unattended_questions(replay):
        print(f"\n{unattended:,} of the questions came in runs without prompts, where the hook denies instead.")
    if partial := sum(bool(run.recorded.run.problems) for run in replay.runs):
        print(paint(f"\nSome calls are missing from the recordings of {count(partial, 'run')}.", "dim"))


def print_shift(approved: Approved, shift: Shift) -> None:
    lack = f" ({approved.lack})" if approved.lack else ""
    summary = questions_changed(shift) if shift else "no call is answered differently"
    print(paint(f"\nAgainst {shown(approved.label)}{lack}: {summary}", "bold"))
    groups = ("Now run unasked", shift.let_through), ("Now ask", shift.now_asked), ("Now denied", shift.now_denied)
    for title, answers in groups:
        if answers:
            print(f"  {title}: {count(len(answers), 'call')}")
            for text, number in commonest(answers, 5):
                print(f"  {number:>7,}  {shorten(text, 90)}")


def _print_group(title: str, causes: Sequence[Cause], overview: Overview, most: int, *, everything: bool) -> None:
    if not causes:
        return
    print(f"\n{paint(title, 'bold')}" if title else "")
    for cause in causes[:most]:
        subject = cause.subject.replace("`", "")
        gap = (
            " " * (_SUBJECT_WIDTH - len(subject))
            if len(subject) <= _SUBJECT_WIDTH
            else "\n" + " " * (9 + _SUBJECT_WIDTH)
        )
        print(f"{len(cause.instances):>7,}  {subject}{gap}  {_advice(cause, overview)}")
        for example in cause.examples()[: 5 if everything else 1]:
            repeats = f" ({times(example.times)})" * (example.times > 1)
            if everything or example.summary != subject:
                print(paint(f"{'':11}{shorten(example.summary, 80)}{repeats}", "dim"))
    if rest := causes[most:]:
        calls = {id(each.answer) for cause in rest for each in cause.instances}
        print(paint(f"{len(calls):>7,}  from {count(len(rest), 'more cause')}; see `--all`", "dim"))


def _advice(cause: Cause, overview: Overview) -> str:
    parts = [cause.risk or "", explanation_of(cause, overview.replay.plan).replace("`", "")]
    if remedy := overview.remedies.get(cause.key):
        lines = "; ".join(map(_spelled, remedy.lines))
        parts[1] = f"{paint(lines, 'yellow' if cause.risk else 'green')} (saves {remedy.saves:,})"
    return "; ".join(filter(None, (*parts, answers_given(cause))))


def _spelled(line: NewLine) -> str:
    block = f"  # under `delegate {shown('/'.join(line.agent))}`" if line.agent else ""
    return printable(line.text) + block
