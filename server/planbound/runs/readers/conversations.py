"""From the messages of a model's API to runs: one for each conversation, however often its messages are sent."""

from collections.abc import Callable, Iterator
from typing import Any

from planbound.runs.readers.streams import assembled, content_of_event
from planbound.runs.readers.threads import Message, Thread, Threads
from planbound.runs.readers.values import Fields, is_object, list_of, object_of, report_calls_in, string_of
from planbound.runs.readers.wrappers import Exchange, exchange_in
from planbound.runs.recorder import Recorder
from planbound.runs.records import Record, Source
from planbound.runs.run import Run

ReadMessage = Callable[[Recorder, int, Fields, Source], None]

_NO_CALL_IDS = ("msg_", "rs_")  # Of messages and of reasoning.


def read_conversations(source: Source, format_name: str, read_message: ReadMessage) -> Iterator[Run]:
    log = _Log(source, format_name, read_message)
    for line, value in assembled(_units(source)):
        if exchange := exchange_in(value):
            log.read_exchange(line, exchange)
        else:
            log.read_messages(log.threads.latest or log.begin(""), line, [value])
    for thread in log.threads.all:
        if thread.unfinished_list:
            thread.recorder.missing(thread.unfinished_list, "this list of items has more pages, which are not recorded")
        yield thread.recorder.finish()


class _Log:
    def __init__(self, source: Source, format_name: str, read_message: ReadMessage) -> None:
        self.threads = Threads()
        self._source = source
        self._format = format_name
        self._read_message = read_message

    def begin(self, name: str) -> Thread:
        source = self._source
        self.threads.latest = Thread(Recorder(source.path, self._format, source.root, source.tools, name))
        self.threads.all.append(self.threads.latest)
        return self.threads.latest

    def read_exchange(self, line: int, exchange: Exchange) -> None:
        threads = self.threads
        history, reply = threads.messages_of(exchange.history), threads.messages_of(exchange.reply)
        thread = threads.latest = threads.find(exchange, history) or self.begin(exchange.name)
        recorder = thread.recorder
        if exchange.previous_id and not (threads.answered_by(exchange.previous_id) or thread.has_unnamed_response):
            recorder.missing(line, "this carries on a response that is not recorded, and neither are the calls so far")
        self._read_history(thread, line, exchange, history)
        thread.has_model_turn |= bool(history and reply)
        before = len(recorder.run.calls)
        self.read_messages(thread, line, exchange.reply)
        thread.replied = recorder.run.calls[before:]
        threads.note(thread, exchange, history, reply)
        if exchange.has_more is not None:
            thread.unfinished_list = line if exchange.has_more else None
        if exchange.hides_calls:
            recorder.missing(line, "the response tells of a tool call or a search, and does not record it")
        read = {id(message) for message in exchange.reply}
        # Beside real calls, a bare name with arguments is more likely an expected answer than one more call.
        report_calls_in(recorder, line, exchange.rest, read, is_sure=bool(recorder.run.calls))
        report_calls_in(recorder, line, [other for other in exchange.other_histories if other != exchange.history])

    def _read_history(self, thread: Thread, line: int, exchange: Exchange, history: list[Message]) -> None:
        recorder = thread.recorder
        changed, added = ([], history) if exchange.is_kept_by_server else thread.split(history)
        if changed:
            recorder.expect_again(calls := thread.recent_calls())
            for call in calls:
                recorder.pass_over_result(call.id)
            self.read_messages(thread, line, [message.value for message in changed])
        recorder.expect_again(thread.replied)
        self.read_messages(thread, line, [message.value for message in added])
        recorder.expect_again([])

    def read_messages(self, thread: Thread, line: int, messages: list[Any]) -> None:
        for message in messages:
            if is_object(thread.recorder, line := self._source.line_of(message, line), message):
                _note_gaps(thread, line, message)
                self._read_message(thread.recorder, line, message, self._source)


def _note_gaps(thread: Thread, line: int, message: Fields) -> None:
    """A message may stand for others that the recording does not hold."""
    kind, item_id = message.get("type"), string_of(message.get("id"))
    if kind == "item_reference" or (item_id and message.keys() <= {"id", "type"} and kind is None):
        if item_id not in thread.item_ids and not item_id.startswith(_NO_CALL_IDS):
            thread.recorder.missing(line, "this refers to an item that is not recorded, and may be a tool call")
        return
    thread.item_ids.add(item_id)
    parts = map(object_of, (message, *list_of(message.get("content")), *list_of(message.get("parts"))))
    if not thread.has_model_turn and any("compaction" in (each.get("type"), each.get("part_kind")) for each in parts):
        thread.recorder.missing(line, "earlier turns were replaced by a summary, so their calls are not recorded")
    if message.get("role") == "assistant" or message.get("kind") == "response" or "call_id" in message or kind == "ai":
        thread.has_model_turn = True


def _units(source: Source) -> Iterator[Record]:
    """A top-level list is one conversation, unless it holds conversations or the events of a stream."""
    for line, value in source.records:
        if isinstance(value, list) and any(exchange_in(member) or content_of_event(member) for member in value):
            for member in value:
                yield source.line_of(member[0] if isinstance(member, list) and member else member, line), member
        else:
            yield line, value
