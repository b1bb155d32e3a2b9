"""Records of Codex's rollouts, written for the tests."""

import json

from tests.runs.recordings import PROJECT, at

EXITED = "Wall time: 0.1 seconds\nProcess exited with code {}\nOutput:\n"
RUNNING = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"


def line(kind, second=0, **payload):
    return {"timestamp": at(second), "type": kind, "payload": payload}


def meta(session="parent", **fields):
    return line("session_meta", id=session, cwd=PROJECT, **fields)


def call(call_id, name, second=0, **arguments):
    return line(
        "response_item", second, type="function_call", call_id=call_id, name=name, arguments=json.dumps(arguments)
    )


def custom(call_id, name, text):
    return line("response_item", type="custom_tool_call", call_id=call_id, name=name, input=text)


def output(call_id, text, second=0):
    return line("response_item", second, type="function_call_output", call_id=call_id, output=text)


def ran(call_id, command, second=0):
    return [call(call_id, "exec_command", second, cmd=command), output(call_id, EXITED.format(0), second)]


def executed(item_id, command):
    item = {"type": "CommandExecution", "id": item_id, "command": ["sh", "-c", command], "exit_code": 0}
    return line("event_msg", type="item_completed", item=item | {"cwd": f"file://{PROJECT}/src"})
