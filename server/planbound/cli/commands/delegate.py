"""`planbound delegate`: a child's permit, or why its parent cannot give it."""

import argparse

from planbound.algebra.errors import PermitError
from planbound.algebra.fitting import ask_cover
from planbound.algebra.permit import Permit, name_grant
from planbound.algebra.restrictions import Restrictions
from planbound.algebra.runtime import Runtime
from planbound.base.text import shown
from planbound.cli.output import masked_json, paint, print_json
from planbound.cli.permits import (
    add_budget_flags,
    add_format_flag,
    budget_of,
    permit_lines,
    print_permit_json,
    quantity,
    read_operand,
)

EXAMPLE = """\
planbound delegate --parent-calls 2 --child-calls 1 read-tree:docs read:docs/guide.md
planbound delegate task.plan reviewer.plan --format text"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parent", metavar="PARENT", help="an effect expression, or a plan file")
    parser.add_argument("child", metavar="CHILD", help="an effect expression, or a plan file")
    add_budget_flags(parser, "parent")
    add_budget_flags(parser, "child")
    parser.add_argument("--now", type=quantity("TIME"), default=0, metavar="TIME", help="since the start (default: 0)")
    add_format_flag(parser, "json", "text")


def run(arguments: argparse.Namespace) -> int:
    parent = Runtime(read_operand(arguments.parent, budget_of(arguments, "parent"), "parent").permit)
    wanted = read_operand(arguments.child, budget_of(arguments, "child"), "child").permit
    try:
        child = _delegate(parent, wanted, arguments.now)
    except PermitError as error:
        if arguments.format == "json":
            print_json(masked_json({"granted": False, "code": error.code, "message": error.message}))
        else:
            print(f"{paint(error.code, 'red')}: {shown(error, None)}")
        return 1
    grants = enumerate(parent.permit.grants)
    left = [(name_grant(position), grant.effect, parent.ledger.remaining(position)) for position, grant in grants]
    if arguments.format == "json":
        remaining = [{"id": name, "effect": effect.text, **budget.to_json()} for name, effect, budget in left]
        print_permit_json({"granted": True, **child.to_json(), "parent_remaining": remaining})
    else:
        print("\n".join([*permit_lines(child), paint(f"left to {shown(parent.permit.id, None)}", "bold")]))
        for name, effect, budget in left:
            print(f"  {name}  {shown(effect, None)} {budget}".rstrip())
    return 0


def _delegate(parent: Runtime, wanted: Permit, now: int) -> Permit:
    for line, scope in wanted.restrictions.permitting:
        if ask_cover(scope, parent.permit) is None:
            message = f"`{line}` exceeds its parent: no `ask` or unlimited grant contains it"
            raise PermitError("ChildAuthorityExceeded", message)
    if wanted.grants:
        parent.delegate(wanted.id, wanted.grants, now)
    return _inheriting(wanted, parent.permit.restrictions)


def _inheriting(permit: Permit, outer: Restrictions) -> Permit:
    """The child keeps its own restrictions and delegates, all under the parent's restrictions."""
    restrictions = Restrictions(permit.restrictions.own, (*permit.restrictions.lines, *outer.lines))
    delegates = {name: _inheriting(child, outer) for name, child in permit.delegates.items()}
    return Permit(permit.id, permit.index, restrictions, delegates=delegates, kept=permit.kept)
