"""`planbound show`: a trace's calls with their effects, its statistics, or how it differs from another."""

import argparse
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from planbound.base.masking import mask_credentials
from planbound.base.terminal import SEVERITY_STYLES, shown_path
from planbound.base.text import count, printable, shown
from planbound.checks.plain_runs import runs_in
from planbound.checks.store import INPUT_FORMATS, TraceStore
from planbound.cli.files import or_stdin
from planbound.cli.output import paint, print_json, progress
from planbound.runs.comparison import Step, aligned, difference_of, steps_of
from planbound.runs.run import Call, Event, Outcome, Run
from planbound.runs.statistics import metrics_of

EXAMPLE = """\
planbound show runs/fix.jsonl --tool Bash
planbound show runs/fix.jsonl --stats
planbound show runs/fix.jsonl --diff runs/retry.jsonl"""

_OUTCOME_STYLES = {Outcome.OK: "green", Outcome.FAILED: "red", Outcome.UNKNOWN: "dim"}
_MARKS = {"added": ("+", "green"), "removed": ("-", "red"), "changed": ("~", "yellow")}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", metavar="TRACE", help="a recorded run")
    filters = parser.add_argument_group("filters (repeat one to widen it)")
    filters.add_argument("--tool", action="append", metavar="NAME", help="calls of this tool")
    filters.add_argument("--call", action="append", metavar="ID", help="the call with this id")
    filters.add_argument("--operation", action="append", metavar="ID", help="the attempts of this operation")
    filters.add_argument("--agent", action="append", metavar="TYPE", help="calls by this sub-agent, or by `main`")
    filters.add_argument("--window", action="append", type=_window, metavar="A:B", help="events from A up to before B")
    views = parser.add_mutually_exclusive_group()
    views.add_argument("--stats", action="store_true", help="count by tool and by operation")
    views.add_argument("--diff", metavar="OTHER", help="show how OTHER departs from TRACE; exit 1 if it does")
    parser.add_argument("--root", metavar="PATH", help="the project's folder, as the trace spells it")
    formats = ", ".join(INPUT_FORMATS)
    parser.add_argument("--input-format", choices=INPUT_FORMATS, metavar="NAME", help=f"one of: {formats}")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: argparse.Namespace) -> int:
    runs = _read(arguments.trace, arguments)
    if arguments.diff is not None:
        return _show_diff(runs, _read(arguments.diff, arguments), arguments)
    if arguments.format == "json":
        print_json({"runs": [_run_json(one, arguments) for one in runs]})
        return 0
    for number, one in enumerate(runs):
        calls = _selected_calls(one, arguments)
        print("\n" * bool(number) + _heading(one, len(calls)))
        if arguments.stats:
            _print_metrics(_selected_events(one, arguments))
        else:
            _print_calls(one, calls)
        _print_remarks(one)
    return 0


def _window(text: str) -> range:
    if not (bounds := re.fullmatch(r"([0-9]{0,18}):([0-9]{0,18})", text)):
        raise argparse.ArgumentTypeError("write two event numbers, as in 10:20, 10: or :20")
    return range(int(bounds[1] or 0), int(bounds[2] or 10**18))


def _read(path: str, arguments: argparse.Namespace) -> list[Run]:
    with progress() as line:
        loaded = TraceStore(remembers=False).load(
            or_stdin(path),
            arguments.root,
            arguments.input_format,
            lambda size: line.show(f"{size // 10**6:,} MB of {path}"),
        )
    return runs_in(loaded, arguments.root)


def _is_selected(index: int, event: Event, call: Call | None, arguments: argparse.Namespace) -> bool:
    agents = (call.agent if call else ()) or ("main",)
    return (
        (not arguments.tool or event.tool in arguments.tool)
        and (not arguments.call or event.call_id in arguments.call)
        and (not arguments.operation or event.operation_id in arguments.operation)
        and (not arguments.agent or any(agent in arguments.agent for agent in agents))
        and (not arguments.window or any(index in window for window in arguments.window))
    )


def _selected_calls(run: Run, arguments: argparse.Namespace) -> list[Call]:
    return [call for call in run.calls if _is_selected(call.event_index, run.events[call.event_index], call, arguments)]


def _selected_events(run: Run, arguments: argparse.Namespace) -> list[Event]:
    calls = {index: call for call in run.calls for index in (call.event_index, call.result_index)}
    return [event for index, event in enumerate(run.events) if _is_selected(index, event, calls.get(index), arguments)]


def _heading(run: Run, listed: int) -> str:
    calls = count(len(run.calls), "call")
    facts = [run.format, calls if listed == len(run.calls) else f"{listed:,} of {calls}"]
    if run.places.root:
        facts.append(f"root {run.places.root}")
    title = shown_path(run.path) + (f", run {run.name}" if run.name else "")
    return f"{paint(printable(title), 'bold')}: {printable(', '.join(facts))}"


def _doubts(call: Call) -> list[str]:
    unknowns = (f"{unknown.family}: {unknown.explanation}" for unknown in call.action.unknowns)
    return [mask_credentials(doubt) for doubt in (*unknowns, *call.action.doubts)]


def _described(call: Call) -> str:
    agent = f"[{' > '.join(call.agent)}] " if call.agent else ""
    return f"{shown(agent + call.tool, 200)}  {call.summary}".rstrip()


def _print_calls(run: Run, calls: list[Call]) -> None:
    if calls:
        print(paint(f"\n{'event':>6} {'line':>6}  {'outcome':<9}  call and effects", "dim"))
    path, margin = run.path, " " * 28
    for call in calls:
        if call.path != path:
            path = call.path
            print(paint(f"{'':>9}in {printable(os.path.basename(path))}", "dim"))
        outcome = paint(f"{call.outcome:<9}", _OUTCOME_STYLES.get(call.outcome, "yellow"))
        print(f"{call.event_index:>6} {call.line:>6}  {outcome}  {_described(call)}")
        for effect in dict.fromkeys(need.effect.text for need in call.action.needs if not need.view.observed):
            print(margin + paint(shown(effect, 200), "cyan"))
        for doubt in _doubts(call):
            print(margin + paint("? " + printable(doubt), "yellow"))


def _print_remarks(run: Run) -> None:
    if run.problems or run.notes:
        print()
    for problem in run.problems:
        label = paint(f"{problem.severity}[{problem.rule}]", SEVERITY_STYLES[problem.severity])
        print(f"{label}: {printable(f'{shown_path(problem.path)}:{problem.line}: {problem.message}')}")
    for note in run.notes:
        print(f"note: {printable(note)}")


def _print_metrics(events: list[Event]) -> None:
    totals, tools, operations = metrics_of(events)
    print(
        f"\n{count(totals.events, 'event')}: {count(totals.calls, 'call')}, {count(totals.results, 'result')}, "
        f"{count(totals.writes, 'write')}. {totals.successes:,} succeeded ({totals.success_rate}%), "
        f"{totals.failures:,} failed ({totals.failure_rate}%), {totals.unknowns:,} unknown."
    )
    _print_table(("tool", "calls", "results", "ok", "failed", "unknown", "writes", "ok %", "risk"), tools)
    notable = [one for one in operations if one.attempts > 1 or one.failures or one.duplicate_writes]
    _print_table(("operation", "attempts", "ok", "failed", "unknown", "writes", "duplicates", "risk"), notable)
    if rest := len(operations) - len(notable):
        print(f"\nNot listed: {count(rest, 'operation')} with one attempt and no failure.")


def _print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if not rows:
        return
    cells = [header, *([shown(str(row[0]), 200), *map(str, row[1:-1]), "yes" if row[-1] else ""] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print()
    for row in cells:
        numbers = (cell.rjust(width) for cell, width in zip(row[1:], widths[1:], strict=True))
        line = "  ".join((row[0].ljust(widths[0]), *numbers)).rstrip()
        print(paint(line, "dim") if row is header else line)


def _run_json(run: Run, arguments: argparse.Namespace) -> dict[str, object]:
    document: dict[str, object] = {"path": run.path, "name": run.name, "format": run.format, "root": run.places.root}
    if arguments.stats:
        totals, tools, operations = metrics_of(_selected_events(run, arguments))
        rates = {"success_rate": totals.success_rate, "failure_rate": totals.failure_rate}
        document["statistics"] = totals._asdict() | rates
        document["tools"] = [tool._asdict() for tool in tools]
        document["operations"] = [operation._asdict() for operation in operations]
    else:
        document["calls"] = [_call_json(run.events[call.event_index], call) for call in _selected_calls(run, arguments)]
    return document | {"findings": _problems_json([run]), "notes": run.notes}


def _problems_json(runs: list[Run]) -> list[dict[str, object]]:
    keys = ("rule", "severity", "path", "line", "message")
    return [{key: getattr(problem, key) for key in keys} for run in runs for problem in run.problems]


def _call_json(event: Event, call: Call | None) -> dict[str, object]:
    document: dict[str, object] = dict(event._asdict())
    del document["ok"]
    if call is None:
        return document
    return document | {
        "path": call.path,
        "line": call.line,
        "event_index": call.event_index,
        "agent": call.agent,
        "time": call.time,
        "summary": call.summary,
        "outcome": call.outcome,
        "result_bytes": call.result_size,
        "effects": [mask_credentials(need.effect.text) for need in call.action.needs if not need.view.observed],
        "unproven": _doubts(call),
    }


def _show_diff(expected: list[Run], actual: list[Run], arguments: argparse.Namespace) -> int:
    sides = [
        [step for step in steps_of(runs) if _is_selected(step.position, step.event, step.call, arguments)]
        for runs in (expected, actual)
    ]
    entries = [(difference_of(*pair), *pair) for pair in aligned(sides[0], sides[1])]
    differing = [entry for entry in entries if entry[0].status != "match"]
    matches = len(entries) - len(differing)
    if arguments.format == "json":
        listed = [
            {"status": entry.status, "fields": entry.fields}
            | {side: step and _call_json(step.event, step.call) for side, step in (("expected", old), ("actual", new))}
            for entry, old, new in differing
        ]
        findings = _problems_json(expected + actual)
        print_json({"distance": len(differing), "matches": matches, "differences": listed, "findings": findings})
    else:
        for entry, old, new in differing:
            mark, style = _MARKS[entry.status]
            lines = [_step_text(step) for step in (old, new) if step]
            suffix = f"  ({', '.join(entry.fields)})" if entry.fields else ""
            print(paint(f"{mark} " + "\n  ".join(lines) + suffix, style))
        print(f"{count(len(differing), 'difference')}, {count(matches, 'call')} alike")
        for one in (*expected, *actual):
            _print_remarks(replace(one, notes=[]))
    return 1 if differing else 0


def _step_text(step: Step) -> str:
    event, call = step.event, step.call
    what = (
        f"{call.outcome}  {_described(call)}" if call else shown(f"{event.kind} of {event.tool} {event.call_id}", 200)
    )
    return f"{printable(shown_path(event.path))}:{event.line}  {what}"
