"""Codex's code mode, where the model's one tool, `exec`, takes JavaScript that calls the others.

What a script ran is reported in items of its own, and those are the calls. The script itself is a call, and an
unproven one, only when it reaches for a tool that no item accounts for.
"""

import re
from collections import Counter
from typing import NamedTuple

from planbound.hosts.codex.items import Report
from planbound.hosts.codex.results import SHELLS, answer_of
from planbound.runs.recorder import Recorder

# Any mention of `tools` but a plain call has an empty name, which no item accounts for.
_USE = re.compile(r"""(?<![\w/-])tools(?:\s*\.\s*(\w+)\s*\(|\s*[\[;)]|\s*\.\s*\w+\s*[;,)])""")
_REPORTED_AS = {**dict.fromkeys(SHELLS, "exec_command"), "apply_patch": "file_change"}
_HARMLESS = ("update_plan",)


class _Script(NamedTuple):
    line: int
    text: str
    unaccounted: Counter[str]
    witnessed: list[str]


class Scripts:
    def __init__(self, recorder: Recorder) -> None:
        self.any_seen = False
        self._recorder = recorder
        self._open: dict[str, _Script] = {}

    def open(self, line: int, call_id: str, text: str) -> None:
        self.any_seen = True
        if call_id in self._open:
            self._add(call_id, self._open.pop(call_id))
        uses = (_REPORTED_AS.get(name, name) for name in _USE.findall(text) if name not in _HARMLESS)
        self._open[call_id] = _Script(line, text, Counter(uses), [])

    def witness(self, report: Report) -> None:
        tool = str(report.tool)
        for script in self._open.values():
            if script.unaccounted[tool] > 0:
                script.unaccounted[tool] -= 1
                script.witnessed.append(tool)
                return

    def close(self, line: int, call_id: str, output: str) -> bool:
        """Take a script's result. False when the id is not a script's."""
        script = self._open.pop(call_id, None)
        if script is None:
            return False
        if script.unaccounted.total() or not script.witnessed:
            self._add(call_id, script)
            answer = answer_of("exec", output)
            self._recorder.result(line, call_id, answer.outcome, answer.output)
        return True

    def finish(self) -> None:
        for call_id, script in self._open.items():
            self._add(call_id, script)

    def _add(self, call_id: str, script: _Script) -> None:
        self._recorder.call(script.line, call_id, "exec", {"input": script.text})
