"""`once TOOL(...)` and `require ... before ...`: the contract lines that compare chosen arguments of calls."""

from collections.abc import Iterator
from typing import NamedTuple

from planbound.actions.argument_values import Fields, value_of
from planbound.actions.identity import identity_of
from planbound.algebra.conditions import Constant, Text, spell_member
from planbound.algebra.stored import Json
from planbound.base.text import listing, shown
from planbound.monitor.call import MonitoredCall, TrackedCall
from planbound.monitor.ruling import Breach, Objection, Status
from planbound.plans.contract import Contract
from planbound.syntax.run_statements import KeyedTool, Require

# In the place of a digest: the arguments cannot be compared, or there are none to compare.
_UNKNOWN, _ANY = "", "any"


class _Earlier(NamedTuple):
    """A call that has succeeded, or still may."""

    number: int
    id: str
    state: str  # succeeded, running, or untold when nobody may ever say how it ended


def keys_of(call: MonitoredCall, contract: Contract) -> dict[str, str]:
    """The digest of what is remembered of this call, by the tool and arguments as a line names them."""
    return {str(each): _digest(call, each) for each in _remembered(contract) if each.tool == call.tool}


class KeyedLines:
    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._names = {each: str(each) for each in _remembered(contract)}
        self._earlier: dict[str, dict[str, list[_Earlier]]] = {name: {} for name in self._names.values()}

    def objections(self, call: MonitoredCall, *, is_known_to_fail: bool) -> Iterator[Objection]:
        for each in self._contract.once_by if not is_known_to_fail else ():
            if each.tool == call.tool:
                yield from self._against_repeat(call, each)
        for line in self._contract.requires:
            if line.then.tool == call.tool:
                yield from self._against_order(call, line)

    def start(self, call: TrackedCall, *, learns_ending: bool) -> None:
        for calls in self._like(call):
            if not _with_state(calls, "succeeded"):
                calls.append(_Earlier(call.number, call.id, "running" if learns_ending else "untold"))

    def finish(self, call: TrackedCall, *, has_failed: bool, may_have_failed: bool) -> None:
        for calls in self._like(call):
            if has_failed:
                calls[:] = (each for each in calls if each.number != call.number or each.state == "succeeded")
            elif may_have_failed:
                calls[:] = (each._replace(state="untold") if each.number == call.number else each for each in calls)
            elif not _with_state(calls, "succeeded"):
                calls[:] = [_Earlier(call.number, call.id, "succeeded")]

    def is_once(self, call: TrackedCall) -> bool:
        return any(each.tool == call.tool for each in self._contract.once_by)

    def store(self) -> Json:
        return {name: {key: calls for key, calls in known.items() if calls} for name, known in self._earlier.items()}

    def restore(self, data: Json) -> None:
        for name, known in data.items():
            self._earlier[name] = {key: [_Earlier(*each) for each in calls] for key, calls in known.items()}

    def _like(self, call: TrackedCall) -> Iterator[list[_Earlier]]:
        """A call from before a line was added to a running plan has no key for it."""
        for keyed, name in self._names.items():
            if keyed.tool == call.tool:
                yield self._earlier[name].setdefault(call.keys.get(name, _UNKNOWN) if keyed.arguments else _ANY, [])

    def _against_repeat(self, call: MonitoredCall, keyed: KeyedTool) -> Iterator[Objection]:
        line, key, known = f"once {keyed}", _digest(call, keyed), self._earlier[self._names[keyed]]
        lead = f"`{shown(call.tool, 80)}` may succeed only once for each {_names(keyed)}, and an earlier call"
        if key == _UNKNOWN:
            yield _cannot_compare(call, keyed, line)
        elif earlier := _with_state(known.get(key), "succeeded", "running"):
            yield _objection(Status.REFUSED, line, f"{lead} did or still may", earlier.id)
        elif known.get(key):
            yield _objection(Status.UNPROVEN, line, f"{lead} may have")
        elif known.get(_UNKNOWN):
            yield _objection(Status.UNPROVEN, line, f"{lead} cannot be compared with this one")

    def _against_order(self, call: MonitoredCall, require: Require) -> Iterator[Objection]:
        line, key, known = str(require), _digest(call, require.then), self._earlier[self._names[require.first]]
        if key == _UNKNOWN and any(_with_state(calls, "succeeded", "untold") for calls in known.values()):
            yield _cannot_compare(call, require.then, line)
            return
        if _with_state(known.get(key), "succeeded"):
            return
        wanted = f"`{shown(call.tool, 80)}` needs an earlier successful call of `{shown(require.first.tool, 80)}`"
        if require.first.arguments == require.then.arguments != ():
            wanted += f" with the same {_names(require.then)}"
        elif require.first.arguments:
            wanted += f" with its {_names(require.then)} as {_names(require.first)}"
        if _with_state(known.get(key), "untold"):
            yield _objection(Status.UNPROVEN, line, f"{wanted}, and how that call ended is not known")
        elif _with_state(known.get(_UNKNOWN), "succeeded", "untold"):
            yield _objection(Status.UNPROVEN, line, f"{wanted}, and an earlier one cannot be compared")
        else:
            yield _objection(Status.REFUSED, line, wanted)


def _remembered(contract: Contract) -> set[KeyedTool]:
    return {*contract.once_by, *(line.first for line in contract.requires)}


def _with_state(calls: list[_Earlier] | None, *states: str) -> _Earlier | None:
    return next((each for each in calls or () if each.state in states), None)


def _digest(call: MonitoredCall, keyed: KeyedTool) -> str:
    values = [_comparable(call.fields, argument) for argument in keyed.arguments]
    return _ANY if not values else _UNKNOWN if None in values else identity_of("", values, call.salt)


def _comparable(fields: Fields | None, argument: str) -> str | None:
    """The value as text, since a model writes an id now as `17` and now as `"17"`."""
    value = None if fields is None else value_of(fields, argument)
    if value is None or value.is_list or value.members[0] in (Constant.NONE, Constant.OTHER):
        return None
    [member] = value.members
    return member.glob[0] if isinstance(member, Text) else spell_member(member)


def _objection(status: Status, line: str, sentence: str, earlier_call: str = "") -> Objection:
    return Objection(status, Breach(line, earlier_call=earlier_call, is_keyed=True), sentence)


def _cannot_compare(call: MonitoredCall, keyed: KeyedTool, line: str) -> Objection:
    argument = next(each for each in keyed.arguments if _comparable(call.fields, each) is None)
    is_recorded = call.fields is not None and value_of(call.fields, argument) is not None
    cause = "is missing, null, a list or an object" if is_recorded else "was not recorded"
    sentence = f"`{shown(line, 200)}` cannot compare this call, whose `{shown(argument, 80)}` {cause}"
    return _objection(Status.UNPROVEN, line, sentence)


def _names(keyed: KeyedTool) -> str:
    return listing([f"`{shown(argument, 80)}`" for argument in keyed.arguments], "and")
