"""OpenTelemetry spans of tool calls, by the GenAI and OpenInference conventions."""

import ast
import json
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from planbound.actions.identity import identity_of
from planbound.base.errors import InputError
from planbound.base.text import quoted
from planbound.runs.readers.otel_requests import Request, calls_in_event, unanswered
from planbound.runs.readers.otel_spans import LogRecord, event_of, is_span, raw_spans, span_of
from planbound.runs.readers.otel_traces import SpanTree
from planbound.runs.readers.values import is_object, object_of, skip_unless_call, string_of, text_of
from planbound.runs.recorder import Mention, Recorder
from planbound.runs.records import Source
from planbound.runs.run import Outcome, Run

NAME = "otel"
_CONVENTIONS = ("gen_ai.", "openinference.", "llm.", "ai.", "traceloop.")
_OUTCOMES = {True: Outcome.FAILED, False: Outcome.OK, None: Outcome.UNKNOWN}
_LONGEST_LITERAL = 100_000


def recognises(value: Any) -> bool:
    return "resourceSpans" in object_of(value) or any(
        is_span(span) and ("name" in span or "operationName" in span) and "type" not in span
        for span, _, _ in raw_spans(value)
    )


def read(source: Source) -> Iterator[Run]:
    """One run a trace; traces of one conversation are one run."""
    strays = Recorder(source.path, NAME, source.root, source.tools)
    traces: dict[str, SpanTree] = defaultdict(SpanTree)
    logged: list[Request] = []  # By log records that name no trace.
    is_about_models = False
    for record_line, record in source.records:
        for raw, trace_id, parent in raw_spans(record):
            line = source.line_of(raw, record_line)
            if isinstance(raw, LogRecord):
                if calls := list(calls_in_event(*event_of(raw.raw))):
                    requests = traces[trace_id].requests if trace_id else logged
                    requests.append(Request(source.line_of(raw.raw, line), 0, calls))
            elif is_span(raw):
                span = span_of(raw, trace_id, parent)
                is_about_models = is_about_models or any(key.startswith(_CONVENTIONS) for key in span.attributes)
                traces[trace_id].add(line, span)
            elif is_object(strays, line, raw):
                if "execute_tool" in text_of([raw, None]):
                    strays.unreadable(line, "it may be a tool's span, but it has no span id")
                else:
                    skip_unless_call(strays, line, raw)
    runs = {name: members for name, members in _conversations(traces).items() if any(map(_may_have_calls, members))}
    if not runs and not is_about_models:
        raise InputError(f"{source.path} has no span that follows the GenAI or OpenInference conventions")
    if not runs and not any(trace.replies for trace in traces.values()):
        strays.missing(None, "no span records a tool's call or a model's reply, so calls may be missing")
    _note_unanswered(strays, logged, list(traces.values()))
    problems = strays.finish().problems
    for name, members in (runs or {"": []}).items():
        recorder = Recorder(source.path, NAME, source.root, source.tools, name)
        recorder.run.problems, problems = problems, []
        _record(recorder, members)
        yield recorder.finish()


def _may_have_calls(trace: SpanTree) -> bool:
    return bool(trace.tools or trace.requests or trace.cut_lines or any(trace.silent_agents()))


def _conversations(traces: dict[str, SpanTree]) -> dict[str, list[SpanTree]]:
    """Traces belong together when they share a conversation's id, or one's history holds a call of the other."""
    leaders = {trace_id: trace_id for trace_id in traces}

    def leader_of(trace_id: str) -> str:
        while leaders[trace_id] != trace_id:
            leaders[trace_id] = leaders[leaders[trace_id]]
            trace_id = leaders[trace_id]
        return trace_id

    makers = {tool.call_id: trace_id for trace_id, trace in traces.items() for tool in trace.tools if tool.call_id}
    starters: dict[str, str] = {}
    for trace_id, trace in traces.items():
        own = {tool.call_id for tool in trace.tools}
        told = (call.id for request in trace.requests for call in request.calls if call.id not in own)
        others = [starters.setdefault(conversation, trace_id) for conversation in trace.conversations]
        for other in (*others, *(makers[call_id] for call_id in told if call_id in makers)):
            leaders[leader_of(trace_id)] = leader_of(other)
    groups: dict[str, list[SpanTree]] = defaultdict(list)
    for trace_id, trace in traces.items():
        groups[leader_of(trace_id)].append(trace)
    named: dict[str, list[SpanTree]] = defaultdict(list)
    for leader, members in groups.items():
        named[next((each for trace in members for each in trace.conversations), leader)] += members
    return named


def _record(recorder: Recorder, traces: list[SpanTree]) -> None:
    recorder.tick(min((trace.start for trace in traces), default=None))
    tools = [(tool, trace) for trace in traces for tool in trace.tools]
    for tool, trace in sorted(tools, key=lambda each: each[0].start):
        span, call_id = tool.span, tool.call_id or tool.span.id
        recorder.tick(span.start)
        recorder.agent = trace.agents_above(span)
        if call := recorder.call(tool.line, call_id, tool.name, _without_repr(tool.arguments), free_text=True):
            if tool.arguments is None:
                # Recording arguments is opt-in. Without them, nothing says that two calls are the same.
                call.fingerprint = identity_of(call.tool, len(recorder.run.calls))
            recorder.result(tool.line, call_id, _OUTCOMES[span.failed], text_of(tool.result))
    _note_unanswered(recorder, [request for trace in traces for request in trace.requests], traces)
    for trace in traces:
        for line in trace.silent_agents():
            recorder.missing(line, "an agent ran here, but no span records its tools' calls or its model's replies")
        for line in trace.cut_lines:
            recorder.missing(line, "the exporter dropped attributes of this span, which may be a tool's call")


def _note_unanswered(recorder: Recorder, requests: list[Request], traces: list[SpanTree]) -> None:
    tools = [(tool.start, Mention(tool.call_id, string_of(tool.name))) for trace in traces for tool in trace.tools]
    for line, name in unanswered(requests, tools):
        recorder.missing(line, f"this tells of a call of {quoted(name) if name else 'a tool'} that no span records")


def _without_repr(arguments: object) -> object:
    """LangChain records a Python `repr`. Only literals are parsed; nothing is run."""
    if not isinstance(arguments, str) or not arguments.startswith("{'") or len(arguments) > _LONGEST_LITERAL:
        return arguments
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.dumps(ast.literal_eval(arguments))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        return arguments
