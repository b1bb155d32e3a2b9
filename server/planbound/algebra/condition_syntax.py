"""Reading the conditions of a `tool:` effect. Each error suggests what was probably meant."""

import re
from typing import Literal

from planbound.algebra.amounts import ARGUMENT, read_number
from planbound.algebra.conditions import (
    INFINITY,
    LOOK_ALIKE_WORDS,
    Condition,
    Constant,
    Member,
    Range,
    Text,
    is_single,
)
from planbound.algebra.errors import ScopeError
from planbound.algebra.items import quote, read_glob
from planbound.base.text import quoted

# A call has lists and objects. A restriction has several stars. An effect may be a grant or a call.
Reading = Literal["grant", "restriction", "effect"]

_STRING = r'"(?>(?:[^"\\]++|\\.)*)"'
_CONSTANTS = {constant.value: constant for constant in Constant}
_COMPARISON = re.compile(rf"({ARGUMENT.pattern})(=?[<>]=?|==|:)(.+)")
_QUOTES = "'\u201c\u201d\u2018\u2019"


class _Mistake(Exception):
    """`meant` stands in for the one item that was being read."""

    def __init__(self, message: str, meant: str | None = None) -> None:
        self.message = message
        self.meant = meant


def split_outside_strings(text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split(separator)
    pieces, start = [], 0
    for match in re.finditer(f'{_STRING}|"|{re.escape(separator)}', text):
        if match[0] == '"':
            raise ScopeError("InvalidEffect", 'a quoted item must be closed, as in `tool:search,query="a b"`')
        if match[0] == separator:
            pieces.append(text[start : match.start()])
            start = match.end()
    return [*pieces, text[start:]]


def read_conditions(items: list[str], reading: Reading) -> dict[str, Condition]:
    """`items` are those of the whole effect, the tool's name first. Raises `ScopeError`."""
    conditions: dict[str, Condition] = {}
    places: dict[str, int] = {}

    def mistake(message: str, changes: dict[int, str | None] | None) -> ScopeError:
        mended = filter(None, ((changes or {}).get(at, item) for at, item in enumerate(items)))
        return ScopeError("InvalidCondition", message, (changes and "tool:" + ",".join(mended)) or None)

    for at, item in enumerate(items[1:], 1):
        if not item:
            raise mistake("a condition is missing after a comma, as in `amount=0..100`", {at: None})
        if at > 1 and not re.search("[=<>]", item.partition('"')[0]):
            if items[at - 1][-1].isdigit() and re.match(r"[0-9]{3}(?![0-9])", item):
                raise mistake("a number has no commas", {at - 1: items[at - 1] + item, at: None})
            raise mistake(
                "join values with `+`, as in `currency=EUR+USD`", {at - 1: f"{items[at - 1]}+{item}", at: None}
            )
        try:
            argument, condition = _read_condition(item, reading)
        except _Mistake as error:
            raise mistake(error.message, {at: error.meant} if error.meant else None) from None
        if argument in conditions:
            first = places[argument]
            both = conditions[argument].intersect(condition)
            joined = f"{argument}={both.text}" if both else f"{items[first]}+{item.partition('=')[2]}"
            problem = "an argument takes one condition" if both else "no value can meet both"
            raise mistake(f"`{argument}` has two conditions, and {problem}", {first: joined, at: None})
        conditions[argument], places[argument] = condition, at
    if reading != "effect" and (clash := _clash(conditions)):
        outer, inner = clash
        message = f"no value can meet the conditions on both `{outer}` and `{inner}`, which lies inside it"
        raise mistake(message, {places[outer]: None})
    return conditions


def _clash(conditions: dict[str, Condition]) -> tuple[str, str] | None:
    for inner, condition in conditions.items():
        for outer in (inner[: dot.start()] for dot in re.finditer(r"\.", inner)):
            if outer in conditions and not (conditions[outer].has(Constant.NONE) and condition.has(Constant.NONE)):
                return outer, inner
    return None


def _read_condition(item: str, reading: Reading) -> tuple[str, Condition]:
    if comparison := _COMPARISON.fullmatch(item):
        argument, sign, value = comparison.groups()
        if sign in ("==", ":"):
            raise _Mistake("a condition has one `=`, as in `currency=EUR`", f"{argument}={value}")
        meant = quote(sign[1:] + value) if read_number(value) is None else f"..{value}" if "<" in sign else f"{value}.."
        raise _Mistake("write a bound as a range, which includes its ends: `..100` or `100..`", f"{argument}={meant}")
    argument, equals, value = item.partition("=")
    if equals and (argument.endswith("!") or value.startswith("!")):
        raise _Mistake("a condition cannot be negated; use a `deny` line, with `except` if need be")
    if not equals:
        message = "a condition is `ARGUMENT=VALUE`; a tool's name with a comma goes in double quotes"
        raise _Mistake(message, f"{item}=true" if ARGUMENT.fullmatch(item) else None)
    if not ARGUMENT.fullmatch(argument):
        meant = re.sub(r"\[[0-9*]*\]|[\"']", "", argument).strip(".")
        message = "an argument's name has letters, digits, `_` and `-`, and dots that reach into objects"
        raise _Mistake(message, f"{meant}={value}" if ARGUMENT.fullmatch(meant) else None)
    try:
        return argument, _read_values(value, reading)
    except _Mistake as error:
        raise _Mistake(error.message, error.meant and f"{argument}={error.meant}") from None


def _read_values(value: str, reading: Reading) -> Condition:
    if not value:
        raise _Mistake('the value is missing; `none` is a missing argument, and `""` is empty text', "none")
    is_list = value[0] + value[-1] == "[]"
    if is_list and reading != "effect":
        raise _Mistake("a condition has no brackets: it is about each member of a list", value[1:-1] or "none")
    inside = value[1:-1] if is_list else value
    spelled = split_outside_strings(inside, "+") if inside else []
    members = []
    for at, each in enumerate(spelled):
        try:
            members.append(_read_member(each, reading))
        except _Mistake as error:
            if not each and '"' not in value and not is_list:
                raise _Mistake(error.message, quote(value) if at == 0 else "+".join(filter(None, spelled))) from None
            mended = error.meant and "+".join((*spelled[:at], error.meant, *spelled[at + 1 :]))
            raise _Mistake(error.message, mended and (f"[{mended}]" if is_list else mended)) from None
    if is_list and not all(map(is_single, members)):
        raise _Mistake("a list in brackets has single values", inside)
    return Condition(members, is_list=is_list)


def _read_member(spelled: str, reading: Reading) -> Member:
    if not spelled:
        raise _Mistake("a value is missing beside a `+`; text with a `+` goes in double quotes")
    if spelled in _CONSTANTS and (reading == "effect" or _CONSTANTS[spelled] is not Constant.OTHER):
        return _CONSTANTS[spelled]
    if (number := read_number(spelled)) is not None:
        return Range(number, number)
    if '"' not in spelled:
        if ".." in spelled:
            return _read_range(spelled)
        _refuse_look_alikes(spelled)
    elif not re.fullmatch(_STRING, spelled):
        raise _Mistake("double quotes go around a whole value", quote(spelled.replace('"', "")))
    glob = read_glob(spelled)
    if "" in glob[1:-1]:
        raise _Mistake("`**` means nothing in a value; one `*` will do", re.sub(r"\*+", "*", spelled))
    if len(glob) > 2 and reading != "restriction":
        meant = spelled[: spelled.index("*")] + spelled[spelled.rindex("*") :]
        raise _Mistake("a grant's value takes one `*`; only `deny` and `ask` take more", meant)
    return Text(glob)


def _read_range(spelled: str) -> Range:
    first, _, last = spelled.partition("..")
    low, high = read_number(first) if first else -INFINITY, read_number(last) if last else INFINITY
    if low is None or high is None:
        ends = [re.sub(r"[_$€£]|\.$|^\.", "", end) for end in (first, last)]
        is_numeric = all(not end or read_number(end) is not None for end in ends)
        message = "a range has plain numbers, as in `0..99.5`; text with `..` goes in double quotes"
        raise _Mistake(message, "..".join(ends) if is_numeric else quote(spelled))
    if low > high:
        raise _Mistake(f"no number lies in {quoted(spelled)}; the lower end comes first", f"{last}..{first}")
    return Range(low, high)


def _refuse_look_alikes(spelled: str) -> None:
    """As text, each of these would quietly match nothing."""
    if word := LOOK_ALIKE_WORDS.get(spelled.lower()):
        raise _Mistake(f"write `{word}`, or put the text {quoted(spelled)} in double quotes", word)
    if spelled[0] in _QUOTES:
        raise _Mistake("text goes in plain double quotes", quote(spelled.strip(_QUOTES)))
    if "|" in spelled:
        raise _Mistake("join values with `+`; text with a `|` goes in double quotes", spelled.replace("|", "+"))
    if spelled[0] in "[{" or spelled[-1] in "]}":
        bare = spelled.strip("[]{}")
        raise _Mistake("join values with `+`, and no brackets; text with them goes in double quotes", bare or None)
