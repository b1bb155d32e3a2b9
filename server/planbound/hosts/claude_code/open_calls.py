"""Calls that await their results. Only then is it known where, and with which arguments, each one ran."""

from planbound.actions.action import Need
from planbound.actions.argument_values import compact
from planbound.hosts.claude_code.results import RecordedDecision, tells_of_the_file
from planbound.hosts.claude_code.tools import TOOLS
from planbound.hosts.claude_code.turns import Turn, action_in_any, folder_in_stream
from planbound.runs.readers.values import Fields, object_of, string_of
from planbound.runs.recorder import Recorder
from planbound.runs.run import Call, Outcome


class OpenCalls:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._calls: dict[str, tuple[Call, Fields]] = {}
        self._rewrites: dict[str, list[Fields]] = {}
        self._alone: set[str] = set()  # A call may be recorded as started before it is recorded as made.
        self._turn = Turn("", None, self._alone)  # The main agent's. A sub-agent's `cd` ends with its call.

    def begin(self, call: Call, arguments: Fields, message: str, *, is_main: bool) -> None:
        self._calls.setdefault(call.id, (call, arguments))
        if not is_main:
            return
        if message != self._turn.message or not (message or self._turn.open):
            self.end_turn()
            self._turn = Turn(message, call.folder, self._alone)
        self._turn.begin(call.id)

    def runs_alone(self, call_id: str) -> None:
        self._alone.add(call_id)

    def rewrite(self, call_id: str, arguments: Fields) -> None:
        if call_id in self._calls:
            self._rewrites.setdefault(call_id, []).append(arguments)

    def end(
        self, line: int, call: Call, outcome: Outcome, decision: RecordedDecision, record: Fields, text: str
    ) -> None:
        """Put the call right, before its result is recorded."""
        opened, arguments = self._calls.pop(call.id, (None, {}))
        if opened is not call:
            return
        call.approved = decision.by_a_person
        rewrites = self._rewrites.pop(call.id, [])
        if rewrites:
            arguments = rewrites[-1]
            call.summary = TOOLS.summarize(call.tool, arguments)
            call.arguments = None if call.arguments is None else arguments
            call.fields = compact(arguments) if call.arguments is None else arguments
        self._place(call, arguments, is_changed=bool(rewrites))
        if (decision.was_rewritten and not rewrites and _has_effects(call)) or any(
            each != arguments for each in rewrites
        ):
            doubt = "a hook changed its arguments, and those that it ran with are not recorded"
            call.action = call.action._replace(doubts=(*call.action.doubts, doubt))
        if outcome is Outcome.FAILED and tells_of_the_file(text):
            self._observe_read(call, arguments)
        if call.id in self._turn.open:
            if "cwd" not in record and "session_id" in record and outcome is Outcome.OK:
                self._follow(line, call, arguments, object_of(record.get("tool_use_result")))
            self._turn.end(call.id, self._recorder.folder)

    def end_turn(self) -> None:
        """A call that has no result may have run too."""
        for call_id in self._turn.open:
            if call_id in self._calls:
                self._place(*self._calls[call_id], is_changed=False)

    def _place(self, call: Call, arguments: Fields, *, is_changed: bool) -> None:
        folders = self._turn.folders_of(call.id) if call.id in self._turn.open else [call.folder]
        if is_changed or folders != [call.folder]:
            call.folder = folders[0]
            call.action = action_in_any(call.tool, arguments, self._recorder.run.places, folders)

    def _follow(self, line: int, call: Call, arguments: Fields, details: Fields) -> None:
        before = call.folder or "."
        after = folder_in_stream(call, arguments, details, self._recorder.run.places, before)
        if after is None:
            self._recorder.missing(line, "the working folder changes here, and a stream does not record to what")
        elif after != before:
            self._recorder.folder = after

    def _observe_read(self, call: Call, arguments: Fields) -> None:
        read = self._recorder.run.places.need("read", string_of(arguments.get("file_path")), call.folder)
        if isinstance(read, Need):
            action, view = call.action, read.view._replace(observed=True)
            views = (*action.observed_views, (read.effect, view))
            call.action = action._replace(observed=(*action.observed, read.effect), observed_views=views)


def _has_effects(call: Call) -> bool:
    """Whether the arguments decide what it does. A person's answer to a question comes back as changed arguments."""
    return TOOLS.is_file_tool(call.tool) or call.tool in ("Bash", "Monitor", "WebFetch", "Skill")
