"""`planbound check`: decide an effect, and print a receipt log."""

import argparse
import json
from contextlib import suppress

from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.log import record_to_json
from planbound.algebra.records import Receipt, Verdict
from planbound.base.masking import mask_credentials
from planbound.cli.decisions import add_request_flags, prepare, receipt_line
from planbound.cli.permits import budget_of, read_expression, read_operand
from planbound.plans.plan import Plan

EXAMPLE = """\
planbound check --calls 1 --repeat 2 read-tree:docs read:docs/guide.md
planbound check task.plan write:src/main.py --cost 4kB --format text"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("grant", metavar="GRANT", help="an effect expression, or a plan file")
    parser.add_argument("effect", metavar="EFFECT", help="what to decide")
    add_request_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    plan, effect = read_operand(arguments.grant, budget_of(arguments)), read_expression(arguments.effect)
    receipts = _decide(plan, effect, arguments)
    if arguments.format == "text":
        print("\n".join(map(receipt_line, receipts)))
    else:
        for receipt in _without_credentials(plan, receipts, arguments):
            print(json.dumps(record_to_json(receipt)))
    return int(any(receipt.verdict is not Verdict.ALLOW for receipt in receipts))


def _decide(plan: Plan, effect: Effect, arguments: argparse.Namespace) -> list[Receipt]:
    runtime, requests = prepare(plan, effect, arguments)
    return [runtime.check_all([request], arguments.now)[0] for request in requests]


def _without_credentials(plan: Plan, receipts: list[Receipt], arguments: argparse.Namespace) -> list[Receipt]:
    """Masked, unless the decision turns on the credential itself: an audit has to be able to replay these."""
    effect = receipts[0].effect
    with suppress(ScopeError):
        if (hidden := parse_effect(mask_credentials(effect.text))) != effect:
            again = _decide(plan, hidden, arguments)
            if [receipt._replace(effect=effect, view=receipts[0].view) for receipt in again] == receipts:
                return again
    return receipts
