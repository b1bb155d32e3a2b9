"""The tools, arguments and values that recorded runs have, for completion and for telling a misspelled name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from planbound.actions.argument_values import value_of
from planbound.algebra.amounts import ARGUMENT
from planbound.algebra.conditions import Constant, Member, Range, Text, spell_member
from planbound.algebra.names import NameScope, tool
from planbound.base.masking import mask_credentials
from planbound.runs.run import Run

_MOST_ARGUMENTS = 200  # Of one tool. The keys of an object may be data.
_MOST_CALLS = 500  # Of one tool, whose values are offered.
_DEEPEST = 4
_LONGEST_VALUE = 80


@dataclass
class SeenTool:
    calls: int = 0
    arguments: Counter[str] = field(default_factory=Counter)  # How many calls have each.
    examples: list[Mapping[str, object]] = field(default_factory=list)

    def values(self, argument: str) -> Counter[Member]:
        """Those that can be shown: short, and no credential."""
        found = Counter[Member]()
        for fields in self.examples:
            value = value_of(fields, argument)
            found.update({each for each in value.members if _is_short(each)} if value else ())
        lines = {each: f"tool:t,{argument}={spell_member(each)}" for each in found}
        return Counter({each: times for each, times in found.items() if mask_credentials(lines[each]) == lines[each]})


SeenTools = Mapping[str, SeenTool]


def tools_seen_in(runs: Iterable[Run]) -> SeenTools:
    """By name, the most called first."""
    seen: dict[str, SeenTool] = {}
    for call in (call for run in runs for call in run.calls if call.tool.strip()):
        entry = seen.get(call.tool) or seen.setdefault(call.tool, SeenTool())
        entry.calls += 1
        if call.fields:
            for argument in dict.fromkeys(_arguments(call.fields)):
                if argument in entry.arguments or len(entry.arguments) < _MOST_ARGUMENTS:
                    entry.arguments[argument] += 1
            if len(entry.examples) < _MOST_CALLS:
                entry.examples.append(call.fields)
    return dict(sorted(seen.items(), key=lambda pair: -pair[1].calls))


def matching(seen: SeenTools, scope: NameScope) -> SeenTool:
    """All the tools that a name holds, as one."""
    together = SeenTool()
    for name, entry in seen.items():
        if scope.contains(tool(name)):
            together.calls += entry.calls
            together.arguments += entry.arguments
            together.examples += entry.examples
    return together


def _arguments(value: object, path: str = "", depth: int = 0) -> Iterator[str]:
    if isinstance(value, list):
        for member in value[:_MOST_ARGUMENTS] if depth < _DEEPEST else ():
            yield from _arguments(member, path, depth + 1)
    elif isinstance(value, Mapping) and depth < _DEEPEST:
        for key, member in value.items():
            if isinstance(key, str) and len(key) <= _LONGEST_VALUE and ARGUMENT.fullmatch(key):
                yield path + key
                if isinstance(member, list | dict):
                    yield from _arguments(member, f"{path}{key}.", depth + 1)


def _is_short(member: Member) -> bool:
    if isinstance(member, Text):
        return len(member.glob[0]) <= _LONGEST_VALUE and member.glob[0].isprintable()
    return isinstance(member, Range) or member is not Constant.OTHER
