"""OpenTelemetry spans of tool calls, by the GenAI and OpenInference conventions."""

import ast
import json
import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from planbound.actions.identity import identity_of
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.runs.readers.otel_spans import Span, is_span, raw_spans, span_of
from planbound.runs.readers.values import Fields, is_object, object_of, skip_unless_call, string_of, text_of
from planbound.runs.recorder import Recorder, seconds_of
from planbound.runs.records import Source
from planbound.runs.run import Outcome, Run

NAME = "otel"
_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_IDS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "tool_arguments"),
    *("input.value", "traceloop.entity.input"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result", "tool_response"),
    *("output.value", "traceloop.entity.output"),
)
_CONVENTIONS = ("gen_ai.", "openinference.", "llm.", "ai.", "traceloop.")
_OUTCOMES = {True: Outcome.FAILED, False: Outcome.OK, None: Outcome.UNKNOWN}
_LONGEST_LITERAL = 100_000


class _Node(NamedTuple):
    parent: str
    agent: str


class _Trace:
    def __init__(self) -> None:
        self.nodes: dict[str, _Node] = {}
        self.tools: dict[tuple[str, str], tuple[float, int, Span]] = {}
        self.start = math.inf
        self.conversation = ""
        self.request_line: int | None = None  # Where a model first asks for a tool.


def recognises(value: Any) -> bool:
    return "resourceSpans" in object_of(value) or any(
        is_span(span) and ("name" in span or "operationName" in span) and "type" not in span
        for span in raw_spans(value)
    )


def read(source: Source) -> Iterator[Run]:
    """One run a trace; traces of one conversation are one run."""
    strays = Recorder(source.path, NAME, source.root, source.tools)
    traces: dict[str, _Trace] = {}
    is_about_models = False
    for record_line, record in source.records:
        for raw in raw_spans(record):
            line = source.line_of(raw, record_line)
            if is_span(raw):
                span = span_of(raw)
                is_about_models = is_about_models or any(key.startswith(_CONVENTIONS) for key in span.attributes)
                _add(traces.setdefault(span.trace, _Trace()), line, span)
            elif is_object(strays, line, raw):
                if "execute_tool" in text_of([raw, None]):
                    strays.unreadable(line, "it may be a tool's span, but it has no span id")
                else:
                    skip_unless_call(strays, line, raw)
    runs: dict[str, list[_Trace]] = {}
    for trace_id, trace in traces.items():
        if trace.tools or trace.request_line:
            runs.setdefault(trace.conversation or trace_id, []).append(trace)
    if not runs and not is_about_models:
        raise InputError(f"{source.path} has no span that follows the GenAI or OpenInference conventions")
    for name, members in (runs or {"": []}).items():
        recorder = Recorder(source.path, NAME, source.root, source.tools, name)
        recorder.run.problems, strays.run.problems = strays.run.problems, []
        _record(recorder, members)
        yield recorder.finish()


def _add(trace: _Trace, line: int, span: Span) -> None:
    attributes = span.attributes
    operation = attributes.get("gen_ai.operation.name")
    kind = string_of(_first(attributes, ("openinference.span.kind", "traceloop.span.kind"))).upper()
    is_agent = operation == "invoke_agent" or kind == "AGENT"
    agent = string_of(_first(attributes, ("gen_ai.agent.name", "agent.name"))) if is_agent else ""
    trace.nodes[span.id] = _Node(span.parent, agent)
    trace.conversation = trace.conversation or string_of(_first(attributes, ("gen_ai.conversation.id", "session.id")))
    start = seconds_of(span.start)
    if start is not None:
        trace.start = min(start, trace.start)
    by_name = (
        span.name.startswith("execute_tool") or "ai.toolCall.name" in attributes or "gen_ai.tool.name" in attributes
    )
    if operation == "execute_tool" or kind == "TOOL" or (operation is None and not kind and by_name):
        # Google's ADK adds one span that sums up parallel calls, each of which has its own.
        if not string_of(attributes.get("gen_ai.tool.name")).startswith("(merged"):
            kept = {key: attributes[key] for key in (*_NAMES, *_IDS, *_ARGUMENTS, *_RESULTS) if key in attributes}
            # An exporter that retries sends the same span twice.
            key = span.id, identity_of(span.name, [start, kept])
            trace.tools.setdefault(key, (start or 0, line, span._replace(attributes=kept)))
    elif trace.request_line is None and _asks_for_tool(attributes):
        trace.request_line = line


def _asks_for_tool(attributes: Fields) -> bool:
    outputs = ("llm.output_messages.", "gen_ai.completion.")
    if any(key.startswith(outputs) and ".tool_calls." in key for key in attributes):
        return True
    return '"tool_call"' in text_of(attributes.get("gen_ai.output.messages"))


def _record(recorder: Recorder, traces: list[_Trace]) -> None:
    recorder.tick(min((trace.start for trace in traces), default=None))
    tools = [(*tool, trace) for trace in traces for tool in trace.tools.values()]
    for _, line, span, trace in sorted(tools, key=lambda tool: tool[0]):
        attributes = span.attributes
        recorder.tick(span.start)
        recorder.agent = _agents_above(trace, span)
        call_id = _first(attributes, _IDS) or span.id
        name = _first(attributes, _NAMES) or span.name.removeprefix("execute_tool").strip()
        arguments = _first(attributes, _ARGUMENTS)
        if call := recorder.call(line, call_id, name, _without_repr(arguments), free_text=True):
            if arguments is None:
                # Recording arguments is opt-in. Without them, nothing says that two calls are the same.
                call.fingerprint = identity_of(call.tool, len(recorder.run.calls))
            recorder.result(line, call_id, _OUTCOMES[span.failed], text_of(_first(attributes, _RESULTS)))
    for trace in traces:
        if trace.request_line is not None and not tools:
            recorder.unreadable(trace.request_line, "a model asks for a tool here, but no span records any tool's call")


def _agents_above(trace: _Trace, span: Span) -> tuple[str, ...]:
    """The agents that a span lies under, but the outermost. Two layers may each open a span for one agent."""
    chain: list[str] = []
    node = trace.nodes.get(span.parent) if span.parent else None
    for _ in range(limits.JSON_DEPTH):
        if node is None:
            break
        if node.agent and (not chain or chain[-1].replace("-", "_") != node.agent.replace("-", "_")):
            chain.append(node.agent)
        node = trace.nodes.get(node.parent) if node.parent else None
    return tuple(reversed(chain[:-1]))


def _first(attributes: Fields, keys: tuple[str, ...]) -> object:
    return next((attributes[key] for key in keys if attributes.get(key) is not None), None)


def _without_repr(arguments: object) -> object:
    """LangChain records a Python `repr`. Only literals are parsed; nothing is run."""
    if not isinstance(arguments, str) or not arguments.startswith("{'") or len(arguments) > _LONGEST_LITERAL:
        return arguments
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.dumps(ast.literal_eval(arguments))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        return arguments
