"""Puts a streamed reply together again, from the events of any of the three APIs."""

from collections.abc import Iterable, Iterator
from typing import Any

from planbound.runs.readers.values import Fields, list_of, object_of, string_of
from planbound.runs.recorded_values import text_id
from planbound.runs.records import Record

_RESPONSE_ENDS = ("response.completed", "response.incomplete", "response.failed")
_BLOCK_EVENTS = ("content_block_start", "content_block_delta", "content_block_stop", "message_delta", "message_stop")


def content_of_event(value: object) -> Fields:
    """What one event adds to a reply, in the shape of a message or an item."""
    event = object_of(value)
    kind = string_of(event.get("type"))
    if kind.startswith("response.output_item."):
        return object_of(event.get("item"))
    if kind == "content_block_start":
        return {"role": "assistant", "content": [event.get("content_block")]}
    return next(({"content": None, **delta, "role": "assistant"} for _, delta in _deltas(event)), {})


def assembled(records: Iterable[Record]) -> Iterator[Record]:
    """The records, with each stream's events replaced by its reply, at the line of its first event."""
    stream: _Stream | None = None
    for line, value in records:
        event = object_of(value)
        if event.get("type") == "ping":
            continue
        kind = _kind_of_stream(event)
        if stream and (type(stream) is not kind or stream.ends_before(event)):
            yield stream.line, stream.reply()
            stream = None
        if kind is None:
            yield line, value
        else:
            stream = stream or kind(line)
            stream.add(event)
    if stream:
        yield stream.line, stream.reply()


class _Stream:
    def __init__(self, line: int) -> None:
        self.line = line
        self.head: Fields = {}
        self.parts: dict[str, Fields] = {}
        self._texts: dict[tuple[int, str], tuple[Fields, list[str]]] = {}

    def ends_before(self, event: Fields) -> bool:
        raise NotImplementedError

    def add(self, event: Fields) -> None:
        raise NotImplementedError

    def reply(self) -> Fields:
        raise NotImplementedError

    def _append(self, part: Fields, key: str, text: object) -> None:
        if isinstance(text, str) and text:
            self._texts.setdefault((id(part), key), (part, []))[1].append(text)

    def _join_texts(self) -> None:
        for (_, key), (part, pieces) in self._texts.items():
            part[key] = "".join(pieces)


class _ChatStream(_Stream):
    def __init__(self, line: int) -> None:
        super().__init__(line)
        self._calls: dict[tuple[str, str], Fields] = {}

    def ends_before(self, event: Fields) -> bool:
        is_done = bool(self.parts) and all(choice.get("finish_reason") for choice in self.parts.values())
        return event.get("id") != self.head.get("id") or (is_done and any(_deltas(event)))

    def add(self, event: Fields) -> None:
        self.head.update(event)
        for choice, delta in _deltas(event):
            index = text_id(choice.get("index"))
            whole = self.parts.setdefault(index, {"message": {"role": "assistant", "content": None, "tool_calls": []}})
            whole["finish_reason"] = choice.get("finish_reason") or whole.get("finish_reason")
            message = whole["message"]
            self._append(message, "content", delta.get("content"))
            for piece in list_of(delta.get("tool_calls")):
                self._add_to_call(message, index, object_of(piece))
            if delta.get("function_call"):
                self._add_to_call(message, index, {"function": delta["function_call"]})
            for key in delta.keys() - {"role", "content", "tool_calls", "function_call"}:
                if isinstance(delta[key], list | dict):
                    message[key] = list_of(message.get(key))
                    message[key] += list_of(delta[key]) or [delta[key]]

    def _add_to_call(self, message: Fields, choice: str, piece: Fields) -> None:
        place = choice, text_id(piece.get("index"))
        call = self._calls.get(place)
        # Some servers give every call the same index.
        if call is None or (piece.get("id") and piece["id"] != call["id"]):
            call = self._calls[place] = {"id": piece.get("id")}
            message["tool_calls"].append(call)
        for kind, key in (("function", "arguments"), ("custom", "input")):
            if fields := object_of(piece.get(kind)):
                whole = call.setdefault(kind, {})
                whole.update((name, value) for name, value in fields.items() if value)
                self._append(whole, key, fields.get(key))

    def reply(self) -> Fields:
        self._join_texts()
        return {**self.head, "choices": list(self.parts.values())}


class _BlockStream(_Stream):
    def ends_before(self, event: Fields) -> bool:
        is_used = event["type"] == "content_block_start" and text_id(event.get("index")) in self.parts
        return is_used or event["type"] == "message_start"

    def add(self, event: Fields) -> None:
        kind, index, delta = event["type"], text_id(event.get("index")), object_of(event.get("delta"))
        if kind == "message_start":
            self.head = dict(object_of(event.get("message")))
        elif kind == "message_delta":
            self.head["stop_reason"] = delta.get("stop_reason")
        elif kind == "content_block_start":
            self.parts[index] = dict(object_of(event.get("content_block")))
        elif kind == "content_block_delta":
            block = self.parts.setdefault(index, {"type": "tool_use" if "partial_json" in delta else "text"})
            self._append(block, "text", delta.get("text"))
            self._append(block, "input", delta.get("partial_json"))

    def reply(self) -> Fields:
        self._join_texts()
        return {**self.head, "role": "assistant", "content": [*list_of(self.head.get("content")), *self.parts.values()]}


class _ItemStream(_Stream):
    has_ended = False

    def ends_before(self, event: Fields) -> bool:
        return self.has_ended or event["type"] == "response.created"

    def add(self, event: Fields) -> None:
        self.has_ended = event["type"] in _RESPONSE_ENDS
        self.head = object_of(event.get("response")) or self.head
        if item := content_of_event(event):
            self.parts[_key_of(item) or f"#{len(self.parts)}"] = item

    def reply(self) -> Fields:
        # The last event repeats the items, though some servers leave them out of it.
        listed = list_of(self.head.get("output"))
        keys = {_key_of(object_of(item)) for item in listed}
        others = [item for item in self.parts.values() if _key_of(item) not in keys]
        return {**self.head, "object": "response", "output": [*listed, *others]}


def _key_of(item: Fields) -> str:
    return text_id(item.get("id")) or text_id(item.get("call_id"))


def _kind_of_stream(event: Fields) -> type[_Stream] | None:
    kind = string_of(event.get("type"))
    if kind.startswith("response."):
        return _ItemStream
    if kind == "message_start" or kind in _BLOCK_EVENTS:
        return _BlockStream
    return _ChatStream if event.get("object") == "chat.completion.chunk" or any(_deltas(event)) else None


def _deltas(event: Fields) -> Iterator[tuple[Fields, Any]]:
    choices = map(object_of, list_of(event.get("choices")))
    return ((each, each["delta"]) for each in choices if isinstance(each.get("delta"), dict) and "message" not in each)
