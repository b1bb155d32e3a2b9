"""`command:` lines, decided from facts that are given by hand: the algebra needs no catalogue."""

import pytest

from planbound.actions.action import Action, Need
from planbound.actions.places import Places
from planbound.algebra.abilities import EVERY_ABILITY, CommandFacts
from planbound.algebra.audit import audit_receipts
from planbound.algebra.commands import CommandScope
from planbound.algebra.diff import diff_permits
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.log import record_to_line
from planbound.algebra.masked_view import masked_view
from planbound.algebra.names import secret
from planbound.algebra.records import Reason, Request, Verdict
from planbound.algebra.runtime import Runtime
from planbound.algebra.view import View
from planbound.monitor.call import CallEvidence, MonitoredCall
from planbound.monitor.monitor import Monitor
from tests.algebra.bridge import permit, resolve


def command(written, abilities="read", canonical=None, *, more=False, started_by=None, passed_by=None, **facts):
    words = tuple((canonical or written).split())
    view = View(command=None if abilities is None else CommandFacts(words, frozenset(abilities.split("+")), **facts))
    if passed_by:
        view = view._replace(passed_by=(CommandScope(passed_by.split()),))
    effect = CommandScope(written.split(), prefix=more)
    return Need(effect, view, uncertain=more, started_by=started_by and started_by.effect)


def statuses(plan, *calls):
    monitor = Monitor(resolve(plan.replace("; ", "\n")).plan, Places("/project", "/home/dev", False))
    found = []
    for needs in calls:
        decision = monitor.decide(MonitoredCall(Action(tuple(needs))), CallEvidence())
        monitor.admit(decision)
        found.append(decision.status.name.lower())
    return found


STATUS = command("git status")
COMMIT = command("git commit", "write")
FETCH = command("git fetch", "fetch")
PUSH = command("git push", "publish")
FORCE = command("git push -f", "publish+destroy", "git push --force")
CLEAN = command("git clean -f", "destroy", "git clean --force")
ALIAS = command("git lg", known=False, possible=EVERY_ABILITY)
ODD_PUSH = command("git push --odd", "publish", known=False, possible=frozenset(["destroy"]), understood=2)
ODD_LOG = command("git log --odd", known=False, possible=frozenset(["write"]), understood=2)
OPEN_PUSH = command("git push", "publish", more=True, known=False, possible=frozenset(["destroy"]), understood=2)
OPEN_COMMIT = command("git commit -m", "write", "git commit --message", more=True)
LOCAL_GIT = command("./git status", canonical="git status", altered=True)
CONFIGURED = command("git -c a=b push", "publish", "git push", known=False, altered=True)
FILTERED = command("pnpm --filter api test", "run", "pnpm test")
SCRIPT = command("./deploy", None)
EVERYDAY = "allow command:write+fetch,git; ask command:publish+destroy,git; deny command:destroy,git,push"
ALL = "allow exec-prefix:git; allow exec-prefix:./git; allow exec-prefix:pnpm; allow exec:./deploy; "


@pytest.mark.parametrize(
    ("plan", "need", "expected"),
    [
        ("allow command:read", STATUS, "allowed"),
        ("allow command:read", COMMIT, "refused"),
        ("allow command:read", ALIAS, "refused"),
        ("allow command:read", LOCAL_GIT, "refused"),
        ("allow command:read", SCRIPT, "refused"),
        ("allow command:read", command("./deploy", None, more=True), "refused"),
        ("allow command:read,git", OPEN_PUSH, "refused"),
        ("allow command:publish,git", OPEN_PUSH, "unproven"),
        ("allow command:publish,git", FETCH, "allowed"),
        ("allow command:publish,git", COMMIT, "refused"),
        ("allow command:destroy,git", COMMIT, "allowed"),
        ("allow command:write,git", OPEN_COMMIT, "allowed"),
        ("allow command:write,git,commit,--message,x", OPEN_COMMIT, "unproven"),
        ("allow command:run,pnpm,test", FILTERED, "allowed"),
        ("allow exec-prefix:pnpm,test", FILTERED, "allowed"),
        ("allow exec-prefix:pnpm,--filter", FILTERED, "allowed"),
        ("allow exec:pnpm,test", FILTERED, "refused"),
        ("allow exec-prefix:git,push", CONFIGURED, "refused"),
        ("allow exec-prefix:git", LOCAL_GIT, "refused"),
        (EVERYDAY, STATUS, "allowed"),
        (EVERYDAY, FETCH, "allowed"),
        (EVERYDAY, PUSH, "ask"),
        (EVERYDAY, CLEAN, "ask"),
        (EVERYDAY, FORCE, "refused"),
        (EVERYDAY, ODD_PUSH, "refused"),
        ("allow read:a; ask command:publish,git", STATUS, "refused"),
        ("allow read:a; ask command:publish,git", FETCH, "refused"),
        ("allow read:a; ask command:publish,git", PUSH, "ask"),
        ("allow read:a; ask command:publish,git", FORCE, "refused"),
        ("allow read:a; ask command:publish", PUSH, "refused"),
        ("allow read:a; ask command:read", STATUS, "refused"),
        (ALL + "deny command:write", CLEAN, "refused"),
        (ALL + "deny command:destroy", COMMIT, "allowed"),
        (ALL + "deny command:publish", FETCH, "allowed"),
        (ALL + "deny command:destroy", FILTERED, "allowed"),
        (ALL + "deny command:read", SCRIPT, "allowed"),
        (ALL + "deny command:read,git", LOCAL_GIT, "refused"),
        (ALL + "deny command:destroy,git,push", ALIAS, "unproven"),
        (ALL + "deny command:destroy,git,push", ODD_PUSH, "unproven"),
        (ALL + "deny command:destroy,git,push", OPEN_PUSH, "unproven"),
        (ALL + "deny command:destroy,git,clean", ODD_PUSH, "allowed"),
        (ALL + "deny command:destroy,git", ODD_LOG, "allowed"),
        (ALL + "deny command:publish,git", ODD_PUSH, "refused"),
        (ALL + "deny command:publish,git with --force*", FORCE, "refused"),
        (ALL + "deny command:publish,git with --force*", PUSH, "allowed"),
        (ALL + "deny command:publish,git with --force*", ODD_PUSH, "unproven"),
        (ALL + "deny exec-prefix:git,push with --force*", FORCE, "refused"),
        (ALL + "deny exec-prefix:git,push", CONFIGURED, "refused"),
        (ALL + "deny exec:pnpm,test", FILTERED, "refused"),
        (ALL + "deny exec-prefix:pnpm except exec:pnpm,test", FILTERED, "refused"),
        (ALL + "deny exec-prefix:pnpm except exec-prefix:pnpm,test", FILTERED, "allowed"),
        (ALL + "deny exec-prefix:git except command:read", STATUS, "allowed"),
        (ALL + "deny exec-prefix:git except command:read", ALIAS, "refused"),
        (ALL + "deny exec-prefix:git except command:read", OPEN_PUSH, "refused"),
        (ALL + "deny command:write,git except command:write,git,commit", COMMIT, "allowed"),
        (ALL + "deny net:*", FETCH, "unproven"),
        (ALL + "deny net:*", COMMIT, "allowed"),
        (ALL + "deny net:*", command("git fetch", "fetch", names_host=True), "allowed"),
        (ALL + "deny net:*,POST", FETCH, "allowed"),
        (ALL + "deny net:*,POST", PUSH, "unproven"),
        (ALL + "deny net:example.com", PUSH, "allowed"),
    ],
)
def test_one_command(plan, need, expected):
    assert statuses(plan, [need]) == [expected]


def test_a_restriction_on_a_class_meets_a_push_once_the_run_has_read_such_data():
    plan = ALL + "allow secret:KEY; deny net:*,POST,secret"
    assert statuses(plan, [PUSH], [Need(secret("KEY"))], [PUSH]) == ["allowed", "allowed", "unproven"]


UV = command("uv run pytest", "run", launches=True)
PYTEST = command("pytest", "run", started_by=UV)


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("allow exec-prefix:uv,run", "allowed allowed"),
        ("allow exec-prefix:uv,run calls 1", "allowed refused"),
        ("allow command:run,uv", "refused refused"),
        ("allow exec-prefix:pytest", "refused refused"),
        ("allow command:run,uv; allow command:run,pytest calls 1", "allowed refused"),
        ("allow command:run,uv,run,pytest; allow exec-prefix:uv", "allowed allowed"),
        ("allow command:run,uv; allow exec-prefix:uv calls 1", "allowed refused"),
        ("allow exec-prefix:uv calls 1; allow exec-prefix:pytest", "allowed refused"),
        ("allow read:a; ask exec-prefix:uv,run", "ask ask"),
        ("allow read:a; ask command:run,uv", "refused refused"),
        ("allow exec-prefix:uv; deny command:run,pytest", "refused refused"),
    ],
)
def test_only_a_grant_by_words_covers_what_a_launcher_starts(plan, expected):
    assert statuses(plan, [UV, PYTEST], [UV, PYTEST]) == expected.split()


def test_a_grant_for_a_launcher_that_passes_a_command_on_pays_for_it_once():
    passed = command("git status", passed_by="rtk git status")
    assert statuses("allow exec-prefix:rtk,git calls 1", [passed], [passed]) == ["allowed", "refused"]
    assert statuses("allow command:read", [passed]) == ["allowed"]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("command:fetch+WRITE,git", "command:write+fetch,git"),
        ("command:read+fetch+publish,gh,pr", "command:publish,gh,pr"),
        ("Command:read", "command:read"),
    ],
)
def test_equal_grants_are_spelled_alike(written, text):
    assert parse_effect(written).text == text


@pytest.mark.parametrize(
    ("written", "words", "suggestion"),
    [
        ("command:write", "name one", None),
        ("command:wirte,git", "did you mean `write`", "command:write,git"),
        ("command:git,status", "abilities and then the program", None),
        ("command:write,fetch,git", "join abilities", "command:write+fetch,git"),
        ("command:", "an ability is missing", None),
        ("command:read,", "program is missing", None),
    ],
)
def test_a_mistake_is_explained(written, words, suggestion):
    with pytest.raises(ScopeError, match=words) as raised:
        parse_effect(written)
    assert raised.value.suggestion == suggestion


@pytest.mark.parametrize(
    ("approved", "requested", "wider"),
    [
        ("allow exec-prefix:git", "allow command:destroy,git,push", False),
        ("allow command:read+write+run+publish+destroy+reveal,git", "allow exec:git,status", True),
        ("allow command:read", "allow command:read,git", False),
        ("allow command:publish,git", "allow command:fetch,git", False),
        ("allow command:fetch,git", "allow command:publish,git", True),
        (ALL + "deny command:destroy", ALL + "deny command:write", False),
        (ALL + "deny command:write", ALL + "deny command:destroy", True),
        (ALL + "deny command:destroy,git", ALL + "deny exec-prefix:git", False),
        ("allow read:a; ask command:publish,git", "allow read:a; ask command:publish+fetch,git", True),
        ("allow read:a; ask command:publish,git", "allow command:read,git; ask command:publish,git", True),
    ],
)
def test_what_needs_approval(approved, requested, wider):
    old, new = (permit(text.replace("; ", "\n")) for text in (approved, requested))
    assert diff_permits(old, new).requires_approval == wider


def test_receipts_hold_the_abilities_and_audit_without_a_catalogue():
    held = permit(EVERYDAY.replace("; ", "\n"))
    runtime = Runtime(held)
    for number, need in enumerate([STATUS, PUSH, FORCE, ALIAS, command("git log", passed_by="rtk git log")]):
        runtime.check_all([Request(str(number), need.effect, view=need.view)], 0)
    lines = list(map(record_to_line, runtime.log))
    assert '"abilities":["publish","destroy"]' in lines[2]
    assert audit_receipts(held, lines).passed
    forged = [record.to_json() for record in runtime.log]
    forged[0]["view"]["command"]["abilities"] = ["run"]
    assert [finding.receipt_index for finding in audit_receipts(held, forged).findings] == [1]


def test_a_proof_names_the_ability_that_is_not_granted():
    _, proof = Runtime(permit("allow command:write,git")).prove(Request("a", FORCE.effect, view=FORCE.view), 0)
    assert "`command:write,git` does not allow publish or destroy" in [check.explanation for check in proof.checks]


def test_a_command_that_nobody_looked_up_may_meet_a_restriction_on_its_program():
    runtime = Runtime(permit("allow exec-prefix:git\nallow exec:make\ndeny command:destroy,git"))
    assert runtime.check("a", parse_effect("exec:git,reset,--hard"), 0).reason is Reason.MAY_MEET_RESTRICTION
    assert runtime.check("b", parse_effect("exec:make"), 0).verdict is Verdict.ALLOW


def test_a_credential_is_masked_in_the_canonical_words_too():
    need = command("mysql -phunter2 db", canonical="mysql -P 3306 -p hunter2 db")
    assert masked_view(need.view, need.effect).command.words == ("mysql", "-P", "3306", "-p", "REDACTED", "db")
