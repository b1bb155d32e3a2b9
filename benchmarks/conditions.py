"""Decisions under 1,000 conditional grants of one tool. Each grant is for one customer, with a range and a choice."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import cedarpy
import regopy

from benchmarks.measuring import Row, in_turns, timed
from planbound import Budget, Grant, Runtime, Verdict, compile_plan, parse_effect

Call = dict[str, str | int]
Decide = Callable[[list[Call]], Callable[[], list[bool]]]
_MOST = {f"c{number}": 100 + number for number in range(1000)}
_REGO = """\
package plan
default allow := false
allow if {
    grant := data.grants[input.customer]
    input.amount >= 0
    input.amount <= grant.most
    grant.currencies[input.currency]
}
"""


def measure(folder: Path) -> Iterator[Row]:
    engines = ((_planbound(), 20_000), (_cedar(), 50), (_rego(), 200))
    ours, cedar, rego = (1 / each for each in in_turns(5, *(_one_decision(*engine) for engine in engines)))
    peers = f"cedarpy: {cedar:,.0f}; regopy: {rego:,.0f}"
    work = f"Decisions a second, {len(_MOST):,} conditional grants of one tool"
    yield Row(work, f"{ours:,.0f}", peers, ours / max(cedar, rego), None, 5)


def _one_decision(decide: Decide, requests: int) -> Callable[[], float]:
    calls: list[Call] = [
        {"customer": f"c{n * 7919 % len(_MOST)}", "amount": n % 97 if n % 10 else 5000 + n, "currency": "EUR"}
        for n in range(requests)
    ]

    def once() -> float:
        work, verdicts = decide(calls), []
        seconds = timed(lambda: verdicts.extend(work()))
        assert verdicts == [n % 10 != 0 for n in range(requests)]
        return seconds / requests

    return once


def _planbound() -> Decide:
    scopes = (f"tool:refund,customer={name},amount=0..{most},currency=EUR+USD" for name, most in _MOST.items())
    budget = Budget(calls=10**9, totals={"amount": 10**12})
    permit = compile_plan("bench", [Grant(parse_effect(scope), budget) for scope in scopes])

    def prepare(calls: list[Call]) -> Callable[[], list[bool]]:
        spelled = (",".join(f"{name}={value}" for name, value in call.items()) for call in calls)
        check, requests = (
            Runtime(permit).check,
            [(str(n), parse_effect(f"tool:refund,{each}")) for n, each in enumerate(spelled)],
        )
        return lambda: [check(name, effect, 0).verdict is Verdict.ALLOW for name, effect in requests]

    return prepare


def _cedar() -> Decide:
    conditions = (
        f'context.customer == "{name}" && context.amount >= 0 && context.amount <= {most}'
        for name, most in _MOST.items()
    )
    currency = '["EUR", "USD"].contains(context.currency)'
    text = "\n".join(f"permit(principal, action, resource) when {{ {each} && {currency} }};" for each in conditions)
    policies = cedarpy.PolicySet.from_str(text)
    who = {"principal": 'Agent::"a"', "action": 'Action::"call"', "resource": 'Tool::"refund"'}

    def prepare(calls: list[Call]) -> Callable[[], list[bool]]:
        requests = [{**who, "context": call} for call in calls]
        return lambda: [answer.allowed for answer in cedarpy.is_authorized_batch(requests, policies, [])]

    return prepare


def _rego() -> Decide:
    interpreter = regopy.Interpreter()
    currencies = {"EUR": True, "USD": True}
    interpreter.add_data({"grants": {name: {"most": most, "currencies": currencies} for name, most in _MOST.items()}})
    interpreter.add_module("plan.rego", _REGO)
    bundle = interpreter.build(None, ["plan/allow"])

    def decide(request: regopy.Input) -> bool:
        interpreter.set_input(request)
        return json.loads(str(interpreter.query_bundle_entrypoint(bundle, "plan/allow")))["expressions"] == [True]

    def prepare(calls: list[Call]) -> Callable[[], list[bool]]:
        requests = [regopy.Input(call) for call in calls]
        return lambda: list(map(decide, requests))

    return prepare
