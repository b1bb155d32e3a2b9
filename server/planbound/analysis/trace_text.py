"""A check of traces, as the text that people read."""

from collections.abc import Callable, Iterator
from itertools import islice

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.expressions import parse_effect
from planbound.algebra.fitting import fit
from planbound.algebra.permit import Permit, index_grants
from planbound.analysis.inference.headroom import round_bytes, round_calls, round_seconds
from planbound.analysis.inference.tool_limits import totals_with_room
from planbound.base.terminal import SEVERITY_STYLES, shown_path
from planbound.base.text import count, printable, shorten, shown
from planbound.checks.report import SEVERITIES, Evidence, Group, RunReport, SuiteReport, Usage

GROUPS_ALONE, GROUPS_AMONG_MANY = 12, 4
_LINES_LISTED = 6
_SUGGESTIONS = 3
_EXAMPLES = 8
_MEMBERS_SEARCHED = 100
_STATUS_STYLES = {"passed": "green", "unproven": "yellow", "failed": "red", "error": "red"}
_Paint = Callable[[str, str], str]


def report_blocks(suite: SuiteReport, colour: _Paint, *, everything: bool = False) -> Iterator[str]:
    reports = suite.traces
    alone = len(reports) == 1 and len(suite.scenarios) == 1 and not suite.errors
    room = None if everything else GROUPS_ALONE if alone else GROUPS_AMONG_MANY
    spaced = True
    for scenario in suite.scenarios:
        blocks = [list(run_lines(report, room, colour)) for report in scenario.reports]
        if not scenario.files and not scenario.errors:
            site = site_of(suite.plan.path, scenario.line)
            blocks.append(
                [f"{site}: {_verdict(scenario.headline(), scenario.status, colour)} `{shown(scenario.pattern)}`"]
            )
        for lines in blocks:
            yield "\n" * (len(lines) > 1 and not spaced) + "\n".join(lines) + "\n" * (len(lines) > 1 and not alone)
            spaced = len(lines) > 1
    if reports and not alone:
        yield "\n" * (not spaced) + _total(suite, colour)


def run_lines(report: RunReport, room: int | None, colour: _Paint) -> Iterator[str]:
    yield f"{colour(title_of(report), 'bold')}: {_verdict(report.headline(), report.verdict, colour)}"
    groups = groups_worth_showing(report)
    for group in groups[:room]:
        finding = group.finding
        rule = f"{finding.code} {finding.rule}" if finding.code else finding.rule
        label = colour(f"{finding.severity}[{rule}]", SEVERITY_STYLES[finding.severity])
        yield ""
        yield f"  {label} {printable(finding.message)}"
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
        line = None if any(ruling.view.is_in(scope, effect) for scope in offered) else line_for(ruling)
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


def _total(suite: SuiteReport, colour: _Paint) -> str:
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
