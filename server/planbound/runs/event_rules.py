"""The contract rules, over events that state their own ids, operations and outcomes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from planbound.base.text import count, quoted
from planbound.runs.run import Event, Finding

RULES = {
    "AGC001": ("orphan-result", "warning"),
    "AGC002": ("missing-result", "warning"),
    "AGC003": ("retry-limit", "error"),
    "AGC004": ("duplicate-side-effect", "error"),
    "AGC005": ("write-without-call", "error"),
    "AGC006": ("duplicate-call-id", "warning"),
    "AGC007": ("duplicate-result", "warning"),
    "AGC008": ("missing-operation-id", "warning"),
    "AGC009": ("failed-result", "info"),
    "AGC010": ("write-without-successful-result", "error"),
    "AGC011": ("result-call-mismatch", "error"),
    "AGC012": ("tool-not-allowed", "error"),
    "AGC013": ("invalid-event", "error"),
    "AGC014": ("unknown-event-kind", "error"),
    "AGC015": ("invalid-policy", "error"),
    "AGC016": ("write-call-mismatch", "error"),
    "AGC017": ("missing-policy-source", "error"),
    "AGC018": ("unknown-result", "error"),
}
KINDS = ("call", "result", "write-complete")


def event_findings(
    events: Sequence[Event], attempts: int | None, only_tools: Collection[str] | None
) -> Iterator[Finding]:
    for index, event in enumerate(events):
        if event.kind not in KINDS:
            message = f"{quoted(event.kind)} is not a kind of event; use `call`, `result` or `write-complete`"
            yield violation("AGC014", index, event, message)
        if not event.call_id:
            yield violation("AGC013", index, event, "the event has no `call_id`")
        if not event.tool:
            yield violation("AGC013", index, event, "the event has no `tool`")
    ledger = _Ledger(attempts, only_tools)
    rules = {"call": ledger.call, "result": ledger.result, "write-complete": ledger.write}
    for index, event in enumerate(events):
        if rule := rules.get(event.kind):
            for code, message in rule(index, event):
                yield violation(code, index, event, message)
    for index in ledger.pending.values():
        yield violation("AGC002", index, events[index], f"{_named(events[index])} has no result")


def violation(code: str, index: int, event: Event, message: str) -> Finding:
    rule, severity = RULES[code]
    return Finding(rule, severity, message, event.path, event.line, code, index, event.call_id or None)


def not_allowed(tool: str) -> str:
    return f"{quoted(tool)} is not among the tools that `only-tools` lists"


def too_many_attempts(subject: str, attempt: int, attempts: int) -> str:
    return f"this is attempt {attempt} of {subject}, and the policy allows {count(attempts, 'attempt')}"


def _named(event: Event) -> str:
    return f"call {quoted(event.call_id)} of {quoted(event.tool)}"


def _mismatch(what: str, event: Event, owner: Event) -> str:
    def described(one: Event) -> str:
        operation = "no operation" if one.operation_id is None else f"operation {quoted(one.operation_id)}"
        return f"{quoted(one.tool)} with {operation}"

    return f"the {what} is for {described(event)}, but call {quoted(event.call_id)} was {described(owner)}"


def _matches(event: Event, owner: Event) -> bool:
    return event.tool == owner.tool and event.operation_id == owner.operation_id


class _Ledger:
    """What the events so far have established. Each method yields the codes and messages of one event."""

    def __init__(self, attempts: int | None, only_tools: Collection[str] | None) -> None:
        self.attempts = attempts
        self.only_tools = only_tools
        self.owners: dict[str, Event] = {}
        self.pending: dict[str, int] = {}
        self.successful: set[str] = set()
        self.tried: Counter[str] = Counter()
        self.written: set[str] = set()

    def call(self, index: int, event: Event) -> Iterator[tuple[str, str]]:
        if self.only_tools is not None and event.tool not in self.only_tools:
            yield "AGC012", not_allowed(event.tool)
        if event.call_id in self.owners:
            yield "AGC006", f"the id {quoted(event.call_id)} already belongs to an earlier call"
            return
        self.owners[event.call_id] = event
        self.pending[event.call_id] = index
        if (operation := event.operation_id) is not None:
            self.tried[operation] += 1
            if self.attempts is not None and (attempt := self.tried[operation]) > self.attempts:
                yield "AGC003", too_many_attempts(f"operation {quoted(operation)}", attempt, self.attempts)

    def result(self, index: int, event: Event) -> Iterator[tuple[str, str]]:
        owner = self.owners.get(event.call_id)
        was_pending = self.pending.pop(event.call_id, None) is not None
        if owner is None:
            yield "AGC001", f"no earlier call has this result's id, {quoted(event.call_id)}"
        elif not _matches(event, owner):
            self.successful.discard(event.call_id)
            yield "AGC011", _mismatch("result", event, owner)
        elif not was_pending:
            yield "AGC007", f"{_named(event)} already has a result"
        elif event.ok is None:
            yield "AGC018", f"the result of {_named(event)} does not say whether it succeeded"
        elif event.ok:
            self.successful.add(event.call_id)
        else:
            yield "AGC009", f"{_named(event)} failed"

    def write(self, index: int, event: Event) -> Iterator[tuple[str, str]]:
        owner = self.owners.get(event.call_id)
        if owner is None:
            yield "AGC005", f"no earlier call has this write's id, {quoted(event.call_id)}"
        elif not _matches(event, owner):
            yield "AGC016", _mismatch("write", event, owner)
        elif event.call_id not in self.successful:
            yield "AGC010", f"{_named(event)} completed a write without a successful result"
        if event.operation_id is None:
            yield "AGC008", f"the write of {_named(event)} has no `operation_id`, so a repeat of it cannot be seen"
        elif event.operation_id in self.written:
            yield "AGC004", f"operation {quoted(event.operation_id)} completed its write again"
        else:
            self.written.add(event.operation_id)
