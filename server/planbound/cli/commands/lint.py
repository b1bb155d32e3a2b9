import argparse
import os
import sys
from collections import Counter
from functools import partial

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.diagnostic import Diagnostic
from planbound.analysis.fixing import fix_all
from planbound.analysis.lint import SEVERITIES, lint
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.analysis.usage import Checked
from planbound.base.errors import InputError
from planbound.base.text import count, printable
from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.cli.ci_formats import Annotation, print_github, print_sarif
from planbound.cli.excerpts import render
from planbound.cli.files import find_files, rewrite
from planbound.cli.output import Progress, print_json, progress, shown_path
from planbound.plans.disk import DiskSource
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.document import language_of

EXAMPLE = "planbound lint plans/ --base origin/main --format github"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is this folder")
    parser.add_argument("--base", metavar="REF", help="the git ref that `needs-approval` compares with")
    parser.add_argument("--fix", action="store_true", help="apply the fixes that only narrow a plan")
    parser.add_argument("--unsafe-fixes", action="store_true", help="with --fix, also remove what no trace used")
    parser.add_argument("--format", choices=("text", "json", "sarif", "github"), default="text")


def run(arguments: argparse.Namespace) -> int:
    paths = find_files(arguments.paths)
    analyzer = Analyzer(DiskSource(arguments.base))
    for path in paths if arguments.base else ():
        if (baseline := analyzer.source.baseline(path)) is None:
            raise InputError(f"`--base` needs git, and {shown_path(path)} is not in a repository")
        if baseline.problem:
            raise InputError(f"cannot compare {shown_path(path)} with `{baseline.label}`: {baseline.problem}")
    results, failures, fixed = [], [], list[str]()
    with progress() as line:
        for path in paths:
            check = partial(_check_traces, TraceStore(), line)
            try:
                snapshot = _snapshot(analyzer, path, check)
                if arguments.fix and isinstance(snapshot, PlanSnapshot):
                    text, applied = fix_all(snapshot, check, unsafe=arguments.unsafe_fixes)
                    if applied:
                        rewrite(path, text)
                        snapshot = _snapshot(analyzer, path, check)
                        fixed += [printable(f"fixed {shown_path(path)}: {each}") for each in applied]
                if (
                    arguments.base
                    and isinstance(snapshot, PlanSnapshot)
                    and snapshot.approved
                    and snapshot.approved.problem
                ):
                    failures.append(f"cannot compare {shown_path(path)}: {snapshot.approved.problem}")
                results.append((snapshot, lint(snapshot)))
            except InputError as error:
                failures.append(str(error))
    if fixed:
        print(*fixed, "", sep="\n", file=sys.stdout if arguments.format == "text" else sys.stderr)
    if results or arguments.format != "text":
        _print(results, arguments.format, len(fixed), failures)
    if failures:
        sys.stdout.flush()
        raise InputError("\n".join(failures))
    return int(any(diagnostic.severity == "error" for _, found in results for diagnostic in found))


def _snapshot(analyzer: Analyzer, path: str, check: partial[Checked | None]) -> FileSnapshot:
    snapshot = analyzer.snapshot(path, language_of(path))
    if isinstance(snapshot, PlanSnapshot) and snapshot.plan.first_error is None:
        return snapshot.with_checked(check(snapshot.plan))
    return snapshot


def _check_traces(store: TraceStore, line: Progress, plan: ResolvedPlan) -> Checked | None:
    def reading(path: str, size: int) -> None:
        line.show(f"reading {os.path.basename(path)}: {size // 1_000_000:,} MB")

    return Checked(plan, check_plan(plan.plan, store, progress=reading)) if plan.scenarios else None


def _print(results: list[tuple[FileSnapshot, list[Diagnostic]]], style: str, fixed: int, failures: list[str]) -> None:
    pairs = [(snapshot, diagnostic) for snapshot, found in results for diagnostic in found]
    annotations = [_annotation(snapshot.path, diagnostic) for snapshot, diagnostic in pairs]
    if style == "json":
        entries = [_entry(annotation, each) for annotation, (_, each) in zip(annotations, pairs, strict=True)]
        print_json({"diagnostics": entries, "unreadable": failures})
    elif style == "sarif":
        print_sarif(annotations, complete=not failures)
    elif style == "github":
        print_github(annotations)
    else:
        for snapshot, diagnostic in pairs:
            print(render(snapshot, diagnostic), end="\n\n")
        totals = Counter[str](diagnostic.severity for _, diagnostic in pairs)
        nouns = {"info": "note"}
        tally = ", ".join(count(totals[each], nouns.get(each, each)) for each in SEVERITIES if totals[each])
        applied = f"; {fixed:,} {'fix' if fixed == 1 else 'fixes'} applied" * bool(fixed)
        print(f"{count(len(results), 'file')} checked: {tally or 'no problems'}{applied}")


def _annotation(path: str, diagnostic: Diagnostic) -> Annotation:
    line, (start, end) = diagnostic.line + 1, diagnostic.span
    return Annotation(
        path, line, start + 1, line, end + 1, diagnostic.severity, diagnostic.rule.name, diagnostic.message
    )


def _entry(annotation: Annotation, diagnostic: Diagnostic) -> dict[str, object]:
    related = [{"path": shown_path(at.path), "line": at.line + 1, "message": text} for at, text in diagnostic.related]
    return {**annotation._asdict(), "path": shown_path(annotation.path), "notes": diagnostic.notes, "related": related}
