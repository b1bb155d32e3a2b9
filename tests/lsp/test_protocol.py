"""Every request gets an answer, in a form that its client said it can take."""

from planbound.lsp.additions import COMMANDS, FILES
from planbound.lsp.capabilities import REQUESTS
from planbound.lsp.routes import handlers

PARSE_ERROR, INVALID_REQUEST, NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, CONTENT_MODIFIED = -32002, -32801
START = {"line": 0, "character": 0}


def code(answer):
    return answer["error"]["code"]


def everywhere(server):
    where = {"start": START, "end": {"line": 9, "character": 0}}
    return {"textDocument": {"uri": server.uri}, "position": START, "range": where, "context": {"diagnostics": []}}


def test_requests_before_initialize_and_after_shutdown(serve):
    server = serve(capabilities=None)
    assert code(server.answer("textDocument/hover", everywhere(server))) == NOT_INITIALIZED
    assert code(server.answer("shutdown", None)) == NOT_INITIALIZED
    assert code(server.answer("initialize", {})) == INVALID_PARAMS
    assert "capabilities" in server.answer("initialize", {"capabilities": {}})["result"]
    assert code(server.answer("initialize", {"capabilities": {}})) == INVALID_REQUEST
    assert server.answer("shutdown", None)["result"] is None
    for method in ("textDocument/hover", "shutdown", "unknown"):
        assert code(server.answer(method, everywhere(server))) == INVALID_REQUEST
    server.send(method="exit")
    assert server.process.wait(60) == 0


def test_a_message_that_is_no_request(serve):
    server = serve()
    for body in (b"", b"{{{", b'"\xff"', b"[" * 100_000):
        server.write(body)
        assert code(server.wait_for(id=None)) == PARSE_ERROR
    for body in (b"7", b"[]", b"{}", b'{"jsonrpc": "2.0", "id": [], "method": "shutdown"}'):
        server.write(body)
        assert code(server.wait_for(id=None)) == INVALID_REQUEST
    for body in (b'{"id": 5, "method": "shutdown"}', b'{"jsonrpc": "2.0", "id": 5, "method": 1}', b'{"id": 5}'):
        server.write(body)
        assert code(server.wait_for(id=5)) == INVALID_REQUEST
    for method in ("unknown", "$/unknown", "textDocument/implementation", "textDocument/didOpen", "exit"):
        assert code(server.answer(method, {})) == NOT_FOUND
    server.send(method="textDocument/didOpen", params={})
    server.send(id="never asked", result=None)
    assert server.open("alow read:a\n")[0]["code"] == "syntax"


def test_every_request_refuses_missing_and_malformed_parameters(serve):
    server = serve()
    methods = REQUESTS.keys() - {FILES}  # That one takes none.
    assert "planbound/check" in methods
    wrong = everywhere(server) | {"textDocument": {"uri": None}, "uri": 7, "folder": [], "command": 1, "files": 3}
    for method in methods:
        for params in (None, {}, [], "text", wrong):
            assert code(server.answer(method, params)) == INVALID_PARAMS, (method, params)
    assert server.answer("planbound/check", {})["error"]["message"].endswith("`uri`")
    for position in ({"line": -1, "character": 0}, {"line": "0", "character": 0}, {"line": 0}):
        assert code(server.answer("textDocument/hover", everywhere(server) | {"position": position})) == INVALID_PARAMS
    assert code(server.answer("planbound/check", {"uri": server.uri, "line": "1"})) == INVALID_PARAMS
    for command in (*COMMANDS, "unknown"):
        assert code(server.answer("workspace/executeCommand", {"command": command})) == INVALID_PARAMS


def test_a_client_that_claims_nothing_gets_plain_answers_and_no_edits(serve):
    server = serve(capabilities={})
    server.open("allow exec:make  calls 2\ndelegate d {\n  allow exec:make  calls 1\n}\nalow read:a\n")
    hover = server.answer("textDocument/hover", everywhere(server) | {"position": {"line": 0, "character": 8}})
    assert hover["result"]["contents"] == {
        "kind": "plaintext",
        "value": "Run exactly make, up to 2 times\n\n"
        "                       scope      calls\n"
        "this line              exec:make  2\n"
        "kept after delegation             1",
    }
    assert server.answer("textDocument/codeAction", everywhere(server))["result"] == []
    symbols = server.answer("textDocument/documentSymbol", everywhere(server))["result"]
    assert [symbol.get("containerName") for symbol in symbols if "location" in symbol] == [None, None, "d"]
    server.ask(1, "workspace/executeCommand", {"command": "planbound.addTrace", "arguments": [server.uri, "/r.jsonl"]})
    assert server.wait_for(method="window/showMessage")["params"]["message"].endswith('trace "/r.jsonl"')
    assert server.wait_for(id=1)["result"] is False


def test_without_literals_a_fix_is_a_command_for_one_version(serve):
    server = serve(capabilities={"workspace": {"applyEdit": True}})
    server.open("alow read:a\n")
    [fix] = server.answer("textDocument/codeAction", everywhere(server))["result"]
    run = {"command": fix["command"], "arguments": fix["arguments"]}
    server.ask(1, "workspace/executeCommand", run)
    request = server.wait_for(method="workspace/applyEdit")
    assert [edit["newText"] for edit in request["params"]["edit"]["changes"][server.uri]] == ["allow"]
    server.send(id=request["id"], result={"applied": True})
    assert server.wait_for(id=1)["result"] is True

    server.ask(2, "workspace/executeCommand", run)
    server.send(id=server.wait_for(method="workspace/applyEdit")["id"], result={"applied": []}, error="?")
    assert "error" in server.wait_for(id=2)
    server.retype("# moved\nalow read:a\n")
    assert code(server.answer("workspace/executeCommand", run)) == CONTENT_MODIFIED


def test_each_request_that_is_advertised_has_a_handler_and_no_other():
    assert handlers(None, None, None).keys() == REQUESTS.keys()
