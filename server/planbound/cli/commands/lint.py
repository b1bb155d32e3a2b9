"""`planbound lint`: the editor's diagnostics, and their fixes."""

import argparse
import os
import sys
from collections import Counter
from functools import partial

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.diagnostic import Diagnostic
from planbound.analysis.fixing import TIGHTENING, Recheck, fixes_for
from planbound.analysis.lint import SEVERITIES, lint
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.analysis.usage import Checked
from planbound.base.errors import InputError
from planbound.base.terminal import shown_path
from planbound.base.text import count, printable, shown
from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.cli.ci_formats import Annotation, print_github
from planbound.cli.excerpts import render
from planbound.cli.files import find_files
from planbound.cli.output import Progress, print_json, progress
from planbound.cli.project_fixes import ProjectReferences, fix_files
from planbound.plans.disk import DiskSource
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.document import language_of

EXAMPLE = "planbound lint plans/ --base origin/main --format github"
_MOST_FIXES_SHOWN = 50


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is this folder")
    parser.add_argument("--base", metavar="REF", help="the git ref that `needs-approval` compares with")
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes, which only narrow a plan")
    parser.add_argument("--unsafe-fixes", action="store_true", help="with --fix, also remove what no trace used")
    parser.add_argument("--format", choices=("text", "json", "sarif", "github"), default="text")


def run(arguments: argparse.Namespace) -> int:
    if arguments.unsafe_fixes and not arguments.fix:
        raise InputError("`--unsafe-fixes` goes with `--fix`")
    given = find_files(arguments.paths)
    paths, failures, references = given.paths, given.problems, ProjectReferences(given.paths)
    analyzer = Analyzer(DiskSource(arguments.base))
    for path in paths if arguments.base else ():
        if (baseline := analyzer.source.baseline(path)) is None:
            raise InputError(f"`--base` needs git, and {shown_path(path)} is not in a repository")
        if baseline.problem:
            raise InputError(f"cannot compare {shown_path(path)} with `{baseline.label}`: {baseline.problem}")
    results, fixed = [], list[str]()
    with progress() as line:
        load = partial(_load, analyzer, line)
        if arguments.fix:
            applied = fix_files(given.to_rewrite(), load, references, failures, unsafe=arguments.unsafe_fixes)
            fixed = [printable(f"fixed {shown_path(path)}: {each}") for path, each in applied]
        for path in paths:
            try:
                snapshot, _ = load(path)
            except InputError as error:
                failures.append(str(error))
                continue
            results.append((snapshot, lint(snapshot)))
            approved = snapshot.approved if isinstance(snapshot, PlanSnapshot) else None
            if arguments.base and approved and approved.problem:
                failures.append(f"cannot compare {shown_path(path)}: {approved.problem}")
    failures = list(dict.fromkeys(failures))
    if fixed:
        print(*fixed, "", sep="\n", file=sys.stdout if arguments.format == "text" else sys.stderr)
    if results or arguments.format != "text":
        _print(results, arguments.format, len(fixed), failures, references)
    if failures:
        sys.stdout.flush()
        raise InputError("\nerror: ".join(failures))
    return int(any(diagnostic.severity == "error" for _, found in results for diagnostic in found))


def _load(analyzer: Analyzer, line: Progress, path: str) -> tuple[FileSnapshot, Recheck]:
    snapshot, check = analyzer.snapshot(path, language_of(path)), partial(_check_traces, TraceStore(), line)
    if isinstance(snapshot, PlanSnapshot) and snapshot.plan.first_error is None:
        snapshot = snapshot.with_checked(check(snapshot.plan))
    return snapshot, check


def _check_traces(store: TraceStore, line: Progress, plan: ResolvedPlan) -> Checked | None:
    def reading(path: str, size: int) -> None:
        line.show(f"reading {os.path.basename(path)}: {size // 1_000_000:,} MB")

    return Checked(plan, check_plan(plan.plan, store, progress=reading)) if plan.scenarios else None


def _print(
    results: list[tuple[FileSnapshot, list[Diagnostic]]],
    style: str,
    fixed: int,
    failures: list[str],
    references: ProjectReferences,
) -> None:
    pairs = [(snapshot, diagnostic) for snapshot, found in results for diagnostic in found]
    annotations = [_annotation(snapshot, diagnostic) for snapshot, diagnostic in pairs]
    if style == "json":
        entries = [_entry(annotation, each) for annotation, (_, each) in zip(annotations, pairs, strict=True)]
        print_json({"diagnostics": entries, "unreadable": failures})
    elif style == "sarif":
        from planbound.cli.sarif import print_sarif  # Slow to import, and most reports are text.

        print_sarif(annotations, failures)
    elif style == "github":
        print_github(annotations)
    else:
        for snapshot, found in results:
            _print_excerpts(snapshot, found, references)
        totals = Counter[str](diagnostic.severity for _, diagnostic in pairs)
        nouns = {"info": "note"}
        tally = ", ".join(count(totals[each], nouns.get(each, each)) for each in SEVERITIES if totals[each])
        applied = f"; {fixed:,} {'fix' if fixed == 1 else 'fixes'} applied" * bool(fixed)
        print(f"{count(len(results), 'file')} checked: {tally or 'no problems'}{applied}")


def _print_excerpts(snapshot: FileSnapshot, found: list[Diagnostic], references: ProjectReferences) -> None:
    dependents = references.dependents_of(snapshot) if isinstance(snapshot, PlanSnapshot) else None
    for index, diagnostic in enumerate(found):
        # Trying a fix costs a pass over the plan.
        fixes = fixes_for(snapshot, diagnostic, dependents) if index < _MOST_FIXES_SHOWN else []
        if dependents and not fixes and diagnostic.rule in TIGHTENING and index < _MOST_FIXES_SHOWN:
            why = dependents.doubt(snapshot.document.text) or "another line or file needs this"
            diagnostic = diagnostic._replace(notes=(*diagnostic.notes, f"no fix: {why}"))
        print(render(snapshot, diagnostic, next(iter(fixes), None)), end="\n\n")


def _annotation(snapshot: FileSnapshot, diagnostic: Diagnostic) -> Annotation:
    line, (start, end) = diagnostic.line + 1, diagnostic.span
    words = shown(snapshot.document.lines[diagnostic.line].code)
    said = diagnostic.severity, diagnostic.rule.name, diagnostic.message, words
    return Annotation(snapshot.path, line, start + 1, line, end + 1, *said)


def _entry(annotation: Annotation, diagnostic: Diagnostic) -> dict[str, object]:
    related = [{"path": shown_path(at.path), "line": at.line + 1, "message": text} for at, text in diagnostic.related]
    fields = {name: value for name, value in annotation._asdict().items() if name != "subject"}
    return {**fields, "path": shown_path(annotation.path), "notes": diagnostic.notes, "related": related}
