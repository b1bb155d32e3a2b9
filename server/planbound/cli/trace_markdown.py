"""A check of traces as Markdown, for a pull request or a job's summary."""

from collections.abc import Iterator

from planbound.analysis.trace_text import GROUPS_ALONE, RUNS_LISTED, causes_of, site_of, title_of, total_of
from planbound.base.text import count
from planbound.checks.report import SuiteReport
from planbound.cli.markdown import code, sentence
from planbound.cli.output import shorten_paths


def heading_of(plan_path: str) -> str:
    return f"## Runs under {code(site_of(plan_path, None))}\n"


def markdown_lines(suite: SuiteReport, *, everything: bool = False) -> Iterator[str]:
    yield heading_of(suite.plan.path)
    yield total_of(suite, lambda text, _: f"**{text}**") if suite.traces else "**No run was checked.**"
    empty = [each for each in suite.scenarios if not each.files and not each.errors]
    if suite.errors or empty:
        yield ""
    yield from (f"- {sentence(shorten_paths(error))}" for error in suite.errors)
    yield from (f"- {each.headline()} {code(each.pattern)}" for each in empty)
    causes, unmet = causes_of(suite), [report for report in suite.traces if not report.passed]
    if causes:
        yield "\n### By cause\n"
    for cause in causes[: None if everything else GROUPS_ALONE]:
        finding = cause.group.finding
        yield f"- **{count(cause.runs, 'run')}**, {finding.severity} {code(finding.rule)}: {sentence(finding.message)}"
        yield from (f"  - {name}: {sentence(text) if name == 'help' else code(text)}" for name, text in cause.details)
    if not everything and len(causes) > GROUPS_ALONE:
        yield f"- and {count(len(causes) - GROUPS_ALONE, 'more cause')}"
    if unmet:
        yield "\n### Runs that do not pass\n"
    yield from (f"- {code(title_of(each))}: {each.headline()}" for each in unmet[: None if everything else RUNS_LISTED])
    if not everything and len(unmet) > RUNS_LISTED:
        yield f"- and {len(unmet) - RUNS_LISTED:,} more"
