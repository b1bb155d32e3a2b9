"""Telling how a call ended from what its executor returned, which may be a promise or a stream of the real result."""

import inspect
import io
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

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
    if hasattr(type(result), "__next__") and not isinstance(result, io.IOBase):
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

    def field(name: str) -> object:
        return result.get(name) if isinstance(result, Mapping) else getattr(result, name, None)

    # As MCP marks an error, on the wire and in its SDK, and as LangChain's tool messages do.
    is_error = field("isError") is True or field("is_error") is True
    return FAILED if is_error or (field("tool_call_id") is not None and field("status") == "error") else SUCCEEDED


def _finish_future(future: Any, finish: Finish) -> None:
    if not future.cancelled():
        finish(FAILED if isinstance(future.exception(), Exception) else _ending_of(future.result()))


async def _awaited(pending: Awaitable[Any], finish: Finish) -> Any:
    with failing_with(finish):
        result = await pending
    return watched(result, finish)


def _generated(generator: Generator[Any, Any, Any], finish: Finish) -> Generator[Any, Any, Any]:
    with failing_with(finish):
        result = yield from generator
    finish(SUCCEEDED)
    return result


async def _generated_async(generator: AsyncGenerator[Any, Any], finish: Finish) -> AsyncGenerator[Any, Any]:
    sent = None
    try:
        while True:
            with failing_with(finish):
                try:
                    item = await generator.asend(sent)
                except StopAsyncIteration:
                    break
            sent = yield item
    finally:
        await generator.aclose()
    finish(SUCCEEDED)


class _StandIn:
    """An SDK's stream has methods of its own, so it is stood in for and not replaced."""

    def __init__(self, stream: Any, finish: Finish) -> None:
        self._stream, self._finish = stream, finish

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Stream(_StandIn):
    def __iter__(self) -> "_Stream":
        return self

    def __next__(self) -> Any:
        with failing_with(self._finish):
            item = next(self._stream, self)
        if item is self:
            self._finish(SUCCEEDED)
            raise StopIteration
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
            self._finish(SUCCEEDED)
            raise StopAsyncIteration
        return item

    async def __aenter__(self) -> "_AsyncStream":
        await self._stream.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> Any:
        return await self._stream.__aexit__(*error)
