import json

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from planbound.algebra.audit import audit_receipts
from planbound.algebra.budget import Budget, Grant
from planbound.algebra.errors import PermitError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.log import (
    Header,
    is_log_record,
    read_records,
    record_to_json,
    record_to_line,
    recorded_permit,
)
from planbound.algebra.permit import Permit, compile_plan, index_grants
from planbound.algebra.records import Request, Verdict
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.algebra.runtime import Runtime
from planbound.algebra.stored import restore_permit, store_permit
from planbound.algebra.view import PLAIN, View
from planbound.analysis.loading import load_plan
from planbound.base.errors import InputError

SCOPES = [parse_effect(text) for text in ("read-tree:.", "read-tree:a", "read:a/x", "read:b", "exec-prefix:git")]
EFFECTS = [*SCOPES, *map(parse_effect, ("read:a/y", "read:a/.env", "exec:git,push", 'exec:git,"é \\ud800"', "write:a"))]
LINES = [
    Restriction("deny", "read:**/.env*"),
    Restriction("ask", "exec-prefix:git,push"),
    Restriction("ask", "read:**/*y*"),
]
VIEWS = [PLAIN, PLAIN, View(settled=True), View(aliases=(parse_effect("read:~/.env"),)), View(observed=True)]


def grants(most_calls):
    budgets = st.builds(
        Budget, st.integers(1, most_calls), st.none() | st.integers(0, 40), st.none() | st.integers(0, 30), st.just(())
    )
    return st.lists(st.builds(Grant, st.sampled_from(SCOPES), budgets), min_size=1, max_size=3)


def calls_left(runtime):
    return sum(runtime.ledger.remaining(at).calls for at in range(len(runtime.permit.grants)))


class Family(RuleBasedStateMachine):
    """A permit and its children at any depth, used in any order, with time going both ways."""

    @initialize(granted=grants(12), lines=st.lists(st.sampled_from(LINES), max_size=3))
    def start(self, granted, lines):
        self.permit = Permit("top", index_grants(granted), Restrictions(lines))
        self.runtimes = [Runtime(self.permit)]
        self.total = calls_left(self.runtimes[0])
        self.paid = 0
        self.log = []

    @rule(
        who=st.integers(0, 9),
        now=st.integers(0, 20),
        requests=st.lists(
            st.builds(
                Request,
                st.integers(0, 60).map(str),
                st.sampled_from(EFFECTS),
                st.integers(0, 8),
                st.sampled_from(VIEWS),
                st.booleans(),
            ),
            min_size=1,
            max_size=3,
        ),
    )
    def check(self, who, now, requests):
        runtime = self.runtimes[who % len(self.runtimes)]
        before = self.budgets(runtime)
        receipts = runtime.check_all(requests, now)
        self.log += receipts
        allowed = [receipt for receipt in receipts if receipt.verdict is Verdict.ALLOW]
        assert len(allowed) in (0, len(receipts))
        assert allowed or self.budgets(runtime) == before
        self.paid += sum(receipt.grant_id is not None for receipt in allowed)

    @rule(who=st.integers(0, 9), now=st.integers(0, 20), asked=grants(3))
    def delegate(self, who, now, asked):
        self.lend(self.runtimes[who % len(self.runtimes)], asked, now)

    @rule(who=st.integers(0, 9), now=st.integers(0, 20))
    def delegate_one_call(self, who, now):
        runtime = self.runtimes[who % len(self.runtimes)]
        grant = runtime.permit.grants[0]
        self.lend(runtime, [Grant(grant.effect, grant.budget._replace(calls=1, bytes=0))], now)

    def lend(self, runtime, asked, now):
        before = self.budgets(runtime)
        try:
            self.runtimes.append(Runtime(runtime.delegate(f"child-{len(self.runtimes)}", asked, now)))
        except PermitError:
            assert self.budgets(runtime) == before
        self.log.append(runtime.log[-1])

    def budgets(self, runtime):
        return [runtime.ledger.remaining(at) for at in range(len(runtime.permit.grants))]

    @invariant()
    def calls_are_conserved(self):
        assert self.paid + sum(map(calls_left, self.runtimes)) == self.total
        assert all(left.calls >= 0 <= (left.bytes or 0) for each in self.runtimes for left in self.budgets(each))

    def teardown(self):
        if not hasattr(self, "log"):
            return
        one_after_another = [record for runtime in self.runtimes for record in runtime.log]
        for log in (self.log, one_after_another, map(record_to_line, self.log), map(record_to_json, self.log)):
            assert audit_receipts(self.permit, log) == (len(self.log), True, ())


TestFamily = Family.TestCase
TestFamily.settings = settings(max_examples=80, stateful_step_count=25)


@pytest.fixture
def permit():
    return compile_plan("docs", [Grant(parse_effect("read-tree:docs"), Budget(4, 100))])


@pytest.fixture
def log(permit):
    runtime = Runtime(permit)
    runtime.check("a", parse_effect("read:docs/a"), 1, 10)
    runtime.check("b", parse_effect("read:src/b"), 2)
    child = Runtime(runtime.delegate("helper", [Grant(parse_effect("read:docs/c"), Budget(1, 5))], 3))
    runtime.check_all([Request("c", parse_effect("read:docs/c")), Request("d", parse_effect("read:docs/d"))], 4)
    child.check("a", parse_effect("read:docs/c"), 5)
    return [*runtime.log, *child.log]


def found(permit, records):
    return [(finding.receipt_index, finding.code) for finding in audit_receipts(permit, records).findings]


def test_a_log_passes_in_every_form_that_it_is_saved_in(permit, log):
    text = "".join(map(record_to_line, log))
    saved = ("\ufeff" + text.replace("\n", "\r\n\r\n")).encode()
    resorted = [json.dumps(record_to_json(record), sort_keys=True, indent=1) for record in log]
    for form in (log, text, saved, saved.splitlines(), resorted, [record.to_json() for record in log]):
        assert audit_receipts(permit, form) == (6, True, ())


def test_reordering(permit, log):
    log[0], log[1] = log[1], log[0]
    assert found(permit, log)[:2] == [(1, "SequenceMismatch"), (2, "SequenceMismatch")]


def test_a_gap_is_one_finding(permit):
    runtime = Runtime(permit)
    log = [runtime.check(name, parse_effect("read:src/a"), 0) for name in "abcd"]
    del log[1]
    assert found(permit, log) == [(2, "SequenceMismatch")]


def test_half_a_batch(permit, log):
    assert found(permit, log[:4]) == [(4, "SequenceMismatch")]


def test_a_child_needs_its_delegation(permit, log):
    assert found(permit, log[-1:]) == [(1, "PermitMismatch")]


def test_a_child_cannot_be_run_twice(permit, log):
    assert (7, "ReplayMismatch") in found(permit, [*log, log[-1]])


def test_two_children_may_share_an_id(permit):
    runtime, log = Runtime(permit), []
    for name in ("docs/a", "docs/b"):
        child = Runtime(runtime.delegate("helper", [Grant(parse_effect(f"read:{name}"), Budget(1, 0))], 0))
        log += [runtime.log[-1], child.check("x", parse_effect(f"read:{name}"), 0)]
    assert found(permit, log) == []


def test_a_foreign_permit(log):
    other = compile_plan("other", [Grant(parse_effect("read-tree:docs"))])
    assert {code for _, code in found(other, log)} == {"PermitMismatch"}


def test_a_denial_turned_into_allow(permit, log):
    log[1] = log[1]._replace(verdict=Verdict.ALLOW)
    [finding] = audit_receipts(permit, log).findings
    assert finding == (2, "ReplayMismatch", "`verdict` is Allow, but replays as Deny")


def test_a_refused_delegation_turned_into_a_granted_one(permit):
    runtime = Runtime(permit)
    with pytest.raises(PermitError):
        runtime.delegate("helper", [Grant(parse_effect("read:src/a"))], 0)
    assert found(permit, [runtime.log[0]._replace(granted=True)]) == [(1, "ReplayMismatch")]


@pytest.mark.parametrize("change", [{"invocation_id": " "}, {"logical_time": -1}, {"byte_cost": "1"}])
def test_an_invalid_receipt(permit, log, change):
    assert found(permit, [log[0]._replace(**change)]) == [(1, "InvalidReceipt")]


@pytest.mark.parametrize("value", [None, True, 0, 7, -1, 1.5, "read:docs/z", "", [], {}, [{}]])
def test_every_altered_or_missing_field_is_found(permit, log, value):
    lines = [json.loads(record_to_line(record)) for record in (Header(permit, {"path": "p"}, {"root": "r"}), *log)]
    for at, line in enumerate(lines):
        for key in line:
            changes = [{other: line[other] for other in line if other != key}]
            if json.dumps(value) != json.dumps(line[key]) and (key, value) != ("schema_version", 7):
                changes.append({**line, key: value})
            for changed in changes:
                assert (at + 1, "InvalidReceipt") in found(permit, [*lines[:at], changed, *lines[at + 1 :]])


@pytest.mark.parametrize("line", ["{", "[]", "7", "{}", b"\xff", "[" * 100_000, None])
def test_a_line_that_is_no_record(permit, log, line):
    assert found(permit, [*log, line]) == [(7, "InvalidReceipt")]


def test_a_later_version_is_an_error(permit, log):
    later = {**record_to_json(log[0]), "schema_version": 2}
    assert is_log_record(later)
    with pytest.raises(InputError, match=r"line 1 .* schema_version 2.*upgrade"):
        audit_receipts(permit, [later])


def test_findings_hide_credentials(permit, log):
    report = audit_receipts(permit, [log[0]._replace(message="API_TOKEN=hunter2\x1b")])
    assert not report.passed
    assert "hunter2" not in report.findings[0].message
    assert report.findings[0].message.isprintable()


def test_a_header_pins_its_permit(permit, log):
    lines = ["\n", *map(record_to_line, (Header(permit, {}, {}), *log))]
    assert recorded_permit(lines) == permit
    assert recorded_permit(lines[2:]) is None
    assert [entry.line for entry in read_records(lines)] == list(range(2, 9))
    assert found(permit, [*lines, lines[1]]) == [(9, "SequenceMismatch")]
    wider = compile_plan("docs", [*permit.grants, Grant(parse_effect("write:a"))])
    assert found(wider, lines) == [(2, "PermitMismatch")]


def test_a_stored_permit_keeps_all_that_decides(tmp_path):
    (tmp_path / "team.plan").write_text(
        "allow read-tree:.\nallow exec-prefix:git\ndeny read:**/*.pem except read:a.pem\n"
    )
    (tmp_path / "a.plan").write_text(
        'within "team.plan"\nallow read-tree:. calls 9 bytes 1kB expires 5m\nask exec-prefix:git,push\n'
        "deny exec-prefix:git with --force*\nclassify read-tree:hr confidential\n"
        "delegate a {\nallow read-tree:src calls 4 bytes 9 expires 1m\ndeny read:src/x\n"
        "delegate b {\nallow read:src/y calls 1 bytes 2 expires 1m\n}\n}\n"
    )
    permit = load_plan(tmp_path / "a.plan").permit
    restored = restore_permit(json.loads(json.dumps(store_permit(permit))))
    assert restored == permit
    assert [each.kept for each in restored.family().values()] == [{0: Budget(5, 991, 300)}, {0: Budget(3, 7, 60)}, {}]
