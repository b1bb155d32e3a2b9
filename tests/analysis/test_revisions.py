"""Long series of edits among a few scopes, where twins and overruled grants keep coming and going."""

import random

import pytest

from planbound.analysis.lint import lint
from tests.analysis.test_fixing import under

CEILING = "allow read-tree:.  calls 9\nallow read-tree:src\nallow net-tree:x.example,GET+POST,secret  calls 6\n"
SCOPES = ["read-tree:.", "read-tree:src", "read:src/a", "read:SRC/b", "net:x.example,GET,secret", "exec-prefix:sh"]
LINES = [
    *(f"allow {scope}{limit}" for scope in SCOPES for limit in ("", " calls 2", " calls 5", " bytes 9")),
    *(f"{verb} {scope}" for scope in SCOPES for verb in ("ask", "deny")),
    *("ask net:x.example,GET", "deny read:**/a", "deny net:*", "deny read-tree:. except read-tree:src"),
    *[""] * 8,
]


def seen(snapshot):
    fitted = snapshot.plan.ceiling_fit
    found = [(each.rule.name, each.line, each.message) for each in lint(snapshot)]
    return snapshot.plan.top.permit, fitted.payers, found


@pytest.mark.parametrize("seed", range(6))
def test_each_version_is_as_on_a_fresh_open(seed):
    chance, lines = random.Random(seed), [""] * 10
    snapshot = under(CEILING, "")
    for _ in range(150):
        for _ in range(chance.choice([1, 1, 1, 2, 12])):
            lines[chance.randrange(len(lines))] = chance.choice(LINES)
        snapshot = snapshot.with_text("\n".join(['within "team.plan"', *lines]))
        # The editor skips versions that are typed over at once.
        if chance.random() < 0.8:
            assert seen(snapshot) == seen(under(CEILING, "\n".join(lines)))


def test_an_ask_that_goes_makes_way_for_the_next():
    staying = "ask net:x.example,GET\nallow net:x.example,GET\n"
    before = under(None, staying + "ask net-tree:x.example,GET,secret\n")
    assert lint(before) == []
    assert [each.rule.name for each in lint(before.with_text(staying))] == ["grant-never-applies"]


def test_many_restrictions_pasted_at_once_all_count():
    grants, denials = ("".join(f"{verb} read:{number}\n" for number in range(20)) for verb in ("allow", "deny"))
    before = under(None, grants)
    assert lint(before) == []
    assert [each.line for each in lint(before.with_text(grants + denials))] == list(range(20))
