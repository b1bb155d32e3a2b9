"""Telling how a call ended from what its executor returned, which may be a promise or a stream of the real result."""

import inspect
import io
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from planbound.base import limits
from planbound.monitor.call import FAILED, SUCCEEDED, Ending
from planbound.runs.refusals import as_output

Finish = Callable[[Ending], None]


def watched(result: Any, finish: Finish) -> Any:
    """The result, for the caller. `finish` is called when its end is known, and never if it is cancelled or dropped."""
    if hasattr(result, "add_done_callback") and hasattr(result, "exception"):
        result.add_done_callback(lambda future: _finish_future(future, finish))
        return result
    if inspect.isawaitable(result):
        return _awaited(result, finish)
    if inspect.isgenerator(result):
        return _generated(result, finish)
    if inspect.isasyncgen(result):
        return _generated_async(result, finish)
    if hasattr(type(result), "__aiter__"):
        return _AsyncStream(result, finish)
    if _is_stream(result):
        return _Stream(result, finish)
    finish(_ending_of(result))
    return as_output(result) if type(result) is str else result


@contextmanager
def failing_with(finish: Finish) -> Iterator[None]:
    try:
        yield
    except Exception:  # A cancelled call may have had its effect, so it does not count as failed.
        finish(FAILED)
        raise


def _ending_of(result: object) -> Ending:
    if isinstance(result, str):
        return Ending(None, result)
    # As MCP marks an error, on the wire and in its SDK, and as LangChain's tool messages do.
    is_error = _field(result, "isError") is True or _field(result, "is_error") is True
    is_message = _field(result, "tool_call_id") is not None
    if is_error or isinstance(result, Exception) or (is_message and _field(result, "status") == "error"):
        return FAILED
    # Of any other object it is not looked at: an HTTP response would download its body.
    is_known = is_message or isinstance(result, Mapping) or hasattr(result, "isError") or hasattr(result, "is_error")
    content = _field(result, "content") if is_known else None
    if is_message and isinstance(content, str):
        return Ending(None, content)
    blocks = content if isinstance(content, list) else ()
    texts = [_field(block, "text") for block in blocks if _field(block, "type") == "text"]
    return Ending(None, "\n".join(map(str, texts))) if texts else SUCCEEDED


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


class _Items:
    """What a stream has given so far. Its text is the result, unless something else comes last."""

    def __init__(self) -> None:
        self._head = self._tail = ""
        self._length = 0
        self._last: object = None

    def note(self, item: object) -> None:
        self._last = item
        if isinstance(item, str):
            half = limits.RESULT_TEXT_CHARACTERS // 2
            self._length += len(item)
            room = half - len(self._head)
            self._head, self._tail = self._head + item[:room], (self._tail + item[room:])[-half:]

    @property
    def ending(self) -> Ending:
        if isinstance(self._last, str):
            return Ending(None, self._head + self._tail, is_cut=self._length > limits.RESULT_TEXT_CHARACTERS)
        return _ending_of(self._last)


def _finish_future(future: Any, finish: Finish) -> None:
    if future.cancelled():
        return
    if isinstance(future.exception(), Exception):
        finish(FAILED)
    elif not _is_unfinished(future.result()):  # Nothing can stand in for that, so its end is never known.
        finish(_ending_of(future.result()))


def _is_unfinished(result: object) -> bool:
    return inspect.isawaitable(result) or hasattr(type(result), "__aiter__") or _is_stream(result)


def _is_stream(result: object) -> bool:
    return hasattr(type(result), "__next__") and not isinstance(result, io.IOBase)


async def _awaited(pending: Awaitable[Any], finish: Finish) -> Any:
    with failing_with(finish):
        result = await pending
    return watched(result, finish)


def _generated(generator: Generator[Any, Any, Any], finish: Finish) -> Generator[Any, Any, Any]:
    with failing_with(finish):
        result = yield from _Noted(generator, items := _Items())
    finish(items.ending if result is None else _ending_of(result))
    return result


class _Noted(Generator[Any, Any, Any]):
    def __init__(self, generator: Generator[Any, Any, Any], items: _Items) -> None:
        self._generator, self._items = generator, items

    def send(self, value: Any) -> Any:
        self._items.note(item := self._generator.send(value))
        return item

    def throw(self, *error: Any) -> Any:
        self._items.note(item := self._generator.throw(*error))
        return item


async def _generated_async(generator: AsyncGenerator[Any, Any], finish: Finish) -> AsyncGenerator[Any, Any]:
    sent, items = None, _Items()
    try:
        while True:
            with failing_with(finish):
                try:
                    item = await generator.asend(sent)
                except StopAsyncIteration:
                    break
            items.note(item)
            sent = yield item
    finally:
        await generator.aclose()
    finish(items.ending)


class _StandIn:
    """An SDK's stream has methods of its own, so it is stood in for and not replaced."""

    def __init__(self, stream: Any, finish: Finish) -> None:
        self._stream, self._finish, self._given = stream, finish, _Items()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Stream(_StandIn):
    def __iter__(self) -> "_Stream":
        return self

    def __next__(self) -> Any:
        with failing_with(self._finish):
            item = next(self._stream, self)
        if item is self:
            self._finish(self._given.ending)
            raise StopIteration
        self._given.note(item)
        return item

    def __enter__(self) -> "_Stream":
        self._stream.__enter__()
        return self

    def __exit__(self, *error: object) -> Any:
        return self._stream.__exit__(*error)


class _AsyncStream(_StandIn):
    _items: Any = None

    def __aiter__(self) -> "_AsyncStream":
        return self

    async def __anext__(self) -> Any:
        with failing_with(self._finish):
            if self._items is None:
                self._items = aiter(self._stream)
            item = await anext(self._items, self)
        if item is self:
            self._finish(self._given.ending)
            raise StopAsyncIteration
        self._given.note(item)
        return item

    async def __aenter__(self) -> "_AsyncStream":
        await self._stream.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> Any:
        return await self._stream.__aexit__(*error)
