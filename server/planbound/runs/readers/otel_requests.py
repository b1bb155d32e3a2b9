"""What a model's spans and events say of tool calls, and whether a tool's span answers each."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from planbound.runs.readers.otel_spans import Span
from planbound.runs.readers.text_calls import count_text_calls
from planbound.runs.readers.values import Fields, calls_in, mention_of, string_of, text_of
from planbound.runs.recorded_values import text_id
from planbound.runs.recorder import Mention

_OUTPUTS = (
    *("gen_ai.output.messages", "gen_ai.completion", "llm.output_messages", "gcp.vertex.agent.llm_response"),
    *("ai.response.toolCalls", "ai.result.toolCalls", "ai.response.text", "llm.function_call"),
)
_INPUTS = ("gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages", "ai.prompt.messages")
_FLAT_OUTPUTS = ("llm.output_messages.", "gen_ai.completion.")
_FLAT_CALL = re.compile(
    r"((?:llm\.(?:in|out)put_messages|gen_ai\.(?:completion|prompt))\.\d+\.(?:message\.)?"
    r"(?:tool_calls\.\d+|function_call))[._](?:tool_call\.)?(?:function\.)?(\w+)"
)
_FINISH_KEYS = ("finish_reason", "finish_reasons", "finishReason", "stop_reason")
_TOOL_FINISH = re.compile(r"tool[_-](?:call|use)|function_call", re.IGNORECASE)
_MAY_HOLD_CALL = re.compile(r"tool[_-]?(?:call|use|name)|function_?call|\"arguments\"", re.IGNORECASE)
_TOOL_EVENTS = ("tool_call", "tool_result", "tool.call", "tool.result")
_SOME_CALL = Mention("", "")


class Request(NamedTuple):
    """The calls that one span or event tells of. One with neither id nor name is any call from then on."""

    line: int
    start: float
    calls: list[Mention]


def shows_reply(span: Span) -> bool:
    """Whether a span records how a model answered, and so would show a call."""
    keys = (key for fields in _field_sets(span) for key in fields)
    return any(key in _OUTPUTS or key.startswith(_FLAT_OUTPUTS) or key.endswith(_FINISH_KEYS) for key in keys)


def calls_told_by(span: Span, *, is_model: bool) -> list[Mention]:
    calls = list(_calls_in_attributes(span.attributes))
    if is_model and not calls:
        calls += _calls_in(span.attributes.get("output.value"))
    for name, fields in span.events:
        calls += calls_in_event(name, fields)
    return calls


def calls_in_event(name: str, fields: Fields) -> Iterator[Mention]:
    if name.endswith(_TOOL_EVENTS):
        tool = next(filter(None, map(fields.get, ("gen_ai.tool.name", "tool_name", "function_name"))), "")
        call_id = next(filter(None, map(fields.get, ("gen_ai.tool.call.id", "call_id", "tool_use_id"))), "")
        yield Mention(text_id(call_id), string_of(tool))
    yield from _calls_in_attributes(fields)
    if name.startswith("gen_ai."):
        for key in ("message", "body", "content", "gen_ai.event.content"):
            yield from _calls_in(fields.get(key))
        if fields.get("tool_calls"):
            yield from _calls_in(fields["tool_calls"]) or [_SOME_CALL]


def unanswered(requests: list[Request], tools: list[tuple[float, Mention]]) -> Iterator[tuple[int, str]]:
    """The line and the tool's name of each call that none of these tool spans records."""
    asked = {call.id for request in requests for call in request.calls} - {""}
    recorded = {tool.id for _, tool in tools}
    names = Counter(tool.tool for _, tool in tools)
    # Spans that do not carry the model's id are paired by name.
    spare = Counter(tool.tool for _, tool in tools if tool.id not in asked)
    latest = max((start for start, _ in tools), default=None)
    seen: set[Mention] = set()
    for line, start, calls in requests:
        for call, times in Counter(calls).items():
            if call in seen:
                continue
            if call.id:
                seen.add(call)
                is_met = call.id in recorded or spare[call.tool] > 0
                spare[call.tool] -= call.id not in recorded
            else:
                is_met = names[call.tool] >= times if call.tool else latest is not None and latest >= start
            if not is_met:
                seen.add(call)
                yield line, call.tool


def _field_sets(span: Span) -> Iterator[Fields]:
    yield span.attributes
    yield from (fields for _, fields in span.events)


def _calls_in_attributes(attributes: Fields) -> Iterator[Mention]:
    flat: dict[str, Fields] = {}
    found: list[Mention] = []
    stops_for_tool = False
    for key, value in attributes.items():
        is_output = key in _OUTPUTS or key.startswith(_FLAT_OUTPUTS)
        if match := _FLAT_CALL.fullmatch(key):
            flat.setdefault(match[1], {})[match[2]] = value
        elif key.endswith(_FINISH_KEYS):
            stops_for_tool |= bool(_TOOL_FINISH.search(text_of(value)))
        elif key in _OUTPUTS or key in _INPUTS:
            found += _calls_in(value)
        if is_output and count_text_calls(text_of(value)):
            stops_for_tool = True
    yield from (*found, *map(mention_of, flat.values()))
    if stops_for_tool:
        yield _SOME_CALL


def _calls_in(value: object) -> list[Mention]:
    if isinstance(value, str):
        if not value.startswith(("[", "{")) or not _MAY_HOLD_CALL.search(value):
            return []
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return [_SOME_CALL]  # Exporters cut long values short.
    return [mention_of(call) for call in calls_in(value)]
