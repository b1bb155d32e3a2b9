"""`planbound runs`: what a plan would have cost in this project's recent runs."""

import argparse
import os
import sys

from planbound.analysis.approval import approved_for
from planbound.analysis.forecast.overview import overview_of
from planbound.analysis.forecast.recorded_runs import Progress, named_run, read_recorded_runs
from planbound.analysis.forecast.replay import Replayer
from planbound.analysis.forecast.wording import base_json, overview_json, shift_between
from planbound.analysis.loading import usable
from planbound.analysis.snapshot import Approved, PlanSnapshot
from planbound.base.errors import InputError
from planbound.base.terminal import shown_path
from planbound.base.text import printable
from planbound.checks.store import TraceStore
from planbound.cli.enforcement_report import plan_in
from planbound.cli.files import TRACE_SUFFIXES, traces_named_by
from planbound.cli.forecast_report import print_overview, print_shift
from planbound.cli.last_run import print_last_run
from planbound.cli.output import print_json, progress, shorten_paths
from planbound.guard.recent_runs import MOST_RECENT_RUNS, recent_runs_of
from planbound.guard.run_log import default_folder
from planbound.plans.branch import branch_from, work_tree_around
from planbound.plans.disk import DiskSource
from planbound.plans.git_runner import GitError
from planbound.plans.resolver import Resolver

EXAMPLE = """\
planbound runs                      # the newest 50 runs of this project, under agent.plan
planbound runs --base origin/main   # and what this branch changes in them
planbound runs --last               # the newest run, call by call
planbound runs agent.plan runs/*.jsonl --format json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", nargs="?", help="default: the installed plan, else agent.plan")
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        help=f"recordings, logs or folders; default: the newest {MOST_RECENT_RUNS} runs",
    )
    parser.add_argument("--base", metavar="REF", help="also compare with the plan as it was where this branch left REF")
    parser.add_argument("--last", action="store_true", help="list the calls of the newest run")
    parser.add_argument("--all", action="store_true", help="show every cause in the text report")
    parser.add_argument("--outside", choices=("ask", "deny"), default="ask", help="as the hook was given it")
    parser.add_argument("--log-dir", metavar="DIR", help="where the logs are, if the hook was given that option")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: argparse.Namespace) -> int:
    if arguments.last and arguments.base is not None:
        raise InputError("`--last` lists what happened in one run, so it cannot go with `--base`")
    if arguments.plan and (arguments.plan.lower().endswith(TRACE_SUFFIXES) or os.path.isdir(arguments.plan)):
        arguments.plan, arguments.files = None, [arguments.plan, *arguments.files]
    resolver = Resolver(DiskSource())
    snapshot = PlanSnapshot(resolver, usable(resolver.resolve(os.path.abspath(plan_in(arguments)))))
    plan, log_folder = snapshot.plan.plan, os.path.abspath(arguments.log_dir or default_folder())
    approved = None if arguments.base is None else _approved(snapshot, arguments.base)
    replayer = Replayer(log_folder, arguments.outside)
    with progress() as line:

        def step(name: str) -> Progress:
            return lambda done, total: line.show(f"{name} {done + 1:,} of {total:,}")

        line.show("looking for recent runs")
        files = [named_run(file) for name in arguments.files for file in traces_named_by(name)]
        if not arguments.files:
            files = recent_runs_of(plan.path, plan.project, log_folder, 1 if arguments.last else MOST_RECENT_RUNS)
        recorded = read_recorded_runs(plan.project, files, TraceStore(remembers=False), step("reading run"))
        newest = sorted(recorded.runs, key=lambda each: each.modified)[-1:]
        replayer.hold(newest if arguments.last else recorded.runs)
        replay = replayer.replay(plan, None, step("replaying run"))
        overview = (
            None if arguments.last else overview_of(snapshot, replayer, replay, recorded.unreadable, step("trying fix"))
        )
        before = approved and replayer.replay(approved.plan.plan, replay, step("comparing run"))
    if overview is None:
        print_last_run(replay, log_folder, as_json=arguments.format == "json")
    elif arguments.format == "json":
        document = overview_json(overview, shown_path)
        if approved and before:
            document["base"] = base_json(arguments.base, before, replay)
        print_json(document)
    else:
        print_overview(overview, everything=arguments.all)
        if approved and before and replay.runs:
            print_shift(approved, shift_between(before, replay))
    sys.stdout.flush()
    for _, reason in recorded.unreadable:
        print(f"warning: a run was left out: {printable(shorten_paths(reason))}", file=sys.stderr)
    return 2 if recorded.unreadable and not recorded.runs else 0


def _approved(snapshot: PlanSnapshot, base: str) -> Approved:
    try:
        approved = approved_for(branch_from(work_tree_around(snapshot.path), base, snapshot.resolver), snapshot.plan)
        if (problem := approved.problem) is None:
            return approved
    except GitError as error:
        problem = str(error)
    raise InputError(f"cannot compare {shown_path(snapshot.path)} with `{base}`: {problem}")
