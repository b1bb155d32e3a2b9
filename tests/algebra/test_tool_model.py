"""Conditions and totals against the brute-force model."""

import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from planbound import Grant, Runtime, Verdict, audit_receipts, compile_plan, diff_permits, parse_effect
from planbound.actions.action import Action, Need
from planbound.actions.argument_values import fields_of, value_of
from planbound.actions.places import places_for
from planbound.algebra.names import tool
from planbound.algebra.tool_scopes import conditions_of, with_conditions
from planbound.base.masking import mask_credentials
from planbound.monitor.call import CallEvidence, MonitoredCall
from planbound.monitor.monitor import Monitor
from planbound.monitor.ruling import verdict_word
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.document import Document
from tests.algebra import tool_model as model
from tests.algebra.tool_model import MISSING, Line

PIECES = [*"a1-.+,*=<>!|:#`'\"\\ []{}\n\u2019\u201d\ud800", "..", "none", "True", "token=", "://u:p@", "tool:"]
AWKWARD_TEXT = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
AMOUNTS = [*(Fraction(n, 2) for n in range(-1, 8)), [Fraction(1), Fraction(1)], [Fraction(1), "1"], "1", MISSING]


def converted(value, number_type):
    if isinstance(value, list):
        return [converted(each, number_type) for each in value]
    if isinstance(value, dict):
        return {key: converted(each, number_type) for key, each in value.items() if each is not MISSING}
    if isinstance(value, bool) or not isinstance(value, Fraction | Decimal | int):
        return value
    return number_type(value)


def effect_of(call):
    fields = converted(call, float)
    return with_conditions(tool("t"), {name: value_of(fields, name) for name in call})


def call_of(effect):
    return converted(dict(fields_of(conditions_of(effect))), Fraction)


def resolved(lines):
    return ResolvedPlan("/p/a.plan", "/p", Document("\n".join(map(str, lines)), "plan"), None, None)


def some_items(chance, items=model.ITEMS):
    pool = chance.choice([items, items, model.NUMBER_ITEMS, model.TEXT_ITEMS])
    return chance.sample(pool, chance.choice((1, 1, 2, 3)))


def some_conditions(chance, items=model.ITEMS):
    conditions = {"n": chance.sample(model.NUMBER_ITEMS, chance.choice((1, 2))), "x": some_items(chance, items)}
    return {name: each for name, each in conditions.items() if chance.random() < 0.6}


def some_grant(chance):
    total = chance.choice([None, None, *map(Fraction, ("0", "2.5", "4", "6"))])
    return Line("allow", some_conditions(chance), chance.choice([None, None, 1, 2, 3]), total)


def some_restrictions(chance):
    lines = []
    for verb in ("deny", "ask"):
        if chance.random() < 0.4 and (conditions := some_conditions(chance, model.RESTRICTING_ITEMS)):
            exception = some_conditions(chance) if verb == "deny" and chance.random() < 0.4 else None
            lines.append(Line(verb, conditions, exception=exception))
    return lines


def calls_for(lines):
    conditions = [each for line in lines for each in (line.conditions, line.exception or {})]
    xs = model.values_for(*(each["x"] for each in conditions if "x" in each))
    return [{"n": n, "x": x} for n, x in product(AMOUNTS, xs)]


def test_containment_and_intersection_are_exact():
    chance, seen = random.Random(5), Counter()
    pairs = [([left], [right]) for left, right in product(model.ITEMS, repeat=2)]
    for left, right in pairs + [(some_items(chance), some_items(chance)) for _ in range(100)]:
        one, other = (parse_effect(model.spell({"x": items})) for items in (left, right))
        assert parse_effect(one.text) == one
        shared = one.intersect(other)
        assert shared == other.intersect(one)
        is_contained = True
        for value in model.values_for(left, right):
            call, in_one, in_other = effect_of({"x": value}), model.meets(left, value), model.meets(right, value)
            assert parse_effect(call.text) == call
            assert one.contains(call) == in_one, (one, call)
            assert any(each.contains(call) for each in shared) == (in_one and in_other), (one, other, call)
            is_contained &= in_one or not in_other
        assert one.contains(other) == is_contained, (one, other)
        seen[is_contained, bool(shared)] += 1
    assert len(seen) == 3 and min(seen.values()) > 50


@given(st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | AWKWARD_TEXT, st.lists, max_leaves=4))
def test_any_value_of_a_call_is_read_back_from_its_receipt(value):
    call = with_conditions(tool("t"), {name: value_of({"a": value, "b": value}, name) for name in "ab"})
    assert conditions_of(parse_effect(call.text))["b"].members == conditions_of(call)["b"].members
    assert conditions_of(parse_effect(mask_credentials(call.text))).keys() == {"a", "b"}


def test_scopes_with_several_conditions_and_free_arguments():
    chance = random.Random(6)
    for _ in range(30):
        left, right = some_conditions(chance), some_conditions(chance)
        one, other = parse_effect(model.spell(left)), parse_effect(model.spell(right))
        shared, is_contained = one.intersect(other), True
        for call in calls_for([Line("", left), Line("", right)]):
            in_one, in_other = model.allows(left, call), model.allows(right, call)
            assert any(each.contains(effect_of(call)) for each in shared) == (in_one and in_other)
            is_contained &= in_one or not in_other
        assert one.contains(other) == is_contained, (one, other)


def test_the_monitor_decides_runs_as_the_model_does():
    chance, seen = random.Random(7), Counter()
    for _ in range(250):
        lines = [some_grant(chance), *some_restrictions(chance)]
        monitor, calls, spent = Monitor(resolved(lines).plan, places_for("/p")), calls_for(lines), (0, 0)
        likely = [call for call in calls if model.allows(lines[0].conditions, call)] or calls
        for call in (chance.choice(chance.choice((calls, likely, likely))) for _ in range(12)):
            asked = MonitoredCall(Action((Need(tool("t")),), (tool("t"),)), "t", fields=converted(call, float))
            decision, expected = monitor.decide(asked, CallEvidence()), model.verdict(lines, call, spent)
            assert verdict_word(decision.status) == expected, (list(map(str, lines)), call, spent)
            if expected == "allow":
                monitor.admit(decision)
                spent = spent[0] + 1, spent[1] + model.amount(call)[0]
            seen[expected] += 1
    assert min(seen.values()) > 200


def test_a_diff_misses_nothing_and_every_witness_is_allowed_only_by_the_new_plan():
    chance, seen = random.Random(8), Counter()
    for _ in range(250):
        old = [*(some_grant(chance) for _ in range(chance.choice((1, 1, 2)))), *some_restrictions(chance)]
        new = [line for line in old if chance.random() < 0.8]
        new += [some_grant(chance)] * (chance.random() < 0.4) + some_restrictions(chance)[:1]
        if new and new[0].verb == "allow":
            field = chance.choice(("conditions", "calls", "total"))
            new[0] = new[0]._replace(**{field: getattr(some_grant(chance), field)})
        if chance.random() < 0.1:  # Two grants that draw on one.
            old, new = [Line("allow", {}, 3)], [Line("allow", some_conditions(chance), 2) for _ in range(2)]
        before, after = resolved(old).plan.permit, resolved(new).plan.permit
        old, new = _counting(old, before), _counting(new, after)
        diff, story = diff_permits(before, after), (list(map(str, old)), list(map(str, new)))
        if not diff.requires_approval:
            seen["covered"] += 1
            for call in calls_for([*old, *new]):
                assert model.times_allowed(new, call, 20) <= model.times_allowed(old, call, 20), (story, call)
        for change in (each for each in (*diff.entries, *diff.loosenings) if each.witness):
            seen[_kind_of_true_witness(change, old, new)] += 1
    assert len(seen) == 5 and min(seen["covered"], seen["of a limit"], seen["of a scope"]) > 15, seen


def test_a_changed_restriction_needs_approval_if_it_stops_or_doubts_less():
    chance, seen = random.Random(11), Counter()
    for _ in range(300):
        old = some_items(chance, model.RESTRICTING_ITEMS)
        new = [*(each for each in old if chance.random() < 0.7), chance.choice(model.RESTRICTING_ITEMS)]
        plans = [[Line("allow", {}), Line("deny", {"x": items})] for items in (old, new)]
        diff = diff_permits(*(resolved(lines).plan.permit for lines in plans))
        strength = (False, None, True).index
        if not diff.requires_approval:
            values = model.values_for(old, new)
            assert all(strength(model.reach(new, each)) >= strength(model.reach(old, each)) for each in values), plans
        for change in (each for each in diff.loosenings if each.witness):
            _kind_of_true_witness(change, *plans)
        seen[diff.requires_approval] += 1
    assert min(seen[True], seen[False]) > 30


def _kind_of_true_witness(change, old, new):
    witness = change.witness
    call, times, story = call_of(witness.effect), witness.call, (list(map(str, old)), list(map(str, new)), str(witness))
    if getattr(change, "asks", False):
        assert (model.verdict(old, call), model.verdict(new, call)) == ("deny", "ask"), story
        return "of an ask"
    steps = [*((call_of(effect), calls) for effect, calls in witness.after), (call, times)]
    assert all(model.times_allowed(new, each, calls) == calls for each, calls in steps), story
    if witness.after:
        grants = [line for line in old if line.verb == "allow"]
        [payer] = (line for line in grants if any(model.allows(line.conditions, each) for each, _ in steps))
        assert payer.calls < sum(calls for _, calls in steps), story
        return "after other calls"
    assert model.times_allowed(old, call, times) < times, story
    return "of a limit" if times > 1 else "of a scope"


def _counting(lines, permit):
    """Of two grants of one scope, one may absorb the other."""
    written = {resolved([line]).plan.permit.grants[0]: line for line in lines if line.verb == "allow"}
    return [*(written[grant] for grant in permit.grants), *(line for line in lines if line.verb != "allow")]


def test_delegates_and_their_parent_never_exceed_a_total_together():
    chance, lent = random.Random(9), 0
    for _ in range(150):
        parent = Runtime(resolved(["allow tool:t total n 6"]).plan.permit)
        runtimes, spent = [parent], 0
        for number in range(12):
            if chance.random() < 0.3:
                child = resolved([some_grant(chance)]).plan.permit
                left = dict(parent.remaining_budget("grant-1").totals)["n"]
                if dict(child.grants[0].budget.totals).get("n", 7) <= left:
                    runtimes.append(Runtime(parent.delegate(f"child-{number}", child.grants, 0)))
                    lent += 1
            call = {"n": chance.choice(AMOUNTS), "x": "a"}
            if chance.choice(runtimes).check(str(number), effect_of(call), 0).verdict is Verdict.ALLOW:
                assert model.amount(call)[1]
                spent += model.amount(call)[0]
        assert spent <= 6
        assert audit_receipts(parent.permit, [each for runtime in runtimes for each in runtime.log]).passed
    assert lent > 100


def test_the_index_of_a_crowded_tool_finds_what_trying_each_grant_finds():
    chance = random.Random(10)
    for _ in range(10):
        scopes = [parse_effect(model.spell(some_conditions(chance))) for _ in range(60)]
        permit = compile_plan("p", map(Grant, scopes))
        calls = [{"n": chance.choice(AMOUNTS), "x": chance.choice(model.SINGLES)} for _ in range(60)]
        for effect in (*scopes, *map(effect_of, calls)):
            tried = [at for at, grant in enumerate(permit.grants) if grant.effect.contains(effect)]
            assert permit.index.containing(effect) == tried
