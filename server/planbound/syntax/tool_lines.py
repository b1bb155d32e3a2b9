"""The meaning of what limits a tool beyond its effect: `total`, `once TOOL(...)`, `require` and `shell:`."""

import re
from collections.abc import Sequence
from decimal import Decimal

from planbound.algebra.amounts import ARGUMENT, ZERO, Totals, read_number, spell_number
from planbound.algebra.conditions import INFINITY, Condition, Range
from planbound.algebra.effect import Effect
from planbound.algebra.tool_scopes import conditions_of
from planbound.base import limits
from planbound.syntax.run_statements import KeyedTool, Require
from planbound.syntax.statements import Invalid, Span, Word, name_in

_COUNTABLE = Condition([Range(ZERO, INFINITY)])


def read_totals(scope: Effect, words: Sequence[Word]) -> Totals:
    """From the words of an `allow` line. Raises `Invalid`."""
    totals: dict[str, Decimal] = {}
    for at in (at for at, word in enumerate(words) if word.kind == "TOTAL"):
        argument, amount = words[at + 1], words[at + 2]
        whole = Span(words[at - 1].span.end, amount.span.end)
        condition = conditions_of(scope).get(argument.text)
        if scope.family != "tool":
            raise Invalid("invalid-budget", "`total` sums an argument, which only a `tool:` has", whole, "")
        if not ARGUMENT.fullmatch(argument.text):
            meant = "".join(ARGUMENT.findall(argument.text)[:1]) or None
            raise Invalid("invalid-budget", "expected an argument, as in `total amount 300`", argument.span, meant)
        if argument.text in totals:
            raise Invalid("syntax", f"`total {argument.text}` stands twice on this line", whole, "")
        if condition and condition.intersect(_COUNTABLE) is None:
            message = f"the condition on `{argument.text}` allows no number that a total could count"
            raise Invalid("invalid-budget", message, whole, "")
        totals[argument.text] = _amount(amount)
    return tuple(sorted(totals.items()))


def read_keyed_tool(word: Word) -> KeyedTool:
    """A tool's name, with the arguments in brackets after it if it has any. Raises `Invalid`."""
    spelled, _, rest = word.text.rpartition("(") if word.kind == "KEYED_TOOL" else (word.text, "", "")
    tool = name_in(word._replace(text=spelled))
    if word.kind != "KEYED_TOOL":
        return KeyedTool(tool)
    arguments = tuple(each.strip() for each in rest.removesuffix(")").split(","))
    names = tuple(dict.fromkeys(ARGUMENT.findall(re.sub(r"=[^,]*", "", rest))))
    if arguments != names or not rest.endswith(")"):
        message = "expected different names of arguments between brackets, as in `refund(order,item)`"
        raise Invalid("syntax", message, word.span, f"{spelled}({','.join(names)})" if names else spelled)
    return KeyedTool(tool, arguments)


def read_require(first: Word, then: Word) -> Require:
    line = Require(read_keyed_tool(first), read_keyed_tool(then))
    if line.first.tool == line.then.tool:
        raise Invalid("syntax", "no call could ever be the first, since the tool waits for itself", then.span)
    if len(line.first.arguments) != len(line.then.arguments):
        (_, short), (_, long) = sorted(zip((first, then), line, strict=True), key=lambda each: len(each[1].arguments))
        at_fault = first if short is line.first else then
        meant = KeyedTool(short.tool, (*short.arguments, *long.arguments[len(short.arguments) :]))
        message = "arguments are compared by position, so both tools need as many"
        raise Invalid("syntax", message, at_fault.span, str(meant))
    return line


def read_shell_template(word: Word) -> str:
    line = word.text.partition(":")[2]
    if not re.fullmatch(r"\{[^\W\d][\w-]*+(?>(?:\.[\w-]++)*)\}", line):
        names = re.findall(r"\{([\w.-]+)\}", line) or ARGUMENT.findall(line) or ["command"]
        message = "`shell:` takes the one argument that holds the line, as in `shell:{command}`"
        raise Invalid("invalid-scope", message, word.span, f"shell:{{{names[0]}}}" if len(names) == 1 else None)
    return f"shell:{line}"


def _amount(word: Word) -> Decimal:
    number = read_number(word.text)
    if number is None or number < 0:
        meant = read_number(re.sub(r"^[-$€£]+|_|,(?=[0-9]{3}\b)|[A-Z]{3}$", "", word.text))
        message = "expected a number that is not negative, such as `300` or `99.5`"
        raise Invalid("invalid-budget", message, word.span, None if meant is None else spell_number(meant))
    if number > limits.NUMBER:
        raise Invalid("invalid-budget", f"the number is too large; the most is {limits.NUMBER}", word.span)
    return number
