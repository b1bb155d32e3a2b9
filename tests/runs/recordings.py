"""Small traces, written for the tests of the readers."""

import json
from itertools import count

from planbound.checks.contracts import contract_findings
from planbound.hosts.reading import read_runs

PROJECT = "/home/dev/app"
_serial = count()


def save(path, records):
    """Write JSON Lines. A string is written as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return str(path)


def runs_of(folder, records, **options):
    return read_runs(save(folder / "run.jsonl", records), **options)


def run_of(folder, records, **options):
    (run,) = runs_of(folder, records, **options)
    return run


def effects(run):
    return [str(need.effect) for call in run.calls for need in call.action.needs]


def outcomes(run):
    return [call.outcome.value for call in run.calls]


def problems(run):
    return [(problem.line, problem.severity) for problem in run.problems]


def codes(run, attempts=None, only_tools=None, once=(), fails_when=()):
    findings = contract_findings(run, attempts=attempts, only_tools=only_tools, once=once, fails_when=fails_when)
    return [(finding.code, finding.event_index) for finding in findings]


def at(second):
    return f"2026-01-05T10:{second // 60:02}:{second % 60:02}.000Z"


def claude(kind, content, second=0, **fields):
    return {
        "type": kind,
        "sessionId": "s1",
        "parentUuid": None,
        "isSidechain": False,
        "uuid": f"u{next(_serial)}",
        "cwd": PROJECT,
        "timestamp": at(second),
        "message": {"role": kind, "content": content},
        **fields,
    }


def use(call_id, tool, arguments, second=0, **fields):
    block = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
    return claude("assistant", [block], second, **fields)


def answer(call_id, text="", error=False, second=0, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": error}
    return claude("user", [block], second, **fields)


def reading(call_id, path, second=0, **fields):
    return [use(call_id, "Read", {"file_path": path}, second, **fields), answer(call_id, second=second, **fields)]


def chat_call(call_id, name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def chat_answer(call_id, text):
    return {"role": "tool", "tool_call_id": call_id, "content": text}
