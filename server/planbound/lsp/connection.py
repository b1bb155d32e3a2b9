"""The connection to the editor: pygls, made to answer every request as the specification says.

Every use of pygls's private members is in this file, and `pyproject.toml` allows only the versions that were tested.
"""

import json
import logging
import re
import sys
from collections.abc import Awaitable, Callable
from typing import Any, BinaryIO, TypeVar, cast

from lsprotocol import types
from pygls import exceptions
from pygls.io_ import StdinAsyncReader, StdoutWriter
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol

from planbound import __version__
from planbound.base.errors import InputError
from planbound.base.text import quoted

Json = dict[str, Any]
Handler = Callable[[object], Awaitable[object]]  # It gets the parameters as they came.
Params = TypeVar("Params")
_LOG = logging.getLogger(__name__)
# pygls's own handlers of these keep a second copy of each document, leave a future behind for each edit, and
# cannot cancel a command.
_REPLACED = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_EXECUTE_COMMAND,
)


class Outdated(Exception):
    """The document changed while its answer was being worked out."""


class Refused(Exception):
    """A well-formed request that cannot be done. The editor shows the message."""


class Connection:
    def __init__(self) -> None:
        self.server = LanguageServer("planbound", __version__, protocol_cls=_Protocol)
        assert isinstance(self.server.protocol, _Protocol)
        self._protocol = self.server.protocol

    @property
    def exit_status(self) -> int:
        return 0 if self._protocol._shutdown else 1

    def on_request(self, method: str, handler: Handler, options: object = None) -> None:
        async def handle(params: Any) -> object:
            try:
                return await handler(params)
            except InputError as error:
                raise exceptions.JsonRpcException(str(error), types.ErrorCodes.InvalidParams) from None
            except Refused as error:
                raise exceptions.JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
            except Outdated:
                raise exceptions.JsonRpcException("the file changed", types.LSPErrorCodes.ContentModified) from None

        self._protocol.requests[method] = dict
        self.server.feature(method, options)(handle)

    def on_notification(
        self, method: str, kind: type[Params], handler: Callable[[Params], None], options: object = None
    ) -> None:
        self._protocol.notifications[method] = kind
        self.server.feature(method, options)(lambda params: handler(params))

    def on_initialize(self, handler: Callable[[types.InitializeParams], None]) -> None:
        self.server.feature(types.INITIALIZE)(lambda params: handler(params))

    def on_exit(self, handler: Callable[[], None]) -> None:
        self.server.feature(types.EXIT)(lambda _: handler())

    def notify(self, method: str, params: Json) -> None:
        """Past pygls's typed messages, which take longer to convert than the analysis does."""
        if not self._protocol._shutdown:
            self._protocol._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    def typed(self, value: object, kind: type[Params]) -> Params:
        """Raises `InputError`."""
        return cast("Params", self._protocol.parameters(kind, value))

    async def listen(self, output: BinaryIO) -> None:
        """Until the editor closes the stream."""
        self._protocol.set_writer(StdoutWriter(output))
        reader = StdinAsyncReader(sys.stdin.buffer, self.server.thread_pool)
        length = None
        while header := await reader.readline():  # pygls's own loop passes over a message of no length.
            if found := re.fullmatch(rb"content-length: *(\d{1,10})\s*", header.lower()):
                length = int(found[1])
            elif length is not None and not header.strip():
                self._receive(await reader.readexactly(length))
                length = None

    def _receive(self, body: bytes) -> None:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            self._protocol.refuse(None, types.ErrorCodes.ParseError, "the message is not JSON in UTF-8")
            return
        try:
            self._protocol.handle_message(message)
        except Exception:
            _LOG.exception("cannot handle a message")


class _Protocol(LanguageServerProtocol):
    """pygls drops a message that it cannot convert, and its sender then waits for ever."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # The type of the parameters of each method that is served.
        self.requests: dict[str, type | None] = {types.INITIALIZE: types.InitializeParams, types.SHUTDOWN: None}
        self.notifications: dict[str, type | None] = {types.EXIT: None, types.CANCEL_REQUEST: types.CancelParams}
        for method in _REPLACED:
            del self.fm.builtin_features[method]
        for kind in (str, int):
            self._converter.register_structure_hook(kind, _without_coercion)

    def handle_message(self, message: Any) -> None:
        fields = message if isinstance(message, dict) else {}
        number, method = fields.get("id"), fields.get("method")
        number = number if type(number) in (int, str) else None
        if "method" not in fields and ("result" in fields or "error" in fields):
            self._take_answer(number, fields)
        elif fields.get("jsonrpc") != "2.0" or not isinstance(method, str) or ("id" in fields and number is None):
            self.refuse(number, types.ErrorCodes.InvalidRequest, "this is not a JSON-RPC 2.0 request")
        elif number is None:
            self._take_notification(method, fields.get("params"))
        else:
            self._take_request(number, method, fields.get("params"))

    def refuse(self, number: int | str | None, code: int, message: str) -> None:
        self._send_data({"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": message}})

    def _take_request(self, number: int | str, method: str, params: object) -> None:
        is_initialized = self._workspace is not None
        if self._shutdown:
            self.refuse(number, types.ErrorCodes.InvalidRequest, "the server has been shut down")
        elif is_initialized and method == types.INITIALIZE:
            self.refuse(number, types.ErrorCodes.InvalidRequest, "the server has been initialized already")
        elif not is_initialized and method != types.INITIALIZE:
            self.refuse(number, types.ErrorCodes.ServerNotInitialized, "the first request must be `initialize`")
        elif method not in self.requests:
            self.refuse(number, types.ErrorCodes.MethodNotFound, f"there is no request {quoted(method)}")
        else:
            try:
                typed = self.parameters(self.requests[method], params)
            except InputError as error:
                self.refuse(number, types.ErrorCodes.InvalidParams, f"{method}: {error}")
            else:
                super().handle_message(JsonRPCRequestMessage(number, method, "2.0", typed))

    def _take_notification(self, method: str, params: object) -> None:
        if method in self.notifications and (self._workspace is not None or method == types.EXIT):
            try:
                typed = self.parameters(self.notifications[method], params)
            except InputError as error:
                _LOG.error("%s is ignored: %s", method, error)
            else:
                super().handle_message(JsonRPCNotification(method, "2.0", typed))

    def _take_answer(self, number: int | str | None, fields: Json) -> None:
        if number is None or number not in self._result_types:
            return
        try:
            answer = super().structure_message(fields | {"jsonrpc": "2.0"})
        except exceptions.JsonRpcException as error:
            self._handle_response(number, None, error.to_response_error())
        else:
            super().handle_message(answer)

    def parameters(self, kind: type | None, params: object) -> object:
        if kind is None:
            return None
        if not isinstance(params, dict):
            raise InputError("the parameters must be an object")
        try:
            return params if kind is dict else self._converter.structure(params, kind)
        except Exception as error:  # lsprotocol's hooks let any kind through.
            raise InputError(f"a parameter is missing or has the wrong type{_where(error)}") from None


def _without_coercion(value: object, kind: type) -> object:
    """cattrs would read `null` as the URI "None"."""
    if not isinstance(value, str if issubclass(kind, str) else int):
        raise TypeError(f"expected {kind.__name__}")
    return kind(value)


def _where(error: BaseException) -> str:
    """cattrs notes the attribute at each level of the error."""
    names = []
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
        names += [note.name for note in getattr(error, "__notes__", ()) if hasattr(note, "name")]
    return f": `{'.'.join(names)}`" if names else ""
