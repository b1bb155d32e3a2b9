"""`Guard`: a plan around a host's tool executor."""

import inspect
import os
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from planbound.actions.action import Action, Need
from planbound.actions.identity import identity_of
from planbound.actions.places import places_for
from planbound.algebra import globs, names
from planbound.algebra.budget import require_whole
from planbound.algebra.effect import Effect
from planbound.algebra.expressions import parse_effect
from planbound.algebra.log import record_to_line
from planbound.algebra.paths import PathScope
from planbound.analysis.loading import load_plan
from planbound.base.errors import PlanboundError
from planbound.guard.live import LiveCall, LiveRun
from planbound.guard.pinning import pin
from planbound.hosts import model_apis
from planbound.monitor.disk_survey import with_sizes
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Ruling, Status, worst
from planbound.plans.contract import Contract
from planbound.plans.disk import write_atomically
from planbound.plans.plan import Plan

Result = TypeVar("Result")
Executor = TypeVar("Executor", bound=Callable[[str, Any], Any])
Effects = Iterable[Effect | str] | Mapping[Effect, int] | Mapping[str, int]

_SIZED_FAMILIES = ("read", "write", "net")


class Refused(PlanboundError):
    """A call was not allowed, so it did not run and spent nothing. The message is fit to give to the model."""

    def __init__(self, tool: str, reasons: tuple[str, ...]) -> None:
        super().__init__(tool, reasons)
        self.tool = tool
        self.reasons = reasons

    def __str__(self) -> str:
        return "; ".join(self.reasons)


class Question(NamedTuple):
    """What the `approve` callback is asked about."""

    tool: str
    arguments: Any
    agent: str | None
    reasons: tuple[str, ...]


class Guard:
    """One run under one plan. Safe across threads and tasks; no callback or executor runs under its lock."""

    def __init__(
        self,
        plan: Plan | str | os.PathLike[str],
        *,
        approve: Callable[[Question], bool | Awaitable[bool]] | None = None,
        root: str | os.PathLike[str] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`root` is where relative paths start, the plan's project by default. `clock` gives seconds."""
        plan = plan if isinstance(plan, Plan) else load_plan(plan)
        places = places_for(os.path.realpath(root or plan.project), os.path.realpath(os.path.expanduser("~")))
        self._run = LiveRun(plan, places)
        self._approve = approve
        self._clock = clock
        self._started = clock()
        self._lock = threading.Lock()
        self._salt = os.urandom(16).hex()
        self._lines = [record_to_line(pin(plan, {"root": places.root, "home": places.home}))]
        self._taken: set[str] = set()  # Operations of `once` tools that are running, or did not fail.
        self._failures: Counter[str] = Counter()

    def wrap(self, executor: Executor, *, agent: str | None = None) -> Executor:
        """`executor(tool, arguments)` behind this guard. The result is async if the executor is."""

        def guarded(tool: str, arguments: Any) -> Any:
            return self.call(executor, tool, arguments, agent=agent)

        async def guarded_async(tool: str, arguments: Any) -> Any:
            return await self.call_async(executor, tool, arguments, agent=agent)

        is_async = inspect.iscoroutinefunction(executor) or inspect.iscoroutinefunction(type(executor).__call__)
        return cast(Executor, wraps(executor, updated=())(guarded_async if is_async else guarded))

    def call(
        self,
        executor: Callable[[str, Any], Result],
        tool: str,
        arguments: Any,
        *,
        agent: str | None = None,
        effects: Effects | None = None,
    ) -> Result:
        """Run `executor(tool, arguments)` once if the plan allows the call, or raise `Refused`.

        `effects` says what the call does, in place of what the tool's name and the plan's `define` lines say.
        As a mapping it also gives the bytes of each.
        """
        attempt = _Attempt(tool, arguments, agent, _sized(effects))
        while question := self._admit(attempt):
            answer = self._approve and self._approve(question)
            if inspect.isawaitable(answer):
                if inspect.iscoroutine(answer):
                    answer.close()
                raise TypeError("an async `approve` needs `call_async`, or an async executor")
            attempt.answer(answer)
        try:
            result = executor(tool, arguments)
        except Exception:
            self._finish(attempt, None, raised=True)
            raise
        self._finish(attempt, result, raised=False)
        return result

    async def call_async(
        self,
        executor: Callable[[str, Any], Awaitable[Result] | Result],
        tool: str,
        arguments: Any,
        *,
        agent: str | None = None,
        effects: Effects | None = None,
    ) -> Result:
        """`call`, where the executor and `approve` may be async."""
        attempt = _Attempt(tool, arguments, agent, _sized(effects))
        while question := self._admit(attempt):
            answer = self._approve and self._approve(question)
            attempt.answer(await answer if inspect.isawaitable(answer) else answer)
        try:
            pending = executor(tool, arguments)
            result = cast(Result, await pending if inspect.isawaitable(pending) else pending)
        except Exception:  # A cancelled call may have had its effect, so it does not count as failed.
            self._finish(attempt, None, raised=True)
            raise
        self._finish(attempt, result, raised=False)
        return result

    @property
    def log(self) -> tuple[str, ...]:
        """The lines of the receipt log so far, each with its line feed."""
        with self._lock:
            return tuple(self._lines)

    def write_log(self, path: str | os.PathLike[str]) -> None:
        write_atomically(os.fspath(path), "".join(self.log).encode())

    def _admit(self, attempt: "_Attempt") -> Question | None:
        """Charge the call and give None, or give what a person must answer first, or raise `Refused`."""
        run = self._run
        now = max(0, int(self._clock() - self._started))
        with self._lock:
            # Budgets, the class and the disk may all have changed while a person thought, so judge afresh.
            call = attempt.call = self._describe(attempt)
            rulings = [*run.judge(call, now), *self._contract_objections(call, attempt.operation)]
            status, reasons = worst(rulings), tuple(run.reasons(rulings))
            doubts = {(ruling.effect, ruling.restriction, ruling.note) for ruling in rulings if ruling.status}
            if status is not Status.REFUSED and doubts <= attempt.approved:
                self._write(call, rulings, "allow", ("approved", *reasons) if doubts else reasons)
                if call.operation:
                    self._taken.add(call.operation)
                return None
            if status is not Status.REFUSED:
                if self._approve is not None and not attempt.declined:
                    attempt.asked = doubts
                    return Question(attempt.tool, attempt.arguments, attempt.agent, reasons)
                reasons += ("it was not approved" if attempt.declined else "nobody is there to approve it",)
            self._write(call, rulings, "deny", reasons)
        raise Refused(attempt.tool, reasons)

    def _describe(self, attempt: "_Attempt") -> LiveCall:
        run, tool, contract = self._run, attempt.tool, self._run.plan.contract
        agent = (attempt.agent,) if attempt.agent else ()
        places = run.look(agent)
        if attempt.effects is None:
            action = run.action_of(model_apis.TOOLS, tool, attempt.arguments, places)
        else:
            needs = tuple(_need(effect, size, places) for effect, size in attempt.effects)
            action = Action((*needs, *places.other_names(need.effect for need in needs)), observed=(names.tool(tool),))
        if tool in contract.once or contract.attempts is not None:
            attempt.operation = identity_of(tool, attempt.arguments, self._salt)
        return LiveCall(
            tool, agent, with_sizes(action, places), None, attempt.operation if tool in contract.once else None
        )

    def _contract_objections(self, call: LiveCall, operation: str) -> Iterable[Ruling]:
        if call.operation in self._taken:
            predicate = "may succeed only once with these arguments, and an earlier call did or still may"
            yield self._run.objection(Status.REFUSED, call, predicate, f"once {call.tool}")
        attempts = self._run.plan.contract.attempts
        if attempts is not None and self._failures[operation] >= attempts:
            predicate = f"has used up its `attempts {attempts}` with these arguments"
            yield self._run.objection(Status.REFUSED, call, predicate, "attempts")

    def _write(self, call: LiveCall, rulings: list[Ruling], decision: str, reasons: tuple[str, ...]) -> None:
        self._lines += map(record_to_line, self._run.conclude(call, rulings, decision, "; ".join(reasons)))

    def _finish(self, attempt: "_Attempt", result: object, *, raised: bool) -> None:
        contract, call = self._run.plan.contract, attempt.call
        assert call is not None
        with self._lock:
            if raised or _says_failed(contract, result):
                if contract.attempts is not None:
                    self._failures[attempt.operation] += 1
                if raised or _failed_for_every_once(contract, call.tool, result):
                    self._taken.discard(attempt.operation)
            elif call.operation or any(need.effect.family in ("write", "delete") for need in call.action.needs):
                self._failures.clear()  # After a change, trying the same thing again is progress and not a loop.
            else:
                self._failures.pop(attempt.operation, None)


class _Attempt:
    """One call on its way through the guard."""

    def __init__(
        self, tool: str, arguments: Any, agent: str | None, effects: list[tuple[Effect, int | None]] | None
    ) -> None:
        self.tool = tool
        self.arguments = arguments
        self.agent = agent
        self.effects = effects
        self.operation = ""
        self.call: LiveCall | None = None
        self.asked: set[Any] = set()
        self.approved: set[Any] = set()
        self.declined = False

    def answer(self, answer: object) -> None:
        if answer is True:  # Not any true value: "no" is one.
            self.approved |= self.asked
        else:
            self.declined = True


def _sized(effects: Effects | None) -> list[tuple[Effect, int | None]] | None:
    if effects is None:
        return None
    if isinstance(effects, str):
        raise TypeError("`effects` takes a list of effects, or a mapping from effects to their bytes")
    sized = []
    for given in effects:
        effect = given if isinstance(given, Effect) else parse_effect(given)
        size = None if effect.family in _SIZED_FAMILIES else 0
        if isinstance(effects, Mapping):
            size = cast(Mapping[object, int], effects)[given]
            require_whole(size, 0, "InvalidByteCost", "the byte cost")
        sized.append((effect, size))
    return sized


def _need(effect: Effect, size: int | None, places: RealPlaces) -> Need:
    if isinstance(effect, PathScope):
        placed = places.need(effect.family, places.path_of(effect), tree=effect.deep, name=effect.name, size=size)
        if isinstance(placed, Need):
            return placed
        places.doubts.append(placed.explanation)
    return Need(effect, size=size)


def _says_failed(contract: Contract, result: object) -> bool:
    return isinstance(result, str) and any(
        globs.matches(tuple(glob.split("*")), result) for glob in contract.fails_when
    )


def _failed_for_every_once(contract: Contract | None, tool: str, result: object) -> bool:
    """A plan's own `fails-when` cannot open the way to a repeat that its ceiling's `once` forbids."""
    if contract is None or tool not in contract.once:
        return True
    return _says_failed(contract, result) and _failed_for_every_once(contract.ceiling, tool, result)
