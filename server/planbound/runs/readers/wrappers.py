"""The wrappers in which people save a model API's messages: lists, requests, responses, logs of both, data sets."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from planbound.runs.readers.streams import assembled, content_of_event
from planbound.runs.readers.values import Fields, list_of, object_of, string_of
from planbound.runs.recorded_values import text_id

_HISTORY_KEYS = ("messages", "traj", "input", "items", "conversation", "history")
_RESPONSE_KEYS = ("response", "result")
_REPLY_KEYS = ("message", "completion")
_NOT_EVENTS = ("tools", "info", "request", "kwargs")  # Definitions, settings and expected answers.
_SAMPLE_KEYS = ("task_id", "custom_id")
_TOOL_STOPS = ("tool_calls", "function_call")


class Exchange(NamedTuple):
    """What a model was sent, and what it answered. Either may be empty."""

    history: list[Any]
    reply: list[Any]
    name: str = ""
    is_sample: bool = False  # One of a data set or a batch, whose members have nothing to do with each other.
    response_id: str = ""
    previous_id: str = ""  # The response that it carries on.
    conversation_id: str = ""
    is_kept_by_server: bool = False  # The history holds only what is new.
    has_more: bool | None = None  # Of one page of a list.
    hides_calls: bool = False  # The response tells of calls that its messages do not hold.
    rest: Fields | None = None  # What else the wrapper holds.
    other_histories: tuple[list[Any], ...] = ()


def messages_in(value: object) -> Iterator[Fields]:
    """Every message of one record, for telling its format."""
    for unit in value if isinstance(value, list) else [value]:
        if content := content_of_event(unit):
            yield content
        else:
            exchange = exchange_in(unit)
            yield from map(object_of, [*exchange.history, *exchange.reply] if exchange else [unit])


def exchange_in(value: object) -> Exchange | None:
    if isinstance(value, list):
        return Exchange(value, [], conversation_id=_conversation_of(value))
    if not isinstance(value, dict) or "role" in value or "call_id" in value:
        return None
    if value.get("object") == "list" and isinstance(value.get("data"), list):
        return Exchange([], _oldest_first(value["data"]), has_more=bool(value.get("has_more")))
    request = _body(value.get("request")) or _body(value)
    response = next(filter(None, (_response_of(value.get(key)) for key in _RESPONSE_KEYS)), value)
    key = next((key for key in _HISTORY_KEYS if isinstance(request.get(key), list)), None)
    history = request[key] if key else []
    if isinstance(request.get("input"), str) and "type" not in request:
        history = [{"role": "user", "content": request["input"]}]
    reply = _reply_in(response)
    if not reply and (history or response is not value):
        last = (object_of(response.get(each)) for each in _REPLY_KEYS)
        reply = [message for message in last if "role" in message and message not in history]
    if not (key or history or reply or response.get("object") == "response"):
        return None
    previous_id = string_of(request.get("previous_response_id")) or string_of(response.get("previous_response_id"))
    held_id = _id_of(request.get("conversation")) or _id_of(response.get("conversation"))
    rest = {key: member for key, member in value.items() if key not in (*_HISTORY_KEYS, *_NOT_EVENTS)}
    rest.update((key, response) for key in _RESPONSE_KEYS if isinstance(rest.get(key), list) and reply)
    return Exchange(
        history,
        reply,
        next((text_id(value[key]) for key in (*_SAMPLE_KEYS, "name", "id") if key in value), ""),
        any(key in value for key in _SAMPLE_KEYS),
        string_of(response.get("response_id")) or string_of(response.get("id")),
        previous_id,
        held_id or _id_of(value.get("conversation_id")) or _conversation_of(history),
        bool(previous_id or held_id),
        None,
        _hides_calls(response),
        rest,
        tuple(request[each] for each in _HISTORY_KEYS if each != key and isinstance(request.get(each), list)),
    )


def _body(value: object) -> Fields:
    fields = object_of(value)
    return object_of(fields.get("body")) or fields


def _response_of(value: object) -> Fields:
    """A response, or the events in which it was streamed."""
    if not isinstance(value, list):
        return _body(value)
    whole = [member for _, member in assembled((0, event) for event in value)]
    if len(whole) == 1 and _reply_in(object_of(whole[0])):
        return object_of(whole[0])
    return {"output": [each for each in whole if not {"role", "type"}.isdisjoint(object_of(each))], "events": whole}


def _reply_in(response: Fields) -> list[Any]:
    if "choices" in response:
        return [choice.get("message", choice) for choice in map(object_of, list_of(response["choices"]))]
    return [response] if "role" in response else list_of(response.get("output"))


def _hides_calls(response: Fields) -> bool:
    for choice in map(object_of, list_of(response.get("choices"))):
        if choice.get("finish_reason") in _TOOL_STOPS and not any(
            map(object_of(choice.get("message")).get, _TOOL_STOPS)
        ):
            return True
    return "choices" in response and bool(response.get("search_results") or response.get("citations"))


def _id_of(value: object) -> str:
    return text_id(value.get("id") if isinstance(value, dict) else value)


def _conversation_of(messages: list[Any]) -> str:
    return text_id(object_of(messages[0]).get("conversation_id")) if messages else ""


def _oldest_first(items: list[Any]) -> list[Any]:
    """A list endpoint gives the newest first unless it is asked otherwise. Then a result comes before its call."""
    first_kinds: dict[str, str] = {}
    for item in map(object_of, items):
        if call_id := text_id(item.get("call_id")):
            if call_id in first_kinds:
                return items[::-1] if first_kinds[call_id].endswith("_output") else items
            first_kinds[call_id] = string_of(item.get("type"))
    return items
