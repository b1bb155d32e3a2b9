"""Builds a run from events that were written to be checked. They are kept as they stand, faults and all."""

from planbound.actions.action import Action, Need
from planbound.actions.identity import identity_of
from planbound.actions.places import places_for
from planbound.actions.tools import NO_TOOLS, ToolTable
from planbound.algebra import names
from planbound.base.text import quoted
from planbound.runs.recorded_values import parsed_arguments
from planbound.runs.recorder import unreadable_record
from planbound.runs.run import Call, Event, Outcome, Run

_OUTCOMES = {True: Outcome.OK, False: Outcome.FAILED, None: Outcome.UNKNOWN}


class AnnotatedRun:
    def __init__(
        self, path: str, format_name: str, root: str | None = None, tools: ToolTable = NO_TOOLS, name: str = ""
    ) -> None:
        self._tools = tools
        self.run = Run(path, format_name, name, places_for(root), files=[path] if path else [], annotated=True)
        self.owners: dict[str, Call] = {}

    def add(self, event: Event, arguments: object = None) -> None:
        """Without `arguments`, a call's one effect is `tool:NAME`."""
        index = len(self.run.events)
        self.run.events.append(event)
        if event.kind == "call":
            call = self._call(index, event, arguments)
            self.run.calls.append(call)
            self.owners.setdefault(event.call_id, call)
        elif event.kind == "result" and (owner := self.owners.get(event.call_id)) and owner.result_index is None:
            matches = (event.tool, event.operation_id) == (owner.tool, owner.operation_id)
            owner.outcome = _OUTCOMES[event.ok] if matches else Outcome.FAILED
            owner.result_index = index

    def _call(self, index: int, event: Event, arguments: object) -> Call:
        tool, operation = event.tool, event.operation_id
        fields, cause = parsed_arguments(arguments)
        if cause is not None:
            self.run.problems.append(
                unreadable_record(event.path, event.line, f"the arguments of {quoted(tool)} {cause}")
            )
        if arguments is not None:
            action = self._tools.action_of(tool, fields, self.run.places)
        elif tool.strip():
            action = Action(needs=(Need(names.tool(tool)),), observed=(names.tool(tool),))
        else:
            action = Action(doubts=("the call names no tool",))
        # With neither arguments nor an operation, nothing says that two calls are the same.
        identity = fields if arguments is not None else index if operation is None else operation
        return Call(
            event.call_id,
            tool,
            event.path,
            event.line or index + 1,
            index,
            action,
            self._tools.summarize(tool, fields or {"operation": operation}),
            identity_of(tool, identity),
            operation_id=operation,
            arguments=fields,
            fields=None if arguments is None or cause else fields,
        )
