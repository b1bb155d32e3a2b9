"""Every way in which a plan can loosen, beyond its grants."""

import pytest

from planbound.plans.changes import diff_plans
from tests.algebra.bridge import resolve

GRANT = "allow read-tree:src"
IGNORED = f"{GRANT}  # planbound: ignore[unused-grant]"


def loosened(old, new):
    return [(each.subject, each.explanation) for each in diff_plans(old, new).loosenings]


@pytest.mark.parametrize(
    ("strict", "loose", "subject", "explanation"),
    [
        ("deny read:a", "", "deny read:a", "removed or weakened"),
        ("ask read-tree:src", "ask read:src/a", "ask read-tree:src", "removed or weakened"),
        ("classify read:a secret", "", "classify read:a secret", "removed or weakened"),
        ("once pay refund", "once pay", "once refund", "removed"),
        ("only-tools", "", "only-tools", "removed"),
        ("only-tools a", "only-tools a\nonly-tools b", "only-tools", "now also lists `b`"),
        ("attempts 2", "attempts 3", "attempts 2", "raised to 3"),
        ("attempts 2", "", "attempts 2", "removed"),
        ("", "gate errors 1", "gate errors", "raised to 1"),
        ("gate warnings 1", "gate warnings 2", "gate warnings", "raised to 2"),
        ("gate findings 0", "", "gate findings", "removed"),
        ('trace "a"', "", 'trace "a"', "removed or weakened"),
        ("", "gate unproven 1", "gate unproven", "raised to 1"),
        ('trace "a"', 'trace "a" optional', 'trace "a"', "removed or weakened"),
        ('trace "a" tag ci', 'trace "a"', 'trace "a"', "removed or weakened"),
        (GRANT, IGNORED, "# planbound: ignore[unused-grant]", f"new, on `{GRANT}`"),
        (
            f"{IGNORED}\ndelegate d {{\n{GRANT}\n}}",
            f"{IGNORED}\ndelegate d {{\n{IGNORED}\n}}",
            "# planbound: ignore[unused-grant]",
            f"new, on `{GRANT}`",
        ),
    ],
)
def test_a_loosening_is_listed_and_its_reverse_is_clean(strict, loose, subject, explanation):
    old, new = resolve(f"{GRANT}\n{strict}"), resolve(f"{GRANT}\n{loose}")
    assert loosened(old, new) == [(subject, explanation)]
    assert not diff_plans(new, old).requires_approval


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("", "define save as nothing"),
        ("define save as write:a", "define save as write:b"),
        ("", 'fails-when "Error*"'),
        ('trace "a"', 'trace "a" expect fail'),
        ('trace "a"', 'trace "a" root "/elsewhere"'),
    ],
)
def test_some_changes_need_approval_both_ways(one, other):
    assert len(loosened(resolve(one), resolve(other))) == len(loosened(resolve(other), resolve(one))) == 1


def test_order_spelling_and_comments_are_no_change():
    old = 'plan a\nallow read-tree:src bytes 1kB\ndeny read:.env\nonce a b\ntrace "runs/*"\ndefine t as read:a read:b'
    new = 'define t as READ:b read:a\ntrace "./runs/*"\nonce b\nonce a\n'
    new += "DENY read:./.env # why\nallow read:src/** bytes 1000"
    assert not diff_plans(resolve(old), resolve(new)).requires_approval


@pytest.mark.parametrize(
    ("own", "strict", "loose", "expected"),
    [
        ("", "", "allow write:a", ('within "task.plan"', "the ceiling now allows `write:a`")),
        ("", "", "ask write:a", ('within "task.plan"', "the ceiling now allows `ask write:a`")),
        ("", "deny read:a", "", ("deny read:a", "removed or weakened")),
        ("", "attempts 1", "", ("attempts 1", "removed")),
        ("deny read:a", "deny read:a", "", ('within "task.plan"', "the ceiling loosens `deny read:a`")),
        ("once pay", "once pay", "", ('within "task.plan"', "the ceiling loosens `once pay`")),
    ],
)
def test_a_loosened_ceiling(own, strict, loose, expected):
    old, new = (resolve(f"{GRANT}\n{own}", resolve(f"{GRANT}\n{line}")) for line in (strict, loose))
    assert loosened(old, new) == [expected]
    assert loosened(new, old) == ([("ask write:a", "removed or weakened")] if "ask" in loose else [])


def test_leaving_a_ceiling_at_any_height():
    free = resolve(GRANT)
    under_one, under_two = resolve(GRANT, free), resolve(GRANT, resolve(GRANT, free))
    assert loosened(under_one, free) == [('within "task.plan"', "removed")]
    assert loosened(under_two, under_one) == [('within "task.plan"', "no longer stands under `task.plan`")]
    assert loosened(free, under_one) == loosened(under_one, under_two) == []


def test_a_variable_stops_being_a_secret_when_the_plan_or_its_ceiling_stops_naming_it():
    named, plain = resolve(f"{GRANT}\nallow secret:DB\nallow secret:API_TOKEN"), resolve(GRANT)
    freed = [("allow secret:DB", "removed, so `$DB` no longer counts as a secret")]
    assert loosened(named, plain) == loosened(resolve(GRANT, named), resolve(GRANT, plain)) == freed
    assert loosened(named, resolve(f"{GRANT}\ndeny secret:DB")) == []
