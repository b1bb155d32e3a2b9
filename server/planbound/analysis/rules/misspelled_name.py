import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from planbound.algebra.condition_syntax import split_outside_strings
from planbound.algebra.items import read_glob, spell_glob
from planbound.algebra.names import NameScope, tool
from planbound.algebra.revision import shared_ends
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import replace
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import quoted
from planbound.syntax.statements import Line, Span, Word
from planbound.syntax.tool_lines import read_keyed_tool
from planbound.syntax.values import spell_name

_SHORTEST = 4  # `cc` and `bcc` are both meant.
_NAMING_TOOLS = ("once", "require", "only-tools", "define")


class _Mention(NamedTuple):
    scope: NameScope
    span: Span
    argument: str | None = None  # None where the tool itself is named.
    is_in_effect: bool = False


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    lines = [(at, snapshot.document.lines[at]) for at in _lines_about_tools(snapshot)]
    if not lines or not (seen := snapshot.seen_tools):
        return
    from planbound.analysis.seen_tools import matching  # The first diagnostics come before any run is read.
    from planbound.hosts import model_apis

    arguments_of: dict[NameScope, Collection[str]] = {}
    for number, line in lines:
        for scope, span, argument, is_in_effect in _mentions(line):
            name = argument or scope.name[0]
            if argument is not None:
                if scope not in arguments_of:
                    arguments_of[scope] = matching(seen, scope).arguments
                meant, what = _meant(argument, arguments_of[scope]), f"call of {quoted('*'.join(scope.name))} with"
            elif not scope.is_set and name not in model_apis.TOOLS.tools:
                meant, what = _meant(name, seen), "tool"
            else:
                continue
            if meant:
                spelled = meant if argument else spell_glob((meant,)) if is_in_effect else spell_name(meant)
                message = f"the traces have no {what} {quoted(name)}; did you mean {quoted(meant)}?"
                yield RULE.at(number, span, message, fixes=partial(_fixes, number, span, spelled))


def _fixes(number: int, span: Span, spelled: str) -> list[Fix]:
    return [Fix(f"Change to {quoted(spelled)}", (replace(number, span, spelled),))]


def _lines_about_tools(snapshot: PlanSnapshot) -> list[int]:
    document = snapshot.document
    numbers = {at for at, _ in document.statements if document.lines[at].keyword in _NAMING_TOOLS}
    for agent in snapshot.plan.agents:
        numbers.update(agent.line_of[agent.permit.grants[at].text] for at in agent.permit.index.of_family("tool"))
        numbers.update(at for at, line in agent.block.restrictions if line.pattern.family == "tool")
    return sorted(numbers - snapshot.plan.uses.keys())


def _mentions(line: Line) -> Iterator[_Mention]:
    scope = None
    for word in line.words[1:]:
        if word.kind == "EFFECT":
            first, *others = _in_effect(word)
            scope = first.scope
            yield from (first, *others)
        elif word.kind in ("NAME", "STRING", "KEYED_TOOL"):
            scope = tool(read_keyed_tool(word).tool)
            end = word.text.rfind("(") if word.kind == "KEYED_TOOL" else len(word.text)
            yield _Mention(scope, Span(word.span.start, word.span.start + end))
            yield from _arguments(scope, word, re.compile(r"([\w.-]+)").finditer(word.text, end))
        elif scope and word.kind == "ARGUMENT":
            yield _Mention(scope, word.span, word.text)
        elif scope and word.kind == "TEMPLATE":
            yield from _arguments(scope, word, re.finditer(r"\{([\w.-]+)\}", word.text))


def _in_effect(word: Word) -> Iterator[_Mention]:
    name, *items = split_outside_strings(word.text[len("tool:") :], ",")
    scope, start = NameScope("tool", read_glob(name)), word.span.start + len("tool:")
    yield _Mention(scope, Span(start, start := start + len(name)), is_in_effect=True)
    for item in items:
        argument = item.partition("=")[0]
        yield _Mention(scope, Span(start + 1, start + 1 + len(argument)), argument)
        start += 1 + len(item)


def _arguments(scope: NameScope, word: Word, found: Iterator[re.Match[str]]) -> Iterator[_Mention]:
    for match in found:
        yield _Mention(scope, Span(word.span.start + match.start(1), word.span.start + match.end(1)), match[1])


def _meant(name: str, known: Collection[str]) -> str | None:
    """Stricter than for keywords: a line may name a tool that no run has called, such as `set_x` beside `get_x`."""
    if name in known:
        return None
    plain = _plain(name)
    return next((each for each in known if _plain(each) == plain or each.endswith(f"__{name}")), None) or next(
        (each for each in known if _is_one_slip(plain, _plain(each)) and _initials(name) == _initials(each)), None
    )


def _plain(name: str) -> str:
    return re.sub(r"[_-]", "", name.casefold())


def _initials(name: str) -> list[str]:
    """Words that start differently are other words, and other digits are another version."""
    return re.findall(r"(?<![a-z])[a-z]|[0-9]", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).casefold())


def _is_one_slip(one: str, other: str) -> bool:
    """A letter more, a letter less, another letter, or two in the wrong order."""
    if max(len(one), len(other)) < _SHORTEST or abs(len(one) - len(other)) > 1:
        return False
    shared = shared_ends(one, other)[0]
    one, other = one[shared:], other[shared:]
    return one[1:] in (other, other[1:]) or other[1:] == one or one[1::-1] + one[2:] == other


_RUN = """\
[{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "refund", "input": {"amount": 40}}]},
 {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "done"}]}]
"""
RULE = Rule(
    "misspelled-name",
    "Traces",
    "warning",
    "The name of a tool or of an argument is in none of the plan's traces, and one that is nearly the same is. A line "
    "with a misspelled name limits nothing, or stops every call.",
    Example('allow tool:refund\nonce refnud(amount)\ntrace "run.json"\n', others=(("run.json", _RUN),)),
    'allow tool:refund\nonce refund(amount)\ntrace "run.json"\n',
    _check,
)
