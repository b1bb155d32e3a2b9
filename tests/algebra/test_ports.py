"""Ports, against their meaning as plain sets of numbers. The model takes the web's two for one."""

from itertools import product

import pytest

from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.ledger import Ledger
from planbound.algebra.records import Verdict
from planbound.algebra.view import PLAIN
from tests.algebra.bridge import permit, restriction

EVERY = {22, 80, 443, 3000, 49152}
GRANTED = {"": {80, 443}, ":80": {80}, ":443": {443}, ":3000": {3000}, ":*": EVERY}
RESTRICTED = GRANTED | {"": EVERY}


def scope(port):
    return parse_effect(f"net:a.io{port},GET")


@pytest.mark.parametrize(("one", "other"), list(product(GRANTED, repeat=2)))
def test_containment_and_intersection_are_those_of_the_sets(one, other):
    assert scope(one).contains(scope(other)) == (GRANTED[one] >= GRANTED[other])
    shared = scope(one).intersect(scope(other))
    held = {port for port in EVERY if any(piece.contains(scope(f":{port}")) for piece in shared)}
    assert held == GRANTED[one] & GRANTED[other]
    covers = restriction(f"deny net:a.io{one}").covers(restriction(f"deny net:a.io{other}"))
    assert covers == (RESTRICTED[one] >= RESTRICTED[other])


@pytest.mark.parametrize(("denied", "excepted"), list(product(GRANTED, [None, *GRANTED])))
def test_a_request_is_allowed_only_if_none_of_its_ports_is_denied(denied, excepted):
    clause = "" if excepted is None else f" except net:a.io{excepted}"
    ledger = Ledger(permit(f"allow net:a.io:*,GET\ndeny net:a.io{denied}{clause}"))
    forbidden = RESTRICTED[denied] - GRANTED.get(excepted, set())
    for port in EVERY:
        verdict = ledger.decide(scope(f":{port}"), 0, PLAIN, False).verdict
        assert verdict is (Verdict.DENY if port in forbidden else Verdict.ALLOW)
    for written in ("", ":*"):
        if GRANTED[written] & forbidden:
            assert ledger.decide(scope(written), 0, PLAIN, False).verdict is not Verdict.ALLOW


@pytest.mark.parametrize("port", ["0", "65536", "", "http", "8*", "-1", "٨٠", "1" * 5000])
def test_what_is_no_port_is_refused(port):
    with pytest.raises(ScopeError, match="a port is a number"):
        parse_effect(f"net:a.io:{port},GET")


def test_one_spelling():
    assert parse_effect("net-tree:A.io:03000,get").text == "net-tree:a.io:3000,GET,public"
    assert parse_effect("net:[0::1]:8,GET").text == "net:[::1]:8,GET,public"
