"""A check of traces, put for people: as text, as annotations and as test cases."""

import os
from collections.abc import Callable, Iterator
from itertools import islice

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.expressions import parse_effect
from planbound.algebra.fitting import fit
from planbound.algebra.permit import Permit, index_grants
from planbound.analysis.inference.headroom import round_bytes, round_calls, round_seconds
from planbound.analysis.inference.tool_limits import totals_with_room
from planbound.base.text import count, printable, shorten, shown
from planbound.checks.report import SEVERITIES, Evidence, Group, RunReport, ScenarioReport, SuiteReport, Usage
from planbound.cli.ci_formats import Annotation, Case
from planbound.cli.output import SEVERITY_STYLES, paint, shown_path

_GROUPS_ALONE, _GROUPS_AMONG_MANY = 12, 4
_LINES_LISTED = 6
_SUGGESTIONS = 3
_EXAMPLES = 8
_MEMBERS_SEARCHED = 100
_STATUS_STYLES = {"passed": "green", "unproven": "yellow", "failed": "red", "error": "red"}
_Paint = Callable[[str, str], str]


def print_report(suite: SuiteReport, *, everything: bool = False) -> None:
    reports = suite.traces
    alone = len(reports) == 1 and len(suite.scenarios) == 1 and not suite.errors
    room = None if everything else _GROUPS_ALONE if alone else _GROUPS_AMONG_MANY
    spaced = True
    for scenario in suite.scenarios:
        blocks = [list(_run_lines(report, room, paint)) for report in scenario.reports]
        if not scenario.files and not scenario.errors:
            site = _site(suite.plan.path, scenario.line)
            blocks.append(
                [f"{site}: {_verdict(scenario.headline(), scenario.status, paint)} `{shown(scenario.pattern)}`"]
            )
        for lines in blocks:
            print("\n" * (len(lines) > 1 and not spaced) + "\n".join(lines) + "\n" * (len(lines) > 1 and not alone))
            spaced = len(lines) > 1
    if reports and not alone:
        print("\n" * (not spaced) + _total(suite))


def annotations_of(suite: SuiteReport) -> Iterator[Annotation]:
    """One for each group on its first call, and one on the plan for each verdict that no such error tells."""
    for scenario in suite.scenarios:
        on_plan = Annotation(suite.plan.path, scenario.line, None, None, None, "error", "trace-failed", "")
        for error in scenario.errors:
            yield on_plan._replace(rule="unreadable-trace", message=shorten_paths(error))
        if not scenario.files and not scenario.errors:
            empty = on_plan._replace(message=f"{scenario.headline()} `{shown(scenario.pattern)}`")
            yield empty if scenario.required else empty._replace(severity="warning", rule="unresolved-reference")
        for report in scenario.reports:
            if not report.passed and scenario.line is not None:
                yield on_plan._replace(message=f"{_title(report)}: {report.headline()}")
            groups = _groups_worth_showing(report)
            if not report.passed and scenario.line is None and not any(map(_is_error, groups)):
                yield on_plan._replace(path=report.path, message=f"{report.headline()}: {report.gate_failures[0]}")
            for group in groups:
                finding = group.finding
                details = [f"{label}: {text}" for label, text in _details(group, report) if label != "at"]
                message = "\n".join((finding.message, *details))
                # An error that the gate allows must not turn a passing check red.
                severity = "warning" if report.passed and finding.severity == "error" else finding.severity
                yield Annotation(finding.path, finding.line, None, None, None, severity, finding.rule, message)


def cases_of(suite: SuiteReport) -> dict[str, list[Case]]:
    suites = {_suite_name(suite, scenario): list(_cases(scenario)) for scenario in suite.scenarios}
    if suite.errors and not any(scenario.errors for scenario in suite.scenarios):
        suites[_site(suite.plan.path, None)] = [Case("selection", "error", suite.errors[0])]
    return suites


def keep_only_what_is_shown(output_format: str, everything: bool, report: RunReport) -> None:
    """Word the report now and let go of the run, so that a check of many files holds and sends only their findings."""
    groups = [] if output_format == "json" else _groups_worth_showing(report)
    if output_format == "text" and not everything:
        # A run that takes in the other files, as its sub-agents', is left alone in the report.
        groups = groups[: _GROUPS_ALONE if len(report.files) > 1 else _GROUPS_AMONG_MANY]
    details = {id(group.members[0]): list(_details(group, report)) for group in groups}
    for position, each in enumerate(report.evidence):
        report.evidence[position] = settled = each.settled()
        settled.details = details.get(id(each))
    for usage in report.usage.values():
        usage.effects = {}


def shorten_paths(message: str) -> str:
    here = os.path.join(os.getcwd(), "")
    return message.replace(f" {here}", " ").removeprefix(here) if len(here) > 1 else message


def _suite_name(suite: SuiteReport, scenario: ScenarioReport) -> str:
    site = _site(suite.plan.path, scenario.line)
    return site if scenario.line is None else f"{site} {scenario.pattern}"


def _cases(scenario: ScenarioReport) -> Iterator[Case]:
    for report in scenario.reports:
        details = "\n".join(_run_lines(report, None, lambda text, _: text))
        yield Case(_title(report), "passed" if report.passed else "failure", report.headline(), details)
    for error in map(shorten_paths, scenario.errors):
        name = next((name for name in map(shown_path, scenario.files) if name in error), scenario.pattern)
        yield Case(name, "error", error)
    if not scenario.files and not scenario.errors:
        yield Case(scenario.pattern, "failure" if scenario.required else "skipped", scenario.headline())


def _run_lines(report: RunReport, room: int | None, colour: _Paint) -> Iterator[str]:
    yield f"{colour(_title(report), 'bold')}: {_verdict(report.headline(), report.verdict, colour)}"
    groups = _groups_worth_showing(report)
    for group in groups[:room]:
        finding = group.finding
        rule = f"{finding.code} {finding.rule}" if finding.code else finding.rule
        label = colour(f"{finding.severity}[{rule}]", SEVERITY_STYLES[finding.severity])
        yield ""
        yield f"  {label} {printable(finding.message)}"
        yield from (f"    {colour(f'{name:<5}', 'dim')} {text}" for name, text in _details(group, report))
    remarks = [f"note: {printable(note)}" for note in report.notes]
    if not report.expect_fail and (report.gate.errors or not any(map(_is_error, groups))):
        remarks += [f"gate: {failure}" for failure in report.gate_failures]
    if room is not None and (hidden := groups[room:]):
        total = sum(group.count for group in hidden)
        remarks.insert(0, f"{count(total, 'more finding')} in {count(len(hidden), 'group')}; `--all` shows them")
    if remarks and groups:
        yield ""
    yield from (f"  {remark}" for remark in remarks)


def _is_error(group: Group) -> bool:
    return group.finding.severity == "error"


def _groups_worth_showing(report: RunReport) -> list[Group]:
    """Calls that merely failed are an agent's daily life, and so are the findings that a negative test asks for."""
    if report.expect_fail and report.passed:
        return []
    counted = report.gate.findings is not None and report.gate_failures
    groups = [group for group in report.groups() if counted or group.members[0].severity != "info"]
    # Breaking a line of the plan matters more than doing what no line speaks of, and must not be cut off.
    return sorted(groups, key=lambda group: (SEVERITIES.index(group.finding.severity), group.origin is None))


def _details(group: Group, report: RunReport) -> Iterator[tuple[str, str]]:
    if (worded := group.members[0].details) is not None:
        yield from worded
        return
    finding, origin, call = group.finding, group.origin, group.members[0].call
    agent = f", by {shown('/'.join(call.agent))}" if call and call.agent else ""
    yield "at", _site(finding.path, finding.line) + agent
    if call and report.format not in ("effects", "receipts"):
        text = shown(f"{call.tool} {call.summary}".strip(), 100)
        if f"`{text[:40]}" not in finding.message:
            yield "call", text
    if origin:
        yield "plan", _site(*origin)
    if group.count > 1:
        yield "more", f"{group.count - 1:,} like it{_other_lines(group)}"
    for line in islice(_suggestions(group.members, report), _SUGGESTIONS):
        yield "help", line


def _other_lines(group: Group) -> str:
    first = group.finding
    sites = dict.fromkeys((each.finding.path, each.finding.line) for each in group.members[:_MEMBERS_SEARCHED])
    lines = [str(line) for path, line in sites if path == first.path and line not in (None, first.line)]
    if not lines:
        return " in the same call" if group.members[-1].finding[3:5] == first[3:5] and first.call_id else ""
    rest = ", …" if len(sites) - 1 > len(lines[:_LINES_LISTED]) or group.count > _MEMBERS_SEARCHED else ""
    return f", on line{'s' * (len(lines) > 1)} {', '.join(lines[:_LINES_LISTED])}{rest}"


def _suggestions(members: list[Evidence], report: RunReport) -> Iterator[str]:
    from planbound.analysis.inference.suggest import line_for  # A run that passes does not pay for it.

    offered: list[Effect] = []
    for each in _examples(members):
        call, ruling = each.call, each.ruling
        if not call or not ruling or not (effect := ruling.effect) or each.rule == "expectation-failed":
            continue
        line = None if any(scope.contains(effect) for scope in offered) else line_for(ruling)
        if line is None or shown(line) != line:  # A line that is masked or cut short would permit nothing.
            continue
        if ruling.position is not None:
            raised = _enough(ruling.permit, ruling.position, report)
            yield f"change that line to `allow {raised}`" + _caveat(ruling.permit, raised, call.agent)
            return
        block = ruling.permit.id.rpartition("/")[2]
        offered.append(parse_effect(line.removeprefix("allow ")))
        where = f" to `delegate {shown(block)}`" if block in call.agent else ""
        yield f"add `{line}`{where}" + _caveat(ruling.permit, Grant(offered[-1]), call.agent)


def _caveat(permit: Permit, grant: Grant, agent: tuple[str, ...]) -> str:
    if permit.outer is None or not fit(index_grants((*permit.grants, grant)).grants, permit.outer).misfits:
        return ""
    is_delegate = permit.id.rpartition("/")[2] in agent
    return f", which the {'parent' if is_delegate else 'ceiling'} has no room for as it stands"


def _enough(permit: Permit, position: int, report: RunReport) -> Grant:
    """The grant with room for the whole run, and not only for the first call that it refused."""
    grant = permit.grants[position]
    used, (calls, size, time) = (
        report.usage.get((permit.id, grant.text), Usage()),
        report.shortfalls[permit.id, grant.text],
    )
    needed = used.calls + calls, used.bytes + size, time + 1
    kept, rounders = permit.kept.get(position, grant.budget), (round_calls, round_bytes, round_seconds)
    limits = (
        limit if limit is None or left is None or need <= left else rounded(need + limit - left)
        for limit, left, need, rounded in zip(grant.budget.numbers, kept.numbers, needed, rounders, strict=True)
    )
    refused = report.refused_totals.get((permit.id, grant.text), {})
    totals = totals_with_room(grant.budget.totals, kept.totals, used.totals, refused)
    return Grant(grant.effect, grant.budget.with_numbers(limits)._replace(totals=totals))


def _examples(members: list[Evidence]) -> list[Evidence]:
    """The first finding about each of a group's first few effects."""
    examples: dict[str | None, Evidence] = {}
    for each in members[:_MEMBERS_SEARCHED]:
        examples.setdefault(each.finding.effect, each)
        if len(examples) == _EXAMPLES:
            break
    return list(examples.values())


def _total(suite: SuiteReport) -> str:
    reports, summary = suite.traces, suite.summary()
    verdicts = [report.verdict for report in reports]
    counts = {
        **{word: verdicts.count(word) for word in ("passed", "unproven", "failed")},
        "not checked": summary["scenario_count"] - len(reports),
    }
    word = "Incomplete" if suite.status == "error" else suite.status.capitalize()
    parts = ", ".join(f"{total:,} {name}" for name, total in counts.items() if total)
    size = f"{count(len(reports), 'run')}, {count(sum(report.calls for report in reports), 'call')}"
    return f"{paint(word, _STATUS_STYLES[suite.status])}: {parts} ({size})"


def _verdict(headline: str, status: str, colour: _Paint) -> str:
    word = headline.split(" ")[0].rstrip(":,")
    return colour(word, _STATUS_STYLES[status]) + headline[len(word) :] if status in _STATUS_STYLES else headline


def _title(report: RunReport) -> str:
    return _site(report.path, None) + (f", run {printable(shorten(report.name, 60))}" if report.name else "")


def _site(path: str, line: int | None) -> str:
    return printable(shown_path(path)) + ("" if line is None else f":{line}")
