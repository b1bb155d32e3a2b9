"""Why the hook would ask or deny: like objections gathered, and ranked by the calls that they stop."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from planbound.algebra.effect import Effect
from planbound.algebra.records import Reason
from planbound.analysis.forecast.answers import Answer, Replay
from planbound.analysis.forecast.subjects import everyday_work_of, risk_of, subject_of, task_of
from planbound.analysis.inference.uses import NO_PLAN
from planbound.base.text import listing, shown
from planbound.checks.judging import LoggedCall
from planbound.monitor.ruling import Ruling, Status, deciding_line, deciding_text, is_forbidden
from planbound.plans.plan import Origin
from planbound.runs.run import Outcome

_EXAMPLES = 5


class Instance(NamedTuple):
    run: int  # Its position in the replay.
    root: str | None
    answer: Answer
    rulings: list[Ruling]


class Example(NamedTuple):
    summary: str
    times: int
    latest: Instance


@dataclass(slots=True)
class Cause:
    # not-granted, limit, asked-for, may-meet, contract, unproven, or denied
    kind: str
    subject: str
    agent: tuple[str, ...]  # The delegate whose permit objects; empty for the top level.
    line_text: str  # Of the line that objects, if one does.
    risk: str | None
    origin: Origin | None
    instances: list[Instance] = field(default_factory=list)

    @property
    def key(self) -> str:
        return "\n".join(
            (
                self.instances[0].answer.word,
                self.kind,
                self.subject,
                "/".join(self.agent),
                self.line_text,
                self.risk or "",
            )
        )

    @property
    def is_denial(self) -> bool:
        return self.instances[0].answer.word == "deny"

    @property
    def said_yes(self) -> int:
        calls = (each.answer.call for each in self.instances)
        # The hook charges a question as if the answer were yes, before it knows.
        return sum(call.approved and not (isinstance(call, LoggedCall) and call.left_open) for call in calls)

    @property
    def refused(self) -> int:
        return sum(each.answer.call.outcome is Outcome.REFUSED for each in self.instances)

    def examples(self) -> list[Example]:
        """The commonest, and among equals the latest."""
        alike: dict[str, list[Instance]] = {}
        for instance in reversed(self.instances):
            call = instance.answer.call
            summary = call.summary.removeprefix(f"{instance.root}/") or shown(call.tool)
            alike.setdefault(summary, []).append(instance)
        ranked = sorted(alike.items(), key=lambda pair: -len(pair[1]))
        return [Example(summary, len(each), each[0]) for summary, each in ranked[:_EXAMPLES]]


def causes_of(replay: Replay) -> list[Cause]:
    """Most calls first. A call with several causes counts under each."""
    chains = {permit.id: chain for chain, permit in replay.plan.permit.family().items()}
    causes: dict[object, Cause] = {}
    subjects: dict[int, Counter[str]] = {}
    tasks: dict[int, set[str | None]] = {}
    for number, run in enumerate(replay.runs):
        for answer in run.objected:
            for ruling in _without_started_commands(answer.objections):
                kind = _kind_of(ruling)
                subject, risk, work, task = _about(ruling._replace(permit=NO_PLAN.permit, need=None, byte_cost=0))
                # A sub-agent inherits restrictions, so one line is one cause whoever meets it.
                agent = chains[ruling.permit.id] if kind in ("not-granted", "limit") else ()
                rest = agent, deciding_text(ruling), risk
                key = answer.word, kind, (kind == "not-granted" and work) or subject, rest
                if (cause := causes.get(key)) is None:
                    origin = deciding_line(replay.plan, ruling)
                    cause = causes[key] = Cause(kind, subject, *rest, origin)
                    subjects[id(cause)] = Counter()
                subjects[id(cause)][subject] += 1
                tasks.setdefault(id(cause), set()).add(task)
                if cause.instances and cause.instances[-1].answer is answer:
                    cause.instances[-1].rulings.append(ruling)
                else:
                    cause.instances.append(Instance(number, run.recorded.run.places.root, answer, [ruling]))
    for cause in causes.values():
        named = [subject for subject, _ in subjects[id(cause)].most_common()]
        task, *other_tasks = tasks[id(cause)]
        named = [task] if task and not other_tasks else named
        cause.subject = listing(named if len(named) < 4 else [*named[:2], f"{len(named) - 2} more"], "and")
    return sorted(causes.values(), key=lambda cause: (-len(cause.instances), cause.key))


@lru_cache(maxsize=20_000)  # Most objections outlast an edit.
def _about(ruling: Ruling) -> tuple[str, str | None, Effect | None, str | None]:
    return subject_of(ruling), risk_of(ruling), everyday_work_of(ruling), task_of(ruling)


def _without_started_commands(rulings: list[Ruling]) -> list[Ruling]:
    """What a launcher starts is part of the launcher's cause, unless a line objects to it."""
    refused = {ruling.effect for ruling in rulings if _kind_of(ruling) == "not-granted"} - {None}
    return [
        ruling
        for ruling in rulings
        if not (ruling.need and ruling.need.started_by in refused and _kind_of(ruling) == "not-granted")
        or risk_of(ruling)
    ]


def _kind_of(ruling: Ruling) -> str:
    if ruling.breach:
        return "contract"
    if is_forbidden(ruling):
        return "denied"
    if ruling.restriction is not None:
        return "asked-for" if ruling.status is Status.ASK else "may-meet"
    if ruling.effect is not None and ruling.reason is Reason.NO_MATCHING_GRANT:
        return "not-granted"
    return "limit" if ruling.status is Status.REFUSED and ruling.position is not None else "unproven"
