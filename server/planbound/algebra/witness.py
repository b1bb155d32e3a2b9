"""Witnesses: a concrete call that one side lets through and the other does not."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from planbound.algebra.abilities import unexamined
from planbound.algebra.budget import Budget, Grant, spell_limit, within
from planbound.algebra.commands import AbilityScope, CommandScope, Words
from planbound.algebra.effect import Effect
from planbound.algebra.fitting import Fit
from planbound.algebra.index import GrantIndex
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.algebra.tool_witness import Around, times_payable, tool_calls
from planbound.algebra.view import PLAIN, View
from planbound.base.text import count

_FRESH_NAMES = ("a", "x1", "new-7q")
_MOST_RIVALS = 3
_MOST_TRIES = 32


class Witness(NamedTuple):
    """After the calls in `after`, call number `call` of `effect`, with this cost and at this time."""

    effect: Effect
    call: int = 1
    byte_cost: int = 0
    time: int = 0
    after: tuple[tuple[Effect, int], ...] = ()

    def __str__(self) -> str:
        text = f"`{self.effect}`"
        if self.call > 1 or self.after:
            text = f"call {self.call} of {text}"
        if self.byte_cost:
            text += f" with {count(self.byte_cost, 'byte')}"
        if self.time:
            text += f" at {spell_limit(2, self.time)}"
        earlier = " and ".join(f"{count(calls, 'call')} of `{effect}`" for effect, calls in self.after)
        return f"{text}, after {earlier}" if earlier else text


class Programs:
    """What a search for witnesses asks of the catalogue. This one knows no program, so it finds fewer."""

    def view_of(self, command: CommandScope) -> View:
        return View(command=unexamined(command.argv))

    def commands(self, words: Words) -> Iterable[CommandScope]:
        """Real commands of the program that these words start with."""
        return ()


NO_PROGRAMS = Programs()


class _Example(NamedTuple):
    effect: Effect
    view: View = PLAIN

    @property
    def is_unexamined(self) -> bool:
        return isinstance(self.effect, CommandScope) and self.view.command == unexamined(self.effect.argv)

    def payers(self, index: GrantIndex) -> list[int] | None:
        """None when only the catalogue could tell."""
        payers = index.paying(*self)
        if self.is_unexamined and isinstance(command := self.effect, CommandScope):
            has_options = any(word.startswith("-") for word in command.argv)
            for position in set(index.nearby(CommandScope(command.argv[:1], prefix=True))) - set(payers):
                scope = index.grants[position].effect
                if isinstance(scope, AbilityScope) or (scope.is_set and has_options):
                    return None
        return payers

    def is_unrestricted(self, restrictions: Restrictions) -> bool:
        judgement = restrictions.judge_afresh(*self)
        return not (judgement.denied_by or judgement.asked_by or judgement.met_by)


def find_witness(
    fitted: Fit, index: int, restrictions: Restrictions, programs: Programs = NO_PROGRAMS
) -> Witness | None:
    """A call that a misfit lets through, under its side's restrictions, and that no outer grant could pay for."""
    grant = fitted.inner[index]
    if grant.budget.expires == 0:
        return None
    covered = []
    for example in _unrestricted(grant.effect, restrictions, programs, _around(grant.effect, fitted.outer, own=grant)):
        if times_payable(grant.budget, example.effect) == 0:
            continue
        payers = example.payers(fitted.outer)
        if payers == []:
            return Witness(example.effect)
        if payers:
            covered.append((example.effect, [fitted.outer.grants[position].budget for position in payers]))
    for effect, budgets in covered:
        if witness := _beyond(effect, grant.budget, budgets):
            return witness
    return _after_rivals(fitted, grant, restrictions, programs)


def is_unrestricted(example: Effect, restrictions: Restrictions, programs: Programs = NO_PROGRAMS) -> bool:
    return _examined(example, programs).is_unrestricted(restrictions)


def witness_for_ask(
    scope: Effect, restrictions: Restrictions, outer: Permit, programs: Programs = NO_PROGRAMS
) -> Witness | None:
    """A call that a permitting `ask` lets a person approve, and that the outer side refuses outright."""
    around = _around(scope, outer.index, lines=(*restrictions.about("tool"), *outer.restrictions.about("tool")))
    for example in _examples_of(scope, programs, around):
        if restrictions.judge_afresh(*example).denied_by is None:
            is_denied = outer.restrictions.judge_afresh(*example).denied_by
            if is_denied or example.payers(outer.index) == example.payers(outer.restrictions.permitted) == []:
                return Witness(example.effect)
    return None


def witness_for_lost_line(line: Restriction, permit: Permit, programs: Programs = NO_PROGRAMS) -> Witness | None:
    """A call inside `line` that `permit` lets through."""
    if line.verb == "classify":
        return None
    samples = line.pattern.samples()
    for kept in permit.restrictions.with_exceptions:
        if kept.pattern.family == line.pattern.family:
            samples += [sample for exception in kept.exceptions for sample in exception.samples()]
    for scope in islice(_granted_parts(permit, samples, line.pattern.family), _MOST_TRIES):
        for example in _unrestricted(scope, permit.restrictions, programs, _around(scope, permit.index, lines=(line,))):
            if line.holds((example.effect, *example.view.readings(example.effect))) and _can_pay(permit, example):
                return Witness(example.effect)
    return None


def examples_of(scope: Effect) -> Iterator[Effect]:
    for fresh in _FRESH_NAMES:
        # Normalisation can join the fresh name to an accent after it.
        yield from filter(scope.contains, scope.examples(fresh))


def _around(
    scope: Effect, index: GrantIndex, *, lines: tuple[Restriction, ...] = (), own: Grant | None = None
) -> Around:
    grants = [index.grants[position] for position in index.nearby(scope)] if scope.family == "tool" else []
    return Around(grants, lines, own.budget.totals if own else ())


def _can_pay(permit: Permit, example: _Example) -> bool:
    budgets = [permit.kept.get(at, permit.grants[at].budget) for at in permit.index.containing(example.effect)]
    return not budgets or any(each.expires != 0 and times_payable(each, example.effect) != 0 for each in budgets)


def _examples_of(scope: Effect, programs: Programs, around: Around) -> Iterator[_Example]:
    if scope.family == "tool":
        return map(_Example, tool_calls(scope, examples_of(scope), around))
    real = programs.commands(scope.argv) if isinstance(scope, CommandScope | AbilityScope) and scope.is_set else ()
    examples = (_examined(effect, programs) for effect in chain(examples_of(scope), real))
    return (example for example in examples if example.view.is_in(scope, example.effect))


def _examined(effect: Effect, programs: Programs) -> _Example:
    return _Example(effect, programs.view_of(effect) if isinstance(effect, CommandScope) else PLAIN)


def _granted_parts(permit: Permit, samples: list[Effect], family: str) -> Iterator[Effect]:
    def is_usable(position: int) -> bool:
        calls, _, expires, _ = permit.kept.get(position, permit.grants[position].budget)
        return calls != 0 and expires != 0

    for sample in samples:
        for position in filter(is_usable, permit.index.meeting(sample)):
            yield from permit.grants[position].effect.intersect(sample)
    # A sample has to pick a host where the line says `*`.
    yield from (permit.grants[position].effect for position in filter(is_usable, permit.index.of_family(family)))


def _unrestricted(scope: Effect, restrictions: Restrictions, programs: Programs, around: Around) -> Iterator[_Example]:
    around = around._replace(lines=(*around.lines, *restrictions.about("tool")))
    return (example for example in _examples_of(scope, programs, around) if example.is_unrestricted(restrictions))


def _beyond(example: Effect, budget: Budget, outer: list[Budget]) -> Witness | None:
    columns = zip(*((times_payable(each, example), each.bytes, each.expires) for each in outer), strict=True)
    calls, sizes, expiries = ([limit for limit in column if limit is not None] for column in columns)
    if len(calls) == len(outer) and not within(times_payable(budget, example), sum(calls)):
        return Witness(example, call=sum(calls) + 1)
    if len(sizes) == len(outer) and not within(budget.bytes, max(sizes)):
        return Witness(example, byte_cost=max(sizes) + 1)
    if len(expiries) == len(outer) and not within(budget.expires, max(expiries)):
        return Witness(example, time=max(expiries))
    return None


def _after_rivals(fitted: Fit, grant: Grant, restrictions: Restrictions, programs: Programs) -> Witness | None:
    """Where several grants draw on one budget of calls, spend the others first."""
    able = fitted.outer.containing(grant.effect)
    left = fitted.remaining(able[0]).calls if len(able) == 1 else None
    if left is None or within(grant.budget.calls, left):
        return None
    rivals = [fitted.inner[index] for index in fitted.paid_by(able[0])]
    if len(rivals) > _MOST_RIVALS or any(each.budget.totals for each in (*rivals, grant)):
        return None
    spent = []
    for each in (*rivals, grant):
        alone = (
            example.effect
            for example in _unrestricted(each.effect, restrictions, programs, _around(each.effect, fitted.outer))
            if example.payers(fitted.outer) == able
            and len(fitted.inner_index.paying(example.effect, example.view)) == 1
        )
        example = next(alone, None)
        if example is None or each.budget.expires == 0:
            return None
        spent.append((example, each.budget.calls or 0))
    return Witness(spent[-1][0], call=left + 1, after=tuple(spent[:-1]))
