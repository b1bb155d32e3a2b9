"""`Guard`: a plan around a host's tool executor."""

import inspect
import os
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing
from copy import copy
from functools import partial, wraps
from typing import Any, NamedTuple, TypeVar, cast

from planbound.actions.action import Action, Need
from planbound.actions.declared_commands import declared_need
from planbound.actions.identity import identity_of
from planbound.actions.places import places_for
from planbound.algebra import names
from planbound.algebra.budget import require_whole
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.expressions import parse_effect
from planbound.algebra.log import record_to_line
from planbound.algebra.paths import PathScope
from planbound.analysis.loading import load_plan
from planbound.base import limits
from planbound.base.errors import PlanboundError
from planbound.guard.guard_log import extend_log
from planbound.guard.live import LiveRun
from planbound.guard.pinning import pin
from planbound.guard.reasons import reasons_for
from planbound.guard.results import failing_with, watched
from planbound.hosts import model_apis
from planbound.monitor.call import FAILED, Ending, MonitoredCall, TrackedCall
from planbound.monitor.monitor import Decision
from planbound.monitor.protection import plan_files
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Status
from planbound.plans.plan import Plan
from planbound.runs.refusals import refusal_text

Result = TypeVar("Result")
Executor = TypeVar("Executor", bound=Callable[[str, Any], Any])
Effects = Iterable[Effect | str] | Mapping[Effect, int] | Mapping[str, int]

_SIZED_FAMILIES = ("read", "write", "net")


class Refused(PlanboundError):
    """A call was not allowed, so it did not run and spent nothing."""

    def __init__(self, tool: str, reasons: tuple[str, ...]) -> None:
        super().__init__(tool, reasons)
        self.tool = tool
        self.reasons = reasons

    def __str__(self) -> str:
        return "; ".join(self.reasons)

    def for_model(self, call_id: str) -> str:
        """The result to give the model, which a later check of its log knows as a refusal of the call with this id."""
        return refusal_text(self.tool, str(call_id), str(self))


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
        self._run = LiveRun(plan, places, partial(plan_files, plan))
        self._approve = approve
        self._clock = clock
        self._started = clock()
        self._lock = threading.Lock()
        self._salt = os.urandom(16).hex()
        self._lines = [record_to_line(pin(plan, {"id": os.urandom(8).hex(), "root": places.root, "home": places.home}))]

    def wrap(self, executor: Executor, *, agent: str | None = None) -> Executor:
        """`executor(tool, arguments)` behind this guard. The result is async if the executor is."""

        def guarded(tool: str, arguments: Any) -> Any:
            return self.call(executor, tool, arguments, agent=agent)

        async def guarded_async(tool: str, arguments: Any) -> Any:
            return await self.call_async(executor, tool, arguments, agent=agent)

        async def guarded_stream(tool: str, arguments: Any) -> AsyncIterator[Any]:
            async with aclosing(await guarded_async(tool, arguments)) as stream:
                async for item in stream:
                    yield item

        if inspect.isasyncgenfunction(executor):
            return cast(Executor, wraps(executor, updated=())(guarded_stream))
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
        finish = partial(self._finish, attempt)
        with failing_with(finish):
            result = executor(tool, attempt.arguments)
        return cast(Result, watched(result, finish))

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
        finish = partial(self._finish, attempt)
        with failing_with(finish):
            pending = executor(tool, attempt.arguments)
            result = await pending if inspect.isawaitable(pending) else pending
        return cast(Result, watched(result, finish))

    @property
    def log(self) -> tuple[str, ...]:
        """The lines of the receipt log so far, each with its line feed."""
        with self._lock:
            return tuple(self._lines)

    def write_log(self, path: str | os.PathLike[str]) -> None:
        """Write the log to a new file, or bring this run's own up to date. Raises `InputError` for any other file."""
        with self._lock:
            extend_log(os.fspath(path), "".join(self._lines).encode())

    def _admit(self, attempt: "_Attempt") -> Question | None:
        """Charge the call and give None, or give what a person must answer first, or raise `Refused`."""
        run = self._run
        now = max(0, int(self._clock() - self._started))
        with self._lock:
            # Budgets, the class and the disk may all have changed while a person thought, so judge afresh.
            decision = self._decide(attempt, now)
            status, reasons = decision.status, tuple(reasons_for(run.plan, decision.rulings, run.monitor.time))
            doubts = {(each.effect, each.restriction, each.note) for each in decision.rulings if each.status}
            if status is not Status.REFUSED and doubts <= attempt.approved:
                attempt.tracked = run.monitor.contract.track(decision.call)  # The executor may change its arguments.
                self._write(decision, "allow", ("approved", *reasons) if doubts else reasons)
                return None
            if status is not Status.REFUSED:
                if self._approve is not None and not attempt.declined:
                    attempt.asked = doubts
                    return Question(attempt.tool, _copied(attempt.arguments), attempt.agent, reasons)
                reasons += ("it was not approved" if attempt.declined else "nobody is there to approve it",)
            if isinstance(attempt.arguments, str) and attempt.arguments.lstrip().startswith("{"):
                reasons += ("the guard was given the arguments as JSON text, which the program must parse first",)
            self._write(decision, "deny", reasons)
            run.monitor.finish(decision, FAILED)
        raise Refused(attempt.tool, reasons)

    def _decide(self, attempt: "_Attempt", now: int) -> Decision:
        tool, arguments, contract = attempt.tool, attempt.arguments, self._run.plan.contract
        is_tracked = tool in contract.once or contract.attempts is not None
        fields = arguments if isinstance(arguments, Mapping) else {}
        call = MonitoredCall(
            Action(),
            tool,
            (attempt.agent,) if attempt.agent else (),
            now,
            identity_of(tool, arguments, self._salt) if is_tracked else "",
            arguments=fields if attempt.effects is None else None,
            fields=fields if arguments is None or isinstance(arguments, Mapping) else None,
            salt=self._salt,
        )
        return self._run.decide(call, attempt.action_on, learns_ending=True)

    def _write(self, decision: Decision, answer: str, reasons: tuple[str, ...]) -> None:
        receipts, record = self._run.conclude(decision, answer, "; ".join(reasons))
        self._lines += [*map(record_to_line, receipts), record_to_line(record)]

    def _finish(self, attempt: "_Attempt", ending: Ending) -> None:
        with self._lock:
            tracked, attempt.tracked = attempt.tracked, None  # A stream may be asked for more after its end.
            if tracked is not None:
                self._run.monitor.contract.finish(tracked, ending)


class _Attempt:
    """One call on its way through the guard."""

    def __init__(
        self, tool: str, arguments: Any, agent: str | None, effects: list[tuple[Effect, int | None]] | None
    ) -> None:
        self.tool = tool
        try:
            self.arguments = _copied(arguments)  # The caller's own may change while a person thinks.
        except RecursionError:
            raise Refused(tool, (f"the arguments are nested deeper than {limits.JSON_DEPTH} levels",)) from None
        self.agent = agent
        self.effects = effects
        self.tracked: TrackedCall | None = None
        self.asked: set[Any] = set()
        self.approved: set[Any] = set()
        self.declined = False

    def action_on(self, places: RealPlaces) -> Action:
        if self.effects is None:
            return model_apis.TOOLS.action_of(self.tool, self.arguments, places)
        needs = tuple(_need(effect, size, places) for effect, size in self.effects)
        return Action(needs, observed=(names.tool(self.tool),))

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
    return declared_need(effect)._replace(size=size) if isinstance(effect, CommandScope) else Need(effect, size=size)


def _copied(value: Any, depth: int = 0) -> Any:
    """A copy of all that a plan can look at. Any other object, such as a connection, is passed on as it is."""
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    if isinstance(value, Mapping):
        twin = copy(value) if isinstance(value, dict) else {}
        twin.update({key: _copied(member, depth + 1) for key, member in value.items()})
        return twin
    if isinstance(value, list) or type(value) is tuple:
        members = [_copied(member, depth + 1) for member in value]
        return members if isinstance(value, list) else tuple(members)
    return copy(value) if isinstance(value, set | bytearray) else value
