"""The lines that would remove a cause. They fit the ceiling and each parent, or are not offered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planbound.actions.programs.launches import launch_of
from planbound.algebra.budget import UNBOUNDED, Budget, Grant
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.index import GrantIndex
from planbound.algebra.network import NetworkScope
from planbound.algebra.paths import PathScope
from planbound.algebra.records import Reason
from planbound.algebra.tool_scopes import amounts_of
from planbound.analysis.diagnostic import Edit
from planbound.analysis.edits import allow_line, insert_into, rewrite_grant
from planbound.analysis.forecast.causes import Cause
from planbound.analysis.forecast.subjects import RISKS, everyday_work_of, is_temporary, task_words
from planbound.analysis.hazards import risks_of, runs_arbitrary_code, too_broad
from planbound.analysis.inference.commands import least_scope, script_kind
from planbound.analysis.inference.credentials import reads_credential
from planbound.analysis.inference.draft import Chain
from planbound.analysis.inference.headroom import round_bytes, round_calls, round_seconds
from planbound.analysis.inference.scopes import can_be_written, generalize
from planbound.analysis.inference.suggest import lifts_a_limit
from planbound.analysis.inference.tool_limits import totals_with_room
from planbound.analysis.snapshot import PlanSnapshot
from planbound.monitor.ruling import Ruling

_MOST_LINES = 3
_LONGEST_SCOPE = 160
_RISKY_TASKS = ("publish", "deploy", "release", "push", "upload", "destroy", "drop", "reset", "migrate")


class NewLine(NamedTuple):
    agent: Chain
    grant: Grant
    replaces: Grant | None = None

    @property
    def text(self) -> str:
        return allow_line(self.grant)


def lines_for(cause: Cause, snapshot: PlanSnapshot) -> list[NewLine]:
    """Empty where no grant would do, or none should be offered: a restriction is there because somebody wants it."""
    rulings = [ruling for instance in cause.instances for ruling in instance.rulings]
    if cause.kind == "limit":
        grant = rulings[0].permit.grants[rulings[0].position or 0]
        return _with_higher_limit(cause, grant) if can_be_written(grant.effect) else []
    if cause.kind != "not-granted":
        return []
    permits = snapshot.plan.plan.permit.family()
    around = [permits[cause.agent[:depth]].index for depth in reversed(range(len(cause.agent)))]
    ceiling = snapshot.plan.ceiling.top.permit.index if snapshot.plan.ceiling else None
    lines = []
    for scope in _scopes_for(rulings, permits[cause.agent].index, ceiling):
        budget = _budget_within(scope, [*around, *([ceiling] if ceiling else [])])
        lines.append(NewLine(cause.agent, Grant(scope, budget)))
        chains = (cause.agent[:depth] for depth in reversed(range(len(cause.agent))))
        lines += (NewLine(each, Grant(scope, budget)) for each in chains if not permits[each].index.containing(scope))
    return lines


def edited(snapshot: PlanSnapshot, lines: Sequence[NewLine]) -> tuple[list[Edit], PlanSnapshot] | None:
    """The edits and the plan after them; None if that would have an error."""
    edits, document = [], snapshot.document
    for agent in snapshot.plan.agents:
        own = [line for line in dict.fromkeys(lines) if line.agent == agent.chain]
        for line in own:
            if line.replaces is not None:
                number = agent.line_of.get(line.replaces.text)
                if number is None or document.lines[number].statement != line.replaces:
                    return None  # It stands in another file.
                edits.append(rewrite_grant(document, number, [line.grant]))
        if added := [line.text for line in own if line.replaces is None]:
            edits.append(insert_into(document, agent.block, added))
    after = snapshot.with_edits(edits)
    return None if after.has_errors or not edits else (edits, after)


def is_routine(line: NewLine) -> bool:
    """Whether all that the line allows is known to be everyday work. Only such lines are applied together."""
    scope = line.grant.effect
    if line.replaces is not None:
        return False  # Somebody chose that limit.
    if isinstance(scope, AbilityScope):
        return scope.allowed.isdisjoint(RISKS) and not _sounds_risky(scope)
    if isinstance(scope, NetworkScope):
        return set(scope.methods) <= {"GET", "HEAD"} and not scope.data_class
    if isinstance(scope, PathScope):
        is_hidden = any(name.startswith(".") for name in (*scope.segments, *(scope.name or ())[:1]))
        if is_temporary(scope) or is_hidden or scope.anchor != ".":
            return is_temporary(scope) and len(scope.segments) == 1  # A name in there belongs to one run.
        return scope.family == "read" or (scope.family == "write" and len(scope.segments) > (not scope.is_set))
    return False


def _sounds_risky(scope: AbilityScope) -> bool:
    """Nothing but its name tells what a project's task does, so `npm run deploy` is taken at its word."""
    return "run" in scope.allowed and any(part in word.lower() for word in scope.argv[1:] for part in _RISKY_TASKS)


def _scopes_for(rulings: Sequence[Ruling], own: GrantIndex, ceiling: GrantIndex | None) -> list[Effect]:
    least = {(each.effect, each.view): each for each in rulings}
    scope_of = {key: least_scope(key[0], key[1]) for key in least if key[0] is not None}
    uses = Counter(scope_of[each.effect, each.view] for each in rulings)
    known = Counter[Effect]({scope: times for scope, times in uses.items() if isinstance(scope, AbilityScope)})
    if known.total() > uses.total() // 2:  # A few odd lines must not make all of it a grant by words.
        uses = known
    scopes = generalize(uses)
    work = everyday_work_of(rulings[0]) if len(scopes) > 1 else None
    if whole := work or _every_task(scopes, rulings[0]):
        scopes = [whole]
    fitting = [piece for scope in scopes for piece in _inside(scope, uses, own, ceiling) if _may_be_offered(piece)]
    served = {scope: sum(times for effect, times in uses.items() if scope.contains(effect)) for scope in fitting}
    ranked = sorted(served, key=lambda scope: (-served[scope], scope.text))
    # What happened once among many may never happen again.
    least_served = max(len(rulings) // 10, 2 if max(len(ranked), len(rulings)) > _MOST_LINES else 1)
    return [scope for scope in ranked if served[scope] >= least_served][:_MOST_LINES]


def _every_task(scopes: Sequence[Effect], ruling: Ruling) -> Effect | None:
    """One line in the place of many that differ only in a task's name, as those for `npm run` do."""
    if len(scopes) <= _MOST_LINES or not isinstance(ruling.effect, CommandScope):
        return None
    words, tasks = task_words(ruling.effect, ruling), [each for each in scopes if isinstance(each, AbilityScope)]
    if len(tasks) < len(scopes) - len(scopes) // 2 or any(map(_sounds_risky, tasks)):
        return None
    if any(each.argv[: len(words)] != words for each in tasks) or launch_of(words).kind != "program":
        return None
    return AbilityScope({ability for each in tasks for ability in each.listed}, words)


def _inside(scope: Effect, uses: Iterable[Effect], own: GrantIndex, ceiling: GrantIndex | None) -> list[Effect]:
    """The scope, or as much of it as fits the ceiling and gets round no limit."""
    members = [effect for effect in uses if scope.contains(effect)]
    if lifts_a_limit(scope, own) or too_broad(scope):
        return [effect for effect in members if not lifts_a_limit(effect, own)]
    if ceiling is None or ceiling.containing(scope):
        return [scope]
    holders = (ceiling.grants[position].effect for position in ceiling.meeting(scope))
    return [piece for holder in holders for piece in generalize(members, within=holder)] or members


def _may_be_offered(scope: Effect) -> bool:
    if not can_be_written(scope) or len(scope.text) > _LONGEST_SCOPE:
        return False
    if script_kind(scope) or (not scope.is_set and reads_credential(scope)):
        return False
    return not (runs_arbitrary_code(scope) or too_broad(scope) or risks_of(scope))


def _budget_within(scope: Effect, around: Sequence[GrantIndex]) -> Budget:
    for index in around:
        if holders := index.containing(scope):
            return index.grants[index.payer(holders)].budget
    return UNBOUNDED


def _with_higher_limit(cause: Cause, grant: Grant) -> list[NewLine]:
    """Enough for the run that went furthest past it."""
    calls, size, expires, totals = grant.budget
    by_run: dict[int, list[Ruling]] = {}
    for instance in cause.instances:
        by_run.setdefault(instance.run, []).extend(instance.rulings)
    reasons = {ruling.reason for rulings in by_run.values() for ruling in rulings}
    if calls is not None and Reason.CALL_BUDGET_EXHAUSTED in reasons:
        calls = round_calls(calls + max(map(len, by_run.values())))
    if size is not None and Reason.BYTE_BUDGET_EXHAUSTED in reasons:
        size = round_bytes(size + max(sum(each.byte_cost for each in rulings) for rulings in by_run.values()))
    if expires is not None and Reason.PERMIT_EXPIRED in reasons:
        expires = round_seconds(1 + max(each.answer.call.time or 0 for each in cause.instances))
    if Reason.TOTAL_EXHAUSTED in reasons:
        amounts = ([amounts_of(each.effect, totals) for each in rulings] for rulings in by_run.values())
        enough = [totals_with_room(totals, totals, dict(totals), *each) for each in amounts]
        totals = tuple(map(max, totals, *enough))
    return [NewLine(cause.agent, Grant(grant.effect, Budget(calls, size, expires, totals)), grant)]
