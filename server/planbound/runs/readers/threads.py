"""Tells which conversation each request of a log belongs to, and which of its messages are new."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from planbound.actions.identity import identity_of
from planbound.runs.readers.values import calls_in, content_mark_of, list_of, object_of, text_of
from planbound.runs.readers.wrappers import Exchange
from planbound.runs.recorder import Recorder
from planbound.runs.run import Call

_MOVING = ("cache_control",)  # A client moves it from one message to the next.


class Message(NamedTuple):
    value: Any
    key: str  # Equal for a message that is sent again.
    marks: tuple[str, ...]  # Its calls, or its summary of earlier turns: what no other conversation would have.


class Thread:
    """One conversation."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.history: list[Message] = []  # As last sent.
        self.replied: list[Call] = []  # The calls of the last reply.
        self.signs: list[object] = []
        self.item_ids: set[str] = set()
        self.has_unnamed_response = False
        self.has_model_turn = False
        self.unfinished_list: int | None = None  # The line of a page that more should follow.

    def split(self, history: list[Message]) -> tuple[list[Message], list[Message]]:
        """The messages that were changed or put in since the last request, and those that follow its end."""
        old, new = [message.key for message in self.history], [message.key for message in history]
        end, seen, changed = _end_of_overlap(old, new), Counter(old), []
        for message in history[:end]:
            seen[message.key] -= 1
            if seen[message.key] < 0:
                changed.append(message)
        return changed, history[end:]

    def recent_calls(self) -> list[Call]:
        """Those that the last request and its reply held."""
        count = sum(len(message.marks) for message in self.history) + len(self.replied)
        return self.recorder.run.calls[-count:] if count else []


class Threads:
    """The conversations of one file. Their requests may be mixed, as in the log of a server."""

    def __init__(self) -> None:
        self.all: list[Thread] = []
        self.latest: Thread | None = None
        self._by_sign: dict[object, Thread] = {}
        self._marks: dict[str, tuple[str, ...]] = {}

    def messages_of(self, values: list[Any]) -> list[Message]:
        messages = []
        for value in values:
            key = _key_of(value)
            if key not in self._marks:
                is_summary = object_of(value).get("type") == "compaction"
                marks = (content_mark_of(call) for call in calls_in(value))
                self._marks[key] = (key,) if is_summary else tuple(marks)
            messages.append(Message(value, key, self._marks[key]))
        return messages

    def answered_by(self, response_id: str) -> Thread | None:
        return self._by_sign.get(("response", response_id))

    def find(self, exchange: Exchange, history: list[Message]) -> Thread | None:
        """The conversation that an exchange carries on."""
        if thread := self.answered_by(exchange.previous_id):
            return thread
        if thread := self._by_sign.get(("conversation", exchange.conversation_id)):
            return thread
        if exchange.previous_id or not (history or exchange.is_sample or exchange.conversation_id):
            return self.latest
        for sign in _signs_in(exchange, history):
            thread = self._by_sign.get(sign)
            # The same messages again are another run, unless a request with calls in it was repeated.
            if thread and (exchange.reply or [each.key for each in thread.history] != [each.key for each in history]):
                return thread
        latest = self.latest
        return latest if latest and not (latest.history or latest.recorder.run.calls) else None

    def note(self, thread: Thread, exchange: Exchange, history: list[Message], reply: list[Message]) -> None:
        """Remember by what the next request of this conversation can be told."""
        for sign in (("response", exchange.response_id), ("conversation", exchange.conversation_id)):
            if sign[1]:
                self._by_sign[sign] = thread
        thread.has_unnamed_response = not exchange.response_id
        if history:
            for old in thread.signs:
                if self._by_sign.get(old) is thread:
                    del self._by_sign[old]
            thread.history, thread.signs = history, []
        signs: list[object] = []
        signs += [*_beginnings(history)][-1:]
        if not exchange.is_sample:
            signs += [mark for message in history for mark in message.marks if mark][-1:]
            signs += (mark for message in reply for mark in message.marks if mark)
            signs += _pairs([*history[-2:], *reply[:1]])
            signs += (("reply", message.key) for message in reply)
        thread.signs += signs
        self._by_sign.update(dict.fromkeys(signs, thread))


def _signs_in(exchange: Exchange, history: list[Message]) -> Iterator[object]:
    """The surest first: a call, a whole earlier request, the end of one, and its reply alone."""
    if not exchange.is_sample:
        yield from (mark for message in reversed(history) for mark in message.marks)
    yield from reversed([*_beginnings(history[:-1])])
    if not exchange.is_sample:
        yield from reversed([*_pairs(history[:-1])])
        yield from (("reply", message.key) for message in reversed(history[:-1]))


def _beginnings(history: list[Message]) -> Iterator[str]:
    digest = ""
    for message in history:
        yield (digest := identity_of(digest, message.key))


def _pairs(messages: list[Message]) -> Iterator[tuple[str, str]]:
    """Neighbours, but for the opening that many conversations share."""
    for first, second in pairwise(messages):
        if object_of(first.value).get("role") not in ("system", "developer"):
            yield first.key, second.key


def _end_of_overlap(old: list[str], new: list[str]) -> int:
    """Where the last request ends within this one. A client keeps its opening, and drops the oldest after that."""
    kept = next((at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), None)
    if kept is None:
        return min(len(old), len(new))
    ends = [at + 1 for at in range(kept, len(new)) if new[at] == old[-1]]
    return next((end for end in ends if new[kept:end] == old[kept - end :]), ends[-1] if ends else len(new))


def _key_of(value: object) -> str:
    if not isinstance(value, dict):
        return identity_of("", value)
    fields = {key: member for key, member in value.items() if member and key not in _MOVING}
    blocks = list_of(fields.get("content"))
    if blocks and all(object_of(block).get("type") == "text" for block in blocks):
        fields["content"] = text_of(blocks)
    elif blocks:
        fields["content"] = [
            {key: member for key, member in block.items() if key not in _MOVING} if isinstance(block, dict) else block
            for block in blocks
        ]
    return identity_of("", fields)
