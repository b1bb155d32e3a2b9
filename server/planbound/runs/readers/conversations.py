"""The wrappers in which people save a model API's messages: lists, requests, responses, logs of both, data sets."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from planbound.runs.readers.values import Fields, is_object, list_of, object_of, skip_unless_call, string_of
from planbound.runs.recorder import Recorder, text_id
from planbound.runs.records import Record, Source
from planbound.runs.run import Call, Run

_HISTORY_KEYS = ("messages", "traj", "input", "items", "conversation", "history")
_REPLY_KEYS = ("message", "completion")
_NOT_EVENTS = ("tools", "info", "request", "kwargs")  # Definitions, settings and expected answers.
_NAME_KEYS = ("task_id", "custom_id", "name", "id")


class Conversation(NamedTuple):
    history: list[Any]
    reply: list[Any]
    name: str = ""
    follows: bool = False  # The server holds the earlier turns.
    rest: Fields | None = None  # What else the wrapper holds.
    other_histories: tuple[list[Any], ...] = ()


def read_conversations(
    source: Source, format_name: str, read_message: Callable[[Recorder, int, Fields, Source], None]
) -> Iterator[Run]:
    """One run a conversation. Loose messages are one run, and so are requests that each carry on the one before."""
    recorder: Recorder | None = None
    previous: list[Any] = []
    replied: list[Call] = []

    def read_all(recorder: Recorder, line: int, messages: list[Any]) -> None:
        for message in messages:
            if is_object(recorder, line := source.line_of(message, line), message):
                read_message(recorder, line, message, source)

    for line, value in _units(source):
        conversation = conversation_in(value)
        history = conversation.history if conversation else []
        extends = bool(previous) and len(history) > len(previous) and history[: len(previous)] == previous
        starts_afresh = bool(conversation and history and not (extends or conversation.follows))
        if recorder and starts_afresh and (recorder.run.calls or previous):
            yield recorder.finish()
            recorder, previous, replied = None, [], []
        recorder = recorder or Recorder(
            source.path, format_name, source.root, source.tools, conversation.name if conversation else ""
        )
        if conversation is None:
            read_all(recorder, line, [value])
            continue
        recorder.expect_again(replied)
        read_all(recorder, line, history[len(previous) :] if extends else history)
        recorder.expect_again([])
        before = len(recorder.run.calls)
        read_all(recorder, line, conversation.reply)
        replied = recorder.run.calls[before:]
        previous = history or previous
        if not recorder.run.calls:
            skip_unless_call(recorder, line, conversation.rest)
        if others := [other for other in conversation.other_histories if other != history]:
            skip_unless_call(recorder, line, others, {call.id for call in recorder.run.calls})
    if recorder:
        yield recorder.finish()


def messages_in(value: object) -> Iterator[Fields]:
    """Every message of one record, for telling its format."""
    for unit in value if isinstance(value, list) else [value]:
        conversation = conversation_in(unit)
        yield from map(object_of, [*conversation.history, *conversation.reply] if conversation else [unit])


def conversation_in(value: object) -> Conversation | None:
    if isinstance(value, list):
        return Conversation(value, [])
    if not isinstance(value, dict) or "role" in value or "call_id" in value:
        return None
    request = _body(value.get("request")) or _body(value)
    response = _body(value.get("response")) or value
    key = next((key for key in _HISTORY_KEYS if isinstance(request.get(key), list)), None)
    history = request[key] if key else []
    if isinstance(request.get("input"), str) and "type" not in request:
        history = [{"role": "user", "content": request["input"]}]
    if "choices" in response:
        choices = map(object_of, list_of(response["choices"]))
        reply = [choice.get("message", choice) for choice in choices]
    else:
        reply = [response] if "role" in response else list_of(response.get("output"))
    if history and not reply:
        last = (object_of(response.get(each)) for each in _REPLY_KEYS)
        reply = [message for message in last if "role" in message and message not in history]
    if not (key or history or reply):
        return None
    name = next((text_id(value[key]) for key in _NAME_KEYS if key in value), "")
    follows = bool(string_of(request.get("previous_response_id")) or string_of(request.get("conversation")))
    rest = {key: member for key, member in value.items() if key not in (*_HISTORY_KEYS, *_NOT_EVENTS)}
    others = tuple(request[each] for each in _HISTORY_KEYS if each != key and isinstance(request.get(each), list))
    return Conversation(history, reply, name, follows, rest, others)


def _body(value: object) -> Fields:
    fields = object_of(value)
    return object_of(fields.get("body")) or fields


def _units(source: Source) -> Iterator[Record]:
    """A top-level list is one conversation, unless it holds conversations."""
    for line, value in source.records:
        if isinstance(value, list) and any(conversation_in(member) for member in value):
            for member in value:
                yield source.line_of(member[0] if isinstance(member, list) and member else member, line), member
        else:
            yield line, value
