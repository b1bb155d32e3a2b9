"""`planbound demo`: a short tour. Every answer in it is computed as it is shown."""

import argparse
from collections.abc import Iterator
from typing import NamedTuple

from planbound.algebra.audit import audit_receipts
from planbound.algebra.budget import Budget, Grant
from planbound.algebra.diff import diff_permits
from planbound.algebra.errors import PermitError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.permit import Permit, compile_plan
from planbound.algebra.records import Receipt, Verdict
from planbound.algebra.runtime import Runtime
from planbound.base.text import count
from planbound.cli.decisions import check_lines, receipt_line
from planbound.cli.output import paint, print_json
from planbound.cli.permits import add_format_flag, permit_lines
from planbound.cli.review import Review, text_lines

EXAMPLE = "planbound demo"


class _TourStep(NamedTuple):
    name: str
    title: str
    lines: list[str]
    result: dict[str, object]


def configure(parser: argparse.ArgumentParser) -> None:
    add_format_flag(parser, "text", "json")


def run(arguments: argparse.Namespace) -> int:
    if arguments.format == "json":
        print_json({"steps": [{"name": step.name, "title": step.title, "result": step.result} for step in _tour()]})
        return 0
    for number, step in enumerate(_tour(), 1):
        print(paint(f"{number}. {step.title}", "bold"), *(f"   {line}" for line in step.lines if line), "", sep="\n")
    print("Next: `planbound init` writes a first plan from this project's recorded agent runs.")
    return 0


def _tour() -> Iterator[_TourStep]:
    tests = parse_effect("exec:make,test")
    reading = Grant(parse_effect("read-tree:docs"), Budget(calls=2, bytes=1000))
    permit = compile_plan("docs-reader", [reading, Grant(tests, Budget(expires=60))])
    yield _TourStep("permit", "A permit says all that an agent may do", [*permit_lines(permit)], permit.to_json())

    runtime, guide = Runtime(permit), parse_effect("read:docs/guide.md")
    receipt, proof = runtime.check_with_proof("call-1", guide, now=1, byte_cost=400)
    lines = [receipt_line(receipt), *check_lines(proof.checks)]
    yield _TourStep("proof", "A decision comes with its proof", lines, proof.to_json())
    yield _decided("allow", "An allowed call spends its budget", runtime.check("call-2", guide, now=2, byte_cost=400))
    yield _decided("exhaustion", "A third read is one too many", runtime.check("call-3", guide, now=3))
    yield _decided("expiry", "After a minute, the tests may no longer run", runtime.check("call-4", tests, now=60))
    yield _delegation(runtime)

    requested = compile_plan("docs-reader", [Grant(guide, Budget(1, 500)), Grant(parse_effect("read:.env"))])
    diff = diff_permits(permit, requested)
    yield _TourStep(
        "diff", "A change shows what it needs approval for", [*text_lines([Review(diff)], None)], diff.to_json()
    )
    yield _audit(permit, runtime)


def _decided(name: str, title: str, receipt: Receipt) -> _TourStep:
    return _TourStep(name, title, [receipt_line(receipt)], receipt.to_json())


def _delegation(runtime: Runtime) -> _TourStep:
    title = "A child never holds more than its parent"
    try:
        child = runtime.delegate("helper", [Grant(parse_effect("read-tree:."), Budget(calls=1))], now=61)
    except PermitError as error:
        refusal: dict[str, object] = {"granted": False, "code": error.code, "message": error.message}
        return _TourStep("delegation", title, [f"{paint(error.code, 'red')}: {error}"], refusal)
    return _TourStep("delegation", title, [*permit_lines(child)], {"granted": True, **child.to_json()})


def _audit(permit: Permit, runtime: Runtime) -> _TourStep:
    denial = next(receipt for receipt in runtime.receipts if receipt.verdict is Verdict.DENY)
    altered = [denial._replace(verdict=Verdict.ALLOW) if record is denial else record for record in runtime.log]
    reports = {"honest": audit_receipts(permit, runtime.log), "altered": audit_receipts(permit, altered)}
    lines = []
    for name, report in reports.items():
        lines.append(f"The {name} log {'passes' if report.passed else 'fails'} ({count(report.checked, 'record')})")
        lines += [f"  record {each.receipt_index}: {each.code}: {each.message}" for each in report.findings]
    results: dict[str, object] = {name: report.to_json() for name, report in reports.items()}
    return _TourStep("audit", "An audit replays the log, and finds a denial that was turned into Allow", lines, results)
