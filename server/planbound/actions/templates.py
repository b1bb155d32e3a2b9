"""The effects of a tool that a `define` line describes. A value is data: it never changes a template's structure."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from math import prod

from planbound.actions.action import Action, Need, Unknown
from planbound.actions.argument_values import value_of
from planbound.actions.builder import Builder, PastLimit, byte_size
from planbound.actions.declared_commands import declared_need
from planbound.actions.path_text import path_of_uri
from planbound.actions.places import Places
from planbound.actions.urls import need_for, scheme_of
from planbound.algebra import names
from planbound.algebra.commands import CommandScope
from planbound.algebra.condition_syntax import read_conditions
from planbound.algebra.conditions import Condition, Text
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import read_data_class, split_expression
from planbound.algebra.globs import Glob
from planbound.algebra.items import read_glob, read_item
from planbound.algebra.network import DataClass
from planbound.algebra.paths import PATH_FAMILIES
from planbound.algebra.tool_scopes import with_conditions
from planbound.base import limits
from planbound.base.json_numbers import RoundedFloat
from planbound.base.text import printable

Arguments = Mapping[str, object]

_HOLE = re.compile(r"\{([^\W\d][\w-]*+(?>(?:\.[\w-]++)*))\}")
_NETWORK_SCHEMES = ("", "http", "https", "ws", "wss", "ftp", "ftps")
_FOLDER_KEYS = ("workdir", "working_directory", "cwd")
_PAYLOAD_KEYS = ("content", "text", "body", "data")


def defined_action(
    tool: str, templates: Sequence[str], arguments: Arguments | None, places: Places, folder: str | None = None
) -> Action:
    builder = Builder()
    if tool.strip():
        builder.observed.append(names.tool(tool))
    for template in templates:
        try:
            if template.startswith("shell:"):
                _add_shell_lines(builder, template[len("shell:{") : -1], arguments or {}, places, folder)
                continue
            for found in _fill(template, arguments or {}, places, folder):
                builder.add(found)
        except (_UnusableValue, PastLimit) as error:
            builder.doubt(str(error))
        except ScopeError as error:
            builder.doubt(f"the arguments do not make `{printable(template)}` an effect: {error}")
    return builder.action()


class _UnusableValue(Exception):
    """A hole cannot be filled. The message is the doubt."""


def _add_shell_lines(builder: Builder, hole: str, arguments: Arguments, places: Places, folder: str | None) -> None:
    """Text is a line for a shell. A list is the words of one command, which no shell reads."""
    from planbound.actions.shell.effects import add_command  # Most templates do not pay for the import.

    value = value_of(arguments, hole)
    words = [member.glob[0] for member in value.members if isinstance(member, Text)] if value else []
    if value is None or not words or len(words) < len(value.members):
        raise _UnusableValue(f"the call has no usable `{hole}` argument")
    if value.is_list and (hole not in arguments or any(len(word.split()) > 1 for word in words[:1])):
        raise _UnusableValue(f"the call's `{hole}` argument may be several lines, or the words of one")
    named = next((arguments[key] for key in _FOLDER_KEYS if arguments.get(key) not in (None, "")), "")
    if not isinstance(named, str):
        raise _UnusableValue("the call's working folder is not text")
    environment = arguments.get("env")
    variables = [str(name) for name in environment] if isinstance(environment, Mapping) else []
    start = places.join(folder, path_of_uri(named)) if named else folder
    add_command(builder, words if value.is_list else words[0], places, start, variables)


def _conditions(items: list[str], arguments: Arguments) -> dict[str, Condition]:
    """A hole that is a whole value keeps its type, and its list."""
    conditions = {}
    for item in items[1:]:
        argument, _, spelled = item.partition("=")
        if hole := _HOLE.fullmatch(spelled):
            if value := value_of(arguments, hole[1]):
                conditions[argument] = value
        elif _HOLE.search(spelled):
            texts = [Text((text,)) for (text,) in _fillings((read_item(spelled),), arguments)]
            conditions[argument] = Condition(texts, is_list=len(texts) > 1)
        else:
            conditions |= read_conditions([items[0], item], "effect")
    return conditions


def _fill(template: str, arguments: Arguments, places: Places, folder: str | None) -> Iterator[Need | Unknown]:
    kind, items = split_expression(template)
    family = kind.partition("-")[0]
    if family == "exec":
        argv = [word for item in items for (word,) in _fillings((read_item(item),), arguments, may_be_none=True)]
        yield declared_need(CommandScope(argv, prefix=kind == "exec-prefix"))
    elif family == "net":
        for host, *rest in _fillings(tuple(map(read_item, items)), arguments):
            if scheme_of(host) not in _NETWORK_SCHEMES:
                if host.strip()[:7].lower() == "file://":  # So that a `deny` on the file holds, whoever says yes.
                    yield from _file_behind(path_of_uri(host.strip()), places, folder)
                raise _UnusableValue("a URL's scheme is not one that names a host")
            methods = rest[0].split("+") if rest else []
            data_class = read_data_class(rest[1]) if len(rest) > 1 else DataClass.PUBLIC
            # `{tenant}.example.com` with a slash in the value lands on another host, just as the URL would.
            need, size = need_for(host, methods, data_class, tree=kind == "net-tree"), _payload_size(arguments)
            yield need._replace(size=0 if size is None and {*map(str.upper, methods)} <= {"GET", "HEAD"} else size)
    else:
        written = read_glob(items[0])
        for glob in _fillings(written, arguments):
            if family not in PATH_FAMILIES:
                yield Need(with_conditions(names.NameScope(family, glob), _conditions(items, arguments)))
                continue
            size = _payload_size(arguments) if family == "write" else None
            # A template that spells its own start means the project; only a value can be relative to the call.
            yield _path_need(kind, glob, places, folder if written[0].startswith("{") else None, size)


def _file_behind(path: str, places: Places, folder: str | None) -> Iterator[Need]:
    if isinstance(need := places.need("read", path, folder, size=0), Need):
        yield need.as_observed()


def _path_need(kind: str, glob: Glob, places: Places, folder: str | None, size: int | None) -> Need | Unknown:
    family, _, tree = kind.partition("-")
    if len(glob) == 1:
        return places.need(family, path_of_uri(glob[0]), folder, tree=bool(tree), size=size)
    base, slash, head = glob[0].rpartition("/")
    name: Glob | None = (head, *glob[1:])
    if deep := (head, glob[1]) == ("", "") and len(glob) > 2:
        name = (glob[2].removeprefix("/"), *glob[3:]) if glob[2] else None
    return places.need(family, base + slash or ".", folder, tree=deep, name=name, size=size)


def _fillings(texts: tuple[str, ...], arguments: Arguments, *, may_be_none: bool = False) -> Iterator[tuple[str, ...]]:
    """`texts` with their holes filled, once for each member of a list."""
    holes = list(dict.fromkeys(hole for text in texts for hole in _HOLE.findall(text)))
    choices = [_values(hole, arguments) for hole in holes]
    if not may_be_none and [] in choices:  # To many tools, no paths means all paths.
        raise _UnusableValue(f"the call's `{holes[choices.index([])]}` argument is an empty list")
    if prod(map(len, choices)) > limits.EFFECTS_PER_CALL:
        raise PastLimit(f"the call has more than {limits.EFFECTS_PER_CALL:,} effects")
    for chosen in product(*choices):
        values = dict(zip(holes, chosen, strict=True))
        yield tuple(_filled(text, values) for text in texts)


def _filled(text: str, values: dict[str, str]) -> str:
    return _HOLE.sub(lambda hole: values[hole[1]], text)


def _values(hole: str, arguments: Arguments) -> list[str]:
    found: list[object] = [arguments]
    for key in [hole] if hole in arguments else hole.split("."):
        values = [holder.get(key) if isinstance(holder, Mapping) else None for holder in found]
        found = [member for value in values for member in (value if isinstance(value, list) else (value,))]
    if not all(isinstance(value, str | int | float | Decimal) and type(value) is not RoundedFloat for value in found):
        raise _UnusableValue(f"the call has no usable `{hole}` argument")
    return [_as_text(value) for value in found]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else str(value) if isinstance(value, Decimal) else json.dumps(value)


def _payload_size(arguments: Arguments) -> int | None:
    payload = next((arguments[key] for key in _PAYLOAD_KEYS if arguments.get(key) is not None), None)
    if isinstance(payload, dict | list):
        try:
            payload = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
        except (TypeError, ValueError, RecursionError):
            return None
    return byte_size(payload)
