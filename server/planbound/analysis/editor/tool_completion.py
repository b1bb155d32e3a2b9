"""Tool names, argument names and values to type next, from the runs that the plan's traces have."""

from collections.abc import Iterator
from typing import NamedTuple

from planbound.algebra.amounts import ARGUMENT
from planbound.algebra.condition_syntax import split_outside_strings
from planbound.algebra.conditions import Constant, Member, Range, Text, spell_member
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.names import NameScope, tool
from planbound.algebra.tool_scopes import conditions_of, with_conditions
from planbound.analysis.seen_tools import SeenTool, SeenTools, matching
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot
from planbound.base.masking import mask_credentials
from planbound.base.text import count
from planbound.syntax.statements import Word
from planbound.syntax.values import read_name, spell_name

_MOST_VALUES = 30


class ToolOffer(NamedTuple):
    text: str  # For the whole word.
    detail: str = ""
    continues: bool = False


def tool_offers(
    snapshot: FileSnapshot, words: tuple[Word, ...], expected: frozenset[str], typed: str
) -> list[ToolOffer]:
    """`words` stand before the word that is being typed."""
    seen = snapshot.seen_tools if not isinstance(snapshot, EffectsSnapshot) else _named_by_plan(snapshot)
    first = words[0].kind if words else ""
    offers: Iterator[ToolOffer] = iter(())
    if "EFFECT" in expected and typed.lower().startswith("tool:"):
        offers = _in_effect(seen, typed, is_call=not words)
    elif "ARGUMENT" in expected:
        offers = _summable(seen, words)
    elif "KEYED_TOOL" in expected and "(" in typed:
        offers = _in_brackets(seen, typed)
    elif "NAME" in expected and first in ("ONCE", "REQUIRE", "ONLY_TOOLS", "DEFINE"):
        written = {word.text.partition("(")[0] for word in words}
        offers = (ToolOffer(spell_name(name), _calls(each)) for name, each in seen.items() if name not in written)
    elif "TEMPLATE" in expected and first == "DEFINE":
        offers = _in_template(seen, words[1].text, typed)
    try:
        return [offer for offer in offers if mask_credentials(offer.text) == offer.text]
    except ScopeError:  # What stands before the cursor is no tool.
        return []


def _in_effect(seen: SeenTools, typed: str, *, is_call: bool) -> Iterator[ToolOffer]:
    is_in_string = typed.replace("\\\\", "").replace('\\"', "").count('"') % 2
    name, *items = split_outside_strings(typed + '"' * is_in_string, ",")
    if not items:
        yield from (ToolOffer(tool(each).text, _calls(entry)) for each, entry in seen.items())
        return
    entry, lead = _entry_of(seen, name), ",".join((name, *items[:-1], ""))
    argument, equals, value = items[-1].partition("=")
    if not equals:
        written = {item.partition("=")[0] for item in items[:-1]}
        for each, times in entry.arguments.most_common():
            if each not in written:
                yield ToolOffer(f"{lead}{each}=", _share(times, entry), continues=True)
        return
    *chosen, _ = split_outside_strings(value, "+")
    lead += f"{argument}=" + "".join(f"{each}+" for each in chosen)
    values = entry.values(argument)
    offers = [
        *(() if is_call else _patterns(list(values))),
        *((each, _share(n, entry)) for each, n in values.most_common(_MOST_VALUES)),
    ]
    for member, detail in (*offers, *([] if Constant.NONE in values else [(Constant.NONE, "missing or null")])):
        if (spelled := spell_member(member)) not in chosen:
            yield ToolOffer(lead + spelled, detail)


def _patterns(values: list[Member]) -> Iterator[tuple[Member, str]]:
    """The range of the numbers, and the domain of each address."""
    numbers = [each.low for each in values if isinstance(each, Range)]
    if len(numbers) > 1:
        yield Range(min(numbers), max(numbers)), "the range in the traces"
    texts = (each.glob[0] for each in values if isinstance(each, Text))
    for domain in dict.fromkeys(text.partition("@")[2] for text in texts if text.count("@") == 1 and " " not in text):
        yield Text(("", f"@{domain}")), "any address there"


def _summable(seen: SeenTools, words: tuple[Word, ...]) -> Iterator[ToolOffer]:
    entry = _entry_of(seen, split_outside_strings(words[1].text, ",")[0])
    written = {word.text for word in words if word.kind == "ARGUMENT"}
    for argument, times in entry.arguments.most_common():
        if argument not in written and any(isinstance(each, Range) for each in entry.values(argument)):
            yield ToolOffer(argument, _share(times, entry))


def _in_brackets(seen: SeenTools, typed: str) -> Iterator[ToolOffer]:
    name, _, inside = typed.rpartition("(")
    entry, written = seen.get(read_name(name), SeenTool()), inside.split(",")[:-1]
    for argument, times in entry.arguments.most_common():
        if argument not in written:
            yield ToolOffer(f"{name}({','.join((*written, argument))})", _share(times, entry))


def _in_template(seen: SeenTools, name: str, typed: str) -> Iterator[ToolOffer]:
    lead, brace, hole = typed.rpartition("{")
    if typed.lower() == "shell:":
        lead = typed
    elif ":" not in typed:
        yield ToolOffer("shell:", "Makes an argument a shell line.", continues=True)
        return
    elif not brace or (hole and not ARGUMENT.fullmatch(hole.rstrip("."))):
        return
    entry = seen.get(read_name(name), SeenTool())
    yield from (ToolOffer(f"{lead}{{{each}}}", _share(times, entry)) for each, times in entry.arguments.most_common())


def _entry_of(seen: SeenTools, name: str) -> SeenTool:
    scope = parse_effect(name)
    return matching(seen, scope) if isinstance(scope, NameScope) and scope.family == "tool" else SeenTool()


def _named_by_plan(snapshot: EffectsSnapshot) -> SeenTools:
    """An effect file has no traces, so it is offered what its plan's grants and `ask` lines name."""
    seen: dict[str, SeenTool] = {}
    for permit in snapshot.against.top.permit.family().values() if snapshot.against else ():
        for scope in (
            *(grant.effect for grant in permit.grants),
            *(each for _, each in permit.restrictions.permitting),
        ):
            if isinstance(scope, NameScope) and scope.family == "tool" and not scope.is_set:
                entry = seen.setdefault(scope.name[0], SeenTool())
                entry.arguments.update(sorted(permit.named_arguments.of(with_conditions(scope, {}))))
                for argument, condition in conditions_of(scope).items():
                    texts = (each.glob for each in condition.members if isinstance(each, Text))
                    entry.examples += ({argument: glob[0]} for glob in texts if len(glob) == 1)
    for keyed in snapshot.against.contract.keyed if snapshot.against else ():
        seen.setdefault(keyed.tool, SeenTool()).arguments.update(keyed.arguments)
    return seen


def _calls(entry: SeenTool) -> str:
    return f"{count(entry.calls, 'call')} in the traces" if entry.calls else ""


def _share(times: int, entry: SeenTool) -> str:
    return f"in {count(times, 'call')}" if entry.calls else ""
