"""`planbound trace`: check recorded runs against a plan."""

import argparse
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from planbound.analysis.loading import PlanError, load_plan
from planbound.base.errors import InputError
from planbound.base.terminal import shown_path
from planbound.base.text import printable
from planbound.checks.report import SuiteReport
from planbound.checks.store import INPUT_FORMATS, TraceStore
from planbound.checks.suite import Job, Result, check_plan, run_job
from planbound.cli.files import TRACE_SUFFIXES, or_stdin, traces_named_by
from planbound.cli.output import Progress, print_json, progress, shorten_paths
from planbound.cli.trace_formats import annotations_of, cases_of, keep_only_what_is_shown, print_report
from planbound.plans.plan import Plan

EXAMPLE = """\
planbound trace agent.plan                    # the plan's own `trace` lines
planbound trace agent.plan runs/fix.jsonl
planbound trace agent.plan --tag smoke --strict --format junit > traces.xml"""

_PATH_KEYS = ("path", "plan_path")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN")
    parser.add_argument(
        "traces", nargs="*", default=[], metavar="TRACE", help="files or folders; default: the plan's `trace` lines"
    )
    parser.add_argument("--tag", action="append", default=[], metavar="NAME", help="only `trace` lines with this tag")
    parser.add_argument("--strict", action="store_true", help="fail on any warning too, whatever the plan's `gate`")
    parser.add_argument("--root", metavar="PATH", help="the project's folder, as the traces spell it")
    formats = ", ".join(INPUT_FORMATS)
    parser.add_argument("--input-format", choices=INPUT_FORMATS, metavar="NAME", help=f"one of: {formats}")
    parser.add_argument("--jobs", type=_positive, default=1, metavar="N", help="check N files at once")
    parser.add_argument("--history", metavar="FILE", help="append a one-line summary of this check to FILE")
    parser.add_argument("--all", action="store_true", help="show every group of findings in the text report")
    parser.add_argument("--format", choices=("text", "markdown", "json", "sarif", "github", "junit"), default="text")


def run(arguments: argparse.Namespace) -> int:
    if arguments.traces and arguments.tag:
        raise InputError("`--tag` selects among the plan's `trace` lines, so it cannot go with a TRACE")
    if arguments.plan.lower().endswith(TRACE_SUFFIXES):
        raise InputError(f"{arguments.plan} looks like a trace, and the plan comes first: planbound trace PLAN TRACE")
    try:
        plan = load_plan(arguments.plan)
    except InputError as cause:
        _print_unusable(cause, arguments)
        raise
    with progress() as line, _collecting_rarely():
        suite = check_plan(
            plan,
            TraceStore(remembers=False),
            paths=[file for name in arguments.traces for file in traces_named_by(or_stdin(name))] or None,
            tags=arguments.tag,
            strict=arguments.strict,
            root=arguments.root,
            input_format=arguments.input_format,
            run_jobs=partial(_run_jobs, plan, arguments, line),
        )
    try:
        if arguments.history:  # First, since whoever reads the report may stop at any line.
            from planbound.checks.history import append_history

            append_history(arguments.history, suite, tags=arguments.tag)
    finally:
        _print(suite, arguments)
        sys.stdout.flush()
    for error in suite.errors:
        print(f"error: {printable(shorten_paths(error))}", file=sys.stderr)
    known_tags = {tag for _, said in plan.scenarios for tag in said.tags}
    for tag in arguments.tag if suite.scenarios else ():
        if tag not in known_tags:
            print(f"warning: no `trace` line has the tag `{printable(tag)}`", file=sys.stderr)
    return 2 if suite.errors else int(not suite.passed)


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Reading makes many objects that stay and few cycles, so most collections would find nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _positive(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text[:9]) <= 1024:
        raise argparse.ArgumentTypeError("write a whole number from 1 to 1024")
    return int(text)


def _run_jobs(plan: Plan, arguments: argparse.Namespace, line: Progress, jobs: list[Job]) -> Iterator[Result]:
    processes, reduce = arguments.jobs, partial(keep_only_what_is_shown, arguments.format, arguments.all)
    if processes > 1 and len(jobs) > 1:
        from planbound.checks.parallel import run_in_processes

        for number, result in enumerate(run_in_processes(plan, reduce, processes, jobs), 1):
            line.show(f"{number:,} of {len(jobs):,} files")
            yield result
        return
    for number, job in enumerate(jobs, 1):

        def show(path: str, size: int, place: str = f"{number:,} of {len(jobs):,}") -> None:
            line.show(f"{place}: {size // 10**6:,} MB of {os.path.basename(path)}")

        result = run_job(plan, TraceStore(remembers=False), job, progress=show)
        for report in () if isinstance(result, str) or len(jobs) == 1 else result:
            reduce(report)
        yield result


def _print(suite: SuiteReport, arguments: argparse.Namespace) -> None:
    from planbound.cli.ci_formats import print_github, print_junit

    match arguments.format:
        case "json":
            print_json(_with_short_paths(suite.to_json()))
        case "markdown":
            from planbound.cli.trace_markdown import markdown_lines

            print("\n".join(markdown_lines(suite, everything=arguments.all)))
        case "sarif":
            from planbound.cli.sarif import print_sarif

            print_sarif(annotations_of(suite), suite.errors)
        case "github":
            print_github(annotations_of(suite))
        case "junit":
            print_junit(suite.plan.id, cases_of(suite))
        case _:
            print_report(suite, everything=arguments.all)


def _print_unusable(error: InputError, arguments: argparse.Namespace) -> None:
    """A step that uploads the report must find one, and it must not look clean."""
    from planbound.cli.ci_formats import Annotation, Case, print_github, print_junit
    from planbound.cli.markdown import code
    from planbound.cli.sarif import print_sarif
    from planbound.cli.trace_markdown import heading_of

    path, lines = os.path.abspath(arguments.plan), [shorten_paths(line) for line in str(error).split("\n")]
    line = error.line if isinstance(error, PlanError) else None
    annotation = Annotation(path, line, None, None, None, "error", "unusable-plan", "\n".join(lines))
    match arguments.format:
        case "json":
            said = {"status": "error", "message": annotation.message, "policy_source": shown_path(path)}
            print_json({**said, "scenarios": [], "traces": []})
        case "markdown":
            print(
                heading_of(path), "**No run was checked.**\n", *(f"- {code(each.strip())}" for each in lines), sep="\n"
            )
        case "sarif":
            print_sarif([annotation], [annotation.message])
        case "github":
            print_github([annotation])
        case "junit":
            print_junit(shown_path(path), {shown_path(path): [Case("plan", "error", lines[0], annotation.message)]})


def _with_short_paths(document: dict[str, Any]) -> dict[str, Any]:
    short = cache(shown_path)
    document["policy_source"] = short(document["policy_source"])
    if "message" in document:
        document["message"] = "\n".join(map(shorten_paths, document["message"].split("\n")))
    for scenario in document["scenarios"]:
        scenario["files"] = list(map(short, scenario["files"]))
        scenario["errors"] = list(map(shorten_paths, scenario["errors"]))
    for trace in document["traces"]:
        for entry in (trace, *trace["findings"]):
            entry.update((key, short(entry[key])) for key in _PATH_KEYS if entry.get(key))
    return document
