"""A check of traces, as the text that people read."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from planbound.analysis.trace_help import suggestions
from planbound.base.terminal import SEVERITY_STYLES, shown_path
from planbound.base.text import count, printable, shorten, shown
from planbound.checks.evidence import Group
from planbound.checks.report import SEVERITIES, RunReport, ScenarioReport, SuiteReport

GROUPS_ALONE, GROUPS_AMONG_MANY = 12, 4
RUNS_IN_FULL = 5  # With more, the report goes by cause.
RUNS_LISTED = 10
_LINES_LISTED = 6
_SUGGESTIONS = 3
_MEMBERS_SEARCHED = 100
_STATUS_STYLES = {"passed": "green", "unproven": "yellow", "failed": "red", "error": "red"}
_Paint = Callable[[str, str], str]


def report_blocks(suite: SuiteReport, colour: _Paint, *, everything: bool = False) -> Iterator[str]:
    reports = suite.traces
    if len(reports) > RUNS_IN_FULL:
        yield from _by_cause(suite, colour, everything)
        if not everything:
            return
    alone = len(reports) == 1 and len(suite.scenarios) == 1 and not suite.errors
    room = None if everything else GROUPS_ALONE if alone else GROUPS_AMONG_MANY
    spaced = True
    for scenario in suite.scenarios:
        blocks = [list(run_lines(report, room, colour)) for report in scenario.reports]
        if not scenario.files and not scenario.errors:
            blocks.append([_empty_line(suite, scenario, colour)])
        for lines in blocks:
            yield "\n" * (len(lines) > 1 and not spaced) + "\n".join(lines) + "\n" * (len(lines) > 1 and not alone)
            spaced = len(lines) > 1
    if reports and not alone:
        yield "\n" * (not spaced) + total_of(suite, colour)


class Cause(NamedTuple):
    """Like findings of several runs."""

    group: Group  # Of the first run that has them.
    report: RunReport
    runs: int
    findings: int

    @property
    def details(self) -> list[tuple[str, str]]:
        return [
            ("first" if name == "at" else name, text)
            for name, text in details_of(self.group, self.report)
            if name != "more"
        ]


def causes_of(suite: SuiteReport) -> list[Cause]:
    """The most severe first, and among those the ones that the most runs have."""
    causes: dict[object, Cause] = {}
    for report in suite.traces:
        for group in groups_worth_showing(report):
            first = group.members[0]
            known = causes.get(key := (first.rule, first.severity, first.likeness), Cause(group, report, 0, 0))
            causes[key] = known._replace(runs=known.runs + 1, findings=known.findings + group.count)
    return sorted(causes.values(), key=lambda cause: (SEVERITIES.index(cause.group.finding.severity), -cause.runs))


def _by_cause(suite: SuiteReport, colour: _Paint, everything: bool) -> Iterator[str]:
    yield total_of(suite, colour)
    causes = causes_of(suite)
    for cause in causes[: None if everything else GROUPS_ALONE]:
        yield f"\n  {_heading(cause.group, colour)}"
        rows = [("in", f"{count(cause.runs, 'run')}, {count(cause.findings, 'time')}"), *cause.details]
        yield from (f"    {colour(f'{name:<5}', 'dim')} {text}" for name, text in rows)
    if everything:
        yield ""
        return
    unmet = [report for report in suite.traces if not report.passed]
    lines = [_empty_line(suite, each, colour) for each in suite.scenarios if not each.files and not each.errors]
    lines += [next(run_lines(report, 0, colour)) for report in unmet[:RUNS_LISTED]]
    more = (len(causes) - GROUPS_ALONE, "more cause"), (len(unmet) - RUNS_LISTED, "more such run")
    if hidden := [count(number, noun) for number, noun in more if number > 0]:
        lines.append(f"and {' and '.join(hidden)}; `--all` shows every run")
    if lines:
        yield "\n" + "\n".join(lines)


def _empty_line(suite: SuiteReport, scenario: ScenarioReport, colour: _Paint) -> str:
    verdict = _verdict(scenario.headline(), scenario.status, colour)
    return f"{site_of(suite.plan.path, scenario.line)}: {verdict} `{shown(scenario.pattern)}`"


def _heading(group: Group, colour: _Paint) -> str:
    finding = group.finding
    rule = f"{finding.code} {finding.rule}" if finding.code else finding.rule
    return f"{colour(f'{finding.severity}[{rule}]', SEVERITY_STYLES[finding.severity])} {printable(finding.message)}"


def run_lines(report: RunReport, room: int | None, colour: _Paint) -> Iterator[str]:
    yield f"{colour(title_of(report), 'bold')}: {_verdict(report.headline(), report.verdict, colour)}"
    groups = groups_worth_showing(report)
    for group in groups[:room]:
        yield ""
        yield f"  {_heading(group, colour)}"
        yield from (f"    {colour(f'{name:<5}', 'dim')} {text}" for name, text in details_of(group, report))
    remarks = [f"note: {printable(note)}" for note in report.notes]
    if not report.expect_fail and (report.gate.errors or not any(map(is_error, groups))):
        remarks += [f"gate: {failure}" for failure in report.gate_failures]
    if room is not None and (hidden := groups[room:]):
        total = sum(group.count for group in hidden)
        remarks.insert(0, f"{count(total, 'more finding')} in {count(len(hidden), 'group')}; `--all` shows them")
    if remarks and groups:
        yield ""
    yield from (f"  {remark}" for remark in remarks)


def is_error(group: Group) -> bool:
    return group.finding.severity == "error"


def groups_worth_showing(report: RunReport) -> list[Group]:
    """Calls that merely failed are an agent's daily life, and so are the findings that a negative test asks for."""
    if report.expect_fail and report.passed:
        return []
    counted = report.gate.findings is not None and report.gate_failures
    groups = [group for group in report.groups() if counted or group.members[0].severity != "info"]
    # Breaking a line of the plan matters more than doing what no line speaks of, and must not be cut off.
    return sorted(groups, key=lambda group: (SEVERITIES.index(group.finding.severity), group.origin is None))


def details_of(group: Group, report: RunReport) -> Iterator[tuple[str, str]]:
    if (worded := group.members[0].details) is not None:
        yield from worded
        return
    finding, origin, call = group.finding, group.origin, group.members[0].call
    agent = f", by {shown('/'.join(call.agent))}" if call and call.agent else ""
    yield "at", site_of(finding.path, finding.line) + agent
    if call and report.format not in ("effects", "receipts"):
        text = shown(f"{call.tool} {call.summary}".strip(), 100)
        if f"`{text[:40]}" not in finding.message:
            yield "call", text
    if origin:
        yield "plan", site_of(*origin)
    if group.count > 1:
        yield "more", f"{group.count - 1:,} like it{_other_lines(group)}"
    for line in islice(suggestions(group.members, report), _SUGGESTIONS):
        yield "help", line


def _other_lines(group: Group) -> str:
    first = group.finding
    sites = dict.fromkeys((each.finding.path, each.finding.line) for each in group.members[:_MEMBERS_SEARCHED])
    lines = [str(line) for path, line in sites if path == first.path and line not in (None, first.line)]
    if not lines:
        return " in the same call" if group.members[-1].finding[3:5] == first[3:5] and first.call_id else ""
    rest = ", …" if len(sites) - 1 > len(lines[:_LINES_LISTED]) or group.count > _MEMBERS_SEARCHED else ""
    return f", on line{'s' * (len(lines) > 1)} {', '.join(lines[:_LINES_LISTED])}{rest}"


def total_of(suite: SuiteReport, colour: _Paint) -> str:
    reports, summary = suite.traces, suite.summary()
    verdicts = [report.verdict for report in reports]
    counts = {
        **{word: verdicts.count(word) for word in ("passed", "unproven", "failed")},
        "not checked": summary["scenario_count"] - len(reports),
    }
    word = "Incomplete" if suite.status == "error" else suite.status.capitalize()
    parts = ", ".join(f"{total:,} {name}" for name, total in counts.items() if total)
    size = f"{count(len(reports), 'run')}, {count(sum(report.calls for report in reports), 'call')}"
    return f"{colour(word, _STATUS_STYLES[suite.status])}: {parts} ({size})"


def _verdict(headline: str, status: str, colour: _Paint) -> str:
    word = headline.split(" ")[0].rstrip(":,")
    return colour(word, _STATUS_STYLES[status]) + headline[len(word) :] if status in _STATUS_STYLES else headline


def title_of(report: RunReport) -> str:
    return site_of(report.path, None) + (f", run {printable(shorten(report.name, 60))}" if report.name else "")


def site_of(path: str, line: int | None) -> str:
    return printable(shown_path(path)) + ("" if line is None else f":{line}")
