"""`planbound infer`: a least plan for some traces, or the lines that a plan lacks for them."""

import argparse
import os
import sys
from collections.abc import Iterable

from planbound.analysis.inference.caveats import causes_of_failure, wide_grants, withheld_grants
from planbound.analysis.inference.layout import missing_text
from planbound.analysis.inference.missing import missing_asks, missing_lines, over_ceiling
from planbound.analysis.inference.project import project_plan
from planbound.analysis.inference.writing import least_plan, plan_of_text
from planbound.analysis.loading import usable
from planbound.base.errors import InputError
from planbound.base.text import count, printable, shown
from planbound.checks.check import check_loaded
from planbound.checks.effect_files import NAME as EFFECTS_FORMAT
from planbound.checks.effect_files import EffectFile
from planbound.checks.judging import Recording
from planbound.checks.store import INPUT_FORMATS, Loaded, TraceStore
from planbound.checks.suite import roots_of_files
from planbound.cli.files import traces_named_by
from planbound.cli.output import progress, shorten_paths
from planbound.hosts.discovery import looks_like_a_part, parts_among
from planbound.monitor.local_places import local_places
from planbound.plans.disk import DiskSource, work_tree_of
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver

EXAMPLE = """\
planbound infer runs/*.jsonl --project > agent.plan    # for everyday work
planbound infer runs/fix.jsonl > fix.plan              # the least for one task
planbound infer runs/fix.jsonl --budgets
planbound infer runs/new.jsonl --against agent.plan    # only the lines that it lacks"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("traces", nargs="+", metavar="TRACE", help="recorded runs, effect files, or folders of them")
    parser.add_argument(
        "--project", action="store_true", help="write a standing plan for everyday work, not a least one"
    )
    parser.add_argument("--against", metavar="PLAN", help="print only the lines that PLAN lacks")
    parser.add_argument("--budgets", action="store_true", help="limit each new grant to what a run used, with headroom")
    parser.add_argument("--root", metavar="PATH", help="the project's folder, as the traces spell it")
    formats = ", ".join(INPUT_FORMATS)
    parser.add_argument("--input-format", choices=INPUT_FORMATS, metavar="NAME", help=f"one of: {formats}")


def run(arguments: argparse.Namespace) -> int:
    if plan := next((name for name in arguments.traces if name.lower().endswith(".plan")), None):
        raise InputError(f"{plan} is a plan; for the lines that it lacks, write: planbound infer TRACE --against PLAN")
    if arguments.project:
        _print_project_plan(arguments)
    elif arguments.against is None:
        _print_plan(_load(arguments, _project_here(), {}), arguments.budgets)
    else:
        resolved = usable(Resolver(DiskSource()).resolve(os.path.abspath(arguments.against)))
        _print_missing(
            resolved, _load(arguments, resolved.plan.project, roots_of_files(resolved.plan)), arguments.budgets
        )
    return 0


def _project_here() -> str:
    return work_tree_of(os.getcwd()) or os.getcwd()


def _load(arguments: argparse.Namespace, project: str, roots: dict[str, str]) -> list[Loaded]:
    """Each file once, without those that another brings in as a sub-agent's."""
    paths = dict.fromkeys(os.path.abspath(file) for name in arguments.traces for file in traces_named_by(name))
    store, claimed = TraceStore(remembers=False), set[str]()
    loaded: dict[str, Loaded] = {}
    with progress() as line:
        for path in sorted(paths, key=looks_like_a_part):
            if path in claimed:
                continue
            line.show(f"{len(loaded) + 1:,} of {len(paths):,}: {os.path.basename(path)}")
            try:
                root = arguments.root or roots.get(path)
                file = loaded[path] = store.load_for(project, path, root, arguments.input_format)
            except InputError as error:
                raise InputError(shorten_paths(str(error))) from None
            if isinstance(file, Recording):
                claimed |= parts_among(path, [each for run in file.runs for each in run.files])
            elif file.document.problems:
                number, problem = min(file.document.problems)
                raise InputError(shorten_paths(f"{path}:{number + 1}: {problem.message}"))
    return [file for path, file in loaded.items() if path not in claimed]


def _print_project_plan(arguments: argparse.Namespace) -> None:
    if arguments.against or arguments.budgets:
        raise InputError("`--project` writes a whole plan without limits, so it takes no `--against` or `--budgets`")
    loaded = _load(arguments, _project_here(), {})
    if any(isinstance(file, EffectFile) for file in loaded):
        raise InputError("`--project` reads recorded runs, and an effect file is none; leave the option out for it")
    text, notes = project_plan("project", [run for file in loaded if isinstance(file, Recording) for run in file.runs])
    print(text, end="")
    _note(notes)


def _print_plan(loaded: list[Loaded], budgets: bool) -> None:
    runs = [run for file in loaded if isinstance(file, Recording) for run in file.runs]
    project = _project_here()
    effect_files = [(file.document, local_places(project)) for file in loaded if isinstance(file, EffectFile)]
    sources = count(len(runs) + len(effect_files), "run")
    heading = [f"Inferred from {sources}. It allows what was done: remove what you would not."]
    text = least_plan("inferred", runs, effect_files, budgets=budgets, heading=heading)
    print(text, end="")
    plan = plan_of_text(text, project)
    _note(wide_grants(plan.permit.grants))
    _note(withheld_grants(scope for _, scope in plan.permit.restrictions.permitting if not effect_files))
    _note(causes_of_failure(report for file in loaded for report in check_loaded(plan, file)))


def _print_missing(resolved: ResolvedPlan, loaded: list[Loaded], budgets: bool) -> None:
    plan, ceiling = resolved.plan, resolved.ceiling.top.permit if resolved.ceiling else None
    reports = [report for file in loaded for report in check_loaded(plan, file)]
    effect_files = [file for file in loaded if isinstance(file, EffectFile)]
    lines = missing_lines(plan, reports, ceiling=ceiling, effect_files=effect_files, budgets=budgets)
    asks = missing_asks(plan, [report for report in reports if report.format != EFFECTS_FORMAT])
    lines = [line for line in lines if not any(scope.contains(line.grant.effect) for _, scope in asks)]
    excess = over_ceiling(plan, lines, ceiling)
    print(missing_text(resolved, lines, excess, asks), end="")
    _note(withheld_grants(scope for _, scope in asks))
    if not lines and not asks:
        _note([f"{resolved.name} needs no new grant for {count(len(reports), 'run')}"])
    if resolved.ceiling:
        _note(f"`allow {shown(line.grant)}` would exceed the ceiling, {resolved.ceiling.name}" for line in excess)
    _note(wide_grants(line.grant for line in lines if line.replaces is None and not line.agent))
    _note(causes_of_failure(reports, cured=True))


def _note(notes: Iterable[str]) -> None:
    sys.stdout.flush()
    for note in notes:
        print(f"note: {printable(shorten_paths(note))}", file=sys.stderr)
