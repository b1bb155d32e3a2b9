"""Codex's code mode, where the model's one tool, `exec`, takes JavaScript that calls the others.

What a script ran is reported in items of its own, and those are the calls. No item tells of a call that was refused,
of a command that never ended, or of typing into one. Such a call is taken from the script where that is certain.
Otherwise the script itself is a call, and an unproven one.
"""

import re
from dataclasses import dataclass, field

from planbound.hosts.codex.items import Report, shell_line_of
from planbound.hosts.codex.results import SHELLS, Answer, answer_of
from planbound.hosts.codex.script_text import ScriptText, Use, read_script
from planbound.hosts.codex.tools import TOOLS, is_bookkeeping
from planbound.runs.recorder import Recorder
from planbound.runs.run import Outcome

_REPORTED_AS = {**dict.fromkeys(SHELLS, "exec_command"), "apply_patch": "file_change", "web.run": "web_search"}
_YIELDED = re.compile(r"Script running with cell ID (\S+)")
_ERROR = "Script error:\n"
_Key = tuple[str, str | None]  # A tool as items name it, and the shell line if the script spells it out.


@dataclass(eq=False)
class _Script:
    line: int
    call_id: str
    source: str
    text: ScriptText | None
    context: tuple[str | None, tuple[str, ...], bool]  # The recorder's folder, agent and mode when it began.
    unreported: dict[int, Use] = field(default_factory=dict)
    answer: Answer | None = None


class Scripts:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._ids: set[str] = set()
        self._open: dict[str, _Script] = {}
        self._cells: dict[str, _Script] = {}  # Those that yielded, and go on.
        self._unsettled: dict[_Script, None] = {}
        self._expected: dict[_Key, list[tuple[_Script, int]]] = {}
        self._latest: dict[_Key, _Script] = {}

    @property
    def any_seen(self) -> bool:
        return bool(self._ids)

    def open(self, line: int, call_id: str, source: str) -> None:
        recorder = self._recorder
        context = recorder.folder, recorder.agent, recorder.prompts_bypassed
        script = self._open[call_id] = _Script(line, call_id, source, read_script(source), context)
        self._ids.add(call_id)
        self._unsettled[script] = None
        uses = script.text.uses if script.text else ()
        script.unreported = {number: use for number, use in enumerate(uses) if not _is_harmless(use)}
        for number, use in reversed(script.unreported.items()):
            self._expected.setdefault(_key_of(use), []).append((script, number))
            self._latest[_key_of(use)] = script

    def witness(self, report: Report) -> None:
        """An item has no link to its script, and comes only when its command exits."""
        tool = _plain(str(report.tool))
        for key in ((tool, shell_line_of(report)), (tool, None)):
            waiting, latest = self._expected.get(key, []), self._latest.get(key)
            while waiting and waiting[-1][1] not in waiting[-1][0].unreported:
                waiting.pop()
            # A loop makes many calls from one use, and those must not account for an earlier script's.
            is_running = latest is not None and latest.answer is None
            if waiting and (waiting[-1][0] is latest or not is_running):
                script, number = waiting.pop()
                del script.unreported[number]
                return
            if is_running:
                return

    def take_output(self, call_id: str, output: str) -> bool:
        """False when the id is not a script's. Any output after the first is something that the script announces."""
        if script := self._open.pop(call_id, None):
            self._answer(script, output)
        return call_id in self._ids

    def take_wait(self, cell: str, output: str) -> None:
        if script := self._cells.pop(cell, None):
            self._answer(script, output)

    def finish(self) -> None:
        for script in list(self._unsettled):
            uses = list(script.unreported.values())
            has_completed = script.answer is not None and script.answer.outcome is Outcome.OK
            if has_completed and script.text and script.text.is_straight and all(map(_is_spelled_out, uses)):
                for number, use in script.unreported.items():
                    self._add(script, f"{script.call_id}/{number + 1}", use, Answer(Outcome.OK, ""))
            elif uses or script.text is None:
                self._add(script, script.call_id, None, script.answer)

    def _answer(self, script: _Script, output: str) -> None:
        if cell := _YIELDED.match(output):
            self._cells[cell[1]] = script
            return
        script.answer = answer_of("exec", output)
        if script.text and script.unreported and not script.text.can_throw:
            self._take_failure(script, script.text, script.answer)
        if script.text and not script.unreported:
            del self._unsettled[script]

    def _take_failure(self, script: _Script, text: ScriptText, answer: Answer) -> None:
        """A call that is turned down throws, and so ends the script."""
        error = answer.output.rpartition(_ERROR)[2] if _ERROR in answer.output else ""
        outcome = answer_of("apply_patch", error).outcome if answer.outcome is Outcome.FAILED else None
        first, *later = script.unreported.values()
        is_bad_patch = outcome and first.name == "apply_patch" and error.startswith("apply_patch verification failed")
        if answer.outcome is Outcome.REFUSED:
            self._add(script, script.call_id, None, answer)
        elif outcome is Outcome.REFUSED and not later:
            self._add(script, script.call_id, first if _is_spelled_out(first) else None, Answer(outcome, error))
        elif not is_bad_patch or (later and not text.is_straight):
            return
        script.unreported.clear()

    def _add(self, script: _Script, call_id: str, use: Use | None, answer: Answer | None) -> None:
        recorder = self._recorder
        now = recorder.folder, recorder.agent, recorder.prompts_bypassed
        recorder.folder, recorder.agent, recorder.prompts_bypassed = script.context
        if use and use.fields:
            recorder.call(script.line, call_id, use.name, {k: v for k, v in use.fields.items() if v is not None})
        else:
            recorder.call(script.line, call_id, "exec", {"input": script.source})
        if answer:
            recorder.result(script.line, call_id, answer.outcome, answer.output)
        recorder.folder, recorder.agent, recorder.prompts_bypassed = now


def _tool_of(use: Use) -> str:
    namespace, _, name = use.name.rpartition("__")
    return use.name if use.name.startswith("mcp__") else TOOLS.name_in(namespace, name)


def _key_of(use: Use) -> _Key:
    tool = _tool_of(use)
    return _plain(_REPORTED_AS.get(tool, tool)), use.fields["cmd"] if use.fields and _is_spelled_out(use) else None


def _plain(tool: str) -> str:
    """A script can spell a tool's name only with the characters of an identifier."""
    return re.sub(r"\W", "_", tool)


def _is_harmless(use: Use) -> bool:
    if use.name == "write_stdin":
        return use.fields is not None and use.fields.get("chars", "") in ("", "\x03")
    return is_bookkeeping(_tool_of(use)) and _tool_of(use) != "spawn_agent"


def _is_spelled_out(use: Use) -> bool:
    """Whether the script shows all that decides what a command does."""
    if use.name != "exec_command" or not use.fields or "cmd" not in use.fields:
        return False
    return all(use.fields.get(key, "") is not None for key in ("cmd", "workdir", "shell"))
