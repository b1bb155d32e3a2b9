"""The spans of one trace: which are tool calls, and under which agents they lie."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from planbound.actions.identity import identity_of
from planbound.base import limits
from planbound.runs.readers.otel_requests import Request, calls_told_by, shows_reply
from planbound.runs.readers.otel_spans import Span
from planbound.runs.readers.values import Fields, string_of
from planbound.runs.recorded_values import seconds_of, text_id

_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name", "mcp.tool.name", "tool_name")
_IDS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id", "tool_use_id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "tool_arguments"),
    *("gen_ai.tool.args", "gen_ai.tool.arguments", "input.value", "traceloop.entity.input"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result", "tool_response"),
    *("output.value", "traceloop.entity.output"),
)
_PLACEHOLDERS = ("__REDACTED__", "[REDACTED]", "<REDACTED>", "[redacted]", "<redacted>")
_MCP_CALL = "tools/call"


class ToolSpan(NamedTuple):
    start: float
    line: int
    span: Span  # Without its attributes.
    name: object
    call_id: str  # Empty when it is not recorded.
    arguments: object
    result: object
    is_mcp: bool


class _Node(NamedTuple):
    parent: str
    line: int
    agent: str | None  # Its name, which may be empty, if the span is an agent's.
    is_workflow: bool


class SpanTree:
    """Add every span before asking anything."""

    def __init__(self) -> None:
        self.start = math.inf
        self.conversations: dict[str, None] = {}
        self.requests: list[Request] = []
        self.cut_lines: list[int] = []  # Of spans that lost whatever says what they are.
        self.replies: set[str] = set()  # The spans that show how a model answered.
        self._nodes: dict[str, _Node] = {}
        self._tools: dict[tuple[str, str], ToolSpan] = {}

    def add(self, line: int, span: Span) -> None:
        attributes = span.attributes
        operation = attributes.get("gen_ai.operation.name")
        kind = string_of(_first(attributes, ("openinference.span.kind", "traceloop.span.kind"))).upper()
        agent = _agent_of(span, operation, kind)
        self._nodes[span.id] = _Node(span.parent, line, agent, operation == "invoke_workflow" or kind == "WORKFLOW")
        if conversation := text_id(_first(attributes, ("gen_ai.conversation.id", "session.id"))):
            self.conversations[conversation] = None
        start = seconds_of(span.start)
        if start is not None:
            self.start = min(start, self.start)
        if _is_tool(span, operation, kind):
            tool = _tool_of(span, start or 0, line)
            # Google's ADK adds one span that sums up parallel calls, each of which has its own.
            if not string_of(tool.name).startswith("(merged"):
                # An exporter that retries sends the same span twice.
                self._tools.setdefault((span.id, identity_of(span.name, [start, *tool[3:]])), tool)
            return
        if calls := calls_told_by(span, is_model=kind == "LLM"):
            self.requests.append(Request(line, start or 0, calls))
        if agent is None and (shows_reply(span) or (kind == "LLM" and "output.value" in attributes)):
            self.replies.add(span.id)
        elif span.is_cut and operation is None and not kind:
            self.cut_lines.append(line)

    @cached_property
    def tools(self) -> list[ToolSpan]:
        """One for each call. A framework, an MCP client and its server may each open a span for the same one."""
        by_id = {tool.span.id: tool for tool in self._tools.values()}
        calls = {id(tool): tool for tool in self._tools.values()}
        inner_of: dict[str, ToolSpan] = {}
        for tool in self._tools.values():
            outer = next((by_id[each] for each in self._above(tool.span.id) if each in by_id), None)
            # A second span under the same one is a second call.
            if outer and _is_same_call(outer, tool) and inner_of.setdefault(outer.span.id, tool) is tool:
                del calls[id(tool)]
        merged = [_merged(tool, inner_of) for tool in calls.values()]
        return [*merged, *inner_of.values()]  # Any that are left are each other's parents.

    def agents_above(self, span: Span) -> tuple[str, ...]:
        """The sub-agents that a span lies under. Two layers may each open a span for one agent."""
        chain: list[str] = []
        nodes = [self._nodes[each] for each in self._above(span.id)]
        for node in reversed(nodes):
            if node.agent and (not chain or _spelling(chain[-1]) != _spelling(node.agent)):
                chain.append(node.agent)
        # The outermost is the main agent only if nothing else can have started it.
        is_main = len(self._outermost) == 1 and not any(node.is_workflow for node in nodes) and self._is_whole(nodes)
        return tuple(chain[1:] if is_main else chain)

    def silent_agents(self) -> Iterator[int]:
        """The lines of agents' spans under which neither a tool's call nor a model's reply is recorded."""
        shown = self.replies | {tool.span.id for tool in self._tools.values()}
        covered: set[str] = set()
        has_orphan = False  # The spans between it and its agent were not exported, so it may be any agent's.
        for span_id in shown:
            covered.update(above := list(self._above(span_id)))
            has_orphan |= not above or bool(self._nodes[above[-1]].parent)
        parents = {node.parent for node in self._nodes.values()}
        for span_id, node in self._nodes.items():
            is_leaf = node.parent in self._nodes and span_id not in parents
            if node.agent is not None and span_id not in covered and (is_leaf or not has_orphan):
                yield node.line

    @cached_property
    def _outermost(self) -> set[str]:
        named = {span_id: node.agent for span_id, node in self._nodes.items() if node.agent}
        return {_spelling(name) for span_id, name in named.items() if named.keys().isdisjoint(self._above(span_id))}

    @staticmethod
    def _is_whole(ancestors: list[_Node]) -> bool:
        return not ancestors or not ancestors[-1].parent

    def _above(self, span_id: str) -> Iterator[str]:
        for _ in range(limits.JSON_DEPTH):
            span_id = self._nodes[span_id].parent
            if not span_id or span_id not in self._nodes:
                return
            yield span_id


def _agent_of(span: Span, operation: object, kind: str) -> str | None:
    name = string_of(_first(span.attributes, ("gen_ai.agent.name", "agent.name")))
    if operation == "invoke_agent":
        return name or (span.name.removeprefix("invoke_agent ") if span.name.startswith("invoke_agent ") else "")
    # LangChain gives this kind to any step with "agent" in its name, so a nameless one counts only at the top.
    return name if kind == "AGENT" and (name or not span.parent) else None


def _is_tool(span: Span, operation: object, kind: str) -> bool:
    attributes = span.attributes
    if operation == "execute_tool" or kind == "TOOL" or attributes.get("mcp.method.name") == _MCP_CALL:
        return True
    is_named = "ai.toolCall.name" in attributes or "gen_ai.tool.name" in attributes
    by_name = is_named or attributes.get("span.type") == "tool" or span.name.startswith(("execute_tool", _MCP_CALL))
    return operation is None and not kind and by_name


def _tool_of(span: Span, start: float, line: int) -> ToolSpan:
    attributes = span.attributes
    arguments = _first(attributes, _ARGUMENTS)
    return ToolSpan(
        start,
        line,
        span._replace(attributes={}, events=()),
        _first(attributes, _NAMES) or span.name.removeprefix("execute_tool").removeprefix(_MCP_CALL).strip(),
        text_id(_first(attributes, _IDS)),
        None if arguments in _PLACEHOLDERS else arguments,
        _first(attributes, _RESULTS),
        "mcp.method.name" in attributes or span.name.startswith(_MCP_CALL),
    )


def _is_same_call(outer: ToolSpan, inner: ToolSpan) -> bool:
    if outer.name != inner.name or outer is inner:
        return False
    return inner.is_mcp or (bool(inner.call_id) and inner.call_id == outer.call_id)


def _merged(tool: ToolSpan, inner_of: dict[str, ToolSpan]) -> ToolSpan:
    """An inner span may record what the outer one does not."""
    inner: ToolSpan | None = tool
    while inner and (inner := inner_of.pop(inner.span.id, None)):
        failed = tool.span.failed if tool.span.failed is not None else inner.span.failed
        tool = tool._replace(
            span=tool.span._replace(failed=failed),
            arguments=inner.arguments if tool.arguments is None else tool.arguments,
            result=inner.result if tool.result is None else tool.result,
        )
    return tool


def _spelling(agent: str) -> str:
    return agent.replace("-", "_")


def _first(attributes: Fields, keys: tuple[str, ...]) -> object:
    return next((attributes[key] for key in keys if attributes.get(key) is not None), None)
