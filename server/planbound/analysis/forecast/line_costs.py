"""What each line of a plan pays for and costs in the recent runs. No fix or finding rests on this."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches

from planbound.algebra.budget import Grant
from planbound.algebra.restrictions import Restriction
from planbound.analysis.editor.markdown import code, paragraphs
from planbound.analysis.edits import remove_line, rewrite
from planbound.analysis.forecast.answers import Answer, Replay
from planbound.analysis.forecast.replay import Replayer
from planbound.analysis.forecast.subjects import risk_of
from planbound.analysis.forecast.wording import commonest, questions_changed, shift_between, times
from planbound.analysis.grant_facts import lent_from
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import count, listing, shorten
from planbound.syntax.document import Document
from planbound.syntax.statements import Use

LineKey = tuple[tuple[str, ...], str]  # A line's delegate and its words, which outlast an edit elsewhere.


@dataclass
class LineCost:
    paid: int = 0  # Calls.
    runs: int = 0
    most_paid: int = 0  # In one run.
    asked: int = 0
    denied: int = 0


def key_of_line(snapshot: PlanSnapshot, number: int) -> LineKey | None:
    agent, line = snapshot.plan.agent_at(number), snapshot.document.lines[number]
    return (agent.chain, line.code) if agent and line.statement is not None else None


def line_costs(snapshot: PlanSnapshot, replay: Replay) -> dict[LineKey, LineCost]:
    """`replay` is of this version. A `use` line stands for all that it brings in."""
    origins, by_line = replay.plan.origins, defaultdict[int, LineCost](LineCost)
    top = origins[replay.plan.id]
    for run in replay.runs:
        paid = Counter[int]()
        for (word, lines), calls in run.lines_met.items():
            found = (origins[permit].get(text) or top.get(text) for permit, text in lines)
            for number in {origin.line - 1 for origin in found if origin and origin.path == snapshot.path}:
                paid[number] += calls * (word == "allow")
                by_line[number].asked += calls * (word == "ask")
                by_line[number].denied += calls * (word == "deny")
        for number, calls in (+paid).items():
            cost = by_line[number]
            cost.paid, cost.runs, cost.most_paid = cost.paid + calls, cost.runs + 1, max(cost.most_paid, calls)
    # A grant that only funds delegates is not unused: their lines tell how it is used.
    lent = {agent.line_of[text] for agent in snapshot.plan.agents for text in lent_from(agent)}
    costs: dict[LineKey, LineCost] = {}
    for number in range(len(snapshot.document.lines)):
        if (number in by_line or number not in lent) and (key := key_of_line(snapshot, number)):
            costs.setdefault(key, by_line[number])
    return costs


def hint_for(snapshot: PlanSnapshot, number: int, cost: LineCost, runs: int) -> str:
    """A plan's `trace` lines say how its grants are used, if it has any."""
    statement, parts = snapshot.document.lines[number].statement, []
    if isinstance(statement, Grant) and not snapshot.plan.scenarios:
        if not cost.paid:
            parts.append(f"unused in {count(runs, 'recent run')}")
        elif statement.budget.calls is not None:
            parts.append(f"up to {count(cost.most_paid, 'call')} a run")
        else:
            parts.append(f"{count(cost.paid, 'call')} in {count(cost.runs, 'run')}")
    elif cost.paid and not snapshot.plan.scenarios:
        parts.append(f"{count(cost.paid, 'call')} in {count(cost.runs, 'run')}")
    parts += [count(cost.asked, "question")] * bool(cost.asked) + [f"{cost.denied:,} denied"] * bool(cost.denied)
    if not parts and isinstance(statement, Restriction) and statement.verb != "classify":
        return "no questions" if statement.verb == "ask" else "none denied"
    return ", ".join(parts)


def line_markdown(
    snapshot: PlanSnapshot, number: int, earlier: Document | None, replayer: Replayer, replay: Replay
) -> str | None:
    """What the change to this line since the `earlier` version does to the runs; else what the line itself does."""
    document = snapshot.document
    if not isinstance(document.lines[number].statement, Grant | Restriction | Use):
        return None
    is_changed, was = _earlier_form(document, number, earlier)
    edit = remove_line(document, number) if was is None else rewrite(document, number, [was])
    other = snapshot.with_edits([edit])
    if other.has_errors:
        return None
    without, runs = replayer.replay(other.plan.plan, replay), count(len(replay.runs), "recent run")
    shift = shift_between(without, replay) if is_changed else shift_between(replay, without)
    if not shift:
        subject = "This change makes" if is_changed else "Removing this line would make"
        return f"{subject} no difference to the answers in {runs}."
    if not is_changed:
        return f"Without this line: **{questions_changed(shift)}** in {runs}."
    groups = ("Now runs unasked", shift.let_through), ("Now asks", shift.now_asked), ("Now denied", shift.now_denied)
    examples = (f"{lead}, for example: {_examples(answers)}." for lead, answers in groups if answers)
    return paragraphs(f"This change: **{questions_changed(shift)}** in {runs}.", *examples)


def _examples(answers: list[Answer]) -> str:
    """What could do harm comes first, however rare."""
    risky = [each for each in answers if any(map(risk_of, each.decision.rulings))]
    found = list(dict([*commonest(risky, 2), *commonest(answers, 2)]).items())[:2]
    return listing([f"{code(shorten(text, 80))} ({times(number)})" for text, number in found], "and")


def _earlier_form(document: Document, number: int, earlier: Document | None) -> tuple[bool, str | None]:
    """Whether the line has changed, and the one that it replaces, if any."""
    if earlier is None:
        return False, None
    old, new = ([line.code for line in each.lines] for each in (earlier, document))
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if first <= number < last:
            if tag == "equal" or old.count(new[number]) >= new.count(new[number]):
                return False, None
            gone = [words for words in old[start:end] if words and words not in new]
            return True, next(iter(get_close_matches(new[number], gone, 1)), None)
    return False, None
