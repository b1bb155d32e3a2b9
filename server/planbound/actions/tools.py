"""From a tool call to what it does, by a table of tools. The tables themselves are in `hosts`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.actions.builder import Builder, PastLimit
from planbound.actions.command_log import hider_of
from planbound.actions.path_text import path_of_uri
from planbound.actions.places import Places
from planbound.algebra import names
from planbound.base.masking import mask_credentials, masked_arguments
from planbound.base.text import printable, shorten, shown

Fields = Mapping[str, object]

_SUMMARY_CHARACTERS = 160
# Masking comes before the last cut, so that it sees whole credentials.
SUMMARY_SOURCE_CHARACTERS = 4 * _SUMMARY_CHARACTERS

_tool_scope = lru_cache(maxsize=512)(names.tool)


class OddArgument(Exception):
    """An argument, named by the message, is missing or has the wrong type."""


class ToolCall(NamedTuple):
    """One call, while its tool describes it."""

    tool: str
    fields: Fields
    places: Places
    folder: str | None
    builder: Builder

    def text(self, *keys: str, default: str | None = None) -> str:
        value = next((self.fields[key] for key in keys if self.fields.get(key) not in (None, "")), default)
        if not isinstance(value, str):
            raise OddArgument(keys[0])
        return value

    def file(self, family: str, path: str, size: int | None = None) -> None:
        self.builder.add(self.places.need(family, path, self.folder, size=size))

    def needs_own_grant(self) -> None:
        self.builder.add(Need(_tool_scope(self.tool)))

    def in_its_folder(self) -> "ToolCall":
        named = self.text("workdir", "working_directory", "cwd", default="")
        return self._replace(folder=self.places.join(self.folder, path_of_uri(named))) if named else self


class Tool(NamedTuple):
    describe: Callable[[ToolCall], None]
    # The arguments that say what a call is about. A call that has others, but none of these, may be another tool's.
    subjects: tuple[str, ...] = ()
    is_file_tool: bool = False
    # Its subject for people, where that is not simply one of `subjects`.
    summarize: Callable[[Fields], str | None] | None = None
    # The type of the sub-agent that a call starts.
    starts: Callable[[Fields], str] | None = None
    # If given, any other argument but a number or a flag makes a call unproven, since it may name another file.
    known_arguments: tuple[str, ...] | None = None

    def taking(self, *arguments: str) -> "Tool":
        return self._replace(known_arguments=arguments)


class ToolTable:
    """What the names of tools mean in one place. Any other name is `tool:NAME`."""

    def __init__(
        self,
        tools: Mapping[str, Tool],
        *,
        is_fixed: bool,
        namespaces: Collection[str] = (),
        amend: Callable[[Action, Places], Action] | None = None,
    ) -> None:
        """An agent's own tools are fixed. Where anybody may name a tool, a `define` line or other arguments win."""
        self.tools = tools
        self._is_fixed = is_fixed
        self._namespaces = namespaces
        self._amend = amend  # For what holds whichever tool is called.

    def is_fixed(self, tool: str) -> bool:
        return self._is_fixed and tool in self.tools

    def is_file_tool(self, tool: str) -> bool:
        return tool in self.tools and self.tools[tool].is_file_tool

    def name_in(self, namespace: str, tool: str) -> str:
        """The name of a tool that was called in a namespace."""
        if namespace.startswith("mcp__"):
            return f"{namespace.removesuffix('__')}__{tool.removeprefix('__')}"
        return f"{namespace}.{tool}" if namespace and namespace not in self._namespaces else tool

    def action_of(self, tool: str, arguments: object, places: Places, folder: str | None = None) -> Action:
        """What one call does. Never raises: what cannot be understood becomes a doubt."""
        if not tool.strip():
            return Action(doubts=("the call names no tool",))
        builder, fields = Builder(), _fields_of(arguments)
        builder.observed.append(_tool_scope(tool))
        known = self._find(tool, fields)
        describe = known.describe if known else ToolCall.needs_own_grant
        try:
            describe(ToolCall(tool, fields, places, folder and path_of_uri(folder), builder))
        except OddArgument as error:
            builder.doubt(f"`{tool}` has no usable `{error}` argument")
        except PastLimit as error:
            builder.doubt(str(error))
        if known and known.known_arguments is not None:
            others = (key for key, value in fields.items() if not isinstance(value, int | float | None))
            if (other := next((key for key in others if key not in known.known_arguments), None)) is not None:
                builder.doubt(f"`{tool}` has the argument `{shown(other, 40)}`, whose meaning is not known")
        return self._amend(builder.action(), places) if self._amend else builder.action()

    def started_by(self, tool: str, arguments: object) -> str | None:
        """The type of the sub-agent that this call starts, if it starts one."""
        known = self.tools.get(tool)
        return known.starts(_fields_of(arguments)) if known and known.starts else None

    def subject_of(self, tool: str, fields: Fields) -> Fields:
        """As little of the arguments as gives the same summary."""
        known, room = self._find(tool, fields), SUMMARY_SOURCE_CHARACTERS
        if known and known.summarize and (text := known.summarize(fields)) is not None:
            return {"": text[:room]}
        for key in known.subjects if known else ():
            if subject := fields.get(key):
                if isinstance(subject, str):
                    return {"": subject[:room]}
                if isinstance(subject, list):
                    return {"": [_brief(word) for word in subject[:40]]}
        return {key: _brief(value) for key, value in list(fields.items())[:8] if key and value is not None}

    def summarize(self, tool: str, arguments: object) -> str:
        return summary_of(self.subject_of(tool, _fields_of(arguments)))

    def _find(self, tool: str, fields: Fields) -> Tool | None:
        known = self.tools.get(tool)
        if known is None or self._is_fixed or not fields or any(key in fields for key in known.subjects):
            return known
        # Text that is no JSON object may well be the tool's own input, in a form that is not read.
        return known if fields.keys() == {"input"} else None


NO_TOOLS = ToolTable({}, is_fixed=False)
NO_EFFECT = Tool(lambda call: None)


def summary_of(subject: Fields, credentials: Sequence[str] = ()) -> str:
    """One short line about what `subject_of` gave, masked. `credentials` are those of the call's action."""
    whole, hide = subject.get(""), hider_of(credentials)
    if isinstance(whole, str):
        if credentials:
            from planbound.actions.shell.masked_line import mask_line  # Only such a call pays for the import.

            whole = mask_line(whole, 0, hide)
        text = mask_credentials(whole)
    else:
        words = whole if isinstance(whole, list) else [f"{key}={value}" for key, value in subject.items()]
        text = " ".join(masked_arguments([hide(word) for word in words]))
    return shorten(printable(text.strip()[: _SUMMARY_CHARACTERS + 1]), _SUMMARY_CHARACTERS)


def _fields_of(arguments: object) -> Fields:
    return arguments if isinstance(arguments, Mapping) else {"input": arguments}


def _brief(value: object) -> str:
    if isinstance(value, Mapping | list):
        return "[…]" if isinstance(value, list) else "{…}"
    try:
        return str(value)[:SUMMARY_SOURCE_CHARACTERS]
    except ValueError:  # A number with more digits than Python will write.
        return "…"
