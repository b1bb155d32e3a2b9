"""`planbound audit`: replay a receipt log."""

import argparse
import io
import sys

from planbound.algebra.audit import audit_receipts
from planbound.algebra.budget import UNBOUNDED
from planbound.algebra.log import Entry, read_records, recorded_permit
from planbound.algebra.permit import Permit
from planbound.base.errors import InputError
from planbound.base.text import count, printable
from planbound.cli.output import paint, print_json
from planbound.cli.permits import add_budget_flags, add_format_flag, budget_of, read_operand
from planbound.guard.run_log import read_at_most, read_whole

EXAMPLE = """\
planbound audit agent.plan receipts.jsonl
planbound audit receipts.jsonl    # against the plan that the log's header pins
planbound check --calls 1 --repeat 2 read-tree:docs read:docs/a.md | planbound audit --calls 1 read-tree:docs -"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "plan", metavar="PLAN", nargs="?", help="a plan file or an effect; by default, the log's header"
    )
    parser.add_argument("log", metavar="LOG", help="a receipt log, or `-` for standard input")
    add_budget_flags(parser)
    add_format_flag(parser, "text", "json")


def run(arguments: argparse.Namespace) -> int:
    entries = _read(arguments.log)
    pinned = recorded_permit(entries)
    permit = _permit(arguments, pinned)
    report = audit_receipts(permit, entries)
    if arguments.format == "json":
        print_json({"permit_id": permit.id, **report.to_json()})
        return 0 if report.passed else 1
    for line, code, message in report.findings:
        print(f"{printable(arguments.log)}:{line}: {paint(code, 'red')}: {message}")
    outcome = paint("passed", "green") if report.passed else paint("failed", "red")
    findings = "" if report.passed else f", {count(len(report.findings), 'finding')}"
    print(f"{outcome}: {count(report.checked, 'record')} replayed under `{printable(permit.id)}`{findings}")
    if pinned is not None and pinned != permit and not report.passed:
        print("note: leave the plan out to audit the log against the one that it was written under")
    return 0 if report.passed else 1


def _permit(arguments: argparse.Namespace, pinned: Permit | None) -> Permit:
    if arguments.plan is not None:
        return read_operand(arguments.plan, budget_of(arguments)).permit
    if budget_of(arguments) != UNBOUNDED:
        raise InputError("budget flags go with an effect expression, and none is given")
    if pinned is None:
        raise InputError(f"{arguments.log} has no intact header, so name its plan: planbound audit PLAN LOG")
    return pinned


def _read(path: str) -> list[Entry]:
    try:
        data = read_at_most(sys.stdin.buffer, "standard input") if path == "-" else read_whole(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {str(error.strerror).lower()}") from None
    entries = list(read_records(io.BytesIO(data)))
    if not any(entry.record for entry in entries):
        why = f"line {entries[0].line} is no record ({entries[0].problem})" if entries else "it is empty"
        raise InputError(f"{path} is not a receipt log: {why}")
    return entries
