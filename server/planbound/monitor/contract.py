"""The contract lines `only-tools`, `once`, `require` and `attempts`, over the calls of one run."""

from collections.abc import Iterator
from typing import NamedTuple

from planbound.actions.action import Action
from planbound.algebra import globs
from planbound.algebra.paths import CHANGING_FAMILIES
from planbound.algebra.stored import Json
from planbound.base.text import shown
from planbound.monitor.call import CallEvidence, Ending, MonitoredCall, TrackedCall
from planbound.monitor.keyed_lines import KeyedLines, keys_of
from planbound.monitor.ruling import Breach, Objection, Status
from planbound.plans.contract import Contract


class ContractTracker:
    """Ask for `objections` before a call, and tell it when the call starts and how it ends."""

    def __init__(self, contract: Contract) -> None:
        self._only_tools = None if contract.only_tools is None else frozenset(contract.only_tools)
        self._contract, self._keyed_tools = contract, contract.keyed_tools
        self._policies = [_Policy(each) for each in _distinct(contract) if _has_state(each)]
        self.is_empty = self._only_tools is None and not self._policies

    def objections(self, call: MonitoredCall, evidence: CallEvidence) -> list[Objection]:
        if call.tool is None:
            return []
        found: dict[str, Objection] = {}
        if self._only_tools is not None and call.tool not in self._only_tools:
            found["only-tools"] = _objection(call, Breach("only-tools"), "is not listed in `only-tools`")
        for policy in self._policies if call.identity or call.tool in self._keyed_tools else ():
            for objection in policy.objections(call, evidence):
                found.setdefault(objection.breach.line, objection)
        return list(found.values())

    def track(self, call: MonitoredCall) -> TrackedCall:
        keys = keys_of(call, self._contract) if call.tool in self._keyed_tools else {}
        return TrackedCall(call.number, call.id, call.tool or "", call.identity, _changes_files(call.action), keys)

    def start(self, call: TrackedCall, evidence: CallEvidence) -> None:
        for policy in self._policies if call.identity or call.tool in self._keyed_tools else ():
            policy.start(call, evidence)

    def finish(self, call: TrackedCall, ending: Ending) -> None:
        for policy in self._policies:
            policy.finish(call, ending)

    def store(self) -> list[Json]:
        """What it remembers, for the hook's next process. Telling a new tracker of the same calls gives the same."""
        return [
            {"holders": policy.holders, "failures": policy.failures, "keyed": policy.keyed.store()}
            for policy in self._policies
        ]

    def restore(self, stored: list[Json]) -> None:
        for policy, data in zip(self._policies, stored, strict=True):
            policy.holders = {identity: _Holder(*holder) for identity, holder in data["holders"].items()}
            policy.failures = data["failures"]
            policy.keyed.restore(data["keyed"])


def has_failed(ending: Ending, fails_when: tuple[str, ...]) -> bool:
    """In the globs of `fails_when`, only `*` is special."""
    if ending.failed is not None or ending.text is None:
        return bool(ending.failed)
    return any(globs.matches(tuple(glob.split("*")), ending.text) for glob in fails_when)


class _Holder(NamedTuple):
    """The call of a `once` tool that has succeeded, or still may."""

    number: int
    id: str
    is_certain: bool


class _Policy:
    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self.holders: dict[str, _Holder] = {}
        self.failures: dict[str, int] = {}
        self.keyed = KeyedLines(contract)

    def objections(self, call: MonitoredCall, evidence: CallEvidence) -> Iterator[Objection]:
        ran_and_failed = self._is_known_to_fail(evidence) and not evidence.was_refused
        yield from self.keyed.objections(call, is_known_to_fail=ran_and_failed)
        if not call.identity:
            return
        attempts, attempt = self._contract.attempts, self.failures.get(call.identity, 0) + 1
        if attempts is not None and attempt > attempts:
            predicate = f"has used up its `attempts {attempts}` with these arguments"
            yield _objection(call, Breach("attempts", attempt, attempts), predicate)
        holder = self.holders.get(call.identity)
        if holder and not ran_and_failed:
            earlier = "did or still may" if holder.is_certain else "may have"
            predicate = f"may succeed only once with these arguments, and an earlier call {earlier}"
            objection = _objection(call, Breach(f"once {call.tool}", earlier_call=holder.id), predicate)
            yield objection if holder.is_certain else objection._replace(status=Status.UNPROVEN)

    def start(self, call: TrackedCall, evidence: CallEvidence) -> None:
        if self._is_known_to_fail(evidence):
            return
        self.keyed.start(call, learns_ending=evidence.learns_ending)
        if call.tool in self._contract.once and call.identity:
            holder = self.holders.get(call.identity)
            if holder is None or (evidence.learns_ending and not holder.is_certain):
                self.holders[call.identity] = _Holder(call.number, call.id, evidence.learns_ending)

    def finish(self, call: TrackedCall, ending: Ending) -> None:
        holder = self.holders.get(call.identity)
        failed = has_failed(ending, self._contract.fails_when)
        may_have_failed = ending.is_cut and any(glob.count("*") > 1 for glob in self._contract.fails_when)
        self.keyed.finish(call, has_failed=failed, may_have_failed=may_have_failed)
        if failed:
            if self._contract.attempts is not None:
                self.failures[call.identity] = self.failures.get(call.identity, 0) + 1
            if holder and holder.number == call.number:
                del self.holders[call.identity]
            return
        if call.tool in self._contract.once and call.identity and not (holder and holder.is_certain):
            self.holders[call.identity] = _Holder(call.number, call.id, True)
        if call.tool in self._contract.once or call.changes_files or self.keyed.is_once(call):
            self.failures.clear()  # After a change, trying the same thing again is progress and not a loop.
        else:
            self.failures.pop(call.identity, None)

    def _is_known_to_fail(self, evidence: CallEvidence) -> bool:
        return evidence.ending is not None and has_failed(evidence.ending, self._contract.fails_when)


def _objection(call: MonitoredCall, breach: Breach, predicate: str) -> Objection:
    return Objection(Status.REFUSED, breach, f"`{shown(call.tool, 80)}` {predicate}")


def _distinct(contract: Contract) -> Iterator[Contract]:
    """A ceiling's lines also hold as it wrote them, since a plan's own `fails-when` or `once` could excuse a repeat."""
    yield contract
    ceiling = contract.ceiling
    while ceiling:
        if (ceiling.once, ceiling.once_by, ceiling.fails_when) != (
            contract.once,
            contract.once_by,
            contract.fails_when,
        ):
            yield ceiling
        ceiling = ceiling.ceiling


def _has_state(contract: Contract) -> bool:
    return bool(contract.once or contract.once_by or contract.requires) or contract.attempts is not None


def _changes_files(action: Action) -> bool:
    families = (*(need.effect.family for need in action.needs), *(unknown.family for unknown in action.unknowns))
    return any(family in CHANGING_FAMILIES for family in families)
