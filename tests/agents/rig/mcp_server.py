"""An MCP server on standard input and output."""

import json
import sys

_SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
_TOOLS = ("echo", "fail", *sys.argv[1:])  # Each further one echoes too.


def _result(method, params):
    return {
        "initialize": {
            "protocolVersion": params.get("protocolVersion"),
            "serverInfo": {"name": "demo", "version": "1"},
            "capabilities": {"tools": {}, "resources": {}},
        },
        "tools/list": {"tools": [{"name": n, "description": n, "inputSchema": _SCHEMA} for n in _TOOLS]},
        "tools/call": {
            "content": [{"type": "text", "text": json.dumps(params.get("arguments"))}],
            "isError": params.get("name") == "fail",
        },
        "resources/list": {"resources": [{"uri": "demo://note", "name": "note"}]},
        "resources/templates/list": {"resourceTemplates": []},
        "resources/read": {"contents": [{"uri": "demo://note", "text": "a note"}]},
    }.get(method, {})


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = _result(message.get("method"), message.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
