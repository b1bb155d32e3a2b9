"""Reading one rollout file into a run that may have several."""

from collections.abc import Iterable

from planbound.actions.argument_values import compact
from planbound.actions.identity import identity_of
from planbound.base import limits
from planbound.hosts.codex.items import Report, report_in, shell_line_of
from planbound.hosts.codex.results import SHELLS, answer_of
from planbound.hosts.codex.scripts import Scripts
from planbound.hosts.codex.sessions import began_before, folder_in_context, role_of, spawn_of
from planbound.hosts.codex.tools import TOOLS
from planbound.runs.readers.openai_responses import id_of, is_call, is_output, read_call
from planbound.runs.readers.values import Fields, is_object, object_of, skip_unless_call, string_of, text_of
from planbound.runs.recorded_values import parsed_arguments, text_id
from planbound.runs.recorder import Recorder
from planbound.runs.records import Record
from planbound.runs.run import Call, Outcome


class RolloutFile:
    def __init__(self, recorder: Recorder, seen: set[tuple[str, str]], parent: "RolloutFile | None") -> None:
        self.recorder = recorder
        self.seen = seen  # The calls of the whole run, by id and fingerprint.
        self.parent = parent
        self.agent: tuple[str, ...] = parent.agent if parent else ()
        recorder.agent = self._parent_agent = self.agent
        self.session = ""
        self.path = recorder.path
        self.starts: list[Call] = []  # The calls that started sub-agents.
        self.inherited = 0
        self._is_fork = False
        self._has_history = False  # Until the fork's first turn of its own.
        self._in_history = False
        self._repeated: set[str] = set()  # Ids whose results are history too.
        self._known: set[str] = set()
        self._open_shells: set[str] = set()
        self._reported: dict[str, Outcome] = {}
        self._running: dict[str, Call] = {}
        self._polls: dict[str, str] = {}
        self._waits: dict[str, str] = {}  # The script's cell that each `wait` call is about.
        self._asked: dict[str, tuple[Call, int]] = {}  # Calls that a hook may rewrite, with the hash of the line.
        self._scripts = Scripts(recorder)

    def read(self, records: Iterable[Record]) -> None:
        recorder = self.recorder
        for line, record in records:
            if not is_object(recorder, line, record):
                continue
            if not recorder.has_started:
                recorder.tick(record.get("timestamp"))
            kind, payload = record.get("type"), record.get("payload")
            if type(payload) is not dict:
                if kind == "response_item":
                    recorder.unreadable(line, "its `payload` is not an object")
                else:
                    self._item(line, record, record.get("timestamp"))
            elif kind == "response_item":
                self._item(line, payload, record.get("timestamp"))
            elif kind == "event_msg":
                self._event(line, payload, record.get("timestamp"))
            elif kind == "session_meta":
                self._meta(payload)
            elif kind == "turn_context":
                self._turn(payload)
            elif kind != "compacted":
                skip_unless_call(recorder, line, record)
        self._scripts.finish()

    def _meta(self, meta: Fields) -> None:
        if self.session:
            self._is_fork = True
            return
        self.session = string_of(meta.get("id")) or "unnamed"
        self._is_fork = self._has_history = bool(meta.get("forked_from_id"))
        self.recorder.enter(meta.get("cwd"))
        if spawn_of(meta):
            self.agent = self.recorder.agent = (*self.agent, role_of(meta))[: limits.DELEGATE_DEPTH]

    def _turn(self, turn: Fields) -> None:
        if turn_id := string_of(turn.get("turn_id")):
            self._in_history = self._has_history = self._has_history and began_before(turn_id, self.session)
            self.recorder.agent = self._parent_agent if self._in_history else self.agent
        self.recorder.enter(turn.get("cwd"))
        if "approval_policy" in turn:
            self.recorder.prompts_bypassed = turn["approval_policy"] == "never"

    def _item(self, line: int, item: Fields, timestamp: object) -> None:
        if is_call(item):
            self.recorder.tick(timestamp)
            self._call(line, item)
        elif is_output(item):
            self.recorder.tick(timestamp)
            self._output(line, item)
        elif item.get("type") == "message":
            if self.recorder.folder is None or not self.session:
                self.recorder.enter(folder_in_context(item))
        elif item.get("type") != "reasoning":
            skip_unless_call(self.recorder, line, item)

    def _call(self, line: int, item: Fields) -> None:
        recorder, call_id = self.recorder, text_id(id_of(item))
        self._known.add(call_id)
        written = item.get("arguments", item.get("input", item.get("action")))
        key = call_id, identity_of(string_of(item.get("name")), written)
        # History that was not read in the parent's own file is judged here, or nobody would judge it.
        is_history = (self.parent and self._in_history) or (call_id and self._is_fork)
        if is_history and key in self.seen:
            self._repeated.add(call_id)
            return
        self.inherited += self._in_history
        self.seen.add(key)
        self._repeated.discard(call_id)
        if item.get("name") == "exec" and item["type"] == "custom_tool_call" and isinstance(written, str):
            self._scripts.open(line, call_id, written)
            return
        fields, _ = parsed_arguments(written)
        if not recorder.folder and recorder.run.places.is_anchored(folder := string_of(fields.get("workdir"))):
            recorder.enter(folder)
        if (call := read_call(recorder, line, item)) is None:
            return
        if call.tool == "write_stdin":
            self._polls[call_id] = text_id(fields.get("session_id"))
        elif call.tool == "wait":
            self._waits[call_id] = text_id(fields.get("cell_id"))
        elif call.tool in (*SHELLS, "apply_patch"):
            self._open_shells.add(call_id)
        self._asked[call_id] = call, hash(string_of(fields.get("cmd") or fields.get("command")))

    def _output(self, line: int, item: Fields) -> None:
        recorder, call_id = self.recorder, text_id(id_of(item))
        if call_id in self._repeated:
            return
        output = item.get("output")
        text = text_of(output["content"] if isinstance(output, dict) and "content" in output else output)
        if recorder.awaiting(call_id) is None and self._scripts.take_output(call_id, text):
            return
        self._scripts.take_wait(self._waits.pop(call_id, ""), text)
        self._open_shells.discard(call_id)
        call = recorder.awaiting(call_id)
        answer = answer_of(call.tool if call else "", text)
        outcome, reported = answer.outcome, self._reported.pop(call_id, None)
        # A server can answer in the very words of a refusal, but cannot write the item.
        is_disputed = outcome is Outcome.REFUSED and (reported is Outcome.OK or text.startswith("Wall time"))
        if reported is not None and (outcome is Outcome.UNKNOWN or is_disputed):
            outcome = reported
        session = self._polls.pop(call_id, "")
        if started := self._running.get(session):
            # What a poll returns belongs to the command that is polled.
            recorder.add_output(started, answer.output)
            if answer.session is None and answer.output != text:
                del self._running[session]
                started.outcome, outcome = Outcome.FAILED if outcome is Outcome.FAILED else Outcome.OK, Outcome.OK
        elif call and answer.session:
            self._running[answer.session] = call
        if call and call.tool == "spawn_agent":
            is_own_start = text.startswith("You are the newly spawned agent")  # The end of a fork's history.
            if not (text.startswith("{") or is_own_start or outcome is Outcome.REFUSED):
                outcome = Outcome.FAILED
            if outcome is Outcome.OK and not (self._in_history or is_own_start):
                self.starts.append(call)
        recorder.result(line, call_id, outcome, answer.output)

    def _event(self, line: int, event: Fields, timestamp: object) -> None:
        kind = event.get("type")
        if kind == "task_started" or kind == "turn_started":
            self._turn(event)
            return
        item = object_of(event.get("item")) if kind == "item_completed" else event
        if self._in_history and self.parent:
            return
        report = report_in(item)
        if report is None and item is not event:
            skip_unless_call(self.recorder, line, item, self._known)
        call_id = text_id(id_of(item))
        if report is None or item.get("source") == "user_shell":
            return
        if report.tool == "web_search" and not call_id.startswith("exec-"):
            return  # A hosted search has a record of its own.
        if call_id in self._known:
            if self.recorder.awaiting(call_id):
                self._reported[call_id] = report.outcome
            if kind == "item_completed" and call_id in self._asked:
                self._follow_rewrite(*self._asked.pop(call_id), report)
        elif self._scripts.any_seen or not (self._open_shells and report.tool in ("exec_command", "file_change")):
            # No call announced it: a script ran it, or a reviewer did.
            self._known.add(call_id)
            self.recorder.tick(timestamp)
            self._scripts.witness(report)
            if call := self.recorder.call(line, call_id, report.tool, report.arguments):
                self.recorder.result(line, call_id, report.outcome, report.output)
                if call.tool == "spawn_agent" and report.outcome is Outcome.OK:
                    self.starts.append(call)

    def _follow_rewrite(self, call: Call, asked_line: int, report: Report) -> None:
        """A hook may have changed the call. Its record keeps what the model wrote, and the item has what ran."""
        line, fields = shell_line_of(report), object_of(report.arguments)
        if call.tool == report.tool and call.tool.startswith("mcp__"):
            call.arguments = call.fields = fields
        if (line is None or hash(line) == asked_line) and not (report.tool == "file_change" and fields["changes"]):
            return
        done = TOOLS.action_of(str(report.tool), fields, self.recorder.run.places, call.folder)
        if {need.effect for need in done.needs} != {need.effect for need in call.action.needs} or line is not None:
            call.action = done._replace(observed=(*call.action.observed[:1], *done.observed[1:]))
            if line is not None and call.fields is not None:
                call.fields = compact({**call.fields, "cmd" if "cmd" in call.fields else "command": line})
            call.summary = TOOLS.summarize(str(report.tool), {"cmd": line} if line else fields)
