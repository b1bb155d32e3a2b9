"""A check of traces for the terminal and for CI: as text, as annotations and as test cases."""

from collections.abc import Iterator

from planbound.analysis.trace_text import (
    GROUPS_ALONE,
    GROUPS_AMONG_MANY,
    details_of,
    groups_worth_showing,
    is_error,
    report_blocks,
    run_lines,
    site_of,
    title_of,
)
from planbound.base.terminal import shown_path
from planbound.base.text import shown
from planbound.checks.report import RunReport, ScenarioReport, SuiteReport
from planbound.cli.ci_formats import Annotation, Case, path_in_repository
from planbound.cli.output import paint, shorten_paths


def print_report(suite: SuiteReport, *, everything: bool = False) -> None:
    for text in report_blocks(suite, paint, everything=everything):
        print(text)


def annotations_of(suite: SuiteReport) -> Iterator[Annotation]:
    """One for each group on its first call, and one on the plan for each verdict that no such error tells."""
    for scenario in suite.scenarios:
        on_plan = Annotation(
            suite.plan.path, scenario.line, None, None, None, "error", "trace-failed", "", scenario.pattern
        )
        for error in scenario.errors:
            yield on_plan._replace(rule="unreadable-trace", message=shorten_paths(error))
        if not scenario.files and not scenario.errors:
            empty = on_plan._replace(message=f"{scenario.headline()} `{shown(scenario.pattern)}`")
            yield empty if scenario.required else empty._replace(severity="warning", rule="unresolved-reference")
        for report in scenario.reports:
            if not report.passed and scenario.line is not None:
                yield on_plan._replace(message=f"{title_of(report)}: {report.headline()}", subject=_name(report))
            groups = groups_worth_showing(report)
            if not report.passed and scenario.line is None and not any(map(is_error, groups)):
                yield on_plan._replace(path=report.path, message=f"{report.headline()}: {report.gate_failures[0]}")
            for group in groups:
                finding = group.finding
                details = [
                    f"{label}: {path_in_repository(text) if label == 'plan' else text}"
                    for label, text in details_of(group, report)
                    if label != "at"
                ]
                message = "\n".join((finding.message, *details))
                # An error that the gate allows must not turn a passing check red.
                severity = "warning" if report.passed and finding.severity == "error" else finding.severity
                yield Annotation(
                    finding.path, finding.line, None, None, None, severity, finding.rule, message, finding.effect or ""
                )


def cases_of(suite: SuiteReport) -> dict[str, list[Case]]:
    suites = {_suite_name(suite, scenario): list(_cases(scenario)) for scenario in suite.scenarios}
    if suite.errors and not any(scenario.errors for scenario in suite.scenarios):
        suites[site_of(suite.plan.path, None)] = [Case("selection", "error", suite.errors[0])]
    return suites


def keep_only_what_is_shown(output_format: str, everything: bool, report: RunReport) -> None:
    """Word the report now and let go of the run, so that a check of many files holds and sends only their findings."""
    groups = [] if output_format == "json" else groups_worth_showing(report)
    if output_format in ("text", "markdown") and not everything:
        # A run that takes in the other files, as its sub-agents', is left alone in the report.
        groups = groups[: GROUPS_ALONE if len(report.files) > 1 else GROUPS_AMONG_MANY]
    details = {id(group.members[0]): list(details_of(group, report)) for group in groups}
    for position, each in enumerate(report.evidence):
        report.evidence[position] = settled = each.settled()
        settled.details = details.get(id(each))
    for usage in report.usage.values():
        usage.effects = {}


def _name(report: RunReport) -> str:
    return f"{path_in_repository(report.path)} {report.run}"


def _suite_name(suite: SuiteReport, scenario: ScenarioReport) -> str:
    site = site_of(suite.plan.path, scenario.line)
    return site if scenario.line is None else f"{site} {scenario.pattern}"


def _cases(scenario: ScenarioReport) -> Iterator[Case]:
    for report in scenario.reports:
        details = "\n".join(run_lines(report, None, lambda text, _: text))
        yield Case(title_of(report), "passed" if report.passed else "failure", report.headline(), details)
    for error in map(shorten_paths, scenario.errors):
        name = next((name for name in map(shown_path, scenario.files) if name in error), scenario.pattern)
        yield Case(name, "error", error)
    if not scenario.files and not scenario.errors:
        yield Case(scenario.pattern, "failure" if scenario.required else "skipped", scenario.headline())
